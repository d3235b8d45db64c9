"""First steps: two particles compete for Zachary's karate club, which really did split in two."""

import matplotlib.pyplot as plt
import networkx as nx

import nx_competition as nxc
from nx_competition.models import ParticleCompetitionModel

G = nx.karate_club_graph()
pos = nx.kamada_kawai_layout(G, weight=None)
model = ParticleCompetitionModel(G, particles=2, rng=0)

figure, axes = plt.subplots(1, 3, figsize=(14, 5), layout="constrained")
for ax, step in zip(axes, (10, 100, 3000), strict=True):
    while model.t < step:
        model.step()
    print(f"step {step}: territories of {model.territory_sizes} nodes")
    nxc.draw(G, model.result(), pos=pos, ax=ax, legend=False)
    ax.set_title(f"Step {step}: R(t) = {model.average_domination:.2f}")

for community in model.communities:
    clubs = [G.nodes[member]["club"] for member in community]
    print({club: clubs.count(club) for club in sorted(set(clubs))})
plt.show()
