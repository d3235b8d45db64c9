"""The papers' rivals, as far as maintained code exists for them. Each returns labels."""

import igraph
import numpy as np
import scipy.sparse as sp
from sklearn.cluster import KMeans
from sklearn.metrics import euclidean_distances
from sklearn.mixture import GaussianMixture


def k_means(X, k, seed):
    return KMeans(k, n_init=1, random_state=seed).fit_predict(X)


def mixture(X, k, seed):
    shape = "full" if X.shape[1] <= 100 else "diag"
    return GaussianMixture(k, covariance_type=shape, random_state=seed).fit_predict(X)


def fuzzy_c_means(X, k, seed):
    """Bezdek's iteration, with fuzziness 2."""
    centres = X[np.random.default_rng(seed).choice(len(X), k, replace=False)]
    for _ in range(60):
        closeness = 1 / (euclidean_distances(X, centres, squared=True) + 1e-12)
        weights = (closeness / closeness.sum(axis=1, keepdims=True)) ** 2
        centres = weights.T @ X / weights.sum(axis=0)[:, None]
    return closeness.argmax(axis=1)


def greedy_modularity(A, k=None):
    """Clauset, Newman and Moore's merges, down to `k` or to the number of components."""
    graph = igraph.Graph(A.shape[0], np.transpose(sp.triu(A).nonzero()))
    k = k and max(k, len(graph.connected_components()))
    return np.array(graph.community_fastgreedy().as_clustering(k).membership)


def score_all(X, truth, graphs, score, seeds):
    """Score each rival: the mean over `seeds`, or for modularity the best of `graphs`."""
    k = len(set(truth))
    rivals = {"k-means": k_means, "fuzzy c-means": fuzzy_c_means, "EM": mixture}
    scores = {
        name: np.mean([score(truth, rival(X, k, seed)) for seed in seeds])
        for name, rival in rivals.items()
    }
    return scores | {"modularity": max(score(truth, greedy_modularity(A, k)) for A in graphs)}
