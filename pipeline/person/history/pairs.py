"""Two sessions of a history, compared as `compare` does."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from ....models.helpers.errors import NeurobisimError
from ...answers.asking import answer
from ...answers.result import Result
from ...inputs.options.chosen import Options
from ...inputs.options.keywords import PairOptions
from .entry import FOCUS, Entry

_BY_REST = (
    "They were not made in the same way, so this is judged from each one's rest alone: focus is a fall of alpha and a "
    "rise of beta."
)


def _is_mixed(a: Entry, b: Entry) -> bool:
    return bool(a.judged and b.judged and a.judged.metric != b.judged.metric)


def compared(a: Entry, b: Entry) -> Result:
    """By parts. Raises if one of them cannot be judged, or they share no electrode."""
    if a.number == b.number:
        raise NeurobisimError("choose two different sessions.")
    for entry in (a, b):
        if not entry.summary:
            raise NeurobisimError(f"{entry.name} is still being recorded or read.")
        if entry.summary.unjudged:
            raise NeurobisimError(f"{entry.name} cannot be judged. {entry.summary.unjudged}")
    return answer((a.as_input(), b.as_input()), "strong", Options("compare", {}, PairOptions))


def in_words(a: Entry, b: Entry, comparing: Callable[[Entry, Entry], Result] = compared) -> dict[str, Any]:
    """The ``verdict``, its ``text`` and the ``parts``. What keeps them from being compared is `unknown` too."""
    pair: dict[str, Any] = {"sessions": [a.number, b.number], "aim": FOCUS, "parts": [], "is_proved": False}
    try:
        result = comparing(a, b)
    except NeurobisimError as error:
        return pair | {"verdict": "unknown", "text": capitalised(str(error)), "is_drawn": False}
    text = capitalised(result.answer((a.name, b.name))) + (f" {_BY_REST}" if _is_mixed(a, b) else "")
    aim = a.judged.aim if a.judged and not _is_mixed(a, b) else FOCUS
    facts = {"verdict": result.verdict, "text": text, "parts": result.parts, "aim": aim}
    return pair | facts | {"is_proved": result.holds is not None, "is_drawn": True}


def capitalised(text: str) -> str:
    return re.sub(r"(^|\. )([a-z])", lambda found: found[1] + found[2].upper(), text)
