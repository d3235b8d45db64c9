"""What the two edge-domination models share. Equations are from that paper."""

from typing import Any

import numpy as np

from ..dynamics import EdgeSimulation
from ..dynamics.flows import NO_FLOW, flow_settings
from ..dynamics.starts import starting_population
from ..dynamics.stopping import FlowStop
from ..dynamics.unfolding import strongest
from .base import GraphModel


def subordination(flow: np.ndarray) -> np.ndarray:
    """Return the share of each edge's flow that each class's rivals have. Eq. 5.

    Classes lie along the last axis. An idle edge gives 1/K. The paper also gives 1/K while any one
    class has no flow on the edge, so that a class could not defend what it holds alone.
    """
    total = flow.sum(axis=-1, keepdims=True)
    rivals = 1 - flow / np.maximum(total, NO_FLOW)
    return np.where(total > NO_FLOW, rivals, 1 / flow.shape[-1])


class EdgeModel(GraphModel):
    """Classes compete for edges.

    Attributes
    ----------
    population, earlier_population : numpy.ndarray of shape (nodes, classes)
        Each class's distribution over the nodes, now and a step earlier.
    offered, flow, earlier_flow : numpy.ndarray of shape (edges, classes)
        The part of each class that set out over each edge in the last step, the part that got
        across, and the same for the step before. Rows follow ``graph.edge_arrays()``.
    """

    def _start_classes(
        self, classes: int, competition: float | None, order: int, start: Any, steps: int | None
    ) -> None:
        self.classes, self.competition, self.order = flow_settings(
            self.graph, classes, competition, order
        )
        self.population = starting_population(self.graph, self.classes, start, self.rng)
        self.earlier_population = self.population
        shape = self.graph.number_of_edges(), self.classes
        self.offered, self.flow, self.earlier_flow = np.zeros((3, *shape))
        self._stop = FlowStop(steps)
        self.running = not self._stop.reached(0, self.flow)

    def _end_step(self, population: np.ndarray, offered: np.ndarray, flow: np.ndarray) -> None:
        self.earlier_population = self.population
        self.earlier_flow = self.flow
        self.population = population
        self.offered = offered
        self.flow = flow
        self.t += 1
        if self._stop.reached(self.t, self.flow):
            self.running = False
        self._collect()

    @property
    def average_domination(self) -> float:
        """The counterpart of R(t): the mean, over edges, of the highest share. 1/K without flow."""
        total = self.flow.sum(axis=1)
        shares = np.full(len(total), 1 / self.classes)
        np.divide(self.flow.max(axis=1), total, out=shares, where=total > 0)
        return float(shares.sum() / max(len(shares), 1))

    @property
    def territory_sizes(self) -> tuple[int, ...]:
        """How many edges each class dominates."""
        owners = strongest(self.flow)[0]
        return tuple(np.bincount(owners[owners >= 0], minlength=self.classes).tolist())

    def result(self) -> EdgeSimulation:
        """Return the present state, as `simulate_edge_domination` would."""
        state = self.population.copy(), self.flow.copy()
        return EdgeSimulation(self.graph, self.t, *state, self.order)
