"""From flows to owners: the unfoldings of E eq. 1, and the densities of E eq. 6."""

import numpy as np
import scipy.sparse as sp

from ..graph import CompetitionGraph
from ..runtime import allocating_kernel

TIE = 1e-9  # amounts closer than this, relatively, differ only by rounding
WORK_PER_CALL = 10**7  # edges that a kernel reads before Python can notice Ctrl-C
SEARCHES_AT_ONCE = 64  # searches that run at once, each in one bit of a word
BYTE = 255  # the most that a byte can count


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


@allocating_kernel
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
    rows = tuple(x.astype(np.uint32) for m in (both, upward) for x in (m.indptr, m.indices))
    masks, lists = np.zeros((3, size), np.uint64), np.empty((3, size + 1), np.uint32)
    counts, done = np.zeros(len(sources), np.int64), 0
    while done < len(sources):
        done += _count_batches(rows, sources[done:], min(order, size), masks, lists, counts[done:])
    return counts


@allocating_kernel
def _count_batches(
    rows: tuple[np.ndarray, ...],
    sources: np.ndarray,
    order: int,
    masks: np.ndarray,
    lists: np.ndarray,
    counts: np.ndarray,
) -> int:
    """Fill `counts` for some leading `sources`, and return how many. `masks` is left all 0."""
    seen, ball = masks[0], lists[0]
    done = work = 0
    while done < len(sources) and work < WORK_PER_CALL:
        batch = slice(done, min(done + SEARCHES_AT_ONCE, len(sources)))
        size, read = _search(rows[0], rows[1], sources[batch], order, masks, lists)
        if size > len(seen) // 16:  # then memory is best read in order
            size = 0
            for i in range(len(seen)):
                ball[size] = i
                size += seen[i] != 0
        work += read + _count_inside(rows[2], rows[3], ball[:size], seen, counts[batch])
        for i in ball[:size]:
            seen[i] = 0
        done = batch.stop
    return done


@allocating_kernel
def _search(
    indptr: np.ndarray,
    indices: np.ndarray,
    sources: np.ndarray,
    order: int,
    masks: np.ndarray,
    lists: np.ndarray,
) -> tuple[int, int]:
    """Search `order` hops from all `sources` at once. Return the vertices found and edges read.

    Bit s of ``seen[i]`` is set if source s reaches i, and `ball` lists those i. A list grows by
    writing past its end and then counting that entry or not, so there is no branch to mispredict.
    """
    seen, sending, arriving = masks[0], masks[1], masks[2]
    ball, rim, touched = lists[0], lists[1], lists[2]
    for s, i in enumerate(sources):
        ball[s] = rim[s] = i
        seen[i] = sending[i] = np.uint64(1) << np.uint64(s)
    ball_size = rim_size = read = len(sources)
    for _ in range(order):
        touches = 0
        for i in rim[:rim_size]:
            read += indptr[i + 1] - indptr[i]
            mask = sending[i]
            for e in range(indptr[i], indptr[i + 1]):
                touched[touches] = j = indices[e]
                touches += arriving[j] == 0
                arriving[j] |= mask
        rim_size = 0
        for j in touched[:touches]:
            ball[ball_size] = rim[rim_size] = j
            sending[j], arriving[j] = arriving[j] & ~seen[j], 0
            ball_size += seen[j] == 0
            rim_size += sending[j] != 0
            seen[j] |= sending[j]
        if not rim_size:
            break
    return ball_size, read


@allocating_kernel
def _count_inside(
    indptr: np.ndarray, indices: np.ndarray, ball: np.ndarray, seen: np.ndarray, counts: np.ndarray
) -> int:
    """Add to ``counts[s]`` the edges with bit s seen at both ends. Return how many were read."""
    both, waiting, read = np.empty(BYTE, np.uint64), 0, 0
    for i in ball:
        read += indptr[i + 1] - indptr[i]
        for e in range(indptr[i], indptr[i + 1]):
            both[waiting] = mask = seen[i] & seen[indices[e]]
            waiting += mask != 0
            if waiting == BYTE:
                _add_bits(both, counts)
                waiting = 0
    _add_bits(both[:waiting], counts)
    return read


@allocating_kernel
def _add_bits(words: np.ndarray, counts: np.ndarray) -> None:
    """Add to ``counts[s]`` how many `words` have bit s, summing one bit of each byte at a time."""
    for bit in range(8):
        sums = np.uint64(0)
        for w in range(len(words)):
            sums += words[w] >> np.uint64(bit) & np.uint64(0x0101010101010101)
        for s in range(bit, len(counts), 8):
            counts[s] += np.int64(sums >> np.uint64(s - bit) & np.uint64(BYTE))
