"""Join the patches that a competition leaves on a neighbour graph, except across valleys.

A neighbour graph has communities even where rows are spread evenly. A border between two of them
means something only if it is much narrower than they are inside.
"""

import heapq
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from ..detection.hierarchy import labels_after
from ..graph.neighbors import Neighbors

STEEPNESS = 4  # an edge counts as its sparser end's radius to the minus this power
SMOOTHING_STEPS = 30
CURVE = 1.6  # rows that spread in fewer directions than this form thin lines
FLAT = 2.5  # rows that spread in fewer directions than this form lines and sheets
SHALLOWEST = 0.2  # the highest pass that may still be a valley, on a sheet
DISTINCT = 3  # there, it is beyond doubt if this many times lower than the next
CRUMB = 3  # times the number of neighbours: a smaller patch is narrowed, as it may be chance
DEEP, CLEAR = 0.02, 10  # the same two limits in more dimensions, where all passes are higher
RISE, HIGHEST = (
    0.15,
    0.9,
)  # how passes inside a cluster rise with each further dimension, and to what


class Valleys(NamedTuple):
    """The order in which patches join, and how easy a pass each join crossed.

    A pass is a border's weight over the width of the narrower side: 0 where no edge crosses, and
    about 1 or more inside a cluster. `passes[c]` is the lowest that is crossed in going down to
    c + 1 clusters, so they rise with c.
    """

    patches: np.ndarray
    joins: np.ndarray
    passes: np.ndarray
    dimension: float

    def cut(self, count: int) -> np.ndarray:
        """Return labels for `count` clusters."""
        total = len(self.joins) + 1
        return labels_after(self.joins[: total - count], total)[self.patches]

    def natural_count(self) -> int:
        """Return the number of clusters at the largest step from low passes to high ones."""
        low = np.clip(RISE * (self.dimension - 2), 0, HIGHEST)
        kept, crossed = np.r_[0, self.passes], np.r_[self.passes, low + 1]
        step = np.sqrt(crossed) - np.sqrt(np.maximum(kept, low))
        return int(np.argmax(np.where(kept <= low + SHALLOWEST, step, -np.inf))) + 1

    def separate(self, count: int) -> bool:
        """Say whether valleys divide the rows into `count` clusters, beyond doubt."""
        kept, crossed = self._around(count)
        if self.dimension < FLAT:
            return count == 1 or (kept <= SHALLOWEST and crossed >= DISTINCT * kept)
        return count == 1 or (kept <= DEEP and crossed > CLEAR * max(kept, DEEP / 2))

    def improve(self, graph: sp.csr_array, labels: np.ndarray) -> np.ndarray:
        """Return `labels`, or as many clusters between valleys if less weight leaves those."""
        count = int(labels.max()) + 1
        if self.dimension >= FLAT or self._around(count)[0] > SHALLOWEST:
            return labels
        edges = graph.tocoo()

        def normalized_cut(labels: np.ndarray) -> float:
            a, b = labels[edges.row].astype(np.intp), labels[edges.col]
            return (edges.data / np.bincount(a, edges.data)[a])[a != b].sum()

        return min(labels, self.cut(count), key=normalized_cut)

    def _around(self, count: int) -> tuple[float, float]:
        """Return the highest pass between `count` clusters, and the lowest inside them."""
        passes = [0.0, *self.passes.tolist(), 1.0]
        return (passes[count - 1], passes[count]) if count < len(passes) else (1.0, 1.0)


def survey(
    graph: sp.csr_array, neighbors: Neighbors, patches: np.ndarray, rng: np.random.Generator
) -> Valleys:
    """Join `patches`, easiest pass first, until one is left."""
    edges = sp.triu(graph, format="coo")
    u, v, radii = edges.row, edges.col, neighbors.radii()
    if (dimension := neighbors.dimension()) < CURVE:  # chance gaps would pass for valleys
        radii = _averaged(graph, radii, steps=1)
    weights = edges.data * (np.median(radii) / np.maximum(radii[u], radii[v])) ** STEEPNESS
    patches, count = patches.astype(np.int32), int(patches.max()) + 1
    a, b = patches[u], patches[v]
    inside = a == b
    borders = sp.csr_array((weights[~inside], (a[~inside], b[~inside])), (count, count))
    u, v, weights = u[inside], v[inside], weights[inside]
    side = _halves(u, v, patches, rng)
    widths = np.bincount(patches[u], weights * (side[u] != side[v]), count)
    sizes = np.bincount(patches)
    widths = widths * np.minimum(sizes / (CRUMB * neighbors.indices.shape[1]), 1) ** 2
    joins, passes = _join(sp.csr_array(borders + borders.T), widths, sizes)
    return Valleys(patches, joins, np.minimum.accumulate(passes)[::-1], dimension)


def deepened(graph: sp.csr_array, neighbors: Neighbors) -> sp.csr_array:
    """Weaken edges where rows are sparser than their surroundings, so that borders fall there."""
    radii = neighbors.radii()
    density = (_averaged(graph, radii, SMOOTHING_STEPS) / radii) ** STEEPNESS
    lesser = np.minimum(np.repeat(density, np.diff(graph.indptr)), density[graph.indices])
    return sp.csr_array((graph.data * lesser, graph.indices, graph.indptr), graph.shape)


def _averaged(graph: sp.csr_array, radii: np.ndarray, steps: int) -> np.ndarray:
    """Return the geometric mean of `radii` over where a random walk of `steps` ends."""
    level, degree = np.log(radii), np.maximum(graph.sum(axis=1), np.finfo(float).tiny)
    for _ in range(steps):
        level = graph @ level / degree
    return np.exp(level)


def _halves(
    u: np.ndarray, v: np.ndarray, patches: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Cut each patch across its length, by the sign of noise that has diffused along its edges."""
    n = len(patches)
    upper = sp.csr_array((np.ones(len(u), np.float32), (u, v)), (n, n))
    degree = 1 + np.bincount(u, minlength=n) + np.bincount(v, minlength=n)
    volume, level = np.bincount(patches, degree), rng.standard_normal(n)
    for _ in range(SMOOTHING_STEPS):
        level = level.astype(np.float32)
        level = (level + upper @ level + upper.T @ level) / degree
        level -= (np.bincount(patches, level * degree) / volume)[patches]
        level /= np.sqrt(np.bincount(patches, level**2))[patches] + np.finfo(float).tiny
    return level > 0


def _join(
    borders: sp.csr_array, widths: np.ndarray, sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return pairs (a, b), a joining b, and their passes. A group is as wide as its widest part."""
    width, size = np.maximum(widths, np.finfo(np.float32).tiny).tolist(), sizes.tolist()
    lists = borders.tolil()
    around = {a: dict(zip(lists.rows[a], lists.data[a], strict=True)) for a in range(len(size))}

    def ease(a: int, b: int) -> float:
        return around[a][b] / min(width[a], width[b])

    queue = [(-ease(a, b), a, b) for a in around for b in around[a] if a < b]
    heapq.heapify(queue)
    joins, passes = [], []
    while queue:
        promised, a, b = heapq.heappop(queue)
        if a not in around or b not in around:
            continue
        if ease(a, b) < -promised:  # one side has widened since
            heapq.heappush(queue, (-ease(a, b), a, b))
            continue
        if len(around[a]) > len(around[b]):
            a, b = b, a
        joins.append((a, b))
        passes.append(ease(a, b))
        width[b], size[b] = max(width[a], width[b], around[b].pop(a)), size[a] + size[b]
        for c, weight in around.pop(a).items():
            if c != b:
                del around[c][a]
                around[b][c] = around[c][b] = around[b].get(c, 0.0) + weight
                heapq.heappush(queue, (-ease(b, c), b, c))
    *others, largest = sorted(around, key=size.__getitem__)  # the pieces of the graph
    joins += [(a, largest) for a in others]
    return np.array(joins, np.intp).reshape(-1, 2), np.r_[passes, np.zeros(len(others))]
