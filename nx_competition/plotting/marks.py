"""The marks of a picture: discs, pies, edges, names and the legend. Sizes are in data units."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection, PolyCollection
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from scipy.spatial import KDTree

from .scene import Scene
from .style import UNOWNED, community_colors, label_colors, plain

MIXED_BELOW = 0.9  # a node whose largest share is less is drawn as a pie
MOST_EDGES = 30_000
LEGEND_ROWS = 12  # as many as there are colour-blind-safe colours

_HALO = [withStroke(linewidth=2, foreground="white")]


def node_radius(xy: np.ndarray) -> float:
    """Return a radius at which typical neighbours do not touch, yet nodes stay visible."""
    places = np.unique(xy, axis=0)
    if len(places) < 2:
        return 0.3
    span = np.ptp(places, axis=0).max()
    gap = np.median(KDTree(places).query(places[:: len(places) // 2000 + 1], 2)[0][:, 1])
    least = span / (80 + 3 * len(places) ** 0.5)
    return float(np.clip(0.38 * gap, least, span / 12))


def frame(ax: Axes, xy: np.ndarray, radii: Any) -> None:
    """Fit bare axes of equal scales around discs."""
    if len(xy):
        reach = np.reshape(radii, (-1, 1))
        ax.update_datalim(np.vstack([xy - reach, xy + reach]))
    ax.margins(0.03)
    ax.set_aspect("equal")
    ax.set_axis_off()
    ax.autoscale_view()


def points_per_unit(ax: Axes) -> float:
    """Return the scale of `ax`, once the legend has taken its room."""
    figure: Any = ax.figure.figure
    figure.draw_without_rendering()
    return ax.bbox.width * 72 / figure.dpi / abs(np.diff(ax.get_xlim())[0])


def discs(ax: Axes, xy: np.ndarray, radii: Any, colors: Any) -> None:
    width = 2 * np.broadcast_to(radii, len(xy))
    options = {"offsets": xy, "offset_transform": ax.transData, "facecolors": colors}
    marks = EllipseCollection(width, width, 0, units="xy", zorder=3, gid="nodes", **options)
    ax.add_collection(marks, autolim=False)


def mixed_nodes(scene: Scene) -> np.ndarray:
    if scene.shares is None or not scene.shares.nnz:
        return np.zeros(0, int)
    largest = scene.shares.max(axis=1).toarray().ravel()
    return np.flatnonzero((largest > 0) & (largest < MIXED_BELOW) & (scene.labels >= 0))


def pies(ax: Axes, scene: Scene, xy: np.ndarray, radius: float) -> None:
    """Draw each mixed node's shares clockwise from the top, largest first."""
    shares: Any = scene.shares
    wedges, owners = [], []
    for node in mixed_nodes(scene):
        row = slice(*shares.indptr[node : node + 2])
        parts, start = shares.data[row] / shares.data[row].sum(), 0.0
        for part in np.argsort(-parts, kind="stable")[:LEGEND_ROWS]:
            turns = np.linspace(start, start + parts[part], 3 + int(40 * parts[part])) * 2 * np.pi
            rim = radius * np.c_[np.sin(turns), np.cos(turns)]
            wedges.append(xy[node] + np.vstack([[0, 0], rim]))
            owners.append(shares.indices[row][part])
            start += parts[part]
    colors = label_colors(np.array(owners, int))
    ax.add_collection(
        PolyCollection(wedges, facecolors=colors, zorder=4, gid="pies"), autolim=False
    )


def edges(ax: Axes, scene: Scene, xy: np.ndarray, owners: np.ndarray) -> None:
    """Draw edges in the colours of `owners`, the unowned ones below, heavier ones wider."""
    u, v, weights = scene.graph.edge_arrays()
    if not len(u):
        return
    shown = np.random.default_rng(0).permutation(len(u))[:MOST_EDGES]
    shown = shown[np.argsort(owners[shown] >= 0, kind="stable")]
    crowding = np.clip((100 / len(shown)) ** 0.3, 0.2, 1)
    widths = 1.3 * crowding * np.clip(np.sqrt(weights[shown] / np.median(weights)), 0.5, 3)
    inside = scene.labels[u[shown]] == scene.labels[v[shown]]
    opacity = np.where(inside, 0.75, 0.6 * crowding)
    colors = np.c_[label_colors(owners[shown]), opacity]
    lines = xy[np.c_[u[shown], v[shown]]]
    marks = LineCollection(list(lines), colors=colors, linewidths=widths, gid="edges")
    ax.add_collection(marks, autolim=False)


def write(ax: Axes, at: np.ndarray, text: str, size: float, **style: Any) -> None:
    style = {"ha": "center", "va": "center_baseline", "path_effects": _HALO} | style
    ax.text(at[0], at[1], plain(text), size=size, zorder=5, in_layout=False, **style)


def shorten(name: object, most: int = 22) -> str:
    text = str(name)
    return text if len(text) <= most else text[: most - 1] + "…"


def names_inside(ax: Axes, scene: Scene, xy: np.ndarray, radius: float) -> bool:
    """Write the names inside nodes of this radius in points, if all fit, and say so."""
    names = list(map(str, scene.graph.nodes))
    size = min(10, 2.5 * radius / max([2.2, *map(len, names)]))
    if size < 5:
        return False
    mixed = set(mixed_nodes(scene).tolist())
    for node, color in enumerate(label_colors(scene.labels)):
        ink = "black" if color @ [0.3, 0.6, 0.1] > 0.55 else "white"
        halo = [withStroke(linewidth=2, foreground=color)] if node in mixed else []
        write(ax, xy[node], names[node], size, color=ink, path_effects=halo)
    return True


def names_beneath(ax: Axes, scene: Scene, xy: np.ndarray, radius: float, scale: float) -> None:
    """Write the names that have room, those of the best-connected nodes first."""
    names = list(map(shorten, scene.graph.nodes))
    size, taken = 6.5, np.zeros((0, 3))
    for node in np.argsort(-np.diff(scene.graph.indptr), kind="stable")[:300]:
        x, y = xy[node] * scale
        half = 0.31 * size * len(names[node]) + 2
        if not (
            (abs(taken[:, 0] - x) < taken[:, 2] + half) & (abs(taken[:, 1] - y) < 1.6 * size)
        ).any():
            taken = np.vstack([taken, [x, y, half]])
            write(ax, xy[node] - [0, radius], names[node], size, va="top")


def add_legend(ax: Axes, scene: Scene, title: str, notes: list[str]) -> None:
    """List the largest communities to the right of `ax`, and then `notes`."""
    listed, colors = scene.largest(LEGEND_ROWS), community_colors(len(scene.sizes))
    rows = [(colors[c], f"{shorten(scene.title(c))}  ({scene.sizes[c]:,})") for c in listed]
    if unowned := int((scene.labels < 0).sum()):
        rows.append((UNOWNED, f"unowned  ({unowned:,})"))
    if others := np.count_nonzero(scene.sizes) - len(listed):
        rows.append(
            ("none", f"{others:,} more  ({scene.sizes.sum() - scene.sizes[listed].sum():,})")
        )
    rows += [("none", note) for note in notes]
    handles = [Line2D([], [], ls="", marker="o", ms=8, mew=0, color=color) for color, _ in rows]
    ax.legend(
        handles,
        [plain(text) for _, text in rows],
        title=title,
        loc="center left",
        bbox_to_anchor=(1, 0.5),
        frameon=False,
        fontsize=9,
        handletextpad=0.2,
        alignment="left",
    )


def new_figure(width: float, height: float) -> Any:
    import matplotlib.pyplot as plt

    return plt.figure(figsize=(width, height), layout="constrained")


def new_axes(width: float = 9, height: float = 6) -> Axes:
    return new_figure(width, height).add_subplot()
