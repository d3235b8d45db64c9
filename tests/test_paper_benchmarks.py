"""The generators and statistics behind docs/papers.md."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

FOLDER = Path(__file__).parents[1] / "benchmarks"
tables, ranks, shapes = (
    SimpleNamespace(**runpy.run_path(str(FOLDER / f"{name}.py")))
    for name in ("tables", "ranks", "shapes")
)


def test_the_first_papers_statistics_follow_from_its_ranks():
    test = ranks.from_ranks(pd.Series([36, 67, 69, 74, 38, 49, 31]) / 13, 13)
    assert test[1:] == pytest.approx((8.05, 2.23, 2.24), abs=0.011)


def test_of_the_second_papers_only_the_critical_value_does():
    test = ranks.from_ranks(pd.Series([4.8, 4.3, 5.4, 3.6, 4.8, 3.5, 1.6]), 10)
    chi_square = 120 / 56 * (121.5 - 112)  # the squares of the ranks add up to 121.5
    assert test.statistic == pytest.approx(9 * chi_square / (60 - chi_square))  # 4.62, not 4.88
    assert test.critical == pytest.approx(2.27, abs=0.01)
    assert test.difference == pytest.approx(2.638 * (56 / 60) ** 0.5, abs=0.01)  # 2.55, not 3.33


def test_friedman_statistic_matches_scipy():
    scores = pd.DataFrame(np.random.default_rng(0).normal(size=(9, 4)) + np.arange(4))
    chi_square, test = stats.friedmanchisquare(*scores.T.values).statistic, ranks.compare(scores)
    assert test.statistic == pytest.approx(8 * chi_square / (27 - chi_square))
    assert test.ranks.idxmin() == 3


def test_accuracy_matches_one_to_one_and_counts_unowned_rows_as_wrong():
    truth = np.array([0, 0, 0, 0, 1, 1, 1, 1])
    assert tables.accuracy(truth, [5, 5, 3, 3, 1, 1, 1, 1]) == 75
    assert tables.accuracy(truth, [0, 0, 0, 0, -1, -1, -1, -1]) == 50


@pytest.mark.parametrize("name", ["banana", "highleyman", "lithuanian", "spirals"])
def test_shapes_have_equal_classes_that_neighbours_tell_apart_and_no_line_does(name):
    train, test = (getattr(shapes, name)(1000, np.random.default_rng(seed)) for seed in (0, 1))
    assert np.bincount(train[1]).tolist() == [500, 500]
    local, linear = (
        model.fit(*train).score(*test) for model in (KNeighborsClassifier(9), LogisticRegression())
    )
    assert local > max(0.9, linear + 0.05)
