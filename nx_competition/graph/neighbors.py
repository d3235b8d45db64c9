"""From the rows of a table to a graph of nearest neighbours."""

from math import isqrt
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components
from sklearn.neighbors import NearestNeighbors

EXACT_ROWS = 20_000  # up to here, every search is exact
TREE_COLUMNS = 5  # up to here, a k-d tree is quick at any number of rows
PROBES = 12  # cells that an approximate search reads for each row
FAINTEST = 1e-6  # weight of a link to a far neighbour, so that an outlier stays attached
CLOSEST = 1e-6  # of the typical distance: rows that a metric cannot tell apart are this far


class Neighbors(NamedTuple):
    """Each row's nearest other rows, nearest first. An infinite distance marks an empty place."""

    distances: np.ndarray
    indices: np.ndarray

    def plain_graph(self) -> sp.csr_array:
        """The papers' graph: an edge of weight 1 wherever either row lists the other."""
        arcs = self._arcs(np.ones(self.indices.shape))
        return arcs.maximum(arcs.T)

    def adaptive_graph(self) -> sp.csr_array:
        """Each listing of j by i adds exp(-d² / (s_i s_j)), s being the middle listed distance.

        Local scales (Zelnik-Manor and Perona 2004) give sparse and dense clusters equal weights.
        """
        scale = self.scales()
        weights = self.distances / scale[:, None]
        weights *= self.distances / scale[self.indices]
        arcs = self._arcs(np.exp(-weights, out=weights) + FAINTEST)
        return arcs + arcs.T

    def scales(self) -> np.ndarray:
        """Each row's distance to its middle neighbour, above 0."""
        listed = np.isfinite(self.distances).sum(axis=1)
        middle = self.distances[np.arange(len(listed)), listed // 2]
        return _usable(middle)

    def radii(self) -> np.ndarray:
        """Each row's mean distance to its neighbours, above 0: small where rows are dense."""
        listed = np.isfinite(self.distances)
        total = self.distances.sum(axis=1, where=listed)
        return _usable(total / np.maximum(listed.sum(axis=1), 1))

    def dimension(self) -> float:
        """Estimate in how many directions the rows spread locally (Levina and Bickel 2004)."""
        distances = self.distances[:: len(self.distances) // EXACT_ROWS + 1]
        with np.errstate(divide="ignore", invalid="ignore"):
            growth = np.log(distances[:, -1:] / distances[:, :-1])
        growth = growth[np.isfinite(growth)]
        return len(growth) / growth.sum() if growth.any() else 2.0

    def _arcs(self, weights: np.ndarray) -> sp.csr_array:
        listed = np.isfinite(self.distances)
        starts = np.r_[0, listed.sum(axis=1).cumsum()].astype(np.int32)
        return sp.csr_array((weights[listed], self.indices[listed], starts), (len(listed),) * 2)


def _usable(lengths: np.ndarray) -> np.ndarray:
    known = lengths[(lengths > 0) & np.isfinite(lengths)]
    typical = np.median(known) if len(known) else 1.0
    return np.where(np.isfinite(lengths), np.maximum(lengths, CLOSEST * typical), typical)


def distinct_rows(X: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return where each distinct row first occurs, in order, and which of them each row is."""
    if sp.issparse(X):
        X = sp.csr_array(X, copy=True)
        X.sum_duplicates()
        X.eliminate_zeros()
        spans = map(slice, X.indptr[:-1], X.indptr[1:])
        keys = (X.indices[span].tobytes() + X.data[span].tobytes() for span in spans)
    else:
        keys = (row.tobytes() for row in X + 0)  # adding 0 turns -0.0 into 0.0
    seen: dict[bytes, int] = {}
    which = np.fromiter((seen.setdefault(key, len(seen)) for key in keys), np.intp, X.shape[0])
    return np.unique(which, return_index=True)[1], which


def nearest(
    X: Any, k: int, metric: Any = "euclidean", metric_params: dict[str, Any] | None = None
) -> Neighbors:
    """Find each row's `k` nearest other rows, or all of them if there are fewer.

    The search is approximate for a large, wide, dense table under the Euclidean metric.
    """
    n, columns = X.shape
    if n == 1:
        return Neighbors(np.full((1, 1), np.inf), np.zeros((1, 1), np.int32))
    k = min(k, n - 1)
    if metric == "euclidean" and not sp.issparse(X) and n > EXACT_ROWS and columns > TREE_COLUMNS:
        return _approximately(X, k)
    distances, indices = searcher(X, metric, metric_params).kneighbors(None, k)
    return Neighbors(distances.astype(float), indices.astype(np.int32))


def searcher(X: Any, metric: Any, metric_params: dict[str, Any] | None) -> NearestNeighbors:
    """Return an exact search among the rows of `X`."""
    params = dict(metric_params or {})
    power = params.pop("p", 2) if metric == "minkowski" else 2
    return NearestNeighbors(metric=metric, p=power, metric_params=params or None).fit(X)


def _approximately(X: np.ndarray, k: int) -> Neighbors:
    """Divide the rows among cells, and search only the cells nearest to each row."""
    import faiss

    n, columns = X.shape
    X = X - np.median(X[:: n // EXACT_ROWS], axis=0)
    unit = np.abs(X).max() or 1.0
    X = np.ascontiguousarray(X / unit, np.float32)
    cells = 2 * isqrt(n)
    index = faiss.IndexIVFFlat(faiss.IndexFlatL2(columns), columns, cells)
    index.cp.niter, index.cp.max_points_per_centroid, index.nprobe = 6, 64, PROBES
    index.train(X)
    index.add(X)
    squares, indices = np.empty((n, k + 1), np.float32), np.empty((n, k + 1), np.int32)
    # Rows of one cell read the same cells, which then stay in the processor's cache.
    order = np.argsort(index.quantizer.assign(X, 1)[:, 0], kind="stable")
    for rows in np.array_split(order, n // 8192 + 1):
        squares[rows], indices[rows] = index.search(X[rows], k + 1)
    squares[indices < 0] = np.inf
    itself = indices == np.arange(n)[:, None]
    itself[~itself.any(axis=1), -1] = True
    distances = np.sqrt(squares[~itself].reshape(n, k), dtype=float) * unit
    return Neighbors(distances, indices[~itself].reshape(n, k))


def coinciding_rows(distances: Any) -> tuple[np.ndarray, np.ndarray]:
    """`distinct_rows` for a sparse graph of distances, in which a stored 0 marks a repeat."""
    arcs = sp.coo_array(distances)
    same = arcs.data == 0
    repeats = sp.csr_array((np.ones(same.sum()), (arcs.row[same], arcs.col[same])), arcs.shape)
    which = connected_components(repeats, directed=False)[1]
    return np.unique(which, return_index=True)[1], which


def listed(distances: Any, k: int, which: np.ndarray | None = None) -> Neighbors:
    """Read up to `k` neighbours a row from a sparse graph of distances.

    `which` is for a square graph: it numbers the distinct rows, and repeats become one row.
    """
    arcs = sp.coo_array(distances)
    n, tails, heads, lengths = arcs.shape[0], arcs.row, arcs.col, arcs.data
    if which is not None:
        n, apart = which.max() + 1, which[tails] != which[heads]
        tails, heads, lengths = which[tails[apart]], which[heads[apart]], lengths[apart]
        # A much-repeated row may list only its copies. It then takes the rows that list it.
        back = np.bincount(tails, minlength=n)[heads] == 0
        tails, heads = np.r_[tails, heads[back]], np.r_[heads, tails[back]]
        lengths = np.r_[lengths, lengths[back]]
        once = np.unique(tails.astype(np.int64) * n + heads, return_index=True)[1]
        tails, heads, lengths = tails[once], heads[once], lengths[once]
    order = np.lexsort((lengths, tails))
    place = np.arange(len(order)) - np.searchsorted(tails[order], tails[order])
    k = min(k, place.max(initial=0) + 1)
    order, place = order[place < k], place[place < k]
    found = Neighbors(np.full((n, k), np.inf), np.zeros((n, k), np.int32))
    found.distances[tails[order], place] = lengths[order]
    found.indices[tails[order], place] = heads[order]
    return found
