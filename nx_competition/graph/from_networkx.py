"""Read a NetworkX graph, with the loops over its dictionaries run by the interpreter's C code."""

from collections.abc import Hashable, Iterator
from itertools import chain, compress, repeat
from operator import methodcaller
from typing import Any

import numpy as np

from .attributes import check_missing_weight
from .rules import Adjacency, check_size, from_edges


def from_networkx(G: Any, weight: Hashable | None, directed: bool, check: bool = True) -> Adjacency:
    """Apply the input rules to a graph of any of NetworkX's four classes.

    With `check`, a `weight` that no edge has is reported.
    """
    if callable(weight):
        raise TypeError("weight must name an edge attribute. Store the function's values in one.")
    u, v, attributes = neighbor_arrays(G)
    data = [] if weight is None else list(attributes)
    if not any(data):
        weights = None
    elif type(data[0]) is dict:
        weights = list(map(dict.get, data, repeat(weight), repeat(1)))
    else:
        weights = list(map(methodcaller("get", weight, 1), data))
    if check and data and (weights is None or not any(weight in edge for edge in data)):
        check_missing_weight(weight, chain.from_iterable(data) if weights else ())
    return from_edges(list(G), u, v, weights, directed)


def neighbor_arrays(G: Any) -> tuple[np.ndarray, np.ndarray, Iterator[Any]]:
    """Return the positions of the ends of each edge, and an iterator over their attributes."""
    nodes = list(G)
    n = len(nodes)
    rows = list(map(dict(G.adjacency()).__getitem__, nodes))
    sizes = np.fromiter(map(len, rows), np.int64, n)
    arcs = int(sizes.sum())
    check_size(n, arcs // 2)
    heads: Any = chain.from_iterable(rows)
    if not (set(map(type, nodes)) == {int} and nodes == list(range(n))):
        heads = map(dict(zip(nodes, range(n), strict=True)).__getitem__, heads)
    v = np.fromiter(heads, np.int32, arcs)
    u = np.repeat(np.arange(n, dtype=np.int32), sizes)
    data: Any = chain.from_iterable(map(methodcaller("values"), rows))
    if not G.is_directed():  # Each edge is listed at both ends.
        once = u <= v
        u, v, data = u[once], v[once], compress(data, once.tobytes())
    if G.is_multigraph():
        bundles = list(data)
        repeats = np.fromiter(map(len, bundles), np.int64, len(bundles))
        u, v = np.repeat(u, repeats), np.repeat(v, repeats)
        data = chain.from_iterable(map(methodcaller("values"), bundles))
    return u, v, data
