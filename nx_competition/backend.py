"""The ``competition`` backend of NetworkX."""

from collections.abc import Hashable, Iterable
from functools import partial
from itertools import chain
from numbers import Real
from typing import Any

import networkx as nx
import numpy as np

from .community import compete
from .graph import CompetitionGraph, as_graph


class _LiveGraph:
    """A NetworkX graph, to be converted when it is used.

    NetworkX caches what a backend converts, and misses edits such as ``G[u][v]["weight"] = 2``.
    """

    __networkx_backend__ = "competition"

    def __init__(self, G: nx.Graph) -> None:
        self.G = G


def _graph(G: Any, weight: Any) -> CompetitionGraph:
    if isinstance(G, _LiveGraph):
        G = G.G
        # A cached conversion saves nothing here, and NetworkX warns whenever it uses one.
        (G.__networkx_cache__ or {}).get("backends", {}).pop("competition", None)
    return as_graph(G, weight)


def _communities(method: Any, G: Any, k: Any = None, weight: Any = "weight", **options: Any) -> Any:
    graph = _graph(G, weight)
    return compete(graph, k, method=method, backend="competition", **options).communities


class Backend:
    """What NetworkX calls."""

    edge_domination_communities = staticmethod(partial(_communities, "edge_domination"))
    particle_competition_communities = staticmethod(partial(_communities, "particle_competition"))

    @staticmethod
    def convert_from_nx(G: nx.Graph, *args: Any, **options: Any) -> _LiveGraph:
        return _LiveGraph(G)

    @staticmethod
    def convert_to_nx(value: Any, *, name: str | None = None) -> Any:
        if isinstance(value, _LiveGraph):
            return value.G
        return value.to_networkx() if isinstance(value, CompetitionGraph) else value

    @staticmethod
    def can_run(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool | str:
        """Decline a modularity that our form of the graph would change."""
        given = dict(zip(("G", "communities", "weight"), args, strict=False)) | kwargs
        G, weight = Backend._source(given["G"]), given.get("weight", "weight")
        if name != "modularity" or G is None:
            return True
        if G.is_directed():
            return "the graph is directed"
        if nx.number_of_selfloops(G):
            return "the graph has self-loops"
        weights = [1] * (len(G.edges) > 0)
        if weight is not None:
            weights = [w for *_, w in G.edges(data=weight, default=1)]
        if not all(issubclass(kind, Real) for kind in set(map(type, weights))):
            return "a weight is not a real number"
        if not (min(weights, default=0) >= 0 and 0 < sum(weights) < np.inf):
            return "weights must be finite, not negative, and not all zero"
        return True

    @staticmethod
    def _source(G: Any) -> nx.Graph | None:
        G = G.G if isinstance(G, _LiveGraph) else G
        return G if isinstance(G, nx.Graph) else None

    @staticmethod
    def modularity(
        G: Any,
        communities: Iterable[Iterable[Hashable]],
        weight: Any = "weight",
        resolution: float = 1,
    ) -> float:
        graph, groups = _graph(G, weight), [list(community) for community in communities]
        positions = np.array([graph.index.get(node, -1) for node in chain(*groups)], np.intp)
        labels = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
        labels, positions = labels[positions >= 0], positions[positions >= 0]  # as NetworkX does
        if not np.array_equal(np.sort(positions), np.arange(len(graph))):
            raise nx.community.quality.NotAPartition(Backend._source(G) or graph, groups)
        return graph.modularity(labels[np.argsort(positions)], resolution)
