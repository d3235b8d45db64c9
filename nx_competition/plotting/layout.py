"""A layout that keeps communities apart: a disc for each, filled evenly with its nodes."""

import numpy as np
import scipy.sparse as sp

from ..graph import CompetitionGraph

_GOLDEN_ANGLE = np.pi * (3 - 5**0.5)
_SPACING = 0.62  # a sunflower of this scale keeps its seeds about 1 apart
_SITES = 12_000  # places tried for each disc
_ROUNDS = 20
_SEEN_ONE_BY_ONE = 5000  # Among more nodes than this, their fine order does not show.
_PLACED_BY_LINKS = 200  # Each costs a look at all sites, so smaller discs go in rings around them.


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
    seat_labels = np.sort(labels)
    seats = _sunflowers(sizes) * radii[seat_labels]

    u, v, weights = graph.edge_arrays()
    pull = np.where(labels[u] == labels[v], 1.0, 0.15) * (weights > 0)  # mostly by one's own
    pulls = sp.csr_array((pull, (u, v)), shape=(len(graph),) * 2)
    pulls = pulls + pulls.T + sp.eye_array(len(graph))
    average = sp.diags_array(1 / pulls.sum(axis=1)) @ pulls

    xy = centres[labels] + np.random.default_rng(0).normal(0, 0.1, (len(graph), 2))
    # Coarse order first, then local. Each round sorts along a new direction, or stripes would show.
    rounds = _ROUNDS if len(graph) <= _SEEN_ONE_BY_ONE else _ROUNDS // 4
    for turn, steps in enumerate(np.geomspace(20, 1, rounds).astype(int)):
        for _ in range(steps):
            xy = average @ xy
        rotation = np.exp(1j * _GOLDEN_ANGLE * turn)
        order = _reading_order(xy @ [1, 1j] * rotation, labels, sizes)
        places = seats[_reading_order(seats * rotation, seat_labels, sizes)]
        xy[order] = centres[seat_labels] + np.c_[places.real, places.imag]
    return xy


def community_links(graph: CompetitionGraph, labels: np.ndarray) -> sp.csr_array:
    """Return the symmetric matrix of the number of positive edges between two communities."""
    u, v, weights = graph.edge_arrays()
    a, b = labels[u], labels[v]
    across, count = (a != b) & (weights > 0), int(labels.max(initial=-1)) + 1
    half = sp.csr_array((np.ones(across.sum()), (a[across], b[across])), shape=(count, count))
    return half + half.T


def pack_discs(radii: np.ndarray, links: sp.csr_array) -> np.ndarray:
    """Return centres for discs that do not overlap, each close to those it has `links` to."""
    large, small = np.split(np.argsort(-radii, kind="stable"), [_PLACED_BY_LINKS])
    reach = 1.7 * np.linalg.norm(radii[large]) + radii.max()
    sites = _sunflowers(np.array([_SITES])) * reach
    outwards = np.hypot(sites.real, 1.4 * sites.imag) ** 2  # favours a wide picture
    clearance = np.full(len(sites), np.inf)
    centres = np.zeros(len(radii), complex)
    placed = np.zeros(len(radii), bool)
    for disc in large:
        row = slice(*links.indptr[disc : disc + 2])
        others, ties = links.indices[row], links.data[row] * placed[links.indices[row]]
        cost = outwards
        if ties.any():
            cost = 0.4 * cost + np.abs(sites - ties @ centres[others] / ties.sum()) ** 2
        free = clearance >= radii[disc]
        site = np.argmin(np.where(free, cost, np.inf)) if free.any() else np.argmax(clearance)
        centres[disc], placed[disc] = sites[site], True
        clearance = np.minimum(clearance, np.abs(sites - sites[site]) - radii[disc])
    centres[small] = _in_rings(radii[small], (abs(centres) + radii)[large].max())
    return np.c_[centres.real, centres.imag]


def _in_rings(radii: np.ndarray, inner: float) -> np.ndarray:
    """Return complex centres for discs of falling `radii`, in rings outside the radius `inner`."""
    centres = np.zeros(len(radii), complex)
    ends = np.cumsum(2.1 * radii)  # along the rings, with a little room for their curve
    first = 0
    while first < len(radii):
        middle = inner + radii[first]
        start = ends[first] - 2.1 * radii[first]
        stop = np.searchsorted(ends, start + 2 * np.pi * middle, "right")
        along = ends[first:stop] - 1.05 * radii[first:stop] - start
        centres[first:stop] = middle * np.exp(1j * along / middle)
        inner, first = middle + radii[first], int(stop)
    return centres


def _sunflowers(sizes: np.ndarray) -> np.ndarray:
    """Spread complex points evenly over the unit disc, once for each of `sizes`."""
    starts = np.cumsum(sizes) - sizes
    turn = np.arange(sizes.sum()) - np.repeat(starts, sizes)
    points = np.sqrt((turn + 0.5) / np.repeat(sizes, sizes)) * np.exp(1j * _GOLDEN_ANGLE * turn)
    return points - np.repeat(np.add.reduceat(points, starts) / sizes, sizes)


def _reading_order(points: np.ndarray, labels: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Order complex points by label, column and height. Sets so ordered pair near with near."""
    across = np.lexsort((points.real, labels))
    first = np.repeat(np.cumsum(sizes) - sizes, sizes)
    columns = np.repeat(np.ceil(np.sqrt(sizes)) / sizes, sizes)
    column = first + ((np.arange(len(points)) - first) * columns).astype(int)
    return across[np.lexsort((points.imag[across], column))]
