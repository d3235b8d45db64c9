import pickle
import warnings

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from sklearn.metrics.cluster import contingency_matrix
from support import accuracy, girvan_newman, labels_of, large_planted, planted, small_graphs

import nx_competition as nxc
from nx_competition.detection import from_territories


@given(small_graphs())
def test_the_parts_of_a_result_agree(G):
    result = nxc.compete(G, seed=0)
    if G.edges:
        assert result.modularity == pytest.approx(nx.community.modularity(G, result.communities))
    G.remove_edges_from(list(nx.selfloop_edges(G)))
    shares, frame = result.membership.toarray(), result.to_frame()
    np.testing.assert_array_equal(labels_of(G, result.communities), result.labels)
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    np.testing.assert_array_equal(shares.argmax(axis=1), result.labels)
    np.testing.assert_array_equal(frame.confidence, shares.max(axis=1))
    assert [(node, type(node)) for node in frame.index.tolist()] == [(v, type(v)) for v in G]
    assert len(result.edge_owners) == len(G.edges)
    assert all({u, v} & result.communities[result.edge_owners[u, v]] for u, v in G.edges)
    assert all(map(set.issuperset, result.overlapping(), result.communities))


def test_the_empty_graph_has_an_empty_result():
    result = nxc.compete(nx.Graph())
    assert result.communities == result.overlapping() == list(result.edge_owners) == []
    assert result.to_frame().empty
    assert "0 communities" in repr(result)


def test_a_result_reads_well_and_pickles():
    result = pickle.loads(pickle.dumps(nxc.compete(nx.ring_of_cliques(3, 6), seed=0)))
    assert repr(result) == (
        "<Result: 3 communities in 18 nodes, sizes [6, 6, 6], modularity 0.604, "
        "evidence 'supported'>"
    )


def test_a_share_of_four_fifths_is_right_about_four_times_in_five():
    matrix, truth = large_planted(10_000, 1000, 0.55)
    result = nxc.compete(matrix, seed=0)
    right = contingency_matrix(result.labels, truth).argmax(axis=1)[result.labels] == truth
    near = abs(result.confidence - 0.8) < 0.1
    assert near.sum() > 200
    assert right[near].mean() == pytest.approx(0.8, abs=0.08)
    assert right[result.confidence > 0.95].mean() > 0.95


def test_a_node_in_two_cliques_overlaps_and_lends_each_its_edges():
    G = nx.compose(nx.complete_graph(range(8)), nx.complete_graph(range(7, 15)))
    result = nxc.compete(G, seed=0)
    assert sorted(map(sorted, result.overlapping(0.3))) == [[*range(8)], [*range(7, 15)]]
    assert result.overlapping(0.9) == result.communities
    assert [result.edge_owners[7, v] for v in (0, 14)] == result.labels[[0, 14]].tolist()
    with pytest.raises(ValueError, match="above 0"):
        result.overlapping(0)


@pytest.mark.parametrize("effort", ["normal", "fast"])
@pytest.mark.parametrize(
    "G",
    [
        *(nx.gnm_random_graph(1000, edges, seed=0) for edges in (1000, 2500, 8000, 60_000)),
        nx.barabasi_albert_graph(2000, 3, seed=0),
        nx.random_regular_graph(4, 1000, seed=0),
    ],
    ids=str,
)
def test_a_random_graph_has_no_evidence_and_says_so(G, effort):
    with pytest.warns(nxc.NoStructureWarning, match="random graph") as caught:
        assert nxc.compete(G, effort=effort, seed=0).evidence == "none"
    assert caught[0].filename == __file__


@pytest.mark.parametrize("effort", ["normal", "fast"])
@pytest.mark.parametrize("weight", ["weight", None])
@pytest.mark.parametrize(
    "G", [nx.karate_club_graph(), nx.les_miserables_graph(), girvan_newman(0.4, 0)[0]], ids=str
)
def test_real_structure_draws_no_warning(G, weight, effort):
    with warnings.catch_warnings(action="error"):
        results = [nxc.compete(G, weight=weight, effort=effort, seed=seed) for seed in range(10)]
    assert "none" not in {result.evidence for result in results}


def test_evidence_judges_the_k_groups_that_were_asked_for():
    with pytest.warns(nxc.NoStructureWarning, match="another k") as caught:
        nxc.edge_domination_communities(nx.karate_club_graph(), 30, seed=0)
    assert caught[0].filename == __file__


@given(small_graphs())
def test_cuts_are_nested_and_pass_through_the_communities(G):
    result = nxc.compete(G, seed=0)
    cuts = [result.cut(k) for k in range(1, len(G) + 1)]
    assert [len(cut) for cut in cuts] == list(range(1, len(G) + 1))
    assert cuts[len(result.communities) - 1] == result.communities
    for coarse, fine in zip(cuts, cuts[1:], strict=False):  # noqa: RUF007
        assert nx.community.is_partition(G, fine)
        assert all(any(part <= whole for whole in coarse) for part in fine)


def test_cuts_find_the_levels_above_and_below():
    chances = np.kron(np.eye(3), np.full((4, 4), 0.08)) + np.eye(12) * 0.7 + 0.004
    G, nodes = nx.stochastic_block_model([20] * 12, chances.tolist(), seed=0), np.arange(240)
    assert accuracy(nodes // 80, labels_of(G, nxc.compete(G, 12, seed=0).cut(3))) == 1
    assert accuracy(nodes // 20, labels_of(G, nxc.compete(G, 3, seed=0).cut(12))) > 0.9


def test_territories_from_anywhere_are_merged_and_settled():
    G, truth = planted([30] * 3, 0.5, 0.02)
    territories = np.where(np.arange(90) % 7, np.arange(90) // 6, -1)
    assert accuracy(truth, from_territories(nxc.CompetitionGraph(G), territories).labels) == 1
