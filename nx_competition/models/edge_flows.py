"""Edge domination with edges as agents: the deterministic system of section 2.3 of its paper."""

from typing import Any

import numpy as np
from mesa.discrete_space import FixedAgent

from ..dynamics.flows import NO_FLOW
from ..dynamics.starts import walking_weights
from ..runtime import Seed
from .base import Node
from .edge_base import EdgeModel, subordination


class Edge(FixedAgent):
    """An edge that carries each class's flow both ways. Subclass it to change a rule.

    In Mesa's space it stands on the first of its two `ends`.
    """

    model: "EdgeFlowModel"

    def __init__(self, model: "EdgeFlowModel", ends: tuple[Node, Node], weight: float) -> None:
        super().__init__(model)
        self.cell, self.ends, self.weight = ends[0], ends, weight
        self.offered, self.flow = np.zeros((2, model.classes))

    def survival_chances(self) -> np.ndarray:
        """Return the part of each class that gets across: less where rivals hold us. Eq. 4."""
        return 1 - self.model.competition * subordination(self.flow)

    def offer(self, node: Node) -> np.ndarray:
        """Return how much of each class at `node` sets out over this edge. Eq. 4."""
        return self.model.population[node.index] * (self.weight / node.strength)

    def step(self) -> None:
        """Take what each end offers, absorb some, and deliver the rest to the other end. Eq. 3."""
        u, v = self.ends
        forth, back = self.offer(u), self.offer(v)
        self.offered, survival = forth + back, self.survival_chances()
        self.model.arrived[v.index] += forth * survival
        self.model.arrived[u.index] += back * survival
        self.flow = self.offered * survival


class EdgeFlowModel(EdgeModel):
    """Class flows compete for the edges of `G`, as in `simulate_edge_domination`.

    Parameters
    ----------
    G, classes, competition, steps, start, order, weight
        As in `simulate_edge_domination`.
    rng : int, random generator or None, default=None
        As its `seed`.
    agent : type, default=Edge
        A subclass of `Edge` with rules of your own.

    Attributes
    ----------
    edges : list of Edge
        In the order of ``graph.edge_arrays()``.
    population, offered, flow, earlier_flow, datacollector
        See `EdgeModel`.
    """

    def __init__(
        self,
        G: Any,
        classes: int,
        *,
        competition: float | None = None,
        steps: int | None = None,
        start: Any = None,
        order: int = 1,
        weight: Any = "weight",
        rng: Seed = None,
        agent: type[Edge] = Edge,
    ) -> None:
        super().__init__(G, classes, competition, steps, start, order, weight, rng)
        u, v, weights = self.graph.edge_arrays()
        rows = zip(u.tolist(), v.tolist(), walking_weights(weights).tolist(), strict=True)
        self.edges = [agent(self, (self.cells[i], self.cells[j]), w) for i, j, w in rows]

    def step(self) -> None:
        """Every edge carries its flows; then each class is scaled back to its full size. Eq. 3."""
        self.arrived = np.zeros_like(self.population)
        self.agents.do("step")
        survivors = self.arrived.sum(axis=0)
        self.population = self.arrived / np.where(survivors > NO_FLOW, survivors, np.inf)
        self._end_step(
            np.reshape([edge.offered for edge in self.edges], self.flow.shape),
            np.reshape([edge.flow for edge in self.edges], self.flow.shape),
        )
