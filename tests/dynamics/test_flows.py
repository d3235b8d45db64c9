import platform
import re

import networkx as nx
import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import accuracy, girvan_newman, karate

from nx_competition import CompetitionGraph, simulate_edge_domination
from nx_competition.dynamics import flows
from nx_competition.dynamics.unfolding import density_membership


def dense_system(W, n, competition, steps):
    """Eq. 3-5 with the paper's matrices. `n` is (classes x nodes)."""
    K = len(n)
    N = np.zeros((K, *W.shape))
    for _ in range(steps):
        both = N + N.transpose(0, 2, 1)
        with np.errstate(invalid="ignore"):
            sigma = np.where(both.sum(axis=0) > 0, 1 - both / both.sum(axis=0), 1 / K)  # eq. 5
        P = W / W.sum(axis=1, keepdims=True) * (1 - competition * sigma)  # eq. 4
        N = np.array([np.diag(n[c]) @ P[c] for c in range(K)])  # eq. 3
        n = np.array([n[c] @ P[c] / (n[c] @ P[c]).sum() for c in range(K)])
    return n, N + N.transpose(0, 2, 1)


@pytest.mark.parametrize("classes", [1, 2, 5, 8, 13, 32])
@pytest.mark.parametrize("competition", [0, 0.5, 0.9])
@pytest.mark.parametrize("from_nodes", [True, False])
def test_a_run_follows_the_dense_equations(classes, competition, from_nodes):
    G = nx.karate_club_graph()
    start = np.eye(34)[:classes] if from_nodes else np.random.default_rng(0).random((classes, 34))
    distributions = start / start.sum(axis=1, keepdims=True)
    n, N = dense_system(nx.to_numpy_array(G), distributions, competition, 12)

    run = simulate_edge_domination(G, classes, competition=competition, steps=12, start=start.T)

    u, v, _ = run.graph.edge_arrays()
    np.testing.assert_allclose(run.population, n.T, atol=1e-14)
    np.testing.assert_allclose(run.flow, N[:, u, v].T, atol=1e-14)


def test_splitting_the_work_changes_only_rounding_and_threads_nothing(monkeypatch):
    G, _ = girvan_newman(0.3, 0)
    whole = simulate_edge_domination(G, 4, steps=10, seed=0)
    monkeypatch.setattr(flows, "WORTH_A_THREAD", 0)
    monkeypatch.setattr(flows, "UPDATES_PER_CALL", 700)
    runs = []
    for threads in (1, 2):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        runs.append(simulate_edge_domination(G, 4, steps=10, seed=0))
    np.testing.assert_allclose(runs[0].flow, whole.flow)
    np.testing.assert_array_equal(runs[0].flow, runs[1].flow)


def test_unfoldings_share_out_the_edges_by_most_flow():
    G = nx.les_miserables_graph()
    run = simulate_edge_domination(G, 3, seed=0)
    np.testing.assert_array_equal(run.edge_labels, run.flow.argmax(axis=1))
    unfoldings = [run.unfolding(c) for c in range(3)]
    assert sum(H.number_of_edges() for H in unfoldings) == G.number_of_edges()
    for c, H in enumerate(unfoldings):
        assert list(H) == list(G)
        assert all(run.edge_owners[u, v] == run.edge_owners[v, u] == c for u, v in H.edges)
    with pytest.raises(ValueError, match="0 to 2"):
        run.unfolding(3)


@given(st.integers(2, 90), st.integers(0, 150), st.integers(1, 4), st.integers(1, 6))
def test_membership_is_eq_6(nodes, edges, classes, order):
    graph = CompetitionGraph(nx.gnm_random_graph(nodes, edges, seed=edges))
    u, v, _ = graph.edge_arrays()
    owners = np.random.default_rng(nodes).integers(-1, classes, len(u))
    counts = np.zeros((nodes, classes))
    for c in range(classes):
        H = nx.Graph(np.c_[u, v][owners == c].tolist())
        for node in H:
            counts[node, c] = nx.ego_graph(H, node, order).number_of_edges()
    expected = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    np.testing.assert_allclose(density_membership(graph, owners, classes, order), expected)


def test_membership_copes_with_hubs_whose_leaves_are_all_contested():
    leaves = np.arange(2, 200_002)
    graph = CompetitionGraph.from_edges(range(200_002), np.repeat([0, 1], 200_000), [*leaves] * 2)
    membership = density_membership(graph, graph.edge_arrays()[0], 2, 1)
    assert (membership[2:] == 0.5).all()


def test_labels_are_the_highest_membership_at_the_order_asked():
    G, _ = girvan_newman(0.4, 0)
    first, third = (simulate_edge_domination(G, 4, order=order, seed=0) for order in (1, 3))
    assert not np.allclose(first.membership, third.membership)
    for run in (first, third):
        assert (run.membership[range(128), run.labels] == run.membership.max(axis=1)).all()


@pytest.mark.parametrize(("mixing", "least"), [(0.3, 0.95), (0.4, 0.9)])
def test_defaults_solve_girvan_newman(mixing, least):
    cases = [girvan_newman(mixing, seed) for seed in range(10)]
    runs = [simulate_edge_domination(G, 4, seed=seed) for seed, (G, _) in enumerate(cases)]
    assert np.mean([accuracy(cases[0][1], run.labels) for run in runs]) >= least


@pytest.mark.parametrize("competition", [None, 0.5])
def test_default_and_printed_competition_split_the_karate_club(competition):
    G, truth = karate()
    runs = [
        simulate_edge_domination(G, 2, competition=competition, weight=None, seed=s)
        for s in range(20)
    ]
    assert np.median([accuracy(truth, run.labels) for run in runs]) >= 33 / 34


def highest_share(run):
    return (run.flow.max(axis=1) / run.flow.sum(axis=1)).mean()


def test_the_stop_rule_ends_before_shares_wash_out():
    G, _ = girvan_newman(0.4, 0)
    late = simulate_edge_domination(G, 4, competition=0.5, steps=200, seed=0)
    assert highest_share(late) == pytest.approx(1 / 4, abs=1e-3)
    assert highest_share(simulate_edge_domination(G, 4, competition=0.5, seed=0)) > 0.26


@pytest.mark.parametrize("classes", [2, 4, 16, 40])
def test_the_default_competition_does_not_wash_out(classes):
    run = simulate_edge_domination(girvan_newman(0.4, 0)[0], classes, steps=500, seed=0)
    assert highest_share(run) > 1.4 / classes


def test_the_run_goes_on_while_flow_is_still_spreading():
    run = simulate_edge_domination(nx.path_graph(300), 2, start=[0, 299])
    assert run.communities == [set(range(150)), set(range(150, 300))]


def test_full_competition_stays_finite():
    run = simulate_edge_domination(nx.path_graph(1500), 3, competition=1, steps=1500, seed=0)
    np.testing.assert_allclose(run.population.sum(axis=0), 1)


@pytest.mark.parametrize(
    ("start", "message"),
    [
        (np.ones((3, 2)), "shape"),
        (-np.ones((4, 2)), "negative"),
        (np.full((4, 2), np.nan), "NaN"),
        ([[1, 0]] * 4, "Column 1"),
        (["x", "y"], "no node"),
    ],
)
def test_bad_populations_are_refused(start, message):
    with pytest.raises(ValueError, match=message):
        simulate_edge_domination(nx.path_graph(4), 2, start=start)


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="reads x86 assembly")
def test_the_kernel_multiplies_whole_vectors():
    kernel = numba.njit(flows._cross)  # cached code cannot be inspected
    edges = np.zeros(1, np.int32), np.ones(1, np.int32), np.ones(1)
    kernel(edges, (np.zeros((1, 8)), np.zeros((2, 2, 8)), np.zeros(8), np.zeros(8)), 0.5, 8, 8)
    (assembly,) = kernel.inspect_asm().values()
    (llvm,) = kernel.inspect_llvm().values()
    assert re.search(r"\bv?mulpd\b", assembly)
    assert len(re.findall(r"fmul <4 x double>", llvm)) >= 3
