"""One set of settings and channels for all inputs of a command."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from ...models.helpers.errors import NeurobisimError
from ..focus.decoders.artifacts import MUSCLE
from ..focus.decoders.registry import RETIRED, decoder_class, needs_target
from ..focus.needs import aimed_metric, empty_band, needs_baseline
from ..focus.settings import UNSCREENED, Settings
from .channels import Header, common_channels, require_one_kind
from .defaults import (
    ACROSS_DAYS,
    DEFAULT_METRICS,
    OF_USUAL,
    WITH_REST,
    WITH_TARGET,
    Basis,
    default_metric,
    default_model,
    rejects_muscle,
    served_in_place_of,
)
from .options.chosen import Options
from .options.settings import DEFAULTS, SETTINGS, cell_settings, stored_settings


@dataclass(frozen=True)
class Agreement:
    """``use_stored`` lets saved sessions use their own baselines. ``notes`` say what was done to agree."""

    settings: Settings
    use_stored: bool
    notes: list[str]


@dataclass(frozen=True)
class Candidate:
    """An EEG input, with the header of the baseline and the target that it was given, or whether that is a span."""

    session: Header
    baseline: Header | bool = False
    target: Header | bool = False

    @property
    def has_baseline(self) -> bool:
        return bool(self.baseline) or self.session.has_baseline

    @property
    def has_rest(self) -> bool:
        """The one that is saved with its target will do."""
        return self.has_baseline or bool(_metrics(self.target))

    @property
    def brings_target(self) -> bool:
        """Whether it trained toward one, or its baseline is a calibration that holds one."""
        trained = self.session.stored.settings.get("metric", ()) if self.session.stored else ()
        return any(map(needs_target, (*trained, *_metrics(self.baseline))))

    def basis(self, metrics: Collection[str] | None) -> Basis:
        """As far as its model goes, given any metrics that were asked for."""
        if OF_USUAL in (metrics or _metrics(self.baseline)) and not self.target:
            return Basis.USUAL
        return Basis.REST if self.has_rest else Basis.NOTHING

    @property
    def has_own_rest(self) -> bool:
        """Whether that is of its sitting, and not the one in a calibration with a target."""
        return self.has_baseline and not any(map(needs_target, _metrics(self.baseline)))

    def calibrations(self, basis: Basis) -> list[tuple[str, ...]]:
        """The metrics of the saved calibration that it depends on, if that cannot be learned again from a signal."""
        stored = self.session.stored
        if basis not in (Basis.TARGET, Basis.DAYS):
            own = () if stored and stored.baseline else self.session.metrics
            return list(filter(None, [_metrics(self.baseline) if self.baseline else own]))
        own = () if stored and stored.target else self.session.metrics
        held = [_metrics(self.target)] if self.target else [_metrics(self.baseline), own]
        return [metrics for metrics in held if any(map(needs_target, metrics))][:1]


def _metrics(given: Header | bool) -> tuple[str, ...]:
    return given.metrics if isinstance(given, Header) else ()


def agree(candidates: Sequence[Candidate], options: Options, others: Collection[Basis] = ()) -> Agreement:
    """What was asked for, over what the saved sessions agree on, over the defaults.

    ``others`` is of the inputs that are not EEG.
    """
    sessions, asked = [one.session for one in candidates], options.settings
    given = [state for one in candidates for state in (one.baseline, one.target) if isinstance(state, Header)]
    require_one_kind([*sessions, *given])
    stored, notes = _stored_in_common(sessions, asked)
    model = default_model([*others, *(one.basis(asked.get("metric")) for one in candidates)])
    screen = UNSCREENED if any(one.is_of_sines for one in (*sessions, *given)) else DEFAULTS.screen
    settings = DEFAULTS.but(**{"model": model, "screen": screen} | stored | asked)
    _require_usual_alone(candidates, settings)
    basis = _basis(candidates, settings)

    if "metric" not in asked and not ("metric" in stored and _keeps_stored_metric(candidates, settings)):
        metric, more = _default_metric(candidates, settings, basis, "band" in stored | asked)
        settings, notes = settings.but(metric=(metric,)), notes + more
    if candidates and settings.session_model().has_focus == (OF_USUAL in settings.metric):
        raise NeurobisimError("the metric usual gives no focus, and goes only with the model usual. Name neither.")
    settings = settings.but(inhibit=_inhibits(settings, basis, asked, stored))
    if settings.channels is None and sessions:
        channels, more = common_channels([*sessions, *given])
        settings, notes = settings.but(channels=channels), notes + more
    notes += _about_rates([*sessions, *given], settings, asked) + _about_targets(candidates, settings)

    bare = next((one.session.name for one in candidates if not (one.has_baseline or one.session.is_unscored)), None)
    if bare and any(one.has_baseline for one in candidates) and not needs_baseline(settings):
        if any(one.baseline for one in candidates):
            raise NeurobisimError(f"{bare}: has no baseline, but another input has. Give each a baseline, or none.")
        notes.append(f"{bare} has no baseline, so stored baselines are not used: all are read whole, uncalibrated.")
        return Agreement(settings if "inhibit" in asked else settings.but(inhibit=()), False, notes)
    return Agreement(settings, True, notes)


def _require_usual_alone(candidates: Sequence[Candidate], settings: Settings) -> None:
    for one in candidates:
        if _metrics(one.baseline) == (OF_USUAL,) and settings.session_model().has_focus:
            remedy = "Leave out it or the --target" if one.target else "Give --model usual, or a rest in its place"
            raise NeurobisimError(f"the baseline is a person's usual, which gives no focus. {remedy}.")


def _basis(candidates: Sequence[Candidate], settings: Settings) -> Basis:
    """A target that was not asked for is used only where parts are compared."""
    if not settings.session_model().has_focus:
        return Basis.USUAL
    if any(one.target for one in candidates):
        return _aimed_basis(candidates)
    if not candidates or settings.scale == "fixed" or not all(one.has_rest for one in candidates):
        return Basis.NOTHING
    is_aimed = settings.session_model().uses_measure and all(one.brings_target for one in candidates)
    return _aimed_basis(candidates) if is_aimed else Basis.REST


def _aimed_basis(candidates: Sequence[Candidate]) -> Basis:
    """What one sitting taught is the finer, where every session has a rest to use it with."""
    held = [own for one in candidates for own in one.calibrations(Basis.TARGET)]
    has_finer = all(one.has_own_rest for one in candidates) and all(WITH_TARGET in own for own in held)
    return Basis.DAYS if held and all(ACROSS_DAYS in own for own in held) and not has_finer else Basis.TARGET


def _keeps_stored_metric(candidates: Sequence[Candidate], settings: Settings) -> bool:
    """It does, unless a target is given, or the metric was a default for what not every input has."""
    all_have_rest = all(one.has_rest for one in candidates)
    if any(one.target for one in candidates) or not settings.session_model().has_focus:
        return False
    if aimed_metric(settings):
        return not all_have_rest or all(one.brings_target for one in candidates)
    if RETIRED.keys() & settings.metric:
        return all(one.session.has_baseline and not one.baseline for one in candidates)
    is_default = settings.metric in [(name,) for name in WITH_REST]
    return not is_default or (all_have_rest and settings.scale != "fixed")


def _default_metric(
    candidates: Sequence[Candidate], settings: Settings, basis: Basis, has_band: bool
) -> tuple[str, list[str]]:
    usual, notes = default_metric(settings.session_model(), basis), []
    metric = served_in_place_of(usual, [own for one in candidates for own in one.calibrations(basis)], has_band)
    if basis is Basis.REST and any(one.brings_target for one in candidates):
        notes += [
            f"{one.session.name} has no target, so no input uses its own."
            for one in candidates
            if not one.brings_target
        ][:1]
    if metric != usual:
        notes.append(f"A saved calibration is for the metric {metric}. Calibrate again for a surer answer.")
    elif aim := decoder_class(metric).aim:
        notes.append(f"With rest alone, focus is {aim}. A --target gives a surer answer.")
    return metric, notes


def _inhibits(settings: Settings, basis: Basis, asked: dict[str, Any], stored: dict[str, Any]) -> tuple[str, ...]:
    """The default is added to any band that is named. A session that keeps its metric keeps its own rule too."""
    is_stored = "inhibit" in stored and stored.get("metric") == settings.metric
    if asked.get("inhibit") == () or is_stored:
        return tuple(settings.inhibit)
    named = settings.inhibit if "inhibit" in asked else [name for name in settings.inhibit if name != MUSCLE]
    usual = [MUSCLE] if rejects_muscle(settings.session_model(), basis, settings.metric) else []
    return tuple(dict.fromkeys([*named, *usual]))


def _about_targets(candidates: Sequence[Candidate], settings: Settings) -> list[str]:
    aimed = [one for one in candidates if one.target]
    if aimed and not aimed_metric(settings):
        return [f"Only --metric {WITH_TARGET} or {ACROSS_DAYS} uses a target, so this one has no effect."]
    if all(one.has_baseline for one in aimed) or ACROSS_DAYS in settings.metric:
        return []
    return [
        "A session without a baseline is measured from the rest in the calibration. That suits the same sitting "
        "only: for another, give its own rest as the baseline."
    ]


def _stored_in_common(sessions: Sequence[Header], asked: Collection[str]) -> tuple[dict[str, Any], list[str]]:
    """The settings that all saved sessions have, or most of many.

    Only a session with a baseline has a say in the screening, and in a metric that needs no baseline by default.
    """
    saved = [(one, stored_settings(one.stored.settings, one.name)) for one in sessions if one.stored]
    values, notes = dict[str, Any](), []
    shared = [name for name in cell_settings() if name != "screen" or len(saved) == len(sessions)]
    for option in (SETTINGS[name] for name in shared if name not in asked):
        counts = Counter(
            getattr(own, option.name) for one, own in saved if one.has_baseline or option.name != "inhibit"
        )
        for usual, count in counts.most_common(1):
            if len(counts) > 1 and not 2 * count > counts.total() > 2:
                notes.append(f"The sessions were stored with different {option.flag}; the default is used for all.")
                continue
            if len(counts) > 1:
                notes.append(f"The sessions were stored with different {option.flag}; that of most is used for all.")
            elif len(saved) < len(sessions) and usual not in (option.default, (MUSCLE,), *DEFAULT_METRICS):
                notes.append(f"The stored {option.flag} of the saved session is used for all.")
            is_calibrated = option.name in ("metric", "inhibit") and any(one.has_baseline for one, _ in saved)
            if usual != option.default or is_calibrated:
                values[option.name] = usual
    return values, notes


def _about_rates(headers: Sequence[Header], settings: Settings, asked: dict[str, Any]) -> list[str]:
    """A window too short for a band is refused, unless a saved session brings it and must keep its cells."""
    rates, notes = sorted({header.sfreq for header in headers if header.sfreq}), []
    if len(rates) > 1:
        listing = " and ".join(f"{rate:g}" for rate in rates)
        notes.append(
            f"The rates differ ({listing} Hz). Windows and bands are in seconds and hertz, so none is resampled."
        )
    if cause := next(filter(None, (empty_band(settings, rate) for rate in rates)), None):
        if asked.keys() & {"window", "metric", "inhibit"}:
            raise NeurobisimError(cause)
        notes.append(f"The stored settings make the cells meaningless: {cause}")
    return notes
