import networkx as nx
import numpy as np
import pytest
from entry_points import ENTRY_POINTS
from kinds import GROUPS, KINDS
from optional import needs

import nx_competition as nxc
from nx_competition.io import write_result

needs("graph_tool")
gt = needs("graph_tool.all")

KARATE = nx.karate_club_graph()


def karate():
    """The club, with its edges in shuffled order and holes among their indices."""
    g = gt.Graph(34, directed=False)
    g.ep.weight = g.new_ep("double")
    g.add_edge_list([(0, 33, 99), (1, 32, 99)], eprops=[g.ep.weight])
    edges = np.random.default_rng(0).permutation(list(KARATE.edges(data="weight")))
    g.add_edge_list(edges, eprops=[g.ep.weight])
    g.remove_edge(g.edge(0, 33))
    g.remove_edge(g.edge(1, 32))
    return g


def same_graph(graph, G):
    return nx.utils.graphs_equal(graph.to_networkx(), nxc.CompetitionGraph(G).to_networkx())


@pytest.mark.parametrize("name", ENTRY_POINTS)
def test_every_function_treats_a_graph_tool_graph_as_its_networkx_twin(name):
    np.testing.assert_equal(ENTRY_POINTS[name](karate()), ENTRY_POINTS[name](KARATE))


@pytest.mark.parametrize("kind", KINDS)
def test_direction_two_modes_and_signs_are_heeded(kind):
    G, options = KINDS[kind]
    g = gt.Graph(len(G), directed=G.is_directed())
    g.ep.weight = g.new_ep("double")
    g.add_edge_list(G.edges(data="weight", default=1), eprops=[g.ep.weight])
    result = nxc.compete(g, seed=0, **options)
    assert (result.graph.kinds, result.communities) == ([kind], GROUPS)
    assert result.to_graph_tool().a.tolist() == [node // 20 for node in G]
    assert nxc.track([g, g], seed=0, **options).results[1].communities == GROUPS


@pytest.mark.parametrize("kind", ["int16_t", "double", "long double", "object"])
def test_weights_as_property_maps(kind):
    g = karate()
    weight = g.new_ep(kind)
    for edge in g.edges():
        weight[edge] = int(g.ep.weight[edge])
    del g.ep["weight"]
    assert same_graph(nxc.CompetitionGraph(g, weight), KARATE)
    expected = nxc.edge_domination_communities(KARATE, seed=0)
    assert nxc.edge_domination_communities(g, weight=weight, seed=0) == expected
    assert not nxc.CompetitionGraph(g).weighted


def test_a_filtered_view_keeps_its_vertex_numbers():
    g, hidden = karate(), [0, 5, 33]
    view = gt.GraphView(g, vfilt=~np.isin(range(34), hidden), efilt=lambda e: g.ep.weight[e] > 1)
    G = KARATE.copy()
    G.remove_nodes_from(hidden)
    G.remove_edges_from([(u, v) for u, v, w in G.edges(data="weight") if w <= 1])
    assert same_graph(nxc.CompetitionGraph(view), G)
    assert same_graph(nxc.CompetitionGraph(view, g.ep.weight), G)

    result = nxc.compete(view, seed=0)
    labels = result.to_graph_tool()
    assert [labels[v] for v in view.vertices()] == result.labels.tolist()
    assert labels.a[hidden].tolist() == [-1, -1, -1]
    assert gt.modularity(view, labels, weight=view.ep.weight) == pytest.approx(result.modularity)


def test_arcs_add_up_and_empty_graphs_work():
    g = gt.Graph([(0, 1), (1, 0), (1, 2), (2, 2)], directed=True)
    for view in (g, gt.GraphView(g, reversed=True), gt.GraphView(g, directed=False)):
        assert nxc.CompetitionGraph(view).edge_arrays()[2].tolist() == [2, 1]
    assert nxc.compete(gt.Graph()).communities == []
    assert nxc.compete(gt.Graph(2)).to_graph_tool().a.tolist() == [0, 1]


def test_runs_side_by_side_agree():
    g = karate()
    options = {"weight": g.ep.weight, "runs": 3, "seed": 0}
    apart = nxc.compete(g, n_jobs=2, **options)
    assert apart.to_graph_tool().a.tolist() == nxc.compete(g, **options).labels.tolist()


def test_mistakes_are_named():
    g = karate()
    with pytest.raises(TypeError, match="edge property map"):
        nxc.compete(g, weight=g.new_vp("double"))
    other = karate()
    with pytest.raises(ValueError, match="another graph"):
        nxc.compete(g, weight=other.ep.weight)
    with pytest.raises(ValueError, match="has weight 'x'"):
        nxc.compete(g, weight=g.new_ep("string", val="x"))
    with pytest.raises(TypeError, match="not of a graph from graph-tool"):
        nxc.compete(KARATE).to_graph_tool()


def test_properties_survive_files_in_both_directions(tmp_path):
    g = gt.Graph([(0, 1), (2, 1)], directed=True)
    g.ep.weight = g.new_ep("double", [0.1, 2])
    g.vp.pos = g.new_vp("vector<double>", [[i, i / 3] for i in range(3)])
    g.save(str(tmp_path / "in.graphml"))
    for graph in g, nxc.read_graph(tmp_path / "in.graphml"):
        write_result(nxc.compete(graph, seed=0), tmp_path / "out.graphml")
        back = gt.load_graph(str(tmp_path / "out.graphml"))
        assert back.get_edges([back.ep.weight]).astype(float).tolist() == [[0, 1, 0.1], [2, 1, 2]]
        assert back.vp.y.a.astype(float).tolist() == [0, 1 / 3, 2 / 3]
