"""`min_size` and `max_size` hold exactly, or the error is right that they cannot."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support import accuracy, planted, small_graphs

import nx_competition as nxc

pytestmark = pytest.mark.filterwarnings("ignore::nx_competition.NoStructureWarning")

KINDS = nx.Graph, nx.DiGraph, nx.MultiGraph
METHODS = st.sampled_from(["edge_domination", "particle_competition"])
LIMITS = st.lists(st.integers(1, 8), min_size=2, max_size=2).map(sorted)


def divisible(n, least, most):
    return any(count * least <= n <= count * most for count in range(1, n + 1))


def components(G):
    return list(nx.connected_components(G.to_undirected()))


@settings(max_examples=200)
@given(small_graphs(KINDS), LIMITS, METHODS, st.integers(0, 9))
def test_limits_hold_unless_a_component_cannot_be_divided_so(G, limits, method, seed):
    least, most = limits
    options = {"min_size": least, "max_size": most, "method": method, "seed": seed}
    parts = components(G)
    if not all(len(part) < least or divisible(len(part), least, most) for part in parts):
        with pytest.raises(ValueError, match="cannot be divided"):
            nxc.compete(G, **options)
        return
    found = nxc.compete(G, **options).communities
    assert nx.community.is_partition(G, found)
    for community in found:
        assert least <= len(community) <= most or (len(community) < least and community in parts)
        assert any(community <= part for part in parts)


@settings(max_examples=200)
@given(small_graphs(KINDS), st.integers(1, 5), st.integers(0, 2), st.integers(0, 2))
def test_limits_hold_together_with_k(G, k, below, above):
    assume(k <= len(G))
    nx.add_path(G, list(G))
    least, most = max(len(G) // k - below, 1), -(-len(G) // k) + above
    sizes = np.bincount(nxc.compete(G, k, min_size=least, max_size=most, seed=0).labels)
    assert len(sizes) == k
    assert least <= sizes.min() <= sizes.max() <= most


@settings(max_examples=100)
@given(small_graphs(weights=st.sampled_from([-1.0, 0.3, 2.5])), st.integers(1, 6))
def test_either_limit_alone_holds_on_a_signed_graph(G, limit):
    assert max(map(len, nxc.compete(G, max_size=limit, seed=0).communities)) <= limit
    for community in nxc.compete(G, min_size=limit, seed=0).communities:
        assert len(community) >= limit or community in components(G)


def test_with_k_a_small_component_stays_whole():
    G = nx.disjoint_union_all([nx.complete_graph(size) for size in (10, 3, 3)])
    labels = nxc.compete(G, 2, min_size=8, max_size=8, seed=0).labels
    assert np.bincount(labels).tolist() == [8, 8]
    assert len(set(labels[10:13])) == len(set(labels[13:])) == 1


def test_limits_that_the_answer_meets_change_nothing():
    G, truth = planted([20, 30, 40], 0.5, 0.02)
    assert accuracy(truth, nxc.compete(G, min_size=20, max_size=40, seed=0).labels) == 1


def test_limits_split_and_join_only_what_they_must():
    G, truth = planted([60, 30, 30, 8], [0.3, 0.5, 0.5, 1], 0.01)
    assert accuracy(truth[60:], nxc.compete(G, max_size=30, seed=0).labels[60:]) == 1
    assert accuracy(truth[:120], nxc.compete(G, min_size=20, seed=0).labels[:120]) == 1


@pytest.mark.parametrize("options", [{}, {"runs": 3}, {"resolution": 1}, {"effort": "fast"}])
def test_a_star_is_dealt_into_equal_groups(options):
    result = nxc.compete(nx.star_graph(29), min_size=5, max_size=5, seed=0, **options)
    assert np.bincount(result.labels).tolist() == [5] * 6


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"min_size": 5, "max_size": 4}, "is above max_size"),
        ({"max_size": 0}, "max_size"),
        ({"min_size": 2.5}, "min_size"),
        ({"k": 2, "max_size": 4}, "cannot hold the graph's 9 nodes"),
        ({"k": 2, "min_size": 4}, "keeps each connected part below min_size whole"),
        ({"known": {0: "a"}, "max_size": 4}, "cannot be limited"),
    ],
)
def test_a_request_that_cannot_be_met_says_why(options, words):
    with pytest.raises((ValueError, TypeError), match=words):
        nxc.compete(nx.disjoint_union_all([nx.complete_graph(3)] * 3), **options)
