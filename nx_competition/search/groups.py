"""What a partition makes of a network: its quotient, its interior and its connected pieces."""

from typing import Any, NamedTuple

import numpy as np

from ..runtime import U, inline, kernel, prefetch
from ..threads import PARTS, next_task, parts_for, run_steps, share_of
from .network import Network, Rows, add_up, compact, fetch_neighbors, fetch_row
from .tally import Tally, add_heard, new_tally, take


class Members(NamedTuple):
    """Group g's nodes are `order[bounds[g]:bounds[g + 1]]`. Task t has groups from `cuts[t]` on."""

    order: np.ndarray
    places: np.ndarray  # Where each node is in `order`.
    bounds: np.ndarray
    arcs: np.ndarray  # The number of arcs of the groups before each.
    cuts: np.ndarray


def sort_by_group(net: Network, labels: np.ndarray, count: int) -> Members:
    order = np.zeros(net.size + 16, np.uint32)  # The spare places are read, but not used.
    bounds, arcs = np.zeros((2, count + 2), np.uint32)
    cuts = np.zeros(parts_for(net.arcs, 4) + 1, np.int64)
    groups = Members(order, np.empty(net.size, np.uint32), bounds, arcs, cuts)
    _counting_sort(net.rows, labels, groups)
    return groups


@kernel
def _counting_sort(rows: Rows, labels: np.ndarray, groups: Members) -> None:
    order, places, bounds, arcs, cuts = groups
    count, parts = len(bounds) - 2, len(cuts) - 1
    for i in range(len(labels)):
        arcs[labels[i] + 1] += rows.ends[i] - rows.starts[i]
        bounds[labels[i] + 2] += 1
    for g in range(count):
        arcs[g + 1] += arcs[g]
        bounds[g + 2] += bounds[g + 1]
    for i in range(len(labels)):
        places[i] = bounds[labels[i] + 1]
        order[places[i]] = i
        bounds[labels[i] + 1] += 1
    for g in range(count):
        cuts[1 + np.int64(arcs[g]) * parts // (np.int64(arcs[count]) + 1)] = g + 1
    for part in range(parts):
        cuts[part + 1] = max(cuts[part + 1], cuts[part])


@inline
def fetch_member(rows: Rows, order: np.ndarray, p: Any, labels: np.ndarray) -> None:
    """Ask early for what the next members need, as they lie all over memory."""
    prefetch(rows.starts, order[p + U(12)])
    prefetch(rows.ends, order[p + U(12)])
    fetch_row(rows, order[p + U(6)])
    fetch_neighbors(rows, order[p + U(2)], labels, 1)


def quotient(net: Network, labels: np.ndarray, count: int) -> Network:
    """Return the network with one node for each group. Arcs of opposite signs stay apart."""
    groups = sort_by_group(net, labels, count)
    room = np.minimum(groups.arcs[1:-1] - groups.arcs[:-2], count * len(net.total))
    ends = room.cumsum(dtype=np.uint32)
    rows = Rows(ends - room, ends, np.empty(ends[-1], np.uint32), np.empty(ends[-1], np.float32))
    sums, longest = summed(net, labels, count), int(room.max())
    arguments = net.rows, labels, groups, rows, sums.inside
    parts, tally = len(groups.cuts) - 1, (max(longest, net.longest, 512), count * len(net.total))
    run_steps(_fill_quotient, 1, parts, net.arcs, arguments, lambda: (new_tally(*tally),))
    return sums._replace(rows=rows, arcs=int((rows.ends - rows.starts).sum()), longest=longest)


def summed(net: Network, labels: np.ndarray, count: int) -> Network:
    """Return the quotient as it would be if `net` had no arcs."""
    sums = net._replace(
        members=add_up(labels, net.members, count),
        inside=add_up(labels, net.inside, count),
        mass=add_up(labels, net.mass, count),
        unpaired=add_up(labels, net.unpaired, count),
    )
    return without_arcs(sums)


def without_arcs(net: Network) -> Network:
    nothing = np.zeros(net.size, np.uint32)
    rows = Rows(nothing, nothing, nothing[:0], np.empty(0, np.float32))
    return net._replace(rows=rows, arcs=0, longest=0)


@inline
def _list_outside(
    rows: Rows, labels: np.ndarray, i: Any, signed: Any, tally: Tally, count: Any
) -> tuple[Any, Any]:
    """Add node i's arcs to the list, but for the positive ones in its group. Return their weight.

    If the graph is `signed`, the lowest bit of what is heard marks a negative arc.
    """
    start, end, own = U(rows.starts[i]), U(rows.ends[i]), np.uint32(labels[i] << signed)
    if not len(rows.weights):
        before = count
        for e in range(start, end):
            tally.heard[count] = key = labels[rows.heads[e]]
            count += U(key != own)
        return count, np.float32(end - start - (count - before))
    within = np.float32(0)
    for e in range(start, end):
        tally.amounts[count] = w = rows.weights[e]
        tally.heard[count] = key = np.uint32(labels[rows.heads[e]] << signed | np.uint32(w < 0))
        count += U(key != own)
        within += w if key == own else np.float32(0)
    return count, within


@kernel
def _fill_quotient(
    board: np.ndarray,
    rows: Rows,
    labels: np.ndarray,
    groups: Members,
    out: Rows,
    inside: np.ndarray,
    tally: Tally,
) -> None:
    """Write each task's rows back to back, from where the room for its first row begins."""
    signed = np.uint32(inside.shape[1] - 1)
    taken = 0
    while True:
        step, part = next_task(board, taken)
        if step < 0:
            return
        taken += 1
        if part == board[PARTS] or groups.cuts[part] == groups.cuts[part + 1]:
            continue
        position = U(out.starts[groups.cuts[part]])
        for g in range(groups.cuts[part], groups.cuts[part + 1]):
            room, used, count = out.ends[g] - out.starts[g], U(0), U(0)
            for p in range(U(groups.bounds[g]), U(groups.bounds[g + 1])):
                fetch_member(rows, groups.order, p, labels)
                i = groups.order[p]
                if count + U(rows.ends[i] - rows.starts[i]) >= len(tally.heard):
                    used, count = add_heard(tally, count, used, room), U(0)
                count, within = _list_outside(rows, labels, i, signed, tally, count)
                inside[g, 0] += within
            used = add_heard(tally, count, used, room)
            out.starts[g] = position
            for entry in range(used):
                key, amount = take(tally, entry)
                if key >> signed == g:
                    inside[g, 1] -= amount
                else:
                    out.heads[position] = key >> signed
                    out.weights[position] = amount
                    position += U(1)
            out.ends[g] = position


def interior(net: Network, labels: np.ndarray) -> Network:
    """Return `net` without the edges between groups. Nodes keep their masses."""
    rows = Rows(*map(np.empty_like, net.rows))
    run_steps(_fill_interior, 1, parts_for(net.arcs, 4), net.arcs, (net.rows, labels, rows))
    return net._replace(rows=rows, arcs=int((rows.ends - rows.starts).sum()))


@kernel
def _fill_interior(board: np.ndarray, rows: Rows, labels: np.ndarray, out: Rows) -> None:
    taken = 0
    while True:
        step, part = next_task(board, taken)
        if step < 0:
            return
        taken += 1
        first, last = share_of(board, part, len(labels))
        position = U(rows.starts[first]) if first < last else U(0)
        for i in range(first, last):
            fetch_neighbors(rows, min(i + 2, last - 1), labels, 1)
            out.starts[i] = position
            for e in range(U(rows.starts[i]), U(rows.ends[i])):
                out.heads[position] = j = rows.heads[e]
                if len(rows.weights):
                    out.weights[position] = rows.weights[e]
                position += U(labels[j] == labels[i])
            out.ends[i] = position


def pieces(net: Network, labels: np.ndarray) -> np.ndarray:
    """Return labels for the connected parts of each group."""
    groups = sort_by_group(net, labels, int(labels.max(initial=0)) + 1)
    roots = np.full(net.size, net.size, np.uint32)
    arguments = net.rows, labels, groups, np.empty(net.size, np.uint32), roots
    run_steps(_find_pieces, 1, len(groups.cuts) - 1, net.arcs, arguments)
    compact(roots)
    return roots


@kernel
def _find_pieces(
    board: np.ndarray,
    rows: Rows,
    labels: np.ndarray,
    groups: Members,
    queue: np.ndarray,
    roots: np.ndarray,
) -> None:
    """Search each group breadth first, and stop as soon as all its nodes have been seen."""
    unseen = np.uint32(len(labels))
    taken = 0
    while True:
        step, part = next_task(board, taken)
        if step < 0:
            return
        taken += 1
        if part == board[PARTS]:
            continue
        for g in range(groups.cuts[part], groups.cuts[part + 1]):
            head = tail = U(groups.bounds[g])
            end = U(groups.bounds[g + 1])
            for p in range(U(groups.bounds[g]), end):
                root = groups.order[p]
                if roots[root] != unseen:
                    continue
                roots[root] = queue[tail] = root
                tail += U(1)
                while head < tail < end:
                    i = queue[head]
                    head += U(1)
                    fetch_row(rows, queue[min(head + U(2), tail - U(1))])
                    for e in range(U(rows.starts[i]), U(rows.ends[i])):
                        j = rows.heads[e]
                        new = labels[j] == g and roots[j] == unseen
                        if new:
                            roots[j] = root
                            queue[tail] = j
                            tail += U(1)
