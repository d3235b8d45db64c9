"""Direction, two modes, signs and loops survive conversion."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import small_graphs

import nx_competition as nxc
from nx_competition import models

KINDS = nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph


@given(small_graphs(KINDS), st.sampled_from([0.5, 1, 3]))
def test_modularity_is_networkxs_with_loops_and_direction(G, resolution):
    graph, labels = nxc.CompetitionGraph(G), np.arange(len(G)) % 3
    if G.edges:
        expected = nx.community.modularity(G, graph.groups(labels), resolution=resolution)
        assert graph.modularity(labels, resolution) == pytest.approx(expected)


def test_signed_modularity_is_that_of_the_friends_less_that_of_the_foes():
    friends, foes = nx.barbell_graph(4, 0), nx.Graph([(0, 7), (1, 6), (0, 5)])
    G = friends.copy()
    G.add_edges_from(foes.edges, weight=-1)
    foes.add_nodes_from(G)
    halves = [set(range(4)), set(range(4, 8))]
    expected = 13 * nx.community.modularity(friends, halves)
    expected -= 3 * nx.community.modularity(foes, halves)
    assert nxc.CompetitionGraph(G).modularity(np.arange(8) // 4) == pytest.approx(expected / 16)


@given(small_graphs((nx.Graph, nx.DiGraph)))
def test_a_graph_converts_back_as_it_was(G):
    back = nxc.CompetitionGraph(G).to_networkx()
    assert back.is_directed() == G.is_directed()
    assert nx.utils.graphs_equal(back, G)


def test_direction_follows_the_graph_and_a_matrix_must_be_told():
    G = nx.DiGraph([(0, 1), (1, 2)])
    assert nxc.CompetitionGraph(G).kinds == ["directed"]
    assert nxc.CompetitionGraph(G, directed=False).kinds == []
    assert nxc.CompetitionGraph(nxc.CompetitionGraph(G), directed=False).kinds == []
    matrix = nx.to_numpy_array(G)
    assert nxc.CompetitionGraph(matrix).kinds == []
    assert (nxc.CompetitionGraph(matrix, directed=True).arcs.toarray() == matrix).all()
    with pytest.raises(ValueError, match="no direction"):
        nxc.CompetitionGraph(nx.path_graph(3), directed=True)


@pytest.mark.parametrize(("shape", "bipartite"), [((2, 3), None), ((2, 2), True)])
def test_a_two_mode_matrix_numbers_its_rows_and_then_its_columns(shape, bipartite):
    matrix = 1 + np.arange(np.prod(shape)).reshape(shape)
    graph = nxc.CompetitionGraph(matrix, bipartite=bipartite)
    assert graph.side.tolist() == [True] * 2 + [False] * shape[1]
    assert (graph.to_scipy().toarray()[:2, 2:] == matrix).all()


@pytest.mark.parametrize(
    ("side", "words"), [([0], "one side"), ([9], "not a node"), (True, "Pass the nodes")]
)
def test_a_wrong_side_is_refused(side, words):
    with pytest.raises(ValueError, match=words):
        nxc.CompetitionGraph(nx.path_graph(4), bipartite=side)


def test_a_data_frame_names_its_nodes():
    frame = pd.DataFrame([[2, 0], [0, 2]], index=["a", "b"], columns=["b", "a"])
    assert list(nxc.CompetitionGraph(frame).to_networkx().edges("a", "weight")) == [("a", "b", 2)]
    graph = nxc.CompetitionGraph(frame.set_axis(["x", "y"], axis=1))
    assert (graph.nodes, graph.kinds) == (["a", "b", "x", "y"], ["two-mode"])


def test_a_weight_that_names_no_attribute_is_refused():
    with pytest.raises(ValueError, match=r"weight='wieght' names no edge attribute.*'weight'"):
        nxc.compete(nx.karate_club_graph(), weight="wieght")


def test_a_capitalized_weight_draws_a_warning():
    with pytest.warns(UserWarning, match="weight='Weight'") as caught:
        nxc.CompetitionGraph(nx.Graph([(0, 1, {"Weight": 2})]))
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    "run",
    [
        nxc.simulate_particles,
        nxc.simulate_edge_domination,
        models.ParticleCompetitionModel,
        models.EdgeParticleModel,
        models.EdgeFlowModel,
    ],
)
def test_the_papers_systems_refuse_negative_weights(run):
    with pytest.raises(ValueError, match=r"Edge \(1, 2\) has weight -1.*Remove the negative"):
        run(nx.Graph([(0, 1), (1, 2, {"weight": -1})]), 2)
