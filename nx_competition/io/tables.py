"""Tables to cluster: which columns are measurements, and what stands in for empty cells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .grid import Grid
from .names import key, words
from .numbers import is_number, is_word
from .source import PathLike, Source, counted, listing

_NAMES = {"id", "index", "name", "row", "no", "nr", "key", "unnamed0"}
_ANSWERS = {"label", "labels", "class", "target", "cluster", "community", "group", "species"}


@dataclass
class Table:
    """Rows ready to cluster.

    Attributes
    ----------
    names : list of str
        Each row's name, or its number from 1.
    columns : list of str
        The headings of `values`.
    values : numpy.ndarray
        (rows x columns) floats, not scaled, with each column's median in its empty cells.
    notes : list of str
        Which columns were used and left out, and what was filled in.
    """

    names: list[str]
    columns: list[str]
    values: np.ndarray
    notes: list[str]


def read_table(
    path: PathLike,
    *,
    columns: Sequence[str] = (),
    ignore: Sequence[str] = (),
    names: str | None = None,
    **options: Any,
) -> Table:
    """Read the numeric columns of a delimited or .xlsx file.

    `columns` are the only ones to use, `ignore` are left out, and `names` names the rows; each is
    a heading or a number from 1. The other options are those of `read_graph`.
    """
    source = Source.at(path, **options)
    grid = Grid(source, lambda cells: False)
    _find_header(grid)
    if len(grid) < 2:
        raise source.error("has one row of data. Clustering needs two or more.")
    chosen = [grid.find(column, "--columns") for column in columns]
    ignored = {grid.find(column, "--ignore") for column in ignore}
    named = _name_column(grid, chosen) if names is None else grid.find(names, "--names")

    used: dict[int, np.ndarray] = {}
    left_out: dict[str, list[str]] = {}
    for column in chosen or range(grid.width):
        reason = "as asked" if column in ignored else "row names" if column == named else None
        reason = reason or (None if chosen else _why_no_measure(grid, column))
        values = np.zeros(0) if reason else grid.numbers(column)
        reason = reason or (None if chosen else _why_useless(values))
        if reason:
            if reason != "empty" or (grid.header and grid.header[column]):
                left_out.setdefault(reason, []).append(grid.heading(column))
        elif np.isinf(values).any() or np.isnan(values).all():
            row = int(np.argmax(np.isinf(values)))
            raise grid.error(
                f"{grid.cell(row, column)!r} in {grid.heading(column)} is not a number. Correct "
                "or empty the cell, or leave the column out with --ignore.",
                row,
            )
        else:
            used[column] = values
    omitted = "; ".join(f"{listing(these)} ({why})" for why, these in left_out.items())
    if not used:
        raise source.error(
            f"has no column of measurements, only {omitted}. Name some with --columns, "
            "or check --delimiter."
        )
    headings = [grid.heading(column) for column in used]
    source.notes.append(f"Used {counted(len(used), 'column')}: {listing(headings, 20)}.")
    if left_out:
        source.notes.append(f"Left out: {omitted}.")
    table = np.column_stack(list(used.values()))
    rows, blank = np.array(_names(grid, named), object), np.isnan(table).all(axis=1)
    if blank.any():
        skipped = counted(int(blank.sum()), "row")
        source.notes.append(f"Skipped {skipped} with no measurement: {listing(rows[blank], 4)}.")
        rows, table = rows[~blank], table[~blank]
    if (empty := np.isnan(table)).any():
        where = listing(h for h, gaps in zip(headings, empty.any(axis=0), strict=True) if gaps)
        source.notes.append(
            f"Filled {counted(int(empty.sum()), 'empty cell')} with the column's median: {where}."
        )
        table = np.where(empty, np.nanmedian(table, axis=0), table)
    return Table(rows.tolist(), headings, table, source.notes)


def _words_over_numbers(grid: Grid) -> list[bool]:
    """For each column of numbers, say whether its first cell is a word instead."""
    return [
        is_word(top)
        for top, *cells in zip(*grid.head[:30], strict=True)
        if top and sum(map(is_number, cells)) > sum(map(is_word, cells))
    ]


def _find_header(grid: Grid) -> None:
    if grid.source.header is None:
        first, tops = grid.head[0], _words_over_numbers(grid)
        numbers = [int(cell) for cell in first if cell.isdecimal()]
        steps = set(np.diff(numbers).tolist())  # years, or pandas' 0, 1, 2
        series = len(numbers) >= max(len(tops), 3) and len(steps) == 1 and min(steps) > 0
        series = series or grid.starts_with_numbering(exact=grid.width)
        if not (any(tops) or not tops or series):
            return
        if tops and not any(tops) and first[0] and not is_word(first[0]) and numbers[0] != 0:
            raise grid.error("this may be a header or data. Use --header or --no-header.", 0)
    elif not grid.source.header:
        return
    grid.take_header()
    grid.skip_units()


def _is_identifier(grid: Grid, column: int) -> bool:
    heading = grid.header[column] if grid.header else "?"
    cells = [row[column] for row in grid.head]
    if key(heading) in _NAMES or words(heading)[-1:] == ["id"] or not (heading or column):
        return any(cells)
    counts = [[str(i + start) for i in range(len(cells))] for start in (0, 1)]
    return column == 0 and grid.width > 2 and len(cells) > 4 and cells in counts


def _names(grid: Grid, column: int | None) -> list[str]:
    """Return each row's name, or its number where it has none."""
    names = [""] * len(grid) if column is None else grid.texts(column)
    return [name or str(number) for number, name in enumerate(names, 1)]


def _name_column(grid: Grid, chosen: list[int]) -> int | None:
    """Return a column that tells all rows apart: one of identifiers, or else one of text."""
    free = [column for column in range(grid.width) if column not in chosen]
    identifiers = [column for column in free if _is_identifier(grid, column)]
    for column in identifiers + [column for column in free if _is_text(grid, column)]:
        if any(row[column] for row in grid.head) and len(set(_names(grid, column))) == len(grid):
            return column
    return None


def _is_text(grid: Grid, column: int) -> bool:
    cells = [row[column] for row in grid.head[:40]]
    return sum(map(is_word, cells)) > sum(map(is_number, cells))


def _why_no_measure(grid: Grid, column: int) -> str | None:
    heading = grid.header[column] if grid.header else ""
    if _is_text(grid, column):
        return "text"
    if key(heading) in _ANSWERS:
        return "looks like known groups"
    if _is_identifier(grid, column):
        return "identifiers"
    if {"timestamp", "date", "datetime"} & set(words(heading)):
        return "dates"
    return "codes" if any(re.fullmatch(r"0\d{3,}", row[column]) for row in grid.head) else None


def _why_useless(values: np.ndarray) -> str | None:
    filled = values[~np.isnan(values)]
    if not len(filled):
        return "empty"
    if 2 * np.isinf(filled).sum() > len(filled):
        return "text"
    return "constant" if filled.min() == filled.max() else None
