"""What `serve` adds to the page: the user's graph and the user's rules."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from ..models import EdgeFlowModel, EdgeParticleModel, ParticleCompetitionModel
from .graphs import MOST_COMPETITORS, PlacedGraph, place


class ModelChoice(NamedTuple):
    """One of the three models, as the page presents it."""

    title: str
    summary: str
    model: Any


MODELS = {
    "particles": ModelChoice(
        "Particles compete for nodes",
        "A node belongs to its most frequent visitor. Visiting rivals costs energy.",
        ParticleCompetitionModel,
    ),
    "flows": ModelChoice(
        "Flows compete for edges",
        "Each class spreads like a random walk, and is absorbed on edges that its rivals hold.",
        EdgeFlowModel,
    ),
    "edge-particles": ModelChoice(
        "Particles compete for edges",
        "Particles roam, are absorbed on rivals' edges, and are reborn among their own class.",
        EdgeParticleModel,
    ),
}


@dataclass(frozen=True)
class Offer:
    """A graph and its name, if any; and agent classes, if any, with the key of their model."""

    placed: PlacedGraph | None = None
    name: str = ""
    agents: tuple[type, ...] = ()
    model: str = "particles"

    @classmethod
    def of(cls, graph: Any, name: str | None, agent: Any, truth: Any) -> Self:
        """Check the arguments of `serve`, and lay the graph out."""
        if graph is None and truth is not None:
            raise ValueError("truth describes a graph of your own. Pass that graph too.")
        name = name or "Your graph"
        placed = None if graph is None else place(graph, name, truth)
        if agent is None:
            return cls(placed, name)
        agents = tuple(agent) if isinstance(agent, Sequence) else (agent,)
        for key, choice in MODELS.items():
            if any(map(choice.model.accepts_agent, agents)):
                choice.model.deal_agents(agent, MOST_COMPETITORS)  # It refuses a bad list.
                return cls(placed, name, agents, key)
        raise TypeError(
            f"agent={agent!r} must be a subclass of Particle, Edge or EdgeParticle from "
            "nx_competition.models, or a list of them. Pass the class itself, not an instance."
        )
