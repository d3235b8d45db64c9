import math

import networkx as nx
import numpy as np
import pytest
from support import accuracy, girvan_newman, karate

from nx_competition import choose_particles, simulate_particles
from nx_competition.dynamics import particles

PRINTED = {"preference": 0.6, "energy_step": 0.07, "memory": math.inf}


def dense_system(A, starts, preference, energy_step, memory, seed):
    """Algorithm 1 with the paper's matrices. Yields levels and owners at t = 0, 1, 2, ...

    Old visits fade here by multiplication. Eq. 9 is uniform over a territory in any order; this
    keeps the order that the simulation does, so that the same darts give the same run.
    """
    rng, V, K = np.random.default_rng(seed), len(A), len(starts)
    p, owner, homes = list(starts), np.full(V, -1), [[] for _ in starts]
    N = np.ones((V, K))
    N[p, range(K)] = 2  # eq. 14
    E = np.full(K, 1 / K)  # eq. 15
    P_rand = A / A.sum(axis=1, keepdims=True)  # eq. 2

    def settle_owners():
        for k, i in enumerate(p):
            if owner[i] < 0 or N[i, k] > N[i, owner[i]]:
                if owner[i] >= 0:
                    home = homes[owner[i]]
                    home[home.index(i)] = home[-1]
                    home.pop()
                owner[i] = k
                homes[k].append(i)

    settle_owners()
    while True:
        N_bar = N / N.sum(axis=1, keepdims=True)  # eq. 7
        yield N_bar, owner.copy()
        for k in range(K):
            dart = rng.random()
            if np.isclose(E[k], 0):  # eq. 11 and 9
                home = homes[k] or range(V)
                p[k] = home[int(dart * len(home))]
                continue
            P_pref = A * N_bar[:, k] / (A @ N_bar[:, k])[:, None]  # eq. 8
            terms = np.r_[preference * P_pref[p[k]], (1 - preference) * P_rand[p[k]]]  # eq. 1
            p[k] = np.searchsorted(np.cumsum(terms), dart) % V
        N /= 1 + K / (V * memory)
        N[p, range(K)] += 1  # eq. 13
        settle_owners()
        E = np.clip(E + np.where(owner[p] == range(K), energy_step, -energy_step), 0, 1)  # eq. 10


@pytest.mark.parametrize("weight", ["weight", None])
@pytest.mark.parametrize(
    ("preference", "energy_step", "memory"),
    [(0.6, 0.07, math.inf), (0.6, 0.5, 20), (0, 0.2, 5), (1, 1, math.inf), (0.8, 0.4, 0.3)],
)
def test_a_run_follows_the_dense_equations(preference, energy_step, memory, weight):
    G, starts = nx.karate_club_graph(), [0, 0, 5, 33]
    rules = {"preference": preference, "energy_step": energy_step, "memory": memory}
    system = dense_system(nx.to_numpy_array(G, weight=weight), starts, **rules, seed=1)
    history = [next(system) for _ in range(501)]

    run = simulate_particles(G, 4, **rules, steps=500, start=starts, weight=weight, seed=1)

    np.testing.assert_allclose(run.domination, history[-1][0], atol=1e-12)
    np.testing.assert_array_equal(run.labels, history[-1][1])
    R = [levels.max(axis=1).mean() for levels, _ in history]  # eq. 17
    np.testing.assert_allclose(run.average_domination, R)
    np.testing.assert_array_equal(run.times, range(501))


@pytest.mark.parametrize("tolerance", [0.05, 0.01])
def test_tolerance_is_the_printed_stop_rule(tolerance):
    G, starts = nx.karate_club_graph(), [0, 0, 33]
    system = dense_system(nx.to_numpy_array(G), starts, **PRINTED, seed=2)
    before, steps = next(system)[0], 1
    while np.linalg.norm((now := next(system)[0]) - before, np.inf) >= tolerance:
        before, steps = now, steps + 1

    run = simulate_particles(G, 3, **PRINTED, tolerance=tolerance, start=starts, seed=2)

    assert run.steps == steps
    np.testing.assert_allclose(run.domination, now)


def test_the_first_move_has_the_chances_of_eq_1():
    G = nx.Graph([(0, 1, {"weight": 1}), (0, 2, {"weight": 3})])
    # Particle 0 has level 1/2 on node 1 and 1/3 on node 2, where its rival starts.
    expected = 0.6 * (1 / 2) / (1 / 2 + 3 / 3) + 0.4 * 1 / 4
    runs = (simulate_particles(G, 2, steps=1, start=[0, 2], seed=s) for s in range(1000))
    assert np.mean([run.labels[1] == 0 for run in runs]) == pytest.approx(expected, abs=0.04)


@pytest.mark.parametrize(("mixing", "least"), [(0.3, 0.95), (0.4, 0.9)])
def test_defaults_solve_girvan_newman(mixing, least):
    cases = [girvan_newman(mixing, seed) for seed in range(10)]
    runs = [simulate_particles(G, 4, seed=seed) for seed, (G, _) in enumerate(cases)]
    assert np.mean([accuracy(cases[0][1], run.labels) for run in runs]) >= least


def test_printed_settings_do_not_solve_girvan_newman():
    G, truth = girvan_newman(0.3, 0)
    runs = [
        simulate_particles(G, 4, **PRINTED, steps=1700, start="random", seed=s) for s in range(10)
    ]
    assert 0.3 < np.mean([accuracy(truth, run.labels) for run in runs]) < 0.8


def test_defaults_split_the_karate_club():
    G, truth = karate()
    scores = [accuracy(truth, simulate_particles(G, 2, seed=s).labels) for s in range(20)]
    assert np.mean(scores) > 0.93


def test_an_easy_run_stops_early_and_a_hopeless_one_at_the_limit():
    assert simulate_particles(nx.barbell_graph(10, 0), 2, seed=0).steps <= 300 * 20 / 2
    assert simulate_particles(nx.complete_graph(40), 8, memory=2, seed=0).steps == 2000 * 40 / 8


def test_short_calls_and_thinned_records_change_nothing(monkeypatch):
    G = nx.karate_club_graph()
    whole = simulate_particles(G, 3, steps=1001, seed=0)
    monkeypatch.setattr(particles, "DARTS_PER_CALL", 50)
    monkeypatch.setattr(particles, "MOST_RECORDS", 150)
    thinned = simulate_particles(G, 3, steps=1001, seed=0)
    np.testing.assert_array_equal(thinned.domination, whole.domination)
    np.testing.assert_array_equal(thinned.times, range(0, 1002, 7))
    np.testing.assert_array_equal(thinned.average_domination, whole.average_domination[::7])


@pytest.mark.parametrize("memory", [1e-300, 0.01])
def test_a_very_short_memory_keeps_levels_finite(memory):
    G = nx.disjoint_union(nx.karate_club_graph(), nx.empty_graph(2))
    run = simulate_particles(G, 3, memory=memory, preference=1, steps=3000, seed=0)
    np.testing.assert_allclose(run.domination.sum(axis=1), 1)
    assert run.average_domination[-1] == pytest.approx(run.domination.max(axis=1).mean())


def test_a_landless_particle_never_settles_on_an_isolate():
    G = nx.disjoint_union(nx.path_graph(2), nx.empty_graph(20))
    assert (simulate_particles(G, 6, steps=500, seed=0).labels[2:] == -1).all()


@pytest.mark.parametrize("groups", [3, 5])
def test_choose_particles_finds_the_number_of_planted_groups(groups):
    G = nx.planted_partition_graph(groups, 32, 10.5 / 31, 4.5 / (32 * (groups - 1)), seed=0)
    choice = choose_particles(G, range(2, 8), seed=0)
    assert choice.best == groups
    R = choice.average_domination[groups]
    assert choice.scores[groups] == pytest.approx((R - 1 / groups) / (1 - 1 / groups))


@pytest.mark.parametrize("candidates", [[], [1, 2], 5, [2.5]])
def test_choose_particles_refuses_bad_candidates(candidates):
    with pytest.raises(ValueError, match="candidate"):
        choose_particles(nx.karate_club_graph(), candidates)
