"""Carry out a `Plan`: one run or a consensus, with a progress bar, into a `Result`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..graph import CompetitionGraph
from ..runtime import Seed, generator
from .checks import check_k
from .consensus import consensus
from .plan import Plan
from .result import Result
from .run import run, settle_territories

TYPICAL_STEPS = 12  # The progress bar of one run starts at this length, and grows if need be.


def detect(
    graph: CompetitionGraph,
    plan: Plan,
    seed: Seed,
    runs: int = 1,
    progress: bool = False,
    options: dict[str, Any] | None = None,
) -> Result:
    """Find the communities of `graph`. The Result records `options`."""
    seed = integer_seed(seed)
    with _progress(progress, runs) as tick:
        if runs == 1 or not len(graph):
            outcome, stability = run(graph, plan, seed, lambda step, found: tick(1)), None
        else:
            outcome, stability = consensus(graph, plan, seed, runs, tick)
    graph = graph.snapshot()
    return Result(graph, outcome, known=plan.known, stability=stability, seed=seed, options=options)


def integer_seed(seed: Seed) -> int:
    """Return `seed` if it is a whole number, or else draw one from it."""
    if isinstance(seed, int | np.integer) and seed >= 0:
        return int(seed)
    return int(generator(seed).integers(2**53))


def from_territories(
    graph: CompetitionGraph, labels: np.ndarray, k: int | None = None, *, seed: Seed = None
) -> Result:
    """Merge and settle territories from any contest, and play none. -1 means no owner."""
    plan = Plan(None if k is None else check_k(k, len(graph)))
    return Result(graph, settle_territories(graph, plan, np.asarray(labels), integer_seed(seed)))


@contextmanager
def _progress(shown: bool, runs: int) -> Iterator[Callable[[int], object]]:
    if not shown:
        yield lambda steps: None
        return
    from tqdm.auto import tqdm

    total, unit = (runs, "run") if runs > 1 else (TYPICAL_STEPS, "step")
    with tqdm(desc="Finding communities", total=total, unit=unit, delay=1, leave=False) as bar:

        def tick(steps: int) -> None:
            if runs == 1 and bar.n + steps >= bar.total:
                bar.total += TYPICAL_STEPS // 2
            bar.update(steps)

        yield tick
