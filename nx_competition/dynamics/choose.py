"""Choosing the number of particles by the average domination level, P section III-C."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from ..counts import check_integer
from ..graph import as_simple_graph
from ..runtime import Seed, generator
from .particles import simulate_particles


class ParticleChoice(NamedTuple):
    """What `choose_particles` found.

    Attributes
    ----------
    best : int
        The candidate with the highest score.
    scores : dict
        For each candidate K, (R - 1/K) / (1 - 1/K): 0 if all levels are equal, 1 if no node is
        contested.
    average_domination : dict
        For each candidate, R itself (P eq. 17).
    """

    best: int
    scores: dict[int, float]
    average_domination: dict[int, float]


def choose_particles(
    G: Any,
    candidates: Iterable[int] = range(2, 11),
    *,
    runs: int = 3,
    weight: Any = "weight",
    seed: Seed = None,
    **settings: Any,
) -> ParticleChoice:
    """Estimate the number of communities as the number of particles that contest nodes least.

    The paper takes the highest R(t). But R is at least 1/K, which favours K = 2, so the score
    here is how far R stands above that floor. Where groups nest, it picks a coarse split.

    Parameters
    ----------
    G : graph
        Anything that `CompetitionGraph` accepts.
    candidates : iterable of int, default=range(2, 11)
        The numbers of particles to try, each 2 or more.
    runs : int, default=3
        Simulations for each candidate. The highest R counts.
    weight, seed
        As in `simulate_particles`.
    **settings
        Other parameters of `simulate_particles`.

    Returns
    -------
    ParticleChoice

    Examples
    --------
    >>> import networkx as nx
    >>> G = nx.planted_partition_graph(4, 32, 0.4, 0.04, seed=0)
    >>> choose_particles(G, range(2, 7), seed=0).best
    4
    """
    graph, rng, runs = as_simple_graph(G, weight), generator(seed), check_integer("runs", runs, 1)
    listed = candidates if isinstance(candidates, Iterable) else []
    counts = sorted({check_integer("candidate", count, 2) for count in listed})
    if not counts:
        raise ValueError("candidates must list numbers of particles, such as range(2, 11).")

    def final_level(count: int) -> float:
        run = simulate_particles(graph, count, seed=rng, **settings)
        return float(run.average_domination[-1])

    levels = {count: max(final_level(count) for _ in range(runs)) for count in counts}
    scores = {count: (level - 1 / count) / (1 - 1 / count) for count, level in levels.items()}
    return ParticleChoice(counts[int(np.argmax(list(scores.values())))], scores, levels)
