"""Edge domination with particles as agents: the stochastic system of sections 2.1 and 2.2."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from mesa.discrete_space import CellAgent

from ..counts import whole
from ..dynamics import simulate_edge_domination
from ..dynamics.checks import check_memory
from ..dynamics.stopping import FlowStop
from ..runtime import Seed
from .base import Node, pick
from .edge_base import EdgeModel, subordination

BYTES_PER_AGENT = 700


class EdgeParticle(CellAgent):
    """A random walker of one class, `kind`. Subclass it to change a rule."""

    model: "EdgeParticleModel"
    cell: Any

    def __init__(self, model: "EdgeParticleModel", kind: int, cell: Node) -> None:
        super().__init__(model)
        self.kind, self.cell = kind, cell

    def choose_neighbor(self) -> int:
        """Return a position among this node's neighbours, drawn by the weights of the edges."""
        return pick(self.cell.weights, self.model.rng.random())

    def survives(self, edge: int) -> bool:
        """Draw whether we get across: the chance is 1 - lambda sigma."""
        return self.model.rng.random() < self.model.survival[edge, self.kind]

    def step(self) -> None:
        """Set out over an edge, and either cross it or be absorbed."""
        if not self.cell.weights:
            self.remove()
            return
        choice = self.choose_neighbor()
        edge = self.model.edges_at[self.cell.index][choice]
        self.model.attempts[edge, self.kind] += 1
        if self.survives(edge):
            self.model.crossings[edge, self.kind] += 1
            self.cell = self.cell.neighbors[choice]
        else:
            self.remove()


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
    rng : int, random generator or None, default=None
    agent : type, default=EdgeParticle
        A subclass of `EdgeParticle` with rules of your own.

    Attributes
    ----------
    counts : numpy.ndarray of shape (nodes, classes)
        The active particles.
    attempts, crossings : numpy.ndarray of shape (edges, classes)
        How many set out over each edge in the last step, and how many survived.
    population, offered, flow, earlier_flow, datacollector
        See `EdgeModel`. `offered` and `flow` are the counts above over `class_size`.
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
        class_size: int | None = None,
        weight: Any = "weight",
        rng: Seed = None,
        agent: type[EdgeParticle] = EdgeParticle,
    ) -> None:
        super().__init__(G, classes, competition, steps, start, order, weight, rng)
        graph, self._agent = self.graph, agent
        size = max(len(self.flow), 300) if class_size is None else class_size
        self.class_size = whole("class_size", size, 1)
        check_memory(BYTES_PER_AGENT * self.class_size * self.classes, "class_size", size)
        if steps is None and self.running:
            twin = simulate_edge_domination(
                graph, classes, competition=competition, start=self.population
            )
            self._stop = FlowStop(twin.steps)

        u, v, _ = graph.edge_arrays()
        numbers = sp.csr_array((np.arange(1, len(u) + 1), (u, v)), shape=(len(graph),) * 2)
        edges = (numbers + numbers.T).sorted_indices().data - 1
        self.edges_at = [row.tolist() for row in np.split(edges, graph.indptr[1:-1])]
        self.attempts, self.crossings = np.zeros((2, *self.flow.shape), int)
        self.counts = np.zeros(self.population.shape, int)
        for kind, shares in enumerate(self.population.T):
            if shares.any():
                self._release(kind, self.rng.multinomial(self.class_size, shares))
        self.population = self.counts / self.class_size

    def step(self) -> None:
        """Every particle walks, by the edges as the last step left them; then classes refill."""
        rivals = np.reshape([subordination(counts) for counts in self.crossings], self.flow.shape)
        self.survival = 1 - self.competition * rivals
        self.attempts, self.crossings = np.zeros((2, *self.flow.shape), int)
        self.agents.do("step")
        self.counts = np.zeros_like(self.counts)
        for particle in self.agents:
            self.counts[particle.cell.index, particle.kind] += 1
        for kind in range(self.classes):
            self.regenerate(kind)
        self.population = self.counts / np.maximum(self.counts.sum(axis=0), 1)
        self._end_step(self.attempts / self.class_size, self.crossings / self.class_size)

    def regenerate(self, kind: int) -> None:
        """Give each node B(missing, rho) new particles, rho being its share of the survivors."""
        survivors = self.counts[:, kind].sum()
        if 0 < survivors < self.class_size:
            rho = self.counts[:, kind] / survivors
            self._release(kind, self.rng.binomial(self.class_size - survivors, rho))

    def _release(self, kind: int, counts: np.ndarray) -> None:
        self.counts[:, kind] += counts
        for index in np.repeat(np.arange(len(counts)), counts).tolist():
            self._agent(self, kind, self.cells[index])
