"""Communities that grow from nodes whose labels are known."""

from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple

import numpy as np

from ..graph import CompetitionGraph
from ..runtime import kernel
from .fit import fit_labels
from .given_k import fill_up
from .moves import Moves
from .network import CHUNK_ARCS, Network, Rows, U, compact, deaf, interior, pieces

NONE = -1


class Known(NamedTuple):
    """Class c is the user's label `names[c]`; `classes` holds each node's, or `NONE`."""

    names: list[Hashable]
    classes: np.ndarray


def read_known(graph: CompetitionGraph, known: Mapping[Hashable, Hashable] | None) -> Known | None:
    """Check `known` against `graph`. A label that is None or NaN is not known."""
    if known is None:
        return None
    if not hasattr(known, "items"):
        raise TypeError(f"known must map nodes to labels, like {{node: label}}, not {known!r:.40}.")
    numbers: dict[Hashable, int] = {}
    classes = np.full(len(graph), NONE)
    for node, label in known.items():
        if node not in graph.index:
            example = f" Its nodes look like {graph.nodes[0]!r}." if len(graph) else ""
            raise ValueError(f"known names the node {node!r}, which is not in the graph.{example}")
        if not isinstance(label, Hashable):
            raise TypeError(f"Node {node!r} has the label {label!r}. Use one name or number.")
        if isinstance(label, str) or str(label) not in ("None", "nan", "<NA>", "NaT"):
            classes[graph.index[node]] = numbers.setdefault(label, len(numbers))
    # Number classes in node order, so that the order of `known` changes nothing.
    names, given = list(numbers), classes[classes != NONE]
    order = np.argsort(np.unique(given, return_index=True)[1])
    classes[classes != NONE] = np.argsort(order)[given]
    return Known([names[c] for c in order], classes) if names else None


def grow(
    moves: Moves, known: Known, k: int | None, unsupervised: Callable[[int | None], np.ndarray]
) -> np.ndarray:
    """Return one community for each label, and unlabelled ones for what they cannot reach.

    Labels spread inside the communities that `unsupervised(k)` finds, then across their borders,
    and then the borders settle while the known nodes hold still. If `k` is above the number of
    labels, the largest communities with no known node make up the difference.
    """
    net, count, pinned = moves.net, len(known.names), known.classes != NONE
    spare = 0 if k is None else k - count
    wanted = k if spare else None
    for _ in range(net.size.bit_length() + 1):
        found = unsupervised(wanted)
        volume = np.bincount(found, net.rows.degree + 1e-9)
        volume[found[pinned]] = 0
        if np.count_nonzero(volume) >= spare or wanted is None or wanted == net.size:
            break
        wanted = min(2 * wanted, net.size)
    fresh = np.argsort(-volume, kind="stable")[: min(spare, np.count_nonzero(volume))]
    number = np.full(len(volume), NONE)
    number[fresh] = count + np.arange(len(fresh))
    labels = np.where(pinned, known.classes, number[found])
    _spread(interior(net, found), labels)
    _spread(net, labels)
    unreached = labels == NONE
    if k is None:
        labels[unreached] = count + np.unique(found[unreached], return_inverse=True)[1]
    else:
        labels[unreached] = np.bincount(labels[~unreached]).argmax()
    labels = labels.astype(np.uint32)
    held = pinned | unreached | (number[found] != NONE)
    border = Moves(deaf(net, held), moves.contest, moves.next_seed(), moves.tick)
    labels = border.settle(fit_labels(net, labels, compact(labels)))
    return labels if k is None else fill_up(labels, k, np.lexsort((net.rows.degree, pinned)))


def reached(net: Network, known: Known) -> np.ndarray:
    """Say for each node whether a path leads to it from a known node."""
    component = pieces(net, np.zeros(net.size, np.uint32))
    return np.isin(component, component[known.classes != NONE])


def _spread(net: Network, labels: np.ndarray) -> None:
    """Label nodes in breadth-first order, each by the greatest inflow from those before it."""
    sources = (labels != NONE).nonzero()[0]
    queue, queued = np.empty(net.size, np.uint32), labels != NONE
    queue[: len(sources)] = sources
    ends, tally = np.array([0, len(sources)]), np.zeros(labels.max() + 1)
    while ends[0] < ends[1]:
        _spread_some(net.rows, labels, queue, queued, ends, tally)


@kernel
def _spread_some(
    rows: Rows,
    labels: np.ndarray,
    queue: np.ndarray,
    queued: np.ndarray,
    ends: np.ndarray,
    tally: np.ndarray,
) -> None:
    read = 0
    while ends[0] < ends[1] and read < CHUNK_ARCS:
        i, best = queue[ends[0]], NONE
        ends[0] += 1
        for e in range(U(rows.starts[i]), U(rows.ends[i])):
            j = rows.heads[e]
            if labels[j] != NONE:
                tally[labels[j]] += rows.weights[e] if len(rows.weights) else 1.0
                best = labels[j] if best == NONE or tally[labels[j]] > tally[best] else best
            elif not queued[j]:
                queue[ends[1]], queued[j] = j, True
                ends[1] += 1
        for e in range(U(rows.starts[i]), U(rows.ends[i])):
            tally[max(labels[rows.heads[e]], 0)] = 0
            read += 1
        labels[i] = best if labels[i] == NONE else labels[i]
