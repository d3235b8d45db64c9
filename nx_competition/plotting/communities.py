"""Pictures of a graph by its communities."""

from math import ceil
from typing import Any

import numpy as np
import scipy.sparse as sp
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from . import marks
from .layout import community_links, pack_discs
from .scene import Scene
from .style import UNOWNED, label_colors, plain

MOST_NODES = 4000
_NAMED_UP_TO = 150
_MAPPED = 200  # communities on a map
_LINKS_EACH = 3


def draw(
    G: Any,
    result: Any,
    *,
    ax: Axes | None = None,
    pos: Any = None,
    with_labels: bool | None = None,
    legend: bool = True,
    max_nodes: int = MOST_NODES,
) -> Axes:
    """Draw `G` by its communities: nodes and edges in their owners' colours, mixed nodes as pies.

    Parameters
    ----------
    G : graph
        The graph that `result` is of.
    result : Result, simulation or list of sets
        What `compete`, ``simulate_*`` or any ``*_communities`` function returned.
    ax : matplotlib.axes.Axes, optional
        Where to draw. The default is a new figure.
    pos : dict or array, optional
        Each node's x and y. The default keeps the communities apart.
    with_labels : bool, optional
        Whether to write the nodes' names, where they fit. The default does up to 150 nodes.
    legend : bool, default=True
    max_nodes : int, default=4000
        With more nodes and no `pos`, draw a map instead: a disc for each community.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> G = nx.karate_club_graph()
    >>> ax = draw(G, compete(G, seed=0))
    """
    scene = Scene.of(G, result)
    large = len(scene.graph) > max_nodes
    xy = None if large and pos is None else scene.positions(pos)
    ax = marks.new_axes() if ax is None else ax
    if xy is None:
        _draw_map(ax, scene, legend)
        return ax
    radius = marks.node_radius(xy)
    marks.frame(ax, xy, 1.5 * radius)
    with_pies = not large and len(marks.mixed_nodes(scene)) > 0
    if legend:
        notes = ["pie: a node's shares"] * with_pies
        if scene.graph.number_of_edges() > marks.MOST_EDGES:
            notes.append(f"{marks.MOST_EDGES:,} of the edges")
        marks.add_legend(ax, scene, "Community (nodes)", notes)
    scale = marks.points_per_unit(ax)
    named = len(xy) <= _NAMED_UP_TO if with_labels is None else with_labels
    if named and not marks.names_inside(ax, scene, xy, radius * scale):
        radius *= 0.7
        marks.names_beneath(ax, scene, xy, radius, scale)
    marks.edges(ax, scene, xy, scene.edge_labels)
    marks.discs(ax, xy, radius, label_colors(scene.labels))
    if with_pies:
        marks.pies(ax, scene, xy, radius)
    if legend and not named and pos is None:
        for community in np.flatnonzero(scene.sizes >= max(len(xy) / 100, 2)):
            centre = np.median(xy[scene.labels == community], axis=0)
            marks.write(ax, centre, str(community), 11, weight="bold")
    return ax


def _draw_map(ax: Axes, scene: Scene, legend: bool) -> None:
    """Draw the largest communities as discs, with area by size, and their strongest links."""
    shown = np.array(scene.largest(_MAPPED), int)
    if not len(shown):
        raise ValueError("No node has an owner, so there is no community to map.")
    links = community_links(scene.graph, scene.labels + 1)[shown + 1][:, shown + 1]
    radii = np.sqrt(scene.sizes[shown] / scene.sizes.max())
    xy = pack_discs(1.2 * radii + 0.3 * radii.mean(), links)
    marks.frame(ax, xy, radii)
    if legend:
        notes = ["area: nodes", "lines: strongest links"]
        notes += [f"the {_MAPPED} largest are drawn"] * bool(
            np.count_nonzero(scene.sizes) > _MAPPED
        )
        marks.add_legend(ax, scene, "Community (nodes)", notes)
    scale = marks.points_per_unit(ax)
    counts = links.toarray()
    strong = np.zeros(counts.shape, bool)
    np.put_along_axis(strong, np.argsort(-counts)[:, :_LINKS_EACH], True, axis=1)
    a, b, count = sp.find(np.triu(counts * (strong | strong.T)))
    widths = 0.3 + 5 * count / count.max(initial=1)
    lines = list(xy[np.c_[a, b]])
    ax.add_collection(
        LineCollection(lines, colors="0.6", linewidths=widths, alpha=0.6), autolim=False
    )
    marks.discs(ax, xy, radii, label_colors(shown))
    for community, at, radius in zip(shown, xy, radii * scale, strict=True):
        if (size := min(12, 2.2 * radius / max(len(str(community)), 2))) >= 6:
            marks.write(ax, at, str(community), size)


def draw_unfoldings(
    G: Any, result: Any, *, classes: Any = None, pos: Any = None, figure: Figure | None = None
) -> Figure:
    """Draw side by side the edges that each class dominates, over the rest of the graph in grey.

    Parameters
    ----------
    G, result, pos
        As for `draw`.
    classes : list of int, optional
        The classes or communities to show. The default is the 12 that own the most edges.
    figure : matplotlib.figure.Figure, optional
        An empty figure or subfigure to draw on. The default is a new one.

    Returns
    -------
    matplotlib.figure.Figure
    """
    scene = Scene.of(G, result)
    if pos is None and len(scene.graph) > MOST_NODES:
        raise ValueError(
            f"Unfoldings of more than {MOST_NODES:,} nodes cannot be told apart. Draw a subgraph, "
            "pass pos, or use draw for a map of the communities."
        )
    owned = np.bincount(scene.edge_labels[scene.edge_labels >= 0], minlength=len(scene.sizes))
    every = classes is None
    classes = (
        sorted(np.argsort(-owned, kind="stable")[: marks.LEGEND_ROWS]) if every else list(classes)
    )
    if not classes or not set(classes) <= set(range(len(owned))):
        raise ValueError(f"Choose classes among the {len(owned)} there are, numbered from 0.")
    xy = scene.positions(pos)
    radius = marks.node_radius(xy)
    rows = ceil(len(classes) / 4)
    columns = ceil(len(classes) / rows)
    if figure is None:
        width = 3.0 if columns > 2 else 4.0
        shape = np.clip(np.divide(*(np.ptp(xy, axis=0)[::-1] + radius)), 0.5, 1.2)
        figure = marks.new_figure(width * columns, (width * shape + 0.35) * rows)
    if every and len(owned) > len(classes):
        figure.suptitle(f"The {len(classes)} largest of {len(owned):,} unfoldings")
    u, v, _ = scene.graph.edge_arrays()
    for panel, c in enumerate(classes, 1):
        ax = figure.add_subplot(rows, columns, panel)
        own = scene.edge_labels == c
        reached = np.isin(np.arange(len(xy)), np.r_[u[own], v[own]])
        marks.frame(ax, xy, radius)
        marks.edges(ax, scene, xy, np.where(own, c, -1))
        colors = np.where(reached[:, None], label_colors(np.array([c])), UNOWNED)
        marks.discs(ax, xy, np.where(reached, 0.8, 0.45) * radius, colors)
        ax.set_title(plain(f"Class {marks.shorten(scene.title(c))}  ({owned[c]:,} edges)"), size=10)
    return figure
