"""What one of the page's three views shows in answer to a request."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..dynamics.results import as_partition
from ..graph import CompetitionGraph
from ..models.truth import TrueGroups
from .markup import counted
from .panel import Panel


@dataclass
class View:
    """The pictures, and the texts and charts around them.

    Attributes
    ----------
    panels : list of Panel
        The last is the one that is downloaded.
    position : int
        The step or the stage on show.
    clock : str
        The same in words.
    animation : callable
        Returns the panels of an animation.
    at_end : bool
        Whether Play pauses here.
    unfinished : bool
        Whether a later step was asked for, which will take another request to reach.
    parts : dict
        The rest, by the names that page.vue uses.
    """

    panels: list[Panel]
    position: int
    clock: str
    animation: Callable[[], Iterable[Panel]]
    at_end: bool = False
    unfinished: bool = False
    parts: dict[str, Any] = field(default_factory=dict)


def scores(graph: CompetitionGraph, truth: TrueGroups | None, labels: np.ndarray) -> str:
    """Describe a partition in a line."""
    facts = [
        counted(len(np.unique(labels[labels >= 0])), "group"),
        f"modularity {graph.modularity(as_partition(labels)):z.2f}",
    ]
    if truth is not None:
        facts.append(f"{truth.accuracy(labels):.0%} in their true group")
    return " · ".join(facts)
