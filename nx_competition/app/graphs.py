"""The graphs that the page shows, each with a layout that never moves."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import networkx as nx
import numpy as np
from scipy.spatial import KDTree

from ..dynamics.starts import components
from ..graph import CompetitionGraph, as_graph, as_simple_graph
from ..models.truth import TrueGroups, true_groups
from ..plotting.layout import community_layout

MOST_NODES = 5_000
MOST_EDGES = 20_000
MOST_COMPETITORS = 12  # There are this many colour-blind-safe colours.
WIDTH, HEIGHT, MARGIN = 9.0, 6.4, 0.5  # of the picture, in inches

BUILT_IN = {
    "karate": "Karate club",
    "miserables": "Les Misérables",
    "girvan-newman": "Girvan-Newman",
    "moons": "Two moons",
}


@dataclass(eq=False)
class PlacedGraph:
    """A graph, its nodes' places in inches, a good number of competitors, and any true groups."""

    given: CompetitionGraph
    xy: np.ndarray
    competitors: int
    truth: TrueGroups | None = None
    named: bool = True  # whether node names mean anything to a reader

    def __post_init__(self) -> None:
        """Fit the layout to the picture, stretching it a little to fill the frame."""
        low = self.xy.min(axis=0)
        high = self.xy.max(axis=0)
        size = np.array([WIDTH, HEIGHT])
        scale = (size - 2 * MARGIN) / np.maximum(high - low, 1e-9)
        scale = np.minimum(scale, 1.5 * scale.min())
        self.xy = (self.xy - (low + high) / 2) * scale + size / 2

    @cached_property
    def graph(self) -> CompetitionGraph:
        """The graph as the papers' systems see it, without direction or loops."""
        return as_simple_graph(self.given)

    @cached_property
    def names(self) -> list[str]:
        return [str(node) for node in self.graph.nodes]

    @cached_property
    def radius(self) -> float:
        """The largest radius at which few nodes overlap."""
        gaps = KDTree(self.xy).query(self.xy, 2)[0][:, 1]
        smallest = 0.03 + 0.225 / len(gaps) ** 0.5
        return float(np.clip(0.37 * np.median(gaps), smallest, 0.19))

    @cached_property
    def ends(self) -> np.ndarray:
        """The two nodes of every edge, (edges x 2)."""
        return np.column_stack(self.graph.edge_arrays()[:2])

    @cached_property
    def segments(self) -> np.ndarray:
        """The places of both ends of every edge, (edges x 2 x 2)."""
        return self.xy[self.ends]

    def edges_at(self, node: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the neighbours of `node`, and the weights of its edges to them."""
        row = slice(*self.graph.indptr[node : node + 2])
        return self.graph.indices[row], self.graph.weights[row]

    def nearest_edge(self, point: np.ndarray) -> int:
        start = self.segments[:, 0]
        span = self.segments[:, 1] - start
        along = ((point - start) * span).sum(axis=1) / np.maximum((span**2).sum(axis=1), 1e-12)
        closest = start + along.clip(0, 1)[:, None] * span
        return int(np.linalg.norm(closest - point, axis=1).argmin())


def place(G: Any, name: str, truth: Any = None) -> PlacedGraph:
    """Lay out a user's graph, or say why the page cannot show it."""
    given = as_graph(G).snapshot()
    graph = as_simple_graph(given)
    if len(graph) > MOST_NODES or graph.number_of_edges() > MOST_EDGES:
        raise ValueError(
            f"{name} has {len(graph):,} nodes and {graph.number_of_edges():,} edges, and the page "
            f"draws at most {MOST_NODES:,} and {MOST_EDGES:,}. Serve a part of it, such as one "
            "community, or find its communities with: nx-competition detect GRAPH"
        )
    if not graph.number_of_edges():
        raise ValueError(f"{name} has no edges, so there is nothing to compete for.")
    truth = true_groups(graph, truth)

    # Any quick partition will do to lay the graph out, and the page then opens without compiling.
    groups = nx.community.louvain_communities(graph.to_networkx(), weight=None, seed=0)
    labels = np.empty(len(graph), int)
    for label, group in enumerate(groups):
        labels[[graph.index[node] for node in group]] = label
    small_and_connected = len(graph) <= 100 and not components(graph).any()
    xy = _spaced_layout(graph) if small_and_connected else community_layout(graph, labels)
    sizeable = sum(len(group) > max(1, len(graph) / 50) for group in groups)
    competitors = sizeable if truth is None else len(truth.names)
    return PlacedGraph(given, xy, min(max(competitors, 2), MOST_COMPETITORS), truth)


@lru_cache(maxsize=32)
def built_in(key: str, mixing: float = 0.3) -> PlacedGraph:
    """Return one of `BUILT_IN`. `mixing` is the share of Girvan-Newman edges between groups."""
    if key == "karate":
        graph = CompetitionGraph(nx.karate_club_graph(), weight=None)  # as in both papers
        return PlacedGraph(graph, _spaced_layout(graph), 2, true_groups(graph, "club"))
    if key == "miserables":
        graph = CompetitionGraph(nx.les_miserables_graph())
        return PlacedGraph(graph, _spaced_layout(graph), 6)
    return _girvan_newman(mixing) if key == "girvan-newman" else _two_moons()


def _girvan_newman(mixing: float) -> PlacedGraph:
    G = nx.planted_partition_graph(4, 32, 16 * (1 - mixing) / 31, 16 * mixing / 96, seed=0)
    groups = np.arange(128) // 32
    disc = community_layout(CompetitionGraph(nx.empty_graph(32)), np.zeros(32, int))
    corners = np.array([(-1, 1), (1, 1), (-1, -1), (1, -1)]) * (5.2, 4.4)
    xy = np.tile(disc, (4, 1)) + corners[groups]
    truth = TrueGroups(groups, ["top left", "top right", "bottom left", "bottom right"])
    return PlacedGraph(CompetitionGraph(G), xy, 4, truth, named=False)


def _two_moons() -> PlacedGraph:
    from sklearn.datasets import make_moons
    from sklearn.neighbors import kneighbors_graph

    points, moons = make_moons(200, noise=0.09, random_state=0)
    graph = CompetitionGraph(CompetitionGraph(kneighbors_graph(points, 7)), weight=None)
    truth = TrueGroups(moons, ["upper moon", "lower moon"])
    # The second paper's recipe for such shapes is to start too many competitors, and then merge.
    return PlacedGraph(graph, points, 6, truth, named=False)


def _spaced_layout(graph: CompetitionGraph) -> np.ndarray:
    """Return Kamada and Kawai's layout, turned to lie flat, with crowded nodes eased apart."""
    places = nx.kamada_kawai_layout(graph.to_networkx(), weight=None)
    xy = np.array([places[node] for node in graph.nodes])
    xy = xy @ np.linalg.svd(xy, full_matrices=False)[2].T
    room = 1.75 / len(xy) ** 0.5
    for _ in range(100):
        offsets = xy[:, None] - xy
        gaps = np.linalg.norm(offsets, axis=2, keepdims=True) + 1e-9
        xy += 0.3 * (offsets / gaps * np.maximum(room - gaps, 0)).sum(axis=1)
    return xy
