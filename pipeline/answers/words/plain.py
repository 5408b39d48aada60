"""Two sessions compared, for someone who does not know the theory: the answer, the differences, and what to do next."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from ....devices.channels import channel_key
from ....devices.recording import Recording, local_time
from ....models.helpers.words import clock, some
from ....models.sessions.parts.words import lift_words
from ...cells.encoded import Encoded
from ...cells.signal import TABLE_BANDS, TOLD_BANDS, Signal
from ...focus.decoders.coupling import known_mean
from ...inputs.options.spans import Span

WITHOUT_REST = (
    "With no rest to measure from, this asked whether every cell is identical, as in a replay. To ask about the "
    "person's state, give a resting recording as --baseline, or a folder of five of their other days."
)
OF_CONDITIONS = (
    "A condition needs only a small, steady lead over its rests, so it can count as focused with little time in target."
)
OF_THE_USUAL = "Each figure is a band's power against the usual, for a signal of the usual overall size."
_AFTER_A_NAME = re.compile(r" (\w+s|and|can|cannot|could|did|had|may|never|moved|turned|stayed|went|answered)")
_AFTER_YOU = {f" {verb}s": f" {verb}" for verb in ("stay", "answer", "show")} | {
    " was": " were",
    " has": " have",
    " goes": " go",
    " does": " do",
}
_LEAST_CHANGE = np.log(1.25)
_SHOWN_CHANNELS = 3


def named(text: str, names: tuple[str, str]) -> str:
    """A sentence about A and B, with their names. The first may be "you"."""

    def swap(found: re.Match[str]) -> str:
        name, word = names["AB".index(found[1])], found[2] or ""
        begins = not found.start() or text[: found.start()].endswith(". ")
        if begins and found[1] == "A" and not _AFTER_A_NAME.fullmatch(word):
            return found[0]  # the article
        return name + word if name != "you" else ("You" if begins else name) + _AFTER_YOU.get(word, word)

    return re.sub(r"(?<![\w'])([AB])(?![\w'])( \w+)?", swap, text)


def crop_words(crops: Sequence[Span | None]) -> str:
    """For A and B, where either was asked for."""
    first, second = (
        crop and f"{clock(crop[0])} to {'the end' if crop[1] is None else clock(crop[1])}" for crop in crops
    )
    each = " and ".join(f"{own} of {side}" for side, own in zip("AB", (first, second), strict=True) if own)
    return f"Only {first if first == second else each} is compared." if each else ""


def interval_words(own: dict[str, Any]) -> str:
    value = lift_words(own["focus"], own["level"] != "0") if "level" in own else f"{own['focus']:+z.1f}"
    return value + ("" if own["low"] is None else f" ({own['low']:+z.1f} to {own['high']:+z.1f})")


def margin_words(smallest: float | None) -> str:
    return f"The smallest margin that the data support is {smallest:g} thresholds." if smallest else ""


def when_of(own: dict[str, Any]) -> str:
    spans = own["spans"]
    when = "-".join(clock(round(time)) for time in spans[0])
    return when if len(spans) == 1 else f"{len(spans)} blocks, {clock(round(own['seconds']))}"


def each_part(rows: Sequence[dict[str, Any]]) -> list[tuple[str, dict[str, Any]]]:
    """From `Comparison.parts`: those of A and then those of B, each once."""
    return [(side, own) for side in "AB" for own, _ in groupby(row[side.lower()] for row in rows)]


def usual_table(parts: Sequence[tuple[str, dict[str, Any]]]) -> list[list[str]]:
    """A heading and a row for each feature, with a column for each part, which is given with its session's name."""
    beyond = {"+": " above", "-": " below", "0": ""}
    rows = [
        [first["name"], f"{first['low']:+z.0%} to {first['high']:+z.0%}"]
        + [f"{one['change']:+z.0%}{beyond[one['level']]}" for one in (first, *others)]
        for first, *others in zip(*(own["features"] for _, own in parts), strict=True)
    ]
    return [["", "usual range", *(f"{session} {when_of(own)}".strip() for session, own in parts)], *rows]


def part_cells(own: dict[str, Any]) -> list[str]:
    """One session's half of a row of `Comparison.parts`: when, level, focus, time in target and lapses."""
    in_target = "" if own["in_target"] is None else f"{own['in_target']:.0%}"
    return [when_of(own), own["words"], interval_words(own), in_target, str(own["lapses"])]


def meaning_of_focus(session: Encoded, own_scale: str = "") -> str:
    """Which rest and target define "focused" for it, with any doubt about them. Nothing if it has no rest."""
    recipe, found = session.recipe, session.recipe.separation
    if not (recipe.calibration and session.model.has_focus):
        return ""
    if own_scale:
        return f"Both are measured on {own_scale}: neutral is its middle, and focused and unfocused are its two ends."
    sentences = [f"Neutral is {recipe.calibration.seconds:.0f} s of rest, from {recipe.baseline or 'its calibration'}."]
    if found and found.days:
        sentences = ["Neutral is the person's rest, as their sessions of it on many days show it."]
    if recipe.is_self_centred:
        sentences.append("That was cut by times, so nothing but your word says that the person rested.")
    if found:
        sentences += [
            f"Focused is toward {recipe.target or 'its target'}.",
            found.finding,
            found.standing,
            *found.hints,
        ]
    elif aim := " and ".join(filter(None, (decoder.aim for decoder in session.decoders()))):
        sentences.append(f"It has no target, so focused is {aim}, which not everyone shows when they concentrate.")
    return " ".join(filter(None, sentences))


def band_changes(pair: Sequence[Encoded]) -> list[str]:
    """For each band that differs by a quarter or more, how B's power stands to A's, and where most."""
    a, b = (session.signal for session in pair)
    if not (a and b) or pair[0].spans_days:  # raw sizes differ by day, for no change of state
        return []
    places = {channel_key(name): at for at, name in enumerate(b.channels)}
    shared = [
        (name, at, places[channel_key(name)]) for at, name in enumerate(a.channels) if channel_key(name) in places
    ]
    changes = {name: b.by_channel[there] - a.by_channel[here] for name, here, there in shared}
    changes = {name: change for name, change in changes.items() if np.isfinite(change).all()}
    found = []
    for column, band in enumerate(TOLD_BANDS):
        for sign, word in ((1, "higher"), (-1, "lower")):
            sizes = {
                name: sign * change[column] for name, change in changes.items() if sign * change[column] > _LEAST_CHANGE
            }
            most = sorted(sizes, key=lambda name: -sizes[name])[:_SHOWN_CHANNELS]
            if sizes:
                where = (
                    "on every channel" if len(sizes) == len(changes) else f"on {len(sizes)} of {len(changes)} channels"
                )
                where += f", most at {', '.join(most)}" if len(sizes) > _SHOWN_CHANNELS else f" ({', '.join(most)})"
                found.append(f"{band} is {np.exp(np.mean(list(sizes.values()))):.1f} times {word} {where}")
    found = _narrow_changes(pair, a, b) + found
    return ["theta, alpha and beta are much the same"] if changes and not found else found


def _narrow_changes(pair: Sequence[Encoded], a: Signal, b: Signal) -> list[str]:
    """Of what was trained or else of SMR, which can change manyfold within a beta that hardly does."""
    trained = next((decoder.trained() for decoder in pair[0].decoders()), None)
    smr, beta = (list(TABLE_BANDS).index(name) for name in ("smr", "beta"))
    first, second = (known_mean(np.column_stack([one.feature, np.log(one.bands)]), axis=0) for one in (a, b))
    feature, *bands = (second - first).tolist()
    change = feature if trained else bands[smr] if abs(bands[smr]) > abs(bands[beta]) + 2 * _LEAST_CHANGE else 0.0
    if not abs(change) > _LEAST_CHANGE:
        return []
    return [f"{trained or 'SMR'} is {np.exp(abs(change)):.1f} times {'higher' if change > 0 else 'lower'}"]


def peak_words(pair: Sequence[Encoded]) -> str:
    peaks = {side: one.signal.alpha_peak for side, one in zip("AB", pair, strict=True) if one.signal}
    found = " and ".join(f"{peak:.1f} Hz in {side}" for side, peak in peaks.items() if peak)
    return found and f"The alpha peak is at {found}."


def whose_words(recording: Recording) -> str:
    """The person and the time, as far as the file says."""
    person, when = recording.shown and recording.shown.person, local_time(recording.started)
    return ", ".join(
        filter(None, [f"of {person}" if person else "", f"recorded on {when:%Y-%m-%d at %H:%M}" if when else ""])
    )


def failed_words(session: Encoded) -> str:
    failed = session.signal.failed if session.signal else []
    return f"{some(failed)} {'was' if len(failed) == 1 else 'were'} rejected for most of the time" if failed else ""


def next_step(holds: bool | None, given: Collection[str] = ()) -> str:
    """The reason for `unknown` carries its own remedy. ``given`` are the options that need no suggesting."""
    if holds is None:
        return ""
    if not holds and "report" not in given:
        return "To see it drawn, add --report report.html."
    return "" if "witness" in given else "To keep the proof, add --witness proof.json."
