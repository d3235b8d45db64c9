"""One moment of a run, with all that the page shows of it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from ..models import EdgeParticleModel, Move, ParticleCompetitionModel
from .graphs import PlacedGraph

FLOW_UNIT = 1000  # Flows are shown as if each class had this many particles.


class ParticleState(NamedTuple):
    """A particle that competes for nodes."""

    node: int
    energy: float
    exhausted: bool
    move: Move | None


class EdgeStep(NamedTuple):
    """The last step of an edge model, in particles. Each array has a column for each class."""

    earlier_population: np.ndarray
    earlier_flow: np.ndarray
    offered: np.ndarray
    flow: np.ndarray


@dataclass(eq=False)
class Frame:
    """Who owns each node and edge, and for a model, what its agents have just done.

    Attributes
    ----------
    confidence : numpy.ndarray
        How firmly each node is held, from 0 when all competitors are level, to 1.
    report : dict
        The model's `report`.
    particle_counts : numpy.ndarray of shape (nodes, classes) or None
        In an edge model, the particles to draw as dots.
    """

    labels: np.ndarray
    confidence: np.ndarray
    edge_labels: np.ndarray
    t: int = 0
    report: dict[str, Any] = field(default_factory=dict)
    particles: tuple[ParticleState, ...] = ()
    edge_step: EdgeStep | None = None
    particle_counts: np.ndarray | None = None

    @classmethod
    def of_partition(
        cls, placed: PlacedGraph, labels: np.ndarray, confidence: np.ndarray | None = None
    ) -> Self:
        """Return a frame in which an edge has the label that both its ends have, or -1."""
        first, second = labels[placed.ends.T]
        confidence = np.ones(len(labels)) if confidence is None else confidence
        return cls(labels, confidence, np.where(first == second, first, -1))

    @classmethod
    def of_model(cls, placed: PlacedGraph, model: Any) -> Self:
        if isinstance(model, ParticleCompetitionModel):
            frame = cls.of_partition(placed, model.labels, _confidence(model.domination))
            frame.particles = tuple(
                ParticleState(p.cell.index, p.energy, p.is_exhausted, p.last_move)
                for p in model.particles
            )
        else:
            state = model.result()
            frame = cls(state.labels, _confidence(state.membership), state.edge_labels)
            frame.edge_step = _edge_step(model)
            if isinstance(model, EdgeParticleModel):
                frame.particle_counts = model.counts
            elif model.t == 0:  # Nothing has flowed yet, so dots show where the classes start.
                frame.particle_counts = FLOW_UNIT * model.population
        frame.t = model.t
        frame.report = model.report()
        return frame


def _confidence(shares: np.ndarray) -> np.ndarray:
    """Scale each row's highest share from its floor of 1/K, to run from 0 to 1."""
    count = shares.shape[1]
    if count == 1:
        return np.ones(len(shares))
    return ((shares.max(axis=1) * count - 1) / (count - 1)).clip(0, 1)


def _edge_step(model: Any) -> EdgeStep:
    if isinstance(model, EdgeParticleModel):
        earlier_crossings = (model.earlier_flow * model.class_size).round()
        return EdgeStep(model.earlier_counts, earlier_crossings, model.attempts, model.crossings)
    shares = model.earlier_population, model.earlier_flow, model.offered, model.flow
    return EdgeStep(*(FLOW_UNIT * share for share in shares))
