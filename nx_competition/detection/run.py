"""One run, from a graph to a label for each node."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import NamedTuple, TypeAlias

import numpy as np

from ..graph import CompetitionGraph, as_graph
from .contests import Contest, flow_contest
from .fit import DECISIVE, Fit, fit_labels
from .given_k import exactly, fill_up
from .hierarchy import Linkage, labels_after, merges
from .known import Known, grow
from .moves import Moves
from .network import compact, pieces, quotient
from .prepare import prepare, without_isolates
from .search import ROUNDS, search

# Plays the first contest on the user's graph, from a seed. Returns owners, with -1 for none.
Opening: TypeAlias = Callable[[CompetitionGraph, int], np.ndarray]

STARTS = 3  # of a search for k communities, unless it finds just k by itself
LARGE = 200_000  # nodes, above which one start is much like another
SPREAD = 0.5  # variance of weights over their squared mean, above which they may be noise
FAINT = -1.0  # L a node that such weights must reach, in any partition, to be beyond suspicion
CLEAR = -7.0  # L a node below which settling has nothing to add to moves


@dataclass(frozen=True)
class Plan:
    """What to look for, and how."""

    k: int | None = None
    known: Known | None = None
    contest: Contest = flow_contest
    opening: Opening | None = None
    rounds: int = ROUNDS  # of contests inside communities, at most
    soft: bool = True  # whether borders settle at the end
    resolution: float | None = None
    log_weights: bool = True
    refine: bool = True


class Outcome(NamedTuple):
    """Labels from 0, with the length and score of their `Fit` before the last settling."""

    labels: np.ndarray
    length: float
    score: float
    weighted: bool = True  # False if the weights were left out


def run(
    graph: CompetitionGraph, plan: Plan, seed: int, tick: Callable[[], object] = lambda: None
) -> Outcome:
    """Detect communities once. `tick` is called after every step."""
    first = _Run(graph, plan, seed, tick)
    outcome, weights = first.outcome(), first.net.rows.weights
    searched = plan.rounds and plan.refine and plan.resolution is None and not plan.known
    if not (searched and plan.log_weights and graph.weighted and first.clearest > FAINT):
        return outcome
    if weights.var() < SPREAD * weights.mean() ** 2:
        return outcome
    # Widely spread weights may be noise that blurs groups which the bare edges show clearly.
    bare = _Run(as_graph(graph, weight=None), plan, seed, tick).outcome()
    if bare.length > 1.5 * min(outcome.length, 0) - DECISIVE:
        return outcome
    # But weights that support other groups than the bare edges do are what the user asked about.
    if outcome.score < 0 and graph.modularity(bare.labels) < 0.8 * graph.modularity(outcome.labels):
        return outcome
    return bare._replace(weighted=False)


class _Run:
    def __init__(
        self, graph: CompetitionGraph, plan: Plan, seed: int, tick: Callable[[], object]
    ) -> None:
        self.graph, self.plan, self.seed = graph, plan, seed
        self.whole = prepare(graph, plan.log_weights, loops=plan.resolution is None)
        self.net, self.linked = without_isolates(self.whole)
        self.moves = Moves(self.net, plan.contest, seed * 0x9E3779B97F4A7C15 % 2**62, tick)
        self.length, self.score, self.clearest = 0.0, inf, inf

    def outcome(self) -> Outcome:
        plan, moves = self.plan, self.moves
        if plan.known:
            everyone = Moves(self.whole, plan.contest, moves.next_seed(), moves.tick)
            labels = grow(everyone, plan.known, plan.k, self.unsupervised)
        elif plan.refine or not self.net.size:
            labels = self.unsupervised(plan.k)
        else:
            labels = self.as_printed()
        return Outcome(labels, self.length, self.score)

    def note(self, found: Fit) -> Fit:
        self.length, self.score = found.length, found.score
        self.clearest = min(self.clearest, found.score)
        return found

    @cached_property
    def opened(self) -> np.ndarray:
        assert self.plan.opening
        owners = self.plan.opening(self.graph, self.seed)[self.linked]
        alone = -1 - np.arange(len(owners))
        return np.unique(np.where(owners < 0, alone, owners), return_inverse=True)[1]

    def territories(self) -> np.ndarray:
        if self.plan.opening:
            return self.opened.astype(np.uint32)
        return self.moves.territories(self.net)[0]

    def search(self) -> Fit:
        plan = self.plan
        return self.note(search(self.moves, self.territories(), plan.rounds, plan.resolution))

    def unsupervised(self, k: int | None) -> np.ndarray:
        if not self.net.size:
            return self.with_isolates(np.empty(0, np.uint32), k)
        found = self.search()
        if k is None:
            labels = self.with_isolates(pieces(self.net, self.polish(found)), k)
            unfounded = found.score >= 0 and self.plan.resolution is None
            if unfounded and self.graph.modularity(labels) <= 0:  # such as a clique less an edge
                self.length, self.score = 0.0, inf
                return pieces(self.whole, np.zeros_like(labels))
            return labels
        # Isolates count towards k only if they all can, beside the communities found.
        beside = k - (self.whole.size - self.net.size)
        wanted = beside if beside >= found.groups.size else min(k, self.net.size)
        best = exactly(self.moves, found, wanted)
        if self.plan.rounds and found.groups.size != wanted and self.net.size <= LARGE:
            for _ in range(STARTS - 1):
                other = exactly(self.moves, self.search(), wanted)
                best = other if other.length < best.length else best
        return self.with_isolates(self.note(best).labels, k)

    def polish(self, found: Fit) -> np.ndarray:
        """Settle the borders a last time, or in a hurry move nodes across them."""
        if self.plan.resolution is not None or (self.plan.rounds and found.score < CLEAR):
            return found.labels
        if self.plan.soft:
            labels = self.moves.settle(found)
            return labels if labels.min() < labels.max() else found.labels  # noise melts into one
        labels = found.labels.copy()
        self.moves.move(self.net, labels, found.resolution, sweeps=4, tolerance=0.03)
        return labels

    def with_isolates(self, labels: np.ndarray, k: int | None) -> np.ndarray:
        """Leave isolates alone as far as `k` allows, and put the rest in the largest community."""
        n = self.whole.size
        if len(labels) == n:
            return labels
        full = np.full(n, np.bincount(labels, minlength=1).argmax(), np.uint32)
        full[self.linked] = labels
        if k is None:
            k = n - len(labels) + (int(labels.max()) + 1 if len(labels) else 0)
        return fill_up(full, k, np.argsort(self.whole.rows.degree > 0, kind="stable"))

    def as_printed(self) -> np.ndarray:
        """The territories, merged by modularity to k if there are more: no settling, no refit."""
        labels, k = self.territories(), self.plan.k
        count = compact(labels)
        if k is not None and count > k:
            plain = without_isolates(prepare(self.graph, log_weights=False, loops=False))[0]
            pairs = merges(quotient(plain, labels, count), k, Linkage.MODULARITY)
            labels, count = labels_after(pairs, count)[labels], k
        self.note(fit_labels(self.net, labels, count))
        return self.with_isolates(labels, None if k is None else count)
