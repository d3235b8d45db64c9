"""Maximize modularity at a given resolution, in the manner of Traag et al.'s Leiden (2019)."""

import numpy as np

from .constants import CONTRAST, FLOW_SWEEPS, TOLERANCE
from .groups import interior, quotient
from .moves import move_nodes
from .network import Network, compact, parents_of, singletons
from .null import expected_within, null_form


def maximize(
    net: Network, labels: np.ndarray, resolution: float, seed: int, refine: bool = True
) -> np.ndarray:
    """Return `labels` after one pass: move nodes, then ever larger parts of communities.

    Unless it is to `refine`, the parts are whole communities, as in Louvain.
    """
    labels = labels.copy()
    parts_of_nodes = singletons(net.size)
    while net.arcs:
        seed += 1000
        move_nodes(net, labels, resolution, seed, FLOW_SWEEPS, tolerance=TOLERANCE / 10)
        count = compact(labels)
        if count == net.size:
            break
        parts = singletons(net.size)
        if refine:
            move_nodes(interior(net, labels), parts, CONTRAST * resolution, seed, sweeps=1)
        if (size := compact(parts)) == net.size:
            parts, size = labels, count
        net, labels = quotient(net, parts, size), parents_of(parts, labels, size)
        parts_of_nodes = parts[parts_of_nodes]
    return labels[parts_of_nodes]


def modularity(groups: Network, resolution: float = 1.0) -> float:
    """Return the modularity of the partition whose quotient graph is `groups`, less its loops."""
    expected = expected_within(groups.mass, null_form(groups.mass, groups.signed)).sum(axis=0)
    inside = groups.inside.sum(axis=0)
    surplus = inside[0] - resolution * expected[0] - (inside - expected)[1:].sum()
    return float(surplus / groups.total.sum())
