"""`CompetitionClustering`, untuned, beside scikit-learn's clusterers: accuracy, speed, memory."""

import resource
import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from sklearn import cluster, datasets, mixture
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

import nx_competition as nxc

sys.path.insert(0, str(Path(__file__).parent / "papers"))
import common
import shapes

SEEDS = range(5)
MEASURED = [
    *("breast-cancer", "car", "contraceptive", "credit-approval", "glass", "ionosphere"),
    *("iris", "optdigits", "seeds", "segmentation", "vowel", "wine"),
]
SHAPES = ["aggregation", "chameleon-t7-10k", "jain", "pathbased", "r15", "spiral3"]
PEERS = {
    "k-means": lambda k: cluster.KMeans(k, n_init=5, random_state=0),
    "Ward": lambda k: cluster.AgglomerativeClustering(k),
    "mixture": lambda k: mixture.GaussianMixture(k, random_state=0),
    "spectral": lambda k: cluster.SpectralClustering(
        k, affinity="nearest_neighbors", random_state=0
    ),
}


def generated():
    """Tables with a known difficulty each. A class of -1 is not scored."""
    rng = np.random.default_rng(11)

    def blobs(n, columns, centers, spread):
        seed = rng.integers(1000)
        return datasets.make_blobs(
            n, columns, centers=centers, cluster_std=spread, random_state=seed
        )

    yield "unequal blobs", blobs([1000, 150, 40], 4, None, [3, 1.5, 0.7])
    X, truth = blobs(800, 4, 4, 1.5)
    yield "30 noise columns", (np.c_[X, rng.normal(size=(800, 30))], truth)
    X, truth = blobs(800, 5, 4, 2)
    yield "5% outliers", (np.r_[X, rng.uniform(-40, 40, (40, 5))], np.r_[truth, [-1] * 40])
    X, truth = blobs(900, 6, 5, 2)
    yield "correlated columns", (X @ rng.normal(size=(6, 6)), truth)
    X, truth = blobs(800, 6, 3, 3)
    yield "five-point scales", (np.round(X / 5).clip(-2, 2), truth)
    X, truth = blobs(800, 6, 2, 5)
    yield "4 yes/no noise columns", (np.c_[X, rng.random((800, 4)) < 0.3], truth)
    yield "moons", datasets.make_moons(600, noise=0.1, random_state=11)
    yield "circles", datasets.make_circles(600, noise=0.07, factor=0.5, random_state=11)
    yield "banana", shapes.banana(600, rng)


def families(data):
    """Columns are standardised, unless they share one unit."""
    tables = {name: common.load(data, name) for name in MEASURED}
    yield "Measured tables", {
        name: (X if name == "optdigits" else scale(X), truth) for name, (X, truth) in tables.items()
    }  # fmt: skip
    yield "Shapes", {name: common.load(data, f"shape-{name}") for name in SHAPES}
    yield "Generated tables", {name: (scale(X), truth) for name, (X, truth) in generated()}


def ari(truth, labels):
    return adjusted_rand_score(truth[truth >= 0], labels[truth >= 0])


def ours(X, k, **settings):
    return [nxc.CompetitionClustering(k, random_state=s, **settings).fit_predict(X) for s in SEEDS]


def accuracy(args):
    for family, tables in families(args.data):
        rows = {}
        for name, (X, truth) in tables.items():
            k = truth.max() + 1
            answers = {"edges": ours(X, k), "particles": ours(X, k, method="particle_competition")}
            answers["no learned metric"] = ours(X, k, learn_metric=False)
            answers["plain graph"] = ours(X, k, graph="plain")
            answers |= {peer: [make(k).fit_predict(X)] for peer, make in PEERS.items()}
            rows[name] = {n: np.mean([ari(truth, one) for one in a]) for n, a in answers.items()}
        common.show(f"{family}: ARI, n_clusters given", rows, 3, mean=True)


def uncounted(args):
    """HDBSCAN's noise is scored as one more cluster."""
    for family, tables in families(args.data):
        rows = {}
        for name, (X, truth) in tables.items():
            answers = {"ours": ours(X, None)}
            answers |= {f"HDBSCAN({m})": [cluster.HDBSCAN(m).fit_predict(X)] for m in (5, 15)}
            rows[name] = {n: np.mean([ari(truth, one) for one in a]) for n, a in answers.items()}
            rows[name]["classes"] = truth.max() + 1
            for method, each in answers.items():
                rows[name][f"found by {method}"] = np.median([one.max() + 1 for one in each])
        common.show(f"{family}: ARI and number of clusters, n_clusters=None", rows, 2, mean=True)


def mnist(args):
    X, truth = common.load(args.data, "mnist-test")
    scores = {seed: common.accuracy(truth, labels) for seed, labels in enumerate(ours(X, 10))}
    common.show("MNIST test images, raw pixels: accuracy by seed", {"ours": scores})


def timed(model, rows, columns, spread):
    X, truth = datasets.make_blobs(rows, columns, centers=10, cluster_std=spread, random_state=0)
    warnings.simplefilter("ignore")  # spectral clustering warns of a graph in pieces
    model.fit(X[:500])  # loads the compiled kernels
    start = time.perf_counter()
    labels = model.fit_predict(X)
    seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    gigabytes = peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
    return {"seconds": seconds, "peak GB": gigabytes, "ARI": ari(truth, labels)}


def alone(*arguments):
    """Fit in a new process, whose peak memory is then that of one fit."""
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        return pool.submit(timed, *arguments).result()


def speed(args):
    """Spectral clustering gets LOBPCG, its solver for large graphs, and every core."""
    spectral = PEERS["spectral"](10).set_params(eigen_solver="lobpcg", n_jobs=-1)
    models = {"ours": nxc.CompetitionClustering(10, random_state=0), "spectral": spectral}
    rows = {
        f"{name}, {kind} blobs": alone(model, 100_000, 50, spread)
        for kind, spread in {"separate": 2, "overlapping": 8}.items()
        for name, model in models.items()
    }
    common.show("100,000 rows of 50 columns", rows, 2)


def memory(args):
    model = nxc.CompetitionClustering(10, random_state=0)
    kinds = {"separate blobs": 1, "overlapping blobs": 3.5}
    rows = {kind: alone(model, 1_000_000, 10, spread) for kind, spread in kinds.items()}
    common.show("1,000,000 rows of 10 columns", rows, 2)


if __name__ == "__main__":
    common.run(__doc__, [accuracy, uncounted, mnist, speed, memory])
