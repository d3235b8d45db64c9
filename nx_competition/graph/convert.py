"""From a graph of any library to checked rows, with its direction and its two modes."""

import sys
from typing import Any

import networkx as nx
import numpy as np
import scipy.sparse as sp

from . import foreign, rules
from .from_networkx import from_networkx


def convert(G: Any, weight: Any, directed: bool | None, bipartite: Any) -> rules.Adjacency:
    """Apply the input rules to `G`. The rows may share a matrix's arrays."""
    if "pandas" in sys.modules and isinstance(G, sys.modules["pandas"].DataFrame):
        rows = _from_frame(G, weight, bool(directed), bipartite)
    elif sp.issparse(G) or isinstance(G, np.ndarray):
        _check_no_name(weight)
        rectangular = G.ndim == 2 and G.shape[0] != G.shape[1]
        two_mode = bipartite is True or (bipartite is None and rectangular)
        rows = rules.from_matrix(G, weight, bool(directed), two_mode)
    else:
        rows = _reader(G)(G, weight, keeps_direction(G, directed))
    return with_side(rows, bipartite)


def _reader(G: Any) -> Any:
    if isinstance(G, nx.Graph):
        return from_networkx
    if foreign.is_graph_of("graph_tool", G):
        return foreign.from_graph_tool
    if foreign.is_graph_of("igraph", G):
        return foreign.from_igraph
    raise TypeError(
        f"Expected a graph, not {type(G).__name__}. Pass a NetworkX, graph-tool or igraph graph, "
        "or a SciPy, NumPy or pandas matrix; read_graph(path) reads a file."
    )


def keeps_direction(G: Any, directed: bool | None) -> bool:
    """Say whether to heed the direction of the edges of `G`."""
    if directed and not G.is_directed():
        raise ValueError(
            "directed=True needs a directed graph, but this one's edges have no direction. "
            "Build or read it as a directed graph, or leave the option out."
        )
    return bool(G.is_directed() if directed is None else directed)


def _check_no_name(weight: Any) -> None:
    if weight not in (None, "weight"):
        raise ValueError(
            f"weight={weight!r} names an edge attribute, but a matrix has none: its cells are the "
            "weights. Leave the option out."
        )


def _from_frame(frame: Any, weight: Any, directed: bool, bipartite: Any) -> rules.Adjacency:
    """Read a DataFrame as a matrix whose nodes are its headings."""
    _check_no_name(weight)
    rows, columns = frame.index.tolist(), frame.columns.tolist()
    two_mode = bipartite is True or (bipartite is None and set(rows) != set(columns))
    nodes = rows + columns if two_mode else rows
    if len(set(nodes)) < len(nodes) or not (two_mode or set(rows) == set(columns)):
        raise ValueError(
            "A DataFrame is a graph if its rows and columns have the same names, or if no name "
            "occurs twice. Rename them, or pass .to_numpy() to number the nodes."
        )
    cells = (frame if two_mode else frame[rows]).to_numpy()
    return rules.from_matrix(cells, weight, directed, two_mode, nodes)


def with_side(rows: rules.Adjacency, bipartite: Any) -> rules.Adjacency:
    """Mark the nodes that `bipartite` lists as one of two modes, and check the edges."""
    if bipartite is False:
        return rows._replace(side=None)
    if bipartite is None or (bipartite is True and rows.side is not None):
        return rows
    if bipartite is True or isinstance(bipartite, str):
        raise ValueError(
            f"bipartite={bipartite!r} does not say which nodes form a side. Pass the nodes of one "
            "side, such as networkx.bipartite.sets(G)[0]."
        )
    index = dict(zip(rows.nodes, range(len(rows.nodes)), strict=True))
    side = np.zeros(len(index), bool)
    for node in bipartite:
        if node not in index or isinstance(node, bool | np.bool_):
            raise ValueError(f"bipartite lists {node!r}, which is not a node of the graph.")
        side[index[node]] = True
    return check_sides(rows._replace(side=side))


def check_sides(rows: rules.Adjacency) -> rules.Adjacency:
    """Refuse an edge between two nodes of one side."""
    if rows.side is not None:
        within = np.repeat(rows.side, np.diff(rows.indptr)) == rows.side[rows.indices]
        if within.any():
            u, v = rules.row_ends(rows.nodes, rows.indptr, rows.indices)(int(within.argmax()))
            raise ValueError(
                f"Edge ({u!r}, {v!r}) joins two nodes of one side, so the graph is not two-mode. "
                "Remove the edge, or pass bipartite=False."
            )
    return rows
