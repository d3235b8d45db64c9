"""What there is to draw, gathered from a result, a simulation or a plain partition."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import scipy.sparse as sp

from ..graph import CompetitionGraph, as_graph
from .layout import community_layout


@dataclass
class Scene:
    """Owners of nodes and edges (-1 for none), and each node's shares, if there are any."""

    graph: CompetitionGraph
    labels: np.ndarray
    edge_labels: np.ndarray
    shares: sp.csr_array | None
    names: Mapping[int, Any]

    @classmethod
    def of(cls, G: Any, result: Any) -> Self:
        if hasattr(result, "graph") and hasattr(result, "labels"):
            graph, labels = result.graph, np.asarray(result.labels)
            if G is not graph and set(as_graph(G, None).nodes) != set(graph.nodes):
                raise ValueError("The result is of another graph: its nodes are not those of G.")
        else:
            graph = as_graph(G, None)
            labels = _labels_of(graph, result)
        edge_labels = getattr(result, "edge_labels", None)
        if edge_labels is None:
            u, v, _ = graph.edge_arrays()
            edge_labels = np.where(labels[u] == labels[v], labels[u], -1)
        shares = getattr(result, "membership", getattr(result, "domination", None))
        shares = None if shares is None else sp.csr_array(shares)
        return cls(graph, labels, edge_labels, shares, getattr(result, "known_labels", None) or {})

    @cached_property
    def sizes(self) -> np.ndarray:
        """The number of nodes of each community."""
        return np.bincount(
            self.labels[self.labels >= 0], minlength=self.edge_labels.max(initial=-1) + 1
        )

    def largest(self, count: int) -> list[int]:
        order = np.argsort(-self.sizes, kind="stable")[:count]
        return order[self.sizes[order] > 0].tolist()

    def title(self, community: int) -> str:
        name = self.names.get(community)
        return str(community) if name is None else f"{community}: {name}"

    def positions(self, pos: Any) -> np.ndarray:
        """Return `pos`, a dict by node or an array in node order, or else our own layout."""
        if pos is None:
            return community_layout(self.graph, self.labels)
        if isinstance(pos, Mapping):
            if missing := [node for node in self.graph.nodes if node not in pos]:
                raise ValueError(f"pos has no place for node {missing[0]!r}. Give every node one.")
            pos = [pos[node] for node in self.graph.nodes]
        xy = np.asarray(pos, float) if len(pos) else np.zeros((0, 2))
        if xy.shape != (len(self.graph), 2) or not np.isfinite(xy).all():
            raise ValueError(f"pos needs a finite x and y for each of {len(self.graph):,} nodes.")
        return xy


def _labels_of(graph: CompetitionGraph, communities: Any) -> np.ndarray:
    groups: list[Any] = list(communities) if isinstance(communities, Iterable) else [None]
    if not all(isinstance(group, Iterable) and not isinstance(group, str) for group in groups):
        raise TypeError(
            "Pass a result of compete or simulate_*, or a list of sets of nodes, not "
            f"{type(communities).__name__}."
        )
    labels = np.full(len(graph), -1)
    for label, group in enumerate(groups):
        for node in group:
            if node not in graph.index:
                raise ValueError(f"Community {label} holds {node!r}, which is not a node of G.")
            labels[graph.index[node]] = label
    return labels
