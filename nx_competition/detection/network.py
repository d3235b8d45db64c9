"""The working form of a graph, and the graphs that a partition derives from it.

Labels here are uint32 arrays, numbered from 0 without gaps unless a docstring says otherwise.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..runtime import in_threads, kernel, prefetch

THREADED_ARCS = 60_000  # below this, waking a thread costs more than it saves
CHUNK_ARCS = 4_000_000  # about the most that one kernel call reads, so that Ctrl-C gets through
CACHED = 50_000  # nodes or classes, above which it pays to fetch memory ahead of its use
U = np.uint64  # Numba checks signed indices for wrap-around, which slows the inner loops


class Rows(NamedTuple):
    """Node i's arcs are `starts[i]` to `ends[i]`. Gaps let two threads write rows at once."""

    starts: np.ndarray  # uint32
    ends: np.ndarray  # uint32
    heads: np.ndarray  # uint32
    weights: np.ndarray  # float32; empty if all are 1
    degree: np.ndarray  # float64: d, or a group's volume, whichever arcs are listed


class Network(NamedTuple):
    """A graph whose nodes may each stand for a group of the user's nodes."""

    rows: Rows
    size: int
    arcs: int
    inside: np.ndarray  # weight of the arcs within each node, both directions
    members: np.ndarray  # number of the user's nodes in each node
    total: float  # 2m, the sum of degrees
    unit: float  # what a weight of 1 is worth as evidence, in edges of a sparse random graph


def singletons(net: Network) -> np.ndarray:
    """Return labels that put each node alone."""
    return np.arange(net.size, dtype=np.uint32)


def spans(starts: np.ndarray, arcs: int) -> list[list[tuple[int, int]]]:
    """Cut rows into two halves, equal in arcs, and list the steps that work through both.

    The cut depends on the graph alone, never on the machine, and so do the answers.
    """
    steps = 1 + arcs // (2 * CHUNK_ARCS)
    marks = np.array([s * int(starts[-1]) // (2 * steps) for s in range(2 * steps)], starts.dtype)
    cuts = [0, *starts.searchsorted(marks[1:]).tolist(), len(starts)]
    return [[(cuts[s], cuts[s + 1]), (cuts[steps + s], cuts[steps + s + 1])] for s in range(steps)]


def over_rows(starts: np.ndarray, arcs: int, function: Callable[..., int], *arguments: Any) -> int:
    """Call ``function(first, stop, *arguments)`` over all rows, and add up what it returns."""
    if arcs < THREADED_ARCS:
        return function(0, len(starts), *arguments)
    return sum(
        sum(in_threads(lambda span: function(*span, *arguments), step))
        for step in spans(starts, arcs)
    )


@kernel
def compact(labels: np.ndarray) -> int:
    """Close the gaps in `labels`, which are below their count, in place. Count the groups."""
    number = np.zeros(len(labels), np.uint32)
    groups = 0
    for i in range(len(labels)):
        groups += number[labels[i]] == 0
        number[labels[i]] = number[labels[i]] or groups
        labels[i] = number[labels[i]] - 1
    return groups


def quotient(net: Network, labels: np.ndarray, groups: int) -> Network:
    """Return the graph with one node for each group."""
    degree, members, inside = np.zeros(groups), np.zeros(groups), np.zeros(groups)
    plan, order = np.zeros((3, groups + 2), np.uint32), np.empty(net.size, np.uint32)
    room = _plan_quotient(net.rows, net.members, labels, degree, members, plan, order)
    rows = Rows(
        plan[0, :groups],
        np.empty(groups, np.uint32),
        np.empty(room, np.uint32),
        np.empty(room, np.float32),
        degree,
    )
    arguments = net.rows, net.inside, labels, plan[2], order, rows, inside
    arcs = over_rows(plan[1, :groups], net.arcs, _fill_quotient, *arguments)
    return Network(rows, groups, arcs, inside, members, net.total, net.unit)


@kernel
def _plan_quotient(
    rows: Rows,
    sizes: np.ndarray,
    labels: np.ndarray,
    degree: np.ndarray,
    members: np.ndarray,
    plan: np.ndarray,
    order: np.ndarray,
) -> int:
    """Sort nodes by group into `order`, and return the room that the groups' rows may need.

    `plan` receives three running totals by group: of that room, of arcs to read, and of nodes.
    """
    groups, room, work, bounds = len(degree), plan[0], plan[1], plan[2]
    for i in range(len(labels)):
        g = labels[i]
        degree[g] += rows.degree[i]
        members[g] += sizes[i]
        work[g + 1] += rows.ends[i] - rows.starts[i]
        bounds[g + 2] += 1
    for g in range(groups):
        room[g + 1] = room[g] + min(work[g + 1], groups)
        work[g + 1] += work[g]
        bounds[g + 2] += bounds[g + 1]
    for i in range(len(labels)):
        order[bounds[labels[i] + 1]] = i
        bounds[labels[i] + 1] += 1
    return room[groups]


@kernel
def _fill_quotient(
    first: int,
    stop: int,
    rows: Rows,
    hidden: np.ndarray,
    labels: np.ndarray,
    bounds: np.ndarray,
    order: np.ndarray,
    out: Rows,
    inside: np.ndarray,
) -> Any:
    """Write the rows of groups `first` to `stop`, back to back. Return the number of arcs."""
    if first == stop:
        return 0
    tally = np.zeros(len(inside))
    touched = np.empty(len(inside) + 1, np.uint32)
    weighted = len(rows.weights) > 0
    position = begin = U(out.starts[first])
    for g in range(first, stop):
        count, within = U(0), 0.0
        tally[g] = 1.0  # so that a group is never listed as its own neighbour
        for p in range(U(bounds[g]), U(bounds[g + 1])):
            i = order[p]
            if len(order) > CACHED and p + U(16) < len(order):  # members lie all over memory
                prefetch(rows.starts, order[p + U(16)])
                prefetch(rows.ends, order[p + U(16)])
                prefetch(hidden, order[p + U(16)])
                prefetch(rows.heads, rows.starts[order[p + U(6)]])
                prefetch(rows.heads, rows.ends[order[p + U(6)]])
                for e in range(U(rows.starts[order[p + U(2)]]), U(rows.ends[order[p + U(2)]])):
                    prefetch(labels, rows.heads[e])
            within += hidden[i]
            for e in range(U(rows.starts[i]), U(rows.ends[i])):
                c = labels[rows.heads[e]]
                touched[count] = c
                count += U(tally[c] == 0)
                tally[c] += rows.weights[e] if weighted else 1.0
        inside[g] = within + (tally[g] - 1.0)
        tally[g] = 0.0
        out.starts[g] = position
        for t in range(count):
            c = touched[t]
            out.heads[position], out.weights[position] = c, tally[c]
            position += U(1)
            tally[c] = 0.0
        out.ends[g] = position
    return np.int64(position - begin)


def deaf(net: Network, nodes: np.ndarray) -> Network:
    """Return `net` with the rows of `nodes`, a mask, emptied: they are heard, and never move."""
    ends = np.where(nodes, net.rows.starts, net.rows.ends)
    return net._replace(rows=net.rows._replace(ends=ends))


def interior(net: Network, labels: np.ndarray) -> Network:
    """Return `net` without the edges between groups. Nodes keep their degrees."""
    old = net.rows
    rows = Rows(
        old.starts.copy(),
        np.empty_like(old.ends),
        np.empty_like(old.heads),
        np.empty_like(old.weights),
        old.degree,
    )
    arcs = over_rows(old.starts, net.arcs, _fill_interior, old, labels, rows)
    return net._replace(rows=rows, arcs=arcs)


@kernel
def _fill_interior(first: int, stop: int, rows: Rows, labels: np.ndarray, out: Rows) -> Any:
    if first == stop:
        return 0
    weighted = len(rows.weights) > 0
    position = begin = U(rows.starts[first])
    for i in range(first, stop):
        out.starts[i], own = position, labels[i]
        for e in range(U(rows.starts[i]), U(rows.ends[i])):
            out.heads[position] = j = rows.heads[e]
            if weighted:
                out.weights[position] = rows.weights[e]
            position += U(labels[j] == own)
        out.ends[i] = position
    return np.int64(position - begin)


def pieces(net: Network, labels: np.ndarray) -> np.ndarray:
    """Return labels for the connected parts of each group. The rows must be sorted."""
    roots = np.empty(net.size, np.uint32)
    step = max(1, net.size * CHUNK_ARCS // max(net.arcs, 1))
    for first in range(0, net.size, step):
        _join_pieces(first, min(first + step, net.size), net.rows, labels, roots)
    compact(roots)
    return roots


@kernel
def _join_pieces(first: int, stop: int, rows: Rows, labels: np.ndarray, roots: np.ndarray) -> None:
    """Union-find in which a node's parent is never above it. The last call flattens it."""
    met = np.empty(stop, np.uint32)
    for i in range(first, stop):
        count, own, last = U(0), labels[i], np.uint32(i)
        for e in range(U(rows.starts[i]), U(rows.ends[i])):  # list first: no branch to guess
            j = rows.heads[e]
            if j > i:
                break
            met[count] = parent = roots[j]
            new = (labels[j] == own) & (parent != last)
            count, last = count + U(new), parent if new else last
        roots[i] = root = np.uint32(i)
        for t in range(count):
            j = met[t]
            while roots[j] != j:
                roots[j] = roots[roots[j]]
                j = roots[j]
            roots[max(j, root)] = root = min(j, root)
    if stop == len(roots):
        for i in range(stop):
            roots[i] = roots[roots[i]]
