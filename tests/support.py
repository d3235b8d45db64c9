"""Graphs and scores shared by the tests."""

import networkx as nx
import numpy as np
import scipy.sparse as sp
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from sklearn.datasets import make_blobs
from sklearn.metrics.cluster import contingency_matrix
from sklearn.neighbors import kneighbors_graph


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
    return simple(place[u], place[v], n), np.argsort(place) // size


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


def simple(u, v, n):
    """The symmetric matrix of these edges, without loops, weights or repeats."""
    half = sp.csr_array((np.ones((u != v).sum()), (u[u != v], v[u != v])), (n, n))
    return (half + half.T).sign()


def block_model(truth, affinity, degree, seed=0):
    """A matrix in which the chance of an edge follows `affinity`."""
    rng, n = np.random.default_rng(seed), len(truth)
    u, v = rng.choice(n, (2, int(2 * n * degree * affinity.max() / affinity.mean())))
    kept = np.flatnonzero(affinity.max() * rng.random(len(u)) < affinity[truth[u], truth[v]])
    kept = kept[: n * degree // 2]
    return simple(u[kept], v[kept], n)


def faint(n, groups, outside, degree, seed=0):
    """A matrix of equal groups, `outside` times as dense between as inside, and its groups."""
    truth = np.arange(n) % groups
    return block_model(truth, np.where(np.eye(groups), 1, outside), degree, seed), truth


def neighbor_graph(points, neighbors=15):
    """The matrix that joins each point to its nearest ones."""
    return simple(*kneighbors_graph(points, neighbors).nonzero(), len(points))


def blobs(sizes, dimensions, seed=0, reach=30):
    """The neighbour graph of round blobs whose centres lie within `reach`, and the blobs."""
    points, truth = make_blobs(sizes, dimensions, center_box=(-reach, reach), random_state=seed)
    return neighbor_graph(points), truth


def nested(n, degree=20, seed=0):
    """A matrix with 64 groups in 16 in 4, and those three partitions, coarsest first."""
    tier, truth = np.arange(64)[:, None] ^ np.arange(64), np.arange(n) % 64
    affinity = np.select([tier == 0, tier < 4, tier < 16], [1, 0.12, 0.02], 0.003)
    return block_model(truth, affinity, degree, seed), [truth // 16, truth // 4, truth]


def ring_of_hubs(hubs, leaves):
    """A cycle of hubs, each with its own leaves, and each node's hub."""
    G, truth = nx.cycle_graph(hubs), np.arange(hubs * (leaves + 1)) % hubs
    G.add_edges_from(list(enumerate(truth.tolist()))[hubs:])
    return G, truth


def users_and_items(each, groups, edges, mixing, seed=0):
    """A matrix whose edges all join one of the first `each` nodes to one of the rest."""
    rng = np.random.default_rng(seed)
    user, anywhere = rng.integers(each, size=(2, edges))
    near = anywhere - anywhere % groups + user % groups
    item = np.where(rng.random(edges) < mixing, anywhere, near)
    return simple(user, each + item, 2 * each), np.arange(2 * each) % groups


def airline(seed=0):
    """A weighted matrix of regions, in which a few hubs carry most traffic and all meet."""
    rng, n = np.random.default_rng(seed), 400
    truth, size = np.arange(n) % 4, (1 + np.arange(n) // 4) ** -1.0
    pull = np.outer(size, size) * np.where(truth[:, None] == truth, 1, 0.25)
    traffic = np.triu(rng.poisson(40 * pull) * rng.lognormal(0, 1, (n, n)), 1)
    return sp.csr_array(traffic + traffic.T), truth


def market(seed=0):
    """The positive correlations of 300 stocks in 8 sectors, which all follow one market."""
    rng = np.random.default_rng(seed)
    truth = rng.choice(8, 300, p=np.arange(3, 11) / 52)
    common, own = rng.uniform(0.3, 1.2, (300, 1)), rng.uniform(0.2, 0.8, (300, 1))
    returns = common * rng.normal(size=500) + own * rng.normal(size=(8, 500))[truth]
    return np.corrcoef(returns + rng.normal(size=(300, 500))).clip(min=0), truth
