"""The feedback page's server. It binds to loopback and answers only its own Host, and the origins allowed.

The page polls for the whole state, so a reload loses nothing and a slow browser queues nothing.
"""

from __future__ import annotations

import asyncio
import json
import re
import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from ...models.helpers.errors import NeurobisimError
from ..live.session import LiveSession
from .loopback import HEADERS, TooLong, file_routes, has_own_host, in_a_thread, is_own_page, listen, reply, small_body

FILES = Path(__file__).with_name("session")
"""The page, with the style and the words that all pages share."""
_MAX_BODY_BYTES = 4096
_LAST_POLL_S = 0.4
_BACKLOG = 1000
_SINCE_1970 = 1e9
_FOR_GUESTS = ("/api/events", "/api/state", "/api/marker")


def _seconds(sent: dict[str, Any], now_s: float) -> float | None:
    """A marker's time, given in seconds of the session or since 1970."""
    given = sent.get("seconds", sent.get("time"))
    if given is not None and (isinstance(given, bool) or not isinstance(given, int | float)):
        raise TypeError(given)
    return now_s - (time.time() - given) if given is not None and given > _SINCE_1970 else given


async def _events(session: LiveSession) -> AsyncIterator[str]:
    """Server-sent events. A browser that falls behind loses the oldest."""
    loop, wake = asyncio.get_running_loop(), asyncio.Event()
    waiting: deque[dict[str, Any]] = deque(maxlen=_BACKLOG)

    def hear(event: dict[str, Any]) -> None:
        waiting.append(event)
        if not wake.is_set():
            with suppress(RuntimeError):  # the server has stopped
                loop.call_soon_threadsafe(wake.set)

    with session.listening(hear):
        yield "retry: 1000\n\n"
        while waiting or session.state()["status"] != "ended":
            wake.clear()
            while waiting:
                yield f"data: {json.dumps(waiting.popleft())}\n\n"
            with suppress(TimeoutError):
                await asyncio.wait_for(wake.wait(), _LAST_POLL_S / 2)


def session_routes(session: LiveSession, dressed: Callable[[dict[str, Any]], dict[str, Any]] = dict) -> Starlette:
    """The page and what it asks for. It gets the state as ``dressed``."""

    async def events(request: Request) -> Response:
        return StreamingResponse(_events(session), headers=HEADERS, media_type="text/event-stream")

    async def state(request: Request) -> Response:
        return reply(dressed(session.state()))

    async def summary(request: Request) -> Response:
        """It answers when the session is over, so a tab in the background needs no timer to learn of it."""
        while not (session.state()["summary"] or await request.is_disconnected()):
            await asyncio.sleep(_LAST_POLL_S / 4)
        return await state(request)

    def signal(request: Request) -> Response:
        return reply(session.signal())

    async def markers(request: Request) -> Response:
        return reply(session.markers())

    async def start(request: Request) -> Response:
        session.start()
        return reply({"ok": True})

    async def marker(request: Request) -> Response:
        try:
            body = await small_body(request, _MAX_BODY_BYTES)
            if session.state()["status"] == "ended":
                return reply({"error": "The session has ended."}, 409)
            sent = json.loads(body)
            session.mark(sent["name"] + "", _seconds(sent, session.state()["seconds"]))
        except NeurobisimError as error:
            return reply({"error": str(error)}, 413 if isinstance(error, TooLong) else 400)
        except (ValueError, KeyError, TypeError, RecursionError, OverflowError):
            return reply({"error": 'Send JSON such as {"name": "eyes closed", "seconds": 12.5}.'}, 400)
        return reply({"ok": True})

    async def choose(request: Request) -> Response:
        try:
            session.choose(request.path_params["choice"])
        except NeurobisimError as error:
            return reply({"error": str(error)}, 409)
        return reply({"ok": True})

    async def pause(request: Request) -> Response:
        (session.pause if request.url.path.endswith("/pause") else session.resume)()
        return reply({"ok": True})

    async def stop(request: Request) -> Response:
        session.stop()
        return reply({"ok": True})

    return Starlette(
        routes=[
            *file_routes(FILES, "live.html"),
            Route("/api/state", state),
            Route("/api/events", events),
            Route("/api/marker", marker, methods=["POST"]),
            Route("/api/summary", summary),
            Route("/api/signal", signal),
            Route("/api/markers", markers),
            Route("/api/start", start, methods=["POST"]),
            Route("/api/choose/{choice}", choose, methods=["POST"]),
            Route("/api/pause", pause, methods=["POST"]),
            Route("/api/resume", pause, methods=["POST"]),
            Route("/api/stop", stop, methods=["POST"]),
        ]
    )


def create_app(session: LiveSession, port: int, origins: Sequence[str] = ()) -> ASGIApp:
    """Pages from ``origins`` may follow the session and set markers. They may not end it."""
    app = session_routes(session)
    shared = CORSMiddleware(app, origins, ("GET", "POST"), ("Content-Type",))

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Request(scope).headers
        is_guest = has_own_host(headers, port) and headers.get("origin") in origins and scope["path"] in _FOR_GUESTS
        refusal = PlainTextResponse("Only this page may ask, or one that --allow-origin names.", 403)
        await (app if is_own_page(headers, port) else shared if is_guest else refusal)(scope, receive, send)

    return guarded


@contextmanager
def serving(session: LiveSession, port: int = 0, origins: Sequence[str] = ()) -> Iterator[str]:
    """Serve the page from a thread, and yield its address. Port 0 takes a free one."""
    origins = [origin.lower().rstrip("/") for origin in origins]
    if odd := [origin for origin in origins if not re.fullmatch(r"https?://[\w.\[\]:-]+", origin)]:
        raise NeurobisimError(f"--allow-origin takes a page's origin, such as http://localhost:8000; not {odd[0]!r}.")
    with listen(port) as listener:
        port = listener.getsockname()[1]
        with in_a_thread(create_app(session, port, origins), listener):
            try:
                yield f"http://127.0.0.1:{port}/"
            finally:
                time.sleep(_LAST_POLL_S)  # an open page takes the summary, and keeps it
