"""The main area of the page: the run as it goes, or its territories beside the final answer."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import solara
import solara.lab
from mesa.visualization.utils import update_counter

from ..dynamics.results import as_partition
from .charts import charts, legend
from .choices import EDGE_PARTICLES, FLOWS, PARTICLES
from .explain import explain_edge, explain_particle
from .frames import Frame, best_matching, final_labels, inner_edges, letter
from .picture import BADGE, badge_places, data_url, render
from .scenes import HEIGHT, WIDTH, Scene
from .stage import Stage

WATCH, FINAL = "Watch", "Final communities"
MOST_NAMED, MOST_NAMES, LONGEST_NAME = 300, 24, 18  # nodes, names shown, characters
RULES = {
    PARTICLES: "A node belongs to its most frequent visitor. Visiting rivals costs energy.",
    FLOWS: "Each class spreads like a random walk, and is absorbed on edges that its rivals hold.",
    EDGE_PARTICLES: "Particles roam, are absorbed on rivals' edges, and are reborn at home.",
}


@solara.component_vue("picture.vue")
def _Image(source: str, description: str, labels: list, event_pick: Callable) -> None:
    """An image that reports clicks, under names that the browser sets, so that they stay text."""


class _Label(NamedTuple):
    text: str
    x: float
    y: float
    half_width: float

    def is_near(self, x: float, y: float, across: float, up: float) -> bool:
        return abs(self.x - x) < self.half_width + across and abs(self.y - y) < up


def _node_labels(scene: Scene) -> list[_Label]:
    """Put short names on their nodes; failing that, name the hubs where there is room."""
    if not scene.named or len(scene.graph) > MOST_NAMED:
        return []
    names = [str(node) for node in scene.graph.nodes]
    inside = scene.radius > 0.12 and max(map(len, names)) <= 2
    labels: list[_Label] = []
    hubs = np.argsort(-np.diff(scene.graph.indptr), kind="stable")
    for i in (hubs if inside else hubs[:MOST_NAMES]).tolist():
        text = names[i] if len(names[i]) <= LONGEST_NAME else names[i][: LONGEST_NAME - 1] + "…"
        (x, y), half = scene.xy[i], 0.05 * len(text) + 0.05
        if not inside:
            x, y = np.clip(x, half, WIDTH - half), y - scene.radius - 0.09
            if any(label.is_near(x, y, half, 0.3) for label in labels):
                continue
        labels.append(_Label(text, float(x), float(y), half))
    return labels


@solara.component
def Picture(
    scene: Scene, frame: Frame, chosen: int | None = None, on_pick: Callable | None = None
) -> None:
    labels = solara.use_memo(lambda: _node_labels(scene), [scene])
    image = solara.use_memo(lambda: data_url(render(scene, frame, chosen)), [frame, chosen])
    badges = badge_places(scene, frame)
    _Image(
        source=image,
        description=f"The graph at step {frame.measures.t}, coloured by owner",
        labels=[
            {"text": label.text, "x": 100 * label.x / WIDTH, "y": 100 - 100 * label.y / HEIGHT}
            for label in labels
            if not any(label.is_near(x, y, BADGE / 2, BADGE) for x, y in badges)
        ],
        event_pick=lambda point: on_pick and on_pick(np.multiply(point, (WIDTH, HEIGHT))),
    )


def _html(markup: str, kind: str) -> None:
    solara.HTML(unsafe_innerHTML=markup, classes=[kind])


@solara.component
def Main(stage: Stage) -> None:
    update_counter.get()
    frame, history = stage.shown()
    tab = solara.use_reactive(WATCH)
    with solara.Div(classes=["main"]):
        with solara.Div(classes=["top"]):
            solara.Text(f"Step {frame.measures.t:,}", classes=["clock"])
            if stage.stopped_at is not None and frame.measures.t >= stage.stopped_at:
                stop = f"Stop rule met at step {stage.stopped_at:,}"
                solara.Text(stop, classes=["stopped"])
            solara.Div(classes=["spacer"])
            solara.ToggleButtonsSingle(tab, [WATCH, FINAL], dense=True)
        if tab.value == WATCH:
            Watch(stage, frame, charts(history))
        else:
            Final(stage.scene, frame)


@solara.component
def Watch(stage: Stage, frame: Frame, chart_markup: str) -> None:
    scene, on_edges = stage.scene, frame.traffic is not None
    choice = solara.use_memo(lambda: solara.reactive(0), [scene, on_edges, len(frame.walkers)])

    def pick(point: np.ndarray) -> None:
        if on_edges:
            choice.set(scene.nearest_edge(point))
        else:
            choice.set(int(np.linalg.norm(badge_places(scene, frame) - point, axis=1).argmin()))

    with solara.Div(classes=["watch"]):
        with solara.Div():
            solara.Text(RULES[stage.setup.model], classes=["rule-line"])
            Picture(scene, frame, choice.value, pick)
            _html(legend(frame), "legends")
        with solara.Div():
            _html(chart_markup, "charts")
            with solara.Div(classes=["why-head"]):
                solara.Text("Why did that happen?")
                if on_edges:
                    solara.Text("Click any edge", classes=["note"])
                    why = explain_edge(scene, frame, choice.value, stage.model.competition)
                else:
                    letters = [letter(k) for k in range(len(frame.walkers))]
                    solara.ToggleButtonsSingle(
                        letters[choice.value],
                        letters,
                        on_value=lambda chosen: choice.set(letters.index(chosen)),
                        dense=True,
                    )
                    why = explain_particle(scene, frame, choice.value, stage.setup.preference)
            _html(why, "why")


@solara.component
def Final(scene: Scene, frame: Frame) -> None:
    task = solara.lab.use_task(
        lambda: (frame, scene, final_labels(scene, frame.labels)), dependencies=[frame]
    )
    if task.latest is None or task.latest[1] is not scene:
        solara.Text("Merging and settling. The very first time, this compiles for a while.")
        solara.ProgressLinear()
        return
    frame, _, final = task.latest
    with solara.Div(classes=["final"]):
        _Partition(scene, frame, frame.labels, "Raw territories")
        _Partition(scene, frame, final, "After merging and settling")
    goal = "finds their number itself, and keeps only clear divisions, so modularity may fall"
    goal = goal if scene.truth is None else "is told their true number"
    solara.Text(
        "To make communities, the library merges territories that belong together and lets their "
        f"borders settle. Here it {goal}. Its default contest is a variant of the one you are "
        "watching: it starts with very many competitors, and each node remembers only its few "
        "strongest, so that it scales to millions of edges.",
        classes=["rule-line"],
    )


@solara.component
def _Partition(scene: Scene, frame: Frame, labels: np.ndarray, title: str) -> None:
    flat = solara.use_memo(
        lambda: Frame(labels, np.ones(len(labels)), inner_edges(scene, labels), frame.measures),
        [frame, id(labels)],
    )
    groups = len(np.unique(labels[labels >= 0]))
    facts = [f"{groups} group{'s' * (groups != 1)}"]
    facts.append(f"modularity {scene.graph.modularity(as_partition(labels)):z.2f}")
    if scene.truth is not None:
        facts.append(f"{best_matching(labels, scene.truth)[2]:.0%} in their true group")
    with solara.Div():
        _html(f"<h2>{title}</h2><p>{' &middot; '.join(facts)}</p>", "caption")
        Picture(scene, flat)
