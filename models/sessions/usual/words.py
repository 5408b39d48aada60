"""Parts against the usual, in plain words and as rows."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from ...cells import SYMBOLS
from ..parts.words import listed
from ..track import Track
from .reading import RANGE, UsualPart

AS_USUAL = "as usual"


def unusual_words(part: UsualPart) -> str:
    """Such as "more alpha behind the ears than usual"."""
    kinds = []
    for trit, word in ((1, "more"), (-1, "less")):
        places = dict[str, list[str]]()
        for name in (name for name, own in zip(part.usual.names, part.trits, strict=True) if own == trit):
            band, place = name.split(" ", 1)
            places.setdefault(place, []).append(band)
        for bands in dict.fromkeys(map(tuple, places.values())):
            kinds.append(
                f"{word} {listed(bands)} {listed([place for place in places if tuple(places[place]) == bands])}"
            )
    return f"{', and '.join(kinds)}{',' * (len(kinds) > 1)} than usual" if kinds else AS_USUAL


def with_verb(parts: Sequence[UsualPart], is_plural: bool = False) -> str:
    """What follows a session's name."""
    said = [
        f"had {unusual_words(part)}" if any(part.trits) else f"{'were' if is_plural else 'was'} {AS_USUAL}"
        for part in parts
    ]
    return ", then ".join(said)


def part_row(part: UsualPart, track: Track) -> dict[str, Any]:
    """A ``change`` of 0.2 is a fifth more power than usual. ``low`` and ``high`` bound its usual range."""
    features = [
        {"name": name, "level": SYMBOLS[trit + 1]}
        | {
            key: round(math.expm1(log), 3)
            for key, log in (("change", change), ("low", -RANGE * sd), ("high", RANGE * sd))
        }
        for name, trit, change, sd in zip(part.usual.names, part.trits, part.changes, part.spreads, strict=True)
    ]
    return {
        "words": unusual_words(part),
        "distance": round(part.distance, 3),
        "features": features,
        "spans": [[round(track.start_s + time, 3) for time in (part.start, part.stop)]],
        "seconds": round(part.stop - part.start, 3),
    }
