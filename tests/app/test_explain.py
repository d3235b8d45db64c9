"""A student can redo the sums of "Why did that happen?" from what the page shows."""

import html
import re
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

from nx_competition.app.explain import explain
from nx_competition.app.frames import Frame, ParticleState
from nx_competition.app.graphs import built_in, place
from nx_competition.app.names import place_names
from nx_competition.app.picture import BADGE, badge_places
from nx_competition.models import (
    Edge,
    EdgeFlowModel,
    EdgeParticleModel,
    Particle,
    ParticleCompetitionModel,
)

NOVEL = built_in("miserables")
G = nx.les_miserables_graph()


def explained(placed, model, subject, steps=1):
    for _ in range(steps):
        model.step()
    return explain(placed, model, Frame.of_model(placed, model), subject)


def text(markup):
    return html.unescape(re.sub("<.*?>", "", markup))


def rows(explanation):
    lines = explanation.html.split("<tr")[2:]
    return [[text(cell) for cell in re.findall("<td>(.*?)</td>", line)] for line in lines]


def value(cell):
    number = float(cell.strip("<%").replace(",", ""))
    return number / 100 if cell.endswith("%") else number


def test_every_move_of_a_long_run_can_be_worked_out_from_its_table():
    model = ParticleCompetitionModel(NOVEL.graph, 8, preference=0.7, rng=0)
    seen = set()
    for _ in range(150):
        levels = model.domination[:, 2]
        explanation = explained(NOVEL, model, 2)
        particle = model.particles[2]
        move = particle.last_move
        seen.add(move.kind)
        assert explanation.nodes[:2] == [particle.cell.index, move.origin.index]
        assert f"{particle.energy:.2f}" in explanation.html
        if move.kind == "reanimation":
            assert f"It owned {move.territory_size} node" in explanation.html
            continue
        *neighbors, (_, all_weight, _, _, all_products, *_) = rows(explanation)
        assert value(all_weight) == G.degree(move.origin.coordinate, "weight")
        for name, weight, visits, *cells in neighbors:
            level, product, random, preferential, overall = map(value, cells)
            if name.endswith("others"):
                seen.add("others")
            else:
                own, total = map(value, visits.split("/"))
                assert NOVEL.graph.index[name] in explanation.nodes
                assert value(weight) == G[move.origin.coordinate][name]["weight"]
                assert level == pytest.approx(own / total, rel=0.015)
                assert level == pytest.approx(levels[NOVEL.graph.index[name]], rel=0.005)
            assert product == pytest.approx(value(weight) * level, rel=0.01)
            assert random == pytest.approx(value(weight) / value(all_weight), abs=0.01)
            assert preferential == pytest.approx(product / value(all_products), abs=0.015)
            assert overall == pytest.approx(0.3 * random + 0.7 * preferential, abs=0.015)
    assert seen == {"random", "preferential", "reanimation", "others"}


@pytest.mark.parametrize(("memory", "fades"), [(float("inf"), False), (4, True)])
def test_fading_is_named_as_a_departure_with_its_rate(memory, fades):
    placed = place(nx.Graph([("<i>", "a&"), ("<i>", "b")]), "tiny")
    model = ParticleCompetitionModel(placed.graph, 1, memory=memory, start=["a&"], rng=0)
    explanation = explained(placed, model, 0, steps=2)
    # Nobody has been to b, so it has only the visit that it started with, faded for one step.
    visits = {row[0]: row[2].split("/")[0].strip() for row in rows(explanation)}
    assert visits["b"] == ("0.923" if fades else "1")
    assert ("eq. 7, visits fade: every count loses 7.69%" in text(explanation.html)) == fades
    assert "<i>" not in explanation.html


def test_an_edges_flows_can_be_worked_out_for_every_class():
    model = EdgeFlowModel(NOVEL.graph, 7, competition=0.5, rng=0)
    edge = NOVEL.ends.tolist().index([NOVEL.graph.index[name] for name in ("Valjean", "Cosette")])
    explanation = explained(NOVEL, model, edge, steps=6)
    assert "31/158 of what was on Valjean plus 31/68 of what was on Cosette" in text(
        explanation.html
    )
    assert [row[0] for row in rows(explanation)] == list("ABCDEFG")
    table = np.array([list(map(value, row[1:])) for row in rows(explanation)])
    on_u, on_v, offered, last, rivals, survival, flow = table.T
    np.testing.assert_allclose(offered, 31 / 158 * on_u + 31 / 68 * on_v, rtol=0.01)
    np.testing.assert_allclose(rivals, 1 - last / last.sum(), atol=0.01)
    np.testing.assert_allclose(survival, 1 - 0.5 * rivals, atol=0.01)
    np.testing.assert_allclose(flow, offered * survival, rtol=0.02)
    np.testing.assert_allclose(flow, 1000 * model.flow[edge], rtol=0.005)


def test_the_departure_from_eq_5_is_named_just_while_some_class_has_no_flow():
    placed = place(nx.path_graph(4), "path")
    model = EdgeFlowModel(placed.graph, 2, start=[0, 3])
    texts = [text(explained(placed, model, 0).html) for _ in range(4)]
    assert ["no last flow" in one for one in texts] == [True, False, False, False]
    assert ["Unlike the printed eq. 5" in one for one in texts] == [False, True, True, False]


def test_edge_particles_are_counted_one_by_one():
    placed = place(nx.path_graph(3), "path")
    model = EdgeParticleModel(placed.graph, 2, class_size=50, start=[0, 2], rng=0)
    first, second = rows(explained(placed, model, 0))
    assert first == ["A", "50", "0", "50", "0", "50%", "67%", str(model.crossings[0, 0])]
    assert second[1:4] == ["0", "0", "0"]


def test_a_users_rule_is_not_put_down_to_the_equations():
    class Teleporter(Particle):
        def step(self):
            self.cell = self.model.grid["Napoleon"]

        def update_energy(self):
            self.energy = 0.25

    class Even(Edge):
        def survival_chances(self):
            return np.array([0.4, 0.4])

    model = ParticleCompetitionModel(NOVEL.graph, 1, agent=Teleporter, start=["Marius"])
    story = text(explained(NOVEL, model, 0).html)
    assert "from Marius to Napoleon by a rule of its own" in story
    assert "A owns that node, and A's energy fell from 1.00 to 0.25" in story
    assert "Teleporter has its own step, update_energy" in story

    explanation = explained(NOVEL, EdgeFlowModel(NOVEL.graph, 2, agent=Even, rng=0), 0, steps=9)
    assert [row[6] for row in rows(explanation)] == ["40%", "40%"]
    assert "Even has its own survival_chances" in text(explanation.html)


def test_a_node_that_is_explained_is_named_even_where_others_are_not():
    names = place_names(built_in("moons"), [17], np.zeros((0, 2)))
    assert [name.text for name in names] == ["17"]


@pytest.mark.parametrize("count", [2, 5, 12])
def test_particles_on_one_node_do_not_hide_each_other(count):
    karate = built_in("karate")
    empty = Frame.of_partition(karate, np.full(34, -1))
    crowded = replace(empty, particles=(ParticleState(2, 1.0, False, None),) * count)
    places = badge_places(karate, crowded)
    gaps = np.linalg.norm(places[:, None] - places, axis=2)[np.triu_indices(count, 1)]
    assert gaps.min() >= 2 * BADGE
