"""Sweeps: each node in turn hears its neighbours' classes and updates its own.

Three rules share the pattern: `flow_sweeps` (the edge contest), `soft_sweeps` (settling) and
`hard_sweeps` (moves by modularity). A class's mass is its volume, kept as a running total.
`calm` is how much a node's neighbours may still change before it needs another look.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..runtime import draw, in_threads, inline, kernel, prefetch
from .network import CACHED, CHUNK_ARCS, THREADED_ARCS, Network, Rows, U, spans

SLOTS = 4  # classes that a node remembers while settling
FAINT = -4.0  # a class this far behind the leader, in log odds, is forgotten
STIR = 0.08  # a change of share that is worth waking the neighbours for

WHOLE_SHARE = np.array([0, 1], np.float32).view(np.uint64)[0]  # `pack(0, 1)`
AHEAD = 24  # arcs
MASS, TALLY = 0, 1  # columns of the table of classes: side by side, they are one read
NO_KEY = -(2**63)
ODD = 0x9E3779B1  # scrambles class numbers, so that ties do not follow the order of the nodes
ODD_INVERSE = pow(ODD, -1, 2**32)


def sweep(
    rule: Callable[..., int],
    net: Network,
    state: np.ndarray,
    mass: np.ndarray,
    sweeps: int,
    tolerance: float,
    seed: int,
    *parameters: float,
    in_halves: bool = True,
) -> None:
    """Apply `rule` until at most a share `tolerance` of nodes change class, or for `sweeps`.

    A large graph is swept in two halves at once. Each sees its own updates as they happen and the
    other's after the sweep, so the outcome does not depend on threads.
    """
    rows, few, calm = net.rows, int(tolerance * net.size), np.zeros(net.size, np.float32)
    table = np.zeros((len(mass), 2), np.float32)
    table[:, MASS] = mass
    if in_halves and net.arcs >= THREADED_ARCS:
        steps = spans(rows.starts, net.arcs)
        middle = steps[0][1][0]
        sides = (state, table, calm), (state.copy(), table.copy(), calm.copy())
        (other_state, other_table, other_calm), before = sides[1], table[:, MASS].copy()

        def half(job: tuple[int, tuple[int, int]]) -> int:
            side, span = job
            return rule(*span, rows, *sides[side], 1, 0, seed, *parameters)

        while sweeps and np.count_nonzero(calm <= 0) * net.arcs >= THREADED_ARCS * net.size / 2:
            sweeps, seed = sweeps - 1, seed + 1
            other_calm[middle:] = calm[middle:]
            calm[middle:] = other_calm[:middle] = 0
            changed = sum(sum(in_threads(half, enumerate(step))) for step in steps)
            state[middle:], other_state[:middle] = other_state[middle:], state[:middle]
            np.subtract(other_table[:, MASS], before, out=before)
            before += table[:, MASS]
            table[:, MASS] = other_table[:, MASS] = before
            calm += other_calm
            if changed <= few:
                return
    if net.arcs < CHUNK_ARCS:
        rule(0, net.size, rows, state, table, calm, sweeps, few, seed + 1, *parameters)
        return
    chunks = [span for step in spans(rows.starts, net.arcs) for span in step]
    for turn in range(1, sweeps + 1):
        arguments = rows, state, table, calm, 1, 0, seed + turn, *parameters
        if sum(rule(*span, *arguments) for span in chunks) <= few:
            return


@inline
def pack(c: Any, share: Any) -> Any:
    """One word for a class and its share, so that a neighbour is one read."""
    return U(np.float32(share).view(np.uint32)) << U(32) | U(c)


@inline
def _share(word: Any) -> Any:
    return np.uint32(word >> U(32)).view(np.float32)


@inline
def _key(score: Any, c: Any) -> Any:
    """An integer that sorts by score, then class: the best is found without a branch."""
    bits = np.int64(np.float32(score).view(np.int32))
    return (bits ^ (bits >> 31 & 0x7FFFFFFF)) << 32 | (np.int64(c) * ODD & 0xFFFFFFFF)


@inline
def _unkey(key: Any) -> tuple[Any, Any]:
    bits = key >> 32
    score = np.int32(bits ^ (bits >> 31 & 0x7FFFFFFF)).view(np.float32)
    return score, np.uint32(key * ODD_INVERSE & 0xFFFFFFFF)


@inline
def _ahead(rows: Rows, e: Any, arcs: int) -> Any:
    """The neighbour that will be read `arcs` after arc `e`."""
    return U(rows.heads[min(e + U(arcs), U(len(rows.heads) - 1))])


@inline
def _fetch(rows: Rows, e: Any, state: np.ndarray, table: np.ndarray) -> None:
    """On a large graph, ask early for a neighbour's class, and then for that class's row."""
    if len(state) > CACHED:
        prefetch(state, _ahead(rows, e, 2 * AHEAD))
    if len(table) > 2 * CACHED:
        j = min(_ahead(rows, e, AHEAD), U(len(state) - 1))  # a gap between rows holds anything
        prefetch(table, U(2) * np.uint32(state[j]))


@kernel
def _shuffle(order: np.ndarray, first: int, seed: int) -> None:
    """Fill `order` with the nodes from `first` on, shuffled in runs that keep reads close."""
    n = len(order)
    run = min(1 + n // 1024, 128)
    runs: Any = np.empty((n + run - 1) // run, np.int64)
    state = U(seed) * U(0x9E3779B97F4A7C15) + U(first)
    for r in range(len(runs)):
        state, chance = draw(state)
        other = int(chance * (r + 1))
        runs[r] = runs[other]
        runs[other] = r
    t = 0
    for start in runs * run:
        for i in range(start, min(start + run, n)):
            order[t] = first + i
            t += 1


@kernel
def _scratch(first: int, stop: int, rows: Rows, slots: Any) -> tuple[Any, Any]:
    """Room for the order of visits, and for the classes that one node hears."""
    longest: Any = 0
    for i in range(first, stop):
        longest = max(longest, np.int64(rows.ends[i]) - np.int64(rows.starts[i]))
    heard = np.empty(slots * longest + 1, np.uint64)
    return np.empty(stop - first, np.uint32), heard


@kernel
def flow_sweeps(
    first: int,
    stop: int,
    rows: Rows,
    state: np.ndarray,
    table: np.ndarray,
    calm: np.ndarray,
    sweeps: int,
    few: int,
    seed: int,
    competition: float,
    penalty: float,
) -> int:
    """Give each node to the class with the most inflow for its mass.

    A node that holds a share u of its class sends w u (1 - λ + λu) over an edge: eq. 4 of the
    edge-domination paper, with u in place of the edge's 1 - σ. A class's strength at a node is
    (inflow - penalty d mass)² / mass, so that large classes must bring more than chance would; u is
    the leader's part of the two highest strengths. `state` packs the class with u (1 - λ + λu).
    """
    order, heard = _scratch(first, stop, rows, np.int64(1))
    weighted = len(rows.weights) > 0
    changed = 0
    for turn in range(sweeps):
        _shuffle(order, first, seed + turn)
        changed = 0
        for i in order:
            start = U(rows.starts[i])
            count = U(rows.ends[i]) - start
            for t in range(count):
                _fetch(rows, start + t, state, table)
                heard[t] = word = state[rows.heads[start + t]]
                sent = _share(word) * rows.weights[start + t] if weighted else _share(word)
                table[np.uint32(word), TALLY] += sent
            own, d = np.uint32(state[i]), np.float32(rows.degree[i])
            table[own, MASS] -= d
            cost = np.float32(penalty * d)
            best = second = _key(1e-37, own)
            for t in range(count):
                c = np.uint32(heard[t])
                held = abs(table[c, MASS])
                surplus = max(table[c, TALLY] - cost * held, np.float32(0))
                key = _key(surplus * surplus / (held + d), c)
                table[c, TALLY] = 0
                second, best = max(second, min(best, key)), max(best, key)
            strength, c = _unkey(best)
            u = strength / (strength + _unkey(second)[0])
            state[i] = pack(c, u * (1 - competition + competition * u))
            table[c, MASS] += d
            changed += c != own
        if changed <= few:
            break
    return changed


@kernel
def soft_sweeps(
    first: int,
    stop: int,
    rows: Rows,
    state: np.ndarray,
    table: np.ndarray,
    calm: np.ndarray,
    sweeps: int,
    few: int,
    seed: int,
    gain: float,
    penalty: float,
    appeal: float,
) -> int:
    """Set share ∝ mass^appeal exp(gain (Σ w neighbour's share - penalty d mass)).

    `state` packs each node's `SLOTS` strongest classes with their shares, leader first.
    """
    order, heard = _scratch(first, stop, rows, np.int64(SLOTS))
    prior = np.empty(len(table), np.float32)
    odds = np.empty(SLOTS, np.float32)
    weighted = len(rows.weights) > 0
    changed = 0
    for turn in range(sweeps):
        _shuffle(order, first, seed + turn)
        for g in range(len(table)):
            prior[g] = appeal * np.log(max(table[g, MASS], 1e-30))
        changed = 0
        for i in order:
            if calm[i] > 0 or rows.starts[i] == rows.ends[i]:
                continue
            length = U(0)
            for e in range(U(rows.starts[i]), U(rows.ends[i])):
                j = rows.heads[e]
                prefetch(state, _ahead(rows, e, AHEAD) * U(SLOTS))
                for s in range(SLOTS):  # copy all, keep those with a share: no branch to guess
                    word = state[j, s]
                    if weighted:
                        heard[length] = pack(np.uint32(word), _share(word) * rows.weights[e])
                    else:
                        heard[length] = word
                    length += U(word >> U(32) != 0)
            count = U(0)
            for t in range(length):
                heard[count] = word = heard[t]
                count += U(np.float32(table[np.uint32(word), TALLY]).view(np.uint32) == 0)
                table[np.uint32(word), TALLY] += _share(word)
            d, before = rows.degree[i], state[i, 0]
            for s in range(SLOTS):
                table[np.uint32(state[i, s]), MASS] -= d * _share(state[i, s])
            k0 = k1 = k2 = k3 = NO_KEY  # the best four, in order
            for t in range(count):
                c: Any = np.uint32(heard[t])
                key = _key(gain * (table[c, TALLY] - penalty * d * table[c, MASS]) + prior[c], c)
                table[c, TALLY] = 0
                k0, key = max(k0, key), min(k0, key)
                k1, key = max(k1, key), min(k1, key)
                k2, key = max(k2, key), min(k2, key)
                k3 = max(k3, key)
            keys, top, leader = (k0, k1, k2, k3), *_unkey(k0)
            odds[0] = total = np.float32(1)
            for s in range(1, SLOTS):
                behind = _unkey(keys[s])[0] - top
                odds[s] = np.exp(behind) if keys[s] != NO_KEY and behind > FAINT else 0
                total += odds[s]
            for s in range(SLOTS):
                c, share = _unkey(keys[s])[1] if odds[s] else leader, odds[s] / total
                state[i, s] = pack(c, share)
                table[c, MASS] += d * share
            changed += leader != np.uint32(before)
            lead = top - (_unkey(k1)[0] if k1 != NO_KEY else prior[leader])
            calm[i] = max(lead + FAINT, STIR) / gain
            shift = 1 if leader != np.uint32(before) else abs(1 / total - _share(before))
            if shift > STIR:
                for e in range(U(rows.starts[i]), U(rows.ends[i])):
                    calm[rows.heads[e]] -= 2 * shift * (rows.weights[e] if weighted else 1)
        if changed <= few and turn > 0:
            break
    return changed


@kernel
def hard_sweeps(
    first: int,
    stop: int,
    rows: Rows,
    labels: np.ndarray,
    table: np.ndarray,
    calm: np.ndarray,
    sweeps: int,
    few: int,
    seed: int,
    penalty: float,
) -> int:
    """Move each node to the class with the highest Σ w - penalty d mass, if that beats its own."""
    order, heard = _scratch(first, stop, rows, np.int64(1))
    weighted = len(rows.weights) > 0
    changed = 0
    for turn in range(sweeps):
        _shuffle(order, first, seed + turn)
        changed = 0
        for i in order:
            if calm[i] > 0:
                continue
            start = U(rows.starts[i])
            count = U(rows.ends[i]) - start
            for t in range(count):
                _fetch(rows, start + t, labels, table)
                heard[t] = c = labels[rows.heads[start + t]]
                table[c, TALLY] += rows.weights[start + t] if weighted else np.float32(1)
            own, d = labels[i], np.float32(rows.degree[i])
            cost = np.float32(penalty * d)
            stay = table[own, TALLY] - cost * (table[own, MASS] - d)
            table[own, TALLY], best = 0, _key(-np.inf, own)
            for t in range(count):
                c = np.uint32(heard[t])
                best = max(best, _key(table[c, TALLY] - cost * table[c, MASS], c))
                table[c, TALLY] = 0
            gain, c = _unkey(best)
            calm[i] = max(stay - max(gain, 0), 1e-6 * d)
            if c != own and gain > stay + 1e-6 * abs(stay):  # more than rounding
                labels[i] = c
                table[own, MASS] -= d
                table[c, MASS] += d
                changed += 1
                for t in range(count):  # a rival gains w, and the class that it left loses w
                    w = rows.weights[start + t] if weighted else np.float32(1)
                    harm = np.float32((heard[t] != c) + (heard[t] == own))
                    calm[rows.heads[start + t]] -= w * harm
        if changed <= few:
            break
    return changed
