"""The legend, and the room that it leaves for a graph inside the axes."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from .marks import NEGATIVE, shorten
from .scene import Scene
from .style import UNOWNED, plain

LEGEND_ROWS = 12  # as many as there are colour-blind-safe colours
NARROW = 360  # In axes of fewer points than this, the legend goes below and the type is smaller.

Entry = tuple[str, dict[str, Any]]  # a text, and the style of its mark

NOTE: dict[str, Any] = {"marker": ""}
NEGATIVE_EDGE: Entry = "negative edge", {"marker": "", **NEGATIVE, "lw": 1}
SIDES: list[Entry] = [
    ("first side", {"color": "0.4", "ms": 6}),
    ("second side", {"color": "0.4", "ms": 6, "marker": "s"}),
]


def size_in_points(ax: Axes) -> np.ndarray:
    """Return the width and the height that `ax` has once its figure is laid out."""
    figure: Any = ax.figure.figure
    ax.set_axis_off()
    ax.set_aspect("auto")
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    return ax.bbox.size * 72 / figure.dpi


def community_entries(scene: Scene, most: int) -> list[Entry]:
    """Return an entry for each of the `most` largest communities, and for the other nodes."""
    listed, sizes = scene.largest(most), scene.sizes
    entries: list[Entry] = [
        (f"{shorten(scene.title(c))}  ({sizes[c]:,})", {"color": scene.palette[c]}) for c in listed
    ]
    if others := np.count_nonzero(sizes) - len(listed):
        entries.append((f"{others:,} more  ({sizes.sum() - sizes[listed].sum():,})", NOTE))
    if unowned := int((scene.labels < 0).sum()) - scene.isolates:
        entries.append((f"unowned  ({unowned:,})", {"color": UNOWNED}))
    if scene.isolates:
        entries.append((f"isolates  ({scene.isolates:,})", {"color": UNOWNED}))
    return entries


def place(
    ax: Axes, entries: list[Entry], title: str, points: float, columns: int = 1, below: bool = False
) -> np.ndarray:
    """Put a legend inside `ax`, at the right or `below`. Return its width and height in points."""
    dot: dict[str, Any] = {"linestyle": "", "marker": "o", "ms": points - 1, "mew": 0}
    legend = ax.legend(
        [Line2D([], [], **(dot | style)) for _, style in entries],
        [plain(text) for text, _ in entries],
        title=title,
        loc="lower center" if below else "center right",
        ncols=columns,
        frameon=False,
        fontsize=points,
        title_fontsize=points + 1,
        handletextpad=0.3,
        handlelength=1.4,
        columnspacing=0.8,
        labelspacing=0.3 if below else 0.5,
        borderaxespad=0,
        alignment="center" if below else "left",
    )
    legend.set_in_layout(False)
    return np.asarray(legend.get_window_extent().size) * 72 / ax.figure.dpi


def add_legend(ax: Axes, scene: Scene, extras: list[Entry], size: np.ndarray) -> np.ndarray:
    """Put a legend inside axes of this `size`. Return the points that it takes, right and below."""
    below = size[0] < NARROW and size[0] < 1.6 * size[1]
    points = 7 if size[0] < NARROW else 9
    # Try more columns, and then fewer communities, until the legend leaves room for the graph.
    shapes = [
        (most, n) for most in (LEGEND_ROWS, 8, 5, 3) for n in ((4, 3, 2, 1) if below else (1,))
    ]
    for most, columns in shapes:
        entries = community_entries(scene, most) + extras
        taken = place(ax, entries, "Community (nodes)", points, columns, below)
        if (taken <= size * ([1, 0.36] if below else [1, 1])).all():
            break
    return np.minimum(taken * [not below, below], 0.6 * size)
