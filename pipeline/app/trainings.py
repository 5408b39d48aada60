"""The trainings on offer: those that we ship, and protocol files in a folder beside the people."""

from __future__ import annotations

import re
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from ... import data
from ...devices.recording import marker_name
from ...models.helpers.documents import read_toml
from ...models.helpers.errors import NeurobisimError
from ...models.helpers.files import private_folder, scratch_in
from ..inputs.options.chosen import Options
from ..inputs.options.keywords import LiveOptions
from ..inputs.protocol import protocol_options, protocol_rules, read_protocol
from ..person.history.entry import aim_of
from ..person.person import data_folder
from .making import form_of

SHIPPED = ("focus", "calm", "alert")
"""Each is a file in `data`: a baseline and then the training, whose length is chosen at the start."""


def _folder() -> Path:
    return data_folder() / "trainings"


def file_of(key: str) -> Path:
    file = (data.folder if key in SHIPPED else _folder()) / f"{key}.toml"
    if not (re.fullmatch(r"[\w-]+", key) and file.is_file()):
        raise NeurobisimError("that `protocol` is not on the list of trainings.")
    return file


def described(file: Path) -> dict[str, Any]:
    """Raises unless it is a protocol that the app can run."""
    phases, table = read_protocol(file), read_toml(file)
    options = Options("a training", {}, LiveOptions, protocol_options(file))
    protocol_rules(file)
    if options["sham"]:
        raise NeurobisimError(f"{file}: has a sham, and such a study is run from the command line.")
    return {
        "key": file.stem,
        "name": marker_name(table.get("name", "")) or re.sub(r"-[0-9a-f]{8}$", "", file.stem),
        "about": table.get("about", ""),
        "aim": aim_of(options.given.get("metric", ())),
        "channels": options.given.get("channels") or (),
        "seconds": sum(phase.seconds for phase in phases),
        "is_own": file.parent != data.folder,
        "form": msgspec.to_builtins(form_of(table)),
    }


def on_offer() -> list[dict[str, Any]]:
    """One that was spoilt by hand is listed with its ``fault``."""
    found = []
    for file in [*map(file_of, SHIPPED), *sorted(_folder().glob("[!.]*.toml"))]:
        try:
            found.append(described(file))
        except NeurobisimError as error:
            found.append({"key": file.stem, "name": file.stem, "is_own": True, "fault": str(error)})
    return found


def keep(content: bytes, name: str, replaces: str = "") -> str:
    """Returns its key. ``name`` is for one that names itself nothing, and for errors."""
    draft = scratch_in(private_folder(_folder()), "draft.toml")
    try:
        draft.write_bytes(content)
        name = marker_name(read_toml(draft).get("name") or re.sub(r"(?i)\.toml$", "", name))
        described(draft)
        if not name:
            raise NeurobisimError("give the training a name.")
        key = re.sub(r"\W+", "-", name.casefold()).strip("-")[:40] + f"-{zlib.crc32(name.casefold().encode()):08x}"
        for other in on_offer():
            is_taken = other["key"] != replaces and (other["key"] == key or other["name"].casefold() == name.casefold())
            if is_taken and file_of(other["key"]).read_bytes() != content:
                raise NeurobisimError(f"there is another training called {name!r}. Rename one, or delete that first.")
            if is_taken:
                return str(other["key"])
        draft.replace(_folder() / f"{key}.toml")
    except NeurobisimError as error:
        raise NeurobisimError(str(error).replace(str(draft), name)) from error
    finally:
        draft.unlink(missing_ok=True)
    if replaces not in ("", key):
        with suppress(NeurobisimError):
            delete(replaces)
    return key


def delete(key: str) -> None:
    """Sessions keep the text of theirs."""
    if key in SHIPPED:
        raise NeurobisimError("that training comes with neurobisim, and stays.")
    file_of(key).unlink()
