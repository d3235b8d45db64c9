"""Serve the page to this computer alone."""

import os
import socket
import warnings
from contextlib import suppress
from importlib.util import find_spec

from ..graph import CompetitionGraph
from . import scenes

HOST = "127.0.0.1"


def serve(
    graph: CompetitionGraph | None = None, *, name: str | None = None, port: int = 8765
) -> None:
    """Serve the page at ``http://127.0.0.1:port`` until Ctrl-C.

    Parameters
    ----------
    graph : graph or None, default=None
        A graph to open with, beside the built-in ones: anything that `CompetitionGraph` accepts.
    name : str or None, default=None
        What the page calls it.
    port : int, default=8765
        0 takes any free port. The address is printed.

    Raises
    ------
    ValueError
        If the graph is too large to draw or has no edge, or the port cannot be used.
    ImportError
        If the ``viz`` extra is not installed.
    """
    if find_spec("solara") is None:
        raise ImportError(
            'The page needs the viz extra. In the project\'s folder, run: pip install ".[viz]" '
            '(or ".[offline]" to use it without the internet).'
        )
    try:
        listener = socket.create_server((HOST, port))
    except (OSError, OverflowError) as error:
        raise ValueError(
            f"Cannot listen on port {port} ({error}). Choose another with --port."
        ) from None
    with listener:
        if graph is not None:
            scenes.offer(graph, name or "Your graph")
        # Solara reads these when it is imported.
        os.environ["SOLARA_APP"] = f"{__package__}.page"
        os.environ["SOLARA_MODE"] = "production"
        os.environ["SOLARA_TELEMETRY_MIXPANEL_ENABLE"] = "false"
        os.environ["SOLARA_THEME_SHOW_BANNER"] = "false"
        # Solara's remarks on Mesa's hooks and on cookies without HTTPS are not for our users.
        warnings.filterwarnings("ignore", module=r"solara\.(validate_hooks|server\.starlette)")
        import uvicorn
        from solara.server.starlette import app
        from starlette.middleware.trustedhost import TrustedHostMiddleware

        # Without the check, a web site could point its own name at this address and read the graph.
        local = TrustedHostMiddleware(app, allowed_hosts=[HOST, "localhost"])
        server = uvicorn.Server(
            uvicorn.Config(local, log_level="warning", ws_per_message_deflate=False)
        )
        print(f"Open http://{HOST}:{listener.getsockname()[1]} (Ctrl-C stops it)", flush=True)
        with suppress(KeyboardInterrupt):
            server.run([listener])
