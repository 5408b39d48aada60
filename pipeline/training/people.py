"""What goes by the name given as `--person`: their kept calibrations, and their earlier sessions."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ...devices.store.reader import Outline, read_outline
from ...devices.store.schema import SUFFIX
from ...models.errors import NeurobisimError
from ...models.files import private_folder
from ..inputs.channels import Header
from ..inputs.names import person_key
from .shelf import Shelf


@dataclass(frozen=True)
class Person:
    """The one owner of where a person's calibration and sessions are."""

    name: str

    @property
    def key(self) -> str:
        return person_key(self.name)

    def shelves(self, board: Header, device: str) -> tuple[Shelf | None, Shelf]:
        """The one whose calibration may serve this headset, if any, and the one that a new calibration of it goes to.

        A person's first headset has the plain name. The folder is made, so that a session cannot find it missing.
        """
        from platformdirs import user_data_path

        folder = user_data_path("neurobisim", appauthor=False) / "people"
        try:
            private_folder(folder)
        except OSError as error:
            raise NeurobisimError(f"{folder}: cannot be made to keep calibrations in ({error.strerror}).") from error
        first, own = Shelf(folder / f"{self.key}.json"), Shelf(folder / f"{self.key}@{device}.json")
        serving = next((shelf for shelf in (own, first) if shelf.serves(board)), None)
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
