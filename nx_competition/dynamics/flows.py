"""Edge domination: the deterministic system of E eq. 3-5."""

from typing import Any

import numpy as np

from ..graph import CompetitionGraph, as_graph
from ..runtime import Seed, generator, kernel
from .checks import check_memory, fraction, whole
from .lanes import LANES, load, repeat, store, total
from .results import EdgeSimulation
from .starts import starting_population, walking_weights
from .stopping import FlowStop

NO_FLOW = 1e-300  # less than this on an edge is nothing: dividing by it could overflow
UPDATES_PER_CALL = 2 * 10**7  # of one class on one edge, before Python can notice Ctrl-C


def simulate_edge_domination(
    G: Any,
    classes: int,
    *,
    competition: float | None = None,
    steps: int | None = None,
    start: Any = None,
    order: int = 1,
    weight: Any = "weight",
    seed: Seed = None,
) -> EdgeSimulation:
    """Let `classes` flows of particles compete for the edges of `G`.

    Each class spreads as a random walk. On each edge it loses a part of its flow that grows with
    its rivals' share of that edge, and is then scaled back to its full size.

    Parameters
    ----------
    G : graph
        Anything that `CompetitionGraph` accepts. It is not modified.
    classes : int
        The number of competing classes, K.
    competition : float or None, default=None
        How much of its flow a class loses on an edge that rivals hold, from 0 to 1 (lambda).
        None is K / (K + 1). At the paper's 0.5, shares often wash out to 1 / K.
    steps : int or None, default=None
        Run exactly this many steps (T). None stops when the edges' owners are stable, or
        before shares wash out.
    start : None, "random", list of nodes, or array of shape (nodes, classes), default=None
        None puts each class on one node, drawn far from the others; "random" draws the nodes
        uniformly. An array gives populations, and each column is scaled to sum to 1.
    order : int, default=1
        How many hops around a node count toward its membership (o in eq. 6).
    weight : str or None, default="weight"
        The edge attribute that holds weights. None treats all edges alike.
    seed : int, random generator or None, default=None
        Decides the starts, which are all that is random.

    Returns
    -------
    EdgeSimulation

    Raises
    ------
    MemoryError
        At once, if a flow for every class on every edge does not fit in memory.

    References
    ----------
    .. [1] "Data clustering with edge domination in complex networks", sections 2.3 and 2.4.

    Examples
    --------
    >>> run = simulate_edge_domination(nx.barbell_graph(5, 0), 2, seed=0)
    >>> run.communities
    [{0, 1, 2, 3, 4}, {5, 6, 7, 8, 9}]
    """
    graph = as_graph(G, weight)
    classes, competition, order = flow_settings(graph, classes, competition, order)
    stop = FlowStop(steps)
    flows = Flows(graph, starting_population(graph, classes, start, generator(seed)), competition)
    step = 0
    while not stop.reached(step, flows.flow):
        flows.advance()
        step += 1
    return EdgeSimulation(graph, step, flows.population, flows.flow, order)


def flow_settings(
    graph: CompetitionGraph, classes: int, competition: float | None, order: int
) -> tuple[int, float, int]:
    """Check the parameters, and fill in the default competition.

    Near equal shares, the contest amplifies a difference by lambda / (K (1 - lambda)) while the
    walk evens it out. The default holds that gain at 1 for every K.
    """
    classes = whole("classes", classes, 1)
    rows = graph.number_of_edges() + 6 * len(graph) + 1
    check_memory(8 * rows * _padded(classes), "classes", classes)
    competition = classes / (classes + 1) if competition is None else competition
    return classes, fraction("competition", competition), whole("order", order, 1)


def _padded(classes: int) -> int:
    return -(-classes // LANES) * LANES


def _aligned_zeros(*shape: int) -> np.ndarray:
    """Return zeros that begin on a cache line, so that a row spans as few lines as it can."""
    size = int(np.prod(shape))
    spare = np.zeros(size + 8)
    skip = -spare.ctypes.data % 64 // 8
    return spare[skip : skip + size].reshape(shape)


class Flows:
    """The state X(t) of E 2.3. Rows are padded with empty classes to whole vectors."""

    def __init__(self, graph: CompetitionGraph, population: np.ndarray, competition: float) -> None:
        (n, classes), width = population.shape, _padded(population.shape[1])
        u, v, weights = graph.edge_arrays()
        weights = walking_weights(weights)
        self._edges, self._classes, self._competition = (u, v, weights), classes, competition
        strength = np.bincount(u, weights, n) + np.bincount(v, weights, n)
        self._strength = np.where(strength > 0, strength, 1)
        self._flow = _aligned_zeros(len(u), width)
        # Each node's population per unit of edge weight, and beside it what arrives this step.
        self._nodes = _aligned_zeros(n, 2, width)
        self._nodes[:, 0, :classes] = population / self._strength[:, None]
        self.flow = self._flow[:, :classes]

    @property
    def population(self) -> np.ndarray:
        return self._nodes[:, 0, : self._classes] * self._strength[:, None]

    def advance(self) -> None:
        """Apply phi of eq. 3 once."""
        u, v, weights = self._edges
        survivors = np.zeros(self._flow.shape[1])
        size = max(UPDATES_PER_CALL // len(survivors), 1)
        for first in range(0, len(u), size):
            part = slice(first, first + size)
            edges = u[part], v[part], weights[part]
            _cross_edges(edges, self._flow[part], self._nodes, self._competition, self._classes)
        _regenerate(self._nodes, self._strength, survivors)


@kernel
def _cross_edges(
    edges: tuple[np.ndarray, ...],
    flow: np.ndarray,
    nodes: np.ndarray,
    competition: float,
    classes: int,
) -> None:
    """Replace `flow` by that of the next step, and add it to what arrives at `nodes`. Eq. 3-5."""
    u, v, weights = edges
    width = flow.shape[1]
    vectors = width // LANES
    for e in range(len(u)):
        row, i, j = e * width, 2 * width * u[e], 2 * width * v[e]
        sums = load(flow, row)
        for b in range(1, vectors):
            sums = sums + load(flow, row + b * LANES)
        crossed = total(sums)
        # w (1 - lambda sigma) of eq. 4 and 5 is base + slope * (the class's flow).
        if crossed > NO_FLOW:
            base, slope = 1 - competition, competition / crossed
        else:
            base, slope = 1 - competition / classes, 0.0
        bases, slopes = repeat(weights[e] * base), repeat(weights[e] * slope)
        for b in range(vectors):
            c = b * LANES
            passing = bases + slopes * load(flow, row + c)
            forth, back = passing * load(nodes, i + c), passing * load(nodes, j + c)
            store(flow, row + c, forth + back)
            store(nodes, j + width + c, load(nodes, j + width + c) + forth)
            store(nodes, i + width + c, load(nodes, i + width + c) + back)


@kernel
def _regenerate(nodes: np.ndarray, strength: np.ndarray, survivors: np.ndarray) -> None:
    """Scale what arrived so that each class sums to 1, as in eq. 3. A class with none stays 0."""
    width = len(survivors)
    for i in range(len(nodes)):
        for c in range(0, width, LANES):
            store(survivors, c, load(survivors, c) + load(nodes, (2 * i + 1) * width + c))
    for c in range(width):
        survivors[c] = 1 / survivors[c] if survivors[c] > NO_FLOW else 0.0
    for i in range(len(nodes)):
        per_weight = repeat(1 / strength[i])
        for c in range(0, width, LANES):
            at = 2 * i * width + c
            store(nodes, at, load(nodes, at + width) * load(survivors, c) * per_weight)
            store(nodes, at + width, repeat(0.0))
