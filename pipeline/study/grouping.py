"""The classes of a study."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

from ...devices.store.guard import check_outputs
from ...models.budget import Budget
from ...models.helpers.files import PathLike
from ...models.helpers.version import VERSION
from ...models.relations import Decision
from ...models.rules.rule import Rule
from ..answers.comparison import Comparison, judge
from ..answers.report.markup import card, strip_html
from ..answers.result import Result
from ..answers.words.methods import HEADINGS, gathered
from ..focus.settings import Settings
from ..inputs.options.chosen import Options
from .contrasts import METHOD, contrasts, reliability
from .learning import learning
from .members import Member
from .pooling import pooled_courses, pooled_effects, rule_counts
from .tasks import plain

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SHOWN_CLASSES = 20


def _class_words(members: list[Member]) -> str:
    """Hidden labels and weaker relations can join sessions that read differently, and each reading is then given."""
    sessions = (member.side.encoding for member in members[:50] if member.side)
    readings = (one.model.class_words(one) if one else "a transition system" for one in sessions)
    return "; or ".join(list(dict.fromkeys(readings))[:3])


class Grouping:
    """What `group` returns.

    Attributes
    ----------
    classes : list of list of str
        The paths in each class, the largest class first.
    unknown, errors : dict
        The cause, for each path that has no verdict or that cannot be read.
    montages : list of dict
        The ``sessions`` that share channels, and their ``settings``. Each is grouped apart, and the first is the
        largest, whose settings are also those of the whole.
    rules : list of dict
        For each ``rule``, the number of sessions in which it is ``kept``, ``broken`` and ``unknown``.
    rulings : dict
        For each path, each rule's ``verdict`` and ``reason``, and the ``seconds`` at which it broke.
    """

    def __init__(
        self,
        members: list[Member],
        montages: list[Settings],
        notes: list[str],
        options: Options,
        cached: int,
        rules: list[Rule],
    ) -> None:
        self._members, self._options, self._cached = members, options, cached
        self._classes: list[list[Member]] = [[] for _ in range(max((m.number or 0 for m in members), default=0))]
        for member in members:
            if member.number:
                self._classes[member.number - 1].append(member)
        self.classes = [[member.path for member in own] for own in self._classes]
        self.unknown = {member.path: member.reason for member in members if member.status == "unknown"}
        self.errors = {member.path: member.reason for member in members if member.status == "error"}
        self.rules = rule_counts(rules, members)
        self.rulings = {member.path: member.rules for member in members if member.rules}
        self._paths = [member.path for member in members]
        self.notes, self._model = notes, montages[0].session_model()
        self.montages = [
            {"settings": settings.to_json(), "sessions": [m.path for m in members if m.montage == number and m.side]}
            for number, settings in enumerate(montages, 1)
        ]
        self.settings = {
            **options.recorded(montages[0]),
            "equivalence": options["equivalence"],
            **{name: plain(options[name]) for name in ("baseline", "target", "crop", "subject_pattern")},
        }

    def __repr__(self) -> str:
        return f"<{len(self.classes)} classes, {len(self.unknown)} unknown, {len(self.errors)} errors>"

    @cached_property
    def descriptions(self) -> list[str]:
        """Each class in words, such as "focused, then unfocused"."""
        return list(map(_class_words, self._classes))

    def _repr_html_(self) -> str:
        strips = [
            (
                f"Class {number} ({len(own)}): {words}",
                strip_html(session) if (session := own[0].side and own[0].side.encoding) else "",
            )
            for number, (own, words) in enumerate(
                zip(self._classes[:_SHOWN_CLASSES], self.descriptions, strict=False), 1
            )
        ]
        return card(repr(self).strip("<>"), self.notes, strips)

    @cached_property
    def learning(self) -> dict[str, Any]:
        """Slopes within and across sessions, for each person and arm. They never decide a class."""
        return learning(self._members)

    @cached_property
    def effects(self) -> list[dict[str, Any]]:
        """For each arm and marked condition: its effect against rest, with an interval over people, and artifacts."""
        return pooled_effects(self._members)

    @cached_property
    def courses(self) -> list[dict[str, Any]]:
        """For each arm and marker: the mean focus at each time around it, with an interval over people."""
        return pooled_courses(self._members)

    @cached_property
    def contrasts(self) -> list[dict[str, Any]]:
        """Each ``condition`` ``less`` another: its ``difference``, interval and ``p``, and that of ``each`` person."""
        return contrasts(self._members)

    @cached_property
    def reliability(self) -> list[dict[str, Any]]:
        """For each condition that three people or more repeated: the ``icc`` of its effect, with its interval."""
        return reliability(self._members)

    @property
    def methods(self) -> str:
        """A paragraph for a paper: how most sessions were processed, and how they were compared and pooled."""
        each = gathered([member.digest.methods for member in self._members if member.digest])
        usual = [each[HEADINGS[key]][0][0] for key in ("processing", "feature") if HEADINGS[key] in each]
        return " ".join([*usual, *self._analysis])

    @property
    def _analysis(self) -> list[str]:
        return [self._model.method(self._options.margin), *[METHOD] * any(row["against"] for row in self.effects)]

    def figures(self) -> dict[str, Figure]:
        """Those of the report that apply, as Matplotlib figures: ``contrasts``, ``spectra`` and ``scalp``."""
        from .output import condition_figures

        return condition_figures(self.contrasts, self._members)[0]

    def difference(self, a: int, b: int) -> Result:
        """What tells two classes apart, by their indexes in ``classes``."""
        sides = [side for index in (a, b) if (side := self._classes[index][0].side)]
        budget = Budget()
        relation = self.settings["equivalence"]
        if self._classes[a][0].montage == self._classes[b][0].montage:
            decision = judge(sides, relation, self._options, budget)
        else:
            decision = Decision(relation, None, "They are of different montages, and were not compared.")
        return Result(decision, sides, [], self._options, budget)

    def to_json(self) -> dict[str, Any]:
        keys = ("path", "subject", "status", "reason", "started", "montage", "arm", "rules")
        return {
            "classes": self.classes,
            "descriptions": self.descriptions,
            "unknown": [{"path": path, "reason": reason} for path, reason in self.unknown.items()],
            "errors": [{"path": path, "reason": reason} for path, reason in self.errors.items()],
            "sessions": [{"class": m.number, **{key: getattr(m, key) for key in keys}} for m in self._members],
            "settings": self.settings,
            "learning": self.learning,
            "rules": self.rules,
            "effects": self.effects,
            "contrasts": self.contrasts,
            "reliability": self.reliability,
            "methods": self.methods,
            "courses": self.courses,
            "montages": self.montages,
            "notes": self.notes,
            "cached": self._cached,
            "neurobisim": VERSION,
        }

    def save_csv(self, path: PathLike) -> None:
        """Write a row per session."""
        from .output import write_csv

        check_outputs({"table of classes": path}, self._paths)
        write_csv(self._members, self.settings, [row["rule"] for row in self.rules], path)

    def save_report(self, path: PathLike) -> None:
        """Write a self-contained HTML page."""
        from .output import write_page

        check_outputs({"report": path}, self._paths)
        firsts = [own[0] for own in self._classes[:_SHOWN_CLASSES]]
        differences: dict[str, Comparison] = {
            member.path: self.difference(0, at) for at, member in enumerate(firsts) if at and member.digest
        }
        write_page(
            self.to_json(), self._members, self.descriptions, self._model.rule, self._analysis, differences, path
        )
