"""What both simulations promise."""

import signal
import subprocess
import sys
import time

import networkx as nx
import numpy as np
import pytest
from support import girvan_newman

from nx_competition import CompetitionGraph, simulate_edge_domination, simulate_particles

both = pytest.mark.parametrize("simulate", [simulate_particles, simulate_edge_domination])


@both
@pytest.mark.parametrize("count", [1, 3])
def test_every_small_graph_gives_a_partition(simulate, count):
    for G in nx.graph_atlas_g()[:209:2]:
        run = simulate(G, count, seed=0)
        assert nx.community.is_partition(G, run.communities)
        assert all(run.labels[node] == -1 for node in nx.isolates(G))
        assert ((run.labels >= -1) & (run.labels < count)).all()


@both
@pytest.mark.parametrize("nodes", [0, 3])
@pytest.mark.parametrize("steps", [None, 0, 4])
def test_without_edges_nobody_owns_anything(simulate, nodes, steps):
    run = simulate(nx.empty_graph(nodes), 2, steps=steps, seed=0)
    assert run.labels.tolist() == [-1] * nodes
    assert run.steps == (steps or 0)


@both
def test_components_get_a_competitor_each(simulate):
    G = nx.disjoint_union_all([nx.complete_graph(size) for size in (12, 9, 7, 1)])
    for seed in range(5):
        assert simulate(G, 3, seed=seed).communities == list(nx.connected_components(G))


@both
@pytest.mark.parametrize("factor", [1e-9, 1e9, 1e-300, 1e300])
def test_the_unit_of_weight_changes_nothing(simulate, factor):
    for G in (nx.les_miserables_graph(), nx.ring_of_cliques(5, 4), nx.grid_2d_graph(6, 6)):
        A = nx.to_scipy_sparse_array(G, dtype=float)
        for seed in range(3):
            plain, scaled = simulate(A, 4, seed=seed), simulate(A * factor, 4, seed=seed)
            np.testing.assert_array_equal(scaled.labels, plain.labels)
            assert scaled.steps == plain.steps


@both
def test_weights_far_apart_still_give_every_node_an_owner(simulate):
    G = nx.barbell_graph(4, 0)
    G.add_weighted_edges_from([(0, 1, 1e300), (6, 7, 1e-300)])
    assert simulate(G, 2, start=[2, 5], seed=0).labels[[0, 1, 6, 7]].min() >= 0


@both
def test_any_node_names_work_and_can_be_starts(simulate):
    names = ["a", ("b", 1), 2.5, frozenset(), "$x$", 7, (0, 0), b"z"]
    G = nx.relabel_nodes(nx.barbell_graph(4, 0), dict(enumerate(names)))
    run = simulate(G, 2, start=[(0, 0), ("b", 1)], seed=0)
    assert list(run.nodes) == names
    assert run.labels.tolist() == [1] * 4 + [0] * 4


@both
def test_a_seed_fixes_the_run(simulate):
    G, _ = girvan_newman(0.5, 0)
    a, b, c = (simulate(G, 4, steps=20, start="random", seed=seed).labels for seed in (1, 1, 2))
    assert a.tolist() == b.tolist() != c.tolist()


@pytest.mark.parametrize(
    ("simulate", "name", "value"),
    [
        *((simulate_particles, "particles", value) for value in (0, 2.5, True, None)),
        *((simulate_particles, "preference", value) for value in (-0.1, 2, np.nan, "high")),
        (simulate_particles, "energy_step", 1.5),
        (simulate_particles, "memory", 0),
        (simulate_particles, "tolerance", 0),
        (simulate_particles, "steps", -1),
        (simulate_particles, "steps", 10**9 + 1),
        (simulate_edge_domination, "steps", 10**30),
        *((simulate_particles, "start", value) for value in ([0], [0, 9], "far", 3, [[0], [1]])),
        (simulate_edge_domination, "classes", 0),
        (simulate_edge_domination, "competition", 1.1),
        (simulate_edge_domination, "order", 0),
        (simulate_edge_domination, "steps", 2.0),
        *((simulate_edge_domination, "start", value) for value in ([0], [0, 9], "far", 3)),
    ],
)
def test_a_bad_parameter_is_named(simulate, name, value):
    count = "particles" if simulate is simulate_particles else "classes"
    with pytest.raises(ValueError, match=name):
        simulate(nx.path_graph(4), **{count: 2, name: value})


@both
def test_a_state_too_large_for_memory_is_refused_with_the_remedy(simulate):
    with pytest.raises(MemoryError, match=r"GB.*compete\(G\)"):
        simulate(CompetitionGraph(nx.path_graph(10_000)), 10**9)


LONG_RUNS = """
import sys, networkx as nx, nx_competition as nxc
G = nxc.CompetitionGraph(nx.circulant_graph(2000, [1, 2, 50]))
for simulate in nxc.simulate_particles, nxc.simulate_edge_domination:
    simulate(G, 8, steps=1)
    try:
        print("running", flush=True)
        simulate(G, 8, steps=10**9)
    except KeyboardInterrupt:
        print("interrupted", flush=True)
print("mesa" in sys.modules)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_ends_an_endless_run_and_mesa_is_not_imported():
    handler = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    command = [sys.executable, "-c", handler + LONG_RUNS]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        try:
            for _ in range(2):
                assert child.stdout.readline() == "running\n"
                time.sleep(0.3)
                child.send_signal(signal.SIGINT)
                assert child.stdout.readline() == "interrupted\n"
            assert child.stdout.readline() == "False\n"
        finally:
            child.kill()
