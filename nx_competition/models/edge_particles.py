"""Edge domination with particles as agents: the stochastic system of sections 2.1 and 2.2."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, ClassVar

import numpy as np
from mesa.discrete_space import CellAgent

from ..counts import check_integer
from ..dynamics import simulate_edge_domination
from ..dynamics.checks import check_memory
from ..dynamics.stopping import FlowStop
from ..runtime import Seed
from .base import Collect, Node
from .edge_base import EdgeModel, subordination

BYTES_PER_AGENT = 700


class CrowdedNode(Node):
    """A node with very many particles, whose list of agents the model rewrites once a step."""

    edges: list[int]  # their rows in the model's arrays, in the order of `neighbors`
    far_ends: list[int]  # the neighbours' rows
    cumulative_weights: list[float]

    def set_agents(self, agents: list["EdgeParticle"]) -> None:
        self._agents[:] = agents
        self.empty = not agents


class EdgeParticle(CellAgent):
    """A random walker of one class, `kind`. Subclass it to change a rule."""

    model: "EdgeParticleModel"
    # This replaces Mesa's property, which searches a node's list of agents at every move.
    cell: Any = None

    def __init__(self, model: "EdgeParticleModel", kind: int, cell: CrowdedNode) -> None:
        super().__init__(model)
        self.kind = kind
        self.cell = cell

    def choose_neighbor(self) -> int:
        """Return a position among this node's neighbours, drawn by the weights of the edges."""
        cumulative = self.cell.cumulative_weights
        return bisect_left(cumulative, cumulative[-1] * self.model.random.random())

    def survives(self, edge: int) -> bool:
        """Draw whether we get across: the chance is 1 - lambda sigma."""
        return self.model.random.random() < self.model.survival.item(edge, self.kind)

    def step(self) -> None:
        """Set out over an edge, and either cross it or be absorbed."""
        model = self.model
        node = self.cell
        if not node.edges:
            self.cell = None
            return
        choice = self.choose_neighbor()
        edge = node.edges[choice]
        if self.survives(edge):
            model.crossed[self.kind].append(edge)
            self.cell = model.cells[node.far_ends[choice]]
        else:
            model.absorbed[self.kind].append(edge)
            self.cell = None


class EdgeParticleModel(EdgeModel):
    """Particles walk, are absorbed on rivals' edges, and are regenerated among their own class.

    As `class_size` grows, `population` and `flow` approach those of `simulate_edge_domination`.

    Parameters
    ----------
    G, classes, competition, start, order, weight
        As in `simulate_edge_domination`.
    steps : int or None, default=None
        Chance never lets these edges settle, so None takes as many steps as the deterministic
        system does from the same start.
    class_size : int or None, default=None
        Particles in each class. None is one for each edge, and at least 300.
    rng, truth, collect
        See `GraphModel`. An agent's row holds its ``competitor``, ``rule`` and ``node``.
    agent : type or list of types, default=EdgeParticle
        A subclass of `EdgeParticle` with rules of your own. The classes of particles take those
        of a list in turn.

    Attributes
    ----------
    counts, earlier_counts : numpy.ndarray of shape (nodes, classes)
        The active particles, now and a step earlier.
    attempts, crossings : numpy.ndarray of shape (edges, classes)
        How many set out over each edge in the last step, and how many survived.
    population, offered, flow, earlier_population, earlier_flow
        See `EdgeModel`. `offered` and `flow` are the counts above over `class_size`.
    """

    cell_class = CrowdedNode
    agent_base = EdgeParticle
    agent_columns: ClassVar = {
        "competitor": "kind",
        "rule": "__class__.__name__",
        "node": "cell.coordinate",
    }

    def __init__(
        self,
        G: Any,
        classes: int,
        *,
        competition: float | None = None,
        steps: int | None = None,
        start: Any = None,
        order: int = 1,
        class_size: int | None = None,
        weight: Any = "weight",
        rng: Seed = None,
        agent: type[EdgeParticle] | Sequence[type[EdgeParticle]] = EdgeParticle,
        truth: Any = None,
        collect: Collect = "model",
    ) -> None:
        super().__init__(G, weight, rng, truth)
        self._start_classes(classes, competition, order, start, steps)
        self.agent_classes = self.deal_agents(agent, self.classes)
        size = max(len(self.flow), 300) if class_size is None else class_size
        self.class_size = check_integer("class_size", size, 1)
        check_memory(BYTES_PER_AGENT * self.class_size * self.classes, "class_size", size)
        if steps is None and self.running:
            flows = simulate_edge_domination(
                self.graph, classes, competition=competition, start=self.population
            )
            self._stop = FlowStop(flows.steps)

        self._number_edges()
        self.attempts, self.crossings = np.zeros((2, *self.flow.shape), int)
        self.counts = np.zeros(self.population.shape, int)
        self._inactive: list[list[EdgeParticle]] = [[] for _ in range(self.classes)]
        for kind, shares in enumerate(self.population.T):
            if shares.any():
                self._release(kind, self.rng.multinomial(self.class_size, shares))
        self._list_agents_by_node()
        self.earlier_counts = self.counts
        self.population = self.counts / self.class_size
        self._start_collecting(collect)

    def step(self) -> None:
        """Every particle walks, by the edges as the last step left them; then classes refill."""
        self.survival = 1 - self.competition * subordination(self.crossings)
        # For each class, the edges on which its particles got across, and on which they did not.
        self.crossed: list[list[int]] = [[] for _ in range(self.classes)]
        self.absorbed: list[list[int]] = [[] for _ in range(self.classes)]
        for cell in self.cells:
            for particle in cell.agents:
                if particle.cell is not None:  # Another particle's rule may have removed it.
                    particle.step()
        self.crossings = _count(self.crossed, len(self.flow))
        self.attempts = self.crossings + _count(self.absorbed, len(self.flow))
        self._count_survivors()
        for kind in range(self.classes):
            self.regenerate(kind)
        self._list_agents_by_node()
        self._end_step(
            population=self.counts / np.maximum(self.counts.sum(axis=0), 1),
            offered=self.attempts / self.class_size,
            flow=self.crossings / self.class_size,
        )

    def regenerate(self, kind: int) -> None:
        """Give each node B(missing, rho) new particles, rho being its share of the survivors."""
        survivors = self.counts[:, kind].sum()
        if 0 < survivors < self.class_size:
            rho = self.counts[:, kind] / survivors
            self._release(kind, self.rng.binomial(self.class_size - survivors, rho))

    def _release(self, kind: int, counts: np.ndarray) -> None:
        """Put `counts` new particles on the nodes.

        Mesa is slow to add and remove agents, so absorbed ones are used again. Those of a subclass
        are not, since they may remember their past.
        """
        self.counts[:, kind] += counts
        agent = self.agent_classes[kind]
        reusable = self._inactive[kind] if agent is EdgeParticle else []
        for index in np.repeat(np.arange(len(counts)), counts).tolist():
            if reusable:
                reusable.pop().cell = self.cells[index]
            else:
                agent(self, kind, self.cells[index])

    def _count_survivors(self) -> None:
        places: list[list[int]] = [[] for _ in range(self.classes)]
        for particle in self.agents:
            if particle.cell is None:
                self._inactive[particle.kind].append(particle)
            else:
                places[particle.kind].append(particle.cell.index)
        self.earlier_counts = self.counts
        self.counts = _count(places, len(self.cells))

    def _list_agents_by_node(self) -> None:
        """Remove the particles that were not used again, and tell each node who stands on it."""
        for inactive in self._inactive:
            while inactive:
                inactive.pop().remove()
        residents: list[list[EdgeParticle]] = [[] for _ in self.cells]
        for particle in self.agents:
            residents[particle.cell.index].append(particle)
        for cell, particles in zip(self.cells, residents, strict=True):
            cell.set_agents(particles)

    def _number_edges(self) -> None:
        for cell in self.cells:
            cell.edges = []
            cell.far_ends = [neighbor.index for neighbor in cell.neighbors]
            cell.cumulative_weights = list(accumulate(cell.weights))
        # Edges are ordered by their ends, so a node meets its own in the order of its neighbours.
        u, v, _ = self.graph.edge_arrays()
        for edge, ends in enumerate(zip(u.tolist(), v.tolist(), strict=True)):
            for end in ends:
                self.cells[end].edges.append(edge)


def _count(rows_by_class: list[list[int]], rows: int) -> np.ndarray:
    """Return how often each class lists each row, (rows x classes)."""
    columns = [np.bincount(np.array(listed, int), minlength=rows) for listed in rows_by_class]
    return np.column_stack(columns)
