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

from math import lgamma
from math import log as ln
from typing import Any, NamedTuple

import numpy as np

from ..lanes import exp, highest, load, log, maximum, repeat, store, total, where_equal
from ..runtime import U, aligned_zeros, inline, kernel, prefetch
from ..threads import next_task, run_steps, stop
from .constants import FAINTEST, FLOW_SWEEPS, SLOTS, SWEEPS, TOLERANCE
from .evidence import Fit, background_rate, common_cost, group_cost
from .network import Network, Rows, fetch_neighbors, fetch_row, weight_of
from .null import expected_between
from .tally import Tally, add_heard, new_tally, take
from .turns import Turns, deal, plan_turns, room_for

F = np.float32
FULL = 65535  # An arc stores a share as a whole number up to this.
STRONGEST = 1e4  # With a higher θ, float32 could not divide the echo out.

# Columns of the table of classes. The middle three have one for each layer or mass. OPEN is 0 for a
# class that holds whole components and so cannot spread. In the rest's row, it sums the open sizes.
SIZE, CONTRAST, SURPLUS, MASS, OPEN = 0, 1, 3, 5, 7
# Columns of the sums over a sweep.
MEMBERS, SQUARES, HELD_MASS, INSIDE, UNPAIRED, EXPECTED = 0, 1, 2, 4, 6, 8
# Rows of a node's update, eight lanes each.
CLASSES, SHARES, POSITIVE, NEGATIVE, LIKELIHOOD = 0, 8, 16, 24, 32
# Places of the running figures.
EVIDENCE, EARLIER, GAINED, CALM, BACKGROUND = 0, 1, 2, 3, 4


class _State(NamedTuple):
    held: np.ndarray  # (nodes, 16): the bits of eight classes, then their shares
    sent: np.ndarray  # (arcs, 8): the shares last sent along each arc, in its tail's lanes
    pinned: np.ndarray  # For each node, whether it must keep its class.
    awake: np.ndarray
    table: np.ndarray  # A row for each class, then one for an empty lane and one for the rest.
    sums: np.ndarray
    figures: np.ndarray


class _Model(NamedTuple):
    mass: np.ndarray
    unpaired: np.ndarray
    form: np.ndarray
    total: np.ndarray
    unit: float
    resize: bool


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
    state = _State(held, sent, pins, np.ones(n, np.uint8), table, sums, np.ones(BACKGROUND + 2))
    model = _Model(net.mass, net.unpaired, net.form, net.total, net.unit, resize)
    _refit(state, model)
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


@inline
def _bits(x: Any) -> Any:
    return F(x).view(np.uint32)


@inline
def _recruit(rows: Rows, held: np.ndarray, tally: Tally, lane: Any, i: Any) -> tuple[Any, Any]:
    """Give node i's weakest lanes to stronger classes that its neighbours hold.

    Return its classes, and 1 in each lane that kept its class. A neighbour speaks for a class
    with the root of its share, which is close to the log of its factor and quicker to compute.
    """
    count = U(0)
    for e in range(U(rows.starts[i]), U(rows.ends[i])):
        j = rows.heads[e]
        square = weight_of(rows, e) * weight_of(rows, e)
        for s in range(SLOTS):
            tally.heard[count] = _bits(held[j, s])
            tally.amounts[count] = held[j, 8 + s] * square
            count += U(held[j, 8 + s] > F(FAINTEST))
    for t in range(count):
        tally.amounts[t] = np.sqrt(tally.amounts[t])

    classes, shares = load(held, 16 * i), load(held, 16 * i + 8)
    merit = where_equal(shares, highest(where_equal(lane, SLOTS, 0, shares)), 1e30, shares)
    merit = where_equal(lane, SLOTS, 1e30, merit)
    rivals = U(0)
    for entry in range(add_heard(tally, count, U(0), count)):
        c, amount = take(tally, entry)
        mine = where_equal(classes, np.uint32(c).view(F), amount, 0)
        merit = merit + mine
        tally.heard[rivals] = c
        tally.amounts[rivals] = amount
        rivals += U(total(mine) == 0)

    kept = repeat(F(1))
    weakest = F(0) - highest(0 - merit)
    for t in range(rivals):
        if tally.amounts[t] > weakest:
            slot = highest(where_equal(merit, weakest, lane, -1))
            classes = where_equal(lane, slot, np.uint32(tally.heard[t]).view(F), classes)
            merit = where_equal(lane, slot, tally.amounts[t], merit)
            kept = where_equal(lane, slot, 0, kept)
            weakest = F(0) - highest(0 - merit)
    return classes, kept


@inline
def _look_up(state: _State, model: _Model, i: Any, classes: Any, before: Any, work: Any) -> Any:
    """Return, in node i's lanes, each class's size, its θ in each layer, and its pressure."""
    table, mass, form = state.table, model.mass, model.form
    store(work, 0, classes)
    for s in range(8):
        c = _bits(work[0, s])
        work[1, s] = table[c, SIZE]
        work[2, s] = table[c, CONTRAST]
        work[3, s] = table[c, CONTRAST + 1]
    pressure = repeat(F(0))
    for k in range(mass.shape[1]):
        layer = k if len(form) > 1 else 0
        pull = 0.0
        for a in range(mass.shape[1]):
            pull += mass[i, a] * form[layer, a, k]
        for s in range(8):
            c = _bits(work[0, s])
            work[4, s] = table[c, SURPLUS + layer]
            work[5, s] = table[c, MASS + k]
        pressure = pressure + load(work, 32) * (load(work, 40) - before * mass[i, k]) * pull
    return load(work, 8), load(work, 16), load(work, 24), pressure * model.unit


@inline
def _log_is_due(rows: Rows, e: Any, end: Any) -> Any:
    """Without weights, the factors of four arcs are multiplied and share one logarithm."""
    return len(rows.weights) > 0 or (end - e) & U(3) == 1


@inline
def _update(
    rows: Rows, state: _State, model: _Model, i: Any, started: bool, scratch: Any, out: np.ndarray
) -> None:
    """Work out node i's new shares, what it sends, and its terms of the sums, into `out`."""
    held, sent = state.held, state.sent
    tally, inflows, work = scratch
    lane, unit = load(work, 56), F(model.unit)
    ones = repeat(F(1))
    many = len(state.table) > SLOTS + 2
    classes, kept = load(held, 16 * i), ones
    if many:
        classes, kept = _recruit(rows, held, tally, lane, i)
    before = where_equal(lane, SLOTS, 0, load(held, 16 * i + 8) * kept)
    sizes, attraction, repulsion, pressure = _look_up(state, model, i, classes, before, work)

    # The rest's lane holds means over all classes. Take those that are held out of them.
    named = where_equal(lane, SLOTS, 0, sizes)
    rest = max(state.table[len(state.table) - 1, OPEN] - total(named), F(1e-6))
    mean = state.table[len(state.table) - 1, CONTRAST]
    others = max(F(1) - total(named * named * attraction) / (mean + F(1e-30)) - F(1e-5), F(0))
    adjust = where_equal(lane, SLOTS, others / rest, 1)
    attraction = attraction * adjust
    pressure = pressure * adjust

    odds, product = 0 - pressure, ones
    start, end = U(rows.starts[i]), U(rows.ends[i])
    for e in range(start, end):
        j = rows.heads[e]
        w = weight_of(rows, e)
        contrast = attraction if w > 0 else repulsion
        shares = load(held, 16 * j + 8)
        if many:
            shares = repeat(F(0))
            for s in range(SLOTS):
                shares = where_equal(classes, held[j, s], held[j, 8 + s], shares)
        echo = load(sent, U(8) * e) * (kept * F(1 / FULL)) if started else before
        inflow = shares / (1 + contrast * echo)
        remaining = max(F(1) - total(shares - inflow), F(1e-6))
        # A class that j does not hold has its part of j's rest.
        inflow = where_equal(shares, 0, sizes * held[j, 8 + SLOTS], inflow) / remaining
        factor = maximum(1 + contrast * inflow, 1e-6)
        product = product * factor
        if _log_is_due(rows, e, end):
            odds, product = odds + log(product) * (abs(w) * unit), ones
        store(inflows, U(16) * (e - start), factor)
        store(inflows, U(16) * (e - start) + U(8), inflow)

    prior = where_equal(lane, SLOTS, rest if many else F(0), sizes)
    if state.pinned[i]:
        prior = prior * before
    odds = where_equal(prior, 0, -1e30, odds + log(prior))
    top = highest(odds)
    shares = where_equal(prior, 0, 0, exp(odds - top))
    norm = total(shares)
    shares = shares / norm

    positive = negative = pairs = repeat(F(0))
    for e in range(start, end):
        w = weight_of(rows, e)
        outflow = shares / load(inflows, U(16) * (e - start))
        whole = total(outflow)
        store(sent, U(8) * e, where_equal(lane, SLOTS, 0, outflow * (F(FULL) / whole)))
        together = outflow * load(inflows, U(16) * (e - start) + U(8))
        positive = positive + together * max(w, F(0))
        negative = negative + together * max(-w, F(0))
        product = product * whole
        if _log_is_due(rows, e, end):
            pairs, product = pairs + log(product) * abs(w), ones

    store(out, CLASSES, classes)
    # Classes that no neighbour speaks for cannot be likelier than their sizes say.
    store(out, SHARES, where_equal(lane, SLOTS, shares / maximum(shares, rest), shares))
    store(out, POSITIVE, positive * (1 + attraction))
    store(out, NEGATIVE, negative * (1 + repulsion))
    store(
        out, LIKELIHOOD, log(repeat(norm)) + (top + total(shares * pressure)) + pairs * (unit / 2)
    )


@inline
def _apply(state: _State, model: _Model, i: Any, new: np.ndarray) -> None:
    """Give node i its new shares, and add its terms to the sums of this sweep."""
    held, table, sums = state.held, state.table, state.sums
    for s in range(SLOTS):
        share, c = new[SHARES + s], _bits(new[CLASSES + s])
        for k in range(model.mass.shape[1]):
            table[_bits(held[i, s]), MASS + k] -= held[i, 8 + s] * F(model.mass[i, k])
            table[c, MASS + k] += share * F(model.mass[i, k])
            sums[c, HELD_MASS + k] += share * model.mass[i, k]
        sums[c, MEMBERS] += share
        sums[c, SQUARES] += share * share
        for layer in range(len(model.total)):
            sums[c, INSIDE + layer] += new[POSITIVE + 8 * layer + s]
            sums[c, UNPAIRED + layer] += share * share * model.unpaired[i, layer]
    state.figures[GAINED] += new[LIKELIHOOD]
    store(held, 16 * i, load(new, CLASSES))
    store(held, 16 * i + 8, load(new, SHARES))


@kernel
def _refit(state: _State, model: _Model) -> float:
    """Fit the classes to the sums of a sweep, clear those, and return the evidence of the sweep."""
    table, sums, figures = state.table, state.sums, state.figures
    count, n, unit = len(table) - 2, len(state.held), model.unit
    masses, layers = model.mass.shape[1], len(model.total)

    # What no node holds by name is shared out by size, and taken to be as dense as before.
    unheld, first, last = float(n), 0.0, 0.0
    for c in range(count):
        unheld -= sums[c, MEMBERS]
        first += sums[c, HELD_MASS]
        last += sums[c, HELD_MASS + 1]
    whole = model.total[0] if layers == masses else model.total[0] / 2
    spare = max(whole - first, 0.0), max((model.total[1] if layers > 1 else whole) - last, 0.0)
    for c in range(count):
        named = sums[c, HELD_MASS] + sums[c, HELD_MASS + 1]
        part = table[c, SIZE] * table[c, OPEN] / max(table[count + 1, OPEN], 1e-9)
        sums[c, MEMBERS] += part * max(unheld, 0.0)
        for k in range(masses):
            sums[c, HELD_MASS + k] += part * spare[k]
            table[c, MASS + k] = sums[c, HELD_MASS + k]
        mass = sums[c, HELD_MASS : HELD_MASS + 2]
        unnamed = 1 - named / (mass[0] + mass[1] + 1e-300)
        for layer in range(layers):
            chance = expected_between(model.form, layer, mass, mass) - sums[c, UNPAIRED + layer]
            sums[c, EXPECTED + layer] = chance = max(chance, 0.0)
            density = figures[BACKGROUND + layer] + table[c, SURPLUS + layer]
            sums[c, INSIDE + layer] += unnamed * density * chance

    evidence = figures[GAINED]
    alive = purity = 0.0
    for c in range(count):
        members = sums[c, MEMBERS]
        if members > 0.5:
            alive += 1
            purity += sums[c, SQUARES] / members
            evidence -= group_cost(members, unit * sums[c, INSIDE] / 2) + members * ln(members / n)
        if model.resize:
            table[c, SIZE] = max(members / n, 1e-12)
    # Renaming the classes gives another partition only as far as they are distinct.
    alive = min(max(alive, 1.0), n)
    evidence -= common_cost(n, alive) + lgamma(alive + 1) * (1 - purity / alive)

    rest = count + 1
    table[rest, SIZE] = 1
    table[rest, MASS] = table[rest, MASS + 1] = table[rest, OPEN] = 0
    for c in range(count):
        table[rest, OPEN] += table[c, SIZE] * table[c, OPEN]
    for layer in range(layers):
        weight, sparse = model.total[layer], figures[BACKGROUND + layer]
        within = chance = 0.0
        for c in range(count):
            within += sums[c, INSIDE + layer]
            chance += sums[c, EXPECTED + layer]
            evidence -= unit * table[c, SURPLUS + layer] * sums[c, EXPECTED + layer] / 2
        evidence += unit * weight * (ln(sparse) + 1 - sparse) / 2

        sparse = background_rate(weight - within, weight - chance, unit)
        figures[BACKGROUND + layer] = sparse
        common = (within - sparse * chance) / (weight + 1e-300)
        table[rest, CONTRAST + layer] = 0
        table[rest, SURPLUS + layer] = 1
        for c in range(count):
            volume = sums[c, HELD_MASS + layer]
            if layers < masses:
                volume += sums[c, HELD_MASS + 1]
            surplus = sums[c, INSIDE + layer] - sparse * sums[c, EXPECTED + layer]
            # One more edge, as likely to be inside as any, keeps a tiny class from extremes.
            share = (surplus + 2 * common / unit) / (volume + 2 / unit)
            contrast = share * volume / (sparse * sums[c, EXPECTED + layer] + 1e-300)
            low, high = (0.0, STRONGEST) if layer == 0 else (1 / STRONGEST - 1, 0.0)
            contrast = min(max(contrast, low), high) if sums[c, MEMBERS] > 0.5 else 0.0
            table[c, CONTRAST + layer] = contrast
            table[c, SURPLUS + layer] = contrast * sparse
            size = table[c, SIZE] * table[c, OPEN]
            table[rest, CONTRAST + layer] += size * size * contrast
            for k in range(layer, masses if layers == 1 else layer + 1):
                table[rest, MASS + k] += size * contrast * sparse * table[c, MASS + k]

    for c in range(count + 2):
        for column in range(sums.shape[1]):
            sums[c, column] = 0
    figures[GAINED] = 0
    return evidence


@kernel
def _sweeps(
    board: np.ndarray,
    rows: Rows,
    state: _State,
    model: _Model,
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
                for e in range(U(rows.starts[soon]), U(rows.ends[soon]), U(4)):
                    prefetch(state.sent, U(8) * e)
                scratch = tally, inflows, work
                _update(rows, state, model, nodes[part, t], sweep > 0, scratch, updates[part, t])
            continue
        for p in range(turns.parts):
            for t in range(listed[p]):
                _apply(state, model, nodes[p, t], updates[p, t])
        if turn == turns.count - 1:
            figures[EARLIER] = figures[EVIDENCE]
            figures[EVIDENCE] = evidence = _refit(state, model)
            small = TOLERANCE / SWEEPS * max(abs(evidence), len(state.held) / 10)
            steady = abs(evidence - figures[EARLIER]) < small
            figures[CALM] = figures[CALM] + 1 if steady else 0
            if figures[CALM] == 2:
                stop(board)
