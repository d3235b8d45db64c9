"""Particle competition, with particles as agents. Equations are from Silva & Zhao (2012)."""

from array import array
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, ClassVar, NamedTuple

import numpy as np
from mesa.discrete_space import CellAgent

from ..dynamics import ParticleSimulation
from ..dynamics import particles as fast
from ..dynamics.starts import linked_nodes, reachable, starting_nodes
from ..dynamics.stopping import ParticleStop
from ..runtime import Seed
from .base import Collect, GraphModel, Node
from .partition import Partition


def sample(chances: Sequence[float], uniform: float) -> int:
    """Return a position drawn by `chances`, given a `uniform` random number from 0 to 1."""
    cumulative = list(accumulate(chances))
    return bisect_left(cumulative, uniform * cumulative[-1])


class ContestedNode(Node):
    """A node that counts each particle's visits."""

    visits: list[float]  # eq. 3
    total: float
    partition: Partition  # the model's, which is told of every change of owner
    _owner: "Particle | None" = None

    @property
    def owner(self) -> "Particle | None":
        return self._owner

    @owner.setter
    def owner(self, particle: "Particle | None") -> None:
        self._owner = particle
        self.partition.move(self.index, -1 if particle is None else particle.number)

    def level(self, particle: "Particle") -> float:
        """Return the particle's share of this node's visits. Eq. 7."""
        return self.visits[particle.number] / self.total

    @property
    def highest_level(self) -> float:
        return max(self.visits) / self.total


class Move(NamedTuple):
    """A particle's last move, and the chances that it had.

    `kind` is "preferential", "random", "reanimation", "stuck" on a node without edges, or "custom"
    if a subclass moved in a way of its own. Sequences follow ``origin.neighbors``.
    """

    kind: str
    origin: ContestedNode
    energy: float  # before the move
    territory_size: int  # before the move
    random: Sequence[float] = ()  # the chances of eq. 2
    preferential: Sequence[float] = ()  # the chances of eq. 8
    visits: Sequence[float] = ()  # the particle's own, with the latest counting as 1
    totals: Sequence[float] = ()  # the visits of all particles


class Particle(CellAgent):
    """A walker that wins nodes by visiting them. Subclass it to change a rule."""

    model: "ParticleCompetitionModel"
    cell: Any

    def __init__(self, model: "ParticleCompetitionModel", number: int, cell: ContestedNode) -> None:
        super().__init__(model)
        self.number = number
        self.cell = cell
        self.energy = 1 / model.particle_count  # eq. 15
        self.territory: list[ContestedNode] = []
        self.last_move: Move | None = None

    @property
    def is_exhausted(self) -> bool:
        """Eq. 11."""
        return self.energy <= fast.EMPTY

    @property
    def territory_size(self) -> int:
        return len(self.territory)

    def step(self) -> None:
        """Go home if exhausted; otherwise defend or explore. Eq. 1."""
        uniform = self.model.rng.random()
        if self.is_exhausted:
            self.reanimate(uniform)
        elif self.cell.neighbors:
            self.walk(uniform)
        else:
            self.record_move("stuck")

    def random_chances(self) -> list[float]:
        """Return the chance of each neighbour by the weight of its edge alone. Eq. 2."""
        return [weight / self.cell.strength for weight in self.cell.weights]

    def preferential_chances(self) -> list[float]:
        """Return the chance of each neighbour by weight and by how much it is ours. Eq. 8."""
        edges = zip(self.cell.neighbors, self.cell.weights, strict=True)
        odds = [weight * neighbor.level(self) for neighbor, weight in edges]
        total = sum(odds)
        return [odd / total for odd in odds]

    def walk(self, uniform: float) -> None:
        """Move to a neighbour. A `uniform` below the preference defends, and one above explores."""
        preference = self.model.rules.preference
        random = self.random_chances()
        preferential = self.preferential_chances()
        if uniform < preference:
            kind = "preferential"
            choice = sample(preferential, uniform / preference)
        else:
            kind = "random"
            choice = sample(random, (uniform - preference) / (1 - preference))
        neighbors = self.cell.neighbors
        visits = [node.visits[self.number] / self.model.visit_worth for node in neighbors]
        totals = [node.total / self.model.visit_worth for node in neighbors]
        self.record_move(kind, random, preferential, visits, totals)
        self.cell = neighbors[choice]

    def reanimate(self, uniform: float) -> None:
        """Jump to any node of our own or, with none, to any node that has an edge. Eq. 9."""
        homes = self.territory or self.model.linked_cells
        self.record_move("reanimation")
        self.cell = homes[int(uniform * len(homes))]

    def record_move(self, kind: str, *by_neighbor: Sequence[float]) -> None:
        """Keep the reasons for the move that is about to be made, as `last_move`."""
        self.last_move = Move(kind, self.cell, self.energy, len(self.territory), *by_neighbor)

    def visit(self) -> None:
        """Count a visit to this node. Eq. 13, second line."""
        self.cell.visits[self.number] += self.model.visit_worth
        self.cell.total += self.model.visit_worth

    def claim(self) -> None:
        """Take this node if we now have more visits here than its holder, who keeps a tie."""
        node = self.cell
        holder = node.owner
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
    rng, truth, collect
        See `GraphModel`. An agent's row holds its ``competitor``, ``rule``, ``node``, ``energy``
        and ``territory_size``.
    agent : type or list of types, default=Particle
        A subclass of `Particle` with rules of your own. The particles take those of a list in turn.

    Attributes
    ----------
    particles : list of Particle
    """

    cell_class = ContestedNode
    agent_base = Particle
    agent_columns: ClassVar = {
        "competitor": "number",
        "rule": "__class__.__name__",
        "node": "cell.coordinate",
        "energy": "energy",
        "territory_size": "territory_size",
    }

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
        agent: type[Particle] | Sequence[type[Particle]] = Particle,
        truth: Any = None,
        collect: Collect = "agents",
    ) -> None:
        super().__init__(G, weight, rng, truth)
        count, self.rules = fast.particle_settings(
            self.graph, particles, preference, energy_step, memory, tolerance
        )
        self.particle_count = count
        self.agent_classes = self.deal_agents(agent, count)
        self.visit_worth = 1.0
        self.linked_cells = [self.cells[i] for i in linked_nodes(self.graph)]
        self._partition = Partition(self.graph, count)
        for cell in self.cells:  # Eq. 14: one visit everywhere, and below, one more at the start.
            cell.visits = [1.0] * count
            cell.total = float(count)
            cell.partition = self._partition
        starts = starting_nodes(self.graph, count, start, self.rng)
        self.particles = [
            self.agent_classes[k](self, k, self.cells[i]) for k, i in enumerate(starts)
        ]
        self._everyone("visit")
        self._everyone("claim")
        self._highest_levels = sum(cell.highest_level for cell in self.cells)
        self._history = array("d", [self.average_domination])
        self.largest_change = 0.0  # of the last step: the norm in line 22 of Algorithm 1
        self._stop = ParticleStop(
            reachable(self.graph, starts), count, steps, tolerance is not None
        )
        self.running = not self._stop.reached(0, lambda: self.labels)
        self._start_collecting(collect)

    def step(self) -> None:
        """All particles move, then visits count, then energies change. Algorithm 1."""
        for particle in self.particles:
            particle.record_move("custom")  # The paper's moves replace this record.
            particle.step()
        visited = dict.fromkeys(particle.cell for particle in self.particles)
        before = {node: [visits / node.total for visits in node.visits] for node in visited}
        self.visit_worth *= self.rules.growth  # New visits count for more, so old ones fade.
        self._everyone("visit")
        self._everyone("claim")
        self._everyone("update_energy")
        self._measure_changes(before)
        if self.visit_worth >= fast.RESCALE_AT:
            self._rescale()
        self.t += 1
        converged = self.largest_change < self.rules.tolerance
        if converged or self._stop.reached(self.t, lambda: self.labels):
            self.running = False
        self._collect()

    def _measure_changes(self, before: dict[ContestedNode, list[float]]) -> None:
        """Update R(t) and `largest_change`, given the levels that the visited nodes had."""
        self.largest_change = 0.0
        for node, levels in before.items():
            self._highest_levels += node.highest_level - max(levels)
            change = sum(abs(node.level(p) - levels[p.number]) for p in self.particles)
            self.largest_change = max(self.largest_change, change)
        self._history.append(self.average_domination)

    def _everyone(self, action: str) -> None:
        for particle in self.particles:
            getattr(particle, action)()

    def _rescale(self) -> None:
        """Divide all counts by a visit's worth before it overflows. No level changes."""
        for cell in self.cells:
            divisor = min(self.visit_worth, cell.total / fast.LEAST_VISITS)
            cell.visits = [
                max(count, fast.LEAST_VISITS * cell.total) / divisor for count in cell.visits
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
        return self._partition.labels.copy()

    @property
    def modularity(self) -> float:
        """The modularity of `communities`."""
        return self._partition.modularity

    @property
    def average_domination(self) -> float:
        """R(t) now: the mean, over nodes, of the highest level. Eq. 17."""
        return self._highest_levels / max(len(self.cells), 1)

    @property
    def territory_sizes(self) -> tuple[int, ...]:
        """How many nodes each particle owns."""
        return tuple(particle.territory_size for particle in self.particles)

    def report(self) -> dict[str, Any]:
        """Return the present row of the model's table."""
        energies = tuple(particle.energy for particle in self.particles)
        return super().report() | {"energies": energies}

    def result(self) -> ParticleSimulation:
        """Return the present state, as `simulate_particles` would."""
        history = np.array(self._history)
        times = np.arange(len(history))
        return ParticleSimulation(self.graph, self.t, self.domination, history, times, self.labels)
