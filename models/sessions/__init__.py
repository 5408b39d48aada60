"""From a session's cells to an LTS. A new model is one file and one line in `MODELS`."""

from __future__ import annotations

from collections.abc import Callable

from ..lts import LTS
from .chains import changes, sequence
from .dynamics import dynamics
from .response import response
from .session import ModelSettings, Session

MODELS: dict[str, Callable[[Session, ModelSettings], LTS]] = {
    "sequence": sequence,
    "changes": changes,
    "dynamics": dynamics,
    "response": response,
}

__all__ = ["MODELS", "ModelSettings", "Session"]
