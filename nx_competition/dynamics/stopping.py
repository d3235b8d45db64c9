"""When a run ends. The simulations and the Mesa models share these rules."""

import math
from collections.abc import Callable

import numpy as np

from ..counts import check_integer
from .unfolding import strongest

STEP_LIMIT = 10**9


def _check_steps(steps: int) -> int:
    steps = check_integer("steps", steps, 0)
    if steps > STEP_LIMIT:
        raise ValueError(
            f"steps={steps:,} is past the limit of {STEP_LIMIT:,}. Pass fewer, or leave it out to "
            "stop once the owners are stable."
        )
    return steps


class ParticleStop:
    """Stop after `steps`, or once ownership is stable, or at `MOST_VISITS` visits per node.

    `contested` masks the nodes that a particle can reach. With `by_tolerance` the caller applies
    the paper's rule, and only the limit is left here.
    """

    LOOK_EVERY = 100  # visits per node
    MOST_VISITS = 2000
    SETTLED = 0.01  # the share of nodes that may change owner between two looks

    def __init__(
        self, contested: np.ndarray, particles: int, steps: int | None, by_tolerance: bool
    ) -> None:
        nodes = int(contested.sum())
        self.interval = math.ceil(self.LOOK_EVERY * max(nodes / particles, 1))
        self.limit = self.interval * (self.MOST_VISITS // self.LOOK_EVERY) if nodes else 0
        if steps is not None:
            self.limit = _check_steps(steps)
        self._watching = steps is None and not by_tolerance
        self._contested, self._before = contested, np.full(nodes, -1)

    def next_look(self, step: int) -> int:
        """Return the first step after `step` at which the run might end."""
        if not self._watching:
            return self.limit
        return min(self.limit, (step // self.interval + 1) * self.interval)

    def reached(self, step: int, owners: Callable[[], np.ndarray]) -> bool:
        """Say whether the run ends at `step`. Call it once at each look, or once at every step."""
        if step >= self.limit:
            return True
        if not self._watching or step == 0 or step % self.interval:
            return False
        before, self._before = self._before, owners()[self._contested]
        return bool(np.mean((before != self._before) | (before < 0)) <= self.SETTLED)


class FlowStop:
    """Stop after `steps`, or once the edges' owners are stable, or before shares wash out."""

    LOOK_EVERY = 5  # steps
    MOST_STEPS = 1000
    SETTLED = 0.002  # the share of edges that may change owner between two looks
    WASHED_OUT = 0.1  # the mean lead of an edge's strongest class

    def __init__(self, steps: int | None) -> None:
        self.limit = self.MOST_STEPS if steps is None else _check_steps(steps)
        self._watching = steps is None
        self._before = np.array(-1)

    def reached(self, step: int, flow: np.ndarray) -> bool:
        """Say whether the run ends at `step`. Call it once at every step."""
        if step >= self.limit or (self._watching and not len(flow)):
            return True
        if not self._watching or step == 0 or step % self.LOOK_EVERY:
            return False
        owners, lead = strongest(flow)
        before, self._before = self._before, owners
        if ((before < 0) & (owners >= 0)).any():  # still spreading
            return False
        settled = np.count_nonzero(before != owners) <= self.SETTLED * np.count_nonzero(owners >= 0)
        return bool(settled or lead < self.WASHED_OUT)
