"""Edge domination with edges as agents: the deterministic system of section 2.3 of its paper."""

from collections.abc import Hashable
from typing import Any, ClassVar

import numpy as np
from mesa.discrete_space import FixedAgent

from ..dynamics.flows import NO_FLOW
from ..dynamics.starts import walking_weights
from ..dynamics.unfolding import strongest
from ..runtime import Seed
from .base import Collect, Node
from .edge_base import EdgeModel, subordination


class Edge(FixedAgent):
    """An edge that carries each class's flow both ways. Subclass it to change a rule.

    In Mesa's space it stands on the first of its two `ends`.
    """

    model: "EdgeFlowModel"

    def __init__(self, model: "EdgeFlowModel", ends: tuple[Node, Node], weight: float) -> None:
        super().__init__(model)
        self.cell = ends[0]
        self.ends = ends
        self.weight = weight
        self.index = len(model.edges)  # its row in the model's arrays
        self.offered, self.flow = np.zeros((2, model.classes))

    def survival_chances(self) -> np.ndarray:
        """Return the part of each class that gets across: less where its rivals lead. Eq. 4."""
        return 1 - self.model.competition * self.model.subordination[self.index]

    def offer(self, node: Node) -> np.ndarray:
        """Return how much of each class at `node` sets out over this edge. Eq. 4."""
        return self.model.population[node.index] * (self.weight / node.strength)

    def step(self) -> None:
        """Take what each end offers, absorb some, and deliver the rest to the other end. Eq. 3."""
        u, v = self.ends
        from_u = self.offer(u)
        from_v = self.offer(v)
        self.offered = from_u + from_v
        survival = self.survival_chances()
        self.model.arrived[v.index] += from_u * survival
        self.model.arrived[u.index] += from_v * survival
        self.flow = self.offered * survival

    @property
    def nodes(self) -> tuple[Hashable, Hashable]:
        return self.ends[0].coordinate, self.ends[1].coordinate

    @property
    def owner(self) -> int:
        """The class with the most flow, or -1. Eq. 1."""
        return int(strongest(self.flow[None])[0][0])

    @property
    def total_flow(self) -> float:
        return float(self.flow.sum())


class EdgeFlowModel(EdgeModel):
    """Class flows compete for the edges of `G`, as in `simulate_edge_domination`.

    Parameters
    ----------
    G, classes, competition, steps, start, order, weight
        As in `simulate_edge_domination`.
    rng, truth, collect
        See `GraphModel`. An agent's row holds its ``edge``, ``owner`` and total ``flow``.
    agent : type, default=Edge
        A subclass of `Edge` with rules of your own.

    Attributes
    ----------
    edges : list of Edge
        In the order of ``graph.edge_arrays()``.
    population, offered, flow, earlier_population, earlier_flow
        See `EdgeModel`.
    """

    agent_base = Edge
    agent_columns: ClassVar = {"edge": "nodes", "owner": "owner", "flow": "total_flow"}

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
        truth: Any = None,
        collect: Collect = "model",
    ) -> None:
        super().__init__(G, weight, rng, truth)
        self._start_classes(classes, competition, order, start, steps)
        self.agent_classes = self.deal_agents(agent, self.classes)
        self.edges: list[Edge] = []
        u, v, weights = self.graph.edge_arrays()
        for i, j, w in zip(u.tolist(), v.tolist(), walking_weights(weights).tolist(), strict=True):
            ends = self.cells[i], self.cells[j]
            self.edges.append(self.agent_classes[0](self, ends, w))
        self._start_collecting(collect)

    @classmethod
    def deal_agents(cls, agent: Any, competitors: int) -> list[type]:
        dealt = super().deal_agents(agent, competitors)
        if len(set(dealt)) > 1:
            raise ValueError(
                "Every Edge carries all the classes, so a contest has one kind of Edge. To race "
                "two rules, let survival_chances treat the classes differently."
            )
        return dealt

    def step(self) -> None:
        """Every edge carries its flows; then each class is scaled back to its full size. Eq. 3."""
        self.subordination = subordination(self.flow)
        self.arrived = np.zeros_like(self.population)
        self.agents.do("step")
        survivors = self.arrived.sum(axis=0)
        self._end_step(
            population=self.arrived / np.where(survivors > NO_FLOW, survivors, np.inf),
            offered=np.reshape([edge.offered for edge in self.edges], self.flow.shape),
            flow=np.reshape([edge.flow for edge in self.edges], self.flow.shape),
        )
