import joblib
import networkx as nx
import numpy as np
import pytest
from optional import needs
from sklearn.metrics import adjusted_mutual_info_score as ami
from support import large_planted

import nx_competition as nxc

MATRIX, TRUTH = large_planted(1500, 30, 0.7, degree=12)


def answer(**options):
    result = nxc.compete(MATRIX, runs=6, seed=1, **options)
    return result.labels.tolist(), result.stability.tolist()


def test_a_consensus_beats_the_mean_run_and_marks_the_doubtful_nodes():
    result = nxc.compete(MATRIX, runs=15, seed=0)
    single = np.mean([ami(TRUTH, nxc.compete(MATRIX, seed=seed).labels) for seed in range(5)])
    stable = result.stability > np.median(result.stability)
    assert ami(TRUTH, result.labels) > single
    assert ami(TRUTH[stable], result.labels[stable]) > ami(TRUTH[~stable], result.labels[~stable])


def test_clear_groups_are_wholly_stable():
    G = nx.ring_of_cliques(6, 6)
    assert nxc.compete(G, runs=4, seed=0).to_frame().stability.tolist() == [1] * 36
    assert nxc.compete(G, seed=0).stability is None


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_workers_change_nothing(backend):
    with joblib.parallel_config(backend):
        parallel = answer(n_jobs=2)
    assert parallel == answer()


def test_a_dask_cluster_changes_nothing():
    distributed = needs("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "n_workers": 1}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        with joblib.parallel_config("dask"):
            remote = answer()
        assert list(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > [0]
    assert remote == answer()
