"""How good a division of the rows is, and how good one would be by chance."""

import numpy as np
import scipy.sparse as sp
from sklearn.utils.extmath import randomized_svd

AXES = 100  # Evenly spread rows are drawn along at most this many principal axes.


def cut_share(graph: sp.csr_array, labels: np.ndarray) -> float:
    """Return the share of the graph's weight that runs between clusters."""
    crossing = labels.repeat(np.diff(graph.indptr)) != labels[graph.indices]
    return float(graph.data[crossing].sum() / (graph.data.sum() or 1))


def chance_share(graph: sp.csr_array, labels: np.ndarray) -> float:
    """Return what `cut_share` would be if the edges were placed at random."""
    volumes = np.bincount(labels, graph.sum(axis=1)) / graph.sum()
    return float(1 - volumes @ volumes)


def leak(graph: sp.csr_array, labels: np.ndarray, luck: float) -> float:
    """Return the cut share plus `luck`, over the chance share."""
    return (cut_share(graph, labels) + luck) / max(chance_share(graph, labels), 1e-9)


def normalized_cut(graph: sp.csr_array, labels: np.ndarray) -> float:
    """Return the sum, over clusters, of the share of their weight that leaves them."""
    tails = labels.astype(np.intp).repeat(np.diff(graph.indptr))
    shares = graph.data / np.bincount(tails, graph.data)[tails]
    return float(shares[tails != labels[graph.indices]].sum())


def silhouette(distances: np.ndarray, labels: np.ndarray) -> float:
    """Return Rousseeuw's mean silhouette width, by one product with the distances at hand."""
    labels = np.unique(labels, return_inverse=True)[1]
    rows, sizes = np.arange(len(labels)), np.bincount(labels)
    means = distances @ (np.eye(len(sizes))[labels] / sizes)
    own = means[rows, labels] * sizes[labels] / (sizes[labels] - 1).clip(min=1)
    means[rows, labels] = np.inf
    other = means.min(axis=1)
    widths = (other - own) / np.maximum(other, own).clip(min=1e-300)
    return float(np.mean(widths * (sizes[labels] > 1)))


def merit(graph: sp.csr_array, distances: np.ndarray, labels: np.ndarray) -> float:
    """Return modularity at resolution ½, which wants few edges cut, plus the silhouette."""
    if labels.min() == labels.max():
        return -np.inf
    modularity = (1 + chance_share(graph, labels)) / 2 - cut_share(graph, labels)
    return modularity + silhouette(distances, labels)


def even_cloud(distances: np.ndarray, groups: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return rows that have no clusters but `groups`.

    Each group fills a box with its own principal spreads, which classical scaling finds. Among
    shapes with one mode, a box is the easiest to cut (compare Tibshirani et al. 2001).
    """
    cloud = np.zeros((len(groups), AXES + 1))
    for group in np.unique(groups):
        rows = np.flatnonzero(groups == group)
        squares = distances[np.ix_(rows, rows)] ** 2
        products = squares.mean(axis=0) + squares.mean(axis=1)[:, None] - squares - squares.mean()
        variances = randomized_svd(products / (2 * len(rows)), AXES, n_iter=2, random_state=0)[1]
        box = rng.uniform(-1, 1, (len(rows), len(variances))) * np.sqrt(3 * variances)
        cloud[rows, : len(variances)] = box
        cloud[rows, AXES] = 10 * float(group) * distances.max()
    return cloud
