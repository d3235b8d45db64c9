"""Merge groups pair by pair, to reach any number of them."""

from math import log
from typing import Any

import numpy as np

from ..runtime import U, inline, kernel
from .groups import quotient
from .network import Network, Rows, compact, singletons, weight_of


def merges(groups: Network, k: int, family: np.ndarray | None = None) -> np.ndarray:
    """Return pairs (a, b), a joining b, that take `groups` down to `k` at the least loss.

    If no edge runs between two `family` labels, no merge does. While there are many groups too
    many, a share of them merges in one pass.
    """
    names = np.arange(groups.size)
    family = np.zeros(groups.size, np.uint32) if family is None else family
    done = [np.empty((0, 2), np.intp)]
    while (count := groups.size) > k:
        volume = groups.volume
        inside = groups.inside[:, 0] - groups.inside[:, 1:].sum(axis=1)
        largest = np.zeros(int(family.max()) + 1, np.uint32)
        by_volume = volume.argsort(kind="stable")
        largest[family[by_volume]] = by_volume
        partner, gain = largest[family], np.full(count, -np.inf)
        _best_partners(groups.rows, volume, inside, volume.sum(), partner, gain)
        level = singletons(count)
        pairs = np.empty((1 + (count - k) // 4, 2), np.intp)
        best = np.argsort(-gain, kind="stable")[: 2 * len(pairs)]
        made = _choose(best, partner, volume, level, np.zeros(count, bool), pairs)
        done.append(names[pairs[:made]])
        survivors = level == singletons(count)
        names, family = names[survivors], family[survivors]
        groups = quotient(groups, level, compact(level))
    return np.concatenate(done)


def labels_after(pairs: np.ndarray, count: int) -> np.ndarray:
    """Return the label of each of `count` groups, after the merges in `pairs`."""
    root = singletons(count)
    root[pairs[:, 0]] = pairs[:, 1]
    for _ in range(len(pairs).bit_length()):
        root = root[root]
    compact(root)
    return root


@inline
def _worth(inside: Any, volume: Any, total: Any) -> Any:
    """Return twice the log-likelihood that a group gains over chance by a density of its own."""
    chance = volume * volume / total
    if inside <= chance or chance <= 0:
        return inside - chance if inside < 0 else 0.0
    return inside * log(inside / chance) - inside + chance


@kernel
def _best_partners(
    rows: Rows,
    volume: np.ndarray,
    inside: np.ndarray,
    total: float,
    partner: np.ndarray,
    gain: np.ndarray,
) -> None:
    """Find each group's best neighbour. A group with none keeps the `partner` that it has."""
    for a in range(len(volume)):
        own = _worth(inside[a], volume[a], total)
        start, end = U(rows.starts[a]), U(rows.ends[a])
        for e in range(start, max(end, start + U(1))):
            b = rows.heads[e] if e < end else partner[a]
            w = weight_of(rows, e) if e < end else 0.0
            union = _worth(inside[a] + inside[b] + 2 * w, volume[a] + volume[b], total)
            score = union - own - _worth(inside[b], volume[b], total)
            if a != b and score > gain[a]:
                partner[a], gain[a] = b, score


@kernel
def _choose(
    best: np.ndarray,
    partner: np.ndarray,
    volume: np.ndarray,
    level: np.ndarray,
    busy: np.ndarray,
    pairs: np.ndarray,
) -> int:
    """Fill `pairs` with merges that form no chain, and point `level` at the groups that stay."""
    made = 0
    for t in range(len(best)):
        a, b = best[t], np.int64(partner[best[t]])
        if volume[a] > volume[b]:
            a, b = b, a
        if made < len(pairs) and a != b and not busy[a] and level[b] == b:
            pairs[made, 0], pairs[made, 1] = a, b
            level[a] = b
            busy[a] = busy[b] = True
            made += 1
    return made
