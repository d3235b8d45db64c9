"""Accuracy beside the peers. Rewrites the tables and plots of docs/accuracy.md.

    python benchmarks/accuracy.py [DATA] [--only planted real ...]

Without DATA, it runs the parts that generate their graphs.
"""

import argparse
import random
import warnings
from functools import partial
from pathlib import Path
from unittest.mock import patch

import matplotlib.pyplot as plt
import networkit
import networkx as nx
import numpy as np
import pandas as pd
import tables
from graphs import (
    DOCS,
    block_model,
    for_igraph,
    for_networkit,
    lfr,
    neighbor_graph,
    report,
    stored,
    stored_edges,
    symmetric,
)
from scipy.sparse.csgraph import connected_components
from sklearn.cluster import SpectralClustering
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix

import nx_competition as nxc
from nx_competition.search import loop

SEEDS = range(201, 204)
PLANTED = {(20, 100): [0.3, 0.5, 0.6, 0.65, 0.7, 0.75], (100, 1000): [0.3, 0.4, 0.5, 0.55, 0.6]}
# Groups, the ratio of the chances of an edge between and inside them, and the mean degree.
FAINT = (2, 0.25, 6), (4, 0.17, 6), (4, 0.3, 16), (10, 0.13, 12)
EMBEDDED = "emb-stackoverflow", "optdigits", "pca-jurkat", "emb-clinc20-oos", "pca-celseq2-5cl"
# The method was developed on these graphs, and corrected once after a look at the others.
FIRST_HALF = {
    *("karate", "football", "email-eu-core", "citeseer", "primary-school", "news-3cl1"),
    *("com-dblp-subset", *EMBEDDED[:3]),
}


def ours(matrix, seed, k=None, **options):
    return nxc.compete(matrix, k, seed=seed, **options).labels


OURS = {
    "edge": ours,
    "particle": partial(ours, method="particle_competition"),
    "fast": partial(ours, effort="fast"),
}


def leiden(matrix, seed, refits=0):
    """Leiden, then again at the resolution of the planted partition that it found, and so on."""
    graph, resolution = for_igraph(matrix), 1.0
    for _ in range(1 + refits):
        found = graph.community_leiden("modularity", "weight", resolution, n_iterations=10)
        inside = graph.modularity(found.membership, "weight", resolution=0)
        chance = inside - graph.modularity(found.membership, "weight")
        within, between = inside / chance, max(1 - inside, 1e-9) / max(1 - chance, 1e-9)
        resolution = (within - between) / np.log(within / between)
    return found.membership


def fluid(matrix, seed, k):
    graph = for_igraph(matrix)
    del graph.es["weight"]
    return graph.community_fluid_communities(k).membership


def spectral(matrix, seed, k):
    options = {"eigen_solver": "lobpcg"} if matrix.shape[0] > 3000 else {}
    model = SpectralClustering(k, affinity="precomputed", assign_labels="cluster_qr", **options)
    return model.set_params(random_state=seed).fit_predict(matrix)


PEERS = {
    "Leiden": leiden,
    "Leiden, refitted": partial(leiden, refits=5),
    "Infomap": lambda A, seed: for_igraph(A).community_infomap("weight", trials=3).membership,
    "PLM": lambda A, seed: (
        networkit.community.PLM(for_networkit(A)).run().getPartition().getVector()
    ),
}
PEERS_GIVEN_K = {
    "fluid": fluid,
    "greedy": lambda A, seed, k: (
        for_igraph(A).community_fastgreedy("weight").as_clustering(k).membership
    ),
    "spectral": spectral,
}


def ami(truth, labels):
    return adjusted_mutual_info_score(truth[truth >= 0], np.asarray(labels)[truth >= 0])


def scores(methods, cases, *k):
    """Each method's mean AMI over `cases` of (matrix, truth, seed)."""
    return {
        name: np.mean([ami(truth, method(matrix, seed, *k)) for matrix, truth, seed in cases])
        for name, method in methods.items()
    }


def faint_cases(groups, ratio, degree):
    return [(*block_model(10_000, groups, ratio, degree, seed), seed) for seed in SEEDS]


def embedded(data):
    """Yield the 15-neighbour graphs of cells, texts and digits."""
    for name in EMBEDDED:
        X, truth = tables.load(data, name)
        yield name, neighbor_graph(X), truth


def lfr_cases(mixing, sizes):
    return [(*lfr(10_000, mixing, sizes, seed), seed) for seed in SEEDS]


def labelled(data):
    return [case for case in stored(data) if case[2] is not None]


def planted(data):
    figure, axes = plt.subplots(1, 2, figsize=(9, 3.6), sharey=True, layout="constrained")
    rows = {}
    for ax, (sizes, mixings) in zip(axes, PLANTED.items(), strict=True):
        table = pd.DataFrame({m: scores(OURS | PEERS, lfr_cases(m, sizes)) for m in mixings}).T
        for name, column in table.items():
            ax.plot(column, "o-" if name in OURS else "s--", markersize=3, label=name)
        ax.set(title=f"Communities of {sizes[0]} to {sizes[1]:,} nodes", xlabel="mixing")
        rows[f"LFR, groups of {sizes[0]} to {sizes[1]:,}"] = table.mean()
    axes[0].set_ylabel("AMI with the planted groups")
    axes[0].legend(fontsize=8, frameon=False)
    figure.savefig(DOCS / "images" / "accuracy.png", dpi=100)
    rows["2 to 10 faint groups"] = scores(OURS | PEERS, [c for f in FAINT for c in faint_cases(*f)])
    report("planted", pd.DataFrame(rows).T)


def real(data):
    rows = {
        name: scores(OURS | PEERS, [(matrix, truth, seed) for seed in SEEDS])
        for name, matrix, truth in [*labelled(data), *embedded(data)]
    }
    frame = pd.DataFrame(rows).T
    first, near = frame.index.isin(FIRST_HALF), frame.index.isin(EMBEDDED)
    kinds = {
        "networks": ~near,
        "neighbour graphs": near,
        "first half": first,
        "second half": ~first,
    }
    means = {f"**{kind}** ({held.sum()})": frame[held].mean() for kind, held in kinds.items()}
    report("real", pd.concat([frame, pd.DataFrame(means).T]))


def given(data):
    rows = {}
    for name, matrix, truth in labelled(data):
        component = connected_components(matrix)[1]
        keep = (component == np.bincount(component).argmax()).nonzero()[0]
        cases = [(matrix[keep][:, keep], truth[keep], seed) for seed in SEEDS]
        if (k := len(set(truth[keep]) - {-1})) <= 50:
            rows[name] = scores(OURS | PEERS_GIVEN_K, cases, k)
    frame = tables.show("k given", rows, 2)
    report("given", frame.mean().to_frame(f"mean of {len(frame)} networks").T)


def kinds(data):
    """The peer gets what igraph's Leiden can take: no direction, no modes, no negative edges."""
    means = {}
    for kind in "directed", "bipartite", "signed":
        rows = {}
        for name, (u, v, *weights), truth in stored_edges(data, kind):
            n, u, v = len(truth), u.astype(int), v.astype(int)
            side = np.arange(n) <= u.max() if kind == "bipartite" else None
            graph = nxc.CompetitionGraph.from_edges(
                range(n), u, v, *weights, directed=kind == "directed", side=side
            )
            plain = graph.to_scipy().maximum(0)
            methods = {"edge": lambda _, seed, graph=graph: ours(graph, seed)}
            methods |= {"edge, as a plain graph": ours, "Leiden": leiden}
            rows[name] = scores(methods, [(plain, truth, seed) for seed in SEEDS])
        means[f"{kind} ({len(rows)})"] = tables.show(kind, rows, 2).mean()
    report("kinds", pd.DataFrame(means).T)


def ablation(data):
    def coin(inner, labels, count, seed):
        return np.random.default_rng(seed).random(inner.size) < 0.5

    def replaced(step, stand_in):
        def method(matrix, seed):
            with patch.object(loop.Search, step, stand_in):
                return ours(matrix, seed)

        return method

    def tossed(name):
        def method(matrix, seed):
            chance = loop.METHODS["edge_domination"]._replace(duel=coin)
            with patch.dict(loop.METHODS, {name: chance}):
                return ours(matrix, seed, method=name)

        return method

    def unjoined(matrix, seed):
        with patch.object(loop, "join", lambda found, *_: found):
            return ours(matrix, seed)

    methods = {
        "edge": ours,
        "particle": OURS["particle"],
        "a coin for the duels and the particles": tossed("particle_competition"),
        "no flows and no duels": replaced("may_be_faint", lambda search, found: False),
        "no joining": unjoined,
    }
    cases = {
        "LFR": [
            c for sizes, mixings in PLANTED.items() for m in mixings for c in lfr_cases(m, sizes)
        ],
        "faint groups": [case for model in FAINT for case in faint_cases(*model)],
        "networks": [(A, truth, seed) for _, A, truth in labelled(data) for seed in SEEDS],
        "neighbour graphs": [(A, truth, seed) for _, A, truth in embedded(data) for seed in SEEDS],
    }
    report(
        "ablation", pd.DataFrame({kind: scores(methods, each) for kind, each in cases.items()}).T
    )


def reliability(data):
    figure, ax = plt.subplots(figsize=(4.6, 4), layout="constrained")
    ax.plot([0, 1], [0, 1], color="0.7", linewidth=1)
    edges = [0.25, 0.4, 0.55, 0.65, 0.75, 0.85, 0.95]
    for mixing, sizes in (0.6, (20, 100)), (0.7, (20, 100)), (0.6, (100, 1000)), (0.75, (20, 100)):
        frames = []
        for matrix, truth, seed in lfr_cases(mixing, sizes):
            result, truth = nxc.compete(matrix, seed=seed), np.unique(truth, return_inverse=True)[1]
            right = contingency_matrix(result.labels, truth).argmax(axis=1)[result.labels] == truth
            frames.append(pd.DataFrame({"share": result.confidence, "right": right}))
        nodes = pd.concat(frames)
        curve = nodes.groupby(np.digitize(nodes.share, edges)).mean()
        name = f"mixing {mixing}, sizes {sizes[0]} to {sizes[1]:,}"
        ax.plot(curve.share, curve.right, "o-", markersize=4, label=name)
    ax.set(xlabel="confidence given", ylabel="share of those nodes that are right")
    ax.legend(fontsize=8, frameon=False)
    figure.savefig(DOCS / "images" / "reliability.png", dpi=100)


def planted_overlaps(mixing, seed, n=2000, size=40, degree=20):
    """Groups of `size`. A tenth of the nodes split their inner edges between two groups."""
    rng = np.random.default_rng(seed)
    homes = np.tile(np.arange(n) // size, (2, 1))
    homes[1, ::10] = (homes[0, ::10] + rng.integers(1, n // size, n // 10)) % (n // size)
    stubs = np.repeat(np.arange(n), degree)
    group = homes[rng.integers(2, size=len(stubs)), stubs]
    group[rng.random(len(stubs)) < mixing] = -1
    stubs = stubs[np.lexsort((rng.random(len(stubs)), group))]
    cover = [set((homes == g).any(axis=0).nonzero()[0].tolist()) for g in range(n // size)]
    return symmetric(n, stubs[::2], stubs[1::2]), cover


def overlap_f1(truth, cover):
    """F1 of the set of nodes that are in several communities."""
    true, found = (
        np.bincount([node for group in groups for node in group], minlength=2000) > 1
        for groups in (truth, cover)
    )
    return 2 * (true & found).sum() / (true.sum() + found.sum())


def local_fitness(matrix):
    graph = for_networkit(matrix)
    cover = networkit.community.LFM(graph, networkit.scd.LFMLocal(graph)).run().getCover()
    return [cover.getMembers(c) for c in cover.getSubsetIds()]


def overlap(data):
    methods = {
        "overlapping()": lambda A: nxc.compete(A, seed=0).overlapping(),
        "NetworKit LFM": local_fitness,
        "NetworkX 4-cliques": lambda A: list(nx.community.k_clique_communities(nx.Graph(A), 4)),
    }
    rows = {}
    for mixing in 0.1, 0.3, 0.5:
        cases = [planted_overlaps(mixing, seed) for seed in SEEDS]
        rows[f"mixing {mixing}"] = {
            name: np.mean([overlap_f1(truth, method(matrix)) for matrix, truth in cases])
            for name, method in methods.items()
        }
    report("overlap", pd.DataFrame(rows).T)


def known(data):
    rows = {}
    for name, matrix, truth in labelled(data):
        trials = []
        for seed in SEEDS:
            nodes = np.random.default_rng(seed).permutation((truth >= 0).nonzero()[0])
            shown, hidden = np.split(nodes, [-(-len(nodes) // 20)])
            labels = dict(zip(shown.tolist(), truth[shown].tolist(), strict=True))
            G = nx.from_scipy_sparse_array(matrix)
            nx.set_node_attributes(G, labels, "label")
            guesses = {
                "known=": nxc.compete(matrix, known=labels, seed=seed).to_frame()["label"],
                "harmonic_function": nx.node_classification.harmonic_function(G),
            }
            hidden = hidden[guesses["known="].notna().to_numpy()[hidden]]
            trials.append({m: (np.array(g) == truth)[hidden].mean() for m, g in guesses.items()})
        rows[name] = pd.DataFrame(trials).mean()
    frame = tables.show("known", rows, 3)
    worst = (frame["known="] - frame["harmonic_function"]).idxmin()
    summary = {
        f"mean of {len(frame)} networks": frame.mean(),
        f"our worst, {worst}": frame.loc[worst],
    }
    report("known", pd.DataFrame(summary).T)


def main():
    generated = [planted, reliability, overlap]
    parts = [*generated, real, given, kinds, known, ablation]
    names = [part.__name__ for part in parts]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "data", nargs="?", type=Path, help="the folder that holds graphs/NAME.edges.gz"
    )
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    for part in parts if args.data else generated:
        if part.__name__ in args.only:
            random.seed(0)  # igraph's generator
            part(args.data)


if __name__ == "__main__":
    main()
