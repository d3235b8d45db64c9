"""Where competitors start, and the weights that they walk by."""

import heapq
from collections.abc import Hashable
from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components

from ..graph import CompetitionGraph
from ..runtime import kernel

HOP_POWER = 6  # odds grow with this power of the hops to the nearest start: hops vary little


def walking_weights(weights: np.ndarray) -> np.ndarray:
    """Return weights relative to the largest, floored so that no product with them underflows."""
    return np.maximum(weights / weights.max(initial=0), 1e-150)


def linked_nodes(graph: CompetitionGraph) -> np.ndarray:
    """Return the positions of the nodes that have an edge. Nobody competes for an isolate."""
    return np.flatnonzero(np.diff(graph.indptr))


def components(graph: CompetitionGraph) -> np.ndarray:
    """Return the connected component of each node."""
    # The rows are symmetric, so strong components are the same and need no transpose.
    return connected_components(graph.to_scipy(), connection="strong")[1]


def reachable(graph: CompetitionGraph, starts: np.ndarray) -> np.ndarray:
    """Return a mask of the nodes that have an edge and a path to one of `starts`."""
    component = components(graph)
    return np.isin(component, component[starts]) & (np.diff(graph.indptr) > 0)


def starting_nodes(
    graph: CompetitionGraph, count: int, start: Any, rng: np.random.Generator
) -> np.ndarray:
    """Return a position for each of `count` competitors, or none if the graph has no edge."""
    linked = linked_nodes(graph)
    if start is None or (isinstance(start, str) and start == "random"):
        if not len(linked):
            return linked
        return _spread(graph, count, rng) if start is None else rng.choice(linked, count)
    if isinstance(start, str) or not hasattr(start, "__len__") or len(start) != count:
        raise ValueError(
            f"start must be None, 'random', or a list of {count} nodes, one for each competitor."
        )
    for node in start:
        if not isinstance(node, Hashable) or node not in graph.index:
            raise ValueError(f"start names {node!r}, which is not a node of the graph.")
    return np.array([graph.index[node] for node in start])


def starting_population(
    graph: CompetitionGraph, classes: int, start: Any, rng: np.random.Generator
) -> np.ndarray:
    """Return n(0) of E eq. 3: for each class, a distribution over the nodes."""
    if start is None or isinstance(start, str) or _lists_nodes(graph, start):
        nodes = starting_nodes(graph, classes, start, rng)
        population = np.zeros((len(graph), classes))
        population[nodes, np.arange(len(nodes))] = 1
        return population
    shape = (len(graph), classes)
    remedy = f"start must be a list of {classes} nodes, or populations of shape {shape}"
    try:
        population = np.array(start, float)
    except (TypeError, ValueError):
        raise ValueError(f"{remedy}; it holds something that is no node and no number.") from None
    if population.shape != shape:
        raise ValueError(f"{remedy}; it has shape {population.shape}, and not all are nodes.")
    if not (np.isfinite(population) & (population >= 0)).all():
        raise ValueError("start holds a negative, NaN or infinite population. Use 0 or more.")
    peaks = population.max(axis=0, initial=0)
    if len(graph) and not peaks.all():
        raise ValueError(f"Column {peaks.argmin()} of start is all 0. Give each class some nodes.")
    population /= peaks
    return population / population.sum(axis=0)


def _lists_nodes(graph: CompetitionGraph, start: Any) -> bool:
    try:
        return (
            getattr(start, "ndim", 1) == 1 and len(start) > 0 and set(start) <= graph.index.keys()
        )
    except TypeError:  # rows of numbers cannot be looked up
        return False


def _spread(graph: CompetitionGraph, count: int, rng: np.random.Generator) -> np.ndarray:
    """Draw starts far apart, as k-means++ does, and in each component by its share of the nodes.

    A walk never leaves its component, and neighbours at the start often end up sharing one group.
    """
    component, degree = components(graph), np.diff(graph.indptr)
    sizes = np.bincount(component)
    members, ends = np.argsort(component, kind="stable"), np.cumsum(sizes)
    largest = np.argsort(-sizes, kind="stable")[:count].tolist()
    claims = [(-float(sizes[c]), c, 0) for c in largest if sizes[c] > 1]  # sorted, so a heap
    hops, queue = np.full(len(graph), len(graph)), np.empty(len(graph), np.int32)
    starts = np.empty(count, np.int64)
    for k in range(count):
        _, c, placed = claims[0]
        heapq.heapreplace(claims, (-sizes[c] / (2 * placed + 3), c, placed + 1))  # Sainte-Laguë
        nodes = members[ends[c] - sizes[c] : ends[c]]
        odds = np.cumsum(degree[nodes] * (hops[nodes] + 1e-6) ** HOP_POWER)
        starts[k] = nodes[odds.searchsorted(rng.random() * odds[-1])]
        _shorten_hops(graph.indptr, graph.indices, starts[k], hops, queue)
    return starts


@kernel
def _shorten_hops(
    indptr: np.ndarray, indices: np.ndarray, start: int, hops: np.ndarray, queue: np.ndarray
) -> None:
    """Lower `hops`, the distance to the nearest start, where the new `start` is nearer."""
    hops[start], queue[0] = 0, start
    head, tail = 0, 1
    while head < tail:
        i = queue[head]
        head += 1
        for j in indices[indptr[i] : indptr[i + 1]]:
            if hops[j] > hops[i] + 1:
                hops[j], queue[tail] = hops[i] + 1, j
                tail += 1
