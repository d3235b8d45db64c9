"""`track`: find the communities of each snapshot, with help from its neighbours in time."""

import warnings
from collections.abc import Hashable, Iterable, Mapping
from itertools import chain
from typing import Any

import numpy as np
from scipy.special import gammaln

from ..community import compete
from ..detection import NoStructureWarning, Result
from ..detection.detect import integer_seed
from ..detection.run import Outcome
from ..graph import CompetitionGraph, as_graph
from ..runtime import Seed
from ..search.constants import CLEAR
from ..search.evidence import Fit, fit
from ..search.prepare import prepare, without_isolates
from .history import History

DECAY = 0.7  # A snapshot one step further away in time counts this much.
REACH = 8  # Snapshots further away than this count too little to be worth adding.


def track(
    graphs: Iterable[Any] | Mapping[Hashable, Any],
    *,
    weight: Any = "weight",
    directed: bool | None = None,
    bipartite: Any = None,
    seed: Seed = None,
    **options: Any,
) -> History:
    """Follow communities through the snapshots of a changing graph.

    Each snapshot starts from the answer before it. If it is too thin for a clear answer of its
    own, it is pooled with the snapshots around it, before it and after it, and takes whichever of
    those answers describes it best. So a real change shows at once, and noise does not.

    Parameters
    ----------
    graphs : iterable or mapping of graphs
        The snapshots in time order, as `compete` takes them. The keys of a mapping are their
        times. Nodes are matched by name, and may come and go.
    weight, directed, bipartite, seed, **options
        As for `compete`. `bipartite` may list nodes that some snapshots lack.

    Returns
    -------
    History

    Examples
    --------
    >>> import networkx as nx
    >>> history = track([nx.complete_graph(20), nx.barbell_graph(10, 0)], seed=0)
    >>> history.events
    [Event(time=1, kind='split', before=(0,), after=(0, 1))]
    """
    if hasattr(graphs, "is_directed") or getattr(graphs, "ndim", 0) == 2:
        raise TypeError("track needs a list of graphs, one for each time. For one, use compete.")
    if "known" in options:
        raise TypeError("track takes no known labels. Pass initial= to name a first answer.")
    timed = dict(graphs if isinstance(graphs, Mapping) else enumerate(graphs))
    side = bipartite if bipartite is None or isinstance(bipartite, bool) else set(bipartite)
    snapshots = [_convert(G, weight, directed, side) for G in timed.values()]
    tracker = _Tracker(snapshots, integer_seed(seed), options)
    with warnings.catch_warnings(action="ignore", category=NoStructureWarning):
        results = [tracker.answer(t) for t in range(len(snapshots))]
    return History(list(timed), results)


def _convert(G: Any, weight: Any, directed: bool | None, side: Any) -> CompetitionGraph:
    if not isinstance(side, set):
        return as_graph(G, weight, directed, side).snapshot()
    graph = as_graph(G, weight, directed)
    return as_graph(graph, bipartite=side.intersection(graph.nodes)).snapshot()


class _Tracker:
    def __init__(self, snapshots: list[CompetitionGraph], seed: int, options: dict[str, Any]):
        self.snapshots, self.seed = snapshots, seed
        self.options = dict(options)
        self.previous = self.options.pop("initial", None)
        self.nodes = list(dict.fromkeys(chain.from_iterable(graph.nodes for graph in snapshots)))
        index = dict(zip(self.nodes, range(len(self.nodes)), strict=True))
        self.positions = [np.array([index[v] for v in graph.nodes], np.intp) for graph in snapshots]
        self.earlier = np.full(len(self.nodes), -1)

    def answer(self, t: int) -> Result:
        """Return the communities of snapshot t. Those before it must have been answered."""
        graph, positions = self.snapshots[t], self.positions[t]
        earlier = self.earlier[positions]
        initial = self.previous if t == 0 or earlier.max(initial=-1) >= 0 else None
        result = compete(graph, initial=initial, seed=self.seed, **self.options)
        net, linked = without_isolates(prepare(graph))

        def fitted(labels: np.ndarray) -> Fit:
            return fit(net, labels[linked].astype(np.uint32))

        if (
            net.size
            and len(self.snapshots) > 1
            and fitted(result.labels).evidence < CLEAR * net.size
        ):
            around = self.pooled(t, t - REACH, t + REACH)
            settled = [around, earlier] if (earlier >= 0).all() else [around]

            def worth(labels: np.ndarray) -> float:
                found = fitted(labels)
                likelihood = found.evidence + found.cost * (found.count > 1)
                return likelihood - min(_cost_of_change(before, labels) for before in settled)

            candidates = [*settled, self.pooled(t, t - REACH, t), self.pooled(t, t, t + REACH)]
            result = self.as_result(result, max(candidates, key=worth))
        self.previous = result
        self.earlier[:] = -1
        self.earlier[positions] = result.labels
        return result

    def as_result(self, alone: Result, labels: np.ndarray) -> Result:
        """Return `labels` as the answer, with any number or sizes that were asked for."""
        if any(self.options.get(name) for name in ("k", "min_size", "max_size")):
            initial = dict(zip(alone.nodes, labels.tolist(), strict=True))
            return compete(alone.graph, initial=initial, seed=self.seed, **self.options)
        outcome = Outcome(np.unique(labels, return_inverse=True)[1])
        return Result(alone.graph, outcome, seed=alone.seed, options=alone.options)

    def pooled(self, t: int, first: int, last: int) -> np.ndarray:
        """Return labels for the nodes of snapshot t, from the sum of the snapshots in a span."""
        edges, side = [], np.zeros(len(self.nodes), bool)
        span = range(max(first, 0), min(last + 1, len(self.snapshots)))
        for s in span:
            graph, positions = self.snapshots[s], self.positions[s]
            u, v, weights = graph.given_edges()
            edges.append((positions[u], positions[v], weights * DECAY ** abs(s - t)))
            side[positions] = False if graph.side is None else graph.side
        two_mode = all(self.snapshots[s].side is not None for s in span)
        pool = CompetitionGraph.from_edges(
            range(len(self.nodes)),
            *map(np.concatenate, zip(*edges, strict=True)),
            directed=all(self.snapshots[s].is_directed() for s in span),
            side=side if two_mode else None,
        )
        options = self.options | {"min_size": None, "max_size": None}
        return compete(pool, seed=self.seed, **options).labels[self.positions[t]]


def _cost_of_change(before: np.ndarray, after: np.ndarray) -> float:
    """Return the nats that it takes to name each node's group `after`, given the one `before`."""
    cells = np.unique(before.astype(np.int64) << 32 | after, return_counts=True)[1]
    return float(gammaln(np.bincount(before) + 1).sum() - gammaln(cells + 1).sum())
