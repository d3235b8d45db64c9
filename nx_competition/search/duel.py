"""Two classes of flow compete for the edges inside each community.

This is the edge-domination paper's own form of contest: a few classes start everywhere, spread
along the edges, and regenerate so that each keeps its size. With two classes, one number from -1
to 1 says which dominates an arc. Unlike in the paper, what a node sends to a neighbour leaves out
what that neighbour sent to it. Without that echo, the flows find groups that are too faint for
any greedy method (Krzakala et al. 2013).
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime import U, inline, kernel, scramble
from ..threads import next_task, run_steps
from .constants import FLOW_SWEEPS, SPREAD
from .network import Network, Rows, fetch_neighbors, fetch_row, weight_of
from .turns import Turns, deal, plan_turns, room_for

F = np.float32
GAIN, BALANCE, VOLUME, SQUARES = range(4)  # These are the columns of the table of communities.


class _State(NamedTuple):
    labels: np.ndarray
    lead: np.ndarray  # For each node, how far the first class is ahead.
    degree: np.ndarray
    received: np.ndarray  # For each arc, the lead that last came in over it.
    table: np.ndarray
    awake: np.ndarray


def flow_duel(inner: Network, labels: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Return for each node whether the first class won it. No edge of `inner` leaves a group."""
    lead, degree = np.zeros((2, inner.size), F)
    received = np.zeros(len(inner.rows.heads), F)
    awake = np.ones(inner.size, np.uint8)
    state = _State(labels, lead, degree, received, np.zeros((count, 4)), awake)
    _start(inner.rows, state, seed)
    turns = plan_turns(inner, seed, True)
    staged = room_for(turns), room_for(turns, dtype=F), np.zeros(turns.parts, np.uint64)
    arguments = inner.rows, state, turns, *staged, inner.unit
    run_steps(_sweeps, FLOW_SWEEPS * turns.count, turns.parts, inner.arcs // turns.count, arguments)
    return lead > 0


@inline
def _share(lead: Any) -> Any:
    return min(max(lead, F(-1)), F(1))


@kernel
def _start(rows: Rows, state: _State, seed: int) -> None:
    """Give each node a random lead, and each community the gain at which noise would just last."""
    labels, lead, degree, _, table, _ = state
    for i in range(len(labels)):
        for e in range(U(rows.starts[i]), U(rows.ends[i])):
            degree[i] += abs(weight_of(rows, e))
        lead[i] = SPREAD * (scramble(seed + 1, i) * 2.0**-31 - 1)
        table[labels[i], VOLUME] += degree[i]
        table[labels[i], BALANCE] += degree[i] * lead[i]
        table[labels[i], GAIN] += degree[i] * degree[i]
    for c in range(len(table)):
        table[c, VOLUME] += 1e-30
        branching = table[c, GAIN] / table[c, VOLUME] - 1
        table[c, GAIN] = 1 / np.sqrt(max(branching, 1.0))


@inline
def _new_lead(rows: Rows, state: _State, i: Any, started: bool, unit: float) -> Any:
    """Return the inflow at node i beyond its community's balance, times the gain."""
    table, c = state.table, state.labels[i]
    echo = F(table[c, GAIN] / unit)
    own = state.lead[i] if started else F(0)
    inflow = weight = F(0)
    for e in range(U(rows.starts[i]), U(rows.ends[i])):
        w = weight_of(rows, e)
        sent = _share(own - echo * w * state.received[e])
        state.received[e] = share = _share(state.lead[rows.heads[e]] - echo * w * sent)
        inflow += w * share
        weight += w
    return table[c, GAIN] * (inflow - weight * table[c, BALANCE] / table[c, VOLUME])


@kernel
def _sweeps(
    board: np.ndarray,
    rows: Rows,
    state: _State,
    turns: Turns,
    nodes: np.ndarray,
    leads: np.ndarray,
    listed: np.ndarray,
    unit: float,
) -> None:
    labels, lead, degree, _, table, awake = state
    taken = 0
    while True:
        step, part = next_task(board, taken)
        if step < 0:
            return
        taken += 1
        sweep, turn = divmod(step, turns.count)
        if part < turns.parts:
            listed[part] = deal(turns, turn, part, 0, awake, nodes[part])
            for t in range(listed[part]):
                fetch_row(rows, nodes[part, t + U(4)])
                fetch_neighbors(rows, nodes[part, t + U(1)], lead, 1)
                leads[part, t] = _new_lead(rows, state, nodes[part, t], sweep > 0, unit)
            continue
        for p in range(turns.parts):
            for t in range(listed[p]):
                i, share = nodes[p, t], _share(leads[p, t])
                table[labels[i], BALANCE] += degree[i] * (share - _share(lead[i]))
                table[labels[i], SQUARES] += degree[i] * share * share
                lead[i] = leads[p, t]
        for c in range(len(table) if turn == turns.count - 1 else 0):
            # Regeneration: the gain moves gently towards the one that keeps the spread.
            shortfall = min(SPREAD / np.sqrt(table[c, SQUARES] / table[c, VOLUME]), 2.0)
            table[c, GAIN] = min(table[c, GAIN] * np.sqrt(np.sqrt(shortfall)), unit)
            table[c, SQUARES] = 0
