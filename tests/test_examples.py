import runpy
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

SCRIPTS = sorted((Path(__file__).parents[1] / "examples").glob("*.py"))


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.stem)
def test_an_example_runs_and_ends_in_a_picture(script, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", [str(script)])
    monkeypatch.setattr(plt, "show", lambda: None)
    plt.close("all")

    runpy.run_path(str(script), run_name="__main__")

    figure = plt.gcf()
    figure.canvas.draw()
    assert any(ax.has_data() for ax in figure.axes)
    assert capsys.readouterr().out
    plt.close("all")
