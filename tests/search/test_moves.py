"""Local moves and the modularity search, against the dense matrix of modularity."""

import networkx as nx
import numpy as np
import pytest
from search.dense import KINDS, blurred, case, one_hot, random_labels, same_partition

from nx_competition import CompetitionGraph
from nx_competition.search import moves, tally
from nx_competition.search.evidence import fit
from nx_competition.search.modularity import maximize
from nx_competition.search.moves import move_nodes
from nx_competition.search.network import singletons
from nx_competition.search.prepare import prepare


def gains(graph, labels, resolution):
    """Return what each node would gain in each class that a neighbour is in, and else -inf."""
    P, apart = one_hot(labels), 1 - np.eye(len(labels))
    scales = np.broadcast_to(resolution, 60)[: P.shape[1]]
    worth = np.array([(graph.surplus(scale) * apart) @ P[:, c] for c, scale in enumerate(scales)]).T
    own = worth[np.arange(len(labels)), labels]
    return np.where(graph.weights.sum(axis=0) @ P > 0, worth - own[:, None], -np.inf)


def settled(net, labels, resolution):
    """Return the labels at which a sweep over all nodes moves none."""
    labels = labels.copy()
    for seed in range(30):
        before = labels.copy()
        scales = resolution[: labels.max() + 1] if np.ndim(resolution) else resolution
        move_nodes(net, labels, scales, seed, tolerance=0)
        if np.array_equal(before, labels):
            return labels
    raise AssertionError("The moves do not end.")


@pytest.mark.parametrize("resolution", [0.5, 1.0, 2.5, np.linspace(0.6, 2, 60)])
@pytest.mark.parametrize("start", [4, 60])
@pytest.mark.parametrize("kind", KINDS)
def test_moves_end_where_no_node_gains_by_joining_a_neighbor(kind, start, resolution):
    graph, labels = case(kind), random_labels(60, start)
    assert gains(graph, labels, resolution).max() > 0.5
    labels = settled(graph.net, labels, resolution)
    assert gains(graph, labels, resolution).max() < 1e-4


@pytest.mark.parametrize("kind", KINDS)
def test_a_node_that_alone_may_move_takes_its_best_class(kind):
    graph, start = case(kind), random_labels(60, 6)
    for node, best in enumerate(gains(graph, start, 1.3)):
        labels, loyalty = start.copy(), np.full(60, np.inf, np.float32)
        loyalty[node] = 0
        move_nodes(graph.net, labels, 1.3, seed=node, sweeps=1, loyalty=loyalty)
        assert max(best[labels[node]], 0) == pytest.approx(max(best.max(), 0), abs=1e-4)
        assert set(np.flatnonzero(labels != start)) <= {node}


@pytest.mark.parametrize(("margin", "moved"), [(-0.01, True), (0.01, False)])
def test_a_node_leaves_only_for_more_than_its_loyalty(margin, moved):
    graph = case("weighted")
    labels, loyalty = graph.truth.copy(), np.full(60, np.inf, np.float32)
    node = next(i for i in range(0, 60, 3) if graph.weights[0, i, 1::3].any())
    labels[node] = 1
    loyalty[node] = gains(graph, labels, 1.0)[node].max() + margin
    move_nodes(graph.net, labels, 1.0, seed=0, loyalty=loyalty)
    assert np.array_equal(labels, graph.truth) == moved


@pytest.mark.parametrize("each", [False, True], ids=["one resolution", "one for each class"])
@pytest.mark.parametrize("kind", KINDS)
def test_the_running_masses_of_the_classes_equal_a_recount(kind, each, monkeypatch):
    states, run_steps = [], moves.run_steps

    def recording(kernel, steps, parts, arcs, arguments, scratch):
        states.append(arguments[1])
        run_steps(kernel, steps, parts, arcs, arguments, scratch)

    monkeypatch.setattr(moves, "run_steps", recording)
    net, labels, scales = case(kind).net, random_labels(60, 9), np.linspace(0.8, 2, 9)
    move_nodes(net, labels, scales if each else 1.0, seed=0)
    assert np.mean(labels != random_labels(60, 9)) > 0.5
    expected = net.mass.T @ np.eye(9)[labels]
    expected[: 1 if kind == "signed" else 2] *= scales if each else 1
    np.testing.assert_allclose(states[0].pressure, expected, atol=1e-3)


@pytest.mark.parametrize("kind", ["plain", "weighted", "directed"])
def test_a_hashed_tally_makes_the_same_moves(kind, monkeypatch):
    net = case(kind).net
    direct = settled(net, singletons(60), 1.5)
    monkeypatch.setattr(tally, "MOST_DIRECT", 0)
    np.testing.assert_array_equal(settled(net, singletons(60), 1.5), direct)


@pytest.mark.parametrize("kind", KINDS)
def test_moves_repair_blurred_groups(kind):
    net, truth, *_ = case(kind, n=150, between=0.05)
    labels = blurred(truth, 0.4)
    move_nodes(net, labels, fit(net, labels).resolutions(), seed=0)
    np.testing.assert_array_equal(labels, truth)


def test_neighbors_do_not_swap_classes_for_ever():
    net = prepare(CompetitionGraph(nx.Graph((i, i + 1) for i in range(0, 400, 2))))
    labels = singletons(400)
    move_nodes(net, labels, 1.0, seed=0)
    assert same_partition(labels, singletons(400) // 2)


@pytest.mark.parametrize("resolution", [0.5, 1.0, 2.0])
@pytest.mark.parametrize("kind", KINDS)
def test_a_pass_of_the_modularity_search_beats_its_start_and_the_planted_groups(kind, resolution):
    graph = case(kind, loops=True)

    def quality(labels):
        return graph.surplus(resolution)[labels[:, None] == labels].sum() / graph.weights.sum()

    first = maximize(graph.net, singletons(60), resolution, seed=0)
    second = maximize(graph.net, first, resolution, seed=1)
    assert quality(second) >= quality(first) - 1e-9
    assert quality(second) >= quality(graph.truth) - 0.01


def test_the_modularity_search_finds_the_known_optimum_of_the_karate_club():
    G = nx.karate_club_graph()
    net = prepare(CompetitionGraph(G, weight=None), loops=True)
    scores = []
    for seed in range(10):
        labels = maximize(net, maximize(net, singletons(34), 1.0, seed), 1.0, seed + 10)
        communities = nx.utils.groups(dict(enumerate(labels))).values()
        scores.append(nx.community.modularity(G, communities, weight=None))
    assert np.median(scores) == pytest.approx(0.4198, abs=1e-4)
