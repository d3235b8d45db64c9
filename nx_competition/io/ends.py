"""Turn the two columns of an edge list into numbered nodes."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..threads import in_threads
from .grid import Grid
from .headings import is_edge_header, name_two_kinds
from .names import NO_VALUE, ROUNDED, as_integers, matches, tidy, warn_of_lookalikes
from .records import Options, Records
from .source import counted

_ASK_MISSING = "Use --missing-name skip to leave out such edges"


def read_ends(grid: Grid, ends: tuple[int, int], options: Options, prefixed: bool) -> Records:
    """Return an edge for each row, with -1 for an end that is missing.

    If `prefixed`, the columns are two sides and their names start with L and R.
    """
    distinct, codes, first_rows = zip(
        *in_threads(_encode, [grid.table[i] for i in ends]), strict=True
    )
    count = len(distinct[0])
    # Each name is now checked once for each column that holds it, and not once for each row.
    names = tidy(pa.concat_arrays(distinct))
    arrival = np.r_[2 * first_rows[0], 2 * first_rows[1] + 1]
    for i in np.flatnonzero(matches(names, ROUNDED))[:1]:
        raise grid.error(
            f"{names[i]} is a long id that a spreadsheet has rounded, so different nodes may have "
            "become one. Export the data again, with the column as text.",
            arrival[i] // 2,
        )
    names = as_integers(names)
    names = _without_missing(grid, names, arrival, codes, options.missing_name)
    headings = [grid.header[end] for end in ends] if grid.header else ["", ""]
    _check_header_once(grid, names, headings, codes, count)
    two_mode = prefixed or _is_two_mode(grid, names[:count], names[count:], headings, options)
    if two_mode:
        prefixes = ["L", "R"] if prefixed else None
        names = _apart(grid, names[:count], names[count:], headings, prefixes)
    nodes, position = _number(names, arrival)
    warn_of_lookalikes(grid.source, nodes)
    records = Records(nodes.to_pylist(), position[:count][codes[0]], position[count:][codes[1]])
    if two_mode:
        records.side = np.isin(np.arange(len(nodes)), position[:count])
    return records


def _encode(column: pa.ChunkedArray) -> tuple[pa.Array, np.ndarray, np.ndarray]:
    """Return a column's distinct cells, each row's position among them, and their first rows."""
    if all(map(_are_plain_integers, (column[:100], column))):
        column = pc.cast(column, pa.int32())  # Numbers are hashed much faster than text.
    coded = column.dictionary_encode().combine_chunks()
    codes = coded.indices.to_numpy()
    highest = np.maximum.accumulate(codes)  # The codes count up in order of first use.
    first_rows = np.r_[0, np.flatnonzero(highest[1:] != highest[:-1]) + 1]
    return pc.cast(coded.dictionary, pa.string()), codes, first_rows


def _are_plain_integers(cells: pa.ChunkedArray) -> bool:
    """Say whether all cells are short whole numbers without a leading zero."""
    if not pc.all(pc.ascii_is_decimal(cells)).as_py():
        return False
    lengths = pc.binary_length(cells)
    padded = pc.and_(pc.starts_with(cells, "0"), pc.greater(lengths, 1))
    return pc.max(lengths).as_py() < 10 and not pc.any(padded).as_py()


def _number(names: pa.Array, arrival: np.ndarray) -> tuple[pa.Array, np.ndarray]:
    """Return the distinct names in order of `arrival`, and the position of each name, or -1."""
    order = np.argsort(arrival, kind="stable")
    distinct = names.take(order).dictionary_encode()
    position = np.empty(len(names), np.int32)
    position[order] = distinct.indices.fill_null(-1).to_numpy()
    return distinct.dictionary, position


def _without_missing(
    grid: Grid,
    names: pa.Array,
    arrival: np.ndarray,
    codes: Sequence[np.ndarray],
    choice: str | None,
) -> pa.Array:
    """Put nulls in place of empty names and of NA, if the user so chooses. Otherwise ask."""
    marks = pc.is_in(names, pa.array([""] + NO_VALUE * (choice != "keep")))
    if not pc.any(marks).as_py():
        return names
    missing = marks.to_numpy(zero_copy_only=False)
    rows = missing[codes[0]] | missing[codes[0].max() + 1 :][codes[1]]
    if choice == "skip":
        grid.source.notes.append(f"Left out {counted(int(rows.sum()), 'edge')} with a missing end.")
        return pc.if_else(marks, None, names)
    found = dict(zip(names.filter(marks).to_pylist(), arrival[missing] // 2, strict=True))
    if "" in found:
        raise grid.error(f"an edge lacks one of its two names. {_ASK_MISSING}.", found[""])
    if matches(names, "^[A-Z]{2}$").all():  # Among such codes, NA is Namibia or North America.
        return names
    name = min(found, key=found.__getitem__)
    if rows.sum() > len(found):
        doubt = f"{name} may be a name, or stand for several unknown nodes."
        raise grid.error(f"{doubt} {_ASK_MISSING}, or --missing-name keep.", np.argmax(rows))
    grid.source.caution(f"Took {name} as the name of a node (see --missing-name).")
    return names


def _check_header_once(
    grid: Grid, names: pa.Array, headings: list[str], codes: Sequence[np.ndarray], count: int
) -> None:
    """Refuse a header that comes again, as it does in files that were joined."""
    if is_edge_header(headings):
        source = pc.index(names[:count], headings[0]).as_py()
        target = pc.index(names[count:], headings[1]).as_py()
        if source >= 0 and (again := (codes[0] == source) & (codes[1] == target)).any():
            raise grid.error("the header is repeated. Remove this row.", np.argmax(again))


def _shared(left: pa.Array, right: pa.Array) -> pa.Array:
    return right.filter(pc.is_in(right, left)).drop_null()


def _is_two_mode(
    grid: Grid, left: pa.Array, right: pa.Array, headings: list[str], options: Options
) -> bool:
    """Say whether the columns hold two kinds of node, or ask."""
    if options.bipartite is not None or not name_two_kinds(*headings):
        return bool(options.bipartite)
    shared = _shared(left, right)
    if len(shared) and pc.all(pc.ascii_is_decimal(shared)).as_py():
        first, second = (f"{heading} {shared[0]}" for heading in headings)
        raise grid.source.error(
            f"are {first} and {second} one node? If not, use --bipartite; if so, --no-bipartite."
        )
    return not len(shared)


def _apart(
    grid: Grid, left: pa.Array, right: pa.Array, headings: list[str], prefixes: list[str] | None
) -> pa.Array:
    """Return the names of both sides, with a prefix for each side if they share any."""
    if not prefixes and len(_shared(left, right)):
        own = all(headings) and headings[0] != headings[1]
        prefixes = [f"{heading} " for heading in headings] if own else ["L", "R"]
    if prefixes:
        grid.source.notes.append("The two sides are named {}... and {}...".format(*prefixes))
        left = pc.binary_join_element_wise(prefixes[0], left, "")
        right = pc.binary_join_element_wise(prefixes[1], right, "")
    return pa.concat_arrays([left, right])
