"""One file of a study, and how it fared."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from ...devices.recording import local_time
from ...models.aut.reader import read_aut
from ...models.budget import Undecided
from ...models.lts import LTS
from ..cells.encoded import Encoded
from ..cells.recipe import Recipe
from ..cells.systems import EncodedInput
from ..inputs.blinding import disclosed
from ..inputs.folders import natural
from ..inputs.loading import Input
from ..inputs.options.chosen import Options
from .outcome import Digest, Outcome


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


def by_person(members: Iterable[Member]) -> dict[str, list[Member]]:
    """Each person's sessions, in order of date where all have one, and otherwise of name."""
    people: dict[str, list[Member]] = {}
    for member in sorted(members, key=lambda member: (natural(member.subject), natural(member.path))):
        people.setdefault(member.subject, []).append(member)
    for own in people.values():
        if all(local_time(member.started) for member in own):
            own.sort(key=lambda member: local_time(member.started) or datetime.min)
    return people
