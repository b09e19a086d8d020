"""The plumbing of one request: its body, its answer, and its errors."""

import asyncio
import json
from concurrent.futures import Future
from typing import Any, TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from cutline.errors import CutlineError, ImageError
from cutline.web.folder import NoSuchPhoto

T = TypeVar("T")
LARGEST_UPLOAD = 200_000_000


def as_json(content: object, status: int = 200) -> Response:
    """In ASCII, since a file name need not be valid Unicode."""
    return Response(json.dumps(content, allow_nan=False), status, media_type="application/json")


async def body_of(request: Request, limit: int = LARGEST_UPLOAD) -> bytes:
    too_large = HTTPException(413, f"the upload is larger than the limit of {limit / 1e6:g} MB")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise too_large
    return bytes(body)


async def json_of(request: Request) -> Any:
    try:
        return json.loads(await body_of(request, LARGEST_UPLOAD // 20))
    except (ValueError, RecursionError):
        raise CutlineError("the body of this request must be JSON") from None


async def awaited(future: Future[T], request: Request) -> T:
    """The future's result, once the body has been read. A client that leaves cancels it."""
    answer = asyncio.wrap_future(future)
    departure: asyncio.Future[Any] = asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([answer, departure], return_when=asyncio.FIRST_COMPLETED)
    finally:
        departure.cancel()
        answer.cancel()
    if answer.cancelled():
        raise ClientDisconnect
    return answer.result()


def as_error(_: Request, error: Exception) -> Response:
    match error:
        case HTTPException():
            status, message = error.status_code, error.detail
        case ClientDisconnect():
            status, message = 503, "the request was withdrawn"
        case NoSuchPhoto():
            status, message = 404, str(error)
        case ImageError():
            status, message = 422, error.cause
        case CutlineError():
            status, message = 400, str(error)
        case OSError():
            status, message = 500, f"cannot read or write a file: {error}"
        case _:
            status, message = 500, "Cutline failed unexpectedly; its terminal has the details"
    return as_json({"error": message}, status)


ERRORS = (HTTPException, ClientDisconnect, CutlineError, OSError, Exception)
