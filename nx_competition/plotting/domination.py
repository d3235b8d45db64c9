"""How domination grows as particles compete."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from .figures import new_axes
from .style import community_colors, plain

_POINTS = 2000


def draw_domination(runs: Any, *, ax: Axes | None = None) -> Axes:
    """Plot the average domination level R(t) of particle competitions, Silva & Zhao's eq. 17.

    Each curve starts at about 1 / K, where K particles share all nodes equally, and would reach 1
    if every node had but one visitor.

    Parameters
    ----------
    runs : ParticleSimulation, or a list or dict of them
        What `simulate_particles` returned. A dict's keys name the curves.
    ax : matplotlib.axes.Axes, optional
        Where to draw. The default is a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    named = isinstance(runs, Mapping)
    listed = (
        list(runs.values()) if named else list(runs) if isinstance(runs, list | tuple) else [runs]
    )
    if not listed or not all(hasattr(run, "times") for run in listed):
        raise TypeError(
            "Only simulate_particles records domination over time: pass what it returns. For "
            "other results, use draw or draw_unfoldings."
        )
    names = list(runs) if named else [f"{run.domination.shape[1]} particles" for run in listed]
    ax = new_axes(7, 4) if ax is None else ax
    curves = []
    for run, color in zip(listed, community_colors(len(listed)), strict=True):
        kept = np.unique(np.linspace(0, len(run.times) - 1, _POINTS).astype(int))
        curves += ax.plot(run.times[kept], run.average_domination[kept], color=color)
    ax.set(xlabel="Step t", ylabel="Average domination R(t)", ylim=(0, 1.02))
    ax.margins(x=0)
    ax.grid(axis="y", color="0.9")
    ax.spines[["top", "right"]].set_visible(False)
    ax.legend(curves, list(map(plain, names)), frameon=False, loc="lower right")
    return ax
