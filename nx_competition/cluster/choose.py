"""From the graph of neighbours to clusters, with their number given or not."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np
import scipy.sparse as sp
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import squareform

from .index import nearest
from .metric import ClusterMetric
from .neighbors import Neighbors, listed
from .scores import even_cloud, leak, merit, normalized_cut
from .spaces import Space, Table
from .topics import refine_topics
from .valleys import SHALLOWEST, Valleys

Divider: TypeAlias = Callable[[int | None], np.ndarray]  # It gives labels for a number of groups.
Searcher: TypeAlias = Callable[[sp.csr_array], Divider]

FLAT = 3  # Rows that spread in fewer directions form curves and sheets, which only valleys part.
DEEP = 0.02  # A lower pass is a valley that no mixture may overrule.
CURVED = 0.1  # If a mixture moves this share of the rows across deep valleys, clusters are curved.
CHANCE = 0.9  # Clusters must cut under this share of the weight that evenly spread rows would.
SAMPLE = 3000  # Clusters are counted, and a metric is learned, on at most this many rows.
MOST_CONTESTS = 4  # The rows compete at most this many times.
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
        self.divider = cache(lambda: cache(search(graph)))  # The graph is searched at most once.
        self.size = neighbors.indices.shape[1]
        self.dimension = neighbors.dimension()
        self.flat = self.dimension < FLAT
        self.sample = np.sort(rng.permutation(graph.shape[0])[:SAMPLE])
        self.table, self.words = None, None
        if learn_metric and isinstance(space, Table) and space.euclidean:
            if not space.sparse:
                self.table = space
            elif space.rows.min() >= 0 < space.rows.max():
                self.words = sp.csr_array(space.rows)

    def choose(self, k: int | None) -> Clusters:
        """Return `k` clusters, or as many as there are."""
        clusters = self.given(k) if k else self.found()
        if self.words is None:
            return clusters
        return Clusters(refine_topics(self.words, clusters.labels))

    def given(self, k: int) -> Clusters:
        """Return `k` clusters."""
        valleys = self.valleys
        if k == 1:
            return Clusters(valleys.cut(1))
        pieces = int(np.count_nonzero(valleys.passes == 0)) + 1
        if k < pieces and (joined := self.join_nearest(pieces, k)) is not None:
            return Clusters(joined)
        labels = self.divider()(k)
        starts = [labels, valleys.cut(k)] if k <= len(valleys.passes) + 1 else [labels]
        if not self.is_parted(k) and (mixture := self.mixture(starts, k)):
            return mixture
        starts = starts if self.flat or self.is_parted(k) else [labels]
        return Clusters(min(starts, key=lambda y: normalized_cut(self.graph, y)))

    def found(self) -> Clusters:
        """Return the clusters between valleys, or more if chance would not give them parts."""
        count = self.valleys.clusters()
        coarse = self.valleys.cut(count)
        counts = [k for k in COUNTS if count < k <= len(self.sample) / 8]
        if not counts or self.only_valleys_count(count):
            return self.given(count)
        distances = self.space.distances(self.sample)
        if distances is None:
            return self.given(count) if count > 1 else Clusters(self.divider()(None))
        if len(self.sample) == self.graph.shape[0]:
            graph, divide = self.graph, self.divider()
        else:
            graph = listed(distances, self.size + 1).without_themselves().adaptive_graph()
            divide = cache(self.search(graph))
        if not self.beats_chance(graph, divide, distances, coarse[self.sample], counts):
            return self.given(count)
        if self.space.sparse:
            return Clusters(self.divider()(None))

        best, most = count, merit(graph, distances, coarse[self.sample])
        for k in counts:
            metric = self.learn(divide(k), rounds=1)
            labels = divide(k) if metric is None else metric.labels_
            if (score := merit(graph, distances, labels)) > most:
                best, most = k, score
            elif k > 2 * best + 4:
                break
        return self.given(best)

    def beats_chance(
        self,
        graph: sp.csr_array,
        divide: Divider,
        distances: np.ndarray,
        groups: np.ndarray,
        counts: list[int],
    ) -> bool:
        """Say whether `graph` divides more cleanly than evenly spread rows in `groups` would."""
        luck = 2 / len(groups)  # This is about two rows' edges, which luck could add or spare.
        counts = counts[:4] + counts[8::4]
        for _ in range(2):  # Unless it is far ahead, one number of clusters must beat two draws.
            cloud = even_cloud(distances, groups, self.rng)
            even = nearest(cloud, self.size).adaptive_graph()
            divide_even = self.search(even)
            for k in counts.copy():
                by_chance = leak(even, divide_even(k), -luck)
                if k == 2:  # A search often misses that a box is best halved across its length.
                    by_chance = min(by_chance, leak(even, cloud[:, 0] > 0, -luck))
                ratio = leak(graph, divide(k), luck) / max(by_chance, 1e-9)
                if ratio < CHANCE**4:
                    return True
                if ratio >= CHANCE:
                    counts.remove(k)
            if not counts:
                return False
        return True

    def is_parted(self, k: int) -> bool:
        """Say whether valleys that no mixture may overrule part `k` clusters."""
        valleys = int(np.count_nonzero(self.valleys.passes <= SHALLOWEST))
        return k <= valleys + 1 if self.flat else self.is_deep(k)

    def is_deep(self, count: int) -> bool:
        """Say whether deep valleys part just `count` clusters."""
        return 1 < count == self.valleys.clusters() and self.valleys.passes[count - 2] < DEEP

    def only_valleys_count(self, count: int) -> bool:
        """Say whether the clusters between valleys are flat, or too curved for a mixture."""
        if count == 1:
            return self.dimension < FLAT - 0.5
        if self.flat or not self.is_deep(count):
            return self.flat
        labels = np.unique(self.valleys.cut(count)[self.sample], return_inverse=True)[1]
        metric = self.learn(labels)
        return metric is not None and bool(np.mean(metric.labels_ != labels) > CURVED)

    def learn(self, labels: np.ndarray, **settings: int) -> ClusterMetric | None:
        """Fit a mixture to the sample from its `labels`, if a metric may be learned."""
        if self.table is None:
            return None
        return ClusterMetric(self.table.steps, **settings).fit(self.table.rows[self.sample], labels)

    def mixture(self, starts: list[np.ndarray], k: int) -> Clusters | None:
        """Return the likeliest mixture of `k` clusters that grows from any of the `starts`.

        The rows then compete again in its metric, for as long as that gives a likelier one.
        """
        if self.table is None:
            return None
        best, starts = None, [labels[self.sample] for labels in starts]
        for _ in range(MOST_CONTESTS):
            fitted = [self.learn(labels) for labels in starts]
            whole = [m for m in fitted if m is not None and len(np.unique(m.labels_)) == k]
            likeliest = max(whole, key=lambda metric: metric.likelihood_, default=None)
            if likeliest is None or (best and likeliest.likelihood_ < best.likelihood_ + 1e-3):
                break
            best = likeliest
            rows = best.transform(self.table.spread[self.sample])
            starts = [self.search(nearest(rows, self.size).adaptive_graph())(k)]
        return best and Clusters(best.likeliest(self.table.rows), best)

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
