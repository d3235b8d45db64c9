"""GEXF and GraphML for Gephi: the user's graph, coloured and laid out by its communities."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ..plotting.layout import community_layout
from ..plotting.style import label_colors
from ..warn import warn
from .exported import Findings, by_attribute, edge_positions, node_attributes, own_edges
from .records import Data, Records
from .source import FileError, FileWarning, listing

LAID_OUT_UP_TO = 200_000  # nodes

Attributes = dict[str, dict[int, Any]]

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ESCAPED = re.compile('[&<>"\t\n\r]')
_TYPES = {bool: "boolean", int: "long", float: "double", str: "string"}
# Gephi or NetworkX would take attributes of these names for colours, places or ids.
_COLORS = ["color", "colour", "r", "g", "b"]
_NOT_FOR_NODES = [*_COLORS, "id", "pid", "viz", "label", "known_label", "node_for_adding"]
_NOT_FOR_EDGES = [*_COLORS, "id", "key", "weight", "community", "source", "target"]


class _Network(NamedTuple):
    """All that is written. Names and labels are escaped, and attributes are not yet."""

    ids: list[str]
    labels: list[str]
    colors: list[list[int]]
    places: list[list[float]] | None
    node_attributes: Attributes
    edges: Records
    edge_attributes: Attributes


def gephi_lines(findings: Findings, suffix: str) -> Iterator[str]:
    """Yield the text of a .gexf or a .graphml file."""
    names = findings.columns["node"]
    if len(set(names)) < len(names):
        raise FileError(f"Two nodes print alike, but {suffix} needs distinct names. Rename one.")
    for name in filter(_NOT_XML.search, names):
        raise FileError(f"{suffix} cannot hold the control character in {name!r}. Write .csv.")
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield from (_gexf if suffix == ".gexf" else _graphml)(_gather(findings, suffix))


def _gather(findings: Findings, suffix: str) -> _Network:
    graph, labels = findings.graph, findings.labels
    ours = {
        {"label": "known_label"}.get(name, name): values
        for name, values in findings.columns.items()
        if name != "node"
    }
    data = node_attributes(graph)
    ids = list(map(_escape, findings.columns["node"]))
    shown = ids
    if data and all(isinstance(node.get("label"), str) for node in data):
        shown = [_escape(node["label"]) for node in data]
        data = [_without(node, "label") for node in data]
    places = _own_places(data)
    if places and all(np.size(node.get("pos", ())) == 2 for node in data):
        data = [_without(node, "pos") for node in data]
    if places is None and len(graph) <= LAID_OUT_UP_TO:
        places = (30 * community_layout(graph, labels)).round(1).tolist()
    taken = [*ours, *_NOT_FOR_NODES, *"xy" * (suffix == ".graphml")]
    if suffix == ".graphml" and places == [[node.get("x"), node.get("y")] for node in data]:
        data = [_without(node, "x", "y") for node in data]
    of_nodes = {name: _stated(values) for name, values in ours.items()} | by_attribute(data, taken)
    if graph.side is not None:
        of_nodes.setdefault("bipartite", _stated((~graph.side).astype(int).tolist()))
    colors = (255 * label_colors(labels)).round().astype(int).tolist()
    edges, of_edges = _edges(findings)
    _warn_of_controls(of_nodes | of_edges, suffix)
    return _Network(ids, shown, colors, places, of_nodes, edges, of_edges)


def _edges(findings: Findings) -> tuple[Records, Attributes]:
    """Return the edges, with weights, and their attributes, the owning community first."""
    edges, labels = own_edges(findings.graph), findings.labels
    u, v, data = edges.u, edges.v, edges.edge_attributes()
    owners = np.where(labels[u] == labels[v], labels[u], -1)
    if findings.edge_labels is not None:
        positions = edge_positions(findings.graph, u, v)
        owners[positions >= 0] = findings.edge_labels[positions[positions >= 0]]
    weights = np.ones(len(u)) if edges.weights is None else edges.weights.astype(float)
    attributes = by_attribute(data, _NOT_FOR_EDGES)
    own = attributes.get("input_weight", {})
    if edges.weights is None and all(type(value) in (int, float) for value in own.values()):
        weights[list(own)] = list(own.values())  # The run ignored them, but they are the user's.
    if list(own.values()) == weights[list(own)].tolist():
        attributes.pop("input_weight", None)
    written = Records(edges.nodes, u, v, weights, edges.directed)
    return written, {"community": _stated(owners.tolist())} | attributes


def _without(data: Data, *names: str) -> Data:
    return {name: value for name, value in data.items() if name not in names}


def _stated(values: list[Any]) -> dict[int, Any]:
    return {i: value for i, value in enumerate(values) if value is not None}


def _own_places(data: list[Data]) -> list[list[float]] | None:
    """Return the positions that all nodes have: pos, or x and y as GEXF and GML nest them."""
    for find in (
        lambda node: node["pos"][:2],
        lambda node: [node["viz"]["position"][axis] for axis in "xy"],
        lambda node: [node["graphics"][axis] for axis in "xy"],
        lambda node: [node["x"], node["y"]],
    ):
        try:
            places = np.array(list(map(find, data)), float)
        except (LookupError, TypeError, ValueError, OverflowError):
            continue
        if places.shape == (len(data), 2) and np.isfinite(places).all() and np.ptp(places, 0).any():
            return places.tolist()
    return None


def _warn_of_controls(attributes: Attributes, suffix: str) -> None:
    texts = {name: held for name, held in attributes.items() if _type(held) == "string"}
    if odd := [name for name, held in texts.items() if any(map(_NOT_XML.search, held.values()))]:
        where = listing(map(repr, odd))
        warn(f"{suffix} cannot hold the control characters in {where}: see \\x there.", FileWarning)


def _escape(text: str) -> str:
    if not text.isprintable():
        text = _NOT_XML.sub(lambda match: ascii(match[0])[1:-1], text)
    return _ESCAPED.sub(lambda match: f"&#{ord(match[0])};", text)


def _type(values: dict[int, Any]) -> str:
    return _TYPES[type(next(iter(values.values()), ""))]


def _values(attributes: Attributes, count: int, template: str) -> list[str]:
    """Return the markup of each element's values. `template` takes a number and a value."""
    spell: dict[str, Any] = {
        "string": _escape,
        "boolean": lambda value: str(value).lower(),
        "double": lambda value: repr(value).replace("inf", "INF").replace("nan", "NaN"),
        "long": str,
    }
    markup = [""] * count
    for number, values in enumerate(attributes.values()):
        before, after = template.format(number, "\0").split("\0")
        for i, text in zip(values, map(spell[_type(values)], values.values()), strict=True):
            markup[i] += f"{before}{text}{after}"
    return markup


def _edge_rows(net: _Network, template: str, undirected: str) -> Iterator[tuple[Any, ...]]:
    """Yield each edge's ends, its weight, its values, and `undirected` if it is so among arcs."""
    edges: Any = net.edges
    odd = np.broadcast_to(np.any(edges.directed) & ~np.asarray(edges.directed), len(edges.u))
    return zip(
        map(net.ids.__getitem__, edges.u.tolist()),
        map(net.ids.__getitem__, edges.v.tolist()),
        edges.weights.tolist(),
        _values(net.edge_attributes, len(edges.u), template),
        (undirected * flag for flag in odd.tolist()),
        strict=True,
    )


def _direction(net: _Network) -> str:
    return "directed" if np.any(net.edges.directed) else "undirected"


def _gexf(net: _Network) -> Iterator[str]:
    space, template = "http://www.gexf.net/1.2draft", '<attvalue for="{}" value="{}"/>'
    yield f'<gexf xmlns="{space}" xmlns:viz="{space}/viz" version="1.2">\n'
    yield f'<graph defaultedgetype="{_direction(net)}" mode="static">\n'
    for owner, attributes in ("node", net.node_attributes), ("edge", net.edge_attributes):
        yield f'<attributes class="{owner}" mode="static">\n'
        for i, (name, held) in enumerate(attributes.items()):
            yield f'<attribute id="{i}" title="{_escape(name)}" type="{_type(held)}"/>\n'
        yield "</attributes>\n"
    yield "<nodes>\n"
    for i, values in enumerate(_values(net.node_attributes, len(net.ids), template)):
        yield f'<node id="{net.ids[i]}" label="{net.labels[i]}"><attvalues>{values}</attvalues>'
        yield '<viz:color r="{}" g="{}" b="{}" a="1.0"/>'.format(*net.colors[i])
        if net.places:
            yield '<viz:position x="{}" y="{}" z="0.0"/>'.format(*net.places[i])
        yield "</node>\n"
    yield "</nodes>\n<edges>\n"
    rows = _edge_rows(net, template, ' type="undirected"')
    for e, (u, v, weight, values, kind) in enumerate(rows):
        yield (
            f'<edge id="{e}" source="{u}" target="{v}" weight="{weight}"{kind}>'
            f"<attvalues>{values}</attvalues></edge>\n"
        )
    yield "</edges>\n</graph>\n</gexf>\n"


def _graphml(net: _Network) -> Iterator[str]:
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    key = '<key id="{}" for="{}" attr.name="{}" attr.type="{}"/>\n'.format
    fixed = {"label": "string", "r": "int", "g": "int", "b": "int"}
    for name, kind in (fixed | dict.fromkeys("xy" if net.places else "", "double")).items():
        yield key(name, "node", name, kind)
    yield key("weight", "edge", "weight", "double")
    for owner, attributes in ("node", net.node_attributes), ("edge", net.edge_attributes):
        for i, (name, held) in enumerate(attributes.items()):
            yield key(f"{owner[0]}{i}", owner, _escape(name), _type(held))
    yield f'<graph edgedefault="{_direction(net)}">\n'
    markup = _values(net.node_attributes, len(net.ids), '<data key="n{}">{}</data>')
    for i, values in enumerate(markup):
        yield f'<node id="{net.ids[i]}"><data key="label">{net.labels[i]}</data>{values}'
        place = net.places[i] if net.places else []
        for name, value in zip("rgbxy", [*net.colors[i], *place], strict=False):
            yield f'<data key="{name}">{value}</data>'
        yield "</node>\n"
    rows = _edge_rows(net, '<data key="e{}">{}</data>', ' directed="false"')
    for u, v, weight, values, kind in rows:
        yield (
            f'<edge source="{u}" target="{v}"{kind}><data key="weight">{weight}</data>{values}'
            "</edge>\n"
        )
    yield "</graph>\n</graphml>\n"
