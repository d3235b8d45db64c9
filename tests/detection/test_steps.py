"""Each step against the same mathematics, written with dense matrices or by NetworkX."""

from itertools import combinations
from math import comb, factorial, log

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.metrics import adjusted_rand_score
from support import girvan_newman, labels_of, large_planted, small_graphs

import nx_competition as nxc
from nx_competition.detection import network, sweeps
from nx_competition.detection.contests import flow_contest, particle_contest
from nx_competition.detection.fit import fit_labels
from nx_competition.detection.moves import Moves
from nx_competition.detection.prepare import prepare


def plain(G):
    return prepare(nxc.CompetitionGraph(G), log_weights=False, loops=False)


def matrix_of(net):
    rows, matrix = net.rows, sp.lil_array((net.size, net.size))
    for i, (start, end) in enumerate(zip(rows.starts, rows.ends, strict=True)):
        matrix[i, rows.heads[start:end]] = rows.weights[start:end] if len(rows.weights) else 1
    return matrix.tocsr()


def random_labels(n, groups, seed):
    labels = np.random.default_rng(seed).integers(min(groups, n), size=n).astype(np.uint32)
    return labels, network.compact(labels)


def check_derived_graphs(G, groups, seed):
    net = plain(G)
    A, (labels, count) = matrix_of(net), random_labels(net.size, groups, seed)
    onehot = sp.csr_array((np.ones(net.size), (np.arange(net.size), labels)))
    small, expected = network.quotient(net, labels, count), (onehot.T @ A @ onehot).toarray()
    np.testing.assert_allclose(matrix_of(small) + np.diag(small.inside), expected, 1e-5, 1e-9)
    np.testing.assert_allclose(small.rows.degree, expected.sum(axis=1), rtol=1e-5)
    inner = A.tocoo()
    inner.data *= labels[inner.row] == labels[inner.col]
    inner.eliminate_zeros()
    assert (matrix_of(network.interior(net, labels)) != inner).nnz == 0
    parts = sp.csgraph.connected_components(inner)[1]
    assert adjusted_rand_score(parts, network.pieces(net, labels)) == 1


@given(small_graphs(), st.integers(1, 5), st.integers(0, 99))
def test_derived_graphs_match_sparse_algebra(G, groups, seed):
    check_derived_graphs(G, groups, seed)


def test_derived_graphs_match_when_built_in_chunks_on_threads(monkeypatch):
    monkeypatch.setattr(network, "THREADED_ARCS", 10)
    monkeypatch.setattr(network, "CHUNK_ARCS", 500)
    check_derived_graphs(large_planted(400, 20, 0.3)[0], 9, 0)


def test_the_fit_is_the_planted_partition_models():
    G, truth = girvan_newman(0.3, 0)
    net, A = plain(G), nx.to_numpy_array(G)
    same, total = truth[:, None] == truth, A.sum()
    chance = np.outer(A.sum(axis=1), A.sum(axis=1)) / total
    within, between = A[same].sum() / chance[same].sum(), A[~same].sum() / chance[~same].sum()
    gain = (A[same].sum() * log(within) + A[~same].sum() * log(between)) / 2 * net.unit
    ways = factorial(128) // factorial(32) ** 4 * comb(127, 3) // factorial(4)
    fit = fit_labels(net, truth.astype(np.uint32), 4)
    assert net.unit == pytest.approx(1 / (1 - nx.density(G)))
    assert fit.contrast == pytest.approx(log(within / between), rel=1e-3)
    assert fit.resolution == pytest.approx((within - between) / log(within / between), rel=1e-3)
    assert fit.length == pytest.approx(log(ways) + log(total * net.unit) - gain, abs=0.5)


@given(small_graphs(), st.integers(0, 99), st.sampled_from([0.5, 1.0, 2.0]))
def test_moves_and_merges_never_lower_modularity(G, seed, resolution):
    G.add_edge("one", "edge")
    graph, net = nxc.CompetitionGraph(G), plain(G)
    moves, (labels, _) = Moves(net, flow_contest, seed), random_labels(net.size, 6, seed)
    moved = moves.harden(labels, resolution)
    merged = moves.merge(moved.labels, moved.groups, resolution)
    steps = [graph.modularity(x, resolution) for x in (labels, moved.labels, merged.labels)]
    assert np.diff(steps).min() > -1e-6


def table_of(mass):
    return np.c_[mass, np.zeros(len(mass))].astype(np.float32)


@pytest.mark.parametrize("node", [0, 2, 8, 30])
def test_a_flow_update_follows_its_equation(node):
    net, rng = plain(nx.karate_club_graph()), np.random.default_rng(node)
    A, d = matrix_of(net).toarray(), net.rows.degree
    classes, sent = rng.integers(6, size=34), rng.uniform(0.4, 1, 34).astype(np.float32)
    state = np.c_[classes.astype(np.uint32), sent.view(np.uint32)].view(np.uint64).ravel()
    mass = np.bincount(classes, d * (np.arange(34) != node))
    surplus = np.bincount(classes, A[node] * sent) - 0.002 * d[node] * mass
    strength = surplus.clip(0) ** 2 / (mass + d[node])
    u = strength.max() / np.sort(strength)[-2:].sum()
    table, calm = table_of(np.bincount(classes, d)), np.zeros(34, np.float32)
    sweeps.flow_sweeps(node, node + 1, net.rows, state, table, calm, 1, 0, 0, 0.5, 0.002)
    assert state.astype(np.uint32)[node] == strength.argmax()
    assert state.view(np.float32)[2 * node + 1] == pytest.approx(u * (0.5 + 0.5 * u), rel=1e-4)
    np.testing.assert_allclose(table, table_of(np.bincount(state.astype(np.uint32), d)), rtol=1e-5)


@pytest.mark.parametrize("node", [0, 2, 32, 33])
def test_a_soft_update_follows_its_equation(node):
    net = plain(nx.karate_club_graph())
    A, d = matrix_of(net).toarray(), net.rows.degree
    shares = np.sort(np.random.default_rng(node).dirichlet(np.ones(4), 34).astype(np.float32))
    classes = np.tile(np.arange(4, dtype=np.uint32), (34, 1))
    state = np.dstack([classes, shares.view(np.uint32)]).view(np.uint64).reshape(34, 4)
    mass = d @ shares
    field = 0.3 * (A[node] @ shares - 0.005 * d[node] * (mass - d[node] * shares[node]))
    expected = softmax(field + 0.4 * np.log(mass))
    table, calm = table_of(mass), np.zeros(34, np.float32)
    sweeps.soft_sweeps(node, node + 1, net.rows, state, table, calm, 1, 0, 0, 0.3, 0.005, 0.4)
    found = np.bincount(state[node].astype(np.uint32), state[node].view(np.float32)[1::2])
    np.testing.assert_allclose(found, expected, rtol=1e-4)


@pytest.mark.parametrize("contest", [flow_contest, particle_contest])
def test_territories_are_small_and_follow_the_heavy_edges(contest):
    G = nx.gnp_random_graph(200, 0.3, seed=0)
    for u, v in G.edges:
        G[u][v]["weight"] = 1 if u % 4 == v % 4 else 0.001
    territories = contest(plain(G), 0)
    purity = sum(np.bincount(np.flatnonzero(territories == t) % 4).max() for t in set(territories))
    assert 8 < len(set(territories)) < 120
    assert purity >= 195


@pytest.mark.parametrize("seed", range(4))
def test_the_papers_pipeline_merges_greedily_by_modularity(seed):
    G = nx.les_miserables_graph()
    expected = nxc.simulate_edge_domination(G, 9, seed=seed).communities
    assert nxc.edge_domination_communities(G, classes=9, refine=False, seed=seed) == expected
    while len(expected) > 3:
        options = [
            [c for c in expected if c not in (a, b)] + [a | b]
            for a, b in combinations(expected, 2)
            if nx.cut_size(G, a, b)
        ]
        expected = max(options, key=lambda option: nx.community.modularity(G, option))
    found = nxc.edge_domination_communities(G, 3, classes=9, refine=False, seed=seed)
    assert adjusted_rand_score(labels_of(G, found), labels_of(G, expected)) == 1
