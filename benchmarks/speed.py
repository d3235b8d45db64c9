"""Speed beside the fastest peers. Rewrites tables of docs/speed.md.

    python benchmarks/speed.py [DATA]

Exits with 1 if a ratio is short of its target. Without DATA, it only prints its tables.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import warnings

import cluster_libreville
import networkit
import networkx as nx
import numpy as np
import pandas as pd
from graphs import (
    block_model,
    for_igraph,
    for_networkit,
    lfr,
    neighbor_graph,
    publish,
    seconds,
    stored,
)
from networkit.nxadapter import nx2nk
from scipy.stats import gmean

import nx_competition as nxc

# For each kind of graph: a peer, our call, and how many times as fast we aim to be.
TARGETS = {
    "clear": [
        ("PLM", "edge", 2), ("PLM", "fast", 4), ("PLM", "particle", 1), ("Leiden", "edge", 2),
        ("libreville", "edge", 1), ("Leiden", "k=10", 2),
        ("PLM from NetworkX", "edge from NetworkX", 4),
    ],
    "doubtful": [("Leiden", "edge", 1), ("PLM", "fast", 2)],
    "labelled": [("NetworkX's Louvain", "the backend", 20)],
}  # fmt: skip


def contestants(matrix):
    """Each library starts from its own type, unless the name says otherwise."""
    G, ig, nk = nx.Graph(matrix), for_igraph(matrix), for_networkit(matrix)
    louvain = nx.community.louvain_communities
    return {
        "edge": lambda seed: nxc.compete(matrix, seed=seed),
        "particle": lambda seed: nxc.compete(matrix, method="particle_competition", seed=seed),
        "fast": lambda seed: nxc.compete(matrix, effort="fast", seed=seed),
        "k=10": lambda seed: nxc.compete(matrix, 10, seed=seed),
        "PLM": lambda seed: networkit.community.PLM(nk).run(),
        "libreville": lambda seed: cluster_libreville.leiden(matrix, seed=seed, n_iterations=2),
        "Leiden": lambda seed: ig.community_leiden("modularity"),
        "edge from NetworkX": lambda seed: nxc.edge_domination_communities(G, seed=seed),
        "PLM from NetworkX": lambda seed: networkit.community.PLM(nx2nk(G, "weight")).run(),
        "the backend": lambda seed: louvain(G, seed=seed, backend="competition"),
        "NetworkX's Louvain": lambda seed: louvain(G, seed=seed, backend="networkx"),
    }


def graphs_by_kind(data):
    rng, real = np.random.default_rng(0), list(stored(data)) if data else []
    clear = {
        "LFR, mixing 0.4": lfr(100_000, 0.4, degree=20)[0],
        "LFR, mixing 0.5": lfr(10_000, 0.5)[0],
    }
    labelled = {name: A for name, A, classes in real if classes is not None and A.nnz > 4000}
    return {
        "clear": clear | {name: A for name, A, classes in real if classes is None},
        "doubtful": {
            "LFR, mixing 0.7": lfr(30_000, 0.7)[0],
            "4 faint groups": block_model(30_000, 4, 0.3, 16)[0],
            "random": block_model(30_000, 1, 1, 10)[0],
            "neighbours in 5 dimensions": neighbor_graph(rng.normal(size=(30_000, 5))),
            "neighbours in a plane": neighbor_graph(rng.random((100_000, 2)), 4),
        },
        "labelled": labelled or {"LFR, mixing 0.5": clear["LFR, mixing 0.5"]},
    }


def against_peers(data):
    shown = ["edge", "particle", "fast", "k=10", "PLM", "libreville", "Leiden"]
    milliseconds, ratios, reached = {}, {}, True
    for kind, graphs in graphs_by_kind(data).items():
        names = {name for *pair, _ in TARGETS[kind] for name in pair}
        names.update(shown if kind != "labelled" else ())
        times = {}
        for graph, matrix in graphs.items():
            calls = {name: call for name, call in contestants(matrix).items() if name in names}
            times[graph] = seconds(calls, repeats=4)
            if kind != "labelled":
                milliseconds[graph] = {"edges": f"{matrix.nnz // 2:,}"}
                milliseconds[graph] |= {n: f"{1000 * times[graph][n]:,.0f}" for n in shown}
        times = pd.DataFrame(times).T
        for peer, ours, target in TARGETS[kind]:
            each = times[peer] / times[ours]
            reached &= gmean(each) >= target
            ratios[f"{kind.capitalize()} graphs: {ours} against {peer}"] = {
                "times as fast": f"{gmean(each):.1f}",
                "range": f"{each.min():.1f} to {each.max():.1f}",
            }
    publish("milliseconds", milliseconds, "milliseconds", publishing=bool(data))
    publish("ratios", ratios, publishing=bool(data))
    return reached


def small_and_cold():
    G = nx.karate_club_graph()
    calls = {
        "edge_domination_communities": lambda seed: nxc.edge_domination_communities(G, seed=seed),
        "nx.community.louvain_communities": lambda seed: nx.community.louvain_communities(
            G, seed=seed
        ),
    }
    runs = [seconds(calls, repeats=1) for _ in range(300)]
    warm = {f"`{name}`, warm": np.median([run[name] for run in runs]) for name in calls}
    rows = {name: {"time": f"{1000 * value:.2f} ms"} for name, value in warm.items()}
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache, "PYTHONDONTWRITEBYTECODE": ""}
        command = [sys.executable, "-m", "nx_competition", "detect", "karate"]
        for name in "first run, compiling", "second run":
            begun = time.perf_counter()
            subprocess.run(command, env=environment, check=True, capture_output=True)
            rows[f"`nx-competition detect karate`, {name}"] = {
                "time": f"{time.perf_counter() - begun:.1f} s"
            }
    publish("small", rows, "karate")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", nargs="?", help="the folder that holds graphs/NAME.edges.gz")
    warnings.simplefilter("ignore")
    data = parser.parse_args().data
    small_and_cold()
    sys.exit(not against_peers(data))
