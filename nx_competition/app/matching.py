"""Renumber a partition so that its groups keep the letters and colours of another's."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..models.truth import contingency_table


def renumber_like(labels: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Give each group the number of its match in `reference`, or else one that it does not use."""
    table = contingency_table(labels, reference)
    groups, matches = linear_sum_assignment(table, maximize=True)
    overlapping = table[groups, matches] > 0
    numbers = np.full(len(table) + 1, -1)  # The last entry keeps -1 as it is.
    numbers[groups[overlapping]] = matches[overlapping]
    unmatched = np.setdiff1d(labels[labels >= 0], groups[overlapping])
    unused = np.setdiff1d(np.arange(sum(table.shape)), reference)
    numbers[unmatched] = unused[: len(unmatched)]
    return numbers[labels]
