"""The addresses that the page's script calls. None of them works for long: a worker does that."""

import asyncio
import hashlib
import json
import secrets
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from starlette.applications import Starlette
from starlette.datastructures import UploadFile
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from phonolearn.errors import InputError, error
from phonolearn.gui import view
from phonolearn.gui.actions import act
from phonolearn.gui.controls import plainly
from phonolearn.gui.errands import archive
from phonolearn.gui.pool import Job
from phonolearn.gui.workspace import Workspace
from phonolearn.io.source import MOST_BYTES

BRIEF, GLANCE = 0.15, 0.01  # seconds that an answer waits for quick work, and between looks at it
COOKIE_SECONDS = 30 * 24 * 3600
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; "
    "style-src 'self' 'unsafe-inline'; img-src data:; form-action 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
}


def _cookie(request: Request) -> str:
    """Cookies are shared among a computer's ports."""
    return f"phonolearn-{request.url.port}"


async def _value_of(job: Job) -> Any:
    while job.running:
        await asyncio.sleep(GLANCE)
    if job.problems:
        raise InputError(*job.problems)
    return job.value


async def _answer(space: Workspace, asked: Mapping[str, Any], focus: str | None = None) -> Response:
    """The regions that differ from those that the browser says it `has`."""
    typing = bool(asked.get("typing"))
    screen, until = view.screen(space, typing=typing), time.monotonic() + BRIEF * (not typing)
    while screen.awaited and time.monotonic() < until:
        await asyncio.sleep(GLANCE)
        if not all(job.running for job in screen.awaited):
            screen = view.screen(space)
    regions = {}
    for name, html in screen.regions.items():
        key = hashlib.sha256(html.encode(errors="replace")).hexdigest()[:16]
        if asked.get("has", {}).get(name) != key:
            regions[name] = {"key": key, "html": html}
    answer = {"regions": regions, "busy": bool(screen.awaited), "focus": focus}
    return Response(json.dumps(answer), media_type="application/json")


def application(start: Callable[..., Job], folder: Path) -> Starlette:
    """Each browser has a workspace of its own, which lasts as long as the server."""
    spaces: dict[str, Workspace] = {}

    def space_of(request: Request) -> Workspace:
        if (token := request.cookies.get(_cookie(request), "")) not in spaces:
            message = "This page has no workspace, perhaps because phonolearn was started afresh."
            raise error("no-workspace", message, "Copy any text that you need, and reload.")
        return spaces[token]

    async def page(request: Request) -> Response:
        response = HTMLResponse(view.frame(), headers=_HEADERS)
        if request.cookies.get(_cookie(request)) not in spaces:
            spaces[token := secrets.token_hex()] = Workspace(start, Path(mkdtemp(dir=folder)))
            response.set_cookie(_cookie(request), token, COOKIE_SECONDS, httponly=True)
        return response

    async def action(request: Request) -> Response:
        space, asked = space_of(request), await request.json()
        if asked.get("do") != "adopt":
            return await _answer(space, asked, act(space, asked))
        space.notice = space.sources.adopt(await _value_of(space.adopted(int(asked["result"]))))
        space.choose("solve")
        return await _answer(space, asked, "run")

    async def upload(request: Request) -> Response:
        space = space_of(request)
        async with request.form() as form:
            files = (file for file in form.getlist("file") if isinstance(file, UploadFile))
            read = [(file.filename or "", await file.read(MOST_BYTES + 1)) for file in files]
            space.notice = space.sources.upload(read)
            return await _answer(space, {"has": json.loads(str(form.get("has", "{}")))})

    async def download(request: Request) -> Response:
        space, asked = space_of(request), await request.json()
        if "result" in asked:
            content = await _value_of(space.download(int(asked["result"]), asked["download"]))
        else:
            content = await asyncio.to_thread(archive, space.sources.sheets, {})
        return Response(content, media_type="application/octet-stream")

    def refusal(_: Request, fault: Exception) -> Response:
        return JSONResponse({"refusal": plainly(fault)}, 400)

    routes = [
        Route("/", page),
        *(
            Route(f"/{handler.__name__}", handler, methods=["POST"])
            for handler in (action, upload, download)
        ),
        Mount("/static", StaticFiles(packages=[("phonolearn.gui", "static")])),
    ]
    return Starlette(routes=routes, exception_handlers={InputError: refusal})
