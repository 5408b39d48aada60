"""What to draw of a transition system: all of a small one, or else the steps to where it fails."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal, get_args

from ....models.cells import NOTHING, SYMBOLS
from ....models.helpers.errors import NeurobisimError
from ....models.helpers.words import plural, some
from ....models.lts import LTS
from ..comparison import Comparison

_MOST_STATES, _MOST_TRANSITIONS, _MOST_MOVES, _MOST_STEPS = 10, 24, 5, 5
_FIRST_STATES, _JOINED_LETTERS = 6, 28

Step = dict[str, Any]
Kind = Literal["unmatched", "lacking", "taken", "other"]
"""The failing move, its absence, a step toward it, or any other: in order of weight."""


@dataclass(frozen=True)
class DrawnMove:
    """``target`` indexes the excerpt's states, and is None where the move leads out of them."""

    label: str
    target: int | None = None
    kind: Kind = "other"


@dataclass(frozen=True)
class State:
    name: str
    moves: list[DrawnMove]
    is_initial: bool = False
    has_failed: bool = False

    def shown_moves(self) -> tuple[list[DrawnMove], int]:
        """Those that matter most, and how many more there are."""
        moves = sorted(self.moves, key=lambda move: get_args(Kind).index(move.kind))
        count = len(moves) if len(moves) <= _MOST_MOVES + 1 else _MOST_MOVES
        return moves[:count], len(moves) - count


@dataclass(frozen=True)
class Excerpt:
    title: str
    remark: str
    states: list[State]


def _size(lts: LTS) -> str:
    return f"{plural(lts.n_states, 'state')}, {plural(lts.n_transitions, 'transition')}"


def _depth_first(lts: LTS, roots: Sequence[int], limit: int) -> list[int]:
    """The states below ``limit``, so that as many as possible follow one that leads to them."""
    order, pending = list[int](), list(roots)[::-1]
    while pending:
        if (state := pending.pop()) not in order:
            order.append(state)
            pending += dict.fromkeys(target for _, target in lts.moves(state)[::-1] if target < limit)
    return order


def _ending(last: Step, side: str, labels: Sequence[str]) -> list[DrawnMove]:
    """The failing event, unless one of these labels shows it."""
    if (event := last["event"]) is None or event in labels:
        return []
    if event in last[f"{side}_events"]:
        return [DrawnMove(f"{event}, after hidden steps", kind="unmatched")]
    return [DrawnMove(f"cannot do {event}", kind="lacking")]


def _states(lts: LTS, limit: int, steps: Sequence[Step] = (), side: str = "") -> list[State]:
    """Its first states, with the way that these steps take."""
    key, numbers = f"{side}_states", range(min(limit, lts.n_states))
    failed = [state for state in numbers if steps and lts.name(state) in steps[-1][key]]
    taken = {(a, step["event"], b) for step, after in pairwise(steps) for a in step[key] for b in after[key]}
    order = _depth_first(lts, [lts.initial, *failed], limit)
    ending = _ending(steps[-1], side, [lts.labels[a] for one in failed for a, _ in lts.moves(one)]) if steps else []

    def move(state: int, label: str, target: int) -> DrawnMove:
        kind: Kind = "taken" if (lts.name(state), label, lts.name(target)) in taken else "other"
        if state in failed and label == steps[-1]["event"]:
            kind = "unmatched"
        return DrawnMove(label, order.index(target) if target < limit else None, kind)

    return [
        State(
            lts.name(state) + ("" if lts.colour(state) == NOTHING else f" [{SYMBOLS[lts.colour(state) + 1]}]"),
            [move(state, lts.labels[label], target) for label, target in lts.moves(state)]
            + (ending if state in failed[:1] else []),
            state == lts.initial,
            state in failed,
        )
        for state in order
    ]


def _last_steps(steps: Sequence[Step], side: str) -> list[State]:
    """A state for each step, with all that it offers."""
    found = []
    for at, step in enumerate(steps):
        event, offers, is_last = step["event"], step[f"{side}_events"], step is steps[-1]
        if is_last:
            own = [DrawnMove(event, kind="unmatched")] if event in offers else _ending(step, side, ())
        else:
            own = [DrawnMove(event, at + 1, "taken")]
        labels = [label for label in offers if label != event]
        joined = ", ".join(labels)
        others = list(map(DrawnMove, [joined] if 0 < len(joined) <= _JOINED_LETTERS else labels))
        found.append(State(some(step[f"{side}_states"], 3), own + others, not step["index"], is_last))
    return found


def _of_failure(title: str, lts: LTS | None, steps: Sequence[Step], side: str) -> Excerpt:
    if lts is not None and lts.n_states <= _MOST_STATES and lts.n_transitions <= _MOST_TRANSITIONS:
        return Excerpt(title, _size(lts), _states(lts, _MOST_STATES, steps, side))
    last = steps[-_MOST_STEPS:]
    first, final = (step["index"] + 1 for step in (last[0], last[-1]))
    part = f"steps {first:,} to {final:,} are drawn" if first < final else "the first step is drawn"
    remark = part if lts is None else f"{plural(lts.n_states, 'state')}; {part}"
    return Excerpt(title, remark, _last_steps(last, side))


def _of_quotient(title: str, lts: LTS) -> Excerpt:
    if lts.n_states <= _MOST_STATES:
        return Excerpt(title, _size(lts), _states(lts, _MOST_STATES))
    return Excerpt(title, f"the first {_FIRST_STATES} of {_size(lts)}", _states(lts, _FIRST_STATES))


def excerpts(result: Comparison) -> list[Excerpt]:
    """One for each side. States have the names that `Comparison.steps` gives them."""
    if result.steps:
        sides = zip(result.roles, result.systems(), ("left", "right"), strict=True)
        return result.as_read([_of_failure(role, lts, result.steps, side) for role, lts, side in sides])
    if result.holds:
        with suppress(NeurobisimError):  # a weak quotient may pass the state limit
            return result.as_read(list(map(_of_quotient, result.roles, result.quotients())))
    return []
