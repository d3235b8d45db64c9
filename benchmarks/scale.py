"""Time and memory as graphs grow. Rewrites tables and the plot of docs/performance.md.

    python benchmarks/scale.py [--largest 50000000]

Linux only: peak memory is read from /proc.
"""

import argparse
import gc
import re
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import scipy.sparse as sp
from graphs import DOCS, planted, publish, seconds, symmetric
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
        for seed in range(3 if edges < 2e7 else 1):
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
    sizes = [size for size in (10**5, 10**6, 10**7, 5 * 10**7) if size <= largest]
    figures = {f"{size:,}": in_new_process(size) for size in sizes}
    figure, ax = plt.subplots(figsize=(5.5, 3.5), layout="constrained")
    for mode in MODES:
        ax.semilogx(sizes, [row[mode][0] for row in figures.values()], "o-", label=mode)
    ax.set(xlabel="edges", ylabel="nanoseconds an edge", ylim=0)
    ax.legend(frameon=False)
    figure.savefig(DOCS / "images" / "scaling.png", dpi=100)
    figures[f"{min(largest, 10**7):,}, weighted"] = in_new_process(min(largest, 10**7), True)
    rows = {
        size: {f"{mode}, ns": f"{row[mode][0]:.0f}" for mode in MODES}
        | {"peak bytes": f"{max(row[mode][1] for mode in MODES):.0f}"}
        | {"lowest ARI": f"{min(row[mode][2] for mode in MODES):.3f}"}
        for size, row in figures.items()
    }
    publish("performance.md", "growth", rows, "edges")


def extremes():
    shapes = {
        "a hub with n neighbours": lambda n: symmetric(n + 1, np.zeros(n), np.arange(n) + 1),
        "a path of n nodes": lambda n: symmetric(n, np.arange(n - 1), np.arange(1, n)),
        "n isolates and an edge": lambda n: symmetric(n + 2, np.zeros(1), np.ones(1)),
    }
    rows = {}
    for name, make in shapes.items():
        for k in None, 2:
            calls = {
                n: partial(lambda A, k, seed: nxc.compete(A, k, seed=seed), make(n), k)
                for n in (10**5, 10**6)
            }
            times = seconds(calls, repeats=2)
            rows[f"{name}, k={k}"] = {f"n = {n:,}": f"{value:.2f} s" for n, value in times.items()}
    publish("performance.md", "extremes", rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--largest", type=int, default=5 * 10**7, help="edges")
    warnings.simplefilter("ignore")
    largest = parser.parse_args().largest
    extremes()
    growth(largest)
