"""From the communities that were found to exactly k."""

import numpy as np

from .constants import TOLERANCE
from .evidence import Fit, better, fit
from .flows import flow_contest
from .loop import Found, Search
from .moves import move_nodes
from .network import singletons
from .pairs import labels_after, merges
from .tree import Tree


def exactly(search: Search, found: Found, k: int) -> Fit:
    """Halve groups until there are enough, merge them down to `k`, and settle the borders."""
    if found.answer.count == k:
        return found.answer
    start = found.answer if _has_enough(found.answer, k) else found.blocks
    while not _has_enough(start, k) and start.count < search.net.size:
        halves = fit(search.net, 2 * start.labels + search.diffuse(start).sides)
        start = (
            halves
            if halves.count > start.count
            else fit(search.net, singletons(len(halves.labels)))
        )
    tree = Tree(start, search.next_seed())
    while _bordering(tree.top) > 4 * k and tree.climb():
        if _bordering(tree.top) < 2 * k or not _has_enough(tree.top, k):
            tree.rungs.pop()
            break
    start = tree.rung(len(tree.rungs) - 1)
    labels = labels_after(merges(start.groups, k).pairs, start.count)
    merged = _regroup(start, fit(start.groups, labels), search.next_seed())
    merged = merged._replace(labels=merged.labels[start.labels])
    return _settle(search, search.seen("merge", merged), found.answer.evidence > 0)


def _regroup(parts: Fit, unions: Fit, seed: int) -> Fit:
    """Let whole `parts` change their `unions`, since merging in pairs cannot undo a choice."""
    labels = unions.labels.copy()
    move_nodes(parts.groups, labels, unions.resolutions(), seed)
    return better(unions, fit(parts.groups, keeping_groups(unions.labels, labels)))


def _has_enough(found: Fit, k: int) -> bool:
    """Say whether there are `k` groups that are not negligible beside the largest."""
    volume = found.groups.volume
    return int(np.count_nonzero(volume >= TOLERANCE * volume.max())) >= k


def _bordering(found: Fit) -> int:
    return int(np.count_nonzero(found.groups.rows.ends > found.groups.rows.starts))


def _settle(search: Search, found: Fit, supported: bool) -> Fit:
    """Settle the borders, and leave no group empty.

    Unless some partition is `supported`, flows would give nearly all nodes to the largest class.
    """
    evidence = -np.inf
    if supported and found.count > 1 and search.may_be_faint(found):
        flows = flow_contest(search.net, found, search.next_seed(), resize=False)
        labels, evidence = flows.leaders(), flows.evidence
    else:
        labels = found.labels.copy()
        move_nodes(search.net, labels, found.resolutions(), search.next_seed())
    kept = keeping_groups(found.labels, labels)
    settled = fit(search.net, kept)
    if kept is labels:
        settled = settled._replace(evidence=max(settled.evidence, evidence))
    return search.seen("flows", settled)


def keeping_groups(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Return `after`, but give any group that it has emptied its members from `before`."""
    count = int(before.max()) + 1
    while (lost := np.bincount(after, minlength=count) == 0).any():
        after = np.where(lost[before], before, after)
    return after


def fill_up(labels: np.ndarray, k: int, order: np.ndarray) -> np.ndarray:
    """Set nodes apart, first in `order` first, until there are `k` groups."""
    count = int(labels.max()) + 1
    last = np.empty(count, np.intp)
    last[labels[order]] = order  # This node stays, so that no group is emptied.
    leaving = order[last[labels[order]] != order][: k - count]
    labels[leaving] = count + np.arange(len(leaving))
    return labels
