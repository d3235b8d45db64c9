"""Local moves: each node goes to the class that sends it the most weight beyond chance.

This is a contest in which the winner takes the whole node, and also Louvain's first phase.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime import U, inline, kernel, prefetch
from ..threads import next_task, run_steps, stop
from .constants import SWEEPS, TOLERANCE
from .network import Network, Rows, add_up, fetch_neighbors, fetch_row, weight_of
from .null import modularity_form
from .tally import Tally, new_tally, total_heard
from .turns import Turns, deal, plan_turns, room_for

F = np.float32
ODD = 0x9E3779B1  # It scrambles class numbers, so that ties do not follow the order of the nodes.
ODD_INVERSE = pow(ODD, -1, 2**32)
NOTHING = np.empty(0, F)


class _State(NamedTuple):
    labels: np.ndarray  # (2, nodes): as all see them, and as the nodes of the same run do
    mass: np.ndarray
    form: np.ndarray
    pressure: np.ndarray  # Each class's mass, with the first column times its resolution.
    resolutions: np.ndarray  # One for each class, or empty if `form` holds the only one.
    loyalty: np.ndarray  # The bonus for staying, or empty for none.
    awake: np.ndarray  # (2, nodes): who is to act, in even and in odd sweeps


def move_nodes(
    net: Network,
    labels: np.ndarray,
    resolution: float | np.ndarray,
    seed: int,
    sweeps: int = SWEEPS,
    tolerance: float = TOLERANCE,
    loyalty: np.ndarray = NOTHING,
) -> None:
    """Move nodes by modularity, in place, until at most a share `tolerance` moves in a sweep.

    `resolution` is one number, or one for each class. A node that has an edge in its own class
    must gain more than its `loyalty` to leave, and one whose loyalty is infinite stays.
    """
    count = int(labels.max()) + 1
    pressure = add_up(labels, net.mass, count).astype(F)
    if isinstance(resolution, np.ndarray):
        resolutions, form = resolution.astype(F), modularity_form(net.form, 1.0)
        pressure[:, : 1 if net.signed else None] *= resolutions[:, None]
    else:
        resolutions, form = NOTHING, modularity_form(net.form, resolution)
    awake = np.ones((2, net.size), np.uint8)
    awake[1] = count == net.size  # From singletons, nearly all nodes move in the first sweep.
    both = np.array([labels, labels])
    state = _State(both, net.mass, form.astype(F), pressure, resolutions, loyalty, awake)
    turns = plan_turns(net, seed, in_runs=True)
    moved = np.zeros(turns.parts + 1, np.int64)
    few = int(tolerance * net.size)
    arguments = net.rows, state, turns, room_for(turns), room_for(turns), moved, few, net.signed
    steps, arcs = sweeps * turns.count, net.arcs // turns.count
    run_steps(_sweeps, steps, turns.parts, arcs, arguments, lambda: (new_tally(net.longest),))
    labels[:] = both[0]


@inline
def _key(score: Any, c: Any) -> Any:
    """Return an integer that sorts by score, then class, so that no branch picks the best."""
    bits = np.int64(F(score).view(np.int32))
    return (bits ^ (bits >> 31 & 0x7FFFFFFF)) << 32 | (np.int64(c) * ODD & 0xFFFFFFFF)


@inline
def _scaled_mass(state: _State, i: Any, c: Any, k: int, signed: bool) -> Any:
    """Return what node i adds to column k of the pressure of class c."""
    scaled = len(state.resolutions) > 0 and not (signed and k == 1)
    return F(state.mass[i, k]) * (state.resolutions[c] if scaled else F(1))


@inline
def _best_class(rows: Rows, state: _State, tally: Tally, i: Any, run: int, signed: bool) -> Any:
    """Return the class with the highest Σ w - γ E at node i, if that beats its own."""
    labels, pressure, form = state.labels, state.pressure, state.form
    own = labels[0, i]
    stay = inflow = F(0)
    count = U(0)
    for e in range(U(rows.starts[i]), U(rows.ends[i])):
        j = rows.heads[e]
        c = labels[U((U(j) ^ U(i)) >> U(run) == 0), j]
        w = weight_of(rows, e)
        tally.heard[count] = c
        tally.amounts[count] = w
        count += U(c != own)
        stay += w * F(c == own)
        inflow += w
    rivals = inflow - stay

    # The expected weight to a class is first × its first mass + last × its last mass.
    k = len(form) - 1
    first = F(state.mass[i, 0]) * form[0, 0] + F(k) * F(state.mass[i, k]) * form[k, 0]
    last = F(k) * (F(state.mass[i, 0]) * form[0, k] + F(state.mass[i, k]) * form[k, k])
    stay -= first * (pressure[own, 0] - _scaled_mass(state, i, own, 0, signed))
    stay -= last * (pressure[own, k] - _scaled_mass(state, i, own, k, signed))
    stay += F(1e-6) * abs(stay)  # A move must gain more than rounding could.
    if len(state.loyalty) and (rivals != inflow or state.loyalty[i] == np.inf):
        stay += state.loyalty[i]
    if stay >= rivals and not signed:
        return own

    best = staying = _key(stay, own) | 0xFFFFFFFF
    for entry in range(total_heard(tally, count)):
        c = tally.heard[entry]
        amount = tally.totals[entry] - first * pressure[c, 0]
        if k:
            amount -= last * pressure[c, 1]
        best = max(best, _key(amount, c))
    return own if best == staying else np.uint32(best * ODD_INVERSE & 0xFFFFFFFF)


@inline
def _wake_neighbors(rows: Rows, state: _State, i: Any, c: Any, parity: Any) -> None:
    """Give a turn in the next sweep to the neighbours that node i has not joined."""
    for e in range(U(rows.starts[i]), U(rows.ends[i])):
        j = rows.heads[e]
        if (state.awake[parity, j] == 0) & (state.labels[0, j] != c):
            state.awake[parity, j] = 1


@kernel
def _sweeps(
    board: np.ndarray,
    rows: Rows,
    state: _State,
    turns: Turns,
    nodes: np.ndarray,
    classes: np.ndarray,
    moved: np.ndarray,
    few: int,
    signed: bool,
    tally: Tally,
) -> None:
    """`moved` counts each task's moves in this turn, and lastly all moves in this sweep."""
    labels = state.labels[0]
    taken = 0
    while True:
        step, part = next_task(board, taken)
        if step < 0:
            return
        taken += 1
        sweep, turn = divmod(step, turns.count)
        if part < turns.parts:
            listed = deal(turns, turn, part, sweep, state.awake[sweep & 1], nodes[part])
            all_awake = sweep == 0 and len(state.pressure) == len(labels)
            found = 0
            for t in range(listed):
                prefetch(rows.starts, nodes[part, t + U(8)])
                prefetch(state.mass, nodes[part, t + U(8)] * U(len(state.form)))
                fetch_row(rows, nodes[part, t + U(4)])
                fetch_neighbors(rows, nodes[part, t + U(1)], labels, 1)
                i = nodes[part, t]
                c = _best_class(rows, state, tally, i, turns.run, signed)
                if c != labels[i]:
                    nodes[part, found] = i
                    classes[part, found] = state.labels[1, i] = c
                    found += 1
                    if not all_awake:
                        _wake_neighbors(rows, state, i, c, 1 - (sweep & 1))
            moved[part] = found
            continue
        for p in range(turns.parts):
            for t in range(moved[p]):
                i, c = nodes[p, t], classes[p, t]
                for k in range(len(state.form)):
                    state.pressure[labels[i], k] -= _scaled_mass(state, i, labels[i], k, signed)
                    state.pressure[c, k] += _scaled_mass(state, i, c, k, signed)
                labels[i] = c
            moved[turns.parts] += moved[p]
        if turn == turns.count - 1:
            for i in range(len(labels)):
                state.awake[sweep & 1, i] = 0
            if moved[turns.parts] <= few:
                stop(board)
            moved[turns.parts] = 0
