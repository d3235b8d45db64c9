import datetime

import numpy as np
import pandas as pd
import pytest

from nx_competition.io import FileError, read_known, read_table

pytestmark = pytest.mark.filterwarnings("ignore::nx_competition.io.FileWarning")

FRAME = pd.DataFrame(
    {
        "name": ["Ann", "José", "007", "NA"],
        "height": [1.62, 1.8, 1.755, 1.7],
        "city": ["Rome", "Oslo", "Rome", "Köln"],
        "income": [52000.5, 1200, -900, 61000],
        "joined": [datetime.date(2024, month, 5) for month in (1, 2, 3, 4)],
    }
)
CLEAN = FRAME.to_csv(index=False)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        FRAME.to_csv(index=False, sep=";", decimal=",").encode("cp1252"),
        FRAME.to_csv(index=False, sep="\t", decimal=",").encode("utf-16"),
        FRAME.iloc[:, [4, 0, 1, 2, 3]].to_csv(index=False),
        "Members\n\n" + CLEAN + "\n,,,,\nTotal,6.875,,113300.5,\n",
        "Members,,,,\nExported:,today,,,\n,,,,\n" + CLEAN + "Source: the club\n",
        "Members, 2024\nSource,club\n" + CLEAN,
        CLEAN.replace("joined\n", "joined\n,-,,-,\n"),
        CLEAN.replace("joined\n", "joined\n,m,,EUR,\n"),
        CLEAN.replace("52000.5", '"$52,000.50"').replace("-900", "\u2212900"),
    ],
)
def test_tables_as_people_save_them(save, text):
    table = read_table(save(text))
    assert table.names == FRAME.name.tolist()
    assert table.columns == ["height", "income"]
    assert (table.values == FRAME[table.columns].to_numpy()).all()


def test_a_workbook_reads_like_its_csv(save, tmp_path):
    FRAME.to_excel(tmp_path / "t.xlsx", index=False, startrow=2, startcol=1)
    book, text = read_table(tmp_path / "t.xlsx"), read_table(save(CLEAN))
    assert (book.names, book.columns, book.notes) == (text.names, text.columns, text.notes)
    assert (book.values == text.values).all()


def test_the_notes_say_what_was_used_left_out_and_filled(save):
    table = read_table(
        save(
            "id,x,y,zip,same,note,label\n"
            "11,1,10,01234,5,a,0\n12,,20,22222,5,a,1\n13,3,n/a,33333,5,b,1\n14,8,60,44444,5,b,0\n"
        )
    )
    assert table.values.tolist() == [[1, 10], [3, 20], [3, 20], [8, 60]]
    assert table.notes == [
        "Used 2 columns: x, y.",
        "Left out: id (row names); zip (codes); same (constant); note (text); "
        "label (looks like known groups).",
        "Filled 2 empty cells with the column's median: x, y.",
    ]


def test_without_a_header_no_row_is_lost(tmp_path):
    values = np.random.default_rng(0).normal(size=(300, 3))
    np.savetxt(tmp_path / "t.txt", values)
    table = read_table(tmp_path / "t.txt")
    assert (table.values == values).all()
    assert table.names[:2] == ["1", "2"]
    for index in (True, False):
        pd.DataFrame(values).to_csv(tmp_path / "t.csv", index=index)
        assert (read_table(tmp_path / "t.csv").values == values).all()


def test_headings_alone_do_not_make_a_measurement_an_identifier(save):
    rows = "".join(f"{i / 7},{i % 2},{900 + i},{10115 + 9 * i},{i * i}\n" for i in range(9))
    assert read_table(save("NO,key,OrderNo,Post code,% sold\n" + rows)).columns == [
        "NO",
        "key",
        "% sold",
    ]


@pytest.mark.parametrize("top", ["% salt,sugar", "# of rooms,price", "# a,b"])
def test_a_header_may_start_like_a_comment(save, top):
    table = read_table(save(f"{top}\n1,7\n5,2\n3,3\nTotal,12\nAverage,4\n"))
    assert table.columns == top.split(",")
    assert table.values.tolist() == [[1, 7], [5, 2], [3, 3]]


def test_money_as_accountants_write_it(save):
    path = save('who,sum\na,"$1,200"\nb,($300)\nc,-$5\nd,"$12,000"\n')
    assert read_table(path).values.ravel().tolist() == [1200, -300, -5, 12000]


def test_columns_of_a_few_texts_are_categories(save):
    plans = ["Basic", "basic ", "Basic", "None", "None", "", "Pro", "Pro", "Pro"]
    rows = [f"{i % 4},{plan},note {i % 8},2024-01-0{i % 2 + 1}" for i, plan in enumerate(plans)]
    table = read_table(save("\n".join(["x,plan,remark,joined", *rows])))
    assert list(table.categories) == ["plan"]
    assert table.categories["plan"].tolist() == ["Basic"] * 3 + plans[3:]


def test_years_as_headings(save):
    table = read_table(save("country,2000,2005,2010\nChad,1,2,3\nPeru,4,5,7\nFiji,1,1,1\n"))
    assert table.columns == ["2000", "2005", "2010"]


def test_options_choose_columns(save):
    path = save("id,x,label,who\n1,2,0,a\n2,3,1,b\n")
    assert read_table(path, columns=["LABEL", "2"], names="who").values.tolist() == [[0, 2], [1, 3]]
    assert read_table(path, names="who").names == ["a", "b"]
    assert read_table(save(CLEAN), ignore=["income"]).columns == ["height"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (CLEAN.replace("1.8", "about 2"), {}, "row 3: 'about 2' in height.*--ignore"),
        ("0.5,1.5,2.5\n" + "0.1,0.3,0.2\n0.2,0.1,0.4\n", {}, "row 1: .*--header"),
        ("403,417,466\n" + "0.1,0.3,0.2\n0.2,0.1,0.4\n" * 4, {}, "row 1: .*--header"),
        (CLEAN, {"ignore": ["age"]}, "no one column 'age'.*name, height"),
        ("a,b\nx,y\nx,z\n", {}, "no column of measurements"),
        ("a;b\n1.250;3\n2.500;4\n", {}, "row 2: .*--decimal"),
    ],
)
def test_broken_tables(save, text, options, message):
    with pytest.raises(FileError, match=message):
        read_table(save(text), **options)


NODES = [0, "007", "Ann Lee", "=x"]


@pytest.mark.parametrize(
    "text",
    [
        "0,red\n007,x\n=x,red\n",
        "node,community,confidence\n0,red,1\n007,x,1\nAnn Lee,,1\n'=x,red,1\n",
        "Teams\nGroup;Id;Label\nred;0;a\nx;007;b\nred;=x;c\n",
        "node,label\n0,red\n007,x\nAnn Lee,NA\n=x,red\n",
        "node,community,confidence,label\n0,0,1,red\n007,0,1,x\n'=x,1,1,red\n",
        "Id,Label,modularity_class\n7,0,red\n8,007,x\n9,=x,red\n",
        "person party\n0 red\n007 x\n=x red\n",
    ],
)
def test_known_labels(save, text):
    assert read_known(save(text), NODES) == {0: "red", "007": "x", "=x": "red"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0,red\nAnn Le,blue\n", "row 2: .*Did you mean 'Ann Lee'"),
        ("Ann Le,red\n0,red\n", "row 1: the graph has no node"),
        ("Ann Le,blue\n0,red\n", "row 1: the graph has no node"),
        ("0,red\n0,blue\n", "row 2: '0' already has the label 'red'"),
        ("ANN LEIGH,green\n0,red\n007,blue\n", "row 1: the graph has no node"),
        ("0\n007\n", "expected two cells"),
    ],
)
def test_broken_known_labels(save, text, message):
    with pytest.raises(FileError, match=message):
        read_known(save(text), NODES)


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("width", [1, 2, 3])
def test_pandas_default_header_is_no_row(save, width, index):
    X = np.random.default_rng(0).normal(size=(9, width))
    values = read_table(save(pd.DataFrame(X).to_csv(index=index))).values
    assert values.shape == X.shape
    assert np.allclose(values, X)


@pytest.mark.parametrize("index", [False, True])
def test_known_labels_under_pandas_default_header(save, index):
    known = {"a": "red", "b": "blue"}
    frame = pd.Series(known) if index else pd.DataFrame(known.items())
    assert read_known(save(frame.to_csv(index=index)), list("abc")) == known
    assert read_known(save("0,1\na,2\n"), [0, "a"]) == {0: "1", "a": "2"}
