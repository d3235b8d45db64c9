import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist, squareform

from nx_competition import CompetitionGraph
from nx_competition.plotting.layout import community_layout
from nx_competition.plotting.style import community_colors


@given(st.lists(st.integers(1, 40), min_size=2, max_size=12))
def test_nodes_never_overlap_and_lie_nearest_their_own_community(sizes):
    G = nx.random_partition_graph(sizes, 0.5, 0.05, seed=0)
    labels = np.repeat(np.arange(len(sizes)), sizes)
    xy = community_layout(CompetitionGraph(G), labels)
    distances = squareform(pdist(xy)) + np.diag(np.full(len(G), np.inf))
    assert distances.min() > 0.8
    accompanied = np.array(sizes)[labels] > 1
    assert (labels[distances.argmin(axis=1)] == labels)[accompanied].all()


@pytest.mark.parametrize(
    "G", [nx.grid_2d_graph(20, 20), nx.random_geometric_graph(400, 0.1, seed=0)]
)
def test_neighbours_lie_close(G):
    graph = CompetitionGraph(G)
    xy = community_layout(graph, np.zeros(len(G), int))
    u, v, _ = graph.edge_arrays()
    assert np.linalg.norm(xy[u] - xy[v], axis=1).mean() < 0.4 * pdist(xy).mean()  # 1 if shuffled


def test_colours_are_distinct_and_do_not_depend_on_their_number():
    colors = community_colors(100)
    assert len(np.unique(colors.round(2), axis=0)) == 100
    assert (community_colors(3) == colors[:3]).all()
    assert community_colors(0).shape == (0, 3)


def test_many_small_communities_do_not_overlap():
    sizes = np.r_[300, 100, np.random.default_rng(0).integers(1, 6, 5000)]
    labels = np.repeat(np.arange(len(sizes)), sizes)
    xy = community_layout(CompetitionGraph(nx.empty_graph(len(labels))), labels)
    assert KDTree(xy).query(xy, 2)[0][:, 1].min() > 0.8
