"""Graphs whose communities are beyond doubt, at default settings."""

from functools import cache, partial

import networkx as nx
import numpy as np
import pytest
from sklearn.metrics import adjusted_mutual_info_score as ami
from sklearn.metrics import adjusted_rand_score as ari
from support import (
    accuracy,
    airline,
    blobs,
    faint,
    girvan_newman,
    karate,
    large_planted,
    market,
    planted,
    ring_of_hubs,
    users_and_items,
)

import nx_competition as nxc


@pytest.fixture(params=["edge_domination", "particle_competition"])
def find(request):
    return lambda G, k=None, seed=0, **options: (
        nxc.compete(G, k, method=request.param, seed=seed, **options).labels
    )


@pytest.mark.parametrize("weight", ["weight", None])
def test_karate_splits_as_the_club_did(find, weight):
    G, truth = karate()
    right = [34 * accuracy(truth, find(G, 2, seed, weight=weight)) for seed in range(20)]
    assert sum(round(count) >= 33 for count in right) >= 18


@pytest.mark.parametrize(("mixing", "least"), [(0.3, 0.99), (0.4, 0.96)])
def test_girvan_newman(find, mixing, least):
    cases = [girvan_newman(mixing, seed) for seed in range(20)]
    assert np.mean([accuracy(truth, find(G, 4)) for G, truth in cases]) >= least


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("cliques", [30, 1000])
def test_a_ring_of_cliques_is_not_merged(find, cliques, seed):
    G = nx.ring_of_cliques(cliques, 5)
    assert accuracy(np.array(G) // 5, find(G, seed=seed)) == 1


@pytest.mark.parametrize("seed", range(10))
def test_two_triangles_joined_by_an_edge(find, seed):
    assert find(nx.barbell_graph(3, 0), seed=seed).tolist() == [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize("size", [2, 3, 5, 12, 60])
@pytest.mark.parametrize("make", [nx.complete_graph, nx.star_graph])
def test_a_complete_graph_and_a_star_are_one_group(find, make, size):
    assert not any(find(make(size), seed=seed).any() for seed in range(10))


small_beside_large = cache(partial(planted, [2000] + [20] * 5, [0.01] + [0.6] * 5, 0.0003))


@pytest.mark.parametrize("k", [None, 6])
@pytest.mark.parametrize("seed", range(3))
def test_small_groups_beside_a_large_one(find, k, seed):
    G, truth = small_beside_large(seed)
    assert accuracy(truth, find(G, k, seed)) > 0.998


@pytest.mark.parametrize("k", [None, 6])
def test_small_components_beside_a_large_one(find, k):
    G, truth = planted([2000] + [20] * 5, [0.01] + [0.6] * 5, 0.0)
    assert accuracy(truth, find(G, k)) == 1


def test_two_large_sparse_groups_are_not_shattered(find):
    G, truth = planted([1000, 1000], 0.008, 0.0008)
    assert accuracy(truth, find(G)) > 0.98


@pytest.mark.parametrize("common", [1, 2])
def test_a_correlation_matrix_with_a_common_factor(find, common):
    rng, truth = np.random.default_rng(0), np.arange(90) % 3
    series = common * rng.normal(size=800) + 0.6 * rng.normal(size=(3, 800))[truth]
    assert accuracy(truth, find(np.corrcoef(series + rng.normal(size=(90, 800))))) == 1


@pytest.mark.parametrize("k", [None, 4])
@pytest.mark.parametrize("sigma", [1, 2, 3])
def test_log_normal_weights(find, sigma, k):
    (G, truth), rng = planted([50] * 4, 0.3, 0.03), np.random.default_rng(0)
    nx.set_edge_attributes(G, {edge: rng.lognormal(0, sigma) for edge in G.edges}, "weight")
    assert accuracy(truth, find(G, k)) >= 0.99


@pytest.mark.parametrize("seed", range(5))
def test_weights_that_show_other_groups_than_the_edges_do_are_heeded(find, seed):
    G, _ = planted([60] * 4, 0.4, 0.02, seed)
    nx.set_edge_attributes(G, {(u, v): 1000 if u % 2 == v % 2 else 1 for u, v in G.edges}, "weight")
    assert accuracy(np.arange(240) % 2, find(G, 2)) > 0.99


def test_weights_decide_where_to_cut_a_strip(find):
    G, rng = nx.grid_2d_graph(90, 6), np.random.default_rng(0)
    G = nx.power(G, 2)
    for u, v in G.edges:
        G[u][v]["weight"] = rng.lognormal(0, 1.2) * (1e-3 if (u[0] < 30) != (v[0] < 30) else 1)
    assert accuracy([x < 30 for x, _ in G], find(G, 2)) == 1


@pytest.mark.parametrize("bridge", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_a_dense_group_does_not_hide_fainter_ones(find, bridge, seed):
    G, truth = planted([50] * 4, 0.25, 0.03, seed)
    G = nx.disjoint_union(G, nx.complete_graph(60))
    G.add_edges_from([(0, 259)] * bridge)
    assert accuracy(np.r_[truth, [4] * 60], find(G)) > 0.99


@pytest.mark.parametrize("size", [10, 30, 100])
def test_a_clique_less_an_edge_and_a_biclique_are_one_group(find, size):
    assert not find(nx.restricted_view(nx.complete_graph(size), [], [(0, 1)])).any()
    assert not find(nx.complete_bipartite_graph(size, size // 2)).any()


def test_fast_does_not_shatter_sparse_groups(find):
    cases = [faint(2000, 2, 0.1, 8, seed) for seed in range(10)]
    assert np.mean([accuracy(truth, find(G, effort="fast")) for G, truth in cases]) > 0.9


@pytest.mark.parametrize("edge", [(0, 1), (0, 127)])
def test_one_edge_a_million_times_heavier_moves_only_its_own_ends(find, edge):
    G, truth = girvan_newman(0.2, 0)
    G.add_edge(*edge, weight=1e6)
    assert accuracy(np.delete(truth, edge), np.delete(find(G), edge)) == 1


@pytest.mark.parametrize(("k", "count"), [(None, 504), (4, 4), (504, 504)])
def test_isolates_change_nothing(find, k, count):
    G, truth = girvan_newman(0.2, 0)
    G.add_nodes_from(range(128, 628))
    labels = find(G, k)
    assert accuracy(truth, labels[:128]) == 1
    assert len(set(labels)) == count


@pytest.mark.parametrize("k", [None, 4])
def test_small_components_neither_hide_communities_nor_use_up_k(find, k):
    G, truth = planted([300] * 4, 0.02, 0.002)
    G = nx.disjoint_union_all([G, *(nx.complete_graph(size) for size in [1, 2, 3, 4, 5, 6] * 8)])
    assert accuracy(truth, find(G, k)[:1200]) > 0.9


def test_faint_communities_are_found_on_the_threaded_path(find):
    cases = [large_planted(6000, 50, 0.65, seed) for seed in range(3)]
    assert np.mean([ami(truth, find(matrix)) for matrix, truth in cases]) > 0.93


def test_the_resolution_can_be_set(find):
    G = nx.ring_of_cliques(30, 5)
    counts = [find(G, resolution=resolution).max() + 1 for resolution in (0, 0.2, 1, 3)]
    assert counts == sorted(set(counts))
    assert (counts[0], counts[-1]) == (1, 30)


def test_resolution_1_is_as_modular_as_louvain():
    G = nx.powerlaw_cluster_graph(1000, 4, 0.5, seed=0)
    louvain = nx.community.modularity(G, nx.community.louvain_communities(G, seed=0))
    assert nxc.compete(G, resolution=1, seed=0).modularity > louvain - 0.01


ten_seeds = pytest.mark.parametrize("seed", range(10))
five_blobs = cache(partial(blobs, [1500, 900, 400, 150, 50], 20))


@ten_seeds
@pytest.mark.parametrize("k", [None, 5])
def test_the_neighbor_graph_of_five_blobs_gives_those_five(find, k, seed):
    matrix, truth = five_blobs(seed)
    assert accuracy(truth, find(matrix, k, seed)) == 1


def test_les_miserables_is_seldom_merged(find):
    G = nx.les_miserables_graph()
    largest = np.array([np.bincount(find(G, seed=seed)).max() for seed in range(100)])
    assert (largest <= 31).sum() >= 90
    assert largest.max() <= 44


@ten_seeds
def test_a_ring_of_hubs_gives_each_hub_its_leaves(find, seed):
    G, truth = ring_of_hubs(20, 50)
    assert accuracy(truth, find(G, seed=seed)) == 1


@ten_seeds
def test_hubs_cause_no_collapse(find, seed):
    matrix, _ = airline(seed)
    G, labels = nx.Graph(matrix), find(matrix, seed=seed)
    ours = nx.community.modularity(G, nx.utils.groups(dict(enumerate(labels))).values())
    assert ours > nx.community.modularity(G, nx.community.louvain_communities(G, seed=0)) / 2


@ten_seeds
def test_the_order_of_the_nodes_does_not_affect_accuracy(find, seed):
    matrix, truth = users_and_items(5000, 20, 60_000, 0.66, seed)
    order = np.random.default_rng(seed).permutation(len(truth))
    in_order = ari(truth, find(matrix, seed=seed))
    shuffled = ari(truth[order], find(matrix[order][:, order], seed=seed))
    assert in_order > 0.55
    assert in_order == pytest.approx(shuffled, abs=0.03)


def test_the_number_of_sectors_in_a_market_is_steady(find):
    matrix, _ = market()
    assert {find(matrix, seed=seed).max() + 1 for seed in range(10)} <= {7, 8, 9}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("groups", "outside", "degree"), [(2, 0.29, 6), (4, 0.16, 6)])
def test_a_few_large_faint_groups_are_found(find, groups, outside, degree, seed):
    matrix, truth = faint(6000, groups, outside, degree, seed)
    assert ami(truth, find(matrix, seed=seed)) > 0.3


@pytest.mark.parametrize("seed", range(5))
def test_blocks_that_are_not_correlated_stay_apart(find, seed):
    rng, truth = np.random.default_rng(seed), np.arange(32) % 4
    factors = rng.normal(size=(2, 300))
    series = np.r_[factors, -factors][truth] + rng.normal(size=(32, 300))
    assert accuracy(truth, find(np.corrcoef(series))) == 1


@pytest.mark.parametrize("seed", range(5))
def test_small_cliques_are_not_swallowed_by_large_sparse_groups(seed):
    G, truth = planted([400] * 2 + [8] * 20, [0.03] * 2 + [0.9] * 20, 0.002, seed)
    assert accuracy(truth, nxc.compete(G, seed=seed).labels) > 0.99
