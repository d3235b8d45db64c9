"""The page: Mesa's SolaraViz plays a `Stage`, which the sidebar sets up. Each tab has its own."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import solara
from mesa.visualization import SolaraViz
from mesa.visualization.utils import force_update, update_counter

from . import scenes
from .choices import EDGE_PARTICLES, MODELS, PARTICLES, PRINTED_TOLERANCE, Setup
from .stage import SPEEDING_UP, Stage
from .views import Main

TITLE = "Watch communities form"
PACES = [SPEEDING_UP, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, math.inf]
MEMORIES = [1, 2, 5, 10, 20, 50, 100, math.inf]
CLASS_SIZES = [20, 50, 100, 200, 300, 500, 1000, 2000, 5000]
HUNDREDTHS = [n / 100 for n in range(101)]
_STYLE = Path(__file__).with_name("page.css").read_text(encoding="utf-8")


@solara.component
def Page() -> None:
    setup = solara.use_reactive(Setup(scenes.names()[0]))
    pace: solara.Reactive[float] = solara.use_reactive(SPEEDING_UP)
    # What SolaraViz passes to a new Stage when Reset is pressed.
    recipe: dict[str, Any] = solara.use_memo(
        lambda: {"setup": setup.value, "pace": pace.peek}, [setup.value]
    )
    stage = solara.use_memo(lambda: solara.reactive(Stage(**recipe)), [setup.value])
    playing = stage.value
    solara.use_effect(lambda: playing.retire, [playing])

    solara.Title(TITLE)
    solara.Style(_STYLE)
    _Player(stage, recipe)
    with solara.Sidebar(), solara.Div(classes=["panel"]):
        _Back(playing)
        _slider(
            "Steps per frame",
            pace.value,
            PACES,
            pace.set,
            {SPEEDING_UP: "speeding up", math.inf: "most"},
        )
        _Controls(setup, playing)
    Main(playing)


@solara.component
def _Player(stage: solara.Reactive[Stage], recipe: dict[str, Any]) -> None:
    """Mount SolaraViz afresh for each set-up, and after a stop, which disables its buttons."""
    update_counter.get()
    wanted = recipe["setup"], stage.value.pauses
    mounted, mount = solara.use_state(wanted)
    solara.use_effect(lambda: mount(wanted), [wanted])
    if mounted == wanted:
        SolaraViz(stage, model_params=recipe, name=TITLE, play_interval=80)


@solara.component
def _Back(stage: Stage) -> None:
    update_counter.get()

    def back() -> None:
        stage.back()
        force_update()

    solara.Button("Back", back, disabled=not stage.can_go_back, color="primary", classes=["back"])


def _slider(
    label: str,
    value: float,
    choices: Sequence[float],
    on_value: Callable[[Any], None],
    words: dict[float, str],
) -> None:
    """A slider over `choices`, under its name and value. `words` stand for special values."""
    nearest = min(range(len(choices)), key=lambda i: abs(min(choices[i], 1e9) - min(value, 1e9)))
    with solara.Div(classes=["setting"]).key(label):
        solara.Text(label)
        solara.Text(words.get(value, f"{round(value, 2):,g}"), classes=["value"])
        solara.v.Slider(
            v_model=nearest,
            on_v_model=lambda i: on_value(choices[i]) if i != nearest else None,
            max=len(choices) - 1,
            dense=True,
            hide_details=True,
            attributes={"aria-label": label},
        )


@solara.component
def _Controls(state: solara.Reactive[Setup], stage: Stage) -> None:
    """Every change starts a new run."""
    setup, model = stage.setup, stage.model

    def change(**changes: Any) -> None:
        state.set(replace(state.value, **changes))

    def slider(label: str, name: str, value: float, choices: Sequence[float]) -> None:
        _slider(label, value, choices, lambda new: change(**{name: new}), {math.inf: "for ever"})

    solara.Select("Model", MODELS, setup.model, lambda name: change(model=name), dense=True)
    solara.Select(
        "Graph",
        scenes.names(),
        setup.graph,
        lambda name: change(graph=name, count=None, class_size=None),
        dense=True,
    )
    if setup.graph == scenes.PLANTED:
        slider("Edges between groups (mixing)", "mixing", setup.mixing, HUNDREDTHS[:61:5])
    on_nodes, counts = setup.model == PARTICLES, range(1, scenes.MOST_COMPETITORS + 1)
    slider("Particles, K" if on_nodes else "Classes, K", "count", setup.competitors, counts)
    if on_nodes:
        slider("Preference for home, λ", "preference", setup.preference, HUNDREDTHS[::5])
        slider("Energy step, Δ", "energy_step", setup.energy_step, HUNDREDTHS)
        slider("Memory, in visits per node", "memory", setup.memory, MEMORIES)
    else:
        slider("Competition, λ", "competition", model.competition, HUNDREDTHS)
        slider("Neighbourhood order, o", "order", setup.order, range(1, 5))
    if setup.model == EDGE_PARTICLES:
        slider("Particles per class", "class_size", model.class_size, CLASS_SIZES)

    solara.Switch(
        label="Settings as in the paper",
        value=setup.printed,
        on_value=lambda printed: state.set(state.value.with_printed(printed)),
    )
    if not setup.printed:
        note = "Ours: starts far apart, and a stop when owners are stable."
    elif on_nodes:
        note = f"Random starts, and a stop at the first change below ε = {PRINTED_TOLERANCE}."
    else:
        note = "Random starts. The paper gives no stop rule, so ours applies."
    solara.Text(note, classes=["note"])
    solara.Button(
        f"New random start (seed {setup.seed})", lambda: change(seed=setup.seed + 1), outlined=True
    )
