"""The spectral gap of each group, and its weakest cut, from noise that diffuses inside it."""

from typing import NamedTuple

import numpy as np

from ..runtime import U, kernel, scramble
from ..threads import next_task, parts_for, run_steps, share_of
from .constants import WALK_STEPS
from .network import Network, Rows, add_up, fetch_neighbors, weight_of

F = np.float32


class Diffusion(NamedTuple):
    gaps: np.ndarray  # For each group: near 1 if it is well knit, and near 0 if it is easy to cut.
    sides: np.ndarray  # For each node: which half of its group it lies in.


def diffuse(inner: Network, labels: np.ndarray, count: int, seed: int) -> Diffusion:
    """Smooth random values along the edges of `inner`, which all lie inside groups.

    What is left varies most slowly along the edges. Its Rayleigh quotient estimates the second
    eigenvalue of the group's normalized Laplacian, from above.
    """
    levels = np.empty((2, inner.size), F)
    moments = np.empty((inner.size, 4))
    arguments = inner.rows, levels, moments, seed
    run_steps(_diffuse, WALK_STEPS + 2, parts_for(inner.arcs, 4), inner.arcs, arguments)
    volume, first, second, roughness = add_up(labels, moments, count).T
    mean = first / (volume + 1e-300)
    variation = second - mean * first
    gaps = np.divide(roughness, 2 * variation, out=np.ones(count), where=variation > 1e-12 * second)
    return Diffusion(gaps.clip(0, 1), levels[WALK_STEPS & 1] > mean[labels])


@kernel
def _diffuse(
    board: np.ndarray, rows: Rows, levels: np.ndarray, moments: np.ndarray, seed: int
) -> None:
    """Step 0 draws the noise, and the last step measures it. Negative edges push levels apart."""
    taken = 0
    while True:
        step, part = next_task(board, taken)
        if step < 0:
            return
        taken += 1
        first, last = share_of(board, part, levels.shape[1])
        before, after = levels[1 - (step & 1)], levels[step & 1]
        if step == 0:
            for i in range(first, last):
                after[i] = scramble(seed, i) * 2.0**-31 - 1
        elif step <= WALK_STEPS:
            for i in range(first, last):
                fetch_neighbors(rows, min(i + 4, last - 1), before, 1)
                pull, degree = F(0), F(1e-30)
                for e in range(U(rows.starts[i]), U(rows.ends[i])):
                    pull += weight_of(rows, e) * (before[rows.heads[e]] - before[i])
                    degree += abs(weight_of(rows, e))
                # A step of three quarters keeps the two sides of a two-mode group from swapping.
                after[i] = before[i] + F(0.75) * pull / degree
        else:
            for i in range(first, last):
                fetch_neighbors(rows, min(i + 4, last - 1), before, 1)
                roughness = degree = F(0)
                for e in range(U(rows.starts[i]), U(rows.ends[i])):
                    roughness += weight_of(rows, e) * (before[rows.heads[e]] - before[i]) ** 2
                    degree += abs(weight_of(rows, e))
                level = np.float64(before[i])
                moments[i, 0] = degree
                moments[i, 1] = degree * level
                moments[i, 2] = degree * level * level
                moments[i, 3] = roughness
