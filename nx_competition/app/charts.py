"""The live charts and the legend, as small pieces of HTML and SVG that cost no time to make."""

from collections.abc import Sequence

import numpy as np
from matplotlib.colors import to_hex
from matplotlib.ticker import MaxNLocator

from ..plotting.style import UNOWNED, community_colors
from .frames import Frame, Measures, letter

MOST_POINTS = 300
_LEFT, _RIGHT, _TOP, _BOTTOM = 38, 264, 8, 120  # the plot area, in a view box of 270 x 144


def swatch(competitor: int) -> str:
    """Return a dot in a competitor's colour, or in grey for -1."""
    color = UNOWNED if competitor < 0 else tuple(community_colors(competitor + 1)[competitor])
    return f'<i class="swatch" style="background:{to_hex(color)}"></i>'


def legend(frame: Frame) -> str:
    """Return each territory's colour and size, and a key to the picture."""
    sizes = frame.measures.sizes.tolist()
    items = [f"{swatch(k)}<b>{letter(k)}</b> {size}" for k, size in enumerate(sizes)]
    if unowned := len(frame.labels) - sum(sizes):
        items.append(f"{swatch(-1)}nobody {unowned}")
    key = ["Paler node: more contested"]
    if frame.traffic is None:
        key += ["Dark ring: energy left", "Arrow: last move", "Dashed: jump home"]
    else:
        key += ["Edge colour: class with most flow", "Width: flow"]
        key += ["Dots: particles"] * (frame.crowds is not None)
    return "".join(
        f'<div class="{kind}">{"".join(f"<span>{entry}</span>" for entry in entries)}</div>'
        for kind, entries in (("legend", ["Nodes owned", *items]), ("key", key))
    )


def charts(history: Sequence[Measures]) -> str:
    """Return the four charts of a run so far."""
    kept = np.linspace(0, len(history) - 1, min(len(history), MOST_POINTS)).round().astype(int)
    t, sizes, domination, modularity, agreement = map(
        np.array, zip(*(history[i] for i in kept), strict=True)
    )
    colors = [to_hex(tuple(color)) for color in community_colors(sizes.shape[1])]
    parts = [
        _chart("Territory sizes", "", t, sizes, (0, max(sizes.max(), 4)), colors),
        _chart("Domination, R(t)", f"{domination[-1]:.2f}", t, domination, (0, 1)),
        _chart("Modularity", f"{modularity[-1]:z.2f}", t, modularity, (0, max(0.4, *modularity))),
        '<figure><figcaption>True groups</figcaption><p class="note">Not known for this graph.</p>'
        "</figure>"
        if agreement[-1] is None
        else _chart("In their true group", f"{agreement[-1]:.0%}", t, 100 * agreement, (0, 100)),
    ]
    return "".join(parts)


def _chart(
    title: str,
    now: str,
    t: np.ndarray,
    values: np.ndarray,
    span: tuple[float, float],
    colors: Sequence[str] = ("currentColor",),
) -> str:
    ticks = MaxNLocator(3, steps=[1, 2, 5, 10]).tick_values(*span)
    low, end = min(ticks[0], values.min()), max(t[-1], 10)

    def height(value: np.ndarray) -> np.ndarray:
        return np.interp(value, (low, ticks[-1]), (_BOTTOM, _TOP))

    marks = [
        f'<path class="rule" d="M{_LEFT} {y:.1f}H{_RIGHT}"/>'
        f'<text x="{_LEFT - 6}" y="{y + 4:.1f}" text-anchor="end">{tick:g}</text>'
        for tick, y in zip(ticks, height(np.array(ticks)), strict=True)
    ]
    marks.append(
        f'<text x="{_LEFT}" y="141">0</text>'
        f'<text x="{_RIGHT + 4}" y="141" text-anchor="end">t = {end:,}</text>'
    )
    xs = np.interp(t, (0, end), (_LEFT, _RIGHT))
    for ys, color in zip(height(values).reshape(len(t), -1).T, colors, strict=True):
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys, strict=True))
        marks.append(
            f'<polyline points="{points}" stroke="{color}"/>'
            f'<circle cx="{xs[-1]:.1f}" cy="{ys[-1]:.1f}" r="3.5" fill="{color}"/>'
        )
    return (
        f"<figure><figcaption>{title}<b>{now}</b></figcaption>"
        f'<svg viewBox="0 0 270 144" role="img" aria-label="{title}">{"".join(marks)}</svg>'
        "</figure>"
    )
