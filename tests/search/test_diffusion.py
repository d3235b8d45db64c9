"""Spectral gaps and weakest cuts against dense eigenvectors, and the test for local borders."""

import networkx as nx
import numpy as np
import pytest
from search.dense import KINDS, case, one_hot, same_partition
from support import faint, neighbor_graph

from nx_competition import CompetitionGraph
from nx_competition.search.diffusion import diffuse
from nx_competition.search.evidence import fit
from nx_competition.search.locality import has_local_borders
from nx_competition.search.network import singletons
from nx_competition.search.prepare import prepare


def second_eigenvalue(A):
    scale = A.sum(axis=1) ** -0.5
    return np.linalg.eigvalsh(np.eye(len(A)) - scale[:, None] * A * scale)[1]


@pytest.mark.parametrize("joined", [1, 2], ids=["well knit", "two groups in each"])
@pytest.mark.parametrize("kind", KINDS[:-1])
def test_the_gap_is_a_close_upper_bound_on_the_second_eigenvalue(kind, joined):
    net, truth, [A], _ = case(kind, n=240, groups=6, between=0.03)
    labels, count = truth // joined, 6 // joined
    exact = np.array([second_eigenvalue(A[labels == c][:, labels == c]) for c in range(count)])
    ratios = np.array([diffuse(net, labels, count, seed).gaps / exact for seed in range(10)])
    assert ratios.min() > 1 - 1e-4
    assert np.median(ratios) < (1.4 if joined == 1 else 1.05)


@pytest.mark.parametrize("kind", KINDS)
def test_the_weakest_cut_parts_two_groups_and_the_halves_weights_equal_a_recount(kind):
    net, truth, weights, _ = case(kind, n=240, groups=6, inside=0.7, between=0.02)
    halves = diffuse(net, truth // 2, 3, seed=0)
    labels = truth // 2 * 2 + halves.sides
    assert same_partition(labels, truth)
    P = one_hot(labels)
    np.testing.assert_allclose(halves.inside, np.einsum("ic,lij,jc->cl", P, weights, P), rtol=1e-5)


def test_a_clique_a_pair_and_a_single_node_have_gap_one_and_a_group_in_pieces_gap_zero():
    G = nx.disjoint_union_all(nx.complete_graph(size) for size in (12, 2, 1, 8, 8))
    labels = np.repeat(singletons(4), [12, 2, 1, 16])
    gaps = diffuse(prepare(CompetitionGraph(G)), labels, 4, seed=0).gaps
    np.testing.assert_allclose(gaps, [1, 1, 1, 0], atol=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_the_borders_of_patches_of_points_are_local(seed):
    points = np.random.default_rng(seed).random((1000, 2))
    net = prepare(CompetitionGraph(neighbor_graph(points)))
    patches = ((3 * points).astype(int) @ [1, 3]).astype(np.uint32)
    assert has_local_borders(net, fit(net, patches), seed)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("groups", "outside"), [(2, 0.2), (5, 0.1), (25, 0.02)])
def test_the_borders_of_planted_groups_are_not_local(groups, outside, seed):
    A, truth = faint(1000, groups, outside, 14, seed)
    net = prepare(CompetitionGraph(A))
    assert not has_local_borders(net, fit(net, truth.astype(np.uint32)), seed)
