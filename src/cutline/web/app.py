"""The page and the API, put together."""

import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.resources import files

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from cutline.errors import CutlineError
from cutline.jobs.wording import one_line
from cutline.jobs.writers.formats import CSV
from cutline.options.combined import HONOURED_CONTROLS
from cutline.options.general import METHODS
from cutline.web.captioning import Captioning
from cutline.web.exchange import ERRORS, LARGEST_UPLOAD, as_error, as_json, json_of
from cutline.web.folder import Folder
from cutline.web.guard import Guard
from cutline.web.reviewing import Reviewing
from cutline.web.studio import Studio

mimetypes.add_type("text/javascript", ".js")  # Windows may say text/plain, which browsers refuse.


def build_app(studio: Studio, folder: Folder | None = None, key: str | None = None) -> ASGIApp:
    reviewing = Reviewing(studio, folder) if folder else None

    async def about(_: Request) -> Response:
        shown = folder and {
            "name": folder.root.name,
            "outputs": folder.outputs,
            "notes": folder.notes,
        }
        methods = {name: sorted(HONOURED_CONTROLS[name]) for name in METHODS}
        return as_json({"methods": methods, "largest_upload": LARGEST_UPLOAD, "folder": shown})

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        yield
        if reviewing:
            reviewing.close()

    routes = [
        Route("/api/about", about),
        Route("/api/csv", _spreadsheet, methods=["POST"]),
        *Captioning(studio, folder).routes,
        *(reviewing.routes if reviewing else []),
        Mount("/static", StaticFiles(packages=[("cutline.web", "static")])),
        Route("/", _front_page),
    ]
    app = Starlette(
        routes=routes, exception_handlers=dict.fromkeys(ERRORS, as_error), lifespan=lifespan
    )
    return Guard(app, key)


async def _front_page(_: Request) -> Response:
    return HTMLResponse(files("cutline.web").joinpath("static/index.html").read_bytes())


async def _spreadsheet(request: Request) -> Response:
    """Dropped photos' captions in the command's own CSV, where no cell becomes a formula."""
    given = await json_of(request)
    rows = []
    for row in given if isinstance(given, list) else [None]:
        match row:
            case {"name": str(name), "text": str(text), "confidence": int() | float() as sure}:
                rows.append(
                    {"file_name": one_line(name), "text": one_line(text), "confidence": sure}
                )
            case _:
                raise CutlineError("send a list of objects, each with a name, text and confidence")
    return Response("".join(CSV.render(rows)), media_type="text/csv")
