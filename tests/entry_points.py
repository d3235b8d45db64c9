"""Every public function that takes a graph, as a seeded call whose answers can be compared."""

from matplotlib.figure import Figure

import nx_competition as nxc
from nx_competition import models


def _drawn(G):
    ax = nxc.draw(G, nxc.compete(G, seed=0), ax=Figure().add_subplot())
    return [marks.get_offsets().tolist() for marks in ax.collections]


def _unfolded(G):
    figure = nxc.draw_unfoldings(G, nxc.simulate_edge_domination(G, 2, seed=0), figure=Figure())
    return [ax.get_title() for ax in figure.axes]


ENTRY_POINTS = {
    "compete": lambda G: nxc.compete(G, seed=0).membership.toarray(),
    "known": lambda G: nxc.compete(G, known={0: "a", 33: "b"}, seed=0).labels,
    "runs": lambda G: nxc.compete(G, runs=2, seed=0).stability,
    "edge communities": lambda G: nxc.edge_domination_communities(G, seed=0),
    "particle communities": lambda G: nxc.particle_competition_communities(G, 2, seed=0),
    "agents": lambda G: nxc.edge_domination_communities(
        G, 2, classes=2, seed=0, backend="networkx"
    ),
    "simulate_particles": lambda G: nxc.simulate_particles(G, 2, steps=50, seed=0).domination,
    "simulate_edge_domination": lambda G: nxc.simulate_edge_domination(G, 2, seed=0).flow,
    "choose_particles": lambda G: nxc.choose_particles(G, [2, 3], seed=0).scores,
    "particle model": lambda G: models.ParticleCompetitionModel(G, 2, steps=9, rng=0).run().labels,
    "edge particle model": lambda G: models.EdgeParticleModel(G, 2, steps=2, rng=0).run().labels,
    "edge flow model": lambda G: models.EdgeFlowModel(G, 2, steps=3, rng=0).run().labels,
    "draw": _drawn,
    "draw_unfoldings": _unfolded,
}
