"""True groups, and how well a partition agrees with them."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from ..graph import CompetitionGraph

_REMEDY = "Pass a mapping from nodes to their groups, or one group for each node in node order."


class TrueGroups(NamedTuple):
    """Each node's group as a position in `names`, or -1 if it is not known."""

    labels: np.ndarray
    names: list[Hashable]

    def accuracy(self, labels: np.ndarray) -> float:
        """Return the share of known nodes that `labels` puts right, under the best matching."""
        table = contingency_table(labels, self.labels)
        right = table[linear_sum_assignment(table, maximize=True)].sum()
        return float(right / np.count_nonzero(self.labels >= 0))


def contingency_table(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Count the nodes that have each pair of labels. A node with a label of -1 is left out."""
    labelled = (rows >= 0) & (columns >= 0)
    table = np.zeros((rows.max() + 1, columns.max() + 1), int)
    np.add.at(table, (rows[labelled], columns[labelled]), 1)
    return table


def true_groups(graph: CompetitionGraph, truth: Any) -> TrueGroups | None:
    """Read `truth`: a node attribute's name, a mapping by node, or groups in node order."""
    if truth is None or isinstance(truth, TrueGroups):
        return truth
    if isinstance(truth, str):
        truth = _node_attribute(graph, truth)
    if hasattr(truth, "get"):
        truth = [truth.get(node) for node in graph.nodes]
    groups = pd.Series(truth, dtype=object)
    if len(groups) != len(graph) or not groups.map(pd.api.types.is_hashable).all():
        raise ValueError(f"truth does not name a group for each of {len(graph):,} nodes. {_REMEDY}")
    labels, names = pd.factorize(groups)
    if names.empty:
        raise ValueError(f"truth names the group of no node of the graph. {_REMEDY}")
    return TrueGroups(labels, names.tolist())


def _node_attribute(graph: CompetitionGraph, name: str) -> dict[Hashable, Any]:
    if isinstance(graph.source, nx.Graph) and (
        values := nx.get_node_attributes(graph.source, name)
    ):
        return values
    raise ValueError(f"truth={name!r} is no node attribute of a NetworkX graph. {_REMEDY}")
