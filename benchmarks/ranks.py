"""Compare methods over several data sets by their ranks (Demšar 2006)."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

LEVEL = 0.05


class Comparison(NamedTuple):
    """The Friedman test, in Iman and Davenport's form, and the Bonferroni-Dunn test."""

    ranks: pd.Series  # 1 is best
    statistic: float  # F_F: the methods differ if it is above `critical`
    critical: float
    difference: float  # CD: a method differs from the control if their ranks are this far apart

    def describe(self, control):
        ranks = ", ".join(f"{name} {rank:.2f}" for name, rank in self.ranks.sort_values().items())
        behind = self.ranks.index[self.ranks - self.ranks[control] >= self.difference]
        beaten = ", ".join(behind) if self.statistic > self.critical else ""
        return (
            f"Average ranks: {ranks}. F_F = {self.statistic:.2f} (critical {self.critical:.2f}), "
            f"CD = {self.difference:.2f}. Significantly behind {control}: {beaten or 'none'}."
        )


def compare(scores):
    """Test a frame of scores, higher being better, with a row a data set and a column a method."""
    return from_ranks(scores.rank(axis=1, ascending=False).mean(), len(scores))


def from_ranks(ranks, sets):
    """Test average `ranks` over a number of data `sets`."""
    k = len(ranks)
    chi_square = 12 * sets / (k * (k + 1)) * ((ranks**2).sum() - k * (k + 1) ** 2 / 4)
    statistic = (sets - 1) * chi_square / (sets * (k - 1) - chi_square)
    critical = stats.f.isf(LEVEL, k - 1, (k - 1) * (sets - 1))
    difference = stats.norm.isf(LEVEL / (2 * (k - 1))) * np.sqrt(k * (k + 1) / (6 * sets))
    return Comparison(ranks, statistic, critical, difference)
