"""`read_graph`: any graph file to a `CompetitionGraph`."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any, Literal

import numpy as np

from ..graph import CompetitionGraph
from .edge_list import konect_kind, read_edge_list
from .formats import find_format
from .gml import read_gml
from .headings import Column
from .margins import read_grid
from .matrix import looks_like_matrix, read_matrix
from .matrix_market import read_matrix_market
from .networkx_edges import read_networkx_edges
from .node_table import add_node_table
from .pajek import read_pajek
from .records import Options, Records
from .source import PathLike, Source, counted
from .xml_formats import read_gexf, read_graphml

_READERS: dict[str, Callable[[Source, Options], Records]] = {
    "gml": read_gml,
    "graphml": read_graphml,
    "gexf": read_gexf,
    "pajek": read_pajek,
    "mtx": read_matrix_market,
    "networkx": read_networkx_edges,
}


class FileGraph(CompetitionGraph):
    """A `CompetitionGraph` read from a file. Its nodes are strings.

    Attributes
    ----------
    notes : list of str
        What the reader decided: the columns it used, the rows it skipped.
    node_attributes : dict
        For each attribute of the nodes, a dict from node to value.
    """

    notes: list[str]
    records: Records
    table_attributes: list[str]  # those that came from a table of nodes

    @cached_property
    def node_attributes(self) -> dict[str, dict[Any, Any]]:
        attributes: dict[str, dict[Any, Any]] = {}
        for node, data in zip(self.nodes, self.records.node_data, strict=False):
            for name, value in data.items():
                attributes.setdefault(name, {})[node] = value
        return attributes

    def to_networkx(self, weight: str = "weight") -> Any:
        """Return a new ``networkx.Graph`` or ``DiGraph``, with the file's attributes.

        The weights of repeated edges add up. Their other attributes are those of the last one.
        """
        G, records, nodes = super().to_networkx(weight), self.records, self.nodes
        for node, data in zip(nodes, records.node_data, strict=False):
            G.nodes[node].update(data)
        for u, v, data in zip(records.u, records.v, records.edge_attributes(), strict=False):
            if edge := G.get_edge_data(nodes[u], nodes[v]):
                edge.update(data | {weight: edge[weight]})
        return G


def read_graph(
    path: PathLike,
    *,
    format: str | None = None,
    source: Column = None,
    target: Column = None,
    weight: Column | bool = True,
    directed: bool | None = None,
    bipartite: bool | None = None,
    nodes: PathLike | None = None,
    missing_name: Literal["keep", "skip"] | None = None,
    missing_weight: float | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> FileGraph:
    """Read an edge list, a matrix, or a GML, GraphML, GEXF, Pajek or Matrix Market file.

    Whatever is not given is found from the file. Where that is in doubt, the error names an option
    of the command, such as ``--source``; each is a parameter here.

    Parameters
    ----------
    path : str or path
        The file, which may end in .gz, .bz2 or .xz.
    format : {"edges", "matrix", "gml", "graphml", "gexf", "pajek", "mtx", "networkx"}, optional
    source, target : str or int, optional
        The columns of an edge's ends, by heading or by number from 1.
    weight : str, int, True or None, default=True
        The column or edge attribute that holds weights. True finds it; None ignores weights.
    directed : bool, optional
        None follows what the file declares, and is False where it declares nothing.
    bipartite : bool, optional
        True makes sources and targets, or rows and columns, the two sides of a two-mode graph.
    nodes : str or path, optional
        A table with a row for each node: its id, and perhaps a label and other attributes.
    missing_name : {"keep", "skip"}, optional
        Whether an end such as NA is a name, or its edge is left out.
    missing_weight : float, optional
        The weight of an edge that lacks one. 0 leaves the edge out.
    header : bool, optional
        Whether the first row names the columns.
    delimiter, decimal, encoding, sheet : str, optional
        What separates cells; "." or ","; a Python codec; the worksheet of an .xlsx file.

    Returns
    -------
    FileGraph
        A `CompetitionGraph`, which every function takes. ``.nodes`` are the names as typed,
        ``.notes`` say how the file was read, and ``.to_networkx()`` converts it.

    Raises
    ------
    ValueError
        If the file is broken or ambiguous. The message names the file, the row and the remedy.

    Warns
    -----
    FileWarning
        If a part of the file that may be data is not used.
    """
    file = Source.at(
        path, encoding=encoding, delimiter=delimiter, decimal=decimal, header=header, sheet=sheet
    )
    options = Options(source, target, weight, directed, bipartite, missing_name, missing_weight)
    records, table_attributes = read_records(file, format, options, nodes)
    graph = graph_of(file, records, directed)
    graph.table_attributes = table_attributes
    _note_merges(file, records, graph)
    file.finish()
    return graph


def read_records(
    file: Source, format: str | None, options: Options, nodes: PathLike | None
) -> tuple[Records, list[str]]:
    """Read a file and any table of `nodes`. Also return the attributes that the table adds."""
    _check(format, options)
    options = options._replace(weight=None) if options.weight is False else options
    format = format or find_format(file)
    records = (
        _READERS[format](file, options) if format in _READERS else _read(file, format, options)
    )
    _settle_direction(file, records, options.directed)
    _settle_sides(file, records, options.bipartite)
    if nodes is None:
        return records, []
    table = Source.at(nodes, encoding=file.encoding, notes=file.notes, cautions=file.cautions)
    return records, add_node_table(table, records)


def _check(format: str | None, options: Options) -> None:
    if format not in (None, "edges", "matrix", *_READERS):
        raise ValueError(f"format={format!r} is not one of edges, matrix, {', '.join(_READERS)}.")
    if options.missing_name not in (None, "keep", "skip"):
        raise ValueError(f"missing_name={options.missing_name!r} is not 'keep' or 'skip'.")
    if not math.isfinite(options.missing_weight or 0):
        raise ValueError(f"missing_weight={options.missing_weight} is not a finite number.")
    if options.bipartite not in (None, True, False):
        raise ValueError("bipartite is True, False or None. Pass the nodes of a side to compete.")


def _read(file: Source, format: str | None, options: Options) -> Records:
    """Read an edge list or a matrix from a delimited file or a worksheet."""
    konect = konect_kind(file)
    if konect and not file.delimiter:
        file.delimiter = " "
    grid = read_grid(file, options.is_header)
    named = konect or options.source or options.time or options.weight not in (True, None)
    if format == "matrix" or (not format and not named and looks_like_matrix(grid)):
        return read_matrix(grid, options)
    return read_edge_list(grid, options)


def _settle_direction(file: Source, records: Records, directed: bool | None) -> None:
    """Leave in `records` a mask of the arcs if there are edges too, and otherwise one bool."""
    if records.directed is None or not len(records.u):
        records.directed = bool(directed)
    elif np.all(records.directed) or not np.any(records.directed):
        records.directed = bool(np.any(records.directed))
        if directed and not records.directed:
            raise file.error("declares that its edges have no direction. Drop --directed.")
    elif directed is None:
        file.notes.append("Each undirected edge counts as two opposite arcs of half its weight.")


def _settle_sides(file: Source, records: Records, bipartite: bool | None) -> None:
    """Find the two sides, also from the attribute by which NetworkX or igraph marks them."""
    if bipartite is False:
        records.side = None
        return
    declared = [] if records.side is None else [records.side]
    for name in ("bipartite", "type") if records.node_data and len(records.u) else ():
        marks: list[Any] = [data.get(name) for data in records.node_data]
        if all(mark in (0, 1) for mark in marks):
            declared.append(np.equal(marks, 0))
    if bipartite:
        declared.append(~np.isin(np.arange(len(records.nodes)), records.v))
    fitting = [side for side in declared if (side[records.u] != side[records.v]).all()]
    if not fitting and (bipartite or records.side is not None):
        e = np.argmax(declared[0][records.u] == declared[0][records.v])
        edge = f"{records.nodes[records.u[e]]!r} - {records.nodes[records.v[e]]!r}"
        raise file.error(f"the edge {edge} joins two nodes of one side. Use --no-bipartite.")
    records.side = fitting[0] if fitting else None


def graph_of(file: Source, records: Records, directed: bool | None) -> FileGraph:
    """Build the graph of `records`, which it keeps for exports."""
    u, v, weights = records.u, records.v, records.weights
    directed = directed is not False and bool(np.any(records.directed))
    if directed and not np.all(records.directed):
        both = ~records.directed
        weights = np.where(both, 0.5, 1) * (1 if weights is None else weights)
        u, v, weights = np.r_[u, v[both]], np.r_[v, u[both]], np.r_[weights, weights[both]]
    try:
        graph = FileGraph.from_edges(
            records.nodes, u, v, weights, directed=directed, side=records.side
        )
    except ValueError as error:
        raise file.error(str(error)) from None
    graph.notes, graph.records, graph.table_attributes = file.notes, records, []
    return graph


def _note_merges(file: Source, records: Records, graph: FileGraph) -> None:
    """Account for the records that did not become an edge of their own."""
    links = graph.number_of_edges() if graph.arcs is None else graph.arcs.nnz
    if (fewer := len(records.u) - links) > 0:
        file.notes.append(
            f"{counted(len(records.u), 'record')} gave {counted(links, 'edge')}: {fewer:,} added "
            "to an earlier edge, or had weight 0, or joined a node to itself."
        )
