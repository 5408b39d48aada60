"""Let the core decide each rule."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..budget import Budget, Undecided
from ..helpers.words import some
from ..lts import LTS
from ..relations import Decision, decide
from .rule import Rule, Subject, Word

RELATION = "refines-trace"
RULE_WORDS = {"refines": "kept", "does-not-refine": "broken", "unknown": "unknown"}
_NAMES = ("the session", "the rule")


@dataclass(frozen=True, eq=False)
class Ruling:
    """``window`` is the cell that broke the rule, and ``seconds`` that moment on the recording's own clock."""

    rule: Rule
    decision: Decision
    reason: str
    window: int | None = None
    seconds: float | None = None
    steps: Sequence[dict[str, Any]] = ()

    @classmethod
    def unknown(cls, rule: Rule, reason: str) -> Ruling:
        return cls(rule, Decision(RELATION, None, reason), reason)

    def to_json(self) -> dict[str, Any]:
        own = {"verdict": self.decision.verdict, "reason": self.reason, "seconds": self.seconds}
        return {"rule": self.rule.title, **own, "written": self.rule.written, "steps": list(self.steps)}


def systems(rule: Rule, subject: Subject, is_kept: bool) -> tuple[LTS, LTS]:
    """The implementation and the specification on which that verdict rests."""
    word = rule.word(subject)
    return word.lts(), word.spec(rule.table(subject, is_strict=is_kept))


def _window(word: Word, decision: Decision) -> int:
    assert decision.explanation
    return int(word.windows[len(decision.explanation.trace)])


def _broken(rule: Rule, subject: Subject, word: Word, decision: Decision) -> Ruling:
    assert decision.explanation
    window, track, steps = _window(word, decision), subject.track, []
    for step in decision.explanation.steps:
        at = int(word.windows[step.index])
        focus = track.focus_at(at) if rule.moment(at, 1) > at and len(step.event or "") == 1 else None
        steps.append(vars(step) | {"left_seconds": at * track.step_s, "left_focus": focus})
    seconds = round(track.start_s + rule.moment(window, track.step_s), 6)
    return Ruling(rule, decision, rule.broken(subject, window), window, seconds, steps)


def _decided(rule: Rule, subject: Subject, budget: Budget, engine: str) -> Ruling:
    try:
        word = rule.word(subject)
        strict = decide(word.lts(), word.spec(rule.table(subject, True)), RELATION, budget, engine, _NAMES)
        if strict.holds:
            return Ruling(rule, strict, rule.kept(subject))
        lenient = decide(word.lts(), word.spec(rule.table(subject, False)), RELATION, budget, engine, _NAMES)
    except Undecided as reason:
        return Ruling.unknown(rule, str(reason))
    if lenient.holds is False:
        return _broken(rule, subject, word, lenient)
    if stopped := next((one for one in (strict, lenient) if one.holds is None), None):
        return Ruling.unknown(rule, stopped.reason)
    return Ruling.unknown(rule, rule.left_open(subject, _window(word, strict)))


def why_open(rule: Rule, subject: Subject, is_kept: bool, budget: Budget) -> str | None:
    """Why this verdict on the cells is none on the session, if so."""
    if rule.awaits_more(subject) and (is_kept or rule.is_pooled):
        return f"The session ends before its protocol does. So far the rule is {'kept' if is_kept else 'not met'}."
    if not subject.events:
        return None
    if _decided(rule, subject.as_marked, budget, "auto").decision.holds is not (not is_kept):
        return None
    return (
        f"It is {'kept' if is_kept else 'broken'} only if {some(map(repr, sorted(subject.events)))} ends no phase. "
        f"Mark where {rule.phase!r} ends, as '{rule.phase} end'."
    )


def ruling_on(rule: Rule, subject: Subject, budget: Budget, engine: str = "auto") -> Ruling:
    subject = subject.for_phase(rule.phase)
    found = _decided(rule, subject, budget, engine)
    if found.decision.holds is not None and (why := why_open(rule, subject, found.decision.holds, budget)):
        return Ruling.unknown(rule, f"{why} {found.reason}" if found.decision.holds else why)
    return found


def all_hold(each: Sequence[bool | None]) -> bool | None:
    """One broken rule decides, whatever is open."""
    return False if False in each else None if None in each or not each else True
