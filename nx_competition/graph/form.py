"""`CompetitionGraph`: the one form of a graph that every method works on."""

from collections.abc import Hashable, Sequence
from copy import copy
from functools import cached_property
from itertools import compress, pairwise
from typing import Any, Self

import networkx as nx
import numpy as np
import scipy.sparse as sp

from . import convert, rules


class CompetitionGraph:
    """A graph converted once, for any number of runs.

    Parallel edges add up. A missing weight is 1, a zero weight is no edge, and a negative weight
    pushes its ends apart. The edges are a snapshot: later edits to `G` do not reach them.

    Parameters
    ----------
    G : graph
        A NetworkX, graph-tool or igraph graph, or a SciPy, NumPy or pandas matrix.
    weight : str or None, default="weight"
        The edge attribute that holds weights. None treats all edges alike.
    directed : bool or None, default=None
        None follows the graph's own type, and takes a matrix as undirected. Without direction,
        opposite arcs add up, but a symmetric matrix is used as it is.
    bipartite : iterable of nodes, bool or None, default=None
        The nodes of one side of a two-mode graph. True takes a matrix's rows as one side and its
        columns, numbered after them, as the other. None does so for a rectangular matrix.

    Attributes
    ----------
    nodes : sequence
        The nodes of `G`, in its order. Arrays refer to nodes by position in it.
    indptr, indices, weights : numpy.ndarray
        Symmetric CSR rows without loops, sorted by neighbour: int32, int32 and float64. Opposite
        arcs are added up in them. Do not change them.
    weighted, signed : bool
        Whether any two weights differ, and whether any is negative.
    loops : numpy.ndarray or None
        The weight of each node's self-loop, if there are any.
    arcs : scipy.sparse.csr_array or None
        For a directed graph, the weights from rows to columns, without loops.
    side : numpy.ndarray or None
        For a two-mode graph, True for the nodes of the first side.
    source : graph or None
        `G` itself, unless it is a matrix.

    Raises
    ------
    ValueError
        If a weight is NaN, infinite or not a number, or if `weight` names no attribute.
    """

    __networkx_backend__ = "competition"

    def __init__(
        self, G: Any, weight: Any = "weight", *, directed: bool | None = None, bipartite: Any = None
    ) -> None:
        graph = as_graph(G, weight, directed, bipartite).snapshot()
        vars(self).update(vars(graph))

    def _hold(self, rows: rules.Adjacency, source: Any = None, weight: Any = "weight") -> Self:
        self.nodes, self.indptr, self.indices, self._weights = rows[:4]
        self.weighted, self.signed, self.loops, self.arcs, self.side = rows[4:]
        self._borrowed = sp.issparse(source)
        self.source = source if hasattr(source, "is_directed") else None
        self.weight = weight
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

    @property
    def first_weight(self) -> float:
        """The weight of the first edge, or 1. Unless `weighted`, it is that of every edge."""
        return float(self._weights[0]) if len(self._weights) else 1.0

    @classmethod
    def from_edges(
        cls,
        nodes: Sequence[Hashable],
        u: Any,
        v: Any,
        weights: Any = None,
        *,
        directed: bool = False,
        side: Any = None,
    ) -> Self:
        """Build from edges ``(u[e], v[e])``, given as positions in `nodes`.

        `side` makes the graph two-mode. It holds True for each node of the first side.
        """
        rows = rules.from_edges(nodes, u, v, weights, directed)
        if side is not None:
            rows = convert.check_sides(rows._replace(side=np.asarray(side, bool)))
        return cls.holding(rows)

    @classmethod
    def holding(cls, rows: rules.Adjacency, source: Any = None, weight: Any = "weight") -> Self:
        """Wrap rows that have passed the input rules."""
        return cls.__new__(cls)._hold(rows, source, weight)

    def __len__(self) -> int:
        return len(self.nodes)

    def __repr__(self) -> str:
        size = f"{len(self):,} nodes", f"{self.number_of_edges():,} edges"
        return f"<CompetitionGraph: {', '.join([*size, *self.kinds])}>"

    @property
    def kinds(self) -> list[str]:
        """Those of "directed", "two-mode" and "signed" that the graph is."""
        holds = self.is_directed(), self.side is not None, self.signed
        return list(compress(("directed", "two-mode", "signed"), holds))

    def number_of_edges(self) -> int:
        """Return the number of pairs of nodes that are linked, in either direction."""
        return len(self.indices) // 2

    def is_directed(self) -> bool:
        return self.arcs is not None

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

    def given_edges(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return `edge_arrays`, but with each arc in its own direction, and then the loops."""
        if self.arcs is None:
            u, v, weights = self.edge_arrays()
        else:
            arcs = self.arcs.tocoo()
            u, v, weights = arcs.row, arcs.col, arcs.data
        if self.loops is None:
            return u, v, weights
        looped = self.loops.nonzero()[0]
        return np.r_[u, looped], np.r_[v, looped], np.r_[weights, self.loops[looped]]

    def groups(self, labels: np.ndarray) -> list[set[Hashable]]:
        """Return the nodes of each label, from 0 to the highest."""
        members = [self.nodes[i] for i in np.argsort(labels, kind="stable").tolist()]
        bounds = [0, *np.cumsum(np.bincount(labels)).tolist()]
        return [set(members[start:stop]) for start, stop in pairwise(bounds)]

    def modularity(self, labels: np.ndarray, resolution: float = 1.0) -> float:
        """Return NetworkX's modularity of labels from 0, or 0 if there is no edge.

        On a signed graph it is that of Gómez, Jensen and Arenas (2009): the positive edges'
        modularity less the negative edges', each in proportion to its weight.
        """
        u, v, weights = self.given_edges()
        if not len(weights):
            return 0.0
        weights = weights / abs(weights).max()
        tails, heads, count = labels[u], labels[v], int(labels.max()) + 1
        surplus = weights[tails == heads].sum()
        for layer in weights.clip(min=0), weights.clip(max=0):
            leaving = np.bincount(tails, layer, count)
            arriving = np.bincount(heads, layer, count)
            if not self.is_directed():
                leaving = arriving = (leaving + arriving) / 2
            surplus -= resolution * (leaving @ arriving) / (layer.sum() or 1)
        return float(surplus / abs(weights).sum())

    def to_scipy(self) -> sp.csr_array:
        """Return the symmetric adjacency matrix, without loops. It shares this graph's arrays."""
        return sp.csr_array((self.weights, self.indices, self.indptr), shape=(len(self),) * 2)

    def to_networkx(self, weight: str = "weight") -> nx.Graph:
        """Return a new ``networkx.Graph`` or ``DiGraph`` with these nodes, edges and loops."""
        G = nx.DiGraph() if self.is_directed() else nx.Graph()
        nodes = self.nodes
        G.add_nodes_from(nodes)
        if self.side is not None:
            for node, first in zip(nodes, self.side.tolist(), strict=True):
                G.nodes[node]["bipartite"] = int(not first)
        edges = zip(*(column.tolist() for column in self.given_edges()), strict=True)
        G.add_weighted_edges_from(((nodes[u], nodes[v], w) for u, v, w in edges), weight)
        return G


def as_graph(
    G: Any, weight: Any = "weight", directed: bool | None = None, bipartite: Any = None
) -> CompetitionGraph:
    """Apply the input rules at an entry point. The result may share a matrix's arrays."""
    if not isinstance(G, CompetitionGraph):
        rows = convert.convert(G, weight, directed, bipartite)
        return CompetitionGraph.holding(rows, G, weight)
    if weight not in (None, "weight", G.weight):
        raise ValueError(
            f"weight={weight!r} comes too late: this graph's weights were chosen when it was "
            "converted or read. Pass it to CompetitionGraph or read_graph instead."
        )
    directed = convert.keeps_direction(G, directed)
    same_weights = weight is not None or not (G.weighted or G.signed)
    if same_weights and directed == G.is_directed() and bipartite is None:
        return G
    u, v, weights = G.given_edges()
    rows = rules.from_edges(G.nodes, u, v, weights if same_weights else None, directed)
    rows = convert.with_side(rows._replace(side=G.side), bipartite)
    return copy(G)._hold(rows, G.source, G.weight if same_weights else None)


def as_simple_graph(G: Any, weight: Any = "weight") -> CompetitionGraph:
    """Apply the input rules for the papers' systems, which know no direction, loops or signs."""
    graph = as_graph(G, weight)
    if graph.signed:
        position = int(graph.weights.argmin())
        u, v = rules.row_ends(graph.nodes, graph.indptr, graph.indices)(position)
        raise ValueError(
            f"Edge ({u!r}, {v!r}) has weight {graph.weights[position]:g}, but the papers' "
            "particles choose edges in proportion to weight. Remove the negative edges, or use "
            "compete(G) with its defaults, in which they push their ends apart."
        )
    if graph.is_directed() or graph.loops is not None:
        graph = copy(graph)
        graph.arcs = graph.loops = None
    return graph


def largest_first(labels: np.ndarray) -> np.ndarray:
    """Renumber non-negative labels from 0 by falling size, then by first member."""
    sizes = np.bincount(labels)
    first = np.zeros(len(sizes), np.intp)
    first[labels[::-1]] = np.arange(len(labels))[::-1]
    rank = np.empty(len(sizes), np.int64)
    rank[np.lexsort((first, -sizes))] = np.arange(len(sizes))
    return rank[labels]
