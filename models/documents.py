"""Read TOML files, and our versioned JSON files: witnesses, calibrations and game logs."""

from __future__ import annotations

import json
from typing import Any

from .errors import NeurobisimError
from .files import PathLike
from .text import read_text

_MAX_TOML_BYTES = 1 << 20


def read_toml(path: PathLike) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(read_text(path, _MAX_TOML_BYTES))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise NeurobisimError(f"{path}: is not valid TOML ({error}).") from error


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
