import igraph as ig
import networkx as nx
import numpy as np
import pytest
from entry_points import ENTRY_POINTS
from kinds import GROUPS, KINDS

import nx_competition as nxc

KARATE = nx.karate_club_graph()


@pytest.mark.parametrize("name", ENTRY_POINTS)
def test_every_function_treats_an_igraph_graph_as_its_networkx_twin(name):
    call = ENTRY_POINTS[name]
    np.testing.assert_equal(call(ig.Graph.from_networkx(KARATE)), call(KARATE))


@pytest.mark.parametrize("kind", KINDS)
def test_direction_two_modes_and_signs_are_heeded(kind):
    G, options = KINDS[kind]
    g = ig.Graph.from_networkx(G)
    result = nxc.compete(g, seed=0, **options)
    assert (result.graph.kinds, result.communities) == ([kind], GROUPS)
    clustering = result.to_igraph()
    assert list(map(set, clustering)) == GROUPS
    if kind != "signed":  # igraph has no modularity for negative weights.
        assert clustering.modularity == pytest.approx(result.modularity)
    assert str(clustering).startswith("Clustering with 60 elements and 3 clusters")
    assert nxc.track([g, g], seed=0, **options).results[1].communities == GROUPS


def test_the_input_rules_hold():
    g = ig.Graph(4, [(0, 1), (1, 0), (1, 2), (1, 2), (2, 2), (0, 2)], directed=True)
    g.es["weight"] = [1, 2, None, 0.5, 9, 0]
    assert [c.tolist() for c in nxc.CompetitionGraph(g).edge_arrays()] == [[0, 1], [1, 2], [3, 1.5]]
    assert nxc.CompetitionGraph(g, None).edge_arrays()[2].tolist() == [2, 1, 2]
    assert nxc.compete(ig.Graph()).communities == []


@pytest.mark.parametrize(
    "weight", ["weight", None, np.arange(1.0, 79)], ids=["name", "none", "array"]
)
def test_a_result_comes_back_as_a_vertex_clustering(weight):
    g = ig.Graph.from_networkx(KARATE)
    result = nxc.compete(g, weight=weight, seed=0)
    clustering = result.to_igraph()
    assert clustering.graph is g
    assert list(map(set, clustering)) == result.communities
    assert clustering.modularity == pytest.approx(result.modularity)


def test_mistakes_are_named():
    g = ig.Graph.Ring(3)
    with pytest.raises(ValueError, match="2 values for 3 edges"):
        nxc.compete(g, weight=[1, 2])
    with pytest.raises(ValueError, match=r"Edge \(1, 2\) has weight 'x'"):
        nxc.compete(g, weight=[1, "x", 1])
    with pytest.raises(TypeError, match="not of a graph from igraph"):
        nxc.compete(KARATE).to_igraph()
    result = nxc.compete(g)
    g.add_vertex()
    with pytest.raises(ValueError, match="changed since the run"):
        result.to_igraph()
