import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io

from nx_competition import read_graph
from nx_competition.io import FileError, FileWarning

LESMIS = nx.les_miserables_graph()
MATRIX = nx.to_numpy_array(LESMIS)


def dense(graph, nodes=None):
    return nx.to_numpy_array(graph.to_networkx(), nodes)


@pytest.mark.parametrize(
    ("write", "name"),
    [
        (nx.write_gml, "g.gml"),
        (nx.write_gml, "g.GML.gz"),
        (nx.write_graphml, "g.graphml"),
        (nx.write_graphml, "g.xml"),
        (nx.write_gexf, "g.gexf"),
        (nx.write_pajek, "g.net"),
        (nx.write_edgelist, "g.edgelist"),
        (nx.write_weighted_edgelist, "g.txt"),
        (lambda G, path: nx.to_pandas_adjacency(G).to_csv(path), "g.csv"),
        (lambda G, path: nx.to_pandas_adjacency(G).to_csv(path, index=False), "g.csv"),
        (lambda G, path: nx.to_pandas_adjacency(G).iloc[::-1].to_csv(path), "g.csv"),
        (lambda G, path: nx.to_pandas_adjacency(G).to_csv(path, index_label=False), "g.csv"),
        (lambda G, path: nx.to_pandas_adjacency(G).to_csv(path, sep=";", decimal=","), "g.csv"),
        (lambda G, path: nx.to_pandas_adjacency(G).to_excel(path), "g.xlsx"),
    ],
)
def test_files_written_by_other_libraries(tmp_path, write, name):
    write(LESMIS, tmp_path / name)
    graph = read_graph(tmp_path / name)
    assert (dense(graph, list(LESMIS)) == MATRIX).all()
    assert (dense(read_graph(tmp_path / name, weight=None), list(LESMIS)) == (MATRIX > 0)).all()


@pytest.mark.parametrize(
    ("write", "name", "first"),
    [
        (lambda path: np.savetxt(path, MATRIX), "m.txt", "1"),
        (lambda path: np.savetxt(path, np.triu(MATRIX), "%d", ","), "m.csv", "1"),
        (lambda path: pd.DataFrame(MATRIX).to_csv(path), "m.csv", "0"),
        (lambda path: pd.DataFrame(MATRIX).to_csv(path, index=False), "m.csv", "0"),
        (lambda path: scipy.io.mmwrite(path, MATRIX), "m.mtx", "1"),
        (lambda path: scipy.io.mmwrite(path, nx.to_scipy_sparse_array(LESMIS)), "m.mtx", "1"),
    ],
)
def test_matrices_without_names(tmp_path, write, name, first):
    write(tmp_path / name)
    graph = read_graph(tmp_path / name)
    assert graph.nodes[0] == first
    assert (dense(graph) == MATRIX).all()


PATH = [[0, 2, 0], [2, 0, 1], [0, 1, 0]]
GEXF = """<?xml version="1.0"?><gexf xmlns="http://www.gexf.net/1.3" version="1.3"
 xmlns:viz="http://www.gexf.net/1.3/viz"><graph defaultedgetype="directed"><nodes>
 <node id="0" label="a"><viz:size value="3"/></node><node id="1" label="b"/><node id="2" label="c"/>
 </nodes><edges><edge id="0" source="0" target="1"/><edge id="0" source="1" target="0"/>
 <edge source="1" target="2" type="undirected" weight="1.0"/></edges></graph></gexf>"""
GRAPHML = """<graphml><key id="w" for="edge" attr.name="Weight" attr.type="double">
 <default>2</default></key><graph edgedefault="directed"><node id="a"/><node id="b"/><node id="c"/>
 <edge source="a" target="b" directed="false"/>
 <edge source="b" target="c"><data key="w">1</data></edge></graph></graphml>"""
GML = """Creator "x"\ngraph\n[ node [ id 0 label "a" value 7 ] node [ id 1 label "b" ]
 node [ id 2 label "c" ] edge [ source 0 target 1 value 15e-1 ] edge [ source 1 target 0 value 0.5 ]
 edge [ source 1 target 2 ] ]"""


@pytest.mark.parametrize(
    "text",
    [
        GEXF,
        GRAPHML,
        GML,
        '% note\r\n\r\n*vertices 3\r\n1 "a"\r\n2 b 0.1 0.2\r\n3 "c"\r\n*arcs\r\n1 2 2 c Blue\r\n'
        "*edges\r\n2 3 c Red\r\n",
        "*Network x\n*Vertices 3\n*Edgeslist\n1 2\n2 1 3\n*Partition y\n*Vertices 3\n1\n1\n2\n",
        "*Vertices 3\n*Matrix\n0 2 0\n2 0 1\n0 1 0\n",
        "%MatrixMarket matrix coordinate integer symmetric\n3 3 2\n2 1 2\n3 2 1",
        ",a,b,c\na,-,2,\nb,2,-,1\nc,,1,-\n",
        "name,A,B,C\na,1,2,0\nb,2,1,1\nc,0,1,1\n",
        ",a,b,c\na\nb,2\nc,0,1\n",
        '"a","b","c"\n0,1,0\n1,0,1\n0,0,0\n',
        "0 2 0\n2 0 1\n0 1 0\n",
        "1,2,0\n2,1,1\n0,1,1\n",
        "*Partition p\n*Vertices 3\n1\n2\n2\n*Network n\n*Vertices 3\n*Edges\n1 2 2\n2 3 w 5\n",
        "# Infomap\n*Vertices\n0 a\n1 b\n2 c\n*Links 2\n# from to flow\n0 1 2\n1 2 1\n",
        '*Vertices 3\n*Arcs :1 "likes"\n1 2 2 [1-4]\n*Arcs\n2: 2 3\n',
        "*Vertices 3\n*Edges\n1 2 2\n*Matrix\n0 0 0 0\n0 1 0 1 0\n",
        "%%MatrixMarket matrix coordinate real general\n% c\n\n3 3 3\n1 2 1,5\n2 1 0,5\n2 3 1\n",
        "%%MatrixMarket matrix array real symmetric\n3 3\n0\n2\n0\n0\n1\n0\n",
        "% sym posweighted\n% 2 3 3\n1\t2 2 1199145600\n2\t3\n",
        "C# F# {'weight': np.float64(2.0), 'color': '#f00'}\nF# Go {'at': date(2020, 1, 1)}\n",
        "(0, 0) (0, 1) {'weight': 2}\n(0, 1) (1, 1) {}\n",
        GML.replace("value 7", "x -Inf graphics [ y 1e-05 ]\n# note\n"),
        GRAPHML.replace('for="edge"', 'for="all"').replace(">1<", "> 0x1p+0 <"),
        GRAPHML.replace('<node id="b"/>', '<node id="b"><graph>').replace(
            "</graph></graphml>", "</graph></node></graph></graphml>"
        ),
        GRAPHML.replace("<graph ", '<key id="v" attr.type="vector_float"/><graph ').replace(
            '<node id="a"/>', '<node id="a"><data key="v">1, 2</data><data key="?">x</data></node>'
        ),
        ('<?xml version="1.0" encoding="ISO-8859-5"?>' + GRAPHML.replace('"a"', '"Я"')).encode(
            "iso-8859-5"
        ),
        '<gexf><graph><attributes class="edge"><attribute id="0" title="Weight" type="short">'
        "<default>2</default></attribute></attributes><edges><edge source='a' target='b'/>"
        "<edge source='b' target='c' start='2020-01-01T00:00'><attvalues>"
        "<attvalue id='0' value='1'/></attvalues></edge></edges></graph></gexf>",
    ],
)
def test_quirks_of_published_files(save, text):
    assert dense(read_graph(save(text, "graph"), directed=False)).tolist() == PATH


def test_nodes_that_share_a_label_stay_apart(save):
    for text in (GML.replace('"b"', '"a"'), '*Vertices 3\n1 "a"\n2 "a"\n3 "c"\n*Edges\n1 2 2\n2 3'):
        graph = read_graph(save(text))
        assert dense(graph).tolist() == PATH
        assert "share a label" in graph.notes[0]


def test_node_attributes_reach_networkx(save):
    assert read_graph(save(GML)).to_networkx().nodes["a"]["value"] == 7


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GEXF[:-30], "not valid GEXF.*line 5"),
        (GML[:-1], "not valid GML"),
        (GML.replace("0.5", "Inf"), "weight inf of the edge 'b' - 'a'"),
        (GML.replace("0.5", "NaN"), "missing.*--missing-weight"),
        (GML.replace("id 1", "id 0"), "two nodes have the id 0"),
        (GRAPHML.replace("</graph>", "<hyperedge/></graph>"), "hyperedges"),
        ("*Vertices 2\n*Edges\n1 3\n", "row 3: '3' is not a vertex"),
        ("*Vertices 2\n*Edges\n1 2 x2\n", "weight 'x2' of the edge"),
        ("*Vertices 900000000\n*Edges\n1 2\n", "declares 900,000,000 nodes"),
        ("%%MatrixMarket matrix coordinate real general\n9000000 9000000 0\n", "declares"),
        ("%%MatrixMarket matrix coordinate real general\n2 2 2\n1 2 1\n", "not valid Matrix"),
        ("%%MatrixMarket matrix coordinate real general\n2 2 1\n0 1 1\n", "row 3: is no place"),
        ("%%MatrixMarket matrix coordinate complex general\n2 2 1\n1 2 1 1\n", "complex"),
        (",a,b,c,d\na,0,1,0,0\nb,1,0,1,1\n", "c, d as a row or as a column"),
        (",a,b,c,d\na,0,1,0,0\nb,1,0,1,1\nc,0,1,0,0\ne,0,1,0,0\n", "d, e as a row or as a column"),
        (",a,b,c\na,0,1,0\nb,1,0,yes\nc,0,1,0\n", "row 3: the weight 'yes' in c"),
        ("% a ring\n4 4\n2 4\n1 3\n2 4\n1 3\n", "METIS is not"),
        ("3 2 001\n2 5\n1 5 3 7\n2 7\n", "METIS is not"),
        ("digraph G {\n graph [rankdir=LR]\n a -> b\n}", "DOT is not"),
        ('{"nodes": [], "links": []}', "JSON is not"),
        ("c note\np edge 2 1\ne 1 2\n", "DIMACS is not"),
        ("DL n=2\ndata:\n0 1\n1 0\n", "DL is not"),
        ("nodedef>name VARCHAR\na\n", "GDF is not"),
    ],
)
def test_broken_files_name_the_cause(save, text, message):
    with pytest.raises(FileError, match=message):
        read_graph(save(text))


def test_a_misnamed_weight_lists_the_attributes(save):
    with pytest.raises(FileError, match="They have value"):
        read_graph(save(GML), weight="strength")


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # igraph's own, on what a format lacks
@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("suffix", ["gml", "graphml", "net"])
def test_files_written_by_igraph(tmp_path, suffix, directed):
    ends = [(0, 1), (2, 1), (2, 3), (2, 3)]
    g = igraph.Graph(5, ends, directed, edge_attrs={"weight": [1e-5, 2, -3, 1]})
    g.vs["name"] = ["a & b", "Zoë", "c", "d", "alone"]
    g.vs["size"] = [1, float("nan"), float("inf"), 4, 5]
    g.write(str(tmp_path / f"g.{suffix}"))
    graph = read_graph(tmp_path / f"g.{suffix}")
    assert graph.nodes == g.vs["name"]
    assert graph.is_directed() == directed
    assert dense(graph) == pytest.approx(g.get_adjacency_sparse("weight").toarray())


def test_a_project_gives_its_first_network_with_its_partitions(save):
    network = "*Network n\n*Vertices 2\n1 a 0.1 0.2\n2 b 0.3 0.4\n*Edges\n1 2\n"
    with pytest.warns(FileWarning, match="first of its 2 networks"):
        graph = read_graph(save(f"{network}*Partition side\n*Vertices 2\n5\n6\n{network}"))
    assert graph.number_of_edges() == 1
    assert graph.node_attributes["side"] == {"a": 5, "b": 6}
    assert graph.node_attributes["pos"] == {"a": (0.1, 0.2), "b": (0.3, 0.4)}


def test_pajek_names_with_spaces_need_no_quotation_marks(save):
    graph = read_graph(save("*Vertices 3\n1 Ann Lee\n2 Bo ic Red\n3 Cy box\n*Edges\n1 2\n"))
    assert graph.nodes == ["Ann Lee", "Bo", "Cy"]
