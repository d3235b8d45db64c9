"""The live charts: lines in SVG under labels in HTML, so that the labels keep the text's size."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from .markup import color

MOST_POINTS = 300
Report = Mapping[str, Any]


def charts(history: Mapping[int, Report], on_edges: bool, previous: Report | None = None) -> str:
    """Return the charts of a model's reports by step. Dashes mark where a `previous` run ended."""
    steps = np.array(list(history))
    kept = np.linspace(0, len(steps) - 1, min(len(steps), MOST_POINTS))
    steps = steps[kept.round().astype(int)]
    previous = previous or {}

    def column(name: str) -> np.ndarray:
        return np.array([history[step][name] for step in steps])

    def score_chart(title: str, name: str, top: float, style: str) -> str:
        values = column(name)
        caption = f"{title}<b>{values[-1]:{style}}</b>"
        tick_style = style if "%" in style else "g"
        return _chart(caption, steps, values, top, tick_style, ["currentColor"], previous.get(name))

    sizes = column("territory_sizes")
    colors = [color(label) for label in range(sizes.shape[1])]
    parts = [
        _chart("Edges owned" if on_edges else "Nodes owned", steps, sizes, 4, ",g", colors),
        score_chart("Domination, R(t)", "average_domination", 1, ".2f"),
        score_chart("Modularity", "modularity", 0.4, "z.2f"),
    ]
    if "accuracy" in history[steps[0]]:
        parts.append(score_chart("In true group", "accuracy", 1, ".0%"))
    return f'<div class="charts">{"".join(parts)}</div>'


def _chart(
    caption: str,
    steps: np.ndarray,
    values: np.ndarray,
    least_top: float,
    tick_style: str,
    colors: Sequence[str],
    reference: float | None = None,
) -> str:
    """Draw each column of `values` in a box of 100 by 100, which CSS stretches."""
    shown = np.append(values, [0, reference or 0])
    highest = max(least_top, shown.max().round(6))
    ticks = MaxNLocator(2, steps=[1, 2, 3, 4, 5, 6, 8, 10]).tick_values(0, highest)
    last_step = max(steps[-1], 10)

    def height(value: Any) -> Any:
        return np.interp(value, (shown.min(), ticks[-1]), (100, 0))

    marks = [f'<path class="grid" d="M0 {height(tick):.1f}H100"/>' for tick in ticks]
    if reference is not None:
        marks.append(f'<path class="previous" d="M0 {height(reference):.1f}H100"/>')
    xs = 100 * steps / last_step
    for ys, line_color in zip(height(values).reshape(len(steps), -1).T, colors, strict=True):
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys, strict=True))
        marks.append(
            f'<g style="--color:{line_color}"><polyline points="{points}"/>'
            f'<path class="now" d="M{xs[-1]:.1f} {ys[-1]:.1f}h0"/></g>'
        )
    labels = [f'<span style="top:{height(tick):.1f}%">{tick:{tick_style}}</span>' for tick in ticks]
    return (
        f'<figure><figcaption>{caption}</figcaption><div class="plot" aria-hidden="true">'
        f'<svg viewBox="0 0 100 100" preserveAspectRatio="none">{"".join(marks)}</svg>'
        f'{"".join(labels)}<span class="last-step">step {last_step:,}</span></div></figure>'
    )
