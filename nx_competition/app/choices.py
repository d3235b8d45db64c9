"""What the viewer has chosen, and the model that it describes."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

from ..dynamics import particles
from ..models import EdgeFlowModel, EdgeParticleModel, ParticleCompetitionModel
from . import scenes

PARTICLES, FLOWS, EDGE_PARTICLES = (
    "Particles compete for nodes",
    "Flows compete for edges",
    "Particles compete for edges",
)
MODELS = [PARTICLES, FLOWS, EDGE_PARTICLES]
MOST_AGENTS = 20_000  # edge particles in all, unless the viewer asks for more

OURS: dict[str, Any] = {
    "preference": particles.PREFERENCE,
    "energy_step": particles.ENERGY_STEP,
    "memory": particles.MEMORY,
    "competition": None,
}
PRINTED: dict[str, Any] = {
    "preference": 0.6,
    "energy_step": 0.07,
    "memory": math.inf,
    "competition": 0.5,
}
PRINTED_TOLERANCE = 0.05


@dataclass(frozen=True)
class Setup:
    """Everything that decides a run. None leaves a value to its default."""

    graph: str = scenes.KARATE
    model: str = PARTICLES
    mixing: float = 0.3
    count: int | None = None
    printed: bool = False  # also means the papers' starts and stop rule
    preference: float = OURS["preference"]
    energy_step: float = OURS["energy_step"]
    memory: float = OURS["memory"]
    competition: float | None = None
    order: int = 1
    class_size: int | None = None
    seed: int = 0

    @property
    def scene(self) -> scenes.Scene:
        return scenes.scene(self.graph, self.mixing)

    @property
    def competitors(self) -> int:
        return self.count or self.scene.competitors

    def with_printed(self, printed: bool) -> Self:
        """Return this set-up with the papers' parameters, or with ours."""
        return replace(self, printed=printed, **(PRINTED if printed else OURS))

    def build(self) -> Any:
        """Return the model at t = 0."""
        graph, count = self.scene.graph, self.competitors
        shared: dict[str, Any] = {"start": "random" if self.printed else None, "rng": self.seed}
        if self.model == PARTICLES:
            return ParticleCompetitionModel(
                graph,
                count,
                preference=self.preference,
                energy_step=self.energy_step,
                memory=self.memory,
                tolerance=PRINTED_TOLERANCE if self.printed else None,
                **shared,
            )
        shared |= {"competition": self.competition, "order": self.order}
        if self.model == FLOWS:
            return EdgeFlowModel(graph, count, **shared)
        size = min(max(round(graph.number_of_edges(), -2), 300), MOST_AGENTS // count)
        return EdgeParticleModel(graph, count, class_size=self.class_size or size, **shared)
