"""From labels on the graph of distinct rows to an answer for every row."""

from collections.abc import Callable

import numpy as np
import scipy.sparse as sp
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import squareform

from ..detection import Plan, Result
from ..detection.fit import fit_labels
from ..detection.prepare import prepare
from ..detection.run import Outcome
from ..graph import as_graph, largest_first

MOST_PIECES = 2000  # whose distances, pair by pair, are quick to compute


def join_nearest_pieces(
    graph: sp.csr_array, labels: np.ndarray, distances: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """If clusters are unions of whole pieces of the graph, make them unions of near ones.

    The graph cannot tell which pieces belong together, so their best-connected rows decide.
    """
    count, piece = connected_components(graph, directed=False)
    k = int(labels.max()) + 1
    if not 1 < k < count <= MOST_PIECES:
        return labels
    order, central = np.argsort(graph.sum(axis=1), kind="stable"), np.empty(count, np.intp)
    central[piece[order]] = order
    if (labels[central][piece] != labels).any():
        return labels
    gaps = squareform(distances(central), checks=False)
    return cut_tree(linkage(gaps, "average"), k)[piece, 0]


def result_for_rows(
    graph: sp.csr_array,
    labels: np.ndarray,
    stability: np.ndarray | None,
    first: np.ndarray,
    which: np.ndarray,
) -> Result:
    """Return `labels` as a `Result` in which each repeat hangs on its first occurrence."""
    distinct, labels = as_graph(graph), labels.astype(np.uint32)
    fit = fit_labels(prepare(distinct, log_weights=True), labels, int(labels.max()) + 1)
    outcome = Outcome(labels, fit.length, fit.score)
    found = Result(distinct, Plan(), outcome, stability)
    if len(first) == len(which):
        return found
    edges, n = graph.tocoo(), len(which)
    repeats = np.flatnonzero(first[which] != np.arange(n))
    originals = first[which[repeats]]
    ends = np.r_[first[edges.row], repeats, originals], np.r_[first[edges.col], originals, repeats]
    whole = sp.csr_array((np.r_[edges.data, np.ones(2 * len(repeats))], ends), (n, n))
    stability = None if stability is None else stability[which]
    result = Result(as_graph(whole), Plan(), outcome._replace(labels=labels[which]), stability)
    columns = np.empty(found.membership.shape[1], np.intp)
    columns[largest_first(labels[which])] = found.labels[which]
    result.membership = found.membership[which][:, columns]
    return result
