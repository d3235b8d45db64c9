import os
import subprocess
import sys
import warnings

import networkx as nx
import pytest
from hypothesis import given
from support import small_graphs

import nx_competition as nxc
from nx_competition import models

FUNCTIONS = [nxc.edge_domination_communities, nxc.particle_competition_communities]


def python(*arguments, **variables):
    done = subprocess.run(
        [sys.executable, *arguments], env=os.environ | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_importing_networkx_registers_us_and_loads_nothing_heavy():
    code = "import sys, networkx as nx; print(*nx.community.modularity.backends, '|', *sys.modules)"
    backends, loaded = (part.split() for part in python("-c", code).split("|"))
    assert "competition" in backends
    assert {name for name in loaded if name.startswith(("nx_competition", "numpy", "numba"))} == {
        "nx_competition",
        "nx_competition.backend_info",
    }


@pytest.mark.parametrize("backend", [None, "competition"])
@pytest.mark.parametrize("find", FUNCTIONS)
def test_an_edit_between_calls_is_seen(find, backend):
    G = nx.cycle_graph(4)
    for heavy in [(0, 1), (2, 3)], [(1, 2), (0, 3)]:
        for u, v in G.edges:
            G[u][v]["weight"] = 50 if (u, v) in heavy else 1
        assert sorted(map(sorted, find(G, 2, seed=0, backend=backend))) == sorted(map(list, heavy))


def test_modularity_sees_edits_and_does_not_warn_of_a_cache():
    G, halves = nx.karate_club_graph(), [range(17), range(17, 34)]
    for weight in 1, 100:
        G[0][1]["weight"] = weight
        with warnings.catch_warnings(action="error"):
            ours = nx.community.modularity(G, halves, backend="competition")
        assert ours == pytest.approx(nx.community.modularity(G, halves))


@given(small_graphs((nx.Graph, nx.MultiGraph)))
def test_modularity_is_networkx_s(G):
    G.remove_edges_from(list(nx.selfloop_edges(G)))
    G.add_edge("one", "edge")
    groups = [set(list(G)[start::3]) for start in range(3)]
    for options in {}, {"weight": None}, {"resolution": 2}:
        expected = pytest.approx(nx.community.modularity(G, groups, **options))
        assert nx.community.modularity(G, groups, backend="competition", **options) == expected
    converted = nx.community.modularity(nxc.CompetitionGraph(G), groups)
    assert converted == pytest.approx(nx.community.modularity(G, groups))


@pytest.mark.parametrize(
    "G",
    [
        nx.DiGraph([(0, 1)]),
        nx.Graph([(0, 1), (1, 1)]),
        nx.Graph([(0, 1, {"weight": -1})]),
        nx.empty_graph(2),
    ],
)
def test_modularity_declines_what_our_form_would_change(G):
    with pytest.raises(NotImplementedError):
        nx.community.modularity(G, [{0}, {1}], backend="competition")


def test_networkx_s_own_tests_pass_through_the_backend(tmp_path):
    (tmp_path / "count_calls.py").write_text(
        "from nx_competition.backend import Backend\n"
        "calls, served = [], Backend.modularity\n"
        "Backend.modularity = lambda *a, **k: calls.append(1) or served(*a, **k)\n"
        "def pytest_unconfigure(): print('served', len(calls))\n"
    )
    output = python(
        *("-m", "pytest", "-q", "-c", os.devnull, "-p", "count_calls", "-p", "no:cacheprovider"),
        *("--pyargs", "networkx.algorithms.community.tests.test_quality"),
        NETWORKX_TEST_BACKEND="competition",
        NETWORKX_FALLBACK_TO_NX="True",
        PYTHONPATH=str(tmp_path),
    )
    assert int(output.split()[-1]) > 0


@pytest.mark.parametrize("refine", [True, False])
@pytest.mark.parametrize(
    ("find", "model", "options"),
    [
        (FUNCTIONS[0], models.EdgeFlowModel, {"classes": 5}),
        (FUNCTIONS[1], models.ParticleCompetitionModel, {"particles": 5, "steps": 300}),
    ],
)
def test_the_networkx_backend_has_agents_play_the_same_contest(
    find, model, options, refine, monkeypatch
):
    played, run = [], model.run
    monkeypatch.setattr(model, "run", lambda self: played.append(self) or run(self))
    G, options = nx.les_miserables_graph(), options | {"seed": 4, "refine": refine}
    fast = find(G, 3, **options)
    assert not played
    assert find(G, 3, backend="networkx", **options) == fast
    with nx.config.backend_priority(algos=["networkx"]):
        assert find(G, 3, **options) == fast
    with nx.config.backend_priority(algos=["competition", "networkx"]):
        assert find(G, 3, **options) == fast
    assert len(played) == 2


@pytest.mark.parametrize("find", FUNCTIONS)
def test_agents_need_no_count_of_competitors(find):
    found = find(nx.ring_of_cliques(3, 5), seed=0, backend="networkx")
    assert found == [set(range(start, start + 5)) for start in (0, 5, 10)]


@pytest.mark.parametrize("find", FUNCTIONS)
def test_a_converted_graph_gives_the_same_answer_again_and_again(find):
    G = nx.les_miserables_graph()
    graph = nxc.CompetitionGraph(G)
    for weight in "weight", None, "weight":
        assert find(graph, weight=weight, seed=0) == find(G, weight=weight, seed=0)


def test_patching_puts_both_functions_on_networkx(monkeypatch):
    for find in FUNCTIONS:
        monkeypatch.setattr(nx.community, find.__name__, None, raising=False)
    nxc.patch_networkx()
    assert [getattr(nx.community, find.__name__) for find in FUNCTIONS] == FUNCTIONS
