"""What our servers share: they bind to loopback, know their own Host and Origin, and take only small JSON bodies."""

from __future__ import annotations

import asyncio
import json
import os
import socket
import sys
import threading
import webbrowser
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import uvicorn
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp

from ...models.helpers.errors import NeurobisimError

HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; media-src blob:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_KINDS = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}


class TooLong(NeurobisimError):
    """Of a request's body."""


def reply(value: Any, status: int = 200) -> Response:
    return Response(json.dumps(value, allow_nan=False), status, HEADERS, "application/json")


def file_routes(folder: Path, front: str | None) -> list[Route]:
    """One for each script and style sheet in a folder of ours, and one for the page at its ``front``."""

    def sending(file: Path) -> Callable[[Request], Awaitable[Response]]:
        async def send(request: Request) -> Response:
            return Response(file.read_bytes(), headers=HEADERS, media_type=_KINDS[file.suffix])

        return send

    files = {f"/{file.name}": file for file in folder.iterdir() if file.suffix in (".js", ".css")}
    return [Route(path, sending(file)) for path, file in (files | ({"/": folder / front} if front else {})).items()]


async def small_body(request: Request, most_bytes: int) -> bytes:
    body = b""
    async for part in request.stream():
        if len(body := body + part) > most_bytes:
            raise TooLong(f"The body is over {most_bytes} bytes.")
    return body


def has_own_host(headers: Headers, port: int) -> bool:
    return headers.get("host", "").lower() in (f"127.0.0.1:{port}", f"localhost:{port}")


def is_own_page(headers: Headers, port: int) -> bool:
    """Or no page at all."""
    own = f"http://{headers.get('host', '').lower()}"
    return has_own_host(headers, port) and headers.get("origin", own) == own


def listen(port: int) -> socket.socket:
    """Port 0 takes a free one."""
    try:
        return socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError) as error:
        raise NeurobisimError(f"cannot listen on port {port} ({error}). Choose another --port.") from error


@contextmanager
def in_a_thread(app: ASGIApp, listener: socket.socket) -> Iterator[None]:
    config = uvicorn.Config(
        app,
        interface="asgi3",
        log_config=None,
        log_level="critical",
        lifespan="off",
        ws="none",
        timeout_graceful_shutdown=1,
    )
    config.load()
    server = uvicorn.Server(config)

    def serve() -> None:
        """Windows' default loop closes the listening socket when one connection is aborted."""
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            runner.run(server.serve([listener]))

    thread = threading.Thread(target=serve, name="web", daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join(3)


def open_browser(address: str) -> None:
    """Only where there is a desktop: a text browser would take over the terminal."""
    if sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
