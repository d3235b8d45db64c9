"""Read a NetworkX graph, with the loops over its dictionaries run by the interpreter's C code."""

from collections.abc import Callable, Hashable, Iterator
from itertools import chain, compress
from operator import itemgetter, methodcaller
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
    try:
        weights = None if weight is None else list(map(itemgetter(weight), attributes()))
    except KeyError:
        weights = _where_given(list(attributes()), weight, check)
    return from_edges(list(G), u, v, weights, directed)


def _where_given(data: list[Any], weight: Hashable, check: bool) -> list[Any] | None:
    """Return the weights of edges of which some have none, or None if all lack attributes."""
    some = any(data)
    if check and not (some and any(weight in edge for edge in data)):
        check_missing_weight(weight, chain.from_iterable(data) if some else ())
    return [edge.get(weight, 1) for edge in data] if some else None


def neighbor_arrays(G: Any) -> tuple[np.ndarray, np.ndarray, Callable[[], Iterator[Any]]]:
    """Return the positions of the ends of each edge, and a way to go over their attributes."""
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
    once = np.ones(arcs, bool) if G.is_directed() else u <= v  # Both ends list a plain edge.
    u, v = u[once], v[once]

    def entries() -> Iterator[Any]:
        return compress(_values(rows), once.tobytes())

    if not G.is_multigraph():
        return u, v, entries
    bundles = list(entries())
    repeats = np.fromiter(map(len, bundles), np.int64, len(bundles))
    return np.repeat(u, repeats), np.repeat(v, repeats), lambda: _values(bundles)


def _values(mappings: list[Any]) -> Iterator[Any]:
    plain = set(map(type, mappings)) == {dict}
    return chain.from_iterable(map(dict.values if plain else methodcaller("values"), mappings))
