"""The forms in which rules are given. Any command may have to tell them from its other inputs."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..helpers.files import PathLike

RulesLike = PathLike | Sequence[Mapping[str, Any]] | Mapping[str, Any]


def is_rules(value: Any) -> bool:
    if isinstance(value, str | os.PathLike):
        return Path(value).suffix.lower() == ".toml"
    return isinstance(value, Mapping) or (
        isinstance(value, list | tuple) and all(isinstance(one, Mapping) for one in value)
    )
