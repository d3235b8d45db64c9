"""Tables to cluster: which columns are measurements or categories, and what fills empty cells."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .grid import Grid
from .headings import key, words
from .margins import read_grid, skip_units
from .numbers import DATE, is_missing, is_number, is_word, to_number
from .source import PathLike, Source, counted, listing

MOST_CATEGORIES = 30

_NAMES = {"id", "name", "uuid", "unnamed0"}
_SERIALS = {"no", "nr", "num", "number", "index", "key", "row"}
_CODES = {"id", "code", "zip", "zipcode", "postcode", "plz", "phone", "telephone", "fax"}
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
    categories : dict
        For each column of a few distinct texts, an array of them, with "" in its empty cells.
    notes : list of str
        Which columns were used and left out, and what was filled in.
    grid, rows
        All cells of the file's table, and the positions in it of the rows that are kept.
    """

    names: list[str]
    columns: list[str]
    values: np.ndarray
    categories: dict[str, np.ndarray]
    notes: list[str]
    grid: Grid
    rows: np.ndarray


def read_table(
    path: PathLike,
    *,
    columns: Sequence[str] = (),
    ignore: Sequence[str] = (),
    names: str | None = None,
    **options: Any,
) -> Table:
    """Read the measurements and the categories of a delimited or .xlsx file.

    `columns` are the only ones to use, `ignore` are left out, and `names` names the rows; each is
    a heading or a number from 1. The other options are those of `read_graph`.
    """
    source = Source.at(path, **options)
    grid = read_grid(source, lambda cells: False)
    _find_header(grid)
    if len(grid) < 2:
        raise source.error("has one row of data. Clustering needs two or more.")
    chosen = [grid.find(column, "--columns") for column in columns]
    named = _name_column(grid, chosen) if names is None else grid.find(names, "--names")
    unwanted = {named: "row names"} | {grid.find(name, "--ignore"): "as asked" for name in ignore}
    measures, categories = _read_columns(grid, chosen, unwanted)

    values = np.column_stack([np.zeros((len(grid), 0)), *measures.values()])
    row_names = np.array(_names(grid, named), object)
    blank = np.isnan(values).all(axis=1)
    if not measures:
        blank = np.all([cells == "" for cells in categories.values()], axis=0)
    if blank.any():
        skipped = counted(int(blank.sum()), "row")
        source.caution(f"Skipped {skipped} with no measurement: {listing(row_names[blank], 4)}.")
    rows = np.flatnonzero(~blank)
    values = _filled_in(source, values[rows], list(measures))
    categories = {heading: cells[rows] for heading, cells in categories.items()}
    kept_names = row_names[rows].tolist()
    return Table(kept_names, list(measures), values, categories, source.finish(), grid, rows)


def _read_columns(
    grid: Grid, chosen: list[int], unwanted: dict[int | None, str]
) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """Return the measurements and the categories by heading, and note the use of each column."""
    measures: dict[str, np.ndarray] = {}
    categories: dict[str, np.ndarray] = {}
    left_out: dict[str, list[str]] = {}
    for column in chosen or range(grid.width):
        heading = grid.unique_heading(column)
        outcome: Any = unwanted.get(column) or (None if chosen else _why_no_feature(grid, column))
        read = _categories if _is_text(grid, column) else _measurements
        outcome = outcome or read(grid, column, bool(chosen))
        if isinstance(outcome, str):
            left_out.setdefault(outcome, []).append(heading)
        else:
            (categories if read is _categories else measures)[heading] = outcome
    omitted = "; ".join(f"{', '.join(these)} ({why})" for why, these in left_out.items())
    if not (measures or categories):
        raise grid.source.error(
            f"has no column of measurements or categories, only {omitted[:200]}. Name some with "
            "--columns, or check --delimiter."
        )
    for used, kind in (measures, "column"), (categories, "category column"):
        if used:
            grid.source.notes.append(f"Used {counted(len(used), kind)}: {', '.join(used)}.")
    if left_out:
        grid.source.notes.append(f"Left out: {omitted}.")
    return measures, categories


def _measurements(grid: Grid, column: int, wanted: bool) -> np.ndarray | str:
    """Return a column of numbers, or the reason why it is of no use."""
    values = grid.numbers(column)
    stated = values[~np.isnan(values)]
    if not wanted and (not len(stated) or stated.min() == stated.max()):
        return "constant" if len(stated) else "empty"
    if np.isinf(values).any() or not len(stated):
        row = np.argmax(np.isinf(values))
        raise grid.error(
            f"{grid.cell(row, column)!r} in {grid.heading(column)} is not a number. Correct or "
            "empty the cell, or leave the column out with --ignore.",
            row,
        )
    return values


def _categories(grid: Grid, column: int, wanted: bool) -> np.ndarray | str:
    """Return a column of texts, each in its commonest spelling, or why it is of no use."""
    cells = grid.texts(column)
    counts = Counter(cells)
    folds = {cell: unicodedata.normalize("NFKC", cell).casefold().rstrip(".") for cell in counts}
    spelling: dict[str, str] = {}
    for cell, _ in counts.most_common():
        # None is often a real answer, and NA a region.
        if not is_missing(cell) or cell.casefold() in ("none", "na"):
            spelling.setdefault(folds[cell], cell)
    if len(spelling) > min(MOST_CATEGORIES, len(cells) / 3) and not wanted:
        return "text"
    if len(spelling) > 10 * MOST_CATEGORIES:
        raise grid.source.error(
            f"{grid.heading(column)} has {len(spelling):,} different texts, too many for a "
            "category. Leave it out of --columns."
        )
    if len(spelling) < 2 and all(cells) and not wanted:
        return "constant"
    return np.array([spelling.get(folds[cell], "") for cell in cells], object)


def _filled_in(source: Source, values: np.ndarray, headings: list[str]) -> np.ndarray:
    empty = np.isnan(values)
    if not empty.any():
        return values
    where = listing(np.array(headings)[empty.any(axis=0)])
    count = counted(int(empty.sum()), "empty cell")
    source.caution(f"Filled {count} with the column's median: {where}.")
    return np.where(empty, np.nanmedian(values, axis=0), values)


def _find_header(grid: Grid) -> None:
    if grid.source.header or (grid.source.header is None and _starts_with_header(grid)):
        grid.take_header()
        skip_units(grid)
    elif grid.source.header is None:
        grid.header = grid.caption


def _starts_with_header(grid: Grid) -> bool:
    """Tell a header from a row of data, or ask."""
    first = grid.head[0]
    numeric = [
        i
        for i, (top, *cells) in enumerate(zip(*grid.head[:30], strict=True))
        if top and sum(map(is_number, cells)) > sum(map(is_word, cells))
    ]
    if any(is_word(first[i]) for i in numeric) or grid.starts_with_numbering(exact=grid.width):
        return True
    if grid.caption or not numeric:
        return not grid.caption
    if not _is_series(grid, numeric):
        return False
    if first[0] == "0" or not is_number(first[0]):
        return True
    raise grid.error("this may be a header or data. Use --header or --no-header.", 0)


def _is_series(grid: Grid, numeric: list[int]) -> bool:
    """Say whether row 1 holds years or wavelengths: it rises evenly, or far from the data."""
    numbers = [[to_number(row[i].replace(",", "."), ".") for i in numeric] for row in grid.head]
    first, *below = np.array(numbers, float)
    steps = np.diff(first)
    if len(first) < 3 or not ((steps > 0).all() or (steps < 0).all()):
        return False
    low, high = np.fmin.reduce(below), np.fmax.reduce(below)
    outside = np.maximum(low - first, first - high)
    even = np.allclose(steps, steps[0]) and (first[0] == 0 or (outside > 0).any())
    return bool(even or (len(below) > 5 and (outside > high - low).all()))


def _is_text(grid: Grid, column: int) -> bool:
    cells = [row[column] for row in grid.head]
    if all(map(is_missing, cells)):
        cells = [cell for cell in grid.texts(column) if not is_missing(cell)][:50]
    return sum(map(is_word, cells)) > sum(map(is_number, cells))


def _is_identifier(grid: Grid, column: int) -> bool:
    """Say whether a column tells the rows apart by its heading, or by counting them."""
    heading = grid.header[column] if grid.header else "?"
    cells = [row[column] for row in grid.head]
    if not any(cells) or any(is_number(c) and re.search(r"[.,]\d*[1-9]", c) for c in cells):
        return False
    if key(heading) in _NAMES or words(heading)[-1:] == ["id"] or not (heading or column):
        return True
    if _SERIALS & set(words(heading)[-1:]) or heading == "#":
        return len(set(cells)) == len(cells)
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


def _why_no_feature(grid: Grid, column: int) -> str | None:
    """Return the reason why a column says nothing of what the rows are like, if there is one."""
    heading = grid.header[column] if grid.header else ""
    cells = list(filter(None, (row[column] for row in grid.head)))
    if key(heading) in _ANSWERS:
        return "looks like known groups"
    if _is_identifier(grid, column):
        return "identifiers"
    dated = cells and all(map(DATE.match, cells))
    if dated or {"timestamp", "date", "datetime"} & set(words(heading)):
        return "dates"
    whole = all(re.fullmatch(r"\+?\d+(\.0)?", cell) or is_missing(cell) for cell in cells)
    coded = whole and _CODES & set([word for word in words(heading) if word not in _SERIALS][-1:])
    return "codes" if coded or any(re.fullmatch(r"0\d{3,}", cell) for cell in cells) else None
