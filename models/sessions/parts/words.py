"""Parts in plain words. The sessions are A and B."""

from __future__ import annotations

from collections.abc import Sequence

from ...cells import WORDS
from ...helpers.words import clock, plural
from ..track import Pair, Track
from .part import Part
from .reading import Row, reading_of

_SHOWN_CONDITIONS = 6


def listed(items: Sequence[str]) -> str:
    shown = [*items[:_SHOWN_CONDITIONS], *[f"{len(items) - _SHOWN_CONDITIONS} more"] * (len(items) > _SHOWN_CONDITIONS)]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def _when(part: Part, track: Track) -> str:
    return " to ".join(clock(round(track.start_s + time)) for time in part.spans[0])


def course_words(parts: Sequence[Part], track: Track | None = None) -> str:
    """What follows "was". With a ``track``, a course of three parts or more has its times."""
    words = [WORDS[part.level] for part in parts]
    if parts[0].condition:
        return listed([f"{word} during {part.condition!r}" for word, part in zip(words, parts, strict=True)])
    if len(parts) < 3:
        return f"{words[0]} throughout" if len(parts) == 1 else f"{words[0]}, then {words[1]}"
    usual = max(words[:2] + words[2:], key=lambda word: (words.count(word), word == words[0]))
    others = [(word, part) for word, part in zip(words, parts, strict=True) if word != usual]
    if track:
        times = {word: [f"from {_when(part, track)}" for own, part in others if own == word] for word, _ in others}
        return f"{usual}, but " + ", and ".join(f"{word} {listed(own)}" for word, own in times.items())
    if len(set(words)) == 2 and words[0] == words[-1]:
        return f"{usual}, with {plural(len(others), f'{others[0][0]} stretch', f'{others[0][0]} stretches')}"
    return f"{listed(words)}, in that order"


def lead_words(row: Row, shares_rest: bool) -> str:
    """Who was more focused in a part that both have, and by how much."""
    assert row[0] and row[1]
    lead, width = row[0].lead_over(row[1], shares_rest)
    size = f"by {abs(lead):.1f} thresholds (95% interval {abs(lead) - width:.1f} to {abs(lead) + width:.1f})"
    return f"{'A' if lead > 0 else 'B'} was more focused, {size}"


def where_words(row: Row, pair: Pair) -> str:
    """Where a row lies, as the start of a sentence."""
    part, side = min(
        ((part, side) for side, part in enumerate(row) if part), key=lambda one: share_of(one[0], pair[one[1]])
    )
    if part.condition:
        return f"During {part.condition!r}"
    return "Throughout" if share_of(part, pair[side]) > 0.999 else f"From {_when(part, pair[side])} of {'AB'[side]}"


def share_of(part: Part, track: Track) -> float:
    return part.seconds / sum(one.seconds for one in reading_of(track).parts)


def levels_words(row: Row) -> str:
    first, second = (f"{WORDS[part.level]} ({part.value:+.1f})" if part else "" for part in row)
    return f"A was {first} and B {second}"


def conditions_words(rows: Sequence[Row]) -> str:
    """Which conditions only one of them has."""
    only = [[repr(part.condition) for row in rows if (part := row[side]) and not row[1 - side]] for side in (0, 1)]
    return "; ".join(f"only {name} has {listed(own)}" for name, own in zip("AB", only, strict=True) if own)
