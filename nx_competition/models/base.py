"""What the three models share: a graph as Mesa's network space, a seeded run, and its tables."""

from collections.abc import Hashable, Mapping, Sequence
from copy import deepcopy
from functools import partial
from inspect import signature
from itertools import cycle, islice, pairwise
from operator import attrgetter
from typing import Any, ClassVar, Literal, TypeAlias

import mesa
import numpy as np
from mesa.discrete_space import Cell, Network

from ..dynamics.results import as_partition
from ..dynamics.starts import walking_weights
from ..graph import as_simple_graph
from ..runtime import Seed, generator
from .truth import true_groups

Collect: TypeAlias = Literal["agents", "model"] | None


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

    Parameters
    ----------
    rng : int, random generator or None, default=None
        As `seed` in the ``simulate_*`` functions.
    truth : str, mapping, sequence or None, default=None
        The true groups, which are only used to report accuracy: the name of a node attribute, a
        mapping from nodes to groups, or a group for each node in node order.
    collect : {"agents", "model", None}
        What `datacollector` records at t = 0 and after every step: `report` and a row for each
        agent, only `report`, or nothing.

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
    datacollector : mesa.DataCollector
    """

    cell_class: ClassVar[type[Node]] = Node
    agent_base: ClassVar[type]  # the built-in agent
    agent_columns: ClassVar[Mapping[str, str]]  # each column's attribute of an agent

    def __init__(self, G: Any, weight: Any, rng: Seed, truth: Any) -> None:
        stream = generator(rng)
        # Mesa draws from a generator that it is given, which would shift the simulations' stream.
        super().__init__(rng=int(deepcopy(stream).integers(2**63)))
        self.rng = stream
        self.t = 0
        self.graph = graph = as_simple_graph(G, weight)
        self.truth = true_groups(graph, truth)
        # From 3.5, Mesa computes a slow spring layout unless told not to.
        options = {"layout": None} if "layout" in signature(Network).parameters else {}
        self.grid = Network(
            graph.to_networkx(), random=self.random, cell_klass=self.cell_class, **options
        )
        self.cells: list[Any] = [self.grid[node] for node in graph.nodes]
        weights = walking_weights(graph.weights).tolist()
        for index, (first, last) in enumerate(pairwise(graph.indptr.tolist())):
            cell = self.cells[index]
            cell.index = index
            cell.weights = weights[first:last]
            cell.strength = sum(cell.weights)

    @classmethod
    def deal_agents(cls, agent: Any, competitors: int) -> list[type]:
        """Return the agent class of each competitor. The classes of a list take turns."""
        given = list(agent) if isinstance(agent, Sequence) else [agent]
        if not given or not all(map(cls.accepts_agent, given)):
            raise TypeError(
                f"agent={agent!r} must be a subclass of {cls.agent_base.__name__}, or a list of "
                "them. Pass the class itself, not an instance."
            )
        if len(given) > competitors:
            raise ValueError(
                f"agent lists {len(given)} classes, so the contest needs {len(given)} competitors "
                f"or more, not {competitors}."
            )
        return list(islice(cycle(given), competitors))

    @classmethod
    def accepts_agent(cls, agent: Any) -> bool:
        return isinstance(agent, type) and issubclass(agent, cls.agent_base)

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

    @property
    def modularity(self) -> float:
        """The modularity of `communities`."""
        return self.graph.modularity(as_partition(self.labels))

    def report(self) -> dict[str, Any]:
        """Return the present row of the model's table."""
        row = {"average_domination": self.average_domination, "modularity": self.modularity}
        if self.truth is not None:
            row["accuracy"] = self.truth.accuracy(self.labels)
        sizes = self.territory_sizes
        row |= {f"territory_{competitor}": size for competitor, size in enumerate(sizes)}
        return row | {"territory_sizes": sizes}

    def _start_collecting(self, collect: Collect) -> None:
        if collect not in ("agents", "model", None):
            raise ValueError(f"collect={collect!r} must be 'agents', 'model' or None.")
        model_columns = self.report() if collect else {}
        agent_columns = self.agent_columns if collect == "agents" else {}
        # Unlike lambdas and Mesa's own reporters of attributes, these can be pickled.
        self.datacollector = mesa.DataCollector(
            {name: partial(_reported, name) for name in model_columns},
            {name: attrgetter(attribute) for name, attribute in agent_columns.items()},
        )
        self._collect()

    def _collect(self) -> None:
        if self.datacollector.model_reporters:
            self._row = self.report()
            self.datacollector.collect(self)


def _reported(name: str, model: GraphModel) -> Any:
    return model._row[name]
