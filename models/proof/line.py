"""One line of play that ends where two systems part."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Line:
    """Both sides do ``events``, through the states ``lefts`` and ``rights`` (one more than the events).

    An entry there is one state or a set of them. Then ``side`` (0 is left) does ``last``, which the other
    cannot; or it refuses the labels ``refused``; or the two states carry different trits. During the first
    ``forced`` events neither side had another way to do them.
    """

    events: Sequence[int] | Any
    lefts: Sequence[Any] | Any
    rights: Sequence[Any] | Any
    ending: Literal["event", "refusal", "trit"]
    side: int = 0
    last: int = -1
    refused: tuple[int, ...] = ()
    forced: int = 0
