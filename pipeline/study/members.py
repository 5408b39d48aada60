"""One file of a study, and how it fared."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from ...devices.recording import local_time
from ...models.aut.reader import read_aut
from ...models.budget import Undecided
from ...models.lts import LTS
from ..answers.effects import REST, UNMARKED, Row
from ..cells.encoded import Encoded
from ..cells.recipe import Recipe
from ..cells.systems import EncodedInput
from ..inputs.blinding import disclosed
from ..inputs.folders import natural
from ..inputs.loading import Input
from ..inputs.options.chosen import Options
from .outcome import Digest, Outcome
from .sittings import task_in_name

_TRAINING = re.compile(r"train|feedback|\bnfb?\b|practi[cs]e")


@dataclass(eq=False)
class Member:
    """``status`` is grouped, blinded, unknown or error. ``number`` (its class) and ``montage`` count from 1."""

    path: str
    subject: str
    status: str = "grouped"
    reason: str = ""
    number: int | None = None
    started: str | None = None
    montage: int = 1
    side: EncodedInput | None = field(default=None, repr=False)
    arm: str | None = None
    means: dict[str, Any] = field(default_factory=dict, repr=False)
    """Those of `summary.training_means`."""
    serves_as: str = ""
    """Baseline or target, if it is that for any session."""
    untrained: str = ""
    """Why learning leaves it out, to follow its name."""
    digest: Digest | None = field(default=None, repr=False)
    task: str = ""
    """What its file's name says that the person did, if another's says so too."""
    condition: str = UNMARKED
    """What it counts as if it has no markers: its task, in a study of several."""

    @property
    def effects(self) -> list[Row]:
        rows = self.digest.effects if self.digest else []
        return [row | {"condition": self.condition} if row["condition"] == UNMARKED else row for row in rows]

    @property
    def courses(self) -> list[Row]:
        return self.digest.courses if self.digest else []

    @property
    def phases(self) -> list[Row]:
        return self.digest.phases if self.digest else []

    @property
    def bands(self) -> list[Row]:
        return [row for part in self.digest.spectra for row in part.rows()] if self.digest else []

    @property
    def may_be_training(self) -> bool:
        """It is not if it had no feedback, and its markers or its name tell of another task."""
        names = [row["condition"] for row in self.effects if row["condition"] not in (REST, self.condition)] or [
            self.task
        ]
        is_named = any(not name or _TRAINING.search(name) for name in names)
        return bool(self.digest and not self.serves_as and (self.digest.is_training or is_named))

    @property
    def rules(self) -> list[dict[str, Any]]:
        """A baseline or a target is no session, and has none."""
        return self.digest.rules if self.digest and not self.serves_as else []

    def take(self, outcome: Outcome, recipe: Recipe, options: Options) -> None:
        self.started, self.digest, session = outcome.started, outcome.digest, None
        if digest := outcome.digest:
            shown = digest.shown and disclosed(digest.shown, self.path, options["unblind"])
            self.arm = shown.arm if shown else None
            self.untrained = f"is a {self.serves_as}" if self.serves_as else digest.untrained
            self.means = {} if self.untrained else digest.means
            if shown and shown.person and not options["subject_pattern"]:
                self.subject = shown.person
            session = Encoded(
                **vars(replace(digest.track, name=self.path)), recipe=replace(recipe, baseline=digest.rest)
            )
        found = Input(self.path, session or read_aut(self.path), digest.is_timed if digest else True)
        self.side = EncodedInput(found, recipe, session, rename=options.rename, hide=options.hide)

    def lts(self) -> LTS:
        """Raises `Undecided` if it can be in no class."""
        assert self.side
        lts = self.side.lts()
        if self.side.encoding and (unmatched := self.side.encoding.why_unmatched()):
            raise Undecided(unmatched)
        return lts

    def fail(self, status: str, reason: str) -> None:
        self.status, self.reason = status, reason


def name_tasks(members: Sequence[Member]) -> None:
    names = {one: task_in_name(one.path, one.subject) for one in members if not one.serves_as}
    shared = {name for name, count in Counter(names.values()).items() if name and count > 1}
    for member, name in names.items():
        member.task = name if name in shared else ""
        member.condition = name if name in shared and len(shared) > 1 else UNMARKED


def by_person(members: Iterable[Member]) -> dict[str, list[Member]]:
    """Each person's sessions, in order of date where all have one, and otherwise of name."""
    people: dict[str, list[Member]] = {}
    for member in sorted(members, key=lambda member: (natural(member.subject), natural(member.path))):
        people.setdefault(member.subject, []).append(member)
    for own in people.values():
        if all(local_time(member.started) for member in own):
            own.sort(key=lambda member: local_time(member.started) or datetime.min)
    return people
