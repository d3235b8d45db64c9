"""What the two edge-domination models share. Equations are from that paper."""

from typing import Any

import mesa
import numpy as np

from ..dynamics import EdgeSimulation
from ..dynamics.flows import NO_FLOW, flow_settings
from ..dynamics.starts import starting_population
from ..dynamics.stopping import FlowStop
from ..dynamics.unfolding import strongest
from ..runtime import Seed
from .base import GraphModel


def subordination(flow: np.ndarray) -> np.ndarray:
    """Return each class's rivals' share of one edge's flow, or 1/K if the edge is idle. Eq. 5."""
    total = flow.sum()
    return 1 - flow / total if total > NO_FLOW else np.full(len(flow), 1 / len(flow))


class EdgeModel(GraphModel):
    """Classes compete for edges.

    Attributes
    ----------
    population : numpy.ndarray of shape (nodes, classes)
        Each class's distribution over the nodes.
    offered, flow, earlier_flow : numpy.ndarray of shape (edges, classes)
        The part of each class that set out over each edge in the last step, the part that got
        across, and the same for the step before. Rows follow ``graph.edge_arrays()``.
    datacollector : mesa.DataCollector
        ``average_domination`` and ``territory_sizes``, at t = 0 and after every step.
    """

    def __init__(
        self,
        G: Any,
        classes: int,
        competition: float | None,
        steps: int | None,
        start: Any,
        order: int,
        weight: Any,
        rng: Seed,
    ) -> None:
        super().__init__(G, weight, rng)
        self.classes, self.competition, self.order = flow_settings(
            self.graph, classes, competition, order
        )
        self.population = starting_population(self.graph, self.classes, start, self.rng)
        shape = self.graph.number_of_edges(), self.classes
        self.offered, self.flow, self.earlier_flow = np.zeros((3, *shape))
        self._stop = FlowStop(steps)
        self.running = not self._stop.reached(0, self.flow)
        self.datacollector = mesa.DataCollector(
            {name: name for name in ("average_domination", "territory_sizes")}
        )
        self.datacollector.collect(self)

    def _end_step(self, offered: np.ndarray, flow: np.ndarray) -> None:
        self.offered, self.flow, self.earlier_flow = offered, flow, self.flow
        self.t += 1
        if self._stop.reached(self.t, self.flow):
            self.running = False
        self.datacollector.collect(self)

    @property
    def average_domination(self) -> float:
        """The counterpart of R(t): the mean, over edges, of the highest share. 1/K without flow."""
        total, highest = self.flow.sum(axis=1), self.flow.max(axis=1)
        shares = np.divide(highest, total, np.full(len(total), 1 / self.classes), where=total > 0)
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
