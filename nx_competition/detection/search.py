"""Find communities when their number is not given."""

import numpy as np

from .fit import Fit, fit_labels
from .moves import Moves
from .network import compact

ROUNDS = 6
STALL = 0.01  # a round that shortens L by less than this share is the last
DOUBT = -2.5  # L a node above which borders are worth a soft contest in every round
STEP = 0.6  # from one resolution to the next
MAX_STEPS = 14
SLACK = 0.3  # nats a node that a descent may lose before it gives up


def search(moves: Moves, territories: np.ndarray, rounds: int, resolution: float | None) -> Fit:
    """Merge `territories` into communities, then contest these again for up to `rounds`."""
    labels = territories.copy()
    # Start coarse: a resolution fitted to small territories would keep them small.
    coarse = 1.0 if resolution is None else resolution
    count = moves.move(moves.net, labels, coarse, sweeps=6, tolerance=0.02)
    found = fit_labels(moves.net, labels, count)
    if resolution is not None:
        return _at_resolution(moves, found, rounds, resolution)
    found = _descend(moves, found, found.resolution, refine=False, soft=False)
    best = moves.harden(found.labels, found.resolution, tolerance=0.01)
    for _ in range(rounds):
        before, doubt = best, best.score > DOUBT
        # A partition in doubt may be too coarse to reveal the right resolution: start above it.
        resolution = best.resolution / STEP if doubt else best.resolution
        found = _descend(moves, moves.split(best, resolution), resolution, refine=True, soft=doubt)
        best = found if found.score < best.score else best
        if abs(best.length - before.length) <= STALL * abs(before.length):
            break
    return best


def _descend(moves: Moves, found: Fit, resolution: float, refine: bool, soft: bool) -> Fit:
    """Merge at ever lower resolutions, and return the best partition on the way.

    L may rise before it falls, when a large sparse community has been shattered.
    """
    slack = SLACK * moves.net.size if refine else 0.0
    best = None
    for _ in range(MAX_STEPS):
        merged = moves.merge(found.labels, found.groups, resolution)
        if best is None or merged.groups.size < found.groups.size:
            if best and (merged.groups.size == 1 or merged.length > best.length + slack):
                break
            found = _refine(moves, merged, resolution, soft) if refine else merged
            best = found if best is None or found.score < best.score else best
        if not found.groups.arcs or (found.groups.size == 2 and found.contrast):
            break
        resolution *= STEP
    assert best is not None
    return best


def _refine(moves: Moves, found: Fit, resolution: float, soft: bool) -> Fit:
    if soft and found.contrast:
        labels = moves.settle(found, resolution)
        settled = fit_labels(moves.net, labels, compact(labels))
        settled = moves.merge(labels, settled.groups, resolution)
        found = settled if settled.groups.size > 1 else found
    return moves.harden(found.labels, resolution)


def _at_resolution(moves: Moves, found: Fit, rounds: int, resolution: float) -> Fit:
    """Search by modularity at the user's resolution, in place of L."""

    def quality(candidate: Fit) -> float:
        groups = candidate.groups
        return groups.inside.sum() - resolution * (groups.rows.degree**2).sum() / groups.total

    answers: list[Fit] = []
    for _ in range(1 + rounds):
        found = moves.split(answers[-1], resolution) if answers else found
        found = moves.harden(moves.merge(found.labels, found.groups, resolution).labels, resolution)
        if answers and quality(found) <= quality(answers[-1]):
            break
        answers = [found]
    return answers[-1]
