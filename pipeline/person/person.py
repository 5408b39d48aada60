"""What goes by the name given as `--person`: their kept calibrations, and their earlier sessions."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ...devices.store.reader import Outline, read_outline
from ...devices.store.schema import SUFFIX
from ...models.helpers.errors import NeurobisimError
from ...models.helpers.files import private_folder
from ..inputs.channels import Header
from ..inputs.names import person_key
from .kept import STAND_INS, KeptCalibration

HISTORY, PRACTICE = ".history", ".practice"


def _folder() -> Path:
    from platformdirs import user_data_path

    return user_data_path("neurobisim", appauthor=False) / "people"


@dataclass(frozen=True)
class Person:
    """The one owner of where a person's calibration and sessions are."""

    name: str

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
        return _folder() / f"{self.key}{PRACTICE if practice else HISTORY}"

    def make_room(self) -> Path:
        """The folder of all people, which only this user can read."""
        try:
            return private_folder(_folder())
        except OSError as error:
            raise NeurobisimError(f"{_folder()}: cannot be made to keep people in ({error.strerror}).") from error

    def kept(self, practice: bool) -> list[KeptCalibration]:
        """Their calibrations: those of the simulator, or the others."""
        files = (file for file in sorted(_folder().glob("*.json")) if file.stem.partition("@")[0] == self.key)
        return [shelf for shelf in map(KeptCalibration, files) if (shelf.device in STAND_INS) == practice]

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
