"""The fitted rows, and how near other rows are to them: from a table, or from given distances."""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.metrics import pairwise_distances
from sklearn.preprocessing import normalize

from ..graph.neighbors import Neighbors, coinciding_rows, distinct_rows, listed, nearest, searcher
from .metric import coarse_steps, learn

LEARNED_COLUMNS = range(3, 101)  # a plane needs no help, and a covariance of more needs many rows
LEARNING_ROWS = 3000  # a sample of this many is enough to learn from


class Table:
    """The distinct rows of a table, in the coordinates in which they are compared.

    Row i of the table is distinct row `which[i]`, and distinct row j first occurs at `first[j]`.
    """

    def __init__(self, X: Any, metric: Any, params: dict[str, Any] | None) -> None:
        self.sparse = sp.issparse(X) and X.shape[1] > LEARNED_COLUMNS[-1]
        self.cosine = metric == "cosine"  # on unit rows, Euclidean distance gives the same order
        euclidean = metric in ("euclidean", "l2", "minkowski", "cosine") and not params
        self.metric, self.params = "euclidean" if euclidean else metric, params
        self.origin: np.ndarray | None = None
        self.transform: np.ndarray | None = None
        X = self.place(X)
        self.first, self.which = distinct_rows(X)
        self.rows = X[self.first]
        if euclidean and not self.sparse:
            # Searches use dot products, which lose digits far from the origin, and can overflow.
            self.origin = np.median(self.rows, axis=0)
            self.rows -= self.origin
            self.unit = 2.0 ** np.frexp(np.abs(self.rows).max())[1]
            self.rows /= self.unit

    def place(self, X: Any) -> Any:
        """Return rows in the form and the coordinates of `rows`."""
        if sp.issparse(X) != self.sparse:
            X = sp.csr_array(X) if self.sparse else X.toarray()
        X = normalize(X) if self.cosine else X
        X = X if self.origin is None else (X - self.origin) / self.unit
        return X if self.transform is None else X @ self.transform

    def neighbors(self, count: int) -> Neighbors:
        """Return the neighbours of the distinct rows, among them."""
        return nearest(self.rows, count, self.metric, self.params)

    def neighbors_of(self, X: Any, count: int) -> Neighbors:
        """Return the neighbours of new rows, as positions in the table."""
        search = searcher(self.rows, self.metric, self.params)
        distances, indices = search.kneighbors(self.place(X), min(count, len(self.first)))
        return Neighbors(distances, self.first[indices])

    def distances(self, some: np.ndarray) -> np.ndarray:
        """Return the distances among `some` distinct rows."""
        return pairwise_distances(self.rows[some], metric=self.metric, **(self.params or {}))

    def learn_metric(
        self, k: int, cluster: Callable[[np.ndarray], np.ndarray], rng: np.random.Generator
    ) -> np.ndarray | None:
        """Move the rows to where their `k` clusters stand out, or return None if that cannot be.

        The rows returned are for a graph: each coarse value is spread at random over its step.
        """
        if self.origin is None or self.cosine or self.rows.shape[1] < LEARNED_COLUMNS.start:
            return None
        sample = np.sort(rng.permutation(len(self.rows))[:LEARNING_ROWS])
        varying = np.ptp(self.rows[sample], axis=0) > 0
        columns = int(varying.sum())
        if columns not in LEARNED_COLUMNS or len(sample) < max(2 * columns, 10 * k):
            return None
        X = self.rows[:, varying]
        steps = coarse_steps(X[sample])
        for column in steps.nonzero()[0]:
            X[:, column] += steps[column] * rng.uniform(-0.5, 0.5, len(X))
        self.transform = np.zeros((len(varying), columns))
        self.transform[varying] = learn(X[sample], steps, cluster)
        self.rows = self.rows @ self.transform
        return X @ self.transform[varying]


class Distances:
    """Rows known only by their distances, a square array or a sparse graph. See `Table`."""

    def __init__(self, X: Any) -> None:
        if X.shape[0] != X.shape[1]:
            raise ValueError(
                f'metric="precomputed" needs a square matrix of distances, not {X.shape}. '
                "For a table of rows, name a metric."
            )
        self.matrix = X
        self.first, self.which = coinciding_rows(X) if sp.issparse(X) else distinct_rows(X)

    def neighbors(self, count: int) -> Neighbors:
        """Return the neighbours of the distinct rows, and let go of the matrix."""
        X, self.matrix = self.matrix, None
        if sp.issparse(X):
            return listed(X, count, self.which)
        distinct = X if len(self.first) == len(X) else X[np.ix_(self.first, self.first)]
        return nearest(distinct, count, "precomputed")

    def neighbors_of(self, X: Any, count: int) -> Neighbors:
        """Return the neighbours of new rows, given their distances to the fitted ones."""
        if not sp.issparse(X):
            indices = np.argsort(X, axis=1, kind="stable")[:, :count]
            return Neighbors(np.take_along_axis(X, indices, axis=1), indices)
        if not np.diff(X.indptr).all():
            raise ValueError(
                f"Row {np.diff(X.indptr).argmin()} lists no distance to a fitted row, so it cannot "
                "be placed. Give each row at least one neighbour."
            )
        return listed(X, count)
