"""Tell whether the borders between groups are local, as in a map, or spread as the model says.

In a planted partition, a node's neighbour in another group is like any other member of that
group. Where nodes lie in a space, or meet in teams, that neighbour's own neighbours are close to
the node too: they are in its group, or are its neighbours.
"""

from typing import Any

import numpy as np

from ..runtime import U, inline, kernel, scramble
from .constants import LOCALITY
from .evidence import Fit
from .groups import Members, sort_by_group
from .network import Network, Rows, weight_of

SAMPLES = 4096


def has_local_borders(net: Network, found: Fit, seed: int) -> bool:
    """Compare a sample of the edges between groups with the model. Rows must be sorted."""
    between = 1 - found.groups.inside.sum() / net.total.sum()
    borders = np.empty((int(SAMPLES / max(between, 1 / 16)), 2), np.uint32)
    borders = borders[: _list_borders(net.rows, found.labels, borders)]
    borders = borders[:: max(len(borders) // SAMPLES, 1)].copy()
    members = sort_by_group(net, found.labels, found.count)
    reach = np.zeros(net.size + 1, np.uint32)
    (net.rows.ends - net.rows.starts).take(members.order[: net.size]).cumsum(out=reach[1:])
    seen, expected, variance = _sample(net.rows, found.labels, borders, members, reach, seed)
    return seen > LOCALITY * expected + 2 * np.sqrt(variance)


@kernel
def _list_borders(rows: Rows, labels: np.ndarray, borders: np.ndarray) -> int:
    """Look at evenly spaced arcs. List the tail and the place of those that join two groups."""
    i = count = 0
    spacing = len(rows.heads) / len(borders)
    for draw in range(len(borders)):
        e = U((draw + scramble(0, draw) * 2.0**-32) * spacing)
        while i + 1 < len(labels) and rows.ends[i] <= e:
            i += 1
        borders[count, 0], borders[count, 1] = i, e
        if rows.starts[i] <= e < rows.ends[i]:
            count += (labels[i] != labels[rows.heads[e]]) & (weight_of(rows, e) > 0)
    return count


@inline
def _last_up_to(values: np.ndarray, low: Any, high: Any, target: Any) -> Any:
    """Return the last place from `low` to before `high` whose sorted value is at most `target`."""
    low, size = np.int64(low), np.int64(high) - np.int64(low)
    while size > 1:
        half = size >> 1
        low += half * (values[U(low + half)] <= target)
        size -= half
    return low


@inline
def _below(limit: Any, bits: Any) -> Any:
    return np.int64(bits * U(limit) >> U(32))


@inline
def _closeness(rows: Rows, labels: np.ndarray, i: Any, k: Any) -> Any:
    """Return the weight from node i to node k, plus 1 if they are in one group."""
    e = _last_up_to(rows.heads, rows.starts[i], rows.ends[i], k)
    return (labels[k] == labels[i]) + (rows.heads[e] == k) * max(weight_of(rows, e), 0.0)


@kernel
def _sample(
    rows: Rows,
    labels: np.ndarray,
    borders: np.ndarray,
    members: Members,
    reach: np.ndarray,
    seed: int,
) -> tuple[float, float, float]:
    """Return the mean closeness to i of where an arc (i, j) leads on from j, and from j's group.

    The third figure is the variance of their difference. Walks are drawn evenly, and then count
    in proportion to their weight.
    """
    seen = expected = seen_weight = expected_weight = squares = 0.0
    for draw in range(len(borders)):
        i, e = borders[draw, 0], borders[draw, 1]
        j = rows.heads[e]
        onward = rows.starts[j] + _below(rows.ends[j] - rows.starts[j], scramble(seed, 2 * draw))
        first, last = members.bounds[labels[j]], members.bounds[labels[j] + 1]
        place = reach[first] + _below(reach[last] - reach[first], scramble(seed, 2 * draw + 1))
        member = _last_up_to(reach, first, last, place)
        other = rows.starts[members.order[member]] + (place - reach[member])
        if rows.heads[onward] != i:
            weight = weight_of(rows, e) * max(weight_of(rows, onward), 0.0)
            value = weight * _closeness(rows, labels, i, rows.heads[onward])
            seen, seen_weight, squares = seen + value, seen_weight + weight, squares + value**2
        if rows.heads[other] != i and rows.heads[other] != j:
            weight = weight_of(rows, e) * max(weight_of(rows, other), 0.0)
            expected += weight * _closeness(rows, labels, i, rows.heads[other])
            expected_weight += weight
    if not (seen_weight and expected_weight):
        return 0.0, 0.0, 0.0
    return seen / seen_weight, expected / expected_weight, 2 * squares / seen_weight**2
