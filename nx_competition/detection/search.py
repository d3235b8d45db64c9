"""Find communities when their number is not given."""

from math import inf

import numpy as np

from .fit import Fit, fit_labels
from .moves import Moves
from .network import compact
from .peel import peel

ROUNDS = 6
STALL = 0.01  # a round that shortens L by less than this share, or these nats a node, is the last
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
    best = _descend(moves, found, found.resolution)
    if rounds:
        best = moves.harden(best.labels, best.resolution)
    elif DOUBT < best.score < inf:  # even in a hurry, do not stop at shattered groups
        settled = _descend_settling(moves, best, best.resolution * STEP)
        best = settled if settled.score < best.score else best
    for _ in range(rounds):
        # A partition that is too coarse is fitted a resolution that would keep it so.
        before, resolution = best, max(best.resolution, 1.0)
        if best.score > DOUBT:
            resolution /= STEP
            found = _descend_settling(moves, moves.split(best, resolution), resolution)
        else:
            found = _descend(moves, moves.split(best, resolution), resolution)
            found = moves.harden(found.labels, found.resolution)
        best = found if found.score < best.score else best
        if abs(best.length - before.length) <= STALL * max(abs(before.length), moves.net.size):
            break
    return peel(moves, best) if rounds and best.length < 0 else best


def _descend(moves: Moves, found: Fit, resolution: float) -> Fit:
    """Merge at ever lower resolutions while L falls. Only the quotient graph is read."""
    found = best = moves.merge(found.labels, found.groups, resolution)
    for _ in range(MAX_STEPS):
        if _is_last(found):
            break
        resolution *= STEP
        before, found = found, moves.merge(found.labels, found.groups, resolution)
        best = found if found.score < best.score else best
        enough = STALL / 4 * abs(before.length) if best.score < DOUBT else -1e-9
        if before.length - found.length < enough and best.contrast:
            break
    return best if best.contrast else found


def _descend_settling(moves: Moves, found: Fit, resolution: float) -> Fit:
    """Merge and settle at ever lower resolutions, and return the best partition on the way.

    L may rise before it falls, when a large sparse community has been shattered.
    """
    found = best = _refine(moves, moves.merge(found.labels, found.groups, resolution), resolution)
    for _ in range(MAX_STEPS):
        if _is_last(found):
            break
        resolution *= STEP
        merged = moves.merge(found.labels, found.groups, resolution)
        if merged.groups.size == 1 or merged.length > best.length + SLACK * moves.net.size:
            break
        if merged.groups.size < found.groups.size:
            found = _refine(moves, merged, resolution)
            best = found if found.score < best.score else best
    return best


def _is_last(found: Fit) -> bool:
    """Say whether any further merge is impossible, or would only give up the last border."""
    return not found.groups.arcs or (found.groups.size == 2 and found.contrast > 0)


def _refine(moves: Moves, found: Fit, resolution: float) -> Fit:
    if found.contrast:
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

    def merged(start: Fit) -> Fit:
        return moves.harden(moves.merge(start.labels, start.groups, resolution).labels, resolution)

    best = merged(found)
    for _ in range(rounds):
        found = merged(moves.split(best, resolution))
        if quality(found) <= quality(best):
            break
        best = found
    return best
