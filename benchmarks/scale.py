"""Time and memory as graphs grow. Rewrites tables of docs/speed.md.

    python benchmarks/scale.py [--largest 50000000]

Linux only: peak memory is read from /proc.
"""

import argparse
import gc
import re
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from graphs import for_igraph, planted, publish, seconds, symmetric
from sklearn.metrics import adjusted_rand_score

import nx_competition as nxc

MODES = {"fast": {"effort": "fast"}, "edge": {}, "particle": {"method": "particle_competition"}}


def memory(field):
    return 1024 * int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def measure(edges, weighted=False):
    """Return, by mode, nanoseconds and peak bytes beyond the input per edge, and the ARI."""
    warnings.simplefilter("ignore")
    for options in MODES.values():
        nxc.compete(planted(50_000)[0], **options)
    matrix, truth = planted(edges)
    if weighted:
        half = sp.triu(matrix).tocoo()
        matrix = symmetric(len(truth), *half.coords, np.random.default_rng(0).random(half.nnz) + 1)
    figures, edges = {}, matrix.nnz // 2
    for mode, options in MODES.items():
        gc.collect()
        Path("/proc/self/clear_refs").write_text("5")  # resets the peak
        times, before = [], memory("VmRSS")
        for seed in range(3):
            begun = time.perf_counter()
            labels = nxc.compete(matrix, seed=seed, **options).labels
            times.append(time.perf_counter() - begun)
        peak = memory("VmHWM") - before
        figures[mode] = 1e9 * min(times) / edges, peak / edges, adjusted_rand_score(truth, labels)
    return figures


def in_new_process(*arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(measure, *arguments).result()


def growth(largest):
    sizes = [size for size in (10**6, 10**7, 5 * 10**7) if size <= largest]
    figures = {f"{size:,}": in_new_process(size) for size in sizes}
    figures[f"{min(largest, 10**7):,}, weighted"] = in_new_process(min(largest, 10**7), True)
    rows = {
        size: {f"{mode}, ns": f"{row[mode][0]:.0f}" for mode in MODES}
        | {"peak bytes": f"{max(row[mode][1] for mode in MODES):.0f}"}
        | {"lowest ARI": f"{min(row[mode][2] for mode in MODES):.3f}"}
        for size, row in figures.items()
    }
    publish("growth", rows, "edges")


def extremes():
    n, side = 10**6, 10**3
    nodes = np.arange(n)
    right = nodes[nodes % side < side - 1]
    down = nodes[:-side]
    shapes = {
        "path": symmetric(n, nodes[:-1], nodes[1:]),
        "grid": symmetric(n, np.r_[right, down], np.r_[right + 1, down + side]),
        "star": symmetric(n, np.zeros(n - 1), nodes[1:]),
    }
    rows = {}
    for name, matrix in shapes.items():
        graph = for_igraph(matrix)
        calls = {
            "default": lambda seed, A=matrix: nxc.compete(A, seed=seed),
            "k=2": lambda seed, A=matrix: nxc.compete(A, 2, seed=seed),
            "Leiden": lambda seed, graph=graph: graph.community_leiden("modularity"),
        }
        rows[name] = {call: f"{value:.2f}" for call, value in seconds(calls, repeats=2).items()}
    publish("extremes", rows, "seconds, a million nodes")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--largest", type=int, default=5 * 10**7, help="edges")
    warnings.simplefilter("ignore")
    largest = parser.parse_args().largest
    extremes()
    growth(largest)
