"""Read a NetworkX graph, with the loops over its dictionaries run by the interpreter's C code."""

from collections.abc import Hashable
from itertools import chain, compress
from operator import methodcaller
from typing import Any

import numpy as np

from .attributes import check_missing_weight
from .rules import Adjacency, check_size, from_edges


def from_networkx(G: Any, weight: Hashable | None, directed: bool) -> Adjacency:
    """Apply the input rules to a graph of any of NetworkX's four classes."""
    if callable(weight):
        raise TypeError("weight must name an edge attribute. Store the function's values in one.")
    nodes = list(G)
    n = len(nodes)
    adjacency = dict(G.adjacency())
    rows = [adjacency[node] for node in nodes]
    sizes = np.fromiter(map(len, rows), np.int64, n)
    arcs = int(sizes.sum())
    check_size(n, arcs // 2)
    heads: Any = chain.from_iterable(rows)
    if not (set(map(type, nodes)) == {int} and nodes == list(range(n))):
        heads = map(dict(zip(nodes, range(n), strict=True)).__getitem__, heads)
    v = np.fromiter(heads, np.int32, arcs)
    u = np.repeat(np.arange(n, dtype=np.int32), sizes)
    data: Any = chain.from_iterable(map(methodcaller("values"), rows))
    if not G.is_directed():  # each edge is listed at both ends
        once = u <= v
        u, v, data = u[once], v[once], compress(data, once.tobytes())
    if G.is_multigraph():
        bundles = list(data)
        repeats = np.fromiter(map(len, bundles), np.int64, len(bundles))
        u, v = np.repeat(u, repeats), np.repeat(v, repeats)
        data = chain.from_iterable(map(methodcaller("values"), bundles))
    if weight is None:
        return from_edges(nodes, u, v, None, directed)
    data = list(data)
    if data and not any(map(methodcaller("__contains__", weight), data)):
        check_missing_weight(weight, chain.from_iterable(data))
    return from_edges(nodes, u, v, list(map(methodcaller("get", weight, 1), data)), directed)
