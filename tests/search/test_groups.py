"""Quotients, interiors and connected pieces, against sparse products and SciPy's components."""

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import assume, given
from hypothesis import strategies as st
from search.dense import KINDS, case, one_hot, random_labels, refines, same_partition
from support import large_planted, small_graphs

from nx_competition import CompetitionGraph
from nx_competition.search import tally
from nx_competition.search.connect import connected
from nx_competition.search.evidence import fit
from nx_competition.search.groups import interior, pieces, quotient
from nx_competition.search.network import add_up, compact, singletons, to_matrix
from nx_competition.search.prepare import between_groups, prepare
from nx_competition.threads import limited_to


def layers(net):
    """Return a dense matrix for each sign, with the weight within each node on its diagonal."""
    dense = np.array([np.diag(inside) for inside in net.inside.T])
    starts, ends, heads, weights = net.rows
    for i in range(net.size):
        for e in range(starts[i], ends[i]):
            layer = int(weights[e] < 0)
            assert dense[layer, i, heads[e]] == 0, "An arc is listed twice."
            dense[layer, i, heads[e]] = abs(weights[e])
    return dense


def components_within(matrix, labels):
    arcs = sp.coo_array(matrix)
    kept = labels[arcs.row] == labels[arcs.col]
    inner = sp.csr_array((np.ones(kept.sum()), (arcs.row[kept], arcs.col[kept])), arcs.shape)
    return sp.csgraph.connected_components(inner, directed=False)[1]


@pytest.mark.parametrize("hashed", [False, True])
@pytest.mark.parametrize("count", [1, 2, 9, 60])
@pytest.mark.parametrize("kind", KINDS)
def test_the_quotient_is_the_dense_product(kind, count, hashed, monkeypatch):
    if hashed:
        monkeypatch.setattr(tally, "MOST_DIRECT", 0)
    net, _, weights, chance = case(kind)
    labels = random_labels(60, count)
    groups, P = quotient(net, labels, count), one_hot(labels)
    np.testing.assert_allclose(layers(groups), P.T @ weights @ P, rtol=1e-5)
    np.testing.assert_array_equal(groups.members[:, 0], P.sum(axis=0))
    unpaired = np.array([np.diag(layer) for layer in groups.unpaired.T])
    expected = groups.mass @ groups.form @ groups.mass.T - unpaired
    np.testing.assert_allclose(expected, P.T @ chance @ P, rtol=1e-5, atol=1e-9)
    lengths = groups.rows.ends - groups.rows.starts
    assert groups.arcs == lengths.sum()
    assert groups.longest >= lengths.max()


@pytest.mark.parametrize("kind", KINDS)
def test_a_quotient_of_a_quotient_is_the_quotient_by_both(kind):
    net, _, weights, _ = case(kind)
    first, second = random_labels(60, 20), random_labels(20, 4)
    P = one_hot(second[first])
    twice = quotient(quotient(net, first, 20), second, 4)
    np.testing.assert_allclose(layers(twice), P.T @ weights @ P, rtol=1e-5)


@pytest.mark.parametrize("kind", ["plain", "weighted", "signed"])
def test_the_graph_between_groups_has_only_their_outer_degrees(kind):
    net, _, weights, _ = case(kind)
    labels = random_labels(60, 6)
    outer = one_hot(labels).T @ (weights * (labels[:, None] != labels)) @ one_hot(labels)
    between = between_groups(quotient(net, labels, 6))
    np.testing.assert_allclose(layers(between), outer, rtol=1e-5)
    np.testing.assert_allclose(between.mass, outer.sum(axis=2).T, rtol=1e-5)


@pytest.mark.parametrize("kind", KINDS)
def test_the_interior_has_exactly_the_edges_within_groups(kind):
    net, truth, *_ = case(kind)
    expected = to_matrix(net).toarray() * (truth[:, None] == truth)
    inner = interior(net, truth)
    np.testing.assert_array_equal(to_matrix(inner).toarray(), expected)
    assert inner.arcs == np.count_nonzero(expected)


@pytest.mark.parametrize("count", [1, 3, 500])
def test_work_that_is_shared_between_threads_covers_a_large_graph(count):
    A, _ = large_planted(4000, 50, 0.5)
    net, labels = prepare(CompetitionGraph(A)), random_labels(4000, count)
    P = sp.csr_array((np.ones(4000), (np.arange(4000), labels)))
    with limited_to(3):
        groups, inner = quotient(net, labels, count), interior(net, labels)
        parts = pieces(net, labels)
    actual = to_matrix(groups).toarray() + np.diag(groups.inside[:, 0])
    np.testing.assert_array_equal(actual, (P.T @ A @ P).toarray())
    rows, columns = A.nonzero()
    kept = labels[rows] == labels[columns]
    np.testing.assert_array_equal(to_matrix(inner).nonzero(), (rows[kept], columns[kept]))
    assert same_partition(parts, components_within(A, labels))


@given(small_graphs(), st.integers(1, 5))
def test_pieces_are_the_components_of_each_group(G, count):
    labels = random_labels(len(G), min(count, len(G)))
    parts = pieces(prepare(CompetitionGraph(G)), labels)
    assert same_partition(parts, components_within(nx.to_numpy_array(G), labels))
    assert parts.max() + 1 == len(set(parts))


@given(small_graphs(), st.integers(1, 5), st.sampled_from([None, 0.5, 2.0]))
def test_connecting_leaves_each_community_connected_and_cuts_no_piece(G, count, resolution):
    G.remove_edges_from(list(nx.selfloop_edges(G)))
    G.remove_nodes_from(list(nx.isolates(G)))
    assume(len(G))
    net, A = prepare(CompetitionGraph(G)), nx.to_numpy_array(G)
    before = random_labels(len(G), min(count, len(G)))
    after = connected(net, fit(net, before), resolution)
    assert same_partition(after, components_within(A, after))
    assert refines(components_within(A, before), after)


def test_a_stray_node_joins_its_neighbors_but_a_stray_clique_stands_alone():
    G = nx.ring_of_cliques(6, 10)
    net, cliques = prepare(CompetitionGraph(G)), singletons(60) // 10
    labels = cliques.copy()
    labels[15] = 4
    labels[cliques == 3] = 0
    labels[39] = 2
    assert same_partition(connected(net, fit(net, labels)), cliques)


def test_in_a_signed_graph_a_common_foe_is_connection_enough():
    G = nx.Graph([(0, 1, {"weight": -1}), (1, 2, {"weight": -1}), (3, 4, {"weight": 1})])
    net = prepare(CompetitionGraph(G))
    labels = connected(net, fit(net, np.array([0, 1, 0, 0, 0], np.uint32)))
    assert same_partition(labels, np.array([0, 1, 0, 2, 2]))


@given(st.lists(st.integers(0, 40), min_size=1))
def test_labels_are_compacted_and_summed_as_by_numpy(numbers):
    labels = np.array(numbers, np.uint32)
    distinct, expected = np.unique(labels, return_inverse=True)
    assert compact(labels) == len(distinct)
    np.testing.assert_array_equal(labels, expected)
    values = np.random.default_rng(0).random((len(labels), 2))
    np.testing.assert_allclose(add_up(labels, values, len(distinct)), one_hot(labels).T @ values)
