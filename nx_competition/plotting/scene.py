"""What there is to draw, gathered from a result, a simulation or a plain partition."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from matplotlib.colors import to_rgb

from ..detection.report import graph_to_show, isolates, labels_of
from ..graph import CompetitionGraph, as_graph
from .layout import community_layout
from .style import UNOWNED, community_colors


@dataclass
class Scene:
    """Owners of nodes and edges (-1 for none), and each node's shares, if there are any.

    Isolates are not drawn as communities, so they have no owner here, and are counted apart.
    """

    graph: CompetitionGraph
    labels: np.ndarray
    edge_labels: np.ndarray
    shares: sp.csr_array | None
    isolates: int
    names: Mapping[int, Any]
    palette: np.ndarray  # a colour for each community, and then that of -1

    @classmethod
    def of(cls, G: Any, result: Any, names: Any = None, colors: Any = None) -> Self:
        if hasattr(result, "graph") and hasattr(result, "labels"):
            graph, labels = result.graph, np.asarray(result.labels)
            if G is not graph and set(as_graph(G, None).nodes) != set(graph.nodes):
                raise ValueError("The result is of another graph: its nodes are not those of G.")
        else:
            graph = graph_to_show(G)
            labels = labels_of(graph, result)
        edge_labels = getattr(result, "edge_labels", None)
        if edge_labels is None:
            u, v, _ = graph.edge_arrays()
            edge_labels = np.where(labels[u] == labels[v], labels[u], -1)
        shares = getattr(result, "membership", getattr(result, "domination", None))
        shares = None if shares is None else sp.csr_array(shares)
        count = max(labels.max(initial=-1), edge_labels.max(initial=-1)) + 1
        palette = community_colors(max(count, 0 if shares is None else shares.shape[1]))
        for community, color in by_community("colors", colors, len(palette)).items():
            palette[community] = to_rgb(color)
        known = getattr(result, "known_labels", None) or {}
        titles = {c: f"{c}: {label}" for c, label in known.items() if label is not None}
        titles |= by_community("names", names, len(palette))
        alone = isolates(graph, labels)
        labels = np.where(alone, -1, labels)
        palette = np.vstack([palette, UNOWNED])
        return cls(graph, labels, edge_labels, shares, int(alone.sum()), titles, palette)

    @cached_property
    def sizes(self) -> np.ndarray:
        """The number of nodes of each community."""
        return np.bincount(
            self.labels[self.labels >= 0], minlength=self.edge_labels.max(initial=-1) + 1
        )

    @cached_property
    def degrees(self) -> np.ndarray:
        """The number of each node's neighbours, less those that a negative edge pushes away."""
        return np.diff(np.r_[0, np.cumsum(self.graph.weights > 0)][self.graph.indptr])

    def largest(self, count: int) -> list[int]:
        order = np.argsort(-self.sizes, kind="stable")[:count]
        return order[self.sizes[order] > 0].tolist()

    def title(self, community: int) -> str:
        return str(self.names.get(community, community))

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


def by_community(option: str, values: Any, count: int) -> dict[int, Any]:
    """Return a list or a dict as a dict by community. A list may be longer than is needed."""
    if isinstance(values, str):
        raise TypeError(f"{option} is a list, or a dict by the communities' numbers, not one str.")
    if not isinstance(values, Mapping):
        return dict(zip(range(count), () if values is None else values, strict=False))
    for community in values:
        if community not in range(count):
            raise ValueError(
                f"{option} has {community!r}, but the communities are 0 to {count - 1}."
            )
    return dict(values)
