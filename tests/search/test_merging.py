"""The merge tree and the merges in pairs, against recounts and exhaustive search."""

from itertools import combinations, pairwise, product

import networkx as nx
import numpy as np
import pytest
from search.dense import KINDS, case, one_hot, random_labels, refines, same_partition
from support import nested

from nx_competition import CompetitionGraph
from nx_competition.search.evidence import fit
from nx_competition.search.groups import quotient
from nx_competition.search.network import singletons
from nx_competition.search.pairs import labels_after, merges
from nx_competition.search.prepare import prepare
from nx_competition.search.tree import Tree, merge, strongest_tie, worth_splitting


def grown(net, labels):
    """Return a tree that has been grown to the top, and the partition at each rung."""
    tree = Tree(fit(net, labels), seed=0)
    while tree.climb():
        pass
    return tree, [tree.rung(height) for height in range(len(tree.rungs))]


@pytest.mark.parametrize("kind", KINDS)
def test_each_rung_coarsens_the_one_below_and_has_the_evidence_of_a_recount(kind):
    net = case(kind, n=120, groups=8, between=0.03).net
    _, rungs = grown(net, singletons(120))
    assert len(rungs) > 2
    for below, above in pairwise(rungs):
        assert 1 < above.count < below.count
        assert refines(below.labels, above.labels)
        assert above.evidence == pytest.approx(fit(net, above.labels).evidence, abs=1e-2)


def test_the_resolution_falls_from_rung_to_rung_and_stops_at_the_floor():
    net = prepare(CompetitionGraph(nx.ring_of_cliques(64, 5)))
    tree, resolutions = Tree(fit(net, singletons(320) // 5), seed=0), []
    while tree.climb(0.1):
        resolutions.append(tree.resolution)
    assert len(resolutions) > 1
    assert resolutions == sorted(resolutions, reverse=True)
    assert strongest_tie(tree.top.groups) <= 0.1
    assert tree.climb()


def test_the_tree_passes_through_each_planted_level_finest_first():
    A, levels = nested(2560, degree=30)
    _, rungs = grown(prepare(CompetitionGraph(A)), levels[-1].astype(np.uint32))
    heights = [
        [same_partition(rung.labels, level) for rung in rungs].index(True) for level in levels
    ]
    assert heights == sorted(heights, reverse=True)


@pytest.mark.parametrize("seed", range(5))
def test_the_cut_is_the_best_of_all_cuts(seed):
    tree = Tree(fit(case("plain").net, random_labels(60, 12)), seed=0)
    tree.add(random_labels(12, 6, seed))
    tree.add(random_labels(6, 2, seed))
    rng = np.random.default_rng(seed)
    values = [rng.normal(12 / rung.count, 1.5, rung.count) for rung in tree.rungs]

    def cuts(height, group):
        """Yield each way to cover a group with groups of its own rung or lower."""
        yield [(height, group)]
        if height:
            children = np.flatnonzero(tree.rungs[height].labels == group)
            for choice in product(*(cuts(height - 1, child) for child in children)):
                yield [node for cut in choice for node in cut]

    expected = np.empty(60, int)
    for root in range(2):
        for height, group in max(cuts(2, root), key=lambda cut: sum(values[h][g] for h, g in cut)):
            expected[tree.rung(height).labels == group] = 12 * height + group
    assert same_partition(tree.partition(tree.cut(values)).labels, expected)


@pytest.mark.parametrize("kind", KINDS)
def test_merging_fragments_gives_the_planted_groups_and_no_rung_has_more_evidence(kind):
    net, truth, *_ = case(kind, n=240, groups=4, between=0.05)
    tree = Tree(fit(net, 5 * truth + random_labels(240, 5)), seed=0)
    best = merge(tree)
    assert same_partition(best.labels, truth)
    assert best.evidence >= max(rung.evidence for rung in tree.rungs)


@pytest.mark.parametrize("kind", KINDS)
def test_the_strongest_tie_is_the_highest_ratio_of_weight_to_chance(kind):
    net, _, weights, chance = case(kind)
    edges = weights[0] > 0
    assert strongest_tie(net) == pytest.approx(max(weights[0][edges] / chance[0][edges]), rel=1e-5)


@pytest.mark.parametrize("kind", KINDS)
def test_only_a_group_that_holds_two_is_worth_splitting(kind):
    net, truth, *_ = case(kind, n=240, groups=4, between=0.05)
    whole = np.array([0, 0, 1, 2], np.uint32)[truth]
    parts = 2 * whole + np.where(whole == 0, truth, random_labels(240, 2))
    wanted = worth_splitting(fit(net, whole), quotient(net, parts, 6), singletons(3).repeat(2))
    assert wanted.tolist() == [True, False, False]


def likelihood(A, labels):
    """Return twice the Poisson log-likelihood that groups gain by densities above chance."""
    blocks = one_hot(labels).T @ A @ one_hot(labels)
    inside, chance = blocks.diagonal(), blocks.sum(axis=1) ** 2 / A.sum()
    dense = inside > chance
    inside, chance = inside[dense], chance[dense]
    return (inside * np.log(inside / chance) - inside + chance).sum()


@pytest.mark.parametrize("seed", range(3))
def test_pairs_merge_in_the_order_of_the_least_loss_of_likelihood(seed):
    net, labels, [A], _ = case("weighted", n=120, groups=12, seed=seed)
    made = merges(quotient(net, labels, 12), 2)
    leaves = labels
    for step, score in enumerate(made.scores, 1):
        options = [np.where(labels == a, b, labels) for a, b in combinations(set(labels), 2)]
        best = max(options, key=lambda option: likelihood(A, option))
        assert score == pytest.approx(likelihood(A, best) - likelihood(A, labels), abs=1e-3)
        labels = labels_after(made.pairs[:step], 12)[leaves]
        assert same_partition(labels, best)
    assert len(set(labels)) == 2


@pytest.mark.parametrize("k", [1, 3, 10, 50, 200])
def test_merges_in_batches_are_nested_and_leave_exactly_k_groups(k):
    G = nx.disjoint_union_all([nx.ring_of_cliques(8, 5)] * 5)
    pairs = merges(prepare(CompetitionGraph(G)), k).pairs
    assert len(pairs) == 200 - k
    cuts = [labels_after(pairs[:step], 200) for step in range(len(pairs) + 1)]
    assert [len(set(cut)) for cut in cuts] == list(range(200, k - 1, -1))
    assert all(refines(fine, coarse) for fine, coarse in pairwise(cuts))
