"""The contest of flows and the duels, against dense belief propagation and planted groups."""

import networkx as nx
import numpy as np
import pytest
from search.dense import KINDS, blurred, case, one_hot, random_labels
from support import accuracy, faint

from nx_competition import CompetitionGraph
from nx_competition.search.constants import SLOTS
from nx_competition.search.evidence import fit
from nx_competition.search.flows import flow_contest
from nx_competition.search.groups import interior
from nx_competition.search.loop import METHODS
from nx_competition.search.prepare import prepare


def all_shares(flows, count):
    """Return (nodes, classes): the shares that the nodes hold by name."""
    shares = np.zeros((len(flows.shares), count + 2))
    np.add.at(shares, (np.arange(len(shares))[:, None], flows.classes), flows.shares)
    return shares[:, :count]


def belief_propagation(graph, labels, echo=False, sweeps=60):
    """Return the shares at the fixed point of Decelle et al. (2011), with ω and sizes refitted.

    Every arc has a message for every class. With `echo`, a node sends all that it holds.
    """
    unit, chance = graph.net.unit, graph.chance
    layer, tail, head = graph.weights.nonzero()
    w, back = graph.weights[layer, tail, head], np.lexsort((tail, head, layer))
    shares = one_hot(labels)
    sent, total = shares[tail], graph.weights.sum(axis=(1, 2))
    together = sent * sent[back]
    for _ in range(sweeps):
        inside = one_hot(layer).T @ (w[:, None] * together)
        expected = (shares * (chance @ shares)).sum(axis=1)
        outside = ((total - inside.sum(axis=1)) / (total - expected.sum(axis=1)))[:, None]
        theta = inside / expected / outside - 1
        factors = 1 + theta[layer] * sent
        odds = -unit * ((theta * outside)[:, None] * (chance @ shares)).sum(axis=0)
        np.add.at(odds, head, unit * w[:, None] * np.log(factors))
        new = shares.mean(axis=0) * np.exp(odds - odds.max(axis=1, keepdims=True))
        shares = (shares + new / new.sum(axis=1, keepdims=True)) / 2
        new = shares[tail] / (1 if echo else factors[back])
        sent = (sent + new / new.sum(axis=1, keepdims=True)) / 2
        both = sent * sent[back]
        together = both * (1 + theta[layer]) / (1 + (both * theta[layer]).sum(axis=1))[:, None]
    return shares


SPARSE = {
    "plain": {"inside": 0.032, "between": 0.004},
    "weighted": {"inside": 0.04, "between": 0.005},
    "directed": {"inside": 0.02, "between": 0.0025},
    "two-mode": {"inside": 0.08, "between": 0.01},
    "signed": {"inside": 0.04, "between": 0.006},
}


@pytest.mark.parametrize("kind", KINDS)
def test_the_flows_end_at_the_fixed_point_of_belief_propagation(kind):
    graph = case(kind, n=450, **SPARSE[kind])
    start = blurred(graph.truth, 0.2)
    expected = belief_propagation(graph, start)
    shares = all_shares(flow_contest(graph.net, fit(graph.net, start), seed=0), 3)
    error = abs(shares - expected).mean()
    assert error < 0.005
    assert 4 * error < abs(shares - belief_propagation(graph, start, echo=True)).mean()


def test_with_more_classes_than_slots_the_flows_stay_near_belief_propagation():
    graph = case("plain", n=600, groups=12, inside=0.12, between=0.004)
    start = blurred(graph.truth, 0.2)
    expected = belief_propagation(graph, start)
    shares = all_shares(flow_contest(graph.net, fit(graph.net, start), seed=0), 12)
    assert abs(shares - expected).sum(axis=1).mean() < 0.005
    assert np.mean(shares.argmax(axis=1) == expected.argmax(axis=1)) > 0.98


@pytest.mark.parametrize("count", [2, SLOTS, SLOTS + 1, 60])
@pytest.mark.parametrize("kind", KINDS)
def test_a_node_holds_distinct_classes_whose_shares_sum_to_at_most_one(kind, count):
    net = case(kind).net
    flows = flow_contest(net, fit(net, random_labels(60, count)), seed=0)
    assert np.isfinite(flows.evidence)
    assert flows.shares.min() >= 0
    assert not flows.shares[flows.classes >= count].any()
    assert all(len(set(row[row < count])) == sum(row < count) for row in flows.classes)
    totals = flows.shares.sum(axis=1)
    assert totals.max() < 1 + 1e-5
    assert count > SLOTS or totals.min() > 1 - 1e-5


@pytest.mark.parametrize("groups", [3, 10])
@pytest.mark.parametrize("kind", KINDS)
def test_where_no_node_is_in_doubt_the_flows_have_the_evidence_of_the_partition(kind, groups):
    net, truth, *_ = case(kind, n=300, groups=groups, inside=0.7, between=0.02)
    start = fit(net, truth)
    flows = flow_contest(net, start, seed=0)
    np.testing.assert_array_equal(flows.leaders(), truth)
    assert flows.evidence == pytest.approx(start.evidence, rel=0.002)


def test_flows_support_groups_that_are_too_faint_for_any_one_partition():
    A, truth = faint(3000, 2, 0.22, 4)
    net = prepare(CompetitionGraph(A))
    flows = flow_contest(net, fit(net, truth.astype(np.uint32)), seed=0)
    assert fit(net, truth.astype(np.uint32)).evidence < 0 < flows.evidence
    assert accuracy(truth, flows.leaders()) > 0.7


@pytest.mark.parametrize("count", [2, 5, 40])
def test_flows_find_no_evidence_in_a_random_graph(count):
    net = prepare(CompetitionGraph(nx.gnm_random_graph(600, 2400, seed=count)))
    assert flow_contest(net, fit(net, random_labels(600, count)), seed=0).evidence < 0


@pytest.mark.parametrize("groups", [3, 10])
def test_a_class_that_explains_no_edges_dies(groups):
    net, truth, *_ = case("plain", n=300, groups=groups, between=0.02)
    start = np.where(np.arange(300) < 30, groups, truth).astype(np.uint32)
    np.testing.assert_array_equal(flow_contest(net, fit(net, start), seed=0).leaders(), truth)


@pytest.mark.parametrize("groups", [3, 10])
def test_pinned_nodes_keep_even_a_wrong_class(groups):
    net, truth, *_ = case("plain", n=300, groups=groups, between=0.02)
    start, pinned = blurred(truth, 0.3), np.arange(300) < 40
    assert (start != truth)[pinned].any()
    flows = flow_contest(net, fit(net, start), seed=0, pinned=pinned)
    np.testing.assert_array_equal(flows.leaders(), np.where(pinned, start, truth))
    np.testing.assert_allclose(flows.shares[pinned].max(axis=1), 1)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("kind", KINDS)
def test_a_duel_parts_the_two_groups_in_each_community(kind, method):
    net, truth, *_ = case(kind, n=360, groups=6, inside=0.4, between=0.02)
    pairs = truth // 2
    sides = METHODS[method].duel(interior(net, pairs), pairs, 3, 0)
    assert accuracy(truth, 2 * pairs + sides) > 0.97


def test_a_duel_of_flows_does_as_well_as_the_bethe_hessian():
    A, truth = faint(1200, 2, 0.2, 5)
    degrees = A.sum(axis=1)
    r = np.sqrt(degrees @ degrees / degrees.sum() - 1)
    hessian = np.diag(r * r - 1 + degrees) - r * A.toarray()
    spectral = accuracy(truth, np.linalg.eigh(hessian)[1][:, 1] > 0)
    net, whole = prepare(CompetitionGraph(A)), np.zeros(1200, np.uint32)
    scores = [accuracy(truth, METHODS["edge_domination"].duel(net, whole, 1, s)) for s in range(5)]
    assert np.median(scores) > spectral - 0.02 > 0.75


@pytest.mark.parametrize("kind", KINDS)
def test_particles_claim_territories_that_seldom_cross_a_border(kind):
    net, truth, *_ = case(kind, n=300, groups=10, inside=0.5, between=0.003)
    owners = METHODS["particle_competition"].territories(net, 0)
    assert len(set(owners)) < 200
    assert (one_hot(owners).T @ one_hot(truth)).max(axis=1).sum() > 0.9 * 300
