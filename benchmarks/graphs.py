"""What the benchmarks of community detection share: graphs, peers' graph types and reports."""

import re
import time
from pathlib import Path

import igraph
import networkit
import numpy as np
import scipy.sparse as sp

DOCS = Path(__file__).parent.parent / "docs"


def symmetric(n, u, v, weights=None):
    """The adjacency matrix of the edges (u, v). Without weights, repeats count once."""
    keep = u != v
    values = np.ones(len(u)) if weights is None else weights
    half = sp.csr_array((values[keep], (u[keep].astype("i4"), v[keep].astype("i4"))), (n, n))
    matrix = half + half.T
    if weights is None:
        matrix.data[:] = 1
    return matrix


def lfr(n, mixing, sizes=(20, 100), seed=0, degree=15, size_exponent=1):
    """An LFR graph with degrees up to 50 and a degree exponent of 2, and its groups."""
    threads = networkit.getMaxNumberOfThreads()
    networkit.setNumberOfThreads(1)  # on more, one seed gives many graphs
    networkit.setSeed(seed, False)
    maker = networkit.generators.LFRGenerator(n)
    maker.generatePowerlawDegreeSequence(degree, 50, -2)
    maker.generatePowerlawCommunitySizeSequence(*sizes, -size_exponent)
    maker.setMu(mixing)
    u, v = np.array(list(maker.generate().iterEdges())).T
    networkit.setNumberOfThreads(threads)
    return symmetric(n, u, v), np.array(maker.getPartition().getVector())


def planted(edges, seed=0, size=50, mixing=0.4):
    """About `edges` edges, ten a node, in groups of `size` that node numbers do not reveal."""
    rng, n = np.random.default_rng(seed), max(edges // 10 // size, 2) * size
    u, anywhere = rng.integers(n, size=(2, edges), dtype="i4")
    near = u - u % size + rng.integers(size, size=edges, dtype="i4")
    v = np.where(rng.random(edges) < mixing, anywhere, near)
    place = rng.permutation(n).astype("i4")
    return symmetric(n, place[u], place[v]), np.argsort(place) // size


def stored(data):
    """Yield the name, matrix and classes (or None) of each graphs/NAME.edges.gz in `data`."""
    paths = sorted(Path(data, "graphs").glob("*.edges.gz"))
    if not paths:
        raise SystemExit(f"{data} holds no graphs/NAME.edges.gz. See docs/accuracy.md.")
    for path in paths:
        name = path.name.split(".")[0]
        u, v, *weights = np.loadtxt(path).T
        labels = path.with_name(f"{name}.labels.gz")
        classes = np.loadtxt(labels, dtype=int) if labels.exists() else None
        n = int(max(u.max(), v.max())) + 1 if classes is None else len(classes)
        yield name, symmetric(n, u, v, *weights), classes


def for_igraph(matrix):
    half = sp.triu(matrix).tocoo()
    graph = igraph.Graph(matrix.shape[0], np.column_stack(half.coords))
    graph.es["weight"] = half.data
    return graph


def for_networkit(matrix):
    half = sp.triu(matrix).tocoo()
    graph = networkit.Graph(matrix.shape[0], weighted=bool(np.ptp(half.data)))
    graph.addEdges((half.data, tuple(ends.astype(np.uint64) for ends in half.coords)))
    return graph


def seconds(calls, repeats=5):
    """The best time of each of `calls`, which take a seed. They take turns, to share any drift."""
    times = {name: [] for name in calls}
    for seed in range(repeats):
        for name, call in calls.items():
            begun = time.perf_counter()
            call(seed)
            times[name].append(time.perf_counter() - begun)
    return {name: min(values) for name, values in times.items()}


def publish(page, name, rows, corner=""):
    """Print {row: {column: text}} as a table, and put it between its markers in docs/`page`."""
    columns = list(dict.fromkeys(column for cells in rows.values() for column in cells))
    lines = [[corner, *columns], ["---", *["--:"] * len(columns)]]
    lines += [[row, *(cells.get(c, "") for c in columns)] for row, cells in rows.items()]
    table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    print(f"\n{name}\n{table}", flush=True)
    start, end = f"<!-- {name} -->", f"<!-- end of {name} -->"
    text = (DOCS / page).read_text(encoding="utf-8")
    text = re.sub(f"{start}.*{end}", lambda _: f"{start}\n{table}\n{end}", text, flags=re.DOTALL)
    (DOCS / page).write_text(text, encoding="utf-8")
