"""Adjacency matrices in delimited files and worksheets, with or without names."""

import numpy as np
import scipy.sparse as sp

from .edge_list import Edges, check_weights, is_header, weight_among
from .grid import Grid
from .names import key
from .numbers import is_number, is_word, to_number
from .source import listing

_WIDE = 5  # from this many columns of numbers, a table is no edge list


def looks_like_matrix(grid: Grid) -> bool:
    """Tell a matrix from an edge list. A small one needs its names twice, or an empty diagonal."""
    first, *below = head = grid.head
    if grid.header or grid.width < 2 or not below:
        return False
    down = {row[0].casefold() for row in below}
    named_twice = len(down) == len(below) and down <= set(map(str.casefold, first))
    if named_twice and len(grid) == grid.width > 2:
        could_be_edge = grid.width == 3 and first[0] and is_number(first[2])
        if not (could_be_edge or any(is_word(row[1]) for row in below[1:])):
            return True
    cells = [cell for i, row in enumerate(below[:20], 1) for cell in row[1:i] + row[i + 1 : 50]]
    if is_header(first) or 10 * sum(map(is_word, cells)) > len(cells):
        return False
    if grid.width > 2 * _WIDE or (grid.width >= _WIDE and not weight_among(first)):
        return grid.width > 2 * _WIDE or not first[0] or abs(len(grid) - grid.width) <= 1
    square = head[-grid.width :]
    return (
        len(head) == grid.width + all(map(is_word, first))
        and grid.ragged_row() is None
        and not any(is_word(row[0]) for row in square)
        and all(to_number(row[i], ".") == 0 for i, row in enumerate(square))
    )


def read_matrix(grid: Grid, weighted: bool) -> Edges:
    """Read a square table. An empty cell is no edge, and the diagonal is ignored."""
    first = grid.head[0]
    has_header = grid.source.header
    if has_header is None:
        counts = not any(map(is_word, first)) and len(set(first)) == len(first)
        has_header = any(map(is_word, first[1:])) or (counts and not first[0])
        has_header = has_header or (counts and len(grid) == grid.width + 1)
    if has_header and not grid.header:
        grid.take_header()
    n = len(grid)
    offset = grid.width - n  # 1 if the rows are named
    if offset not in (0, 1) or (not offset and grid.header and not grid.header[0]):
        raise grid.source.error(
            f"looks like a matrix, but its {n:,} rows do not match its columns. Make it square or, "
            "if it lists edges, name their columns with --source and --target. For a table of "
            "measurements, use the cluster command."
        )
    across = grid.header[offset:]
    nodes = grid.texts(0) if offset else across or [str(i + 1) for i in range(n)]
    position = {name: i for i, name in enumerate(nodes)}
    if len(position) < n:
        twice = next(name for i, name in enumerate(nodes) if position[name] != i)
        raise grid.source.error(f"the matrix names {twice!r} twice. Give each node its own name.")
    if list(map(key, across)) == list(map(key, nodes)):
        across = nodes
    if across and set(across) != set(nodes):
        if set(across) & set(nodes) or any(map(is_word, nodes)):
            raise grid.source.error(
                f"the matrix has {listing(sorted(set(across) ^ set(nodes)), 4)} as a row or as a "
                "column, but not as both. Use the same names for both."
            )
        nodes, across = across, []  # the rows are merely numbered
    u, v, weights = [], [], []
    for column in range(n):
        j = position[across[column]] if across else column
        values = np.nan_to_num(grid.numbers(offset + column), posinf=np.inf, neginf=-np.inf)
        values[j] = 0
        if not weighted:
            values = np.where(np.isinf(values), values, values != 0)
        check_weights(grid, offset + column, values)
        u.append(np.flatnonzero(values))
        v.append(np.full(len(u[-1]), j))
        weights.append(values[u[-1]])
    grid.source.notes.append("Read as an adjacency matrix.")
    ends = np.concatenate(u), np.concatenate(v)
    return matrix_edges(nodes, sp.csr_array((np.concatenate(weights), ends), shape=(n, n)))


def matrix_edges(nodes: list[str], matrix: sp.csr_array) -> Edges:
    """Return the edges of a matrix. A symmetric one holds each of them twice."""
    entries = sp.coo_array(matrix if (matrix != matrix.T).nnz else sp.triu(matrix))
    return Edges(nodes, entries.row, entries.col, entries.data)
