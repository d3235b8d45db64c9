"""`Result`: the communities of a graph, with all that is known about them."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import scipy.sparse as sp

from ..graph import CompetitionGraph, EdgeMap, foreign, largest_first
from ..search.groups import interior, quotient
from ..search.network import Network
from ..search.pairs import labels_after, merges
from ..search.prepare import prepare
from . import report, shares
from .checks import check_k
from .known import reached
from .levels import other_levels
from .plan import NONE, Known
from .run import Outcome
from .verdict import Evidence, judge

if TYPE_CHECKING:
    import pandas as pd


class NoStructureWarning(UserWarning):
    """The communities found are no better than those of a random graph."""


class Result:
    """The communities that `compete` found. Most attributes are worked out on first use.

    Attributes
    ----------
    graph : CompetitionGraph
        The graph as it was at the time of the run.
    labels : numpy.ndarray of shape (nodes,)
        Each node's community, in the order of `nodes`. Label i is ``communities[i]``.
    stability : numpy.ndarray of shape (nodes,) or None
        With `runs` above 1: the mean Jaccard index between a node's community and its community
        in each run. 1 means that it always had the same companions.
    seed : int or None
        A seed that repeats the run.
    options : dict
        The other options of the run, as plain values.
    """

    def __init__(
        self,
        graph: CompetitionGraph,
        outcome: Outcome,
        *,
        known: Known | None = None,
        stability: np.ndarray | None = None,
        seed: int | None = None,
        options: dict[str, Any] | None = None,
    ) -> None:
        self.graph, self.stability = graph, stability
        self.seed, self.options = seed, options or {}
        self.labels = largest_first(outcome.labels)
        self._known, self._heed, self._evidence = known, outcome.heed, outcome.evidence
        self._count = int(self.labels.max(initial=-1)) + 1

    def __repr__(self) -> str:
        sizes = np.bincount(self.labels)
        listed = ", ".join(f"{size:,}" for size in sizes[:8]) + (", ..." if len(sizes) > 8 else "")
        noun = "community" if self._count == 1 else "communities"
        weights = f", weights {self.weights_used}" if self._heed < 1 else ""
        return (
            f"<Result: {self._count:,} {noun} in {len(self.labels):,} nodes, sizes [{listed}], "
            f"modularity {self.modularity:.3f}, evidence {self.evidence!r}{weights}>"
        )

    @cached_property
    def evidence(self) -> Evidence:
        """Whether these communities explain the graph better than chance does.

        "supported" if they do, "weak" if they nearly do, and "none" if a random graph has groups
        that fit as well.
        """
        return self._evidence or judge(self.graph, self.labels)

    @property
    def weights_used(self) -> Literal["as given", "logarithmic", "discounted", "left out"] | None:
        """How the weights counted, or None if they are all equal.

        They are "discounted" by half, or "left out", where that gives more evidence.
        """
        if not self.graph.weighted:
            return None
        if self._heed < 1:
            return "discounted" if self._heed else "left out"
        return "logarithmic" if self.options.get("log_weights", True) else "as given"

    @cached_property
    def levels(self) -> list["Result"]:
        """The scales at which the graph has structure: nested Results, coarsest first.

        There are at most six, and this Result is one of them. With known labels or size limits it
        is the only one, since others would break them.
        """
        if self._known is not None or self.options.keys() & {"min_size", "max_size"}:
            return [self]
        coarser, finer = other_levels(self._network(), self.labels)
        levels = [*map(self._level, coarser[::-1]), self, *map(self._level, finer)]
        for level in levels:
            level.levels = levels
        return levels

    def _level(self, labels: np.ndarray) -> "Result":
        return Result(self.graph, Outcome(labels, self._heed), seed=self.seed, options=self.options)

    @property
    def nodes(self) -> Sequence[Hashable]:
        """The nodes, in the graph's order: the order of every array here."""
        return self.graph.nodes

    @cached_property
    def communities(self) -> list[set[Hashable]]:
        """The nodes of each community, largest first."""
        return self.graph.groups(self.labels)

    @cached_property
    def modularity(self) -> float:
        """NetworkX's modularity of `communities` on the graph as given, or a signed graph's own."""
        return self.graph.modularity(self.labels)

    @cached_property
    def membership(self) -> sp.csr_array:
        """Sparse (nodes x communities): the chance that a node belongs to each. Rows sum to 1."""
        certain = None if self._known is None else self._known.classes != NONE
        return shares.membership(self._network(), self.labels, certain)

    @cached_property
    def confidence(self) -> np.ndarray:
        """Each node's `membership` of its own community."""
        return np.maximum.reduceat(self.membership.data, self.membership.indptr[:-1])

    @cached_property
    def edge_labels(self) -> np.ndarray:
        """`edge_owners` as an array, in the order of ``graph.edge_arrays()``."""
        return shares.edge_owners(*self.graph.edge_arrays(), self.labels)

    @cached_property
    def edge_owners(self) -> EdgeMap:
        """Maps ``(u, v)`` to the community that owns the edge, which is that of one end."""
        return EdgeMap(self.graph, self.edge_labels)

    @cached_property
    def known_labels(self) -> dict[int, Hashable | None] | None:
        """With `known`: each community's label, or None if it has no known node."""
        if self._known is None:
            return None
        names, classes = self._known
        owner = np.full(self._count, NONE)
        owner[self.labels[classes != NONE]] = classes[classes != NONE]
        return {i: None if c == NONE else names[c] for i, c in enumerate(owner.tolist())}

    def overlapping(self, threshold: float = 0.25) -> list[set[Hashable]]:
        """Return `communities`, each with the outside nodes that also belong to it.

        A node also belongs to a community that owns `threshold` or more of its edge weight, or in
        which its `membership` is that high.
        """
        if not 0 < threshold <= 1:
            raise ValueError(f"threshold={threshold!r} must be a share above 0, up to 1. Try 0.25.")
        cover = [set(community) for community in self.communities]
        owned = shares.edge_shares(*self.graph.edge_arrays(), self.edge_labels, len(self.labels))
        for matrix in owned, self.membership:
            rows, columns = (matrix >= threshold - 1e-12).nonzero()
            outside = columns != self.labels[rows]
            for i, c in zip(rows[outside].tolist(), columns[outside].tolist(), strict=True):
                cover[c].add(self.nodes[i])
        return cover

    def cut(self, k: int) -> list[set[Hashable]]:
        """Return `k` communities, largest first, from the merge hierarchy and with no new run.

        Cuts are nested, and one of them is `communities`. Borders are not settled again, so a run
        with `k` given may do better.
        """
        n = len(self.labels)
        k = check_k(k, n)
        if k <= self._count:
            labels = labels_after(self._merges_above[: self._count - k], self._count)[self.labels]
        else:
            labels = labels_after(self._merges_below[: n - k], n)
        return self.graph.groups(largest_first(labels))

    def to_frame(self) -> "pd.DataFrame":
        """Return a row for each node: community and confidence, and stability and label if any."""
        import pandas as pd

        index = pd.Index(self.nodes, name="node", tupleize_cols=False, dtype=self._node_dtype())
        frame = pd.DataFrame({"community": self.labels, "confidence": self.confidence}, index)
        if self.stability is not None:
            frame["stability"] = self.stability
        if self._known is not None and self.known_labels is not None:
            pairs = zip(self.labels.tolist(), reached(self._network(), self._known), strict=True)
            names = [self.known_labels[c] if near else None for c, near in pairs]
            frame["label"] = pd.Series(names, index, dtype=object)
        return frame

    def summary(self) -> "pd.DataFrame":
        """Return a row for each community, to write up.

        The columns are size, weight_inside, conductance (the weight that leaves, over the smaller
        side's total degree), best_connected (its five strongest nodes) and isolate (whether it is
        one node without edges). They ignore direction and count only positive weights; a signed
        graph adds negative_inside, and `known` adds label.
        """
        return report.summarize(self)

    def annotate(self, G: Any) -> None:
        """Set the attributes community and confidence on the nodes of the NetworkX graph `G`."""
        report.annotate(self, G)

    def to_graph_tool(self) -> Any:
        """For a graph-tool graph: return `labels` as a vertex property map."""
        return foreign.to_vertex_property(self.graph.source, self.labels)

    def to_igraph(self) -> Any:
        """For an igraph graph: return `labels` as a ``VertexClustering``."""
        return foreign.to_vertex_clustering(self.graph.source, self.labels, self.graph.weight)

    def _node_dtype(self) -> Any:
        return None if len(set(map(type, self.nodes))) == 1 else object  # or 1 would become 1.0

    def _network(self) -> Network:
        return prepare(self.graph, heed=self._heed)

    def _labels(self) -> np.ndarray:
        return self.labels.astype(np.uint32)

    @cached_property
    def _merges_above(self) -> np.ndarray:
        return merges(quotient(self._network(), self._labels(), self._count), 1).pairs

    @cached_property
    def _merges_below(self) -> np.ndarray:
        inner = interior(self._network(), self._labels())
        return merges(inner, self._count, self._labels()).pairs
