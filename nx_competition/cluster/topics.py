"""Refine clusters of texts as a mixture of multinomials, in which every row's words count."""

import numpy as np
import scipy.sparse as sp

from ..search.constants import SWEEPS
from ..search.given_k import keeping_groups

PRIOR_USES = 3  # Each word counts as used this often in a cluster, so a rare one proves little.
BLOCK = 10_000


def refine_topics(X: sp.csr_array, labels: np.ndarray) -> np.ndarray:
    """Move each row to the cluster whose other rows make its words likeliest.

    A cluster's frequencies are drawn halfway towards the usual ones, so a word that is common
    everywhere says nothing. `X` must not be negative.
    """
    n, count, words = len(labels), int(labels.max()) + 1, sp.coo_array(X)
    usual = np.bincount(words.col, words.data, X.shape[1]) / words.data.sum()
    usual += PRIOR_USES * count / X.nnz
    for _ in range(SWEEPS):
        cluster = labels[words.row]
        uses = sp.csr_array((words.data, (cluster, words.col)), (count, X.shape[1]))
        totals = uses.sum(axis=1) + 1e-300
        lift = sp.coo_array(uses, copy=True)
        lift.data = np.log1p(lift.data / (totals[lift.row] * usual[lift.col]))

        by_others = (uses[cluster, words.col] - words.data).clip(min=0)
        own_lift = np.log1p(by_others / (totals[cluster] * usual[words.col]))
        staying = np.bincount(words.row, words.data * own_lift, n) + 1e-9

        best = labels.copy()
        for first in range(0, n, BLOCK):
            block = slice(first, first + BLOCK)
            scores = (X[block] @ lift.T).toarray()
            scores[np.arange(len(scores)), labels[block]] = staying[block]
            best[block] = scores.argmax(axis=1)
        labels = keeping_groups(labels, best)
    return labels
