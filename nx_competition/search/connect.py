"""Make every community connected."""

import numpy as np

from .groups import pieces, quotient
from .moves import move_nodes
from .network import Network, compact


def connected(net: Network, labels: np.ndarray, resolution: float = 1.0) -> np.ndarray:
    """Keep each group's largest piece, and let the other pieces join a neighbour or stand alone.

    In a signed graph a common foe is connection enough, so only components part a group.
    """
    if net.signed:
        component = pieces(net, np.zeros_like(labels)).astype(np.int64)
        return np.unique(component << 32 | labels, return_inverse=True)[1].astype(np.uint32)
    labels = labels.copy()
    compact(labels)
    parts = pieces(net, labels)
    count = int(parts.max(initial=0)) + 1
    if count == labels.max(initial=0) + 1:
        return parts
    groups = quotient(net, parts, count)
    parents = np.empty(count, np.uint32)
    parents[parts] = labels
    largest = np.zeros(int(labels.max()) + 1)
    np.maximum.at(largest, parents, groups.volume)
    loyalty = np.where(groups.volume == largest[parents], np.inf, 0).astype(np.float32)
    chosen = np.arange(count, dtype=np.uint32)
    move_nodes(groups, chosen, resolution, seed=0, loyalty=loyalty)
    return pieces(groups, chosen)[parts]
