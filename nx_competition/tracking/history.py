"""`History`: lasting numbers for the communities of snapshots, and the events between them."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from datetime import datetime
from itertools import chain
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
import scipy.sparse as sp

from ..detection import Result
from ..detection.report import BEST_CONNECTED, strengths
from ..graph import CompetitionGraph

if TYPE_CHECKING:
    import pandas as pd

HOLD_KEPT = 0.8  # A node's hold on a number keeps this share of its strength at each snapshot.
FORGOTTEN = 0.01  # A weaker hold is dropped, which takes about 20 snapshots.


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
        Numbers are in order of birth, but those of lone nodes come last.
    sizes : scipy.sparse.csr_array of shape (snapshots, numbers)
        The number of nodes in each lasting community at each time.
    events : list of Event
        Births, deaths, merges and splits, in time order. A lone node makes none.
    """

    def __init__(self, times: list[Hashable], results: list[Result]) -> None:
        self.times, self.results = times, results
        self._nodes, self._positions = node_positions([result.graph for result in results])
        self._members = [
            _table(result.labels, positions, len(self._nodes))
            for result, positions in zip(results, self._positions, strict=True)
        ]
        self.numbers = _lasting_numbers(self._members, len(self._nodes))
        when, _, numbers = self._rows()
        self.sizes = _table(when, numbers, int(numbers.max(initial=-1)) + 1, len(times))
        self.events = list(chain.from_iterable(map(self._events_at, range(1, len(results)))))

    def __repr__(self) -> str:
        snapshots, communities = self.sizes.shape
        counts = f"snapshots {snapshots:,}, communities {communities:,}"
        return f"<History: {counts}, events {len(self.events):,}>"

    @property
    def time_names(self) -> list[str]:
        """`times` as text. Dates that are all at midnight have no time of day."""
        if all(isinstance(time, datetime) and " 00:00:00" in str(time) for time in self.times):
            return [str(time).partition(" ")[0] for time in self.times]
        return list(map(str, self.times))

    def flow(self, first: int, second: int) -> sp.coo_array:
        """Count the nodes that each community of one snapshot shares with each of another."""
        return sp.coo_array(self._members[first] @ self._members[second].T)

    def to_frame(self) -> "pd.DataFrame":
        """Return a row for each node at each time: time, node and lasting community number."""
        import pandas as pd

        when, positions, numbers = self._rows()
        mixed = len(set(map(type, self._nodes))) > 1  # Then 1 must not become 1.0.
        nodes = pd.Series(self._nodes, dtype=object if mixed else None)
        columns = {"time": pd.Series(self.times).array[when], "node": nodes.array[positions]}
        return pd.DataFrame(columns | {"community": numbers})

    def summary(self) -> "pd.DataFrame":
        """Return a row for each lasting community, to write up.

        The columns are first and last (the times at which it was seen), snapshots (how many have
        it), mean_size and peak_size (in those), and best_connected (the five nodes that had the
        most weight while in it).
        """
        import pandas as pd

        when, positions, numbers = self._rows()
        weights = np.concatenate([[], *(strengths(result.graph) for result in self.results)])
        rows = pd.DataFrame({"community": numbers, "t": when, "at": positions, "weight": weights})
        sizes = rows.groupby(["community", "t"]).size().reset_index(name="n").groupby("community")
        frame = pd.DataFrame(index=pd.RangeIndex(self.sizes.shape[1], name="community"))
        frame["first"] = [self.times[t] for t in sizes.t.min()]
        frame["last"] = [self.times[t] for t in sizes.t.max()]
        frame["snapshots"] = sizes.size()
        frame["mean_size"] = sizes.n.mean()
        frame["peak_size"] = sizes.n.max()
        totals = rows.groupby(["community", "at"]).weight.sum()
        strongest = totals.sort_values(ascending=False, kind="stable").groupby("community")
        leaders = defaultdict(list)
        for number, position in strongest.head(BEST_CONNECTED).index:
            leaders[number].append(self._nodes[position])
        frame["best_connected"] = [leaders[number] for number in frame.index]
        return frame

    def _rows(self) -> np.ndarray:
        """Return the snapshot, the position and the lasting number of each node at each time."""
        rows = [
            [np.full(len(positions), t), positions, self.numbers[t][self.results[t].labels]]
            for t, positions in enumerate(self._positions)
        ]
        return np.hstack([np.empty((3, 0), np.intp), *rows])

    def _events_at(self, t: int) -> Iterator[Event]:
        time, flow = self.times[t], self.flow(t - 1, t)
        old, new = self.numbers[t - 1], self.numbers[t]
        old_sizes, new_sizes = (np.bincount(self.results[s].labels) for s in (t - 1, t))
        splits = _divisions(flow, old, new, new_sizes)
        merges = _divisions(flow.T, new, old, old_sizes)
        changes = [Event(time, "split", (whole,), parts) for whole, parts in splits]
        changes += [Event(time, "merge", parts, (whole,)) for whole, parts in merges]
        yield from changes
        explained = set(chain.from_iterable(event.before + event.after for event in changes))
        before, after = set(old[old_sizes > 1].tolist()), set(new[new_sizes > 1].tolist())
        for number in sorted(before - after - explained):
            yield Event(time, "death", (number,), ())
        for number in sorted(after - before - explained):
            yield Event(time, "birth", (), (number,))


def node_positions(graphs: list[CompetitionGraph]) -> tuple[list[Hashable], list[np.ndarray]]:
    """Return the nodes of all `graphs`, and where those of each are among them."""
    nodes = list(dict.fromkeys(chain.from_iterable(graph.nodes for graph in graphs)))
    index = dict(zip(nodes, range(len(nodes)), strict=True))
    return nodes, [np.fromiter(map(index.get, graph.nodes), np.intp) for graph in graphs]


def _table(rows: np.ndarray, columns: np.ndarray, width: int, height: int = 0) -> sp.csr_array:
    """Count how often each row occurs with each column."""
    shape = max(height, int(rows.max(initial=-1)) + 1), width
    return sp.csr_array((np.ones(len(rows), int), (rows, columns)), shape)


def _divisions(
    flow: sp.coo_array, wholes: np.ndarray, parts: np.ndarray, part_sizes: np.ndarray
) -> list[tuple[int, tuple[int, ...]]]:
    """Return the number of each row of `flow` that has several columns as parts, and theirs.

    A part shares with its whole most of its nodes that are present at both times. Those must be
    at least two, and a quarter of all its nodes.
    """
    present = np.bincount(flow.col, flow.data, len(parts))
    enough = np.maximum(part_sizes / 4, 2)
    inherits = (2 * flow.data > present[flow.col]) & (flow.data >= enough[flow.col])
    found = defaultdict(list)
    for whole, part in zip(wholes[flow.row[inherits]], parts[flow.col[inherits]], strict=True):
        found[int(whole)].append(int(part))
    return sorted((whole, tuple(sorted(some))) for whole, some in found.items() if len(some) > 1)


def _lasting_numbers(members: list[sp.csr_array], nodes: int) -> list[np.ndarray]:
    """Give each community the number that its nodes have had most, lately, or a new one."""
    memory = sp.csr_array((0, nodes))  # This is how long each number has been held by each node.
    numbered, grouped = [], set()
    for now in members:
        numbers = _inherited(memory, now)
        count, fresh = memory.shape[0], numbers < 0
        numbers[fresh] = count + np.arange(fresh.sum())
        memory.resize((count + fresh.sum(), nodes))
        cells = now.tocoo()
        memory = HOLD_KEPT * memory + _table(numbers[cells.row], cells.col, nodes, memory.shape[0])
        memory.data[memory.data < FORGOTTEN] = 0
        memory.eliminate_zeros()
        numbered.append(numbers)
        grouped.update(numbers[np.diff(now.indptr) > 1].tolist())
    lone = ~np.isin(np.arange(memory.shape[0]), list(grouped))
    rank = np.argsort(np.argsort(lone, kind="stable"))
    return [rank[numbers] for numbers in numbered]


def _inherited(memory: sp.csr_array, now: sp.csr_array) -> np.ndarray:
    """Return the old number of each community of `now`, or -1. Large overlaps choose first."""
    overlap = sp.coo_array(memory @ now.T)
    old, new, shared = overlap.row, overlap.col, overlap.data
    # Either most of the number's past is in the community, or the other way round.
    pasts = np.minimum(np.bincount(old, shared)[old], np.bincount(new, shared)[new])
    # A lone node is no heir to a community, nor a community to it.
    same_kind = (np.diff(memory.indptr) > 1)[old] == (np.diff(now.indptr) > 1)[new]
    alike = np.flatnonzero((2 * shared > pasts) & same_kind)
    numbers, taken = np.full(now.shape[0], -1), set()
    for pair in alike[np.argsort(-shared[alike], kind="stable")]:
        if numbers[new[pair]] < 0 and old[pair] not in taken:
            numbers[new[pair]] = old[pair]
            taken.add(old[pair])
    return numbers
