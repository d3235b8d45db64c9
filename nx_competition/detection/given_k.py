"""From the communities that were found to exactly k."""

import numpy as np

from .fit import Fit, fit_labels
from .hierarchy import CRUMB, Linkage, labels_after, merges
from .moves import Moves
from .network import singletons

MAX_SPLITS = 24
RAISE = 1.5  # from one resolution to the next


def exactly(moves: Moves, found: Fit, k: int) -> Fit:
    """Split `found` until it has `k` groups or more, merge down to `k` and settle."""
    net, starts = moves.net, [_enough_groups(moves, found, k)]
    if found.groups.size == k and starts[0] is not found:  # just k, counting small components
        starts.append(found)
    answers = []
    for start in starts:
        for linkage in [Linkage.DENSITY, Linkage.CONDUCTANCE][: 1 + (start.groups.size > k)]:
            merged = labels_after(merges(start.groups, k, linkage), start.groups.size)
            answer = fit_labels(net, merged[start.labels], k)
            for _ in range(2):
                answer = fit_labels(net, keeping_groups(answer.labels, moves.settle(answer)), k)
            answers.append(answer)
    return min(answers, key=lambda answer: answer.length)


def _enough_groups(moves: Moves, found: Fit, k: int) -> Fit:
    """Raise the resolution until there are `k` groups, lone nodes and small components aside."""
    net, resolution = moves.net, found.resolution
    for _ in range(MAX_SPLITS):
        rows = found.groups.rows
        crumb = (rows.starts == rows.ends) & (rows.degree < CRUMB * net.total / k)
        solid = np.count_nonzero((found.groups.members > 1) & ~crumb)
        if solid >= k or found.groups.size >= max(k, net.size / 4 + crumb.sum()):
            break
        resolution *= RAISE
        found = moves.harden(moves.split(found, resolution).labels, resolution)
    return found if found.groups.size >= k else fit_labels(net, singletons(net), net.size)


def keeping_groups(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Return `after`, but give any group that it has emptied its members from `before`."""
    count = int(before.max()) + 1
    for _ in range(3):
        lost = np.bincount(after, minlength=count) == 0
        if not lost.any():
            return after
        after = np.where(lost[before], before, after)
    return before


def fill_up(labels: np.ndarray, k: int, order: np.ndarray) -> np.ndarray:
    """Set nodes apart, first in `order` first, until there are `k` groups."""
    count = int(labels.max()) + 1
    last = np.empty(count, np.intp)
    last[labels[order]] = order  # stays, so that no group is emptied
    leaving = order[last[labels[order]] != order][: k - count]
    labels[leaving] = count + np.arange(len(leaving))
    return labels
