"""What the page may ask of people and their histories. Anything heavy goes to the worker."""

from __future__ import annotations

import inspect
import json
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, TypeVar
from urllib.parse import quote

import msgspec
from starlette.background import BackgroundTask
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from ...models.helpers.errors import NeurobisimError, describe
from ...models.helpers.files import private_folder, scratch_in
from ..inputs.folders import RECORDING_SUFFIXES
from ..person.history.entry import OwnerFacts
from ..person.history.history import History
from ..person.history.importing import COMPANIONS, MOST_BYTES
from ..person.history.scoring import choose_aim, stale
from ..person.history.store import MOST_ACTIVITY, MOST_NOTE
from ..person.history.teachers import Aim, Teachers
from ..person.person import Person, without_our_paths
from . import trainings
from .loopback import HEADERS, TooLong, reply, small_body
from .making import TrainingForm, protocol_of
from .plans import SIMULATOR, Plan, choices, nearby
from .runner import SessionSlot
from .uploads import receive
from .worker import Worker

Body = TypeVar("Body")
PAGE = 20
_MOST_BODY_BYTES = 16 * MOST_NOTE
_EXPORTS = {"original": "", "nbs": ".nbs", "edf": ".edf", "fif": ".fif", "csv": ".csv"}
_OF_A_REPORT = {
    "Content-Security-Policy": "sandbox allow-scripts allow-downloads allow-modals; default-src 'none'; "
    "script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:; frame-ancestors 'none'"
}
"""A report has scripts of its own, and so is kept from the app's origin."""


class _NewPerson(msgspec.Struct, forbid_unknown_fields=True):
    name: Annotated[str, msgspec.Meta(max_length=1000)]
    practice: bool = False
    is_same: bool = False
    """Whether they have said that they are the one who has this name already."""


class _Owner(msgspec.Struct, forbid_unknown_fields=True):
    name: Annotated[str, msgspec.Meta(max_length=1000)]


class _Edit(msgspec.Struct, forbid_unknown_fields=True):
    note: str | None = None
    was: str | None = None
    starred: bool | None = None
    deleted: bool | None = None


class _Activity(msgspec.Struct, forbid_unknown_fields=True):
    numbers: list[int]
    activity: str


class _Training(msgspec.Struct, forbid_unknown_fields=True):
    """A ``form``, which may take the place of the training with this ``key``; or else that training."""

    key: str = ""
    form: TrainingForm | None = None

    @property
    def content(self) -> bytes:
        return msgspec.toml.encode(protocol_of(self.form)) if self.form else trainings.file_of(self.key).read_bytes()


def _has_stale(teachers: Teachers) -> bool:
    return bool(stale(teachers, teachers.sessions))


def _sent(request: Request, kind: type[Body]) -> Body:
    try:
        return msgspec.json.decode(request.state.body, type=kind)
    except (msgspec.MsgspecError, UnicodeError) as error:
        raise NeurobisimError(f"that cannot be used: {str(error).replace('`$.', '`')}.") from error


def _history(request: Request) -> History:
    history = History(Person(request.path_params["key"]), practice=request.path_params["kind"] == "practice")
    if not history.person.is_known:
        raise NeurobisimError(f"nobody is called {request.path_params['key']!r} here.")
    return history


def _route(path: str, handle: Callable[[Request], Any], method: str = "GET") -> Route:
    """Each runs in a thread, and an error becomes its words."""

    async def answer(request: Request) -> Response:
        try:
            if inspect.iscoroutinefunction(handle):
                return reply(await handle(request))
            request.state.body = await small_body(request, _MOST_BODY_BYTES)
            found = await run_in_threadpool(handle, request)
            return found if isinstance(found, Response) else reply(found)
        except Exception as error:
            status = 413 if isinstance(error, TooLong) else 400 if isinstance(error, NeurobisimError) else 500
            return reply({"error": without_our_paths(describe(error))}, status)

    return Route(f"/api{path}", answer, methods=[method])


class Api:
    def __init__(self, worker: Worker, runner: SessionSlot) -> None:
        self._worker, self._runner, self._settling = worker, runner, threading.Lock()

    def routes(self) -> list[Route]:
        own = "/{kind}/{key}"
        one, two = own + "/sessions/{number:int}", own + "/pairs/{a:int}/{b:int}"
        return [
            _route("/people", self.people),
            _route("/people", self.add_person, "POST"),
            _route("/choices", lambda _: choices()),
            _route("/nearby", lambda _: nearby(), "POST"),
            _route("/trainings", self.keep_training, "PUT"),
            _route("/trainings", self.drop_training, "POST"),
            _route("/trainings/{key}", self.export_training),
            _route("/trainings/{key}", lambda request: trainings.delete(request.path_params["key"]), "DELETE"),
            _route(own + "/dry-run", self.dry_run, "POST"),
            _route("/run", lambda _: self._runner.state()),
            _route("/run", self.cancel, "DELETE"),
            _route(own, self.history),
            _route(
                own + "/answers", lambda request: self._job(request, "answers", request.query_params.get("activity"))
            ),
            _route(own, self.forget, "DELETE"),
            _route(own + "/notice", lambda request: _history(request).store.set("notice", None), "DELETE"),
            _route(one + "/person", self.move, "PUT"),
            _route(own + "/activity", self.name_activity, "PUT"),
            _route(own + "/aim", self.choose_aim, "PUT"),
            _route(own + "/start", self.start, "POST"),
            _route(own + "/imports", self.upload, "POST"),
            _route(one, lambda request: self._job(request, "session")),
            _route(one, self.edit, "PATCH"),
            _route(one, self.erase, "DELETE"),
            _route(one + "/told", self.tell, "PUT"),
            _route(one + "/export/{form}", self.export),
            _route(two, lambda request: self._job(request, "pair")),
            _route(two + "/report", self.report),
            _route(two + "/witness", lambda request: self._file(request, "witness", ".json")),
            _route(two + "/check", self.check),
        ]

    def _job(self, request: Request, name: str, *more: Any) -> Any:
        numbers = [request.path_params[key] for key in ("number", "a", "b") if key in request.path_params]
        return self._worker.run(name, _history(request).store.folder, *numbers, *more)

    def _file(self, request: Request, job: str, suffix: str, headers: dict[str, str] | None = None) -> Response:
        """What a job writes. It is made beside the history, which only this user can read, and goes when it is sent."""
        file = scratch_in(_history(request).store.folder, f"out{suffix}")
        try:
            notes = {"X-Notes": quote(json.dumps(self._job(request, job, file)))[:8000]}
        except NeurobisimError:
            file.unlink(missing_ok=True)
            raise
        kind = "text/html" if suffix == ".html" else "application/octet-stream"
        return FileResponse(file, 200, HEADERS | notes | (headers or {}), kind, BackgroundTask(file.unlink))

    def people(self, request: Request) -> list[dict[str, Any]]:
        return [card for person in Person.everyone() for card in _cards(person)]

    def add_person(self, request: Request) -> dict[str, Any]:
        sent = _sent(request, _NewPerson)
        history = History(Person(sent.name), sent.practice)
        if history.person.is_known and not sent.is_same:
            return {"key": history.person.key, "taken": history.name}
        history.begin()
        return {"key": history.person.key}

    def history(self, request: Request) -> dict[str, Any]:
        history, asked = _history(request), request.query_params.get("count", "")
        store, count = history.store, int(asked) if asked.isdecimal() and len(asked) < 9 else PAGE
        aim = store.get("aim")
        if is_pending := bool(store.unsettled() or (aim and _has_stale(Teachers.of(store)))):
            threading.Thread(target=self._settle, args=(store.folder,), daemon=True).start()
        return {
            "name": history.name,
            "count": store.count(),
            "other_count": History(history.person, not history.practice).store.count(),
            "sessions": [entry.to_json() for entry in store.newest(count)],
            "lacking": [entry.to_json() for entry in store.lacking(PAGE)],
            "rests": [
                {
                    key: msgspec.to_builtins(getattr(one, key))
                    for key in ("number", "imported", "started", "activity", "told")
                }
                for one in store.rests()
            ],
            "deleted": [entry.to_json() for entry in store.newest(count, deleted=True)],
            "calibrations": [shelf.described() for shelf in history.person.kept(history.practice)],
            "is_pending": is_pending,
            "notice": store.get("notice"),
            "activities": list(store.activities().items()),
            "aim": aim,
            "plan": store.get("plan"),
            "headsets": store.get("headsets") or {},
            "folder": str(store.folder),
            "limits": {
                "bytes": MOST_BYTES,
                "note": MOST_NOTE,
                "activity": MOST_ACTIVITY,
                "companions": COMPANIONS,
                "suffixes": RECORDING_SUFFIXES,
            },
        }

    def _settle(self, folder: Path) -> None:
        if self._settling.acquire(blocking=False):
            try:
                with suppress(NeurobisimError):
                    self._worker.run("settle", folder)
            finally:
                self._settling.release()

    def start(self, request: Request) -> Any:
        plan, history = _sent(request, Plan), _history(request)
        trainings.file_of(plan.protocol)  # or a wrong one is found only once the headset is connected
        if (plan.board == SIMULATOR) != history.practice:
            plan.reference, history = None, History(history.person, not history.practice)
        self._runner.start(plan, history)
        return self._runner.state()

    def keep_training(self, request: Request) -> str:
        sent = _sent(request, _Training)
        return trainings.keep(sent.content, "", sent.key)

    def drop_training(self, request: Request) -> str:
        return trainings.keep(request.state.body, request.query_params.get("name", ""))

    def export_training(self, request: Request) -> Response:
        content = trainings.file_of(request.path_params["key"]).read_bytes()
        return Response(content, 200, HEADERS | {"X-Notes": "[]"}, "application/toml")

    def dry_run(self, request: Request) -> Any:
        file = scratch_in(private_folder(_history(request).store.folder), "protocol.toml")
        try:
            file.write_bytes(_sent(request, _Training).content)
            return self._job(request, "dry_run", file)
        finally:
            file.unlink(missing_ok=True)

    def cancel(self, request: Request) -> None:
        if self._runner.run:
            self._runner.run.stop()

    async def upload(self, request: Request) -> Any:
        history = await run_in_threadpool(_history, request)
        number = await run_in_threadpool(receive, request, history)
        return await run_in_threadpool(self._worker.run, "examine", history.store.folder, number)

    def edit(self, request: Request) -> dict[str, Any]:
        store, number = _history(request).store, request.path_params["number"]
        store.edit(number, **msgspec.structs.asdict(_sent(request, _Edit)))
        return store.entry(number).to_json()

    def name_activity(self, request: Request) -> None:
        sent = _sent(request, _Activity)
        _history(request).name_activity(sent.numbers, sent.activity)

    def choose_aim(self, request: Request) -> None:
        choose_aim(_history(request).store, _sent(request, Aim))

    def erase(self, request: Request) -> None:
        if not (entry := _history(request).store.entry(request.path_params["number"])).deleted:
            raise NeurobisimError(f"{entry.name} has not been deleted, so it is not erased.")
        self._job(request, "erase")
        self._runner.forget(_history(request), entry.number)

    def move(self, request: Request) -> Any:
        moved = self._job(request, "move", _sent(request, _Owner).name)
        self._runner.forget(_history(request), request.path_params["number"])
        return moved

    def forget(self, request: Request) -> None:
        history, run = _history(request), self._runner.state()
        if run and run["key"] == history.person.key and run["status"] in ("connecting", "running"):
            raise NeurobisimError(f"a session of {history.name} is under way. End that first.")
        self._job(request, "forget")
        self._runner.forget(history)

    def tell(self, request: Request) -> Any:
        return self._job(request, "tell", msgspec.to_builtins(_sent(request, OwnerFacts)))

    def export(self, request: Request) -> Response:
        if (form := request.path_params["form"]) not in _EXPORTS:
            raise NeurobisimError(f"export as one of {', '.join(_EXPORTS)}.")
        return self._file(request, "export", _EXPORTS[form])

    def report(self, request: Request) -> Response:
        return self._file(request, "report", ".html", _OF_A_REPORT)

    def check(self, request: Request) -> Any:
        file = scratch_in(_history(request).store.folder, "witness.json")
        try:
            return self._job(request, "check", file)
        finally:
            file.unlink(missing_ok=True)


def _cards(person: Person) -> Iterator[dict[str, Any]]:
    """One for each of their two histories that is in use. One that is damaged does not hide the others."""
    for practice in (False, True):
        history, card = History(person, practice), {"key": person.key, "name": person.name, "practice": practice}
        if history.store.folder.exists() or person.kept(practice):
            try:
                latest = "".join(entry.started or "" for entry in history.store.newest(1))
                yield card | {"name": history.name, "count": history.store.count(), "latest": latest}
            except NeurobisimError as error:
                yield card | {"error": str(error)}
