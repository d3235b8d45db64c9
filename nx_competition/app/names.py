"""Which nodes are named in the picture, and where. All lengths are in inches."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .graphs import WIDTH, PlacedGraph
from .picture import BADGE

MOST_NODES_NAMED = 300  # On a larger graph, only marked nodes are named.
MOST_HUBS = 40
LONGEST_NAME = 18  # characters
LINE_HEIGHT = 0.2
BELOW, ON, ABOVE = -1, 0, 1
LARGE_RADIUS = 0.12  # A node this large is still seen under its name.


class Name(NamedTuple):
    """A name and its centre."""

    text: str
    x: float
    y: float

    @property
    def half_width(self) -> float:
        return 0.05 * len(self.text) + 0.04

    def is_near(self, x: float, y: float, across: float, up: float) -> bool:
        return abs(self.x - x) < self.half_width + across and abs(self.y - y) < up


def names_fit_inside(placed: PlacedGraph) -> bool:
    return placed.radius > LARGE_RADIUS and max(map(len, placed.names)) <= 2


def place_names(placed: PlacedGraph, marked: Sequence[int], badges: np.ndarray) -> list[Name]:
    """Put short names on all nodes. Put longer ones by the `marked` nodes, and then the hubs.

    A name is left out if it would lie on another, or on one of the particles' `badges`.
    """

    def is_hidden(name: Name) -> bool:
        return any(name.is_near(x, y, BADGE / 2, BADGE) for x, y in badges)

    if names_fit_inside(placed):
        names = [Name(text, x, y) for text, (x, y) in zip(placed.names, placed.xy, strict=True)]
        return [name for name in names if not is_hidden(name)]
    nodes = list(marked)
    if placed.named and len(placed.graph) <= MOST_NODES_NAMED:
        nodes += np.argsort(-np.diff(placed.graph.indptr), kind="stable")[:MOST_HUBS].tolist()
    sides = [ON, BELOW, ABOVE] if placed.radius > LARGE_RADIUS else [BELOW, ABOVE]
    names = []
    for node in dict.fromkeys(nodes):
        for side in sides if node in marked else sides[:1]:
            name = _name_at(placed, node, side)
            clashes = (
                other.is_near(name.x, name.y, name.half_width, LINE_HEIGHT) for other in names
            )
            if not is_hidden(name) and not any(clashes):
                names.append(name)
                break
    return names


def _name_at(placed: PlacedGraph, node: int, side: int) -> Name:
    text = placed.names[node]
    if len(text) > LONGEST_NAME:
        text = text[: LONGEST_NAME - 1] + "…"
    x, y = placed.xy[node]
    name = Name(text, x, y + side * (placed.radius + LINE_HEIGHT / 2))
    return name._replace(x=np.clip(x, name.half_width, WIDTH - name.half_width))
