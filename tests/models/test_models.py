import pickle

import mesa
import networkx as nx
import numpy as np
import pytest
from mesa.discrete_space import Network
from support import accuracy, karate

from nx_competition import CompetitionGraph, simulate_edge_domination
from nx_competition.models import (
    Edge,
    EdgeFlowModel,
    EdgeParticle,
    EdgeParticleModel,
    Particle,
    ParticleCompetitionModel,
)


def test_agents_live_on_mesas_network_and_data_is_collected(Model):
    G = nx.les_miserables_graph()
    G.add_node(("an", "isolate"))
    model = Model(G, 3, steps=6, rng=0)
    model.run()
    assert isinstance(model, mesa.Model)
    assert isinstance(model.grid, Network)
    assert all(agent in model.grid[agent.cell.coordinate].agents for agent in model.agents)
    data = model.datacollector.get_model_vars_dataframe()
    assert len(data) == 7 == model.steps + 1
    assert data["average_domination"].iloc[-1] > data["average_domination"].iloc[0]
    assert data["territory_sizes"].iloc[-1] == model.territory_sizes
    assert model.labels[-1] == -1


def test_a_default_run_splits_the_karate_club(Model):
    G, truth = karate()
    model = Model(CompetitionGraph(G), 2, rng=0)
    assert accuracy(truth, model.run().labels) > 0.9
    assert not model.running


@pytest.mark.parametrize("G", [nx.Graph(), nx.empty_graph(3), nx.path_graph(2)])
def test_trivial_graphs_run_and_step(Model, G):
    model = Model(G, 2, rng=0)
    model.run()
    model.step()
    assert nx.community.is_partition(G, model.communities)


def test_a_pickled_model_goes_on_alike(Model):
    model = Model(nx.karate_club_graph(), 2, steps=8, rng=0)
    model.step()
    copy = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(copy.run().labels, model.run().labels)


def test_an_exhausted_particle_jumps_to_its_own_territory():
    model = ParticleCompetitionModel(nx.karate_club_graph(), 3, rng=0)
    jumps = 0
    for _ in range(300):
        homes = {p: list(p.territory) for p in model.particles if p.is_exhausted}
        model.step()
        for particle in model.particles:
            move = particle.last_move
            if particle in homes:
                assert move.kind == "reanimation"
                assert particle.cell in (homes[particle] or model.cells)
                jumps += 1
            else:
                assert particle.cell in move.origin.neighbors
    assert jumps > 10


def test_edge_particles_are_absorbed_and_regenerated_among_survivors():
    G = nx.karate_club_graph()
    model = EdgeParticleModel(G, 2, competition=0.8, class_size=2000, start=[0, 33], rng=0)
    model.step()
    assert model.attempts.sum(axis=0).tolist() == [2000, 2000]
    assert model.crossings.sum() / 4000 == pytest.approx(1 - 0.8 / 2, abs=0.03)
    assert model.counts.sum(axis=0) == pytest.approx([2000, 2000], rel=0.06)
    assert {p.cell.coordinate for p in model.agents if p.kind == 0} == set(G[0])
    assert len(model.agents) == model.counts.sum()


def test_edge_particles_take_as_many_steps_as_the_flows():
    G = nx.karate_club_graph()
    assert (
        EdgeParticleModel(G, 2, rng=1).run().steps == simulate_edge_domination(G, 2, seed=1).steps
    )


def test_a_subclassed_agent_changes_the_rule():
    class Tireless(Particle):
        def update_energy(self):
            self.energy = 1.0

    class Open(Edge):
        def survival_chances(self):
            return np.ones(2)

    class Immortal(EdgeParticle):
        def survives(self, edge):
            return True

    G = nx.karate_club_graph()
    model = ParticleCompetitionModel(G, 4, steps=50, agent=Tireless, rng=0)
    model.run()
    assert set(model.datacollector.get_agent_vars_dataframe().loc[1:, "energy"]) == {1.0}
    for Model, agent in (EdgeFlowModel, Open), (EdgeParticleModel, Immortal):
        assert Model(G, 2, steps=5, agent=agent, rng=0).run().flow.sum() == pytest.approx(2)


def test_two_rules_race_in_one_contest():
    class Homebody(Particle):
        def step(self):
            pass

    class Doomed(EdgeParticle):
        def survives(self, edge):
            return False

    G = nx.karate_club_graph()
    model = ParticleCompetitionModel(G, 3, steps=200, agent=[Particle, Homebody], rng=0)
    model.run()
    assert [type(particle) for particle in model.particles] == [Particle, Homebody, Particle]
    assert model.territory_sizes[1] == 1 < min(model.territory_sizes[::2])
    assert model.particles[1].last_move.kind == "custom"

    model = EdgeParticleModel(G, 2, steps=3, agent=[Doomed, EdgeParticle], rng=0)
    model.run()
    assert model.counts[:, 0].sum() == 0 < model.counts[:, 1].sum()


@pytest.mark.parametrize(
    ("Model", "agent", "error", "message"),
    [
        (ParticleCompetitionModel, Edge, TypeError, "subclass of Particle"),
        (ParticleCompetitionModel, [], TypeError, "subclass of Particle"),
        (EdgeParticleModel, [EdgeParticle] * 3, ValueError, "needs 3 competitors or more, not 2"),
        (EdgeFlowModel, [Edge, type("Mine", (Edge,), {})], ValueError, "one kind of Edge"),
    ],
)
def test_agents_that_cannot_play_are_refused(Model, agent, error, message):
    with pytest.raises(error, match=message):
        Model(nx.path_graph(4), 2, agent=agent)


def test_a_regenerated_particle_of_a_subclass_has_no_past():
    class Mayfly(EdgeParticle):
        absorbed = False

        def survives(self, edge):
            self.absorbed = not super().survives(edge)
            return not self.absorbed

    model = EdgeParticleModel(nx.karate_club_graph(), 2, steps=4, agent=Mayfly, rng=0)
    model.run()
    assert (model.attempts > model.crossings).any()
    assert not any(particle.absorbed for particle in model.agents)


def test_mesas_space_holds_exactly_the_active_edge_particles():
    model = EdgeParticleModel(nx.les_miserables_graph(), 3, steps=4, rng=0)
    model.run()
    assert set(model.grid.agents) == set(model.agents)
    for cell, counts in zip(model.cells, model.counts, strict=True):
        kinds = [particle.kind for particle in cell.agents]
        assert [kinds.count(kind) for kind in range(3)] == counts.tolist()
