"""What `history` returns."""

from __future__ import annotations

import math
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ....devices.boards.stream import StreamInfo
from ....devices.readers.file_types import files_of, main_file
from ....models.helpers.documents import typed
from ....models.helpers.errors import NeurobisimError
from ....models.helpers.files import PathLike, existing_file
from ...answers.result import Result
from ...inputs.channels import Header
from ...inputs.options.chosen import Options
from ..kept import STAND_INS, device_of
from ..person import Person
from .entry import Entry, OwnerFacts, Summary, aim_of
from .importing import examine, receiving
from .pairs import compared
from .questions import answers, best_of, sittings
from .settling import Arrival, settle_all, tell
from .store import Store

REFERENCES = ("last", "best")
"""The words that `--reference` takes in place of a file."""


class History:
    """A person's sessions. Those from the simulator or a replay are in a second one, for ``practice``."""

    def __init__(self, person: Person, practice: bool = False) -> None:
        self.person, self.practice, self.store = person, practice, Store(person.history_folder(practice))

    def __repr__(self) -> str:
        return f"<{self.name}: {self.store.count()} {'practice ' if self.practice else ''}sessions>"

    @property
    def name(self) -> str:
        """As it was first written."""
        stores = (Store(self.person.history_folder(practice)) for practice in (False, True))
        return next(filter(None, (store.get("name") for store in stores)), self.person.name.strip())

    def begin(self) -> None:
        """Make it, if it is not there."""
        self.person.make_room()
        if not self.store.get("name"):
            self.store.set("name", self.name)

    @property
    def sessions(self) -> list[Entry]:
        """Oldest first, without those that were deleted."""
        settle_all(self.store)
        return self.store.newest()[::-1]

    def answers(self) -> dict[str, Any]:
        """Of the ``latest`` session: is it like the ``last`` and the ``best``, and the ``trend``. See docs/app.md."""
        return answers(self.sessions)

    def compare(self, a: int, b: int) -> Result:
        """Two sessions, by their numbers."""
        return compared(self.store.entry(a), self.store.entry(b))

    def add(self, path: PathLike, rest: str | int | None = None, started: str | None = None, **reading: Any) -> Entry:
        """Copy a recording into it.

        Parameters
        ----------
        rest : str or int
            A span or a phase of the recording, the number of a session that is its rest, or ``all`` or ``none``.
        started : str
            When it began, in ISO 8601, in place of what the file says.
        **reading
            ``sfreq``, ``unit``, ``board``, ``stream``, ``channels`` and ``allow_truncated``, where the file needs them.
        """
        kind = "other" if isinstance(rest, int) else rest if rest in ("all", "none", None) else "span"
        where = {"other": rest} if kind == "other" else {"span": rest} if kind == "span" else {}
        told = typed({"rest": kind, "started": started, **where, **reading}, OwnerFacts, path)
        files = files_of(existing_file(main_file(Path(path))))
        self.begin()
        size = sum(file.stat().st_size for file in files)
        with receiving(self.store, [file.name for file in files], size) as (number, scratches):
            for file, scratch in zip(files, scratches, strict=True):
                shutil.copyfile(file, scratch)
        entry = examine(self.store, number)
        try:
            return entry if told == OwnerFacts() else tell(self.store, number, told)
        except NeurobisimError:
            self.store.erase(entry)
            raise

    def arrival(self, path: Path, started: str) -> Arrival:
        self.begin()
        return Arrival(self.store, path, started)

    def reference(self, word: str, board: Header, metrics: Sequence[str]) -> Entry:
        """The ``last`` or the ``best`` that can be judged, of those that trained the same on these electrodes."""
        fitting = [one for one in sittings(self.sessions) if one.judged and _suits(one.judged, board, aim_of(metrics))]
        if not fitting or not (found := best_of(fitting, fitting[-1]) if word == "best" else fitting[-1]):
            kind = "practice session" if self.practice else "session"
            raise NeurobisimError(
                f"--reference {word}: {self.name} has no earlier {kind} of this kind that can serve as that. "
                "Leave it out this time."
            )
        return found


def _suits(found: Summary, board: Header, aim: str) -> bool:
    return found.aim == aim and found.has_signal and bool(board.keys & set(found.channels))


def history_for(options: Options, info: StreamInfo) -> History | None:
    """The one that a live session goes into. One that may be a sham goes into none, which would show its arm."""
    if options["person"] is None or options["sham"]:
        return None
    is_played = math.isfinite(info.length)
    return History(Person(options["person"]), practice=is_played or device_of(info.board) in STAND_INS)
