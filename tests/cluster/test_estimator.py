import multiprocessing
import os
from itertools import pairwise

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn import datasets
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import (
    adjusted_rand_score,
    pairwise_distances,
    pairwise_distances_argmin,
    roc_auc_score,
)
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsTransformer, kneighbors_graph
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.utils.estimator_checks import parametrize_with_checks
from threadpoolctl import threadpool_limits

import nx_competition as nxc
from nx_competition.cluster import index, metric

METHODS = ["edge_domination", "particle_competition"]
CORNERS = 9 * np.eye(3)


def model(k=None, **settings):
    return nxc.CompetitionClustering(k, **{"random_state": 0} | settings)


def blobs(n=240, seed=0):
    return datasets.make_blobs(n, centers=CORNERS, random_state=seed)


def ari(estimator, X, truth):
    return adjusted_rand_score(truth, estimator.fit_predict(X))


@parametrize_with_checks(
    [nxc.CompetitionClustering(), nxc.CompetitionClustering(2), metric.ClusterMetric()]
)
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
    gains = []
    for seed in range(12):
        X, truth = datasets.make_blobs(500, 4, centers=4, cluster_std=1.5, random_state=seed)
        X = scale(np.c_[X, np.random.default_rng(0).normal(size=(500, 30))])
        gains.append(ari(model(4), X, truth) - ari(model(4, learn_metric=False), X, truth))
    assert np.mean(gains) > 0.1


def test_ratings_are_not_clustered_by_the_values_of_one_column():
    X, truth = datasets.make_blobs(800, 6, centers=3, cluster_std=3, random_state=0)
    assert ari(model(3), scale(np.round(X / 5).clip(-2, 2)), truth) > 0.75


def test_without_shrinkage_the_leading_direction_is_fishers(monkeypatch):
    X, truth = datasets.load_wine(return_X_y=True)
    monkeypatch.setattr(metric, "ROUNDNESS", 0)
    ours = metric.ClusterMetric(rounds=1).fit_transform(X, truth)[:, -1]
    fishers = LinearDiscriminantAnalysis().fit_transform(X, truth)[:, 0]
    assert abs(np.corrcoef(ours, fishers)[0, 1]) == pytest.approx(1)


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
def test_repeats_share_label_and_membership(form):
    X, _ = datasets.load_iris(return_X_y=True)
    X = np.unique(X, axis=0)
    source = np.r_[np.arange(len(X)), [3] * 200, [77] * 40]
    fitted = model(3).fit(form(X[source]))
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
    new, direct = X[:50] + 0.1, model(3, learn_metric=False).fit(X)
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
    assert ari(model(3, metric="precomputed"), distances, truth[source]) == 1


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


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("draw", ["random", "standard_normal"])
@pytest.mark.parametrize("shape", [(2000, 1), (150, 4), (400, 20)])
def test_noise_is_one_cluster(shape, draw, seed):
    X = getattr(np.random.default_rng(seed), draw)(shape)
    assert model(random_state=seed).fit(X).n_clusters_ == 1


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", ["yes/no", "rating", "year", "category"])
def test_a_random_coarse_column_splits_no_cluster(kind, seed):
    rng = np.random.default_rng(seed)
    X, truth = datasets.make_blobs(600, centers=CORNERS[:, :2], random_state=seed)
    extra = {
        "yes/no": rng.integers(2, size=600),
        "rating": rng.integers(1, 6, 600),
        "year": rng.integers(2007, 2010, 600),
        "category": np.eye(4)[rng.integers(4, size=600)] / np.sqrt(2),
    }[kind]
    X = np.c_[scale(X), extra if kind == "category" else scale(extra)]
    assert ari(model(random_state=seed), X, truth) > 0.98


def test_repeated_rows_count_as_density():
    rng = np.random.default_rng(0)
    ages = np.r_[rng.normal(20, 3, 5000), rng.normal(45, 6, 5000)].round()
    assert ari(model(), ages[:, None], np.arange(10_000) // 5000) > 0.95
    assert ari(model(), np.repeat([[0, 0], [5, 5]], 300, axis=0), np.arange(600) // 300) == 1


def test_overlapping_clusters_are_counted_without_a_valley():
    X, truth = datasets.load_wine(return_X_y=True)
    assert ari(model(), scale(X), truth) > 0.8


def short_texts(topical):
    """Return TF-IDF rows of ten words, of which a share comes from one of 20 topics."""
    rng = np.random.default_rng(0)
    topic, frequency = rng.integers(20, size=2000), 1 / np.arange(1, 3001)
    common = rng.choice(3000, (2000, 10), p=frequency / frequency.sum())
    own = rng.choice(60, (2000, 10), p=frequency[:60] / frequency[:60].sum())
    words = np.where(rng.random(own.shape) < topical, 1000 + 60 * topic[:, None] + own, common)
    counts = sp.csr_array((np.ones(words.size), (np.arange(2000).repeat(10), words.ravel())))
    return TfidfTransformer().fit_transform(counts), topic


@pytest.mark.parametrize("k", [None, 20])
def test_short_texts_do_better_than_modularity_on_their_graph(k):
    X, topic = short_texts(0.35)
    G = nx.Graph(kneighbors_graph(X, 15, metric="cosine"))
    groups = nx.community.louvain_communities(G, seed=0, backend="networkx")
    theirs = {node: c for c, group in enumerate(groups) for node in group}
    bar = adjusted_rand_score(topic, [theirs[node] for node in range(len(topic))])
    assert ari(model(k, metric="cosine"), X, topic) > bar > 0.7


def test_texts_without_topics_are_one_cluster():
    assert model(metric="cosine").fit(short_texts(0)[0]).n_clusters_ == 1


def test_rounding_errors_and_infinite_distances_are_taken():
    X, truth = blobs()
    distances = pairwise_distances(X) - 1e-12
    distances[distances > 6] = np.inf
    assert ari(model(metric="precomputed"), distances, truth) == 1


@pytest.mark.parametrize("similar", [np.corrcoef, lambda X: np.exp(-pairwise_distances(X))])
def test_similarities_are_refused_as_distances(similar):
    with pytest.raises(ValueError, match=r"similarities.*compete\(X\)"):
        model(metric="precomputed").fit(similar(blobs()[0]))


def test_a_higher_resolution_gives_more_clusters_and_levels_are_nested():
    X, _ = blobs(600)
    counts = [model(resolution=r).fit(X).n_clusters_ for r in (0.05, 1, 5)]
    assert 3 == counts[0] < counts[1] < counts[2]
    levels = [level.labels for level in model().fit(X).result_.levels]
    assert len(levels) > 1
    for coarse, fine in pairwise(levels):
        assert len(set(zip(coarse, fine, strict=True))) == len(set(fine)) > len(set(coarse))


def test_runs_give_each_row_a_stability():
    X, truth = datasets.make_moons(300, noise=0.05, random_state=0)
    fitted = model(options={"runs": 3}).fit(X)
    assert adjusted_rand_score(truth, fitted.labels_) == 1
    np.testing.assert_array_equal(fitted.result_.stability, np.ones(300))


@pytest.mark.parametrize(("name", "remedy"), [("seed", "random_state="), ("known", "known=")])
def test_options_that_belong_elsewhere_say_where(name, remedy):
    with pytest.raises(ValueError, match=remedy):
        model(options={name: 1}).fit(blobs()[0])


@pytest.mark.parametrize(("names", "unknown"), [([7, 3, 5], -1), (["x", "y", "z"], None)])
def test_known_labels_are_kept_and_spread(names, unknown):
    X, truth = blobs()
    wanted = np.array(names, object)[truth]
    known = np.where(np.arange(len(X)) < 15, wanted, unknown)
    fitted = model().fit(X, known=known)
    assert fitted.labels_.tolist() == fitted.predict(X).tolist() == wanted.tolist()


def test_a_cluster_without_a_known_row_gets_a_new_label():
    X, truth = blobs()
    known = np.where((np.arange(len(X)) < 15) & (truth < 2), truth + 4, -1)
    assert model().fit(X, known=known).labels_.tolist() == (truth + 4).tolist()


def test_strange_rows_score_high_and_far_rows_belong_nowhere():
    X, _ = blobs(600)
    strange = np.random.default_rng(0).uniform(-10, 20, (30, 3))
    fitted = model(3).fit(np.r_[X, strange])
    assert roc_auc_score(np.arange(630) >= 600, fitted.outlier_scores_) > 0.95
    near, far = fitted.predict_membership([CORNERS[0], [900, 0, 0]]).toarray().max(axis=1)
    assert near > 0.99
    assert far < 0.35


def _fit_wide_blobs():
    X, truth = datasets.make_blobs(3000, 30, centers=3, random_state=0)
    assert ari(model(), X, truth) == 1


@pytest.mark.skipif(not hasattr(os, "fork"), reason="There is no fork here.")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("exact_rows", [20_000, 1000])
def test_a_fit_ends_in_a_forked_process(monkeypatch, exact_rows):
    monkeypatch.setattr(index, "EXACT_ROWS", exact_rows)
    with threadpool_limits(2):
        pairwise_distances_argmin(*np.ones((2, 1000, 30)))  # This starts OpenMP's threads.
        _fit_wide_blobs()
        child = multiprocessing.get_context("fork").Process(target=_fit_wide_blobs, daemon=True)
        child.start()
    child.join(120)
    assert child.exitcode == 0


@pytest.mark.parametrize("seed", range(3))
def test_three_piles_in_a_plane_are_three_clusters(seed):
    X = np.repeat([[0, 0], [10, 0], [0, 10]], 300, axis=0)
    assert nxc.CompetitionClustering(random_state=seed).fit(X).n_clusters_ == 3


def test_size_limits_change_only_what_breaks_them():
    X, _ = datasets.make_blobs([300, 300, 30], centers=[[0, 0], [7, 0], [0, 7]], random_state=0)

    def labels(X, **limits):
        return nxc.CompetitionClustering(random_state=0, options=limits).fit_predict(X)

    assert np.array_equal(labels(X, min_size=2, max_size=600), labels(X))
    sizes = np.bincount(labels(X, min_size=20, max_size=200))
    assert 20 <= sizes.min() <= sizes.max() <= 200
    assert len(sizes) <= 8
    with pytest.raises(ValueError, match="Drop the repeated rows"):
        labels(np.repeat([[0, 0], [5, 5]], 300, axis=0), max_size=100)
