"""The page's parts that need no browser."""

import math
import re
import socket
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

from nx_competition import simulate_edge_domination, simulate_particles
from nx_competition.app import scenes, serve, server, stage
from nx_competition.app.charts import charts, legend
from nx_competition.app.choices import FLOWS, MODELS, Setup
from nx_competition.app.explain import explain_edge, explain_particle
from nx_competition.app.frames import Walker, final_labels
from nx_competition.app.picture import BADGE, badge_places, render
from nx_competition.app.stage import Stage


@pytest.fixture(autouse=True)
def _no_graph_on_offer(monkeypatch):
    monkeypatch.setattr(scenes, "_offered", {})


def played(setup, frames, pace=1):
    run = Stage(setup, lambda: pace)
    for _ in range(frames):
        run.step()
    return run


def rows(html):
    """The text of a table's cells."""
    cells = [re.findall("<td>(.*?)</td>", row) for row in html.split("<tr")[2:]]
    return [[re.sub("<.*?>", "", cell) for cell in row] for row in cells]


@pytest.mark.parametrize("graph", scenes.names())
@pytest.mark.parametrize("model", MODELS)
def test_every_model_is_drawn_on_every_graph(graph, model):
    run = played(Setup(graph, model), 0)
    before = render(run.scene, run.shown()[0], 0, dpi=30)
    run.step()
    frame, history = run.shown()
    assert render(run.scene, frame, 0, dpi=30) != before
    assert charts(history).count("<svg") == 3 + (run.scene.truth is not None)
    assert f"<b>A</b> {np.sum(frame.labels == 0)}<" in legend(frame)


def test_frames_show_the_simulation_and_its_measures():
    run = played(Setup(), 3, pace=50)
    frame, history = run.shown()
    expected = simulate_particles(run.scene.graph, 2, steps=150, seed=0)
    assert [measures.t for measures in history] == [0, 50, 100, 150]
    np.testing.assert_array_equal(frame.labels, expected.labels)
    assert frame.measures.domination == pytest.approx(expected.average_domination[-1])
    Q = nx.community.modularity(nx.karate_club_graph(), expected.communities, weight=None)
    assert frame.measures.modularity == pytest.approx(Q)
    right = max(np.mean(frame.labels == truth) for truth in (run.scene.truth, 1 - run.scene.truth))
    assert frame.measures.agreement == pytest.approx(right)


def test_the_printed_switch_gives_the_printed_runs():
    printed = Setup().with_printed(True)
    run = played(printed, 1, pace=math.inf)
    settings = {"preference": 0.6, "energy_step": 0.07, "memory": math.inf, "tolerance": 0.05}
    expected = simulate_particles(run.scene.graph, 2, **settings, start="random", seed=0)
    np.testing.assert_allclose(run.model.domination, expected.domination)
    assert replace(printed, model=FLOWS).build().competition == 0.5
    assert printed.with_printed(False) == Setup()


def test_back_shows_earlier_frames_and_step_replays_them(monkeypatch):
    monkeypatch.setattr(stage, "MOST_FRAMES", 3)
    run = played(Setup(), 5)
    newest = run.shown()[0]
    for _ in range(4):
        run.back()
    assert [measures.t for measures in run.shown()[1]] == [0, 1, 2, 3]
    assert not run.can_go_back
    run.step()
    run.step()
    assert run.shown()[0] is newest
    run.step()
    assert run.shown()[0].measures.t == 6


def test_play_pauses_at_the_stop_rule_and_may_go_on_until_retired():
    run = played(Setup(model=FLOWS), 1, pace=1000)
    assert run.stopped_at == simulate_edge_domination(run.scene.graph, 2, seed=0).steps
    assert not run.running
    run.step()
    assert run.running
    reached = run.model.t
    run.retire()
    run.step()
    assert (run.running, run.model.t) == (False, reached)


def test_a_particles_explanation_has_the_chances_it_had():
    scenes.offer(nx.Graph([("<i>", "a", {"weight": 3}), ("<i>", "b&", {"weight": 1})]), "tiny")
    run = played(Setup("tiny", count=1), 0)
    run.model.particles[0].cell = run.model.grid["<i>"]
    run.step()
    html = explain_particle(run.scene, run.shown()[0], 0, 0.6)
    assert rows(html) == [["a", "1.00", *["75%"] * 3], ["b&amp;", "1.00", *["25%"] * 3]]
    assert "<i>" not in html


def test_every_move_of_a_long_run_is_explained():
    run, kinds = played(Setup(count=5), 0), set()
    for _ in range(60):
        run.step()
        frame = run.shown()[0]
        for k, walker in enumerate(frame.walkers):
            html = explain_particle(run.scene, frame, k, 0.6)
            kinds.add(walker.move.kind)
            assert f">{walker.node}</b>" in html
            assert f"{walker.energy:.2f}" in html
            if walker.move.kind != "reanimation":
                total = sum(int(row[-1].rstrip("%")) for row in rows(html))
                assert total == pytest.approx(100, abs=3)
    assert kinds == {"random", "preferential", "reanimation"}


def test_an_edges_explanation_adds_up():
    run = played(Setup(model=FLOWS, competition=0.5), 6)
    frame = run.shown()[0]
    edge = frame.traffic.flow.min(axis=1).argmax()
    table = rows(explain_edge(run.scene, frame, edge, 0.5))
    assert table[0][0] == "AB"[frame.edge_labels[edge]]
    for _, *cells in table:
        offered, rivals, survival, crossed = (float(cell.rstrip("%")) for cell in cells)
        assert survival == pytest.approx(100 - 0.5 * rivals, abs=1)
        assert crossed == pytest.approx(offered * survival / 100, rel=0.02)


@pytest.mark.parametrize("frames", [0, 25])
def test_final_communities_keep_the_colours_of_their_territories(frames):
    run = played(Setup(scenes.MOONS, FLOWS), frames)
    territories = run.shown()[0].labels
    final = final_labels(run.scene, territories)
    assert len(set(final)) == 2
    assert final.min() >= 0
    if frames:
        for label in set(final):
            assert np.bincount(territories[final == label]).argmax() == label


@pytest.mark.parametrize("count", [2, 5, 12])
def test_particles_on_one_node_do_not_hide_each_other(count):
    run = played(Setup(), 0)
    frame = replace(run.shown()[0], walkers=(Walker(2, 1.0, False, None),) * count)
    places = badge_places(run.scene, frame)
    gaps = np.linalg.norm(places[:, None] - places, axis=2)[np.triu_indices(count, 1)]
    assert gaps.min() >= 2 * BADGE


@pytest.mark.parametrize(
    "G", [nx.path_graph(2), nx.star_graph(30), nx.gnm_random_graph(300, 200, seed=0)]
)
@pytest.mark.parametrize("model", MODELS)
def test_a_users_graph_fits_the_picture(G, model):
    scenes.offer(G, scenes.KARATE)
    assert len(set(scenes.names())) == 5
    run = played(Setup(scenes.names()[0], model), 2)
    assert list(run.scene.graph.nodes) == list(G)
    assert ((run.scene.xy > 0) & (run.scene.xy < (scenes.WIDTH, scenes.HEIGHT))).all()
    assert len(np.unique(run.scene.xy, axis=0)) == len(G)


@pytest.mark.parametrize(
    ("G", "message"),
    [(nx.path_graph(5001), "at most 5,000.*detect"), (nx.empty_graph(3), "no edges")],
)
def test_a_graph_that_cannot_be_drawn_is_refused(G, message):
    with pytest.raises(ValueError, match=message):
        scenes.offer(G, "g.csv")


def test_a_taken_port_is_refused(monkeypatch):
    monkeypatch.setattr(server, "find_spec", lambda name: True)
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(ValueError, match="--port"):
        serve(port=taken.getsockname()[1])


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(server, "find_spec", lambda name: None)
    with pytest.raises(ImportError, match=r"\.\[viz\]"):
        serve()
