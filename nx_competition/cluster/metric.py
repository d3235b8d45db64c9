"""Learn, from clusters that a competition found, in which directions rows should be compared."""

from collections.abc import Callable

import numpy as np

ROUNDS = 3
SHRINKAGE = 0.2  # of the spread within clusters, toward one that is equal in all directions
REST = 0.1  # what a direction counts for if the clusters do not differ in it, against 1
BLUR = 0.1  # of the mean variance, added in every direction so that no thin one decides alone
COARSE, WIDEST = 0.2, 2.5  # steps, in standard deviations: a lower one is none, a higher is capped


def coarse_steps(X: np.ndarray) -> np.ndarray:
    """Return the step between values of each yes/no, rating or count column, and 0 for others.

    Such a column cuts a neighbour graph into slices, which would pass for clusters.
    """
    gaps = (np.diff(np.unique(column)) for column in X.T)
    steps, deviations = np.array([np.median(gap) if len(gap) else 0 for gap in gaps]), X.std(axis=0)
    return np.where(steps > COARSE * deviations, np.minimum(steps, WIDEST * deviations), 0)


def learn(
    X: np.ndarray, steps: np.ndarray, cluster: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """Return a matrix T such that clusters stand out in ``X @ T``. `steps` are `coarse_steps`.

    Clustering and refitting T take turns. That tends to confirm the first clusters, so it starts
    twice, from `X` and from what the columns have in common, and the more compact end is kept.
    """
    ends = []
    for transform in np.eye(X.shape[1]), common_directions(X):
        for _ in range(ROUNDS):
            labels = cluster(X @ transform)
            transform = discriminant_directions(X, steps, labels)
        ends.append((spread(X, steps, labels), transform))
    return min(ends, key=lambda end: end[0])[1]


def common_directions(X: np.ndarray) -> np.ndarray:
    """Shrink directions with less than twice the mean variance, as a lone column of noise has."""
    variances, axes = np.linalg.eigh(np.cov(X.T))
    return axes * np.clip(variances / (2 * variances.mean()), 0, 1)


def discriminant_directions(X: np.ndarray, steps: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Make clusters round, then shrink the directions in which their centres do not differ."""
    within, between = _scatter(X, steps, labels)
    variances, axes = np.linalg.eigh(within)
    rounding = axes / np.sqrt((1 - SHRINKAGE) * variances + SHRINKAGE * variances.mean())
    contrast, axes = np.linalg.eigh(rounding.T @ between @ rounding)
    explained = np.maximum(contrast, 0) / (1 + contrast)
    return rounding @ axes * np.sqrt(REST + (1 - REST) * explained)


def spread(X: np.ndarray, steps: np.ndarray, labels: np.ndarray) -> float:
    """Return the nats a row that naming its cluster, and its place in the cluster, takes."""
    within = _scatter(X, steps, labels)[0] + BLUR * X.var(axis=0).mean() * np.eye(X.shape[1])
    shares = np.bincount(labels) / len(labels)
    return float(np.linalg.slogdet(within)[1] / 2 - shares @ np.log(shares))


def _scatter(X: np.ndarray, steps: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the covariances within and between clusters. No cluster is under a step wide."""
    sizes = np.bincount(labels)
    centres = np.column_stack([np.bincount(labels, column) / sizes for column in X.T])[labels]
    return np.cov((X - centres).T, bias=True) + np.diag(steps**2), np.cov(centres.T, bias=True)
