"""Turn a line of play into a sentence and annotated steps."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..budget import Budget
from ..cells import NOTHING, SYMBOLS
from ..native import I32
from .line import Line
from .strategy_kernels import follow
from .walker import Walker

MAX_STEPS = 100
"""Annotated steps kept, counted back from the divergence."""
_MAX_NAMED = 12
_SAMPLE_STATES = 2000
_WALK_STEPS = 5_000_000


@dataclass(frozen=True)
class Step:
    """An event, and where each side stood and what it offered just before it."""

    index: int
    event: str | None
    status: str
    left_states: tuple[str, ...]
    right_states: tuple[str, ...]
    left_events: tuple[str, ...]
    right_events: tuple[str, ...]


@dataclass(frozen=True)
class Explanation:
    """``kind`` is extra-behaviour, branching, unmatched, refusal or trit. ``trace`` leads up to the divergence.

    ``side`` (0 is left) is the one that does ``event``, or that refuses.
    """

    kind: str
    summary: str
    trace: tuple[str, ...]
    event: str | None
    side: int
    steps: tuple[Step, ...]


def _listed(names: Any, joint: str = ", ") -> str:
    """At most a line's worth, keeping the end."""
    shown = joint.join(names[-_MAX_NAMED:])
    return shown if len(names) <= _MAX_NAMED else f"{len(names) - _MAX_NAMED:,} earlier events and {shown}"


def _offering(events: tuple[str, ...]) -> str:
    more = f" and {len(events) - _MAX_NAMED:,} more" if len(events) > _MAX_NAMED else ""
    return f"only {', '.join(events[:_MAX_NAMED])}{more}" if events else "nothing"


def _as_set(place: Any) -> frozenset[int]:
    return place if isinstance(place, frozenset) else frozenset([int(place)])


def _offers_after(walker: Walker, start: frozenset[int], events: I32, wanted: int, budget: Budget) -> set[int] | None:
    """What the states after ``events`` offer. If a sample of them offers ``wanted``, only what that sample does.

    None if finding out would cost much more than the refinement did, as with a hub over a long chain.
    """
    lts = walker.lts
    size = lts.n_states + lts.n_transitions
    work, walk = _WALK_STEPS + 2 * size + 8 * len(events), follow.sized(size, budget)
    for most in (_SAMPLE_STATES, lts.n_states):
        states, spare, stamps = np.zeros((3, lts.n_states), np.int32)
        states[: len(start)], totals = sorted(start), np.array([len(start), 0], np.int64)
        if (work := walk(len(events), most, work, walker.tau, events, *lts.arrays, states, spare, stamps, totals)) < 0:
            return None
        offers = walker.offers(states[: totals[0]])
        if not totals[1] or wanted in offers:
            break
    return offers


def explain(
    line: Line, walker: Walker, state_name: Callable[[int, int], str], names: tuple[str, str], budget: Budget
) -> Explanation:
    """``state_name(side, state)`` names a state of the walker's system, and ``names`` the two sides."""
    lts, length = walker.lts, len(line.events)
    events = np.ascontiguousarray(line.events, np.int32)
    trace = tuple(np.array(lts.labels, object)[events].tolist())
    last = lts.labels[line.last] if line.ending == "event" else None

    def named(labels: Iterable[int]) -> tuple[str, ...]:
        return tuple(sorted(lts.labels[label] for label in labels))

    def step(index: int) -> Step:
        budget.check()
        left, right = _as_set(line.lefts[index]), _as_set(line.rights[index])
        event, status = (trace[index], "OK") if index < length else (last, "VIOLATION")
        states = [tuple(state_name(i, s) for s in sorted(own)[:_MAX_NAMED]) for i, own in enumerate((left, right))]
        return Step(index, event, status, states[0], states[1], named(walker.offers(left)), named(walker.offers(right)))

    steps = tuple(step(index) for index in range(max(0, length + 1 - MAX_STEPS), length + 1))
    visible = trace if walker.tau < 0 else tuple(name for name in trace if name != lts.labels[walker.tau])
    when = f"After {_listed(visible)}" if visible else "At the start"
    one, other = names[line.side], names[1 - line.side]
    if line.ending == "trit":
        kind = "trit"
        codes = [lts.colour(int(side[-1])) for side in (line.lefts, line.rights)]
        left, right = ("no trit" if code == NOTHING else f"trit {SYMBOLS[code + 1]}" for code in codes)
        summary = (
            f"{when} {names[0]} can be in state {steps[-1].left_states[0]} with {left}, "
            f"where {names[1]} is in state {steps[-1].right_states[0]} with {right}."
        )
    elif line.ending == "refusal":
        kind = "refusal"
        summary = (
            f"{when} {one} can settle in a state that offers {_offering(steps[-1].left_events)}, "
            f"but {other} never settles"
            + (f" without offering {_listed(named(line.refused), ' or ')}." if line.refused else ".")
        )
    else:
        start = _as_set((line.rights, line.lefts)[line.side][line.forced])
        allowed = _offers_after(walker, start, events[line.forced :], line.last, budget)
        stuck = _offering((steps[-1].right_events, steps[-1].left_events)[line.side])
        summary = f"{when} {one} can still do {last}, but {other} may already have chosen a state that offers {stuck}."
        if allowed is None:
            kind = "unmatched"
        elif line.last in allowed:
            kind, summary = "branching", f"{summary} Both have that trace; they differ in when they choose."
        else:
            kind, summary = (
                "extra-behaviour",
                f"{when} {other} allows {_offering(named(allowed))}, but {one} does {last}.",
            )
    return Explanation(kind, summary, trace, last, int(line.side), steps)
