"""Answer the requests of one browser tab.

The browser holds what the viewer wants as the query of its address, and asks for that. A reply
holds all that the page then shows. So no click depends on another having been answered first.
"""

import traceback
from base64 import b64encode
from collections.abc import Mapping, Sequence
from typing import Any

from . import downloads
from .contest_views import Contest, read_pace
from .form import Form
from .method_view import METHODS, method_view
from .offer import Offer
from .settings import PRINTED, compare_with_paper, read_graph, read_seed, read_setup
from .view import View

VIEWS = {"watch": "Watch", "final": "Final communities", "method": "Default method"}
STAGE_INTERVAL = 2000  # milliseconds, in which to read a stage's note
FRAME_INTERVAL = 400  # milliseconds, in a downloaded animation of a contest


class Viewer:
    """The server's side of one tab."""

    def __init__(self, offer: Offer) -> None:
        self._offer = offer
        self._contest = Contest()

    def answer(
        self,
        query: Mapping[str, Any],
        advance: bool = False,
        point: Sequence[float] | None = None,
        download: str | None = None,
    ) -> dict[str, Any]:
        """Return the page for `query` or, to `advance`, for the next frame of Play.

        `point` is where the picture was clicked, and `download` the kind of file that is wanted.
        """
        form = Form(query)
        name = form.choice("view", "View", VIEWS, "watch", "tabs")
        del form.texts["View"]  # It has no bearing on a run.
        reply: dict[str, Any] = {"view": name}
        try:
            view = self._view(form, reply, advance, point)
            if download is not None:
                reply["file"] = _file(form, view, download, name == "method")
            reply["content"] = view.parts | {
                "view": name,
                "pictures": [panel.for_browser() for panel in view.panels],
                "has_truth": view.panels[0].placed.truth is not None,
                "position": view.position,
                "clock": view.clock,
                "at_end": view.at_end,
                "unfinished": view.unfinished,
            }
        except Exception:  # A mistake in a user's rule is shown on the page, which lives on.
            reply["error"] = traceback.format_exc(limit=-3)
        return reply | {"query": form.query, "controls": form.controls, "problems": form.problems}

    def _view(
        self, form: Form, reply: dict[str, Any], advance: bool, point: Sequence[float] | None
    ) -> View:
        """Read the settings, add what describes them to `reply`, and only then do the work."""
        if reply["view"] == "method":
            placed = read_graph(form, self._offer)
            method = form.choice("method", "Contest", METHODS, "edge_domination")
            reply["interval"] = STAGE_INTERVAL
            return method_view(form, placed, method, read_seed(form), advance)
        setup = read_setup(form, self._offer)
        reply["paper"] = {"values": PRINTED, "note": compare_with_paper(form)}
        pace, reply["interval"] = read_pace(form)
        if reply["view"] == "final":
            return self._contest.final(form, setup, pace if advance else None)
        return self._contest.watch(form, setup, pace if advance else None, point)


def _file(form: Form, view: View, kind: str, of_stages: bool) -> dict[str, str] | None:
    if kind == "csv":
        content = downloads.members_file(view.panels[-1])
    elif kind in ("png", "svg"):
        content = downloads.picture_file(view.panels[-1], kind)
    elif of_stages:
        content = downloads.animation_file(view.animation(), STAGE_INTERVAL)
    elif view.position:
        content = downloads.animation_file(view.animation(), FRAME_INTERVAL)
    else:
        form.problems.append("The animation ends at the step on show, so play the run first.")
        return None
    name = f"{form.query['graph']}-{view.clock.lower().replace(' ', '-').replace(',', '')}.{kind}"
    return {"name": name, "content": b64encode(content).decode()}
