import io

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pytest
from scipy.stats import rankdata

import nx_competition as nxc
from nx_competition.plotting.style import community_colors

KARATE = nx.karate_club_graph()


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


def marks(ax, kind):
    return next(collection for collection in ax.collections if collection.get_gid() == kind)


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_nodes_and_edges_have_their_owners_colours():
    result = nxc.compete(KARATE, 2, seed=0)
    ax, colors = nxc.draw(KARATE, result), community_colors(2)
    nodes, edges = marks(ax, "nodes"), marks(ax, "edges")
    assert np.allclose(nodes.get_facecolors()[:, :3], colors[result.labels])
    at = {tuple(xy): node for xy, node in zip(nodes.get_offsets(), KARATE, strict=True)}
    assert len(edges.get_segments()) == 78
    for (a, b), color in zip(edges.get_segments(), edges.get_colors(), strict=True):
        assert np.allclose(color[:3], colors[result.edge_owners[at[tuple(a)], at[tuple(b)]]])
    assert legend(ax)[:2] == [f"{c}  ({len(result.communities[c])})" for c in (0, 1)]
    assert [text.get_text() for text in ax.texts] == list(map(str, KARATE))


def test_the_wedges_of_mixed_nodes_have_the_areas_of_their_shares():
    run = nxc.simulate_edge_domination(KARATE, 2, seed=0)
    mixed = run.membership[run.membership.max(axis=1) < 0.9]
    wedges = [path.vertices.T for path in marks(nxc.draw(KARATE, run), "pies").get_paths()]
    areas = np.reshape([abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) for x, y in wedges], (-1, 2))
    assert len(mixed)
    assert np.allclose(areas[:, 0] / areas.sum(axis=1), mixed.max(axis=1), atol=0.01)


def test_any_partition_on_given_axes_at_given_places():
    _, given = plt.subplots()
    pos = nx.circular_layout(KARATE)
    ax = nxc.draw(KARATE, [set(range(10)), range(10, 30)], ax=given, pos=pos)
    assert ax is given
    assert np.allclose(marks(ax, "nodes").get_offsets(), list(pos.values()))
    assert legend(ax) == ["1  (20)", "0  (10)", "unowned  (4)"]


def test_a_large_graph_becomes_a_map_with_area_by_size():
    sizes = [3000, 1500, 750]
    G = nx.path_graph(sum(sizes))
    ax = nxc.draw(G, np.split(np.arange(len(G)), np.cumsum(sizes)[:-1]))
    areas = marks(ax, "nodes").get_widths() ** 2
    assert areas / areas[0] == pytest.approx([1, 0.5, 0.25])


@pytest.mark.parametrize("n", [0, 1, 2])
def test_graphs_without_edges(n):
    G = nx.empty_graph(n)
    ax = nxc.draw(G, nxc.compete(G))
    ax.figure.savefig(io.BytesIO())
    assert len(ax.texts) == n


def test_names_and_labels_stay_text():
    names = [r"$\broken{$", "_low", "<b>&", "two\nlines"]
    G = nx.path_graph(names)
    ax = nxc.draw(G, nxc.compete(G, known={names[0]: r"$\bad$"}))
    with plt.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(svg := io.StringIO(), format="svg")
    for text in (r"$\broken{$", r"$\bad$", "&lt;b&gt;&amp;", "two lines"):
        assert text in svg.getvalue()


def test_each_unfolding_shows_the_edges_of_its_class():
    run = nxc.simulate_edge_domination(KARATE, 3, seed=0)
    panels = nxc.draw_unfoldings(KARATE, run).axes
    for c, (ax, color) in enumerate(zip(panels, community_colors(3), strict=True)):
        coloured = np.isclose(marks(ax, "edges").get_colors()[:, :3], color).all(axis=1)
        assert coloured.sum() == run.unfolding(c).number_of_edges()


def test_domination_over_time():
    run = nxc.simulate_particles(KARATE, 2, steps=300, seed=0)
    assert (nxc.draw_domination(run).lines[0].get_ydata() == run.average_domination).all()
    assert legend(nxc.draw_domination({"_a": run, "b": run})) == ["_a", "b"]


def test_a_class_without_edges_gets_its_panel():
    G = nx.disjoint_union(nx.complete_graph(4), nx.empty_graph(1))
    for result in nxc.compete(G, seed=0), [set(range(4)), {4}]:
        (ax,) = nxc.draw_unfoldings(G, result, classes=[1]).axes
        assert ax.get_title() == "Class 1  (0 edges)"


def test_mistakes_are_named():
    result = nxc.compete(KARATE, 2, seed=0)
    with pytest.raises(ValueError, match="another graph"):
        nxc.draw(nx.path_graph(3), result)
    with pytest.raises(ValueError, match="no place for node 1"):
        nxc.draw(KARATE, result, pos={0: (0, 0)})
    with pytest.raises(TypeError, match="list of sets"):
        nxc.draw(KARATE, result.labels)
    with pytest.raises(ValueError, match="among the 2"):
        nxc.draw_unfoldings(KARATE, result, classes=[2])
    with pytest.raises(TypeError, match="simulate_particles"):
        nxc.draw_domination(result)


def test_nodes_grow_with_their_degree_and_take_given_colours_and_names():
    ax = nxc.draw(KARATE, [range(20), range(20, 34)], colors=["red", "#00f"], names={1: "East"})
    nodes, degrees = marks(ax, "nodes"), [degree for _, degree in KARATE.degree]
    assert (rankdata(nodes.get_widths()) == rankdata(degrees)).all()
    assert nodes.get_facecolors()[[0, 33], :3].tolist() == [[1, 0, 0], [0, 0, 1]]
    assert legend(ax) == ["0  (20)", "East  (14)"]


@pytest.mark.parametrize("max_nodes", [100, 4000])
def test_the_best_connected_nodes_of_a_large_graph_are_named(max_nodes):
    stars = [nx.star_graph([hub, *(f"{hub}{i}" for i in range(200))]) for hub in ("Ann", "Bo")]
    G = nx.union(*stars)
    texts = {text.get_text() for text in nxc.draw(G, stars, max_nodes=max_nodes).texts}
    assert {"Ann", "Bo"} <= texts
    texts = nxc.draw(G, stars, max_nodes=max_nodes, with_labels=False).texts
    assert {text.get_text() for text in texts} == {"0", "1"}


@pytest.mark.parametrize("layout", [None, "constrained"])
@pytest.mark.parametrize("size", [(3.4, 3.4), (3.4, 2.1), (9, 6)])
def test_the_legend_fits_the_figure_and_covers_no_node(size, layout):
    G = nx.ring_of_cliques(14, 4)
    figure, ax = plt.subplots(figsize=size, layout=layout)
    names = [f"Department {c}" for c in range(14)]
    nxc.draw(G, np.arange(56).reshape(14, 4), ax=ax, names=names)
    figure.draw_without_rendering()
    box = ax.get_legend().get_window_extent()
    assert all(figure.bbox.padded(1).contains(x, y) for x, y in box.corners())
    assert not box.count_contains(ax.transData.transform(marks(ax, "nodes").get_offsets()))


def test_arrows_point_at_targets():
    D = nx.DiGraph([(0, 1), (2, 1)])
    ax = nxc.draw(D, [set(D)], pos={0: (0, 0), 1: (10, 0), 2: (10, 10)})
    rim = marks(ax, "nodes").get_widths()[1] / 2
    tips = [path.vertices[0] for path in marks(ax, "arrows").get_paths()]
    assert np.allclose(tips, [(10 - rim, 0), (10, rim)])


def test_sides_have_shapes_and_negative_edges_are_dashed():
    G = nx.Graph([(0, 2, {"weight": -1}), (0, 3, {"weight": 2}), (1, 2, {"weight": 1})])
    pos = {0: (0, 0), 1: (0, 1), 2: (1, 0), 3: (1, 1)}
    ax = nxc.draw(nxc.CompetitionGraph(G, bipartite=[0, 1]), [{0, 3}, {1, 2}], pos=pos)
    assert marks(ax, "nodes").get_offsets().tolist() == [[0, 0], [0, 1]]
    centres = [path.vertices[:4].mean(axis=0) for path in marks(ax, "squares").get_paths()]
    assert np.allclose(centres, [(1, 0), (1, 1)])
    assert np.allclose(marks(ax, "negative").get_segments(), [[(0, 0), (1, 0)]])
    assert "negative edge" in legend(ax)


def test_isolates_are_not_listed_as_communities():
    G = nx.disjoint_union(nx.path_graph(3), nx.empty_graph(20))
    assert legend(nxc.draw(G, nxc.compete(G, seed=0))) == ["0  (3)", "isolates  (20)"]
