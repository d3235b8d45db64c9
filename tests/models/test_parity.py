"""The agents and the kernels are twins."""

import math

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nx_competition import simulate_edge_domination, simulate_particles
from nx_competition.models import EdgeFlowModel, EdgeParticleModel, ParticleCompetitionModel


@st.composite
def graphs(draw):
    """Small graphs with mixed node names, isolates, and perhaps weights."""
    names = ["a", 1, (2, 3), "$", 4.5, frozenset({0}), 0, "b", 8, 9]
    G = nx.empty_graph(names[: draw(st.integers(0, len(names)))])
    if G:
        node, weight = st.sampled_from(list(G)), st.sampled_from([1, 1, 0.3, 7])
        G.add_weighted_edges_from(draw(st.lists(st.tuples(node, node, weight), max_size=25)))
    return G


def assert_same_particles(model, run):
    assert model.t == run.steps
    np.testing.assert_array_equal(model.labels, run.labels)
    np.testing.assert_allclose(model.domination, run.domination, atol=1e-12)
    np.testing.assert_allclose(model.result().average_domination, run.average_domination)


@given(
    graphs(),
    st.integers(1, 5),
    st.fixed_dictionaries(
        {
            "preference": st.sampled_from([0, 0.6, 1]),
            "energy_step": st.sampled_from([0, 0.07, 0.2, 0.5]),
            "memory": st.sampled_from([0.2, 20, math.inf]),
            "start": st.sampled_from([None, "random"]),
            "weight": st.sampled_from(["weight", None]),
        }
    ),
    st.integers(0, 99),
)
def test_particle_agents_make_the_kernels_moves(G, particles, settings, seed):
    model = ParticleCompetitionModel(G, particles, **settings, rng=seed)
    for _ in range(150):
        model.step()
    assert_same_particles(model, simulate_particles(G, particles, **settings, steps=150, seed=seed))


@pytest.mark.parametrize(
    "stop", [{}, {"steps": 0}, {"steps": 40}, {"tolerance": 0.05, "memory": math.inf}]
)
def test_particle_agents_stop_when_the_kernel_does(stop):
    G = nx.karate_club_graph()
    model = ParticleCompetitionModel(G, 2, **stop, rng=np.random.default_rng(3))
    model.run()
    assert_same_particles(model, simulate_particles(G, 2, **stop, seed=3))


@given(graphs(), st.integers(1, 6), st.sampled_from([None, 0, 0.5, 0.95]), st.integers(0, 99))
def test_edge_agents_carry_the_kernels_flows(G, classes, competition, seed):
    model = EdgeFlowModel(G, classes, competition=competition, rng=seed)
    for _ in range(10):
        model.step()
    run = simulate_edge_domination(G, classes, competition=competition, steps=10, seed=seed)
    np.testing.assert_allclose(model.population, run.population, atol=1e-12)
    np.testing.assert_allclose(model.flow, run.flow, atol=1e-12)
    np.testing.assert_array_equal(model.labels, run.labels)


@pytest.mark.parametrize("seed", range(3))
def test_edge_agents_stop_when_the_kernel_does(seed):
    G = nx.les_miserables_graph()
    ended = EdgeFlowModel(G, 5, order=2, rng=seed).run()
    run = simulate_edge_domination(G, 5, order=2, seed=seed)
    assert (ended.steps, ended.communities) == (run.steps, run.communities)
    np.testing.assert_array_equal(ended.membership, run.membership)


def test_edge_particles_approach_the_flows_as_they_grow_in_number():
    G = nx.karate_club_graph()
    settings = {"competition": 0.5, "steps": 5, "start": [0, 33]}
    limit = simulate_edge_domination(G, 2, **settings)
    errors = []
    for size in (100, 1000, 10_000):
        run = EdgeParticleModel(G, 2, **settings, class_size=size, rng=0).run()
        gaps = run.population - limit.population, run.flow - limit.flow
        errors.append([np.abs(gap).sum(axis=0).mean() for gap in gaps])
    few, more, many = np.array(errors)
    assert (more < few / 2).all()  # sampling error falls as the square root: about 3.2 each time
    assert (many < more / 2).all()
    assert (many < 0.08).all()
