"""A thread's own table, in which it adds up what one node hears from each class.

It is a hash table sized by the longest row, so memory does not grow with classes times threads.
"""

from typing import Any, NamedTuple

import numpy as np

from ..lanes import load, repeat, store, where_equal
from ..runtime import U, inline

SHORT = 48
SMALLEST = 4096  # Such a table fits the fastest cache, and its entries seldom collide.


class Tally(NamedTuple):
    keys: np.ndarray  # uint32: a class plus 1, or 0 for a free place
    sums: np.ndarray  # float32
    places: np.ndarray  # uint32: the places in use
    heard: np.ndarray  # uint32: room for a class from each neighbour
    amounts: np.ndarray  # float32: room for the amount that each sends
    totals: np.ndarray  # float32: room for the sum of each class


def new_tally(entries: int) -> Tally:
    """Return an empty tally with room for this many entries."""
    size = max(SMALLEST, 4 << entries.bit_length())
    table = np.zeros((2, size), np.uint32)
    lists = np.zeros((4, entries + 32), np.uint32)
    return Tally(table[0], table[1].view(np.float32), *lists[:2], *lists[2:].view(np.float32))


@inline
def mask_for(entries: Any) -> Any:
    """Return the bits that address enough of the table for this many entries."""
    mask = U(SMALLEST - 1)
    while mask < U(4) * U(entries):
        mask += mask + U(1)
    return mask


@inline
def add(tally: Tally, mask: Any, used: Any, c: Any, amount: Any) -> Any:
    """Add `amount` to class `c`, and return the new number of places `used`."""
    key = np.uint32(c + np.uint32(1))
    place = U(key) & mask
    held = tally.keys[place]
    while min(held, np.uint32(held ^ key)):  # Another class is there.
        place = (place + U(c >> 11 | 1)) & mask
        held = tally.keys[place]
    tally.keys[place] = key
    tally.sums[place] += amount
    tally.places[used] = place
    return used + U(held == 0)


@inline
def add_heard(tally: Tally, count: Any) -> Any:
    """Add up the first `count` classes that were heard, and return the number of entries."""
    mask, used = mask_for(count), U(0)
    for t in range(count):
        used = add(tally, mask, used, tally.heard[t], tally.amounts[t])
    return used


@inline
def total_heard(tally: Tally, count: Any) -> Any:
    """Set `totals` to the sum for each class in `heard`, and return how many there now are.

    A short list is compared with itself in vector lanes, which is quicker than the table, and
    keeps its repeats.
    """
    if count > SHORT:
        count = add_heard(tally, count)
        for entry in range(count):
            tally.heard[entry], tally.totals[entry] = take(tally, entry)
        return count
    for first in range(0, np.int64(count), 24):
        a, b, c = load(tally.heard, first), load(tally.heard, first + 8), load(tally.heard, first + 16)
        sum_a = sum_b = sum_c = repeat(np.float32(0))
        for t in range(count):
            heard, amount = np.uint32(tally.heard[t]).view(np.float32), tally.amounts[t]
            sum_a = where_equal(a, heard, sum_a + amount, sum_a)
            sum_b = where_equal(b, heard, sum_b + amount, sum_b)
            sum_c = where_equal(c, heard, sum_c + amount, sum_c)
        store(tally.totals, first, sum_a)
        store(tally.totals, first + 8, sum_b)
        store(tally.totals, first + 16, sum_c)
    return count


@inline
def take(tally: Tally, entry: Any) -> tuple[Any, Any]:
    """Return the class and the sum of an entry, and free its place."""
    place = tally.places[entry]
    c = np.uint32(tally.keys[place] - np.uint32(1))
    amount = tally.sums[place]
    tally.keys[place] = 0
    tally.sums[place] = 0
    return c, amount
