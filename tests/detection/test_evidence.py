"""What a Result says of itself describes the partition that it holds, whatever the options."""

import networkx as nx
import numpy as np
import pytest
from support import girvan_newman, planted

import nx_competition as nxc

pytestmark = pytest.mark.filterwarnings("ignore::nx_competition.NoStructureWarning")
ten_seeds = pytest.mark.parametrize("seed", range(10))


def with_random_weights(G, spread, seed):
    weights = np.random.default_rng(seed).lognormal(0, spread, len(G.edges))
    nx.set_edge_attributes(G, dict(zip(G.edges, weights, strict=True)), "weight")
    return G


@ten_seeds
def test_plain_modularity_finds_real_structure_in_les_miserables(seed):
    result = nxc.compete(nx.les_miserables_graph(), resolution=1, log_weights=False, seed=seed)
    assert result.evidence == "supported"


@ten_seeds
def test_random_known_labels_have_no_evidence(seed):
    G, _ = girvan_newman(0.2, 0)
    known = dict(enumerate(np.random.default_rng(seed).integers(4, size=128)))
    assert nxc.compete(G, known=known, seed=seed).evidence == "none"


def test_an_isolate_that_is_forced_into_a_community_has_the_confidence_of_a_guess():
    G, _ = girvan_newman(0.2, 0)
    G.add_nodes_from([200, 201])
    assert nxc.compete(G, 4, seed=0).confidence[-1] == pytest.approx(1 / 4, abs=0.05)


@ten_seeds
@pytest.mark.parametrize("options", [{}, {"k": 5}, {"resolution": 1}, {"effort": "fast"}], ids=str)
def test_a_random_graph_gives_no_evidence_and_little_confidence(options, seed):
    result = nxc.compete(nx.gnm_random_graph(500, 2500, seed), seed=seed, **options)
    assert result.evidence == "none"
    assert result.confidence.mean() < 0.5


@ten_seeds
def test_a_few_heavy_edges_are_no_evidence(seed):
    G = with_random_weights(nx.gnm_random_graph(500, 2500, seed), 1.5, seed)
    assert nxc.compete(G, log_weights=False, seed=seed).evidence != "supported"


def test_a_result_says_what_became_of_the_weights():
    G, _ = planted([50] * 4, 0.2, 0.04)
    assert nxc.compete(G, seed=0).weights_used is None
    with_random_weights(G, 3, 0)
    assert nxc.compete(G, seed=0).weights_used in ("discounted", "left out")
    assert nxc.compete(G, log_weights=False, seed=0).weights_used == "as given"
