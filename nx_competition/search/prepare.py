"""From the user's graph to a `Network`, with weights free of their unit."""

import numpy as np
import scipy.sparse as sp

from ..graph import CompetitionGraph
from .network import Network, Rows
from .null import expected_within, null_form

LIGHTEST = 1e-12  # Relative to the heaviest, so that no weight vanishes in float32.
BLOCK = 1 << 16  # Weights are converted in blocks, to avoid a float64 copy of them all.


def prepare(
    graph: CompetitionGraph, log_weights: bool = True, heed: float = 1.0, loops: bool = False
) -> Network:
    """Return the network of `graph`.

    `heed` is how far weights count, from 0 (all edges alike) to 1. With `loops`, the null model is
    exactly that of modularity, in which self-loops count and every node expects one.
    """
    matrix = graph.arcs if graph.is_directed() and not graph.signed else None
    directed = matrix is not None and graph.side is None
    if directed:
        assert matrix is not None
        weights, scale = _unit_free(matrix.data, log_weights, heed)
        arcs = sp.csr_array((weights, matrix.indices, matrix.indptr), matrix.shape)
        both = arcs + arcs.T
        rows = _rows(both.indptr, both.indices, both.data)
        mass = np.c_[arcs.sum(axis=1, dtype=float), arcs.sum(axis=0, dtype=float)]
    elif graph.signed or (graph.weighted and heed):
        weights, scale = _unit_free(graph.weights, log_weights, heed)
        rows = _rows(graph.indptr, graph.indices, weights)
        mass = _degrees(rows, graph.signed)
    else:
        scale = graph.first_weight
        rows = _rows(graph.indptr, graph.indices, np.empty(0, np.float32))
        mass = _degrees(rows, signed=False)
    if graph.side is not None and not graph.signed:
        mass = mass * np.c_[graph.side, ~graph.side]
    as_given = not (log_weights and graph.weighted) and not graph.signed
    if loops and as_given and graph.loops is not None:
        # A loop that dwarfs all edges is capped, so that sums of masses stay within float32.
        relative = graph.loops.clip(0, float(scale) / LIGHTEST) / scale
        mass += relative[:, None] * (2 / mass.shape[1])
    return _network(rows, mass, graph.signed, loops, graph.side)


def between_groups(groups: Network) -> Network:
    """Return a quotient graph as a graph in its own right, with only the edges between groups."""
    held = groups.mass if groups.signed else groups.volume[:, None]
    mass = np.maximum(held - groups.inside, 0)
    net = _network(groups.rows, mass, groups.signed, loops=False, side=None, unit=groups.unit)
    return net._replace(arcs=groups.arcs)


def _rows(indptr: np.ndarray, indices: np.ndarray, weights: np.ndarray) -> Rows:
    indptr = indptr.astype(np.int32, copy=False).view(np.uint32)
    heads = indices.astype(np.int32, copy=False).view(np.uint32)
    return Rows(indptr[:-1], indptr[1:], heads, weights)


def _degrees(rows: Rows, signed: bool) -> np.ndarray:
    """Return (nodes, layers): each node's weight of each sign."""
    lengths = rows.ends - rows.starts
    if not len(rows.weights):
        return lengths.astype(float)[:, None]
    linked = lengths.nonzero()[0]
    degrees = np.zeros((len(lengths), 1 + signed))
    layers = (rows.weights.clip(min=0), -rows.weights.clip(max=0)) if signed else (rows.weights,)
    for layer, weights in enumerate(layers):
        degrees[linked, layer] = np.add.reduceat(weights, rows.starts[linked])
    return degrees


def _unit_free(weights: np.ndarray, log_weights: bool, heed: float) -> tuple[np.ndarray, float]:
    """Return float32 weights, and the number by which they were divided if not `log_weights`.

    With `log_weights`, w becomes ln(1 + w / g) for the geometric mean g, so that a few heavy edges
    do not decide all. The typical weight, which is that of an edge drawn in proportion to its
    weight, becomes 1.
    """
    if not len(weights):
        return np.empty(0, np.float32), 1.0
    heaviest = max(weights.max(), -weights.min())
    sample = np.maximum(abs(weights[:: 1 + len(weights) // BLOCK]) / heaviest, LIGHTEST)
    reference = np.exp(np.log(sample).mean()) if log_weights else 1.0
    scaled = np.empty(len(weights), np.float32)
    for start in range(0, len(weights), BLOCK):
        block = scaled[start : start + BLOCK]
        block[:] = np.maximum(abs(weights[start : start + BLOCK]) / heaviest, LIGHTEST) / reference
        if log_weights:
            np.log1p(block, out=block)
    if heed < 1:
        scaled *= heed / float(scaled.mean(dtype=float))
        scaled += 1 - heed
    typical = float(np.einsum("i,i->", scaled, scaled, dtype=float) / scaled.sum(dtype=float))
    scaled /= typical
    if weights.min() < 0:
        np.negative(scaled, out=scaled, where=weights < 0)
    return scaled, float(heaviest) * typical


def _network(
    rows: Rows,
    mass: np.ndarray,
    signed: bool,
    loops: bool,
    side: np.ndarray | None,
    unit: float = 0,
) -> Network:
    n, lengths = len(mass), rows.ends - rows.starts
    total = mass.sum(axis=0) if signed else mass.sum(keepdims=True)[0]
    form = null_form(mass, signed)
    unpaired = expected_within(mass, form)
    if loops:
        unpaired[:] = 0
    else:  # What chance would spend on loops goes to the other pairs.
        paired = total - unpaired.sum(axis=0)
        boost = np.divide(total, paired, out=np.ones(len(total)), where=paired > 0)
        form *= boost[:, None, None]
        unpaired *= boost
    linked = int(np.count_nonzero(lengths))
    pairs = linked * (linked - 1)
    if side is not None:
        first = int(np.count_nonzero(lengths[side]))
        pairs = 2 * first * (linked - first)
    members, inside = np.ones((n, 1)), np.zeros((n, len(total)))
    longest, unit = int(lengths.max(initial=0)), unit or _unit(rows, total, pairs)
    return Network(
        rows, len(rows.heads), longest, members, inside, mass, unpaired, form, total, unit
    )


def _unit(rows: Rows, total: np.ndarray, pairs: int) -> float:
    """Return the mean of the weights over their variance, among all `pairs` of nodes.

    For counts of rare edges that is 1. In a dense graph weights vary less, so each says more.
    """
    if not len(rows.heads):
        return 1.0
    squares = float(len(rows.heads))
    if len(rows.weights):
        squares = float(np.einsum("i,i->", rows.weights, rows.weights, dtype=float))
    net_weight = total[0] - total[1:].sum()
    return float(total.sum() / max(squares - net_weight**2 / pairs, 1e-4 * squares))


def without_isolates(net: Network) -> tuple[Network, np.ndarray]:
    """Return the part of a prepared network that has edges, and a mask of its nodes."""
    old = net.rows
    linked = old.ends > old.starts
    if linked.all():
        return net, linked
    numbers = np.cumsum(linked, dtype=np.uint32) - np.uint32(1)
    # A gap between rows may hold any number, so the indices are clipped.
    heads = numbers.take(old.heads.view(np.int32), mode="clip")
    rows = Rows(old.starts[linked], old.ends[linked], heads, old.weights)
    members, inside = net.members[linked], net.inside[linked]
    mass, unpaired = net.mass[linked], net.unpaired[linked]
    part = net._replace(rows=rows, members=members, inside=inside, mass=mass, unpaired=unpaired)
    return part, linked
