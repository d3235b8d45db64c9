"""Random against preferential moves: without energy, a particle needs some of each."""

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
from sklearn.metrics import adjusted_rand_score

import nx_competition as nxc

# Four groups of 32 nodes; a node has about 16 edges, and 4 in 10 of them leave its group.
G = nxc.CompetitionGraph(nx.planted_partition_graph(4, 32, 9.6 / 31, 6.4 / 96, seed=0))
truth = np.arange(128) // 32

preferences = np.linspace(0, 1, 11)
agreement = []
curves = {}
for preference in preferences:
    # Without energy, only preference keeps a particle at home.
    runs = [
        nxc.simulate_particles(G, 4, preference=preference, energy_step=0, steps=20_000, seed=seed)
        for seed in range(10)
    ]
    agreement.append(np.mean([adjusted_rand_score(truth, run.labels) for run in runs]))
    curves[f"λ = {preference:.1f}"] = runs[0]
    print(f"preference {preference:.1f}: agreement {agreement[-1]:.2f}")

figure, (left, right) = plt.subplots(1, 2, figsize=(12, 4.5), layout="constrained")
nxc.draw_domination({name: curves[name] for name in ("λ = 0.0", "λ = 0.8", "λ = 1.0")}, ax=left)
left.set_title("Preference makes ownership firm")
right.plot(preferences, agreement, "o-")
right.set(xlabel="Preference λ", ylabel="Adjusted Rand index", ylim=(0, 1))
right.set_title("But is it right?")
plt.show()
