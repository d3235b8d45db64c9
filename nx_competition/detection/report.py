"""Communities as a table to write up, and as attributes of a NetworkX graph."""

from collections.abc import Hashable, Iterable
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import networkx as nx
import numpy as np

from ..graph import CompetitionGraph, as_graph

if TYPE_CHECKING:
    import pandas as pd

BEST_CONNECTED = 5  # members named in a summary


def graph_to_show(G: Any) -> CompetitionGraph:
    """Convert a graph that is only drawn or written, so that bad weights need not stop that."""
    try:
        return as_graph(G)
    except ValueError:
        return as_graph(G, None)


def labels_of(graph: CompetitionGraph, communities: Any) -> np.ndarray:
    """Return each node's position in a list of sets of nodes, or -1 if it is in none."""
    labels = np.full(len(graph), -1)
    for label, group in enumerate(as_groups(communities)):
        for node in group:
            if node not in graph.index:
                raise ValueError(f"Community {label} holds {node!r}, which is not a node of G.")
            labels[graph.index[node]] = label
    return labels


def as_groups(communities: Any) -> list[list[Hashable]]:
    """Return what `cut` or a ``*_communities`` function gave as lists, or refuse anything else."""
    groups: list[Any] = list(communities) if isinstance(communities, Iterable) else [None]
    if not all(isinstance(group, Iterable) and not isinstance(group, str) for group in groups):
        raise TypeError(
            "Pass a result of compete or simulate_*, or a list of sets of nodes, not "
            f"{type(communities).__name__}."
        )
    return list(map(list, groups))


def strengths(graph: CompetitionGraph) -> np.ndarray:
    """Return the weight of each node's positive edges to other nodes."""
    matrix = graph.to_scipy()
    return (matrix.maximum(0) if graph.signed else matrix).sum(axis=1)


def isolates(graph: CompetitionGraph, labels: np.ndarray) -> np.ndarray:
    """Return a mask of the nodes that have no neighbour and are a community on their own."""
    sizes = np.bincount(labels + 1)
    return (np.diff(graph.indptr) == 0) & (labels >= 0) & (sizes[labels + 1] == 1)


def best_connected(graph: CompetitionGraph, labels: np.ndarray, most: int) -> list[np.ndarray]:
    """Return the positions of each community's strongest `most` nodes, strongest first."""
    owned = np.flatnonzero(labels >= 0)
    order = owned[np.lexsort((-strengths(graph)[owned], labels[owned]))]
    bounds = [0, *np.cumsum(np.bincount(labels[owned])).tolist()]
    return [order[a : min(a + most, b)] for a, b in pairwise(bounds)]


def summarize(result: Any) -> "pd.DataFrame":
    """Return the table of `Result.summary`."""
    import pandas as pd

    graph, labels = result.graph, result.labels
    sizes = np.bincount(labels)
    u, v, weights = graph.given_edges()
    inside = labels[u] == labels[v]
    positive = weights.clip(min=0)

    def total(amounts: np.ndarray, ends: np.ndarray = u) -> np.ndarray:
        return np.bincount(labels[ends], amounts, len(sizes))

    volume = total(positive) + total(positive, v)
    cut = total(positive * ~inside) + total(positive * ~inside, v)
    smaller = np.minimum(volume, volume.sum() - volume)
    frame = pd.DataFrame({"size": sizes, "weight_inside": total(positive * inside)})
    if graph.signed:
        frame["negative_inside"] = total((positive - weights) * inside)
    frame["conductance"] = cut / np.where(smaller > 0, smaller, np.nan)
    if result.known_labels is not None:
        frame["label"] = pd.Series(result.known_labels, dtype=object)
    leaders = best_connected(graph, labels, BEST_CONNECTED)
    frame["best_connected"] = [[graph.nodes[i] for i in some.tolist()] for some in leaders]
    frame["isolate"] = np.bincount(labels, isolates(graph, labels), len(sizes)) > 0
    return frame.rename_axis("community")


def annotate(result: Any, G: nx.Graph) -> None:
    """Do the work of `Result.annotate`."""
    if not isinstance(G, nx.Graph):
        raise TypeError(
            f"annotate needs a NetworkX graph, not {type(G).__name__}. Convert it with "
            "to_networkx(), or use to_frame(), to_igraph() or to_graph_tool()."
        )
    for node in result.nodes:
        if node not in G:
            raise ValueError(f"The result is of another graph: G has no node {node!r}.")
    for name, values in ("community", result.labels), ("confidence", result.confidence):
        nx.set_node_attributes(G, dict(zip(result.nodes, values.tolist(), strict=True)), name)
