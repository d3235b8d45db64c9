"""Search for the nearest rows: exactly, or among nearby cells if the table is large and wide."""

from functools import cache
from math import isqrt
from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.spatial import KDTree
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import ThreadpoolController

from ..lanes import load, repeat, store
from ..runtime import U, allocating_kernel, inline
from ..threads import in_threads, thread_count
from .neighbors import Neighbors

EXACT_ROWS = 20_000  # Up to here, every search is exact.
TREE_COLUMNS = 5  # Up to here, a k-d tree is quick at any number of rows.
PROBES = 12  # An approximate search reads this many cells for each row.
BLOCK = 2048  # A thread takes this many rows at a time.
SIDE_BY_SIDE = 64  # Distances to this many rows are computed side by side.


class Index:
    """The rows of a table, ready to be searched under a metric."""

    def __init__(
        self, X: Any, metric: Any = "euclidean", params: dict[str, Any] | None = None
    ) -> None:
        self.size, columns = X.shape
        plain = metric == "euclidean" and not sp.issparse(X)
        self.searcher: Any
        if plain and columns <= TREE_COLUMNS:
            self.searcher = KDTree(X)
        elif plain and self.size > EXACT_ROWS:
            self.searcher = _Cells(X)
        else:
            params = dict(params or {})
            power = params.pop("p", 2) if metric == "minkowski" else 2
            self.searcher = NearestNeighbors(metric=metric, p=power, metric_params=params or None)
            self.searcher.fit(X)

    def query(self, X: Any, k: int) -> Neighbors:
        """Return the `k` nearest indexed rows of each row of `X`, or all if there are fewer."""
        k = min(k, self.size)
        if isinstance(self.searcher, KDTree):
            return Neighbors(*self.searcher.query(X, range(1, k + 1), workers=thread_count()))
        if isinstance(self.searcher, _Cells):
            return self.searcher.query(X, k)

        def search(first: int) -> tuple[np.ndarray, np.ndarray]:
            with without_openmp():
                return self.searcher.kneighbors(X[first : first + BLOCK], k)

        blocks = in_threads(search, range(0, X.shape[0], BLOCK))
        return Neighbors(*map(np.concatenate, zip(*blocks, strict=True)))


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


def without_openmp() -> Any:
    """Keep scikit-learn off OpenMP's threads, which hang in a forked process."""
    return _libraries().limit(limits=1, user_api="openmp")


def nearest(X: np.ndarray, k: int) -> Neighbors:
    """Return each row's `k` nearest other rows."""
    return Index(X).query(X, k + 1).without_themselves()


class _Blocks:
    """Rows sorted into cells, and stored column by column in blocks of `SIDE_BY_SIDE`."""

    def __init__(self, X: np.ndarray, cells: np.ndarray, count: int) -> None:
        order = np.argsort(cells, kind="stable")
        sizes = np.bincount(cells, minlength=count)
        self.bounds = np.r_[0, (-(-sizes // SIDE_BY_SIDE)).cumsum()]
        places = np.arange(len(X)) + np.repeat(
            SIDE_BY_SIDE * self.bounds[:-1] - sizes.cumsum() + sizes, sizes
        )
        self.values = np.full((self.bounds[-1], X.shape[1], SIDE_BY_SIDE), np.inf, np.float32)
        self.values[places // SIDE_BY_SIDE, :, places % SIDE_BY_SIDE] = X[order]
        self.rows = np.zeros(self.bounds[-1] * SIDE_BY_SIDE, np.int32)
        self.rows[places] = order

    def search(self, X: np.ndarray, probes: np.ndarray, k: int) -> Neighbors:
        """Return the squared distances and the positions of the nearest rows in the `probes`."""
        found = Neighbors(np.full((len(X), k), np.inf, np.float32), np.zeros((len(X), k), np.int32))
        # Rows that read the same cells go together, so that those stay in the processor's cache.
        order = np.argsort(probes[:, 0], kind="stable")
        arrays = self.values, self.rows, self.bounds, X, probes

        def search(first: int) -> None:
            _scan(*arrays, order[first : first + BLOCK], *found)

        in_threads(search, range(0, len(X), BLOCK))
        return found


class _Cells:
    """An inverted file: rows are divided among the cells of a quick k-means."""

    def __init__(self, X: np.ndarray) -> None:
        self.origin = np.median(X[:: 1 + len(X) // BLOCK], axis=0)  # float32 has few digits.
        self.unit = float(np.ptp(X)) or 1.0
        X = self._as_stored(X)
        count, rng = 2 * isqrt(len(X)), np.random.default_rng(0)
        sample = X[rng.permutation(len(X))[: 32 * count]]
        centres = sample[:count].copy()
        for _ in range(5):
            self.centres = _Blocks(centres, np.zeros(count, np.intp), 1)
            cells = self._nearest_cells(sample, 1)[:, 0]
            member = sp.csr_array(
                (np.ones(len(cells)), (cells, np.arange(len(cells)))), (count, len(cells))
            )
            sizes = member.sum(axis=1)
            centres[sizes > 0] = (member @ sample)[sizes > 0] / sizes[sizes > 0, None]
        self.X, self.probes = X, self._nearest_cells(X, PROBES)
        self.blocks = _Blocks(X, self.probes[:, 0], count)

    def _as_stored(self, X: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(((X - self.origin) / self.unit).clip(-1e15, 1e15), np.float32)

    def _nearest_cells(self, X: np.ndarray, count: int) -> np.ndarray:
        return self.centres.search(X, np.zeros((len(X), 1), np.int32), count).indices

    def query(self, X: np.ndarray, k: int) -> Neighbors:
        X = self._as_stored(X)
        probes = self.probes if np.array_equal(X, self.X) else self._nearest_cells(X, PROBES)
        squares, indices = self.blocks.search(X, probes, k)
        return Neighbors(np.sqrt(squares, dtype=float) * self.unit, indices)


@allocating_kernel
def _scan(
    values: np.ndarray,
    rows: np.ndarray,
    bounds: np.ndarray,
    X: np.ndarray,
    probes: np.ndarray,
    queries: np.ndarray,
    squares: np.ndarray,
    indices: np.ndarray,
) -> None:
    """Keep for each query its nearest rows, sorted, among the blocks of its probes."""
    last = squares.shape[1] - 1
    sums = np.empty(SIDE_BY_SIDE, np.float32)
    for q in queries:
        for cell in probes[q]:
            for block in range(U(bounds[cell]), U(bounds[cell + 1])):
                _squares_of_block(values, block, X, q, sums)
                worst = squares[q, last]
                closer = 0
                for t in range(SIDE_BY_SIDE):
                    closer += sums[t] < worst
                for t in range(SIDE_BY_SIDE if closer else 0):
                    if sums[t] < squares[q, last]:
                        place = last
                        while place and squares[q, place - 1] > sums[t]:
                            squares[q, place] = squares[q, place - 1]
                            indices[q, place] = indices[q, place - 1]
                            place -= 1
                        squares[q, place] = sums[t]
                        indices[q, place] = rows[block * U(SIDE_BY_SIDE) + U(t)]


@inline
def _squares_of_block(
    values: np.ndarray, block: Any, X: np.ndarray, q: Any, sums: np.ndarray
) -> None:
    """Set `sums` to the squared distances from row q to the rows of a block, 32 at a time."""
    columns = X.shape[1]
    for half in range(0, SIDE_BY_SIDE, 32):
        a = b = c = d = repeat(np.float32(0))
        for column in range(columns):
            at = (np.int64(block) * columns + column) * SIDE_BY_SIDE + half
            a = _add_square(a, load(values, at) - X[q, U(column)])
            b = _add_square(b, load(values, at + 8) - X[q, U(column)])
            c = _add_square(c, load(values, at + 16) - X[q, U(column)])
            d = _add_square(d, load(values, at + 24) - X[q, U(column)])
        store(sums, half, a)
        store(sums, half + 8, b)
        store(sums, half + 16, c)
        store(sums, half + 24, d)


@inline
def _add_square(sums: Any, difference: Any) -> Any:
    return sums + difference * difference
