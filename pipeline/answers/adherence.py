"""The answer to whether a session keeps its rules."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from ...devices.store.guard import check_outputs
from ...models.budget import Budget, Undecided
from ...models.helpers.errors import NeurobisimError
from ...models.helpers.words import plural, printable
from ...models.lts import LTS
from ...models.relations import Decision
from ...models.rules.given import RulesLike
from ...models.rules.reading import check_spelling, read_rules
from ...models.rules.rule import Rule
from ...models.rules.ruling import RELATION, RULE_WORDS, Ruling, all_hold
from ..cells.own_rest import encoded_alone
from ..cells.systems import EncodedInput, Source
from ..inputs.loading import Input, load_all
from ..inputs.options.chosen import Options
from .asking import saved
from .differences import Differences
from .effects import Row, effect_rows
from .report.markup import card, strip_html
from .result import Result
from .rulings import events_under, held_rules, rulings_on
from .words.lines import STRIP_WIDTH, Paint

_OF_RULES = {"refines": "The session keeps its rules", "does-not-refine": "The session breaks a rule"}
_SHOWN_STEPS = 4


class Adherence(Result):
    """What `refines` returns for rules. It is true only if every rule is kept.

    Attributes
    ----------
    rules : list of dict
        Each ``rule`` in words, with its ``verdict`` and ``reason``. A broken one has the ``seconds`` at which it
        broke, on the recording's own clock, and the ``steps`` that led there.
    """

    def __init__(
        self, rulings: list[Ruling], sides: list[EncodedInput], notes: list[str], options: Options, budget: Budget
    ) -> None:
        holds, broken = all_hold([one.decision.holds for one in rulings]), [one for one in rulings if one.steps]
        self._first = min(broken, key=lambda one: one.seconds or 0, default=None)
        super().__init__(
            self._first.decision if self._first else Decision(RELATION, holds, ""), sides, notes, options, budget
        )
        self._rulings, self.rules = rulings, [one.to_json() for one in rulings]
        self.warnings = [text for one in self.sessions if not one.doubts() for text in one.warnings()]

    @property
    def headline(self) -> str:
        return _OF_RULES.get(self.verdict, super().headline)

    @property
    def roles(self) -> tuple[str, str]:
        return "The session", "The rule"

    @property
    def reason(self) -> str:
        count = len(self._rulings)
        if self.holds:
            return "The rule is kept." if count == 1 else f"All {count} rules are kept."
        one = self._first or next(one for one in self._rulings if one.decision.holds is None)
        alike = sum(other.decision.holds is one.decision.holds for other in self._rulings)
        state = "is broken" if self._first else "is open"
        more = f" In all, {alike} of {plural(count, 'rule')} are." * (alike > 1)
        return f"Rule {self._rulings.index(one) + 1} ({one.rule.title}) {state}. {one.reason}{more}"

    def details(self) -> list[str]:
        return []

    @property
    def divergence(self) -> dict[str, Any] | None:
        """The ``rule`` that broke first, by its number from 1, with the ``window`` and ``seconds`` of that cell."""
        if not (first := self._first) or first.window is None:
            return None
        where = {
            "step": first.steps[-1]["index"],
            "kind": "extra-behaviour",
            "event": first.steps[-1]["event"],
            "side": "A",
        }
        when = {"window": first.window, "seconds": first.window * self.sessions[0].step_s, "windows": [first.window]}
        return where | {"rule": self._rulings.index(first) + 1} | when

    @cached_property
    def steps(self) -> list[dict[str, Any]]:
        return list(self._first.steps) if self._first else []

    @cached_property
    def differences(self) -> Differences:
        return Differences.none(self.sessions, "")

    @cached_property
    def effects(self) -> list[list[Row]]:
        rules = [one.rule for one in self._rulings]
        return [effect_rows(session, events_under(rules, session)) for session in self.sessions]

    def systems(self) -> list[LTS | None]:
        return [None, None]

    def quotients(self) -> list[LTS]:
        raise NeurobisimError("rules have a system each, and no quotient.")

    def lines(self, paint: Paint = str) -> list[str]:
        """Each rule, and for a broken one the cells and the steps up to that moment."""
        found = []
        for number, one in enumerate(self._rulings, 1):
            found.append(printable(f"{number:>3}. {RULE_WORDS[one.decision.verdict]:<8} {one.rule.title}"))
            found.append(printable(f"{'':14}{one.reason}"))
            if one.window is None:
                continue
            session, first = self.sessions[0], max(0, one.window - STRIP_WIDTH * 3 // 4)
            found.append(f"{session.clock_at(first):>12}  {paint(session.trits[first : first + STRIP_WIDTH])}")
            found.append(" " * (14 + one.window - first) + "^")
            for step in one.steps[-_SHOWN_STEPS:]:
                time, allowed = session.clock_at(step["left_seconds"] / session.step_s), ", ".join(step["right_events"])
                found.append(
                    printable(f"{time:>12}  {step['status']:<9} {step['event']}: the rule allows {{{allowed}}}")
                )
        return found

    def __str__(self) -> str:
        return "\n".join([f"{self.verdict}: {printable(self.reason)}", *self.lines()])

    def _repr_html_(self) -> str:
        rows = [f"{RULE_WORDS[row['verdict']]}: {row['rule']}. {row['reason']}" for row in self.rules]
        return card(f"{self.verdict}: {self.reason}", rows, [(one.name, strip_html(one)) for one in self.sessions])

    def _proofs(self) -> dict[str, Any]:
        return {"rules": held_rules(self._rulings), "evidence": {}}

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"rules": self.rules}


def judged(rules: Sequence[Rule], impl: Source | Input, options: Options) -> Adherence:
    budget = options.budget()
    try:
        (found,) = load_all([impl], ["the session"], options.reading, budget)
        if isinstance(found.content, LTS):
            raise NeurobisimError(f"{found.name}: is a transition system, and rules are about a session's cells.")
        sides, notes = encoded_alone(found, options, budget)
    except Undecided as reason:
        return Adherence([Ruling.unknown(rule, str(reason)) for rule in rules], [], [], options, budget)
    rulings = rulings_on(rules, sides[0].session, budget, options.given.get("engine", "auto"))
    return Adherence(rulings, sides, notes, options, budget)


def adherence(spec: RulesLike, impl: Source, options: Options) -> Adherence:
    if odd := [*options.among(("hide", "rename")), *["preorder"] * (options["preorder"] != "trace")]:
        raise NeurobisimError(f"{options.flag(odd[0])} is for a spec that is a system, and does not go with rules.")
    rules = read_rules(spec)
    options.reads = (*options.reads, spec)
    check_outputs(options.among(("witness", "report")), (impl, *options.reads))
    result = judged(rules, impl, options)
    for session in result.sessions:
        check_spelling(rules, session.markers)
    return saved(result, options)
