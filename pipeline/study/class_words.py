"""What the sessions of one class have in common, in words that are true of all of them."""

from __future__ import annotations

from collections import Counter

from ...models.sessions import dynamics, response
from ...models.sessions.shares import course_words, word_of
from ..encoding.encoded import Encoding
from ..encoding.systems import EncodedInput

_SHOWN = 6


def _some(items: list[str]) -> str:
    return "; ".join(items[:_SHOWN]) + f"; and {len(items) - _SHOWN:,} more" * (len(items) > _SHOWN)


def _moves(session: Encoding) -> str:
    settings = session.recipe.settings
    least = settings.min_count or dynamics.DEFAULT_MIN_COUNT
    moves = sorted(
        move for move, count in dynamics.count_moves(session.cells, settings.context).items() if count >= least
    )
    return _some(
        [f"stays {word_of(m[0])}" if len(set(m)) == 1 else "goes " + " to ".join(map(word_of, m)) for m in moves]
    )


def _answers(session: Encoding) -> str:
    settings = session.recipe.settings
    counts = Counter(response.answer_to(session.session, index, settings) for index in range(len(session.cues)))
    kept = sorted(
        one for one, count in counts.items() if one and count >= (settings.min_count or response.DEFAULT_MIN_COUNT)
    )
    return _some([f"at {cue!r}, {word_of(before)} becomes {word_of(after)}" for before, cue, after in kept])


def class_words(sides: list[EncodedInput]) -> str:
    """Hidden labels and weaker relations can join sessions that read differently, and each reading is then given."""
    readings = []
    for side in sides[:50]:
        if (session := side.encoding) is None:
            readings.append("a transition system")
        elif tell := {"dynamics": _moves, "response": _answers}.get(session.recipe.settings.model):
            readings.append(tell(session))
        else:
            readings.append(course_words(session.session, session.recipe.settings))
    return "; or ".join(list(dict.fromkeys(readings))[:3])
