import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import accuracy, girvan_newman, large_planted, small_graphs

import nx_competition as nxc


@given(small_graphs(), st.data(), st.sampled_from([1, 3]))
def test_known_nodes_keep_their_labels_and_only_the_unreached_get_none(G, data, runs):
    known = data.draw(st.dictionaries(st.sampled_from(list(G)), st.sampled_from("xyz"), min_size=1))
    k = data.draw(st.none() | st.integers(len(set(known.values())), len(G)))
    result = nxc.compete(G, k, known=known, runs=runs, seed=0)
    label = dict(zip(G, result.to_frame().label, strict=True))
    reached = set().union(*(nx.node_connected_component(G, node) for node in known))
    assert {node: label[node] for node in known} == known
    assert all(label[node] is None for node in set(G) - reached)
    assert all(result.confidence[result.graph.index[node]] == 1 for node in known)
    if k is None:
        assert all(label[node] is not None for node in reached)
        names = [name for name in result.known_labels.values() if name]
        assert sorted(names) == sorted(set(known.values()))
    else:
        assert len(result.communities) == k


def test_a_few_labels_name_all_nodes_better_than_harmonic_function():
    matrix, truth = large_planted(2000, 200, 0.5)
    G, known = nx.Graph(matrix), dict(enumerate(truth[:100]))
    nx.set_node_attributes(G, known, "label")
    ours = (nxc.compete(G, known=known, seed=0).to_frame().label == truth).mean()
    assert ours > max(0.95, (nx.node_classification.harmonic_function(G) == truth).mean())


def test_a_larger_k_finds_the_groups_that_have_no_label():
    G, truth = girvan_newman(0.2, 0)
    result = nxc.compete(G, 4, known={0: "a", 40: "b"}, seed=0)
    assert accuracy(truth, result.labels) == 1
    assert [result.known_labels[c] for c in result.labels[::32]] == ["a", "b", None, None]


def test_one_label_may_span_several_groups():
    G, truth = girvan_newman(0.2, 0)
    frame = nxc.compete(G, known={0: 0, 32: 0, 64: 1, 96: 1}, seed=0).to_frame()
    assert (frame.label == truth // 2).mean() > 0.98


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA, pd.NaT])
def test_a_series_with_gaps_serves_as_labels(missing):
    known = pd.Series({0: "nan", 5: missing, 33: "b"}, dtype=object)
    result = nxc.compete(nx.karate_club_graph(), known=known, seed=0)
    assert sorted(result.known_labels.values()) == ["b", "nan"]


def test_the_order_of_known_changes_nothing():
    G, known = nx.grid_2d_graph(9, 9), {(0, 0): "a", (8, 8): "b", (0, 8): "c"}
    forth, back = (nxc.compete(G, known=x, seed=0) for x in (known, dict(reversed(known.items()))))
    assert forth.communities == back.communities
