"""The tables that the models keep."""

from inspect import signature

import mesa
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from support import accuracy, karate

from nx_competition.models import (
    EdgeFlowModel,
    EdgeParticleModel,
    Particle,
    ParticleCompetitionModel,
)


def test_every_row_has_the_modularity_and_the_sizes_of_its_step(Model):
    G = nx.les_miserables_graph()
    G.add_node("an isolate")
    model = Model(G, 4, rng=0)
    expected = []
    for _ in range(300 if Model is ParticleCompetitionModel else 10):
        expected.append([nx.community.modularity(G, model.communities), *model.territory_sizes])
        model.step()
    table = model.datacollector.get_model_vars_dataframe()
    columns = ["modularity", "territory_0", "territory_1", "territory_2", "territory_3"]
    np.testing.assert_allclose(table[columns][:-1], expected, atol=1e-12)
    assert "accuracy" not in table


@pytest.mark.parametrize(
    "G",
    [
        nx.DiGraph([(0, 0), (0, 1), (1, 0), (1, 2), (2, 3), (3, 4), (4, 2)]),
        np.array([[1, 2, 0], [0, 1, 3]]),
    ],
    ids=["directed", "two-mode"],
)
def test_the_running_modularity_equals_a_recount_on_any_kind_of_graph(G):
    model = ParticleCompetitionModel(G, 2, steps=100, rng=0)
    labels = model.run().labels
    assert model.modularity == pytest.approx(model.graph.modularity(labels))


def test_modularity_follows_a_rule_that_gives_nodes_up():
    class Nomad(Particle):
        def claim(self):
            super().claim()
            if len(self.territory) > 5:
                self.territory.pop(0).owner = None

    G = nx.karate_club_graph()
    model = ParticleCompetitionModel(G, 2, steps=200, agent=Nomad, rng=0)
    communities = model.run().communities
    assert len(communities[0]) == 5
    assert model.modularity == pytest.approx(nx.community.modularity(G, communities))


@pytest.mark.parametrize("form", ["attribute", "mapping", "series", "array"])
def test_accuracy_is_reported_where_groups_are_known(Model, form):
    G, groups = karate()
    clubs = dict(G.nodes(data="club"))
    forms = {"attribute": "club", "mapping": clubs, "series": pd.Series(clubs)[::-1]}
    model = Model(G, 3, steps=60, truth=forms.get(form, groups), rng=0)
    labels = model.run().labels
    owned = labels >= 0
    expected = accuracy(groups[owned], labels[owned]) * owned.mean()
    assert model.datacollector.model_vars["accuracy"][-1] == pytest.approx(expected)


def test_accuracy_counts_only_the_nodes_whose_group_is_known():
    truth = {0: "left", 1: "left", 8: "left", 9: "right"}
    model = EdgeFlowModel(nx.barbell_graph(5, 0), 2, truth=truth, rng=0)
    model.run()
    assert model.report()["accuracy"] == 3 / 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"truth": "team"}, "no node attribute"),
        ({"truth": [0, 1]}, "each of 3 nodes"),
        ({"truth": [{0}, {1}, {2}]}, "each of 3 nodes"),
        ({"truth": {"x": 1}}, "no node of the graph"),
        ({"collect": True}, "'agents', 'model' or None"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        ParticleCompetitionModel(nx.path_graph(3), 2, **options)


def test_edge_agents_report_their_variables():
    G = nx.karate_club_graph()
    model = EdgeFlowModel(G, 2, steps=3, collect="agents", rng=0)
    result = model.run()
    last = model.datacollector.get_agent_vars_dataframe().loc[3]
    assert last["owner"].tolist() == [result.edge_owners[edge] for edge in last["edge"]]
    np.testing.assert_allclose(last["flow"], result.flow.sum(axis=1))

    model = EdgeParticleModel(G, 2, steps=3, collect="agents", rng=0)
    model.run()
    last = model.datacollector.get_agent_vars_dataframe().loc[3]
    counts = pd.crosstab(last["node"], last["competitor"]).reindex(G, fill_value=0)
    np.testing.assert_array_equal(counts, model.counts)


def test_a_model_that_collects_nothing_gives_the_same_result():
    G = nx.karate_club_graph()
    quiet = ParticleCompetitionModel(G, 2, steps=30, collect=None, rng=0)
    usual = ParticleCompetitionModel(G, 2, steps=30, rng=0)
    np.testing.assert_array_equal(quiet.run().average_domination, usual.run().average_domination)
    assert quiet.datacollector.model_vars == {}


def test_batch_run_gives_a_row_for_each_run_step_and_particle():
    class Mine(Particle):
        pass

    G = nx.karate_club_graph()
    fixed = {"G": [G], "particles": 2, "steps": 20, "truth": "club", "agent": [[Particle, Mine]]}
    parameters = fixed | {"preference": [0.2, 0.8]}
    options = {"data_collection_period": 1, "display_progress": False}
    # Mesa 3.3 takes seeds as any other parameter, and later versions as an option.
    (options if "rng" in signature(mesa.batch_run).parameters else parameters)["rng"] = [0, 1]
    table = pd.DataFrame(mesa.batch_run(ParticleCompetitionModel, parameters, **options))

    rows = table.query("Step == 19 and preference == 0.8 and rng == 1")
    model = ParticleCompetitionModel(G, 2, preference=0.8, steps=19, truth="club", rng=1)
    model.run()
    assert rows["rule"].tolist() == ["Particle", "Mine"]
    assert rows["energy"].tolist() == [particle.energy for particle in model.particles]
    assert rows["territory_size"].tolist() == list(model.territory_sizes)
    assert set(rows["accuracy"]) == {model.report()["accuracy"]}
    assert set(rows["modularity"]) == {model.modularity}
