"""Adjacency and incidence matrices in delimited files and worksheets, with or without names."""

from collections import Counter
from typing import Any

import numpy as np
import scipy.sparse as sp

from .elements import bad_weight
from .grid import Grid, is_numbering
from .headings import is_edge_header, key, weight_among
from .numbers import is_number, is_word, to_number
from .records import Options, Records
from .source import Source, counted, listing

_WIDE = 5  # From this many columns of numbers, a table is seldom an edge list.


def looks_like_matrix(grid: Grid) -> bool:
    """Tell a matrix from an edge list."""
    first, *below = grid.head
    if grid.header or grid.width < 2 or not below:
        return False
    if _names_twice(grid):
        return True
    cells = [cell for i, row in enumerate(below[:20], 1) for cell in row[1:i] + row[i + 1 : 50]]
    if is_edge_header(first) or 10 * sum(map(is_word, cells)) > len(cells):
        return False
    if grid.width > 2 * _WIDE:
        return True
    if weight_among(first):
        return False
    if grid.width >= _WIDE and (not first[0] or abs(len(grid) - grid.width) <= 1):
        return True
    return _is_incidence(grid) or _is_small_square(grid)


def _names_twice(grid: Grid) -> bool:
    """Say whether the names along the top of a square table are those down its side."""
    first, *below = grid.head
    down = {row[0].casefold() for row in below}
    if not len(grid) == grid.width > 2 or len(down) < len(below):
        return False
    could_be_edge = grid.width == 3 and first[0] and is_number(first[2])
    if could_be_edge or any(is_word(row[1]) for row in below[1:]):
        return False
    return down <= set(map(str.casefold, first))


def _is_incidence(grid: Grid) -> bool:
    """Say whether distinct names stand beside zeros and ones, or beside numbers under no name."""
    first, *below = grid.head
    names = [row[0] for row in below]
    if grid.width < 3 or len(set(names)) < len(names):
        return False
    if not first[0] and all(map(is_word, names)):
        return True
    values = {cell for row in below for cell in row[1:]}
    return values <= {"", "0", "1", "0.0", "1.0"} and all(map(is_word, first[1:]))


def _is_small_square(grid: Grid) -> bool:
    """Say whether a few rows of numbers are a matrix, by a pattern that edges would not have."""
    n = grid.width
    if len(grid) != n + all(map(is_word, grid.head[0])):
        return False
    numbers = [[to_number(cell.replace(",", "."), ".") for cell in row] for row in grid.head[-n:]]
    square = np.array(numbers, float)
    diagonal = set(square.diagonal())
    if not np.isfinite(square).all() or (n < 3 and diagonal != {0}):
        return False
    similarities = len(diagonal) == 1 and np.allclose(square, square.T)
    no_names = (square[:, :2] % 1).any() or np.isin(square, (0, 1)).all()
    return bool(diagonal == {0} or similarities or no_names)


def read_matrix(grid: Grid, options: Options) -> Records:
    """Read a table whose cells are edges. An empty cell is no edge."""
    if not grid.header and _starts_with_names(grid):
        grid.take_header()
    offset = int(_has_row_names(grid))
    down = grid.texts(0) if offset else []
    across = grid.header[offset:]
    if "" in down:
        raise grid.error("this row of the matrix has no name. Name or remove it.", down.index(""))
    for names in down, across:
        for name in [name for name, count in Counter(names).items() if count > 1][:1]:
            raise grid.source.error(
                f"the matrix names {name!r} twice. Give each node its own name."
            )
    cells = _cells(grid, offset, down, options)
    if options.bipartite or _has_two_sides(grid, cells, down, across, options):
        grid.source.notes.append("Read as a two-mode matrix: rows are one side, columns the other.")
        return two_mode_records(cells, down, across)
    grid.source.notes.append("Read as an adjacency matrix.")
    if down and set(down) == set(across):
        position = {name: i for i, name in enumerate(across)}
        cells = cells[:, [position[name] for name in down]]
    nodes = across if across and not any(map(is_word, down)) and set(down) != set(across) else down
    diagonal = cells.diagonal()
    if diagonal.any() and np.allclose(diagonal, diagonal[0]):  # Such is a node's self-similarity.
        grid.source.notes.append(f"Left out the diagonal, where every cell is {diagonal[0]:g}.")
        cells = cells - sp.diags_array(diagonal)
    return one_mode_records(grid.source, cells, nodes, options)


def _starts_with_names(grid: Grid) -> bool:
    if grid.source.header is not None:
        return grid.source.header
    first = grid.head[0]
    if any(map(is_word, first[1:])):
        return True
    distinct = len(set(first)) == len(first)
    return distinct and (not first[0] or len(grid) == grid.width + 1 or is_numbering(first))


def _has_row_names(grid: Grid) -> bool:
    if any(is_word(row[0]) for row in grid.head):
        return True
    return bool(grid.header) and (not grid.header[0] or len(grid) == grid.width - 1)


def _cells(grid: Grid, offset: int, down: list[str], options: Options) -> sp.csr_array:
    columns = []
    unknown = 0
    for column in range(offset, grid.width):
        values = grid.numbers(column).copy()
        for row in np.flatnonzero(np.isinf(values)):
            own = (
                down[row] == grid.header[column] if down and grid.header else row == column - offset
            )
            if not own:  # People write anything on the diagonal.
                where = f"in {grid.heading(column)}"
                raise grid.error(bad_weight(grid.cell(row, column), where), row)
        unknown += int(np.isnan(values).sum())
        values[~np.isfinite(values)] = 0
        columns.append(sp.csc_array((values != 0 if options.weight is None else values)[:, None]))
    if not columns:
        raise grid.error("a matrix needs columns. Name what separates them with --delimiter.", 0)
    if unknown:
        grid.source.notes.append(f"Took {counted(unknown, 'cell')} without a number as no edge.")
    return sp.csr_array(sp.hstack(columns), dtype=float)


def _has_two_sides(
    grid: Grid, cells: sp.csr_array, down: list[str], across: list[str], options: Options
) -> bool:
    """Say whether the rows and the columns are different nodes, or ask."""
    height, width = cells.shape
    # R writes X7 and Ann.Lee above the columns of 7 and Ann Lee.
    down_keys, across_keys = ([key(n).removeprefix("x") for n in names] for names in (down, across))
    if height == width:
        if not (down and across) or set(down) == set(across) or down_keys == across_keys:
            return False
        counted_rows = is_numbering(down) or is_numbering(["0", *down])
        if counted_rows and (not cells.diagonal().any() or _is_symmetric(cells)):
            return False
    shared = {name for name in set(down) & set(across) if is_word(name)}
    if shared:
        odd = listing(sorted(set(down) ^ set(across)), 4)
        raise grid.source.error(
            f"the matrix has {odd} as a row or as a column, but not as both. Use the same names "
            "for both or, if rows and columns are different things, --bipartite."
        )
    if not down or options.bipartite is False:
        raise grid.source.error(
            f"looks like a matrix, but its {height:,} rows do not match its columns. If they are "
            "different things, use --bipartite. If it lists edges, use --source and --target. For "
            "a table of measurements, use the cluster command."
        )
    return True


def _is_symmetric(cells: sp.csr_array) -> bool:
    """Allow for rounding: NumPy's own correlation matrices differ in their last digits."""
    return bool(abs(cells - cells.T).max() <= 1e-9 * abs(cells).max())


def _counting(count: int) -> list[str]:
    return list(map(str, range(1, count + 1)))


def one_mode_records(source: Source, cells: Any, nodes: list[str], options: Options) -> Records:
    """Return the edges of a square matrix. Without direction, a symmetric one holds each twice."""
    cells = sp.csr_array(cells)
    if not options.directed and cells.nnz:
        if _is_symmetric(cells):
            cells = sp.triu(cells)
        elif options.directed is None and sp.triu(cells, 1).nnz and sp.tril(cells, -1).nnz:
            source.notes.append("It is not symmetric, so opposite cells add up (see --directed).")
    entries = sp.coo_array(cells)
    entries.eliminate_zeros()
    return Records(nodes or _counting(cells.shape[0]), entries.row, entries.col, entries.data)


def two_mode_records(cells: Any, down: list[str], across: list[str]) -> Records:
    """Return the edges from the rows of a matrix to its columns."""
    entries = sp.coo_array(cells)
    height, width = entries.shape
    down, across = down or _counting(height), across or _counting(width)
    if set(down) & set(across):
        down, across = [f"L{name}" for name in down], [f"R{name}" for name in across]
    side = np.arange(height + width) < height
    return Records(down + across, entries.row, height + entries.col, entries.data, side=side)
