"""A directed, a two-mode and a signed graph, each with the same three groups."""

import networkx as nx
import numpy as np

GROUPS = [set(range(start, start + 20)) for start in (0, 20, 40)]


def arcs():
    """Three groups of 20 nodes, and the arcs between them."""
    return nx.planted_partition_graph(3, 20, 0.4, 0.02, seed=0, directed=True)


def two_modes():
    """Three groups of 20 nodes, in which even nodes meet only odd ones."""
    G = nx.planted_partition_graph(3, 20, 0.7, 0.03, seed=0)
    G.remove_edges_from([(u, v) for u, v in G.edges if u % 2 == v % 2])
    return G


def camps():
    """Three groups of 20 nodes. Positive edges ignore them, and negative ones lie between them."""
    G = nx.gnp_random_graph(60, 0.6, seed=0)
    for (u, v), draw in zip(G.edges, np.random.default_rng(0).random(G.size()), strict=True):
        G[u][v]["weight"] = 1 if draw < 0.3 else -1
    G.remove_edges_from(
        [(u, v) for u, v, w in G.edges(data="weight") if w < 0 and u // 20 == v // 20]
    )
    return G


# A graph of each kind, and the options that it needs.
KINDS = {
    "directed": (arcs(), {}),
    "two-mode": (two_modes(), {"bipartite": range(0, 60, 2)}),
    "signed": (camps(), {}),
}
