"""The examples run, and the lesson's exercises have the answers that it gives."""

import re
import runpy
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pytest
from support import girvan_newman, karate

from nx_competition.models import Particle, ParticleCompetitionModel

ROOT = Path(__file__).parents[1]
SCRIPTS = sorted((ROOT / "examples").glob("*.py"))


@pytest.fixture(autouse=True)
def _no_window(monkeypatch):
    monkeypatch.setattr(plt, "show", lambda: None)
    plt.close("all")
    yield
    plt.close("all")


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.stem)
def test_an_example_runs_and_ends_in_a_picture(script, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", [str(script)])

    runpy.run_path(str(script), run_name="__main__")

    figure = plt.gcf()
    figure.canvas.draw()
    assert any(ax.has_data() for ax in figure.axes)
    assert capsys.readouterr().out


def run_example(number, *replacements):
    """Run an example, changed as an exercise of the lesson says, and return its variables."""
    code = next(script for script in SCRIPTS if script.name.startswith(number)).read_text("utf-8")
    for old, new in replacements:
        assert old in code
        code = code.replace(old, new)
    variables = {}
    exec(code, variables)
    return variables


def test_the_code_of_the_dynamics_page_runs():
    page = (ROOT / "docs" / "dynamics.md").read_text("utf-8")
    variables = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), variables)
    assert variables["table"].groupby("preference").size().to_dict() == {0.2: 2, 0.6: 2, 1.0: 2}


def test_part_2_leads_to_a_jump_home_after_two_steps_on_a_rivals_nodes():
    model = ParticleCompetitionModel(nx.karate_club_graph(), 2, weight=None, steps=52, rng=0)
    model.run()
    energies = []
    for _ in range(5):
        energies.append(model.particles[0].energy)
        model.step()
    assert energies[-3:] == [1, 0.5, 0]
    assert model.particles[0].last_move.kind == "reanimation"


def test_exercise_2_cuts_each_faction_in_two():
    labels = run_example("1", ("particles=2", "particles=4"))["model"].labels
    officers = karate()[1]
    shares = sorted(officers[labels == k].mean() for k in range(4))
    assert shares[1] < 0.2 < 0.8 < shares[2]


def test_exercise_3_makes_home_and_abroad_equally_likely():
    home, _, abroad = run_example("2", ("preference = 0.6", "preference = 4 / 11"))["overall"]
    assert home == pytest.approx(abroad)


def test_exercises_5_to_7_have_their_answers():
    assert np.argmax(run_example("3")["agreement"]) in (8, 9)
    *others, only_defending = run_example("3", ("energy_step=0", "energy_step=0.5"))["agreement"]
    assert min(others) > 0.6 > 0.3 > only_defending
    unfading = run_example("3", ("energy_step=0", "energy_step=0.5, memory=float('inf')"))
    assert max(unfading["agreement"]) < 0.3


def test_exercises_8_and_9_have_their_answers():
    unfoldings = run_example("4")["unfoldings"]
    assert all(unfolding.degree("Valjean") for unfolding in unfoldings)
    assert sorted(unfolding.degree("Napoleon") for unfolding in unfoldings) == [0, 0, 0, 1]
    flow = run_example("4", ("G, 4,", "G, 4, competition=0.1, steps=1000,"))["run"].flow[0]
    assert flow == pytest.approx([flow[0]] * 4)


def test_exercise_10_sees_the_pioneers_lead_fade():
    sizes = run_example("5", ("steps=300", "steps=5000"))["sizes"]
    assert sizes[300, 1] > 1.3 * sizes[300, 0]
    assert sizes[5000, 1] < 1.1 * sizes[5000, 0]


def test_exercise_11_finds_tireless_particles_worse():
    class Tireless(Particle):
        def update_energy(self):
            self.energy = 1.0

    G, truth = girvan_newman(0.4, seed=0)

    def means(agent):
        rows = []
        for seed in range(10):
            options = {"truth": truth, "steps": 5000, "rng": seed, "collect": None}
            model = ParticleCompetitionModel(G, 4, agent=agent, **options)
            model.run()
            rows.append([model.report()["accuracy"], sum(model.territory_sizes[1::2])])
        return np.mean(rows, axis=0)

    assert 50 < means([Particle, Tireless])[1] < 64
    assert means(Tireless)[0] < means(Particle)[0] - 0.1
