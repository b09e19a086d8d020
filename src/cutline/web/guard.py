"""Who may ask: this server's own page, and programs, but no other site."""

import ipaddress
from secrets import compare_digest

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Guard:
    """With a key, every request must bring it. Without, it must be addressed to this machine."""

    def __init__(self, app: ASGIApp, key: str | None):
        self._app, self._key = app, key

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        early = self._early_answer(Request(scope)) if scope["type"] == "http" else None
        await (early or self._app)(scope, receive, send_with_headers)

    def _early_answer(self, request: Request) -> Response | None:
        host, headers = request.headers.get("host", ""), request.headers
        is_foreign = headers.get("origin", f"//{host}").partition("//")[2] != host
        is_foreign |= headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        is_front_page = request.method == "GET" and request.scope["path"] == "/"
        if is_foreign and not is_front_page:
            return _refusal(403, "Cutline takes no requests from other sites' pages")
        if self._key:
            return self._ask_for_key(request, self._key)
        # Another site could point its own name at 127.0.0.1, and would then count as this page.
        if not is_loopback(request.url.hostname or ""):
            return _refusal(403, "Cutline answers only at localhost or 127.0.0.1")
        return None

    def _ask_for_key(self, request: Request, key: str) -> Response | None:
        def is_right(given: str) -> bool:
            return compare_digest(given.encode(), key.encode())

        cookie = f"cutline-{request.url.port}"  # Browsers share cookies between ports.
        if request.scope["path"] == "/" and is_right(request.query_params.get("key", "")):
            response = RedirectResponse("/", 303)
            response.set_cookie(cookie, key, httponly=True, samesite="lax")
            return response
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if is_right(bearer) or is_right(request.cookies.get(cookie, "")):
            return None
        return _refusal(401, "open the whole address that `cutline serve` printed, with its key")


def _refusal(status: int, reason: str) -> Response:
    return JSONResponse({"error": reason}, status)
