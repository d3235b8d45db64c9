"""`track` follows planted communities through snapshots, and `History` tells what happened."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_mutual_info_score as ami
from support import accuracy, planted

import nx_competition as nxc


def cliques(*groups):
    """Cliques whose first nodes form a path."""
    G = nx.compose_all([nx.complete_graph(group) for group in groups])
    nx.add_path(G, [group[0] for group in groups])
    return G


A, B, C, D = (range(start, start + size) for start, size in ((0, 12), (12, 8), (20, 10), (30, 6)))
STORY = {
    "mon": cliques([*A, *B], C),
    "tue": cliques(A, B, C),
    "wed": cliques(A, B, C, D),
    "thu": cliques(A, [*B, *C], D),
    "fri": cliques([*B, *C], D),
    "sat": cliques(A, [*B, *C], D),
}


@pytest.fixture(scope="module")
def story():
    return nxc.track(STORY, seed=0)


def test_each_change_is_one_event_at_its_time(story):
    assert story.events == [
        ("tue", "split", (0,), (0, 2)),
        ("wed", "birth", (), (3,)),
        ("thu", "merge", (1, 2), (1,)),
        ("fri", "death", (0,), ()),
        ("sat", "birth", (), (0,)),
    ]


def test_a_community_keeps_its_number_whatever_its_rank_and_after_an_absence(story):
    frame = story.to_frame()
    assert list(frame) == ["time", "node", "community"]
    assert len(frame) == sum(map(len, STORY.values()))
    for group, number in (A, 0), (C, 1), (D, 3):
        assert set(frame.community[frame.node.isin(group)]) == {number}


def test_the_tables_agree_with_a_recount(story):
    frame = story.to_frame()
    counts = pd.crosstab(frame.time, frame.community).loc[list(STORY)]
    assert (story.sizes.toarray() == counts).all(axis=None)
    summary = story.summary()
    assert summary.peak_size.tolist() == counts.max().tolist()
    assert summary.mean_size.tolist() == counts[counts > 0].mean().tolist()
    assert summary.loc[2, ["first", "last", "snapshots"]].tolist() == ["tue", "wed", 2]
    before, after = story.results[2].communities, story.results[3].communities
    assert story.flow(2, 3).toarray().tolist() == [[len(a & b) for b in after] for a in before]


@pytest.mark.filterwarnings("ignore::nx_competition.NoStructureWarning")
def test_thin_snapshots_borrow_strength_from_their_neighbours():
    graphs, truths = zip(*(planted([40] * 4, 0.09, 0.012, seed) for seed in range(8)), strict=True)
    alone = np.mean([ami(truths[0], nxc.compete(G, seed=0).labels) for G in graphs])
    frame = nxc.track(graphs, seed=0).to_frame()
    assert alone < 0.6
    assert ami(np.concatenate(truths), frame.community) > 0.9


@pytest.mark.parametrize("method", ["edge_domination", "particle_competition"])
def test_a_real_split_shows_at_once_and_noise_does_not(method):
    whole = [planted([80, 40, 40], [0.15, 0.3, 0.3], 0.01, seed)[0] for seed in range(4)]
    parted = [planted([40] * 4, 0.3, 0.01, seed)[0] for seed in range(4, 8)]
    history = nxc.track(whole + parted, method=method, seed=0)
    assert history.events == [(4, "split", (0,), (0, 3))]


def test_a_reshuffle_that_lasts_is_followed_at_once():
    graphs = [planted([30] * 4, 0.4, 0.01, seed)[0] for seed in range(6)]
    shuffled = np.random.default_rng(0).permutation(120).tolist()
    graphs[3:] = [nx.relabel_nodes(G, dict(enumerate(shuffled))) for G in graphs[3:]]
    for result in nxc.track(graphs, seed=0).results:
        assert accuracy(np.arange(120) // 30, result.labels) == 1


@pytest.mark.filterwarnings("ignore::nx_competition.NoStructureWarning")
@pytest.mark.parametrize("options", [{"k": 3}, {"max_size": 12}, {"k": 5, "max_size": 12}])
def test_a_count_and_a_size_limit_hold_in_every_snapshot(options):
    graphs = [planted([15] * 4, 0.2, 0.02, seed)[0] for seed in range(4)]
    for result in nxc.track(graphs, seed=0, **options).results:
        assert len(result.communities) == options.get("k", len(result.communities))
        assert len(result.communities[0]) <= options.get("max_size", 60)


def test_a_generator_may_keep_changing_one_graph():
    def growing():
        G = cliques(A, B)
        yield G
        G.update(cliques(C))
        yield G

    assert nxc.track(growing(), seed=0).events == [(1, "birth", (), (2,))]


def test_empty_snapshots_and_lone_nodes_are_no_trouble():
    assert nxc.track([]).to_frame().empty
    assert nxc.track([nx.Graph()]).summary().empty
    first, last = (nx.union(cliques(A), nx.empty_graph([node])) for node in ("lone", 2.5))
    history = nxc.track([first, nx.Graph(), last], seed=0)
    assert history.events == [(1, "death", (0,), ()), (2, "birth", (), (0,))]
    assert history.to_frame().node.tolist() == [*A, "lone", *A, 2.5]


def test_random_snapshots_draw_one_warning():
    with pytest.warns(nxc.NoStructureWarning) as caught:
        nxc.track([nx.gnp_random_graph(100, 0.08, seed) for seed in range(3)], seed=0)
    assert [warning.filename for warning in caught] == [__file__]


def test_mistakes_are_named():
    with pytest.raises(TypeError, match="list of graphs"):
        nxc.track(cliques(A))
    with pytest.raises(TypeError, match="no known labels"):
        nxc.track(STORY, known={0: "a"})
    with pytest.raises(ValueError, match=r"at time late: Edge \(0, 1\)"):
        nxc.track({"early": cliques(A), "late": nx.Graph([(0, 1, {"weight": np.nan})])})
    with pytest.raises(ValueError, match="changes sides"):
        nxc.track([np.ones((2, 3)), np.ones((3, 2))])


@pytest.mark.parametrize("inside", [0.03, 0.02])
def test_thin_snapshots_that_leave_out_their_idle_nodes_invent_no_events(inside):
    graphs = [planted([40] * 3, inside, inside / 30, seed)[0] for seed in range(30)]
    history = nxc.track([nx.Graph(G.edges) for G in graphs], seed=0)
    assert len(history.events) <= 3
