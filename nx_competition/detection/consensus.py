"""Many runs, and the partition that they agree on."""

from collections.abc import Callable, Sequence

import numpy as np

from ..graph import CompetitionGraph
from .given_k import keeping_groups
from .known import NONE
from .network import compact, pieces
from .prepare import prepare
from .run import Outcome, Plan, run


def consensus(
    graph: CompetitionGraph,
    plan: Plan,
    seed: int,
    runs: int,
    n_jobs: int | None,
    tick: Callable[[], object],
) -> tuple[Outcome, np.ndarray]:
    """Return the majority's answer over `runs` runs, and each node's stability."""
    from joblib import Parallel, delayed

    seeds = np.random.default_rng(seed).integers(2**63, size=runs).tolist()
    # Kernels release the GIL, so threads serve unless joblib.parallel_config names a backend.
    parallel = Parallel(n_jobs, prefer="threads", return_as="generator", max_nbytes=None)
    outcomes = []
    for outcome in parallel(delayed(run)(graph, plan, each) for each in seeds):
        outcomes.append(outcome)
        tick()
    partitions = [outcome.labels for outcome in outcomes]
    central = max(outcomes, key=lambda one: _agreement(one.labels, partitions[:8]).mean())
    labels = _vote(central.labels, partitions)
    if plan.known:
        labels = np.where(plan.known.classes != NONE, central.labels, labels)
    if plan.k is not None:
        labels = keeping_groups(central.labels, labels)
    elif plan.known or not plan.refine:
        compact(labels)
    else:
        labels = pieces(prepare(graph, log_weights=False), labels)
    best = min(outcomes, key=lambda outcome: outcome.score)
    return best._replace(labels=labels), _agreement(labels, partitions)


def _overlap(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """For each node, the number of nodes that share its group in both partitions."""
    _, cell, sizes = np.unique(
        a.astype(np.int64) << 32 | b, return_inverse=True, return_counts=True
    )
    return sizes[cell]


def _agreement(labels: np.ndarray, partitions: Sequence[np.ndarray]) -> np.ndarray:
    """For each node, the mean Jaccard index of its group and its group in each partition."""
    total, sizes = np.zeros(len(labels)), np.bincount(labels)[labels]
    for other in partitions:
        shared = _overlap(labels, other)
        total += shared / (sizes + np.bincount(other)[other] - shared)
    return total / len(partitions)


def _vote(reference: np.ndarray, partitions: Sequence[np.ndarray]) -> np.ndarray:
    """Name each run's groups after the reference group most in them, and take the majority."""
    votes = np.empty((len(partitions), len(reference)), np.uint32)
    for row, other in zip(votes, partitions, strict=True):
        order = np.argsort(_overlap(reference, other), kind="stable")
        name = np.empty(len(other), np.uint32)
        name[other[order]] = reference[order]
        row[:] = name[other]
    winner, most = reference.copy(), (votes == reference).sum(axis=0)
    for row in votes:
        support = (votes == row).sum(axis=0)
        winner[support > most] = row[support > most]
        most = np.maximum(most, support)
    return winner
