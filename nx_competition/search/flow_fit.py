"""Refit the classes of a contest of flows to the shares that the nodes hold."""

from math import lgamma
from math import log as ln
from typing import Any

import numpy as np

from ..lanes import load, store
from ..runtime import inline, kernel
from .constants import SLOTS
from .evidence import background_rate, common_cost, group_cost
from .flow_state import (
    BACKGROUND,
    CLASSES,
    EXPECTED,
    GAINED,
    HELD_MASS,
    INSIDE,
    LIKELIHOOD,
    MASS,
    MEMBERS,
    OPEN,
    POSITIVE,
    SHARES,
    SIZE,
    SQUARES,
    SURPLUS,
    THETA,
    UNPAIRED,
    F,
    Model,
    State,
    class_of,
)
from .null import expected_between

STRONGEST = 1e4  # With a higher θ, float32 could not divide the echo out.


@inline
def apply(state: State, model: Model, i: Any, new: np.ndarray) -> None:
    """Give node i its new shares, and add its terms to the sums of this sweep."""
    held, table, sums = state.held, state.table, state.sums
    for s in range(SLOTS):
        share, c = new[SHARES + s], class_of(new[CLASSES + s])
        for k in range(model.mass.shape[1]):
            table[class_of(held[i, s]), MASS + k] -= held[i, 8 + s] * F(model.mass[i, k])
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
def refit(state: State, model: Model) -> float:
    """Fit the classes to the sums of a sweep, clear those, and return the evidence of the sweep."""
    _share_out_the_rest(state, model)
    evidence = _evidence(state, model)
    _fit_sizes(state, model)
    for layer in range(len(model.total)):
        _fit_contrasts(state, model, layer)
    for c in range(len(state.sums)):
        for column in range(state.sums.shape[1]):
            state.sums[c, column] = 0
    state.figures[GAINED] = 0
    return evidence


@inline
def _share_out_the_rest(state: State, model: Model) -> None:
    """Share out by size what no node holds by name, and take it to be as dense as before."""
    table, sums, figures = state.table, state.sums, state.figures
    count, n = len(table) - 2, len(state.held)
    masses, layers = model.mass.shape[1], len(model.total)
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


@inline
def _evidence(state: State, model: Model) -> float:
    """Return the log-likelihood that the last sweep gained over chance, less the classes' cost."""
    table, sums, figures = state.table, state.sums, state.figures
    count, n, unit = len(table) - 2, len(state.held), model.unit
    evidence = figures[GAINED]
    alive = purity = 0.0
    for c in range(count):
        members = sums[c, MEMBERS]
        if members > 0.5:
            alive += 1
            purity += sums[c, SQUARES] / members
            evidence -= group_cost(members, unit * sums[c, INSIDE] / 2) + members * ln(members / n)
    # Renaming the classes gives another partition only as far as they are distinct.
    alive = min(max(alive, 1.0), n)
    evidence -= common_cost(n, alive) + lgamma(alive + 1) * (1 - purity / alive)
    for layer in range(len(model.total)):
        sparse = figures[BACKGROUND + layer]
        for c in range(count):
            evidence -= unit * table[c, SURPLUS + layer] * sums[c, EXPECTED + layer] / 2
        evidence += unit * model.total[layer] * (ln(sparse) + 1 - sparse) / 2
    return evidence


@inline
def _fit_sizes(state: State, model: Model) -> None:
    """Set each class's prior size, if it may change, and start the row of the rest afresh."""
    table, rest = state.table, len(state.table) - 1
    table[rest, SIZE] = 1
    table[rest, MASS] = table[rest, MASS + 1] = table[rest, OPEN] = 0
    for c in range(rest - 1):
        if model.resize:
            table[c, SIZE] = max(state.sums[c, MEMBERS] / len(state.held), 1e-12)
        table[rest, OPEN] += table[c, SIZE] * table[c, OPEN]


@inline
def _fit_contrasts(state: State, model: Model, layer: int) -> None:
    """Set ω_out and each class's θ in one layer, and their means in the row of the rest."""
    table, sums, unit = state.table, state.sums, model.unit
    count, rest = len(table) - 2, len(table) - 1
    masses, layers = model.mass.shape[1], len(model.total)
    weight = model.total[layer]
    within = chance = 0.0
    for c in range(count):
        within += sums[c, INSIDE + layer]
        chance += sums[c, EXPECTED + layer]
    sparse = background_rate(weight - within, weight - chance, unit)
    state.figures[BACKGROUND + layer] = sparse
    common = (within - sparse * chance) / (weight + 1e-300)
    table[rest, THETA + layer] = 0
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
        table[c, THETA + layer] = contrast
        table[c, SURPLUS + layer] = contrast * sparse
        size = table[c, SIZE] * table[c, OPEN]
        table[rest, THETA + layer] += size * size * contrast
        for k in range(layer, masses if layers == 1 else layer + 1):
            table[rest, MASS + k] += size * contrast * sparse * table[c, MASS + k]
