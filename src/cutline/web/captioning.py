"""The requests about one photo, which is either the body or a name in the folder."""

import io
import math
from dataclasses import asdict, replace
from typing import Any

from anyio import CapacityLimiter, to_thread
from PIL import Image
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from cutline import explanation
from cutline.errors import CutlineError
from cutline.jobs.images import open_image
from cutline.phrasebook.sight import Sight
from cutline.results import Step
from cutline.search.rules import Rules
from cutline.web.exchange import as_json, awaited, body_of
from cutline.web.folder import Folder, NoSuchPhoto
from cutline.web.query import OPTIONS, Query
from cutline.web.studio import Studio

_PREVIEW_SIDE = 900


class Captioning:
    def __init__(self, studio: Studio, folder: Folder | None):
        self._studio, self._folder = studio, folder
        # Apart, so that a screenful of previews holds up no caption.
        self._decoders, self._previewers = CapacityLimiter(4), CapacityLimiter(2)
        self.routes = [
            Route("/api/caption", self.caption, methods=["POST"]),
            Route("/api/explain", self.explain, methods=["POST"]),
            Route("/api/alternatives", self.alternatives, methods=["POST"]),
            Route("/api/preview", self.preview, methods=["GET", "POST"]),
        ]

    async def caption(self, request: Request) -> Response:
        query = Query(request.query_params, (*OPTIONS, "photo", "text", "lock"))
        options = query.options(self._studio.fixed)
        if "lock" in query or "text" in query:
            if options.template or options.edit:
                raise CutlineError("locked words contradict --template and --edit")
            kept = explanation.template_keeping(query.caption(), query.numbers("lock"))
            options = replace(options, template=kept)
        image = await self._image(request, query)
        caption, words = await awaited(self._studio.caption(image, options), request)
        others = [{"text": each.text, "confidence": each.confidence} for each in caption.others]
        return as_json(
            {
                "text": caption.text,
                "confidence": caption.confidence,
                "words": [each._asdict() for each in words],
                "others": others,
                "tags": caption.tags,
                "trace": [_step(each) for each in caption.trace],
            }
        )

    async def explain(self, request: Request) -> Response:
        query = Query(request.query_params, ("photo", "text"))
        text = query.caption()

        def answer(sight: Sight) -> dict[str, Any]:
            words = [each._asdict() for each in explanation.supported_words(text, sight)]
            confidence = explanation.confidence_in(text, sight)
            return {"text": text, "confidence": confidence, "words": words}

        image = await self._image(request, query)
        return as_json(await awaited(self._studio.look(image, answer), request))

    async def alternatives(self, request: Request) -> Response:
        query = Query(request.query_params, (*OPTIONS, "photo", "text", "word"))
        text, position = query.caption(), query.number("word")
        rules = Rules(query.options(self._studio.fixed))
        found = self._studio.look(
            await self._image(request, query),
            lambda sight: explanation.alternatives(text, position, sight, rules),
        )
        return as_json({"alternatives": [each._asdict() for each in await awaited(found, request)]})

    async def preview(self, request: Request) -> Response:
        source = await self._source(request, Query(request.query_params, ["photo"]))
        jpeg = await to_thread.run_sync(_preview, source, limiter=self._previewers)
        return Response(jpeg, media_type="image/jpeg")

    async def _image(self, request: Request, query: Query) -> Image.Image:
        source = await self._source(request, query)
        return await to_thread.run_sync(self._studio.open, source, limiter=self._decoders)

    async def _source(self, request: Request, query: Query) -> str | bytes:
        if request.headers.get("content-type", "").startswith("multipart/"):
            raise CutlineError(
                "send the image itself as the body, as curl --data-binary @FILE does"
            )
        body = await body_of(request)
        if "photo" not in query:
            return body
        if body:
            raise CutlineError("send an image or name a photo, not both")
        if self._folder is None:
            raise NoSuchPhoto("Cutline was started without a folder")
        return self._folder.path_of(query.one("photo"))


def _step(step: Step) -> dict[str, Any]:
    scores = {name: round(x, 4) for name, x in step.scores.items() if math.isfinite(x)}
    return {**asdict(step), "scores": scores}


def _preview(source: str | bytes) -> bytes:
    """What the models see, in a form that every browser shows and with none of its metadata."""
    image, jpeg = open_image(source, _PREVIEW_SIDE * 2 // 3), io.BytesIO()
    image.thumbnail((_PREVIEW_SIDE, _PREVIEW_SIDE))
    image.save(jpeg, "JPEG", quality=85)
    return jpeg.getvalue()
