"""Edge domination: the deterministic system of E eq. 3-5."""

from itertools import pairwise
from typing import Any

import numpy as np

from ..counts import check_integer
from ..graph import CompetitionGraph, as_simple_graph
from ..lanes import load, repeat, store, total
from ..runtime import Seed, aligned_zeros, allocating_kernel, generator, inline, kernel, prefetch
from ..threads import in_threads
from .checks import check_memory, fraction
from .results import EdgeSimulation
from .starts import starting_population, walking_weights
from .stopping import FlowStop

LANES = 4  # floats in a vector
BLOCK = 64  # rows that stay in the nearest cache between loops
CACHE_LINE = 8  # floats in a cache line
AHEAD = 12  # edges between asking for a far end's row and using it
NO_FLOW = 1e-300  # less than this on an edge is nothing: dividing by it could overflow
WORTH_A_THREAD = 400_000  # updates in a step
UPDATES_PER_CALL = 4 * 10**6  # of one class on one edge, before Python can notice Ctrl-C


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
    >>> import networkx as nx
    >>> run = simulate_edge_domination(nx.barbell_graph(5, 0), 2, seed=0)
    >>> run.communities
    [{0, 1, 2, 3, 4}, {5, 6, 7, 8, 9}]
    """
    graph = as_simple_graph(G, weight)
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
    classes = check_integer("classes", classes, 1)
    rows = graph.number_of_edges() + 8 * len(graph) + 1
    check_memory(8 * rows * _padded(classes), "classes", classes)
    competition = classes / (classes + 1) if competition is None else competition
    return classes, fraction("competition", competition), check_integer("order", order, 1)


def _padded(classes: int) -> int:
    return -(-classes // LANES) * LANES


class Flows:
    """The state X(t) of E 2.3. Rows are padded with empty classes to whole vectors.

    A large graph's edges are cut into two halves, which threads cross at once. The cut depends on
    the size, so sums are rounded alike with any number of threads.
    """

    def __init__(self, graph: CompetitionGraph, population: np.ndarray, competition: float) -> None:
        (n, classes), width = population.shape, _padded(population.shape[1])
        u, v, weights = graph.edge_arrays()
        weights = walking_weights(weights)
        self._edges, self._classes, self._competition = (u, v, weights), classes, competition
        strength = np.bincount(u, weights, n) + np.bincount(v, weights, n)
        self._strength = np.where(strength > 0, strength, 1.0)
        self._flow = aligned_zeros((len(u), width), float)
        halves = 2 if self._flow.size > WORTH_A_THREAD else 1
        # For each half and node, side by side in memory: the population per unit of edge weight,
        # and what has arrived in this step.
        self._nodes = aligned_zeros((halves, n, 2, width), float)
        for nodes in self._nodes:
            np.divide(population, self._strength[:, None], out=nodes[:, 0, :classes])
        rounds = self._flow.size // (halves * UPDATES_PER_CALL) + 1
        bounds = np.linspace(0, len(u), halves * rounds + 1).astype(int).tolist()
        parts = [slice(*span) for span in pairwise(bounds)]
        self._rounds = [list(enumerate(parts[r::rounds])) for r in range(rounds)]
        self.flow = self._flow[:, :classes]

    @property
    def population(self) -> np.ndarray:
        return self._nodes[0, :, 0, : self._classes] * self._strength[:, None]

    def advance(self) -> None:
        """Apply phi of eq. 3 once."""
        for deal in self._rounds:
            in_threads(self._carry, deal)
        _regenerate(self._nodes, self._strength)

    def _carry(self, task: tuple[int, slice]) -> None:
        half, part = task
        edges = tuple(column[part] for column in self._edges)
        state = self._flow[part], self._nodes[half], np.empty(BLOCK), np.empty(BLOCK)
        _cross_edges(edges, state, self._competition, self._classes)


Arrays = tuple[np.ndarray, ...]


@kernel
def _cross_edges(edges: Arrays, state: Arrays, competition: float, classes: int) -> None:
    """Call `_cross`. Given the width as a constant, the compiler unrolls its loops over classes."""
    width = state[0].shape[1]
    if width == 4:
        _cross(edges, state, competition, classes, 4)
    elif width == 8:
        _cross(edges, state, competition, classes, 8)
    elif width == 32:
        _cross(edges, state, competition, classes, 32)
    else:
        _cross(edges, state, competition, classes, width)


@inline
def _cross(edges: Arrays, state: Arrays, competition: float, classes: int, width: int) -> None:
    """Replace each edge's flow by that of the next step, and add it to what arrives. Eq. 3-5.

    A block of edges passes through three short loops, so that none waits for its own division.
    """
    flow, nodes, base, slope = state
    vectors = width // LANES
    for first in range(0, len(flow), BLOCK):
        u, v, weights = edges[0][first:], edges[1][first:], edges[2][first:]
        size, begin = min(BLOCK, len(u)), first * width
        for e in range(size):
            sums = load(flow, begin + e * width)
            for b in range(1, vectors):
                sums = sums + load(flow, begin + e * width + b * LANES)
            slope[e] = total(sums)
        # w (1 - lambda sigma) of eq. 4 and 5, as base + slope * (the class's own flow)
        for e in range(size):
            crossed, idle = slope[e], slope[e] <= NO_FLOW
            base[e] = weights[e] * (1 - (competition / classes if idle else competition))
            slope[e] = 0.0 if idle else weights[e] * competition / crossed
        for e in range(size):
            row, i, j = begin + e * width, 2 * width * u[e], 2 * width * v[e]
            soon = 2 * width * v[np.uint64(min(e + AHEAD, len(v) - 1))]
            for c in range(0, width, CACHE_LINE):
                prefetch(flow, row + BLOCK * width + c)
                prefetch(nodes, soon + c)
                prefetch(nodes, soon + width + c)
            bases, slopes = repeat(base[e]), repeat(slope[e])
            for b in range(vectors):
                c = b * LANES
                passing = bases + slopes * load(flow, row + c)
                forth, back = passing * load(nodes, i + c), passing * load(nodes, j + c)
                store(flow, row + c, forth + back)
                store(nodes, j + width + c, load(nodes, j + width + c) + forth)
                store(nodes, i + width + c, load(nodes, i + width + c) + back)


@allocating_kernel
def _regenerate(nodes: np.ndarray, strength: np.ndarray) -> None:
    """Scale what arrived so that each class sums to 1, as in eq. 3, and clear it.

    A class with no survivor stays at 0.
    """
    halves, n, _, width = nodes.shape
    scale = np.zeros(width)
    for top in range(0, halves * n, BLOCK):
        for c in range(0, width, LANES):
            sums = load(scale, c)
            for row in range(top, min(top + BLOCK, halves * n)):
                sums = sums + load(nodes, (2 * row + 1) * width + c)
            store(scale, c, sums)
    for c in range(width):
        scale[c] = 1 / scale[c] if scale[c] > NO_FLOW else 0.0
    for i in range(n):
        per_weight = repeat(1 / strength[i])
        for b in range(width // LANES):
            first = 2 * i * width + b * LANES
            last = first + (halves - 1) * n * 2 * width  # the same place, with one half
            survivors = load(nodes, first + width)
            if halves == 2:
                survivors = survivors + load(nodes, last + width)
            leaving = survivors * load(scale, b * LANES) * per_weight
            for at in (first, last):
                store(nodes, at, leaving)
                store(nodes, at + width, repeat(0.0))
