"""Edge lists in delimited files and worksheets, with the conventions of KONECT, SNAP and Gephi."""

import re

import numpy as np
import pyarrow as pa

from . import columns
from .elements import bad_weight
from .ends import read_ends
from .grid import Grid
from .headings import TIMES, key, words
from .margins import skip_units
from .names import matches
from .numbers import is_number
from .records import Options, Records
from .source import Source, counted, listing

TIME = "time"  # the edge attribute that holds the column named as the time


def konect_kind(source: Source) -> str | None:
    """Return sym, asym or bip from the first line of a KONECT file."""
    line = None if source.is_workbook else re.match(r"% *(sym|asym|bip)\s", source.text)
    return line[1] if line else None


def read_edge_list(grid: Grid, options: Options) -> Records:
    """Read an edge from each row. Columns that are not used become attributes of the edges."""
    if grid.width < 2:
        raise grid.error("an edge needs two names. Name what separates them with --delimiter.", 0)
    konect = konect_kind(grid.source)
    if not (grid.header or konect) and columns.starts_with_header(grid, options):
        grid.take_header()
    elif not konect and columns.caption_is_header(grid):
        grid.header = grid.caption
    time = None if options.time is None else grid.find(options.time, "--time")
    ends = columns.end_columns(grid, options, time)
    skip_units(grid, ends)
    if not (grid.header or konect or options.source):
        columns.check_even(grid)
    others = [i for i in range(grid.width) if i not in (*ends, time)]
    weight = _weight_column(grid, options, ends, others)
    if len({*ends, weight}) < 3 or time in ends:
        raise grid.source.error("--source, --target and the others must be different columns.")

    records = read_ends(grid, ends, options, prefixed=konect == "bip")
    if weight is not None:
        default = 1 if konect and options.missing_weight is None else options.missing_weight
        records.weights = _weights(grid, weight, default)
    sign = _apply_signs(grid, records, others) if options.weight is not None else None
    kind = _apply_direction(grid, records, others, konect)
    unused = [i for i in others if i not in (weight, sign, kind)]
    _describe(grid, ends, weight, sign, unused, options)
    kept = [i for i in others if i != kind and (i != weight or _has_own_name(grid, i))]
    data = {grid.unique_heading(i): grid.table[i] for i in kept}
    data |= {} if time is None else {TIME: grid.table[time]}
    records.edge_data = pa.table(data) if data else []
    whole = (records.u >= 0) & (records.v >= 0)
    return records if whole.all() else records.select(np.flatnonzero(whole))


def _weight_column(
    grid: Grid, options: Options, ends: tuple[int, int], others: list[int]
) -> int | None:
    if options.weight is not True:
        return None if options.weight is None else grid.find(options.weight, "--weight")
    if konect_kind(grid.source):
        return 2 if 2 in others else None
    if columns.has_headings(grid):
        return columns.weight_by_heading(grid, others)
    return columns.weight_by_place(grid, ends, others)


def _weights(grid: Grid, column: int, default: float | None) -> np.ndarray:
    weights = grid.numbers(column)
    missing = np.isnan(weights)
    if missing.any():
        if default is None and not grid.header and (weights[~missing] == 1).all():
            default = 1  # The graph is unweighted.
        if default is not None:
            rows = counted(int(missing.sum()), "row")
            grid.source.notes.append(f"Took the weight as {default:g} in {rows} without one.")
            weights = np.where(missing, default, weights)
    for row in np.flatnonzero(~np.isfinite(weights))[:1]:
        raise grid.error(bad_weight(grid.cell(row, column), f"in {grid.heading(column)}"), row)
    return weights


def _headed(grid: Grid, others: list[int], heading: str, pattern: str) -> int | None:
    """Return the column with this heading, if all its cells fit a pattern."""
    for i in others if grid.header else []:
        if (
            key(grid.header[i]) == heading
            and matches(grid.table[i], rf"(?i)^ *({pattern}) *$").all()
        ):
            return i
    return None


def _apply_signs(grid: Grid, records: Records, others: list[int]) -> int | None:
    """Give the weights the signs of a column headed sign, and return that column."""
    column = _headed(grid, others, "sign", r"[+-]?1(\.0)?|0(\.0)?|[+-]|positive|negative|pos|neg")
    if column is not None:
        signs = np.where(matches(grid.table[column], "(?i)-|neg"), -1.0, 1.0)
        signs[matches(grid.table[column], "^ *0")] = 0
        records.weights = signs if records.weights is None else signs * abs(records.weights)
    return column


def _apply_direction(
    grid: Grid, records: Records, others: list[int], konect: str | None
) -> int | None:
    """Set the direction that the file declares. Return Gephi's Type column, if that does so."""
    column = _headed(grid, others, "type", "(un)?directed|mutual")
    if column is not None:
        records.directed = matches(grid.table[column], "(?i)^ *directed")
    elif konect:
        records.directed = konect == "asym"
    elif grid.delimiter and re.match(r"# *Directed\b", grid.source.text):  # SNAP opens so.
        records.directed = True
    return column


def _has_own_name(grid: Grid, column: int) -> bool:
    return columns.has_headings(grid) and key(grid.header[column]) != "weight"


def _describe(
    grid: Grid,
    ends: tuple[int, int],
    weight: int | None,
    sign: int | None,
    unused: list[int],
    options: Options,
) -> None:
    """Note the use of each column, and warn if one that may hold the weights is not used."""
    if grid.width == 2 and not grid.header:
        return
    note = f"Edges join {grid.heading(ends[0])} and {grid.heading(ends[1])}"
    note += "" if sign is None else f", signed by {grid.heading(sign)}"
    note += ", unweighted." if weight is None else f", weighted by {grid.heading(weight)}."
    if unused:
        note += f" Not used: {listing(map(grid.heading, unused))}"
        note += " (see --weight)." if weight is None else "."
    overlooked = weight is None and options.weight is True
    overlooked = overlooked and any(_may_hold_weights(grid, i) for i in unused)
    (grid.source.caution if overlooked else grid.source.notes.append)(note)


def _may_hold_weights(grid: Grid, column: int) -> bool:
    cells = [row[column] for row in grid.head]
    is_index = column == 0 and grid.header[:1] == [""]
    if is_index or (TIMES | {"id", "index"}) & set(words(grid.heading(column))):
        return False
    return any(map(is_number, cells)) and not columns.are_times(cells)
