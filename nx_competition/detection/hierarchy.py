"""Merge groups pair by pair, into a hierarchy that can be cut at any number of groups."""

from enum import IntEnum

import numpy as np

from ..runtime import kernel
from .network import Network, Rows, compact, quotient, singletons

ONE_BY_ONE = 64  # above this many groups, up to a sixteenth of them merge in one pass
PADDING = 0.003  # of the mean volume, added to every border so that small groups merge sooner
CRUMB = 0.1  # of the mean volume of k groups: a smaller component joins the largest group first


class Linkage(IntEnum):
    """Which pair to merge next, given the weight w between them and their volumes a and b."""

    MODULARITY = 0  # w - ab/2m, the rule of section 2.5 of the edge-domination paper
    DENSITY = 1  # w/ab, which keeps long shapes whole
    CONDUCTANCE = 2  # w/a + w/b, which also keeps a small, tight group beside a large one


def merges(
    groups: Network, k: int, linkage: Linkage, family: np.ndarray | None = None
) -> np.ndarray:
    """Return pairs (a, b), a joining b, that take `groups` down to `k`, best first.

    If no edge runs between two `family` labels, no merge does.
    """
    names = np.arange(groups.size)
    family = np.zeros(groups.size, np.uint32) if family is None else family
    crumb = CRUMB * groups.total / k
    done = [np.empty((0, 2), np.intp)]
    while (count := groups.size) > k:
        partner, gain = singletons(groups), np.full(count, -np.inf)
        _best_partners(groups.rows, groups.total, crumb, family, int(linkage), partner, gain)
        batch = count // 16 if count > ONE_BY_ONE else 1
        level, pairs = singletons(groups), np.empty((min(batch, count - k), 2), np.intp)
        best = np.argsort(-gain, kind="stable")[: 2 * batch]
        made = _choose(best, partner, groups.rows.degree, level, pairs)
        done.append(names[pairs[:made]])
        survivors = (level == singletons(groups)).nonzero()[0]
        names, family = names[survivors], family[survivors]
        groups = quotient(groups, survivors.searchsorted(level).astype(np.uint32), len(names))
    return np.concatenate(done)


def labels_after(pairs: np.ndarray, count: int) -> np.ndarray:
    """Return the label of each of `count` groups, after the merges in `pairs`."""
    root = np.arange(count, dtype=np.uint32)
    root[pairs[:, 0]] = pairs[:, 1]
    for _ in range(len(pairs).bit_length()):
        root = root[root]
    compact(root)
    return root


@kernel
def _best_partners(
    rows: Rows,
    total: float,
    crumb: float,
    family: np.ndarray,
    linkage: int,
    partner: np.ndarray,
    gain: np.ndarray,
) -> None:
    """Find each group's best neighbour. For a group with none it is its family's largest."""
    volume, mean = rows.degree, total / len(partner)
    largest = np.full(family.max() + 1, -1)
    for a in range(len(volume)):
        if largest[family[a]] < 0 or volume[a] > volume[largest[family[a]]]:
            largest[family[a]] = a
    for a in range(len(volume)):
        start, end = np.int64(rows.starts[a]), np.int64(rows.ends[a])
        for e in range(start, max(end, start + 1)):
            b, w = largest[family[a]], 0.0
            if e < end:
                b, w = rows.heads[e], rows.weights[e] if len(rows.weights) else 1.0
            if a == b:
                continue
            if not volume[a]:
                score = np.inf
            elif not w and volume[a] < crumb:
                score = 1e200 / volume[a]
            elif linkage == Linkage.CONDUCTANCE:
                score = (w + PADDING * mean) * (1 / volume[a] + 1 / volume[b])
            elif linkage == Linkage.DENSITY:
                score = (w + PADDING * mean) / (volume[a] * volume[b])
            else:
                score = w - volume[a] * volume[b] / total
            if score > gain[a]:
                partner[a], gain[a] = b, score


@kernel
def _choose(
    best: np.ndarray, partner: np.ndarray, volume: np.ndarray, level: np.ndarray, pairs: np.ndarray
) -> int:
    """Fill `pairs` with merges that form no chain, and point `level` at the groups that stay."""
    busy = np.zeros(len(level), np.bool_)
    made = 0
    for a in best:
        b = np.int64(partner[a])
        if volume[a] > volume[b]:
            a, b = b, a
        if made < len(pairs) and a != b and not busy[a] and level[b] == b:
            pairs[made, 0], pairs[made, 1], level[a] = a, b, b
            busy[a] = busy[b] = True
            made += 1
    return made
