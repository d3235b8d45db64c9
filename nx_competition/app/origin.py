"""Keep other web sites from reading the graph through the viewer's browser."""

from starlette.datastructures import Headers
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose


def local_only(app: ASGIApp, hosts: list[str]) -> ASGIApp:
    """Return `app`, answering only under the names of `hosts`, and only to its own page.

    A site could point its own name at this address, which the Host header gives away. It could
    also open a WebSocket, which browsers allow across sites but mark with an Origin header.
    """

    async def same_origin(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            headers = Headers(scope=scope)
            if headers.get("origin") != f"http://{headers['host']}":
                return await WebSocketClose()(scope, receive, send)
        return await app(scope, receive, send)

    return TrustedHostMiddleware(same_origin, allowed_hosts=hosts)
