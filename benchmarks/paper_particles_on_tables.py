"""Silva and Zhao (2012), figure 11 and tables IV and VI: particle competition on tables."""

from itertools import product

import numpy as np
import paper_peers as peers
import shapes
from paper_particles_on_graphs import PRINTED, VISITS
from ranks import compare
from tables import accuracy, draw_clusters, load, plain_graphs, run, show

import nx_competition as nxc

TABLE_IV = {shapes.banana: (300, 97.67), shapes.highleyman: (300, 74.51)}
TABLE_IV |= {shapes.lithuanian: (600, 91.99)}
TABLE_VI = {
    "breast-cancer": 95.90,
    "car": 74.38,
    "credit-approval": 63.37,
    "contraceptive": 50.04,
    "glass": 52.92,
    "segmentation": 67.73,
    "ionosphere": 75.01,
    "iris": 89.57,
    "vowel": 47.52,
    "wine": 74.49,
    "nursery": 45.41,
    "letter": 91.37,
    "mnist-test": 74.53,
}
NEIGHBORS, PREFERENCES = (4, 7, 15, 30), (0.5, 0.8)


def measure(X, truth, seeds):
    """Return mean accuracies, a first answer of each kind, and the graphs."""
    k, graphs = len(set(truth)), plain_graphs(X, NEIGHBORS)

    def walk(neighbors, settings):
        graph = graphs[neighbors]
        return [nxc.simulate_particles(graph, k, seed=seed, **settings).labels for seed in seeds]

    def mean(answers):
        return np.mean([accuracy(truth, labels) for labels in answers])

    def tuned(settings):
        grid = product(NEIGHBORS, PREFERENCES)
        return max((walk(count, settings | {"preference": p}) for count, p in grid), key=mean)

    answers = {
        "printed settings": walk(7, PRINTED),
        "tuned": tuned(PRINTED),
        "tuned, default dynamics": tuned({"steps": VISITS * len(X) // k}),
        "untuned": [
            nxc.CompetitionClustering(k, method="particle_competition", random_state=seed)
            .fit_predict(X)
            for seed in seeds
        ],
    }  # fmt: skip
    scores = {name: mean(each) for name, each in answers.items()}
    return scores, {name: each[0] for name, each in answers.items()}, graphs


def table_iv(args):
    rows, sets = {}, {}
    for shape, (n, printed) in TABLE_IV.items():
        X, truth = shape(n, np.random.default_rng(0))
        scores, answers, _ = measure(X, truth, range(20))
        means = [peers.k_means(X, 2, seed) for seed in range(20)]
        scores["k-means"] = np.mean([accuracy(truth, labels) for labels in means])
        rows[shape.__name__] = {"printed": printed} | scores
        sets[shape.__name__] = X, {"classes": truth, "k-means": means[0]} | answers
    show("Table IV: accuracy", rows)
    draw_clusters(sets, args.images / "particles-shapes.png")


def table_vi(args):
    ours, theirs = {}, {}
    for name, printed in TABLE_VI.items():
        X, truth = load(args.data, name)  # unscaled, as the paper's 70% on wine shows
        seeds = range(5 if len(X) < 5000 else 1)
        scores, _, graphs = measure(X, truth, seeds)
        ours[name] = {"printed": printed} | scores
        theirs[name] = peers.score_all(X, truth, graphs.values(), accuracy, seeds)
    ours = show("Table VI: accuracy", ours, mean=True)
    theirs = show("Table VI: the rivals", theirs, mean=True)
    for column in ours.columns[2:]:
        print("-", compare(theirs.join(ours[column])).describe(column))


def mnist(args):
    X, truth = load(args.data, "mnist-test")
    models = (
        nxc.CompetitionClustering(10, method="particle_competition", random_state=s)
        for s in range(5)
    )
    show(
        "MNIST: accuracy by seed", {"untuned": [accuracy(truth, m.fit_predict(X)) for m in models]}
    )


if __name__ == "__main__":
    run(__doc__, [table_iv, table_vi, mnist])
