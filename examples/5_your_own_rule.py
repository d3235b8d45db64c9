"""Your own rule: subclass an agent, change one method, and race it against the original."""

import matplotlib.pyplot as plt
import networkx as nx

from nx_competition.models import Particle, ParticleCompetitionModel
from nx_competition.plotting.style import community_colors, label_colors


class Pioneer(Particle):
    """When it explores, it prefers neighbours that nobody has visited yet."""

    def random_chances(self):
        odds = [
            chance * (20 if neighbor.owner is None else 1)
            for chance, neighbor in zip(super().random_chances(), self.cell.neighbors, strict=True)
        ]
        return [odd / sum(odds) for odd in odds]


G = nx.grid_2d_graph(14, 14)
corners = [(0, 0), (13, 13)]
rules = [Particle, Pioneer]

figure, (territories, chart) = plt.subplots(1, 2, figsize=(11, 4.5), layout="constrained")
sizes = 0
for seed in range(10):
    model = ParticleCompetitionModel(G, 2, agent=rules, start=corners, steps=300, rng=seed)
    model.run()
    table = model.datacollector.get_model_vars_dataframe()
    sizes += table[["territory_0", "territory_1"]].to_numpy() / 10

for rule, curve, color in zip(rules, sizes.T, community_colors(2), strict=True):
    print(f"{rule.__name__}: {curve[-1]:.0f} of {len(G)} nodes after {model.t} steps, on average")
    chart.plot(curve, color=color, label=rule.__name__)
chart.set(xlabel="Step", ylabel="Nodes owned", title="Mean of ten races")
chart.legend(frameon=False)
territories.scatter(*zip(*G, strict=True), c=label_colors(model.labels), s=260, marker="s")
territories.set(title="The end of the last race", aspect="equal")
territories.set_axis_off()
plt.show()
