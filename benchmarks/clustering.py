"""`CompetitionClustering`, untuned, beside scikit-learn's clusterers: accuracy, speed, memory."""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd
import shapes
import tables
from graphs import for_igraph, neighbor_graph, publish, report
from sklearn import cluster, datasets, mixture
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.preprocessing import scale

import nx_competition as nxc

SEEDS = range(3)
# The rules were developed on the first half of each kind, and corrected after a look at the second.
HALVES = {
    "Measured, first half": "breast-cancer contraceptive credit-approval emb-stackoverflow glass "
    "ionosphere olive pca-celseq2-5cl penguins segmentation wdbc yeast",
    "Measured, second half": "car crabs emb-clinc20-oos flavia heart iris optdigits pca-jurkat "
    "seeds vowel wine zoo",
    "Shapes, first half": "shape-aggregation shape-chameleon-t7-10k shape-engytime "
    "shape-pathbased shape-sizes5",
    "Shapes, second half": "shape-atom shape-complex9 shape-jain shape-r15 shape-spiral3",
}
ONE_UNIT = "emb", "pca", "shape", "optdigits"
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
    """Columns are standardized, unless they share one unit."""
    for family, names in HALVES.items() if data else ():
        loaded = {name: tables.load(data, name) for name in names.split()}
        yield family, {
            name: (X if name.startswith(ONE_UNIT) else scale(X), truth)
            for name, (X, truth) in loaded.items()
        }  # fmt: skip
    yield "Generated", {name: (scale(X), truth) for name, (X, truth) in generated()}


def ari(truth, labels):
    return adjusted_rand_score(truth[truth >= 0], np.asarray(labels)[truth >= 0])


def ours(X, k, **settings):
    return [nxc.CompetitionClustering(k, random_state=s, **settings).fit_predict(X) for s in SEEDS]


def by_silhouette(X):
    answers = (
        cluster.KMeans(k, random_state=0).fit_predict(X) for k in (*range(2, 11), 15, 20, 30)
    )
    return max(answers, key=lambda y: silhouette_score(X, y, sample_size=2000, random_state=0))


def compare(name, data, answers_for):
    """Print each table's scores, and publish each family's means."""
    means = {}
    for family, loaded in families(data):
        rows = {}
        for table, (X, truth) in loaded.items():
            answers = answers_for(X, len(set(truth) - {-1})).items()
            rows[table] = {n: np.mean([ari(truth, one) for one in each]) for n, each in answers}
        frame = tables.show(family, rows, 2)
        means[f"{family} ({len(frame)})"] = frame.mean()
    report(name, pd.DataFrame(means).T, publishing=data is not None)


def given(args):
    def answers(X, k):
        mine = {"ours": ours(X, k), "no learned metric": ours(X, k, learn_metric=False)}
        return mine | {peer: [make(k).fit_predict(X)] for peer, make in PEERS.items()}

    compare("tables, given", args.data, answers)


def found(args):
    """HDBSCAN's noise is scored as one more cluster."""

    def answers(X, k):
        return {
            "ours": ours(X, None),
            "k-means by silhouette": [by_silhouette(X)],
            "Leiden": [for_igraph(neighbor_graph(X)).community_leiden("modularity").membership],
            "HDBSCAN": [cluster.HDBSCAN(15).fit_predict(X)],
        }

    compare("tables, found", args.data, answers)


def timed(model, rows, columns, spread):
    X, truth = datasets.make_blobs(rows, columns, centers=10, cluster_std=spread, random_state=0)
    model.fit(X[:25_000])  # This loads the compiled kernels.
    start = time.perf_counter()
    labels = model.fit_predict(X)
    seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    model.predict(X[:100_000] + 0.01)
    predicting = time.perf_counter() - start - seconds
    gigabytes = peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
    return {
        "fit, s": seconds,
        "predict 100,000, s": predicting,
        "peak GB": gigabytes,
        "ARI": ari(truth, labels),
    }


def alone(*arguments):
    """Fit in a new process, whose peak memory is then that of one fit."""
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        return pool.submit(timed, *arguments).result()


def speed(args):
    model = nxc.CompetitionClustering(10, random_state=0)
    sizes = (100_000, 50, 8), (1_000_000, 10, 1), (1_000_000, 10, 3.5)
    rows = {
        f"{n:,} rows, {columns} columns, spread {spread}": {
            name: f"{value:.2f}" for name, value in alone(model, n, columns, spread).items()
        }
        for n, columns, spread in sizes
    }
    publish("tables, speed", rows, "ten blobs")


if __name__ == "__main__":
    tables.run(__doc__, [given, found, speed])
