"""A recording that is dropped on the page. Its files come end to end, and the query has their names and sizes."""

from __future__ import annotations

from collections.abc import Iterator

from anyio.from_thread import run as from_loop
from starlette.requests import ClientDisconnect, Request

from ...models.helpers.errors import NeurobisimError
from ..person.history.history import History
from ..person.history.importing import receiving


def _parts(request: Request) -> Iterator[bytes]:
    stream = request.stream()

    async def next_part() -> bytes:
        return await anext(stream, b"")

    try:
        yield from iter(lambda: from_loop(next_part), b"")
    except ClientDisconnect as error:
        raise NeurobisimError("the upload was cut short.") from error


def receive(request: Request, history: History) -> int:
    """In a thread of the server's, straight to the disk. Returns the number of the new entry."""
    names, stated = (request.query_params.getlist(key) for key in ("name", "size"))
    sizes = [int(size) for size in stated if size.isdecimal() and len(size) < 19]
    if len(sizes) != len(names):
        raise NeurobisimError("each file needs its name and its size.")
    history.begin()
    with receiving(history.store, names, sum(sizes), request.query_params.get("activity", "")) as (number, files):
        parts, held = _parts(request), b""
        for file, left in zip(files, sizes, strict=True):
            with file.open("wb") as out:
                while left and (held := held or next(parts, b"")):
                    written = out.write(held[:left])
                    held, left = held[written:], left - written
            if left:
                raise NeurobisimError(f"{names[0]}: the upload was cut short.")
        if held or next(parts, b""):
            raise NeurobisimError(f"{names[0]}: more was sent than was stated.")
    return number
