"""The requests about the folder."""

import threading
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from cutline.errors import CutlineError
from cutline.jobs.wording import one_line
from cutline.web.exchange import as_json, json_of
from cutline.web.folder import Folder
from cutline.web.folder_job import FolderJob
from cutline.web.query import OPTIONS, Query
from cutline.web.studio import Studio

_LONGEST_SAVED = 20_000


class Reviewing:
    def __init__(self, studio: Studio, folder: Folder):
        self._studio, self._folder = studio, folder
        self._job: FolderJob | None = None
        self._starting = threading.Lock()
        self.routes = [
            Route("/api/folder", self.listing),
            Route("/api/folder/caption", self.save, methods=["PUT"]),
            Route("/api/folder/job", self.progress),
            Route("/api/folder/job", self.start, methods=["POST"]),
            Route("/api/folder/job", self.stop, methods=["DELETE"]),
        ]

    def listing(self, _: Request) -> Response:
        return as_json({"photos": [each._asdict() for each in self._folder.listing()]})

    async def save(self, request: Request) -> Response:
        name = Query(request.query_params, ["photo"]).one("photo")
        match await json_of(request):
            case {"text": str(text)} if 0 < len(one_line(text)) <= _LONGEST_SAVED:
                return as_json((await run_in_threadpool(self._folder.save, name, text))._asdict())
        raise CutlineError(f'a caption is saved as {{"text": "1 to {_LONGEST_SAVED} letters"}}')

    def progress(self, request: Request) -> Response:
        query = Query(request.query_params, ["since"])
        return as_json(self._progress(max(0, query.number("since")) if "since" in query else 0))

    def start(self, request: Request) -> Response:
        query = Query(request.query_params, (*OPTIONS, "redo"))
        options = query.options(self._studio.fixed)
        with self._starting:
            if self._job and self._job.is_running:
                raise HTTPException(409, "the folder is already being captioned")
            self._job = FolderJob(self._folder, self._studio, options, query.switch("redo"))
        return as_json(self._progress(0), 202)

    def stop(self, _: Request) -> Response:
        self.close()
        return as_json({"running": False})

    def close(self) -> None:
        if self._job:
            self._job.stop()

    def _progress(self, since: int) -> dict[str, Any]:
        return self._job.progress(since) if self._job else {"running": False, "photos": []}
