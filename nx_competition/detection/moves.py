"""The steps that a search is made of: contest, merge and settle."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .contests import Contest
from .fit import Fit, fit, fit_labels
from .network import Network, compact, interior, quotient, singletons
from .sweeps import SLOTS, WHOLE_SHARE, hard_sweeps, soft_sweeps, sweep

# Settling hears each neighbour's opinion, in which the node's own is echoed. A part of the
# fitted contrast, and of the prior that large classes are likelier, makes up for that.
TEMPER = 0.45
APPEAL = 0.4
EASE = 0.7  # of the fitted resolution, which is too high for borders that were fitted to noise
SOFT_SWEEPS = 8
MAX_LEVELS = 32


@dataclass
class Moves:
    """The steps on one network, drawing from one stream of seeds."""

    net: Network
    contest: Contest
    seed: int
    tick: Callable[[], object] = lambda: None  # called after each step, for a progress bar

    def next_seed(self) -> int:
        self.seed += 1 << 20
        return self.seed

    def territories(self, net: Network) -> tuple[np.ndarray, int]:
        """Play a contest on `net`. Return the territories and their number."""
        labels = self.contest(net, self.next_seed())
        self.tick()
        return labels, compact(labels)

    def move(
        self, net: Network, labels: np.ndarray, resolution: float, sweeps: int, tolerance: float
    ) -> int:
        """Move nodes between groups by modularity, in place. Return the number of groups left."""
        mass, penalty = np.bincount(labels, net.rows.degree), resolution / net.total
        # Two groups in different halves would each join the other, and so never merge.
        seed, halves = self.next_seed(), net.size == self.net.size
        sweep(hard_sweeps, net, labels, mass, sweeps, tolerance, seed, penalty, in_halves=halves)
        self.tick()
        return compact(labels)

    def merge(self, labels: np.ndarray, groups: Network, resolution: float) -> Fit:
        """Merge whole groups while modularity rises."""
        merged = None
        for _ in range(MAX_LEVELS):
            if not groups.arcs:
                break
            level = singletons(groups)
            count = self.move(groups, level, resolution, sweeps=4, tolerance=0.02)
            if count == groups.size:
                break
            merged = level if merged is None else level.take(merged)
            groups = quotient(groups, level, count)
            if count > 0.98 * len(level):
                break
        return fit(labels if merged is None else merged.take(labels), groups)

    def split(self, found: Fit, resolution: float) -> Fit:
        """Play a contest inside each community, and merge its territories again."""
        inner = interior(self.net, found.labels)
        labels, count = self.territories(inner)
        parts = self.merge(labels, quotient(inner, labels, count), resolution)
        return fit_labels(self.net, parts.labels, parts.groups.size)

    def harden(self, labels: np.ndarray, resolution: float) -> Fit:
        """Move single nodes across borders."""
        labels = labels.copy()
        return fit_labels(self.net, labels, self.move(self.net, labels, resolution, 8, 0.005))

    def settle(self, found: Fit, resolution: float | None = None) -> np.ndarray:
        """Hold a soft contest over the borders. Return each node's leader, numbered as before."""
        return self.soft_contest(found, resolution)[:, 0].astype(np.uint32)

    def soft_contest(self, found: Fit, resolution: float | None = None) -> np.ndarray:
        """Return each node's strongest classes, packed with their shares."""
        resolution = EASE * found.resolution if resolution is None else resolution
        state = np.zeros((self.net.size, SLOTS), np.uint64)
        state[:, 0] = found.labels | WHOLE_SHARE
        if found.contrast:
            mass = found.groups.rows.degree
            rule = TEMPER * found.contrast * self.net.unit, resolution / self.net.total, APPEAL
            sweep(soft_sweeps, self.net, state, mass, SOFT_SWEEPS, 0.002, self.next_seed(), *rule)
            self.tick()
        return state
