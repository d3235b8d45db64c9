"""The other scales at which a graph has structure, above and below a given partition."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from ..search.constants import CONTRAST, STEP
from ..search.evidence import Fit, fit
from ..search.groups import interior, pieces, quotient
from ..search.modularity import maximize
from ..search.network import Network, compact, parents_of, singletons
from ..search.prepare import between_groups, without_isolates
from ..search.tree import strongest_tie, worth_splitting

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
        rungs = [fit(above, parents[linked]) for parents in _unions(groups)]
        height = max(range(len(rungs)), key=lambda h: rungs[h].evidence, default=None)
        if height is None or rungs[height].evidence <= 0:
            return
        best = rungs[height]
        for finer in rungs[:height][::-1]:
            if 2 * finer.count <= above.size:
                best = fit(above, _divided(best, finer)[0])
        parents = above.size + singletons(groups.size)
        parents[linked] = best.labels
        groups = fit(groups, parents).groups
        labels = parents[labels]
        yield labels


def _unions(groups: Network) -> Iterator[np.ndarray]:
    """Yield ever coarser partitions of `groups`, by modularity at a falling resolution."""
    resolution, count = strongest_tie(groups), groups.size
    labels, top = singletons(count), groups
    while count > 2 and top.arcs and resolution > 1e-9:
        resolution *= STEP
        for seed in range(2):
            labels = maximize(groups, labels, resolution, seed)
        top = quotient(groups, labels, compact(labels))
        if top.size < count:
            yield labels
        count = top.size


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
        parts = fit(net, pieces(inner, labels))
        labels, divided = _divided(found, parts)
        if 4 * net.volume[divided].sum() > net.total.sum():
            found = fit(net, labels)
            yield found.labels
        elif 4 * parts.count > net.size or resolution > density.max():
            return


def _divided(whole: Fit, parts: Fit) -> tuple[np.ndarray, np.ndarray]:
    """Return labels in which groups give way to their `parts` where those have evidence.

    Also say which nodes that concerns. A group that shares a part with another stays whole.
    """
    parents = parents_of(parts.labels, whole.labels, parts.count)
    spanning = np.bincount(parts.labels, parents[parts.labels] != whole.labels)[parts.labels] > 0
    nested = np.bincount(whole.labels, spanning) == 0
    divided = (worth_splitting(whole, parts.groups, parents) & nested)[whole.labels]
    return np.where(divided, whole.count + parts.labels, whole.labels), divided
