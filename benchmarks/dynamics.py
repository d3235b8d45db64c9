"""Time the papers' dynamics against two yardsticks on the same machine.

Flows: class-edge updates per second, as a share of the rate at which NumPy copies an array of the
same (edges x classes) shape. Particles: moves per second, as a multiple of the same rule in plain
Python. Each figure is the best of several runs, after compilation. Large flows use two
threads (NUMBA_NUM_THREADS=1 for one); the copy uses one. Exits with 1 if a ratio is short.

    python benchmarks/dynamics.py
"""

import argparse
import random
import sys
import time

import numpy as np

import nx_competition as nxc
from nx_competition.dynamics.particles import EMPTY, ENERGY_STEP, MEMORY, PREFERENCE

FLOW_TARGET, PARTICLE_TARGET = 1 / 3, 100


def planted(nodes, groups, degree, mixing=0.3):
    """Random edges, most of them inside groups. Node numbers say nothing about the groups."""
    rng, edges = np.random.default_rng(0), nodes * degree // 2
    u, v = rng.integers(nodes, size=(2, edges))
    v = np.where(rng.random(edges) < mixing, v, v - v % groups + u % groups)
    shuffled = rng.permutation(nodes)
    graph = nxc.CompetitionGraph.from_edges(range(nodes), shuffled[u], shuffled[v])
    return nxc.CompetitionGraph(graph, weight=None)


def seconds(task, clock, repeats=5):
    times = []
    for _ in range(repeats):
        begun = clock()
        task()
        times.append(clock() - begun)
    return min(times)


def flow_rates(graph, classes, clock, steps=40):
    """Return updates and copied numbers per second. Setting up a run is not counted."""
    start = np.random.default_rng(0).random((len(graph), classes))

    def run(steps):
        return nxc.simulate_edge_domination(graph, classes, steps=steps, start=start)

    source = run(2).flow.copy()
    target = source.copy()
    stepping = seconds(lambda: run(steps + 1), clock) - seconds(lambda: run(1), clock)
    copying = seconds(lambda: [np.copyto(target, source) for _ in range(steps)], clock)
    return source.size * steps / stepping, source.size * steps / copying


def plain_particles(neighbors, weights, particles, steps):
    """The rule of `simulate_particles` at its defaults, with lists and the `random` module."""
    n, rng, everyone = len(neighbors), random.Random(0), range(particles)
    position = rng.sample(range(n), particles)
    visits = [[1.0] * n for _ in everyone]
    total, owner, slot = [float(particles)] * n, [None] * n, [0] * n
    for k, node in enumerate(position):
        visits[k][node], total[node], owner[node] = 2.0, particles + 1.0, k
    territory, energy = [[node] for node in position], [1 / particles] * particles
    peak = [max(row[node] for row in visits) / total[node] for node in range(n)]
    worth, growth, peaks, history = 1.0, 1 + particles / (n * MEMORY), sum(peak), []
    for _ in range(steps):
        for k, node in enumerate(position):
            if energy[k] <= EMPTY:
                position[k] = rng.choice(territory[k] or range(n))
                continue
            odds, mine = weights[node], visits[k]
            if rng.random() < PREFERENCE:
                odds = [w * mine[j] / total[j] for j, w in zip(neighbors[node], odds, strict=True)]
            position[k] = rng.choices(neighbors[node], odds)[0]
        worth *= growth
        for k, node in enumerate(position):
            visits[k][node] += worth
            total[node] += worth
        for k, node in enumerate(position):
            holder = owner[node]
            if holder is None or visits[k][node] > visits[holder][node]:
                if holder is not None:
                    last = territory[holder].pop()
                    if last != node:
                        territory[holder][slot[node]], slot[last] = last, slot[node]
                owner[node], slot[node] = k, len(territory[k])
                territory[k].append(node)
        for k, node in enumerate(position):
            gain = ENERGY_STEP if owner[node] == k else -ENERGY_STEP
            energy[k] = min(max(energy[k] + gain, 0.0), 1.0)
            level = visits[owner[node]][node] / total[node]
            peaks, peak[node] = peaks + level - peak[node], level
        history.append(peaks / n)
    return history


def particle_rates(graph, particles, clock):
    """Return moves per second, compiled and in plain Python."""
    neighbors, weights = (
        [row.tolist() for row in np.split(column, graph.indptr[1:-1])]
        for column in (graph.indices, graph.weights)
    )
    fast, slow = 4_000_000 // particles, 200_000 // particles
    compiled = seconds(lambda: nxc.simulate_particles(graph, particles, steps=fast, seed=0), clock)
    plain = seconds(lambda: plain_particles(neighbors, weights, particles, slow), clock)
    return fast * particles / compiled, slow * particles / plain


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--cpu", action="store_true", help="count CPU time, on a busy machine")
    clock = time.process_time if parser.parse_args().cpu else time.perf_counter
    met = []

    def report(case, ours, yardstick, target):
        met.append(ours / yardstick >= target)
        print(
            f"{case:<44}{ours:>10.2e}{yardstick:>11.2e}{ours / yardstick:>8.2f}{target:>8.2f}",
            "" if met[-1] else " short",
            flush=True,
        )

    print(f"{'per second':<44}{'ours':>10}{'yardstick':>11}{'ratio':>8}{'target':>8}")
    for nodes in (10_000, 100_000):
        graph = planted(nodes, 8, 20)
        for classes in (8, 32):
            case = f"flows, {graph.number_of_edges():,} edges, {classes} classes"
            report(case, *flow_rates(graph, classes, clock), FLOW_TARGET)
    for nodes, particles in ((128, 4), (10_000, 8)):
        graph = planted(nodes, particles, 16)
        case = f"particles, {graph.number_of_edges():,} edges, {particles} particles"
        report(case, *particle_rates(graph, particles, clock), PARTICLE_TARGET)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
