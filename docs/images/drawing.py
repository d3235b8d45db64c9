"""Make the pictures of docs/drawing.md."""

from pathlib import Path

import networkx as nx
import numpy as np

import nx_competition as nxc

G = nx.karate_club_graph()
sizes = np.geomspace(2000, 60, 36).astype(int).tolist()
chances = np.random.default_rng(0).exponential(3e-5, (36, 36))
large = nx.stochastic_block_model(
    sizes, chances + chances.T + np.diag(12 / np.array(sizes)), seed=0
)
runs = {
    f"preference {p}": nxc.simulate_particles(G, 2, preference=p, steps=3000, seed=0)
    for p in (0, 0.6, 0.9)
}
figures = {
    "communities": nxc.draw(G, nxc.compete(G, seed=0)).figure,
    "map": nxc.draw(large, nxc.compete(large, seed=0)).figure,
    "unfoldings": nxc.draw_unfoldings(G, nxc.simulate_edge_domination(G, 3, seed=0)),
    "domination": nxc.draw_domination(runs).figure,
}
for name, figure in figures.items():
    figure.savefig(Path(__file__).with_name(f"{name}.png"), dpi=80, bbox_inches="tight")
