"""Teams of particles compete for the nodes, after Silva and Zhao (2012).

A particle walks to a neighbour (eq. 2) and counts a visit there (eq. 3). A node belongs to the team
with the most visits (eq. 7). A particle that lands on a rival's node is exhausted (eq. 10 and 11,
with the largest energy step) and goes back to its team's territory (eq. 9).

Unlike in the paper, visits fade, a node remembers only its two leading teams, and a particle does
not turn straight back. Going back at once takes the place of the preferential walk of eq. 8.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime import U, inline, kernel, prefetch, scramble
from ..threads import ARCS_PER_CALL
from .constants import FADING, FLOW_SWEEPS, WALK_STEPS
from .network import Network, Rows, singletons

F = np.float32


class _Particles(NamedTuple):
    """Particles are sorted by team. Team t has those from `bounds[t]` to `bounds[t + 1]`."""

    teams: np.ndarray
    bounds: np.ndarray
    positions: np.ndarray
    previous: np.ndarray


def particle_territories(net: Network, seed: int) -> np.ndarray:
    """Start a team of one on every second node, and return each node's owner."""
    starts = np.flatnonzero(np.random.default_rng(seed).random(net.size) < 0.5).astype(np.uint32)
    return _play(net, starts, starts, singletons(net.size), WALK_STEPS, seed)


def particle_duel(inner: Network, labels: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Start two teams on all nodes of each community, and say for each node which won it."""
    members = np.argsort(labels, kind="stable").astype(np.uint32)
    members = members.repeat(1 + (inner.rows.ends - inner.rows.starts)[members] // WALK_STEPS)
    teams = np.r_[labels[members], count + labels[members]].astype(np.uint32)
    steps = WALK_STEPS * FLOW_SWEEPS
    return _play(inner, teams, np.tile(members, 2), labels, steps, seed) < count


def _play(
    net: Network, teams: np.ndarray, starts: np.ndarray, owners: np.ndarray, steps: int, seed: int
) -> np.ndarray:
    """Return each node's owner after `steps`. A node that nobody visits keeps its first one."""
    bounds = np.r_[0, np.bincount(teams).cumsum()]
    particles = _Particles(teams, bounds, starts.copy(), starts.copy())
    visits = np.zeros((net.size, 4), F)  # The leader, the runner-up, and the visits of each.
    holders = visits.view(np.uint32)
    holders[:, 0] = holders[:, 1] = owners
    visits[:, 2] = np.bincount(starts, minlength=net.size) == 1
    reach = np.empty_like(net.rows.weights)
    _accumulate(net.rows, reach)
    per_call = max(1, ARCS_PER_CALL // max(len(teams), 1))
    for first in range(0, steps, per_call):
        _walk(
            net.rows, reach, holders, visits, particles, first, min(first + per_call, steps), seed
        )
    return holders[:, 0].copy()


@kernel
def _accumulate(rows: Rows, reach: np.ndarray) -> None:
    """Set `reach` to each row's running total of weight, if there are weights."""
    for i in range(len(rows.starts) if len(reach) else 0):
        total = 0.0
        for e in range(U(rows.starts[i]), U(rows.ends[i])):
            total += abs(rows.weights[e])
            reach[e] = total


@inline
def _choose_arc(rows: Rows, reach: np.ndarray, i: Any, bits: Any) -> Any:
    """Pick an arc of node i in proportion to its weight, from 32 random `bits`. Eq. 2."""
    low, high = U(rows.starts[i]), U(rows.ends[i]) - U(1)
    if not len(reach):
        return low + (bits * (high + U(1) - low) >> U(32))
    target = bits * 2.0**-32 * reach[high]
    while low < high:
        middle = (low + high) >> U(1)
        low, high = (middle + U(1), high) if reach[middle] <= target else (low, middle)
    return low


@inline
def _visit(holders: np.ndarray, visits: np.ndarray, j: Any, team: Any) -> None:
    """Count a visit. A newcomer evicts the runner-up, and a runner-up may take the lead."""
    if holders[j, 0] == team:
        visits[j, 2] += 1
        return
    visits[j, 3] = 1 + visits[j, 3] * (holders[j, 1] == team)
    holders[j, 1] = team
    if visits[j, 3] > visits[j, 2]:
        holders[j, 0], holders[j, 1] = team, holders[j, 0]
        visits[j, 2], visits[j, 3] = visits[j, 3], visits[j, 2]


@kernel
def _walk(
    rows: Rows,
    reach: np.ndarray,
    holders: np.ndarray,
    visits: np.ndarray,
    particles: _Particles,
    first: int,
    last: int,
    seed: int,
) -> None:
    teams, bounds, positions, previous = particles
    for step in range(first, last):
        for i in range(len(visits)):
            visits[i, 2] = visits[i, 2] * F(FADING) + F(1e-20)
            visits[i, 3] = visits[i, 3] * F(FADING) + F(1e-20)
        for p in range(len(teams)):
            prefetch(rows.starts, positions[min(p + 16, len(teams) - 1)])
            prefetch(rows.heads, rows.starts[positions[min(p + 8, len(teams) - 1)]])
            team, i = teams[p], positions[p]
            draw = 3 * (step * len(teams) + p)
            if rows.starts[i] < rows.ends[i]:
                e = _choose_arc(rows, reach, i, scramble(seed, draw))
                if rows.heads[e] == previous[p]:
                    e = e + U(1) if e + U(1) < rows.ends[i] else U(rows.starts[i])
                j = rows.heads[e]
                if len(reach) and rows.weights[e] < 0:
                    # Over a negative edge, a particle takes a visit away from its own team.
                    if holders[j, 0] == team:
                        _visit(holders, visits, j, holders[j, 1])
                elif j != previous[p]:
                    _visit(holders, visits, j, team)
                    if holders[j, 0] == team:
                        positions[p], previous[p] = j, i
                        continue
            size = U(bounds[team + 1] - bounds[team])
            mate = U(bounds[team]) + (scramble(seed, draw + 1) * size >> U(32))
            positions[p], previous[p] = positions[mate], previous[mate]
