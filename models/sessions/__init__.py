"""From a session's cells to an LTS. A new model is one `Model` and one line in `MODELS`."""

from __future__ import annotations

from .changes import Changes
from .dynamics import Dynamics
from .model import Model
from .parts.model import Parts
from .response import Response
from .sequence import CellByCell
from .usual.model import AsUsual

MODELS: dict[str, type[Model]] = {
    "sequence": CellByCell,
    "parts": Parts,
    "usual": AsUsual,
    "changes": Changes,
    "dynamics": Dynamics,
    "response": Response,
}
