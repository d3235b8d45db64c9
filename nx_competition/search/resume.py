"""Go on from an earlier partition, and change it only where the graph speaks against it."""

import numpy as np

from .constants import LOYALTY
from .evidence import Fit, fit
from .locality import has_local_borders
from .loop import Search
from .moves import move_nodes
from .tree import Tree
from .valleys import firmness, grow


def loyal_moves(
    search: Search, labels: np.ndarray, placed: np.ndarray, resolution: float | np.ndarray
) -> np.ndarray:
    """Return `labels` after local moves, in which a `placed` node must gain an edge and more."""
    labels = labels.copy()
    loyalty = (placed * (1 + LOYALTY * search.net.volume)).astype(np.float32)
    move_nodes(search.net, labels, resolution, search.next_seed(), tolerance=0, loyalty=loyalty)
    return labels


def resume(search: Search, labels: np.ndarray, placed: np.ndarray) -> Fit:
    """Move nodes, then split and join groups where the change is clear by a margin."""
    found = fit(search.net, labels)
    moved = loyal_moves(search, found.labels, placed, found.resolutions())
    if not np.array_equal(moved, found.labels):
        found = fit(search.net, moved)

    partitions, gaps = _divide(search, found)
    tree = Tree(partitions[-1], search.next_seed())
    for coarser in partitions[-2::-1]:
        tree.add_partition(coarser)
    settled = np.bincount(found.labels, placed) / found.groups.members[:, 0]
    grow(tree, has_local_borders(search.net, tree.leaves, search.next_seed()))
    values = list(firmness(tree, gaps))
    values[len(partitions) - 1] += LOYALTY / 2 * settled * found.groups.inside[:, 0]
    changed = tree.partition(tree.cut(values))
    if changed.count == found.count and changed.evidence == found.evidence:
        return found
    return fit(search.net, loyal_moves(search, changed.labels, placed, changed.resolutions()))


def _divide(search: Search, found: Fit) -> tuple[list[Fit], np.ndarray]:
    """Halve groups for as long as that adds evidence. Return each partition, and the last gaps."""
    partitions = [found]
    while True:
        halves = search.diffuse(partitions[-1])
        finer = search.split(partitions[-1], halves)
        if finer is partitions[-1]:
            return partitions, halves.gaps
        partitions.append(finer)
