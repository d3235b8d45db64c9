"""The page's picture, charts and explanations, as components for Mesa's own `SolaraViz`."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
import solara
from mesa.visualization.utils import update_counter

from ..models.edge_base import EdgeModel
from .charts import charts
from .explain import explain, nearest_subject, subject
from .frames import Frame
from .graphs import PlacedGraph, place
from .panel import Panel, from_fractions, rule_names

__all__ = ["Charts", "Picture", "Why"]

HERE = Path(__file__).parent
VUE_COMPONENTS = {"graph-picture": (HERE / "picture.vue").read_text(encoding="utf-8")}

_clicked: solara.Reactive[int | None] = solara.reactive(None)  # Solara keeps one for each tab.


@solara.component
def Picture(model: Any) -> None:
    """The graph, coloured by owner. A click chooses the particle or edge that `Why` explains."""
    placed = solara.use_memo(lambda: _placed(model), [model])
    update_counter.get()
    frame = Frame.of_model(placed, model)
    chosen = subject(frame, _clicked.value)
    marked = explain(placed, model, frame, chosen).nodes
    title = f"Step {frame.t:,}"
    panel = Panel(placed, frame, title, subject=chosen, marked=marked, rules=rule_names(model))

    def choose(point: list[float]) -> None:
        _clicked.set(nearest_subject(placed, frame, from_fractions(point)))

    Style()
    _Picture(components=VUE_COMPONENTS, picture=json.dumps(panel.for_browser()), event_pick=choose)


@solara.component
def Charts(model: Any) -> None:
    """Territories, R(t), modularity and accuracy, from the model's `datacollector`."""
    update_counter.get()
    columns = model.datacollector.model_vars
    if not columns:
        raise ValueError("Charts draws what the model collects. Leave out collect=None.")
    history = pd.DataFrame(columns).to_dict("index")
    _html(charts(history, isinstance(model, EdgeModel)))


@solara.component
def Why(model: Any) -> None:
    """The last step of one particle or edge, with all that is needed to redo the sum."""
    placed = solara.use_memo(lambda: _placed(model), [model])
    update_counter.get()
    frame = Frame.of_model(placed, model)
    explanation = explain(placed, model, frame, subject(frame, _clicked.value))
    _html(f'<div class="why"><h2>Why did that happen?</h2>{explanation.html}</div>')


@solara.component
def Style() -> None:
    solara.Style(solara.use_memo(lambda: (HERE / "parts.css").read_text(encoding="utf-8"), []))


@solara.component_vue("mesa_picture.vue")
def _Picture(components: dict[str, str], picture: str, event_pick: Callable) -> None:
    """The picture on its own, from JSON."""


def _html(markup: str) -> None:
    Style()
    solara.HTML(unsafe_innerHTML=markup, classes=["nxc"])


def _placed(model: Any) -> PlacedGraph:
    return place(model.graph, "The model's graph", model.truth)
