"""The papers' own pipelines: their dynamics, then their greedy merging by modularity."""

from collections.abc import Callable
from functools import partial
from heapq import heapify, heappop, heappush
from math import isqrt
from typing import Any

import numpy as np
import scipy.sparse as sp

from ..graph import CompetitionGraph
from .plan import NONE, Opening, Plan

# The options of each paper's own dynamics. The first is the number of competitors.
DYNAMICS = {
    "edge_domination": ("classes", "competition", "order", "steps", "start"),
    "particle_competition": (
        "particles",
        "preference",
        "energy_step",
        "memory",
        "tolerance",
        "steps",
        "start",
    ),
}


def opening(
    method: str, dynamics: dict[str, Any], required: bool, agents: bool, k: int | None, n: int
) -> Opening | None:
    """Return the paper's dynamics as the first contest, if they are `required` or have options."""
    competitors, *_ = names = DYNAMICS[method]
    options = {name: value for name, value in dynamics.items() if value is not None}
    for name in options:
        if name not in names:
            raise TypeError(
                f"{name!r} is not an option of method={method!r}, whose dynamics take "
                f"{', '.join(names)}. See help(compete) for the other options."
            )
    if required:
        options.setdefault(competitors, max(1, min(n, max(2 * (k or 0), min(isqrt(n), 12)))))
    if options and competitors not in options:
        raise ValueError(
            f"{', '.join(options)} only steers the paper's own dynamics. Pass {competitors}= too."
        )
    return partial(_play, method, agents, options) if options else None


def _play(
    method: str, agents: bool, options: dict[str, Any], graph: CompetitionGraph, seed: int
) -> np.ndarray:
    flows = method == "edge_domination"
    if agents:
        from .. import models

        model: Any = models.EdgeFlowModel if flows else models.ParticleCompetitionModel
        return model(graph, rng=seed, collect=None, **options).run().labels
    from .. import dynamics

    simulate: Callable[..., Any] = dynamics.simulate_particles
    if flows:
        simulate = dynamics.simulate_edge_domination
    return simulate(graph, seed=seed, **options).labels


def as_printed(graph: CompetitionGraph, plan: Plan, seed: int) -> np.ndarray:
    """Return the territories, merged to k if there are more. Edge-domination paper, section 2.5.

    Nodes that no competitor reached count as one territory for each component.
    """
    if not len(graph):
        return np.empty(0, np.uint32)
    assert plan.opening
    owners, matrix = plan.opening(graph, seed), graph.to_scipy()
    component = sp.csgraph.connected_components(matrix, directed=False)[1]
    labels = np.unique(np.where(owners == NONE, -1 - component, owners), return_inverse=True)[1]
    if plan.k is not None and labels.max() >= plan.k:
        member = sp.csr_array((np.ones(len(labels)), (np.arange(len(labels)), labels)))
        between = member.T @ (matrix / (matrix.max() or 1)) @ member
        labels = _merge_greedily(sp.csr_array(between), plan.k)[labels]
    return labels.astype(np.uint32)


def _merge_greedily(between: sp.csr_array, k: int) -> np.ndarray:
    """Merge the adjacent pair that leaves the highest modularity, until `k` groups are left.

    A group with no neighbour may join the smallest other group, which costs least.
    """
    volume = between.sum(axis=1)
    total, rows = volume.sum() or 1, between.tolil()
    around = {a: dict(zip(rows.rows[a], rows.data[a], strict=True)) for a in range(len(volume))}
    for a, neighbors in around.items():
        neighbors.pop(a, None)
    lone = [(volume[a], a) for a in around if not around[a]]
    heapify(lone)
    root = np.arange(len(volume))

    def gain(a: int, b: int) -> float:
        return around[a].get(b, 0) - volume[a] * volume[b] / total

    linked = {a for a in around if around[a]}
    while len(around) > k:
        pairs = [(a, b) for a in linked for b in around[a] if a < b]
        if lone:
            smallest = [a for _, a in sorted(lone[1:3])[:1]]
            smallest += sorted(linked, key=volume.__getitem__)[:1]
            pairs += [(lone[0][1], b) for b in smallest]
        a, b = max(pairs, key=lambda pair: gain(*pair))
        for merged in a, b:
            if merged in linked:
                linked.remove(merged)
            else:
                heappop(lone)
        for c, weight in around.pop(a).items():
            del around[c][a]
            if c != b:
                around[b][c] = around[c][b] = around[b].get(c, 0) + weight
        volume[b] += volume[a]
        root[a] = b
        if around[b]:
            linked.add(b)
        else:
            heappush(lone, (volume[b], b))
    for _ in range(len(root).bit_length()):
        root = root[root]
    return np.unique(root, return_inverse=True)[1]
