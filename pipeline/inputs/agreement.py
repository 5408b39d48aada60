"""One set of settings and channels for all inputs of a command."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from ...models.helpers.errors import NeurobisimError
from ..focus.decoders.artifacts import MUSCLE
from ..focus.decoders.registry import DECODERS, REST_ONLY, WITH_BASELINE, WITH_TARGET, needs_target
from ..focus.needs import aimed_metric, empty_band, needs_baseline
from ..focus.settings import Settings
from .channels import Header, common_channels, require_one_kind
from .options.chosen import Options
from .options.presets import PRESETS
from .options.settings import DEFAULTS, SETTINGS, cell_settings, stored_settings


@dataclass(frozen=True)
class Agreement:
    """``use_stored`` lets saved sessions use their own baselines. ``notes`` say what was done to agree."""

    settings: Settings
    use_stored: bool
    notes: list[str]


def agree(
    sessions: Sequence[Header],
    baselines: Sequence[Header | bool],
    targets: Sequence[Header | bool],
    options: Options,
    are_compared: bool,
) -> Agreement:
    """``baselines`` and ``targets`` have, per session, the header of what it was given, or whether that is a span.

    ``are_compared`` is whether all the inputs are among these, and will be set against others.
    """
    require_one_kind([one for one in (*sessions, *baselines, *targets) if isinstance(one, Header)])
    covered = [bool(given) or header.has_baseline for header, given in zip(sessions, baselines, strict=True)]
    rested = [own or (isinstance(aim, Header) and bool(aim.metrics)) for own, aim in zip(covered, targets, strict=True)]
    is_by_parts = options.asks_state and are_compared and bool(rested) and all(rested)
    asked, notes = _with_metric(sessions, baselines, targets, options, is_by_parts)
    asked = asked | {"model": PRESETS["state"]["model"]} if is_by_parts else asked
    settings, more = _common_settings(
        sessions, [h for h in (*baselines, *targets) if isinstance(h, Header)], asked, options
    )
    if "metric" not in asked and settings.metric in (WITH_BASELINE[:1], DEFAULTS.metric):
        settings = settings.but(metric=_default_metric(sessions, baselines, covered, settings, options))
    notes += more + _empty_bands([h for h in (*sessions, *baselines) if isinstance(h, Header)], settings, asked)
    if aimed_metric(settings) and any(t and not has_rest for t, has_rest in zip(targets, covered, strict=True)):
        notes.append(
            "A session without a baseline is measured from the rest in the calibration. That suits the same sitting "
            "only: for another, give its own rest as the baseline."
        )
    bare = next(
        (h.name for h, has_rest in zip(sessions, covered, strict=True) if not (has_rest or h.is_unscored)), None
    )
    if any(covered) and bare and not needs_baseline(settings):
        if any(baselines):
            raise NeurobisimError(f"{bare}: has no baseline, but another input has. Give each a baseline, or none.")
        notes.append(f"{bare} has no baseline, so stored baselines are not used: all are read whole, uncalibrated.")
        return Agreement(settings if "inhibit" in asked else settings.but(inhibit=()), False, notes)
    return Agreement(settings, True, notes)


def _empty_bands(headers: Sequence[Header], settings: Settings, asked: dict[str, Any]) -> list[str]:
    """A window too short for a band is refused, unless a saved session brings it and must keep its cells."""
    for sfreq in {header.sfreq for header in headers if header.sfreq}:
        if cause := empty_band(settings, sfreq):
            if asked.keys() & {"window", "metric", "inhibit"}:
                raise NeurobisimError(cause)
            return [f"The stored settings make the cells meaningless: {cause}"]
    return []


def _first_served(choices: Sequence[str], calibrations: Iterable[Collection[str]]) -> str:
    """Each calibration is given by the metrics that it serves. One that serves none of the choices has no say."""
    known = [metrics for metrics in calibrations if set(choices) & set(metrics)]
    return next((name for name in choices if all(name in metrics for metrics in known)), choices[0])


def _default_metric(
    sessions: Sequence[Header],
    baselines: Sequence[Header | bool],
    covered: Sequence[bool],
    settings: Settings,
    options: Options,
) -> tuple[str, ...]:
    """The guarded ratio where each has a baseline, unless one was stored with the plain ratio and keeps that."""
    kept = [one.stored.settings.get("metric") for one in sessions if one.stored and one.has_baseline]
    is_plain = list(DEFAULTS.metric) in kept or (options.stays_exact and (options.preset or not kept))
    if not (sessions and all(covered)) or is_plain or settings.scale == "fixed":
        return tuple(DEFAULTS.metric)
    return (_first_served(WITH_BASELINE, _zeros(sessions, baselines)),)


def _zeros(sessions: Sequence[Header], baselines: Sequence[Header | bool]) -> list[tuple[str, ...]]:
    """For each session, the metrics that its rest serves, if that is a stored calibration."""
    pairs = zip(sessions, baselines, strict=True)
    return [rest.metrics if isinstance(rest, Header) else () if rest else session.metrics for session, rest in pairs]


def _with_metric(
    sessions: Sequence[Header],
    baselines: Sequence[Header | bool],
    targets: Sequence[Header | bool],
    options: Options,
    is_by_parts: bool,
) -> tuple[dict[str, Any], list[str]]:
    """The settings that were asked for. Where they name no metric, a target or the preset `state` chooses one."""
    asked, notes = options.settings, []
    if "metric" in options.given:
        if any(targets) and not any(map(needs_target, asked["metric"])):
            notes.append(
                f"Only --metric {' or '.join(filter(needs_target, DECODERS))} uses a target, so this one has no effect."
            )
        return asked, notes
    zeros = _zeros(sessions, baselines)
    is_free = not any(one.stored and one.has_baseline for one in sessions) and all(
        REST_ONLY[0] in own for own in zeros if own
    )
    if not any(targets) and not (
        sessions and (options.preset == "state" or (is_by_parts and is_free and "scale" not in asked))
    ):
        return asked, []
    rests, aims = ([one.metrics if isinstance(one, Header) else () for one in given] for given in (baselines, targets))
    axes = [
        aim if target else own if any(map(needs_target, own)) else session.metrics
        for session, target, aim, own in zip(sessions, targets, aims, rests, strict=True)
    ]
    without = [session.name for session, own in zip(sessions, axes, strict=True) if not any(map(needs_target, own))]
    if any(targets) or not without:
        return asked | {"metric": (_first_served((*WITH_TARGET, *filter(needs_target, DECODERS)), axes),)}, []
    if len(without) < len(sessions):
        notes.append(f"{without[0]} has no target, so no input uses its own.")
    notes.append("With rest alone, focus is a fall of alpha and a rise of beta. A --target gives a surer answer.")
    if (metric := _first_served(REST_ONLY, zeros)) != REST_ONLY[0]:
        notes[-1] = f"A stored calibration is for the metric {metric}, which takes any departure from rest for `+`."
    return asked | {"metric": (metric,)}, notes


def _common_settings(
    sessions: Sequence[Header], baselines: Sequence[Header], asked: dict[str, Any], options: Options
) -> tuple[Settings, list[str]]:
    """What was asked for, over what the saved sessions agree on, over the defaults."""
    notes, values = [], {}
    saved = [header for header in sessions if header.stored and not options.preset]
    stored = [stored_settings(header.stored.settings, header.name) for header in saved if header.stored]
    for option in (SETTINGS[name] for name in cell_settings() if stored and name not in asked):
        kinds = {getattr(settings, option.name) for settings in stored}
        if option.name == "inhibit":  # a session without a baseline could have none
            kinds = {one.inhibit for one, header in zip(stored, saved, strict=True) if header.has_baseline} or {()}
        usual, count = Counter(getattr(settings, option.name) for settings in stored).most_common(1)[0]
        if len(kinds) > 1 and 2 * count > len(stored) > 2:
            notes.append(f"The sessions were stored with different {option.flag}; that of most is used for all.")
            values[option.name] = usual
        elif len(kinds) > 1:
            notes.append(f"The sessions were stored with different {option.flag}; the default is used for all.")
        elif (value := kinds.pop()) != option.default:
            values[option.name] = value
            if len(stored) < len(sessions) and value != (MUSCLE,):
                notes.append(f"The stored {option.flag} of the saved session is used for all.")
    settings = DEFAULTS.but(**values | asked)
    if len(rates := sorted({header.sfreq for header in (*sessions, *baselines) if header.sfreq})) > 1:
        listing = " and ".join(f"{rate:g}" for rate in rates)
        notes.append(
            f"The rates differ ({listing} Hz). Windows and bands are in seconds and hertz, so none is resampled."
        )
    if settings.channels is None and sessions:
        channels, note = common_channels([*sessions, *baselines])
        settings, notes = settings.but(channels=channels), notes + note
    return settings, notes
