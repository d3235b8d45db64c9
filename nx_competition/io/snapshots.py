"""`read_snapshots`: a graph for each window of time."""

import re
import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from pandas.tseries.api import guess_datetime_format

from .edge_list import TIME
from .graphs import FileGraph, graph_of, read_records
from .numbers import is_missing, plain_numbers
from .records import Options, Records
from .source import PathLike, Source, listing

MOST_SNAPSHOTS = 10_000

_SECONDS = {"s": 1, "min": 60, "h": 3600, "d": 86400, "w": 604800}
_MONTHS = {"mo": 1, "y": 12}


def read_snapshots(
    path: PathLike,
    *,
    time: str | int,
    window: float | str | None = None,
    format: str | None = None,
    nodes: PathLike | None = None,
    **options: Any,
) -> dict[Any, FileGraph]:
    """Read edges that have times, and return a dict from the start of each window to its graph.

    The dict is in time order. Windows without edges are left out, and a graph holds only the nodes
    that have an edge in its window.

    Parameters
    ----------
    path : str or path
    time : str or int
        The column, by heading or by number from 1, or the edge attribute. It holds numbers or
        dates. Dates give `pandas.Timestamp` keys, in UTC if they have a time zone.
    window : number or str, optional
        The length of a window. For numbers it is a number, and windows start at the first time.
        For dates and Unix times it is a span in s, min, h, d, w, mo or y, such as "7d", and they
        start at the first day's midnight. None gives a graph for each distinct time.
    format, nodes, **options
        As for `read_graph`.
    """
    meaning = {name: options.pop(name) for name in Options._fields if name in options}
    file = Source.at(path, **options)
    records, _ = read_records(file, format, Options(**meaning, time=time), nodes)
    starts = _window_starts(file, _times(file, records, str(time)), window)
    codes, distinct = pd.factorize(starts, sort=True)
    if len(distinct) > MOST_SNAPSHOTS:
        raise file.error(
            f"gives {len(distinct):,} snapshots, and the limit is {MOST_SNAPSHOTS:,}. Use a longer "
            "--window."
        )
    groups = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    graphs = [graph_of(file, _active(records.select(g)), meaning.get("directed")) for g in groups]
    file.finish()
    return dict(zip(distinct.tolist(), graphs, strict=True))


def _active(records: Records) -> Records:
    """Return `records` without the nodes that have no edge."""
    kept, ends = np.unique(np.r_[records.u, records.v], return_inverse=True)
    u, v = np.split(ends, 2)
    nodes = [records.nodes[i] for i in kept]
    data = records.node_data and [records.node_data[i] for i in kept]
    side = None if records.side is None else records.side[kept]
    return replace(records, nodes=nodes, u=u, v=v, side=side, node_data=data)


def _times(file: Source, records: Records, time: str) -> pd.Series:
    """Return the time of each edge, as numbers or as dates."""
    if isinstance(records.edge_data, list):
        texts = [str(data.get(time, "")) for data in records.edge_data]
        cells = pc.cast(texts, "string")
    else:
        cells = pc.ascii_trim_whitespace(records.edge_data[TIME])
    distinct = cells.unique().to_pylist()
    if not distinct or any(map(is_missing, distinct)):
        raise file.error(f"some or all edges have no {time!r}. Give each a time, or check --time.")
    numbers = plain_numbers(cells, file.decimal or ".")
    if numbers is not None and np.isfinite(numbers).all():
        whole = (numbers == numbers.round()).all() and abs(numbers).max() < 2**63
        return pd.Series(numbers.astype(int) if whole else numbers)
    return _dates(file, cells.to_pandas())


def _dates(file: Source, texts: pd.Series) -> pd.Series:
    """Parse dates in one format. If both day and month could come first, ask."""
    with warnings.catch_warnings(action="ignore"):  # pandas warns that it guesses.
        guesses = [guess_datetime_format(texts.iloc[0], dayfirst=day) for day in (False, True)]
    formats = ["ISO8601"] if re.match(r"\d{4}", texts.iloc[0]) else filter(None, guesses)
    parsed = [pd.to_datetime(texts, format=f, utc=True, errors="coerce") for f in formats]
    whole = [dates.dt.tz_localize(None) for dates in parsed if dates.notna().all()]
    if not whole:
        odd = texts[min((dates.isna() for dates in parsed), key=sum)] if parsed else texts
        raise file.error(f"the time {odd.iloc[0]!r} is no number or date. Write it as 2024-01-31.")
    if not whole[0].equals(whole[-1]):
        example = texts[whole[0] != whole[-1]].iloc[0]
        raise file.error(f"in {example!r} the day or the month may be first. Write 2024-01-31.")
    return whole[0]


def _window_starts(file: Source, times: pd.Series, window: float | str | None) -> pd.Series:
    if window is None:
        return times
    units = "|".join([*_SECONDS, *_MONTHS])
    span = re.fullmatch(rf"(\d*\.?\d+(?:e[+-]?\d\d)?) *({units})?", str(window).strip().lower())
    if span is None or not 0 < float(span[1]) < 1e18:
        choices = listing([*_SECONDS, *_MONTHS])
        raise ValueError(f"window={window!r} is not a positive number, alone or with {choices}.")
    length, unit = float(span[1]), span[2] or ""
    if times.dtype.kind != "M":
        if not unit:
            return _floor(times, times.min(), length)
        times = _dates_of_numbers(file, times)
    if not unit or (unit in _MONTHS and length % 1):
        raise file.error("its times are dates. Give --window a span, such as 12h, 7d or 1mo.")
    if unit in _MONTHS:
        months = times.to_numpy("datetime64[M]").astype(int)
        first = months.min() - months.min() % _MONTHS[unit]
        return pd.Series(_floor(months, first, length * _MONTHS[unit]).astype("datetime64[M]"))
    midnight = times.min().normalize()
    seconds = _floor((times - midnight).dt.total_seconds(), 0, length * _SECONDS[unit])
    return midnight + pd.to_timedelta(seconds, unit="s")


def _floor(times: Any, first: Any, length: float) -> Any:
    """Return the start of each time's window. Rounding keeps 0.3 out of the window from 0.2."""
    if length.is_integer():
        return first + ((times - first) // int(length)).astype(int) * int(length)
    return np.round(first + np.floor(np.round((times - first) / length, 9)) * length, 9)


def _dates_of_numbers(file: Source, times: pd.Series) -> pd.Series:
    """Read 20240131, or Unix times in seconds or in their thousandths and so on."""
    if times.between(19000101, 21001231).all():
        return _dates(file, times.astype(str))
    for unit, per_second in ("s", 1), ("ms", 1e3), ("us", 1e6), ("ns", 1e9):
        if times.between(1e8 * per_second, 9e9 * per_second).all():
            return pd.to_datetime(times, unit=unit)
    raise file.error("its times are not dates. Give --window a plain number, in their unit.")
