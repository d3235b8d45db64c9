"""From the rows of a table to a graph of nearest neighbours."""

from typing import Any

import numpy as np
import scipy.sparse as sp


def distinct_rows(X: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return where each distinct row first occurs, in order, and which of them each row is."""
    if sp.issparse(X):
        X = sp.csr_array(X, copy=True)
        X.sum_duplicates()
        X.eliminate_zeros()
        spans = map(slice, X.indptr[:-1], X.indptr[1:])
        keys = (X.indices[span].tobytes() + X.data[span].tobytes() for span in spans)
    else:
        keys = (row.tobytes() for row in X + 0)  # adding 0 turns -0.0 into 0.0
    seen: dict[bytes, int] = {}
    which = np.fromiter((seen.setdefault(key, len(seen)) for key in keys), np.intp, X.shape[0])
    return np.unique(which, return_index=True)[1], which


def link(neighbors: np.ndarray, weights: np.ndarray) -> sp.csr_array:
    """Join each row to its `neighbors`, and both ways."""
    n, k = neighbors.shape
    arcs = sp.csr_array((weights.ravel(), neighbors.ravel(), np.arange(n + 1) * k), (n, n))
    return arcs.maximum(arcs.T)
