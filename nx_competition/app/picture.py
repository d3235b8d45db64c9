"""Draw a frame with Matplotlib. All lengths are in inches."""

import io
import threading
from base64 import b64encode
from collections import Counter

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle, FancyArrowPatch, Wedge
from PIL import Image

from ..plotting.style import community_colors, label_colors
from .frames import Frame, letter
from .scenes import HEIGHT, WIDTH, Scene

INK, HALO = "#1c2430", "#f0e442b0"
BADGE = 0.21  # the radius of a particle's badge
MOST_DOTS = 800  # particles drawn in the edge models
_drawing = threading.Lock()  # Matplotlib is not thread-safe, and every tab has a thread


def render(scene: Scene, frame: Frame, chosen: int | None = None, dpi: int = 140) -> Image.Image:
    """Return the picture of `frame`, with its `chosen` particle or edge marked."""
    with _drawing:
        figure = Figure((WIDTH, HEIGHT), dpi, facecolor="white")
        ax = figure.add_axes((0, 0, 1, 1), xlim=(0, WIDTH), ylim=(0, HEIGHT))
        ax.set_axis_off()
        _draw_edges(ax, scene, frame, chosen if frame.traffic else None)
        _draw_nodes(ax, scene, frame)
        if frame.crowds is not None:
            _draw_crowds(ax, scene, frame)
        _draw_walkers(ax, scene, frame, chosen)
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
        return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


def data_url(image: Image.Image) -> str:
    """Return `image` for a browser. At this quality JPEG looks like PNG, and is much quicker."""
    buffer = io.BytesIO()
    image.save(buffer, "jpeg", quality=92, subsampling=0)
    return "data:image/jpeg;base64," + b64encode(buffer.getvalue()).decode()


def _draw_edges(ax: Axes, scene: Scene, frame: Frame, chosen: int | None) -> None:
    count, owned = len(scene.segments), frame.edge_labels >= 0
    usual = np.clip(20 / count**0.5, 0.35, 2.2)  # points
    widths = np.where(owned, usual, 0.7 * usual)
    if frame.traffic is not None and owned.any():
        flow = frame.traffic.flow.sum(axis=1)
        widths[owned] = 1.2 * usual * ((flow[owned] / flow[owned].mean()) ** 0.7).clip(0.3, 3.5)
    alpha = np.where(owned, 0.85 if frame.traffic else 0.55, 0.8) * (1 if count < 2000 else 0.75)
    colors = np.c_[label_colors(frame.edge_labels), alpha]
    order = np.argsort(widths, kind="stable")
    lines = LineCollection(
        list(scene.segments[order]), colors=colors[order], linewidths=widths[order]
    )
    ax.add_collection(lines, autolim=False)
    if chosen is not None:
        width, layer = max(widths[chosen], 2.5), 2.5 if scene.radius > 0.1 else 4.5
        for color, extra in (HALO, 12), (INK, 2), (colors[chosen, :3], 0):
            ax.plot(*scene.segments[chosen].T, color=color, lw=width + extra, zorder=layer)


def _add_discs(ax: Axes, xy: np.ndarray, radius: float, **style: object) -> None:
    discs = EllipseCollection(
        2 * radius, 2 * radius, 0, units="xy", offsets=xy, offset_transform=ax.transData
    )
    discs.set(**style)
    ax.add_collection(discs, autolim=False)


def _draw_nodes(ax: Axes, scene: Scene, frame: Frame) -> None:
    colors = label_colors(frame.labels)
    strength = np.where(frame.labels >= 0, 0.2 + 0.8 * frame.grip, 0.25)[:, None]
    _add_discs(
        ax,
        scene.xy,
        scene.radius,
        facecolor=(1 - strength * (1 - colors)).clip(0, 1),
        edgecolor=0.8 * colors,
        linewidth=min(14 * scene.radius, 2),
        zorder=3,
    )


def _draw_crowds(ax: Axes, scene: Scene, frame: Frame) -> None:
    """Scatter a sample of the particles in a ring around the nodes that they are on."""
    assert frame.crowds is not None
    assert frame.traffic is not None
    rng, classes = np.random.default_rng(0), frame.crowds.shape[1]
    dots = min(frame.traffic.class_size or 300, MOST_DOTS // classes)
    counts = np.floor(frame.crowds * dots + rng.uniform(1e-6, 1 - 1e-6, frame.crowds.shape))
    nodes, kinds = np.divmod(np.repeat(np.arange(counts.size), counts.ravel().astype(int)), classes)
    depth = np.minimum(0.018 * counts.sum(axis=1)[nodes] ** 0.5, 0.25)
    reach = 1.2 * scene.radius + 0.02 + depth * rng.random(len(nodes))
    offsets = reach * np.exp(2j * np.pi * rng.random(len(nodes)))
    _add_discs(
        ax,
        scene.xy[nodes] + np.c_[offsets.real, offsets.imag],
        max(0.15 * scene.radius, 0.018),
        facecolor=0.85 * community_colors(classes)[kinds],
        edgecolor="white",
        linewidth=0.4,
        zorder=4,
    )


def badge_places(scene: Scene, frame: Frame) -> np.ndarray:
    """Return where each particle is drawn: beside its node, fanned out if it has company."""
    company = Counter(walker.node for walker in frame.walkers)
    placed: Counter[int] = Counter()
    places = []
    for walker in frame.walkers:
        count = company[walker.node]
        reach = max(scene.radius + 0.95 * BADGE, 1.1 * BADGE * count / np.pi)
        ahead = np.ones(2)  # on the far side from its arrow
        if count == 1 and walker.move is not None:
            ahead = scene.xy[walker.node] - scene.xy[walker.move.origin.index]
        angle = np.arctan2(ahead[1], ahead[0]) + 2 * np.pi * placed[walker.node] / count
        placed[walker.node] += 1
        places.append(scene.xy[walker.node] + reach * np.array([np.cos(angle), np.sin(angle)]))
    return np.reshape(places, (-1, 2)).clip(BADGE, (WIDTH - BADGE, HEIGHT - BADGE))


def _draw_walkers(ax: Axes, scene: Scene, frame: Frame, chosen: int | None) -> None:
    colors, gap = community_colors(len(frame.walkers)), 72 * scene.radius + 1
    for k, (walker, place) in enumerate(
        zip(frame.walkers, badge_places(scene, frame), strict=True)
    ):
        here, centre = tuple(scene.xy[walker.node]), tuple(place)
        if walker.move is not None and walker.move.origin.index != walker.node:
            jumped = walker.move.kind == "reanimation"
            arrow = FancyArrowPatch(
                tuple(scene.xy[walker.move.origin.index]),
                here,
                arrowstyle="-|>",
                connectionstyle=f"arc3,rad={0.3 if jumped else 0}",
                linestyle=(0, (2, 2)) if jumped else "-",
                mutation_scale=18,
                shrinkA=gap,
                shrinkB=gap,
                color=0.6 * colors[k],
                linewidth=2.6,
                zorder=5,
            )
            ax.add_artist(arrow)
        parts = [
            Circle(centre, 1.3 * BADGE, facecolor=HALO, linewidth=0, visible=k == chosen),
            Circle(centre, BADGE, facecolor="white", edgecolor=INK, linewidth=0.8),
            Wedge(centre, BADGE, 90 - 360 * walker.energy, 90, facecolor=INK, linewidth=0),
            Circle(centre, 0.66 * BADGE, facecolor=colors[k], edgecolor="white", linewidth=1),
        ]
        for part in parts:
            part.set_zorder(6 + k)
            ax.add_artist(part)
        ink = INK if colors[k] @ (0.3, 0.6, 0.1) > 0.55 else "white"
        style = {
            "color": ink,
            "size": 12,
            "weight": "bold",
            "ha": "center",
            "va": "center_baseline",
        }
        ax.text(place[0], place[1], letter(k), style, zorder=6.5 + k)
