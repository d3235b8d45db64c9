"""`CompetitionClustering`: the scikit-learn estimator."""

import warnings
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np
import scipy.sparse as sp
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.preprocessing import normalize
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from ..community import Method, compete
from ..detection import NoStructureWarning, Result
from ..detection.checks import check_choice
from ..graph.neighbors import Neighbors, coinciding_rows, distinct_rows, listed, nearest, searcher
from ..runtime import Seed, generator
from . import metric as learning
from .rows import join_nearest_pieces, result_for_rows
from .valleys import survey

NEIGHBORS = 12
LEARNED_COLUMNS = range(3, 101)  # a plane needs no help, and a wider table is mostly curved
LEARNING_ROWS = 3000  # a sample of this many is enough to learn from
ORIGINAL = 0.25  # weight of the graph in the user's metric, beside the one in the learned metric
EUCLIDEAN = ("euclidean", "l2", "minkowski")


class CompetitionClustering(ClusterMixin, BaseEstimator):
    """Cluster rows by a competition on their graph of nearest neighbours.

    The competition divides the graph into patches, which are joined except across valleys of
    low density. If valleys do not give `n_clusters`, the competition is asked for that number,
    in a metric learned from its own clusters. Scale the columns first if their units differ.

    Parameters
    ----------
    n_clusters : int or None, default=None
        The number of clusters. None finds those that valleys separate, which may be one.
    method : {"edge_domination", "particle_competition"}
        Whether class flows or walking particles play the contest.
    n_neighbors : int or None, default=None
        Neighbours of each row. None is 12, or fewer where clusters have few rows.
    metric : str or callable, default="euclidean"
        Any metric of `sklearn.neighbors.NearestNeighbors`. With "precomputed", `X` holds
        distances: a square array, or a sparse graph as from `KNeighborsTransformer`.
    metric_params : dict or None, default=None
        Further arguments of the metric.
    graph : {"adaptive", "plain"}
        "plain" is the papers' unweighted graph. It goes to `compete` as it is, with no valleys and
        no learned metric.
    learn_metric : bool, default=True
        Whether a metric may be learned. That needs `n_clusters`, the Euclidean metric and 3 to
        100 columns that vary.
    options : dict or None, default=None
        Further arguments of `compete`, such as ``{"runs": 10}``, or for the papers' own pipeline
        ``{"classes": 20, "refine": False}``.
    random_state : int, random generator or None, default=None
        One seed gives one answer.

    Attributes
    ----------
    labels_ : numpy.ndarray of shape (rows,)
        Each row's cluster, from 0, largest first. Repeated rows count once and share a label.
    n_clusters_ : int
        The number of clusters.
    membership_ : scipy.sparse.csr_array of shape (rows, clusters)
        Soft memberships. Rows sum to 1.
    graph_ : scipy.sparse.csr_array of shape (rows, rows)
        The symmetric graph. A repeated row is joined only to its first occurrence.
    result_ : Result
        The clusters as communities of `graph_`, for `draw`.
    n_neighbors_ : int
        The number of neighbours that was used.
    n_features_in_, feature_names_in_
        As in every scikit-learn estimator.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> X, _ = make_moons(300, noise=0.05, random_state=0)
    >>> np.bincount(CompetitionClustering(random_state=0).fit_predict(X)).tolist()
    [150, 150]
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        method: Method = "edge_domination",
        n_neighbors: int | None = None,
        metric: Any = "euclidean",
        metric_params: dict[str, Any] | None = None,
        graph: Literal["adaptive", "plain"] = "adaptive",
        learn_metric: bool = True,
        options: dict[str, Any] | None = None,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.method = method
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.metric_params = metric_params
        self.graph = graph
        self.learn_metric = learn_metric
        self.options = options
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the clusters of the rows of `X`, and return the estimator. `y` is ignored."""
        check_choice("graph", self.graph, ("adaptive", "plain"))
        _check_count("n_clusters", self.n_clusters)
        _check_count("n_neighbors", self.n_neighbors)
        rng = generator(self.random_state)
        neighbors, which = self._read(self._validate(X, reset=True))
        if self.graph == "plain":
            found = self._compete(neighbors.plain_graph(), self.n_clusters, rng)
            graph, labels, stability = found.graph.to_scipy(), found.labels, found.stability
        else:
            graph, labels, stability = self._cluster(neighbors, rng)
        if self.n_clusters and self._rows is not None:
            labels = join_nearest_pieces(graph, labels, self._rows, *self._distance())
        self.result_ = result_for_rows(graph, labels, stability, self._first, which)
        self.labels_, self.membership_ = self.result_.labels, self.result_.membership
        self.graph_, self.n_clusters_ = self.result_.graph.to_scipy(), self.membership_.shape[1]
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Return the cluster of each new row: the likeliest in `predict_membership`."""
        return self.predict_membership(X).argmax(axis=1)

    def predict_membership(self, X: Any) -> sp.csr_array:
        """Return sparse (rows x clusters): the mean membership of each new row's neighbours.

        Nearer neighbours count for more, and a row that was fitted keeps its own membership. With
        ``metric="precomputed"``, `X` holds distances from the new rows to the fitted ones.
        """
        check_is_fitted(self)
        X = self._validate(X, reset=False)
        if self.metric == "precomputed":
            distances, indices = self._nearest_listed(X)
        else:
            X = self._placed(X)
            count = min(self.n_neighbors_, len(self._first))
            distances, indices = searcher(self._rows, *self._distance()).kneighbors(X, count)
            indices = self._first[indices]
        tiny = np.finfo(float).tiny
        weights = ((distances[:, :1] + tiny) / (distances + tiny)) ** 2
        starts = np.arange(len(weights) + 1) * weights.shape[1]
        shape = len(weights), len(self.labels_)
        votes = sp.csr_array((weights.ravel(), indices.ravel(), starts), shape)
        own = sp.csr_array((np.ones(shape[1]), (np.arange(shape[1]), self.labels_)))
        # A trace of the hard labels decides the draws that `membership_` may hold.
        return sp.csr_array(normalize(votes @ (self.membership_ + 1e-6 * own), "l1"))

    def _validate(self, X: Any, reset: bool) -> Any:
        X = validate_data(self, X, accept_sparse="csr", dtype=float, reset=reset)
        if self.metric == "precomputed":
            check_non_negative(X, "CompetitionClustering with precomputed distances")
            if reset and X.shape[0] != X.shape[1]:
                raise ValueError(
                    f'metric="precomputed" needs a square matrix of distances, not {X.shape}. '
                    "For a table of rows, name a metric."
                )
        return X

    def _read(self, X: Any) -> tuple[Neighbors, np.ndarray]:
        """Keep the distinct rows. Return their neighbours, and which of them each row is."""
        precomputed = self.metric == "precomputed"
        self._transform, self._rows, self._origin = None, None, None
        self._sparse = sp.issparse(X) and X.shape[1] > LEARNED_COLUMNS[-1]
        if precomputed:
            self._first, which = coinciding_rows(X) if sp.issparse(X) else distinct_rows(X)
        else:
            X = self._placed(X)
            self._first, which = distinct_rows(X)
        n, k = len(self._first), self.n_clusters
        if k and k > n:
            raise ValueError(
                f"n_clusters={k} is more than the {n} distinct rows (n_samples={len(which)}). "
                "Repeated rows share a cluster, so ask for fewer."
            )
        modest = n // (2 * k) if k else int(1.25 * n**0.5)
        self.n_neighbors_ = self.n_neighbors or min(NEIGHBORS, max(2, modest))
        if precomputed and sp.issparse(X):
            return listed(X, self.n_neighbors_, which), which
        if precomputed:
            rows = X if n == len(X) else X[np.ix_(self._first, self._first)]
            return nearest(rows, self.n_neighbors_, "precomputed"), which
        self._rows = X[self._first]
        if self._distance()[0] == "euclidean" and not self._sparse:
            # Distances are computed from dot products, which lose digits far from the origin.
            self._origin = np.median(self._rows, axis=0)
            self._rows -= self._origin
            self._unit = 2.0 ** np.frexp(np.abs(self._rows).max())[1]  # or squares may overflow
            self._rows /= self._unit
        return nearest(self._rows, self.n_neighbors_, *self._distance()), which

    def _distance(self) -> tuple[Any, dict[str, Any] | None]:
        """Return the metric that applies to placed rows, and its arguments."""
        if self.metric in (*EUCLIDEAN, "cosine") and not self.metric_params:
            return "euclidean", None
        return self.metric, self.metric_params

    def _placed(self, X: Any) -> Any:
        """Return rows in the form and the coordinates in which they are compared."""
        if sp.issparse(X) != self._sparse:
            X = sp.csr_array(X) if self._sparse else X.toarray()
        if self.metric == "cosine":  # on unit rows, Euclidean distance gives the same order
            X = normalize(X)
        X = X if self._origin is None else (X - self._origin) / self._unit
        return X if self._transform is None else X @ self._transform

    def _nearest_listed(self, X: Any) -> Neighbors:
        if not sp.issparse(X):
            indices = np.argsort(X, axis=1, kind="stable")[:, : self.n_neighbors_]
            return Neighbors(np.take_along_axis(X, indices, axis=1), indices)
        if not np.diff(X.indptr).all():
            raise ValueError(
                f"Row {np.diff(X.indptr).argmin()} lists no distance to a fitted row, so it cannot "
                "be placed. Give each row at least one neighbour."
            )
        return listed(X, self.n_neighbors_)

    def _compete(self, graph: sp.csr_array, k: int | None, rng: np.random.Generator) -> Result:
        with warnings.catch_warnings(action="ignore", category=NoStructureWarning):
            return compete(graph, k, method=self.method, seed=rng, **(self.options or {}))

    def _cluster(
        self, neighbors: Neighbors, rng: np.random.Generator
    ) -> tuple[sp.csr_array, np.ndarray, np.ndarray | None]:
        """Return the graph of the distinct rows, their labels, and their stability if known."""
        graph, k = neighbors.adaptive_graph(), self.n_clusters
        valleys = survey(graph, neighbors, self._compete(graph, None, rng).labels, rng)
        if k is None or valleys.separate(k):
            return graph, valleys.cut(k or valleys.natural_count()), None
        if self._can_learn(k):
            self._learn(k, rng)
            graph = ORIGINAL * graph + nearest(self._rows, self.n_neighbors_).adaptive_graph()
        found = self._compete(graph, k, rng)
        return graph, found.labels, found.stability

    def _can_learn(self, k: int) -> bool:
        if not self.learn_metric or self._origin is None or self.metric == "cosine":
            return False
        columns = np.count_nonzero(np.ptp(self._rows, axis=0))
        rows = min(len(self._first), LEARNING_ROWS)
        return columns in LEARNED_COLUMNS and rows >= max(2 * columns, 10 * k)

    def _learn(self, k: int, rng: np.random.Generator) -> None:
        """Move the rows to a learned metric."""
        rows: Any = self._rows
        sample = rows[np.sort(rng.permutation(len(rows))[:LEARNING_ROWS])]
        varying = np.eye(rows.shape[1])[:, np.ptp(rows, axis=0) > 0]

        def cluster(X: np.ndarray) -> np.ndarray:
            return self._compete(nearest(X, self.n_neighbors_).adaptive_graph(), k, rng).labels

        self._transform = varying @ learning.learn(sample @ varying, cluster)
        self._rows = rows @ self._transform


def _check_count(name: str, value: Any) -> None:
    if value is not None and (
        isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1
    ):
        raise ValueError(f"{name}={value!r} must be a whole number, 1 or more, or None.")
