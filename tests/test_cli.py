import io
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import matplotlib
import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from kinds import GROUPS, KINDS
from sklearn.datasets import make_blobs
from support import accuracy, nested, planted

import nx_competition as nxc
from nx_competition.cli import main
from nx_competition.cli.waiting import clock
from nx_competition.io import read_known

TRIANGLES = "source,target\na,b\nb,c\nc,a\nc,d\nd,e\ne,f\nf,d\n"


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("edges.csv").write_text(TRIANGLES)

    def run(line):
        status = main(line.split())
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


def in_new_process(code, **environment):
    command = [sys.executable, "-c", f"from nx_competition.cli import main\n{code}"]
    return subprocess.run(
        command, capture_output=True, text=True, env=os.environ | environment, check=True
    )


def test_the_first_command_prints_a_summary(run):
    done, expected = run("detect karate"), nxc.compete(nx.karate_club_graph(), seed=0)
    assert done.status == 0
    assert done.out.startswith("karate: 34 nodes, 78 edges, weighted\n")
    assert f"Found {len(expected.communities)} communities" in done.out
    assert f"Modularity {expected.modularity:.3f}" in done.out
    rows = [line.split() for line in done.out.splitlines() if line.startswith("  ")]
    assert [int(row[1]) for row in rows] == list(map(len, expected.communities))
    assert max(map(len, done.out.splitlines())) <= 100


def test_options_reach_compete(run):
    done = run(
        "detect lesmis --k 5 --method particles --seed 3 --runs 2 --effort fast --no-weight -o -"
    )
    options = {"method": "particle_competition", "seed": 3, "runs": 2, "effort": "fast"}
    expected = nxc.compete(nx.les_miserables_graph(), 5, weight=None, **options).to_frame()
    table = pd.read_csv(io.StringIO(done.out), index_col="node")
    assert table.index.tolist() == expected.index.tolist()
    assert np.allclose(table, expected, atol=1e-4)
    assert "Found 5 communities" in done.err


def test_a_file_with_known_labels_to_a_table_and_a_picture(run):
    Path("known.csv").write_text("a,left\nf,right\n")
    done = run("detect edges.csv --known known.csv -o out.csv --plot out.png")
    assert "Wrote out.csv, out.png." in done.out
    assert pd.read_csv("out.csv").label.tolist() == ["left"] * 3 + ["right"] * 3
    assert Path("out.png").read_bytes().startswith(b"\x89PNG")


def test_cluster_scales_columns_and_says_what_it_did(run):
    X, truth = make_blobs(120, centers=[[0, 0], [0, 12], [12, 0]], random_state=0)
    table = pd.DataFrame({"name": [f"r{i}" for i in range(120)], "x": X[:, 0] * 1e5, "y": X[:, 1]})
    table.loc[np.argmin(abs(X[:, 1] - np.median(X[:, 1]))), "y"] = None
    table.to_excel("table.xlsx", index=False)
    done = run("cluster table.xlsx --k 3 -o out.csv --plot out.svg")
    for said in ("Used 2 columns: x, y", "name (row names)", "Filled 1 empty cell", "Scaled"):
        assert said in done.out
    found = pd.read_csv("out.csv")
    assert found.node.tolist() == table.name.tolist()
    assert accuracy(truth, found.community) > 0.98
    assert "<svg" in Path("out.svg").read_text()
    run("cluster table.xlsx --k 3 --no-scale -o out.csv")
    assert accuracy(truth, pd.read_csv("out.csv").community) < 0.9


def test_advice_on_one_large_community_works_and_comes_only_unasked(run):
    G = nx.disjoint_union(nx.barbell_graph(3, 0), nx.complete_graph(12))
    nx.write_edgelist(G, "large.txt", data=False)
    advice = run("detect large.txt").out.splitlines()[-1]
    assert advice.startswith("One community holds 12 of the 18 nodes.")
    k = int(advice.split("--k ")[1].split()[0])
    assert f"Found {k - 1} communities" in run("detect large.txt").out
    for option in (f"--k {k}", "--resolution 1"):
        assert "finer" not in run(f"detect large.txt {option}").out
    nx.write_edgelist(nx.ring_of_cliques(4, 6), "even.txt", data=False)
    even = run("detect even.txt").out
    assert "finer" not in even
    assert "\n\n\n" not in even


def test_cluster_asks_for_a_bar_and_claims_no_evidence_for_noise(run, monkeypatch):
    asked, fit = [], nxc.CompetitionClustering.fit

    def noting_fit(model, X):
        asked.append(model.options["progress"])
        return fit(model, X)

    monkeypatch.setattr(nxc.CompetitionClustering, "fit", noting_fit)
    pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2))).to_csv("noise.csv")
    assert "Evidence" not in run("cluster noise.csv --k 2").out
    assert set(asked) == {True}
    run("cluster noise.csv --k 2 -q")
    assert asked[-1] is False


def test_serve_gets_the_graph_that_was_read(run, monkeypatch):
    calls = []
    app = SimpleNamespace(serve=lambda graph, **options: calls.append((graph.nodes, options)))
    monkeypatch.setitem(sys.modules, "nx_competition.app", app)
    assert run("serve edges.csv --port 9000").status == 0
    assert calls == [(list("abcdef"), {"name": "edges.csv", "port": 9000})]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("detect karat", "karat: no such file. Name a file, or one of karate"),
        ("detect .", "Is a directory"),
        ("cluster none.csv", "none.csv: No such file"),
        ("detect edges.csv --k 7", "has 6 nodes, too few for --k 7"),
        ("detect edges.csv --weight age", "has no one column 'age'"),
        ("detect edges.csv --encoding nonsense", "unknown encoding"),
        ("detect edges.csv --known edges.csv", "edges.csv, row 5: 'c' already has the label"),
        ("detect edges.csv -o ./edges.csv", "would replace an input"),
        ("detect edges.csv -o link.csv", "would replace an input"),
        ("detect karate --known edges.csv -o edges.csv", "would replace an input"),
        ("detect karate --directed", "does not apply to the built-in graph"),
        ("detect karate --nodes edges.csv -o edges.csv", "would replace an input"),
        ("detect edges.csv --window 3", "--window needs --time"),
        ("detect karate --time day", "--time needs a file"),
        ("detect edges.csv --time day", "has no one column 'day'"),
        ("detect edges.csv --time day -o out.gexf", "must end in one of .csv, .tsv"),
        ("detect edges.csv --time day --levels", "--time does not go with --levels"),
        ("detect edges.csv --level 0 --max-size 3", "--level does not go with --max-size"),
        ("detect karate --known edges.csv --min-size 3", "--known does not go with --min-size"),
        ("detect karate --initial edges.csv -o edges.csv", "would replace an input"),
        ("detect edges.csv -o out.doc", "must end in one of .csv"),
        ("detect edges.csv --plot nowhere/out.png", "folder is missing"),
    ],
)
def test_mistakes_get_one_line_before_any_work(run, line, message):
    Path("link.csv").symlink_to("edges.csv")
    done = run(line)
    assert (done.status, done.out) == (1, "")
    assert message in done.err.splitlines()[-1]
    assert Path("edges.csv").read_text() == TRIANGLES


def test_names_cannot_steer_the_terminal(run):
    Path("edges.csv").write_text(
        TRIANGLES + "".join(f"a,n{i}\n" for i in range(60)) + "a,\x1b[2J\n" * 2
    )
    assert "\\x1b[2J" in run("detect edges.csv").out


def test_help_and_the_first_command_import_nothing_they_do_not_need():
    loaded = "print(*sorted({name.partition('.')[0] for name in __import__('sys').modules}))"
    version = in_new_process(
        f"try: main(['--version'])\nexcept SystemExit: {loaded}"
    ).stdout.split()
    assert nxc.__version__ in version
    assert not {"numpy", "networkx", "numba"} & set(version)
    detect = in_new_process(f"main(['detect', 'karate', '-q']); {loaded}").stdout.split()
    assert "numba" in detect
    assert not {"pandas", "matplotlib", "sklearn", "mesa", "pyarrow"} & set(detect)


def test_compiling_is_announced_only_when_it_happens(tmp_path):
    # A serve that returns at once leaves one small kernel to compile, the one that checks a graph.
    code = (
        "import sys, types\n"
        "sys.modules['nx_competition.app'] = types.SimpleNamespace(serve=lambda *a, **k: None)\n"
        "main(['serve', 'karate'])"
    )
    first, second = (in_new_process(code, NUMBA_CACHE_DIR=str(tmp_path)).stderr for _ in range(2))
    assert first.count("compiling") == 1
    assert second == ""


def test_brief_work_shows_no_clock(capsys):
    with clock("Brief", quiet=False, delay=600):
        pass
    assert capsys.readouterr().err == ""


def test_kinds_of_graph_reach_the_summary_and_the_export(run):
    assert run("detect edges.csv --directed -o out.gexf").out.startswith(
        "edges.csv: 6 nodes, 7 arcs, directed\n"
    )
    assert ("c", "a") in nx.read_gexf("out.gexf").edges
    assert "7 edges\n" in run("detect out.gexf --no-directed").out
    assert "12 nodes, 7 edges, two-mode" in run("detect edges.csv --bipartite").out
    assert "9 + " in run("detect davis --bipartite --k 2").out


@pytest.mark.parametrize(
    ("kind", "option"), [("directed", "--directed"), ("two-mode", "--bipartite"), ("signed", "")]
)
def test_each_kind_of_graph_goes_from_a_file_to_its_groups_and_a_picture(run, kind, option):
    edges = nx.to_pandas_edgelist(KINDS[kind][0])
    if kind == "two-mode":
        edges[:] = [sorted(ends, key=lambda node: node % 2) for ends in edges.to_numpy()]
    edges.to_csv("kind.csv", index=False)
    done = run(f"detect kind.csv {option} -o out.csv --plot out.png")
    assert done.out.splitlines()[0].endswith(kind)
    assert sorted(pd.read_csv("out.csv").groupby("community").node.agg(set), key=min) == GROUPS


def test_levels_are_listed_and_one_can_be_chosen(run, monkeypatch):
    matrix, truths = nested(2560)
    nx.write_edgelist(nx.from_scipy_sparse_array(matrix), "nested.txt", data=False)
    for level, truth in enumerate(truths):
        done = run(f"detect nested.txt --level {level} -o out.csv")
        rows = done.out.split("(choose one with --level)\n")[1].splitlines()[:3]
        assert [row.split()[1] for row in rows] == ["4", "16", "64"]
        assert [row.endswith("shown above") for row in rows] == [n == level for n in range(3)]
        table = pd.read_csv("out.csv")
        assert accuracy(truth[table.node], table.community) > 0.97
    assert "has levels 0 to 2" in run("detect nested.txt --level 3").err
    monkeypatch.setattr("nx_competition.cli.detect.LEVELS_UP_TO", 1000)
    assert "Add --levels" in run("detect nested.txt").out
    assert "shown above" in run("detect nested.txt --levels").out


@pytest.mark.parametrize("suffix", ["csv", "json", "gexf"])
def test_an_earlier_result_is_kept_though_a_node_has_gone(run, suffix):
    G = nx.circulant_graph(60, [1, 2, 3])  # It can be cut equally well anywhere.
    nx.write_edgelist(G, "ring.txt", data=False)
    run(f"detect ring.txt -o first.{suffix} -o before.csv")
    G.remove_node(0)
    nx.write_edgelist(G, "ring.txt", data=False)
    assert run(f"detect ring.txt --initial first.{suffix} --seed 5 -o after.csv").status == 0
    both = pd.read_csv("before.csv").merge(pd.read_csv("after.csv"), on="node")
    assert accuracy(both.community_x, both.community_y) == 1


def test_a_known_node_that_the_graph_lacks_is_refused_in_any_row(run):
    Path("known.csv").write_text("a,left\nf,right\nzed,right\n")
    assert "row 3: the graph has no node 'zed'" in run("detect edges.csv --known known.csv").err


def test_size_limits_hold_and_their_errors_name_the_options(run):
    run("detect lesmis --min-size 8 --max-size 12 -o out.csv")
    assert pd.read_csv("out.csv").community.value_counts().between(8, 12).all()
    assert "--min-size 40 to --max-size 50" in run("detect lesmis --min-size 40 --max-size 50").err
    assert "--k 3 communities of 1 to 5 nodes" in run("detect lesmis --k 3 --max-size 5").err


def test_edges_with_dates_give_a_history_its_table_and_its_picture(run):
    graphs = [planted([40, 20], 0.5, 0.01, day)[0] for day in range(4)]
    graphs += [planted([20, 20, 20], 0.5, 0.01, day)[0] for day in range(2)]
    days = [nx.to_pandas_edgelist(G).assign(day=f"2024-03-0{t}") for t, G in enumerate(graphs, 1)]
    pd.concat(days).to_csv("calls.csv", index=False)
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        done = run("detect calls.csv --time day --window 2d -o out.csv --plot out.svg")
    assert "Made 3 snapshots" in done.out
    assert "Events: 1 split.\n  2024-03-05  0 splits into 0, 2 (40 nodes)\n" in done.out
    assert max(map(len, done.out.splitlines())) <= 100
    table = pd.read_csv("out.csv").pivot(index="node", columns="time", values="community")
    assert list(table) == ["2024-03-01", "2024-03-03", "2024-03-05"]
    assert table["2024-03-03"].tolist() == [0] * 40 + [1] * 20
    assert accuracy(np.arange(60) // 20, table["2024-03-05"]) == 1
    assert ">2024-03-05" in Path("out.svg").read_text("utf-8")
    last = read_known("out.csv", range(60), earlier=True)  # This is how --initial reads it.
    assert last == table["2024-03-05"].astype(str).to_dict()
    quiet = run("detect calls.csv --time day -q -o -")
    assert (quiet.err, len(quiet.out.splitlines())) == ("", 1 + 6 * 60)


def test_a_higher_resolution_gives_more_clusters(run):
    pd.DataFrame(make_blobs(200, random_state=0)[0], columns=["x", "y"]).to_csv(
        "t.csv", index=False
    )
    counts = []
    for resolution in 0.3, 3:
        run(f"cluster t.csv --resolution {resolution} -o out.csv")
        counts.append(pd.read_csv("out.csv").community.nunique())
    assert counts[0] < counts[1]


def test_a_correlation_matrix_just_works(run):
    rng = np.random.default_rng(0)
    factor = rng.normal(size=(200, 1))
    table = pd.DataFrame(factor * np.repeat([1, -1], 6) + rng.normal(size=(200, 12)))
    table.add_prefix("x").corr().to_csv("correlations.csv")
    assert "66 edges, weighted, signed" in run("detect correlations.csv -o out.csv").out
    assert accuracy(np.repeat([0, 1], 6), pd.read_csv("out.csv").community) == 1


def test_a_table_of_nodes_names_them_and_its_isolates_are_counted_apart(run):
    Path("nodes.csv").write_text(
        "id,name,age\n" + "".join(f"{n},{n * 2},{i}\n" for i, n in enumerate("abcdefgh"))
    )
    Path("known.csv").write_text("a,left\nff,right\n")
    done = run("detect edges.csv --nodes nodes.csv --known known.csv -o out.csv")
    assert "Found 2 communities by edge domination (seed 0), and 2 isolates" in done.out
    table = pd.read_csv("out.csv", index_col="node")
    assert table.loc["bb", ["id", "age", "label"]].tolist() == ["b", 1, "left"]


def test_quiet_still_warns_of_data_that_is_not_used(run):
    Path("roads.csv").write_text("from,to,km\na,b,3\nb,c,4\n")
    done = run("detect roads.csv -q")
    assert (done.out, done.err.count("Not used: km")) == ("", 1)
    done = run("detect roads.csv")
    assert (done.out + done.err).count("Not used: km") == 1


def test_names_survive_a_redirected_stdout_that_is_not_utf8(run, monkeypatch):
    Path("edges.csv").write_text(TRIANGLES.replace("f", "東京"), "utf-8")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(raw := io.BytesIO(), "cp1252"))
    assert main(["detect", "edges.csv", "-q", "-o", "-"]) == 0
    assert "\n東京," in raw.getvalue().decode("utf-8")


@pytest.fixture
def customers():
    """Three kinds of customer. Two differ only in their plan, and two only in what they spend."""
    rng, kind = np.random.default_rng(0), np.arange(150) % 3
    columns = {
        "name": [f"=c{i}" for i in range(150)],
        "zip": [f"0{1000 + i}" for i in range(150)],
        "plan": np.array(["basic", "pro", "pro"])[kind],
        "spend": np.exp(rng.normal(np.array([4, 4, 9])[kind], 0.5)).round(2),
        "community": "mine",
    }
    return pd.DataFrame(columns), kind


def test_cluster_explains_a_business_sheet_and_adds_to_it(run, customers):
    table, kind = customers
    table.to_csv("sheet.csv", index=False)
    done = run("cluster sheet.csv --k 3 -o out.csv -o out.xlsx")
    for said in "Used 1 column: spend", "category column: plan", "skewed columns: spend":
        assert said in done.out
    rich, usual = table.spend[kind == 2].median(), table.spend.median()
    assert f"spend: high, {rich:,.0f} against {usual:.4g} in all rows" in done.out
    assert "plan: basic 100% against 33% in all rows" in done.out
    back = pd.read_csv("out.csv", dtype={"zip": str})
    assert list(back)[4:] == ["input_community", "node", "community", "confidence"]
    assert back[["zip", "plan", "spend"]].equals(table[["zip", "plan", "spend"]])
    assert accuracy(kind, back.community) == 1
    first = openpyxl.load_workbook("out.xlsx").active[2]
    assert [cell.value for cell in first[:4]] == table.iloc[0, :4].tolist()
    assert first[0].data_type == "s"


def test_a_workbook_keeps_its_title_its_other_sheets_and_its_skipped_rows(run, customers):
    table = customers[0].drop(columns="name").assign(day=pd.Timestamp("2024-01-31"))
    table.loc[1, "spend"] = None
    with pd.ExcelWriter("sheet.xlsx", engine="openpyxl") as book:
        pd.DataFrame(["See the data"]).to_excel(book, sheet_name="About")
        table.to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
        book.sheets["Data"]["A1"] = "Customers"
    assert run("cluster sheet.xlsx --k 3 -o out.xlsx -o out.csv").status == 0
    book = openpyxl.load_workbook("out.xlsx")
    assert (book.sheetnames, book["Data"]["A1"].value) == (["About", "Data"], "Customers")
    back = pd.read_excel("out.xlsx", "Data", header=2, engine="openpyxl")
    assert (back.day == table.day).all()
    assert back.community.isna().tolist() == table.spend.isna().tolist()
    assert back.community.equals(pd.read_csv("out.csv").community)


@pytest.mark.parametrize(
    ("columns", "texts"),
    [("spend", ["spend", "cluster"]), ("plan", ["plan"]), ("spend plan", ["Component 1", "pro"])],
)
def test_the_plot_of_clusters_has_labelled_axes_and_profiles(run, customers, columns, texts):
    customers[0].to_csv("sheet.csv", index=False)
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        assert run(f"cluster sheet.csv --columns {columns} --k 2 --plot out.svg").status == 0
    for text in ["Cluster 1", "150 rows", *texts]:
        assert f">{text}" in Path("out.svg").read_text("utf-8")
