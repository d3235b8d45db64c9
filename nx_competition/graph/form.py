"""`CompetitionGraph`: the one form of a graph that every method works on."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import networkx as nx
import numpy as np
import scipy.sparse as sp

from . import foreign, rules
from .from_networkx import from_networkx


class CompetitionGraph:
    """A graph converted once, for any number of runs.

    Direction is ignored: opposite arcs and parallel edges add up, and a symmetric matrix is used
    as it is. Self-loops are dropped. A missing weight is 1 and a zero weight is no edge. It is a
    snapshot: later edits to `G` do not reach it.

    Parameters
    ----------
    G : graph
        A NetworkX, graph-tool or igraph graph, or a SciPy or NumPy adjacency matrix.
    weight : str or None, default="weight"
        The edge attribute that holds weights. None treats all edges alike.

    Attributes
    ----------
    nodes : sequence
        The nodes of `G`, in its order. Arrays refer to nodes by position in it.
    indptr, indices, weights : numpy.ndarray
        Symmetric CSR rows, sorted by neighbour: int32, int32 and float64. Do not change them.
    weighted : bool
        Whether any two weights differ.

    Raises
    ------
    ValueError
        If a weight is negative, NaN, infinite or not a number.
    """

    __networkx_backend__ = "competition"

    def __init__(self, G: Any, weight: Any = "weight") -> None:
        self._hold(_convert(G, weight), G, weight).snapshot()

    def _hold(self, rows: rules.Adjacency, source: Any = None, weight: Any = "weight") -> Self:
        self.nodes, self.indptr, self.indices, self._weights, self.weighted = rows
        self._borrowed = sp.issparse(source)
        # Kept so that a result can go back in the library's own type.
        is_foreign = any(foreign.is_graph_of(name, source) for name in ("graph_tool", "igraph"))
        self.source, self.weight = source if is_foreign else None, weight
        return self

    def snapshot(self) -> Self:
        """Copy any arrays that are still the user's, so that edits to them cannot reach us."""
        if self._borrowed:
            self.indptr, self.indices = self.indptr.copy(), self.indices.copy()
            self._weights = self._weights[: None if self.weighted else 1].copy()
            self._borrowed = False
        return self

    @property
    def weights(self) -> np.ndarray:
        if len(self._weights) != len(self.indices):  # a snapshot keeps one of many equal weights
            self._weights = np.full(len(self.indices), self._weights[0])
        return self._weights

    @classmethod
    def from_edges(cls, nodes: Sequence[Hashable], u: Any, v: Any, weights: Any = None) -> Self:
        """Build from edges ``(u[e], v[e])``, given as positions in `nodes`."""
        return cls.__new__(cls)._hold(rules.from_edges(nodes, u, v, weights))

    def __len__(self) -> int:
        return len(self.nodes)

    def __repr__(self) -> str:
        return f"<CompetitionGraph: {len(self):,} nodes, {self.number_of_edges():,} edges>"

    def number_of_edges(self) -> int:
        return len(self.indices) // 2

    def is_directed(self) -> bool:
        return False

    def is_multigraph(self) -> bool:
        return False

    @cached_property
    def index(self) -> dict[Hashable, int]:
        """Each node's position."""
        return dict(zip(self.nodes, range(len(self)), strict=True))

    def edge_arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return positions `u` < `v` and the weight of each edge, ordered by `u`, then `v`."""
        tails = np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.indptr))
        once = tails < self.indices
        return tails[once], self.indices[once], self.weights[once]

    def groups(self, labels: np.ndarray) -> list[set[Hashable]]:
        """Return the nodes of each label, from 0 to the highest."""
        members = [self.nodes[i] for i in np.argsort(labels, kind="stable").tolist()]
        bounds = [0, *np.cumsum(np.bincount(labels)).tolist()]
        return [set(members[start:stop]) for start, stop in pairwise(bounds)]

    def modularity(self, labels: np.ndarray, resolution: float = 1.0) -> float:
        """Return the modularity of a partition given as labels from 0; 0 if there is no edge."""
        u, v, weights = self.edge_arrays()
        if not len(weights):
            return 0.0
        weights = weights / weights.max()
        a, b, total = labels[u], labels[v], weights.sum()
        volumes = np.bincount(np.r_[a, b], np.r_[weights, weights]) / (2 * total)
        return float(weights[a == b].sum() / total - resolution * (volumes**2).sum())

    def to_scipy(self) -> sp.csr_array:
        """Return the adjacency matrix. It shares this graph's arrays."""
        return sp.csr_array((self.weights, self.indices, self.indptr), shape=(len(self),) * 2)

    def to_networkx(self, weight: str = "weight") -> nx.Graph:
        """Return a new ``networkx.Graph`` with these nodes and edges."""
        G, nodes = nx.Graph(), self.nodes
        G.add_nodes_from(nodes)
        edges = zip(*(column.tolist() for column in self.edge_arrays()), strict=True)
        G.add_weighted_edges_from(((nodes[u], nodes[v], w) for u, v, w in edges), weight)
        return G


def as_graph(G: Any, weight: Any = "weight") -> CompetitionGraph:
    """Apply the input rules at an entry point. The result may share a matrix's arrays."""
    if isinstance(G, CompetitionGraph) and weight not in (None, "weight", G.weight):
        raise ValueError(
            f"weight={weight!r} comes too late: this graph's weights were chosen when it was "
            "converted or read. Pass it to CompetitionGraph or read_graph instead."
        )
    if isinstance(G, CompetitionGraph) and (weight is not None or not G.weighted):
        return G
    return CompetitionGraph.__new__(CompetitionGraph)._hold(_convert(G, weight), G, weight)


def largest_first(labels: np.ndarray) -> np.ndarray:
    """Renumber non-negative labels from 0 by falling size, then by first member."""
    sizes = np.bincount(labels)
    first = np.zeros(len(sizes), np.intp)
    first[labels[::-1]] = np.arange(len(labels))[::-1]
    rank = np.empty(len(sizes), np.int64)
    rank[np.lexsort((first, -sizes))] = np.arange(len(sizes))
    return rank[labels]


def _convert(G: Any, weight: Any) -> rules.Adjacency:
    if isinstance(G, CompetitionGraph):
        weights = np.ones_like(G.weights) if weight is None else G.weights
        return rules.from_rows(G.nodes, G.indptr, G.indices, weights)
    if isinstance(G, nx.Graph):
        return from_networkx(G, weight)
    if sp.issparse(G) or isinstance(G, np.ndarray):
        return rules.from_matrix(G, weight)
    if foreign.is_graph_of("graph_tool", G):
        return foreign.from_graph_tool(G, weight)
    if foreign.is_graph_of("igraph", G):
        return foreign.from_igraph(G, weight)
    raise TypeError(
        f"Expected a graph, not {type(G).__name__}. Pass a NetworkX, graph-tool or igraph graph, "
        "or a SciPy or NumPy adjacency matrix; read_graph(path) reads a file."
    )
