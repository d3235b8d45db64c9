"""Many runs, and the partition that they agree on."""

from collections.abc import Callable, Sequence

import numpy as np

from ..graph import CompetitionGraph
from ..search.connect import connected
from ..search.evidence import fit
from ..search.given_k import keeping_groups
from ..search.network import compact
from ..search.prepare import prepare
from ..threads import limited_to, thread_count
from .plan import NONE, Plan
from .run import Outcome, run

BATCH = 4  # Each job does this many runs between two updates of the progress bar.


def consensus(
    graph: CompetitionGraph,
    plan: Plan,
    seed: int,
    runs: int,
    tick: Callable[[int], object],
) -> tuple[Outcome, np.ndarray]:
    """Return the majority's answer over `runs` runs, and each node's stability."""
    from joblib import Parallel, delayed

    seeds = np.random.default_rng(seed).integers(2**63, size=runs).tolist()
    # Kernels release the GIL, so threads serve unless joblib.parallel_config names a backend.
    jobs, outcomes = min(thread_count(), runs), []
    task = delayed(_run_on_threads)
    with Parallel(jobs, prefer="threads", max_nbytes=None) as parallel:
        for first in range(0, runs, BATCH * jobs):
            batch = seeds[first : first + BATCH * jobs]
            outcomes += parallel(task(graph, plan, each, thread_count() // jobs) for each in batch)
            tick(len(batch))
    partitions = [outcome.labels for outcome in outcomes]
    central = outcomes[most_central(partitions)]
    if plan.min_size or plan.max_size:  # A vote could break the limits.
        return central, agreement(central.labels, partitions)
    labels = vote(central.labels, partitions)
    if plan.known:
        labels = np.where(plan.known.classes != NONE, central.labels, labels)
    if plan.k is not None:
        labels = keeping_groups(central.labels, labels)
    elif plan.known or not plan.refine:
        compact(labels)
    else:
        labels = connected(net := prepare(graph, heed=0), fit(net, labels))
    return Outcome(labels, central.heed), agreement(labels, partitions)


def _run_on_threads(graph: CompetitionGraph, plan: Plan, seed: int, threads: int) -> Outcome:
    with limited_to(threads):
        return run(graph, plan, seed)


def most_central(partitions: Sequence[np.ndarray]) -> int:
    """Return the position of the partition that agrees best with the first eight."""
    return int(np.argmax([agreement(labels, partitions[:8]).mean() for labels in partitions]))


def _overlap(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """For each node, the number of nodes that share its group in both partitions."""
    _, cell, sizes = np.unique(
        a.astype(np.int64) << 32 | b, return_inverse=True, return_counts=True
    )
    return sizes[cell]


def agreement(labels: np.ndarray, partitions: Sequence[np.ndarray]) -> np.ndarray:
    """For each node, the mean Jaccard index of its group and its group in each partition."""
    total, sizes = np.zeros(len(labels)), np.bincount(labels)[labels]
    for other in partitions:
        shared = _overlap(labels, other)
        total += shared / (sizes + np.bincount(other)[other] - shared)
    return total / len(partitions)


def vote(reference: np.ndarray, partitions: Sequence[np.ndarray]) -> np.ndarray:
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
