"""Spread coarse values at random, so that yes/no, rating and category columns leave no gaps.

Such a column would otherwise cut the graph of neighbours into slices, one for each of its values.
"""

from collections.abc import Iterator

import numpy as np

WIDEST_STEP = 2.5  # A rare value is spread over at most this many standard deviations.


def steps_of(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each column's usual step, or 0 if no value repeats, and its number of values."""
    sample = X[:: 1 + len(X) // 20_000]
    gaps = [np.diff(np.unique(column)) for column in sample.T]
    steps = np.array([np.median(gap) if 0 < len(gap) < len(sample) - 1 else 0 for gap in gaps])
    return np.minimum(steps, WIDEST_STEP * X.std(axis=0)), 1 + np.array(list(map(len, gaps)))


def spread_out(
    X: np.ndarray, steps: np.ndarray, values: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Move each value anywhere within its step.

    The indicators of one category would still touch only at their corners. So they get a point of
    their box, among those where the row's own indicator is the highest.
    """
    spread = X + steps * rng.uniform(-0.5, 0.5, X.shape)
    rows = np.arange(len(X))
    for columns, kinds in _categories(X, values):
        draws = rng.uniform(-1, 1, (len(X), kinds.max() + 1))
        highest = draws.argmax(axis=1)
        draws[rows, highest], draws[rows, kinds] = draws[rows, kinds], draws[rows, highest]
        spread[:, columns] = steps[columns] * draws[:, : len(columns)]
    return spread


def _categories(X: np.ndarray, values: np.ndarray) -> Iterator[tuple[list[int], np.ndarray]]:
    """Yield each run of indicator columns that exclude each other, and which one each row has.

    A row that has none of them gets the next number.
    """
    columns: list[int] = []
    kinds = np.full(len(X), -1)
    for column in range(X.shape[1] + 1):
        binary = column < X.shape[1] and values[column] == 2
        high = X[:, column] > X[:, column].min() if binary else np.ones(len(X), bool)
        if columns and (kinds[high] >= 0).any():
            if len(columns) > 1:
                yield columns, np.where(kinds < 0, len(columns), kinds)
            columns, kinds = [], np.full(len(X), -1)
        if binary:
            kinds[high] = len(columns)
            columns.append(column)
