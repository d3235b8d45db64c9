"""Merge the patches of a neighbour graph, widest border first, to find valleys of low density.

A neighbour graph has communities even where rows are spread evenly. A border between two of them
is a valley only if it is much narrower than they are inside.
"""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from ..graph import as_graph
from ..search.connect import connected
from ..search.evidence import fit
from ..search.groups import quotient
from ..search.loop import METHODS, Search
from ..search.pairs import labels_after, merges
from ..search.prepare import prepare, without_isolates
from .neighbors import Neighbors

STEEPNESS = 4  # An edge counts as its sparser end's radius to the minus this power.
SHALLOWEST = 0.12  # A higher pass is no valley.


class Valleys(NamedTuple):
    """The order in which patches join, and how easy a pass each join crossed.

    A pass is a border's weight over the width of its narrower side: 0 where no edge crosses, and
    about 1 inside a cluster. `passes[c]` is the lowest that is crossed on the way down to c + 1
    clusters, so they rise with c.
    """

    patches: np.ndarray
    joins: np.ndarray
    passes: np.ndarray

    def cut(self, count: int) -> np.ndarray:
        """Return labels for `count` clusters, or for the patches if those are fewer."""
        total = len(self.joins) + 1
        return labels_after(self.joins[: max(total - count, 0)], total)[self.patches]

    def clusters(self) -> int:
        """Return the number of clusters at the largest step up from a pass that is a valley."""
        valleys = np.count_nonzero(self.passes <= SHALLOWEST)
        steps = np.diff(np.cbrt(np.r_[self.passes.clip(max=1), 1]))[:valleys]
        return int(steps.argmax()) + 2 if valleys else 1


def survey(graph: sp.csr_array, neighbors: Neighbors, method: str, seed: int) -> Valleys:
    """Divide `graph` into patches by a contest, and join them until one is left."""
    n = graph.shape[0]
    net, linked = without_isolates(prepare(as_graph(graph)))
    patches, sides = np.arange(n, dtype=np.uint32), np.zeros(n, bool)
    if net.size:
        search = Search(net, METHODS[method], seed, thorough=False)
        found = fit(net, connected(net, search.merged(search.contest())))
        sides[linked] = search.diffuse(found).sides
        patches[linked] = found.labels
        patches[~linked] = found.count + np.arange(n - net.size)

    radii, edges = neighbors.radii(), graph.tocoo()
    u, v = edges.row, edges.col
    weights = edges.data * (np.median(radii) / np.maximum(radii[u], radii[v])) ** STEEPNESS
    weights = weights.clip(1e-12, 1e3)
    dense = prepare(
        as_graph(sp.csr_array((weights, graph.indices, graph.indptr), graph.shape)),
        log_weights=False,
    )
    count = int(patches.max()) + 1
    crossing = (patches[u] == patches[v]) & (sides[u] > sides[v])
    scale = dense.total[0] / (weights.sum() or 1)
    widths = np.bincount(patches[u[crossing]], scale * weights[crossing], count) + 1e-30
    # A patch of a few rows may be chance, so it is taken to be narrower, and joins sooner.
    widths *= np.minimum(np.bincount(patches) / (2 * neighbors.indices.shape[1]), 1) ** 2
    joins, passes = merges(quotient(dense, patches, count), 1, widths=widths)
    return Valleys(patches, joins, np.minimum.accumulate(passes)[::-1])
