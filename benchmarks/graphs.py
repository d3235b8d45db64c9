"""What the benchmarks of community detection share: graphs, peers' graph types and reports."""

import time
from pathlib import Path

import igraph
import networkit
import numpy as np
import scipy.sparse as sp
from sklearn.neighbors import kneighbors_graph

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


def block_model(n, groups, ratio, degree, seed=0):
    """Equal groups, with an edge between two of them `ratio` times as likely as one inside."""
    rng, size = np.random.default_rng(seed), n // groups
    u, anywhere = rng.integers(size * groups, size=(2, n * degree // 2))
    near = u - u % size + rng.integers(size, size=len(u))
    is_random = rng.random(len(u)) < ratio * groups / (1 - ratio + ratio * groups)
    place = rng.permutation(size * groups)
    v = np.where(is_random, anywhere, near)
    return symmetric(size * groups, place[u], place[v]), np.argsort(place) // size


def neighbor_graph(X, neighbors=15):
    return symmetric(len(X), *kneighbors_graph(X, neighbors).nonzero())


def stored_edges(data, folder):
    """Yield the name, the columns and the classes (or None) of each NAME.edges.gz in a folder."""
    paths = sorted(Path(data, folder).glob("*.edges.gz"))
    if not paths:
        raise SystemExit(f"{data} holds no {folder}/NAME.edges.gz. See benchmarks/README.md.")
    for path in paths:
        name = path.name.split(".")[0]
        labels = path.with_name(f"{name}.labels.gz")
        yield name, np.loadtxt(path).T, np.loadtxt(labels, dtype=int) if labels.exists() else None


def stored(data):
    """Yield the name, the matrix and the classes (or None) of each plain graph in `data`."""
    for name, (u, v, *weights), classes in stored_edges(data, "graphs"):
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


def report(name, scores, corner="", publishing=True):
    """Publish a frame of scores, with the best of each row in bold."""
    rows = {
        row: {c: f"**{x:z.2f}**" if x == values.max() else f"{x:z.2f}" for c, x in values.items()}
        for row, values in scores.round(2).iterrows()
    }
    publish(name, rows, corner, publishing)


def publish(name, rows, corner="", publishing=True):
    """Print {row: {column: text}} as a table, and put it between its markers in the manual."""
    columns = list(dict.fromkeys(column for cells in rows.values() for column in cells))
    lines = [[corner, *columns], ["---", *["--:"] * len(columns)]]
    lines += [[row, *(cells.get(c, "") for c in columns)] for row, cells in rows.items()]
    table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    print(f"\n{name}\n{table}", flush=True)
    start, end = f"<!-- {name} -->", f"<!-- end of {name} -->"
    for page in DOCS.glob("*.md") if publishing else ():
        before, marked, rest = page.read_text("utf-8").partition(start)
        if marked:
            page.write_text(f"{before}{start}\n\n{table}\n\n{rest[rest.index(end) :]}", "utf-8")
