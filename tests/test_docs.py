"""The code of every page and every docstring runs, and links lead somewhere."""

import doctest
import importlib
import pkgutil
import re
from pathlib import Path

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from optional import needs
from sklearn.datasets import make_blobs

import nx_competition
from nx_competition import app
from nx_competition.app.offer import Offer

ROOT = Path(__file__).parent.parent
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md")), ROOT / "benchmarks/README.md"]
# A block that names one of these stands alone, and needs the library.
OPTIONAL = {"graph_tool": "graph_tool", "scanpy": "scanpy", "nx_competition.app": "solara"}


def programs():
    for page in PAGES:
        blocks = re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
        shared = []
        for number, block in enumerate(blocks):
            needed = [library for name, library in OPTIONAL.items() if name in block]
            if needed:
                yield pytest.param(block, needed, id=f"{page.stem}-{number}-{needed[0]}")
            else:
                shared.append(block)
        if shared:
            yield pytest.param("\n".join(shared), [], id=page.stem)


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Work in a folder that holds the files which the examples name."""
    monkeypatch.chdir(tmp_path)
    edges = nx.to_pandas_edgelist(nx.les_miserables_graph())
    edges.to_csv("links.csv", index=False)
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(edges.index % 20, "D")
    edges.assign(date=days).to_csv("calls.csv", index=False)
    pd.DataFrame({"id": ["Valjean"], "age": [50]}).to_csv("people.csv", index=False)
    np.save("embeddings.npy", make_blobs(300, 64, random_state=0)[0])
    rng = np.random.default_rng(0)
    texts = [
        " ".join(f"topic{i % 3}word{w}" for w in rng.integers(60, size=20)) for i in range(150)
    ]
    pd.DataFrame({"text": texts}).to_csv("texts.csv", index=False)
    yield
    plt.close("all")


@pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")
@pytest.mark.parametrize(("code", "needed"), list(programs()))
def test_the_code_of_a_page_runs(code, needed, files, monkeypatch):
    for library in needed:
        needs(library)
    for name in "edge_domination_communities", "particle_competition_communities":
        monkeypatch.setattr(nx.community, name, None, raising=False)  # This undoes a page's patch.
    if "solara" in needed:  # `serve` would wait for Ctrl-C, so only its arguments are taken in.
        monkeypatch.setattr(app, "serve", lambda G, agent, truth: Offer.of(G, None, agent, truth))
    exec(code, {"__name__": "example"})


def modules_with_examples():
    for module in pkgutil.walk_packages(nx_competition.__path__, "nx_competition."):
        source = Path(module.module_finder.find_spec(module.name).origin).read_text("utf-8")
        if ">>> " in source:
            yield module.name


@pytest.mark.parametrize("name", list(modules_with_examples()))
def test_the_examples_in_docstrings_are_right(name, files):
    failed, tried = doctest.testmod(importlib.import_module(name))
    assert tried
    assert not failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
