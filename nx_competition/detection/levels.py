"""The other scales at which a graph has structure, above and below a given partition."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from ..search.connect import connected
from ..search.constants import CONTRAST
from ..search.evidence import Fit, fit
from ..search.groups import interior
from ..search.loop import METHODS, Search
from ..search.modularity import maximize
from ..search.network import Network, singletons
from ..search.prepare import between_groups, without_isolates
from ..search.tree import Tree, merge, worth_splitting

MOST_LEVELS = 6


def other_levels(net: Network, labels: np.ndarray) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Return the coarser and the finer partitions, each from the nearest to `labels` outwards."""
    if not net.arcs:
        return [], []
    found = fit(net, labels.astype(np.uint32))
    finer = list(islice(_finer(net, found), (MOST_LEVELS - 1) // 2))
    return list(islice(_coarser(found), MOST_LEVELS - 1 - len(finer))), finer


def _coarser(found: Fit) -> Iterator[np.ndarray]:
    """Group the groups, for as long as the edges between them give evidence for that."""
    labels, groups = found.labels, found.groups
    while (part := without_isolates(between_groups(groups)))[0].size > 2:
        above, linked = part
        search = Search(above, METHODS["edge_domination"], seed=0)
        found = search.move(merge(Tree(fit(above, singletons(above.size)), seed=0)))
        if found.evidence <= 0 or found.count == above.size:
            return
        while (halved := search.split(found, search.diffuse(found))) is not found:
            if 2 * halved.count > above.size:
                break
            found = halved
        parents = above.size + singletons(groups.size)
        parents[linked] = found.labels
        groups = fit(groups, parents).groups
        labels = parents[labels]
        yield labels


def _finer(net: Network, found: Fit) -> Iterator[np.ndarray]:
    """Raise the resolution inside the groups, and yield each time that many of them divide."""
    resolution = 1.0
    while True:
        resolution *= CONTRAST
        density = found.groups.inside[:, 0] / found.expected[:, 0].clip(min=1e-300)
        if resolution < np.quantile(density[found.labels], 0.1) / CONTRAST**3:
            continue
        inner = interior(net, found.labels)
        labels = singletons(net.size)
        for seed in range(2):
            labels = maximize(inner, labels, resolution, seed)
        parts = fit(net, connected(inner, labels, resolution))
        parents = np.empty(parts.count, np.uint32)
        parents[parts.labels] = found.labels
        divided = worth_splitting(found, parts.groups, parents)[found.labels]
        if 4 * net.volume[divided].sum() > net.total.sum():
            found = fit(net, np.where(divided, found.count + parts.labels, found.labels))
            yield found.labels
        elif 4 * parts.count > net.size or resolution > density.max():
            return
