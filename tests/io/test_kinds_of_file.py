"""Direction, two modes, signs and tables of nodes."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from nx_competition import read_graph
from nx_competition.io import FileError, FileWarning

ARCS = {("1", "2"): 1, ("3", "2"): 1}


def weights(graph):
    return nx.get_edge_attributes(graph.to_networkx(), "weight")


@pytest.mark.parametrize(
    "text",
    [
        "Source,Target,Type\n1,2,Directed\n3,2,Directed\n",
        "% asym unweighted\n1 2\n3 2\n",
        "# Directed graph: citations\n1\t2\n3\t2\n",
        "*Vertices 3\n*Arcs\n1 2\n3 2\n*Edges\n",
        "*Vertices 3\n*Matrix\n0 1 0\n0 0 0\n0 1 0\n",
        "graph [ directed 1 edge [ source 1 target 2 ] edge [ source 3 target 2 ] ]",
        "<graphml><graph edgedefault='directed'><edge source='1' target='2'/>"
        "<edge source='3' target='2'/></graph></graphml>",
        "<gexf><graph><edge source='1' target='2' type='directed'/>"
        "<edge source='3' target='2' type='directed'/></graph></gexf>",
    ],
)
def test_a_declared_direction_is_followed_unless_refused(save, text):
    assert read_graph(save(text)).kinds == ["directed"]
    assert weights(read_graph(save(text))) == ARCS
    assert read_graph(save(text), directed=False).kinds == []


@pytest.mark.parametrize(
    "text",
    [
        "1,2\n3,2\n",
        "1 2 {}\n3 2 {}\n",
        "0 1 0\n0 0 0\n0 1 0\n",
        "%%MatrixMarket matrix coordinate pattern general\n3 3 2\n1 2\n3 2\n",
        "*Vertices 3\n*Links\n1 2\n3 2\n",
    ],
)
def test_direction_is_told_where_the_file_cannot_say(save, text):
    assert read_graph(save(text)).kinds == []
    assert weights(read_graph(save(text), directed=True)) == ARCS


def test_edges_among_arcs_keep_their_weight_and_edges_alone_have_no_direction(save):
    mixed = read_graph(save("*Vertices 3\n*Arcs\n1 2 5\n*Edges\n2 3 4\n"))
    assert weights(mixed) == {("1", "2"): 5, ("2", "3"): 2, ("3", "2"): 2}
    with pytest.raises(FileError, match="no direction"):
        read_graph(save("*Vertices 2\n*Edges\n1 2\n"), directed=True)


@pytest.mark.parametrize(
    ("text", "options", "nodes"),
    [
        ("user,film\n1,1\n1,2\n2,2\n2,3\n", {"bipartite": True}, "user 1,user 2"),
        ("1 1\n1 2\n2 2\n2 3\n", {"bipartite": True}, "L1,L2"),
        ("user,film\n1,7\n1,8\n2,8\n2,9\n", {}, "1,2"),
        ("% bip unweighted\n1 1\n1 2\n2 2\n2 3\n", {}, "L1,L2"),
        (",x,y,z\na,1,1,0\nb,0,1,1\n", {}, "a,b"),
        ("who,x,y,z\na,1,1,\nb,,1,1\n", {}, "a,b"),
        ("1 1 0\n0 1 1\n", {"format": "matrix", "bipartite": True}, "L1,L2"),
        ("%%MatrixMarket matrix array real general\n2 3\n1\n0\n1\n1\n0\n1\n", {}, "L1,L2"),
        ("*Vertices 5 2\n*Matrix\n1 1 0\n0 1 1\n", {}, "1,2"),
        ("*Vertices 5\n*Bipartite 3\n1 3\n1 4\n2 4\n2 5\n", {}, "1,2"),
        ("*Vertices 5\n*Edges\n1 3\n1 4\n2 4\n2 5\n", {"bipartite": True}, "1,2"),
    ],
)
def test_two_modes(save, text, options, nodes):
    graph = read_graph(save(text), **options)
    assert np.array(graph.nodes)[graph.side].tolist() == nodes.split(",")
    assert graph.to_scipy().toarray()[graph.side][:, ~graph.side].tolist() == [[1, 1, 0], [0, 1, 1]]


def test_networkx_s_mark_of_the_sides_is_followed_unless_refused(tmp_path):
    G = nx.davis_southern_women_graph()
    nx.write_gexf(G, path := tmp_path / "g.gexf")
    graph = read_graph(path)
    assert np.array(graph.nodes)[graph.side].tolist() == G.graph["top"]
    assert read_graph(path, bipartite=False).side is None


@pytest.mark.parametrize("headings", ["follower,followee", "user_id,friend_id", "id_1,id_2"])
def test_headings_of_one_kind_of_node(save, headings):
    assert read_graph(save(f"{headings}\n1,2\n2,3\n")).nodes == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a b 2\nb c -3\n", [2, -3]),
        ("from,to,sign\na,b,+\nb,c,-\n", [1, -1]),
        ("from,to,Sign,weight\na,b,1,2\nb,c,-1,3\n", [2, -3]),
    ],
)
def test_signs(save, text, expected):
    assert list(weights(read_graph(save(text))).values()) == expected


def test_a_correlation_matrix_keeps_its_signs_and_loses_its_diagonal(save):
    correlations = np.corrcoef(np.random.default_rng(0).normal(size=(9, 30)))
    graph = read_graph(save(pd.DataFrame(correlations).to_csv()))
    assert graph.loops is None
    assert graph.to_scipy().toarray() == pytest.approx(correlations - np.eye(9))


def test_a_table_of_nodes_adds_names_attributes_and_isolates(save):
    nodes = save("Id;Label;age;code\n2;Bo;31;007\n1;Al;;010\n9;Cy;5;011\n", "nodes.csv")
    with pytest.warns(FileWarning, match="lacks 1 node"):
        G = read_graph(save("1,2\n2,3\n"), nodes=nodes).to_networkx()
    assert list(G.edges) == [("Al", "Bo"), ("Bo", "3")]
    assert dict(G.nodes(data="age")) == {"Al": None, "Bo": 31, "3": None, "Cy": 5}
    assert (G.nodes["Bo"]["code"], G.nodes["Bo"]["id"]) == ("007", "2")


@pytest.mark.parametrize(
    ("text", "message"),
    [("id,age\nx,1\n", "names no node"), ("id,age\n1,1\n1,2\n", "row 3: .*repeated")],
)
def test_broken_tables_of_nodes(save, text, message):
    with pytest.raises(FileError, match=rf"nodes\.csv.*{message}"):
        read_graph(save("1,2\n2,3\n"), nodes=save(text, "nodes.csv"))
