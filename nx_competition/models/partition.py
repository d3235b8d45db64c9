"""A partition that keeps its modularity up to date while single nodes change hands."""

import numpy as np

from ..dynamics.starts import walking_weights
from ..graph import CompetitionGraph


class Partition:
    """Each node's label, from -1 for a node that is alone in its group.

    Counting modularity afresh at every step would take far longer than the particles' moves.
    """

    def __init__(self, graph: CompetitionGraph, groups: int) -> None:
        self.labels = np.full(len(graph), -1)
        self.modularity = graph.modularity(np.arange(len(graph)))
        self._graph = graph
        weights = walking_weights(graph.weights)
        self._weights = weights / weights.sum()  # as shares of 2m
        self._volumes = [0.0] * groups

    def move(self, node: int, label: int) -> None:
        """Take `node` out of its group, and put it into that of `label`."""
        row = slice(self._graph.indptr[node], self._graph.indptr[node + 1])
        weights = self._weights[row]
        neighbor_labels = self.labels[self._graph.indices[row]]
        strength = float(weights.sum())

        def gain_of_joining(group: int) -> float:
            inside = float(weights[neighbor_labels == group].sum())
            return 2 * (inside - strength * self._volumes[group])

        if (former := self.labels[node]) >= 0:
            self._volumes[former] -= strength
            self.modularity -= gain_of_joining(former)
        if label >= 0:
            self.modularity += gain_of_joining(label)
            self._volumes[label] += strength
        self.labels[node] = label
