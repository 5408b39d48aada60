"""From a session's cells to an LTS. A new model is one file and one line in `MODELS`."""

from __future__ import annotations

from collections.abc import Callable

from ..lts import LTS
from . import chains, dynamics, response
from .track import ModelSettings, Session

MODELS: dict[str, Callable[[Session, ModelSettings], LTS]] = {
    "sequence": chains.sequence,
    "changes": chains.changes,
    "dynamics": dynamics.dynamics,
    "response": response.response,
}

__all__ = ["MODELS", "ModelSettings", "Session"]
