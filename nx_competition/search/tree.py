"""The merge tree: groups join as the resolution falls, and the best of its cuts is kept."""

from collections.abc import Iterable

import numpy as np

from ..runtime import U, kernel
from .constants import CLEAR, STEP
from .evidence import Fit, better, chance_inside, evidence_by_group, fit
from .groups import without_arcs
from .moves import move_nodes
from .network import Network, Rows, add_up, compact, in_spans, parents_of, singletons, weight_of


class Tree:
    """Nested partitions, finest first. Each rung's labels group the groups of the rung below."""

    def __init__(self, leaves: Fit, seed: int) -> None:
        self.leaves = leaves
        self.rungs = [leaves._replace(labels=singletons(leaves.count))]
        self.resolution = leaves.resolution
        self.seed = seed

    @property
    def top(self) -> Fit:
        return self.rungs[-1]

    def add(self, labels: np.ndarray) -> None:
        """Add a rung that groups the top one's groups by `labels`."""
        strongest = max(self.rungs, key=lambda rung: rung.evidence)
        # Only the leaves, the strongest rung and the top two keep their arcs, to save memory.
        for height, rung in enumerate(self.rungs[1:-1], 1):
            if rung is not strongest:
                self.rungs[height] = rung._replace(groups=without_arcs(rung.groups))
        self.rungs.append(fit(self.top.groups, labels))

    def climb(self, floor: float = 0.0) -> bool:
        """Add a rung by local moves, at the next resolution at which any groups join.

        Say whether there was one of two groups or more, down to the resolution `floor`.
        """
        top, groups = self.top, self.top.groups
        ceiling = np.inf if groups.signed else strongest_tie(groups)
        while top.count > 2 and top.groups.arcs and self.resolution > 1e-9:
            resolution = max(min(self.resolution, top.resolution), floor)
            self.resolution = STEP * resolution
            self.seed += 1000
            labels = singletons(top.count)
            if resolution < ceiling:
                move_nodes(groups, labels, resolution, self.seed, sweeps=2)
            count = compact(labels)
            if 1 < count < top.count:
                self.add(labels)
                return True
            if count == 1 or resolution == floor:
                break
        return False

    def cut(self, values: Iterable[np.ndarray]) -> np.ndarray:
        """Return labels for the leaves, from the groups of any rungs whose `values` sum highest."""
        values = iter(values)
        best = next(values)
        chosen = ancestors = singletons(len(best))
        offset = len(best)
        for rung, value in zip(self.rungs[1:], values, strict=False):
            best = np.bincount(rung.labels, best)
            ancestors = rung.labels[ancestors]
            chosen = np.where((value > best)[ancestors], ancestors + np.uint32(offset), chosen)
            best = np.maximum(best, value)
            offset += rung.count
        return chosen

    def partition(self, labels: np.ndarray) -> Fit:
        """Return the partition of the nodes in which the leaves have these `labels`."""
        if compact(labels) == self.leaves.count:
            return self.leaves
        found = fit(self.leaves.groups, labels)
        return found._replace(labels=labels[self.leaves.labels])

    def rung(self, height: int) -> Fit:
        """Return one rung as a partition of the nodes."""
        labels = self.rungs[height].labels
        for below in self.rungs[height - 1 : 0 : -1] if height else ():
            labels = labels[below.labels]
        return self.rungs[height]._replace(labels=labels[self.leaves.labels])


def merge(tree: Tree) -> Fit:
    """Grow `tree`, and return its rung of two groups or more that has the most evidence.

    Evidence can fall before it rises, while a large sparse community is still in pieces. So the
    tree is grown to the top, unless a partition beyond doubt has been found and every group of the
    newest rung is worse than its parts.
    """
    nodes = tree.leaves.groups.members.sum()
    while tree.climb():
        below, top = tree.rungs[-2:]
        if below.evidence > max(CLEAR * nodes, top.evidence):
            parts = np.bincount(top.labels, _evidence(below, below))
            if not (_evidence(top, below) > parts + 1e-6 * abs(parts)).any():
                break
    height = max(range(len(tree.rungs)), key=lambda h: tree.rungs[h].evidence)
    return _set_apart(tree, tree.rung(height))


def _set_apart(tree: Tree, best: Fit) -> Fit:
    """Take out of its group each leaf that is better off alone.

    A large sparse group forms at so low a resolution that it can take in a small dense one.
    """
    leaves, groups = tree.leaves.groups, best.groups
    parents = parents_of(tree.leaves.labels, best.labels, leaves.size)
    ties = np.zeros_like(leaves.inside)
    in_spans(leaves, _ties_to_own_group, parents, ties)
    rest = leaves._replace(
        members=groups.members[parents] - leaves.members,
        inside=np.maximum(groups.inside[parents] - leaves.inside - 2 * ties, 0),
        mass=np.maximum(groups.mass[parents] - leaves.mass, 0),
        unpaired=groups.unpaired[parents] - leaves.unpaired,
    )
    of_rest = evidence_by_group(rest, chance_inside(rest) * best.background, best)
    apart = _evidence(tree.leaves, best) + of_rest > _evidence(best, best)[parents]
    apart &= of_rest > 0  # A few stray nodes are left to the local moves.
    if not apart.any():
        return best
    labels = np.where(apart, best.count + singletons(leaves.size), parents)
    return better(best, tree.partition(labels))


@kernel
def _ties_to_own_group(
    rows: Rows, first: int, last: int, labels: np.ndarray, ties: np.ndarray
) -> None:
    """Set each node's weight, in each layer, to the other nodes of its group."""
    for i in range(first, last):
        net_weight = weight = np.float32(0)
        for e in range(U(rows.starts[i]), U(rows.ends[i])):
            inner = weight_of(rows, e) * np.float32(labels[rows.heads[e]] == labels[i])
            net_weight += inner
            weight += abs(inner)
        ties[i, 0] = (weight + net_weight) / 2
        ties[i, ties.shape[1] - 1] += (weight - net_weight) / 2


def _evidence(rung: Fit, reference: Fit) -> np.ndarray:
    return evidence_by_group(rung.groups, rung.expected * reference.background, reference)


def worth_splitting(whole: Fit, parts: Network, parents: np.ndarray) -> np.ndarray:
    """Say for each group of `whole` whether there is evidence for its `parts`.

    The edges between a group's parts have an ω of their own, so that groups within a group show.
    """
    expected = chance_inside(parts)
    between = whole.groups.inside - add_up(parents, parts.inside, whole.count)
    chance = whole.expected - add_up(parents, expected, whole.count)
    background = between.clip(min=1e-9) / chance.clip(min=1e-9)
    by_part = evidence_by_group(parts, expected * background[parents], whole)
    divided = np.bincount(parents, by_part, whole.count)
    undivided = evidence_by_group(whole.groups, whole.expected * background, whole)
    tied = np.bincount(parents, parts.inside[:, 0] > 0, whole.count) > 1
    return (divided > undivided) & tied


def strongest_tie(net: Network) -> float:
    """Return the resolution above which no arc's weight beats chance."""
    return max(in_spans(net, _strongest_tie, net.mass, net.form))


@kernel
def _strongest_tie(rows: Rows, start: int, end: int, mass: np.ndarray, form: np.ndarray) -> float:
    strongest = 0.0
    k = mass.shape[1] - 1
    for i in range(start, end):
        first = mass[i, 0] * form[0, 0, 0] + k * mass[i, k] * form[0, k, 0]
        last = k * (mass[i, 0] * form[0, 0, k] + mass[i, k] * form[0, k, k])
        for e in range(U(rows.starts[i]), U(rows.ends[i])):
            expected = first * mass[rows.heads[e], 0] + last * mass[rows.heads[e], k]
            if weight_of(rows, e) > strongest * expected:
                strongest = weight_of(rows, e) / expected
    return strongest
