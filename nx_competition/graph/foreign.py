"""graph-tool and igraph graphs in, their own result types out. Neither is a dependency."""

import sys
from itertools import chain
from typing import Any

import numpy as np

from .attributes import check_missing_weight
from .rules import Adjacency, from_edges


def is_graph_of(library: str, G: object) -> bool:
    """Say whether `G` is a ``Graph`` of `library`, without importing that."""
    return library in sys.modules and isinstance(G, sys.modules[library].Graph)


def from_graph_tool(G: Any, weight: Any, directed: bool) -> Adjacency:
    """Nodes are the visible vertices' indices. `weight` is an edge property map or its name."""
    vertices = G.get_vertices()
    position = np.zeros(G.num_vertices(ignore_filter=True), np.int32)
    position[vertices] = np.arange(len(vertices))
    u, v, index = G.get_edges([G.edge_index]).reshape(-1, 3).astype(np.int64, copy=False).T
    values = G.ep.get(weight) if isinstance(weight, str) else weight
    if values is None and weight is not None and len(u):
        check_missing_weight(weight, G.ep.keys())
    if values is not None:
        if not isinstance(values, sys.modules["graph_tool"].EdgePropertyMap):
            raise TypeError(
                f"weight must be an edge property map or its name, not {type(values).__name__}."
            )
        if values.get_graph().base is not G.base:
            raise ValueError("weight belongs to another graph. Pass G.own_property(weight).")
        if values.a is None:  # Python objects, or something that the rules will refuse
            by_index = {G.edge_index[edge]: values[edge] for edge in G.edges()}
            values = [by_index[e] for e in index.tolist()]
        else:
            values = np.asarray(values.a)[index]
    return from_edges(vertices.tolist(), position[u], position[v], values, directed)


def from_igraph(G: Any, weight: Any, directed: bool) -> Adjacency:
    """Nodes are the vertex indices. `weight` names an edge attribute, or lists the weights."""
    ends = np.fromiter(chain.from_iterable(G.get_edgelist()), np.int32, 2 * G.ecount())
    weights = _igraph_weights(G, weight)
    if weights is None and weight is not None and len(ends):
        check_missing_weight(weight, G.es.attributes())
    return from_edges(range(G.vcount()), ends[::2], ends[1::2], weights, directed)


def _igraph_weights(G: Any, weight: Any) -> list[Any] | None:
    if weight is None or (isinstance(weight, str) and weight not in G.es.attributes()):
        return None
    values = G.es[weight] if isinstance(weight, str) else list(weight)
    if len(values) != G.ecount():
        raise ValueError(f"weight lists {len(values):,} values for {G.ecount():,} edges.")
    return [1 if value is None else value for value in values]


def _check_source(library: str, G: Any, labels: np.ndarray) -> None:
    name = library.replace("_", "-")
    if not is_graph_of(library, G):
        raise TypeError(f"This result is not of a graph from {name}. Use .labels or .to_frame().")
    if len(labels) != (G.vcount() if library == "igraph" else G.num_vertices()):
        raise ValueError(f"The {name} graph's vertices have changed since the run. Run it again.")


def to_vertex_property(G: Any, labels: np.ndarray) -> Any:
    """Return `labels` as a vertex property map of `G`, with -1 for hidden vertices."""
    _check_source("graph_tool", G, labels)
    values = G.new_vp("int32_t")
    values.a[:] = -1
    values.a[G.get_vertices()] = labels
    return values


def to_vertex_clustering(G: Any, labels: np.ndarray, weight: Any) -> Any:
    """Return `labels` as a ``VertexClustering`` of `G`, whose modularity uses the same weights."""
    _check_source("igraph", G, labels)
    options = {"weights": _igraph_weights(G, weight)}
    return sys.modules["igraph"].VertexClustering(G, labels.tolist(), modularity_params=options)
