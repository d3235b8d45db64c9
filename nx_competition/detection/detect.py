"""Carry out a `Plan`: one run or a consensus, with a progress bar, into a `Result`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from ..graph import CompetitionGraph
from ..runtime import Seed, generator
from .checks import check_k
from .consensus import consensus
from .result import Result
from .run import Plan, run

TYPICAL_STEPS = 40  # of one run: the length of the progress bar, which grows if need be


def detect(
    graph: CompetitionGraph,
    plan: Plan,
    seed: Seed,
    runs: int = 1,
    n_jobs: int | None = None,
    progress: bool = False,
) -> Result:
    """Find the communities of `graph`."""
    if not (isinstance(seed, int | np.integer) and seed >= 0):
        seed = generator(seed).integers(2**63)
    with _progress(progress, runs) as tick:
        if runs == 1 or not len(graph):
            outcome, stability = run(graph, plan, int(seed), tick), None
        else:
            outcome, stability = consensus(graph, plan, int(seed), runs, n_jobs, tick)
    return Result(graph.snapshot(), plan, outcome, stability)


def from_territories(
    graph: CompetitionGraph, labels: np.ndarray, k: int | None = None, *, seed: Seed = None
) -> Result:
    """Merge and settle territories from any contest. A label of -1 means no owner."""
    k = k if k is None else check_k(k, len(graph))
    return detect(graph, Plan(k, opening=lambda graph, seed: np.asarray(labels), rounds=0), seed)


@contextmanager
def _progress(shown: bool, runs: int) -> Iterator[Callable[[], object]]:
    if not shown:
        yield lambda: None
        return
    from tqdm.auto import tqdm

    total, unit = (runs, "run") if runs > 1 else (TYPICAL_STEPS, "step")
    with tqdm(desc="Finding communities", total=total, unit=unit, delay=1, leave=False) as bar:

        def tick() -> None:
            if runs == 1 and bar.n + 1 >= bar.total:
                bar.total += TYPICAL_STEPS // 2
            bar.update()

        yield tick
