"""A layout that keeps communities apart: a disc for each, filled evenly with its nodes."""

from math import isqrt

import numpy as np
import scipy.sparse as sp

from ..graph import CompetitionGraph

_GOLDEN_ANGLE = np.pi * (3 - 5**0.5)
_SPACING = 0.62  # a sunflower of this scale keeps its seeds about 1 apart
_SITES = 12_000  # places tried for each disc
_ROUNDS = 20


def community_layout(graph: CompetitionGraph, labels: np.ndarray) -> np.ndarray:
    """Return (nodes x 2) positions. The same input gives the same layout.

    Nodes lie about 1 apart or more. Linked communities lie side by side, and a node lies near its
    neighbours, so those with edges to another community face it. Label -1 is one more group.
    """
    _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if not len(labels):
        return np.zeros((0, 2))
    radii = _SPACING * np.sqrt(sizes)
    centres = pack_discs(1.12 * radii + 0.45, community_links(graph, labels))
    groups = np.split(np.argsort(labels, kind="stable"), np.cumsum(sizes)[:-1])
    seats = [_sunflower(size) * radius for size, radius in zip(sizes, radii, strict=True)]

    u, v, _ = graph.edge_arrays()
    pull = np.where(labels[u] == labels[v], 1.0, 0.15)  # mostly by one's own community
    pulls = sp.csr_array((pull, (u, v)), shape=(len(graph),) * 2)
    pulls = pulls + pulls.T + sp.eye_array(len(graph))
    average = sp.diags_array(1 / pulls.sum(axis=1)) @ pulls

    xy = centres[labels] + np.random.default_rng(0).normal(0, 0.1, (len(graph), 2))
    # Coarse order first, then local. Each round sorts along a new direction, or stripes would show.
    for turn, steps in enumerate(np.geomspace(20, 1, _ROUNDS).astype(int)):
        for _ in range(steps):
            xy = average @ xy
        axes = np.exp(1j * _GOLDEN_ANGLE * turn) * np.array([1, 1j])
        for members, centre, places in zip(groups, centres, seats, strict=True):
            order = _reading_order(xy[members] @ axes)
            xy[members[order]] = centre + places[_reading_order(places @ axes)]
    return xy


def community_links(graph: CompetitionGraph, labels: np.ndarray) -> sp.csr_array:
    """Return the symmetric matrix of the number of edges between each two communities."""
    u, v, _ = graph.edge_arrays()
    a, b = labels[u], labels[v]
    across, count = a != b, int(labels.max(initial=-1)) + 1
    half = sp.csr_array((np.ones(across.sum()), (a[across], b[across])), shape=(count, count))
    return half + half.T


def pack_discs(radii: np.ndarray, links: sp.csr_array) -> np.ndarray:
    """Return centres for discs that do not overlap, each close to those it has `links` to."""
    reach = 1.7 * np.linalg.norm(radii) + radii.max()
    sites = _sunflower(max(_SITES, 8 * len(radii))) @ [1, 1j] * reach
    outwards = np.hypot(sites.real, 1.4 * sites.imag) ** 2  # favours a wide picture
    clearance = np.full(len(sites), np.inf)
    centres = np.zeros(len(radii), complex)
    placed = np.zeros(len(radii), bool)
    for disc in np.argsort(-radii, kind="stable"):
        row = slice(*links.indptr[disc : disc + 2])
        others, ties = links.indices[row], links.data[row] * placed[links.indices[row]]
        cost = outwards
        if ties.any():
            cost = 0.4 * cost + np.abs(sites - ties @ centres[others] / ties.sum()) ** 2
        free = clearance >= radii[disc]
        site = np.argmin(np.where(free, cost, np.inf)) if free.any() else np.argmax(clearance)
        centres[disc], placed[disc] = sites[site], True
        clearance = np.minimum(clearance, np.abs(sites - sites[site]) - radii[disc])
    return np.c_[centres.real, centres.imag]


def _sunflower(count: int) -> np.ndarray:
    """Spread `count` points evenly over the unit disc."""
    turn = np.arange(count)
    points = np.sqrt((turn + 0.5) / count) * np.exp(1j * _GOLDEN_ANGLE * turn)
    points -= points.mean()
    return np.c_[points.real, points.imag]


def _reading_order(points: np.ndarray) -> np.ndarray:
    """Order complex points by column, then height. Two sets so ordered pair near with near."""
    rank = np.argsort(np.argsort(points.real, kind="stable"))
    return np.lexsort((points.imag, rank * (isqrt(len(points) - 1) + 1) // len(points)))
