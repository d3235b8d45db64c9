"""GraphML and GEXF, in any version and namespace.

NetworkX's readers are not used: they stop at attribute types that they do not know, ignore
defaults and nested graphs, and refuse a mix of arcs and edges.
"""

import math
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element, ParseError, fromstring

import numpy as np

from .elements import from_elements
from .numbers import is_missing
from .records import Data, Options, Records
from .source import Source

_INTEGERS = {"int", "integer", "long", "short", "byte", "biginteger"}
_FLOATS = {"float", "double", "bigdecimal"}
_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


def _parse(source: Source, form: str) -> tuple[Element, Element]:
    """Return the root and its first graph, with no namespaces in their tags."""
    try:
        root = fromstring((source.text if source.encoding else source.data).lstrip())
    except (ParseError, ValueError, LookupError) as error:
        raise source.error(
            f"is not valid {form} ({error}). Export it again, or name its --encoding."
        ) from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    graphs = root.findall("graph")
    if not graphs:
        raise source.error(f"holds no graph. If it is not {form}, name its --format.")
    if len(graphs) > 1:
        source.caution(f"Read only the first of its {len(graphs)} graphs.")
    return root, graphs[0]


def _required(source: Source, element: Element, name: str) -> str:
    value = element.get(name)
    if value is None:
        raise source.error(f"a <{element.tag}> has no {name}. Correct it, or export it again.")
    return value


def _typed(text: str, kind: str) -> Any:
    """Return a value as its declared type, or as text if it is not of that type."""
    if kind.startswith("vector_") and kind[7:] in _FLOATS:  # graph-tool keeps positions in these.
        return [_typed(part.strip(), "float") for part in text.split(",")]
    try:
        if kind in _FLOATS:
            return float.fromhex(text) if "x" in text else float(text)  # graph-tool writes hex.
        if kind in _INTEGERS:
            return int(text)
    except (ValueError, OverflowError):
        return math.nan if is_missing(text) else text
    return _BOOLEANS.get(text.strip().lower(), text) if kind == "boolean" else text


def _position(element: Element) -> tuple[Any, Any]:
    return _typed(element.get("x", ""), "float"), _typed(element.get("y", ""), "float")


def read_graphml(source: Source, options: Options) -> Records:
    """Read the first graph, and the graphs nested in its nodes."""
    root, graph = _parse(source, "GraphML")
    if graph.find(".//hyperedge") is not None:
        raise source.error("has hyperedges, which are not read. Save it as a two-mode graph.")
    keys: dict[str | None, tuple[str, str]] = {}
    defaults: dict[str, Data] = {"node": {}, "edge": {}}
    for key in root.iter("key"):
        name = key.get("attr.name") or _required(source, key, "id")
        _, kind = keys[key.get("id")] = name, key.get("attr.type", "string").lower()
        for owner, values in defaults.items():
            if key.get("for", "all") in (owner, "all") and (text := key.findtext("default")):
                values[name] = _typed(text, kind)

    nodes: dict[str, Data] = {}
    edges, directed = [], []
    for node in graph.iter("node"):
        data = nodes.setdefault(_required(source, node, "id"), dict(defaults["node"]))
        data.update(_graphml_data(node, keys))
    for part in graph.iter("graph"):
        default = str(part.get("edgedefault", graph.get("edgedefault")) == "directed")
        for edge in part.iterfind("edge"):
            ends = _required(source, edge, "source"), _required(source, edge, "target")
            edges.append((*ends, defaults["edge"] | dict(_graphml_data(edge, keys))))
            directed.append(edge.get("directed", default).lower() in ("true", "1"))
    return from_elements(source, options, nodes, edges, np.array(directed, bool))


def _graphml_data(
    element: Element, keys: dict[str | None, tuple[str, str]]
) -> Iterator[tuple[str, Any]]:
    for data in element.findall("data"):
        name, kind = keys.get(data.get("key")) or (data.get("key", "data"), "string")
        if not len(data) and data.text:
            yield name, _typed(data.text, kind)
        for part in data.iter() if len(data) else ():  # yEd keeps labels and places in here.
            if part.tag in ("NodeLabel", "EdgeLabel") and (part.text or "").strip():
                yield "label", (part.text or "").strip()
            elif part.tag == "Geometry":
                yield "pos", _position(part)


class _Attributes:
    """The attributes that a GEXF graph declares for its nodes, or for its edges."""

    def __init__(self, graph: Element, owner: str) -> None:
        self.declared: dict[str | None, tuple[str, str]] = {}
        self.defaults: Data = {}
        for attribute in graph.iterfind(f"attributes[@class='{owner}']/attribute"):
            name = attribute.get("title") or attribute.get("id", "")
            _, kind = self.declared[attribute.get("id")] = name, attribute.get("type", "").lower()
            if text := attribute.findtext("default"):
                self.defaults[name] = _typed(text, kind)

    def of(self, element: Element) -> Data:
        """Return the attributes of a node or an edge. One that changes over time is a list."""
        data = dict(self.defaults)
        for name, text in element.items():
            if name not in ("id", "source", "target", "type"):
                data[name] = _typed(text, "float") if name == "weight" else text
        for child in element:
            if child.tag == "attvalues":
                data.update(self._values(child))
            elif child.tag == "position":
                data["pos"] = _position(child)
            elif child.tag in ("size", "thickness"):
                data.setdefault(child.tag, _typed(child.get("value", ""), "float"))
            elif child.tag == "color":
                rgb = f"rgb({child.get('r')}, {child.get('g')}, {child.get('b')})"
                data.setdefault("color", child.get("hex", rgb))
            elif child.tag in ("spells", "slices"):
                data["spells"] = [dict(spell.attrib) for spell in child]
        return data

    def _values(self, attvalues: Element) -> Data:
        values: dict[str, list[Any]] = {}
        for attvalue in attvalues:
            id_ = attvalue.get("for") or attvalue.get("id", "")
            name, kind = self.declared.get(id_) or (id_, "string")
            values.setdefault(name, []).append(_typed(attvalue.get("value", ""), kind))
        return {name: held[0] if len(held) == 1 else held for name, held in values.items()}


def read_gexf(source: Source, options: Options) -> Records:
    """Read a graph. A dynamic one is read whole, with its times as attributes."""
    _, graph = _parse(source, "GEXF")
    of_nodes, of_edges = _Attributes(graph, "node"), _Attributes(graph, "edge")
    nodes: dict[str, Data] = {}
    for node in graph.iter("node"):
        nodes.setdefault(_required(source, node, "id"), {}).update(of_nodes.of(node))
    default = graph.get("defaultedgetype", "undirected")
    edges, directed = [], []
    for edge in graph.iter("edge"):
        ends = _required(source, edge, "source"), _required(source, edge, "target")
        edges.append((*ends, of_edges.of(edge)))
        directed.append(edge.get("type", default).lower() == "directed")
    return from_elements(source, options, nodes, edges, np.array(directed, bool))
