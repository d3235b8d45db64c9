"""Directed, two-mode and signed graphs, through every way of finding and showing communities."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from kinds import GROUPS, KINDS
from matplotlib.figure import Figure
from support import accuracy, small_graphs

import nx_competition as nxc
from nx_competition import models

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

FUNCTIONS = [nxc.edge_domination_communities, nxc.particle_competition_communities]
OPTIONS = {
    "default": {},
    "k": {"k": 3},
    "fast": {"effort": "fast"},
    "resolution": {"resolution": 1},
    "runs": {"runs": 3},
    "known": {"known": {0: "a", 1: "a", 20: "b", 21: "b", 40: "c", 41: "c"}},
    "initial": {"initial": [range(18), range(18, 42), range(42, 60)]},
    "sizes": {"min_size": 20, "max_size": 20},
}


@pytest.mark.parametrize("option", OPTIONS)
@pytest.mark.parametrize("find", FUNCTIONS)
@pytest.mark.parametrize("kind", KINDS)
def test_planted_groups_are_found_with_every_option(kind, find, option):
    G, options = KINDS[kind]
    assert find(G, seed=0, **options, **OPTIONS[option]) == GROUPS


@pytest.mark.parametrize("kind", KINDS)
def test_snapshots_keep_their_kind(kind):
    G, options = KINDS[kind]
    for result in nxc.track([G, G], seed=0, **options).results:
        assert (result.graph.kinds, result.communities) == ([kind], GROUPS)


@pytest.mark.parametrize("kind", KINDS)
def test_a_result_is_summarized_and_drawn(kind):
    G, options = KINDS[kind]
    result = nxc.compete(G, seed=0, **options)
    assert result.evidence == "supported"
    inside = [G.subgraph(group).size() for group in GROUPS]
    assert result.summary().weight_inside.tolist() == inside
    ax = nxc.draw(G, result, ax=Figure().add_subplot())
    legend = [text.get_text() for text in ax.get_legend().get_texts()]
    assert ("negative edge" in legend) == (kind == "signed")
    assert ("second side" in legend) == (kind == "two-mode")
    assert ("arrows" in [marks.get_gid() for marks in ax.collections]) == (kind == "directed")


@pytest.mark.filterwarnings("ignore::nx_competition.NoStructureWarning")
@pytest.mark.parametrize("two_mode", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_no_move_raises_the_modularity_of_the_kind_of_graph(two_mode, seed):
    # With all arcs from one side to the other, directed modularity is Barber's two-mode one.
    arcs = nx.bipartite.random_graph(10, 30, 0.2, seed=seed).edges
    G = nx.DiGraph(sorted(edge) for edge in arcs)
    options = {"directed": False, "bipartite": [u for u in G if u < 10]} if two_mode else {}
    found = nxc.compete(G, resolution=1, seed=0, **options).communities
    reached = nx.community.modularity(G, found)
    for node, other in G.to_undirected().to_directed().edges:
        moved = [group | {node} if other in group else group - {node} for group in found]
        assert nx.community.modularity(G, moved) < reached + 1e-6


def test_a_two_mode_table_has_its_rows_and_columns_as_nodes():
    rng, truth = np.random.default_rng(0), np.r_[np.arange(60) % 3, np.arange(30) % 3]
    cells = rng.random((60, 30)) < np.where(truth[:60, None] == truth[60:], 0.7, 0.03)
    for table in cells, pd.DataFrame(cells).add_prefix("item"):
        assert accuracy(truth, nxc.compete(table, seed=0).labels) == 1


@pytest.mark.parametrize("method", ["edge_domination", "particle_competition"])
def test_a_correlation_matrix_gives_its_factors_and_an_opposite(method):
    rng, truth = np.random.default_rng(0), np.arange(32) % 4
    factors = rng.normal(size=(300, 3))
    table = pd.DataFrame(np.c_[factors, -factors][:, truth] + rng.normal(size=(300, 32)))
    assert accuracy(truth, nxc.compete(table.corr(), method=method, seed=0).labels) == 1


def test_camps_are_found_from_negative_edges_alone():
    G = nx.complete_bipartite_graph(8, 6)
    nx.set_edge_attributes(G, -1, "weight")
    assert nxc.compete(G, 2, seed=0).communities == [set(range(8)), set(range(8, 14))]


@pytest.mark.filterwarnings("ignore::nx_competition.NoStructureWarning")
@given(small_graphs((nx.Graph, nx.DiGraph), st.sampled_from([-1e12, -1.0, 1e-9, 0.5, 7.0, 1e12])))
def test_every_part_of_a_signed_result_is_sound(G):
    result = nxc.compete(G, seed=0)
    assert np.allclose(result.membership.sum(axis=1), 1)
    community = dict(zip(G, result.labels.tolist(), strict=True))
    for (u, v), owner in result.edge_owners.items():
        assert owner in (community[u], community[v])
    assert all(map(set.issuperset, result.overlapping(), result.communities))
    assert result.summary()["size"].sum() == len(G)
    assert result in result.levels
    assert nx.community.is_partition(G, result.cut((len(G) + 1) // 2))


def test_a_node_with_only_foes_shares_in_no_other_community():
    G = nx.barbell_graph(5, 0)
    G.add_edges_from((("outcast", node) for node in range(10)), weight=-1)
    result = nxc.compete(G, 3, seed=0)
    assert result.overlapping(0.5) == [set(range(5)), set(range(5, 10)), {"outcast"}]


@pytest.mark.parametrize(
    "run",
    [
        lambda G: nxc.simulate_particles(G, 3, steps=9, seed=0),
        lambda G: nxc.choose_particles(G, [2, 3], seed=0),
        lambda G: nxc.compete(G, classes=3, seed=0),
        lambda G: nxc.compete(G, 3, refine=False, seed=0),
        lambda G: nxc.edge_domination_communities(G, backend="networkx", seed=0),
        lambda G: models.EdgeFlowModel(G, 3),
    ],
)
@pytest.mark.filterwarnings("ignore::nx_competition.NoStructureWarning")
def test_the_papers_dynamics_refuse_signs_with_a_remedy_that_works(run):
    G = KINDS["signed"][0].copy()
    with pytest.raises(ValueError, match=r"Remove the negative edges, or use compete\(G\)"):
        run(G)
    G.remove_edges_from([(u, v) for u, v, weight in G.edges(data="weight") if weight < 0])
    run(G)
    for kind in "directed", "two-mode":
        run(nxc.CompetitionGraph(KINDS[kind][0], **KINDS[kind][1]))
