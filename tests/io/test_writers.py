import json
from pathlib import Path

import igraph
import networkx as nx
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import nx_competition as nxc
from nx_competition.io import FileError, FileWarning, read_known, write_result
from nx_competition.io.destination import replacing
from nx_competition.plotting.style import community_colors

NAMES = ["=1+1", "@home", "-5", "+cmd", "José", 'a,"b"', "007", "<&>"]
G = nx.relabel_nodes(nx.barbell_graph(4, 0), dict(enumerate(NAMES)))


@pytest.fixture(scope="module")
def result():
    return nxc.compete(G, known={"@home": "=red", "007": "blue"}, runs=2, seed=0)


def test_csv_keeps_formulas_as_text_and_reads_back(result, tmp_path):
    write_result(result, path := tmp_path / "out.csv")
    table = pd.read_csv(path, dtype={"node": str})
    assert list(table) == ["node", "community", "confidence", "stability", "label"]
    assert table.node.tolist() == ["'=1+1", "'@home", "-5", "'+cmd", *NAMES[4:]]
    assert table.label.tolist() == ["'=red"] * 4 + ["blue"] * 4
    assert table.confidence.to_numpy() == pytest.approx(result.confidence, abs=1e-4)
    assert list(read_known(path, NAMES).values()) == ["=red"] * 4 + ["blue"] * 4
    communities = read_known(path, NAMES, column="community")
    assert communities == dict(zip(NAMES, map(str, result.labels), strict=True))


def test_json(result, tmp_path):
    write_result(result, tmp_path / "out.JSON")
    document = json.loads((tmp_path / "out.JSON").read_bytes())
    assert list(map(set, document["communities"])) == result.communities
    assert document["modularity"] == pytest.approx(nx.community.modularity(G, result.communities))
    assert document["nodes"][0]["label"] == "=red"
    assert (document["seed"], document["version"]) == (0, nxc.__version__)
    assert document["options"]["runs"] == 2


@pytest.mark.parametrize(("suffix", "read"), [("gexf", nx.read_gexf), ("graphml", nx.read_graphml)])
def test_files_for_gephi(result, tmp_path, suffix, read):
    write_result(result, path := tmp_path / f"out.{suffix}")
    back = read(path)
    assert {frozenset(edge) for edge in back.edges} == {frozenset(edge) for edge in G.edges}
    assert all(owner == result.edge_owners[u, v] for u, v, owner in back.edges(data="community"))
    for name, label in zip(NAMES, result.labels, strict=True):
        data = back.nodes[name]
        color = data["viz"]["color"] if suffix == "gexf" else data
        assert (data["label"], data["community"]) == (name, label)
        assert [color[c] / 255 for c in "rgb"] == pytest.approx(community_colors(2)[label])
    assert nxc.read_graph(path).nodes == NAMES


def test_the_input_s_node_attributes_are_kept(save, tmp_path):
    text = 'graph [ node [ id 0 age 3 community "x" ] node [ id 1 age 4.5 ] ]'
    write_result(nxc.compete(nxc.read_graph(save(text))), tmp_path / "out.gexf")
    data = nx.read_gexf(tmp_path / "out.gexf").nodes["0"]
    assert (data["age"], data["community"], data["input_community"]) == (3, 0, "x")


def test_a_failed_write_leaves_the_old_file_and_nothing_else(save, tmp_path):
    path = save("old", "out.gexf")
    with pytest.raises(FileError, match="control character"):
        write_result(nxc.compete(nx.Graph([("a\0", "b")])), path)

    def interrupted():
        with replacing(path) as file:
            file.write(b"half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "old"


def test_a_replaced_file_keeps_its_permissions(result, save):
    path = save("old")
    path.chmod(0o600)
    write_result(result, path)
    assert path.stat().st_mode & 0o777 == 0o600


FOR_GEPHI = pytest.mark.parametrize(
    ("suffix", "read"), [("gexf", nx.read_gexf), ("graphml", nx.read_graphml)]
)


def place(data):
    position = data["viz"]["position"] if "viz" in data else data
    return position["x"], position["y"]


@FOR_GEPHI
def test_a_networkx_graph_keeps_its_attributes_direction_and_positions(tmp_path, suffix, read):
    D = nx.MultiDiGraph()
    for i in range(3):
        D.add_node(f"n{i}", club="AB"[i % 2], pos=(i, -i / 2), color="red", tags=[i], ok=i > 0)
    D.add_edge("n1", "n0", calls=2, day="Mon")
    D.add_edge("n1", "n0", calls=3, day="Tue")
    D.add_edge("n2", "n2", calls=1, day="Wed")
    write_result(nxc.compete(D, weight="calls", seed=0), path := tmp_path / f"out.{suffix}")
    back = read(path)
    assert back.is_directed()
    kept = [(u, v, d["weight"], d["calls"], d["day"]) for u, v, d in back.edges(data=True)]
    assert kept == [("n1", "n0", 2, 2, "Mon"), ("n1", "n0", 3, 3, "Tue"), ("n2", "n2", 1, 1, "Wed")]
    data = back.nodes["n1"]
    assert (data["club"], data["tags"], data["ok"], place(data)) == ("B", "[1]", True, (1, -0.5))
    assert ("color" in data, data["input_color"]) == (False, "red")


@FOR_GEPHI
def test_an_edge_list_keeps_its_other_columns(save, tmp_path, suffix, read):
    path = save("from,to,weight,code,year\nb,a,2,007,1999\nb,c,-1,010,\n")
    for weight in True, None:
        graph = nxc.read_graph(path, directed=True, weight=weight)
        write_result([set("ab"), set("c")], tmp_path / f"out.{suffix}", graph=graph)
        edges = read(tmp_path / f"out.{suffix}").edges
        assert [edges["b", v]["weight"] for v in "ac"] == [2, -1]
        assert [edges["b", v]["code"] for v in "ac"] == ["007", "010"]
        assert [edges["b", v].get("year") for v in "ac"] == [1999, None]
        assert [edges["b", v]["community"] for v in "ac"] == [0, -1]


def test_an_igraph_graph_keeps_its_attributes(tmp_path):
    g = igraph.Graph([(1, 0)], vertex_attrs={"age": [3, 4]}, edge_attrs={"kind": ["x"]})
    write_result(nxc.compete(g), tmp_path / "out.graphml")
    back = igraph.Graph.Read_GraphML(str(tmp_path / "out.graphml"))
    assert (back.vs["age"], back.es["kind"]) == ([3, 4], ["x"])


def test_a_graph_edited_after_the_run_is_written_as_it_was(tmp_path):
    K = nx.karate_club_graph()
    result = nxc.compete(K, seed=0)
    K.remove_node(0)
    write_result(result, tmp_path / "out.gexf")
    back = nx.read_gexf(tmp_path / "out.gexf")
    assert (back.size("weight"), back.nodes["1"]["club"]) == (231, "Mr. Hi")


def test_a_control_character_in_an_attribute_leaves_the_file_well_formed(save, tmp_path):
    result = nxc.compete(nxc.read_graph(save('graph [ node [ id 0 note "a&#2;" ] ]')))
    with pytest.warns(FileWarning, match="'note'"):
        write_result(result, tmp_path / "out.gexf")
    assert nx.read_gexf(tmp_path / "out.gexf").nodes["0"]["note"] == "a\\x02"


def test_a_node_that_no_label_reaches_has_none(tmp_path):
    apart = nx.disjoint_union(nx.path_graph(3), nx.path_graph(3))
    write_result(nxc.compete(apart, 1, known={0: "a"}, seed=0), tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv").label.fillna("").tolist() == [*"aaa", "", "", ""]


def test_sets_of_nodes_are_written_too(result, tmp_path):
    cut = result.cut(3)
    write_result(cut, tmp_path / "out.json")
    assert list(map(set, json.loads((tmp_path / "out.json").read_bytes())["communities"])) == cut
    write_result([{2, 10}, {1}], tmp_path / "out.csv", graph=nx.path_graph([1, 2, 10]))
    assert (tmp_path / "out.csv").read_text() == "node,community\n1,1\n2,0\n10,0\n"
    with pytest.raises(ValueError, match="graph=G"):
        write_result(cut, tmp_path / "out.gexf")
    with pytest.raises(ValueError, match="overlap"):
        write_result([{1, 2}, {2}], tmp_path / "out.csv")


TEXTS = st.text(st.characters(min_codepoint=32, categories=["L", "N", "P", "S", "Zs"]), min_size=1)
VALUES = st.sampled_from([TEXTS, st.integers(-(2**62), 2**62), st.floats(allow_nan=False)])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data(), st.sampled_from([nx.Graph, nx.DiGraph]), st.sampled_from(["gexf", "graphml"]))
def test_what_is_written_for_gephi_reads_back(tmp_path, data, kind, suffix):
    names, values = (
        data.draw(st.lists(TEXTS, min_size=1, max_size=5, unique=True)),
        data.draw(VALUES),
    )
    H, ends = kind(), st.sampled_from(names)
    H.add_nodes_from((name, {"note": data.draw(values)}) for name in names)
    for u, v in data.draw(st.lists(st.tuples(ends, ends), min_size=1, max_size=6)):
        H.add_edge(u, v, weight=data.draw(st.floats(0.01, 1e9)), note=data.draw(values))
    write_result([names], path := tmp_path / f"out.{suffix}", graph=H)
    back = nxc.read_graph(path).to_networkx()
    assert type(back) is kind
    assert list(back.nodes(data="note")) == list(H.nodes(data="note"))
    for name in "weight", "note":
        assert nx.get_edge_attributes(back, name) == nx.get_edge_attributes(H, name)


RELEASED = Path(__file__).parent / "released"  # written by version 0.1.0
RELEASED_NODES = ["José", "=1+1", "007", "Ann Lee", "e", "f"]


@pytest.mark.parametrize("suffix", ["csv", "json", "gexf", "graphml"])
def test_the_labels_of_a_released_result_still_open(suffix):
    path = RELEASED / f"result.{suffix}"
    assert read_known(path, RELEASED_NODES) == dict(
        zip(RELEASED_NODES, ["red"] * 3 + ["blue"] * 3, strict=True)
    )
    assert list(read_known(path, RELEASED_NODES, column="community").values()) == list("000111")


@FOR_GEPHI
def test_the_graph_of_a_released_result_still_opens_whole(suffix, read):
    expected = read(RELEASED / f"result.{suffix}")
    back = nxc.read_graph(RELEASED / f"result.{suffix}").to_networkx()
    assert list(back) == RELEASED_NODES
    for name in "weight", "community":
        assert nx.get_edge_attributes(back, name) == nx.get_edge_attributes(expected, name)
    for name in "community", "confidence", "stability", "known_label", "age":
        assert dict(back.nodes(data=name)) == dict(expected.nodes(data=name, default="lost"))
    for node, data in back.nodes(data=True):
        assert (data.get("pos") or place(data)) == place(expected.nodes[node])


def test_weights_that_the_run_ignored_are_still_exported(tmp_path):
    nx.write_gml(nx.karate_club_graph(), tmp_path / "in.gml")
    write_result(nxc.compete(nxc.read_graph(tmp_path / "in.gml", weight=None)), tmp_path / "a.gexf")
    write_result(nxc.compete(nx.karate_club_graph(), weight=None), tmp_path / "b.gexf")
    assert [nx.read_gexf(tmp_path / f"{name}.gexf").size("weight") for name in "ab"] == [231, 231]
