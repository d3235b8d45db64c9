"""The view of the default method: the stages that the real search recorded."""

from functools import lru_cache
from typing import Any

from ..detection.stages import Stage, stages
from ..graph import largest_first
from .form import Form
from .frames import Frame
from .graphs import PlacedGraph
from .matching import renumber_like
from .panel import Panel
from .view import View, scores

METHODS = {"edge_domination": "Flows (the default)", "particle_competition": "Particles"}
MOST_STAGES = 9999


def method_view(form: Form, placed: PlacedGraph, method: Any, seed: int, advance: bool) -> View:
    """Show the stage in `form` or, to `advance`, the next one. After the last comes the first."""
    recorded = recolored_stages(placed, method, seed)
    position = min(form.count("stage", MOST_STAGES), len(recorded) - 1)
    if advance:
        position = (position + 1) % len(recorded)
    form.query["stage"] = str(position)

    def panel(index: int) -> Panel:
        stage = recorded[index]
        frame = Frame.of_partition(placed, stage.labels, stage.confidence)
        title = f"Stage {index + 1} of {len(recorded)}: {stage.name}"
        return Panel(placed, frame, title, "truth" in form.query)

    return View(
        [panel(position)],
        position=position,
        clock=f"Stage {position + 1} of {len(recorded)}",
        animation=lambda: map(panel, range(len(recorded))),
        at_end=position == len(recorded) - 1,
        parts={
            "summary": recorded[position].note,
            "call": f'compete(G, method="{method}", seed={seed})',
            "stages": [
                {"name": stage.name, "scores": scores(placed.given, placed.truth, stage.labels)}
                for stage in recorded
            ],
        },
    )


@lru_cache(maxsize=8)
def recolored_stages(placed: PlacedGraph, method: Any, seed: int) -> list[Stage]:
    """Run the search. Working back from the end, a group keeps the colour of what it becomes."""
    recolored: list[Stage] = []
    for stage in reversed(stages(placed.given, method, seed)):
        labels = stage.labels.astype(int)
        grouped = labels >= 0
        labels[grouped] = largest_first(labels[grouped])
        if recolored:
            labels = renumber_like(labels, recolored[-1].labels)
        recolored.append(stage._replace(labels=labels))
    return recolored[::-1]
