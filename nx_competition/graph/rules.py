"""The input rules: turn edges or a matrix into a symmetric CSR matrix of positive weights."""

from array import array
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple, NoReturn

import numpy as np
import scipy.sparse as sp

from ..runtime import in_threads, kernel

MAX_NODES = 10**9
MAX_EDGES = 10**9  # both directions of every edge are indexed by an int32

Ends = Callable[[int], tuple[Hashable, Hashable]]


class Adjacency(NamedTuple):
    """Sorted CSR rows with each edge in both directions, no loops and positive weights."""

    nodes: Sequence[Hashable]
    indptr: np.ndarray
    indices: np.ndarray
    weights: np.ndarray
    weighted: bool  # False if all weights are equal


def check_size(nodes: int, edges: int) -> None:
    """Refuse a graph past the size limit."""
    if nodes > MAX_NODES or edges > MAX_EDGES:
        raise ValueError(
            f"The graph has {nodes:,} nodes and {edges:,} edges; the limit is {MAX_NODES:,} nodes "
            f"and {MAX_EDGES:,} edges. Run on a sample, or on one component at a time."
        )


def _refuse_weight(ends: tuple[Hashable, Hashable], value: object) -> NoReturn:
    raise ValueError(
        f"Edge ({ends[0]!r}, {ends[1]!r}) has weight {value!r}, but edges are chosen in "
        "proportion to weight, so a weight must be a finite number, 0 or more. Correct or "
        "remove the edge, or pass weight=None to treat all edges alike."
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


def _check_range(weights: np.ndarray, ends: Ends) -> None:
    if weights.size and not (weights.min() >= 0 and weights.max() < np.inf):
        position = int(np.argmin((weights >= 0) & (weights < np.inf)))
        _refuse_weight(ends(position), float(weights[position]))


def row_ends(nodes: Sequence[Hashable], indptr: np.ndarray, indices: np.ndarray) -> Ends:
    """Return a function that names the edge at a position of CSR rows."""
    return lambda e: (nodes[int(np.searchsorted(indptr, e, "right")) - 1], nodes[int(indices[e])])


def from_edges(nodes: Sequence[Hashable], u: Any, v: Any, weights: Any = None) -> Adjacency:
    """Apply the rules to edges between positions in `nodes`. Repeats add up, in any direction."""
    n = len(nodes)
    check_size(n, len(u))
    u, v = np.asarray(u, np.int32), np.asarray(v, np.int32)

    def ends(e: int) -> tuple[Hashable, Hashable]:
        return nodes[int(u[e])], nodes[int(v[e])]

    weights = np.ones(len(u)) if weights is None else as_numbers(weights, ends)
    _check_range(weights, ends)
    half = sp.csr_array((weights, (u, v)), shape=(n, n))
    both = half + half.T
    return from_rows(nodes, both.indptr, both.indices, both.data)


def from_matrix(matrix: Any, weight: object) -> Adjacency:
    """Apply the rules to a SciPy or NumPy adjacency matrix. Nodes are its row numbers."""
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(
            f"An adjacency matrix is square, but this one has shape {matrix.shape}. For a list of "
            "edges use networkx.from_edgelist; for a table of features, CompetitionClustering."
        )
    n = matrix.shape[0]
    check_size(n, matrix.nnz // 2 if sp.issparse(matrix) else 0)
    if not sp.issparse(matrix):
        cells = np.ma.filled(matrix, 0)
        matrix = as_numbers(np.asarray(cells).ravel(), lambda e: divmod(e, n)).reshape(n, n)
    elif matrix.format == "coo" and matrix.dtype.kind in "biu":  # or repeats could overflow
        matrix = sp.coo_array((matrix.data.astype(float), matrix.coords), matrix.shape)
    rows = matrix if getattr(matrix, "format", None) == "csr" else sp.csr_array(matrix)
    values = rows.data != 0 if weight is None else rows.data
    weights = as_numbers(values, row_ends(range(n), rows.indptr, rows.indices))
    return from_rows(range(n), rows.indptr, rows.indices, weights)


def from_rows(
    nodes: Sequence[Hashable], indptr: np.ndarray, indices: np.ndarray, weights: np.ndarray
) -> Adjacency:
    """Apply the rules to CSR rows. Rows that already obey them are shared, not copied."""
    n = len(nodes)
    check_size(n, len(indices) // 2)
    indptr, indices = (
        np.require(indptr, np.int32, ["C", "W"]),
        np.require(indices, np.int32, ["C", "W"]),
    )
    weights = np.require(weights, float, ["C", "W"])
    middle = int(np.searchsorted(indptr, indptr[-1] // 2))
    parts = in_threads(
        lambda span: _inspect(indptr, indices, weights.view(np.uint64), *span),
        [(0, middle), (middle, n)],
        worthwhile=len(indices) > 100_000,
    )
    untidy, weighted, imbalance = (sum(column) for column in zip(*parts, strict=True))
    if untidy:
        _check_range(weights, row_ends(nodes, indptr, indices))
        matrix = sp.csr_array((weights, indices, indptr), shape=(n, n), copy=True)
        matrix.check_format()
        matrix.data[matrix.indices == np.repeat(np.arange(n, dtype=np.int32), np.diff(indptr))] = 0
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    elif imbalance % 2**64:
        matrix = sp.csr_array((weights, indices, indptr), shape=(n, n))
        matrix = matrix + matrix.T
    else:
        return Adjacency(nodes, indptr, indices, weights, bool(weighted))
    return from_rows(nodes, matrix.indptr, matrix.indices, matrix.data)  # one fault fewer


@kernel
def _inspect(
    indptr: np.ndarray, indices: np.ndarray, bits: np.ndarray, first: int, stop: int
) -> tuple[bool, bool, Any]:
    """Say whether rows `first` to `stop` break a rule, whether weights differ, and the imbalance.

    `bits` are the weights' bit patterns. The imbalance adds a hash of each arc above the diagonal
    and subtracts it below, so over a whole matrix it is 0 just when that is symmetric (but for a
    chance of 2^-64). Unlike a transpose, it reads memory in order.
    """
    one, largest_finite = np.uint64(1), np.uint64(0x7FEFFFFFFFFFFFFF)
    untidy = weighted = False
    imbalance = np.uint64(0)
    for i in range(first, stop):
        previous = -1
        for e in range(np.uint64(indptr[i]), np.uint64(indptr[i + 1])):
            j: Any = np.int64(indices[e])
            untidy |= (j <= previous) | (j == i) | (bits[e] - one >= largest_finite)
            weighted |= bits[e] != bits[0]
            previous = j
            mixed = np.uint64(min(i, j) << 32 | max(i, j)) * np.uint64(0x9E3779B97F4A7C15)
            mixed = (mixed ^ mixed >> np.uint64(32) ^ bits[e]) * np.uint64(0xD6E8FEB86659FD93)
            mixed = (mixed ^ mixed >> np.uint64(32)) * np.uint64(0xD6E8FEB86659FD93)
            mixed ^= mixed >> np.uint64(32)
            imbalance += mixed if j > i else np.uint64(0) - mixed
        untidy |= previous >= len(indptr) - 1
    return untidy, weighted, imbalance
