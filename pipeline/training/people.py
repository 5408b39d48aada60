"""What goes by the name given as `--person`: a kept calibration, and their earlier sessions."""

from __future__ import annotations

import re
import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...devices.store.reader import read_meta
from ...devices.store.schema import SUFFIX
from ...models.errors import NeurobisimError

_NAME = re.compile(r"\w[\w .'-]{0,59}")


def person_key(name: object) -> str:
    """Letter case does not matter."""
    plain = unicodedata.normalize("NFC", str(name).strip()).casefold()
    if not _NAME.fullmatch(plain):
        raise NeurobisimError(f"--person takes a name of up to 60 letters, digits, spaces and . ' - _; not {name!r}.")
    return plain


def earlier_sessions(name: str, output: Path) -> list[dict[str, Any]]:
    """The `read_meta` of this person's other sessions in the folder of a new one, oldest first."""
    found = []
    for file in output.parent.glob(f"*{SUFFIX}"):
        with suppress(NeurobisimError, OSError):
            meta = read_meta(file)
            if (meta.get("shown") or {}).get("person") == person_key(name) and file.name != output.name:
                found.append(meta | {"file": file.name})
    return sorted(found, key=lambda meta: (meta["started"], meta.get("updated", 0), meta["file"]))


def person_file(name: str) -> Path:
    """The folder is made, so that a session cannot find it missing."""
    from platformdirs import user_data_path

    plain = person_key(name)
    folder = user_data_path("neurobisim", appauthor=False) / "people"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise NeurobisimError(f"{folder}: cannot be made to keep calibrations in ({error.strerror}).") from error
    return folder / f"{plain}.json"
