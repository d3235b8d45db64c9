"""Graphs and scores shared by the tests."""

import networkx as nx
import numpy as np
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
