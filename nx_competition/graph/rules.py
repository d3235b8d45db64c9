"""The input rules: turn edges or a matrix into symmetric CSR rows of finite weights."""

from array import array
from collections.abc import Callable, Hashable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, NoReturn

import numpy as np
import scipy.sparse as sp

from ..runtime import kernel
from ..threads import in_threads, parts_for

MAX_NODES = 10**9
MAX_EDGES = 10**9  # both directions of every edge are indexed by an int32

Ends = Callable[[int], tuple[Hashable, Hashable]]


class Adjacency(NamedTuple):
    """Sorted CSR rows with each edge in both directions, and what such rows cannot hold."""

    nodes: Sequence[Hashable]
    indptr: np.ndarray
    indices: np.ndarray
    weights: np.ndarray
    weighted: bool  # False if all weights are equal
    signed: bool  # True if a weight is negative
    loops: np.ndarray | None = None
    arcs: sp.csr_array | None = None
    side: np.ndarray | None = None


def check_size(nodes: int, edges: int) -> None:
    """Refuse a graph past the size limit."""
    if nodes > MAX_NODES or edges > MAX_EDGES:
        raise ValueError(
            f"The graph has {nodes:,} nodes and {edges:,} edges; the limit is {MAX_NODES:,} nodes "
            f"and {MAX_EDGES:,} edges. Run on a sample, or on one component at a time."
        )


def _refuse_weight(ends: tuple[Hashable, Hashable], value: object) -> NoReturn:
    raise ValueError(
        f"Edge ({ends[0]!r}, {ends[1]!r}) has weight {value!r}, but a weight must be a finite "
        "number. Correct it, or remove the edge."
    )


def as_numbers(values: Sequence[Any] | np.ndarray, ends: Ends) -> np.ndarray:
    """Return weights as floats. `ends` names the edge at a position, should it hold no number."""
    if isinstance(values, np.ndarray) and values.dtype.kind in "biuf":
        return values.astype(float, copy=False)
    values = values.tolist() if isinstance(values, np.ndarray) else values
    numbers = array("d")  # unlike NumPy, this does not parse text
    try:
        numbers.fromlist(values if isinstance(values, list) else list(values))
    except (TypeError, ValueError, OverflowError):
        for position, value in enumerate(values):
            try:
                numbers.append(value)
            except (TypeError, ValueError, OverflowError):
                _refuse_weight(ends(position), value)
    return np.frombuffer(numbers, float)


def _check_finite(weights: np.ndarray, ends: Ends) -> None:
    finite = np.isfinite(weights)
    if not finite.all():
        position = int(finite.argmin())
        _refuse_weight(ends(position), float(weights[position]))


def row_ends(nodes: Sequence[Hashable], indptr: np.ndarray, indices: np.ndarray) -> Ends:
    """Return a function that names the edge at a position of CSR rows."""
    return lambda e: (nodes[int(np.searchsorted(indptr, e, "right")) - 1], nodes[int(indices[e])])


def from_edges(
    nodes: Sequence[Hashable], u: Any, v: Any, weights: Any = None, directed: bool = False
) -> Adjacency:
    """Apply the rules to edges between positions in `nodes`. Repeated edges add up."""
    n = len(nodes)
    check_size(n, len(u))
    u, v = np.asarray(u, np.int32), np.asarray(v, np.int32)

    def ends(e: int) -> tuple[Hashable, Hashable]:
        return nodes[int(u[e])], nodes[int(v[e])]

    weights = np.ones(len(u)) if weights is None else as_numbers(weights, ends)
    _check_finite(weights, ends)
    if len(u) != len(v) or len(u) != len(weights):
        raise ValueError("u, v and weights must be equally long: one entry for each edge.")
    if len(u) and not 0 <= min(u.min(), v.min()) <= max(u.max(), v.max()) < n:
        raise ValueError(f"The ends of the edges must be positions in the {n:,} nodes, from 0.")
    rows = from_rows(nodes, *_both_ways(n, u, v, weights))
    if not directed:
        return rows
    arcs, _ = _without_loops(sp.csr_array((weights, (u, v)), shape=(n, n)))
    return rows._replace(arcs=arcs)


def _both_ways(n: int, u: np.ndarray, v: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return sorted CSR rows that hold each edge at both its ends, and each loop once."""
    size = 2 * len(u) - np.count_nonzero(u == v)
    rows = np.zeros(n + 1, np.int32), np.empty(size, np.int32), np.empty(size)
    edges = np.minimum(u, v), np.maximum(u, v), np.require(weights, float, ["C", "W"])
    _fill_rows(edges, rows, np.empty(n, np.int32), np.empty(n, np.int32))
    return rows


@kernel
def _fill_rows(
    edges: tuple[np.ndarray, ...], rows: tuple[np.ndarray, ...], front: np.ndarray, back: np.ndarray
) -> None:
    """Put the edges above the diagonal in any order. Mirroring them down and up sorts them."""
    low, high, weights = edges
    indptr, indices, data = rows
    for e in range(len(low)):
        indptr[low[e] + 1] += 1
        indptr[high[e] + 1] += low[e] != high[e]
    for i in range(len(front)):
        indptr[i + 1] += indptr[i]
        front[i], back[i] = indptr[i], indptr[i + 1]
    for e in range(len(low)):
        back[low[e]] -= 1
        indices[back[low[e]]], data[back[low[e]]] = high[e], weights[e]
    for i in range(len(front)):
        loops = 0
        for place in range(back[i], indptr[i + 1]):
            j, weight = indices[place], data[place]
            indices[front[j]], data[front[j]] = i, weight
            front[j] += 1
            loops += j == i
        back[i] += loops
        for place in range(indptr[i], back[i] - loops):
            j = indices[place]
            indices[back[j]], data[back[j]] = i, data[place]
            back[j] += 1


def from_matrix(
    matrix: Any,
    weight: object,
    directed: bool = False,
    two_mode: bool = False,
    nodes: Sequence[Hashable] | None = None,
) -> Adjacency:
    """Apply the rules to a SciPy or NumPy matrix.

    Nodes are the row numbers. If the matrix is `two_mode`, the columns are numbered after them.
    """
    if matrix.ndim != 2 or not (two_mode or matrix.shape[0] == matrix.shape[1]):
        raise ValueError(
            f"An adjacency matrix is square, but this one has shape {matrix.shape}. For a list of "
            "edges use networkx.from_edgelist; for a table of features, CompetitionClustering."
        )
    height, width = matrix.shape
    offset = height if two_mode else 0
    check_size(offset + width, matrix.nnz // 2 if sp.issparse(matrix) else 0)
    names = range(offset + width) if nodes is None else nodes
    if not sp.issparse(matrix):
        cells = np.asarray(np.ma.filled(matrix, 0)).ravel()
        cells = as_numbers(cells, lambda e: (names[e // width], names[offset + e % width]))
        matrix = cells.reshape(height, width)
    elif matrix.format == "coo" and matrix.dtype.kind in "biu":  # or repeats could overflow
        matrix = sp.coo_array((matrix.data.astype(float), matrix.coords), matrix.shape)
    rows = matrix if getattr(matrix, "format", None) == "csr" else sp.csr_array(matrix)
    values = rows.data != 0 if weight is None else rows.data
    if directed or two_mode:
        tails = np.repeat(np.arange(height, dtype=np.int32), np.diff(rows.indptr))
        edges = from_edges(names, tails, offset + rows.indices, values, directed)
        return edges._replace(side=np.arange(len(names)) < height) if two_mode else edges
    weights = as_numbers(values, row_ends(names, rows.indptr, rows.indices))
    return from_rows(names, rows.indptr, rows.indices, weights)


def from_rows(
    nodes: Sequence[Hashable], indptr: np.ndarray, indices: np.ndarray, weights: np.ndarray
) -> Adjacency:
    """Apply the rules to CSR rows. Rows that already obey them are shared, not copied.

    Symmetric rows are used as they are. Any others are added to their transpose.
    """
    n = len(nodes)
    check_size(n, len(indices) // 2)
    indptr = np.require(indptr, np.int32, ["C", "W"])
    indices = np.require(indices, np.int32, ["C", "W"])
    weights = np.require(weights, float, ["C", "W"])
    count = parts_for(len(indices), 64)
    cuts = indptr.searchsorted(np.arange(1, count, dtype=np.int32) * (indptr[-1] // count))
    parts = in_threads(
        lambda span: _inspect(indptr, indices, weights.view(np.uint64), *span),
        pairwise([0, *cuts.tolist(), n]),
        worthwhile=len(indices) > 100_000,
    )
    untidy, weighted, signed, imbalance = (sum(column) for column in zip(*parts, strict=True))
    loops = None
    if untidy:
        _check_finite(weights, row_ends(nodes, indptr, indices))
        matrix = sp.csr_array((weights, indices, indptr), shape=(n, n), copy=True)
        matrix.check_format()
        matrix, loops = _without_loops(matrix)
    elif imbalance % 2**64:
        matrix = sp.csr_array((weights, indices, indptr), shape=(n, n))
        matrix = matrix + matrix.T
    else:
        return Adjacency(nodes, indptr, indices, weights, bool(weighted), bool(signed))
    return from_rows(nodes, matrix.indptr, matrix.indices, matrix.data)._replace(loops=loops)


def _without_loops(matrix: sp.csr_array) -> tuple[sp.csr_array, np.ndarray | None]:
    """Sort the rows and drop zeros and loops, in place. Also return the loops, if there are any."""
    matrix.sum_duplicates()
    loops = matrix.diagonal()
    if loops.any():
        tails = np.repeat(np.arange(len(loops), dtype=np.int32), np.diff(matrix.indptr))
        matrix.data[matrix.indices == tails] = 0
    matrix.eliminate_zeros()
    return matrix, loops if loops.any() else None


@kernel
def _inspect(
    indptr: np.ndarray, indices: np.ndarray, bits: np.ndarray, first: int, stop: int
) -> tuple[bool, bool, bool, Any]:
    """Say whether some rows break a rule, weights differ or are negative, and give the imbalance.

    `bits` are the weights' bit patterns. The imbalance adds a hash of each arc above the diagonal
    and subtracts it below, so over a whole matrix it is 0 just when that is symmetric (but for a
    chance of 2^-64). Unlike a transpose, it reads memory in order.
    """
    one, largest_finite = np.uint64(1), np.uint64(0x7FEFFFFFFFFFFFFF)
    sign = np.uint64(1 << 63)
    untidy = weighted = signed = False
    imbalance = np.uint64(0)
    for i in range(first, stop):
        previous = -1
        for e in range(np.uint64(indptr[i]), np.uint64(indptr[i + 1])):
            j: Any = np.int64(indices[e])
            untidy |= (j <= previous) | (j == i) | ((bits[e] & ~sign) - one >= largest_finite)
            weighted |= bits[e] != bits[0]
            signed |= bits[e] >= sign
            previous = j
            mixed = np.uint64(min(i, j) << 32 | max(i, j)) * np.uint64(0x9E3779B97F4A7C15)
            mixed = (mixed ^ mixed >> np.uint64(32) ^ bits[e]) * np.uint64(0xD6E8FEB86659FD93)
            mixed = (mixed ^ mixed >> np.uint64(32)) * np.uint64(0xD6E8FEB86659FD93)
            mixed ^= mixed >> np.uint64(32)
            imbalance += mixed if j > i else np.uint64(0) - mixed
        untidy |= previous >= len(indptr) - 1
    return untidy, weighted, signed, imbalance
