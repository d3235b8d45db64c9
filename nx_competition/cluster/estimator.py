"""`CompetitionClustering`: the scikit-learn estimator."""

import warnings
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
import scipy.sparse as sp
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.preprocessing import normalize
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data
from tqdm.auto import trange

from ..community import MOST_RUNS, Method, compete
from ..counts import check_integer
from ..detection import NoStructureWarning, Plan, Result
from ..detection.checks import check_choice, check_resolution
from ..detection.consensus import agreement, most_central, vote
from ..detection.known import is_missing
from ..detection.run import divider
from ..graph import as_graph
from ..runtime import Seed, generator
from ..search.given_k import keeping_groups
from ..search.loop import METHODS
from ..threads import limited_to, threads_for
from .choose import Chooser, Clusters
from .limits import check_limits, limited
from .neighbors import Neighbors
from .rows import result_for_rows
from .spaces import Distances, Space, Table
from .valleys import survey

NEIGHBORS = 15
# What `options` cannot hold, and what to use instead.
INSTEAD = {
    "seed": "random_state=",
    "known": "fit(X, known=)",
    "k": "n_clusters=",
    "method": "method=",
    "weight": 'graph="plain"',
    "directed": "compete on graph_",
    "bipartite": "compete on graph_",
}
# These options leave the choice of clusters to the estimator. Any other hands it to `compete`.
ADVISORY = {"effort", "log_weights", "progress", "runs", "n_jobs", "min_size", "max_size"}


class CompetitionClustering(ClusterMixin, BaseEstimator):
    """Cluster rows by a competition on their graph of nearest neighbours.

    The competition divides the graph into patches, which join except across valleys of low
    density. Rows that spread in three directions or more may also form clusters with no valley
    between them. Those are refined in a learned metric. Scale the columns if their units differ.

    Parameters
    ----------
    n_clusters : int or None, default=None
        The number of clusters. None finds it, and gives 1 for noise.
    resolution : float or None, default=None
        Maximize the graph's modularity at this resolution instead, where higher gives finer
        clusters. 1 is what Leiden does on such a graph.
    method : {"edge_domination", "particle_competition"}
        Whether class flows or walking particles compete.
    n_neighbors : int or None, default=None
        Neighbours of each row. None is 15, fewer if rows are few, and more for one column.
    metric : str or callable, default="euclidean"
        Any metric of `sklearn.neighbors.NearestNeighbors`. With "precomputed", `X` holds
        distances: a square array, in which infinity means no link, or a sparse graph.
    metric_params : dict or None, default=None
        Further arguments of the metric.
    graph : {"adaptive", "plain"}
        "plain" is the papers' unweighted graph, which goes to `compete` as it is.
    learn_metric : bool, default=True
        Whether a mixture may refine the clusters, under the Euclidean or cosine metric: a
        `ClusterMetric`, or for wide sparse rows one of word frequencies.
    options : dict or None, default=None
        Further arguments of `compete`, such as ``{"runs": 10}``, or for the papers' own pipeline
        ``{"classes": 20, "refine": False}``.
    random_state : int, random generator or None, default=None
        One seed gives one answer.

    Attributes
    ----------
    labels_ : numpy.ndarray of shape (rows,)
        Each row's cluster, from 0, largest first, or by its label in `known`. Equal rows share one.
    n_clusters_ : int
        The number of clusters.
    classes_ : numpy.ndarray of shape (clusters,)
        The label of each column of `membership_`.
    membership_ : scipy.sparse.csr_array of shape (rows, clusters)
        Soft memberships. Rows sum to 1.
    outlier_scores_ : numpy.ndarray of shape (rows,)
        Each row's mean distance to its neighbours, over the median of that. Higher is stranger.
    graph_ : scipy.sparse.csr_array of shape (rows, rows)
        The symmetric graph of neighbours.
    metric_ : ClusterMetric or None
        The learned metric, if there is one.
    result_ : Result
        The clusters as communities of `graph_`, for `draw`, ``levels`` and ``cut``.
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
        resolution: float | None = None,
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
        self.resolution = resolution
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

    def fit(self, X: Any, y: Any = None, *, known: Any = None) -> Self:
        """Find the clusters of the rows of `X`, and return the estimator. `y` is ignored.

        `known` has a label for each row, with -1, None or NaN where there is none. Those rows keep
        their labels, and a cluster grows from each. Clusters with no such row get new labels.
        """
        options = self._checked_options()
        X, rng = self._validate(X, reset=True), generator(self.random_state)
        labelled = _read_known(known, X.shape[0])
        with limited_to(threads_for(options.pop("n_jobs", None))):
            space = self._space = self._make_space(X, rng)
            neighbors = space.neighbors(self.n_neighbors_)
            plain = self.graph == "plain"
            graph = neighbors.plain_graph() if plain else neighbors.adaptive_graph()
            if plain or not options.keys() <= ADVISORY:
                k = self.n_clusters
                found = self._compete(graph, k, rng, options | _pinned(space, labelled))
                clusters, stability = Clusters(found.labels), found.stability
            else:
                clusters, stability = self._consensus(neighbors, graph, rng, options)
                clusters = self._constrain(graph, clusters, labelled, rng, options)
            self._keep(graph, neighbors, clusters, stability, labelled)
        check_limits(space, self.result_.labels, options.get("min_size"), options.get("max_size"))
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Return the cluster of each new row: the likeliest in `predict_membership`."""
        shares = self.predict_membership(X)
        return self.classes_[np.asarray(shares.argmax(axis=1)).ravel()]

    def predict_membership(self, X: Any) -> sp.csr_array:
        """Return sparse (rows x clusters): the mean membership of each new row's neighbours.

        Nearer neighbours count for more, and a row that was fitted keeps its own membership. Far
        from all fitted rows, it fades towards equal shares. With ``metric="precomputed"``, `X`
        holds distances from the new rows to the fitted ones.
        """
        check_is_fitted(self)
        X = self._validate(X, reset=False)
        distances, indices = self._space.neighbors_of(X, self.n_neighbors_)
        tiny = np.finfo(float).tiny
        weights = ((distances[:, :1] + tiny) / (distances + tiny)) ** 2
        starts = np.arange(len(weights) + 1) * weights.shape[1]
        rows = len(self.labels_)
        votes = sp.csr_array((weights.ravel(), indices.ravel(), starts), (len(weights), rows))
        own = sp.csr_array((np.ones(rows), self.result_.labels, np.arange(rows + 1)))
        # A trace of the hard labels decides the draws that `membership_` may hold.
        shares = sp.csr_array(normalize(votes @ (self.membership_ + 1e-6 * own), "l1"))
        # A row is far if its nearest fitted row is beyond the reach of all its neighbours.
        reach = 2 * self._radii[indices].max(axis=1)
        trust = (reach / distances[:, 0].clip(min=reach)).clip(min=1e-3) ** 2
        doubt = sp.csr_array((1 - trust)[:, None]) @ sp.csr_array(np.ones((1, self.n_clusters_)))
        return sp.csr_array(sp.diags_array(trust) @ shares + doubt / self.n_clusters_)

    def _checked_options(self) -> dict[str, Any]:
        check_choice("graph", self.graph, ("adaptive", "plain"))
        check_choice("method", self.method, tuple(METHODS))
        for name in "n_clusters", "n_neighbors":
            if getattr(self, name) is not None:
                check_integer(name, getattr(self, name), 1)
        options = {name: value for name, value in (self.options or {}).items() if value is not None}
        for name in options.keys() & INSTEAD.keys():
            raise ValueError(f"options cannot hold {name!r}. Use {INSTEAD[name]} instead.")
        if check_resolution(self.resolution) is not None:
            if "resolution" in options:
                raise ValueError("resolution is given twice. Take it out of options.")
            options["resolution"] = self.resolution
        return options

    def _validate(self, X: Any, reset: bool) -> Any:
        finite = self.metric != "precomputed"
        return validate_data(
            self, X, accept_sparse="csr", dtype=float, reset=reset, ensure_all_finite=finite
        )

    def _make_space(self, X: Any, rng: np.random.Generator) -> Space:
        n, k = X.shape[0], self.n_clusters
        usual = min(NEIGHBORS, n // (2 * k) if k else int(1.25 * n**0.5))
        if X.shape[1] == 1:  # On a line, chance gaps would break the graph.
            usual = min(max(usual, int(2 * n**0.5)), 20 * NEIGHBORS, 10**8 // n + NEIGHBORS)
        self.n_neighbors_ = self.n_neighbors or max(2, usual)
        space: Space
        if self.metric == "precomputed":
            space = Distances(X, self.n_neighbors_)
        else:
            spreading = None if self.graph == "plain" else rng
            space = Table(X, self.metric, self.metric_params, self.n_neighbors_, spreading)
        if k and k > (distinct := space.which.max() + 1):
            raise ValueError(
                f"n_clusters={k} is more than the {distinct} distinct rows (n_samples={n}). "
                "Equal rows share a cluster, so ask for fewer."
            )
        return space

    def _compete(
        self, graph: sp.csr_array, k: int | None, rng: np.random.Generator, options: dict[str, Any]
    ) -> Result:
        with warnings.catch_warnings(action="ignore", category=NoStructureWarning):
            return compete(graph, k, method=self.method, seed=rng, **options)

    def _consensus(
        self,
        neighbors: Neighbors,
        graph: sp.csr_array,
        rng: np.random.Generator,
        options: dict[str, Any],
    ) -> tuple[Clusters, np.ndarray | None]:
        """Cluster once for each run, and return the majority's answer and each row's stability."""
        runs = check_integer("runs", options.get("runs", 1), 1, MOST_RUNS)
        plan = Plan(method=self.method, thorough=options.get("effort") != "fast")
        if self._space.sparse:  # Rows that share one word form a tight group, but not a topic.
            plan = replace(plan, resolution=1.0, heed=0.0)

        def search(graph: sp.csr_array) -> Callable[[int | None], np.ndarray]:
            return divider(as_graph(graph), plan, int(rng.integers(2**53)))

        answers = []
        shown = bool(options.get("progress"))
        for _ in trange(runs, desc="Clustering", delay=1, leave=False, disable=not shown):
            valleys = survey(graph, neighbors, self.method, int(rng.integers(2**62)))
            chooser = Chooser(
                self._space, neighbors, graph, valleys, search, self.learn_metric, rng
            )
            answers.append(chooser.choose(self.n_clusters))
        if runs == 1:
            return answers[0], None
        partitions = [answer.labels.astype(np.uint32) for answer in answers]
        central = most_central(partitions)
        labels = keeping_groups(partitions[central], vote(partitions[central], partitions))
        return answers[central]._replace(labels=labels), agreement(labels, partitions)

    def _constrain(
        self,
        graph: sp.csr_array,
        clusters: Clusters,
        labelled: dict[int, Hashable],
        rng: np.random.Generator,
        options: dict[str, Any],
    ) -> Clusters:
        """Bend the clusters to any known labels and size limits."""
        limits = {name: options[name] for name in options.keys() & {"min_size", "max_size"}}
        pinned, k = _pinned(self._space, labelled), self.n_clusters
        if not labelled:
            return clusters._replace(labels=limited(graph, clusters.labels, k, rng, **limits))
        if k is None:
            claimed = np.unique(clusters.labels[list(pinned["known"])])
            k = len(set(labelled.values())) + int(clusters.labels.max()) + 1 - len(claimed)
        initial = dict(enumerate(clusters.labels.tolist()))
        return Clusters(self._compete(graph, k, rng, limits | pinned | {"initial": initial}).labels)

    def _keep(
        self,
        graph: sp.csr_array,
        neighbors: Neighbors,
        clusters: Clusters,
        stability: np.ndarray | None,
        labelled: dict[int, Hashable],
    ) -> None:
        """Set the fitted attributes, for all rows of the table."""
        space = self._space
        radii = neighbors.radii()
        self.metric_ = clusters.metric
        self.result_ = result_for_rows(space, graph, clusters.labels, stability, labelled)
        self.result_.options = {"k": self.n_clusters, "method": self.method}
        self.membership_, self.graph_ = self.result_.membership, self.result_.graph.to_scipy()
        self.n_clusters_ = self.membership_.shape[1]
        self.classes_ = _classes(self.result_.labels, labelled)
        self.labels_ = self.classes_[self.result_.labels]
        self._radii = space.for_all_rows(radii)
        self.outlier_scores_ = self._radii / np.median(radii)
        space.finish()


def _read_known(known: Any, rows: int) -> dict[int, Hashable]:
    """Return the label of each row that has one."""
    if known is None:
        return {}
    labels = np.asarray(known, object)
    if labels.shape != (rows,):
        raise ValueError(
            f"known must have a label for each of the {rows:,} rows, with -1 where there is none, "
            f"but its shape is {labels.shape}."
        )
    return {
        i: y for i, y in enumerate(labels.tolist()) if not is_missing(y) and y not in (-1, "-1")
    }


def _pinned(space: Space, labelled: dict[int, Hashable]) -> dict[str, Any]:
    """Return `labelled` as an option of `compete`, on the nodes of the graph."""
    nodes = space.for_all_rows(np.arange(len(space.kept)))
    return (
        {"known": {int(nodes[row]): label for row, label in labelled.items()}} if labelled else {}
    )


def _classes(clusters: np.ndarray, labelled: dict[int, Hashable]) -> np.ndarray:
    """Return each cluster's label: the known one, or else a number that none of those is."""
    count = int(clusters.max()) + 1
    names = {clusters[row]: label for row, label in labelled.items()}
    numbers = [label for label in names.values() if isinstance(label, int | float)]
    spare = iter(range(int(max(numbers, default=-1)) + 1, 2**62))
    labels = [names[c] if c in names else next(spare) for c in range(count)]
    return np.array(labels, None if len(numbers) == len(names) else object)
