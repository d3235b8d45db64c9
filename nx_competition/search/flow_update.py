"""One node's step in a contest of flows: the two equations at the head of `flows`."""

from typing import Any

import numpy as np

from ..lanes import exp, highest, load, log, maximum, repeat, store, total, where_equal
from ..runtime import U, inline
from .constants import FAINTEST, SLOTS
from .flow_state import (
    CLASSES,
    FULL,
    LIKELIHOOD,
    MASS,
    NEGATIVE,
    OPEN,
    POSITIVE,
    SHARES,
    SIZE,
    SURPLUS,
    THETA,
    F,
    Model,
    State,
    class_of,
)
from .network import Rows, weight_of
from .tally import Tally, add_heard, take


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
            tally.heard[count] = class_of(held[j, s])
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
def _look_up(state: State, model: Model, i: Any, classes: Any, before: Any, work: Any) -> Any:
    """Return, in node i's lanes, each class's size, its θ in each layer, and its pressure."""
    table, mass, form = state.table, model.mass, model.form
    store(work, 0, classes)
    for s in range(8):
        c = class_of(work[0, s])
        work[1, s] = table[c, SIZE]
        work[2, s] = table[c, THETA]
        work[3, s] = table[c, THETA + 1]
    pressure = repeat(F(0))
    for k in range(mass.shape[1]):
        layer = k if len(form) > 1 else 0
        pull = 0.0
        for a in range(mass.shape[1]):
            pull += mass[i, a] * form[layer, a, k]
        for s in range(8):
            c = class_of(work[0, s])
            work[4, s] = table[c, SURPLUS + layer]
            work[5, s] = table[c, MASS + k]
        pressure = pressure + load(work, 32) * (load(work, 40) - before * mass[i, k]) * pull
    return load(work, 8), load(work, 16), load(work, 24), pressure * model.unit


@inline
def _log_is_due(rows: Rows, e: Any, end: Any) -> Any:
    """Without weights, the factors of four arcs are multiplied and share one logarithm."""
    return len(rows.weights) > 0 or (end - e) & U(3) == 1


@inline
def update(
    rows: Rows, state: State, model: Model, i: Any, started: bool, scratch: Any, out: np.ndarray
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
    mean = state.table[len(state.table) - 1, THETA]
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
