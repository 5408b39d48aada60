"""The answer to whether a processing change keeps the focus."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np

from ...devices.readers.scale import MISLABELLED
from ...devices.store.guard import check_outputs
from ...models.budget import Budget, Undecided
from ...models.cells import SYMBOLS, WORDS, usable_share
from ...models.helpers.words import printable
from ...models.relations import Decision
from ..cells.changed import Change
from ..cells.encoded import Encoded
from ..cells.original import original_for
from ..inputs.loading import Input, load
from ..inputs.options.chosen import Options
from ..inputs.processing import UNCHANGED, changed_input
from .asking import saved
from .comparison import Each, judge
from .damage import damage, damage_lines
from .differences import Differences, Shading
from .report.markup import card, strip_html
from .result import Result
from .words.lines import STRIP_WIDTH, Paint

RELATION = "refines-trace"
_OF_A_CHANGE = {"refines": "The change keeps the focus", "does-not-refine": "The change does not keep the focus"}


class Preservation(Result):
    """What `preserves` returns: a `Result` whose implementation is the changed signal, and whose spec the original.

    Attributes
    ----------
    damage : dict
        ``broken`` of the ``judged`` cells and their ``share``; their ``spans`` in seconds; in how many focus
        ``rose``, ``fell`` or was ``lost``; the ``bands`` and channels behind that; and the ``least_margin`` that would
        pass, which is None if none would. It is empty if nothing could be measured.
    """

    def __init__(
        self, decision: Decision, change: Change | None, notes: list[str], options: Options, budget: Budget
    ) -> None:
        super().__init__(decision, change.sides() if change else [], notes, options, budget)
        self._change = change
        self.warnings = _cannot_fail(change) if change and self.holds else []
        self.warnings += [note for note in self.notes if note.endswith(UNCHANGED)]
        if change and _has_wrong_unit(change.encoding) > _has_wrong_unit(change.original.encoding):
            self.warnings.append(f"The values of {change.after.name} {MISLABELLED}")

    @property
    def headline(self) -> str:
        return _OF_A_CHANGE.get(self.verdict, super().headline)

    @property
    def roles(self) -> tuple[str, str]:
        return "After", "Before"

    def as_read(self, sides: list[Each]) -> list[Each]:
        return sides[::-1]

    @property
    def own_scale(self) -> str:
        if self._change and self._change.original.input.original:
            return "the scale that the golden file stores"
        return "" if self._options.among(("baseline", "target")) else "the whole original"

    @cached_property
    def differences(self) -> Differences:
        if self.holds is None or not self._change:
            return super().differences
        if self.holds:
            return Differences.none(self.sessions, "Nothing is shaded, as no cell is broken.")
        shading = Shading.of(self._change.used > self._change.margin, self.sessions[1].step_s)
        meaning = (
            f"Shaded is every broken cell: one that leaves its level by more than the margin of {self._change.margin:g}"
            ", or that loses its value. Cells at an edge or a gap, or without a value before, are not judged."
        )
        return Differences(meaning, (shading, shading), "broken")

    @cached_property
    def damage(self) -> dict[str, Any]:
        return damage(self._change) if self._change else {}

    @property
    def reason(self) -> str:
        if self.holds is None:
            return self._decision.reason
        found = self.damage
        if self.holds:
            return (
                f"All {found['judged']:,} judged cells keep their level within a margin of {found['margin']:g}; "
                f"{found['least_margin']:g} would do."
            )
        share = f"{found['share']:.0%}" if found["share"] >= 0.01 else "under 1%"
        return (
            f"{found['broken']:,} of {found['judged']:,} judged cells ({share}) leave their level by more than the "
            f"margin of {found['margin']:g}."
        )

    def details(self) -> list[str]:
        """Of a failure: where it is, and what is behind it."""
        if self.holds is not False or not self._change:
            return []
        signal = self._change.encoding.signal
        return list(map(printable, damage_lines(self.damage, len(signal.channels) if signal else 0)))

    def lines(self, paint: Paint = str) -> list[str]:
        """`details`, and both strips from just before the first broken cell."""
        if self.holds is not False or not self._change:
            return []
        after, before = self.sessions
        marks = "".join(np.where(self._change.used > self._change.margin, "^", " "))
        first = max(0, min(marks.index("^") - STRIP_WIDTH // 6, len(marks) - STRIP_WIDTH))
        part = slice(first, first + STRIP_WIDTH)
        return [
            *self.details(),
            f"  before {before.clock_at(first):>7}  {paint(before.trits[part])}",
            f"  after  {before.clock_at(first):>7}  {paint(after.trits[part])}",
            f"{'':18}{marks[part]}".rstrip(),
        ]

    def __str__(self) -> str:
        return "\n".join([f"{self.verdict}: {self.reason}", *self.lines()])

    def _repr_html_(self) -> str:
        sides = zip(self.session_roles, self.sessions, self.differences.sides, strict=True)
        strips = self.as_read([(role, strip_html(one, shading.cells)) for role, one, shading in sides])
        return card(f"{self.verdict}: {self.reason}", [*self.details(), *self.warnings], strips)

    def _words(self) -> dict[str, Any]:
        return super()._words() | ({"margin": self._change.margin} if self._change else {})

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"damage": self.damage}


def _has_wrong_unit(session: Encoded) -> bool:
    return any(note.endswith(MISLABELLED) for note in session.notes)


def _cannot_fail(change: Change) -> list[str]:
    allowed = change.needed.max(axis=0) <= change.margin
    return [
        f"This guard would also pass a signal that is {WORDS[level]} ({SYMBOLS[level + 1]}) throughout. "
        "Use a longer recording, its own scale, or a smaller margin."
        for level in (1, -1)
        if allowed[level + 1]
    ][:1]


def _too_little(change: Change) -> str | None:
    """A broken cell is proof by itself, but a pass says little if few cells had a value."""
    before = change.original.encoding
    share, wanted = usable_share(before.cells), before.recipe.settings.min_usable
    if share >= wanted and change.is_judged.any():
        return None
    return (
        f"No cell is broken, but {before.name} has a value in only {share:.0%} of its cells, of which "
        f"{change.is_judged.sum():,} can be judged (--min-usable is {wanted:.0%}). Use a cleaner or longer recording."
    )


def preservation(before: Any, after: Any, options: Options) -> Preservation:
    """``after`` may be a function of a Raw."""
    budget, notes = options.budget(), list[str]()
    check_outputs(options.among(("witness", "report")), (before, after, *options.reads))
    found = load(before, options.reading, budget, "before")
    inputs: list[Input] = [found, changed_input(after, before, found, options.reading)]
    try:
        original, notes = original_for(inputs, options, budget)
        change = Change.of(original, inputs[1], options["margin"], budget)
    except Undecided as reason:
        return saved(Preservation(Decision(RELATION, None, str(reason)), None, notes, options, budget), options)
    decision = judge(change.sides(), RELATION, options, budget)
    if decision.holds and (doubt := _too_little(change)):
        decision = Decision(RELATION, None, doubt)
    return saved(Preservation(decision, change, notes, options, budget), options)
