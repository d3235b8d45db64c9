"""Read an earlier answer, in any of its forms, as a label for each node of a graph."""

from collections.abc import Iterable
from itertools import chain, repeat
from typing import Any

import numpy as np

from ..graph import CompetitionGraph
from .known import is_missing
from .plan import NONE
from .result import Result


def read_initial(graph: CompetitionGraph, initial: Any) -> np.ndarray | None:
    """Return each node's earlier community, or `NONE`. Nodes that have gone are passed over."""
    if initial is None:
        return None
    if isinstance(initial, Result):
        if initial.nodes == graph.nodes:
            return initial.labels
        nodes, groups = initial.nodes, initial.labels
    elif hasattr(initial, "items"):
        nodes, names = list(initial.keys()), [name for _, name in initial.items()]
        numbers = {
            name: NONE if is_missing(name) else c for c, name in enumerate(dict.fromkeys(names))
        }
        groups = np.fromiter(map(numbers.get, names, repeat(NONE)), np.intp, len(names))
    else:
        sets: list[Any] = list(initial) if isinstance(initial, Iterable) else [None]
        if not all(isinstance(group, Iterable) and not isinstance(group, str) for group in sets):
            raise TypeError(
                "initial must be a Result, a mapping like {node: community} or a list of sets of "
                f"nodes, not {initial!r:.40}. For an array of labels, pass dict(zip(G, labels))."
            )
        sets = list(map(list, sets))
        nodes = list(chain.from_iterable(sets))
        groups = np.repeat(np.arange(len(sets)), [len(group) for group in sets])
    positions = np.fromiter(map(graph.index.get, nodes, repeat(NONE)), np.intp, len(nodes))
    if len(nodes) and len(graph) and positions.max() == NONE:
        raise ValueError(
            f"initial names no node of the graph: it has {nodes[0]!r}, and the graph's nodes look "
            f"like {graph.nodes[0]!r}. Use the same names, or leave it out."
        )
    labels = np.full(len(graph), NONE)
    labels[positions[positions != NONE]] = groups[positions != NONE]
    return labels
