"""Silva and Zhao (2012), figures 1 to 10: particle competition on graphs."""

import time
from math import inf

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
from graphs import lfr
from paper_peers import greedy_modularity
from sklearn.metrics import normalized_mutual_info_score
from tables import accuracy, load, plain_graphs, run, save, show

import nx_competition as nxc

TABLE_III = {"preference": 0.6, "energy_step": 0.07, "memory": inf, "start": "random"}
PRINTED = TABLE_III | {"tolerance": 0.05}
VISITS = 200  # a node, in runs that do not use the printed stop rule


def clustered(n, groups, degree, mixing, seed):
    """The paper's random clustered network, with its groups."""
    size = n // groups
    inside, outside = degree * (1 - mixing) / (size - 1), degree * mixing / (n - size)
    G = nx.planted_partition_graph(groups, size, inside, outside, seed=seed)
    return nxc.CompetitionGraph(G), np.array([block for _, block in G.nodes(data="block")])


def contenders(graph, k, seed):
    """Labels at the printed settings, the same run for longer, our dynamics, and `compete`."""
    steps = VISITS * len(graph) // k
    return {
        "printed settings": nxc.simulate_particles(graph, k, seed=seed, **PRINTED).labels,
        "printed, run longer": (
            nxc.simulate_particles(graph, k, steps=steps, seed=seed, **TABLE_III).labels
        ),
        "default dynamics": nxc.simulate_particles(graph, k, steps=steps, seed=seed).labels,
        "untuned compete": nxc.compete(graph, k, method="particle_competition", seed=seed).labels,
    }


def figure_1(args):
    """The exponent with which processor time grows, to the printed stop and to ours."""
    rows, sizes = {}, [500, 1000, 2000, 4000]
    nxc.simulate_particles(nx.path_graph(3), 2)  # compiles
    for name, degree in {"degree 16": lambda n: 16, "degree 0.15 V": lambda n: 0.15 * n}.items():
        graphs = [clustered(n, 4, degree(n), 0.2, 0)[0] for n in sizes]
        rows[name] = {}
        for column, settings in {"printed settings": PRINTED, "default dynamics": {}}.items():
            clock = [time.process_time()]
            for graph in graphs:
                for seed in range(3):
                    nxc.simulate_particles(graph, 4, seed=seed, **settings)
                clock.append(time.process_time())
            rows[name][column] = np.polyfit(np.log(sizes), np.log(np.diff(clock)), 1)[0]
    show("Figure 1: exponent of V in the running time", rows)


def figures_3_to_5(args):
    figure, axes = plt.subplots(1, 3, figsize=(11, 3), layout="constrained")
    # A stand-in for figure 2: a clique on 1 to 4 and a wheel on 5 to 11, joined by the edge 4-5.
    G = nx.union(nx.complete_graph(range(1, 5)), nx.wheel_graph(range(11, 4, -1)))
    G.add_edge(4, 5)
    small, times, rows = np.array(G) <= 4, range(0, 501, 25), {}
    for name, settings in {"printed settings": TABLE_III, "default dynamics": {}}.items():
        settings = settings | {"start": [2, 3]}
        levels = np.array([
            [nxc.simulate_particles(G, 2, steps=t, seed=seed, **settings).domination for t in times]
            for seed in range(20)
        ])  # fmt: skip
        winner = levels[:, -1, small].mean(axis=1).argmax(axis=1)
        levels = levels[np.arange(20), :, :, winner]
        own, other = (levels[:, :, nodes].mean(axis=(0, 2)) for nodes in (small, ~small))
        (line,) = axes[0].plot(times, own, label=name)
        axes[0].plot(times, other, "--", color=line.get_color())
        rows[name] = {"nodes 1 to 4": own[-1], "nodes 5 to 11": other[-1]}
    axes[0].set(title="Fig. 3: nodes 1-4 (solid), 5-11 (dashed)", xlabel="t", ylabel="domination")
    show("Figure 3: the level of the small group's particle at t = 500", rows, 2)

    rows, times = {}, [100, 300, 800, 1700, 2000, 8000, 32000]
    graphs = [clustered(128, 4, 16, 0.3, seed) for seed in range(20)]
    starts = {"Fig. 4: random starts": "random", "Fig. 5: starts in one group": [0, 1, 2, 3]}
    for ax, (title, start) in zip(axes[1:], starts.items(), strict=True):
        for name, settings in {"printed settings": TABLE_III, "default dynamics": {}}.items():
            settings = settings | {"start": start}
            rows[f"{title}, {name}"] = curve = {
                t: np.mean([
                    accuracy(y, nxc.simulate_particles(G, 4, steps=t, seed=s, **settings).labels)
                    for s, (G, y) in enumerate(graphs)
                ])
                for t in times
            }  # fmt: skip
            ax.semilogx(times, curve.values(), "o-")
        ax.set(title=title, xlabel="t", ylabel="accuracy, %", ylim=(25, 102))
    figure.legend(loc="outside lower center", ncols=2)
    save(figure, args.images / "particles-over-time.png")
    show("Figures 4 and 5: accuracy at step t", rows)


def figures_6_and_7(args):
    cases = {f"{k} groups": (clustered(32 * k, k, 15, 0.3, 0)[0], k) for k in (5, 10, 15)}
    for name in "iris", "credit-approval", "vowel", "letter":
        X, truth = load(args.data, name)
        cases[name] = nxc.CompetitionGraph(plain_graphs(X, [4])[4]), len(set(truth))
    figure, axes = plt.subplots(2, 2, figsize=(10, 5.5), layout="constrained", sharex=True)
    rows = {}
    for i, (name, (graph, k)) in enumerate(cases.items()):
        large = len(graph) > 5000
        counts = range(2, 31, 4 if large else 1)
        printed = nxc.choose_particles(graph, counts, runs=1 if large else 3, seed=0, **PRINTED)
        steps = {"steps": 100_000} if large else {}
        ours = nxc.choose_particles(graph, counts, runs=1 if large else 2, seed=0, **steps)
        levels = printed.average_domination
        rows[name] = {"printed": k, "printed settings": max(levels, key=levels.get)}
        rows[name]["choose_particles"] = ours.best
        for ax, curve in zip(axes[int(i > 2)], (levels, ours.scores), strict=True):
            (line,) = ax.plot(counts, curve.values(), label=name)
            ax.plot(k, curve[k], "o", color=line.get_color())
    for number, (left, right) in enumerate(axes, 6):
        left.set(title=f"Fig. {number}, printed settings", ylabel="R")
        right.set(title="choose_particles", ylabel="(R - 1/K) / (1 - 1/K)")
        left.legend()
    figure.supxlabel("particles, K; a dot marks the true number", fontsize=10)
    save(figure, args.images / "particles-choosing-k.png")
    show("Figures 6 and 7: the K at which R peaks", rows)


def figures_8_and_9(args):
    def girvan_newman(mixing, seed):
        graph, truth = clustered(128, 4, 16, mixing, seed)
        return {name: accuracy(truth, ours) for name, ours in contenders(graph, 4, seed).items()}

    def heterogeneous(mixing, exponent):
        matrix, truth = lfr(10_000, mixing, size_exponent=exponent)
        graph = nxc.CompetitionGraph(matrix)
        answers = contenders(graph, len(set(truth)), 0)
        answers["modularity"] = greedy_modularity(graph.to_scipy())
        return {name: normalized_mutual_info_score(truth, each) for name, each in answers.items()}

    rows = {
        mixing: pd.DataFrame([girvan_newman(mixing, seed) for seed in range(20)]).mean()
        for mixing in (0.0, 0.1, 0.2, 0.3, 0.4, 0.5)
    }
    panels = {"Fig. 8: accuracy, %": show("Figure 8: accuracy by mixing", rows)}
    for exponent in 1, 2:
        rows = {mixing: heterogeneous(mixing, exponent) for mixing in (0.1, 0.2, 0.4, 0.6)}
        panels[f"Fig. 9, β = {exponent}: NMI"] = show(f"Figure 9, β = {exponent}: NMI", rows, 2)
    figure, axes = plt.subplots(1, 3, figsize=(11, 3.2), layout="constrained")
    for ax, (title, frame) in zip(axes, panels.items(), strict=True):
        frame.plot(ax=ax, title=title, xlabel="mixing", marker="o", legend=False)
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=5)
    save(figure, args.images / "particles-benchmarks.png")


def figure_10(args):
    G = nx.karate_club_graph()
    truth = np.array([club == "Officer" for _, club in G.nodes(data="club")])
    runs = [contenders(nxc.CompetitionGraph(G, weight=None), 2, seed) for seed in range(20)]
    right = pd.DataFrame(runs).map(lambda labels: 0.34 * accuracy(truth, labels))
    show("Figure 10: members placed right, of 34", {"mean": right.mean(), "best": right.max()})


if __name__ == "__main__":
    run(__doc__, [figure_1, figures_3_to_5, figures_6_and_7, figures_8_and_9, figure_10])
