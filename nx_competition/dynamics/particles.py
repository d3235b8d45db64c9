"""Particle competition: the stochastic system of P eq. 1-17 and Algorithm 1, with fading memory."""

from typing import Any, NamedTuple

import numpy as np

from ..counts import check_integer
from ..graph import CompetitionGraph, as_simple_graph
from ..runtime import Seed, generator, inline, kernel
from .checks import check_memory, fraction, positive
from .results import ParticleSimulation
from .starts import linked_nodes, reachable, starting_nodes, walking_weights
from .stopping import ParticleStop

PREFERENCE, ENERGY_STEP, MEMORY = 0.6, 0.5, 20.0
EMPTY = 1e-9  # energy this low is omega_min: 1 - 5 * 0.2 is not quite 0 in floating point
RESCALE_AT = 1e50  # counts are scaled back down when a visit is worth this much
LEAST_VISITS = 1e-40  # but no node's total, and no level, to less than this
BELOW_ONE = 1 - 2.0**-53
WORK_PER_CALL = 10**6  # moves made and neighbours read before Python can notice Ctrl-C
DARTS_PER_CALL = 2**16
MOST_RECORDS = 10**6


def simulate_particles(
    G: Any,
    particles: int,
    *,
    preference: float = PREFERENCE,
    energy_step: float = ENERGY_STEP,
    memory: float = MEMORY,
    steps: int | None = None,
    tolerance: float | None = None,
    start: Any = None,
    weight: Any = "weight",
    seed: Seed = None,
) -> ParticleSimulation:
    """Let `particles` walkers compete for the nodes of `G`.

    A node belongs to the particle that has visited it most. A particle gains energy on its own
    nodes and loses it on others; when it has none left it jumps back to its territory.

    Parameters
    ----------
    G : graph
        Anything that `CompetitionGraph` accepts. It is not modified.
    particles : int
        The number of particles, K.
    preference : float, default=0.6
        The share of moves, from 0 to 1, that favour nodes the particle dominates (lambda in
        eq. 1). The others are random.
    energy_step : float, default=0.5
        Energy gained or lost per move (Delta in eq. 10), on a scale from omega_min = 0 to
        omega_max = 1. The paper has 0.07.
    memory : float, default=20
        Old visits fade by a factor e in the time that an average node gets this many new ones.
        The paper has ``math.inf``, with which early accidents are never undone.
    steps : int or None, default=None
        Run this many steps. None stops when ownership is stable, or at 2,000 visits per node.
    tolerance : float or None, default=None
        Use the paper's stop rule instead: end at the first step that changes no node's levels by
        this much in all (epsilon, 0.05 there). `steps` is then an upper limit.
    start : None, "random" or list of nodes, default=None
        Where each particle begins. None draws nodes far apart; "random" draws them uniformly,
        as in the paper.
    weight : str or None, default="weight"
        The edge attribute that holds weights. None treats all edges alike.
    seed : int, random generator or None, default=None
        The same seed on the same graph gives the same run.

    Returns
    -------
    ParticleSimulation

    Raises
    ------
    MemoryError
        At once, if a count for every particle at every node does not fit in memory.

    References
    ----------
    .. [1] T. C. Silva and L. Zhao, "Stochastic competitive learning in complex networks",
       IEEE Transactions on Neural Networks and Learning Systems, 2012.

    Examples
    --------
    >>> import networkx as nx
    >>> run = simulate_particles(nx.barbell_graph(5, 0), 2, seed=0)
    >>> run.communities
    [{0, 1, 2, 3, 4}, {5, 6, 7, 8, 9}]
    """
    graph, rng = as_simple_graph(G, weight), generator(seed)
    particles, rules = particle_settings(
        graph, particles, preference, energy_step, memory, tolerance
    )
    starts = starting_nodes(graph, particles, start, rng)
    stop = ParticleStop(reachable(graph, starts), particles, steps, tolerance is not None)
    walks, state = _Walks.of(graph), _State.initial(len(graph), particles, starts)
    every = stop.limit // MOST_RECORDS + 1
    records = np.empty(stop.limit // every + 1)
    records[0] = state.sums[_PEAKS]
    step, draws = 0, np.empty((0, particles))
    while not (state.sums[_CHANGE] < rules.tolerance or stop.reached(step, state.owner.view)):
        if not len(draws):
            ahead = min(stop.next_look(step) - step, DARTS_PER_CALL // particles + 1)
            draws = rng.random((ahead, particles))
        made = _advance(walks, state, rules, draws, step, records, every)
        step, draws = step + made, draws[made:]
    times = np.append(np.arange(0, step, every), step)
    peaks = np.append(records[: len(times) - 1], state.sums[_PEAKS])
    domination = np.divide(state.visits, state.total, out=state.visits).T
    owners = state.owner.astype(np.int64)
    return ParticleSimulation(graph, step, domination, peaks / max(len(graph), 1), times, owners)


class Rules(NamedTuple):
    """The checked parameters of the system."""

    preference: float
    energy_step: float
    growth: float  # how much more a visit counts than one made a step earlier
    tolerance: float  # 0 turns the paper's stop rule off


def particle_settings(
    graph: CompetitionGraph,
    particles: int,
    preference: float,
    energy_step: float,
    memory: float,
    tolerance: float | None,
) -> tuple[int, Rules]:
    """Check the parameters. Counting new visits for more is the same as fading old ones."""
    particles = check_integer("particles", particles, 1)
    check_memory((12 * len(graph) + 64) * particles, "particles", particles)
    growth = 1 + particles / (max(len(linked_nodes(graph)), 1) * positive("memory", memory))
    return particles, Rules(
        fraction("preference", preference),
        fraction("energy_step", energy_step),
        min(growth, RESCALE_AT),
        0.0 if tolerance is None else positive("tolerance", tolerance),
    )


class _Walks(NamedTuple):
    """The graph as the kernel reads it. Unsigned positions spare a test for negative indices."""

    indptr: np.ndarray
    indices: np.ndarray
    weights: np.ndarray
    weighted: bool
    linked: np.ndarray
    odds: np.ndarray  # scratch, for the running sum over one node's neighbours

    @classmethod
    def of(cls, graph: CompetitionGraph) -> "_Walks":
        rows = graph.indptr.view(np.uint32), graph.indices.view(np.uint32)
        odds = np.empty(np.diff(graph.indptr).max(initial=0))
        linked = linked_nodes(graph).astype(np.uint32)
        return cls(*rows, walking_weights(graph.weights), graph.weighted, linked, odds)


_WORTH, _PEAKS, _CHANGE = range(3)


class _State(NamedTuple):
    """X(t) of eq. 12, and running totals that keep a move's cost independent of K."""

    position: np.ndarray  # p
    visits: np.ndarray  # N transposed: a row for each particle
    energy: np.ndarray  # E, which also gives S
    total: np.ndarray  # visits to each node
    per_visit: np.ndarray  # 1 / total
    peak: np.ndarray  # each node's highest level
    owner: np.ndarray
    territory: np.ndarray  # row k begins with the nodes of particle k
    size: np.ndarray  # how many those are
    slot: np.ndarray  # where each node stands in its owner's row
    sums: np.ndarray  # a visit's worth, the sum of the peaks, the last step's change

    @classmethod
    def initial(cls, n: int, particles: int, starts: np.ndarray) -> "_State":
        visits = np.empty((particles, n))
        for row in visits:  # by rows, so that Ctrl-C is noticed
            row[:] = 1
        visits[np.arange(len(starts)), starts] = 2  # eq. 14
        total = particles + np.bincount(starts, minlength=n).astype(float)
        owner = np.full(n, -1, np.int32)
        nodes, first = np.unique(starts, return_index=True)
        owner[nodes] = first
        territory, size = np.empty((particles, n), np.uint32), np.zeros(particles, np.int64)
        if len(nodes):
            territory[first, 0], size[first] = nodes, 1
        peak = (1 + (owner >= 0)) / total
        return cls(
            position=starts.astype(np.uint32),
            visits=visits,
            energy=np.full(particles, 1 / particles),  # eq. 15
            total=total,
            per_visit=1 / total,
            peak=peak,
            owner=owner,
            territory=territory,
            size=size,
            slot=np.zeros(n, np.uint32),
            sums=np.array([1.0, peak.sum(), np.inf]),
        )


@inline
def _move(walks: _Walks, state: _State, k: int, preference: float, draw: float) -> Any:
    """Choose particle k's next node by eq. 1, and return how many neighbours that read.

    `draw` is uniform in [0, 1). Below `preference` the move is preferential, and the draw's place
    within its part of the range picks the neighbour.
    """
    if state.energy[k] <= EMPTY:  # eq. 11
        if state.size[k]:  # eq. 9
            state.position[k] = state.territory[k, np.uint32(draw * state.size[k])]
        else:
            state.position[k] = walks.linked[np.uint32(draw * len(walks.linked))]
        return 0
    node = state.position[k]
    first = np.uint64(walks.indptr[node])
    degree = np.uint64(walks.indptr[node + np.uint32(1)]) - first
    if not degree:
        return 0
    running = 0.0
    if draw < preference:  # eq. 8
        draw /= preference
        for d in range(degree):
            j = walks.indices[first + d]
            level = state.visits[k, j] * state.per_visit[j]
            running += walks.weights[first + d] * level if walks.weighted else level
            walks.odds[d] = running
    else:  # eq. 2
        draw = min((draw - preference) / (1 - preference), BELOW_ONE)
        if not walks.weighted:
            state.position[k] = walks.indices[first + np.uint32(draw * np.int64(degree))]
            return 0
        for d in range(degree):
            running += walks.weights[first + d]
            walks.odds[d] = running
    chosen, target = np.uint64(0), draw * running
    for d in range(degree):  # counting has no branch on the odds to mispredict
        chosen += np.uint64(walks.odds[d] < target)
    state.position[k] = walks.indices[first + chosen]
    return np.int64(degree)


@inline
def _largest_change(state: _State, worth: float) -> float:
    """Return the norm in step 22 of Algorithm 1, for visits that are about to be counted."""
    largest = 0.0
    for node in state.position:
        arrivals = 0
        for other in state.position:
            arrivals += other == node
        change = 0.0
        for k in range(len(state.position)):
            visits = state.visits[k, node] + worth * (state.position[k] == node)
            level = visits / (state.total[node] + worth * arrivals)
            change += abs(level - state.visits[k, node] / state.total[node])
        largest = max(largest, change)
    return largest


@inline
def _claim(state: _State, k: Any, node: int) -> None:
    """Give `node` to particle k if it now has more visits there than the holder."""
    holder = state.owner[node]
    if holder == k or (holder >= 0 and state.visits[k, node] <= state.visits[holder, node]):
        return
    if holder >= 0:
        state.size[holder] -= 1
        last = state.territory[holder, state.size[holder]]
        state.territory[holder, state.slot[node]], state.slot[last] = last, state.slot[node]
    state.owner[node], state.slot[node] = k, state.size[k]
    state.territory[k, state.size[k]] = node
    state.size[k] += 1


@inline
def _rescale(state: _State, worth: float) -> None:
    """Divide all counts by `worth`, which changes no level."""
    divisor = state.per_visit  # borrowed
    for node in range(len(state.total)):
        divisor[node] = min(worth, state.total[node] / LEAST_VISITS)
    for k in range(len(state.visits)):
        for node in range(len(state.total)):
            visits = max(state.visits[k, node], LEAST_VISITS * state.total[node])
            state.visits[k, node] = visits / divisor[node]
    for node in range(len(state.total)):
        state.total[node] /= divisor[node]
        state.per_visit[node] = 1 / state.total[node]


@kernel
def _advance(
    walks: _Walks,
    state: _State,
    rules: Rules,
    draws: np.ndarray,
    step: int,
    records: np.ndarray,
    every: int,
) -> int:
    """Apply eq. 13 from `step` on, for some leading rows of `draws`, and return how many."""
    particles = np.uint64(len(state.position))
    worth, peaks, change = state.sums[_WORTH], state.sums[_PEAKS], state.sums[_CHANGE]
    record, wait = step // every, every - step % every
    made = work = 0
    while made < len(draws) and work < WORK_PER_CALL and change >= rules.tolerance:
        for k in range(len(state.position)):
            work += 1 + _move(walks, state, k, rules.preference, draws[made, k])
        worth *= rules.growth
        if rules.tolerance:
            change = _largest_change(state, worth)
            work += len(state.position) ** 2
        for k in range(particles):
            node = state.position[k]
            state.visits[k, node] += worth
            state.total[node] += worth
            state.per_visit[node] = 1 / state.total[node]
        for k in range(particles):
            _claim(state, np.int64(k), state.position[k])
        for k in range(particles):
            node = state.position[k]
            owner = np.uint64(state.owner[node])
            gain = rules.energy_step * (2 * (owner == k) - 1)
            state.energy[k] = min(max(state.energy[k] + gain, 0.0), 1.0)  # eq. 10
            peak = state.visits[owner, node] * state.per_visit[node]
            peaks += peak - state.peak[node]  # eq. 17
            state.peak[node] = peak
        if worth >= RESCALE_AT:
            _rescale(state, worth)
            worth, work = 1.0, work + state.visits.size
        made, wait = made + 1, wait - 1
        if not wait:
            record, wait = record + 1, every
            records[record] = peaks
    state.sums[_WORTH], state.sums[_PEAKS], state.sums[_CHANGE] = worth, peaks, change
    return made
