"""From the rows of a table to a graph of nearest neighbours."""

from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

LEAST_WEIGHT = 1e-6  # A link to a far neighbour weighs this much, so an outlier stays attached.
CLOSEST = 1e-6  # Rows that a metric cannot tell apart count as this share of the usual distance.


class Neighbors(NamedTuple):
    """Each row's nearest other rows, nearest first. An infinite distance marks an empty place."""

    distances: np.ndarray
    indices: np.ndarray

    def without_themselves(self) -> "Neighbors":
        """Drop one neighbour of each row: itself if it is listed, or else the farthest."""
        n, k = self.indices.shape
        if k == 1:
            return Neighbors(np.full((n, 1), np.inf), self.indices)
        itself = (self.indices == np.arange(n)[:, None]) & np.isfinite(self.distances)
        itself[~itself.any(axis=1), -1] = True
        return Neighbors(*(values[~itself].reshape(n, k - 1) for values in self))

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
        arcs = self._arcs(np.exp(-weights, out=weights) + LEAST_WEIGHT)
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
        distances = self.distances[:: len(self.distances) // 10_000 + 1]
        with np.errstate(divide="ignore", invalid="ignore"):
            growth = np.log(distances[:, -1:] / distances[:, :-1])
        growth = growth[np.isfinite(growth)]
        return len(growth) / growth.sum() if growth.any() else 2.0

    def _arcs(self, weights: np.ndarray) -> sp.csr_array:
        listed = np.isfinite(self.distances)
        starts = np.r_[0, listed.sum(axis=1).cumsum()].astype(np.int32)
        return sp.csr_array(
            (weights[listed], self.indices[listed].astype(np.int32), starts), (len(listed),) * 2
        )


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


def listed(distances: Any, k: int) -> Neighbors:
    """Read up to `k` neighbours a row from a matrix of distances, which may be sparse."""
    if not sp.issparse(distances):
        k = min(k, distances.shape[1])
        indices = np.argpartition(distances, k - 1, axis=1)[:, :k]
        lengths = np.take_along_axis(distances, indices, axis=1)
        order = np.lexsort((indices, lengths))
        return Neighbors(*(np.take_along_axis(x, order, axis=1) for x in (lengths, indices)))
    arcs = sp.coo_array(distances)
    order = np.lexsort((arcs.data, arcs.row))
    place = np.arange(len(order)) - np.searchsorted(arcs.row[order], arcs.row[order])
    k = min(k, place.max(initial=0) + 1)
    order, place = order[place < k], place[place < k]
    shape = arcs.shape[0], k
    found = Neighbors(np.full(shape, np.inf), np.zeros(shape, np.int32))
    found.distances[arcs.row[order], place] = arcs.data[order]
    found.indices[arcs.row[order], place] = arcs.col[order]
    return found
