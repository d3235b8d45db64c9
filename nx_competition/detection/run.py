"""One run, from a graph to a label for each node."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np

from ..graph import CompetitionGraph
from ..search.connect import connected
from ..search.constants import TOLERANCE
from ..search.evidence import Fit, fit
from ..search.given_k import exactly, fill_up
from ..search.loop import METHODS, Found, Search
from ..search.modularity import maximize, modularity
from ..search.moves import move_nodes
from ..search.network import compact, singletons
from ..search.prepare import prepare, without_isolates
from ..search.resume import loyal_moves, resume
from .known import grow
from .papers import as_printed
from .plan import NONE, Plan
from .sizes import within_sizes
from .verdict import Evidence, grade, soft_evidence

Observer: TypeAlias = Callable[[str, Fit], object]


class Outcome(NamedTuple):
    """Labels from 0, how far the weights counted, and the evidence if the search knows it."""

    labels: np.ndarray
    heed: float = 1.0
    evidence: Evidence | None = None


def run(
    graph: CompetitionGraph, plan: Plan, seed: int, observe: Observer = lambda step, found: None
) -> Outcome:
    """Detect communities once. `observe` is shown each step, on the nodes that have edges."""
    if not plan.refine:
        return Outcome(as_printed(graph, plan, seed))
    return _Run(graph, plan, seed, observe).outcome()


def settle_territories(
    graph: CompetitionGraph, plan: Plan, owners: np.ndarray, seed: int
) -> Outcome:
    """Merge the territories of `owners` and settle their borders, with no further contest."""
    one = _Run(graph, plan, seed, lambda step, found: None)
    search, found = one.search, None
    if search.net.size:
        territories = fit(search.net, separately(owners[one.linked]))
        found = Found(territories, search.merged(territories))
    return Outcome(one.labels(found, plan.k))


def divider(
    graph: CompetitionGraph, plan: Plan, seed: int, observe: Observer = lambda step, found: None
) -> Callable[[int | None], np.ndarray]:
    """Search once, and return a function that gives labels for any number of communities."""
    one = _Run(graph, plan, seed, observe)
    return partial(one.labels, one.find() if one.search.net.size else None)


def separately(labels: np.ndarray) -> np.ndarray:
    """Return labels from 0, in which each node without one is a group of its own."""
    alone = labels.max(initial=NONE) + np.cumsum(labels == NONE)
    labels = np.where(labels == NONE, alone, labels).astype(np.uint32)
    compact(labels)
    return labels


class _Run:
    def __init__(self, graph: CompetitionGraph, plan: Plan, seed: int, observe: Observer) -> None:
        self.graph, self.plan, self.seed = graph, plan, seed
        self.evidence: Evidence | None = None
        self.heed = plan.heed
        self.whole = prepare(graph, plan.log_weights, plan.heed, loops=plan.resolution is not None)
        net, self.linked = without_isolates(self.whole)
        stream = seed * 0x9E3779B97F4A7C15 % 2**62
        self.search = Search(net, METHODS[plan.method], stream, plan.thorough, observe)

    def outcome(self) -> Outcome:
        plan = self.plan
        found = self.find() if self.search.net.size else None
        if plan.known:
            labels = grow(
                self.whole, plan.known, plan.k, lambda k: self.labels(found, k), self.seed
            )
            self.evidence = None
        else:
            labels = self.labels(found, plan.k)
        if plan.min_size or plan.max_size:
            labels = within_sizes(self.whole, labels, plan, self.search.next_seed())
            self.evidence = None
        return Outcome(labels, self.heed, self.evidence)

    def labels(self, found: Found | None, k: int | None) -> np.ndarray:
        """Return the answer for all nodes, in `k` groups or else in connected ones."""
        net = self.search.net
        if found is None:
            return self.with_isolates(np.empty(0, np.uint32), k)
        if k is None:
            answer = found.answer
            labels = connected(net, answer, self.plan.resolution)
        else:
            # Isolates count towards k only if they all can, beside the communities found.
            beside = k - (self.whole.size - net.size)
            wanted = beside if beside >= found.answer.count else min(k, net.size)
            answer = exactly(self.search, found, wanted)
            labels = answer.labels
        if self.plan.resolution is None and self.plan.log_weights and self.plan.initial is None:
            self.evidence = grade(answer)
        elif answer.evidence > 0 and self.plan.resolution is None and self.plan.log_weights:
            self.evidence = "supported"
        return self.with_isolates(labels, k)

    def find(self) -> Found:
        plan, search = self.plan, self.search
        if plan.resolution is not None:
            found = fit(search.net, self.at_resolution(plan.resolution))
            return Found(found, found)
        if plan.initial is None:
            return self.afresh() or self.unsupported()
        earlier = plan.initial[self.linked]
        found = resume(search, separately(earlier), earlier != NONE)
        if found.evidence > 0 or soft_evidence(search.net, found) > 0:
            return Found(found, found)
        return self.afresh() or Found(found, found)

    def territories(self, step: str = "territories") -> Fit:
        if self.plan.opening is None:
            return self.search.contest(step)
        owners = self.plan.opening(self.graph, self.seed)[self.linked]
        return self.search.seen(step, fit(self.search.net, separately(owners)))

    def afresh(self) -> Found | None:
        """Search from nothing."""
        return self.search.finish(self.first_round())

    def first_round(self) -> Fit:
        """Play the first round. Where it leaves doubt, weights may only be blurring the groups."""
        search = self.search
        best = search.first_round(self.territories())
        doubtful = self.graph.weighted and self.plan.log_weights and search.thorough
        while doubtful and self.heed > 0 and not search.is_clear(best):
            heeded, whole = search.net, prepare(self.graph, heed=self.heed - 0.5)
            search.net = without_isolates(whole)[0]
            found = search.first_round(self.territories("reweigh"))
            gained = found.evidence > max(best.evidence, 0) + TOLERANCE * heeded.size
            may_yet_gain = best.evidence <= 0 and self.heed > 0.5
            if not (gained or may_yet_gain):
                search.net = heeded
                break
            best, self.whole, self.heed = found, whole, self.heed - 0.5
        return best

    def unsupported(self) -> Found:
        """No partition has evidence, so return that of the highest modularity."""
        search = self.search
        labels = maximize(search.net, singletons(search.net.size), 1.0, search.next_seed())
        found = fit(search.net, labels)
        if modularity(found.groups) <= 1e-9:
            found = fit(search.net, np.zeros_like(labels))
        return Found(found, search.seen("modularity", found))

    def at_resolution(self, resolution: float) -> np.ndarray:
        search, net = self.search, self.search.net
        if self.plan.initial is not None:
            earlier = self.plan.initial[self.linked]
            kept = loyal_moves(search, separately(earlier), earlier != NONE, resolution)
            better = maximize(net, kept, resolution, search.next_seed())
            before, after = (modularity(fit(net, x).groups, resolution) for x in (kept, better))
            return better if after > before + TOLERANCE else kept
        if self.plan.opening is not None:
            labels = self.territories().labels
        elif net.signed:  # Local moves follow edges, so they seldom find camps that only foes make.
            labels = search.first_round(search.contest()).labels
        else:
            labels = search.method.territories(net, search.next_seed())
        if search.thorough:
            labels = maximize(net, labels, resolution, search.next_seed(), refine=False)
        labels = maximize(net, labels, resolution, search.next_seed())
        move_nodes(net, labels, resolution, search.next_seed(), tolerance=0)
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
        return fill_up(full, k, np.argsort(self.linked, kind="stable"))
