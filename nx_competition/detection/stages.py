"""The stages of the default search. This stand-in derives a few from the search's result."""

from typing import Any, NamedTuple

import numpy as np

from ..graph import CompetitionGraph


class Stage(NamedTuple):
    """The state of the search after one of its stages."""

    name: str
    labels: np.ndarray
    confidence: np.ndarray | None
    note: str


def stages(graph: CompetitionGraph, method: Any, seed: int) -> list[Stage]:
    """Return the stages by which `method` finds the communities of `graph`."""
    from ..community import compete

    result = compete(graph, method=method, seed=seed)
    count = len(result.communities)

    def cut(k: int) -> np.ndarray:
        labels = np.empty(len(graph), int)
        for label, group in enumerate(result.cut(k)):
            labels[[graph.index[node] for node in group]] = label
        return labels

    return [
        Stage("contest", cut(max(len(graph) // 3, count)), None, "A fine cut of the answer."),
        Stage("merge", result.labels, None, "The answer."),
        Stage("settle", result.labels, result.confidence, "The answer, with its confidence."),
        Stage("level", cut(max(count // 2, 1)), None, "A coarse cut of the answer."),
    ]
