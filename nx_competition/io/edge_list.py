"""Edge lists: tell a header from an edge, the ends from other columns, and a weight from a time."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..threads import in_threads
from .grid import Grid, is_numbering
from .names import key, tidy, warn_of_lookalikes, words
from .numbers import is_number, is_word
from .source import Source, counted, listing

_SOURCES = {"source", "from", "src", "sender", "origin", "ego", "citing", "quelle", "von", "origen"}
_TARGETS = {"target", "to", "dst", "dest", "destination", "tgt", "recipient", "receiver", "alter"}
_TARGETS |= {"cited", "ziel", "nach", "destino", "cible"}
_ENDS = {"node", "vertex", "id", "name", "u", "v", "i", "j", "head", "tail", "start", "end"}
_WEIGHTS = [  # in order of preference
    {"weight", "weights", "gewicht", "poids", "peso"},
    {"w", "wt", "strength", "count", "frequency", "freq", "value", "score", "similarity", "n"},
]
_TIMES = {"time", "timestamp", "date", "datetime", "year", "t", "ts"}
_NOT_ENDS = {"", "id", "index", "edgeid", "row", "type", "label", "unnamed0"}
_DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{1,2}:\d\d")
_YEAR = re.compile(r"(19|20)\d\d")
_ASK_HEADER = "Skip it with --header, or keep it with --no-header."

Column = str | int | None


class Edges(NamedTuple):
    """What every reader returns: names, and edges as positions among them."""

    nodes: list[str]
    u: Any
    v: Any
    weights: Any = None
    attributes: dict[str, dict[str, Any]] | None = None


def weight_among(headings: Iterable[str]) -> list[str]:
    """Return the headings that best name a weight: none, one, or several that do so equally."""
    timeless = [heading for heading in headings if not _TIMES & set(words(heading))]
    for names in _WEIGHTS:
        for found in (
            [heading for heading in timeless if key(heading) in names],
            [h for h in timeless if names & {word for word in words(h) if len(word) > 2}],
        ):
            if found:
                return found
    return []


def konect_kind(source: Source) -> str:
    """Return the first line of a KONECT file, such as ``% bip unweighted``, or nothing."""
    line = None if source.is_workbook else re.match(r"% *(sym|asym|bip) .*", source.text)
    return line[0] if line else ""


def _with_word(cells: list[str], vocabulary: set[str]) -> list[int]:
    found = [i for i, cell in enumerate(cells) if key(cell) in vocabulary]
    return found or [
        i
        for i, cell in enumerate(cells)
        if vocabulary & set(words(cell)) and not (_TIMES | _WEIGHTS[0]) & set(words(cell))
    ]


def is_header(cells: list[str], named: Iterable[Column] = ()) -> bool:
    """Say whether a row is a header beyond doubt: it has both ends, or the columns `named`."""
    keys = set(map(key, cells))
    wanted = {key(name) for name in named if isinstance(name, str) and not name.isdecimal()}
    if wanted:
        return wanted <= keys
    keys = {re.sub(r"(node)?(id|name)?$", "", k, count=1) for k in keys}
    return bool(keys & _SOURCES and keys & _TARGETS)


def read_edges(grid: Grid, source: Column, target: Column, weight: Column | bool) -> Edges:
    """Read an edge list. `weight` is a column, True to find one, or None for none."""
    if grid.width < 2:
        raise grid.error("an edge needs two names. Name what separates them with --delimiter.", 0)
    if not grid.header and _starts_with_header(grid, (source, target, weight)):
        grid.take_header()
    grid.skip_units()
    ends = _end_columns(grid, source, target)
    if weight is True:
        column = _weight_column(grid, ends)
    else:
        column = None if weight is None else grid.find(weight, "--weight")
    if len({*ends, column}) < 3:
        raise grid.source.error("--source, --target and --weight must be different columns.")
    _describe(grid, ends, column)

    sides = [grid.columns[end] for end in ends]
    if "bip" in konect_kind(grid.source):
        grid.source.notes.append("Both sides count from 1, so they are named L1, ... and R1, ...")
        sides = [pc.binary_join_element_wise(p, s, "") for p, s in zip("LR", sides, strict=True)]
    names, u, v = _number_nodes(*sides)
    warn_of_lookalikes(grid.source, names)
    nodes = names.to_pylist()
    if "" in nodes:
        raise grid.error(
            "an edge lacks one of its two names. Complete or remove the row; for a node without "
            "edges, write its name twice.",
            int(np.argmax((u == nodes.index("")) | (v == nodes.index("")))),
        )
    if is_header(grid.header) and all(grid.header[end] in nodes for end in ends):
        first, second = (nodes.index(grid.header[end]) for end in ends)
        if (again := (u == first) & (v == second)).any():
            raise grid.error("the header is repeated. Remove this row.", int(np.argmax(again)))
    if column is None:
        return Edges(nodes, u, v)
    weights = grid.numbers(column)
    check_weights(grid, column, weights)
    if empty := int(np.isnan(weights).sum()):
        grid.source.notes.append(f"Took the weight as 1 in {counted(empty, 'row')} without one.")
    return Edges(nodes, u, v, np.nan_to_num(weights, nan=1))


def check_weights(grid: Grid, column: int, weights: np.ndarray) -> None:
    """Refuse a column with a negative weight, or one that is no number."""
    if (bad := (weights < 0) | np.isinf(weights)).any():
        row = int(np.argmax(bad))
        raise grid.error(bad_weight(f"{grid.cell(row, column)!r} in {grid.heading(column)}"), row)


def bad_weight(which: str) -> str:
    return f"the weight {which} is not a number from 0 up. Correct it, or use --no-weight."


def _starts_with_header(grid: Grid, named: tuple[Column, ...]) -> bool:
    if grid.source.header is not None:
        return grid.source.header
    first, *below = grid.head
    if is_header(first, named) or weight_among(first[2:]) or (not first[0] and len(first) > 2):
        return True
    if grid.starts_with_numbering(exact=2):
        return True
    names = first[:2]
    if len(below) >= 10 and str(len(grid) - 1) == next(filter(None, first[::-1])):
        raise grid.error(f"this may count the nodes and edges, or be an edge. {_ASK_HEADER}", 0)
    if not any(map(is_word, names)) or not below:
        return False
    if any(pc.any(pc.is_in(c[1:], pa.array(names))).as_py() for c in grid.columns[:2]):
        return False
    if any(name in row[:2] for name in names for row in below):  # the same, but for spaces
        return False
    for heading, *cells in zip(first, *below, strict=True):
        if is_word(heading) and any(cells) and not any(map(is_word, cells)):
            return True
    shapes = {re.sub(r"\d+", "0", name) for row in below for name in row[:2]}
    if all(re.sub(r"\d+", "0", name) in shapes for name in names):  # user17 among user3, user8
        return False
    if len(first) > 2 and is_number(first[2]) and not _YEAR.fullmatch(first[2]):  # not a title
        return False
    a, b = (words(name) for name in names)
    paired = len(a) > 1 and a[:-1] == b[:-1] and a[-1] + b[-1] in ("12", "ab", "01", "xy")
    if paired or all(
        set(name) & (_SOURCES | _TARGETS | _ENDS) and len(set(name) - _ENDS) < 3 for name in (a, b)
    ):
        return True
    if grid.delimiter == " ":
        _end_columns(grid, *named[:2])  # names with spaces are the likelier cause
    doubt = f"{listing(map(repr, names))} appear nowhere else, so this may be a header or an edge."
    raise grid.error(f"{doubt} {_ASK_HEADER}", 0)


def _end_columns(grid: Grid, source: Column, target: Column) -> tuple[int, int]:
    if source is not None and target is not None:
        return grid.find(source, "--source"), grid.find(target, "--target")
    if source is not None or target is not None:
        raise ValueError("Name both ends of an edge, with --source and --target.")
    head, ask = grid.head, "Name the columns with --source and --target."
    if not grid.header:
        rest = [cell for row in head for cell in row[2:3] if cell]
        wordy = sum(map(_is_name, rest))
        left, right = ({row[end] for row in head} for end in (0, 1))
        remarks = grid.delimiter != " " and left & right and not (left | right) & set(rest)
        unclear = 2 * wordy > len(rest) and not remarks
        if grid.width > 2 and (unclear or _all_times([row[0] for row in head])):
            row = next(i for i, cells in enumerate(head) if any(cells[2:]))
            quote = " Names with spaces need quotation marks." * (grid.delimiter == " ")
            raise grid.error(f"it is unclear which two cells are the edge. {ask}{quote}", row)
        if grid.width > 3 and (uneven := grid.ragged_row()) is not None:
            raise grid.error(f"rows differ in length. Write one edge in each. {ask}", uneven)
        return 0, 1
    sources, targets = _with_word(grid.header, _SOURCES), _with_word(grid.header, _TARGETS)
    if sources and targets and sources[0] != targets[0]:
        return sources[0], targets[0]
    if grid.width == 2:
        return 0, 1
    free = [
        i
        for i, heading in enumerate(grid.header)
        if key(heading) not in _NOT_ENDS
        and not _TIMES & set(words(heading))
        and not weight_among([heading])
    ]
    if len(free) > 2:
        named = [i for i in free if any(is_word(row[i]) for row in head)]
        stems = [words(grid.header[i])[:-1] for i in free[:2]]
        by_place = (  # as without a header
            is_numbering(grid.header)
            and not any(_is_name(row[free[2]]) for row in head)
            and not _all_times([row[free[0]] for row in head])
        )
        if len(named) == 2 and not by_place:
            free = named
        elif by_place or (stems[0] and stems[0] == stems[1]) or (len(free) == 3 and not named):
            free = free[:2]
    if len(free) != 2 or free[1] != free[0] + 1:
        raise grid.source.error(
            f"which of {listing(filter(None, grid.header))} are an edge's ends? {ask}"
        )
    return free[0], free[1]


def _is_name(cell: str) -> bool:
    return is_word(cell) and not _DATE.match(cell)


def _all_times(cells: list[str]) -> bool:
    """Say whether all cells are dates, or Unix times from 1979 to 2065 in s, ms, us or ns."""
    unix = r"([3-9]\d{8}|[12]\d{9})(\d{3}){0,3}(\.\d+)?"
    compact = r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d(\d{4}|\d{6})?"
    pattern = re.compile(f"({_DATE.pattern}).*|{unix}|{compact}")
    stated = [cell for cell in cells if cell not in ("", "0")]
    return bool(stated) and all(map(pattern.fullmatch, stated))


def _weight_column(grid: Grid, ends: tuple[int, int]) -> int | None:
    others = [i for i in range(grid.width) if i not in ends]
    if grid.header and not is_numbering(grid.header):
        found = weight_among(grid.header[i] for i in others)
        if len(found) > 1:
            raise grid.source.error(
                f"{listing(found)} could each be the weight. Choose with --weight, or --no-weight."
            )
        if not found:
            return None
        column = grid.header.index(found[0])
        sure = _WEIGHTS[0] & set(words(found[0]))
        return column if sure or any(is_number(row[column]) for row in grid.head) else None
    column = 3 if grid.header[:1] == [""] else 2  # the third, not counting an index
    third = [row[column] for row in grid.head if column in others]
    if ends != (column - 2, column - 1):
        return None
    if not any(map(is_number, third)) or _all_times(third):
        return None
    values = grid.numbers(column)
    if len(values) > 2 and np.isfinite(values).all() and (values == np.floor(values)).all():
        years = values.min() >= 1800 and values.max() <= 2100
        rising = (np.diff(values) >= 0).all() and np.count_nonzero(np.diff(values)) >= 20
        if (years or rising) and "weighted" not in konect_kind(grid.source):
            name = grid.header[column] if grid.header else 3
            raise grid.error(
                f"column {name} may hold times rather than weights. Say which with --weight "
                f"{name} or --no-weight.",
                0,
            )
    return column


def _describe(grid: Grid, ends: tuple[int, int], column: int | None) -> None:
    if grid.width == 2 and not grid.header:
        return
    note = f"Edges join {grid.heading(ends[0])} and {grid.heading(ends[1])}"
    note += ", unweighted." if column is None else f", weighted by {grid.heading(column)}."
    if unused := [grid.heading(i) for i in range(grid.width) if i not in (*ends, column)]:
        note += f" Not used: {listing(unused)}" + " (see --weight)" * (column is None) + "."
    grid.source.notes.append(note)


def _number_nodes(
    sources: pa.ChunkedArray, targets: pa.ChunkedArray
) -> tuple[pa.Array, np.ndarray, np.ndarray]:
    """Number the names in order of first appearance, row by row, as NetworkX would."""
    coded = in_threads(lambda c: c.dictionary_encode().combine_chunks(), [sources, targets])
    merged = tidy(pa.concat_arrays([column.dictionary for column in coded])).dictionary_encode()
    tables = np.split(merged.indices.to_numpy(), [len(coded[0].dictionary)])
    codes = [column.indices.to_numpy() for column in coded]
    first = np.full(len(merged.dictionary), 2 * len(sources))
    for side, (table, code) in enumerate(zip(tables, codes, strict=True)):
        # Arrow's codes count up, so a name is new where their running maximum rises.
        rows = np.flatnonzero(np.diff(np.maximum.accumulate(code), prepend=-1))
        np.minimum.at(first, table, 2 * rows + side)
    order = np.argsort(first)
    position = np.empty(len(order), np.int32)
    position[order] = np.arange(len(order))
    u, v = (position[table][code] for table, code in zip(tables, codes, strict=True))
    return merged.dictionary.take(order), u, v
