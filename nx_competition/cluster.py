"""Clustering the rows of a table, as a scikit-learn estimator."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.validation import validate_data

from .community import Method, compete
from .detection import NoStructureWarning
from .graph.neighbors import link
from .runtime import Seed


class CompetitionClustering(ClusterMixin, BaseEstimator):
    """Cluster rows by a competition on their graph of nearest neighbours."""

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        method: Method = "edge_domination",
        n_neighbors: int = 10,
        metric: Any = "euclidean",
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.method = method
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the clusters of `X`."""
        X = validate_data(self, X, accept_sparse="csr", ensure_min_samples=2)
        search = NearestNeighbors(metric=self.metric).fit(X)
        distances, neighbors = search.kneighbors(None, min(self.n_neighbors, X.shape[0] - 1))
        reach = np.maximum(distances[:, -1:], np.finfo(float).tiny)
        self.graph_ = link(neighbors, np.exp(-((distances / reach) ** 2)))
        with warnings.catch_warnings(action="ignore", category=NoStructureWarning):
            self.result_ = compete(
                self.graph_, self.n_clusters, method=self.method, seed=self.random_state
            )
        self.labels_, self.membership_ = self.result_.labels, self.result_.membership
        return self
