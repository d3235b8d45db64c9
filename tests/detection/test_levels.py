from itertools import pairwise

import networkx as nx
import pytest
from hypothesis import given
from sklearn.metrics import adjusted_mutual_info_score as ami
from support import girvan_newman, nested, small_graphs

import nx_competition as nxc


@pytest.mark.parametrize("seed", range(3))
def test_every_planted_scale_is_a_level(seed):
    matrix, scales = nested(3200, seed=seed)
    levels = nxc.compete(matrix, seed=seed).levels
    for truth in scales:
        assert max(ami(truth, level.labels) for level in levels) > 0.9


def test_a_graph_with_one_scale_has_one_level():
    result = nxc.compete(girvan_newman(0.2, 0)[0], seed=0)
    assert result.levels == [result]


@pytest.mark.filterwarnings("ignore::nx_competition.NoStructureWarning")
@given(small_graphs())
def test_levels_are_nested_partitions_and_include_the_answer(G):
    result = nxc.compete(G, seed=0)
    assert any(level is result for level in result.levels)
    assert all(nx.community.is_partition(G, level.communities) for level in result.levels)
    for coarse, fine in pairwise(result.levels):
        assert len(coarse.communities) < len(fine.communities)
        assert all(any(part <= whole for whole in coarse.communities) for part in fine.communities)


@pytest.mark.parametrize("options", [{"max_size": 20}, {"known": {0: "a", 1: "b"}}], ids=str)
def test_no_level_breaks_size_limits_or_known_labels(options):
    result = nxc.compete(girvan_newman(0.1, 0)[0], seed=0, **options)
    assert result.levels == [result]
