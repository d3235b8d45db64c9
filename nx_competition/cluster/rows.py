"""From labels on the nodes of the graph to an answer for every row of the table."""

from collections.abc import Hashable

import numpy as np
import scipy.sparse as sp

from ..detection import Result
from ..detection.run import Outcome
from ..graph import as_graph
from ..search.given_k import fill_up
from .spaces import Space


def result_for_rows(
    space: Space,
    graph: sp.csr_array,
    labels: np.ndarray,
    stability: np.ndarray | None,
    labelled: dict[int, Hashable],
) -> Result:
    """Return a `Result` in which equal rows share their commonest label and mean membership."""
    labels = np.unique(labels, return_inverse=True)[1]
    n, count = len(space.which), int(labels.max()) + 1
    if len(space.kept) < n:  # A repeat that was left out hangs on its first copy.
        nodes, edges = space.for_all_rows(np.arange(len(space.kept))), graph.tocoo()
        left_out = np.setdiff1d(np.arange(n), space.kept)
        tails = np.r_[space.kept[edges.row], left_out, space.kept[nodes[left_out]]]
        heads = np.r_[space.kept[edges.col], space.kept[nodes[left_out]], left_out]
        graph = sp.csr_array(
            (np.r_[edges.data, np.ones(2 * len(left_out))], (tails, heads)), (n, n)
        )
    stability = None if stability is None else space.for_all_rows(stability)
    labels = space.for_all_rows(labels)
    if space.which.max() + 1 == n:
        return Result(as_graph(graph), Outcome(labels), stability=stability)

    rows = np.arange(n)
    weights = np.ones(n)
    weights[list(labelled)] = n
    votes = sp.csr_array((weights, (space.which, labels)))
    common = np.unique(np.asarray(votes.argmax(axis=1)).ravel(), return_inverse=True)[1]
    common = fill_up(common, min(count, len(common)), np.argsort(-np.bincount(space.which)))
    result = Result(as_graph(graph), Outcome(common[space.which]), stability=stability)
    copies = sp.csr_array((1 / np.bincount(space.which)[space.which], (space.which, rows)))
    result.membership = sp.csr_array((copies @ result.membership)[space.which])
    return result
