"""A thread's own table, in which it adds up what one node or group hears from each class.

Up to a limit, each class has a place of its own. Beyond it, classes are hashed into a table that is
sized by the longest row, so that memory does not grow with classes times threads.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime import U, inline

MOST_DIRECT = 1 << 17
SMALLEST = 4096  # Such a hash table fits the fastest cache, and its entries seldom collide.


class Tally(NamedTuple):
    heard: np.ndarray  # uint32: room for a class from each neighbour
    amounts: np.ndarray  # float32: the amount that each sends, which is 1 until it is written
    sums: np.ndarray  # float32: the table
    keys: np.ndarray  # uint32: each place's class plus 1, or 0. It is empty without hashing.
    places: np.ndarray  # uint32: the places in use


def new_tally(entries: int, classes: int, cancelling: bool = False) -> Tally:
    """Return an empty tally for rows of this many entries. Say if amounts may be `cancelling`."""
    hashed = cancelling or classes > MOST_DIRECT
    size = max(SMALLEST, 4 << entries.bit_length()) if hashed else classes
    heard, places = np.empty((2, entries + 1), np.uint32)
    amounts, sums = np.ones(entries + 1, np.float32), np.zeros(size, np.float32)
    return Tally(heard, amounts, sums, np.zeros(size * hashed, np.uint32), places)


@inline
def add_heard(tally: Tally, count: Any, used: Any, entries: Any) -> Any:
    """Add the first `count` amounts to their classes, and return the new number of places `used`.

    No more than `entries` classes may be added before all are taken.
    """
    heard, amounts, sums, keys, places = tally
    if not len(keys):
        for t in range(count):
            places[used] = c = heard[t]
            used += U(np.float32(sums[c]).view(np.uint32) == 0)
            sums[c] += amounts[t]
        return used
    mask = U(SMALLEST - 1)
    while mask < U(4) * U(entries):
        mask += mask + U(1)
    for t in range(count):
        key = np.uint32(heard[t] + np.uint32(1))
        place = U(key) & mask
        while min(keys[place], np.uint32(keys[place] ^ key)):  # Another class is there.
            place = (place + U(key >> 11 | 1)) & mask
        places[used] = place
        used += U(keys[place] == 0)
        keys[place] = key
        sums[place] += amounts[t]
    return used


@inline
def take(tally: Tally, entry: Any) -> tuple[Any, Any]:
    """Return the class and the sum of an entry, and free its place."""
    c = place = tally.places[entry]
    if len(tally.keys):
        c = np.uint32(tally.keys[place] - np.uint32(1))
        tally.keys[place] = 0
    amount = tally.sums[place]
    tally.sums[place] = 0
    return c, amount
