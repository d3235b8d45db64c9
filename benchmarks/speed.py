"""Speed beside igraph's Leiden and NetworKit's PLM. Rewrites tables of docs/performance.md.

    python benchmarks/speed.py DATA

Exits with 1 if a ratio is short of its target.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import warnings

import networkit
import networkx as nx
import numpy as np
from graphs import for_igraph, for_networkit, lfr, publish, seconds, stored
from networkit.nxadapter import nx2nk
from scipy.stats import gmean
from sklearn.metrics import adjusted_mutual_info_score

import nx_competition as nxc

RATIOS = {
    ("PLM", "fast"): 2,
    ("Leiden", "edge"): 2,
    ("Leiden", "particle"): 1,
    ("PLM from NetworkX", "edge from NetworkX"): 2,
}


def contestants(matrix):
    """Calls that return labels. Each library starts from its own type, unless it says otherwise."""
    G, ig, nk = nx.Graph(matrix), for_igraph(matrix), for_networkit(matrix)
    return {
        "fast": lambda seed: nxc.compete(matrix, effort="fast", seed=seed).labels,
        "PLM": lambda seed: networkit.community.PLM(nk).run().getPartition().getVector(),
        "edge": lambda seed: nxc.compete(matrix, seed=seed).labels,
        "particle": lambda seed: (
            nxc.compete(matrix, method="particle_competition", seed=seed).labels
        ),
        "Leiden": lambda seed: ig.community_leiden("modularity").membership,
        "edge from NetworkX": lambda seed: nxc.edge_domination_communities(G, seed=seed),
        "PLM from NetworkX": lambda seed: networkit.community.PLM(nx2nk(G, "weight")).run(),
    }


def against_peers(data):
    graphs = {"LFR, mixing 0.4": lfr(100_000, 0.4, degree=20), "LFR, mixing 0.5": lfr(10_000, 0.5)}
    graphs |= {name: (matrix, None) for name, matrix, classes in stored(data) if classes is None}
    times, rows = [], {}
    for name, (matrix, truth) in graphs.items():
        calls = contestants(matrix)
        times.append(seconds(calls, repeats=4))
        rows[name] = {"edges": f"{matrix.nnz // 2:,}"}
        rows[name] |= {call: f"{1000 * value:,.0f}" for call, value in times[-1].items()}
        if truth is not None:
            rows[f"AMI on {name}"] = {
                call: f"{adjusted_mutual_info_score(truth, calls[call](0)):.3f}"
                for call in list(calls)[:5]
            }
    publish("performance.md", "milliseconds", rows, "milliseconds")
    ratios = {(peer, ours): gmean([t[peer] / t[ours] for t in times]) for peer, ours in RATIOS}
    rows = {
        " / ".join(pair): {"time ratio": f"{ratio:.1f}", "target": str(RATIOS[pair])}
        for pair, ratio in ratios.items()
    }
    publish("performance.md", "ratios", rows)
    return all(ratio >= RATIOS[pair] for pair, ratio in ratios.items())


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
    publish("performance.md", "small", rows, "karate")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", help="the folder that holds graphs/NAME.edges.gz")
    warnings.simplefilter("ignore")
    data = parser.parse_args().data
    small_and_cold()
    sys.exit(not against_peers(data))
