"""From the communities that were found to exactly k."""

import numpy as np

from .fit import Fit, fit_labels
from .hierarchy import Linkage, labels_after, merges
from .moves import Moves
from .network import singletons

MAX_SPLITS = 24
RAISE = 1.5  # from one resolution to the next


def exactly(moves: Moves, found: Fit, k: int) -> Fit:
    """Split `found` until it has `k` groups or more, merge down to `k` and settle."""
    net, resolution = moves.net, found.resolution
    for _ in range(MAX_SPLITS):
        solid = np.count_nonzero(found.groups.members > 1)
        if solid >= k or found.groups.size >= max(k, net.size / 4):
            break
        resolution *= RAISE
        found = moves.harden(moves.split(found, resolution).labels, resolution)
    if found.groups.size < k:
        found = fit_labels(net, singletons(net), net.size)
    answers = []
    for linkage in [Linkage.DENSITY, Linkage.CONDUCTANCE][: 1 + (found.groups.size > k)]:
        merged = labels_after(merges(found.groups, k, linkage), found.groups.size)
        answer = fit_labels(net, merged[found.labels], k)
        for _ in range(2):
            answer = fit_labels(net, keeping_groups(answer.labels, moves.settle(answer)), k)
        answers.append(answer)
    return min(answers, key=lambda answer: answer.length)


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
