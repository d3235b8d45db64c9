"""Local moves: each node goes to the class that sends it the most weight beyond chance.

This is a contest in which the winner takes the whole node, and also Louvain's first phase.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime import U, inline, kernel, prefetch
from ..threads import next_task, run_steps, stop
from .constants import SWEEPS, TOLERANCE
from .network import Network, Rows, add_up, fetch_neighbors, fetch_row, first_arcs
from .null import modularity_form
from .tally import Tally, add_heard, new_tally, take
from .turns import Turns, deal, plan_turns, room_for

F = np.float32
ODD = 0x9E3779B1  # It scrambles class numbers, so that ties do not follow the order of the nodes.
ODD_INVERSE = pow(ODD, -1, 2**32)
NOTHING = np.empty(0, F)


class _State(NamedTuple):
    labels: np.ndarray  # As all nodes see them, and then as the nodes of the same run do.
    mass: np.ndarray
    form: np.ndarray
    pressure: np.ndarray  # (masses, classes): positive mass counts times the class's resolution.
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
    count = len(resolution) if isinstance(resolution, np.ndarray) else int(labels.max()) + 1
    pressure = np.ascontiguousarray(add_up(labels, net.mass, count).T, F)
    if isinstance(resolution, np.ndarray):
        resolutions, form = resolution.astype(F), modularity_form(net.form, 1.0)
        pressure[: 1 if net.signed else None] *= resolutions
    else:
        resolutions, form = NOTHING, modularity_form(net.form, resolution)
    awake = np.ones((2, net.size), np.uint8)
    awake[1] = count == net.size  # From singletons, nearly all nodes move in the first sweep.
    both = np.concatenate([labels, labels])
    state = _State(both, net.mass, form.astype(F), pressure, resolutions, loyalty, awake)
    turns = plan_turns(net, seed, in_runs=True)
    moved = np.zeros(turns.parts + 1, np.int64)
    few = int(tolerance * net.size)
    arguments = net.rows, state, turns, room_for(turns), moved, few, net.signed
    steps, arcs = sweeps * turns.count, net.arcs // turns.count
    tally = net.longest, count, net.signed
    run_steps(_sweeps, steps, turns.parts, arcs, arguments, lambda: (new_tally(*tally),))
    labels[:] = both[: net.size]


@inline
def _key(gain: Any, c: Any) -> Any:
    """Return an integer that sorts positive gains, then classes. Its maximum needs no branch."""
    return np.int64(F(gain).view(np.int32)) << 32 | np.uint32(np.uint32(c) * np.uint32(ODD))


@inline
def _scaled_mass(state: _State, i: Any, c: Any, k: int, signed: bool) -> Any:
    """Return what node i adds to row k of the pressure of class c."""
    scaled = len(state.resolutions) > 0 and not (signed and k == 1)
    return F(state.mass[i, k]) * (state.resolutions[c] if scaled else F(1))


@inline
def _label_seen(labels: np.ndarray, j: Any, i: Any, run: Any) -> Any:
    """Return the class of node j as node i sees it. A run knows of its own moves at once."""
    return labels[U(j) + (U(len(labels) // 2) if (U(j) ^ U(i)) < run else U(0))]


@inline
def _listen(rows: Rows, labels: np.ndarray, tally: Tally, i: Any, run: Any) -> tuple[Any, Any, Any]:
    """List the rival classes around node i. Return their number and weight, and its own weight."""
    start, end, own, count = U(rows.starts[i]), U(rows.ends[i]), labels[i], U(0)
    if not len(rows.weights):
        for e in range(start, end):
            tally.heard[count] = c = _label_seen(labels, rows.heads[e], i, run)
            count += U(c != own)
        return count, F(count), F(end - start - count)
    inflow = loyal = F(0)
    for e in range(start, end):
        tally.heard[count] = c = _label_seen(labels, rows.heads[e], i, run)
        tally.amounts[count] = w = rows.weights[e]
        count += U(c != own)
        loyal += w if c == own else F(0)
        inflow += w
    return count, inflow - loyal, loyal


@inline
def _best_class(rows: Rows, state: _State, tally: Tally, i: Any, run: Any, signed: bool) -> Any:
    """Return the class with the highest Σ w - γ E at node i, if that beats its own."""
    pressure, form, own = state.pressure, state.form, state.labels[i]
    count, rivals, loyal = _listen(rows, state.labels, tally, i, run)

    # The expected weight to a class is `first` times its first mass plus `last` times its last.
    two = len(form) > 1
    first, last = F(state.mass[i, 0]) * form[0, 0], F(0)
    stay = loyal
    if two:
        first += F(state.mass[i, 1]) * form[1, 0]
        last = F(state.mass[i, 0]) * form[0, 1] + F(state.mass[i, 1]) * form[1, 1]
        stay -= last * (pressure[1, own] - _scaled_mass(state, i, own, 1, signed))
    stay -= first * (pressure[0, own] - _scaled_mass(state, i, own, 0, signed))
    stay += F(1e-6) * abs(stay)  # A move must gain more than rounding could.
    if len(state.loyalty) and (loyal != 0 or state.loyalty[i] == np.inf):
        stay += state.loyalty[i]
    if stay >= rivals and not signed:
        return own

    best = staying = np.int64(0xFFFFFFFF)
    if two or len(tally.keys):
        for entry in range(add_heard(tally, count, U(0), count)):
            c, amount = take(tally, entry)
            amount -= first * pressure[0, c] + last * pressure[len(form) - 1, c]
            best = max(best, _key(amount - stay, c))
    else:  # The commonest case needs no list of places: a class heard twice loses the second time.
        for t in range(count):
            tally.sums[tally.heard[t]] += tally.amounts[t]
        for t in range(count):
            c = tally.heard[t]
            best = max(best, _key(tally.sums[c] - first * pressure[0, c] - stay, c))
            tally.sums[c] = 0
    return own if best == staying else np.uint32(best * ODD_INVERSE & 0xFFFFFFFF)


@inline
def _fetch_pressures(rows: Rows, state: _State, i: Any) -> None:
    """Ask for the pressures of the classes around node i, unless they all fit in the cache."""
    if state.pressure.nbytes > 1 << 20:
        for e in first_arcs(rows, i):
            prefetch(state.pressure, state.labels[rows.heads[e]])


@inline
def _wake_neighbors(rows: Rows, state: _State, i: Any, c: Any, parity: Any) -> None:
    """Give a turn in the next sweep to the neighbours that node i has not joined."""
    for e in range(U(rows.starts[i]), U(rows.ends[i])):
        j = rows.heads[e]
        if (state.awake[parity, j] == 0) & (state.labels[j] != c):
            state.awake[parity, j] = 1


@inline
def _apply(state: _State, i: Any, signed: bool) -> None:
    """Let all nodes see the move of node i."""
    left, joined = state.labels[i], state.labels[U(len(state.mass)) + i]
    for k in range(len(state.form)):
        state.pressure[k, left] -= _scaled_mass(state, i, left, k, signed)
        state.pressure[k, joined] += _scaled_mass(state, i, joined, k, signed)
    state.labels[i] = joined


@kernel
def _sweeps(
    board: np.ndarray,
    rows: Rows,
    state: _State,
    turns: Turns,
    nodes: np.ndarray,
    moved: np.ndarray,
    few: int,
    signed: bool,
    tally: Tally,
) -> None:
    """`moved` counts each task's moves in this turn, and lastly all moves in this sweep."""
    labels = state.labels[: len(state.mass)]
    taken = 0
    while True:
        step, part = next_task(board, taken)
        if step < 0:
            return
        taken += 1
        sweep, turn = divmod(step, turns.count)
        if part < turns.parts:
            listed = deal(turns, turn, part, sweep, state.awake[sweep & 1], nodes[part])
            all_awake = sweep == 0 and state.pressure.shape[1] == len(labels)
            found = 0
            for t in range(listed):
                prefetch(rows.starts, nodes[part, t + U(8)])
                prefetch(state.mass, nodes[part, t + U(8)] * U(len(state.form)))
                fetch_row(rows, nodes[part, t + U(5)])
                fetch_neighbors(rows, nodes[part, t + U(3)], labels, 1)
                _fetch_pressures(rows, state, nodes[part, t + U(1)])
                i = nodes[part, t]
                c = _best_class(rows, state, tally, i, U(1 << turns.run), signed)
                if c != labels[i]:
                    nodes[part, found] = i
                    state.labels[len(labels) + i] = c
                    found += 1
                    if not all_awake:
                        _wake_neighbors(rows, state, i, c, 1 - (sweep & 1))
            moved[part] = found
            continue
        for p in range(turns.parts):
            for t in range(moved[p]):
                _apply(state, nodes[p, t], signed)
            moved[-1] += moved[p]
        if turn == turns.count - 1:
            for i in range(len(labels)):
                state.awake[sweep & 1, i] = 0
            if moved[-1] <= few:
                stop(board)
            moved[-1] = 0
