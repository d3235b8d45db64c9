"""Limits on the sizes of clusters."""

import numpy as np
import scipy.sparse as sp

from ..detection import Plan
from ..detection.checks import check_sizes
from ..detection.sizes import obeys, within_sizes
from ..graph import as_graph
from ..search.groups import pieces
from ..search.prepare import prepare
from .spaces import Space


def limited(
    graph: sp.csr_array,
    labels: np.ndarray,
    k: int | None,
    rng: np.random.Generator,
    min_size: int | None = None,
    max_size: int | None = None,
) -> np.ndarray:
    """Return `labels`, changed only if a cluster is too small or too large."""
    check_sizes(min_size, max_size, k, len(labels))
    if obeys(labels, min_size, max_size):
        return labels
    net, labels = prepare(as_graph(graph)), labels.astype(np.uint32)
    start = pieces(net, labels) if k is None else labels
    plan = Plan(k, min_size=min_size, max_size=max_size)
    return within_sizes(net, start, plan, int(rng.integers(2**53)))


def check_limits(
    space: Space, labels: np.ndarray, min_size: int | None, max_size: int | None
) -> None:
    """Refuse an answer in which keeping equal rows together has broken a limit."""
    repeats = space.which.max() + 1 < len(labels)
    if repeats and not obeys(labels, min_size, max_size):
        raise ValueError(
            "Equal rows share a cluster, and no way was found to keep to min_size and max_size "
            "with them. Drop the repeated rows, or widen the limits."
        )
