"""An alluvial picture: how nodes flow between communities from one snapshot to the next."""

from itertools import pairwise
from math import ceil
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgb
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform

from ..counts import check_integer
from ..tracking import History
from . import legend as key
from .figures import new_axes
from .marks import shorten, write
from .scene import by_community
from .style import UNOWNED, community_colors, ink_on, plain

MOST_COLUMNS = 60
_HALF_WIDTH = 0.13  # of a block, where snapshots are 1 apart
_GAPS = 0.15  # The gaps between the blocks take about this share of the height.


class _Flows(NamedTuple):
    """The lanes are the communities that are drawn, from the top down, and then all the others."""

    numbers: np.ndarray  # The lasting number of each lane but the last.
    sizes: np.ndarray  # (snapshots, lanes)
    between: np.ndarray  # (snapshots - 1, lanes, lanes)


def draw_history(
    history: History,
    *,
    ax: Axes | None = None,
    colors: Any = None,
    names: Any = None,
    legend: bool = True,
    max_communities: int = 20,
) -> Axes:
    """Draw what `track` found: a block for each community at each time, and ribbons of nodes.

    Blocks and ribbons are as tall as they have nodes. Of more than 60 snapshots, 60 evenly spaced
    ones are drawn.

    Parameters
    ----------
    history : History
    ax : matplotlib.axes.Axes, optional
        Where to draw. The default is a new figure.
    colors, names : list or dict, optional
        A Matplotlib colour, or a name, for each community or for some by their lasting numbers.
    legend : bool, default=True
    max_communities : int, default=20
        Those with the most nodes over all times are drawn. The rest, and lone nodes, share one
        grey lane.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import networkx as nx
    >>> import nx_competition as nxc
    >>> history = nxc.track([nx.complete_graph(20), nx.barbell_graph(10, 0)], seed=0)
    >>> ax = nxc.draw_history(history)
    """
    if not isinstance(history, History):
        raise TypeError(
            f"Pass what track returns, not {type(history).__name__}. For one graph, use draw."
        )
    if not history.sizes.nnz:
        raise ValueError("No snapshot has a node, so there is nothing to draw.")
    total, count = history.sizes.shape
    drawn = np.linspace(0, total - 1, min(total, MOST_COLUMNS)).round().astype(int)
    flows = _gather(history, drawn, check_integer("max_communities", max_communities, 1))
    titles = by_community("names", names, count)
    palette = _palette(flows.numbers, by_community("colors", colors, count))
    tops = _tops(flows.sizes)

    ax = new_axes() if ax is None else ax
    size = key.size_in_points(ax)
    _ribbons(ax, flows, tops, palette)
    _blocks(ax, flows, tops, palette)
    taken = _add_legend(ax, flows, titles, palette, size) if legend else 0
    left, right = -2 * _HALF_WIDTH, len(drawn) - 1 + 2 * _HALF_WIDTH
    step = (size[0] - taken) / max(right - left, 2)  # the points from one snapshot to the next
    height = 1.02 * max((tops + flows.sizes).max(), 1)
    ax.set(xlim=(left, left + size[0] / step), ylim=(height, -0.01 * height))
    _number_blocks(ax, flows, tops, palette, np.array([step, size[1] / height]))
    _time_axis(ax, np.array(history.time_names, object)[drawn].tolist(), step)
    if total > len(drawn):
        ax.set_xlabel(f"{len(drawn)} of {total:,} snapshots", loc="left")
    return ax


def _gather(history: History, drawn: np.ndarray, most: int) -> _Flows:
    """Count the nodes in and between the lanes, and put lanes that trade nodes side by side."""
    sizes = history.sizes[drawn]
    weights = sizes.sum(axis=0) * (sizes.max(axis=0).toarray().ravel() > 1)
    numbers = np.sort(np.argsort(-weights, kind="stable")[: min(most, np.count_nonzero(weights))])
    lane = np.full(len(weights), len(numbers))
    lane[numbers] = np.arange(len(numbers))
    in_lanes = sp.csr_array(sp.eye_array(len(numbers) + 1))[lane]
    between = np.zeros((len(drawn) - 1, len(numbers) + 1, len(numbers) + 1))
    for counts, (s, t) in zip(between, pairwise(drawn), strict=True):
        flow = history.flow(s, t)
        ends = lane[history.numbers[s][flow.row]], lane[history.numbers[t][flow.col]]
        np.add.at(counts, ends, flow.data)
    order = np.r_[_side_by_side(between.sum(axis=0)[:-1, :-1]), len(numbers)]
    return _Flows(
        numbers[order[:-1]], (sizes @ in_lanes).toarray()[:, order], between[:, order][:, :, order]
    )


def _side_by_side(traded: np.ndarray) -> np.ndarray:
    if len(traded) < 3:
        return np.arange(len(traded))
    distances = squareform(1 / (1 + traded + traded.T), checks=False)
    return leaves_list(linkage(distances, "single", optimal_ordering=True))


def _palette(numbers: np.ndarray, chosen: dict[int, Any]) -> np.ndarray:
    """Return a colour for each lane. The oldest communities have the colours that `draw` uses."""
    colors = community_colors(len(numbers))[np.argsort(np.argsort(numbers))]
    for lane, number in enumerate(numbers.tolist()):
        if number in chosen:
            colors[lane] = to_rgb(chosen[number])
    return np.vstack([colors, UNOWNED])


def _tops(sizes: np.ndarray) -> np.ndarray:
    """Return where each block starts, from the top. Each snapshot's stack is centred."""
    present = sizes > 0
    gap = _GAPS * sizes.sum(axis=1).max() / max(present.sum(axis=1).max(), 4)
    room = sizes + gap * present
    heights = room.sum(axis=1, keepdims=True)
    return room.cumsum(axis=1) - room + (heights.max() - heights) / 2


def _blocks(ax: Axes, flows: _Flows, tops: np.ndarray, palette: np.ndarray) -> None:
    t, lane = flows.sizes.nonzero()
    x = t[:, None] + _HALF_WIDTH * np.array([-1, 1, 1, -1])
    y = tops[t, lane, None] + flows.sizes[t, lane, None] * np.array([0, 0, 1, 1])
    _fill(ax, np.stack([x, y], axis=2), palette[lane], "blocks")


def _ribbons(ax: Axes, flows: _Flows, tops: np.ndarray, palette: np.ndarray) -> None:
    """Draw each flow in the colour of its source. Those that change lanes lie on top."""
    between = flows.between
    t, source, target = between.nonzero()
    # Within a block, ribbons keep the order of the lanes at their other ends, so they do not cross.
    leaving = tops[t, source] + (between.cumsum(axis=2) - between)[t, source, target]
    arriving = tops[t + 1, target] + (between.cumsum(axis=1) - between)[t, source, target]
    along = np.linspace(0, 1, 24)
    x = t[:, None] + _HALF_WIDTH + (1 - 2 * _HALF_WIDTH) * along
    upper = leaving[:, None] + (arriving - leaving)[:, None] * (1 - np.cos(np.pi * along)) / 2
    lower = upper + between[t, source, target, None]
    outlines = np.stack([np.c_[x, x[:, ::-1]], np.c_[upper, lower[:, ::-1]]], axis=2)
    colors = np.c_[palette[source], np.where(source == target, 0.4, 0.55)]
    order = np.argsort(source != target, kind="stable")
    _fill(ax, outlines[order], colors[order], "ribbons")


def _fill(ax: Axes, outlines: Any, colors: np.ndarray, gid: str) -> None:
    shapes = PolyCollection(outlines, facecolors=colors, linewidths=0, gid=gid)
    ax.add_collection(shapes, autolim=False)


def _number_blocks(
    ax: Axes, flows: _Flows, tops: np.ndarray, palette: np.ndarray, scale: np.ndarray
) -> None:
    """Write each community's number on the first of its blocks that is tall enough."""
    for lane, number in enumerate(flows.numbers.tolist()):
        for t in np.flatnonzero(flows.sizes[:, lane] * scale[1] > 9)[:1]:
            at = np.array([t, tops[t, lane] + flows.sizes[t, lane] / 2])
            fits = 2 * _HALF_WIDTH * scale[0] > 6 * len(str(number))
            style = {"color": ink_on(palette[lane]), "path_effects": []} if fits else {}
            write(ax, at, str(number), 8, **style)


def _add_legend(
    ax: Axes, flows: _Flows, titles: dict[int, Any], palette: np.ndarray, size: np.ndarray
) -> float:
    """List the lanes from the top down, as far as they fit. Return the width in points."""
    texts = [shorten(titles.get(number, number)) for number in flows.numbers.tolist()] + ["others"]
    peaks = flows.sizes.max(axis=0).astype(int)
    points = 7 if size[0] < key.NARROW else 9
    rows = max(int(size[1] / (1.6 * points)) - 2, 1)
    listed = np.sort(np.argsort(-peaks, kind="stable")[: min(rows, np.count_nonzero(peaks))])
    entries = [(f"{texts[c]}  ({peaks[c]:,})", {"color": palette[c]}) for c in listed]
    width = key.place(ax, entries, "Community (peak)", points)[0]
    return min(width + points, 0.6 * size[0])


def _time_axis(ax: Axes, names: list[str], step: float) -> None:
    """Name as many snapshots as there is room for, slanted if that is needed."""
    names = [shorten(name) for name in names]
    width = 5.5 * max(map(len, names)) + 8
    slanted = width > step and width > 40
    every = ceil((22 if slanted else width) / step)
    style: dict[str, Any] = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}
    ticks = range(0, len(names), every)
    ax.set_axis_on()
    ax.set_xticks(ticks, map(plain, names[::every]), size=9, **style if slanted else {})
    ax.set_yticks([])
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
