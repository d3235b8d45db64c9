"""`History`: lasting numbers for the communities of snapshots, and the events between them."""

from collections.abc import Hashable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
import scipy.sparse as sp

from ..detection import Result

if TYPE_CHECKING:
    import pandas as pd

FADING = 0.8  # A node's hold on a number keeps this share of its strength at each snapshot.
FORGOTTEN = 0.01


class Event(NamedTuple):
    """A change that first shows at `time`, with the lasting numbers of the communities in it."""

    time: Hashable
    kind: Literal["birth", "death", "merge", "split"]
    before: tuple[int, ...]
    after: tuple[int, ...]


class History:
    """The communities that `track` found.

    Attributes
    ----------
    times : list
        The time of each snapshot: its key, or its position from 0.
    results : list of Result
        Each snapshot's communities.
    numbers : list of numpy.ndarray
        ``numbers[t][c]`` is the lasting number of community c of ``results[t]``. In a split or a
        merge it goes to the part most like the whole. A community that returns has its old one.
    flows : list of scipy.sparse.coo_array
        ``flows[t][a, b]`` counts the nodes in community a of ``results[t]`` and b of the next.
    events : list of Event
        Births, deaths, merges and splits, in time order. A lone node makes none.
    """

    def __init__(self, times: list[Hashable], results: list[Result]) -> None:
        self.times, self.results = times, results
        nodes = dict.fromkeys(chain.from_iterable(result.nodes for result in results))
        index = dict(zip(nodes, range(len(nodes)), strict=True))
        members = [_members(result, index) for result in results]
        self.numbers = _lasting_numbers(members, len(index))
        self.flows = [sp.coo_array(a @ b.T) for a, b in zip(members, members[1:], strict=False)]
        self.events = list(chain.from_iterable(map(self._events_at, range(1, len(results)))))

    def __repr__(self) -> str:
        count = len(set(chain.from_iterable(self.numbers)))
        return f"<History: {len(self.times):,} snapshots, {count:,} communities, {len(self.events):,} events>"

    def to_frame(self) -> "pd.DataFrame":
        """Return a row for each node at each time: time, node and the community's lasting number."""
        import pandas as pd

        rows = [
            (time, node, number)
            for time, result, numbers in zip(self.times, self.results, self.numbers, strict=True)
            for node, number in zip(result.nodes, numbers[result.labels].tolist(), strict=True)
        ]
        return pd.DataFrame(rows, columns=["time", "node", "community"])

    def _events_at(self, t: int) -> Iterator[Event]:
        """A part of a split has most of its nodes from the whole, and likewise in a merge."""
        time, flows = self.times[t], self.flows[t - 1]
        old, new = self.numbers[t - 1], self.numbers[t]
        old_sizes, new_sizes = (np.bincount(self.results[s].labels) for s in (t - 1, t))
        parents: dict[int, list[int]] = {}
        children: dict[int, list[int]] = {}
        for a, b, shared in zip(flows.row, flows.col, flows.data, strict=True):
            if shared > 1 and 2 * shared > new_sizes[b]:
                children.setdefault(int(old[a]), []).append(int(new[b]))
            if shared > 1 and 2 * shared > old_sizes[a]:
                parents.setdefault(int(new[b]), []).append(int(old[a]))
        changes = [Event(time, "split", (a,), tuple(sorted(b))) for a, b in children.items()]
        changes += [Event(time, "merge", tuple(sorted(a)), (b,)) for b, a in parents.items()]
        changes = [event for event in changes if len(event.before + event.after) > 2]
        yield from changes
        explained = set(chain.from_iterable(event.before + event.after for event in changes))
        for number in sorted(set(old[old_sizes > 1].tolist()) - set(new.tolist()) - explained):
            yield Event(time, "death", (number,), ())
        for number in sorted(set(new[new_sizes > 1].tolist()) - set(old.tolist()) - explained):
            yield Event(time, "birth", (), (number,))


def _members(result: Result, index: dict[Hashable, int]) -> sp.csr_array:
    """Return (communities x all nodes), with a 1 for each member."""
    columns = np.array([index[node] for node in result.nodes], np.intp)
    shape = int(result.labels.max(initial=-1)) + 1, len(index)
    return sp.csr_array((np.ones(len(columns), int), (result.labels, columns)), shape)


def _lasting_numbers(members: list[sp.csr_array], nodes: int) -> list[np.ndarray]:
    """Give each community the number that its nodes have had most, lately, or a new one."""
    memory = sp.csr_array((0, nodes))  # This is how long each number has been held by each node.
    numbered = []
    for now in members:
        sizes = now.sum(axis=1)
        held = memory @ now.sum(axis=0)
        overlap = sp.coo_array(memory @ now.T)
        old, new, shared = overlap.row, overlap.col, overlap.data
        # Either most of the number's past is in the community, or the other way round.
        alike = np.flatnonzero(2 * shared > np.minimum(held[old], overlap.sum(axis=0)[new]))
        numbers, taken = np.full(len(sizes), -1), set()
        for pair in alike[np.argsort(-shared[alike], kind="stable")]:
            if numbers[new[pair]] < 0 and old[pair] not in taken:
                numbers[new[pair]] = old[pair]
                taken.add(old[pair])
        count, fresh = memory.shape[0], numbers < 0
        numbers[fresh] = count + np.arange(fresh.sum())
        memory.resize((count + fresh.sum(), nodes))
        cells = now.tocoo()
        memory = FADING * memory + sp.csr_array(
            (cells.data, (numbers[cells.row], cells.col)), memory.shape
        )
        memory.data[memory.data < FORGOTTEN] = 0
        memory.eliminate_zeros()
        numbered.append(numbers)
    return numbered
