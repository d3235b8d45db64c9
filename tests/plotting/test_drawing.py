import io

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pytest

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
