"""Serving the page to this computer, and to nobody else."""

import socket
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import uvicorn
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from phonolearn.errors import error
from phonolearn.gui.errands import Desk
from phonolearn.gui.pool import WorkerPool
from phonolearn.gui.routes import application

LOOPBACK = "127.0.0.1"


def serve(port: int, ready: Callable[[str], None]) -> None:
    """Serve until interrupted. `ready` is given the address once it can be opened."""
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError, OverflowError:
        remedy = "Choose another --port, or leave it out."
        raise error("bad-setting", f"Port {port} cannot be used.", remedy) from None
    with (
        listener,
        TemporaryDirectory(prefix="phonolearn-") as folder,
        closing(WorkerPool(Desk)) as pool,
    ):
        app = _for_own_page(application(pool.start, Path(folder)))
        ready(f"http://{LOOPBACK}:{listener.getsockname()[1]}")
        config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=1)
        uvicorn.Server(config).run([listener])


def _for_own_page(app: ASGIApp) -> ASGIApp:
    """Any site that is open in the browser can reach loopback, so others are turned away."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            headers = Headers(scope=scope)
            host = headers.get("host", "")
            local = host.partition(":")[0] in (LOOPBACK, "localhost")
            if not local or headers.get("origin") not in (None, f"http://{host}"):
                refusal = PlainTextResponse("This page serves only its own computer.", 403)
                return await refusal(scope, receive, send)
        return await app(scope, receive, send)

    return guarded
