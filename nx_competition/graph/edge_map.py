"""A value for each edge, looked up by the user's nodes."""

from collections.abc import Hashable, ItemsView, Iterator, Mapping, ValuesView

import numpy as np

from .form import CompetitionGraph

Edge = tuple[Hashable, Hashable]


class EdgeMap(Mapping[Edge, int]):
    """A read-only mapping from ``(u, v)``, in either order, to a whole number.

    `values` is in the order of ``graph.edge_arrays()``.
    """

    def __init__(self, graph: CompetitionGraph, values: np.ndarray) -> None:
        self._graph, self._values = graph, values
        u, v, _ = graph.edge_arrays()
        self._keys = u.astype(np.int64) * len(graph) + v

    def __getitem__(self, edge: Edge) -> int:
        try:
            u, v = sorted(self._graph.index[node] for node in edge)
        except (KeyError, TypeError, ValueError):
            raise KeyError(edge) from None
        key = u * len(self._graph) + v
        position = self._keys.searchsorted(key)
        if position == len(self) or self._keys[position] != key:
            raise KeyError(edge)
        return int(self._values[position])

    def __iter__(self) -> Iterator[Edge]:
        nodes = self._graph.nodes
        u, v = np.divmod(self._keys, max(len(nodes), 1))
        return ((nodes[i], nodes[j]) for i, j in zip(u.tolist(), v.tolist(), strict=True))

    def items(self) -> ItemsView[Edge, int]:
        return dict(zip(self, self._values.tolist(), strict=True)).items()

    def values(self) -> ValuesView[int]:
        return dict(enumerate(self._values.tolist())).values()

    def __len__(self) -> int:
        return len(self._keys)

    def __repr__(self) -> str:
        return f"<EdgeMap: {len(self):,} edges>"
