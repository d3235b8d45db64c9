from decimal import Decimal
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from support import large_planted, small_graphs

import nx_competition as nxc
from nx_competition.graph import EdgeMap, rules

KINDS = nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph


def dense(G, **options):
    return nxc.CompetitionGraph(G, **options).to_scipy().toarray()


@given(small_graphs(KINDS, st.sampled_from([0, 1, 0.5, 3])), st.sampled_from(["weight", None]))
def test_arcs_and_parallel_edges_add_up_and_loops_go(G, weight):
    position, expected = {node: i for i, node in enumerate(G)}, np.zeros((len(G), len(G)))
    for u, v, data in G.edges(data=True):
        expected[position[u], position[v]] += data.get(weight, 1) * (u != v)
    graph = nxc.CompetitionGraph(G, weight)
    assert list(graph.nodes) == list(G)
    assert graph.to_scipy().has_canonical_format
    assert (graph.weights > 0).all()
    np.testing.assert_array_equal(graph.to_scipy().toarray(), expected + expected.T)


@pytest.mark.parametrize(
    "form", [np.array, sp.csr_array, sp.csc_matrix, sp.coo_array, sp.lil_array]
)
@given(matrix=arrays(int, (5, 5), elements=st.integers(0, 2)), mirror=st.booleans())
def test_a_symmetric_matrix_is_kept_and_any_other_is_added_to_its_transpose(form, matrix, mirror):
    matrix = matrix + matrix.T if mirror else matrix
    expected = matrix * (1 - np.eye(5))
    expected = expected if (expected == expected.T).all() else expected + expected.T
    np.testing.assert_array_equal(dense(form(matrix)), expected)


def test_one_odd_weight_in_a_large_matrix_is_noticed():
    matrix, _ = large_planted(20_000, 50, 0.3)
    matrix.data[-1] = np.nextafter(1, 2)
    assert (nxc.CompetitionGraph(matrix).to_scipy() != matrix + matrix.T).nnz == 0


def test_unsorted_and_repeated_entries_are_tidied_without_touching_the_input():
    matrix = sp.csr_array(([1.0, 2, 1, 3, 1], [2, 1, 1, 0, 0], [0, 3, 4, 5]), (3, 3))
    np.testing.assert_array_equal(dense(matrix), [[0, 3, 1], [3, 0, 0], [1, 0, 0]])
    assert matrix.indices.tolist() == [2, 1, 1, 0, 0]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("bad", [np.nan, np.inf, "3", None, 1j, [1], 10**400])
def test_a_bad_weight_is_refused_by_name(kind, bad):
    G = kind([("a", "b", {"weight": 1}), ("b", "c", {"weight": bad}), ("b", "c", {"weight": bad})])
    with pytest.raises(ValueError, match=r"Edge \('b', 'c'\) has weight .*remove the edge"):
        nxc.compete(G)
    assert len(nxc.compete(G, weight=None).communities) == 1


@pytest.mark.parametrize("form", [np.array, sp.csr_array])
@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_a_bad_cell_is_refused_by_position(form, bad):
    with pytest.raises(ValueError, match=r"Edge \(1, 2\)"):
        nxc.compete(form(np.array([[0, 1, 0], [1, 0, bad], [0, bad, 0]])))


@pytest.mark.parametrize("number", [Decimal("0.5"), Fraction(1, 2), np.float16(0.5)])
def test_any_real_number_is_a_weight(number):
    assert dense(nx.Graph([(0, 1, {"weight": number})]))[0, 1] == 0.5


def test_a_weight_that_cannot_be_honoured_is_refused():
    G = nx.karate_club_graph()
    with pytest.raises(ValueError, match="too late"):
        nxc.compete(nxc.CompetitionGraph(G), weight="other")
    with pytest.raises(TypeError, match="name an edge attribute"):
        nxc.compete(G, weight=lambda u, v, data: 2)


def test_repeated_small_integers_do_not_overflow():
    assert dense(sp.coo_array((np.int8([100, 100]), ([0, 0], [1, 1])), (2, 2)))[0, 1] == 200


def test_views_are_read_as_they_show():
    view = nx.karate_club_graph().subgraph([33, 2, 8, 30, 0])
    np.testing.assert_array_equal(dense(view), nx.to_numpy_array(view))


def test_what_is_no_graph_is_refused_with_the_remedy():
    with pytest.raises(TypeError, match="read_graph"):
        nxc.compete("edges.csv")
    with pytest.raises(ValueError, match="CompetitionClustering"):
        nxc.compete(np.ones((5, 3)), bipartite=False)


def test_a_graph_past_the_limit_is_refused_before_it_is_read():
    n = rules.MAX_NODES + 1
    with pytest.raises(ValueError, match="the limit is"):
        nxc.compete(sp.coo_array((n, n)))


@pytest.mark.parametrize("weighted", [False, True])
def test_later_edits_to_a_matrix_reach_neither_a_converted_graph_nor_a_result(weighted):
    G = nx.karate_club_graph()
    weight = "weight" if weighted else None
    matrix = nx.to_scipy_sparse_array(G, weight=weight, dtype=float)
    matrix = sp.csr_array((matrix.data, matrix.indices.astype("i4"), matrix.indptr.astype("i4")))
    before, graph, result = matrix.toarray(), nxc.CompetitionGraph(matrix), nxc.compete(matrix, 2)
    matrix.data[::2] = 0
    matrix.eliminate_zeros()
    np.testing.assert_array_equal(graph.to_scipy().toarray(), before)
    assert result.modularity == pytest.approx(
        nx.community.modularity(G, result.communities, weight)
    )


def test_an_edge_map_answers_in_either_order():
    edges = EdgeMap(nxc.CompetitionGraph(nx.path_graph("abc")), np.array([7, 9]))
    assert dict(edges) == {("a", "b"): 7, ("b", "c"): 9}
    assert edges["c", "b"] == 9
    assert ("a", "c") not in edges
    assert ("a", "z") not in edges
