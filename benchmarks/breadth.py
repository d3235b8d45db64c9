"""Every public feature beside a peer or a baseline, small and large. Rewrites a table of docs.

python benchmarks/breadth.py
"""

import io
import tempfile
import warnings
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import scipy.io
from graphs import for_igraph, publish, seconds, symmetric
from matplotlib.figure import Figure
from sklearn.cluster import SpectralClustering
from sklearn.datasets import make_blobs

import nx_competition as nxc
from nx_competition import cli, models
from nx_competition.io import read_table, write_result

SIZES = {"1,000 edges": 200, "100,000 edges": 20_000}  # nodes
K = 8


def social_graph(n):
    """K groups with hubs and triangles, and a fifth of the edges anywhere. Nodes have names."""
    groups = [nx.powerlaw_cluster_graph(n // K, 4, 0.3, seed=group) for group in range(K)]
    u, v = np.r_[
        np.array(nx.disjoint_union_all(groups).edges),
        np.random.default_rng(0).integers(n, size=(n, 2)),
    ].T
    matrix = symmetric(n, u, v)
    return matrix, nx.relabel_nodes(nx.Graph(matrix), "n{}".format)


def detection(matrix, G):
    """Yield (feature, baseline, our call, the baseline's call)."""
    ig, converted = for_igraph(matrix), nxc.CompetitionGraph(G)
    run, leiden = partial(nxc.compete, seed=0), partial(ig.community_leiden, "modularity")
    yield "`compete`, SciPy matrix", "igraph Leiden", partial(run, matrix), leiden
    yield "`compete`, `CompetitionGraph`", "igraph Leiden", partial(run, converted), leiden
    yield "`compete`, igraph graph", "igraph Leiden", partial(run, ig), leiden
    for find in nxc.edge_domination_communities, nxc.particle_competition_communities:
        louvain = partial(nx.community.louvain_communities, G, seed=0)
        yield f"`{find.__name__}`", "NetworkX Louvain", partial(find, G, seed=0), louvain
    fluid = partial(nx.community.asyn_fluidc, G, K, seed=0)
    yield "k as planted", "NetworkX fluid", partial(run, G, K), lambda: list(fluid())
    yield "k=3", "k not given", partial(run, matrix, 3), partial(run, matrix)
    known = {node: i * K // len(G) for i, node in enumerate(G) if i % 20 == 0}
    labelled = G.copy()
    nx.set_node_attributes(labelled, known, "label")
    harmonic = partial(nx.node_classification.harmonic_function, labelled)
    yield "`known`", "`harmonic_function`", partial(run, G, known=known), harmonic
    yield (
        "`runs=8`",
        "8 runs",
        partial(run, matrix, runs=8),
        lambda: [run(matrix) for _ in range(8)],
    )
    communities = run(G).communities
    modularity = partial(nx.community.modularity, G, communities)
    yield (
        "`modularity`, backend",
        "NetworkX",
        partial(modularity, backend="competition"),
        modularity,
    )
    call = partial(nx.community.louvain_communities, G, seed=0)
    yield "`louvain_communities`, backend", "NetworkX", partial(call, backend="competition"), call
    parts = {
        "`levels`": lambda result: result.levels,
        "`summary()`": lambda result: result.summary(),
        "`membership`": lambda result: result.membership,
        "`overlapping()`": lambda result: result.overlapping(),
        "`edge_owners`, all": lambda result: dict(result.edge_owners.items()),
        "`cut(2)`": lambda result: result.cut(2),
        "`cut(100)`": lambda result: result.cut(100),
        "`to_frame()`": lambda result: result.to_frame(),
    }
    for name, part in parts.items():
        alone = partial(run, converted)
        yield f"a run and {name}", "the run", lambda part=part: part(run(converted)), alone


def kinds(matrix, G):
    """Each kind of graph and each constraint, beside a plain run on as many edges."""
    n, rng = len(G), np.random.default_rng(0)
    u, v = matrix.nonzero()
    u, v = u[u < v], v[u < v]
    from_edges = partial(nxc.CompetitionGraph.from_edges, range(n))
    forward, across = rng.random(len(u)) < 0.5, u * K // n != v * K // n
    side = np.arange(n) % 2 == 0
    graphs = {
        "weighted": from_edges(u, v, rng.lognormal(size=len(u))),
        "directed": from_edges(np.where(forward, u, v), np.where(forward, v, u), directed=True),
        "two-mode": from_edges(u & ~1, v | 1, side=side),
        "signed": from_edges(u, v, np.where(across, -1.0, 1.0)),
    }
    graph, run = from_edges(u, v), partial(nxc.compete, seed=0)
    plain = partial(run, graph)
    for name, other in graphs.items():
        yield f"a {name} graph", "a plain run", partial(run, other), plain
    options = {"initial": plain(), "min_size": n // 5, "max_size": n // 20}
    for name, value in options.items():
        yield f"`{name}`", "a plain run", partial(run, graph, **{name: value}), plain
    kept = rng.random((10, len(u))) < 0.7
    snapshots = [from_edges(u[row], v[row]) for row in kept]
    separate = lambda: [run(snapshot) for snapshot in snapshots]  # noqa: E731
    yield (
        "`track`, 10 snapshots",
        "10 runs",
        partial(nxc.track, snapshots, seed=0),
        separate,
    )


def dynamics(matrix, G):
    graph = nxc.CompetitionGraph(G)
    flows = partial(nxc.simulate_edge_domination, graph, K, steps=20, seed=0)
    for order in 1, 4:
        yield (
            f"20 flow steps and eq. 6 at order {order}",
            "the steps",
            lambda o=order: flows(order=o).labels,
            flows,
        )
    for model, simulate in [
        (models.ParticleCompetitionModel, nxc.simulate_particles),
        (models.EdgeFlowModel, nxc.simulate_edge_domination),
        (models.EdgeParticleModel, nxc.simulate_edge_domination),
    ]:
        kernel = partial(simulate, graph, K, steps=1, seed=0)
        yield (
            f"`{model.__name__}.step`",
            f"`{simulate.__name__}`, 1 step",
            model(graph, K, rng=0).step,
            kernel,
        )
    X = make_blobs(len(G) // 2, 10, centers=K, cluster_std=3, random_state=0)[0]
    ours, spectral = (
        nxc.CompetitionClustering(K),
        SpectralClustering(K, affinity="nearest_neighbors"),
    )
    yield (
        "`CompetitionClustering`, 100 or 10,000 rows",
        "spectral",
        partial(ours.fit, X),
        partial(spectral.fit, X),
    )


def files(matrix, G, folder):
    table = pd.DataFrame(np.random.default_rng(0).random((len(G), 5)), columns=list("abcde"))
    edges = nx.to_pandas_edgelist(G)
    graph_formats = {
        "csv": (
            partial(edges.to_csv, index=False),
            lambda p: nx.from_pandas_edgelist(pd.read_csv(p)),
        ),
        "gml": (partial(nx.write_gml, G), nx.read_gml),
        "graphml": (partial(nx.write_graphml, G), nx.read_graphml),
        "gexf": (partial(nx.write_gexf, G), nx.read_gexf),
        "net": (partial(nx.write_pajek, G), nx.read_pajek),
        "mtx": (lambda p: scipy.io.mmwrite(p, matrix), scipy.io.mmread),
    }
    for suffix, (write, read) in graph_formats.items():
        write(path := str(folder / f"graph.{suffix}"))
        peer = "SciPy" if suffix == "mtx" else "NetworkX"
        yield f"`read_graph`, .{suffix}", peer, partial(nxc.read_graph, path), partial(read, path)
    for suffix, write, read in (
        ("csv", table.to_csv, pd.read_csv),
        ("xlsx", table.to_excel, pd.read_excel),
    ):
        write(path := folder / f"table.{suffix}", index=False)
        yield f"`read_table`, .{suffix}", "pandas", partial(read_table, path), partial(read, path)
    result = nxc.compete(G, seed=0)
    frame = result.to_frame()
    writers = {
        "csv": ("pandas", frame.to_csv),
        "json": ("pandas", frame.to_json),
        "gexf": ("NetworkX, no layout", partial(nx.write_gexf, G)),
        "graphml": ("NetworkX, no layout", partial(nx.write_graphml, G)),
    }
    for suffix, (peer, write) in writers.items():
        path = folder / f"out.{suffix}"
        yield (
            f"`write_result`, .{suffix}",
            peer,
            partial(write_result, result, path),
            partial(write, path),
        )
    command = ["detect", str(folder / "graph.csv"), "-q", "-o", str(folder / "out.csv")]
    by_hand = lambda: nx.community.louvain_communities(graph_formats["csv"][1](command[1]))  # noqa: E731
    yield (
        "`detect`, in process",
        "NetworkX reading and Louvain",
        partial(cli.main, command),
        by_hand,
    )

    def rendered(draw):
        figure = Figure()
        draw(ax=figure.add_subplot())
        figure.savefig(io.BytesIO(), format="png")

    plain = partial(nx.draw, G, nx.random_layout(G))
    yield (
        "`draw`",
        "`nx.draw`, no layout",
        partial(rendered, partial(nxc.draw, G, result)),
        partial(rendered, plain),
    )


def main():
    warnings.simplefilter("ignore")
    rows = {}
    for size, n in SIZES.items():
        matrix, G = social_graph(n)
        with tempfile.TemporaryDirectory() as folder:
            for group in detection, kinds, dynamics, partial(files, folder=Path(folder)):
                for feature, baseline, *calls in group(matrix, G):
                    timed = {i: lambda seed, call=call: call() for i, call in enumerate(calls)}
                    ours, theirs = seconds(timed, repeats=4 if n < 1000 else 2).values()
                    row = rows.setdefault(feature, {"beside": baseline})
                    row[size] = f"{1000 * ours:,.1f} / {1000 * theirs:,.1f}"
    publish("breadth", rows, "milliseconds, ours / theirs")


if __name__ == "__main__":
    main()
