"""Hold every community between `min_size` and `max_size` nodes."""

from typing import NamedTuple

import numpy as np

from ..search.bounded import Groups, sweep
from ..search.constants import SWEEPS
from ..search.groups import interior, pieces, quotient
from ..search.network import Network, compact, parents_of, rank_within, singletons
from .plan import NONE, Plan

PROHIBITIVE = 1e30  # No gain is worth any strain at this price.
INFLATION = 1.25  # The price of strain rises by this factor at each sweep.


class _Limits(NamedTuple):
    least: int
    most: int
    rng: np.random.Generator


def within_sizes(net: Network, labels: np.ndarray, plan: Plan, seed: int) -> np.ndarray:
    """Split large groups, merge small ones, and then move nodes until all sizes are allowed.

    A component below `min_size` stays whole. Without k, no community spans two components.
    """
    if not net.size:
        return labels
    limits = _Limits(plan.min_size or 1, plan.max_size or net.size, np.random.default_rng(seed))
    components = pieces(net, np.zeros_like(labels))
    if plan.k is not None:
        return _keeping_count(net, labels, components, plan.k, limits)
    _check_components(np.bincount(components), limits)
    labels = _split_large(net, labels, plan.initial, limits)
    labels = _merge(net, labels, limits.least, limits)
    pools = parents_of(labels, components, labels.max() + 1)
    lower, upper = _bounds(np.bincount(labels), pools, limits)
    labels = _balance(net, Groups.of(net, labels, lower, upper), pools, limits)
    compact(labels)
    return labels


def obeys(labels: np.ndarray, min_size: int | None, max_size: int | None) -> bool:
    """Say whether every group is within the limits."""
    sizes = np.unique(labels, return_counts=True)[1]
    return bool((sizes == sizes.clip(min_size or 1, max_size)).all())


def _check_components(sizes: np.ndarray, limits: _Limits) -> None:
    least, most, _ = limits
    stuck = sizes[(sizes >= least) & (np.ceil(sizes / most) > sizes // least)]
    if len(stuck):
        raise ValueError(
            f"A connected part of the graph has {stuck[0]:,} nodes, which cannot be divided into "
            f"communities of min_size={least} to max_size={most} nodes. Widen the range."
        )


def _keeping_count(
    net: Network, labels: np.ndarray, components: np.ndarray, k: int, limits: _Limits
) -> np.ndarray:
    """Move nodes between `k` groups. A small component moves as one."""
    small = np.bincount(components)[components] < limits.least
    units = np.where(small, net.size + components, singletons(net.size))
    net = quotient(net, units, compact(units))
    start = parents_of(units, labels, net.size)
    groups = Groups.of(net, start, np.full(k, limits.least), np.full(k, limits.most))
    return _balance(net, groups, np.zeros(k, np.intp), limits)[units]


def _split_large(
    net: Network, labels: np.ndarray, earlier: np.ndarray | None, limits: _Limits
) -> np.ndarray:
    """Grow the parts of each group that is too large from single nodes, or from `earlier` parts."""
    large = np.bincount(labels)[labels] > limits.most
    if not large.any():
        return labels
    inner = interior(net, labels)
    parts, free = singletons(net.size), large
    if earlier is not None:
        before = pieces(inner, (earlier - NONE).astype(np.uint32))
        sizes = np.bincount(before)[before]
        free = large & ((sizes == 1) | (sizes > limits.most))
        parts = np.where(free, net.size + parts, before)
    for _ in range(2):
        parts = np.where(large, net.size + _join(inner, parts, free, limits), labels)
        parts = _merge(inner, parts, limits.most, limits)
    if net.signed:  # Nodes that only have foes in common have no edge to grow along.
        alone = np.flatnonzero(large & (np.bincount(parts)[parts] == 1))
        alone = alone[np.argsort(labels[alone], kind="stable")]
        leaders = np.arange(len(alone)) - rank_within(labels[alone], alone) % limits.most
        parts[alone] = parts[alone[leaders]]
        compact(parts)
    return parts


def _merge(net: Network, labels: np.ndarray, least: int, limits: _Limits) -> np.ndarray:
    """Join each group of under `least` nodes to a neighbour, for as long as any has room for it."""
    top = quotient(net, labels, compact(labels))
    while True:
        joined = _join(top, singletons(top.size), top.members[:, 0] < least, limits)
        if (count := compact(joined)) == top.size:
            return labels
        labels, top = joined[labels], quotient(top, joined, count)


def _join(net: Network, labels: np.ndarray, free: np.ndarray, limits: _Limits) -> np.ndarray:
    """Return connected groups, after moves of the `free` nodes that make none too large."""
    count = labels.max() + 1
    groups = Groups.of(net, labels, np.zeros(count), np.full(count, limits.most))
    order = limits.rng.permutation(np.flatnonzero(free))
    for _ in range(2 * SWEEPS):
        if not sweep(net, groups, order, free, PROHIBITIVE):
            break
    return pieces(net, groups.labels)


def _bounds(sizes: np.ndarray, pools: np.ndarray, limits: _Limits) -> tuple[np.ndarray, np.ndarray]:
    """Return each group's least and greatest size. Both are 0 for one that is to be dissolved.

    Groups that are half full last, as far as their component has the nodes to fill them.
    """
    nodes = np.bincount(pools, sizes)
    lasting = np.bincount(pools, 2 * sizes >= limits.least)
    lasting = np.maximum(np.minimum(lasting, nodes // limits.least), np.ceil(nodes / limits.most))
    kept = rank_within(pools, -sizes) < lasting[pools]
    return kept * np.minimum(nodes, limits.least)[pools], kept * limits.most


def _balance(net: Network, groups: Groups, pools: np.ndarray, limits: _Limits) -> np.ndarray:
    """Raise the price of strain until there is none, so that the cheapest moves come first."""
    free = groups.misses[groups.labels] > 0
    order = limits.rng.permutation(net.size)
    price = 0.05 / max(groups.misses.max(), 1)  # At first no move may cost over a tenth of an edge.
    while groups.misses.any():
        if price > PROHIBITIVE:  # Single nodes would have found their places long ago.
            raise ValueError(
                f"No way was found to fill k={len(pools)} communities of {limits.least:,} to "
                f"{limits.most:,} nodes that keeps each connected part below min_size whole. "
                "Change k, or widen min_size and max_size."
            )
        sweep(net, groups, order, free, price, _vacancies(groups, pools, limits.rng))
        price *= INFLATION
    return groups.labels


def _vacancies(groups: Groups, pools: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw for each node a group of its pool that is too small, or else one that has room."""
    short = groups.sizes < groups.lower
    wanting = np.where(np.bincount(pools, short)[pools] > 0, short, groups.sizes < groups.upper)
    # The groups of each pool lie together, with those that want nodes first.
    order = np.lexsort((~wanting, pools))
    first = np.searchsorted(pools[order], pools)[groups.labels]
    choices = np.bincount(pools, wanting)[pools][groups.labels]
    return order[first + (choices * rng.random(len(first))).astype(np.intp)]
