"""Pajek networks and projects, and Infomap's dialect of them.

NetworkX's reader merges vertices that share a label, and drops what it does not understand.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from .elements import check_declared, from_elements
from .numbers import is_missing, to_number
from .records import Data, Options, Records
from .source import Source

# Whether the lines of each section are arcs. Infomap's links do not say.
_DIRECTED = {"*arcs": True, "*arcslist": True, "*edges": False, "*edgeslist": False}
_LINKS = {*_DIRECTED, "*links", "*bipartite"}
_PER_VERTEX = {"*partition", "*vector", "*permutation", "*cluster", "*hierarchy"}
_SHAPES = {"ellipse", "box", "diamond", "triangle", "cross", "empty", "house", "man", "woman"}
_COLORS = {"ic", "bc", "lc"}  # the parameters of a vertex whose values are words


class _Section(NamedTuple):
    name: str
    arguments: list[str]
    row: int
    lines: list[tuple[int, list[str]]]


class _Network:
    """The vertices and the lines of one network, read section by section."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.nodes: dict[str, Data] = {}
        self.edges: list[tuple[str, str, Data]] = []
        self.directed: list[bool | None] = []
        self.first_side = 0  # the number of vertices in it, or 0

    def read_vertices(self, section: _Section) -> None:
        counts = [int(word) for word in section.arguments[:2] if re.fullmatch(r"\d{1,18}", word)]
        listed = {cells[0]: _vertex_data(cells[1:]) for _, cells in section.lines}
        if counts and len(listed) < counts[0]:
            check_declared(self.source, counts[0])
            self.nodes = {str(i + 1): {} for i in range(counts[0])}
            for row, cells in section.lines:
                self._vertex(cells[0], row)
        if len(listed) < len(section.lines) or not all(map(str.isdecimal, listed)):
            raise self.source.error("each vertex needs a number of its own.", section.row)
        self.nodes |= listed
        self.first_side = counts[1] if counts[1:] else 0

    def _vertex(self, word: str, row: int) -> str:
        if word not in self.nodes and (self.nodes or not word.isdecimal()):
            raise self.source.error(
                f"{word!r} is not a vertex number. Correct it, or the *Vertices line.", row
            )
        return word

    def read_links(self, section: _Section) -> None:
        relation = {"relation": " ".join(section.arguments)} if _is_relation(section) else {}
        for row, cells in section.lines:
            own = {"relation": cells.pop(0)[:-1]} if cells[0].endswith(":") else relation
            a, b, *rest = [*cells, "", ""][: max(len(cells), 2)]
            if section.name.endswith("list"):
                links = [(head, dict(own)) for head in cells[1:]]
            else:
                links = [(b, own | _line_data(rest))]
            for head, data in links:
                self.edges.append((self._vertex(a, row), self._vertex(head, row), data))
                self.directed.append(_DIRECTED.get(section.name))
        if section.name == "*bipartite" and "".join(section.arguments[:1]).isdecimal():
            first_feature = float(section.arguments[0])
            self.first_side = sum(float(node) < first_feature for node in self.nodes)

    def add_attribute(self, name: str, section: _Section) -> None:
        if len(section.lines) != len(self.nodes):
            self.source.notes.append(f"Left out {name}, which is not of these vertices.")
            return
        for data, (_, cells) in zip(self.nodes.values(), section.lines, strict=True):
            data[name] = _number(cells[0])

    def read_matrix(self, section: _Section) -> None:
        ids = list(self.nodes)
        down, across = ids[: self.first_side or None], ids[self.first_side :]
        cells = [_number(cell) for _, row in section.lines for cell in row]
        if len(cells) != len(down) * len(across):
            size = f"{len(down)} by {len(across)}"
            raise self.source.error(f"the matrix is not {size}. Correct it.", section.row)
        matrix = np.array(cells, object).reshape(len(down), len(across))
        symmetric = not self.first_side and np.array_equal(matrix, matrix.T)
        for i, j in np.argwhere(matrix != 0).tolist():
            if i <= j or not symmetric:
                self.edges.append((down[i], across[j], {"weight": matrix[i, j]}))
                self.directed.append(not (symmetric or self.first_side))


def read_pajek(source: Source, options: Options) -> Records:
    """Read the first network, with a project's partitions and vectors as node attributes."""
    network = _Network(source)
    per_vertex: dict[str, _Section] = {}
    for owner, section in _first_network(source):
        if owner:
            per_vertex[owner] = section
        elif section.name == "*vertices":
            network.read_vertices(section)
        elif section.name in _LINKS:
            network.read_links(section)
        elif section.name == "*matrix":
            network.read_matrix(section)
        elif section.lines:
            raise source.error(f"{section.name} sections are not read. Remove it.", section.row)
    if not (network.nodes or network.edges):
        raise source.error("has no vertices. If it is not Pajek, name its --format.")
    for name, section in per_vertex.items():
        network.add_attribute(name, section)
    directed = None if None in network.directed else np.array(network.directed, bool)
    records = from_elements(source, options, network.nodes, network.edges, directed)
    if network.first_side:
        records.side = np.arange(len(records.nodes)) < network.first_side
    return records


def _first_network(source: Source) -> Iterator[tuple[str, _Section]]:
    """Yield the sections of the first network, and those of values for vertices with their name."""
    owner, networks = "", 0
    for section in _sections(source):
        if section.name in _PER_VERTEX:
            owner = " ".join(section.arguments) or section.name[1:]
        elif section.name == "*network":
            owner = ""
        else:
            networks += section.name == "*vertices" and not owner
            if owner or networks <= 1:
                yield owner, section
    if networks > 1:
        source.caution(f"Read only the first of its {networks} networks.")


def _sections(source: Source) -> list[_Section]:
    sections: list[_Section] = []
    for row, line in enumerate(source.text.split("\n"), 1):
        quoted = '"' in line
        cells = (
            [a or b for a, b in re.findall(r'"([^"]*)"|(\S+)', line)] if quoted else line.split()
        )
        if not cells or cells[0].startswith(("%", "#")):
            continue
        if not quoted and sections and sections[-1].name == "*vertices" and _is_spaced_name(cells):
            cells[1:] = [" ".join(cells[1:])]
        if cells[0].startswith("*"):
            sections.append(_Section(cells[0].lower(), cells[1:], row, []))
        elif sections:
            sections[-1].lines.append((row, cells))
        elif not source.cautions:
            source.caution(f"Skipped the text above the first section, from row {row}.")
    return sections


def _is_spaced_name(cells: list[str]) -> bool:
    """Say whether a vertex has a name of several words, without quotation marks or parameters."""
    rest = [cell.lower() for cell in cells[2:]]
    worded = all(cell[0].isalpha() for cell in rest) and not {*_SHAPES, *_COLORS} & set(rest)
    return cells[0].isdecimal() and bool(rest) and worded


def _is_relation(section: _Section) -> bool:
    return "".join(section.arguments).startswith(":")


def _number(word: str) -> Any:
    for number in int, float:
        with suppress(ValueError):
            return number(word)
    return word


def _parameters(cells: list[str]) -> Data:
    """Return the pairs of a name and a value that end a line, and its times such as [1-5]."""
    data: Data = {"time": cells.pop()} if cells and cells[-1].startswith("[") else {}
    if cells and cells[0].lower() in _SHAPES:
        data["shape"] = cells.pop(0)
    return data | dict(zip(cells[::2], map(_number, cells[1::2]), strict=False))


def _vertex_data(cells: list[str]) -> Data:
    """Read a label, then up to three coordinates, then parameters."""
    data: Data = {"label": cells.pop(0)} if cells else {}
    place: list[float] = []
    while cells and len(place) < 3 and (number := to_number(cells[0], ".")) is not None:
        place.append(number)
        del cells[0]
    if len(place) > 1:
        data["pos"] = tuple(place[:2])
    elif place:  # Infomap gives a vertex a weight here.
        data["weight"] = place[0]
    return data | _parameters(cells)


def _line_data(cells: list[str]) -> Data:
    """Read a weight, unless parameters come at once. Pajek's w is the width of a drawn line."""
    has_weight = cells and not cells[0].startswith(("[", "#", "%"))
    if has_weight and cells[1:] and cells[0][0].isalpha():
        has_weight = is_missing(cells[0])
    data = {"weight": _number(cells.pop(0))} if has_weight else {}
    if cells and not cells[0].startswith(("#", "%")):
        data |= {{"w": "width"}.get(k, k): v for k, v in _parameters(cells).items()}
    return data
