"""The answer to one question about two inputs."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

from ...devices.recording import Recording
from ...models.budget import Budget, Undecided
from ...models.helpers.errors import NeurobisimError
from ...models.helpers.version import VERSION
from ...models.lts import LTS
from ...models.proof.formula import Formula
from ...models.relations import Decision, decide, reduce
from ...models.sessions import MODELS
from ...models.sessions.model import Model, Parting
from ...models.sessions.track import Track
from ..cells.encoded import Encoded
from ..cells.own_rest import from_own_rest
from ..cells.pairs import pair_notes, systems_of, why_misleading, why_vacuous
from ..cells.systems import EncodedInput
from ..inputs.options.chosen import Options
from ..inputs.options.settings import DEFAULTS
from .differences import NO_PAIR, NO_VERDICT, SAME, Differences
from .effects import Row, course_rows, effect_rows
from .statistics import describe
from .why import PartSpectrum, carrier_words, part_spectra
from .words.plain import WITHOUT_REST, crop_words, named

Each = TypeVar("Each")
EXIT_CODES = {True: 0, False: 1, None: 3}
_HEADLINES = {
    "bisimilar": "The two behave the same",
    "not-bisimilar": "The two behave differently",
    "equivalent": "The two have the same traces",
    "not-equivalent": "The two have different traces",
    "refines": "The implementation stays within the spec",
    "does-not-refine": "The implementation goes beyond the spec",
    "unknown": "No verdict can be given",
}


def judge(
    sides: list[EncodedInput], relation: str, options: Options, budget: Budget, model: Model | None = None
) -> Decision:
    try:
        left, right = systems_of(sides, model)
    except Undecided as reason:
        return Decision(relation, None, str(reason))
    names = ("the implementation", "the spec") if relation.startswith("refines") else ("A", "B")
    decision = decide(left, right, relation, budget, options.given.get("engine", "auto"), names)
    if decision.holds and relation.startswith("refines") and (vacuous := why_vacuous(sides, left, right)):
        return Decision(relation, None, vacuous)
    misleading = decision.holds is not None and why_misleading(sides, decision.holds, model, options.margin)
    return Decision(relation, None, misleading) if misleading else decision


class Comparison:
    """A decision on two inputs, in words and as data. `Result` adds drawing and saving."""

    def __init__(
        self, decision: Decision, sides: list[EncodedInput], notes: list[str], options: Options, budget: Budget
    ) -> None:
        self._decision, self._sides, self._options, self._budget = decision, sides, options, budget
        self._settings = sides[0].recipe.settings if sides else DEFAULTS.but(**options.settings)
        self.model = self._settings.session_model()
        self.verdict, self.holds, self.relation = decision.verdict, decision.holds, decision.relation
        self.sessions: tuple[Encoded, ...] = tuple(side.encoding for side in sides if side.encoding)
        self.rules: list[dict[str, Any]] = []
        self.notes = notes + [f"{s.name}: {note}" for s in self.sessions for note in s.notes]
        self.notes = list(dict.fromkeys([*self.notes, *pair_notes(sides)]))
        warnings = dict.fromkeys(warning for s in self.sessions for warning in s.warnings())
        waived = [session.why_unmatched() for session in self.sessions if self.holds]
        self.warnings = [warning for warning in warnings if warning not in (decision.reason, *waived)]

    @property
    def headline(self) -> str:
        return _HEADLINES[self.verdict]

    @property
    def roles(self) -> tuple[str, str]:
        """What a page calls the two inputs."""
        return ("Implementation", "Spec") if self.relation.startswith("refines") else ("A", "B")

    @property
    def session_roles(self) -> list[str]:
        """Those of `sessions`."""
        return [role for role, side in zip(self.roles, self._sides, strict=False) if side.encoding]

    def as_read(self, sides: list[Each]) -> list[Each]:
        """Something of each input, in the order in which a page shows them."""
        return sides

    @property
    def own_scale(self) -> str:
        """What gave focus its scale, if that was no rest."""
        return ""

    def details(self) -> list[str] | None:
        """Lines that stand in place of the model's question, if no model was asked."""
        return None

    def __repr__(self) -> str:
        return f"<{self.verdict}: {self.reason}>"

    def __bool__(self) -> bool:
        """True only if the relation holds, so that ``assert compare(a, b)`` cannot pass by accident."""
        return self.holds is True

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.holds]

    @property
    def names(self) -> list[str]:
        return [side.input.name for side in self._sides]

    @property
    def inputs(self) -> list[Recording | Track | LTS]:
        """What was read from each input."""
        return [side.input.content for side in self._sides]

    @property
    def pair(self) -> tuple[Encoded, Encoded] | None:
        """Both sessions, if their systems are just what the model made of them."""
        plain = not any(side.hide or side.rename or side.colours is not None for side in self._sides)
        is_equivalence = not self.relation.startswith("refines")
        return (self.sessions[0], self.sessions[1]) if len(self.sessions) == 2 and plain and is_equivalence else None

    @cached_property
    def _parting(self) -> Parting | None:
        explanation = self._decision.explanation
        return self.model.parting(self.pair, len(explanation.trace)) if self.pair and explanation else None

    @property
    def reason(self) -> str:
        if self.holds and self.pair:
            return self.model.agreement
        return self._parting.sentence if self._parting else self._decision.reason

    def answer(self, names: tuple[str, str] = ("A", "B")) -> str:
        """The verdict in plain words, after any crop that it is limited to."""
        if not self.pair:
            return self.reason
        said = self.reason if self.holds is None else self.model.answer(self.pair, self.holds, self.reason)
        usual = [side.input.eeg and side.input.eeg.stored and side.input.eeg.stored.scored_part for side in self._sides]
        crops = [
            side.recipe.crop if self._options.for_side("crop", at) and side.recipe.crop != usual[at] else None
            for at, side in enumerate(self._sides)
        ]
        is_unasked = "model" not in self._options.settings
        lacks_rest = (
            is_unasked and self.model.is_exact and all(one.signal for one in self.pair) and self.holds is not None
        )
        text = " ".join(filter(None, [crop_words(crops), said, WITHOUT_REST * lacks_rest]))
        return text if names == ("A", "B") else named(text, names)

    @cached_property
    def parts(self) -> list[dict[str, Any]]:
        """The parts side by side, if the model has any and both sessions can be judged."""
        with suppress(Undecided):
            if self.pair and systems_of(self._sides):
                return self.model.rows(self.pair)
        return []

    @property
    def smallest_margin(self) -> float | None:
        """In thresholds: the least that holds the whole interval of each difference between their parts."""
        return self.model.smallest_margin(self.pair) if self.pair and self.parts else None

    @cached_property
    def why(self) -> str:
        """A sentence on the band and the channels that carry a difference between their parts, if they have one."""
        is_apart = self.holds is False or (
            self.pair and self.parts and self.model.against_margin(self.pair, True, None)
        )
        return carrier_words(self.pair, self.parts) if self.pair and is_apart and not self.holds else ""

    @cached_property
    def spectra(self) -> list[list[PartSpectrum]]:
        """For each session, those of its parts."""
        found = list(map(part_spectra, self._rested))
        return [[one.without_rest() for one in own] for own in found] if self.own_scale else found

    @property
    def bands(self) -> list[Row]:
        """A row for each ``session``, ``part``, ``channel`` and ``band``, with its change from rest."""
        each = zip(self.session_roles, self.spectra, strict=True)
        return [{"session": role} | row for role, parts in each for part in parts for row in part.rows()]

    @property
    def method(self) -> str:
        """What the verdict means, for a methods section."""
        return self.model.method(self._options.margin) if self.pair else ""

    @property
    def formula(self) -> Formula | None:
        """True of the first input and false of the second. It is built when it is asked for."""
        return self._decision.formula

    @property
    def short_formula(self) -> Formula | None:
        """The same, unless it is too wide to wait for."""
        return self._decision.short_formula

    @property
    def blocks(self) -> Any:
        """For a positive verdict, two arrays with the block of each state. Equal numbers are related."""
        return self._decision.blocks

    @property
    def divergence(self) -> dict[str, Any] | None:
        """Where they part: ``step``, ``kind`` and ``event``, then ``window`` and ``seconds`` or the ``trace``."""
        explanation = self._decision.explanation
        if explanation is None:
            return None
        where = {
            "step": len(explanation.trace),
            "kind": explanation.kind,
            "event": explanation.event,
            "side": "AB"[explanation.side],
        }
        if self._parting is None:
            return where | {"trace": list(explanation.trace)}
        window, side = min((w, side) for side, w in enumerate(self._parting.windows) if w is not None)
        return where | {
            "window": window,
            "seconds": window * self.sessions[side].step_s,
            "windows": list(self._parting.windows),
        }

    @cached_property
    def differences(self) -> Differences:
        """The stretches that stand behind a negative verdict. There are none for any other."""
        if self.holds is None:
            return Differences.none(self.sessions, NO_VERDICT)
        if not self.pair:
            return Differences.none(self.sessions, NO_PAIR)
        if self.holds:
            return Differences.none(self.sessions, SAME)
        return Differences.between(self.pair, self.model)

    @cached_property
    def _rested(self) -> list[Encoded]:
        return [from_own_rest(one, self._options) if one.cues else one for one in self.sessions]

    @cached_property
    def effects(self) -> list[list[Row]]:
        """For each session, its marked conditions against rest."""
        return list(map(effect_rows, self._rested))

    @property
    def courses(self) -> list[list[Row]]:
        """For each session, its mean focus around each kind of marker."""
        return list(map(course_rows, self._rested))

    @cached_property
    def steps(self) -> list[dict[str, Any]]:
        """The last annotated steps up to the divergence. For chains, each has its time and both focus values."""
        explanation = self._decision.explanation
        steps = [dict(vars(step)) for step in explanation.steps] if explanation else []
        places = [self.model.step_windows(session) for session in self.pair or () if steps]
        for step in steps:
            for side, session, place in zip(("left", "right"), self.sessions, places, strict=False):
                if place is not None:
                    window = int(place[step["index"]]) if step["index"] < len(place) else len(session.cells)
                    step[f"{side}_seconds"], step[f"{side}_focus"] = (window * session.step_s, session.focus_at(window))
                    step["seconds"] = min(step.get("seconds", float("inf")), window * session.step_s)
        return steps

    @property
    def settings(self) -> dict[str, Any]:
        """The settings that both inputs shared."""
        return self._options.recorded(self._settings)

    @cached_property
    def models(self) -> dict[str, str]:
        """The verdict under each session model, from the same cells."""
        if not self.pair:
            return {}
        return {
            model: self.verdict
            if model == self._settings.model
            else judge(
                self._sides, self.relation, self._options, self._budget, self._settings.session_model(model)
            ).verdict
            for model, kind in MODELS.items()
            if kind.has_focus == self.model.has_focus
        }

    @cached_property
    def statistics(self) -> list[dict[str, Any]]:
        return [describe(session) for session in self.sessions]

    @cached_property
    def shifted_verdict(self) -> str | None:
        """The verdict with both window grids half a window later. None unless both inputs are EEG."""
        if not self.pair or not all(session.signal and not session.is_hidden for session in self.sessions):
            return None
        shifted, half = [], self._settings.window / 2
        try:
            for side in self._sides:
                start, end = side.recipe.crop or (0.0, None)
                shifted.append(
                    EncodedInput.make(side.input, replace(side.recipe, crop=(start + half, end)), self._budget)
                )
        except Undecided:
            return "unknown"
        return judge(shifted, self.relation, self._options, self._budget).verdict

    def systems(self) -> list[LTS | None]:
        """What the relation was decided on, whose states `steps` name. None for one that is not kept."""
        return [side.lts() for side in self._sides]

    def quotients(self) -> list[LTS]:
        """Each input's reachable quotient. `LTS.to_dot` draws one."""
        equivalence = self.relation if self.relation in ("branching", "weak") else "strong"
        try:
            return [reduce(side.lts(), equivalence) for side in self._sides]
        except Undecided as reason:
            raise NeurobisimError(str(reason)) from None

    def _words(self) -> dict[str, Any]:
        return {"reason": self.reason, "divergence": self.divergence, "steps": self.steps, "settings": self.settings}

    def to_json(self) -> dict[str, Any]:
        formula = self.short_formula
        return {
            "verdict": self.verdict,
            "answer": self.answer(),
            "reason": self.reason,
            "parts": self.parts,
            "smallest_margin": self.smallest_margin,
            "why": self.why,
            "bands": self.bands,
            "relation": self.relation,
            "divergence": self.divergence,
            "formula": formula and {"text": formula.text(), "depth": formula.depth, "nodes": len(formula.op)},
            "steps": self.steps,
            "inputs": [{"name": side.input.name, **side.recipe.to_json()} for side in self._sides],
            "settings": self.settings,
            "models": self.models,
            "statistics": self.statistics,
            "effects": self.effects,
            "shifted_verdict": self.shifted_verdict,
            "notes": self.notes,
            "warnings": self.warnings,
            "neurobisim": VERSION,
        }
