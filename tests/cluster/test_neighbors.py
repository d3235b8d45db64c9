import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs

from nx_competition.cluster import index, neighbors


@given(arrays(float, (12, 2), elements=st.sampled_from([0.0, -0.0, 1.0, 2.5])), st.booleans())
def test_rows_are_one_if_and_only_if_they_are_equal(X, sparse):
    first, which = neighbors.distinct_rows(sp.csr_array(X) if sparse else X)
    equal = cdist(X, X) == 0
    np.testing.assert_array_equal(first[which], equal.argmax(axis=1))
    assert len(first) == len(set(which))


def test_both_graphs_match_their_dense_definitions():
    X = np.random.default_rng(0).normal(size=(40, 3))
    D = cdist(X, X)
    ranked = np.sort(D, axis=1)
    lists, s = (D > 0) & (ranked[:, [5]] >= D), ranked[:, 3]
    weights = lists * (np.exp(-(D**2) / np.outer(s, s)) + neighbors.LEAST_WEIGHT)
    found = index.nearest(X, 5)
    np.testing.assert_array_equal(found.plain_graph().toarray(), lists | lists.T)
    np.testing.assert_allclose(found.adaptive_graph().toarray(), weights + weights.T)


@pytest.mark.parametrize("dimension", [1, 2, 4])
def test_dimension_is_that_of_the_rows_not_of_the_table(dimension):
    rng = np.random.default_rng(0)
    axes = np.linalg.qr(rng.normal(size=(10, dimension)))[0]
    X = rng.uniform(size=(2000, dimension)) @ axes.T
    assert index.nearest(X, 12).dimension() == pytest.approx(dimension, rel=0.15)


@pytest.mark.parametrize("outlier", [0, 1e7])
def test_the_approximate_search_finds_nearly_all_neighbours(monkeypatch, outlier):
    X = make_blobs(9000, 8, centers=6, random_state=0)[0] + 1e6
    X[0] += outlier
    exact = index.nearest(X, 10)
    monkeypatch.setattr(index, "EXACT_ROWS", 1000)
    found = index.nearest(X, 10)
    hits = (found.indices[:, :, None] == exact.indices[:, None, :]).any(axis=2)
    assert 0.9 < hits.mean() < 1
    true = np.linalg.norm(X[found.indices] - X[:, None], axis=2)
    np.testing.assert_allclose(found.distances[1:], true[1:], rtol=1e-4)
    assert (true > 0).all()


def test_rows_of_a_sparse_graph_may_list_any_number_of_neighbours():
    distances = sp.csr_array(np.array([[0, 3, 1, 2], [0, 0, 5, 0], [1, 5, 0, 0], [0, 0, 0, 0.0]]))
    found = neighbors.listed(distances, 2)
    np.testing.assert_array_equal(found.distances, [[1, 2], [5, np.inf], [1, 5], [np.inf] * 2])
    assert found.indices[0].tolist() == [2, 3]
    assert np.transpose(sp.triu(found.adaptive_graph()).nonzero()).tolist() == [
        [0, 2], [0, 3], [1, 2]
    ]  # fmt: skip
