"""How each input becomes cells: the common settings, its own span, and its own calibration."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...models.budget import Budget
from ...models.helpers.phases import END_SUFFIX
from ...models.lts import LTS
from ...models.sessions.track import Track
from ..focus.calibration import Calibration
from ..focus.decoders.artifacts import MUSCLE
from ..focus.decoders.separation import Separation
from ..focus.inhibits import PREFIX
from ..focus.needs import aimed_metric, needs_baseline
from ..focus.settings import Settings
from ..inputs.agreement import Agreement, agree
from ..inputs.channels import Header
from ..inputs.cropping import blocks_in, cues_of, positions, remainder, repeats, span_in
from ..inputs.defaults import basis_of_cells
from ..inputs.loading import Input
from ..inputs.options.chosen import Options
from ..inputs.options.spans import Span, SpanRequest
from ..inputs.unused import unused_on
from .calibrating.resolver import Resolver, resolvers_for


@dataclass(frozen=True, eq=False)
class Recipe:
    settings: Settings
    crop: Span | None = None
    calibration: Calibration | None = None
    is_self_centred: bool = False
    """Whether the baseline was cut from the session by times."""
    notes: tuple[str, ...] = ()
    baseline: str = ""
    """Where its rest came from, in words."""
    rest_names: tuple[str, ...] = ()
    """The marked phases that were its rest."""
    target: str = ""
    """Where its target came from, in words."""
    calibrating: tuple[Span, ...] = ()
    """The blocks of the session itself that are its rest or its target."""
    proper: tuple[float, float] | None = None
    """If those open or close it: the remainder, in seconds from the first cell, which alone has parts."""
    has_own_target: bool = False
    """Whether its target was learned in this very session."""
    pools_rounds: bool = False
    """As `Measure` has it."""

    @property
    def is_scaled(self) -> bool:
        """Whether focus is measured from the person's own rest."""
        return bool(self.calibration and (self.settings.scale != "fixed" or needs_baseline(self.settings)))

    @property
    def separation(self) -> Separation | None:
        """Of rest and the target, if its metric uses one."""
        return self.calibration.separation_under(self.settings.metric) if self.calibration else None

    def to_json(self) -> dict[str, Any]:
        """What belongs to this input alone."""
        own = {"crop": self.crop and list(self.crop), "calibration": self.calibration and self.calibration.to_json()}
        return own | {name: list(value) for name in ("rest_names", "proper") if (value := getattr(self, name))}


def recipe_for(found: Input, agreement: Agreement, resolver: Resolver, crop: SpanRequest | None) -> Recipe:
    content, settings = found.content, agreement.settings
    if isinstance(content, LTS):
        return Recipe(settings)
    if isinstance(content, Track):
        step_s = content.step_s if found.is_timed else settings.step_s
        span = crop.resolve(content.cues, len(content.cells) * step_s, found.name) if crop else None
        return Recipe(settings, span, notes=tuple(repeats(content.cues, crop=crop)))
    span, baseline, target = span_in(content, crop), resolver.baseline, resolver.target
    notes = repeats(cues_of(content), crop)
    if content.is_scores:
        return Recipe(settings, span, notes=tuple(notes))
    stored = content.stored if agreement.use_stored else None
    if Header.of(content).is_unscored and not (span or baseline):
        span = (content.duration, None)
        notes.append("It ended before its first cell, in its baseline or ahead of its crop. --crop 0: reads it anyway.")
    elif stored and not span:
        span = stored.scored_part
    is_self_centred = baseline.is_cut_by_times(content) if baseline else bool(stored and stored.self_centred)
    calibration = resolver.calibration(content, settings, agreement.use_stored)
    if MUSCLE in settings.inhibit and not (calibration and PREFIX + MUSCLE in calibration.fits):
        notes.append(
            "--inhibit muscle has no effect: it needs a resting recording as --baseline, or a new calibration."
        )
    origin = (
        baseline.in_words("baseline")
        if baseline
        else "the rest in its target"
        if target and not stored
        else "its own baseline"
    )
    rests = blocks_in(content, baseline.span) if baseline and baseline.span else stored.rests if stored else ()
    rests = baseline.blocks or rests if baseline else rests
    starts = {start for start, _ in rests if not is_self_centred}
    names = tuple(
        sorted({name.casefold() for time, name in cues_of(content) if time in starts and not name.endswith(END_SUFFIX)})
    )
    targets = blocks_in(content, target.span) if target and target.span else stored.targets if stored else ()
    first, stop = (position / content.sfreq for position in positions(content, span))
    return Recipe(
        settings,
        span,
        calibration,
        is_self_centred,
        tuple(notes),
        baseline=origin if calibration else "",
        rest_names=names or (baseline.phases if baseline else ()),
        target=target.in_words("target")
        if target
        else f"the target that {'its baseline' if baseline else 'it'} stores",
        calibrating=(*rests, *targets),
        proper=remainder([*rests, *targets], first, stop) or remainder(rests, first, stop),
        has_own_target=bool(targets and aimed_metric(settings) and (not target or target.span)),
    )


def agree_on(inputs: Sequence[Input], options: Options, budget: Budget) -> tuple[Agreement, list[Resolver]]:
    """For one or two inputs: what they share, and each one's resolver."""
    headers = {side: Header.of(found.eeg, found.name) for side, found in enumerate(inputs) if found.eeg}
    resolvers, notes = resolvers_for(list(headers), options, budget)
    candidates = [resolvers[side].candidate(header) for side, header in headers.items()]
    agreement = agree(candidates, options, [basis_of_cells(found.content) for found in inputs if not found.eeg])
    notes = agreement.notes + notes + unused_on(inputs, options, agreement.settings)
    return replace(agreement, notes=notes), [resolvers.get(side, Resolver()) for side in range(len(inputs))]
