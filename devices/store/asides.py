"""Which markers of a saved session are only its wearer's notes."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from ...models.helpers.phases import END_SUFFIX, PLAIN_MARK
from ..recording import Marker
from ..stored import FeedbackRecord

_BRINGING_MARKERS = ("simulator", "replay", "playback", "lsl", "stream")


def asides_among(
    markers: Sequence[Marker], shown: FeedbackRecord | None, noted: Collection[str] | None, board: str
) -> frozenset[str]:
    """Their names, in lower case. Beside a protocol, all but its phases are notes.

    Sessions from before ``noted`` was stored have only their board to go by, and the names that keys give.
    """
    own = {(phase.name + end).casefold() for phase in (shown.phases if shown else ()) for end in ("", END_SUFFIX)}
    names = {name.casefold() for _, name in markers}
    if shown and (shown.protocol or (noted is None and not board.startswith(_BRINGING_MARKERS))):
        asides = names - own
    else:
        asides = {
            name for name in names - own if (shown and re.fullmatch(r"\D", name) if noted is None else name in noted)
        }
    return frozenset({*asides, PLAIN_MARK} - own)
