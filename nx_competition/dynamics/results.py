"""What the two simulations return."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import networkx as nx
import numpy as np

from ..counts import check_integer
from ..graph import CompetitionGraph, EdgeMap, largest_first
from .unfolding import density_membership, strongest


def as_partition(labels: np.ndarray) -> np.ndarray:
    """Return `labels` with each unowned node (-1) in a group of its own."""
    unowned = labels < 0
    return np.where(unowned, labels.max(initial=-1) + np.cumsum(unowned), labels)


@dataclass(eq=False, repr=False)
class _Simulation:
    graph: CompetitionGraph
    steps: int

    @property
    def nodes(self) -> Sequence[Hashable]:
        """The graph's nodes, in the order of the arrays' rows."""
        return self.graph.nodes

    @property
    def labels(self) -> np.ndarray:
        raise NotImplementedError

    @cached_property
    def communities(self) -> list[set[Hashable]]:
        """A partition: the territories, largest first, with each unowned node alone."""
        return self.graph.groups(largest_first(as_partition(self.labels)))

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self.graph):,} nodes after {self.steps:,} steps>"


@dataclass(eq=False, repr=False)
class ParticleSimulation(_Simulation):
    """The state in which `simulate_particles` ended.

    Attributes
    ----------
    domination : numpy.ndarray of shape (nodes, particles)
        Each particle's share of the visits to each node, P eq. 7.
    labels : numpy.ndarray of shape (nodes,)
        The particle that owns each node, or -1 if none has visited it.
    communities : list of set
        The territories, largest first, with each unowned node alone.
    average_domination : numpy.ndarray
        R(t) of P eq. 17, from t = 0 to the last step.
    times : numpy.ndarray
        The t of each R(t): every step, or every few if the run might pass a million.
    steps : int
        How many times each particle moved.
    graph, nodes
        The converted graph, and its nodes in the order of the arrays' rows.
    """

    domination: np.ndarray
    average_domination: np.ndarray
    times: np.ndarray
    _owners: np.ndarray

    @property
    def labels(self) -> np.ndarray:
        return self._owners


@dataclass(eq=False, repr=False)
class EdgeSimulation(_Simulation):
    """The state in which `simulate_edge_domination` ended.

    Attributes
    ----------
    population : numpy.ndarray of shape (nodes, classes)
        Each class's distribution over the nodes, n of E eq. 3.
    flow : numpy.ndarray of shape (edges, classes)
        What crossed each edge in the last step, both ways, in ``graph.edge_arrays()`` order.
    edge_labels : numpy.ndarray of shape (edges,)
        The class with the most flow on each edge, or -1 if it has none.
    edge_owners : mapping
        The same, looked up by ``(u, v)`` in either order.
    membership : numpy.ndarray of shape (nodes, classes)
        Grades of membership by density, E eq. 6. Rows sum to 1, or to 0 where no flow arrived.
    labels : numpy.ndarray of shape (nodes,)
        Each node's class of highest membership, or -1. Population decides a tie.
    communities : list of set
        The territories, largest first, with each unowned node alone.
    steps, order : int
        How many steps ran, and the order of the neighbourhoods in `membership`.
    graph, nodes
        The converted graph, and its nodes in the order of the arrays' rows.
    """

    population: np.ndarray
    flow: np.ndarray
    order: int

    @cached_property
    def edge_labels(self) -> np.ndarray:
        return strongest(self.flow)[0]

    @cached_property
    def edge_owners(self) -> EdgeMap:
        return EdgeMap(self.graph, self.edge_labels)

    @cached_property
    def membership(self) -> np.ndarray:
        order = check_integer("order", self.order, 1)
        return density_membership(self.graph, self.edge_labels, self.flow.shape[1], order)

    @cached_property
    def labels(self) -> np.ndarray:
        grades = self.membership
        best = (grades == grades.max(axis=1, keepdims=True)) & (grades > 0)
        return strongest(best * np.maximum(self.population, np.finfo(float).tiny))[0]

    def unfolding(self, c: int) -> nx.Graph:
        """Return every node and the edges that class `c` dominates, unweighted. E eq. 1."""
        classes, nodes = self.flow.shape[1], self.nodes
        if check_integer("c", c, 0) >= classes:
            raise ValueError(f"There is no class {c}: they are numbered 0 to {classes - 1}.")
        u, v = (end[self.edge_labels == c].tolist() for end in self.graph.edge_arrays()[:2])
        G = nx.Graph()
        G.add_nodes_from(nodes)
        G.add_edges_from((nodes[i], nodes[j]) for i, j in zip(u, v, strict=True))
        return G
