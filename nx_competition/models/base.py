"""What the three models share: a graph as Mesa's network space, and a seeded run."""

from bisect import bisect_left
from collections.abc import Hashable, Sequence
from copy import deepcopy
from inspect import signature
from itertools import accumulate, pairwise
from typing import Any

import mesa
import numpy as np
from mesa.discrete_space import Cell, Network

from ..dynamics.starts import walking_weights
from ..graph import as_simple_graph
from ..runtime import Seed, generator


def pick(odds: Sequence[float], dart: float) -> int:
    """Lay `odds` end to end from 0 to 1, and return the position of the one that `dart` hits."""
    running = list(accumulate(odds))
    return bisect_left(running, dart * running[-1])


class Node(Cell):
    """A node of the graph. Its `coordinate` is the user's node."""

    index: int  # its row in the model's arrays
    weights: list[float]  # of its edges, in the order of `neighbors`
    strength: float  # their sum

    @property
    def neighbors(self) -> list[Any]:
        return list(self.connections.values())


class GraphModel(mesa.Model):
    """A model on any graph that `CompetitionGraph` accepts.

    Attributes
    ----------
    graph : CompetitionGraph
    grid : mesa.discrete_space.Network
        The space. ``grid[node]`` is that node's cell.
    cells : list of Node
        The cells in node order.
    t : int
        The number of steps made.
    running : bool
        False once the stop rule has been met. `step` still goes on; `run` does not.
    """

    def __init__(self, G: Any, weight: Any, rng: Seed, cell_type: type[Node] = Node) -> None:
        stream = generator(rng)
        # Mesa draws from a generator that it is given, which would shift the simulations' stream.
        super().__init__(rng=int(deepcopy(stream).integers(2**63)))
        self.rng, self.t = stream, 0
        self.graph = graph = as_simple_graph(G, weight)
        # From 3.5, Mesa computes a slow spring layout unless told not to.
        options = {"layout": None} if "layout" in signature(Network).parameters else {}
        self.grid = Network(
            graph.to_networkx(), random=self.random, cell_klass=cell_type, **options
        )
        self.cells: list[Any] = [self.grid[node] for node in graph.nodes]
        weights = walking_weights(graph.weights).tolist()
        for index, (first, last) in enumerate(pairwise(graph.indptr.tolist())):
            cell = self.cells[index]
            cell.index, cell.weights = index, weights[first:last]
            cell.strength = sum(cell.weights)

    def result(self) -> Any:
        """Return the present state, in the form that the ``simulate_*`` function returns."""
        raise NotImplementedError

    def run(self) -> Any:
        """Step until the stop rule is met, and return `result`."""
        self.run_model()
        return self.result()

    @property
    def labels(self) -> np.ndarray:
        """Each node's owner, or -1."""
        return self.result().labels

    @property
    def communities(self) -> list[set[Hashable]]:
        """A partition: the territories, largest first, with each unowned node alone."""
        return self.result().communities
