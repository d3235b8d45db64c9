"""The objective: how much better a partition explains the graph than chance does.

The model is a planted partition with degrees as given. The weight between two nodes is a Poisson
count whose mean is chance's times ω_c if both are in group c, and times ω_out otherwise. The
evidence, in nats, is the log-likelihood that this gains over chance, less the cost of naming the
groups and their ω. Each sign of edge is a layer with its own ω.
"""

from math import lgamma, log, log1p
from typing import Any, NamedTuple

import numpy as np

from ..runtime import inline, kernel
from .groups import quotient
from .network import Network, Rows, compact
from .null import expected_between, expected_within


class Fit(NamedTuple):
    """A partition, with the model fitted to it."""

    labels: np.ndarray
    groups: Network  # The quotient graph.
    expected: np.ndarray  # (groups, layers): the weight that chance puts inside each group
    background: np.ndarray  # (layers,): ω_out
    resolution: float  # At this γ, modularity is the likelihood (Newman 2016).
    evidence: float
    cost: float

    @property
    def count(self) -> int:  # type: ignore[override]
        return len(self.expected)

    def resolutions(self) -> np.ndarray:
        """Return γ for each group, from its own ω.

        A group that is still mixed would have so low a γ that it swallowed the others. So none is
        below both 1 and the γ of the whole partition.
        """
        background = max(self.background[0], 1e-300)
        ratio = self.groups.inside[:, 0] / (background * self.expected[:, 0] + 1e-300)
        ratio = np.maximum(ratio, 1 + 1e-9)
        return np.maximum(background * (ratio - 1) / np.log(ratio), min(self.resolution, 1.0))


def better(first: Fit, second: Fit) -> Fit:
    """Return the partition with more evidence, or else the first."""
    return second if second.evidence > first.evidence else first


def fit(net: Network, labels: np.ndarray) -> Fit:
    """Fit the model to a partition of `net`. Gaps in `labels` are closed in place."""
    groups = quotient(net, labels, compact(labels))
    expected = chance_inside(groups)
    background = np.empty(len(net.total))
    arrays = groups.members, groups.inside, groups.mass, groups.form, groups.total
    figures = _fit(groups.rows, *arrays, groups.unit, expected, background)
    return Fit(labels, groups, expected, background, *figures)


@inline
def density_ratio(inside: Any, chance: Any, layer: Any) -> Any:
    """Return ω_c / ω_out. A community has no fewer positive edges, and no more negative ones."""
    if chance <= 0:
        return 1.0
    return max(inside / chance, 1.0) if layer == 0 else min(max(inside / chance, 1e-300), 1.0)


@inline
def _gain(inside: Any, chance: Any, layer: Any) -> Any:
    """Return twice the log-likelihood that a group gains by an ω of its own."""
    ratio = density_ratio(inside, chance, layer)
    return inside * log(ratio) - (ratio - 1) * chance


@inline
def group_cost(members: Any, edges: Any) -> Any:
    """Return a group's own part of the cost. Its ω costs half the log of its edges, as in BIC."""
    return log1p(edges) / 2 - lgamma(members + 1)


@inline
def common_cost(nodes: Any, count: Any) -> Any:
    """Return the rest of the cost: ln n! + ln C(n - 1, B - 1) - ln B!, for B groups."""
    sizes = lgamma(nodes) - lgamma(count) - lgamma(nodes - count + 1)
    return lgamma(nodes + 1) + sizes - lgamma(count + 1)


@inline
def background_rate(between: Any, chance: Any, unit: Any) -> Any:
    """Return ω_out. Half an arc is added to the weight `between` groups, to keep it above 0."""
    return (max(between, 0.0) + min(1 / unit, chance) / 2) / chance if chance > 0 else 1.0


@kernel
def _fit(
    rows: Rows,
    members: np.ndarray,
    inside: np.ndarray,
    mass: np.ndarray,
    form: np.ndarray,
    total: np.ndarray,
    unit: float,
    expected: np.ndarray,
    background: np.ndarray,
) -> tuple[float, float, float]:
    """Set `background`, and return γ, evidence and cost.

    Groups that are whole components do not count towards ω_out, so they do not sway the rest.
    """
    count = len(members)
    nodes = cost = gain = 0.0
    resolution = 1.0
    for c in range(count):
        nodes += members[c, 0]
        cost += group_cost(members[c, 0], unit * inside[c, 0] / 2)
    cost += common_cost(nodes, count)
    for layer in range(len(total)):
        within = chance = across = first = last = 0.0
        for c in range(count):
            within += inside[c, layer]
            chance += expected[c, layer]
            if rows.starts[c] < rows.ends[c]:
                across += 2 * expected_between(form, layer, mass[c], (first, last))
                first += mass[c, 0]
                last += mass[c, mass.shape[1] - 1]
        between = total[layer] - within if across else 0.0
        across = across or total[layer] - chance
        sparse = background[layer] = background_rate(between, across, unit) if count > 1 else 1.0
        gain += total[layer] * (log(sparse) + 1) - sparse * (chance + across)
        for c in range(count):
            gain += _gain(inside[c, layer], sparse * expected[c, layer], layer)
        if layer == 0 and within > chance * sparse * (1 + 1e-6):
            resolution = (within / chance - sparse) / log(within / chance / sparse)
    return resolution, (unit * gain / 2 - cost if count > 1 else 0.0), cost


def chance_inside(groups: Network) -> np.ndarray:
    """Return (groups, layers): the weight that chance puts between the members of each group."""
    expected = expected_within(groups.mass, groups.form)
    return np.maximum(expected - groups.unpaired, 1e-12 * expected)


def evidence_by_group(groups: Network, chance: np.ndarray, reference: Fit) -> np.ndarray:
    """Return each group's part of the evidence, among as many groups as `reference` has.

    `chance` is the weight that would be inside each, were it no denser than the background.
    """
    count, nodes = max(reference.count, 2), reference.groups.members.sum()
    one_more = log(max(nodes - count, 1) / count**2)  # This is the slope of `common_cost`.
    values = np.empty(groups.size)
    _by_group(groups.members, groups.inside, chance, groups.unit, values)
    return values - one_more


@kernel
def _by_group(
    members: np.ndarray, inside: np.ndarray, chance: np.ndarray, unit: float, values: np.ndarray
) -> None:
    for c in range(len(values)):
        values[c] = -group_cost(members[c, 0], unit * inside[c, 0] / 2)
        for layer in range(chance.shape[1]):
            values[c] += unit * _gain(inside[c, layer], chance[c, layer], layer) / 2
