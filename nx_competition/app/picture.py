"""Draw a frame with Matplotlib. All lengths are in inches, and widths of lines in points."""

import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle, FancyArrowPatch, Wedge
from PIL import Image

from ..plotting.style import community_colors, label_colors
from .frames import Frame, ParticleState
from .graphs import HEIGHT, WIDTH, PlacedGraph
from .markup import letter

INK = "#1c2430"
HALO = "#f0e442c0"
BADGE = 0.21  # the radius of a particle's badge
MOST_DOTS = 800  # particles drawn in the edge models
_lock = threading.Lock()  # Matplotlib is not thread-safe, and every tab has a thread.


class Marks(NamedTuple):
    """What is pointed out in a picture."""

    subject: int | None = None  # the particle or edge being explained
    nodes: Sequence[int] = ()  # those that the explanation names
    true_labels: np.ndarray | None = None  # each node's ring


@contextmanager
def drawing(
    placed: PlacedGraph, frame: Frame, marks: Marks, dpi: int, above: float = 0, below: float = 0
) -> Iterator[Axes]:
    """Draw `frame`, with room `above` and `below` it. Save the figure inside the block."""
    with _lock:
        figure = Figure((WIDTH, HEIGHT + above + below), dpi, facecolor="white")
        ax = figure.add_axes((0, 0, 1, 1), xlim=(0, WIDTH), ylim=(-below, HEIGHT + above))
        ax.set_axis_off()
        _draw_edges(ax, placed, frame, None if frame.particles else marks.subject)
        _draw_nodes(ax, placed, frame, marks)
        if frame.particle_counts is not None:
            _draw_dots(ax, placed, frame.particle_counts)
        for k, place in enumerate(badge_places(placed, frame)):
            color = label_colors(np.array([k]))[0]
            _draw_arrow(ax, placed, frame.particles[k], color)
            _draw_badge(ax, k, frame.particles[k].energy, place, color, k == marks.subject)
        yield ax


def rasterize(ax: Axes) -> Image.Image:
    canvas = FigureCanvasAgg(ax.figure.figure)
    canvas.draw()
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


def _draw_edges(ax: Axes, placed: PlacedGraph, frame: Frame, chosen: int | None) -> None:
    count = len(placed.segments)
    owned = frame.edge_labels >= 0
    usual = np.clip(20 / count**0.5, 0.35, 2.2)
    widths = np.where(owned, usual, 0.7 * usual)
    if frame.edge_step is not None and owned.any():
        flow = frame.edge_step.flow.sum(axis=1)[owned]
        widths[owned] = 1.2 * usual * ((flow / flow.mean()) ** 0.7).clip(0.3, 3.5)
    opacity = np.where(owned, 0.85 if frame.edge_step else 0.55, 0.8)
    if count >= 2000:
        opacity *= 0.75
    colors = np.c_[label_colors(frame.edge_labels), opacity]
    order = np.argsort(widths, kind="stable")
    lines = LineCollection(
        list(placed.segments[order]), colors=colors[order], linewidths=widths[order], zorder=1
    )
    ax.add_collection(lines, autolim=False)
    if chosen is not None:
        width = max(widths[chosen], 2.5)
        layer = 2.5 if placed.radius > 0.1 else 4.5  # Small nodes would hide a short edge.
        for color, extra in (HALO, 12), (INK, 2), (colors[chosen, :3], 0):
            ax.plot(*placed.segments[chosen].T, color=color, lw=width + extra, zorder=layer)


def _add_discs(ax: Axes, xy: np.ndarray, radius: float, **style: object) -> None:
    discs = EllipseCollection(
        2 * radius, 2 * radius, 0, units="xy", offsets=xy, offset_transform=ax.transData
    )
    discs.set(**style)
    ax.add_collection(discs, autolim=False)


def _draw_nodes(ax: Axes, placed: PlacedGraph, frame: Frame, marks: Marks) -> None:
    radius = placed.radius
    ring_radius = 1.2 * radius + 0.025
    outline = min(14 * radius, 2)
    if marks.nodes:
        named = placed.xy[sorted(set(marks.nodes))]
        outer = radius if marks.true_labels is None else ring_radius
        _add_discs(ax, named, outer + 0.09, facecolor=HALO, linewidth=0, zorder=2)
    if marks.true_labels is not None:
        known = marks.true_labels >= 0
        rings = label_colors(marks.true_labels[known])
        style = {"facecolor": "white", "edgecolor": rings, "linewidth": outline + 1}
        _add_discs(ax, placed.xy[known], ring_radius, zorder=2.7, **style)
    colors = label_colors(frame.labels)
    saturation = np.where(frame.labels >= 0, 0.2 + 0.8 * frame.confidence, 0.25)
    faces = (1 - saturation[:, None] * (1 - colors)).clip(0, 1)
    _add_discs(
        ax, placed.xy, radius, facecolor=faces, edgecolor=0.8 * colors, linewidth=outline, zorder=3
    )


def _draw_dots(ax: Axes, placed: PlacedGraph, counts: np.ndarray) -> None:
    """Scatter a sample of the particles in a ring around the nodes that they are on."""
    rng = np.random.default_rng(0)
    classes = counts.shape[1]
    sampled = counts * MOST_DOTS / max(counts.sum(), MOST_DOTS)
    dots = np.floor(sampled + rng.uniform(1e-6, 1 - 1e-6, counts.shape)).astype(int)
    nodes, kinds = np.divmod(np.repeat(np.arange(dots.size), dots.ravel()), classes)
    depth = np.minimum(0.018 * dots.sum(axis=1)[nodes] ** 0.5, 0.25)
    distance = 1.2 * placed.radius + 0.02 + depth * rng.random(len(nodes))
    offsets = distance * np.exp(2j * np.pi * rng.random(len(nodes)))
    _add_discs(
        ax,
        placed.xy[nodes] + np.c_[offsets.real, offsets.imag],
        max(0.15 * placed.radius, 0.018),
        facecolor=0.85 * community_colors(classes)[kinds],
        edgecolor="white",
        linewidth=0.4,
        zorder=4,
    )


def badge_places(placed: PlacedGraph, frame: Frame) -> np.ndarray:
    """Return where each particle is drawn: beside its node, fanned out if it shares the node."""
    residents = Counter(particle.node for particle in frame.particles)
    drawn: Counter[int] = Counter()
    places = []
    for particle in frame.particles:
        centre = placed.xy[particle.node]
        count = residents[particle.node]
        distance = max(placed.radius + 0.95 * BADGE, 1.1 * BADGE * count / np.pi)
        heading = np.ones(2)
        if count == 1 and particle.move is not None:  # Keep clear of its arrow.
            heading = centre - placed.xy[particle.move.origin.index]
        angle = np.arctan2(heading[1], heading[0]) + 2 * np.pi * drawn[particle.node] / count
        drawn[particle.node] += 1
        places.append(centre + distance * np.array([np.cos(angle), np.sin(angle)]))
    return np.reshape(places, (-1, 2)).clip(BADGE, (WIDTH - BADGE, HEIGHT - BADGE))


def _draw_arrow(ax: Axes, placed: PlacedGraph, particle: ParticleState, color: np.ndarray) -> None:
    move = particle.move
    if move is None or move.origin.index == particle.node:
        return
    jumped = move.kind == "reanimation"
    gap = 72 * placed.radius + 1
    arrow = FancyArrowPatch(
        tuple(placed.xy[move.origin.index]),
        tuple(placed.xy[particle.node]),
        arrowstyle="-|>",
        connectionstyle=f"arc3,rad={0.3 if jumped else 0}",
        linestyle=(0, (2, 2)) if jumped else "-",
        mutation_scale=18,
        shrinkA=gap,
        shrinkB=gap,
        color=0.6 * color,
        linewidth=2.6,
        zorder=5,
    )
    ax.add_artist(arrow)


def _draw_badge(
    ax: Axes, k: int, energy: float, place: np.ndarray, color: np.ndarray, chosen: bool
) -> None:
    centre = tuple(place)
    parts = [
        Circle(centre, 1.3 * BADGE, facecolor=HALO, linewidth=0, visible=chosen),
        Circle(centre, BADGE, facecolor="white", edgecolor=INK, linewidth=0.8),
        Wedge(centre, BADGE, 90 - 360 * np.clip(energy, 0, 1), 90, facecolor=INK, linewidth=0),
        Circle(centre, 0.66 * BADGE, facecolor=color, edgecolor="white", linewidth=1),
    ]
    for part in parts:
        part.set_zorder(6 + k)
        ax.add_artist(part)
    is_light = color @ (0.3, 0.6, 0.1) > 0.55
    style = {"size": 12, "weight": "bold", "ha": "center", "va": "center_baseline"}
    ink = INK if is_light else "white"
    ax.text(place[0], place[1], letter(k), style, color=ink, zorder=6.5 + k)
