"""What goes by the name given as `--person`: their kept calibrations, and their earlier sessions."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ...devices.recording import Recording
from ...devices.store.reader import Outline, read_outline
from ...devices.store.schema import SUFFIX
from ...models.helpers.errors import NeurobisimError
from ...models.helpers.files import private_folder
from ..inputs.channels import Header
from ..inputs.names import person_key
from .kept import EARLIER, STAND_INS, KeptCalibration, is_from

HISTORY, PRACTICE = ".history", ".practice"
_SUFFIXES = (HISTORY, PRACTICE, ".json", ".signal")


def data_folder() -> Path:
    from platformdirs import user_data_path

    return user_data_path("neurobisim", appauthor=False)


def _folder() -> Path:
    return data_folder() / "people"


@dataclass(frozen=True)
class Person:
    """The one owner of where a person's calibration and sessions are."""

    name: str
    folder: Path = field(default_factory=_folder, repr=False)
    """That of all people."""

    @classmethod
    def everyone(cls) -> list[Person]:
        """All who have a calibration or a history."""
        keys = set()
        for path in _folder().glob("*"):
            if path.suffix in (".json", HISTORY, PRACTICE):
                with suppress(NeurobisimError):
                    keys.add(person_key(path.stem.partition("@")[0]))
        return [cls(key) for key in sorted(keys)]

    @property
    def key(self) -> str:
        return person_key(self.name)

    @property
    def is_known(self) -> bool:
        return any(self.history_folder(kind).exists() or self.kept(kind) for kind in (False, True))

    def history_folder(self, practice: bool) -> Path:
        return self.folder / f"{self.key}{PRACTICE if practice else HISTORY}"

    def make_room(self) -> Path:
        """The folder of all people, which only this user can read."""
        try:
            return private_folder(self.folder)
        except OSError as error:
            raise NeurobisimError(f"{self.folder}: cannot be made to keep people in ({error.strerror}).") from error

    def kept(self, practice: bool) -> list[KeptCalibration]:
        """Their calibrations: those of the simulator, or the others."""
        files = (file for file in sorted(self.folder.glob("*.json")) if file.stem.partition("@")[0] == self.key)
        return [shelf for shelf in map(KeptCalibration, files) if (shelf.device in STAND_INS) == practice]

    def belongings(self) -> list[Path]:
        """Every file and folder that is theirs, also among those that were set aside."""
        paths = [*self.folder.glob("*"), *self.folder.glob(f"{EARLIER}/*/*")]
        return [one for one in paths if one.suffix in _SUFFIXES and one.stem.partition("@")[0] == self.key]

    def unlearn(self, session: Recording | None, started: str | None, seconds: float) -> None:
        """Take a session out of each of their calibrations. One that cannot be read is known by its time."""
        for file in {one.with_suffix(".json").name for one in self.belongings() if one.suffix == ".signal"}:
            with (shelf := KeptCalibration(self.folder / file)).locked():
                shelf.unlearn(lambda sitting: is_from(sitting, session, started, seconds))

    def shelves(self, board: Header, device: str) -> tuple[KeptCalibration | None, KeptCalibration]:
        """The one whose calibration may serve this headset, if any, and the one that a new calibration of it goes to.

        A person's first headset has the plain name. The folder is made, so that a session cannot find it missing.
        """
        folder = self.make_room()
        first, own = KeptCalibration(folder / f"{self.key}.json"), KeptCalibration(folder / f"{self.key}@{device}.json")
        serving = next((shelf for shelf in (own, first) if shelf.serves(board, device)), None)
        is_first = not own.file.exists() and (not first.file.exists() or (serving is first and first.is_from(device)))
        return serving, first if is_first else own

    def sessions_beside(self, new: Path) -> list[Outline]:
        """Their other sessions in the folder of a new one, oldest first."""
        found, key = [], self.key
        for file in new.parent.glob(f"*{SUFFIX}"):
            with suppress(NeurobisimError, OSError):
                session = read_outline(file)
                if session.shown and session.shown.person == key and file.name != new.name:
                    found.append(session)
        return sorted(found, key=lambda session: (session.started, session.updated, session.path))


def without_our_paths(text: str) -> str:
    """For a page, where a name that we made up for a file means nothing. A damaged list must be found, and stays."""
    own = re.escape(f"{_folder()}{os.sep}")
    text = re.sub(own + rf"[^\\/]+(?:{HISTORY}|{PRACTICE})[\\/](?!history\.db)[\w.-]*\w", "the session's file", text)
    return re.sub(own + r"[^\\/]+?\.(json|signal[\\/][\w.-]*\w)", "your calibration", text)
