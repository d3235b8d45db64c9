"""GML files. NetworkX's reader refuses repeated edges and Inf, and misreads 1e-05."""

import html
import re
from contextlib import suppress
from typing import Any

from .elements import from_elements
from .records import Data, Options, Records
from .source import Source

Pairs = list[tuple[str, Any]]

_TOKEN = re.compile(r'"[^"]*"?|#.*|[\[\]]|[^\s\[\]"]+')
_DEEPEST = 50


def read_gml(source: Source, options: Options) -> Records:
    """Read the first graph."""
    graphs = [value for name, value in _parse(source) if name.lower() == "graph"]
    if not graphs or not isinstance(graphs[0], list):
        raise source.error("holds no graph. If it is not GML, name its --format.")
    if len(graphs) > 1:
        source.caution(f"Read only the first of its {len(graphs)} graphs.")
    nodes: dict[str, Data] = {}
    edges = []
    directed = None
    for name, value in graphs[0]:
        if name == "directed":
            directed = value == "1"
        elif name == "node":
            (id_,), data = _element(source, name, value, "id")
            if nodes.setdefault(id_, data) is not data:
                raise source.error(f"two nodes have the id {id_}. Give each its own.")
        elif name == "edge":
            (a, b), data = _element(source, name, value, "source", "target")
            edges.append((a, b, data))
    return from_elements(source, options, nodes, edges, directed)


def _parse(source: Source) -> Pairs:
    """Return the file's keys and values. A value is a token, or more such pairs."""
    stack: list[Pairs] = [[]]
    name = None
    for token in _TOKEN.findall(source.text):
        if token[0] == "#":
            continue
        if name is None and token == "]" and len(stack) > 1:
            stack.pop()
        elif name is None and token[0] not in '[]"':
            name = token
        elif name is None or token == "]" or len(stack) > _DEEPEST:
            raise source.error(
                f"is not valid GML: {token[:30]!r} is out of place. Export it again."
            )
        else:
            value: Any = [] if token == "[" else token
            stack[-1].append((name, value))
            if token == "[":
                stack.append(value)
            name = None
    if len(stack) > 1 or name is not None:
        raise source.error("is not valid GML: it ends too soon. Export it again.")
    return stack[0]


def _element(source: Source, kind: str, pairs: Any, *needed: str) -> tuple[list[str], Data]:
    """Return the `needed` ids of a node or an edge, and its other attributes."""
    data = _attributes(pairs) if isinstance(pairs, list) else {}
    for name in needed:
        if not isinstance(data.get(name), str):
            raise source.error(f"is not valid GML: a {kind} has no one {name}. Export it again.")
    return [data.pop(name) for name in needed], data


def _attributes(pairs: Pairs) -> Data:
    """Return typed values. A key that is repeated holds a list, as NetworkX writes them."""
    values: dict[str, list[Any]] = {}
    for name, token in pairs:
        if token != '"_networkx_list_start"':
            values.setdefault(name, []).append(_value(name, token))
    return {name: held[0] if len(held) == 1 else held for name, held in values.items()}


def _value(name: str, token: Any) -> Any:
    if isinstance(token, list):
        return _attributes(token)
    if token[0] == '"':
        return re.sub(r"&#?\w{1,10};", _character, token[1:-1])
    if name not in ("id", "source", "target", "label"):
        for number in int, float:
            with suppress(ValueError):
                return number(token)
    return token


def _character(entity: re.Match[str]) -> str:
    code = entity[0][2:-1]
    is_control = entity[0][1] == "#" and code.isdecimal() and int(code) < 32
    return chr(int(code)) if is_control else html.unescape(entity[0])  # HTML drops these.
