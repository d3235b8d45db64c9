"""The working form of a graph. Labels are uint32 arrays, numbered from 0 without gaps."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from ..runtime import U, inline, kernel, prefetch
from ..threads import in_threads

SPAN_ARCS = 250_000  # A quick pass over fewer arcs is not worth a call from Python.


class Rows(NamedTuple):
    """Node i's arcs are `starts[i]` to `ends[i]`. Gaps between rows let threads write at once."""

    starts: np.ndarray  # uint32
    ends: np.ndarray  # uint32
    heads: np.ndarray  # uint32
    weights: np.ndarray  # float32, or empty if all are 1


class Network(NamedTuple):
    """A graph whose nodes may each stand for a group of the user's nodes.

    Positive and negative edges are separate layers. See `null` for `mass`, `form` and `unpaired`.
    """

    rows: Rows
    arcs: int
    longest: int  # No row has more arcs than this.
    members: np.ndarray  # (nodes, 1): how many of the user's nodes each stands for
    inside: np.ndarray  # (nodes, layers): the weight of the arcs within each
    mass: np.ndarray  # (nodes, masses)
    unpaired: np.ndarray  # (nodes, layers)
    form: np.ndarray  # (layers, masses, masses)
    total: np.ndarray  # (layers,): 2m, the weight of all arcs
    unit: float  # A weight of 1 is as much evidence as this many edges of a sparse graph.

    @property
    def size(self) -> int:
        return len(self.members)

    @property
    def signed(self) -> bool:
        return len(self.total) > 1

    @property
    def volume(self) -> np.ndarray:
        """Each node's weight, whatever its sign or direction."""
        return self.mass.sum(axis=1)


@inline
def weight_of(rows: Rows, e: Any) -> Any:
    return rows.weights[e] if len(rows.weights) else np.float32(1)


@inline
def fetch_row(rows: Rows, i: Any) -> None:
    """Ask for the arcs of a node whose turn is near."""
    prefetch(rows.heads, rows.starts[i])
    prefetch(rows.heads, U(rows.starts[i]) + U(16))


@inline
def first_arcs(rows: Rows, i: Any) -> Any:
    """Return as many of a node's arcs as are worth asking for ahead."""
    return range(U(rows.starts[i]), min(U(rows.ends[i]), U(rows.starts[i]) + U(128)))


@inline
def fetch_neighbors(rows: Rows, i: Any, values: np.ndarray, width: int) -> None:
    """Ask for the `values` of a node's neighbours, unless they all fit in the cache anyway."""
    if values.nbytes > 1 << 19:
        for e in first_arcs(rows, i):
            prefetch(values, U(width) * U(rows.heads[e]))


def in_spans(net: Network, task: Callable[..., Any], *arguments: Any) -> list[Any]:
    """Call ``task(net.rows, first, last, *arguments)`` for spans of the nodes, in threads."""
    count = 1 + net.arcs // SPAN_ARCS
    spans = pairwise(net.size * part // count for part in range(count + 1))
    return in_threads(lambda span: task(net.rows, *span, *arguments), spans)


def singletons(size: int) -> np.ndarray:
    """Return labels that put each node alone."""
    return np.arange(size, dtype=np.uint32)


def compact(labels: np.ndarray) -> int:
    """Close the gaps in `labels`, in place, and return the number of groups."""
    return _compact(labels, np.zeros(int(labels.max(initial=0)) + 1, np.uint32))


@kernel
def _compact(labels: np.ndarray, numbers: np.ndarray) -> int:
    for i in range(len(labels)):
        numbers[labels[i]] = 1
    count = 0
    for label in range(len(numbers)):
        used = numbers[label]
        numbers[label] = count
        count += used
    for i in range(len(labels) if count < len(numbers) else 0):
        labels[i] = numbers[labels[i]]
    return count


def parents_of(parts: np.ndarray, labels: np.ndarray, count: int) -> np.ndarray:
    """Return the label that the nodes of each of `count` parts have."""
    parents = np.empty(count, np.uint32)
    parents[parts] = labels
    return parents


def rank_within(labels: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Return each item's place in its group, from 0, in the order of `keys`."""
    order = np.lexsort((keys, labels))
    ranks = np.empty(len(labels), np.intp)
    ranks[order] = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    return ranks


def add_up(labels: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """Return the sum of the rows of `values` in each of `count` groups."""
    sums = np.zeros((count, values.shape[1]))
    _add_up(labels, values, sums)
    return sums


@kernel
def _add_up(labels: np.ndarray, values: np.ndarray, sums: np.ndarray) -> None:
    for column in range(values.shape[1]):
        for i in range(len(labels)):
            sums[labels[i], column] += values[i, column]


def to_matrix(net: Network) -> sp.csr_array:
    """Return the adjacency matrix of `net`, in which arcs of opposite signs add up."""
    starts, ends, heads, weights = net.rows
    indptr = np.r_[0, np.cumsum(ends - starts, dtype=np.int64)]
    arcs = np.repeat(starts - indptr[:-1], np.diff(indptr)) + np.arange(indptr[-1])
    data = weights[arcs].astype(float) if len(weights) else np.ones(len(arcs))
    matrix = sp.csr_array((data, heads[arcs].astype(np.int64), indptr), (net.size, net.size))
    matrix.sum_duplicates()
    return matrix
