import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn import datasets
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import adjusted_rand_score, pairwise_distances
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsTransformer, kneighbors_graph
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.utils.estimator_checks import parametrize_with_checks

import nx_competition as nxc
from nx_competition.cluster import metric

METHODS = ["edge_domination", "particle_competition"]
CORNERS = 9 * np.eye(3)


def model(k=None, **settings):
    return nxc.CompetitionClustering(k, **{"random_state": 0} | settings)


def blobs(n=240, seed=0):
    return datasets.make_blobs(n, centers=CORNERS, random_state=seed)


def ari(estimator, X, truth):
    return adjusted_rand_score(truth, estimator.fit_predict(X))


@parametrize_with_checks([nxc.CompetitionClustering(), nxc.CompetitionClustering(2)])
def test_scikit_learn_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("counted", [True, False])
@pytest.mark.parametrize(
    "data",
    [
        datasets.make_moons(400, noise=0.07, random_state=5),
        datasets.make_circles(500, noise=0.05, factor=0.5, random_state=5),
        datasets.make_blobs(450, centers=[[0, 0], [6, 0], [3, 6]], random_state=5),
        datasets.make_blobs(
            [1500, 50, 50], centers=[[0, 0], [8, 0], [0, 8]], cluster_std=[1.5, 0.5, 0.5],
            random_state=5,
        ),
        datasets.make_blobs(500, 20, centers=7, cluster_std=3, random_state=5),
    ],
    ids=["moons", "circles", "blobs", "unequal", "wide"],
)  # fmt: skip
def test_evident_clusters_are_found_with_or_without_their_number(data, counted, method):
    X, truth = data
    fitted = model(len(set(truth)) if counted else None, method=method).fit(X)
    assert fitted.n_clusters_ == len(set(truth))
    assert adjusted_rand_score(truth, fitted.labels_) > 0.93


@pytest.mark.parametrize("columns", [2, 3, 10])
def test_one_gaussian_is_one_cluster(columns):
    X = np.random.default_rng(0).normal(size=(800, columns))
    assert model().fit(X).n_clusters_ == 1


def test_iris_is_two_or_three_clusters():
    assert model().fit(datasets.load_iris().data).n_clusters_ in (2, 3)


def test_the_learned_metric_sees_through_columns_of_noise():
    X, truth = datasets.make_blobs(500, 4, centers=4, cluster_std=1.5, random_state=2)
    X = scale(np.c_[X, np.random.default_rng(0).normal(size=(500, 30))])
    assert ari(model(4), X, truth) > max(0.7, ari(model(4, learn_metric=False), X, truth) + 0.15)


def test_ratings_are_not_clustered_by_the_values_of_one_column():
    X, truth = datasets.make_blobs(800, 6, centers=3, cluster_std=3, random_state=0)
    assert ari(model(3), scale(np.round(X / 5).clip(-2, 2)), truth) > 0.75


def test_without_shrinkage_the_leading_direction_is_fishers(monkeypatch):
    X, truth = datasets.load_wine(return_X_y=True)
    monkeypatch.setattr(metric, "SHRINKAGE", 0)
    ours = X @ metric.discriminant_directions(X, np.zeros(13), truth)[:, -1]
    fishers = LinearDiscriminantAnalysis().fit_transform(X, truth)[:, 0]
    assert abs(np.corrcoef(ours, fishers)[0, 1]) == pytest.approx(1)


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
def test_repeats_change_nothing_and_share_label_and_membership(form):
    X, _ = datasets.load_iris(return_X_y=True)
    X = np.unique(X, axis=0)
    source = np.r_[np.arange(len(X)), [3] * 200, [77] * 40]
    clean, fitted = model(3).fit(X), model(3).fit(form(X[source]))
    assert adjusted_rand_score(clean.labels_[source], fitted.labels_) == 1
    assert (np.diff(np.bincount(fitted.labels_)) <= 0).all()
    shares = fitted.membership_.toarray()
    np.testing.assert_array_equal(shares, shares[source])
    np.testing.assert_array_equal(shares.argmax(axis=1), fitted.labels_)
    np.testing.assert_array_equal(fitted.result_.confidence, shares.max(axis=1))
    assert fitted.graph_.shape == (len(source),) * 2


@given(
    arrays(float, st.tuples(st.integers(1, 50), st.integers(1, 4)), elements=st.integers(-2, 2)),
    st.sampled_from([None, 1, 2, 3, 7]),
    st.sampled_from(["euclidean", "cosine", "hamming"]),
)
def test_small_tables_full_of_ties_get_a_valid_answer(X, k, distance):
    estimator = model(k, metric=distance)
    rows = X / np.linalg.norm(X, axis=1, keepdims=True).clip(1) if distance == "cosine" else X
    if k and k > len(np.unique(rows.round(9), axis=0)):
        with pytest.raises(ValueError, match="distinct rows"):
            estimator.fit(X)
        return
    labels = estimator.fit_predict(X)
    assert set(labels) == set(range(k or estimator.n_clusters_))
    np.testing.assert_array_equal(estimator.predict(X), labels)
    np.testing.assert_allclose(estimator.membership_.sum(axis=1), 1)
    assert (estimator.graph_ != estimator.graph_.T).nnz == 0


@pytest.mark.parametrize(
    "change",
    [
        lambda X: X * 1e-170,
        lambda X: X * 1e170,
        lambda X: X + 1e9,
        lambda X: np.c_[X, np.full((len(X), 20), 1e12)],
        lambda X: pd.DataFrame(X, columns=list("abcd")),
    ],
    ids=["tiny", "huge", "far", "constant columns", "frame"],
)
def test_units_origin_and_constant_columns_do_not_matter(change):
    X, truth = datasets.load_iris(return_X_y=True)
    assert ari(model(3), change(X), truth) > 0.8


@pytest.mark.parametrize("columns", [2, 5])
@pytest.mark.parametrize("sizes", [[40, 50, 60, 70], [70, 40, 60, 50]])
def test_pieces_of_the_graph_join_their_nearest(sizes, columns):
    centres = np.outer([0, 20, 200, 220], np.ones(columns))
    X, piece = datasets.make_blobs(sizes, centers=centres, random_state=0)
    assert ari(model(2), X, piece // 2) == 1


@pytest.mark.parametrize(
    "settings",
    [
        {"metric": "manhattan"},
        {"metric": "cosine"},
        {"metric": "minkowski", "metric_params": {"p": 3}},
        {"metric": "mahalanobis", "metric_params": {"VI": np.eye(3)}},
        {"metric": lambda a, b: abs(a - b).max()},
    ],
)
def test_other_metrics_fit_and_predict(settings):
    X, truth = blobs(150)
    fitted = model(3, **settings).fit(X[:100])
    assert adjusted_rand_score(truth, np.r_[fitted.labels_, fitted.predict(X[100:])]) == 1


def test_wide_sparse_rows_by_cosine():
    rng, truth = np.random.default_rng(0), np.arange(150) % 3
    rates = 0.01 + 0.3 * (np.arange(300) % 3 == truth[:, None])
    X = sp.csr_array(rng.poisson(rates) * rng.integers(1, 50, (150, 1)))
    fitted = model(metric="cosine").fit(X)
    assert adjusted_rand_score(truth, fitted.labels_) == 1
    np.testing.assert_array_equal(fitted.predict(X.toarray()), fitted.labels_)


@pytest.mark.parametrize("sparse", [False, True])
def test_precomputed_distances_give_the_answer_of_the_table(sparse):
    X, _ = datasets.make_blobs(200, centers=3, cluster_std=3, random_state=1)
    new, direct = X[:50] + 0.1, model(3).fit(X)
    if sparse:
        steps = KNeighborsTransformer(n_neighbors=20), model(3, metric="precomputed")
        pipeline = make_pipeline(*steps).fit(X)
        fitted, placed = pipeline[-1], pipeline.predict(new)
    else:
        fitted = model(3, metric="precomputed").fit(pairwise_distances(X))
        placed = fitted.predict(pairwise_distances(new, X))
    np.testing.assert_allclose(fitted.graph_.toarray(), direct.graph_.toarray(), atol=1e-9)
    np.testing.assert_array_equal(fitted.labels_, direct.labels_)
    np.testing.assert_array_equal(placed, direct.predict(new))


@pytest.mark.parametrize("k", [None, 3])
def test_a_precomputed_graph_may_hold_repeats_or_only_links(k):
    X, truth = blobs()
    assert ari(model(k, metric="precomputed"), kneighbors_graph(X, 10), truth) == 1
    source = np.r_[np.arange(len(X)), [0] * 30]
    distances = kneighbors_graph(X[source], 10, mode="distance")
    assert ari(model(k, metric="precomputed"), distances, truth[source]) == 1


def test_the_plain_graph_runs_the_papers_pipeline():
    X, _ = datasets.make_moons(200, noise=0.1, random_state=0)
    options = {"classes": 8, "competition": 0.5, "refine": False}
    fitted = model(2, graph="plain", n_neighbors=7, options=options).fit(X)
    arcs = kneighbors_graph(X, 7)
    assert (fitted.graph_ != arcs.maximum(arcs.T)).nnz == 0
    expected = nxc.compete(fitted.graph_, 2, seed=np.random.default_rng(0), **options)
    np.testing.assert_array_equal(fitted.labels_, expected.labels)


def test_grid_search_over_a_pipeline_scores_held_out_rows():
    X, truth = datasets.load_wine(return_X_y=True)
    search = GridSearchCV(
        make_pipeline(StandardScaler(), model()),
        {"competitionclustering__n_clusters": [2, 3, 6]},
        scoring="adjusted_rand_score",
        cv=KFold(3, shuffle=True, random_state=0),
    ).fit(X, truth)
    assert search.best_params_ == {"competitionclustering__n_clusters": 3}
    assert search.best_score_ > 0.75


def test_a_row_between_clusters_is_shared():
    X, _ = datasets.make_blobs(400, centers=[[-2.5, 0], [2.5, 0]], random_state=0)
    shares = model(2).fit(X).predict_membership([[-3, 0], [0, 0]]).toarray().max(axis=1)
    assert shares[0] > 0.99 > shares[1]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"n_clusters": 0}, "n_clusters=0"),
        ({"n_clusters": 2.5}, "n_clusters=2.5"),
        ({"n_clusters": 31}, "30 distinct rows"),
        ({"n_neighbors": 0}, "n_neighbors=0"),
        ({"graph": "knn"}, "'adaptive' or 'plain'"),
        ({"method": "edges"}, "method='edges'"),
        ({"metric": "nearness"}, "metric"),
        ({"metric": "precomputed"}, "square matrix"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        nxc.CompetitionClustering(**settings).fit(abs(blobs(30)[0]))
