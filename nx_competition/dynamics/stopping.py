"""When a run ends. The simulations and the Mesa models share these rules."""

import math

import numpy as np

from .checks import whole
from .unfolding import strongest

SETTLED = 0.01  # the share of owners that may change between two looks
VISITS_BETWEEN_LOOKS = 100  # per node
MOST_VISITS = 2000  # per node


class ParticleStop:
    """Stop after `steps`, or once ownership is stable, or at `MOST_VISITS` visits per node.

    `contested` masks the nodes that a particle can reach. With `by_tolerance` the caller applies
    the paper's rule, and only the limit is left here.
    """

    def __init__(
        self, contested: np.ndarray, particles: int, steps: int | None, by_tolerance: bool
    ) -> None:
        steps_per_visit = max(contested.sum() / particles, 1)
        self.interval = math.ceil(VISITS_BETWEEN_LOOKS * steps_per_visit)
        self.limit = self.interval * (MOST_VISITS // VISITS_BETWEEN_LOOKS) * bool(contested.any())
        if steps is not None:
            self.limit = whole("steps", steps, 0)
        self._watching = steps is None and not by_tolerance
        self._contested = contested
        self._before = np.full(contested.sum(), -1)

    def next_look(self, step: int) -> int:
        """Return the first step after `step` at which the run might end."""
        return min(self.limit, (step // self.interval + 1) * self.interval)

    def reached(self, step: int, owners: np.ndarray) -> bool:
        """Say whether the run ends at `step`. Call it once at each look, or at every step."""
        if step >= self.limit:
            return True
        if not self._watching or step == 0 or step % self.interval:
            return False
        before, self._before = self._before, owners[self._contested]
        return bool(np.mean((before != self._before) | (before < 0)) <= SETTLED)


STEPS_BETWEEN_LOOKS = 5
MOST_STEPS = 1000
WASHED_OUT = 0.1
FLOW_SETTLED = 0.002


class FlowStop:
    """Stop after `steps`, or once the edges' owners are stable, or before shares wash out."""

    def __init__(self, steps: int | None) -> None:
        self.limit = MOST_STEPS if steps is None else whole("steps", steps, 0)
        self._watching = steps is None
        self._before: np.ndarray | int = -1

    def reached(self, step: int, flow: np.ndarray) -> bool:
        """Say whether the run ends at `step`. Call it once at every step."""
        if step >= self.limit:
            return True
        if not self._watching or step == 0 or step % STEPS_BETWEEN_LOOKS:
            return False
        owners, lead = strongest(flow)
        before, self._before = self._before, owners
        if ((before < 0) & (owners >= 0)).any():  # still spreading
            return False
        changed = np.count_nonzero(before != owners)
        return changed <= FLOW_SETTLED * np.count_nonzero(owners >= 0) or lead < WASHED_OUT
