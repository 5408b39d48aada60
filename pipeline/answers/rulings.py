"""A session under its rules, and the witness of that."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...models.budget import Budget, Undecided
from ...models.checker import Rejected, check_evidence
from ...models.helpers.phases import undeclared
from ...models.relations import verdict_words
from ...models.rules.rule import Rule, Subject
from ...models.rules.ruling import RELATION, Ruling, all_hold, ruling_on, systems, why_open
from ...models.rules.timed import events_of
from ..cells.encoded import Encoded
from ..inputs.cropping import cues_of
from ..inputs.protocol import unfinished_phases
from .effects import phases_of


def _subject(session: Encoded, rules: Sequence[Rule]) -> Subject:
    """A session that is used to its end also has the markers that came after its last sample."""
    track, recording, unfinished = session, session.recording, frozenset[str]()
    if recording and not (session.recipe.crop and session.recipe.crop[1] is not None):
        late = tuple((time - session.start_s, name) for time, name in cues_of(recording) if time >= recording.duration)
        track, unfinished = replace(track, cues=track.cues + late), unfinished_phases(recording)
    asides = undeclared(track.caveats.asides, [rule.phase.casefold() for rule in rules if rule.phase])
    track, phases = replace(track, caveats=replace(track.caveats, asides=tuple(asides))), phases_of(session)
    events = frozenset() if phases else events_of(rules, track)
    return Subject(track, phases, session.recipe.settings.min_usable, unfinished, events)


def events_under(rules: Sequence[Rule], session: Encoded) -> frozenset[str]:
    """The markers that any of these rules takes for cues within its phase."""
    subject = _subject(session, rules)
    return frozenset(name for rule in rules for name in subject.for_phase(rule.phase).events)


def _why_unjudged(rule: Rule, session: Encoded) -> str | None:
    """A lack of signal is each rule's own matter."""
    doubt = session.caveats.doubt if session.is_hidden or not rule.is_of_signal else None
    why = doubt if len(session.cells) else session.why_empty
    return why and f"The session {why}"


def rulings_on(rules: Sequence[Rule], session: Encoded, budget: Budget, engine: str = "auto") -> list[Ruling]:
    session.model.require_focus("A rule")
    subject = _subject(session, rules)
    return [
        Ruling.unknown(rule, why) if (why := _why_unjudged(rule, session)) else ruling_on(rule, subject, budget, engine)
        for rule in rules
    ]


def held_rules(rulings: Sequence[Ruling]) -> list[dict[str, Any]]:
    """As a witness holds them."""
    return [
        {"written": one.rule.written, "verdict": one.decision.verdict, "evidence": one.decision.evidence()}
        for one in rulings
    ]


def check_rules(held: Any, holds: bool, rules: Sequence[Rule], session: Encoded, budget: Budget) -> None:
    """Raises `Rejected` unless each verdict that it gives is proved, and they add up to the whole one."""
    if not isinstance(held, list) or [one.get("written") if isinstance(one, dict) else None for one in held] != [
        rule.written for rule in rules
    ]:
        raise Rejected("it was made for other rules")
    each = [dict(zip(verdict_words(RELATION), (True, False), strict=True)).get(str(one.get("verdict"))) for one in held]
    if all_hold(each) is not holds:
        raise Rejected("its verdict does not follow from those of its rules")
    whole = _subject(session, rules)
    for number, (rule, one, is_kept) in enumerate(zip(rules, held, each, strict=True), 1):
        if is_kept is None:
            continue
        subject = whole.for_phase(rule.phase)
        try:
            if why := _why_unjudged(rule, session) or why_open(rule, subject, is_kept, budget):
                raise Undecided(why)
            pair = systems(rule, subject, is_kept)
        except Undecided as reason:
            raise Rejected(f"rule {number} cannot be judged ({str(reason).rstrip('.')})") from None
        check_evidence(*pair, RELATION, is_kept, one.get("evidence"), budget)
