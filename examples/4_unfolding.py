"""Unfolding a graph: classes compete for edges, and each keeps a subgraph of its own."""

import matplotlib.pyplot as plt
import networkx as nx

import nx_competition as nxc

G = nx.les_miserables_graph()
run = nxc.simulate_edge_domination(G, 4, start=["Myriel", "Fantine", "Thenardier", "Enjolras"])
unfoldings = [run.unfolding(c) for c in range(4)]

# A node can lie in several unfoldings. Eq. 6 turns that into grades of membership.
characters = "Napoleon", "Marius", "Valjean"
grades = dict(zip(run.nodes, run.membership.round(2).tolist(), strict=True))
for name in characters:
    edges = [unfolding.degree(name) for unfolding in unfoldings]
    print(f"{name}: edges in each unfolding {edges}, membership {grades[name]}")

pos = nx.kamada_kawai_layout(G, weight=None)
figure, axes = plt.subplots(2, 2, figsize=(12, 10), layout="constrained")
figure.supxlabel("A label says how many of that character's edges the class holds.")
for c, (ax, unfolding) in enumerate(zip(axes.flat, unfoldings, strict=True)):
    nx.draw(G, pos, ax, node_size=20, node_color="lightgrey", edge_color="lightgrey")
    held = G.edge_subgraph(unfolding.edges)
    nx.draw(held, pos, ax, node_size=50, node_color=f"C{c}", edge_color=f"C{c}", width=1.5)
    ax.set_title(f"Class {c}: {unfolding.number_of_edges()} edges")
    for name, offset in zip(characters, [(-20, -30), (-170, -70), (100, -45)], strict=True):
        ax.annotate(
            f"{name}: {unfolding.degree(name)} of {G.degree(name)}",
            pos[name],
            offset,
            textcoords="offset points",
            arrowprops={"arrowstyle": "->"},
            bbox={"facecolor": "white"},
        )
plt.show()
