"""The null model, modularity and the evidence, against dense formulas and NetworkX."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.stats import gmean, poisson
from search.dense import KINDS, adjacency, blurred, case, cost, one_hot, random_labels
from support import small_graphs

from nx_competition import CompetitionGraph
from nx_competition.search.evidence import fit
from nx_competition.search.modularity import modularity
from nx_competition.search.network import singletons, to_matrix
from nx_competition.search.prepare import prepare, without_isolates


@pytest.mark.parametrize("loops", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_the_null_model_is_the_dense_matrix_of_expected_weights(kind, loops):
    net, _, weights, chance = case(kind, loops)
    for layer, expected in enumerate(chance):
        actual = net.mass @ net.form[layer] @ net.mass.T - np.diag(net.unpaired[:, layer])
        np.testing.assert_allclose(actual, expected, rtol=1e-5, atol=1e-12)
    np.testing.assert_allclose(net.total, weights.sum(axis=(1, 2)), rtol=1e-5)
    net_weights = weights[0] - weights[1:].sum(axis=0)
    np.testing.assert_allclose(to_matrix(net).toarray(), net_weights, rtol=1e-5)


@pytest.mark.parametrize("resolution", [0.3, 1, 2])
@pytest.mark.parametrize("kind", KINDS)
def test_modularity_is_the_dense_sum_over_pairs_in_one_group(kind, resolution):
    graph = case(kind, loops=True)
    for labels in graph.truth, random_labels(60, 7), singletons(60):
        expected = graph.surplus(resolution)[labels[:, None] == labels].sum() / graph.weights.sum()
        actual = modularity(fit(graph.net, labels).groups, resolution)
        assert actual == pytest.approx(expected, abs=1e-6)


@given(small_graphs((nx.Graph, nx.DiGraph, nx.MultiGraph)), st.integers(1, 5), st.floats(0, 3))
def test_modularity_is_that_of_networkx(G, count, resolution):
    G.remove_edges_from(list(nx.selfloop_edges(G)))
    assume(G.number_of_edges())
    labels = random_labels(len(G), min(count, len(G)))
    communities = nx.utils.groups(dict(zip(G, labels, strict=True))).values()
    groups = fit(prepare(CompetitionGraph(G), log_weights=False, loops=True), labels).groups
    expected = nx.community.modularity(G, communities, resolution=resolution)
    assert modularity(groups, resolution) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_with_self_loops_partitions_differ_in_modularity_as_in_networkx(kind):
    G = kind(nx.karate_club_graph().edges(data=True))
    G.add_weighted_edges_from([(0, 0, 9), (5, 5, 2), (33, 33, 20)])
    net = prepare(CompetitionGraph(G), log_weights=False, loops=True)
    offsets = []
    for labels in random_labels(34, 2), random_labels(34, 5), singletons(34):
        communities = nx.utils.groups(dict(zip(G, labels, strict=True))).values()
        offsets.append(
            nx.community.modularity(G, communities) - modularity(fit(net, labels).groups)
        )
    np.testing.assert_allclose(offsets, 31 / G.size("weight"), rtol=1e-5)


@pytest.mark.parametrize("heed", [1, 0.5, 0])
@pytest.mark.parametrize("kind", ["weighted", "signed"])
def test_a_weight_counts_as_the_log_of_one_plus_its_ratio_to_the_geometric_mean(kind, heed):
    A = adjacency(kind)[0] ** 3
    logs = np.log1p(abs(A[A != 0]) / gmean(abs(A[A != 0])))
    expected = np.sign(A[A != 0]) * (heed * logs / logs.mean() + 1 - heed)
    expected *= abs(expected).sum() / (expected**2).sum()
    actual = to_matrix(prepare(CompetitionGraph(A), heed=heed)).toarray()
    np.testing.assert_allclose(actual[A != 0], expected, rtol=1e-5)


@pytest.mark.parametrize("kind", KINDS)
def test_the_unit_of_evidence_is_the_mean_of_the_weights_over_their_variance(kind):
    net, _, weights, chance = case(kind)
    pairs = (weights[0] - weights[1:].sum(axis=0))[chance[0] > 0]
    assert net.unit == pytest.approx(abs(pairs).mean() / pairs.var(), rel=1e-4)


def test_dropping_isolates_leaves_the_rest_as_it_was():
    A = adjacency("weighted")[0]
    padded = np.insert(np.insert(A, [0, 7, 60], 0, axis=0), [0, 7, 60], 0, axis=1)
    net, linked = without_isolates(prepare(CompetitionGraph(padded)))
    expected = prepare(CompetitionGraph(A))
    assert np.flatnonzero(~linked).tolist() == [0, 8, 62]
    np.testing.assert_array_equal(to_matrix(net).toarray(), to_matrix(expected).toarray())
    labels = random_labels(60, 3)
    assert fit(net, labels).evidence == pytest.approx(fit(expected, labels).evidence)


def counts(graph, labels):
    """Return each layer's edges and chance's, inside each group and then between the groups."""
    P = one_hot(labels)
    for matrices in graph.weights, graph.chance:
        inside = np.einsum("ic,lij,jc->lc", P, matrices, P)
        yield graph.net.unit / 2 * np.c_[inside, matrices.sum(axis=(1, 2)) - inside.sum(axis=1)]


@pytest.mark.parametrize("blur", [0, 0.2])
@pytest.mark.parametrize("kind", KINDS)
def test_the_evidence_is_the_formula_of_the_manual(kind, blur):
    graph = case(kind)
    labels = blurred(graph.truth, blur)
    edges, chance = counts(graph, labels)
    naming = cost(np.bincount(labels), edges[0, :-1])
    found = fit(graph.net, labels)
    assert found.cost == pytest.approx(naming)
    # The part of an edge that keeps ω_out above 0 moves the sum by under 1 / (8 m_out).
    assert found.evidence == pytest.approx(
        (edges * np.log(edges / chance)).sum() - naming, abs=0.01
    )
    np.testing.assert_allclose(found.background * chance[:, -1], edges[:, -1], atol=0.51)


def test_the_gain_is_a_ratio_of_poisson_likelihoods():
    net, truth, [A], [chance] = case("plain")
    block = np.where(truth[:, None] == truth, truth, 3)
    density = np.bincount(block.ravel(), A.ravel()) / np.bincount(block.ravel(), chance.ravel())
    pairs = np.triu_indices(60, 1)
    planted, null = (
        poisson.logpmf(A[pairs], x[pairs]).sum() for x in (density[block] * chance, chance)
    )
    found = fit(net, truth)
    assert found.evidence + found.cost == pytest.approx(net.unit * (planted - null), abs=0.01)


@pytest.mark.parametrize("kind", KINDS)
def test_the_resolution_is_the_logarithmic_mean_of_the_two_densities(kind):
    graph = case(kind)
    edges, chance = (values[0] for values in counts(graph, graph.truth))
    inside = np.r_[edges[:-1] / chance[:-1], edges[:-1].sum() / chance[:-1].sum()]
    found = fit(graph.net, graph.truth)
    expected = (inside - found.background[0]) / np.log(inside / found.background[0])
    expected = expected.clip(min=min(expected[-1], 1))  # A mixed group must not swallow the rest.
    np.testing.assert_allclose(np.r_[found.resolutions(), found.resolution], expected, rtol=1e-5)


@pytest.mark.parametrize("kind", KINDS)
def test_one_group_has_no_evidence_and_random_groups_have_less(kind):
    net = case(kind).net
    assert fit(net, np.zeros(60, np.uint32)).evidence == 0
    assert all(fit(net, random_labels(60, count)).evidence < 0 for count in (2, 5, 20))


def test_groups_that_avoid_themselves_are_no_communities():
    net, truth, *_ = case("plain", inside=0.02, between=0.6)
    assert fit(net, truth).evidence < 0


def test_whole_components_do_not_count_towards_the_background():
    G = nx.disjoint_union(nx.barbell_graph(6, 0), nx.complete_graph(9))
    net = prepare(CompetitionGraph(G))
    degrees = np.array([degree for _, degree in G.degree])
    chance = degrees[:6].sum() ** 2 * degrees.sum() / (degrees.sum() ** 2 - degrees @ degrees)
    found = fit(net, np.repeat(singletons(3), [6, 6, 9]))
    assert 1 < found.background[0] * chance <= 1.5  # This is the bridge, and part of an edge.


@pytest.mark.parametrize("kind", KINDS)
def test_a_partition_has_the_same_evidence_on_the_graph_of_its_parts(kind):
    net, truth, *_ = case(kind)
    parts = fit(net, 4 * truth + random_labels(60, 4))
    assert parts.count == 12
    assert fit(parts.groups, singletons(12) // 4).evidence == pytest.approx(
        fit(net, truth).evidence, abs=1e-3
    )
