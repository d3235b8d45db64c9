"""Turn a table's measurements and categories into numbers whose distances mean something."""

from typing import NamedTuple

import numpy as np
from scipy.stats import skew

from ..io.tables import Table

_SKEWED = 1.0  # the usual threshold for a highly skewed distribution


class Features(NamedTuple):
    """The matrix to cluster, the heading behind each of its columns, and those on a log scale."""

    X: np.ndarray
    origins: list[str]
    logged: list[str]


def features_of(table: Table, scale: bool) -> Features:
    """Return the measurements, standardized if `scale`, and an indicator for each category."""
    columns, origins, logged = [], list(table.columns), []
    for heading, values in zip(table.columns, table.values.T, strict=True):
        if scale and np.ptp(values) and not np.isin(values, (0, 1)).all():  # 0 or 1 is a category.
            values = values / abs(values).max()  # Squares of huge numbers would overflow.
            if (compressed := _compressed(values)) is not None:
                values = compressed
                logged.append(heading)
            values = (values - values.mean()) / values.std()
        columns.append(values)
    for heading, cells in table.categories.items():
        kinds, codes = np.unique(cells.astype(str), return_inverse=True)
        # Two kinds need one indicator. More have one each, and any two are a distance 1 apart.
        indicators = [codes == 1] if len(kinds) <= 2 else np.eye(len(kinds))[:, codes] / np.sqrt(2)
        columns += list(indicators)
        origins += [heading] * len(indicators)
    return Features(np.column_stack(columns).astype(float), origins, logged)


def _compressed(values: np.ndarray) -> np.ndarray | None:
    """Return amounts such as money on a log scale, if that removes most of a strong skew.

    The inverse hyperbolic sine is a logarithm that also takes zeros and refunds.
    """
    if values.std() < 1e-6 or (before := skew(values)) < _SKEWED:
        return None
    compressed = np.arcsinh(values / np.quantile(abs(values[values != 0]), 0.05))
    return compressed if abs(skew(compressed)) < 0.75 * before else None
