"""The stages of the default search, recorded as it runs, for the page that shows them."""

from typing import NamedTuple

import numpy as np

from ..graph import CompetitionGraph
from ..search.evidence import Fit
from .plan import Plan
from .result import Result
from .run import run, separately

CONTESTS = {
    "edge_domination": "Every node starts a class, and goes to the class that sends it the most.",
    "particle_competition": "Particles walk and claim nodes, and local moves tidy their claims.",
}
DUELS = {
    "edge_domination": "Two classes of flow compete inside each community, to see if it has parts.",
    "particle_competition": "Two teams of particles compete in each community, to find its parts.",
}
# For each step of the search: the stage that it belongs to, and what it did.
STEPS = {
    "merge": ("merge", "Groups merge up a tree, which is cut where that fits the graph best."),
    "moves": ("settle", "Single nodes cross borders, to the group that they are tied to most."),
    "flows": ("settle", "All classes flow along the edges and compete; a weak class may die."),
    "contest": ("contest", "The territories compete by flows; classes that explain no edges die."),
    "split": (
        "contest",
        "Communities are cut at their weakest place, if there is evidence for it.",
    ),
    "accept": (
        "accept",
        "This partition has the most evidence so far, so the search goes on from it.",
    ),
    "join": ("join", "Borders that are hardly weaker than the groups beside them are undone."),
    "reweigh": ("contest", "The search starts again, to see if the weights only blur the groups."),
    "modularity": ("merge", "No partition has evidence, so the most modular one is taken."),
}


class Stage(NamedTuple):
    """The state of the search after one of its steps."""

    name: str  # "contest", "merge", "settle", "accept", "join" or "level"
    labels: np.ndarray
    confidence: np.ndarray | None
    note: str


def stages(graph: CompetitionGraph, method: str, seed: int) -> list[Stage]:
    """Return the steps by which `compete` finds its answer, then the answer and its levels."""
    steps = STEPS | {
        "territories": ("contest", CONTESTS[method]),
        "duel": ("contest", DUELS[method]),
    }
    linked = np.diff(graph.indptr) > 0
    recorded = []

    def record(step: str, found: Fit) -> None:
        labels = np.full(len(graph), -1)
        labels[linked] = found.labels
        name, note = steps[step]
        note += f" The evidence is {found.evidence:,.0f} nats; above 0 is better than chance."
        recorded.append(Stage(name, separately(labels).astype(int), None, note))

    result = Result(
        graph, run(graph, Plan(method=method), seed, record), options={"method": method}
    )
    note = f"This is the answer. Its evidence is {result.evidence}."
    recorded.append(Stage("accept", result.labels, result.confidence, note))
    for level in result.levels:
        if level is not result:
            scale = "coarser" if level.labels.max() < result.labels.max() else "finer"
            note = f"The graph also has structure at this {scale} scale."
            recorded.append(Stage("level", level.labels, level.confidence, note))
    return recorded
