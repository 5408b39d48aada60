"""What `history` returns."""

from __future__ import annotations

import math
import os
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ....devices.boards.stream import StreamInfo
from ....devices.readers.events import events_beside
from ....devices.readers.file_types import files_of, main_file
from ....models.helpers.documents import typed
from ....models.helpers.errors import NeurobisimError
from ....models.helpers.files import PathLike, existing_file
from ....models.helpers.progress import note, progress
from ...answers.result import Result
from ...inputs.channels import Header
from ...inputs.folders import is_folder, with_folders_opened
from ...inputs.options.chosen import Options
from ..kept import STAND_INS, device_of
from ..person import Person
from . import erasing
from .asking import answers_in, pair_in
from .entry import Entry, OwnerFacts, Summary, aim_of
from .importing import examine, receiving
from .pairs import compared
from .questions import best_of
from .scoring import aim_words, choose_aim, up_to_date
from .settling import Arrival, settle_all, tell
from .store import MOST_ACTIVITY, Store
from .teachers import Aim, Teachers, sittings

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
        return list(up_to_date(self.store).sessions)

    def answers(self, activity: str | None = None) -> dict[str, Any]:
        """Of the ``latest`` session, or an activity's: is it like the ``last`` and the ``best``, and the ``trend``.

        ``days`` has each band by region over that activity's sessions. See docs/app.md.
        """
        settle_all(self.store)
        return answers_in(self.store, activity)

    def compare(self, a: int, b: int) -> Result:
        """Two sessions, by their numbers: from their own rests, or else from the person's other days."""
        settle_all(self.store)
        return compared(*pair_in(self.store, a, b))

    def name_activity(self, numbers: int | Iterable[int], activity: str) -> None:
        """Say what the person was doing in these sessions. An empty name takes it away."""
        self.store.name_activity([numbers] if isinstance(numbers, int) else numbers, activity)

    def choose_target(self, target: str, zero: str) -> str:
        """One activity to train toward, and another to measure it from. Two empty names take the choice back.

        Imported sessions then have focus and a time in target. Returns how well the two are told apart.
        """
        choose_aim(self.store, Aim(target, zero))
        settle_all(self.store)
        return aim_words(Teachers.of(self.store))

    def add_all(self, paths: PathLike | Iterable[PathLike], activity: str | None = None) -> list[Entry]:
        """Copy recordings into it, and all that are in folders. Each of those has its folder's name as its activity.

        A file that is already there, or cannot be read, is passed over with a note. Returns those that were added.
        """
        given, added = [paths] if isinstance(paths, str | os.PathLike) else list(paths), []
        files = [(file, file is not one) for one in given for file in with_folders_opened([one])]
        self.store.activity_named(activity or "")
        for at, (file, is_in_folder) in enumerate(files, 1):
            progress("Adding file %d of %d", at, len(files))
            offer = Path(file).resolve().parent.name[:MOST_ACTIVITY] if is_in_folder else ""
            try:
                added.append(self.add(file, activity=offer if activity is None else activity))
            except NeurobisimError as error:
                if len(files) == 1:
                    raise
                note(f"Not added: {error}")
        return added

    def add(
        self,
        path: PathLike,
        rest: str | int | None = None,
        started: str | None = None,
        activity: str = "",
        **reading: Any,
    ) -> Entry:
        """Copy a recording into it. Most need nothing else.

        Parameters
        ----------
        rest : str or int
            A span or a phase of the recording, the number of a session that is its rest, or ``all`` or ``none``.
        started : str
            When it began, in ISO 8601, in place of what the file says.
        activity : str
            What the person was doing.
        **reading
            ``sfreq``, ``unit``, ``board``, ``stream``, ``channels`` and ``allow_truncated``, where the file needs them.
        """
        if is_folder(Path(path)):
            raise NeurobisimError(f"{path}: is a folder. `add_all` takes those.")
        kind = "other" if isinstance(rest, int) else rest if rest in ("all", "none", None) else "span"
        where = {"other": rest} if kind == "other" else {"span": rest} if kind == "span" else {}
        told = typed({"rest": kind, "started": started, **where, **reading}, OwnerFacts, path)
        files = files_of(existing_file(main_file(Path(path))))
        files += filter(None, [events_beside(files[0])])
        self.begin()
        size = sum(file.stat().st_size for file in files)
        with receiving(self.store, [file.name for file in files], size, activity) as (number, scratches):
            for file, scratch in zip(files, scratches, strict=True):
                shutil.copyfile(file, scratch)
        entry = examine(self.store, number)
        try:
            return entry if told == OwnerFacts() else tell(self.store, number, told)
        except NeurobisimError:
            self.store.erase(entry)
            raise

    def erase(self, number: int) -> None:
        """A session, for good. The person's calibration is learned again without it, or goes if too little is left."""
        erasing.erase(self.person, self.store, number)

    def move(self, number: int, person: str) -> Entry:
        """Give a session to the person whose it is, with its note and star, and erase it here. Returns it there."""
        other = History(Person(person, self.person.folder), self.practice)
        if other.person.key == self.person.key:
            raise NeurobisimError(f"it is {self.name}'s already. Choose another person.")
        settle_all(self.store)
        self.store.entry(number)
        other.begin()
        return erasing.move(self.person, self.store, number, other.person, other.store)

    def forget(self) -> None:
        """Erase this person: all their sessions, those for practice too, and their calibrations."""
        erasing.forget(self.person)

    def arrival(self, path: Path, started: str) -> Arrival:
        self.begin()
        return Arrival(self.store, path, started)

    def usual_headset(self, board: str) -> str:
        """The name of the one that their last session on this kind of board came from, or nothing."""
        return str((self.store.get("headsets") or {}).get(board, ""))

    def remember_headset(self, board: str, name: str) -> None:
        self.store.set("headsets", (self.store.get("headsets") or {}) | {board: name})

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
