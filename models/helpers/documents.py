"""Read TOML files, and our versioned JSON files: witnesses, calibrations and game logs."""

from __future__ import annotations

import json
import re
from typing import Any, TypeVar

from .errors import NeurobisimError, require_known
from .files import PathLike
from .text import read_text

_MAX_TOML_BYTES = 1 << 20
Value = TypeVar("Value")


def read_toml(path: PathLike) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(read_text(path, _MAX_TOML_BYTES))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise NeurobisimError(f"{path}: is not valid TOML ({error}).") from error


def typed(values: Any, kind: type[Value], source: PathLike) -> Value:
    """Values from TOML or JSON as a record. The error names the key that is missing, unknown or of the wrong type."""
    import msgspec

    try:
        return msgspec.convert(values, kind)
    except msgspec.ValidationError as error:
        if unknown := re.search("unknown field `(.*?)`", str(error)):
            records = msgspec.json.schema(kind)["$defs"].values()
            require_known(
                [unknown[1]], {key for one in records for key in one["properties"]} - {unknown[1]}, str(source)
            )
        raise NeurobisimError(f"{source}: {str(error).replace('`$.', '`')}.") from error


def require_version(table: dict[str, Any], newest: int, what: str, source: PathLike) -> None:
    """Takes the version out of a TOML file's table. It may be in quotes, or left out."""
    if (version := str(table.pop("version", newest)).strip().removesuffix(".0")) == str(newest):
        return
    if version.isdecimal() and len(version) < 10 and int(version) > newest:
        raise NeurobisimError(f"{source}: this release reads {what} version {newest} only. Upgrade neurobisim.")
    raise NeurobisimError(
        f"{source}: `version` is that of the {what} format. Write version = {newest}, or leave it out."
    )


def read_document(path: PathLike, kind: str, newest: int, limit: int = 2 << 30) -> dict[str, Any]:
    what = kind.removeprefix("neurobisim-")
    try:
        document = json.loads(read_text(path, limit))
    except (ValueError, RecursionError) as error:
        raise NeurobisimError(f"{path}: is not a {what} file: its JSON is cut or damaged ({error}).") from error
    if not isinstance(document, dict) or document.get("format") != kind:
        raise NeurobisimError(f"{path}: is not a neurobisim {what} file. Check the order of the arguments.")
    if document.get("version") not in range(1, newest + 1):
        raise NeurobisimError(
            f"{path}: has {what} format {document.get('version')!r}, and this release reads up to {newest}. "
            "Upgrade neurobisim."
        )
    return document
