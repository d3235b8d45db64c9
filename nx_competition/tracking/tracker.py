"""`track`: find the communities of each snapshot, with help from its neighbours in time."""

import warnings
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from scipy.special import gammaln
from tqdm.auto import tqdm

from ..community import compete
from ..counts import check_integer
from ..detection import NoStructureWarning, Result
from ..detection.detect import integer_seed
from ..detection.run import Outcome
from ..detection.sizes import obeys
from ..graph import CompetitionGraph, as_graph
from ..runtime import Seed
from ..search.constants import CLEAR
from ..search.evidence import fit
from ..search.network import Network
from ..search.prepare import prepare, without_isolates
from ..threads import limited_to, threads_for
from ..warn import warn
from .history import History, node_positions

DECAY = 0.7  # A snapshot one step further away in time counts this much.
REACH = 8  # Snapshots further away than this count too little to be worth adding.
RESHUFFLE = 0.2  # If this share of the nodes changes company, the next snapshots must bear it out.
TRACE = 0.5  # They need not if the usual communities explain under this many nats a node.


def track(
    graphs: Iterable[Any] | Mapping[Hashable, Any],
    k: int | None = None,
    *,
    weight: Any = "weight",
    directed: bool | None = None,
    bipartite: Any = None,
    initial: Any = None,
    min_size: int | None = None,
    max_size: int | None = None,
    n_jobs: int | None = None,
    progress: bool = False,
    seed: Seed = None,
    **options: Any,
) -> History:
    """Follow communities through the snapshots of a changing graph.

    Each snapshot starts from the answer before it. If it is too thin for a clear answer of its
    own, it is pooled with the snapshots around it, before it and after it, and takes whichever of
    those answers describes it best. So a real change shows at once, and noise does not. A wide
    reshuffle that the next snapshots undo, like a school's lunch break, is passed over too, if the
    usual communities still show in it. Pooled communities need not be connected by the snapshot's
    own edges.

    Parameters
    ----------
    graphs : iterable or mapping of graphs
        The snapshots in time order, as `compete` takes them. The keys of a mapping are their
        times. Nodes are matched by name, and may come and go.
    k : int or None, default=None
        The number of communities in each snapshot that has as many nodes. None finds it.
    initial : Result, mapping, list of sets or None, default=None
        An answer from before the first snapshot.
    weight, directed, bipartite, min_size, max_size, n_jobs, progress, seed, **options
        As for `compete`, but for `known` and `refine`. `bipartite` may list nodes that some
        snapshots lack.

    Returns
    -------
    History

    Warns
    -----
    NoStructureWarning
        If no snapshot, alone or pooled, has communities better than those of a random graph.

    Examples
    --------
    >>> import networkx as nx
    >>> history = track([nx.complete_graph(20), nx.barbell_graph(10, 0)], seed=0)
    >>> history.events
    [Event(time=1, kind='split', before=(0,), after=(0, 1))]
    """
    if hasattr(graphs, "is_directed") or getattr(graphs, "ndim", 0) == 2:
        raise TypeError("track needs a list of graphs, one for each time. For one, use compete.")
    if options.get("known") is not None or not options.get("refine", True):
        raise TypeError("track has no known labels and no refine=False. Use compete on each graph.")
    if k is not None:
        k = check_integer("k", k, 1)
    if isinstance(bipartite, Iterable) and not isinstance(bipartite, str):
        bipartite = set(bipartite)
    options |= {"k": k, "min_size": min_size, "max_size": max_size, "n_jobs": n_jobs}

    snapshots, results = {}, []
    with limited_to(threads_for(n_jobs)):
        # Each is converted as it comes, since a generator may go on to change the same graph.
        for time, G in graphs.items() if isinstance(graphs, Mapping) else enumerate(graphs):
            with _at(time):
                snapshots[time] = _convert(G, weight, directed, bipartite)
        tracker = _Tracker(list(snapshots.values()), initial, integer_seed(seed), options)
        bar = {"desc": "Tracking", "unit": "snapshot", "delay": 1, "leave": False}
        for t, time in enumerate(tqdm(snapshots, disable=not progress, **bar)):
            with _at(time), warnings.catch_warnings(action="ignore", category=NoStructureWarning):
                results.append(tracker.answer(t))
    if not tracker.has_evidence and any(result.modularity > 1e-9 for result in results):
        message = "These communities are no better than those of random graphs."
        warn(f"{message} Do not read meaning into them or their events.", NoStructureWarning)
    return History(list(snapshots), results)


@contextmanager
def _at(time: Hashable) -> Iterator[None]:
    """Name the snapshot in any complaint about it."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"In the snapshot at time {time}: {error}") from error


def _convert(G: Any, weight: Any, directed: bool | None, side: Any) -> CompetitionGraph:
    if not isinstance(side, set):
        return as_graph(G, weight, directed, side).snapshot()
    graph = as_graph(G, weight, directed)
    return as_graph(graph, bipartite=side.intersection(graph.nodes)).snapshot()


class _Tracker:
    """Answers the snapshots in order, and remembers the last answer."""

    def __init__(
        self, snapshots: list[CompetitionGraph], initial: Any, seed: int, options: dict[str, Any]
    ) -> None:
        self.snapshots, self.previous = snapshots, initial
        self.seed, self.options = seed, options
        nodes, self.positions = node_positions(snapshots)
        self.side = _sides(snapshots, nodes, self.positions)
        self.earlier = np.full(len(nodes), -1)  # Each node's community in the last answer.
        self.has_evidence = False

    def answer(self, t: int) -> Result:
        graph, positions = self.snapshots[t], self.positions[t]
        if not len(graph):
            return self.compete(graph)
        earlier = self.earlier[positions]
        all_new = earlier.max() < 0 <= self.earlier.max()
        result = self.compete(graph, initial=None if all_new else self.previous)
        if len(self.snapshots) > 1:
            result = self.with_labels(result, self.steadied(t, result.labels, earlier))
        self.previous = result
        self.earlier[:] = -1
        self.earlier[positions] = result.labels
        return result

    def steadied(self, t: int, own: np.ndarray, earlier: np.ndarray) -> np.ndarray:
        """Return the labels that describe snapshot t best, less the cost of what they change."""
        net, linked = without_isolates(prepare(self.snapshots[t]))
        reshuffled = _cuts_across(earlier, own)
        if not reshuffled and _is_clear(net, own[linked]):
            return own
        around = self.pooled(t, t - REACH, t + REACH)
        behind, ahead = self.pooled(t, t - REACH, t), self.pooled(t, t, t + REACH)
        usual = [around, earlier] if earlier.min() >= 0 else [around]
        candidates = [*usual, behind, ahead]
        undone = reshuffled and not _cuts_across(earlier, ahead)
        if not (undone and _likelihood(net, ahead[linked]) > TRACE * net.size):
            candidates.append(own)

        def worth(labels: np.ndarray) -> float:
            cost = min(_cost_of_change(before, labels) for before in usual)
            # Each group also pays for its ω, or every scrap of a thin snapshot would be one.
            cost += len(np.unique(labels[linked])) * np.log1p(net.size) / 2
            return _likelihood(net, labels[linked]) - cost

        return max(candidates, key=worth)

    def compete(self, graph: CompetitionGraph, **changes: Any) -> Result:
        options = self.options | changes
        options["k"] = min(options["k"] or 0, len(graph)) or None
        result = compete(graph, seed=self.seed, **options)
        self.has_evidence = self.has_evidence or result.evidence != "none"
        return result

    def with_labels(self, alone: Result, labels: np.ndarray) -> Result:
        """Return `labels` in place of the answer `alone`, with any number or sizes asked for."""
        if labels is alone.labels:
            return alone
        groups, labels = np.unique(labels, return_inverse=True)
        k, least, most = (self.options[name] for name in ("k", "min_size", "max_size"))
        if k not in (None, len(groups)) or not obeys(labels, least, most):
            return self.compete(alone.graph, initial=alone.graph.groups(labels))
        return Result(alone.graph, Outcome(labels), seed=alone.seed, options=alone.options)

    def pooled(self, t: int, first: int, last: int) -> np.ndarray:
        """Return labels for the nodes of snapshot t, from the sum of the snapshots in a span."""
        span = range(max(first, 0), min(last + 1, len(self.snapshots)))
        present = np.unique(np.concatenate([self.positions[s] for s in span]))
        edges = []
        for s in span:
            places = np.searchsorted(present, self.positions[s])
            u, v, weights = self.snapshots[s].given_edges()
            edges.append((places[u], places[v], weights * DECAY ** abs(s - t)))
        pool = CompetitionGraph.from_edges(
            range(len(present)),
            *map(np.concatenate, zip(*edges, strict=True)),
            directed=all(self.snapshots[s].is_directed() for s in span),
            side=None if self.side is None else self.side[present],
        )
        # The pool may have more nodes than the snapshot, so only max_size without k must suit it.
        most = None if self.options["k"] else self.options["max_size"]
        labels = self.compete(pool, min_size=None, max_size=most).labels
        return labels[np.searchsorted(present, self.positions[t])]


def _sides(
    snapshots: list[CompetitionGraph], nodes: list[Hashable], positions: list[np.ndarray]
) -> np.ndarray | None:
    """Return each node's side, if all snapshots are two-mode."""
    seen = np.zeros((2, len(nodes)), bool)
    for graph, places in zip(snapshots, positions, strict=True):
        if graph.side is not None:
            seen[graph.side.astype(int), places] = True
        elif len(graph):
            return None
    if (torn := np.flatnonzero(seen.all(axis=0))).size:
        raise ValueError(
            f"Node {nodes[torn[0]]!r} changes sides between snapshots. Give matrices the same rows "
            "and columns, or pass DataFrames or graphs, whose nodes have names."
        )
    return seen[1]


def _is_clear(net: Network, labels: np.ndarray) -> bool:
    return net.size > 0 and fit(net, labels.astype(np.uint32)).evidence >= CLEAR * net.size


def _likelihood(net: Network, labels: np.ndarray) -> float:
    """Return the evidence for `labels`, without the cost of naming them."""
    if not net.size:
        return 0.0
    found = fit(net, labels.astype(np.uint32))
    return found.evidence + found.cost if found.count > 1 else 0.0


def _cuts_across(earlier: np.ndarray, labels: np.ndarray) -> bool:
    """Say whether many nodes have changed company in a way that no splits and merges explain."""
    before, after = earlier[earlier >= 0], labels[earlier >= 0]
    smaller = np.minimum(np.bincount(before)[before], np.bincount(after)[after])
    moved = int(np.count_nonzero(2 * _together(before, after) <= smaller))
    return moved > RESHUFFLE * len(before)


def _cost_of_change(before: np.ndarray, after: np.ndarray) -> float:
    """Return the nats that it takes to name each node's group `after`, given the one `before`."""
    together = _together(before, after)
    in_cells = gammaln(together + 1) / together
    return float(gammaln(np.bincount(before) + 1).sum() - in_cells.sum())


def _together(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Return for each node how many nodes share its group both `before` and `after`."""
    pairs = before.astype(np.int64) << 32 | after
    _, cell, sizes = np.unique(pairs, return_inverse=True, return_counts=True)
    return sizes[cell]
