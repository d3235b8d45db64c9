"""Graphs and scores shared by the tests."""

import networkx as nx
import numpy as np
import scipy.sparse as sp
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import contingency_matrix


def accuracy(truth, labels):
    """The share of nodes that are right under the best one-to-one matching of groups."""
    table = contingency_matrix(truth, labels)
    return table[linear_sum_assignment(table, maximize=True)].sum() / len(truth)


def girvan_newman(mixing, seed):
    """128 nodes in 4 groups, of mean degree 16, and their groups."""
    G = nx.planted_partition_graph(4, 32, 16 * (1 - mixing) / 31, 16 * mixing / 96, seed=seed)
    return G, np.arange(128) // 32


def karate():
    """The karate club and the club that each member joined."""
    G = nx.karate_club_graph()
    return G, np.array([club == "Officer" for _, club in G.nodes(data="club")], int)


def planted(sizes, inside, between, seed=0):
    """A planted-partition graph and its groups. `inside` is one chance, or one for each group."""
    chances = np.full((len(sizes),) * 2, between)
    np.fill_diagonal(chances, inside)
    G = nx.stochastic_block_model(sizes, chances.tolist(), seed=seed)
    return G, np.repeat(np.arange(len(sizes)), sizes)


def large_planted(n, size, mixing, seed=0, degree=16):
    """A matrix with equal groups, quick to make at any size, and its groups."""
    rng = np.random.default_rng(seed)
    u, anywhere = rng.integers(n, size=(2, n * degree // 2))
    near = u - u % size + rng.integers(size, size=len(u))
    v = np.where(rng.random(len(u)) < mixing, anywhere, near)
    place = rng.permutation(n)
    half = sp.csr_array((np.ones(len(u)), (place[u], place[v])), (n, n))
    matrix = (half + half.T).sign()
    matrix.setdiag(0)
    matrix.eliminate_zeros()
    return matrix, np.argsort(place) // size


def labels_of(G, communities):
    """Each node's position in `communities`, in the order of `G`."""
    label = {node: c for c, community in enumerate(communities) for node in community}
    return np.array([label[node] for node in G])


@st.composite
def small_graphs(draw, kinds=(nx.Graph,), weights=st.floats(0.1, 10)):  # noqa: B008
    """Up to 14 nodes with mixed names, and perhaps isolates, loops and repeated edges."""
    nodes = draw(st.permutations([0, 1, 2, 3, 4, 5, 6, 7, "a", "b", "", (0, 1), 2.5, frozenset()]))
    nodes = nodes[: draw(st.integers(1, len(nodes)))]
    G = draw(st.sampled_from(kinds))()
    G.add_nodes_from(nodes)
    ends = st.sampled_from(nodes)
    G.add_weighted_edges_from(draw(st.lists(st.tuples(ends, ends, weights), max_size=40)))
    return G
