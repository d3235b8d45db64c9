"""The default contests: both papers' competitions, in memory linear in the edges.

The papers keep a level for every class at every node. Here there are thousands of classes, and
a node remembers only the strongest.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from ..runtime import draw, inline, kernel, prefetch
from .network import CACHED, Network, Rows, U, singletons
from .sweeps import WHOLE_SHARE, flow_sweeps, sweep

# Takes a network and a seed. Returns each node's territory, a uint32 below the number of nodes.
Contest: TypeAlias = Callable[[Network, int], np.ndarray]

COMPETITION = 0.5  # λ of the edge-domination paper
FLOW_SWEEPS = 2

NODES_PER_PARTICLE = 2
VISITS_PER_NODE = 6
PREFERENCE = 0.8  # λ of the particle paper
ENERGY_STEP = 0.4  # Δ
MEMORY = 10.0  # visits per node over which a count fades by a factor e
PROPOSALS = 4  # neighbours that a preferential move may turn down
MOVES_PER_CALL = 1 << 20


def flow_contest(net: Network, seed: int) -> np.ndarray:
    """Edge domination in which every node starts a class of its own."""
    state = singletons(net) | WHOLE_SHARE
    mass = net.rows.degree
    sweep(flow_sweeps, net, state, mass, FLOW_SWEEPS, 0, seed, COMPETITION, 1 / net.total)
    return state.astype(np.uint32)


def particle_contest(net: Network, seed: int) -> np.ndarray:
    """Particle competition among many particles, each named after the node where it starts."""
    rng = np.random.default_rng(seed)
    names = (rng.random(net.size) < 1 / NODES_PER_PARTICLE).nonzero()[0].astype(np.uint32)
    position, home = names.copy(), names.copy()
    energy = np.full(len(names), ENERGY_STEP, np.float32)
    cells = np.zeros((net.size, 4), np.float32)  # leader, runner-up, and the visits of each
    holders = cells.view(np.uint32)
    holders[:, 0] = holders[:, 1] = singletons(net)  # so an unvisited node is left alone
    cells[names, 2] = 1
    reach = np.empty_like(net.rows.weights)
    if len(reach):
        _accumulate(net.rows, reach)
    for turn in range(VISITS_PER_NODE * NODES_PER_PARTICLE):
        visit = np.exp(turn / NODES_PER_PARTICLE / MEMORY)  # new visits grow, so old ones fade
        for first in range(0, len(names), MOVES_PER_CALL):
            some = slice(first, first + MOVES_PER_CALL)
            seed += 1
            particles = names[some], position[some], home[some], energy[some]
            _move_particles(net.rows, reach, holders, cells, *particles, visit, seed)
    return holders[:, 0].copy()


@kernel
def _accumulate(rows: Rows, reach: np.ndarray) -> None:
    """Set `reach` to each row's running total of weight."""
    for i in range(len(rows.starts)):
        total = 0.0
        for e in range(U(rows.starts[i]), U(rows.ends[i])):
            total += rows.weights[e]
            reach[e] = total


@inline
def _neighbour(rows: Rows, reach: np.ndarray, i: int, chance: float) -> int:
    """Pick a neighbour in proportion to weight. Eq. 2."""
    low, high = np.int64(rows.starts[i]), np.int64(rows.ends[i]) - 1
    if not len(reach):
        return rows.heads[U(low + np.int64(chance * (high + 1 - low)))]
    target = chance * reach[U(high)]
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if reach[U(middle)] <= target else (low, middle)
    return rows.heads[U(low)]


@kernel
def _move_particles(
    rows: Rows,
    reach: np.ndarray,
    holders: np.ndarray,
    cells: np.ndarray,
    names: np.ndarray,
    position: np.ndarray,
    home: np.ndarray,
    energy: np.ndarray,
    visit: float,
    seed: int,
) -> None:
    """Move each particle once, by eq. 13 of the particle paper."""
    state = U(seed) * U(0x9E3779B97F4A7C15)
    for p in range(len(names)):
        if len(cells) > CACHED and p + 16 < len(names):  # the particles are all over memory
            prefetch(rows.starts, position[p + 16])
            prefetch(rows.ends, position[p + 16])
            prefetch(rows.heads, rows.starts[position[p + 8]])
            soon = position[p + 3]
            for e in range(U(rows.starts[soon]), U(min(rows.ends[soon], rows.starts[soon] + 24))):
                prefetch(cells, U(4) * rows.heads[e])
        name, i = names[p], position[p]
        if rows.starts[i] == rows.ends[i]:
            continue
        j = home[p]  # eq. 9, with the last node that it held for any node that it holds
        if energy[p] > 0:  # eq. 11
            state, chance = draw(state)
            for _ in range(PROPOSALS if chance < PREFERENCE else 1):  # eq. 8, by rejection
                state, chance = draw(state)
                j = _neighbour(rows, reach, i, chance)
                mine = cells[j, 2] * (holders[j, 0] == name) + cells[j, 3] * (holders[j, 1] == name)
                state, chance = draw(state)
                if mine > chance * (cells[j, 2] + cells[j, 3]):  # eq. 7
                    break
        if holders[j, 0] == name:
            cells[j, 2] += visit
        else:  # a newcomer evicts the runner-up, and a runner-up may take the lead
            cells[j, 3] = visit + cells[j, 3] * (holders[j, 1] == name)
            holders[j, 1] = name
            if cells[j, 3] > cells[j, 2]:
                holders[j, 0], holders[j, 1] = name, holders[j, 0]
                cells[j, 2], cells[j, 3] = cells[j, 3], cells[j, 2]
        position[p] = j
        if holders[j, 0] == name:  # eq. 10
            energy[p], home[p] = min(energy[p] + ENERGY_STEP, 1), j
        else:
            energy[p] = max(energy[p] - ENERGY_STEP - 1e-6, 0)
            if j == home[p]:  # it has lost its home, so it tries again next door
                energy[p] = ENERGY_STEP
