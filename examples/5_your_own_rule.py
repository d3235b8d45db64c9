"""Your own rule: subclass an agent, change one method, and race it against the original."""

import matplotlib.pyplot as plt
import networkx as nx

from nx_competition.models import Particle, ParticleCompetitionModel
from nx_competition.plotting.style import label_colors


class Pioneer(Particle):
    """When it explores, it prefers neighbours that nobody has visited yet."""

    def random_chances(self):
        odds = [
            chance * (20 if neighbor.owner is None else 1)
            for chance, neighbor in zip(super().random_chances(), self.cell.neighbors, strict=True)
        ]
        return [odd / sum(odds) for odd in odds]


G = nx.grid_2d_graph(14, 14)
corners = [(0, 0), (0, 13), (13, 0), (13, 13)]

figure, (*maps, chart) = plt.subplots(1, 3, figsize=(14, 4.5), layout="constrained")
for agent, ax in zip((Particle, Pioneer), maps, strict=True):
    model = ParticleCompetitionModel(G, 4, agent=agent, start=corners, steps=150, rng=0)
    result = model.run()
    owned = model.datacollector.get_model_vars_dataframe()["territory_sizes"].map(sum)
    print(f"{agent.__name__}: {owned.iloc[-1]} of {len(G)} nodes owned after {model.t} steps")
    ax.scatter(*zip(*G, strict=True), c=label_colors(result.labels), s=260, marker="s")
    ax.set(title=agent.__name__, aspect="equal")
    ax.set_axis_off()
    chart.plot(owned, label=agent.__name__)
chart.set(xlabel="Step", ylabel="Nodes owned")
chart.legend(frameon=False)
plt.show()
