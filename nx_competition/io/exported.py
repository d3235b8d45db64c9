"""What an export holds: the communities, and the user's own nodes, edges and attributes."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import networkx as nx
import numpy as np

from ..detection.report import as_groups, graph_to_show, labels_of
from ..graph import CompetitionGraph, foreign
from .records import Data, Records


@dataclass
class Findings:
    """A `Result`, or plain sets of nodes, in the form that the writers need.

    `columns` are node and community, then confidence, stability and label if there are any.
    """

    graph: CompetitionGraph
    labels: np.ndarray
    edge_labels: np.ndarray | None
    columns: dict[str, list[Any]]

    @classmethod
    def of(cls, result: Any, graph: Any = None, names: Sequence[str] | None = None) -> Self:
        if hasattr(result, "graph") and hasattr(result, "labels"):
            graph, labels = result.graph, result.labels
        else:
            graph, labels = _partition(as_groups(result), graph)
        nodes = graph.nodes if names is None else names
        if len(nodes) != len(labels):
            raise ValueError(f"names lists {len(nodes):,} names for {len(labels):,} nodes.")
        columns = {"node": list(map(str, nodes)), "community": labels.tolist()}
        for name in "confidence", "stability":
            if (values := getattr(result, name, None)) is not None:
                columns[name] = values.astype(float).round(4).tolist()
        if getattr(result, "known_labels", None) is not None:
            known = result.to_frame()["label"]
            columns["label"] = [None if label is None else str(label) for label in known]
        return cls(graph, labels, getattr(result, "edge_labels", None), columns)


def _partition(groups: list[list[Any]], G: Any) -> tuple[CompetitionGraph, np.ndarray]:
    members = [node for group in groups for node in group]
    if len(set(members)) < len(members):
        raise ValueError("These communities overlap, but a file has one for each node. Use cut.")
    if G is None:  # Sets have no order of their own.
        nodes = [node for group in groups for node in sorted(group, key=str)]
        graph = CompetitionGraph.from_edges(nodes, [], [])
    else:
        graph = graph_to_show(G)
    return graph, labels_of(graph, groups)


def free_name(name: str, taken: Iterable[str]) -> str:
    """Return the name under which a user's attribute is kept: input_ comes before a taken one."""
    folded = {other.casefold() for other in taken}
    while name.casefold() in folded:
        name = f"input_{name}"
    return name


def node_attributes(graph: CompetitionGraph) -> list[Data]:
    """Return the attributes of each node in the user's file or graph, or an empty list."""
    G: Any = graph.source
    if hasattr(graph, "records"):
        return graph.records.node_data
    if isinstance(G, nx.Graph):
        held = dict(G.nodes(data=True))
        return [held.get(node, {}) for node in graph.nodes]
    if foreign.is_graph_of("igraph", G) and G.vcount() == len(graph):
        return [vertex.attributes() for vertex in G.vs]
    if foreign.is_graph_of("graph_tool", G) and G.num_vertices() == len(graph):
        return [_properties(G.vp, vertex) for vertex in G.vertices()]
    return []


def _properties(maps: Any, item: Any) -> Data:
    """Return graph-tool's values for a vertex or an edge, with its vectors as lists."""
    return {
        name: list(values[item]) if "vector" in values.value_type() else values[item]
        for name, values in maps.items()
    }


def own_edges(graph: CompetitionGraph) -> Records:
    """Return the user's edges, with their direction and their attributes.

    Repeated edges stay apart if they have attributes. Otherwise their weights add up.
    """
    records = getattr(graph, "records", None) or _edges_of_source(graph)
    if records is not None and _has_own_data(records):
        return records
    if records is not None:
        directed = bool(records.directed)
        graph = graph.from_edges(
            graph.nodes, records.u, records.v, records.weights, directed=directed
        )
    return Records(graph.nodes, *graph.given_edges(), graph.is_directed())


def _has_own_data(records: Records) -> bool:
    if isinstance(records.directed, np.ndarray) or not isinstance(records.edge_data, list):
        return True
    used = set() if records.weights is None else {"weight"}
    return any(not used.issuperset(data) for data in records.edge_data)


def _edges_of_source(graph: CompetitionGraph) -> Records | None:
    """Return the edges of the graph that was converted, unless it has lost some since."""
    G: Any = graph.source
    if isinstance(G, nx.Graph):
        edges = list(G.edges(data=True))
    elif foreign.is_graph_of("igraph", G):
        edges = [(*edge.tuple, edge.attributes()) for edge in G.es]
    elif foreign.is_graph_of("graph_tool", G):
        edges = [(int(e.source()), int(e.target()), _properties(G.ep, e)) for e in G.edges()]
    else:
        return None
    u, v = (np.array([graph.index.get(edge[end], -1) for edge in edges], int) for end in (0, 1))
    found = edge_positions(graph, u, v)
    has_new_nodes = (u < 0).any() or (v < 0).any()
    if has_new_nodes or len(np.unique(found[found >= 0])) < graph.number_of_edges():
        return None
    data = [edge[2] for edge in edges]
    name = graph.weight if isinstance(graph.weight, str) else "weight"
    if not isinstance(graph.weight, str | None) and not any(name in held for held in data):
        # The weights were given as values, so only the converted graph has them.
        return None
    records = Records(graph.nodes, u, v, None, G.is_directed(), edge_data=data)
    with suppress(TypeError, ValueError):  # The run ignored weights that are no numbers.
        records.weights = np.array([1 if d.get(name) is None else d[name] for d in data], float)
    return records


def edge_positions(graph: CompetitionGraph, u: np.ndarray, v: np.ndarray) -> np.ndarray:
    """Return the position of each pair of nodes in ``graph.edge_arrays()``, or -1."""
    low, high, _ = graph.edge_arrays()
    codes = np.append(low.astype(int) * len(graph) + high, np.iinfo(int).max)
    wanted = np.minimum(u, v).astype(int) * len(graph) + np.maximum(u, v)
    found = np.searchsorted(codes, wanted)
    return np.where(codes[found] == wanted, found, -1)


def by_attribute(elements: list[Data], taken: Iterable[str]) -> dict[str, dict[int, Any]]:
    """Return each attribute's values by position, all of one type: bool, int, float or str.

    Nested dicts are flattened to names such as graphics.fill, and `taken` names are avoided.
    """
    found: dict[str, dict[int, Any]] = {}
    for position, data in enumerate(elements):
        pending = list(data.items())
        for name, value in pending:
            if isinstance(value, dict) and len(pending) < len(data) + 1000:
                pending += [(f"{name}.{inner}", held) for inner, held in value.items()]
            elif value is not None and not (isinstance(value, float) and value != value):
                found.setdefault(str(name), {})[position] = value
    reserved = {name.casefold() for name in taken}
    return {
        free_name(name, [*reserved, *found]) if name.casefold() in reserved else name: _alike(held)
        for name, held in found.items()
    }


def _alike(values: dict[int, Any]) -> dict[int, Any]:
    types = set(map(type, values.values()))
    convert: Any = str
    if types <= {bool, np.bool_}:
        convert = bool
    elif all(issubclass(kind, int | np.integer) for kind in types):
        convert = int if max(map(abs, values.values())) < 2**63 else str
    elif all(issubclass(kind, int | float | np.integer | np.floating) for kind in types):
        too_long = any(isinstance(value, int) and abs(value) > 2**53 for value in values.values())
        convert = str if too_long else float
    return dict(zip(values, map(convert, values.values()), strict=True))
