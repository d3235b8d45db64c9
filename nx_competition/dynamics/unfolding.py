"""From flows to owners: the unfoldings of E eq. 1, and the densities of E eq. 6."""

import numpy as np
import scipy.sparse as sp

from ..graph import CompetitionGraph
from ..runtime import compiled, kernel

TIE = 1e-9  # amounts closer than this, relatively, differ only by rounding
WORK_PER_CALL = 10**7  # edges that a kernel reads before Python can notice Ctrl-C
BATCH = 64  # searches that run at once, each in one bit of a word


def strongest(amounts: np.ndarray) -> tuple[np.ndarray, float]:
    """Return each row's arg max (the first in a tie, -1 if all are 0), and the mean lead.

    A row's lead is 1 less the ratio of its mean to its maximum: 0 when classes are level.
    """
    owners = np.empty(len(amounts), np.int64)
    rows = max(10 * WORK_PER_CALL // amounts.shape[1], 1)
    lead = sum(
        _fill_strongest(amounts[first : first + rows], owners[first : first + rows])
        for first in range(0, len(amounts), rows)
    )
    return owners, lead / max(int(np.count_nonzero(owners >= 0)), 1)


@kernel
def _fill_strongest(amounts: np.ndarray, owners: np.ndarray) -> float:
    classes, lead = amounts.shape[1], 0.0
    for row in range(len(amounts)):
        most = total = 0.0
        owner = -1
        for c in range(classes):
            amount = amounts[row, c]
            total += amount
            owner = c if amount > most * (1 + TIE) else owner
            most = max(most, amount)
        owners[row] = owner
        if most > 0:
            lead += 1 - total / (classes * most)
    return lead


def density_membership(
    graph: CompetitionGraph, edge_labels: np.ndarray, classes: int, order: int
) -> np.ndarray:
    """Return S of E eq. 6, (nodes x classes). A node with no owned edge has a row of zeros.

    A neighbourhood's edges are those of the unfolding with both ends within `order` hops in it.
    """
    u, v, _ = graph.edge_arrays()
    owned = edge_labels >= 0
    u, v, owner = u[owned], v[owned], edge_labels[owned]
    # Lay the unfoldings side by side as one graph, with a vertex for each (class, node) in use.
    present = np.zeros((classes, len(graph)), bool)
    present[owner, u] = present[owner, v] = True
    vertex = np.cumsum(present).reshape(present.shape) - 1
    vertex_class, vertex_node = np.nonzero(present)
    # A node that lies in a single unfolding belongs to it wholly, whatever the count.
    shared = np.flatnonzero(present.sum(axis=0)[vertex_node] > 1)
    counts = np.ones(len(vertex_node))
    counts[shared] = _edges_within(vertex[owner, u], vertex[owner, v], len(counts), shared, order)
    membership = np.zeros((len(graph), classes))
    membership[vertex_node, vertex_class] = counts / np.bincount(vertex_node, counts)[vertex_node]
    return membership


def _edges_within(
    a: np.ndarray, b: np.ndarray, size: int, sources: np.ndarray, order: int
) -> np.ndarray:
    """Count, for each source, the edges (a, b) that have both ends within `order` hops of it."""
    degree = np.bincount(a, minlength=size) + np.bincount(b, minlength=size)
    # Each edge is counted from its end of lower degree, so a hub on the rim costs nothing.
    flip = degree[a] > degree[b]
    ends = np.where(flip, b, a).astype(np.int32), np.where(flip, a, b).astype(np.int32)
    upward = sp.csr_array((np.ones(len(a), bool), ends), shape=(size, size))
    both = upward + upward.T
    rows = both.indptr, both.indices, upward.indptr, upward.indices
    masks, lists = np.zeros((3, size), np.uint64), np.empty((3, size), np.int32)
    counts, done = np.zeros(len(sources), np.int64), 0
    while done < len(sources):
        done += _count_batches(rows, sources[done:], min(order, size), masks, lists, counts[done:])
    return counts


@compiled(inline="always")
def _tally(planes: np.ndarray, mask: np.uint64) -> None:
    """Add 1 to the counter of each bit of `mask`. ``planes[p]`` holds bit p of all counters."""
    p = 0
    while mask:
        planes[p], mask = planes[p] ^ mask, planes[p] & mask
        p += 1


@kernel
def _count_batches(
    rows: tuple[np.ndarray, ...],
    sources: np.ndarray,
    order: int,
    masks: np.ndarray,
    lists: np.ndarray,
    counts: np.ndarray,
) -> int:
    """Fill `counts` for some leading `sources` by breadth-first search, and return how many.

    Bit s of ``seen[i]`` says that source s of the batch has reached i. `masks` is left all 0.
    """
    indptr, indices, up_indptr, up_indices = rows
    seen, sending, arriving = masks[0], masks[1], masks[2]
    ball, rim, next_rim = lists[0], lists[1], lists[2]
    one, planes = np.uint64(1), np.zeros(32, np.uint64)
    done = work = 0
    while done < len(sources) and work < WORK_PER_CALL:
        batch = ball_size = rim_size = min(BATCH, len(sources) - done)
        for s in range(batch):
            ball[s] = rim[s] = i = sources[done + s]
            seen[i] = sending[i] = one << np.uint64(s)
        for _ in range(order):
            found = 0
            for i in rim[:rim_size]:
                work += indptr[i + 1] - indptr[i]
                for e in range(indptr[i], indptr[i + 1]):
                    j = indices[e]
                    news = sending[i] & ~seen[j]
                    if news:
                        if not seen[j]:
                            ball[ball_size] = j
                            ball_size += 1
                        if not arriving[j]:
                            next_rim[found] = j
                            found += 1
                        seen[j] |= news
                        arriving[j] |= news
                sending[i] = 0
            rim, next_rim, rim_size = next_rim, rim, found
            sending, arriving = arriving, sending
            if not found:
                break
        planes[:] = 0
        for i in ball[:ball_size]:
            work += up_indptr[i + 1] - up_indptr[i]
            for e in range(up_indptr[i], up_indptr[i + 1]):
                _tally(planes, seen[i] & seen[up_indices[e]])
        for i in ball[:ball_size]:
            seen[i] = sending[i] = 0
        for p in range(len(planes)):
            for s in range(batch if planes[p] else 0):
                counts[done + s] += np.int64(planes[p] >> np.uint64(s) & one) << p
        done += batch
    return done
