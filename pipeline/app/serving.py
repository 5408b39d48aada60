"""The app's server. All of it lies under a secret path, which only the printed address has."""

from __future__ import annotations

import secrets
import socket
import threading
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.routing import Mount
from starlette.types import ASGIApp, Receive, Scope, Send

from ...models.helpers.errors import NeurobisimError
from . import session_page
from .loopback import HEADERS, file_routes, in_a_thread, is_own_page, listen, open_browser
from .routes import Api
from .runner import SessionSlot
from .worker import Worker

USUAL_PORT = 8765
"""A browser remembers the volume by port, so the same one is tried each time."""
_REFUSAL = "Open the whole address that `neurobisim app` printed. It is new each time the app starts."


def _listener(port: int | None) -> socket.socket:
    with suppress(NeurobisimError):
        if port is None:
            return listen(USUAL_PORT)
    return listen(port or 0)


class App:
    """What `neurobisim app` runs. Within this context, the site is at ``address``.

    Leaving it ends any session, and closes its file.

    Examples
    --------
    >>> from neurobisim.pipeline import App
    >>> with App(port=0) as app:
    ...     app.address.startswith("http://127.0.0.1:")
    True
    """

    def __init__(self, port: int | None = None) -> None:
        self._port, self._secret = port, secrets.token_urlsafe(18)
        self._ticket: str | None = None

    def __enter__(self) -> Self:
        with ExitStack() as undo:
            listener = undo.enter_context(_listener(self._port))
            self.port: int = listener.getsockname()[1]
            self.address = f"http://127.0.0.1:{self.port}/{self._secret}/"
            undo.callback((worker := Worker()).close)
            self._runner = SessionSlot(worker)
            routes = [
                *Api(worker, self._runner).routes(),
                *file_routes(Path(__file__).with_name("pages"), "app.html"),
                Mount("/shared", routes=file_routes(session_page.FILES, None)),
                Mount("/live", self._live),
            ]
            self._site = Starlette(routes=[Mount(f"/{self._secret}", routes=routes)])
            undo.callback(self._runner.close)  # again, for one that was started meanwhile
            undo.enter_context(in_a_thread(self._guarded, listener))
            undo.callback(self._runner.close)
            self._undo = undo.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._undo.close()

    def open_browser(self) -> None:
        """By a ticket that serves once, since other users can read the command line of a browser."""
        self._ticket = secrets.token_urlsafe(18)
        open_browser(f"http://127.0.0.1:{self.port}/{self._ticket}")

    def wait(self) -> None:
        """Until Ctrl-C."""
        while not threading.Event().wait(1):
            pass

    async def _live(self, scope: Scope, receive: Receive, send: Send) -> None:
        page = self._runner.run and self._runner.run.page
        await (page or RedirectResponse(f"/{self._secret}/", headers=HEADERS))(scope, receive, send)

    async def _guarded(self, scope: Scope, receive: Receive, send: Send) -> None:
        given = scope["path"].removeprefix("/").partition("/")[0].encode(errors="replace")
        answer: ASGIApp = PlainTextResponse(_REFUSAL, 403, HEADERS)
        if is_own_page(Request(scope).headers, self.port):
            if secrets.compare_digest(given, self._secret.encode()):
                answer = self._site
            elif self._ticket and secrets.compare_digest(given, self._ticket.encode()):
                answer, self._ticket = RedirectResponse(f"/{self._secret}/", headers=HEADERS), None
        await answer(scope, receive, send)
