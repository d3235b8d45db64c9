"""The order of a sweep, in which each node acts once.

Nodes are dealt into turns by a hash. All nodes of one turn decide from the same state, on any
number of threads, and their decisions are then applied together.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime import U, inline, scramble
from ..threads import parts_for
from .constants import TURNS
from .network import Network


class Turns(NamedTuple):
    """Each block of `count` consecutive nodes gives one node to each turn."""

    count: int
    parts: int  # A turn is shared out as this many tasks.
    blocks: int  # Each task has this many blocks.
    seed: int


def plan_turns(net: Network, seed: int) -> Turns:
    """Deal the nodes of `net`. Where degrees are high, more turns keep classes' masses current."""
    wanted = max(TURNS, net.arcs // (2 * net.size))
    count = 1 << (min(wanted, net.size) - 1).bit_length()
    parts = parts_for(net.arcs, count)
    return Turns(count, parts, -(-net.size // (count * parts)), seed)


@inline
def deal(turns: Turns, turn: Any, part: Any, shuffle: Any, awake: np.ndarray, out: Any) -> Any:
    """List in `out` the nodes of one task that are `awake`, and return their number."""
    listed = U(0)
    for block in range(part * turns.blocks, (part + 1) * turns.blocks):
        bits = scramble(turns.seed + shuffle, block)
        place = U(turn) * (bits >> U(16) | U(1)) + bits
        i = U(block * turns.count) + (place & U(turns.count - 1))
        if i < U(len(awake)):
            out[listed] = i
            listed += U(awake[i])
    return listed


def room_for(turns: Turns, *width: int, dtype: Any = np.uint32) -> np.ndarray:
    """Return room for a row for each node of each task. Tasks share no cache line."""
    return np.zeros((turns.parts, turns.blocks + 16, *width), dtype)
