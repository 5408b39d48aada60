"""Say where two sessions part in terms of time and focus, not of states and labels."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...models.cells import NOTHING, WORDS, to_text
from ...models.sessions import dynamics, response
from ...models.sessions.chains import change_windows
from ...models.sessions.shares import word_of
from ..config.spans import clock
from ..encoding.encoded import Encoding

Pair = tuple[Encoding, Encoding]
_NAMES = ("A", "B")
_SHOWN_LEVELS = 8

AGREEMENTS = {
    "sequence": "The sessions have the same cell in every window.",
    "changes": "Focus passes through the same levels in the same order.",
    "dynamics": "The sessions make the same moves between levels.",
    "response": "Focus answers the same cues in the same ways.",
}


@dataclass(frozen=True)
class Parting:
    """A sentence, and the window of each session that it speaks of."""

    sentence: str
    windows: tuple[int | None, int | None]


def step_windows(session: Encoding, model: str) -> np.ndarray | None:
    """The window of each transition, for the models that are chains."""
    if model == "changes":
        return change_windows(session.session, session.recipe.settings)
    return np.arange(len(session.cells)) if model == "sequence" else None


def _score(session: Encoding, window: int) -> str:
    focus = session.focus_at(window)
    return "" if focus is None else f" ({focus:.2f})"


def _state(session: Encoding, window: int) -> str:
    if window >= len(session.cells):
        return "had ended"
    cell = int(session.cells[window])
    return "had no usable signal" if cell == NOTHING else f"was {WORDS[cell]}{_score(session, window)}"


def _sequence(pair: Pair, step: int) -> Parting:
    first, second = (_state(session, step) for session in pair)
    if first.startswith("was focused") and second.startswith("was unfocused"):
        second = f"was not{_score(pair[1], step)}"
    here, there = (session.clock_at(step) for session in pair)
    return Parting(f"At {here} A {first} and B{f' (at its {there})' * (there != here)} {second}.", (step, step))


def _changes(pair: Pair, step: int) -> Parting:
    places = [change_windows(session.session, session.recipe.settings) for session in pair]
    windows = [int(place[step]) if step < len(place) else None for place in places]
    clauses = [
        "stayed so to the end"
        if window is None
        else f"{'turned' if step else 'began'} {WORDS[int(session.cells[window])]} at "
        f"{session.clock_at(window)}{_score(session, window)}"
        for session, window in zip(pair, windows, strict=True)
    ]
    shared = ", ".join(map(word_of, to_text(pair[0].cells[places[0][max(0, step - _SHOWN_LEVELS) : step]])))
    lead = f"After both were {'..., ' * (step > _SHOWN_LEVELS)}{shared}, " if step else ""
    return Parting(f"{lead}A {clauses[0]} and B {clauses[1]}.", (windows[0], windows[1]))


def _only_on(side: int, window: int) -> tuple[int | None, int | None]:
    return (None, window) if side else (window, None)


def _dynamics(pair: Pair, step: int) -> Parting:
    settings = pair[0].recipe.settings
    least = settings.min_count or dynamics.DEFAULT_MIN_COUNT
    counts = [dynamics.count_moves(session.cells, settings.context) for session in pair]
    _, side, move = max(
        (count, side, move)
        for side in (0, 1)
        for move, count in counts[side].items()
        if count >= least > counts[1 - side][move]
    )
    window, rare = pair[side].trits.index(move) + settings.context, counts[1 - side][move]
    source, target = " then ".join(map(word_of, move[:-1])), word_of(move[-1])
    verb = f"stays {target}" if len(set(move)) == 1 else f"goes from {source} to {target}"
    return Parting(
        f"{_NAMES[side]} {verb} {counts[side][move]:,} times (first at {pair[side].clock_at(window)}), and "
        f"{_NAMES[1 - side]} "
        + (f"only {rare} time{'s' * (rare > 1)}, short of --min-count {least}." if rare else "never does."),
        _only_on(side, window),
    )


def _response(pair: Pair, step: int) -> Parting:
    settings = pair[0].recipe.settings
    least = settings.min_count or response.DEFAULT_MIN_COUNT
    answers = [[response.answer_to(s.session, index, settings) for index in range(len(s.cues))] for s in pair]
    kept = [{answer for answer, count in Counter(found).items() if answer and count >= least} for found in answers]
    time, side, (before, cue, after) = min(
        (time, side, answer)
        for side in (0, 1)
        for (time, _), answer in zip(pair[side].cues, answers[side], strict=True)
        if answer and answer in kept[side] and answer not in kept[1 - side]
    )
    others = sorted(word_of(answer[2]) for answer in kept[1 - side] if answer[:2] == (before, cue))
    instead = f"answers it only with {' or '.join(others)}" if others else "has no answer to it from that level"
    return Parting(
        f"At {clock(pair[side].start_s + time)} {_NAMES[side]} was {word_of(before)} "
        f"and answered the cue {cue!r} by being {word_of(after)}; "
        f"{_NAMES[1 - side]} {instead}.",
        _only_on(side, int(time / pair[side].step_s)),
    )


PARTINGS: dict[str, Callable[[Pair, int], Parting]] = {
    "sequence": _sequence,
    "changes": _changes,
    "dynamics": _dynamics,
    "response": _response,
}
"""By model, given the number of steps that matched. A model without an entry is explained by its labels."""
