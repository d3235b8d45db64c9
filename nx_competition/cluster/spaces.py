"""The rows that are clustered, and how near other rows are: from a table, or given distances."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import pairwise_distances
from sklearn.preprocessing import normalize

from ..search.network import rank_within
from .coarse import spread_out, steps_of
from .index import Index, without_openmp
from .neighbors import Neighbors, distinct_rows, listed

DENSE_COLUMNS = 100  # A sparse table of up to this many columns is treated as a dense one.


class Space:
    """Row i of the table equals distinct row `which[i]`, and `kept` lists the rows in the graph.

    Repeats stay in the graph, as density. But where all rows are repeated, and not because their
    values are coarse, they would list only their own copies. Then the usual number counts as one.
    """

    which: np.ndarray
    kept: np.ndarray
    sparse = False  # Wide sparse rows, such as texts, are nearly all equally far apart.

    def keep(self, which: np.ndarray, coarse: bool, neighbors: int) -> None:
        counts = np.bincount(which)
        usual = 1 if coarse or len(counts) <= neighbors else np.median(counts)
        rank = rank_within(which, np.arange(len(which)))
        self.which, self.kept = which, np.flatnonzero(rank % usual < 1)

    def for_all_rows(self, values: np.ndarray) -> np.ndarray:
        """Extend a value for each kept row to the table. A row left out has that of a copy."""
        node = np.empty(self.which.max() + 1, np.intp)
        node[self.which[self.kept]] = np.arange(len(self.kept))
        nodes = node[self.which]
        nodes[self.kept] = np.arange(len(self.kept))
        return values[nodes]

    def finish(self) -> None:
        """Let go of what only fitting needs."""
        raise NotImplementedError

    def neighbors(self, count: int) -> Neighbors:
        """Return the neighbours of the kept rows, among them."""
        raise NotImplementedError

    def neighbors_of(self, X: Any, count: int) -> Neighbors:
        """Return the neighbours of new rows, as positions in the table."""
        raise NotImplementedError

    def distances(self, some: np.ndarray) -> np.ndarray | None:
        """Return the distances among `some` kept rows, if they are known."""
        raise NotImplementedError


class Table(Space):
    """The rows of a table, in the coordinates in which they are compared."""

    def __init__(
        self,
        X: Any,
        metric: Any,
        params: dict[str, Any] | None,
        neighbors: int,
        rng: np.random.Generator | None,
    ) -> None:
        """With `rng`, coarse values are spread out before neighbours are sought."""
        self.sparse = sp.issparse(X) and X.shape[1] > DENSE_COLUMNS
        self.cosine = metric == "cosine"  # On unit rows, Euclidean distance gives the same order.
        euclidean = metric in ("euclidean", "l2", "minkowski", "cosine") and not params
        self.metric, self.params = "euclidean" if euclidean else metric, params
        self.origin: np.ndarray | None = None
        X = self.place(X)
        first, which = distinct_rows(X)
        self.steps, coarse = np.zeros(X.shape[1]), False
        if euclidean and not self.sparse:
            # Searches use dot products, which lose digits far from the origin, and can overflow.
            self.origin = np.median(X[first], axis=0)
            self.unit = 2.0 ** np.frexp(np.abs(X - self.origin).max())[1]
            X = (X - self.origin) / self.unit
            # So few distinct rows lie on no common scale, so they are piles and not steps.
            piles = len(first) <= max(min(X.shape[1] + 1, len(X) // 2), 2)
            if rng is not None and not self.cosine and not piles:
                self.steps, values = steps_of(X)
                coarse = X.shape[1] == 1 or 2 * values.max() <= len(first)
        self.keep(which, coarse, neighbors)
        self.rows = self.spread = X[self.kept]
        if rng is not None and self.steps.any():
            self.spread = spread_out(self.rows, self.steps, values, rng)
        self.euclidean = euclidean
        self.first = first
        self.distinct = X[first]
        self._index: Index | None = None

    def place(self, X: Any) -> Any:
        """Return new rows in the form and the coordinates of `rows`."""
        if sp.issparse(X) != self.sparse:
            X = sp.csr_array(X) if self.sparse else X.toarray()
        X = normalize(X) if self.cosine else X
        return X if self.origin is None else (X - self.origin) / self.unit

    def neighbors(self, count: int) -> Neighbors:
        return (
            Index(self.spread, self.metric, self.params)
            .query(self.spread, count + 1)
            .without_themselves()
        )

    def neighbors_of(self, X: Any, count: int) -> Neighbors:
        if self._index is None:
            self._index = Index(self.distinct, self.metric, self.params)
        distances, indices = self._index.query(self.place(X), count)
        return Neighbors(distances, self.first[indices])

    def distances(self, some: np.ndarray) -> np.ndarray:
        with without_openmp():
            return pairwise_distances(self.spread[some], metric=self.metric, **(self.params or {}))

    def finish(self) -> None:
        self.rows = self.spread = None


class Distances(Space):
    """Rows known only by their distances: a square array, or a sparse graph."""

    def __init__(self, X: Any, neighbors: int) -> None:
        if X.shape[0] != X.shape[1]:
            raise ValueError(
                f'metric="precomputed" needs a square matrix of distances, not {X.shape}. '
                "For a table of rows, name a metric."
            )
        _refuse_similarities(X)
        self.matrix = checked_distances(X)
        if sp.issparse(X):  # A stored 0 marks a repeat.
            arcs = sp.coo_array(self.matrix)
            same = arcs.data == 0
            repeats = sp.csr_array((np.ones(same.sum()), (arcs.row[same], arcs.col[same])), X.shape)
            self.which, self.kept = (
                connected_components(repeats, directed=False)[1],
                np.arange(X.shape[0]),
            )
        else:
            self.keep(distinct_rows(self.matrix)[1], False, neighbors)

    def neighbors(self, count: int) -> Neighbors:
        X = self.matrix
        if not sp.issparse(X):
            X = X[np.ix_(self.kept, self.kept)]
            np.fill_diagonal(X, np.inf)
            return listed(X, min(count, max(len(X) - 1, 1)))
        arcs = sp.coo_array(X)
        apart = arcs.row != arcs.col
        return listed(
            sp.coo_array((arcs.data[apart], (arcs.row[apart], arcs.col[apart])), X.shape), count
        )

    def neighbors_of(self, X: Any, count: int) -> Neighbors:
        found = listed(checked_distances(X), count)
        if not (linked := np.isfinite(found.distances[:, 0])).all():
            raise ValueError(
                f"Row {linked.argmin()} lists no distance to a fitted row, so it cannot be placed. "
                "Give each row at least one neighbour."
            )
        return found

    def distances(self, some: np.ndarray) -> np.ndarray | None:
        if sp.issparse(self.matrix):
            return None
        among = self.matrix[np.ix_(self.kept[some], self.kept[some])]
        return among if np.isfinite(among).all() else None

    def finish(self) -> None:
        self.matrix = None


def checked_distances(X: Any) -> Any:
    """Return `X` with any rounding error below 0 as 0, and refuse distances that are negative."""
    values = X.data if sp.issparse(X) else X
    if np.isnan(values).any():
        raise ValueError("The distances hold NaN. Use infinity for two rows that have no link.")
    lowest = values.min(initial=0)
    if lowest < -1e-6 * values.max(initial=0, where=np.isfinite(values)):
        raise ValueError(
            f"Negative values in data: a distance is {lowest:g}. If these are similarities, such "
            "as correlations, pass 1 - X, or call compete(X), which takes them as weights."
        )
    if lowest < 0:
        X = X.copy()
        values = X.data if sp.issparse(X) else X
        values.clip(min=0, out=values)
    return X


def _refuse_similarities(X: Any) -> None:
    """A row is never farther from itself than from the usual other row."""
    diagonal = X.diagonal()
    others = X.data if sp.issparse(X) else X
    finite = others[np.isfinite(others)]
    if len(diagonal) > 1 and np.isfinite(diagonal).all():
        itself = np.median(diagonal)
        if itself > max(np.median(finite), 0) and itself >= np.quantile(finite, 0.9):
            raise ValueError(
                "The diagonal holds the largest values, so these are similarities, not distances. "
                "Pass X.max() - X, or call compete(X), which takes them as weights."
            )
