"""What holds for every graph and every option."""

import multiprocessing
import os
import random
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import large_planted, small_graphs

import nx_competition as nxc

FUNCTIONS = [nxc.edge_domination_communities, nxc.particle_competition_communities]
OPTIONS = [{}, {"effort": "fast"}, {"runs": 2}, {"resolution": 2}, {"log_weights": False}]


def check_partition(G, communities, k):
    assert nx.community.is_partition(G, communities)
    sizes = [len(community) for community in communities]
    assert sizes == sorted(sizes, reverse=True)
    assert all(sizes)
    if k is None:
        assert all(nx.is_connected(G.subgraph(community)) for community in communities)
    else:
        assert len(communities) == k


@pytest.mark.parametrize("find", FUNCTIONS)
def test_every_graph_of_the_atlas_is_partitioned(find):
    for number, G in enumerate(nx.graph_atlas_g()):
        for k in [None, *range(1, len(G) + 1)[number % 3 :: 3]]:
            check_partition(G, find(G, k, seed=number), k)


@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize("find", FUNCTIONS)
@given(G=small_graphs(weights=st.floats(1e-300, 1e300)), share=st.none() | st.floats(0, 1))
def test_any_graph_is_partitioned_and_left_unchanged(find, options, G, share):
    k, before = share if share is None else max(1, round(share * len(G))), G.copy()
    check_partition(G, find(G, k, seed=0, **options), k)
    assert nx.utils.graphs_equal(G, before)


@pytest.mark.parametrize("find", FUNCTIONS)
@pytest.mark.parametrize("k", [None, 5])
@pytest.mark.parametrize("factor", [1e-9, 1e9, 1e-300, 1e300])
def test_the_unit_of_weight_changes_nothing(find, k, factor):
    matrix = nx.to_scipy_sparse_array(nx.les_miserables_graph(), dtype=float)
    for seed in range(5):
        assert find(matrix * factor, k, seed=seed) == find(matrix, k, seed=seed)


@pytest.mark.parametrize(
    "make", [np.int64, random.Random, np.random.RandomState, np.random.default_rng]
)
def test_every_kind_of_seed_repeats_itself(make):
    G = nx.grid_2d_graph(12, 12)
    first, again, other = (nxc.compete(G, seed=make(seed)).communities for seed in (1, 1, 2))
    assert first == again != other


def fingerprint(seed=3):
    matrix, _ = large_planted(8000, 40, 0.7)
    G = nx.relabel_nodes(nx.grid_2d_graph(9, 9), str)
    return hash(
        tuple(np.r_[nxc.compete(matrix, seed=seed).labels, nxc.compete(G, seed=seed).labels])
    )


def python(code, **variables):
    paths = os.pathsep.join([os.path.dirname(__file__), *sys.path])
    environment = os.environ | {"PYTHONPATH": paths} | variables
    return subprocess.Popen([sys.executable, "-c", code], env=environment, stdout=subprocess.PIPE)


@pytest.mark.parametrize("threads", ["1", "4"])
def test_one_answer_whatever_the_threads_and_hash_seed(threads):
    code = "import test_contract; print(test_contract.fingerprint())"
    with python(code, NUMBA_NUM_THREADS=threads, PYTHONHASHSEED=threads) as child:
        assert int(child.communicate()[0]) == fingerprint()


def test_several_threads_may_call_at_once():
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(fingerprint, [3] * 4)) == {fingerprint()}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="no fork here")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_can_run_after_its_parent_has():
    expected = fingerprint()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(fingerprint).get(120) == expected


@pytest.mark.skipif(os.name == "nt", reason="no SIGINT here")
def test_ctrl_c_arrives_as_a_keyboard_interrupt():
    code = """if True:
        import signal, support, nx_competition as nxc
        signal.signal(signal.SIGINT, signal.default_int_handler)
        matrix, _ = support.large_planted(30_000, 50, 0.7)
        nxc.compete(matrix, effort="fast")
        try:
            print("running", flush=True)
            nxc.compete(matrix, runs=300)
        except KeyboardInterrupt:
            print("stopped")
    """
    with python(code, PYTHONWARNINGS="ignore") as child:
        child.stdout.readline()
        time.sleep(0.5)
        child.send_signal(signal.SIGINT)
        assert child.stdout.read().strip() == b"stopped"


def test_kernels_run_where_no_cache_can_be_written():
    code = """if True:
        from numba.core import caching
        caching.CacheImpl._locator_classes = []
        import networkx as nx, nx_competition as nxc
        print(nxc.CompetitionGraph(nx.path_graph(3)).number_of_edges())
    """
    with python(code) as child:
        assert int(child.communicate()[0]) == 2


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"k": 0}, ValueError, "from 1 to the number of nodes"),
        ({"k": 35}, ValueError, "34 nodes"),
        ({"k": 2.5}, ValueError, "whole number"),
        ({"k": True}, ValueError, "whole number"),
        ({"method": "louvain"}, ValueError, "'edge_domination' or 'particle_competition'"),
        ({"effort": "high"}, ValueError, "'normal' or 'fast'"),
        ({"resolution": -1}, ValueError, "0 or more"),
        ({"resolution": np.nan}, ValueError, "finite"),
        ({"runs": 0}, ValueError, "1 or more"),
        ({"seed": -1}, ValueError, "whole number"),
        ({"seed": "a"}, ValueError, "whole number"),
        ({"particles": 3}, TypeError, "take classes"),
        ({"order": 2}, ValueError, "Pass classes="),
        ({"known": {"0": "a"}}, ValueError, "not in the graph. Its nodes look like 0"),
        ({"known": [0, 1]}, TypeError, "map nodes to labels"),
        ({"known": {0: "a", 1: "b"}, "k": 1}, ValueError, "Raise k"),
        ({"known": {0: "a"}, "refine": False}, ValueError, "Drop known"),
    ],
)
def test_a_bad_option_names_the_remedy(options, error, words):
    with pytest.raises(error, match=words):
        nxc.compete(nx.karate_club_graph(), **options)
