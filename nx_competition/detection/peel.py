"""Look inside each community as if it were the whole graph.

No one resolution or contrast suits small groups beside a large one, or faint groups beside a
sharp one, so a search with one of each may have left them joined.
"""

from math import lgamma, log, log1p

import numpy as np

from ..runtime import kernel
from .fit import DECISIVE, Fit, fit, fit_labels
from .moves import Moves
from .network import Network, Rows, interior, singletons

LARGE = 0.1  # of all nodes: such a community is divided if that is supported within it
SMALLEST = 40  # nodes, below which no division can be decisive


def peel(moves: Moves, found: Fit) -> Fit:
    """Divide every community by its own modularity, and free the parts that deserve it."""
    net, inner = moves.net, interior(moves.net, found.labels)
    scale = np.sqrt(net.total / found.groups.rows.degree)[found.labels]
    local = inner._replace(rows=inner.rows._replace(degree=inner.rows.degree * scale))
    parts = moves.merge(singletons(local), local, 1.0)
    owner = np.empty(parts.groups.size, np.uint32)
    owner[parts.labels] = found.labels

    def freed(free: np.ndarray) -> Fit:
        number = np.unique(np.where(free, -1 - np.arange(len(free)), owner), return_inverse=True)[1]
        return fit_labels(net, number.astype(np.uint32)[parts.labels], int(number.max()) + 1)

    borders, volume = np.zeros(len(owner)), np.bincount(parts.labels, net.rows.degree)
    free = _standing_alone(found, parts.groups, volume, owner, borders)
    peeled = freed(free) if free.any() else found
    if peeled.score >= found.score:
        peeled, free[:] = found, False
    large = (found.groups.members >= max(LARGE * net.size, SMALLEST)).nonzero()[0]
    divided = [c for c in large if _supported(parts.groups, borders, (owner == c).nonzero()[0])]
    return freed(free | np.isin(owner, divided)) if divided else peeled


def _supported(parts: Network, borders: np.ndarray, chosen: np.ndarray) -> bool:
    """Say whether the `chosen` parts are communities of the graph that they form alone."""
    volume = parts.inside[chosen] + borders[chosen]
    rows = parts.rows._replace(
        starts=parts.rows.starts[chosen], ends=parts.rows.ends[chosen], degree=volume
    )
    alone = parts._replace(
        rows=rows,
        size=len(chosen),
        inside=parts.inside[chosen],
        members=parts.members[chosen],
        total=volume.sum(),
    )
    return bool(volume.all()) and fit(chosen, alone).length < -DECISIVE


def _standing_alone(
    found: Fit, parts: Network, volume: np.ndarray, owner: np.ndarray, borders: np.ndarray
) -> np.ndarray:
    """Say for each of `parts`, of community `owner`, whether L is shorter with it set apart.

    `borders` receives the weight between each part and the rest of its community.
    """
    groups, free = found.groups, np.zeros(parts.size, bool)
    outside = found.resolution * found.contrast / np.expm1(found.contrast)  # ω_out
    of_parts = parts.rows, volume, parts.inside, parts.members
    of_owners = groups.rows.degree[owner], groups.inside[owner], groups.members[owner]
    overhead = log(len(found.labels) / groups.size**2)  # of one more group, in L
    _test_parts(*of_parts, *of_owners, outside, overhead, groups.total, groups.unit, borders, free)
    return free


@kernel
def _test_parts(
    rows: Rows,
    volume: np.ndarray,
    inside: np.ndarray,
    members: np.ndarray,
    owner_volume: np.ndarray,
    owner_inside: np.ndarray,
    owner_members: np.ndarray,
    outside: float,
    overhead: float,
    total: float,
    unit: float,
    borders: np.ndarray,
    free: np.ndarray,
) -> None:
    def likelihood(within: float, volume: float) -> float:
        return within * (log(within * total / volume**2) - 1) if within > 0 else 0.0

    for p in range(len(free)):
        others, rest = owner_members[p] - members[p], owner_volume[p] - volume[p]
        for e in range(rows.starts[p], rows.ends[p]):
            borders[p] += rows.weights[e] if len(rows.weights) else 1.0
        if others < 2 or members[p] < 2:
            continue
        border = 2 * borders[p]
        gain = likelihood(inside[p], volume[p]) - likelihood(owner_inside[p], owner_volume[p])
        gain += likelihood(owner_inside[p] - inside[p] - border, rest)
        gain += border * log(outside) - outside * 2 * volume[p] * rest / total
        cost = lgamma(owner_members[p] + 1) - lgamma(members[p] + 1) - lgamma(others + 1)
        free[p] = gain * unit / 2 > cost + overhead + log1p(inside[p] * unit / 2) / 2
