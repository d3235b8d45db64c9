"""Small graphs of every kind, and the formulas of docs/method.md on their dense matrices."""

from math import comb, lgamma, log
from typing import NamedTuple

import numpy as np

from nx_competition import CompetitionGraph
from nx_competition.search.prepare import prepare

KINDS = ["plain", "weighted", "directed", "two-mode", "signed"]


class Case(NamedTuple):
    """A graph, and its layers as symmetric matrices in the unit of `net`."""

    net: object
    truth: np.ndarray
    weights: np.ndarray  # (layers, nodes, nodes), none of them negative
    chance: np.ndarray  # (layers, nodes, nodes)

    def surplus(self, resolution=1.0):
        """Return the matrix of modularity. The resolution scales the positive layer's chance."""
        negative = (self.weights - self.chance)[1:].sum(axis=0)
        return self.weights[0] - resolution * self.chance[0] - negative


def adjacency(kind, n=60, groups=3, inside=0.5, between=0.1, seed=0):
    """Return the matrix of a graph with planted groups, its groups, and its first mode."""
    rng, truth, side = np.random.default_rng(seed), np.arange(n) % groups, np.arange(n) < 0.4 * n
    same = truth[:, None] == truth
    A = 1.0 * (rng.random((n, n)) < np.where(same, inside, between))
    np.fill_diagonal(A, 0)
    if kind != "plain":
        A *= rng.uniform(0.5, 3, (n, n))
    if kind == "signed":
        A *= np.where(rng.random((n, n)) < np.where(same, 0.05, 0.6), -1, 1)
    if kind == "two-mode":
        A *= side[:, None] != side
    if kind != "directed":
        A = np.triu(A) + np.triu(A).T
    return A, truth.astype(np.uint32), side


def case(kind, loops=False, **shape):
    """Return a planted graph. Unless `loops`, what chance would spend on loops goes to the rest."""
    A, truth, side = adjacency(kind, **shape)
    first = np.flatnonzero(side).tolist() if kind == "two-mode" else None
    graph = CompetitionGraph(A, directed=kind == "directed", bipartite=first)
    net = prepare(graph, log_weights=False, loops=loops)
    A = A * abs(A).sum() / (A**2).sum()  # The typical weight is 1.
    if kind == "directed":
        pull = np.outer(A.sum(axis=1), A.sum(axis=0)) / A.sum()
        weights, chance = np.array([A + A.T]), np.array([pull + pull.T])
    else:
        weights = np.array([A.clip(min=0), -A.clip(max=0)] if kind == "signed" else [A])
        chance = np.array([np.outer(W.sum(axis=1), W.sum(axis=1)) / W.sum() for W in weights])
    if kind == "two-mode":
        chance *= 2 * (side[:, None] != side)
    if not loops:
        chance *= 1 - np.eye(len(A))
        chance *= (weights.sum(axis=(1, 2)) / chance.sum(axis=(1, 2)))[:, None, None]
    return Case(net, truth, weights, chance)


def random_labels(n, count, seed=0):
    """Return labels that leave none of `count` groups empty."""
    return np.random.default_rng(seed).permutation(np.arange(n, dtype=np.uint32) % count)


def blurred(truth, share, seed=0):
    """Return `truth` with about this share of the labels drawn again."""
    rng = np.random.default_rng(seed)
    return np.where(rng.random(len(truth)) < share, rng.permutation(truth), truth)


def one_hot(labels):
    return np.eye(labels.max() + 1)[labels]


def same_partition(a, b):
    return refines(a, b) and refines(b, a)


def refines(fine, coarse):
    """Say whether every group of `fine` lies within one of `coarse`."""
    return len(set(zip(fine.tolist(), coarse.tolist(), strict=True))) == len(set(fine.tolist()))


def cost(sizes, edges):
    """Return the cost of naming groups of these sizes, and an ω for each from its `edges`."""
    n, count = int(sum(sizes)), len(sizes)
    members = lgamma(n + 1) - sum(lgamma(size + 1) for size in sizes)
    return members + log(comb(n - 1, count - 1)) - lgamma(count + 1) + np.log1p(edges).sum() / 2
