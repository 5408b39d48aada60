"""The input that a live session is compared with: as it runs, and by `compare` at its end."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...models.budget import Budget, Undecided
from ...models.helpers.errors import NeurobisimError
from ...models.lts import LTS
from ...models.sessions.following import Follower
from ...models.sessions.model import Model
from ...models.sessions.track import Track
from ..answers.asking import answer
from ..answers.result import Result
from ..answers.words.plain import named
from ..cells.calibrating.state_source import StateSource
from ..cells.recipe import Recipe
from ..cells.systems import EncodedInput, Source
from ..inputs.loading import Input
from ..inputs.options.chosen import Options
from ..inputs.options.keywords import PairOptions


@dataclass(frozen=True, eq=False)
class Reference:
    """``options`` make `compare` repeat the session's own choices."""

    source: Source | Input
    name: str
    lts: LTS
    track: Track | None
    model: Model
    options: dict[str, Any]

    @classmethod
    def of(cls, source: Source | Input, found: Input, recipe: Recipe, options: dict[str, Any]) -> Reference:
        try:
            side = EncodedInput.make(found, recipe, Budget()).disclosed(unblind=False)
            lts = side.lts()
        except Undecided as reason:
            raise NeurobisimError(f"the reference cannot be used: {reason}") from reason
        rest = recipe.calibration and StateSource(
            recipe.calibration,
            was_cut_by_times=recipe.is_self_centred,
            phases=recipe.rest_names,
            blocks=recipe.calibrating,
        )
        own = {"baseline_b": rest, "crop_b": recipe.crop}
        return cls(
            source,
            Path(found.name).name,
            lts,
            side.encoding and side.encoding.bare(),
            recipe.settings.session_model(),
            options | own,
        )

    def follower(self, step_s: float) -> Follower:
        return self.model.follower(self.lts, step_s, self.name)

    def verdict(self, session: Input) -> Result:
        return answer((session, self.source), "strong", Options("live", self.options, PairOptions))


def final_status(result: Result) -> dict[str, Any]:
    """The verdict on a finished session, said to the person who had it."""
    names = ("you", Path(result.names[1]).name if result.names else "the reference")
    status: dict[str, Any] = {"state": result.verdict, "text": result.answer(names)}
    for found in filter(None, (session.recipe.separation for session in result.sessions)):
        status["text"] = status["text"].replace(found.finding, found.plain_finding)
    if result.holds is False and result.pair:
        window = next((one for one in (result.divergence or {}).get("windows", ()) if one is not None), None)
        status |= {"where": named(result.reason, names)}
        status |= {} if window is None else {"session_seconds": result.pair[0].start_s + window * result.pair[0].step_s}
    return status
