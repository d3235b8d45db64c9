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
    """Nodes are dealt in runs. Each block of `count` consecutive runs gives one to each turn."""

    count: int  # type: ignore[assignment]  # It hides a tuple's method, which nothing calls.
    run: int  # A run has 2 to this power consecutive nodes.
    parts: int  # A turn is shared out as this many tasks.
    blocks: int  # Each task has this many blocks.
    seed: int


def plan_turns(net: Network, seed: int, in_runs: bool = False) -> Turns:
    """Deal the nodes of `net`. Where degrees are high, more turns keep classes' masses current.

    With `in_runs`, a large network is dealt by cache lines, which threads then seldom share.
    """
    wanted = max(TURNS, net.arcs // (2 * net.size))
    count = 1 << (min(wanted, net.size) - 1).bit_length()
    parts = parts_for(net.arcs, count)
    run = 4 if in_runs and parts > 1 and net.size >= 16 * count * parts else 0
    return Turns(count, run, parts, -(-net.size // (count * parts << run)), seed)


@inline
def deal(turns: Turns, turn: Any, part: Any, shuffle: Any, awake: np.ndarray, out: Any) -> Any:
    """List in `out` the nodes of one task that are `awake`, and return their number."""
    listed = U(0)
    for block in range(part * turns.blocks, (part + 1) * turns.blocks):
        bits = scramble(turns.seed + shuffle, block)
        place = U(turn) * (bits >> U(16) | U(1)) + bits
        first = U(block * turns.count) + (place & U(turns.count - 1)) << U(turns.run)
        for i in range(first, min(first + U(1 << turns.run), U(len(awake)))):
            out[listed] = i
            listed += U(awake[i])
    return listed


def room_for(turns: Turns, *width: int, dtype: Any = np.uint32) -> np.ndarray:
    """Return room for a row for each node of each task. Tasks share no cache line."""
    return np.zeros((turns.parts, (turns.blocks << turns.run) + 16, *width), dtype)
