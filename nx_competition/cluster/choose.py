"""From the graph of neighbours to clusters, with their number given or not."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np
import scipy.sparse as sp
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import squareform

from .metric import ClusterMetric
from .neighbors import Neighbors, listed
from .scores import cut_share, even_graph, merit, normalized_cut
from .spaces import Space, Table
from .valleys import Valleys

# Searches a graph, and returns a function from a number of communities to their labels.
Searcher: TypeAlias = Callable[[sp.csr_array], Callable[[int | None], np.ndarray]]

FLAT = 3  # Rows that spread in fewer directions form curves and sheets, which only valleys part.
DEEP = 0.02  # A lower pass is a valley that no mixture may overrule.
CHANCE = 0.75  # Clusters must cut under this share of the weight that evenly spread rows would.
SAMPLE = 3000  # Clusters are counted, and a metric is learned, on at most this many rows.
COUNTS = *range(2, 13), 14, 16, 18, 20, 23, 26, 30, 35, 40, 50


class Clusters(NamedTuple):
    labels: np.ndarray
    metric: ClusterMetric | None = None


class Chooser:
    """Chooses between the clusters that valleys give and those that a competition does."""

    def __init__(
        self,
        space: Space,
        neighbors: Neighbors,
        graph: sp.csr_array,
        valleys: Valleys,
        search: Searcher,
        learn_metric: bool,
        rng: np.random.Generator,
    ) -> None:
        self.space, self.graph, self.valleys = space, graph, valleys
        self.search, self.rng = search, rng
        self.size = neighbors.indices.shape[1]
        self.dimension = neighbors.dimension()
        self.flat = self.dimension < FLAT
        self.sample = np.sort(rng.permutation(graph.shape[0])[:SAMPLE])
        euclidean = isinstance(space, Table) and space.euclidean
        self.table = space if learn_metric and euclidean and not self.flat else None

    def given(self, k: int) -> Clusters:
        """Return `k` clusters."""
        valleys = self.valleys
        pieces = int(np.count_nonzero(valleys.passes == 0)) + 1
        if 1 < k < pieces and (joined := self.join_nearest(pieces, k)) is not None:
            return Clusters(joined)
        labels = self.search(self.graph)(k)
        if k <= len(valleys.passes) + 1 and (self.flat or self.is_deep(k)):
            return Clusters(
                min(valleys.cut(k), labels, key=lambda y: normalized_cut(self.graph, y))
            )
        refined = self.refine(labels[self.sample])
        return refined if refined and len(np.unique(refined.labels)) == k else Clusters(labels)

    def found(self) -> Clusters:
        """Return the clusters between valleys, or more if those have parts that chance would not."""
        count = self.valleys.count()
        coarse = self.valleys.cut(count)
        counts = [k for k in COUNTS if count < k <= len(self.sample) / 8]
        if not counts or self.only_valleys_count(count):
            return Clusters(coarse)
        distances = self.space.distances(self.sample)
        if distances is None:
            return Clusters(coarse if count > 1 else self.search(self.graph)(None))
        graph = self.graph
        if len(self.sample) < graph.shape[0]:
            graph = listed(distances, self.size + 1).without_themselves().adaptive_graph()
        divide = cache(self.search(graph))

        even = even_graph(distances, coarse[self.sample], self.size, self.rng)
        divide_even = self.search(even)
        slack = 1 / len(distances)  # This is about one row's edges, which luck could add or spare.
        if not any(
            cut_share(graph, divide(k)) + slack < CHANCE * (cut_share(even, divide_even(k)) - slack)
            for k in counts[:4] + counts[8::4]
        ):
            return Clusters(coarse)

        best, best_count = coarse[self.sample], count
        most = merit(graph, distances, best)
        for k in counts:
            metric = self.learn(divide(k), rounds=1)
            labels = divide(k) if metric is None else metric.labels_
            if (score := merit(graph, distances, labels)) > most:
                best, best_count, most = labels, k, score
            elif k > 2 * best_count + 4:
                break
        if best_count == count:
            return Clusters(coarse)
        whole = graph is self.graph
        return self.refine(best) or (Clusters(best) if whole else self.given(best_count))

    def is_deep(self, count: int) -> bool:
        """Say whether deep valleys part just `count` clusters."""
        return 1 < count == self.valleys.count() and self.valleys.passes[count - 2] < DEEP

    def only_valleys_count(self, count: int) -> bool:
        """Say whether the clusters between valleys are flat, or too curved for a mixture to keep."""
        if count == 1:
            return self.dimension < FLAT - 0.5
        if self.flat or not self.is_deep(count):
            return self.flat
        labels = np.unique(self.valleys.cut(count)[self.sample], return_inverse=True)[1]
        metric = self.learn(labels)
        return metric is not None and np.mean(metric.labels_ != labels) > DEEP

    def learn(self, labels: np.ndarray, **settings: int) -> ClusterMetric | None:
        """Fit a mixture to the sample from its `labels`, if a metric may be learned."""
        if not isinstance(self.table, Table):
            return None
        return ClusterMetric(self.table.steps, **settings).fit(self.table.rows[self.sample], labels)

    def refine(self, labels: np.ndarray) -> Clusters | None:
        """Return all rows' clusters in the mixture that grows from the sample's `labels`."""
        metric = self.learn(labels)
        if metric is None or not isinstance(self.table, Table):
            return None
        return Clusters(metric.likeliest(self.table.rows), metric)

    def join_nearest(self, count: int, k: int) -> np.ndarray | None:
        """Join `count` pieces that no edge links into `k`, by their best-connected rows."""
        pieces = self.valleys.cut(count)
        order = np.argsort(self.graph.sum(axis=1), kind="stable")
        central = np.empty(count, np.intp)
        central[pieces[order]] = order
        distances = self.space.distances(central) if count <= SAMPLE else None
        if distances is None:
            return None
        return cut_tree(linkage(squareform(distances, checks=False), "average"), k)[pieces, 0]
