"""Final communities: finish a contest's territories, and say what that changed."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ..models.truth import contingency_table
from .graphs import PlacedGraph
from .markup import counted, letter
from .matching import renumber_like

LEAST_OWNED = 0.5  # of the nodes with an edge, or there is no contest to speak of
LEAST_DECIDED = 0.75  # of those nodes, or the answer is not put down to the contest


class Finish(NamedTuple):
    """The communities, if there are any yet, and sentences on how they came about."""

    labels: np.ndarray | None
    sentences: list[str]


def finish(placed: PlacedGraph, territories: np.ndarray, seed: int) -> Finish:
    """Merge and settle `territories`. A community keeps the letter of the one most like it."""
    from ..detection import from_territories

    linked = np.diff(placed.graph.indptr) > 0
    owned = territories >= 0
    if owned[linked].mean() < LEAST_OWNED:
        reason = (
            f"The contest has reached {owned.sum():,} of {linked.sum():,} nodes, so any "
            "communities would not be its answer. They appear when it has reached half."
        )
        return Finish(None, [reason])

    true_count = 0 if placed.truth is None else len(placed.truth.names)
    # Asking for more groups than there are territories would make up what the contest never found.
    k = true_count if 0 < true_count <= len(np.unique(territories[owned])) else None
    labels = from_territories(placed.graph, territories, k, seed=seed).labels
    labels = renumber_like(np.where(linked, labels, -1), territories)
    if k is None:
        goal = "The library chose the number of communities."
    else:
        goal = f"The library was told the true number of groups, {k}."
    return Finish(labels, [goal, *describe_changes(territories[linked], labels[linked])])


def describe_changes(territories: np.ndarray, communities: np.ndarray) -> list[str]:
    """Say how `communities` differ from `territories`, by comparing the two."""
    table = contingency_table(territories, communities)
    # A territory went into the community with most of its nodes, and the other way round.
    destinations = {t: int(row.argmax()) for t, row in enumerate(table) if row.any()}
    sources = {c: int(column.argmax()) for c, column in enumerate(table.T) if column.any()}
    merged = defaultdict(set)
    parts = defaultdict(set)
    for territory, community in destinations.items():
        merged[community].add(territory)
        parts[territory].add(community)
    for community, territory in sources.items():
        if community not in merged:
            parts[territory].add(community)

    sentences = [
        f"Territories {_letters(members)} were merged into {letter(community)}."
        for community, members in sorted(merged.items())
        if len(members) > 1
    ]
    sentences += [
        f"Territory {letter(territory)} was split into {_letters(pieces)}."
        for territory, pieces in parts.items()
        if len(pieces) > 1
    ]
    stayed = sum(table[territory, list(pieces)].sum() for territory, pieces in parts.items())
    if moved := table.sum() - stayed:
        sentences.append(f"{counted(moved, 'node')} changed sides.")
    if unowned := int(np.count_nonzero(territories < 0)):
        sentences.append(f"{counted(unowned, 'node')} that nobody owned got a community.")
    decided = table.max(axis=1).sum() / len(territories)
    if decided < LEAST_DECIDED:
        sentences.append(
            f"Only {decided:.0%} of the nodes are where the contest put them, so this answer "
            "owes much to these changes and says little about the contest."
        )
    return sentences or ["Nothing changed: the territories are the communities."]


def _letters(labels: set[int]) -> str:
    *most, last = map(letter, sorted(labels))
    return f"{', '.join(most)} and {last}" if len(most) < 8 else f"{len(labels):,} groups"
