"""What every graph reader is given, and what it returns."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np

from .headings import Column, is_edge_header

Data = dict[str, Any]  # the attributes of one node or edge


class Options(NamedTuple):
    """The user's word on what a graph file means. See `read_graph`."""

    source: Column = None
    target: Column = None
    weight: Column | bool = True
    directed: bool | None = None
    bipartite: bool | None = None
    missing_name: str | None = None
    missing_weight: float | None = None
    time: Column = None

    def is_header(self, cells: list[str]) -> bool:
        """Say whether a row names both ends of an edge, or the columns that the user named."""
        return is_edge_header(cells, (self.source, self.target, self.weight, self.time))


@dataclass
class Records:
    """Nodes, and edges between their positions, one for each record of a file.

    Attributes
    ----------
    directed : bool, numpy.ndarray or None
        Whether the file declares all edges, or each of them, to be arcs. None if it does not say.
    side : numpy.ndarray or None
        For a two-mode graph, True for the nodes of the first side.
    node_data, edge_data : list of dict
        The attributes of each node and edge, or an empty list. The unused columns of an edge list
        stay an Arrow table until `edge_attributes` is called.
    """

    nodes: Sequence[Hashable]
    u: np.ndarray
    v: np.ndarray
    weights: np.ndarray | None = None
    directed: Any = None
    side: np.ndarray | None = None
    node_data: list[Data] = field(default_factory=list)
    edge_data: Any = field(default_factory=list)

    def edge_attributes(self) -> list[Data]:
        if isinstance(self.edge_data, list):
            return self.edge_data
        from .grid import typed_rows  # Only a graph that was read with Arrow needs Arrow here.

        return typed_rows(self.edge_data)

    def select(self, edges: np.ndarray) -> Self:
        """Return the same nodes with only the `edges` at these positions."""
        if isinstance(self.edge_data, list):
            data = self.edge_data and [self.edge_data[e] for e in edges]
        else:
            data = self.edge_data.take(edges)
        arrays = {k: getattr(self, k) for k in ("u", "v", "weights", "directed")}
        chosen = {k: array[edges] for k, array in arrays.items() if isinstance(array, np.ndarray)}
        return replace(self, edge_data=data, **chosen)
