"""For each step and constant of docs/method.md, a graph that is answered wrongly without it.

A test's docstring names what was switched off to see it fail.
"""

import networkx as nx
import numpy as np
import pytest
from search.dense import same_partition
from sklearn.datasets import make_blobs
from support import accuracy, blobs, faint, large_planted, market, neighbor_graph, nested, planted

import nx_competition as nxc
from nx_competition.search.loop import METHODS

SEEDS = range(3)


def scores(make, seeds=SEEDS, **options):
    """Return the accuracy on the graph that `make` gives for each seed."""
    return [
        accuracy(truth, nxc.compete(G, seed=seed, **options).labels)
        for seed in seeds
        for G, truth in [make(seed)]
    ]


def touching_blobs(seed, distance):
    centers = distance * np.eye(10)[:4]
    points, truth = make_blobs([400] * 4, centers=centers, random_state=seed)
    return neighbor_graph(points), truth


def test_flows_from_small_territories_find_groups_that_moves_miss():
    """The contest, and the flows."""
    assert min(scores(lambda seed: faint(2000, 8, 0.13, 10, seed))) > 0.85


def test_faint_shares_spread_a_class_among_many():
    """`FAINTEST` = 0.9."""
    assert np.mean(scores(lambda seed: large_planted(2000, 40, 0.7, seed))) > 0.85


def test_merging_makes_one_group_of_a_large_sparse_one_beside_small_dense_ones():
    """The merge tree, and `STEP` = 0.05."""
    assert (
        min(scores(lambda seed: planted([600] + [15] * 5, [0.02] + [0.6] * 5, 0.001, seed))) > 0.99
    )


@pytest.mark.parametrize("method", METHODS)
def test_duels_find_two_groups_near_the_limit_of_detection(method):
    """The duels, `FLOW_SWEEPS` = 3, and for particles `WALK_STEPS` = 1 and `FADING` = 1."""
    assert min(scores(lambda seed: faint(2000, 2, 0.22, 5, seed), method=method)) > 0.85


def test_duels_find_two_groups_at_three_edges_a_node():
    """`SPREAD` = 0.05."""
    assert min(scores(lambda seed: faint(2000, 2, 0.1, 3, seed))) > 0.8


def test_duels_go_on_while_they_gain():
    """`TOLERANCE` = 0.5."""
    results = [nxc.compete(large_planted(2000, 40, 0.7, seed)[0], seed=seed) for seed in range(6)]
    assert min(len(result.communities) for result in results) >= 49


def test_an_answer_that_is_not_clear_is_settled_by_flows():
    """`CLEAR` = 0."""
    assert np.mean(scores(lambda seed: large_planted(128, 32, 0.5, seed), range(10))) > 0.94


@pytest.mark.parametrize("seed", SEEDS)
def test_halving_reaches_the_finest_level_of_nested_groups(seed):
    """Halving, the moves that settle it, `CLEAR` = 1e9, and `LOCALITY` = 0."""
    A, levels = nested(2560, 30, seed)
    assert accuracy(levels[-1], nxc.compete(A, seed=seed).labels) > 0.99


def test_nodes_take_turns_so_that_small_cliques_form():
    """`TURNS` = 1."""
    assert scores(lambda seed: (nx.ring_of_cliques(60, 4), np.arange(240) // 4)) == [1, 1, 1]


def test_a_second_sweep_finds_the_sectors_of_a_market():
    """`SWEEPS` = 1."""
    assert min(scores(market)) > 0.98


def test_patches_of_one_cloud_of_points_are_joined():
    """Joining, `LOCALITY` = 1e9, `COHESION` = 5, and `CONTRAST` = 1."""
    assert min(scores(lambda seed: blobs([900, 400, 150, 50], 5, seed))) > 0.99


def test_the_borders_of_joined_patches_are_settled():
    """The settling that follows a join."""
    assert np.mean(scores(lambda seed: touching_blobs(seed, 2.8), range(4))) > 0.92


def test_small_firm_groups_are_not_joined():
    """`COHESION` = 0."""
    for seed in SEEDS:
        G, _ = planted([400] * 2 + [8] * 20, [0.03] * 2 + [0.9] * 20, 0.002, seed)
        assert 19 <= len(nxc.compete(G, seed=seed).communities) <= 22


def test_weights_that_are_noise_are_discounted():
    """The rounds with weights nearer to equal."""
    for seed in SEEDS:
        (G, truth), rng = planted([50] * 4, 0.2, 0.04, seed), np.random.default_rng(seed)
        nx.set_edge_attributes(G, {edge: rng.lognormal(0, 2) for edge in G.edges}, "weight")
        result = nxc.compete(G, seed=seed)
        assert accuracy(truth, result.labels) > 0.95


def test_a_few_heavy_edges_do_not_hide_groups_that_only_weights_show():
    """The logarithm of the weights."""
    truth = np.arange(200) % 4
    for seed in SEEDS:
        G, rng = nx.gnp_random_graph(200, 0.3, seed), np.random.default_rng(seed)
        weights = {(u, v): 10 if truth[u] == truth[v] else 1 for u, v in G.edges}
        for edge in rng.permutation(list(weights))[:5].tolist():
            weights[tuple(edge)] = 1000
        nx.set_edge_attributes(G, weights, "weight")
        assert accuracy(truth, nxc.compete(G, seed=seed).labels) > 0.94


def test_pieces_that_are_cut_off_from_their_community_join_a_neighbor():
    """The last step, whether pieces are then left in their community or set apart."""
    for seed in SEEDS:
        G = nx.Graph(faint(2000, 4, 0.05, 3, seed)[0])
        G = G.subgraph(max(nx.connected_components(G), key=len))
        communities = nxc.compete(G, seed=seed).communities
        assert len(communities) == 4
        assert all(nx.is_connected(G.subgraph(community)) for community in communities)


def test_without_evidence_the_answer_is_as_modular_as_louvain():
    """The fall-back to modularity."""
    G = nx.gnm_random_graph(300, 1500, seed=0)
    result = nxc.compete(G, seed=0)
    louvain = nx.community.modularity(G, nx.community.louvain_communities(G, seed=0))
    assert result.evidence == "none"
    assert result.modularity > louvain - 0.02


@pytest.mark.parametrize(("new_ties", "moves"), [(23, False), (39, True)])
def test_a_node_leaves_its_earlier_community_only_for_many_more_edges(new_ties, moves):
    """`LOYALTY` = 0, and 5."""
    G, earlier = nx.barbell_graph(40, 0), {node: node // 40 for node in range(80)}
    G.remove_edges_from((0, node) for node in range(21, 40))
    G.add_edges_from((0, 40 + node) for node in range(new_ties))
    labels = nxc.compete(G, initial=earlier, seed=0).labels
    assert same_partition(labels, np.r_[moves, np.arange(1, 80) // 40])


def test_a_small_graph_is_divided_at_valleys_that_its_few_edges_cannot_pay_for():
    """Dividing at valleys, without which the hero's community takes a third of the cast."""
    G = nx.les_miserables_graph()
    assert np.mean([len(nxc.compete(G, seed=seed).communities[0]) for seed in range(10)]) < 23
