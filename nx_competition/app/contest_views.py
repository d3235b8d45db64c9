"""The two views of a contest: as it goes, and beside the communities made from it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from .charts import charts
from .downloads import frames_up_to
from .explain import explain, nearest_subject, subject, subject_options
from .final import finish
from .form import Form
from .frames import Frame
from .graphs import MOST_EDGES
from .offer import MODELS
from .outcome import Outcome, describe_previous
from .panel import Panel, from_fractions, rule_names
from .run import MOST_STEPS, Run
from .settings import Setup
from .view import View, scores

SPEEDING_UP = 0  # Play makes single steps at first, and then a tenth of those made so far.
PACES = [SPEEDING_UP, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, math.inf]
INTERVALS = [0, 50, 100, 200, 500, 1000, 2000]  # milliseconds


def read_pace(form: Form) -> tuple[float, int]:
    """Return the steps in a frame of Play, and the milliseconds between two frames."""
    words = {SPEEDING_UP: "speeding up", math.inf: "most"}
    pace = form.slider("pace", "Steps per frame", PACES, SPEEDING_UP, words)
    interval = form.slider("interval", "Play interval (ms)", INTERVALS, 100)
    return pace, interval


class Contest:
    """A tab's present run, and how the one before it ended."""

    def __init__(self) -> None:
        self._run: Run | None = None
        self._latest: Outcome | None = None
        self._previous: Outcome | None = None

    def watch(
        self, form: Form, setup: Setup, pace: float | None, point: Sequence[float] | None
    ) -> View:
        """Show the step in `form` or, given a `pace`, the next frame. `point` was clicked."""
        run, frame, view = self._reach(form, setup, pace)
        placed = setup.placed
        if point is not None:
            form.query["explain"] = str(nearest_subject(placed, frame, from_fractions(point)))
        wanted = form.count("explain", MOST_EDGES) if "explain" in form.query else None
        chosen = subject(frame, wanted)
        explanation = explain(placed, run.model, frame, chosen)
        view.panels = [replace(view.panels[0], subject=chosen, marked=explanation.nodes)]

        previous = self._previous
        comparable = previous.report if previous and previous.setup.placed is placed else None
        view.parts |= {
            "summary": MODELS[setup.model].summary,
            "charts": charts(run.history(frame), frame.edge_step is not None, comparable),
            "why": explanation.html,
            "subjects": subject_options(placed, frame, chosen),
        }
        if placed.given.is_directed() or placed.given.loops is not None:
            view.parts["summary"] += " This contest ignores direction and self-loops."
        if previous is not None:
            dashes = " Dashed lines mark these." if comparable else ""
            view.parts["previous"] = describe_previous(previous, setup) + dashes
        return view

    def final(self, form: Form, setup: Setup, pace: float | None) -> View:
        """Show the territories of a step beside the communities made from them."""
        _, frame, view = self._reach(form, setup, pace)
        placed = setup.placed
        communities, sentences = finish(placed, frame.labels, setup.parameters["rng"])
        partitions = {f"Territories at step {frame.t:,}": frame.labels}
        if communities is not None:
            partitions[f"Communities made from step {frame.t:,}"] = communities
        show_truth = view.panels[0].show_truth
        view.panels = [
            Panel(placed, Frame.of_partition(placed, labels), title, show_truth)
            for title, labels in partitions.items()
        ]
        view.parts |= {
            "summary": " ".join(sentences),
            "scores": [scores(placed.graph, placed.truth, one) for one in partitions.values()],
        }
        return view

    def _reach(self, form: Form, setup: Setup, pace: float | None) -> tuple[Run, Frame, View]:
        """Bring the run to the step that is wanted, and return what both views show of it."""
        if self._run is None or self._run.setup != setup:
            self._previous = self._latest
            self._run = Run(setup)
        run = self._run
        step = form.count("step", MOST_STEPS)
        if pace is None:
            frame = run.frame(step)
        else:
            stride = max(step // 10, 1) if pace == SPEEDING_UP else pace
            frame = run.frame_after(step, stride)
            form.query["step"] = str(frame.t)
        if frame.t:
            self._latest = Outcome(setup, frame.t, frame.report)

        def panel(shown: Frame) -> Panel:
            title = f"{MODELS[setup.model].title}, step {shown.t:,}"
            show_truth = "truth" in form.query
            return Panel(setup.placed, shown, title, show_truth, rules=rule_names(run.model))

        def animation() -> Iterator[Panel]:
            return map(panel, frames_up_to(setup, frame.t))

        parts: dict[str, Any] = {}
        if run.stop_step is not None and frame.t >= run.stop_step:
            parts["stop"] = f"Stop rule met at step {run.stop_step:,}"
            parts["stop_reason"] = f"{run.stop_reason} You can go on from there."
        view = View(
            [panel(frame)],
            position=frame.t,
            clock=f"Step {frame.t:,}",
            animation=animation,
            at_end=frame.t in (run.stop_step, MOST_STEPS),
            unfinished=frame.t < step,
            parts=parts,
        )
        return run, frame, view
