"""Many classes of flow compete for the edges, and the model is refitted as they do.

Each node holds shares in a few classes, and each arc carries class shares, as in the
edge-domination paper. What j sends to i leaves out what i sent to j, which makes the contest
belief propagation (Decelle et al. 2011) on the model of `evidence`:

    share_i(c) ∝ size(c) exp(-pressure_i(c)) Π_j (1 + θ_c flow_ji(c))^w_ij
    flow_ji(c) ∝ share_j(c) / (1 + θ_c flow_ij(c))

Here θ_c = ω_c / ω_out - 1, and the pressure is the surplus weight that class c expects from a
member like i. A class that explains no edges shrinks and dies. The last of a node's eight lanes
stands for all the classes that it does not hold.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime import U, aligned_zeros, kernel, prefetch
from ..threads import next_task, run_steps, stop
from .constants import FLOW_SWEEPS, SLOTS, SWEEPS, TOLERANCE
from .evidence import Fit
from .flow_fit import apply, refit
from .flow_state import (
    BACKGROUND,
    EARLIER,
    EVIDENCE,
    HELD_MASS,
    INSIDE,
    MEMBERS,
    OPEN,
    SIZE,
    SQUARES,
    STEADY,
    UNPAIRED,
    F,
    Model,
    State,
)
from .flow_update import update
from .network import Network, Rows, fetch_neighbors, fetch_row, first_arcs
from .tally import Tally, new_tally
from .turns import Turns, deal, plan_turns, room_for


class Flows(NamedTuple):
    """The end of a contest. A node's `shares` sum to less than 1 if other classes have the rest."""

    classes: np.ndarray
    shares: np.ndarray
    evidence: float

    def leaders(self) -> np.ndarray:
        return self.classes[np.arange(len(self.shares)), self.shares.argmax(axis=1)]


def flow_contest(
    net: Network,
    start: Fit,
    seed: int,
    sweeps: int = FLOW_SWEEPS,
    resize: bool = True,
    pinned: np.ndarray | None = None,
) -> Flows:
    """Let each group of `start` spread as a class, until the evidence is steady.

    That evidence sums over all the partitions that the shares allow, by Bethe's approximation. So
    it can support groups that are too faint for any one partition to pay for. Unless `resize`,
    each class keeps the prior size that it starts with.
    """
    n, count, groups = net.size, start.count, start.groups
    held = aligned_zeros((n, 16), F)
    classes = held.view(np.uint32)[:, :8]
    classes[:] = np.r_[
        np.arange(SLOTS).clip(max=count) if count <= SLOTS else [count] * SLOTS, count + 1
    ]
    if count <= SLOTS:
        held[np.arange(n), 8 + start.labels] = 1
    else:
        classes[:, 0] = start.labels
        held[:, 8] = 1
    sums = np.zeros((count + 2, 10))
    sums[:count, MEMBERS] = sums[:count, SQUARES] = groups.members[:, 0]
    for column, values in (
        (HELD_MASS, groups.mass),
        (INSIDE, groups.inside),
        (UNPAIRED, groups.unpaired),
    ):
        sums[:count, column : column + values.shape[1]] = values
    table = np.zeros((count + 2, 8), F)
    table[:count, SIZE] = groups.members[:, 0] / n
    sent = np.empty((len(net.rows.heads), 8), np.uint16)
    table[:count, OPEN] = groups.rows.starts < groups.rows.ends
    table[count + 1, OPEN] = 1
    pins = (table[start.labels, OPEN] == 0) & (net.rows.starts < net.rows.ends)
    pins = pins if pinned is None else pins | pinned
    state = State(held, sent, pins, np.ones(n, np.uint8), table, sums, np.ones(BACKGROUND + 2))
    model = Model(net.mass, net.unpaired, net.form, net.total, net.unit, resize)
    refit(state, model)
    state.figures[:BACKGROUND] = -np.inf, -np.inf, 0, 0

    turns = plan_turns(net, seed)
    staged = room_for(turns), room_for(turns, 40, dtype=F), np.zeros(turns.parts, np.uint64)

    def scratch() -> tuple[Any, ...]:
        lanes = np.tile(np.arange(8, dtype=F), (8, 1))
        return new_tally(SLOTS * net.longest, count + 2), np.empty((net.longest + 1, 16), F), lanes

    arguments = net.rows, state, model, turns, *staged
    arcs = 8 * net.arcs // turns.count
    run_steps(_sweeps, sweeps * turns.count, turns.parts, arcs, arguments, scratch)
    evidence = min(state.figures[EVIDENCE], state.figures[EARLIER])
    return Flows(classes[:, :SLOTS], held[:, 8 : 8 + SLOTS], float(evidence))


@kernel
def _sweeps(
    board: np.ndarray,
    rows: Rows,
    state: State,
    model: Model,
    turns: Turns,
    nodes: np.ndarray,
    updates: np.ndarray,
    listed: np.ndarray,
    tally: Tally,
    inflows: np.ndarray,
    work: np.ndarray,
) -> None:
    figures = state.figures
    taken = 0
    while True:
        step, part = next_task(board, taken)
        if step < 0:
            return
        taken += 1
        sweep, turn = divmod(step, turns.count)
        if part < turns.parts:
            listed[part] = deal(turns, turn, part, 0, state.awake, nodes[part])
            for t in range(listed[part]):
                fetch_row(rows, nodes[part, t + U(3)])
                soon = nodes[part, t + U(1)]
                fetch_neighbors(rows, soon, state.held, 16)
                prefetch(state.held, U(16) * soon)
                arcs = first_arcs(rows, soon)
                for e in range(arcs.start, arcs.stop, U(4)):
                    prefetch(state.sent, U(8) * e)
                scratch = tally, inflows, work
                update(rows, state, model, nodes[part, t], sweep > 0, scratch, updates[part, t])
            continue
        for p in range(turns.parts):
            for t in range(listed[p]):
                apply(state, model, nodes[p, t], updates[p, t])
        if turn == turns.count - 1:
            figures[EARLIER] = figures[EVIDENCE]
            figures[EVIDENCE] = evidence = refit(state, model)
            small = TOLERANCE / SWEEPS * max(abs(evidence), len(state.held) / 10)
            steady = abs(evidence - figures[EARLIER]) < small
            figures[STEADY] = figures[STEADY] + 1 if steady else 0
            if figures[STEADY] == 2:
                stop(board)
