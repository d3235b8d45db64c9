"""The layout of an edge list: which row is its header, and which columns are ends and weights."""

import re
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .grid import Grid
from .headings import (
    NODES,
    SOURCES,
    TARGETS,
    TIMES,
    WEIGHTS,
    are_paired,
    end_among,
    key,
    weight_among,
    words,
)
from .numbers import DATE, is_name, is_number, is_word
from .records import Options
from .source import listing

_NOT_ENDS = {"", "id", "index", "edgeid", "row", "type", "label", "sign", "unnamed0"}
_ASK_HEADER = "Skip it with --header, or keep it with --no-header."
_ASK_ENDS = "Name the columns with --source and --target."


def has_headings(grid: Grid) -> bool:
    """Say whether the header has words, and does not merely number the columns."""
    return any(map(is_word, grid.header))


def starts_with_header(grid: Grid, options: Options) -> bool:
    """Tell a header from a first edge, or ask."""
    if grid.source.header is not None:
        return grid.source.header
    first, *below = grid.head
    if options.is_header(first) or grid.starts_with_numbering(exact=2):
        return True
    if len(first) > 2 and not first[0]:
        return True
    if len(below) >= 10 and str(len(grid) - 1) == next(filter(None, first[::-1])):
        raise grid.error(f"this may count the nodes and edges, or be an edge. {_ASK_HEADER}", 0)
    if not below or not any(map(is_word, first[:2])):
        return False
    if _has_words_over_numbers(grid, slice(2, None)) and weight_among(first[2:]):
        return True
    if _names_come_up_again(grid):
        return False
    if _has_words_over_numbers(grid, slice(None)):
        return True
    return not _is_like_an_edge(grid) and _names_ends(grid, options)


def caption_is_header(grid: Grid) -> bool:
    """Say whether the comment above the edges names their columns, as in ``# u v time``."""
    if grid.header or len(grid.caption) < 2:
        return False
    first, second, *rest = grid.caption
    return are_paired(first, second) or any(map(_describes_an_edge, rest))


def _has_words_over_numbers(grid: Grid, columns: slice) -> bool:
    return any(
        is_word(top) and any(cells) and not any(map(is_word, cells))
        for top, *cells in list(zip(*grid.head, strict=True))[columns]
    )


def _names_come_up_again(grid: Grid) -> bool:
    names, *below = (row[:2] for row in grid.head)
    if any(name in row for name in names for row in below):
        return True
    ends = (pc.ascii_trim_whitespace(column[1:]) for column in grid.table.columns[:2])
    return any(pc.any(pc.is_in(column, pa.array(names))).as_py() for column in ends)


def _is_like_an_edge(grid: Grid) -> bool:
    """Say whether row 1 has a weight, or names like those below it: user17 above user3."""
    first, *below = grid.head
    shapes = {re.sub(r"\d+", "0", name) for row in below for name in row[:2]}
    if all(re.sub(r"\d+", "0", name) in shapes for name in first[:2]):
        return True
    return len(first) > 2 and is_number(first[2]) and not re.fullmatch(r"(19|20)\d\d", first[2])


def _names_ends(grid: Grid, options: Options) -> bool:
    """Return True if row 1 names two ends, as node1 and node2 do. Otherwise ask."""
    names = grid.head[0][:2]
    held = [set(words(name)) for name in names]
    if are_paired(*names) or all(
        w & (SOURCES | TARGETS | NODES) and len(w - NODES) < 3 for w in held
    ):
        return True
    if grid.delimiter == " ":
        end_columns(grid, options, None)  # Names with spaces are the likelier cause.
    doubt = f"{listing(map(repr, names))} appear nowhere else, so this may be a header or an edge."
    raise grid.error(f"{doubt} {_ASK_HEADER}", 0)


def end_columns(grid: Grid, options: Options, time: int | None) -> tuple[int, int]:
    """Return the columns of the source and the target, or ask."""
    if options.source is not None and options.target is not None:
        return grid.find(options.source, "--source"), grid.find(options.target, "--target")
    if options.source is not None or options.target is not None:
        raise ValueError("Name both ends of an edge, with --source and --target.")
    free = [i for i in range(grid.width) if i != time]
    if grid.header[:1] == [""] and len(free) > 2:
        del free[0]  # This is pandas' index, or R's row names.
    ends = _ends_by_heading(grid, free) if has_headings(grid) else _ends_by_place(grid, free)
    if len(ends) != 2:
        headings = listing(map(grid.heading, range(grid.width)))
        raise grid.source.error(f"which of {headings} are an edge's ends? {_ASK_ENDS}")
    return ends[0], ends[1]


def _ends_by_heading(grid: Grid, free: list[int]) -> list[int]:
    sources, targets = end_among(grid.header, SOURCES), end_among(grid.header, TARGETS)
    if sources and targets and sources != targets:
        return sources + targets
    if len(free) == 2:
        return free
    free = [i for i in free if not _describes_an_edge(grid.header[i])]
    pairs = [[i, j] for i, j in pairwise(free) if j == i + 1]
    if paired := [[i, j] for i, j in pairs if are_paired(grid.header[i], grid.header[j])]:
        return paired[0] if paired[0][0] == free[0] else []
    texts = [i for i in free if any(is_name(row[i]) for row in grid.head)]
    if len(free) > 2:
        free = free[:2] if len(free) == 3 and not texts else texts
    return free if free in pairs else []


def _describes_an_edge(heading: str) -> bool:
    return key(heading) in _NOT_ENDS or bool(TIMES & set(words(heading)) or weight_among([heading]))


def _ends_by_place(grid: Grid, free: list[int]) -> list[int]:
    """Return the first two columns, unless the third holds names too, or the first times."""
    if len(free) <= 2:
        return free
    left, right, third = ([row[i] for row in grid.head] for i in free[:3])
    rest = list(filter(None, third))
    names = {*left, *right}
    remarks = grid.delimiter != " " and set(left) & set(right) and not names & set(rest)
    if (2 * sum(map(is_name, rest)) > len(rest) and not remarks) or are_times(left):
        row = next(i for i, cell in enumerate(third) if cell or not rest)
        quote = " Names with spaces need quotation marks." * (grid.delimiter == " ")
        raise grid.error(f"it is unclear which two cells are the edge. {_ASK_ENDS}{quote}", row)
    return free[:2]


def check_even(grid: Grid) -> None:
    """Refuse rows of different lengths: with no header, nothing says which cells have shifted."""
    if grid.width > 3 or any(is_name(row[-1]) for row in grid.head if grid.width > 2):
        extents = grid.extents()
        for row in np.flatnonzero(extents != np.bincount(extents).argmax())[:1]:
            raise grid.error(f"rows differ in length. Write one edge in each. {_ASK_ENDS}", row)


def are_times(cells: list[str]) -> bool:
    """Say whether all cells are dates, or Unix times from 1979 to 2065 in s, ms, us or ns."""
    unix = r"([3-9]\d{8}|[12]\d{9})(\d{3}){0,3}(\.\d+)?"
    compact = r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d(\d{4}|\d{6})?"
    pattern = re.compile(f"({DATE.pattern}).*|{unix}|{compact}")
    stated = [cell for cell in cells if cell not in ("", "0")]
    return bool(stated) and all(map(pattern.fullmatch, stated))


def weight_by_heading(grid: Grid, others: list[int]) -> int | None:
    """Return the one of the `others` whose heading names a weight, if there is one."""
    numeric = [i for i in others if any(is_number(row[i]) for row in grid.head)]
    eligible = [i for i in others if i in numeric or WEIGHTS & set(words(grid.header[i]))]
    names = weight_among(grid.header[i] for i in eligible)
    found = [i for i in eligible if grid.header[i] in names]
    if len(found) > 1:
        choices = listing(map(grid.heading, found))
        raise grid.source.error(
            f"{choices} could each be the weight. Choose with --weight, or --no-weight."
        )
    return found[0] if found else None


def weight_by_place(grid: Grid, ends: tuple[int, int], others: list[int]) -> int | None:
    """Return the column that follows the ends, if it holds numbers that are not times."""
    column = next((i for i in others if i > max(ends)), None)
    if column is None or ends[1] != ends[0] + 1 or any(0 < i < ends[0] for i in others):
        return None
    if 0 in others and not grid.header:
        return None
    cells = list(filter(None, (row[column] for row in grid.head)))
    if cells and (not any(map(is_number, cells)) or are_times(cells)):
        return None
    values = grid.numbers(column)
    if len(values) > 2 and np.isfinite(values).all() and (values == np.floor(values)).all():
        years = values.min() >= 1800 and values.max() <= 2100
        steps = np.diff(values)
        if years or (steps.min() >= 0 and np.count_nonzero(steps) >= 20):
            name = grid.header[column] if grid.header else column + grid.offset + 1
            raise grid.error(
                f"column {name} may hold times rather than weights. Say which with --weight "
                f"{name} or --no-weight.",
                0,
            )
    return column
