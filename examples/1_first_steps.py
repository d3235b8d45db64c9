"""First steps: two particles compete for Zachary's karate club, which really did split in two."""

from collections import Counter

import matplotlib.pyplot as plt
import networkx as nx

import nx_competition as nxc
from nx_competition.models import ParticleCompetitionModel

G = nx.karate_club_graph()
pos = nx.kamada_kawai_layout(G, weight=None)
model = ParticleCompetitionModel(G, particles=2, weight=None, rng=0)

figure, axes = plt.subplots(1, 3, figsize=(15, 6), layout="constrained")
figure.supxlabel(
    "Each particle has a colour, and grey nodes have had no visitor. "
    "A pie shows the particles' shares of a node's visits."
)
for ax, step in zip(axes, (10, 100, 3000), strict=True):
    while model.t < step:
        model.step()
    print(f"step {step}: territories of {model.territory_sizes} nodes")
    nxc.draw(G, model.result(), pos=pos, ax=ax)
    ax.set_title(f"Step {step}: R(t) = {model.average_domination:.2f}")

for particle in model.particles:
    clubs = Counter(G.nodes[node.coordinate]["club"] for node in particle.territory)
    print(f"particle {particle.number} owns members of these clubs: {dict(clubs)}")
plt.show()
