"""How nodes and edges are shared between the communities of a finished partition."""

import numpy as np
import scipy.sparse as sp

from ..search.constants import FLOW_SWEEPS, SLOTS
from ..search.evidence import fit
from ..search.flows import flow_contest
from ..search.network import Network


def membership(net: Network, labels: np.ndarray, certain: np.ndarray | None) -> sp.csr_array:
    """Return each node's chance of belonging to each community. Its own is the likeliest.

    The chances are the shares of flows that start from the partition, with its sizes held.
    """
    n, count = net.size, int(labels.max(initial=-1)) + 1
    if not net.arcs or count == 1:
        return sp.csr_array((np.ones(n), labels, np.arange(n + 1)), (n, count))
    found = fit(net, labels.astype(np.uint32))
    flows = flow_contest(net, found, 0, FLOW_SWEEPS // 2, resize=False, pinned=certain)
    classes, shares = flows.classes.astype(np.int64), flows.shares.astype(float)

    # The classes that a node does not hold are stood for by the largest ones.
    rest = (1 - shares.sum(axis=1, keepdims=True)).clip(min=0)
    classes = np.where(classes < count, classes, np.arange(SLOTS) % count)
    rivals = classes != labels[:, None]
    own = (shares * ~rivals).sum(axis=1, keepdims=True)
    shares = (shares + rest / np.maximum(rivals.sum(axis=1, keepdims=True), 1)) * rivals
    # Where another community leads, the honest answer is a draw between the two.
    own = np.maximum(own, (own + shares.max(axis=1, keepdims=True)) / 2)
    shares = np.c_[own + 1e-6, np.minimum(shares, own)]
    shares[shares < 1e-4 * own] = 0
    rows = np.repeat(np.arange(n), SLOTS + 1)
    matrix = sp.csr_array((shares.ravel(), (rows, np.c_[labels, classes].ravel())), (n, count))
    matrix.eliminate_zeros()
    lengths = np.diff(matrix.indptr)
    is_own = matrix.indices == np.repeat(labels, lengths)
    matrix.data = np.minimum(matrix.data, np.repeat(own[:, 0], lengths) + 1e-6 * is_own)
    matrix.data /= np.repeat(matrix.sum(axis=1), lengths)
    matrix.eliminate_zeros()
    return matrix


def edge_owners(
    u: np.ndarray, v: np.ndarray, weights: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    """Give each edge to the community of one end: the one to which both ends are tied more."""
    a, b = labels[u], labels[v]
    border = (a != b).nonzero()[0]
    if not len(border):
        return a
    ties = _ties(u, v, weights, b, a, len(labels))
    i, j, first, second = u[border], v[border], a[border], b[border]
    keeps = ties[i, first] * ties[j, first] >= ties[i, second] * ties[j, second]
    a[border] = np.where(keeps, first, second)
    return a


def edge_shares(
    u: np.ndarray, v: np.ndarray, weights: np.ndarray, owners: np.ndarray, n: int
) -> sp.csr_array:
    """Return the part of each node's edge weight that each community owns."""
    return _ties(u, v, weights, owners, owners, n)


def _ties(
    u: np.ndarray, v: np.ndarray, weights: np.ndarray, at_u: np.ndarray, at_v: np.ndarray, n: int
) -> sp.csr_array:
    """Add each edge to a community at each end, and scale each node's row to sum to 1."""
    ends, weights = np.r_[u, v], np.tile(weights.clip(min=0) / abs(weights).max(initial=0), 2)
    weights /= np.maximum(np.bincount(ends, weights)[ends], np.finfo(float).tiny)
    return sp.csr_array((weights, (ends, np.r_[at_u, at_v])), shape=(n, n))
