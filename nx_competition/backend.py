"""The ``competition`` backend of NetworkX.

A call that it cannot answer as NetworkX documents is declined, so that NetworkX's own code runs.
"""

from collections.abc import Collection, Hashable, Iterable
from functools import partial
from itertools import chain
from math import inf
from numbers import Real
from typing import Any

import networkx as nx
import numpy as np

from .community import compete
from .detection import Plan
from .detection.detect import integer_seed
from .detection.run import run
from .graph import CompetitionGraph, as_graph
from .graph.from_networkx import from_networkx, neighbor_arrays

# NetworkX's tests of these expect the very partition, or order, that its own moves reach.
EXACT_PARTITIONS = {
    "test_leiden.py": (
        "test_expected_stable_across_code_changes_qmod",
        "test_undirected_selfloops",
    ),
    "test_louvain.py": (
        "test_directed_partition",
        "test_karate_club_partition",
        "test_multigraph",
        "test_none_weight_param",
        "test_petersen",
        "test_undirected_selfloops",
    ),
}


class _LiveGraph:
    """A NetworkX graph, to be converted when it is used.

    NetworkX caches what a backend converts, and misses edits such as ``G[u][v]["weight"] = 2``.
    """

    __networkx_backend__ = "competition"

    def __init__(self, G: nx.Graph) -> None:
        self.G = G


def _unwrap(G: Any) -> Any:
    """Return the user's graph. Every call does this first, even one that it declines."""
    if not isinstance(G, _LiveGraph):
        return G
    # A cached conversion saves nothing here, and NetworkX warns whenever it uses one.
    (G.G.__networkx_cache__ or {}).get("backends", {}).pop("competition", None)
    return G.G


def _decline(reason: str) -> NotImplementedError:
    return NotImplementedError(f"The competition backend declines: {reason}.")


def _weighed(G: Any, weight: Any, resolution: Any) -> CompetitionGraph:
    """Convert `G` for a call about modularity, in which an absent attribute means a weight of 1."""
    if not isinstance(resolution, Real) or not 0 <= float(resolution) < inf:
        raise _decline("the resolution is not one number from 0 up")
    try:
        if isinstance(G, CompetitionGraph):
            graph = as_graph(G, weight)
        else:
            graph = CompetitionGraph.holding(from_networkx(G, weight, G.is_directed(), check=False))
    except (TypeError, ValueError) as error:
        raise _decline(str(error).rstrip(".")) from error
    arcs = graph.arcs.data if graph.arcs is not None else ()
    if graph.signed or any(np.any(np.less(w, 0)) for w in (arcs, graph.loops) if w is not None):
        raise _decline("a weight is negative")
    return graph


def _maximize_modularity(G: Any, weight: Any, resolution: Any, seed: Any) -> list[set[Hashable]]:
    graph = _weighed(G, weight, resolution)
    graph = as_graph(graph, bipartite=False) if graph.side is not None else graph
    plan = Plan(resolution=float(resolution), log_weights=False)
    labels = run(graph, plan, integer_seed(seed)).labels
    communities = graph.groups(labels)
    return [communities[c] for c in dict.fromkeys(labels.tolist())]  # In order of first node.


def _communities(
    method: Any, G: Any, k: Any = None, weight: Any = "weight", **options: Any
) -> list[set[Hashable]]:
    options.update(method=method, weight=weight, backend="competition")
    return compete(_unwrap(G), k, **options).communities


def _labels(index: dict[Hashable, int], communities: list[Collection[Hashable]]) -> np.ndarray:
    """Return each node's position in `communities`, which must be a partition."""
    labels = np.empty(len(index), np.intp)
    positions = np.fromiter(map(index.__getitem__, chain.from_iterable(communities)), np.intp)
    labels[positions] = np.repeat(np.arange(len(communities)), list(map(len, communities)))
    return labels


class Backend:
    """What NetworkX calls."""

    edge_domination_communities = staticmethod(partial(_communities, "edge_domination"))
    particle_competition_communities = staticmethod(partial(_communities, "particle_competition"))

    @staticmethod
    def convert_from_nx(G: nx.Graph, *args: Any, **options: Any) -> _LiveGraph:
        return _LiveGraph(G)

    @staticmethod
    def convert_to_nx(value: Any, *, name: str | None = None) -> Any:
        if not isinstance(value, CompetitionGraph):
            return _unwrap(value)
        G = value.to_networkx()
        if isinstance(value.weight, str):  # The weights answer to their first name too.
            nx.set_edge_attributes(G, nx.get_edge_attributes(G, "weight"), value.weight)
        return G

    @staticmethod
    def on_start_tests(items: list[Any]) -> None:
        """Exempt those of NetworkX's own tests that no other implementation could pass."""
        import pytest

        for item in items:
            if item.originalname in EXACT_PARTITIONS.get(item.path.name, ()):
                item.add_marker(pytest.mark.xfail(reason="It compares exact partitions."))

    @staticmethod
    def louvain_communities(
        G: Any,
        weight: Any = "weight",
        resolution: Any = 1,
        threshold: float = 1e-7,
        max_level: int | None = None,
        seed: Any = None,
    ) -> list[set[Hashable]]:
        G = _unwrap(G)
        if max_level is not None or threshold > 1e-7:
            raise _decline("its search cannot stop early, at max_level or a higher threshold")
        return _maximize_modularity(G, weight, resolution, seed)

    @staticmethod
    def leiden_communities(
        G: Any,
        weight: Any = "weight",
        resolution: Any = 1,
        max_level: int | None = None,
        seed: Any = None,
        metric: str = "modularity",
        theta: float = 0.01,
    ) -> list[set[Hashable]]:
        G = _unwrap(G)
        # From 3.7 on, NetworkX always passes a metric, and its default is "cpm".
        if metric != "modularity":
            raise _decline('it maximizes only metric="modularity"')
        if max_level is not None or theta != 0.01:
            raise _decline("it has no max_level and no theta")
        return _maximize_modularity(G, weight, resolution, seed)

    @staticmethod
    def is_partition(G: Any, communities: Iterable[Collection[Hashable]]) -> bool:
        G, communities = _unwrap(G), list(communities)
        listed = set(chain.from_iterable(communities))
        complete = len(G) == len(listed) == sum(map(len, communities))
        return complete and listed.issuperset(G.nodes)

    @staticmethod
    def modularity(
        G: Any,
        communities: Iterable[Collection[Hashable]],
        weight: Any = "weight",
        resolution: Any = 1,
    ) -> float:
        G, communities = _unwrap(G), list(communities)
        graph = _weighed(G, weight, resolution)
        if not Backend.is_partition(graph, communities):
            raise nx.community.quality.NotAPartition(G, communities)
        return graph.modularity(_labels(graph.index, communities), resolution)

    @staticmethod
    def partition_quality(G: Any, partition: Iterable[Collection[Hashable]]) -> tuple[float, float]:
        G, partition = _unwrap(G), list(partition)
        labels = _labels(dict(zip(G.nodes, range(len(G)), strict=True)), partition)
        if isinstance(G, CompetitionGraph):
            u, v, _ = G.given_edges()
        else:
            u, v, _ = neighbor_arrays(G)
        inside = int(np.count_nonzero(labels[u] == labels[v]))
        if G.is_multigraph():
            return inside / len(u), -1.0
        n, ways = len(labels), 2 if G.is_directed() else 1
        apart = (n * n - sum(len(community) ** 2 for community in partition)) * ways // 2
        return inside / len(u), (inside + apart - (len(u) - inside)) / (n * (n - 1) * ways // 2)
