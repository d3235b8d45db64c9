"""Serve the page to this computer alone."""

import asyncio
import os
import socket
import threading
import warnings
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from typing import Any

from .offer import Offer

HOST = "127.0.0.1"

offer = Offer()  # what a tab is given when it opens
_background = ExitStack()  # Closing it stops the server that a notebook has started.


def serve(
    graph: Any = None,
    *,
    name: str | None = None,
    port: int = 8765,
    agent: Any = None,
    truth: Any = None,
) -> None:
    """Serve the page at ``http://127.0.0.1:port`` until Ctrl-C.

    In a notebook it returns at once, and serves until the next call or the end of the kernel.

    Parameters
    ----------
    graph : graph or None, default=None
        A graph to open with, beside the built-in ones: anything that `CompetitionGraph` accepts.
    name : str or None, default=None
        What the page calls it.
    port : int, default=8765
        0 takes any free port. The address is printed.
    agent : type, list of types or None, default=None
        A subclass of `Particle`, `Edge` or `EdgeParticle`, to watch a rule of your own. The
        competitors take the classes of a list in turn.
    truth : str, mapping, sequence or None, default=None
        The true groups of `graph`: the name of a node attribute, a mapping from nodes to groups,
        or a group for each node in node order.

    Raises
    ------
    ValueError
        If the graph has no edge or a negative weight, or is too large to draw, or if the port
        cannot be used.
    TypeError
        If `agent` is not such a class.
    ImportError
        If the ``viz`` extra is not installed.
    """
    global offer
    if find_spec("solara") is None:
        raise ImportError(
            'The page needs the viz extra. In the project\'s folder, run: pip install ".[viz]" '
            '(or ".[offline]" to use it without the internet).'
        )
    checked = Offer.of(graph, name, agent, truth)
    _background.close()
    with ExitStack() as cleanup:
        listener = cleanup.enter_context(_listen(port))
        offer = checked
        server = _server()
        address = f"http://{HOST}:{listener.getsockname()[1]}"
        if _in_event_loop():
            thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
            thread.start()
            cleanup.callback(thread.join)
            cleanup.callback(setattr, server, "should_exit", True)
            _background.push(cleanup.pop_all())
            print(f"Open {address} (it runs until you call serve again or restart the kernel)")
        else:
            print(f"Open {address} (Ctrl-C stops it)", flush=True)
            with suppress(KeyboardInterrupt):
                server.run([listener])


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except (OSError, OverflowError) as error:
        raise ValueError(
            f"Cannot listen on port {port} ({error}). Choose another with --port, or with port= "
            "in Python."
        ) from None


def _in_event_loop() -> bool:
    """Say whether this thread already runs an event loop, as a notebook's does."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def _server() -> Any:
    """Return a server of the page that has not been started."""
    from solara.server import settings

    # Environment variables would come too late for a user who has imported Solara already.
    settings.telemetry.mixpanel_enable = False
    settings.main.mode = "production"
    settings.theme.show_banner = False
    settings.theme.title = "Watch communities form"
    os.environ["SOLARA_APP"] = f"{__package__}.page"  # The import of the app below reads it.
    # Solara's remarks on Mesa's hooks and on cookies without HTTPS are not for our users.
    warnings.filterwarnings("ignore", module=r"solara\.(validate_hooks|server\.starlette)")
    import uvicorn
    from solara.server.starlette import app

    from .origin import local_only

    config = uvicorn.Config(
        local_only(app, [HOST, "localhost"]),
        log_level="warning",
        ws_per_message_deflate=False,
        # Solara reads no answer to a ping while it computes, so a slow step would end the run.
        ws_ping_interval=None,
    )
    return uvicorn.Server(config)
