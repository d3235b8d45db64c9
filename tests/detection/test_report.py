import networkx as nx
import pytest

import nx_competition as nxc


def test_the_summary_agrees_with_networkx():
    G = nx.les_miserables_graph()
    result = nxc.compete(G, 5, seed=0)
    summary = result.summary()
    assert len(summary) == 5
    for c, community in enumerate(result.communities):
        row = summary.loc[c]
        assert row["size"] == len(community)
        assert row.weight_inside == G.subgraph(community).size("weight")
        assert row.conductance == pytest.approx(nx.conductance(G, community, weight="weight"))
        strengths = sorted((G.degree(node, "weight") for node in community), reverse=True)
        assert [G.degree(node, "weight") for node in row.best_connected] == strengths[:5]


def test_negative_edges_are_counted_apart():
    G = nx.barbell_graph(5, 0)
    G.add_weighted_edges_from([(0, 9, -0.5), (1, 2, -0.25), (1, 8, -3)])
    summary = nxc.compete(G, known=dict.fromkeys(range(5), "a") | {9: "b"}, seed=0).summary()
    first = summary.set_index("label").loc["a"]
    assert (first.weight_inside, first.negative_inside) == (9, 0.25)
    assert first.conductance == pytest.approx(1 / 19)
    assert first.best_connected == [4, 0, 3, 1, 2]


def test_isolates_are_marked():
    summary = nxc.compete(nx.disjoint_union(nx.path_graph(3), nx.empty_graph(2)), seed=0).summary()
    assert summary.isolate.tolist() == [False, True, True]
    assert nxc.compete(nx.Graph()).summary().empty


def test_annotate_adds_to_the_nodes_and_refuses_another_graph():
    G = nx.karate_club_graph()
    result = nxc.compete(G, seed=0)
    result.annotate(G)
    for node, row in result.to_frame().iterrows():
        data = G.nodes[node]
        assert (data["community"], data["confidence"]) == (row.community, row.confidence)
    assert G.nodes[0]["club"] == "Mr. Hi"
    assert "community 0" in "\n".join(nx.generate_gml(G))  # It refuses NumPy's numbers.
    other = nx.path_graph(3)
    with pytest.raises(ValueError, match="no node 3"):
        result.annotate(other)
    assert other.nodes[0] == {}
