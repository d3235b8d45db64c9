"""Particle competition: the stochastic system of P eq. 1-17 and Algorithm 1, with fading memory."""

from typing import Any, NamedTuple

import numpy as np

from ..graph import CompetitionGraph, as_graph
from ..runtime import Seed, compiled, generator
from .checks import check_memory, fraction, positive, whole
from .results import ParticleSimulation
from .starts import linked_nodes, reachable, starting_nodes, walking_weights
from .stopping import ParticleStop

PREFERENCE, ENERGY_STEP, MEMORY = 0.8, 0.4, 20.0
EMPTY = 1e-9  # energy this low is omega_min: 1 - 5 * 0.2 is not quite 0 in floating point
RESCALE_AT = 1e50  # counts are scaled back down when a visit is worth this much
FAINTEST = 1e-80  # and kept above this, so that no domination level is ever 0
WORK_PER_CALL = 10**6  # moves made and neighbours read before Python can notice Ctrl-C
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
    preference : float, default=0.8
        The share of moves, from 0 to 1, that favour nodes the particle dominates (lambda in
        eq. 1). The others are random. The paper has 0.6.
    energy_step : float, default=0.4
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
    >>> run = simulate_particles(nx.barbell_graph(5, 0), 2, seed=0)
    >>> run.communities
    [{0, 1, 2, 3, 4}, {5, 6, 7, 8, 9}]
    """
    graph, rng = as_graph(G, weight), generator(seed)
    particles, rules = particle_settings(
        graph, particles, preference, energy_step, memory, tolerance
    )
    starts = starting_nodes(graph, particles, start, rng)
    stop = ParticleStop(reachable(graph, starts), particles, steps, tolerance is not None)
    walks, state = _Walks.of(graph), _State.initial(len(graph), particles, starts)
    every = stop.limit // MOST_RECORDS + 1
    records = np.empty(stop.limit // every + 1)
    records[0] = state.sums[_PEAKS]
    step = 0
    while not (state.sums[_CHANGE] < rules.tolerance or stop.reached(step, state.owner)):
        until = stop.next_look(step)
        step = _advance(walks, state, rules, rng, step, until, records, every)
    times = np.union1d(np.arange(0, step, every), step)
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
    particles = whole("particles", particles, 1)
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


# The kernels allocate nothing, so they can do without reference counts on their many arrays.
_part = compiled(_nrt=False, inline="always")


@_part
def _move(walks: _Walks, state: _State, k: int, preference: float, rng: Any) -> int:
    """Draw particle k's next node by eq. 1, and return how many neighbours that read."""
    if state.energy[k] <= EMPTY:  # eq. 11
        if state.size[k]:  # eq. 9
            state.position[k] = state.territory[k, np.uint32(rng.random() * state.size[k])]
        else:
            state.position[k] = walks.linked[np.uint32(rng.random() * len(walks.linked))]
        return 0
    node = state.position[k]
    first = np.uint64(walks.indptr[node])
    degree = np.uint64(walks.indptr[node + np.uint32(1)]) - first
    if not degree:
        return 0
    defends, dart = rng.random() < preference, rng.random()
    running = 0.0
    if defends:  # eq. 8
        for d in range(degree):
            j = walks.indices[first + d]
            running += walks.weights[first + d] * (state.visits[k, j] * state.per_visit[j])
            walks.odds[d] = running
    elif walks.weighted:  # eq. 2
        for d in range(degree):
            running += walks.weights[first + d]
            walks.odds[d] = running
    else:
        state.position[k] = walks.indices[first + np.uint64(dart * degree)]
        return 0
    passed, target = np.uint64(0), dart * running
    for d in range(degree):  # counting has no branch to mispredict
        passed += np.uint64(walks.odds[d] < target)
    state.position[k] = walks.indices[first + passed]
    return np.int64(degree)


@_part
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


@_part
def _claim(state: _State, k: int, node: int) -> None:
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


@_part
def _rescale(state: _State, worth: float) -> None:
    """Divide all counts by `worth`, which changes no level."""
    state.total[:] = 0
    for k in range(len(state.visits)):
        for node in range(len(state.total)):
            state.visits[k, node] = max(state.visits[k, node] / worth, FAINTEST)
            state.total[node] += state.visits[k, node]
    for node in range(len(state.total)):
        state.per_visit[node] = 1 / state.total[node]


@compiled(_nrt=False)
def _advance(
    walks: _Walks,
    state: _State,
    rules: Rules,
    rng: Any,
    step: int,
    until: int,
    records: np.ndarray,
    every: int,
) -> int:
    """Apply eq. 13 from `step` toward `until`, and return the step reached."""
    particles = np.uint64(len(state.position))
    worth, peaks, change = state.sums[_WORTH], state.sums[_PEAKS], state.sums[_CHANGE]
    record, wait = step // every, every - step % every
    work = 0
    while step < until and work < WORK_PER_CALL and change >= rules.tolerance:
        work += 1
        for k in range(particles):
            work += 1 + _move(walks, state, k, rules.preference, rng)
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
        step, wait = step + 1, wait - 1
        if not wait:
            record, wait = record + 1, every
            records[record] = peaks
    state.sums[_WORTH], state.sums[_PEAKS], state.sums[_CHANGE] = worth, peaks, change
    return step
