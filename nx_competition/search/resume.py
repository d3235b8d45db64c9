"""Go on from an earlier partition, and change it only where the graph speaks against it.

Nodes move first. Then the groups are compared with their halves and their unions, which is cheap.
If that leaves much in doubt, they are compared with a fresh answer instead. A rival's groups take
the place of ours only where they are better by a margin.
"""

import numpy as np
import scipy.sparse as sp

from .constants import COHESION, LOYALTY, SWEEPS, TOLERANCE
from .evidence import Fit, evidence_by_group, fit
from .loop import Search
from .moves import move_nodes
from .tree import Tree
from .valleys import surplus

LEAST_GAIN = 0.1  # A rival must gain this many nats for each arc inside its groups.
LEEWAY = 0.3  # Where borders are local, firmness counts too, but searches differ by this much.
DOUBT = 0.25  # Halves are rough, so this share of the margin casts doubt on a group.


def loyal_moves(
    search: Search, labels: np.ndarray, placed: np.ndarray, resolution: float | np.ndarray
) -> np.ndarray:
    """Return `labels` after local moves, in which a `placed` node must gain an edge and more."""
    labels = labels.copy()
    loyalty = (placed * (1 + LOYALTY * search.net.volume)).astype(np.float32)
    move_nodes(search.net, labels, resolution, search.next_seed(), tolerance=0, loyalty=loyalty)
    return labels


def resume(search: Search, labels: np.ndarray, placed: np.ndarray) -> Fit:
    """Return the partition `labels`, brought up to date. Nodes that are not `placed` are new."""
    found, doubted = _settle(search, labels, placed)
    gaps, rivals = _nearby(search, found)
    leads = [_lead(search, rival, found, gaps) for rival in rivals]
    for rival, lead in zip(rivals, leads, strict=True):
        doubted |= lead > (DOUBT if rival.count > found.count else 1)
    if doubted.mean() > TOLERANCE:
        fresh = search.finish(search.first_round(search.contest()))
        rivals = [] if fresh is None else [fresh.answer]
        leads = [_lead(search, rival, found, gaps) for rival in rivals]

    labels = found.labels
    for rival, lead in zip(rivals, leads, strict=True):
        labels = np.where(lead > 1, labels.max() + 1 + rival.labels, labels)
    replaced = labels != found.labels
    if not replaced.any():
        return found
    lasting = 2 * np.bincount(found.labels, replaced) < found.groups.members[:, 0]
    return _settle(search, labels, lasting[found.labels] & ~replaced)[0]


def _settle(search: Search, labels: np.ndarray, placed: np.ndarray) -> tuple[Fit, np.ndarray]:
    """Return the partition after loyal moves, and a mask of the nodes that moved."""
    found = fit(search.net, labels)
    moved = np.zeros(len(labels), bool)
    # New nodes start alone, which distorts the fit, so they move again once it has improved.
    for _ in range(1 if placed.all() else SWEEPS):
        labels = loyal_moves(search, found.labels, placed, found.resolutions())
        if np.array_equal(labels, found.labels):
            break
        moved |= labels != found.labels
        found = fit(search.net, labels)
    return found, moved


def _nearby(search: Search, found: Fit) -> tuple[np.ndarray, list[Fit]]:
    """Return the spectral gaps of the groups, and partitions in which some are halved or joined."""
    halves = search.diffuse(found)
    if search.may_be_faint(found):
        finer = search.duel_halves(found)
    else:
        finer, _ = search.split(found, halves)
    tree = Tree(found, search.next_seed())
    joins = tree.climb(found.resolution) or tree.climb(min(found.resolution, 1.0))
    coarser = tree.rung(1) if joins else found
    return halves.gaps, [rival for rival in (finer, coarser) if rival is not found]


def _lead(search: Search, rival: Fit, found: Fit, gaps: np.ndarray) -> np.ndarray:
    """Return for each node by how many margins `rival` is better than `found` around it."""
    net = search.net
    ours, theirs = (
        evidence_by_group(side.groups, side.expected * rival.background, rival) / net.unit
        for side in (found, rival)
    )
    if search.is_local(rival):  # Then any patch has evidence.
        ours += _firmness(found, gaps)
        theirs += _firmness(rival, search.diffuse(rival).gaps)
        theirs -= LEEWAY * rival.groups.inside[:, 0]
    # Each node takes a share of its group's worth, so that both sides count the same nodes.
    shares = (ours / found.groups.volume)[found.labels] * net.volume
    region = _regions(rival, found)
    gain = np.bincount(region, theirs - np.bincount(rival.labels, shares))
    # One edge, which is two arcs, proves nothing.
    needed = LEAST_GAIN * np.bincount(region, rival.groups.inside[:, 0]) + 2
    return (gain / needed)[region][rival.labels]


def _firmness(found: Fit, gaps: np.ndarray) -> np.ndarray:
    return surplus(found, 1.0) + COHESION * gaps * found.groups.inside[:, 0]


def _regions(rival: Fit, found: Fit) -> np.ndarray:
    """Number the groups of `rival`, alike where they stand or fall together.

    Each group of either partition is linked to the group of the other that holds most of it.
    """
    shared = sp.csr_array((np.ones(len(found.labels)), (rival.labels, found.labels))).tocoo()
    ends = np.array([shared.row, rival.count + shared.col])
    most = np.zeros(rival.count + found.count)
    np.maximum.at(most, ends.ravel(), np.tile(shared.data, 2))
    tails, heads = ends[:, (most[ends] == shared.data).any(axis=0)]
    links = sp.csr_array((np.ones(len(tails)), (tails, heads)), (len(most), len(most)))
    return sp.csgraph.connected_components(links, directed=False)[1][: rival.count]
