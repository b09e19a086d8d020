"""Listening on a port. Nothing here loads a model, so a port in use is reported at once."""

import secrets
import socket
from collections.abc import Callable
from typing import Any, NamedTuple

import uvicorn
from starlette.types import ASGIApp

from cutline.errors import CutlineError
from cutline.jobs.wording import cause_of
from cutline.web.guard import is_loopback


class Listener(NamedTuple):
    socket: socket.socket
    key: str | None  # Set wherever other machines can connect.

    @property
    def address(self) -> str:
        """What to open in a browser."""
        host, port = self.socket.getsockname()[:2]
        host = socket.gethostname() if host in ("0.0.0.0", "::") else host
        place = f"[{host}]" if ":" in host else host
        return f"http://{place}:{port}/" + (f"?key={self.key}" if self.key else "")


def listen(host: str, port: int, *, or_any: bool = False) -> Listener:
    """With `or_any`, a port that is taken gives way to a free one."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        bound = socket.create_server((host, port), family=family)
    except OSError as error:
        if or_any:
            return listen(host, 0)
        cause = cause_of(error).partition(" (while")[0]
        raise CutlineError(f"cannot listen on {host}, port {port}: {cause}") from None
    # Or each small answer on a kept connection would wait 40 ms for an acknowledgement.
    bound.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return Listener(
        bound, None if is_loopback(bound.getsockname()[0]) else secrets.token_urlsafe(16)
    )


class Server(uvicorn.Server):
    """`on_stop` ends the work in hand, since uvicorn would wait for every slow request."""

    def __init__(self, app: ASGIApp, on_stop: Callable[[], None]):
        quiet: dict[str, Any] = {"log_level": "warning", "server_header": False}
        super().__init__(
            uvicorn.Config(
                app, ws="none", proxy_headers=False, timeout_graceful_shutdown=5, **quiet
            )
        )
        self._on_stop = on_stop

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._on_stop()
        await super().shutdown(sockets)
