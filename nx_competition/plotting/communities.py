"""Pictures of a graph by its communities."""

from math import ceil
from typing import Any

import numpy as np
import scipy.sparse as sp
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from . import legend as key
from . import marks
from .figures import new_axes, new_figure
from .layout import community_links, pack_discs
from .scene import Scene
from .style import UNOWNED, label_colors, plain

MOST_NODES = 4000
_ALL_NAMED_UP_TO = 150
_HUBS = 10  # named in a larger graph, besides the best-connected node of each large community
_MAPPED = 200  # communities on a map
_LINKS_EACH = 3


def draw(
    G: Any,
    result: Any,
    *,
    ax: Axes | None = None,
    pos: Any = None,
    with_labels: bool | None = None,
    colors: Any = None,
    names: Any = None,
    legend: bool = True,
    max_nodes: int = MOST_NODES,
) -> Axes:
    """Draw `G` by its communities: nodes and edges in their owners' colours, mixed nodes as pies.

    Nodes are sized by degree. Arcs have arrows, the second side of a two-mode graph has squares,
    and negative edges are dashed.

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
        True writes all names that fit, and False none. The default writes all that fit for up
        to 150 nodes, and otherwise those of the best-connected nodes.
    colors, names : list or dict, optional
        A Matplotlib colour, or a name, for each community or for some by their numbers.
    legend : bool, default=True
        It lies inside the axes, and below the graph if they are narrow.
    max_nodes : int, default=4000
        With more nodes and no `pos`, draw a map instead: a disc for each community.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import networkx as nx
    >>> import nx_competition as nxc
    >>> G = nx.karate_club_graph()
    >>> ax = nxc.draw(G, nxc.compete(G, seed=0))
    """
    scene = Scene.of(G, result, names, colors)
    mapped = len(scene.graph) > max_nodes and pos is None
    if mapped and not scene.largest(1):
        raise ValueError("Every node is unowned or an isolate, so there is no community to map.")
    xy = None if mapped else scene.positions(pos)
    ax = new_axes() if ax is None else ax
    if xy is None:
        _draw_map(ax, scene, legend, with_labels is not False)
        return ax
    with_pies = len(xy) <= max_nodes and len(marks.mixed_nodes(scene)) > 0
    radii = marks.radii_by_degree(scene, xy)
    size = key.size_in_points(ax)
    taken = key.add_legend(ax, scene, _extras(scene, with_pies), size) if legend else np.zeros(2)
    scale = marks.frame_beside(ax, xy, 1.5 * marks.node_radius(xy), size, taken)
    every = len(xy) <= _ALL_NAMED_UP_TO if with_labels is None else with_labels
    if not (every and marks.names_inside(ax, scene, xy, radii * scale)):
        radii *= 0.8 if every else 1
        captions = marks.Captions(ax, scale)
        for node in [] if with_labels is False else _nodes_to_name(scene, every):
            captions.add_beneath(xy[node], radii[node], scene.graph.nodes[node], _type(size))
        if legend and not every and pos is None:
            _name_communities(captions, scene, xy, size)
    marks.edges(ax, scene, xy, scene.edge_labels, min(1.3, size[0] / 300))
    if scene.graph.arcs is not None and scene.graph.arcs.nnz <= marks.MOST_ARROWS:
        marks.arrows(ax, scene, xy, radii, np.clip(0.6 * np.median(radii), 3 / scale, 8 / scale))
    marks.nodes(ax, scene, xy, radii)
    if with_pies:
        marks.pies(ax, scene, xy, radii)
    return ax


def _type(size: np.ndarray) -> float:
    """Return the size in points of the nodes' names."""
    return 6 if size[0] < key.NARROW else 7.5


def _extras(scene: Scene, with_pies: bool) -> list[key.Entry]:
    """Return what the legend explains after the communities."""
    graph = scene.graph
    extras = key.SIDES * (graph.side is not None) + [key.NEGATIVE_EDGE] * graph.signed
    notes = ["pie: a node's shares"] * with_pies
    if graph.arcs is not None and graph.arcs.nnz > marks.MOST_ARROWS:
        notes.append("arrows not drawn")
    if graph.number_of_edges() > marks.MOST_EDGES:
        notes.append(f"{marks.MOST_EDGES:,} of the edges")
    return extras + [(note, key.NOTE) for note in notes]


def _name_communities(
    captions: marks.Captions, scene: Scene, xy: np.ndarray, size: np.ndarray
) -> None:
    for community in scene.largest(_MAPPED):
        if scene.sizes[community] >= max(len(xy) / 100, 2):
            places = xy[scene.labels == community]
            highest = places[:, 1].max() + 1.6 * _type(size) / captions.scale
            top = np.array([np.median(places[:, 0]), highest])
            title = marks.shorten(scene.title(community))
            captions.add(top, title, 1.4 * _type(size), weight="bold")


def _nodes_to_name(scene: Scene, every: bool) -> list[int]:
    """Return the best-connected nodes: first those of each large community, then of the graph."""
    hubs = np.argsort(-scene.degrees, kind="stable")
    if every:
        return hubs[:300].tolist()
    leaders = [hubs[scene.labels[hubs] == c][0] for c in scene.largest(key.LEGEND_ROWS)]
    return list(dict.fromkeys([hubs[0], *leaders, *hubs[:_HUBS]])) if len(hubs) else []


def _draw_map(ax: Axes, scene: Scene, legend: bool, named: bool) -> None:
    """Draw the largest communities as discs, with area by size, and their strongest links."""
    shown = np.array(scene.largest(_MAPPED), int)
    links = community_links(scene.graph, scene.labels + 1)[shown + 1][:, shown + 1]
    radii = np.sqrt(scene.sizes[shown] / scene.sizes.max())
    xy = pack_discs(1.2 * radii + 0.3 * radii.mean(), links)
    notes = ["area: nodes", "lines: strongest links"] + ["small type: top node"] * named
    if np.count_nonzero(scene.sizes) > _MAPPED:
        notes.append(f"the {_MAPPED} largest are drawn")
    size = key.size_in_points(ax)
    extras = [(note, key.NOTE) for note in notes]
    taken = key.add_legend(ax, scene, extras, size) if legend else np.zeros(2)
    scale = marks.frame_beside(ax, xy, radii, size, taken)

    counts = links.toarray()
    strong = np.zeros(counts.shape, bool)
    np.put_along_axis(strong, np.argsort(-counts)[:, :_LINKS_EACH], True, axis=1)
    a, b, count = sp.find(np.triu(counts * (strong | strong.T)))
    widths = 0.3 + size[0] / 120 * count / count.max(initial=1)
    lines = LineCollection(list(xy[np.c_[a, b]]), colors="0.6", linewidths=widths, alpha=0.6)
    ax.add_collection(lines, autolim=False)
    marks.discs(ax, xy, radii, scene.palette[shown])

    captions = marks.Captions(ax, scale)
    for community, at, radius in zip(shown.tolist(), xy, radii * scale, strict=True):
        title = marks.shorten(scene.title(community))
        points = min(1.5 * _type(size), 2.2 * radius / max(len(title), 2))
        if points >= 6 or community in scene.names:
            captions.add(at, title, max(points, 6))
    hubs = np.argsort(-scene.degrees, kind="stable")
    for community, at in zip(shown[: key.LEGEND_ROWS * named], xy, strict=False):
        hub = scene.graph.nodes[hubs[scene.labels[hubs] == community][0]]
        captions.add_beneath(at, _type(size) / scale, hub, _type(size))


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
    count = len(scene.palette) - 1  # A class may own no edge, and even no node.
    owned = np.bincount(scene.edge_labels[scene.edge_labels >= 0], minlength=count)
    every = classes is None
    ranked = np.argsort(-owned[: len(scene.sizes)], kind="stable")
    classes = sorted(ranked[: key.LEGEND_ROWS]) if every else list(classes)
    if not classes or not set(classes) <= set(range(len(owned))):
        raise ValueError(f"Choose classes among the {len(owned)} there are, numbered from 0.")
    xy = scene.positions(pos)
    radius = marks.node_radius(xy)
    rows = ceil(len(classes) / 4)
    columns = ceil(len(classes) / rows)
    if figure is None:
        width = 3.0 if columns > 2 else 4.0
        shape = np.clip(np.divide(*(np.ptp(xy, axis=0)[::-1] + radius)), 0.5, 1.2)
        figure = new_figure(width * columns, (width * shape + 0.35) * rows)
    if every and len(ranked) > len(classes):
        figure.suptitle(f"The {len(classes)} largest of {len(ranked):,} unfoldings")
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
