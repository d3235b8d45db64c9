"""Merge groups pair by pair, to reach any number of them."""

from math import log
from typing import Any, NamedTuple

import numpy as np

from ..runtime import U, inline, kernel
from .groups import quotient
from .network import Network, Rows, compact, singletons, weight_of

ONE_BY_ONE = 32  # With more groups than this, an eighth of those to spare merge in one pass.


class Merges(NamedTuple):
    """Group `pairs[t, 0]` joins `pairs[t, 1]` at step t, and `scores[t]` says how well they fit."""

    pairs: np.ndarray
    scores: np.ndarray


def merges(
    groups: Network, k: int, family: np.ndarray | None = None, widths: np.ndarray | None = None
) -> Merges:
    """Return the merges that take `groups` down to `k`, at the least loss of likelihood.

    If no edge runs between two `family` labels, no merge does. With `widths`, the weight across
    each group's weakest cut, the score is instead a border's weight over its narrower side's width.
    """
    names = np.arange(groups.size)
    family = np.zeros(groups.size, np.uint32) if family is None else family
    widths = np.empty(0) if widths is None else widths.astype(float)
    done = [Merges(np.empty((0, 2), np.intp), np.empty(0))]
    while (count := groups.size) > k:
        volume = groups.volume
        inside = groups.inside[:, 0] - groups.inside[:, 1:].sum(axis=1)
        largest = np.zeros(int(family.max()) + 1, np.uint32)
        by_volume = volume.argsort(kind="stable")
        largest[family[by_volume]] = by_volume
        partner, score = largest[family], np.full(count, -np.inf)
        _best_partners(groups.rows, volume, inside, widths, volume.sum(), partner, score)

        level = singletons(count)
        batch = 1 + (count - k) // 8 if count > ONE_BY_ONE else 1
        pairs, scores = np.empty((batch, 2), np.intp), np.empty(batch)
        best = np.argsort(-score, kind="stable")[: 2 * batch]
        made = _choose(best, partner, score, volume, level, np.zeros(count, bool), pairs, scores)
        done.append(Merges(names[pairs[:made]], scores[:made]))

        survivors = level == singletons(count)
        if len(widths):  # A union is as wide as its widest part, or as the border inside it.
            first, second = widths[pairs[:made].T]
            widest = np.maximum(first, scores[:made] * np.minimum(first, second))
            np.maximum.at(widths, pairs[:made, 1], widest)
            widths = widths[survivors]
        names, family = names[survivors], family[survivors]
        groups = quotient(groups, level, compact(level))
    return Merges(*map(np.concatenate, zip(*done, strict=True)))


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
    widths: np.ndarray,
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
            if len(widths):
                score = w / min(widths[a], widths[b])
            else:
                union = _worth(inside[a] + inside[b] + 2 * w, volume[a] + volume[b], total)
                score = union - own - _worth(inside[b], volume[b], total)
            if a != b and score > gain[a]:
                partner[a], gain[a] = b, score


@kernel
def _choose(
    best: np.ndarray,
    partner: np.ndarray,
    score: np.ndarray,
    volume: np.ndarray,
    level: np.ndarray,
    busy: np.ndarray,
    pairs: np.ndarray,
    scores: np.ndarray,
) -> int:
    """Fill `pairs` with merges that form no chain, and point `level` at the groups that stay."""
    made = 0
    for t in range(len(best)):
        a, b = best[t], np.int64(partner[best[t]])
        if volume[a] > volume[b]:
            a, b = b, a
        if made < len(pairs) and a != b and not busy[a] and level[b] == b:
            pairs[made, 0], pairs[made, 1] = a, b
            scores[made] = score[best[t]]
            level[a] = b
            busy[a] = busy[b] = True
            made += 1
    return made
