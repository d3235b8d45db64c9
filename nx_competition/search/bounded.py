"""Local moves among groups whose sizes have bounds.

A node goes where it gains the most modularity, less a price for the *strain* that it adds: the
square of the number of members by which a group misses its bounds.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime import U, inline, kernel
from .network import Network, Rows, add_up, weight_of
from .null import expected_between, modularity_form


class Groups(NamedTuple):
    """A partition, which `sweep` changes in place, and the bounds on its sizes."""

    labels: np.ndarray
    sizes: np.ndarray
    mass: np.ndarray
    lower: np.ndarray
    upper: np.ndarray

    @classmethod
    def of(cls, net: Network, labels: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> "Groups":
        sizes = np.bincount(labels, net.members[:, 0], len(lower))
        mass = add_up(labels, net.mass, len(lower))
        return cls(labels.copy(), sizes, mass, lower.astype(float), upper.astype(float))

    @property
    def misses(self) -> np.ndarray:
        """The number of members by which each group misses its bounds."""
        return abs(self.sizes - self.sizes.clip(self.lower, self.upper))


def sweep(
    net: Network,
    groups: Groups,
    order: np.ndarray,
    free: np.ndarray,
    price: float,
    far: np.ndarray | None = None,
) -> int:
    """Give each node in `order` a turn, and return the number of moves.

    A node that is not `free` moves only to lessen the strain, and is free from then on. Each may
    join a neighbour's group, or else its group in `far`. Without `far`, a node that is alone
    joins a neighbour even at a loss, unless that adds strain.
    """
    far = np.empty(0, np.uint32) if far is None else far.astype(np.uint32)
    form = modularity_form(net.form, 1.0)[None]
    ties = np.zeros(len(groups.sizes))
    return _sweep(net.rows, net.members, net.mass, form, groups, order, free, price, far, ties)


@inline
def _added_strain(groups: Groups, c: Any, members: Any) -> Any:
    size, lower, upper = groups.sizes[c], groups.lower[c], groups.upper[c]
    before = max(lower - size, size - upper, 0.0)
    after = max(lower - size - members, size + members - upper, 0.0)
    return after * after - before * before


@inline
def _add(groups: Groups, c: Any, members: Any, mass: np.ndarray, sign: int) -> None:
    groups.sizes[c] += sign * members
    for k in range(len(mass)):
        groups.mass[c, k] += sign * mass[k]


@kernel
def _sweep(
    rows: Rows,
    members: np.ndarray,
    mass: np.ndarray,
    form: np.ndarray,
    groups: Groups,
    order: np.ndarray,
    free: np.ndarray,
    price: float,
    far: np.ndarray,
    ties: np.ndarray,
) -> int:
    labels, moves = groups.labels, 0
    for i in order:
        own, size = labels[i], members[i, 0]
        start, end = U(rows.starts[i]), U(rows.ends[i])
        for e in range(start, end):
            ties[labels[rows.heads[e]]] += weight_of(rows, e)
        _add(groups, own, size, mass[i], -1)
        own_strain = _added_strain(groups, own, size)
        best = ties[own] - expected_between(form, 0, mass[i], groups.mass[own])
        best += 1e-9 * abs(best)  # A move must gain more than rounding could.
        if not len(far) and groups.sizes[own] == 0:
            best = -np.sqrt(price)  # This is worse than any loss, and better than any strain.

        for e in range(start, end + U(len(far) > 0)):
            c = labels[rows.heads[e]] if e < end else far[i]
            strain = _added_strain(groups, c, size) - own_strain
            if c != own and (strain < 0 or (free[i] and e < end)):
                gain = ties[c] - expected_between(form, 0, mass[i], groups.mass[c]) - price * strain
                if gain > best:
                    best, labels[i] = gain, c

        _add(groups, labels[i], size, mass[i], 1)
        for e in range(start, end):
            ties[labels[rows.heads[e]]] = 0
        if labels[i] != own:
            free[i] = True
            moves += 1
    return moves
