"""How well a partition explains the graph: a planted-partition model and its description length."""

from math import inf, lgamma, log, log1p
from typing import NamedTuple

import numpy as np

from ..runtime import kernel
from .network import Network, Rows, quotient

DECISIVE = 20.0  # nats: a smaller difference in L settles nothing
PARAMETER_COST = 2.0  # times ln(edges), for a group's own ω_in: it should pay only if groups differ


class Fit(NamedTuple):
    """A partition, with the model fitted to it."""

    labels: np.ndarray
    groups: Network  # the quotient graph
    contrast: float  # β = ln(ω_in / ω_out); not above 0 if the groups are no communities
    resolution: float  # γ = (ω_in - ω_out) / β, at which modularity is the model's likelihood
    length: float  # L, in nats, less that of the graph as one group
    score: float  # what the search lowers: L a node if below 0, else L over the partition's cost


def fit(labels: np.ndarray, groups: Network) -> Fit:
    """Fit the model to the partition `labels`, whose quotient graph is `groups`."""
    figures = _fit(groups.rows, groups.inside, groups.members, groups.total, groups.unit)
    return Fit(labels, groups, *figures)


def fit_labels(net: Network, labels: np.ndarray, count: int) -> Fit:
    """Fit the model to a partition of `net` into `count` groups."""
    return fit(labels, quotient(net, labels, count))


@kernel
def _fit(
    rows: Rows, inside: np.ndarray, members: np.ndarray, total: float, unit: float
) -> tuple[float, float, float, float]:
    """Return β, γ, L and the score. ω is observed over expected weight (Newman 2016).

    L is the cost of naming the partition less the log-likelihood that it gains. The likelihood is
    the better of two: with one ω_in, or with one for each group, which must be paid for.
    ω_out leaves out groups that are whole components, so that they do not sway the rest.
    """
    volume, count = rows.degree, len(inside)
    if count == 1:
        return 0.0, 1.0, 0.0, inf
    n = within = expected = separately = cost = across = bordering = 0.0
    for r in range(count):
        chance = volume[r] ** 2 / total
        n, within, expected = n + members[r], within + inside[r], expected + chance
        cost -= lgamma(members[r] + 1)
        if rows.starts[r] < rows.ends[r]:
            across += 2 * volume[r] * bordering / total
            bordering += volume[r]
        if inside[r] > 0:
            edges = inside[r] * unit / 2
            separately += edges * log(inside[r] / chance) - PARAMETER_COST * log1p(edges)
    cost += lgamma(n + 1) + lgamma(n) - lgamma(count) - lgamma(n - count + 1) - lgamma(count + 1)
    cost += log1p(total * unit)
    between, across = max(total - within, 0.0) if across else 0.0, across or total - expected
    dense = within / expected
    sparse = (between + min(1 / unit, across) / 2) / across
    if not 0 < sparse < dense * (1 - 1e-6) or dense <= 1:
        return 0.0, 1.0, cost, inf
    gain = max(within * unit / 2 * log(dense), separately) + between * unit / 2 * log(sparse)
    contrast, length = log(dense / sparse), cost - gain
    return contrast, (dense - sparse) / contrast, length, length / (n if length < 0 else cost)
