"""Particle competition, with particles as agents. Equations are from Silva & Zhao (2012)."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import mesa
import numpy as np
from mesa.discrete_space import CellAgent

from ..dynamics import ParticleSimulation
from ..dynamics import particles as fast
from ..dynamics.starts import linked_nodes, reachable, starting_nodes
from ..dynamics.stopping import ParticleStop
from ..runtime import Seed
from .base import GraphModel, Node, pick


class ContestedNode(Node):
    """A node that counts each particle's visits."""

    visits: list[float]  # eq. 3
    total: float
    owner: "Particle | None" = None

    def level(self, particle: "Particle") -> float:
        """Return the particle's share of this node's visits. Eq. 7."""
        return self.visits[particle.number] / self.total

    @property
    def highest_level(self) -> float:
        return max(self.visits) / self.total


class Move(NamedTuple):
    """A particle's last move, and the chances that it had."""

    kind: str  # "preferential", "random", "reanimation", or "stuck" on a node without edges
    origin: ContestedNode
    energy: float  # before the move
    choices: int  # how many nodes it could have gone to
    random: Sequence[float] = ()  # the chance of each of origin's neighbours under eq. 2
    preferential: Sequence[float] = ()  # and under eq. 8
    levels: Sequence[float] = ()  # its domination level on each
    landless: bool = False  # whether it was exhausted with no node of its own


class Particle(CellAgent):
    """A walker that wins nodes by visiting them. Subclass it to change a rule."""

    model: "ParticleCompetitionModel"
    cell: Any

    def __init__(self, model: "ParticleCompetitionModel", number: int, cell: ContestedNode) -> None:
        super().__init__(model)
        self.number, self.cell = number, cell
        self.energy = 1 / model.particle_count  # eq. 15
        self.territory: list[ContestedNode] = []
        self.last_move: Move | None = None

    @property
    def is_exhausted(self) -> bool:
        """Eq. 11."""
        return self.energy <= fast.EMPTY

    def step(self) -> None:
        """Go home if exhausted; otherwise defend or explore. Eq. 1."""
        dart = self.model.rng.random()
        if self.is_exhausted:
            self.reanimate(dart)
        elif self.cell.neighbors:
            self.walk(dart)
        else:
            self.last_move = Move("stuck", self.cell, self.energy, 0)

    def random_chances(self) -> list[float]:
        """Return the chance of each neighbour by the weight of its edge alone. Eq. 2."""
        return [weight / self.cell.strength for weight in self.cell.weights]

    def preferential_chances(self) -> list[float]:
        """Return the chance of each neighbour by weight and by how much it is ours. Eq. 8."""
        edges = zip(self.cell.neighbors, self.cell.weights, strict=True)
        odds = [weight * neighbor.level(self) for neighbor, weight in edges]
        total = sum(odds)
        return [odd / total for odd in odds]

    def walk(self, dart: float) -> None:
        """Move to a neighbour. A dart below the preference defends, and one above explores."""
        preference, neighbors = self.model.rules.preference, self.cell.neighbors
        random, preferential = self.random_chances(), self.preferential_chances()
        if dart < preference:
            kind, choice = "preferential", pick(preferential, dart / preference)
        else:
            kind, choice = "random", pick(random, (dart - preference) / (1 - preference))
        levels = [neighbor.level(self) for neighbor in neighbors]
        self.last_move = Move(
            kind, self.cell, self.energy, len(neighbors), random, preferential, levels
        )
        self.cell = neighbors[choice]

    def reanimate(self, dart: float) -> None:
        """Jump to any node of our own or, with none, to any node that has an edge. Eq. 9."""
        homes = self.territory or self.model.linked_cells
        self.last_move = Move(
            "reanimation", self.cell, self.energy, len(homes), landless=not self.territory
        )
        self.cell = homes[int(dart * len(homes))]

    def visit(self) -> None:
        """Count a visit to this node. Eq. 13, second line."""
        self.cell.visits[self.number] += self.model.visit_worth
        self.cell.total += self.model.visit_worth

    def claim(self) -> None:
        """Take this node if we now have more visits here than its holder, who keeps a tie."""
        node, holder = self.cell, self.cell.owner
        if holder is None or node.visits[self.number] > node.visits[holder.number]:
            if holder is not None:
                holder.lose(node)
            node.owner = self
            self.territory.append(node)

    def lose(self, node: ContestedNode) -> None:
        """Give up `node`. Our last node takes its place in the list, as in the simulation."""
        self.territory[self.territory.index(node)] = self.territory[-1]
        self.territory.pop()

    def update_energy(self) -> None:
        """Gain energy on a node of our own, and lose it on a rival's. Eq. 10."""
        if self.cell.owner is self:
            self.energy = min(1.0, self.energy + self.model.rules.energy_step)
        else:
            self.energy = max(0.0, self.energy - self.model.rules.energy_step)


class ParticleCompetitionModel(GraphModel):
    """Particles compete for the nodes of `G`, step for step as in `simulate_particles`.

    Parameters
    ----------
    G, particles, preference, energy_step, memory, steps, tolerance, start, weight
        As in `simulate_particles`.
    rng : int, random generator or None, default=None
        As its `seed`.
    agent : type, default=Particle
        A subclass of `Particle` with rules of your own.

    Attributes
    ----------
    particles : list of Particle
    datacollector : mesa.DataCollector
        ``average_domination``, ``territory_sizes`` and ``energies``, at t = 0 and every step.
    """

    def __init__(
        self,
        G: Any,
        particles: int,
        *,
        preference: float = fast.PREFERENCE,
        energy_step: float = fast.ENERGY_STEP,
        memory: float = fast.MEMORY,
        steps: int | None = None,
        tolerance: float | None = None,
        start: Any = None,
        weight: Any = "weight",
        rng: Seed = None,
        agent: type[Particle] = Particle,
    ) -> None:
        super().__init__(G, weight, rng, ContestedNode)
        count, self.rules = fast.particle_settings(
            self.graph, particles, preference, energy_step, memory, tolerance
        )
        self.particle_count, self.visit_worth = count, 1.0
        self.linked_cells = [self.cells[i] for i in linked_nodes(self.graph)]
        starts = starting_nodes(self.graph, count, start, self.rng)
        self.particles = [agent(self, k, self.cells[i]) for k, i in enumerate(starts)]
        for cell in self.cells:  # eq. 14: one visit everywhere, and one more at the start
            cell.visits, cell.total = [1.0] * count, float(count)
        self._everyone("visit")
        self._everyone("claim")
        self._highest_levels = sum(cell.highest_level for cell in self.cells)
        self._stop = ParticleStop(
            reachable(self.graph, starts), count, steps, tolerance is not None
        )
        self.running = not self._stop.reached(0, lambda: self.labels)
        self.datacollector = mesa.DataCollector(
            {name: name for name in ("average_domination", "territory_sizes", "energies")}
        )
        self.datacollector.collect(self)

    def step(self) -> None:
        """All particles move, then visits count, then energies change. Algorithm 1."""
        self._everyone("step")
        visited = dict.fromkeys(particle.cell for particle in self.particles)
        before = {node: [visits / node.total for visits in node.visits] for node in visited}
        self.visit_worth *= self.rules.growth  # which is how older visits fade
        self._everyone("visit")
        self._everyone("claim")
        self._everyone("update_energy")

        change = 0.0  # the norm in line 22 of Algorithm 1
        for node, levels in before.items():
            self._highest_levels += node.highest_level - max(levels)
            change = max(change, sum(abs(node.level(p) - levels[p.number]) for p in self.particles))
        if self.visit_worth >= fast.RESCALE_AT:
            self._rescale()
        self.t += 1
        if change < self.rules.tolerance or self._stop.reached(self.t, lambda: self.labels):
            self.running = False
        self.datacollector.collect(self)

    def _everyone(self, action: str) -> None:
        for particle in self.particles:
            getattr(particle, action)()

    def _rescale(self) -> None:
        """Divide all counts by a visit's worth before it overflows. No level changes."""
        for cell in self.cells:
            divisor = min(self.visit_worth, cell.total / fast.FAINTEST)
            cell.visits = [
                max(count, fast.FAINTEST * cell.total) / divisor for count in cell.visits
            ]
            cell.total /= divisor
        self.visit_worth = 1.0

    @property
    def domination(self) -> np.ndarray:
        """Each particle's level on each node, (nodes x particles). Eq. 6."""
        visits = np.reshape([cell.visits for cell in self.cells], (-1, self.particle_count))
        return visits / visits.sum(axis=1, keepdims=True)

    @property
    def labels(self) -> np.ndarray:
        """Each node's owner, or -1 if no particle has visited it."""
        return np.array([-1 if c.owner is None else c.owner.number for c in self.cells], int)

    @property
    def average_domination(self) -> float:
        """R(t) now: the mean, over nodes, of the highest level. Eq. 17."""
        return self._highest_levels / max(len(self.cells), 1)

    @property
    def territory_sizes(self) -> tuple[int, ...]:
        """How many nodes each particle owns."""
        return tuple(len(particle.territory) for particle in self.particles)

    @property
    def energies(self) -> tuple[float, ...]:
        return tuple(particle.energy for particle in self.particles)

    def result(self) -> ParticleSimulation:
        """Return the present state, as `simulate_particles` would."""
        history = np.array(self.datacollector.model_vars["average_domination"])
        times = np.arange(len(history))
        return ParticleSimulation(self.graph, self.t, self.domination, history, times, self.labels)
