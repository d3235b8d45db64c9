import os
import random
import subprocess
import sys
import warnings
from functools import partial
from inspect import signature

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from networkx import community
from support import small_graphs

import nx_competition as nxc
from nx_competition import models

FUNCTIONS = [nxc.edge_domination_communities, nxc.particle_competition_communities]
KINDS = nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph
ANY_GRAPH = small_graphs(KINDS, st.just(0) | st.floats(0.1, 10))
RESOLUTIONS = st.sampled_from([0, 0.5, 1, 3])
HAS_METRIC = "metric" in signature(community.leiden_communities).parameters

louvain = community.louvain_communities
leiden = partial(community.leiden_communities, **{"metric": "modularity"} if HAS_METRIC else {})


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


@given(ANY_GRAPH, st.sampled_from(["weight", None, "absent"]), RESOLUTIONS)
def test_the_measures_of_a_partition_are_networkx_s(G, weight, resolution):
    G.add_edge("one", "edge")
    groups = [set(list(G)[start::3]) for start in range(3)]
    for measure, options in (
        (community.modularity, {"weight": weight, "resolution": resolution}),
        (community.partition_quality, {}),
    ):
        expected = pytest.approx(measure(G, groups, **options))
        assert measure(G, groups, backend="competition", **options) == expected
    converted = community.modularity(nxc.CompetitionGraph(G), groups)
    assert converted == pytest.approx(community.modularity(G, groups))


@given(st.integers(0, 3), st.lists(st.lists(st.integers(0, 3), max_size=3), max_size=3))
def test_is_partition_is_networkx_s(n, groups):
    G = nx.path_graph(n)
    expected = community.is_partition(G, groups)
    assert community.is_partition(G, iter(groups), backend="competition") == expected
    assert community.is_partition(nxc.CompetitionGraph(G), groups) == expected


@pytest.mark.parametrize("groups", [[{0, 1}, {9}], [{0, 1}, {2, 9}], [{0, 1}, {1, 2}], [{0, 1}]])
@pytest.mark.parametrize("measure", [community.modularity, community.partition_quality])
def test_what_is_no_partition_is_refused(measure, groups):
    with pytest.raises(nx.NetworkXError, match="not a valid partition"):
        measure(nx.path_graph(3), groups, backend="competition")


@given(ANY_GRAPH, RESOLUTIONS, st.integers(0, 9))
def test_communities_are_connected_and_no_node_gains_by_joining_a_neighbour(G, resolution, seed):
    G.add_edge("one", "edge")
    found = louvain(G, resolution=resolution, seed=seed, backend="competition")
    reached = community.modularity(G, found, resolution=resolution)
    for group in found:
        assert nx.is_connected(nx.Graph(G.subgraph(group)))
    for u, v, weight in G.to_undirected().edges(data="weight"):
        for node, other in [(u, v), (v, u)] if weight and u != v else []:
            moved = [group | {node} if other in group else group - {node} for group in found]
            assert community.modularity(G, moved, resolution=resolution) < reached + 1e-5


@pytest.mark.parametrize("resolution", [0.5, 1, 2])
@pytest.mark.parametrize("kind", KINDS)
def test_modularity_is_as_high_as_that_of_networkx_s_louvain(kind, resolution):
    rng, G = np.random.default_rng(0), kind()
    tails = rng.integers(150, size=700)
    heads = (tails + rng.geometric(0.1, 700) - 1) % 150  # A tenth of the edges are loops.
    G.add_weighted_edges_from(zip(tails, heads, rng.exponential(size=700), strict=True))

    def mean(backend):
        runs = [louvain(G, resolution=resolution, seed=s, backend=backend) for s in range(5)]
        return np.mean([community.modularity(G, run, resolution=resolution) for run in runs])

    assert mean("competition") > mean("networkx") - 0.001


@pytest.mark.parametrize("find", [louvain, leiden])
def test_heavy_loops_keep_their_nodes_apart(find):
    G = nx.complete_graph(3)
    assert find(G, backend="competition") == [{0, 1, 2}]
    G.add_weighted_edges_from((node, node, 5) for node in range(3))
    assert find(G, backend="competition") == [{0}, {1}, {2}]


@pytest.mark.parametrize("kind", KINDS)
def test_nodes_without_weight_stay_alone_and_communities_come_in_node_order(kind):
    G = kind()
    assert louvain(G, backend="competition") == []
    assert community.modularity(G, [], backend="competition") == 0
    G.add_nodes_from("zyxwv")
    G.add_edge("z", "y", weight=0)
    assert louvain(G, backend="competition") == [{node} for node in "zyxwv"]
    G.add_edges_from(["yw", "wy"])
    assert louvain(G, backend="competition") == [{"z"}, {"y", "w"}, {"x"}, {"v"}]


@pytest.mark.parametrize("make", [int, random.Random, np.random.RandomState, np.random.default_rng])
def test_every_kind_of_seed_repeats(make):
    G = nx.grid_2d_graph(12, 12)
    first, again, other = (louvain(G, seed=make(s), backend="competition") for s in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("find", [louvain, leiden])
def test_the_priority_alone_brings_a_call_to_us(find):
    G = nx.grid_2d_graph(12, 12)
    with nx.config.backend_priority(algos=["competition"]), warnings.catch_warnings(action="error"):
        found = [find(G, seed=1), find(G, seed=1)]
    assert found == 2 * [find(G, seed=1, backend="competition")]
    assert found[0] != louvain(G, seed=1)


HALVES = [set(range(17)), set(range(17, 34))]
DECLINED = [
    (partial(community.modularity, communities=HALVES), {"weight": lambda u, v, data: 1}),
    (partial(community.modularity, communities=HALVES), {"resolution": np.array([0.5, 1])}),
    (partial(community.modularity, communities=HALVES), {"weight": "signed"}),
    (partial(louvain, seed=0), {"weight": "signed"}),
    (partial(louvain, seed=0), {"max_level": 1}),
    (partial(louvain, seed=0), {"threshold": 0.3}),
    (partial(louvain, seed=0), {"resolution": -1}),
]
if HAS_METRIC:
    DECLINED += [
        (partial(community.leiden_communities, seed=0), {}),
        (partial(leiden, seed=0), {"max_level": 1}),
        (partial(leiden, seed=0), {"theta": 0.5}),
    ]


@pytest.mark.parametrize(("call", "options"), DECLINED)
def test_a_call_that_we_cannot_honour_goes_to_networkx(call, options):
    G = nx.karate_club_graph()
    G[0][31]["signed"] = -1
    with pytest.raises(NotImplementedError):
        call(G, backend="competition", **options)
    expected = call(G, backend="networkx", **options)
    with nx.config.backend_priority(algos=["competition"]), warnings.catch_warnings(action="error"):
        np.testing.assert_equal(call(G, **options), expected)


def test_a_converted_graph_keeps_the_name_of_its_weights():
    G = nx.Graph([(0, 1, {"calls": 5}), (1, 2, {"calls": 1})])
    graph, groups = nxc.CompetitionGraph(G, "calls"), [{0, 1}, {2}]
    expected = pytest.approx(community.modularity(G, groups, "calls"))
    for backend in "competition", "networkx":
        assert community.modularity(graph, groups, "calls", backend=backend) == expected


COUNT_CALLS = """
from nx_competition.backend import Backend

served = set()

def noting(name, function):
    def call(*args, **options):
        answer = function(*args, **options)
        served.add(name)
        return answer
    return call

for name in {names}:
    setattr(Backend, name, noting(name, getattr(Backend, name)))

def pytest_unconfigure():
    print(*sorted(served))
"""


def test_networkx_s_own_tests_pass_through_the_backend(tmp_path, monkeypatch):
    names = "is_partition leiden_communities louvain_communities modularity partition_quality"
    (tmp_path / "count_calls.py").write_text(COUNT_CALLS.format(names=names.split()))
    monkeypatch.chdir(tmp_path)
    output = python(
        *("-m", "pytest", "-q", "-c", os.devnull, "-p", "count_calls", "-p", "no:cacheprovider"),
        *("--pyargs", "networkx.algorithms.community"),
        NETWORKX_TEST_BACKEND="competition",
        NETWORKX_FALLBACK_TO_NX="True",
    )
    assert output.splitlines()[-1] == names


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
    for backend, priority, by_agents in (
        ("networkx", [], True),
        (None, ["networkx"], True),
        (None, ["competition", "networkx"], False),
    ):
        played.clear()
        with nx.config.backend_priority(algos=priority):
            assert find(G, 3, backend=backend, **options) == fast
        assert bool(played) == by_agents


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
