"""Data clustering with edge domination in complex networks: its figures and tables 1 and 3."""

from itertools import product

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import paper_peers as peers
import shapes
from ranks import compare
from sklearn.cluster import HDBSCAN
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import minmax_scale
from tables import accuracy, draw_clusters, load, plain_graphs, run, save, show

import nx_competition as nxc

PRINTED = {"competition": 0.5, "start": "random"}
# The printed ARI, and table 4's neighbours, classes and order.
TABLE_1 = {
    shapes.banana: (0.9408, 4, 2, 4),
    shapes.highleyman: (0.7164, 11, 8, 4),
    shapes.lithuanian: (0.9538, 7, 24, 2),
    shapes.spirals: (1.0, 5, 18, 1),
}
TABLE_3 = {
    "breast-cancer": (0.7930, 4, 30, 3),
    "car": (0.1880, 16, 11, 4),
    "credit-approval": (0.4890, 28, 27, 3),
    "contraceptive": (0.0433, 10, 11, 2),
    "glass": (0.2377, 28, 8, 3),
    "ionosphere": (0.3057, 9, 30, 2),
    "iris": (0.9222, 8, 5, 1),
    "vowel": (0.2259, 7, 30, 2),
    "wine": (0.9488, 8, 24, 3),
    "seeds": (0.8377, 4, 21, 3),
}
NEIGHBORS, ORDERS = (4, 5, 7, 9, 11, 16, 22, 28), (1, 2, 3, 4)
CLASSES = (2, 5, 8, 11, 15, 18, 21, 24, 27, 30)
SEEDS = range(10)


def measure(X, truth, printed, *table_4):
    """Return our ARIs, the rivals', and a first answer of each kind."""
    k, graphs = len(set(truth)), plain_graphs(X, {*NEIGHBORS, table_4[0]})

    def pipeline(neighbors, classes, order, seed=0):
        options = PRINTED | {"classes": classes, "order": order, "refine": False}
        return nxc.compete(graphs[neighbors], k, seed=seed, **options).labels

    def ari(labels):
        return adjusted_rand_score(truth, labels)

    grid = product(NEIGHBORS, [classes for classes in CLASSES if classes >= k], ORDERS)
    answers = {
        "table 4 settings": [pipeline(*table_4, seed) for seed in SEEDS],
        "tuned": [max((pipeline(*point) for point in [*grid, table_4]), key=ari)],
        "untuned": [nxc.CompetitionClustering(k, random_state=s).fit_predict(X) for s in SEEDS],
    }
    ours = {"printed": printed} | {n: np.mean(list(map(ari, each))) for n, each in answers.items()}
    theirs = peers.score_all(X, truth, graphs.values(), adjusted_rand_score, SEEDS)
    theirs["HDBSCAN"] = max(ari(HDBSCAN(size).fit_predict(X)) for size in NEIGHBORS)
    return ours, theirs, {name: each[0] for name, each in answers.items()}


def report(title, measured):
    """Print both sides' scores, and return the tests of our tuned and untuned ranks."""
    ours = show(f"{title}: ARI", {name: each[0] for name, each in measured.items()}, 2, True)
    theirs = show(f"{title}: rivals", {name: each[1] for name, each in measured.items()}, 2, True)
    tests = {column: compare(theirs.join(ours[column])) for column in ("tuned", "untuned")}
    for column, test in tests.items():
        print("-", test.describe(column))
    return tests


def figure_1(args):
    G = nx.karate_club_graph()
    truth = np.array([club == "Officer" for _, club in G.nodes(data="club")])
    graph, seeds = nxc.CompetitionGraph(G, weight=None), range(20)
    runs = {
        name: [nxc.simulate_edge_domination(graph, 2, seed=seed, **settings) for seed in seeds]
        for name, settings in {"printed settings": PRINTED, "default dynamics": {}}.items()
    }
    runs["untuned compete"] = [nxc.compete(graph, 2, seed=seed) for seed in seeds]
    right = {
        name: [0.34 * accuracy(truth, one.labels) for one in each] for name, each in runs.items()
    }
    rows = {name: {"mean": np.mean(each), "best": max(each)} for name, each in right.items()}
    show("Figure 1: members placed right, of 34", rows)
    figure, ax = plt.subplots(figsize=(8, 3.4), layout="constrained")
    nxc.draw(graph, runs["printed settings"][np.argmax(right["printed settings"])], ax=ax)
    save(figure, args.images / "edges-karate.png")


def table_1(args):
    measured, sets = {}, {}
    for shape, printed in TABLE_1.items():
        X, truth = shape(500 if shape is shapes.spirals else 600, np.random.default_rng(0))
        measured[shape.__name__] = *_, answers = measure(X, truth, *printed)
        sets[shape.__name__] = X, {"classes": truth, "k-means": peers.k_means(X, 2, 0)} | answers
    report("Table 1", measured)
    draw_clusters(sets, args.images / "edges-shapes.png")


def table_3(args):
    measured = {}
    for name, printed in TABLE_3.items():
        X, truth = load(args.data, name)
        measured[name] = measure(minmax_scale(X), truth, *printed)
    figure, axes = plt.subplots(1, 2, figsize=(9, 2.4), layout="constrained")
    for ax, (column, test) in zip(axes, report("Table 3", measured).items(), strict=True):
        ranks = test.ranks.sort_values(ascending=False)
        ax.axvspan(ranks[column] - test.difference, ranks[column] + test.difference, alpha=0.15)
        ax.plot(ranks, [f"ours, {name}" if name == column else name for name in ranks.index], "o")
        ax.set(xlabel="average rank; shaded: within CD of ours", xlim=(1, len(ranks)))
    save(figure, args.images / "edges-ranks.png")


if __name__ == "__main__":
    run(__doc__, [figure_1, table_1, table_3])
