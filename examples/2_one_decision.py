"""One particle's decision, worked by hand with Silva & Zhao's equations, then by the agent."""

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np

from nx_competition.models import ParticleCompetitionModel

G = nx.Graph()
G.add_weighted_edges_from([("here", "home", 1), ("here", "border", 1), ("here", "abroad", 2)])
visits = {"home": [9, 1], "border": [5, 5], "abroad": [1, 9]}  # by our particle, and by its rival
preference = 0.6

# By hand.
weights = np.array([G["here"][node]["weight"] for node in visits])
levels = np.array([ours / (ours + theirs) for ours, theirs in visits.values()])  # eq. 7
random = weights / weights.sum()  # eq. 2
preferential = weights * levels / (weights * levels).sum()  # eq. 8
overall = preference * preferential + (1 - preference) * random  # eq. 1

# By the agent: put it in the same situation many times.
model = ParticleCompetitionModel(G, 2, preference=preference, start=["here", "abroad"], rng=0)
for node, counts in visits.items():
    model.grid[node].visits = counts
    model.grid[node].total = sum(counts)
particle = model.particles[0]
arrivals = []
for _ in range(10_000):
    particle.cell = model.grid["here"]
    particle.step()
    arrivals.append(particle.cell.coordinate)
observed = [arrivals.count(node) / len(arrivals) for node in visits]

for node, chance, share in zip(visits, overall, observed, strict=True):
    print(f"{node:>6}: {chance:.3f} by hand, {share:.3f} observed")

figure, ax = plt.subplots(figsize=(8, 4.5), layout="constrained")
names = list(visits)
ax.bar(names, (1 - preference) * random, color="#E69F00", label="(1 - λ) · random, eq. 2")
ax.bar(
    names,
    preference * preferential,
    bottom=(1 - preference) * random,
    color="#0072B2",
    label="λ · preferential, eq. 8",
)
ax.plot(names, observed, "D", color="white", mec="black", ms=9, label="10,000 moves of the agent")
ax.set(title="Where does the particle go next?", ylabel="Chance, eq. 1", ylim=(0, 0.55))
ax.legend(frameon=False)
plt.show()
