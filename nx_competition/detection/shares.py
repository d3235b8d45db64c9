"""How nodes and edges are shared between the communities of a finished partition."""

import numpy as np
import scipy.sparse as sp

from .contests import flow_contest
from .fit import fit_labels
from .moves import Moves
from .network import Network, deaf
from .sweeps import SLOTS


def membership(
    net: Network, labels: np.ndarray, count: int, certain: np.ndarray | None
) -> sp.csr_array:
    """Return each node's chance of belonging to each community; its own is the likeliest."""
    n = net.size
    if not n:
        return sp.csr_array((0, 0))
    found = fit_labels(net, labels, count)
    if certain is not None:
        net = deaf(net, certain)
    state = Moves(net, flow_contest, 0).soft_contest(found)
    classes = np.c_[labels, state.astype(np.uint32)]
    # Tempering keeps echoes out of what neighbours say. Squaring about undoes it.
    shares = np.c_[np.zeros(n), state.view(np.float32)[:, 1::2] ** 2]
    shares /= shares.sum(axis=1, keepdims=True)
    mine = classes == labels[:, None]
    # Where another community leads, the honest answer is a draw between the two.
    own, leader = (shares * mine).sum(axis=1), shares[:, 1].copy()
    shares[mine] = 0
    shares[:, 0] = (own + leader) / 2 + 1e-6
    shares[:, 1:] = np.minimum(shares[:, 1:], (own + leader)[:, None] / 2)
    shares /= shares.sum(axis=1, keepdims=True)
    matrix = sp.csr_array(
        (shares.ravel(), classes.ravel(), np.arange(n + 1) * (SLOTS + 1)), (n, count)
    )
    matrix.eliminate_zeros()
    matrix.sort_indices()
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
    ends, weights = np.r_[u, v], np.tile(weights / weights.max(initial=0), 2)
    weights /= np.maximum(np.bincount(ends, weights)[ends], np.finfo(float).tiny)
    return sp.csr_array((weights, (ends, np.r_[at_u, at_v])), shape=(n, n))
