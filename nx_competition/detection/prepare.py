"""From the user's graph to a `Network`, with weights free of their unit."""

import numpy as np

from ..graph import CompetitionGraph
from .network import Network, Rows

LIGHTEST = 1e-12  # relative to the mean; the kernels rely on weights that stay above 0 in float32
OUTLIER = 4  # times the heaviest edge of a node at the 90th percentile
BLOCK = 1 << 16


def prepare(graph: CompetitionGraph, log_weights: bool, *, loops: bool = True) -> Network:
    """Return the network of `graph`.

    Modularity expects each node to have a loop. Without `loops` of that weight, their absence
    hides faint groups in a dense graph, such as a correlation matrix.
    """
    indptr, heads = graph.indptr.view(np.uint32), graph.indices.view(np.uint32)
    n, arcs = len(graph), len(heads)
    starts, ends = indptr[:-1], indptr[1:]
    degree = (ends - starts).astype(float)
    linked = degree.nonzero()[0]
    weights, squares = np.empty(0, np.float32), float(arcs)
    if graph.weighted:
        weights = _unit_free(graph.weights.clip(min=1e-300), starts[linked], log_weights)
        degree[linked] = np.add.reduceat(weights, starts[linked])
        squares = float(np.einsum("i,i->", weights, weights, dtype=float))
    total, unit, inside = float(degree.sum()), 1.0, np.zeros(n)
    if arcs:
        # Counts of edges have a variance equal to their mean. Dividing weights by their variance
        # over mean, among all pairs of nodes, makes them evidence on the same scale.
        typical, mean = squares / total, total / (len(linked) * (len(linked) - 1))
        unit = 1 / max(typical - mean, 1e-3 * typical)
        if loops:
            inside = degree * degree / total
            degree += inside
            total += float(inside.sum())
    rows = Rows(starts, ends, heads, weights, degree)
    return Network(rows, n, arcs, inside, np.ones(n), total, unit)


def without_isolates(net: Network) -> tuple[Network, np.ndarray]:
    """Return the part of a prepared network that has edges, and the positions of its nodes."""
    old = net.rows
    linked = old.degree.nonzero()[0]
    if len(linked) == net.size:
        return net, linked
    heads = (np.cumsum(old.degree > 0, dtype=np.uint32) - np.uint32(1))[old.heads]
    rows = Rows(old.starts[linked], old.ends[linked], heads, old.weights, old.degree[linked])
    inside, members = net.inside[linked], net.members[linked]
    return net._replace(rows=rows, size=len(linked), inside=inside, members=members), linked


def _unit_free(weights: np.ndarray, starts: np.ndarray, log_weights: bool) -> np.ndarray:
    """Return w / mean, or with `log_weights` cap outliers first and return ln(1 + w / mean)."""
    heaviest = np.maximum.reduceat(weights, starts)
    heaviest.sort()
    cap = float(heaviest[-1])
    if log_weights:
        cap = min(cap, OUTLIER * float(heaviest[min(len(starts) * 9 // 10, len(starts) - 3)]))
    scaled = np.empty(len(weights), np.float32)
    for start in range(0, len(weights), BLOCK):  # no float64 copy of the whole
        scaled[start : start + BLOCK] = np.minimum(weights[start : start + BLOCK], cap) / cap
    scaled *= len(scaled) / float(scaled.sum(dtype=float))
    if log_weights:
        np.log1p(scaled, out=scaled)
    return np.maximum(scaled, LIGHTEST, out=scaled)
