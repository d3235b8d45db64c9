"""The edge-domination paper's greedy merging, against trying every pair."""

from itertools import combinations

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp

from nx_competition.detection.papers import _merge_greedily


@pytest.mark.parametrize("seed", range(30))
def test_each_merge_leaves_the_highest_modularity(seed):
    rng = np.random.default_rng(seed)
    weights = np.triu(rng.random((9, 9)) * (rng.random((9, 9)) < 0.15), 1)
    weights += weights.T + np.diag(rng.random(9))
    G = nx.Graph(weights - np.diag(weights.diagonal() / 2))
    groups = [{node} for node in G]
    while len(groups) > 2:
        closed = [not nx.cut_size(G, group) for group in groups]
        options = [
            [
                *(group for group in groups if group not in (groups[a], groups[b])),
                groups[a] | groups[b],
            ]
            for a, b in combinations(range(len(groups)), 2)
            if closed[a] or closed[b] or nx.cut_size(G, groups[a], groups[b])
        ]
        groups = max(options, key=lambda parts: nx.community.modularity(G, parts))
        labels = _merge_greedily(sp.csr_array(weights), len(groups))
        found = {frozenset(np.flatnonzero(labels == c).tolist()) for c in set(labels)}
        assert found == set(map(frozenset, groups))
