"""The spectral gap of each group, and its weakest cut, from noise that diffuses inside it."""

from typing import Any, NamedTuple

import numpy as np

from ..runtime import U, inline, kernel, scramble
from ..threads import PARTS, next_task, run_steps
from .constants import SWEEPS
from .groups import Members, fetch_member, sort_by_group
from .network import Network, Rows, weight_of

F = np.float32


class Diffusion(NamedTuple):
    gaps: np.ndarray  # For each group: near 1 if it is well knit, and near 0 if it is easy to cut.
    sides: np.ndarray  # For each node: which half of its group it lies in.
    inside: np.ndarray  # (halves, layers): the weight of the arcs within each half


class _Work(NamedTuple):
    """Nodes are numbered here by their place in the sorted order, so a group fits the cache."""

    places: np.ndarray
    inner: Rows
    degrees: np.ndarray
    levels: np.ndarray


def diffuse(net: Network, labels: np.ndarray, count: int, seed: int) -> Diffusion:
    """Smooth random levels along the edges inside each group.

    What is left varies most slowly along the edges. Its Rayleigh quotient estimates the second
    eigenvalue of the group's normalized Laplacian, from above.
    """
    members = sort_by_group(net, labels, count)
    inner = Rows(*map(np.empty_like, net.rows))
    work = _Work(members.places, inner, *np.empty((2, net.size), F))
    inside = np.zeros((2 * count, len(net.total)))
    found = Diffusion(np.ones(count), np.empty(net.size, bool), inside)
    arguments = net.rows, members, work, found, seed
    run_steps(_diffuse, 1, len(members.cuts) - 1, net.arcs, arguments)
    return found


@inline
def _gather(rows: Rows, members: Members, work: _Work, g: Any, position: Any, seed: int) -> None:
    """Copy the arcs inside group g to `position`, and give its nodes random levels."""
    inner = work.inner
    first, last = U(members.bounds[g]), U(members.bounds[g + 1])
    for p in range(first, last):
        fetch_member(rows, members.order, p, work.places)
        i = members.order[p]
        inner.starts[p] = position
        degree = F(0)
        for e in range(U(rows.starts[i]), U(rows.ends[i])):
            inner.heads[position] = q = work.places[rows.heads[e]]
            within = U(q) - first < last - first
            if len(rows.weights):
                inner.weights[position] = rows.weights[e]
                degree += abs(rows.weights[e]) * F(within)
            position += U(within)
        inner.ends[p] = position
        work.degrees[p] = degree if len(rows.weights) else F(position - U(inner.starts[p]))
        work.levels[p] = scramble(seed, i) * 2.0**-31 - 1


@inline
def _smooth(work: _Work, first: Any, last: Any, backward: int) -> None:
    """Move each level in turn to the mean of its neighbours'. Negative edges push levels apart."""
    _, inner, degrees, levels = work
    for t in range(last - first):
        p = last - U(1) - t if backward else first + t
        pull = F(0)
        for e in range(U(inner.starts[p]), U(inner.ends[p])):
            pull += weight_of(inner, e) * (levels[inner.heads[e]] - levels[p])
        levels[p] += pull / (degrees[p] + F(1e-30))


@inline
def _measure(members: Members, work: _Work, found: Diffusion, g: Any) -> None:
    """Cut group g at its mean level, and work out its gap."""
    _, inner, degrees, levels = work
    first, last = U(members.bounds[g]), U(members.bounds[g + 1])
    volume, total = 1e-300, 0.0
    for p in range(first, last):
        volume += degrees[p]
        total += np.float64(degrees[p]) * levels[p]
    mean = F(total / volume)
    variation = roughness = 0.0
    for p in range(first, last):
        side = levels[p] > mean
        squares = net_weight = weight = F(0)
        for e in range(U(inner.starts[p]), U(inner.ends[p])):
            level = levels[inner.heads[e]]
            squares += weight_of(inner, e) * (level - levels[p]) ** 2
            uncut = weight_of(inner, e) * F((level > mean) == side)
            net_weight += uncut
            weight += abs(uncut)
        roughness += float(squares)
        variation += degrees[p] * np.float64(levels[p] - mean) ** 2
        found.sides[members.order[p]] = side
        found.inside[2 * g + side, 0] += (weight + net_weight) / 2
        found.inside[2 * g + side, found.inside.shape[1] - 1] += (weight - net_weight) / 2
    if variation > 1e-12 * total * mean:
        found.gaps[g] = min(max(roughness / (2 * variation), 0.0), 1.0)


@kernel
def _diffuse(
    board: np.ndarray, rows: Rows, members: Members, work: _Work, found: Diffusion, seed: int
) -> None:
    taken = 0
    while True:
        step, part = next_task(board, taken)
        if step < 0:
            return
        taken += 1
        if part == board[PARTS]:
            continue
        for g in range(members.cuts[part], members.cuts[part + 1]):
            _gather(rows, members, work, g, U(members.arcs[members.cuts[part]]), seed)
            for sweep in range(2 * SWEEPS):
                _smooth(work, U(members.bounds[g]), U(members.bounds[g + 1]), sweep & 1)
            _measure(members, work, found, g)
