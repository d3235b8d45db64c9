import io

import networkx as nx
import numpy as np
import pytest
from matplotlib.figure import Figure

import nx_competition as nxc


def cliques(*sizes):
    return nx.disjoint_union_all([nx.complete_graph(size) for size in sizes])


def draw(history, **options):
    ax = nxc.draw_history(history, ax=Figure().add_subplot(), **options)
    ax.figure.savefig(io.BytesIO())
    return ax


def shapes(ax, kind):
    return next(collection for collection in ax.collections if collection.get_gid() == kind)


def spans(ax, kind, x):
    """The top and the bottom of each shape whose corners include some at `x`."""
    corners = [path.vertices for path in shapes(ax, kind).get_paths()]
    heights = [xy[abs(xy[:, 0] - x) < 1e-9, 1] for xy in corners]
    return sorted((y.min(), y.max()) for y in heights if len(y))


@pytest.fixture(scope="module")
def split():
    return nxc.track({"before": cliques(20, 10), "after": cliques(12, 8, 10)}, seed=0)


def test_blocks_are_as_tall_as_their_communities_and_ribbons_join_them(split):
    ax = draw(split)
    half = shapes(ax, "blocks").get_paths()[0].vertices[:, 0].max()
    left, right = spans(ax, "blocks", half), spans(ax, "blocks", 1 - half)
    assert sorted(np.diff(left).ravel()) == pytest.approx([10, 20])
    assert sorted(np.diff(right).ravel()) == pytest.approx([8, 10, 12])
    assert (np.diff(np.ravel(right)) > 0).all()
    assert np.allclose(spans(ax, "ribbons", 1 - half), right)
    for top, bottom in spans(ax, "ribbons", half):
        assert any(start - 1e-9 <= top < bottom <= stop + 1e-9 for start, stop in left)
    assert [tick.get_text() for tick in ax.get_xticklabels()] == ["before", "after"]


def test_names_and_colours_go_by_lasting_number_and_the_rest_share_a_lane(split):
    ax = draw(split, names={1: "$old^$"}, colors={1: "red"}, max_communities=2)
    texts = [text.get_text().replace("\\", "") for text in ax.get_legend().get_texts()]
    assert texts == ["0  (20)", "$old^$  (10)", "others  (8)"]
    blocks = shapes(ax, "blocks")
    red = (blocks.get_facecolors() == [1, 0, 0, 1]).all(axis=1)
    heights = np.array([np.ptp(path.vertices[:, 1]) for path in blocks.get_paths()])
    assert heights[red] == pytest.approx([10, 10])


def test_a_long_history_is_thinned_and_says_so():
    ax = draw(nxc.track([cliques(8, 8)] * 70, seed=0))
    assert len(shapes(ax, "blocks").get_paths()) == 120
    assert ax.get_xlabel() == "60 of 70 snapshots"


@pytest.mark.parametrize(
    "graphs", [[cliques(5)], [nx.empty_graph(3)] * 2, [cliques(5), nx.Graph(), cliques(5)]]
)
def test_a_history_with_little_in_it_is_drawn(graphs):
    assert shapes(draw(nxc.track(graphs, seed=0)), "blocks").get_paths()


def test_mistakes_are_named(split):
    with pytest.raises(TypeError, match="use draw"):
        nxc.draw_history(split.results[0])
    with pytest.raises(ValueError, match="nothing to draw"):
        nxc.draw_history(nxc.track([]))
