"""The graphs that the page offers, each with a layout that never moves."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import networkx as nx
import numpy as np
from scipy.spatial import KDTree

from ..dynamics.starts import components
from ..graph import CompetitionGraph, as_graph

MOST_NODES, MOST_EDGES = 5_000, 20_000
MOST_COMPETITORS = 12  # as many as there are colour-blind-safe colours
WIDTH, HEIGHT, MARGIN = 9.0, 6.4, 0.5  # of the picture, in inches

KARATE, NOVEL, PLANTED, MOONS = "Karate club", "Les Misérables", "Girvan-Newman", "Two moons"


@dataclass(eq=False)
class Scene:
    """A graph, its nodes' places in inches, a good number of competitors, and any true groups."""

    graph: CompetitionGraph
    xy: np.ndarray
    competitors: int
    truth: np.ndarray | None = None
    named: bool = True  # whether node names mean anything to a reader

    def __post_init__(self) -> None:
        """Fit the layout to the picture, stretching it a little to fill the frame."""
        low, high = self.xy.min(axis=0), self.xy.max(axis=0)
        size = np.array([WIDTH, HEIGHT])
        scale = (size - 2 * MARGIN) / np.maximum(high - low, 1e-9)
        self.xy = (self.xy - (low + high) / 2) * np.minimum(scale, 1.5 * scale.min()) + size / 2

    @cached_property
    def radius(self) -> float:
        """The largest radius at which few nodes overlap."""
        gaps = KDTree(self.xy).query(self.xy, 2)[0][:, 1]
        return float(np.clip(0.37 * np.median(gaps), 0.03 + 0.45 / len(gaps) ** 0.5 / 2, 0.19))

    @cached_property
    def segments(self) -> np.ndarray:
        """Both ends of every edge, (edges x 2 x 2)."""
        u, v, _ = self.graph.edge_arrays()
        return np.stack([self.xy[u], self.xy[v]], axis=1)

    def nearest_edge(self, point: np.ndarray) -> int:
        start, span = self.segments[:, 0], self.segments[:, 1] - self.segments[:, 0]
        along = ((point - start) * span).sum(axis=1) / np.maximum((span**2).sum(axis=1), 1e-12)
        closest = start + along.clip(0, 1)[:, None] * span
        return int(np.linalg.norm(closest - point, axis=1).argmin())


_offered: dict[str, Scene] = {}


def offer(G: Any, name: str) -> None:
    """Put the user's graph first on the page's list, or say why it cannot be drawn."""
    graph = as_graph(G)
    if len(graph) > MOST_NODES or graph.number_of_edges() > MOST_EDGES:
        raise ValueError(
            f"{name} has {len(graph):,} nodes and {graph.number_of_edges():,} edges, and the page "
            f"draws at most {MOST_NODES:,} and {MOST_EDGES:,}. Serve a part of it, such as one "
            "community, or find its communities with: nx-competition detect GRAPH"
        )
    if not graph.number_of_edges():
        raise ValueError(f"{name} has no edges, so there is nothing to compete for.")
    from ..plotting.layout import community_layout

    # Any quick partition will do to lay the graph out, and the page then opens without compiling.
    groups = nx.community.louvain_communities(graph.to_networkx(), weight=None, seed=0)
    labels = np.empty(len(graph), int)
    for label, group in enumerate(groups):
        labels[[graph.index[node] for node in group]] = label
    small = len(graph) <= 100 and not components(graph).any()
    xy = _spaced_layout(graph) if small else community_layout(graph, labels)
    count = sum(len(group) > max(1, len(graph) / 50) for group in groups)
    _offered.clear()
    name = f"{name} (yours)" if name in names() else name
    _offered[name] = Scene(graph, xy, min(max(count, 2), MOST_COMPETITORS))


def names() -> list[str]:
    return [*_offered, KARATE, NOVEL, PLANTED, MOONS]


def scene(name: str, mixing: float = 0.3) -> Scene:
    """Return one of `names`. `mixing` is the share of Girvan-Newman edges between groups."""
    return _offered.get(name) or _built_in(name, mixing if name == PLANTED else 0.0)


@lru_cache(maxsize=32)
def _built_in(name: str, mixing: float) -> Scene:
    if name == KARATE:
        G = nx.karate_club_graph()
        graph = CompetitionGraph(G, weight=None)  # as in both papers
        clubs = np.array([club == "Officer" for _, club in G.nodes(data="club")], int)
        return Scene(graph, _spaced_layout(graph), 2, clubs)
    if name == NOVEL:
        graph = CompetitionGraph(nx.les_miserables_graph())
        return Scene(graph, _spaced_layout(graph), 6)
    if name == PLANTED:
        from ..plotting.layout import community_layout

        G = nx.planted_partition_graph(4, 32, 16 * (1 - mixing) / 31, 16 * mixing / 96, seed=0)
        groups = np.arange(128) // 32
        disc = community_layout(CompetitionGraph(nx.empty_graph(32)), np.zeros(32, int))
        corners = np.array([(-1, 1), (1, 1), (-1, -1), (1, -1)]) * (5.2, 4.4)
        xy = np.tile(disc, (4, 1)) + corners[groups]
        return Scene(CompetitionGraph(G), xy, 4, groups, named=False)
    from sklearn.datasets import make_moons
    from sklearn.neighbors import kneighbors_graph

    points, moons = make_moons(200, noise=0.09, random_state=0)
    graph = CompetitionGraph(CompetitionGraph(kneighbors_graph(points, 7)), weight=None)
    # Too many competitors, to be merged afterwards: the second paper's recipe for such shapes.
    return Scene(graph, points, 6, moons, named=False)


def _spaced_layout(graph: CompetitionGraph) -> np.ndarray:
    """Kamada and Kawai's layout, turned to lie flat, with crowded nodes eased apart."""
    places = nx.kamada_kawai_layout(graph.to_networkx(), weight=None)
    xy = np.array([places[node] for node in graph.nodes])
    xy = xy @ np.linalg.svd(xy, full_matrices=False)[2].T
    room = 1.75 / len(xy) ** 0.5
    for _ in range(100):
        offsets = xy[:, None] - xy
        gaps = np.linalg.norm(offsets, axis=2, keepdims=True) + 1e-9
        xy += 0.3 * (offsets / gaps * np.maximum(room - gaps, 0)).sum(axis=1)
    return xy
