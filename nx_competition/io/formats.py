"""GML, GraphML, GEXF, Pajek, Matrix Market and NetworkX's own edge lists."""

import io
import math
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import scipy.io
import scipy.sparse as sp

from ..graph.rules import check_size
from .edge_list import Column, Edges, bad_weight, weight_among
from .matrix import matrix_edges
from .names import key
from .numbers import to_number
from .source import FileError, Source, listing

Weight = Column | bool  # a name, True to find one, or None for none

_GEXF = "http://www.gexf.net/1.2draft"
_GRAPHML = "http://graphml.graphdrawing.org/xmlns"
_UNLISTED_NODES = 10**7  # a header may announce this many nodes that the file never mentions


@contextmanager
def _parsing(source: Source, form: str) -> Iterator[None]:
    """Turn the many ways in which a parser fails into one line."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (FileError, OSError, MemoryError):
        raise
    except Exception as error:
        raise source.error(
            f"is not valid {form} ({error}). Export it again, or name its format with --format."
        ) from error


def read_gml(source: Source, weight: Weight) -> Edges:
    # Published files repeat edges without declaring so, which NetworkX refuses.
    text = re.sub(r"(?m)^\s*multigraph\s+0\b", "", source.text)
    text = re.sub(r"(?m)(^|\s)graph\s*\[", r"\g<0> multigraph 1 ", text, count=1)
    # It also takes 1e-05 for the number 1 and an attribute e.
    text = re.sub(
        r'("[^"]*")|(?<=\s)([+-]?\d+)(?=[eE][+-]?\d+\s)', lambda m: m[1] or m[2] + ".0", text
    )
    with _parsing(source, "GML"):
        G = nx.parse_gml(text, label=None)
    return _edges_of(source, G, weight)


def read_graphml(source: Source, weight: Weight) -> Edges:
    with _parsing(source, "GraphML"):
        root = _undirected_xml(source, _GRAPHML, "edgedefault", ("directed", "id"))
        G = nx.parse_graphml(ElementTree.tostring(root), force_multigraph=True)
    for _, _, data in G.edges(data=True):
        data.update(G.graph["edge_default"] | data)
    return _edges_of(source, G, weight)


def read_gexf(source: Source, weight: Weight) -> Edges:
    with _parsing(source, "GEXF"):
        root = _undirected_xml(source, _GEXF, "defaultedgetype", ("type",))
        G = nx.read_gexf(io.BytesIO(ElementTree.tostring(root)), version="1.2draft")
    return _edges_of(source, G, weight)


def _undirected_xml(
    source: Source, namespace: str, direction: str, dropped: tuple[str, ...]
) -> ElementTree.Element:
    """Parse XML into the one version that NetworkX reads, with no mix of arcs and edges."""
    root = ElementTree.fromstring(source.text.lstrip())
    own = root.tag.rpartition("}")[0]
    for element in root.iter():
        space, _, tag = element.tag.rpartition("}")
        if space == own:
            element.tag = f"{{{namespace}}}{tag}"
        if tag == "graph":
            element.set(direction, "undirected")
        elif tag == "edge":
            element.attrib = {k: v for k, v in element.items() if k not in dropped}
    for number, edge in enumerate(root.iter(f"{{{_GEXF}}}edge")):
        edge.set("id", str(number))  # parallel edges of one id would replace each other
    return root


def read_networkx_edges(source: Source, weight: Weight) -> Edges:
    """Read lines such as ``a b {'weight': 2}``, as ``networkx.write_edgelist`` writes them."""
    lines = source.text.splitlines()
    delimiter = source.delimiter or next((d for d in "\t," if f"{d}{{" in lines[-1]), None)
    with _parsing(source, "as a NetworkX edge list"):
        G = nx.parse_edgelist(lines, delimiter=delimiter, create_using=nx.MultiGraph)
    return _edges_of(source, G, weight)


def _edges_of(source: Source, G: nx.Graph, weight: Weight) -> Edges:
    nodes, position = _names(source, G), {node: i for i, node in enumerate(G)}
    edges = list(G.edges(data=True))
    u, v = ([position[edge[end]] for edge in edges] for end in (0, 1))
    attributes: dict[str, dict[str, Any]] = {}
    for name, (_, data) in zip(nodes, G.nodes(data=True), strict=True):
        for attribute, value in data.items():
            if isinstance(value, str | int | float):
                attributes.setdefault(attribute, {})[name] = value

    held = list(dict.fromkeys(attribute for _, _, data in edges for attribute in data))
    found = [] if weight is None else weight_among(held)
    if weight is not None and weight is not True:
        found = [str(weight)] if weight in held else [a for a in held if key(a) == key(str(weight))]
        if not found:
            has = f"They have {listing(held)}." if held else "They have none."
            raise source.error(f"no edge has the attribute {weight!r} given to --weight. {has}")
    if len(set(map(key, found))) > 1:
        raise source.error(f"{listing(found)} could each be the weight. Choose with --weight.")
    if not found:
        return Edges(nodes, u, v, None, attributes)
    source.notes.append(f"Edges are weighted by {found[0]}.")
    weights = []
    for a, b, (_, _, data) in zip(u, v, edges, strict=True):
        value = next((data[attribute] for attribute in found if attribute in data), 1)
        weights.append(_weight(source, value, f"of the edge {nodes[a]!r} - {nodes[b]!r}"))
    return Edges(nodes, u, v, weights, attributes)


def _weight(source: Source, value: Any, owner: str, row: int | None = None) -> float:
    number = to_number(value, source.decimal or ".") if isinstance(value, str) else value
    if not isinstance(number, int | float) or not 0 <= number < math.inf:
        raise source.error(bad_weight(f"{value!r} {owner}"), row)
    return number


def _names(source: Source, G: nx.Graph) -> list[str]:
    """Name nodes by their labels if those tell them apart, and otherwise by their ids."""
    for attribute in ("label", "name", "Label", "Name"):
        labels = [data.get(attribute) for _, data in G.nodes(data=True)]
        if any(labels):
            return _labels_or_ids(source, labels, list(G))
    return list(map(str, G))


def _labels_or_ids(source: Source, labels: list[Any], ids: list[Any]) -> list[str]:
    names = [str(i if label in (None, "") else label) for label, i in zip(labels, ids, strict=True)]
    if len(set(names)) == len(names):
        return names
    source.notes.append("Some nodes share a label, so nodes are named by their ids.")
    return list(map(str, ids))


def _check_announced(source: Source, nodes: int, edges: int, size: int) -> None:
    check_size(nodes, edges)
    if nodes > size + _UNLISTED_NODES or edges > size:
        raise source.error("announces far more nodes or edges than it holds. Correct its header.")


def read_pajek(source: Source, weight: Weight) -> Edges:
    """Read the first network of a Pajek file.

    NetworkX's reader merges vertices that share a label, and drops sections and weights that it
    does not understand without a word.
    """
    labels: list[str | None] = []
    u, v, weights = [], [], []
    section, matrix_row = "", 0

    def vertex(word: str) -> int:
        if not word.isdecimal() or not 1 <= int(word) <= len(labels):
            raise source.error(
                f"{word!r} is not a vertex number from 1 to {len(labels)}. Correct it, or the "
                "*Vertices line.",
                row,
            )
        return int(word) - 1

    for row, line in enumerate(source.text.split("\n"), 1):
        cells = [a or b for a, b in re.findall(r'"([^"]*)"|(\S+)', line)]
        links: list[tuple[int, int, str]] = []
        if not cells or cells[0].startswith("%"):
            continue
        if cells[0].startswith("*"):
            section, matrix_row = cells[0].lower(), 0
            if labels and section in ("*network", "*partition", "*vector", "*vertices"):
                break
            if section == "*vertices" and cells[1:] and cells[1].isdecimal():
                _check_announced(source, int(cells[1]), 0, len(source.text))
                labels = [None] * int(cells[1])
        elif section == "*vertices":
            labels[vertex(cells[0])] = cells[1] if cells[1:] else None
        elif section in ("*edges", "*arcs"):
            a, b, *rest = [*cells, ""]
            links = [
                (vertex(a), vertex(b), rest[0] if rest[1:] and rest[0] not in ("c", "l") else "1")
            ]
        elif section in ("*edgeslist", "*arcslist"):
            links = [(vertex(cells[0]), vertex(cell), "1") for cell in cells[1:]]
        elif section == "*matrix" and len(cells) == len(labels) > matrix_row:
            links = [
                (matrix_row, j, cell) for j, cell in enumerate(cells) if to_number(cell, ".") != 0
            ]
            matrix_row += 1
        elif labels:
            raise source.error(f"this line does not fit the section {section}. Correct it.", row)
        for i, j, value in links:
            u.append(i)
            v.append(j)
            weights.append(1 if weight is None else _weight(source, value, "of this edge", row))
    if not labels:
        raise source.error("has no *Vertices line. If it is not Pajek, use --format.")
    nodes = _labels_or_ids(source, labels, list(range(1, len(labels) + 1)))
    if section == "*matrix":
        return matrix_edges(nodes, sp.csr_array((weights, (u, v)), shape=(len(nodes),) * 2))
    return Edges(nodes, u, v, weights)


def read_matrix_market(source: Source, weight: Weight) -> Edges:
    """Read a square matrix. Nodes are named 1, 2, ..., as in the file."""
    data = ("%%" + source.text.lstrip().lstrip("%") + "\n").encode()  # some archives write one %
    with _parsing(source, "Matrix Market"):
        rows, columns, entries, *_ = scipy.io.mminfo(io.BytesIO(data))
        if rows != columns:
            raise source.error(f"is {rows} by {columns}, but an adjacency matrix must be square.")
        _check_announced(source, rows, entries, len(data))
        matrix = sp.coo_array(scipy.io.mmread(io.BytesIO(data)))
    matrix.data = np.where(
        matrix.row == matrix.col, 0, matrix.data != 0 if weight is None else matrix.data
    )
    if (bad := ~(np.isfinite(matrix.data) & np.isreal(matrix.data) & (matrix.data >= 0))).any():
        e = np.argmax(bad)
        place = f"{matrix.data[e]} at ({matrix.row[e] + 1}, {matrix.col[e] + 1})"
        raise source.error(bad_weight(place))
    return matrix_edges([str(i + 1) for i in range(rows)], sp.csr_array(matrix.real))


READERS: dict[str, Callable[[Source, Weight], Edges]] = {
    "gml": read_gml,
    "graphml": read_graphml,
    "gexf": read_gexf,
    "pajek": read_pajek,
    "mtx": read_matrix_market,
    "networkx": read_networkx_edges,
}

_SIGNATURES = {
    "mtx": r"\A\s*%+MatrixMarket",
    "gexf": r"\A\s*<[\s\S]*?(?<=<)(\w+:)?gexf\b",
    "graphml": r"\A\s*<[\s\S]*?(?<=<)(\w+:)?graphml\b",
    "pajek": r"^[ \t]*\*vertices[ \t]+\d",
    "gml": r"^[ \t]*graph\s*\[",
    "networkx": r"^[^#\n]+[ \t,]\{('\w.*)?\}[ \t]*$",
}
_SUFFIXES = {".gml": "gml", ".graphml": "graphml", ".gexf": "gexf", ".paj": "pajek"}
_UNREAD = {".json", ".xls", ".ods", ".dot", ".gv", ".gt", ".gephi", ".zip", ".parquet", ".xml"}


def find_format(source: Source) -> str | None:
    """Name the format from the start of the file, then its extension. None is a table."""
    if source.is_workbook:
        return None
    start = source.text[:50_000] if source.suffix not in _UNREAD - {".xml"} else ""
    for name, signature in _SIGNATURES.items():
        if re.search(signature, start, re.IGNORECASE | re.MULTILINE):
            return name
    if source.suffix in _UNREAD:
        raise source.error(
            f"{source.suffix} files are not read. Save the graph as CSV, xlsx, GraphML or GEXF."
        )
    return _SUFFIXES.get(source.suffix)
