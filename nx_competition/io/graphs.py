"""`read_graph`: any graph file to a `CompetitionGraph`."""

from functools import partial
from typing import Any

from ..graph import CompetitionGraph
from .edge_list import Column, Edges, is_header, read_edges
from .formats import READERS, Weight, find_format
from .grid import Grid
from .matrix import looks_like_matrix, read_matrix
from .source import PathLike, Source, counted


class FileGraph(CompetitionGraph):
    """A `CompetitionGraph` read from a file. Its nodes are strings.

    Attributes
    ----------
    notes : list of str
        What the reader decided: the columns it used, the rows it skipped.
    node_attributes : dict
        For each scalar node attribute of a GML, GraphML or GEXF file, a dict from node to value.
    """

    notes: list[str]
    node_attributes: dict[str, dict[str, Any]]

    def to_networkx(self, weight: str = "weight") -> Any:
        """Return a new ``networkx.Graph``, with the file's node attributes."""
        G = super().to_networkx(weight)
        for attribute, values in self.node_attributes.items():
            for node, value in values.items():
                G.nodes[node][attribute] = value
        return G


def read_graph(
    path: PathLike,
    *,
    format: str | None = None,
    source: Column = None,
    target: Column = None,
    weight: Weight = True,
    header: bool | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> FileGraph:
    """Read an edge list, an adjacency matrix, or a GML, GraphML, GEXF, Pajek or Matrix Market file.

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
    """
    file = Source.at(
        path, encoding=encoding, delimiter=delimiter, decimal=decimal, header=header, sheet=sheet
    )
    weight = None if weight is False else weight
    if format not in (None, "edges", "matrix", *READERS):
        raise ValueError(f"format={format!r} is not one of edges, matrix, {', '.join(READERS)}.")
    format = format or find_format(file)
    if format in READERS:
        edges = READERS[format](file, weight)
    else:
        edges = _read_grid(file, format, source, target, weight)
    graph = FileGraph.from_edges(*edges[:4])
    graph.notes, graph.node_attributes = file.notes, edges.attributes or {}
    if (unkept := len(edges.u) - graph.number_of_edges()) and format != "mtx":
        graph.notes.append(
            f"{counted(len(edges.u), 'record')} gave {counted(graph.number_of_edges(), 'edge')}: "
            f"{unkept:,} added to an earlier edge, or had no weight, or joined a node to itself."
        )
    return graph


def _read_grid(
    file: Source, format: str | None, source: Column, target: Column, weight: Weight
) -> Edges:
    grid = Grid(file, partial(is_header, named=(source, target, weight)))
    unnamed = source is None and target is None and (weight is True or weight is None)
    if format == "matrix" or (format is None and unnamed and looks_like_matrix(grid)):
        return read_matrix(grid, weight is not None)
    return read_edges(grid, source, target, weight)
