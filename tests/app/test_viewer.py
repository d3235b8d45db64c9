"""What the server answers to a tab's requests. No browser is needed."""

import csv
import io
import math
import re
from base64 import b64decode
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
from PIL import Image
from support import accuracy, karate

from nx_competition import simulate_edge_domination, simulate_particles
from nx_competition.app import method_view, run
from nx_competition.app.graphs import BUILT_IN, HEIGHT, WIDTH, built_in
from nx_competition.app.markup import letter
from nx_competition.app.offer import MODELS, Offer
from nx_competition.app.settings import PRINTED
from nx_competition.app.viewer import Viewer
from nx_competition.detection.stages import Stage, stages
from nx_competition.models import Particle

KARATE = built_in("karate").graph


@pytest.fixture(autouse=True)
def _no_time_limit(monkeypatch):
    monkeypatch.setattr(run, "LONGEST_FRAME", math.inf)


@pytest.fixture
def viewer():
    return Viewer(Offer())


def viewer_of(graph, agent=None, truth=None):
    return Viewer(Offer.of(graph, "mine", agent, truth))


def content(viewer, advance=False, **query):
    reply = viewer.answer(query, advance)
    assert "error" not in reply, reply["error"]
    assert reply["problems"] == []
    return reply["content"]


def owners(shown, picture=0):
    """Each node's letter, or None, as hovering shows it."""
    texts = [node["text"] for node in shown["pictures"][picture]["nodes"]]
    return [(re.search(" · in ([A-Z]+)", text) or [None, None])[1] for text in texts]


def letters(labels):
    return [letter(label) if label >= 0 else None for label in labels]


@pytest.mark.parametrize("graph", BUILT_IN)
@pytest.mark.parametrize("model", MODELS)
def test_every_model_is_drawn_on_every_graph(viewer, graph, model):
    before = content(viewer, graph=graph, model=model)
    after = content(viewer, graph=graph, model=model, step=1)
    assert after["pictures"][0]["source"] != before["pictures"][0]["source"]
    assert after["charts"].count("<svg") == 3 + after["has_truth"]
    assert f"A: {owners(after).count('A')}<" in after["pictures"][0]["legend"]


def test_a_frame_shows_the_simulation_and_its_scores(viewer):
    shown = content(viewer, step=400, seed=3)
    expected = simulate_particles(KARATE, 2, steps=400, seed=3)
    G, clubs = karate()
    assert owners(shown) == letters(expected.labels)
    assert re.findall("<b>(.*?)</b>", shown["charts"]) == [
        f"{expected.average_domination[-1]:.2f}",
        f"{nx.community.modularity(G, expected.communities, weight=None):.2f}",
        f"{accuracy(clubs, expected.labels):.0%}",
    ]
    members = re.findall("<dd>(.*?)</dd>", shown["pictures"][0]["members"])
    assert members == [", ".join(map(str, np.flatnonzero(expected.labels == k))) for k in (0, 1)]


def test_a_step_looks_the_same_however_it_is_reached(viewer):
    content(viewer, step=300)
    for step in 299, 295, 120, 121, 310:
        assert content(viewer, step=step) == content(Viewer(Offer()), step=step)


def test_a_distant_step_is_reached_over_several_requests(viewer, monkeypatch):
    monkeypatch.setattr(run, "LONGEST_FRAME", -1)
    replies = [viewer.answer({"step": 3}) for _ in range(3)]
    assert [reply["content"]["position"] for reply in replies] == [1, 2, 3]
    assert [reply["content"]["unfinished"] for reply in replies] == [True, True, False]
    assert replies[0]["query"]["step"] == "3"


@pytest.mark.parametrize(("pace", "step", "reached"), [(0, 19, 20), (0, 200, 220), (50, 7, 57)])
def test_play_goes_at_its_pace(viewer, pace, step, reached):
    assert viewer.answer({"pace": pace, "step": step}, advance=True)["query"]["step"] == str(
        reached
    )


def test_play_pauses_at_the_stop_rule_each_time_and_may_go_on(viewer):
    stop = simulate_edge_domination(KARATE, 2, seed=0).steps
    for _ in range(2):
        shown = content(viewer, advance=True, model="flows", pace=100)
        assert (shown["position"], shown["at_end"]) == (stop, True)
        shown = content(viewer, advance=True, model="flows", pace=100, step=stop)
        assert (shown["position"], shown["at_end"]) == (stop + 100, False)
        assert shown["stop"] == f"Stop rule met at step {stop}"
    assert "stop" not in content(viewer, model="flows", step=stop - 1)


def test_the_papers_settings_give_the_printed_runs(viewer):
    shown = content(viewer, advance=True, pace="inf", **PRINTED)
    printed = {"preference": 0.6, "energy_step": 0.07, "memory": math.inf, "tolerance": 0.05}
    expected = simulate_particles(KARATE, 2, **printed, start="random", seed=0)
    assert (shown["position"], owners(shown)) == (expected.steps, letters(expected.labels))
    assert "one more visit hardly counts" in shown["stop_reason"]

    shown = content(viewer, model="flows", step=9, **PRINTED)
    expected = simulate_edge_domination(KARATE, 2, competition=0.5, steps=9, start="random", seed=0)
    assert owners(shown) == letters(expected.labels)


def test_a_lone_particles_stop_at_step_one_is_explained(viewer):
    shown = content(viewer, advance=True, competitors=1, **PRINTED)
    assert shown["stop"] == "Stop rule met at step 1"
    assert "always 1. Yet 32 of 34 nodes had no owner" in shown["stop_reason"]


def test_the_last_outcome_is_kept_through_further_changes_and_a_reset(viewer):
    assert "previous" not in content(viewer, step=400)
    R = simulate_particles(KARATE, 2, steps=400, seed=0).average_domination[-1]
    content(viewer, memory=5)
    content(viewer, memory=5, competitors=3, step=2)
    shown = content(viewer, memory=5, competitors=3)
    expected = f"Last run (Particles K: 2; Memory: 20 visits a node), at step 400: R {R:.2f}"
    assert shown["previous"].startswith(expected)
    assert shown["charts"].count('class="previous"') == 3
    assert 'class="previous"' not in content(viewer, graph="moons")["charts"]


@pytest.mark.parametrize(
    ("name", "value"),
    [("graph", "yours"), ("preference", "7"), ("step", "-1"), ("seed", "9" * 5000), ("view", "")],
    ids=["graph", "preference", "step", "seed", "view"],
)
def test_a_bad_address_is_named_and_the_default_shown(viewer, name, value):
    reply = viewer.answer({name: value})
    assert reply["problems"][0].startswith(f"This page has no {name}={value}, so it shows")
    assert reply["content"] == content(viewer)


@pytest.mark.parametrize(
    "G",
    [
        nx.path_graph(2),
        nx.star_graph(30),
        nx.gnm_random_graph(300, 200, seed=0),
        nx.davis_southern_women_graph(),
        nx.DiGraph([(0, 0), (0, 1), (1, 2), (2, 0), (2, 3)]),
    ],
)
@pytest.mark.parametrize("model", MODELS)
def test_a_users_graph_fits_the_picture(G, model):
    shown = content(viewer_of(G), model=model, step=2)
    nodes = shown["pictures"][0]["nodes"]
    assert [node["text"].split(" · ")[0] for node in nodes] == list(map(str, G))
    places = {(node["x"], node["y"]) for node in nodes}
    assert len(places) == len(G)
    assert 0 < np.min(list(places)) < np.max(list(places)) < 1
    assert ("ignores direction" in shown["summary"]) == G.is_directed()


def test_a_click_chooses_the_nearest_edge(viewer):
    placed = built_in("karate")
    x, y = placed.xy[[0, 11]].mean(axis=0)
    reply = viewer.answer({"model": "flows", "step": 5}, point=[x / WIDTH, 1 - y / HEIGHT])
    assert placed.ends[int(reply["query"]["explain"])].tolist() == [0, 11]
    assert (reply["query"]["explain"], "0 \N{EN DASH} 11") in reply["content"]["subjects"]


def test_a_failing_rule_is_reported_and_its_half_made_step_dropped():
    class Faulty(Particle):
        def update_energy(self):
            if self.model.t == 20:
                raise KeyError("my mistake")
            super().update_energy()

    viewer = viewer_of(None, Faulty)
    before = content(viewer, step=20)
    for _ in range(2):
        assert "KeyError: 'my mistake'" in viewer.answer({"step": 21})["error"]
    assert content(viewer, step=20) == before


def test_the_method_view_shows_the_recorded_stages(viewer):
    for position, stage in enumerate(stages(KARATE, "particle_competition", 4)):
        shown = content(
            viewer, view="method", method="particle_competition", seed=4, stage=position
        )
        assert shown["summary"] == stage.note
        assert shown["stages"][position]["name"] == stage.name
        pairs = set(zip(owners(shown), stage.labels.tolist(), strict=True))
        assert len(pairs) == len(set(stage.labels)) == len(set(owners(shown)))


def test_the_method_view_takes_any_list_of_stages(monkeypatch):
    halves = np.arange(40) // 20
    recorded = [
        Stage("contest", np.arange(40, dtype=np.uint32), None, "Every node is alone."),
        Stage("merge", np.r_[-1, 70 - 30 * halves[1:]], None, "One node has no group."),
        Stage("settle", 1 - halves, np.linspace(0, 1, 40), "The labels are swapped."),
        Stage("merge", halves, None, "They are swapped back."),
    ]
    given = []
    monkeypatch.setattr(method_view, "stages", lambda graph, *_: given.append(graph) or recorded)
    viewer = viewer_of(nx.cycle_graph(40, nx.DiGraph))
    shown = [content(viewer, view="method", stage=position) for position in range(4)]
    assert [graph.is_directed() for graph in given] == [True]
    assert len(set(owners(shown[0]))) == 40
    assert owners(shown[1]) == [None, *owners(shown[3])[1:]]
    assert owners(shown[2]) == owners(shown[3]) == letters(halves)
    assert [one["at_end"] for one in shown] == [False, False, False, True]
    assert content(viewer, view="method", stage=9) == shown[3]
    assert content(viewer, advance=True, view="method", stage=3) == shown[0]


def download(viewer, kind, **query):
    return b64decode(viewer.answer(query, download=kind)["file"]["content"])


def test_the_table_lists_every_node_and_holds_no_formula():
    names = ["=1+1", "@x", "東京", "a,b", "plain"]
    viewer = viewer_of(nx.path_graph(names))
    text = download(viewer, "csv", step=1).decode("utf-8-sig")
    head, *rows = csv.reader(io.StringIO(text))
    assert head == ["node", "community"]
    assert [node for node, _ in rows] == ["'=1+1", "'@x", *names[2:]]
    assert [group or None for _, group in rows] == owners(content(viewer, step=1))


def test_the_picture_has_its_names_and_legend_as_typed():
    names = ["$x^$", "<b>", "plain", "a & b"]
    viewer = viewer_of(nx.path_graph(names), truth=["$l$", "$l$", "r", "r"])
    query = {"model": "flows", "step": 3, "truth": "shown"}
    picture = ElementTree.fromstring(download(viewer, "svg", **query))
    texts = {element.text for element in picture.iterfind(".//{*}text")}
    size = owners(content(viewer, **query)).count("A")
    assert {*names, f"A: {size}", "true: $l$", "Flows compete for edges, step 3"} <= texts
    assert Image.open(io.BytesIO(download(viewer, "png", **query))).width == 1800


def test_the_animation_runs_from_the_start_to_the_step_on_show(viewer, monkeypatch):
    monkeypatch.setattr("nx_competition.app.downloads.MOST_FRAMES", 4)
    long, short = (Image.open(io.BytesIO(download(viewer, "gif", step=step))) for step in (124, 3))
    assert long.n_frames == short.n_frames == 4
    assert np.array_equal(long.convert("RGB"), short.convert("RGB"))
    assert "play the run first" in viewer.answer({}, download="gif")["problems"][0]
