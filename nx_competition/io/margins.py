"""Find the table in a file: pass over blank rows, comments, titles, units and totals."""

import re
from collections import Counter
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .delimited import LAYOUT_ROWS, split_text, take_rows
from .grid import Grid, extent, filled
from .names import matches
from .numbers import is_name, is_number, is_word
from .source import Source, counted, listing

IsHeader = Callable[[list[str]], bool]

_MOST_TITLES = 30
_MOST_FOOTERS = 10
_TOTAL = r"(grand )?(totals?|sum|summe|gesamt|totale|mean|average|median|minimum|maximum):?"


def read_grid(source: Source, is_header: IsHeader) -> Grid:
    """Read the table of a text file or a workbook. `is_header` knows its header by the words."""
    if source.is_workbook:
        from .worksheet import read_worksheet

        grid = Grid(source, read_worksheet(source, is_header), None)
    else:
        grid = Grid(source, *split_text(source, source.text, source.delimiter))
    grid.drop(blank_rows(grid))
    if grid.delimiter:
        _skip_comments(grid)
    if not len(grid):
        raise source.error("holds no data. Check that it is the right file.")
    if titles := _count_titles(grid, is_header):
        title = " ".join(filter(None, grid.head[0]))[:60]
        tell = source.notes.append if is_header(grid.head[titles]) else source.caution
        tell(f"Skipped {counted(titles, 'title row')}: {title!r}.")
        grid.drop(range(titles))
    _skip_footers(grid)
    grid.trim()
    if extent(grid.caption) != grid.width or source.header is not None:
        grid.caption = []
    grid.caption = grid.caption[: grid.width]
    if grid.caption and is_header(grid.caption) and not is_header(grid.head[0]):
        grid.header = grid.caption
    return grid


def _starting_low(grid: Grid) -> np.ndarray:
    """Return the rows whose first cell may be blank or start with # or %. This test is quick."""
    return np.flatnonzero(pc.less(grid.table[0], "&").to_numpy())


def blank_rows(grid: Grid) -> np.ndarray:
    """Return the positions of the rows without any text."""
    rows = _starting_low(grid)
    for column in grid.table.columns:
        if len(rows):
            rows = rows[~filled(column.take(rows))]
    return rows


def _skip_comments(grid: Grid) -> None:
    """Drop the rows that start with # or %, unless they look like the others."""
    low = _starting_low(grid)
    marked = low[matches(grid.table[0].take(low), r"^\s*[#%]")] if len(low) else low
    if not len(marked):
        return
    unmarked = np.setdiff1d(np.arange(min(len(grid), len(marked) + LAYOUT_ROWS)), marked)
    plain = grid.rows(unmarked[:LAYOUT_ROWS])
    suspects = Grid(grid.source, take_rows(grid.table, marked), grid.delimiter)
    extents = suspects.extents()
    fits = (extents > 1) & (np.isin(extents, list(map(extent, plain))) if plain else True)
    if grid.delimiter == " ":
        fits &= ~matches(suspects.table[0], "^[#%]+$")
    inside = marked > unmarked.min(initial=len(grid))
    is_data = fits & _like_data(suspects, plain, grid, inside) if fits.any() else fits
    comments = marked[~is_data]
    opening = int(np.count_nonzero(comments == np.arange(len(comments))))
    if 0 < opening < len(grid):
        (caption,) = grid.rows([opening - 1])
        grid.caption = caption[1:] if grid.delimiter == " " and len(caption[0]) == 1 else caption
    if len(doubtful := marked[fits & inside & ~is_data]):
        rows = listing(grid.lines[doubtful], 4)
        grid.source.caution(f"Skipped as comments the rows that start with # or %: {rows}.")
    elif len(comments):
        grid.source.notes.append(f"Skipped {counted(len(comments), 'comment line')}.")
    grid.drop(comments)


def _like_data(
    suspects: Grid, plain: list[list[str]], grid: Grid, inside: np.ndarray
) -> np.ndarray:
    """Say which marked rows are like the `plain` ones. Those `inside` come after one of them."""
    first, second = suspects.table.columns[:2]
    columns = zip(*(plain[1:] or plain), strict=True)
    numeric = [i for i, cells in enumerate(columns) if any(cells) and not any(map(is_word, cells))]
    alike = np.ones(len(suspects), bool)
    for i in filter(None, numeric):
        alike &= ~matches(suspects.table[i], r"^\s*\pL{3}|^\pL+$")
    if numeric[:2] == [0, 1]:  # Among numbers, #4 is a row that was commented out.
        return alike & inside & matches(first, r"^#\pL") & (grid.delimiter != " ")
    if any(numeric):
        return alike
    # "# 1 Fan" is a name if the other name comes up again, or does not read on as prose does.
    ends = pa.chunked_array(grid.table[0].chunks + grid.table[1].chunks)
    names, counts = pc.value_counts(pc.ascii_trim_whitespace(ends)).flatten()
    recurs = pc.is_in(pc.ascii_trim_whitespace(second), names.filter(pc.greater(counts, 1)))
    remark = matches(first, r"^\s*[#%]([\s#%]|$)") & (~inside | matches(second, "^ "))
    return recurs.to_numpy() | ~remark


def _come_up_again(above: list[list[str]], below: list[list[str]]) -> bool:
    names = {cell for cells in below for cell in cells[:2]}
    return any(cell in names and is_word(cell) for cells in above for cell in cells)


def _count_titles(grid: Grid, is_header: IsHeader) -> int:
    """Count the rows above the table. Rows whose names come up again below are data."""
    rows = grid.head
    usual = Counter(map(extent, reversed(rows))).most_common(1)[0][0]
    sizes = [sum(map(bool, cells)) for cells in rows]
    top = 0
    for i, cells in enumerate(rows[: min(_MOST_TITLES, len(rows) - 1)]):
        follows_gap = i > 0 and grid.lines[i] > grid.lines[i - 1] + 1
        stands_out = follows_gap or sizes[i] > max(sizes[:i], default=usual)
        over_numbers = not any(map(is_number, cells)) and any(map(is_number, rows[i + 1]))
        heads = is_header(cells) or (stands_out and over_numbers and extent(cells) == usual)
        if heads and grid.source.header is not False and not _come_up_again(rows[:i], rows[i:]):
            return i
        if not any(map(is_word, cells)):
            break
        lone = sizes[i] == 1 and usual > (1 if cells[0] else 2)
        prose = grid.delimiter == " " and extent(cells) > usual and all(map(is_word, cells[2:3]))
        set_apart = grid.lines[i + 1] > grid.lines[i] + 1
        set_apart &= usual not in map(extent, rows[: i + 1])
        unlike = set_apart or (i == top and (lone or prose))
        if unlike and not _come_up_again(rows[: i + 1], rows[i + 1 :]):
            top = i + 1
    return top


def _skip_footers(grid: Grid) -> None:
    """Drop the last rows that hold totals or a remark."""
    labels: list[str] = []
    last = range(len(grid) - 1, max(len(grid) - _MOST_FOOTERS, 1), -1)
    for cells in grid.rows(last):
        label, *rest = filter(None, cells) if any(cells) else [""]
        total = re.fullmatch(_TOTAL, label, re.IGNORECASE) and not any(map(is_word, rest))
        remark = not rest and extent(grid.head[1]) > 1 and re.search(r"^\W\W|: |\w \w+ \w", label)
        if not (total or remark) or _count(grid, label) > 1 + (label in labels):
            break
        labels.append(label)
    if labels:
        skipped = listing(repr(label[:40]) for label in reversed(labels))
        grid.source.caution(f"Skipped {counted(len(labels), 'row')} below the table: {skipped}.")
        grid.drop(last[: len(labels)])


def _count(grid: Grid, text: str) -> int:
    same = (pc.equal(pc.ascii_trim_whitespace(column), text) for column in grid.table.columns)
    return sum(pc.sum(mask).as_py() or 0 for mask in same)


def skip_units(grid: Grid, names: tuple[int, ...] = ()) -> None:
    """Pass over a second header row: one with words over the numbers, and no number.

    The columns of `names` may hold a word above numbers, as any other name.
    """
    if not grid.header or len(grid) < 3:
        return
    first, *below = grid.head[:21]
    numeric = [any(cells) and not any(map(is_name, cells)) for cells in zip(*below, strict=True)]
    pairs = [(cell, numeric[i] and i not in names) for i, cell in enumerate(first)]
    units = sum(is_name(cell) for cell, over_numbers in pairs if over_numbers)
    named = any(cell for cell, over_numbers in pairs if not over_numbers)
    unitless = set(first) == {"", "-"}
    if unitless or (units > named and not any(map(is_number, first))):
        grid.source.caution(f"Skipped a second header row: {listing(filter(None, first), 3)}.")
        grid.drop([0])
