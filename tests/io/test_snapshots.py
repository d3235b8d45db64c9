import networkx as nx
import numpy as np
import pandas as pd
import pytest

from nx_competition.io import FileError, read_snapshots

DAYS = pd.to_datetime(["2024-02-13", "2024-01-30", "2024-01-31", "2024-02-14"])


def table(times):
    rows = {"from": list("caab"), "to": list("dbbd"), "when": times}
    return pd.DataFrame(rows).to_csv(index=False)


def contents(snapshots):
    return [(start, graph.nodes, graph.weights.sum() / 2) for start, graph in snapshots.items()]


@pytest.mark.parametrize(
    "times",
    [
        DAYS + pd.Timedelta("7h"),
        DAYS.strftime("%d/%m/%Y"),
        DAYS.strftime("%m/%d/%Y"),
        DAYS.strftime("%d %b %Y"),
        DAYS.strftime("%Y%m%d"),
        DAYS.strftime("%Y-%m-%dT10:00:00+02:00"),
        DAYS.as_unit("s").astype(int) + 60,
        DAYS.as_unit("ms").astype(int),
    ],
)
def test_dates_however_written_fall_into_the_same_windows(save, times):
    for window, first, second in ("7d", "01-30", "02-13"), ("1mo", "01-01", "02-01"):
        assert contents(read_snapshots(save(table(times)), time="when", window=window)) == [
            (pd.Timestamp(f"2024-{first}"), ["a", "b"], 2),
            (pd.Timestamp(f"2024-{second}"), ["c", "d", "b"], 2),
        ]


@pytest.mark.parametrize("window", [None, 1, 7, "10", 2.5])
def test_windows_of_numbers_match_pandas_groups(save, window):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(3, 40, (200, 4)), columns=["u", "v", "t", "w"])
    path = save(frame.to_csv(index=False, header=False, sep=" "))
    snapshots = read_snapshots(path, time=3, window=window, directed=True)
    length = float(window or 1)
    groups = frame.groupby(frame.t.min() + (frame.t - frame.t.min()) // length * length)
    assert list(snapshots) == list(groups.groups)
    for graph, (_, rows) in zip(snapshots.values(), groups, strict=True):
        expected = rows.astype({"u": str, "v": str}).groupby(["u", "v"]).w.sum().to_dict()
        assert nx.get_edge_attributes(graph.to_networkx(), "weight") == expected
        assert set(graph.nodes) == {node for edge in expected for node in edge}


def test_an_edge_attribute_may_be_the_time(save):
    text = "a b {'year': 2001}\nb c {'year': 1999}\n"
    assert contents(read_snapshots(save(text), time="year")) == [
        (1999, ["b", "c"], 1),
        (2001, ["a", "b"], 1),
    ]


@pytest.mark.parametrize(
    ("times", "window", "message"),
    [
        (["01/02/2024"] * 4, "1d", "day or the month"),
        ([*DAYS[:3], "soon"], None, "'soon' is no number or date"),
        ([1, 2, None, 3], 1, "have no 'when'"),
        (DAYS, 7, "Give --window a span"),
        ([1, 2, 3, 4], "7d", "a plain number"),
    ],
)
def test_unclear_times(save, times, window, message):
    with pytest.raises(FileError, match=message):
        read_snapshots(save(table(times)), time="when", window=window)


@pytest.mark.parametrize("window", [0, -1, "soon", "1m"])
def test_a_window_is_a_positive_length(save, window):
    with pytest.raises(ValueError, match="not a positive number"):
        read_snapshots(save(table(DAYS)), time="when", window=window)
