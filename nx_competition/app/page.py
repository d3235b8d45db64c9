"""The page as a Solara app. Its controls are in page.vue, and a `Viewer` answers them."""

import json
from collections.abc import Callable
from typing import Any

import solara

from . import server
from .components import HERE, VUE_COMPONENTS, Style
from .viewer import Viewer


@solara.component_vue("page.vue")
def _Page(components: dict[str, str], reply: str, event_request: Callable) -> None:
    """`reply` is JSON, because the widget library would take some users' names for widgets."""


@solara.component
def Page() -> None:
    viewer = solara.use_memo(lambda: Viewer(server.offer), [])
    reply, set_reply = solara.use_state("")

    def answer(request: dict[str, Any]) -> None:
        number = request.pop("number")  # It makes each reply differ from the last.
        set_reply(json.dumps(viewer.answer(**request) | {"number": number}))

    Style()
    solara.Style((HERE / "page.css").read_text(encoding="utf-8"))
    _Page(components=VUE_COMPONENTS, reply=reply, event_request=answer)


@solara.component
def Layout(children: list[Any]) -> None:
    """Solara looks for this name. Without it, the page would get an app bar and a sidebar."""
    solara.Div(children=children)
