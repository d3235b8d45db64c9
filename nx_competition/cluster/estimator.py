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
from ..graph.neighbors import Neighbors, nearest
from ..runtime import Seed, generator
from .rows import join_nearest_pieces, result_for_rows
from .spaces import Distances, Table
from .valleys import FLAT, deepened, survey

NEIGHBORS = 12
ORIGINAL = 0.25  # weight of the graph in the user's metric, beside the one in the learned metric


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
        Neighbours of each row. None is 12 (36 for one column), or fewer if rows are few.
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
        X, k, rng = self._validate(X, reset=True), self.n_clusters, generator(self.random_state)
        given = self.metric == "precomputed"
        space = self._space = Distances(X) if given else Table(X, self.metric, self.metric_params)
        n = len(space.first)
        if k and k > n:
            raise ValueError(
                f"n_clusters={k} is more than the {n} distinct rows (n_samples={X.shape[0]}). "
                "Repeated rows share a cluster, so ask for fewer."
            )
        usual = NEIGHBORS * (3 if X.shape[1] == 1 else 1)  # on a line, chance gaps break the graph
        modest = n // (2 * k) if k else int(1.25 * n**0.5)
        self.n_neighbors_ = self.n_neighbors or min(usual, max(2, modest))
        graph, labels, stability = self._cluster(space.neighbors(self.n_neighbors_), rng)
        if k and isinstance(space, Table):
            labels = join_nearest_pieces(graph, labels, space.distances)
        self.result_ = result_for_rows(graph, labels, stability, space.first, space.which)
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
        distances, indices = self._space.neighbors_of(X, self.n_neighbors_)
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
        return X

    def _compete(self, graph: sp.csr_array, k: int | None, rng: np.random.Generator) -> Result:
        with warnings.catch_warnings(action="ignore", category=NoStructureWarning):
            return compete(graph, k, method=self.method, seed=rng, **(self.options or {}))

    def _cluster(
        self, neighbors: Neighbors, rng: np.random.Generator
    ) -> tuple[sp.csr_array, np.ndarray, np.ndarray | None]:
        """Return the graph of the distinct rows, their labels, and their stability if known."""
        k, space = self.n_clusters, self._space
        if self.graph == "plain":
            graph = neighbors.plain_graph()
            found = self._compete(graph, k, rng)
            return graph, found.labels, found.stability

        graph = neighbors.adaptive_graph()
        valleys = survey(graph, neighbors, self._compete(graph, None, rng).labels, rng)
        if k is None or valleys.separate(k):
            return graph, valleys.cut(k or valleys.natural_count()), None

        def cluster(X: np.ndarray) -> np.ndarray:
            return self._compete(nearest(X, self.n_neighbors_).adaptive_graph(), k, rng).labels

        if valleys.dimension < FLAT:
            graph = deepened(graph, neighbors)
        if self.learn_metric and isinstance(space, Table):
            moved = space.learn_metric(k, cluster, rng)
            if moved is not None:
                graph = ORIGINAL * graph + nearest(moved, self.n_neighbors_).adaptive_graph()
        found = self._compete(graph, k, rng)
        labels = valleys.improve(graph, found.labels)
        return graph, labels, found.stability if labels is found.labels else None


def _check_count(name: str, value: Any) -> None:
    if value is not None and (
        isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1
    ):
        raise ValueError(f"{name}={value!r} must be a whole number, 1 or more, or None.")
