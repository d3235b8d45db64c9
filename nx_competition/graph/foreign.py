"""graph-tool and igraph graphs in, their own result types out. Neither is a dependency."""

import sys
from typing import Any

import numpy as np

from .rules import Adjacency, from_edges


def is_graph_of(library: str, G: object) -> bool:
    """Say whether `G` is a ``Graph`` of `library`, without importing that."""
    return library in sys.modules and isinstance(G, sys.modules[library].Graph)


def from_graph_tool(G: Any, weight: Any) -> Adjacency:
    """Nodes are the visible vertices' indices. `weight` is an edge property map or its name."""
    vertices = G.get_vertices()
    position = np.zeros(G.num_vertices(ignore_filter=True), np.int32)
    position[vertices] = np.arange(len(vertices))
    u, v, index = G.get_edges([G.edge_index]).reshape(-1, 3).T
    values = G.ep.get(weight) if isinstance(weight, str) else weight
    if values is not None:
        values = [values[e] for e in G.edges()] if values.a is None else values.a[index]
    return from_edges(vertices.tolist(), position[u], position[v], values)


def from_igraph(G: Any, weight: Any) -> Adjacency:
    """Nodes are the vertex indices. `weight` names an edge attribute."""
    u, v = np.array(G.get_edgelist(), np.int32).reshape(-1, 2).T
    values = None
    if weight in G.es.attributes():
        values = [1 if value is None else value for value in G.es[weight]]
    return from_edges(range(G.vcount()), u, v, values)


def to_vertex_property(G: Any, labels: np.ndarray) -> Any:
    """Return `labels` as a vertex property map of `G`, with -1 for hidden vertices."""
    if not is_graph_of("graph_tool", G):
        raise TypeError("This result is not of a graph-tool graph. Use .labels or .to_frame().")
    values = G.new_vp("int32_t")
    values.a[:] = -1
    values.fa = labels
    return values


def to_vertex_clustering(G: Any, labels: np.ndarray, weight: Any) -> Any:
    """Return `labels` as a ``VertexClustering`` of `G`."""
    if not is_graph_of("igraph", G):
        raise TypeError("This result is not of an igraph graph. Use .labels or .to_frame().")
    options = {"weights": weight} if weight in G.es.attributes() else {}
    return sys.modules["igraph"].VertexClustering(G, labels.tolist(), modularity_params=options)
