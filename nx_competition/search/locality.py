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
from .network import Network, Rows, weight_of

SAMPLES = 4096


def has_local_borders(net: Network, found: Fit, seed: int) -> bool:
    """Compare a sample of the edges between groups with the model. Rows must be sorted."""
    lengths = net.rows.ends - net.rows.starts
    order = np.argsort(
        found.labels.astype(np.uint16) if found.count < 2**16 else found.labels, kind="stable"
    )
    reach = np.r_[0, lengths[order].cumsum(dtype=np.int64)]
    bounds = np.r_[0, found.groups.members[:, 0].cumsum()].astype(np.int64)
    seen, expected, variance = _sample(net.rows, found.labels, order, reach, bounds, seed)
    return seen > LOCALITY * expected + 2 * np.sqrt(variance)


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
    order: np.ndarray,
    reach: np.ndarray,
    bounds: np.ndarray,
    seed: int,
) -> tuple[float, float, float]:
    """Return the mean closeness to i of where an arc (i, j) leads on from j, and from j's group.

    The third figure is the variance of their difference. Walks are drawn evenly, and then count
    in proportion to their weight.
    """
    seen = expected = seen_weight = expected_weight = squares = 0.0
    found = 0
    for draw in range(0, 3 * 16 * SAMPLES, 3):
        e = _below(len(rows.heads), scramble(seed, draw))
        i, j = _last_up_to(rows.starts, 0, len(labels), e), rows.heads[e]
        if labels[i] == labels[j] or weight_of(rows, e) < 0:
            continue
        onward = rows.starts[j] + _below(rows.ends[j] - rows.starts[j], scramble(seed, draw + 1))
        first, last = bounds[labels[j]], bounds[labels[j] + 1]
        place = reach[first] + _below(reach[last] - reach[first], scramble(seed, draw + 2))
        member = _last_up_to(reach, first, last, place)
        other = rows.starts[order[member]] + (place - reach[member])
        if rows.heads[onward] != i:
            weight = weight_of(rows, e) * max(weight_of(rows, onward), 0.0)
            value = weight * _closeness(rows, labels, i, rows.heads[onward])
            seen, seen_weight, squares = seen + value, seen_weight + weight, squares + value**2
        if rows.heads[other] != i and rows.heads[other] != j:
            weight = weight_of(rows, e) * max(weight_of(rows, other), 0.0)
            expected += weight * _closeness(rows, labels, i, rows.heads[other])
            expected_weight += weight
        found += 1
        if found == SAMPLES:
            break
    if not (seen_weight and expected_weight):
        return 0.0, 0.0, 0.0
    return seen / seen_weight, expected / expected_weight, 2 * squares / seen_weight**2
