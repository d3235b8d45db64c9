import bz2
import csv
import gzip
import io
import lzma

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nx_competition import read_graph
from nx_competition.io import FileError, FileWarning

pytestmark = pytest.mark.filterwarnings("ignore::nx_competition.io.FileWarning")

CLEAN = "source,target,weight\nAnn Lee,José,1.5\nJosé,Bob,2\nBob,Ann Lee,1234.25\n"
EDGES = {("Ann Lee", "José"): 1.5, ("Bob", "José"): 2, ("Ann Lee", "Bob"): 1234.25}
TRIANGLE = {("1", "2"): 1, ("2", "3"): 1, ("1", "3"): 1}
LETTERS = {("a", "b"): 1, ("b", "c"): 1, ("a", "c"): 1}


def edges(path, **options):
    G = read_graph(path, **options).to_networkx()
    return {tuple(sorted((u, v))): w for u, v, w in G.edges(data="weight")}


SAVED = {
    "clean": CLEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "Windows-1252": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "thousands": CLEAN.replace("1234.25", '"1,234.25"'),
    "German thousands": CLEAN.replace(",", ";").replace(".", ",").replace("1234", "1.234"),
    "Excel's hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "capitals": CLEAN.replace("source,target,weight", "SOURCE, Target ,Weight (kg)"),
    "title": "Who knows whom, 2020\nExported,today\n\n" + CLEAN,
    "padded title": "Friends,,\n,,\n" + CLEAN,
    "title, no header": "Friends\n" + CLEAN.partition("\n")[2],
    "blank rows": CLEAN.replace("\n", "\n\n,,\n  \n"),
    "comments": "# a, b, c\n" + CLEAN.replace("2\n", "2\n# one, two, three\n% four\n"),
    "commented header": "# " + CLEAN,
    "spaces after commas": CLEAN.replace(",", ", ").replace("Ann Lee", '"Ann Lee"'),
    "quoted names, spaces": CLEAN.replace("Ann Lee", '"Ann Lee"').replace(",", "  "),
    "trailing commas": CLEAN.replace("\n", ",\n"),
    "total": CLEAN + "Total,,1237.75\n",
    "units over dates": "source,target,weight,day\n,,kg,date\n"
    + CLEAN.partition("\n")[2].replace("\n", ",2024-01-31\n"),
    "no unit": CLEAN.replace("weight\n", "weight\n,,-\n"),
    "units": CLEAN.replace("weight\n", "weight\n,,kg\n"),
    "unseen differences": CLEAN.replace("José,Bob", "Jose\u0301 ,Bob").replace(",Ann ", ",Ann\xa0"),
    "other order": "Id,Weight,Target,Source\n0,1.5,José,Ann Lee\n1,2,Bob,José\n"
    "2,1234.25,Ann Lee,Bob",
    "unknown headings": CLEAN.replace("source,target,weight", "person,friend,count"),
    "pandas' index": ",a,b,w\n0,Ann Lee,José,1.5\n1,José,Bob,2\n2,Bob,Ann Lee,1234.25\n",
    "R's row names": '"from" "to" "weight"\n"1" "Ann Lee" "José" 1.5\n"2" "José" "Bob" 2\n'
    '"3" "Bob" "Ann Lee" 1234.25\n',
}


@pytest.mark.parametrize("way", SAVED)
def test_files_as_people_save_them_give_the_clean_graph(save, way):
    assert edges(save(SAVED[way])) == EDGES


@pytest.mark.parametrize(("suffix", "module"), [("GZ", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_files(save, suffix, module):
    packed = module.compress(CLEAN.encode())
    assert edges(save(packed, f"edges.csv.{suffix}")) == EDGES
    with pytest.raises(FileError, match="decompressed"):
        read_graph(save(packed[:-9], f"cut.csv.{suffix}"))


def test_workbooks(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["See the next sheet"])
    sheet = book.create_sheet("Links")
    for row in [["Friends"], [], ["From", "To", "Weight"], *((*e, w) for e, w in EDGES.items())]:
        sheet.append(row)
    book.save(path := tmp_path / "links.xlsx")
    assert edges(path) == edges(path, sheet="links") == edges(path, decimal=",") == EDGES
    with pytest.raises(FileError, match="one of Sheet, Links"):
        read_graph(path, sheet="Nodes")


@pytest.mark.parametrize(
    "name", ["Zoë", "Søren", "Núñez", "O\u2019Brien", "Straße", "Œuvre", "Þór"]
)
def test_one_accent_in_a_short_windows_file(save, name):
    assert read_graph(save(f"a,{name}\r\na,b\r\n".encode("cp1252"))).nodes == ["a", name, "b"]


def test_an_accent_far_down_and_a_named_encoding(save):
    assert read_graph(save(("a,b\n" * 100_000 + "a,é\n").encode("cp1252"))).nodes[-1] == "é"
    path = save("Иван,Ольга\nИван,Пётр\n".encode("cp1251"))  # noqa: RUF001
    assert read_graph(path, encoding="cp1251").nodes == ["Иван", "Ольга", "Пётр"]
    assert "--encoding" in read_graph(path).notes[0]


def test_names_stay_as_typed(save):
    names = ["007", "7", "1.0", "1", "NA", "null", "nan", "True", "1e3", "#tag", "=A1", "-"]
    rows = "".join(f"{name},hub\n" for name in names)
    assert set(read_graph(save(rows)).nodes) == {*names, "hub"}


def test_lookalike_names_stay_apart_with_a_warning(save):
    with pytest.warns(UserWarning, match="'Bob' and 'BOB'"):
        assert len(read_graph(save("Ann,Bob\nAnn,BOB\n"))) == 3


@pytest.mark.parametrize(
    "text",
    [
        "# Directed graph\n# Nodes: 3 Edges: 3\n# FromNodeId\tToNodeId\n1\t2\n2\t3\n3\t1\n",
        "% sym unweighted\n% 3 3 3\n1 2 \n2\t3\n3 1 ",
        "% asym unweighted\n1\t2 1 1199145600\n2\t3 1 1199145700\n3\t1 1 1199145800\n",
        "#no space\n1 2\n#4 5\n2 3 # why\n3 1\n",
        "  1   2\n  2   3\n  3   1\n",
        "u v\n1 2\n2 3\n3 1\n",
        "# u v time\n1 2 5\n2 3 9\n3 1 7\n",
        '% "An open quote\n% that ends", here\n1 2\n2 3\n3 1\n',
        "The three of us, again\n1 2\n2 3\n3 1\n",
        "1 2 1082040961\n2 3 1082155839\n3 1 1082414391\n",
        "1,2,1082040961000\n2,3,1082155839000\n3,1,1082414391000\n",
        "1,2,2020-01-05\n2,3,2020-01-06\n3,1,2021-11-30\n",
        "1 2 2020-01-05 10:00\n2 3 2020-01-06 11:00\n3 1 2021-11-30 12:00\n",
        "1,2,20200105\n2,3,20200106\n3,1,20211130\n",
        "time,u,v\n5,1,2\n6,2,3\n7,3,1\n",
        "source,target,timestamp\n1,2,5\n2,3,6\n3,1,7\n",
        "1 2 0\n2 3 1082155839\n3 1 1082414391\n",
        "My edge list\n1 2 1\n2 3 1\n3 1 1\n",
        "1,2,friend\n2,3,cousin\n3,1,friend\n",
        "1 2 {}\n2 3 {}\n3 1 {}\n",
        "1 2 1\n2 3 1\n3 1 1\n",
        "1 2\n2 3 1\n3 1\n",
    ],
)
def test_comments_headers_and_times_are_neither_edges_nor_weights(save, text):
    assert edges(save(text, "out.triangle")) == TRIANGLE


@pytest.mark.parametrize(
    "top", ["", "From,To\n", "node1,node2\n", "Person A,Person B\n", "u,v\n", "Quelle,Ziel\n"]
)
def test_headers_above_names(save, top):
    assert edges(save(top + "a,b\nb,c\nc,a\n")) == LETTERS


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("node1,node2\nnode2,node3\n", "node1"),
        ("n1,n2\nn3,n4\n", "n1"),
        ("source,a\na,sink\n", "source"),
        ("x,y,2\na,b,1\n", "x"),
        ("#a #b\n#b #c\n", "#a"),
        ("a,b\n\nb,c,1\nc,d,1\n", "a"),
        ("from,to\nto,be\nbe,from\n", "to"),
    ],
)
def test_first_edges_are_not_taken_for_headers(save, text, first):
    assert read_graph(save(text)).nodes[0] == first


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("width", [2, 3])
@pytest.mark.parametrize("names", [["a", "b", "c"], ["a", "b", 1984], [0.0, 1.0, 2.0]])
def test_pandas_default_header_is_no_edge(save, names, width, index):
    a, b, c = names
    rows = [(a, b, 1.5), (b, c, 2), (c, a, 4), (a, "z", 3), (b, "z", 5)]
    text = pd.DataFrame([row[:width] for row in rows]).to_csv(index=index)
    expected = {tuple(sorted((str(u), str(v)))): w if width == 3 else 1 for u, v, w in rows}
    assert edges(save(text)) == expected


def test_an_index_or_one_column_of_words_shows_pandas_header(save):
    assert edges(save(",0,1\n0,1,2\n1,2,3\n2,3,1\n")) == TRIANGLE
    assert edges(save("0,1,2\n1,2,2020-01-05\n2,3,2020-01-06\n3,1,2021-11-30\n")) == TRIANGLE
    assert edges(save("0,1,2\nAnn,7,3\nBob,7,4\n")) == {("7", "Ann"): 3, ("7", "Bob"): 4}
    assert edges(save("0,1\n1,a\n0,b\n")) == {("1", "a"): 1, ("0", "b"): 1}
    path = save(",0,1,2\n0,a,b,1999\n1,b,c,2004\n2,c,a,2001\n3,c,d,2001\n")
    with pytest.raises(FileError, match="--weight 2 or"):
        read_graph(path)
    assert edges(path, weight="2")["a", "b"] == 1999


@pytest.mark.parametrize(
    "text", ["0,1\n1,2\n", "0,1\n5,6\n6,7\n", "0,1,2\n1,2,0.5\n2,3,1.5\n", "0,1\n0,a\na,1\n"]
)
def test_a_first_edge_from_0_to_1_stays(save, text):
    assert ("0", "1") in edges(save(text))


def test_a_row_that_may_be_either_is_settled_by_the_option(save):
    path = save("owner,pet\na,b\nb,c\nc,a\n")
    with pytest.raises(FileError, match=r"row 1: .*--header.*--no-header"):
        read_graph(path)
    assert edges(path, header=True) == LETTERS
    assert edges(path, header=False) == LETTERS | {("owner", "pet"): 1}


def test_options_name_columns_by_heading_or_number(save):
    path = save("Survey\nyear,who,whom,place,hours\n2020,a,b,x,3\n2021,b,c,y,4\n")
    expected = {("a", "b"): 3, ("b", "c"): 4}
    assert edges(path, source="Who", target="whom", weight="hours") == expected
    assert edges(path, source=2, target="3", weight=5) == expected
    assert set(edges(save(CLEAN), weight=None).values()) == {1}


def test_the_weight_is_found_by_heading_and_reported(save):
    path = save("Source,Target,Type,book,weight\ra,b,Undirected,1,3\rb,c,Undirected,1,")
    graph = read_graph(path, missing_weight=1)
    assert graph.edge_arrays()[2].tolist() == [3, 1]
    assert graph.notes == [
        "Took the weight as 1 in 1 row without one.",
        "Edges join Source and Target, weighted by weight. Not used: book.",
    ]


@pytest.mark.parametrize(
    "rows",
    [
        [("#red", "#green"), ("#green", "#blue"), ("1999", "#red")],
        [("a", "b"), ("# 9 Dream", "b"), ("% Milk", "z"), ("#", "a")],
        [("#cats", "1"), ("#dogs", "2"), ("7", "1")],
        [("C#", "F#"), ("F#", "50%")],
        [("a", "b"), ("1", "2"), ("2", "3"), ("3", "4")],
    ],
)
def test_rows_that_look_like_comments_or_units_are_edges(save, rows):
    path = save("source,target\n" + "".join(f"{u},{v}\n" for u, v in rows))
    assert edges(path) == {tuple(sorted(row)): 1 for row in rows}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("u,v\n1,2\n#2,4\n2,3\n3,1\n", "start with # or %: 3"),
        ("from,to,km\n1,2,5\n2,3,6\n3,1,7\n", "Not used: km"),
        ("from,to,p_value\n1,2,.5\n2,3,.6\n3,1,.7\n", "Not used: p_value"),
        ("from,to,w\n1,2,1\n2,3,1\n3,1,1\nSum,,3\nMean,,1\n", "'Sum', 'Mean'"),
        ("Contacts\n1,2\n2,3\n3,1\n", "title row: 'Contacts'"),
    ],
)
def test_what_may_be_data_is_not_passed_over_in_silence(save, text, message):
    with pytest.warns(FileWarning, match=message) as caught:
        assert edges(save(text)) == TRIANGLE
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    "headings",
    [
        "from,to,z,correlation,p_value",
        "gene1,gene2,q value,r,rank",
        "source,target,source_weight,Weight (g),count",
        "protein1,protein2,error_score,combined_score,year_count",
    ],
)
def test_the_weight_is_never_a_column_that_only_resembles_one(save, headings):
    assert edges(save(f"{headings}\na,b,9,0.5,9\nb,c,8,2,8\n")) == {("a", "b"): 0.5, ("b", "c"): 2}


def test_ends_are_ids_and_not_the_columns_that_describe_them(save):
    path = save("from_kind,from_id,from_name,to_kind,to_id\nx,1,A,y,2\nx,2,B,y,3\nx,3,C,y,1\n")
    assert edges(path) == TRIANGLE


@pytest.mark.parametrize("rows", ["7,100000.0\n100000,3.0\n3,7.0\n", "7,1e+05\n100000,3\n3,7\n"])
def test_whole_numbers_written_as_floats_are_the_same_nodes(save, rows):
    assert read_graph(save("from,to\n" + rows)).nodes == ["7", "100000", "3"]


def test_numbers_with_leading_zeros_or_decimals_stay_apart(save):
    assert read_graph(save("7,07\n07,0\n")).nodes == ["7", "07", "0"]
    assert read_graph(save("from,to\n1.0,1\n1.1,1.10\n")).nodes == ["1.0", "1", "1.1", "1.10"]


def test_missing_names_and_weights_follow_the_options(save):
    path = save("from,to,weight\na,b,2\nb,NA,3\nc,NA,4\nb,d,\n")
    skipped = read_graph(path, missing_name="skip", missing_weight=0)
    assert (skipped.nodes, skipped.number_of_edges()) == (list("abcd"), 1)
    kept = edges(path, missing_name="keep", missing_weight=0.5)
    assert kept == {("a", "b"): 2, ("NA", "b"): 3, ("NA", "c"): 4, ("b", "d"): 0.5}
    assert read_graph(save("from,to\nNA,ZA\nNA,DE\n")).nodes == ["NA", "ZA", "DE"]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_the_sheet_of_edges_is_found_or_asked_for(tmp_path):
    people, links = [["Name", "Age"], *[["a", 3]] * 50], [["From", "To"], *LETTERS]
    with pytest.warns(FileWarning, match="sheet Links, and not People"):
        assert edges(workbook(tmp_path / "a.xlsx", People=people, Links=links)) == LETTERS
    with pytest.raises(FileError, match=r"May, June could each.*--sheet"):
        read_graph(workbook(tmp_path / "b.xlsx", May=links, June=links))


@pytest.mark.parametrize(
    ("row", "message"),
    [(["a", "b", "=2*3"], "formula with no stored value"), (["a", 1.5e17, 1], "rounded")],
)
def test_cells_that_a_workbook_has_lost(tmp_path, row, message):
    with pytest.raises(FileError, match=f"row 2: .*{message}"):
        read_graph(workbook(tmp_path / "a.xlsx", Links=[["from", "to", "weight"], row]))


def test_a_stray_far_cell_is_refused_before_the_sheet_is_laid_out(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["CV900000"] = "a", "b"
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(FileError, match="reaches to CV900000"):
        read_graph(tmp_path / "far.xlsx")


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_a_file_that_unpacks_past_the_limit_is_refused(save, suffix, module):
    with pytest.raises(FileError, match="limit of 100 MB"):
        read_graph(save(module.compress(bytes(10**6)) * 10_000, f"bomb.csv.{suffix}"))


def test_spaces_with_decimal_commas(save):
    assert edges(save("a b 1,5\nb c 2,25\n")) == {("a", "b"): 1.5, ("b", "c"): 2.25}


def test_the_two_sides_of_a_konect_file_are_kept_apart(save):
    assert read_graph(save("% bip unweighted\n1 1\n1 2\n")).nodes == ["L1", "R1", "R2"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no data"),
        ("source,target\n", "row 1: .*no data"),
        ("a\nb\nc\n", "row 1: .*--delimiter"),
        ("# note\n\na,b\nb,c\n\nc,\n", "row 6: an edge lacks"),
        ("source,target\nLee, Ann,Bob\na,b\n", "row 2: has 3 cells"),
        ("source,target,weight\na,b,1,5\nb,c,2,5\n", "row 2: has 4 cells"),
        ('a,b\nb,"c\nc,d\n', "row 2: a quoted cell"),
        ('a,b\n"b,c\n"c,d\nd,a\n', "row 2: a quoted cell"),
        ("a,b,0.01\nb,c,-\nc,a,0.02\n", "row 2: the weight .* missing.*--missing-weight"),
        ("a b 5\nb c\nc a 2\n", "row 2: the weight .* missing"),
        ("from,to\na,b\nb,NA\nc,NA\n", "row 3: NA may be a name.*--missing-name"),
        ("from,to\n12,7\n7,4.20015E+11\n", r"row 3: 4.20015E\+11 .* rounded"),
        ("reader,book\n1,2\n2,2\n", "reader 2 and book 2 one node.*--bipartite"),
        ("a,b\nb,c\n" + "x," * 60_000, "has 60,001 cells"),
        ("a,b,1\nb,c,2\nc,a,heavy\n", "row 3: the weight 'heavy'"),
        ("a,b,1\nb,c,1e999\n", "row 2: the weight"),
        ("a,b,1 kg\nb,c,2 kg\nc,a,3 g\n", "row 3: the weight '3 g'"),
        ("a;b;12\nb;c;1.234\n", "row 2: .*--decimal"),
        ('a,b,12\nb,c,"1,234"\n', "row 2: .*--decimal"),
        ("a,b,1999\nb,c,2004\nc,a,2001\n", "times rather than weights"),
        ("".join(f"0 {i} {i * i}\n" for i in range(1, 40)), "times rather than weights"),
        ("1385982020 4 6\n1385982040 4 7\n", "--source and --target"),
        ("Ann Lee Bob Ray\nBob Ray Eve Fox\n", "quotation marks"),
        ("a b c d\nb c\nc d\n", "row 1: "),
        ("1 2\n2 3 4 5\n3 4\n", "row 2: rows differ in length"),
        ("13 12\n" + "".join(f"0 {i + 1}\n" for i in range(12)), "row 1: this may count"),
        ("Our friends 2020\na b 1\nb c 2\n", "row 1: .*header or an edge"),
        ("a,b,c,d\n1.5,2,3,4\n2.5,1,3,4\n", "--source and --target"),
        ("from,to,count,score\na,b,1,2\n", "count, score could each"),
        ("from,to\na,b\nfrom,to\nb,c\n", "row 3: the header is repeated"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", "not a text file"),
    ],
)
def test_broken_or_ambiguous_files_get_one_line_with_the_place(save, text, message):
    with pytest.raises(FileError, match=rf"data\.csv.*{message}") as caught:
        read_graph(save(text))
    assert "\n" not in str(caught.value)


def test_row_numbers_hold_beyond_the_sampled_rows(save):
    rows = "# note\n" + "a,b,1\n\n" * 500
    with pytest.raises(FileError, match="row 1002: the weight"):
        read_graph(save(rows + "b,c,x\n"))
    with pytest.raises(FileError, match="row 1002: rows differ"):
        read_graph(save(rows + "b,c,1,5\n"))


NAMES = st.text("ab0 ,;\"'é=.\n#", min_size=1, max_size=4).filter(
    lambda name: name == name.strip() and name[0] != "#"
)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(NAMES, NAMES, st.integers(1, 9)), min_size=1, max_size=8),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_the_csv_module_writes_is_read_as_networkx_would(save, rows, delimiter, quoting):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting)
    writer.writerows([("source", "target", "weight"), *rows])
    G = nx.MultiGraph()
    G.add_weighted_edges_from(rows)
    expected = nx.to_numpy_array(G)
    np.fill_diagonal(expected, 0)
    graph = read_graph(save(text.getvalue()))
    assert graph.nodes == list(G)
    assert (graph.to_scipy().toarray() == expected).all()
