"""Make every community connected."""

import numpy as np

from .evidence import Fit, chance_inside, evidence_by_group
from .groups import pieces, quotient
from .moves import move_nodes
from .network import Network, compact, parents_of, singletons


def connected(net: Network, found: Fit, resolution: float | None = None) -> np.ndarray:
    """Keep each group's largest piece, and any other that has evidence. The rest join a neighbour.

    With a `resolution`, modularity says instead whether those others join or stand alone. In a
    signed graph a common foe is connection enough, so only components part a group.
    """
    if net.signed:
        component = pieces(net, np.zeros_like(found.labels)).astype(np.int64)
        return np.unique(component << 32 | found.labels, return_inverse=True)[1].astype(np.uint32)
    labels = pieces(net, found.labels)
    count = int(labels.max(initial=0)) + 1
    if count == found.count:
        return labels
    groups = quotient(net, labels, count)
    parents = parents_of(labels, found.labels, count)
    largest = np.zeros(found.count)
    np.maximum.at(largest, parents, groups.volume)
    kept = groups.volume == largest[parents]
    if resolution is None:
        own = evidence_by_group(groups, chance_inside(groups) * found.background, found)
        kept |= own > groups.members[:, 0] * np.log(found.groups.members[parents, 0])
    return _absorb(groups, kept, resolution or 0.0)[labels]


def _absorb(groups: Network, kept: np.ndarray, resolution: float) -> np.ndarray:
    """Return labels for `groups`, after all that are not `kept` have joined others if they can."""
    labels = singletons(groups.size)
    while True:
        chosen = singletons(groups.size)
        loyalty = np.where(kept, np.inf, 0).astype(np.float32)
        move_nodes(groups, chosen, resolution, seed=0, loyalty=loyalty)
        chosen = pieces(groups, chosen)
        count, labels = compact(chosen), chosen[labels]
        kept = np.bincount(chosen, kept) > 0
        if count == groups.size or kept.all():
            return labels
        groups = quotient(groups, chosen, count)
