"""`Plan`: the checked options of a run."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from ..graph import CompetitionGraph

NONE = -1  # The class of a node that has none.

# Plays the first contest on the user's graph, from a seed, and returns each node's owner or `NONE`.
Opening: TypeAlias = Callable[[CompetitionGraph, int], np.ndarray]


class Known(NamedTuple):
    """Class c is the user's label `names[c]`. `classes` holds each node's, or `NONE`."""

    names: list[Hashable]
    classes: np.ndarray


@dataclass(frozen=True)
class Plan:
    """What to look for, and how. See `compete`."""

    k: int | None = None
    method: str = "edge_domination"
    thorough: bool = True
    resolution: float | None = None
    log_weights: bool = True
    known: Known | None = None
    initial: np.ndarray | None = None  # Each node's earlier community, or `NONE`.
    heed: float = 1.0  # How far weights count at first, from 0 to 1.
    min_size: int | None = None
    max_size: int | None = None
    opening: Opening | None = None
    refine: bool = True
