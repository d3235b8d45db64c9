"""One moment of a run, with all that the page shows of it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..dynamics.results import as_partition
from ..models import EdgeParticleModel, Move, ParticleCompetitionModel
from .scenes import Scene


def letter(competitor: int) -> str:
    """Competitors have letters, because nodes so often have numbers."""
    return chr(ord("A") + competitor)


def best_matching(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """Pair labels of `a` and `b` one to one. Return the pairs, and the share of nodes in them."""
    table = np.zeros((a.max() + 1, b.max() + 1))
    labelled = (a >= 0) & (b >= 0)
    np.add.at(table, (a[labelled], b[labelled]), 1)
    rows, columns = linear_sum_assignment(table, maximize=True)
    return rows, columns, table[rows, columns].sum() / len(a)


class Measures(NamedTuple):
    """One point of each chart."""

    t: int
    sizes: np.ndarray  # nodes in each territory
    domination: float
    modularity: float
    agreement: float | None


class Walker(NamedTuple):
    """A particle that competes for nodes."""

    node: int
    energy: float
    exhausted: bool
    move: Move | None


class Traffic(NamedTuple):
    """The last step on every edge, (edges x classes)."""

    earlier: np.ndarray  # the flow of the step before
    offered: np.ndarray
    flow: np.ndarray
    class_size: int | None  # None for flows


@dataclass(eq=False)
class Frame:
    """`grip` is how firmly a node is held: 0 when all competitors are level, 1 when one has all."""

    labels: np.ndarray
    grip: np.ndarray
    edge_labels: np.ndarray
    measures: Measures
    walkers: tuple[Walker, ...] = ()
    traffic: Traffic | None = None
    crowds: np.ndarray | None = None  # (nodes x classes), in any unit

    @classmethod
    def of(cls, model: Any, scene: Scene) -> "Frame":
        on_nodes = isinstance(model, ParticleCompetitionModel)
        state = model if on_nodes else model.result()
        labels, shares = state.labels, state.domination if on_nodes else state.membership
        count = shares.shape[1]
        grip = (shares.max(axis=1) * count - 1) / (count - 1) if count > 1 else np.ones(len(labels))
        measures = Measures(
            model.t,
            np.bincount(labels[labels >= 0], minlength=count),
            model.average_domination,
            scene.graph.modularity(as_partition(labels)),
            None if scene.truth is None else best_matching(labels, scene.truth)[2],
        )
        if on_nodes:
            walkers = tuple(
                Walker(p.cell.index, p.energy, p.is_exhausted, p.last_move) for p in model.particles
            )
            return cls(labels, grip, inner_edges(scene, labels), measures, walkers)
        size = model.class_size if isinstance(model, EdgeParticleModel) else None
        traffic = Traffic(model.earlier_flow, model.offered, model.flow, size)
        crowds = model.population if size or model.t == 0 else None
        return cls(labels, grip.clip(0, 1), state.edge_labels, measures, (), traffic, crowds)


def inner_edges(scene: Scene, labels: np.ndarray) -> np.ndarray:
    """Give each edge the label that both its ends have, or -1."""
    u, v, _ = scene.graph.edge_arrays()
    return np.where(labels[u] == labels[v], labels[u], -1)


def final_labels(scene: Scene, territories: np.ndarray) -> np.ndarray:
    """Merge and settle territories. A community keeps the number of the one most like it."""
    from ..detection import from_territories

    k = None if scene.truth is None else int(scene.truth.max()) + 1
    labels = from_territories(scene.graph, territories, k, seed=0).labels
    matched, numbers, _ = best_matching(labels, territories)
    renumbered = np.full(labels.max() + 1, -1)
    renumbered[matched] = numbers
    spare = np.setdiff1d(np.arange(len(renumbered)), numbers)
    renumbered[renumbered < 0] = spare[: len(renumbered) - len(matched)]
    return renumbered[labels]
