"""The arrays of a contest of flows, and the names of their columns."""

from typing import Any, NamedTuple

import numpy as np

from ..runtime import inline

F = np.float32
FULL = 65535  # An arc stores a share as a whole number up to this.

# Columns of the table of classes. The middle three have one for each layer or mass. OPEN is 0 for a
# class that holds whole components and so cannot spread. In the rest's row, it sums the open sizes.
SIZE, THETA, SURPLUS, MASS, OPEN = 0, 1, 3, 5, 7
# Columns of the sums over a sweep.
MEMBERS, SQUARES, HELD_MASS, INSIDE, UNPAIRED, EXPECTED = 0, 1, 2, 4, 6, 8
# Rows of a node's update, eight lanes each.
CLASSES, SHARES, POSITIVE, NEGATIVE, LIKELIHOOD = 0, 8, 16, 24, 32
# Places of the running figures.
EVIDENCE, EARLIER, GAINED, STEADY, BACKGROUND = 0, 1, 2, 3, 4


class State(NamedTuple):
    held: np.ndarray  # (nodes, 16): the bits of eight classes, then their shares
    sent: np.ndarray  # (arcs, 8): the shares last sent along each arc, in its tail's lanes
    pinned: np.ndarray  # For each node, whether it must keep its class.
    awake: np.ndarray
    table: np.ndarray  # A row for each class, then one for an empty lane and one for the rest.
    sums: np.ndarray
    figures: np.ndarray


class Model(NamedTuple):
    mass: np.ndarray
    unpaired: np.ndarray
    form: np.ndarray
    total: np.ndarray
    unit: float
    resize: bool


@inline
def class_of(x: Any) -> Any:
    """Return the class number whose bits a float lane holds."""
    return F(x).view(np.uint32)
