"""The marks of a picture: nodes, pies, edges, arrows and names. Sizes are in data units."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection, PolyCollection
from matplotlib.patheffects import withStroke
from scipy.spatial import KDTree

from .scene import Scene
from .style import ink_on, plain

MIXED_BELOW = 0.9  # A node whose largest share is less is drawn as a pie.
MOST_EDGES = 30_000
MOST_ARROWS = 1000
NEGATIVE: dict[str, Any] = {"color": "#B2182B", "linestyle": (0, (2, 2))}

_MOST_WEDGES = 12
_SQUARE = 0.886  # half the side of a square with the area of the unit disc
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


def radii_by_degree(scene: Scene, xy: np.ndarray) -> np.ndarray:
    """Return radii that grow with the square root of the degree. Only hubs may touch others."""
    roots = np.sqrt(scene.degrees)
    highest = max(roots.max(initial=1), 1.8 * roots.sum() / max(len(roots), 1))
    return node_radius(xy) * (0.45 + 0.85 * roots / highest)


def frame(ax: Axes, xy: np.ndarray, radii: Any) -> None:
    """Fit bare axes of equal scales around discs."""
    if len(xy):
        reach = np.reshape(radii, (-1, 1))
        ax.update_datalim(np.vstack([xy - reach, xy + reach]))
    ax.margins(0.03)
    ax.set_aspect("equal")
    ax.set_axis_off()
    ax.autoscale_view()


def frame_beside(ax: Axes, xy: np.ndarray, radii: Any, size: np.ndarray, taken: Any) -> float:
    """Frame discs in axes of `size` points, less those `taken` at the right and below.

    Return the points per data unit.
    """
    frame(ax, xy, radii)
    low, high = np.transpose([ax.get_xlim(), ax.get_ylim()])
    room = size - taken
    scale = float((room / (high - low)).min())
    legend = ax.get_legend()
    tall = legend.get_window_extent().height * 72 / ax.figure.dpi if taken[0] and legend else 0
    room[1] = min(room[1], max((high - low)[1] * scale, tall))  # The axes shrink to what they hold.
    corner = (low + high) / 2 - (room / 2 + [0, 1] * taken) / scale
    ax.set_xlim(corner[0], corner[0] + size[0] / scale)
    ax.set_ylim(corner[1], corner[1] + (room[1] + taken[1]) / scale)
    return scale


def discs(ax: Axes, xy: np.ndarray, radii: Any, colors: Any) -> None:
    width = 2 * np.broadcast_to(radii, len(xy))
    options = {"offsets": xy, "offset_transform": ax.transData, "facecolors": colors}
    marks = EllipseCollection(width, width, 0, units="xy", zorder=3, gid="nodes", **options)
    ax.add_collection(marks, autolim=False)


def _polygons(ax: Axes, corners: Any, colors: Any, zorder: float, gid: str) -> None:
    marks = PolyCollection(corners, facecolors=colors, linewidths=0, zorder=zorder, gid=gid)
    ax.add_collection(marks, autolim=False)


def nodes(ax: Axes, scene: Scene, xy: np.ndarray, radii: np.ndarray) -> None:
    """Draw discs, and squares for the second side of a two-mode graph."""
    colors, side = scene.palette[scene.labels], scene.graph.side
    first = slice(None) if side is None else side
    discs(ax, xy[first], radii[first], colors[first])
    if side is not None:
        square = _SQUARE * np.array([(-1, -1), (-1, 1), (1, 1), (1, -1)])
        corners = xy[~side, None] + radii[~side, None, None] * square
        _polygons(ax, corners, colors[~side], 3, "squares")


def mixed_nodes(scene: Scene) -> np.ndarray:
    if scene.shares is None or not scene.shares.nnz:
        return np.zeros(0, int)
    largest = scene.shares.max(axis=1).toarray().ravel()
    return np.flatnonzero((largest > 0) & (largest < MIXED_BELOW) & (scene.labels >= 0))


def pies(ax: Axes, scene: Scene, xy: np.ndarray, radii: np.ndarray) -> None:
    """Draw each mixed node's shares clockwise from the top, largest first."""
    shares: Any = scene.shares
    wedges, owners = [], []
    for node in mixed_nodes(scene):
        row = slice(*shares.indptr[node : node + 2])
        parts, start = shares.data[row] / shares.data[row].sum(), 0.0
        for part in np.argsort(-parts, kind="stable")[:_MOST_WEDGES]:
            turns = np.linspace(start, start + parts[part], 3 + int(40 * parts[part])) * 2 * np.pi
            rim = np.c_[np.sin(turns), np.cos(turns)]
            if scene.graph.side is not None and not scene.graph.side[node]:
                rim *= _SQUARE / abs(rim).max(axis=1, keepdims=True)
            wedges.append(xy[node] + radii[node] * np.vstack([[0, 0], rim]))
            owners.append(shares.indices[row][part])
            start += parts[part]
    _polygons(ax, wedges, scene.palette[owners], 4, "pies")


def edges(ax: Axes, scene: Scene, xy: np.ndarray, owners: np.ndarray, width: float = 1.3) -> None:
    """Draw edges in the colours of `owners`, the unowned ones below, heavier ones wider."""
    u, v, weights = scene.graph.edge_arrays()
    if not len(u):
        return
    shown = np.random.default_rng(0).permutation(len(u))[:MOST_EDGES]
    shown = shown[np.argsort(owners[shown] >= 0, kind="stable")]
    crowding = np.clip((100 / len(shown)) ** 0.3, 0.2, 1)
    widths = width * crowding * np.clip(np.sqrt(abs(weights) / np.median(abs(weights))), 0.5, 3)
    opacity = np.where(scene.labels[u] == scene.labels[v], 0.75, 0.6 * crowding)
    opacity *= min(1, 12 * len(xy) / len(shown)) ** 0.7  # A dense graph would be one solid colour.
    negative, positive = shown[weights[shown] < 0], shown[weights[shown] > 0]
    colors = np.c_[scene.palette[owners[positive]], opacity[positive]]
    kinds: list[tuple[np.ndarray, Any]] = [(positive, {"colors": colors, "gid": "edges"})]
    if len(negative):
        kinds.insert(0, (negative, {**NEGATIVE, "alpha": opacity[negative], "gid": "negative"}))
    for chosen, style in kinds:
        lines = list(xy[np.c_[u[chosen], v[chosen]]])
        marks = LineCollection(lines, linewidths=widths[chosen], **style)
        ax.add_collection(marks, autolim=False)


def arrows(ax: Axes, scene: Scene, xy: np.ndarray, radii: np.ndarray, length: float) -> None:
    """Draw a head of this `length` where each arc meets its target."""
    arcs = scene.graph.arcs.tocoo()  # type: ignore[union-attr]
    places = xy @ [1, 1j]
    heading = np.exp(1j * np.angle(places[arcs.col] - places[arcs.row]))
    tips = places[arcs.col] - heading * radii[arcs.col]
    corners = tips[:, None] - length * heading[:, None] * np.array([0, 1 + 0.35j, 1 - 0.35j])
    colors = 0.7 * scene.palette[scene.labels[arcs.row]]
    _polygons(ax, np.stack([corners.real, corners.imag], axis=2), colors, 2.5, "arrows")


def write(ax: Axes, at: np.ndarray, text: str, size: float, **style: Any) -> None:
    style = {"ha": "center", "va": "center_baseline", "path_effects": _HALO} | style
    ax.text(at[0], at[1], plain(text), size=size, zorder=5, in_layout=False, **style)


def shorten(name: object, most: int = 22) -> str:
    text = str(name)
    return text if len(text) <= most else text[: most - 1] + "…"


def names_inside(ax: Axes, scene: Scene, xy: np.ndarray, radii: np.ndarray) -> bool:
    """Write the names inside nodes of these radii in points, if all fit, and say so."""
    names = list(map(str, scene.graph.nodes))
    sizes = np.minimum(11, 2.6 * radii / max([2.2, *map(len, names)]))
    if (sizes < 5).any():
        return False
    mixed = set(mixed_nodes(scene).tolist())
    for node, color in enumerate(scene.palette[scene.labels]):
        halo = [withStroke(linewidth=2, foreground=color)] if node in mixed else []
        write(ax, xy[node], names[node], sizes[node], color=ink_on(color), path_effects=halo)
    return True


class Captions:
    """Writes texts that stay inside the axes, and leaves out any that would cover another."""

    def __init__(self, ax: Axes, scale: float) -> None:
        self.ax, self.scale = ax, scale
        self.boxes = np.zeros((0, 4))  # the centre and the half sizes of each text, in points

    def add(self, at: np.ndarray, text: str, size: float, **style: Any) -> None:
        half = np.array([0.32 * size * len(text) + 1.5, 0.62 * size])
        centre = at * self.scale
        left, right = np.multiply(self.ax.get_xlim(), self.scale)
        centre[0] = min(max(centre[0], left + half[0]), right - half[0])
        if not (abs(self.boxes[:, :2] - centre) < self.boxes[:, 2:] + half).all(axis=1).any():
            self.boxes = np.vstack([self.boxes, [*centre, *half]])
            write(self.ax, centre / self.scale, text, size, **style)

    def add_beneath(self, at: np.ndarray, radius: float, name: object, size: float) -> None:
        self.add(at - [0, radius + 0.6 * size / self.scale], shorten(name), size)
