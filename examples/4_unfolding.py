"""Unfolding a graph: classes compete for edges, and each keeps a subgraph of its own."""

import matplotlib.pyplot as plt
import networkx as nx

import nx_competition as nxc

G = nx.les_miserables_graph()
run = nxc.simulate_edge_domination(G, 4, start=["Myriel", "Fantine", "Thenardier", "Enjolras"])

for c in range(4):
    unfolding = run.unfolding(c)
    hubs = sorted(unfolding, key=unfolding.degree, reverse=True)[:3]
    print(f"class {c}: {unfolding.number_of_edges()} edges, around {', '.join(hubs)}")

# A node can lie in several unfoldings. Eq. 6 turns that into grades of membership.
grades = dict(zip(run.nodes, run.membership.round(2).tolist(), strict=True))
for name in "Napoleon", "Marius", "Valjean":
    print(f"{name}: {grades[name]}")

nxc.draw_unfoldings(G, run)
plt.show()
