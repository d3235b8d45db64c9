"""`initial=` keeps an earlier answer where the graph allows, and follows real changes."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_mutual_info_score as ami
from support import accuracy, labels_of, planted

import nx_competition as nxc

METHODS = ["edge_domination", "particle_competition"]
SHIFTED = [set(range(start, start + 10)) for start in range(3, 53, 10)] + [
    {0, 1, 2, *range(53, 60)}
]


def ring():
    """A ring that can be cut equally well anywhere, so only `initial` can choose the cuts."""
    return nx.circulant_graph(60, [1, 2, 3])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("seed", range(3))
def test_a_few_changes_leave_the_answer_as_it_was(method, seed):
    G = nx.random_geometric_graph(600, 0.08, seed=seed)  # Its borders are arbitrary.
    earlier = nxc.compete(G, method=method, seed=seed)
    G.add_edges_from(np.random.default_rng(seed).integers(600, size=(3, 2)).tolist())
    G.remove_nodes_from([0, 1])
    G.add_edges_from(("new", node) for node in list(G[2]))
    later = nxc.compete(G, method=method, initial=earlier, seed=seed + 1)
    assert ami(earlier.labels[2:], later.labels[:-1]) >= 0.98


@pytest.mark.parametrize(
    "options", [{}, {"k": 6}, {"resolution": 1}, {"runs": 3}, {"max_size": 10}]
)
@pytest.mark.parametrize(
    "form",
    [
        list,
        lambda sets: (iter(group) for group in sets),
        lambda sets: {node: f"c{c}" for c, group in enumerate(sets) for node in group},
        lambda sets: pd.Series({node: c for c, group in enumerate(sets) for node in group}),
    ],
    ids=["sets", "iterators", "dict", "series"],
)
def test_every_form_of_answer_chooses_among_equally_good_ones(form, options):
    found = nxc.edge_domination_communities(ring(), initial=form(SHIFTED), seed=0, **options)
    assert set(map(frozenset, found)) == set(map(frozenset, SHIFTED))


def test_a_result_is_matched_by_name_when_the_order_of_the_nodes_changes():
    earlier = nxc.compete(ring(), initial=SHIFTED, seed=0)
    G = nx.empty_graph(np.random.default_rng(0).permutation(60).tolist())
    G.add_edges_from(ring().edges)
    found = nxc.compete(G, initial=earlier, seed=0).communities
    assert set(map(frozenset, found)) == set(map(frozenset, SHIFTED))


NODES = np.arange(240)
OUTDATED = {
    "a split": NODES // 40 // 2,
    "a merge": NODES // 20,
    "moves": np.where(NODES % 10, NODES // 40, (NODES // 40 + 1) % 6),
    "a reshuffle": NODES % 6,
    "a new community": NODES[:200] // 40,
    "new members": np.where(NODES % 4, NODES // 40, np.nan),
}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("change", OUTDATED)
def test_a_real_change_is_followed(change, method):
    G, truth = planted([40] * 6, 0.4, 0.01)
    result = nxc.compete(G, method=method, initial=dict(enumerate(OUTDATED[change])), seed=0)
    assert accuracy(truth, result.labels) == 1


def test_the_halves_of_a_component_merge():
    G = nx.disjoint_union_all([nx.complete_graph(size) for size in (18, 12, 6)])
    earlier = [range(8), range(8, 18), range(18, 30), range(30, 36)]
    assert len(nxc.compete(G, initial=earlier, seed=0).communities) == 3


def test_a_community_that_falls_apart_is_returned_in_its_pieces():
    G = nx.disjoint_union_all([nx.complete_graph(5)] * 3)
    found = nxc.edge_domination_communities(G, initial=[range(10), range(10, 15)], seed=0)
    assert labels_of(G, found).tolist() == (np.arange(15) // 5).tolist()


@pytest.mark.parametrize(
    ("initial", "error", "words"),
    [
        (np.zeros(60), TypeError, r"dict\(zip\(G, labels\)\)"),
        ("earlier.csv", TypeError, "must be a Result"),
        ({"0": 1}, ValueError, "names no node of the graph: it has '0'"),
    ],
)
def test_mistakes_are_named(initial, error, words):
    with pytest.raises(error, match=words):
        nxc.compete(ring(), initial=initial)


@pytest.mark.parametrize("seed", range(10))
def test_a_new_community_arrives_in_one_piece(seed):
    G, truth = planted([200] * 11, 0.06, 0.002, seed)
    earlier = nxc.compete(G.subgraph(range(2000)), seed=0)
    result = nxc.compete(G, initial=earlier, seed=0)
    assert np.bincount(result.labels[2000:]).max() >= 198
    assert accuracy(truth, result.labels) > 0.99
