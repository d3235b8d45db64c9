"""Hold every community between `min_size` and `max_size` nodes."""

from heapq import heapify, heappop, heappush

import numpy as np
import scipy.sparse as sp

from ..search.diffusion import diffuse
from ..search.groups import pieces, quotient
from ..search.network import Network, compact, to_matrix
from .plan import Plan


def within_sizes(net: Network, labels: np.ndarray, plan: Plan, seed: int) -> np.ndarray:
    """Split large groups, merge small ones, and then move nodes until all sizes are allowed.

    Without k, no community spans two components, and one below `min_size` stays whole.
    """
    if not net.size:
        return labels
    least, most = plan.min_size or 1, plan.max_size or net.size
    pools = np.zeros_like(labels)
    if plan.k is None:
        pools = pieces(net, pools)
        _check_components(np.bincount(pools), least, most)
        labels = _split_large(net, labels, most, seed)
        labels = _merge_small(net, labels, pools, least, most)
    return _balance(to_matrix(net), labels.astype(np.intp), pools, least, most).astype(np.uint32)


def _check_components(sizes: np.ndarray, least: int, most: int) -> None:
    stuck = sizes[(sizes >= least) & (-(-sizes // most) > sizes // least)]
    if len(stuck):
        raise ValueError(
            f"A connected part of the graph has {stuck[0]:,} nodes, which cannot be divided into "
            f"communities of min_size={least} to max_size={most} nodes. Widen the range."
        )


def _split_large(net: Network, labels: np.ndarray, most: int, seed: int) -> np.ndarray:
    """Halve each group of over `most` nodes at its weakest cut, until none is left."""
    while (large := (sizes := np.bincount(labels)) > most).any():
        seed += 1
        sides = diffuse(net, labels, len(sizes), seed).sides
        upper = np.bincount(labels, sides)
        # Where diffusion singles out a few nodes, as in a star, any even cut is as good.
        lopsided = np.minimum(upper, sizes - upper) < sizes / 10
        order = np.argsort(labels, kind="stable")
        rank = np.empty(len(labels), np.intp)
        rank[order] = np.arange(len(labels)) - (np.cumsum(sizes) - sizes)[labels[order]]
        sides = np.where(lopsided[labels], 2 * rank < sizes[labels], sides)
        labels = 2 * labels + (sides & large[labels])
        compact(labels)
    return labels if net.signed else pieces(net, labels)


def _merge_small(
    net: Network, labels: np.ndarray, pools: np.ndarray, least: int, most: int
) -> np.ndarray:
    """Join each small group, smallest first, to the neighbour that it is tied to most.

    A union may exceed `most` only if the component has too many groups to fill them all.
    """
    sizes = np.bincount(labels)
    groups = quotient(net, labels, len(sizes))
    volume, rows = groups.volume, to_matrix(groups).tolil()
    around = [dict(zip(*row, strict=True)) for row in zip(rows.rows, rows.data, strict=True)]
    pool = np.empty(len(sizes), np.intp)
    pool[labels] = pools
    spare = np.bincount(pool) - np.bincount(pools) // least
    root, total = np.arange(len(sizes), dtype=np.uint32), volume.sum()
    queue = [(size, a) for a, size in enumerate(sizes.tolist()) if size < least]
    heapify(queue)
    while queue:
        size, a = heappop(queue)
        if size != sizes[a]:
            continue
        options = [b for b in around[a] if size + sizes[b] <= most]
        options = options or list(around[a] if spare[pool[a]] > 0 else ())
        if not options:
            continue
        b = max(options, key=lambda b: around[a][b] - volume[a] * volume[b] / total)
        for c, weight in around[a].items():
            del around[c][a]
            if c != b:
                around[b][c] = around[c][b] = around[b].get(c, 0) + weight
        root[a], sizes[a] = b, 0
        sizes[b] += size
        volume[b] += volume[a]
        spare[pool[a]] -= 1
        if sizes[b] < least:
            heappush(queue, (int(sizes[b]), b))
    for _ in range(len(root).bit_length()):
        root = root[root]
    compact(root)
    return root[labels]


def _balance(
    matrix: sp.csr_array, labels: np.ndarray, pools: np.ndarray, least: int, most: int
) -> np.ndarray:
    """Move nodes out of groups that are too large and into those that are too small.

    Nodes that lose least go first, across edges while that is possible.
    """
    sizes, n = np.bincount(labels), len(labels)
    pool = np.empty(len(sizes), np.intp)
    pool[labels] = pools
    floor = np.minimum(least, np.bincount(pools))[pool]

    def helps(a: np.ndarray | int, b: np.ndarray | int) -> np.ndarray:
        relieves = (sizes[a] > most) & (sizes[b] < most)
        return relieves | ((sizes[a] > floor[a]) & (sizes[b] < floor[b]))

    def move(nodes: np.ndarray, targets: np.ndarray) -> None:
        for i, b in zip(nodes.tolist(), targets.tolist(), strict=True):
            if helps(labels[i], b):
                sizes[labels[i]] -= 1
                sizes[b] += 1
                labels[i] = b

    while (wrong := np.flatnonzero((sizes > most) | (sizes < floor))).size:
        ties = (matrix @ sp.csr_array((np.ones(n), labels, np.arange(n + 1)))).tocoo()
        own = np.bincount(ties.row, ties.data * (ties.col == labels[ties.row]), n)
        useful = np.flatnonzero(helps(labels[ties.row], ties.col) & (ties.data > 0))
        useful = useful[np.argsort(own[ties.row[useful]] - ties.data[useful], kind="stable")]
        move(ties.row[useful], ties.col[useful])
        for c in wrong if not len(useful) else ():
            loosest = np.flatnonzero(pools == pool[c])
            loosest = loosest[np.argsort(own[loosest], kind="stable")]
            if sizes[c] < floor[c]:
                donors = loosest[helps(labels[loosest], c)]
                move(donors[: 2 * least], np.full(len(donors[: 2 * least]), c))
            elif sizes[c] > most:
                room = np.repeat(np.arange(len(sizes)), (pool == pool[c]) * (most - sizes).clip(0))
                leaving = loosest[labels[loosest] == c][: sizes[c] - most]
                move(leaving, room[: len(leaving)])
    return labels
