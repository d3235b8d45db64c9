import json

import networkx as nx
import pandas as pd
import pytest

import nx_competition as nxc
from nx_competition.io import FileError, read_known, write_result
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
    assert read_known(path, NAMES) == dict(zip(NAMES, map(str, result.labels), strict=True))


def test_json(result, tmp_path):
    write_result(result, tmp_path / "out.JSON")
    document = json.loads((tmp_path / "out.JSON").read_bytes())
    assert list(map(set, document["communities"])) == result.communities
    assert document["modularity"] == pytest.approx(nx.community.modularity(G, result.communities))
    assert document["nodes"][0]["label"] == "=red"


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
