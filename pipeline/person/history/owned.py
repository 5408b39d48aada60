"""What only the owner of a history knows, kept a second time beside its list, which may be lost."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ....models.helpers.documents import read_document
from ....models.helpers.errors import NeurobisimError
from ....models.helpers.files import replacing

FORMAT, VERSION = "neurobisim-owner", 1
SUFFIX, OF_HISTORY = ".owner.json", "history.owner.json"
COLUMNS = ("number", "file", "imported", "started", "at", "note", "starred", "deleted", "told", "activity")
_MOST_BYTES = 1 << 20


def write_owned(file: Path, facts: Mapping[str, Any]) -> None:
    with replacing(file, sweep=False) as scratch:
        scratch.touch(0o600)
        scratch.write_text(json.dumps({"format": FORMAT, "version": VERSION, **facts}), encoding="ascii")


def read_owned(file: Path) -> dict[str, Any] | None:
    """None if it is missing or damaged."""
    try:
        found = read_document(file, FORMAT, VERSION, _MOST_BYTES)
    except NeurobisimError:
        return None
    return {key: value for key, value in found.items() if key not in ("format", "version")}
