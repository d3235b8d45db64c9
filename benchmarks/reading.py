"""Time `read_graph` on a long edge list, beside ``pandas.read_csv(dtype=str)``.

    python benchmarks/reading.py [--edges 10000000] [--repeats 3]

pandas only splits the text. `read_graph` also numbers the nodes and builds the graph.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import nx_competition as nxc


def edge_lists(edges):
    """Yield a name, a table of random edges with ten to a node, and how to save it."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(edges // 10, size=(edges, 2)), columns=["source", "target"])
    yield "numbers, spaces", table, {"sep": " ", "header": False}
    names = "user" + table.astype(str)
    yield "names, CSV", names, {}
    yield "names, weights, CSV", names.assign(weight=rng.integers(1, 1000, edges) / 100), {}


def timed(read, *args, **options):
    start = time.perf_counter()
    return read(*args, **options), time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--edges", type=int, default=10_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    print(f"{args.edges:,} edges, best of {args.repeats}, pandas {pd.__version__}")
    print(f"{'file':22}{'pandas':>9}{'read_graph':>12}{'ratio':>7}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "edges.txt")
        for name, table, options in edge_lists(args.edges):
            table.to_csv(path, index=False, **options)
            theirs = ours = np.inf
            for _ in range(args.repeats):
                theirs = min(
                    theirs, timed(pd.read_csv, path, dtype=str, sep=options.get("sep", ","))[1]
                )
                graph, seconds = timed(nxc.read_graph, path)
                ours = min(ours, seconds)
            kept = table[table.source != table.target]
            assert np.isclose(
                graph.weights.sum() / 2, kept.weight.sum() if "weight" in kept else len(kept)
            )
            print(f"{name:22}{theirs:8.2f}s{ours:11.2f}s{ours / theirs:7.2f}", flush=True)


if __name__ == "__main__":
    main()
