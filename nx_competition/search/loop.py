"""The search: contest, merge, settle and accept, until a round gains nothing."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .constants import CLEAR, FLOW_SWEEPS, SWEEPS, TOLERANCE
from .diffusion import Diffusion, diffuse
from .duel import flow_duel
from .evidence import Fit, better, chance_inside, fit
from .flows import flow_contest
from .groups import interior, summed
from .locality import has_local_borders
from .modularity import maximize
from .moves import move_nodes
from .network import Network, compact, singletons
from .particles import particle_duel, particle_territories
from .tree import Tree, merge, worth_splitting
from .valleys import divide, join


class Method(NamedTuple):
    """Who competes: among many classes on the whole graph, and two in each community."""

    territories: Callable[[Network, int], np.ndarray]
    duel: Callable[[Network, np.ndarray, int, int], np.ndarray]


METHODS = {
    "edge_domination": Method(lambda net, seed: singletons(net.size), flow_duel),
    "particle_competition": Method(particle_territories, particle_duel),
}


class Found(NamedTuple):
    """The partition with the most evidence, and what is left of it when only valleys divide it."""

    blocks: Fit
    answer: Fit


@dataclass
class Search:
    """The steps of a search on one network, which draw on one stream of seeds."""

    net: Network
    method: Method
    seed: int
    thorough: bool = True
    observe: Callable[[str, Fit], object] = lambda step, found: None

    def next_seed(self) -> int:
        self.seed += 1 << 20
        return self.seed

    def seen(self, step: str, found: Fit) -> Fit:
        """Show the outcome of a step to whoever watches, and return it."""
        self.observe(step, found)
        return found

    def is_clear(self, found: Fit) -> bool:
        """Say whether the evidence is ample. If most edges join groups, it must exceed the cost."""
        mixed = 2 * found.groups.inside.sum() < self.net.total.sum()
        return found.evidence > max(CLEAR * self.net.size, found.cost * mixed)

    def may_be_faint(self, found: Fit) -> bool:
        """Say whether flows could find more. They draw their evidence from cycles."""
        return not self.is_clear(found) and self.net.arcs > 2 * (1 + TOLERANCE) * self.net.size

    def contest(self, step: str = "territories") -> Fit:
        """Divide the network into small territories.

        No typical edge beats chance at a resolution of 1 / density. Theirs is the cube root of it.
        """
        net = self.net
        labels = self.method.territories(net, self.next_seed())
        density = net.total.sum() / net.size**2
        sweeps = SWEEPS if self.thorough else SWEEPS - 1
        move_nodes(net, labels, 1 / np.cbrt(density), self.next_seed(), sweeps)
        return self.seen(step, fit(net, labels))

    def move(self, found: Fit) -> Fit:
        """Settle the borders by local moves."""
        labels = found.labels.copy()
        sweeps = SWEEPS if self.thorough or found.evidence <= 0 else 1
        move_nodes(self.net, labels, found.resolutions(), self.next_seed(), sweeps, tolerance=0)
        if np.array_equal(labels, found.labels):
            return found
        return self.seen("moves", fit(self.net, labels))

    def flow(self, found: Fit, resize: bool = True, step: str = "flows") -> Fit:
        """Settle the borders by a contest of flows, in which classes may die if they `resize`."""
        if found.count == 1:
            return found
        sweeps = FLOW_SWEEPS if self.thorough else FLOW_SWEEPS // 3
        flows = flow_contest(self.net, found, self.next_seed(), sweeps, resize)
        found = fit(self.net, flows.leaders())
        if found.count > 1:
            found = found._replace(evidence=max(found.evidence, flows.evidence))
        return self.seen(step, found)

    def settle(self, found: Fit) -> Fit:
        """Settle the borders of a partition whose groups are to last."""
        return self.flow(found, resize=False) if self.may_be_faint(found) else self.move(found)

    def undivided(self) -> Fit:
        return fit(self.net, np.zeros(self.net.size, np.uint32))

    def diffuse(self, found: Fit) -> Diffusion:
        return diffuse(self.net, found.labels, found.count, self.next_seed())

    def compete(self, start: Fit, step: str = "flows") -> Fit:
        """Let the groups of `start` compete by flows. Join those that share one community."""
        best = self.flow(start, step=step)
        gaining = self.thorough
        while gaining and best.count > 2 and best.evidence > 0:
            joined = join(best, self.diffuse(best).gaps, self.next_seed())
            if joined.count == best.count:
                break
            joined = self.flow(self.seen("merge", joined))
            best, gaining = better(best, joined), gains(joined, best)
        return best

    def merged(self, territories: Fit) -> Fit:
        """Merge `territories`, and settle the borders by local moves."""
        best = self.seen("merge", merge(Tree(territories, self.next_seed())))
        return better(best, self.move(best))

    def first_round(self, territories: Fit) -> Fit:
        """Merge and settle `territories`. If that leaves doubt, let them compete by flows."""
        best = self.merged(territories)
        if self.may_be_faint(best):
            rival = self.compete(territories, "contest")
            if best.evidence > rival.evidence and (self.thorough or best.evidence > 0):
                best = better(best, self.flow(best))
            best = better(best, rival)
        return best

    def duel_halves(self, best: Fit) -> Fit:
        """Let two classes compete inside each community, and return the halves that they win."""
        inner = interior(self.net, best.labels)
        sides = self.method.duel(inner, best.labels, best.count, self.next_seed())
        return fit(self.net, 2 * best.labels + sides)

    def duel(self, best: Fit) -> Fit:
        """Halve each community by a duel, and let all the halves compete by flows."""
        return self.compete(self.seen("duel", self.duel_halves(best)))

    def duels(self, best: Fit) -> Fit:
        """Play duels for as long as the answer is in doubt and they gain evidence."""
        while self.thorough and self.may_be_faint(best) and gains(found := self.duel(best), best):
            best = self.seen("accept", found)
        return best

    def split(self, found: Fit, halves: Diffusion) -> tuple[Fit, float]:
        """Split each group into its `halves` if that adds evidence, and settle the borders.

        Also return the share of the nodes whose groups were split.
        """
        parts = summed(self.net, 2 * found.labels + halves.sides, 2 * found.count)
        parts = parts._replace(inside=parts.inside + halves.inside)
        wanted = worth_splitting(found, parts, singletons(found.count).repeat(2))
        if not wanted.any():
            return found, 0.0
        halved = found._replace(groups=parts, expected=chance_inside(parts))
        resolutions = np.where(
            wanted.repeat(2), halved.resolutions(), found.resolutions().repeat(2)
        )
        concerned = wanted[found.labels]
        labels = 2 * found.labels + (halves.sides & concerned)
        move_nodes(self.net, labels, resolutions, self.next_seed(), tolerance=0)
        return self.seen("split", fit(self.net, labels)), concerned.mean()

    def is_local(self, found: Fit) -> bool:
        return has_local_borders(self.net, found, self.next_seed())

    def search_deeper(self, best: Fit) -> Fit:
        """Play duels from the first round's answer, or from one group if that answer is weak."""
        if best.evidence <= 0:
            return self.duels(self.undivided())
        if self.may_be_faint(best) and fit(best.groups, singletons(best.count)).evidence <= 0:
            # Only the flows support it, and they may have settled on too many classes.
            return better(self.duels(best), self.duels(self.undivided()))
        return self.duels(best)

    def divide(self, best: Fit) -> Fit:
        """Divide groups at their valleys, which a few edges cannot pay for."""
        inner = interior(self.net, best.labels)
        parts = fit(self.net, maximize(inner, singletons(inner.size), 1.0, self.next_seed()))
        labels = divide(best, self.diffuse(best).gaps, parts, self.diffuse(parts).gaps)
        if compact(labels) == best.count:
            return best
        divided = fit(self.net, labels)
        return best if divided.evidence <= 0 else self.seen("split", divided)

    def finish(self, best: Fit) -> Found | None:
        """Go on from the first round. Return None if no partition has evidence."""
        best = self.search_deeper(best)
        if best.count == 1:
            return None
        local = self.is_local(best)
        if not (local or self.thorough):
            return Found(best, best)
        halving = self.thorough and not self.may_be_faint(best)
        if self.thorough and local and not halving:
            best = self.divide(best)
        halves = self.diffuse(best)
        while halving:
            finer, share = self.split(best, halves)
            if not share:
                break
            local = local or self.is_local(finer)
            # Any patch has evidence if borders are local. Else halving ends at the finest level.
            deeper = not local and (finer.evidence > best.evidence or share > 0.5)
            grew = share > TOLERANCE and finer.count > best.count
            halving = grew and (deeper or gains(finer, best))
            best = finer
            halves = self.diffuse(best)
        joined = join(best, halves.gaps, self.next_seed(), local)
        if joined.count == best.count:
            return Found(best, best)
        return Found(best, self.settle(self.seen("join", joined)))


def gains(found: Fit, best: Fit) -> bool:
    """Say whether `found` is enough of an improvement to go on.

    A gain of less than the cost of naming one node is within the noise of the evidence.
    """
    noise = np.log(len(best.labels)) if best.evidence > 0 else 0.0
    return found.evidence > best.evidence + max(TOLERANCE * abs(best.evidence), noise)
