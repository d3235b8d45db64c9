"""Accuracy beside the peers. Rewrites the tables and plots of docs/accuracy.md.

    python benchmarks/accuracy.py DATA [--only planted real ...]

graph-tool's planted-partition model is among the peers if graph-tool is installed.
"""

import argparse
import random
import warnings
from functools import partial
from importlib.util import find_spec

import matplotlib.pyplot as plt
import networkit
import networkx as nx
import numpy as np
import pandas as pd
import scipy.sparse as sp
from graphs import DOCS, for_igraph, for_networkit, lfr, publish, stored, symmetric
from scipy.sparse.csgraph import connected_components
from sklearn.cluster import SpectralClustering
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix

import nx_competition as nxc
from nx_competition.detection import Plan, detect
from nx_competition.detection.contests import flow_contest
from nx_competition.detection.fit import fit_labels
from nx_competition.detection.moves import Moves
from nx_competition.detection.network import singletons
from nx_competition.detection.prepare import prepare

SEEDS = range(101, 104)
PLANTED = {(20, 100): [0.3, 0.5, 0.6, 0.65, 0.7, 0.75], (100, 1000): [0.3, 0.4, 0.5, 0.55, 0.6]}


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


def planted_partition_model(matrix, seed):
    import graph_tool.all as gt

    gt.seed_rng(seed)
    graph = gt.Graph(matrix.shape[0], directed=False)
    graph.add_edge_list(np.column_stack(sp.triu(matrix).tocoo().coords))
    return gt.minimize_blockmodel_dl(graph, state=gt.PPBlockState).get_blocks().a.copy()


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
} | ({"graph-tool": planted_partition_model} if find_spec("graph_tool") else {})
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
    """Each method's mean AMI over `cases` of (matrix, truth, seed). graph-tool gets the first."""
    return {
        name: np.mean(
            [
                ami(truth, method(matrix, seed, *k))
                for matrix, truth, seed in cases[: 1 if name == "graph-tool" else None]
            ]
        )
        for name, method in methods.items()
    }


def report(name, rows, corner="", mean=True):
    """Publish a table of scores, with the best of each row in bold."""
    frame = pd.DataFrame(rows).T
    if mean:
        frame.loc["**mean**"] = frame.mean()
    cells = {
        row: {c: f"**{x:z.2f}**" if x == values.max() else f"{x:z.2f}" for c, x in values.items()}
        for row, values in frame.round(2).iterrows()
    }
    publish("accuracy.md", name, cells, corner)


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
        rows[f"{sizes[0]} to {sizes[1]:,}"] = table.mean()
    axes[0].set_ylabel("AMI with the planted groups")
    axes[0].legend(fontsize=8, frameon=False)
    figure.savefig(DOCS / "images" / "accuracy.png", dpi=100)
    report("planted", rows, "community sizes", mean=False)


def real(data):
    rows = {
        name: scores(OURS | PEERS, [(matrix, truth, seed) for seed in SEEDS])
        for name, matrix, truth in labelled(data)
    }
    report("real", rows)


def given(data):
    rows = {}
    for name, matrix, truth in labelled(data):
        component = connected_components(matrix)[1]
        keep = (component == np.bincount(component).argmax()).nonzero()[0]
        cases = [(matrix[keep][:, keep], truth[keep], seed) for seed in SEEDS]
        if (k := len(set(truth[keep]) - {-1})) <= 50:
            rows[f"{name} (k={k})"] = scores(OURS | PEERS_GIVEN_K, cases, k)
    report("given", rows)


def stages(matrix, seed, last):
    """The answer after the first `last` of: contest, merge at resolution 1, settle."""
    net = prepare(nxc.CompetitionGraph(matrix), log_weights=True)
    moves = Moves(net, flow_contest, seed)
    found = fit_labels(net, *moves.territories(net))
    found = moves.merge(found.labels, found.groups, 1.0) if last > 1 else found
    return moves.settle(found, 1.0) if last > 2 else found.labels


def louvain_moves(net, seed):
    labels = singletons(net)
    Moves(net, flow_contest, seed).move(net, labels, 1.0, sweeps=2, tolerance=0)
    return labels


def ablation(data):
    methods = {
        "contest alone": partial(stages, last=1),
        "plus merge": partial(stages, last=2),
        "plus settle": partial(stages, last=3),
        "plus refit (the default)": ours,
        "Louvain moves for the contest": lambda A, seed: (
            detect(nxc.CompetitionGraph(A), Plan(contest=louvain_moves), seed).labels
        ),
    }
    made = [c for sizes, mixings in PLANTED.items() for m in mixings for c in lfr_cases(m, sizes)]
    found = [(matrix, truth, seed) for _, matrix, truth in labelled(data) for seed in SEEDS]
    report("ablation", {"LFR": scores(methods, made), "real": scores(methods, found)}, mean=False)


def reliability(data):
    figure, ax = plt.subplots(figsize=(4.6, 4), layout="constrained")
    ax.plot([0, 1], [0, 1], color="0.7", linewidth=1)
    edges, rows = [0.4, 0.55, 0.65, 0.75, 0.85, 0.95], {}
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
        near = nodes[nodes.share.between(0.75, 0.85)]
        rows[name] = {"nodes": f"{len(near):,}", "right": f"{near.right.mean():.0%}"}
    ax.set(xlabel="confidence given", ylabel="share of those nodes that are right")
    ax.legend(fontsize=8, frameon=False)
    figure.savefig(DOCS / "images" / "reliability.png", dpi=100)
    publish("accuracy.md", "reliability", rows, "confidence 0.75 to 0.85")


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
    report("overlap", rows, mean=False)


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
            trials.append({m: (np.array(g) == truth)[hidden].mean() for m, g in guesses.items()})
        rows[name] = pd.DataFrame(trials).mean()
    report("known", rows)


def main():
    parts = [ablation, reliability, overlap, known, given, planted, real]
    names = [part.__name__ for part in parts]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", help="the folder that holds graphs/NAME.edges.gz")
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    for part in parts:
        if part.__name__ in args.only:
            random.seed(0)  # igraph's generator
            part(args.data)


if __name__ == "__main__":
    main()
