"""From `mne.io.Raw` to a recording."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..carried import BRAINVISION_TYPE, LOST, rails_in, unwrapped
from ..recording import (
    Gaps,
    Marker,
    Recording,
    Samples,
    check_rate,
    check_size,
    gaps_between,
    marker_name,
    no_gaps,
    positions_of,
    without_lost,
)
from . import gui_bdf
from .biosemi import Status
from .contact import blanked, is_rating
from .described import Described
from .edf_header import EdfHeader
from .eeg import Choice
from .options import ReadOptions
from .scale import to_microvolts
from .triggers import events_on, outside_note, trigger_events
from .units import microvolts_per

_VALUES_PER_READ = 20_000_000
_CODED = re.compile(r"&#\d{3,7};")
"""How MNE writes a letter beyond Latin-1 into a FIF file."""
_BLANK_YEAR = 1985
"""EDF writes this for a date that is unknown or withheld."""
_WITHOUT_ZONE = ("RawEDF", "RawBDF", "RawGDF", "RawBrainVision")
"""These formats hold the time on the local clock, which MNE calls UTC."""
_RECORD_TIME = re.compile(r"\+\d+\.\d{6}")
"""Nihon Kohden writes the time of a record as if it were an annotation."""
_SEAMS = ("boundary", "edge boundary", "bad boundary")


def described(raw: Any, header: EdfHeader | None = None) -> list[Described]:
    """The channels of a Raw or of Epochs. An EDF file's header adds each one's own unit and rate."""
    own = [signal for signal in header.signals if (signal.sfreq or 0) <= raw.info["sfreq"] * 1.001] if header else []
    own = own if len(own) == len(raw.ch_names) else [Described("", unit="uV")] * len(raw.ch_names)
    faults = ["" if kind == "eeg" else f"its type is {kind}" for kind in raw.get_channel_types()]
    return [
        replace(signal, name=name, fault="it is marked bad" if name in raw.info["bads"] else fault)
        for signal, name, fault in zip(own, raw.ch_names, faults, strict=True)
    ]


def from_raw(
    raw: Any,
    name: str = "Raw",
    format: str = "mne",
    options: ReadOptions | None = None,
    header: EdfHeader | None = None,
) -> Recording:
    """Spans annotated BAD have no signal. ``header`` is that of the file from which ``raw`` was just opened."""
    options, sfreq = options or ReadOptions(), float(raw.info["sfreq"])
    pauses, in_real_time = header.pauses(sfreq, raw.n_times) if header else (no_gaps(), [])
    choice = Choice(name, described(raw, header), options)
    choice.required("Or set the channel types.")
    check_rate(name, options.sfreq or sfreq)
    gains = _gains(raw, choice, header) / (1 if header or not options.unit else _microvolts_as_stored(raw, format))
    samples = choice.narrowed(_values(raw, name, choice.columns, gains))
    notes, rails = _scale(name, samples, sfreq, choice, options, header)
    if bads := [bad for bad in raw.info["bads"] if bad in choice.left_out]:
        notes.append(f"Channels marked bad were left out: {', '.join(bads)}.")
    status = Status.of(header, raw.n_times)
    pauses = status.pauses(sfreq, notes) if status and not len(pauses) else pauses
    events = _triggers(raw, choice, gains, status, notes)
    rated = (at for at, own in enumerate(raw.ch_names) if is_rating(own) and at not in choice.columns)
    ratings = {raw.ch_names[at]: raw.get_data([at])[0] * (gains[at] if header else 1e6) for at in rated}
    samples = blanked(samples, ratings | dict(status.ratings if status else {}), choice.fields()["channels"], notes)
    markers = [Marker(int(positions_of(index, pauses)), text) for index, text in events]
    annotations = in_real_time or _annotations(raw, format)
    annotations = [note for note in annotations if not (header and _RECORD_TIME.fullmatch(note["description"]))]
    lost, annotated = _annotate(samples, sfreq, pauses, annotations, [raw.ch_names[i] for i in choice.columns], notes)
    present, gaps = without_lost(samples, lost)
    if len(pauses):
        gaps = gaps_between(positions_of(np.flatnonzero(~lost), pauses))
    date = raw.info["meas_date"]
    date = date.replace(tzinfo=None) if date and type(raw).__name__ in _WITHOUT_ZONE else date
    return Recording(
        present,
        options.sfreq or sfreq,
        name=name,
        format=format,
        gaps=gaps,
        markers=tuple(sorted(markers + annotated)),
        rails=rails or rails_in(raw.info["description"] or ""),
        notes=(*notes, *choice.notes),
        started=date.isoformat(timespec="seconds") if date and date.year > _BLANK_YEAR else None,
        **choice.fields(),
    )


def _gains(raw: Any, choice: Choice, header: EdfHeader | None) -> NDArray[np.float64]:
    """What brings each channel of MNE's to the unit in which it is described."""
    # MNE knows only some spellings of some units, and does not tell in public which it took.
    applied = raw._raw_extras[0].get("units", ()) if header else ()
    is_own = len(applied) == len(raw.ch_names) and all(signal.sfreq is not None for signal in choice.signals)
    return np.round(1 / np.asarray(applied)) if is_own else np.full(len(raw.ch_names), 1e6)


def _microvolts_as_stored(raw: Any, format: str) -> NDArray[np.float64]:
    """What one of the file's own numbers stands for, by its header. MNE has turned them into volts."""
    usual = "V" if format in ("fif", "mne") else "uV"
    return np.array([microvolts_per(raw._orig_units.get(name, usual)) or 1 for name in raw.ch_names], float)


def _values(raw: Any, name: str, picks: list[int], gains: NDArray[np.float64]) -> Samples:
    check_size(name, raw.n_times, len(picks))
    samples = np.empty((raw.n_times, len(picks)), np.float32)
    step = _VALUES_PER_READ // len(picks)
    with np.errstate(over="ignore", invalid="ignore"):
        for start in range(0, raw.n_times, step):
            values = raw.get_data(picks, start, min(start + step, raw.n_times))
            np.multiply(values, gains[picks, None], out=samples[start : start + step].T, casting="same_kind")
    return samples


def _scale(
    name: str, samples: Samples, sfreq: float, choice: Choice, options: ReadOptions, header: EdfHeader | None
) -> tuple[list[str], tuple[float, ...]]:
    """To microvolts, in place. Returns notes, and the rails if that shows them."""
    top = gui_bdf.stated_top(header) if header else None
    if top is None:
        units = choice.units if header or not options.unit else [""] * len(choice.units)
        return to_microvolts(name, samples, sfreq, units, options), ()
    if options.unit:
        samples *= microvolts_per(options.unit) or 1
        return [], ()
    is_mended, notes = gui_bdf.mend(samples, sfreq, top)
    return notes, (-top, top) if is_mended else ()


def _annotations(raw: Any, format: str) -> Iterable[dict[str, Any]]:
    for note in raw.annotations:
        text = note["description"]
        text = _CODED.sub(lambda found: html.unescape(found[0]), text) if format == "fif" else text
        yield {**note, "onset": note["onset"] - raw.first_time, "description": text}


def _annotate(
    samples: Samples,
    sfreq: float,
    pauses: Gaps,
    annotations: Iterable[dict[str, Any]],
    names: list[str],
    notes: list[str],
) -> tuple[NDArray[np.bool_], list[Marker]]:
    """Blank the rejected spans in place. Returns the rows that are lost, and the markers."""
    positions = positions_of(np.arange(len(samples)), pauses) if len(pauses) else None
    markers, lost, rejected, outside = [], np.zeros(len(samples), bool), 0, 0
    for note in annotations:
        description = note["description"].removeprefix(f"{BRAINVISION_TYPE}/")
        start, text = round(note["onset"] * sfreq), description.lower()
        ends = [max(start, 0), max(start + (1 if text in _SEAMS else max(1, round(note["duration"] * sfreq))), 0)]
        span = slice(*(ends if positions is None else np.searchsorted(positions, ends)))
        if text.removeprefix("bad interval/") == LOST.lower():
            lost[span] = True
        elif text in _SEAMS or text.startswith("bad"):
            only = [column for column, name in enumerate(names) if name in note.get("ch_names", ())]
            samples[span, only or slice(None)] = np.nan
            rejected += 1
        elif start < 0 or (positions is not None and start > positions[-1] + 1):
            outside += 1
        elif not text.startswith(("new segment", "[total time]")):
            markers.append(Marker(start, marker_name(unwrapped(description))))
    if rejected:
        notes.append(f"{rejected} spans annotated BAD or boundary have no focus.")
    notes += outside_note(outside)
    return lost, markers


def _triggers(
    raw: Any, choice: Choice, gains: NDArray[np.float64], status: Status | None, notes: list[str]
) -> list[tuple[int, str]]:
    """From the first stimulus channel, and from other channels that are named for markers."""
    stimuli = [index for index, kind in enumerate(raw.get_channel_types()) if kind == "stim"]
    events = []
    if stimuli:  # BioSemi keeps its own state above the low 16 bits
        codes = np.nan_to_num(raw.get_data(stimuli[:1])[0]).clip(0, 2**31).astype(np.int64) & 0xFFFF
        events = events_on(raw.ch_names[stimuli[0]], status.codes if status else codes, notes)
    if unread := [raw.ch_names[index] for index in stimuli[1:] if np.ptp(raw.get_data([index]))]:
        notes.append(f"Markers come from {raw.ch_names[stimuli[0]]} alone, and not from {', '.join(unread)}.")

    def codes_of(index: int) -> NDArray[np.float64]:
        values = raw.get_data([index])[0]
        return np.round(values if np.abs(values).max() >= 0.5 else values * gains[index])

    names = ["" if index in stimuli else signal.name for index, signal in enumerate(choice.signals)]
    return events + trigger_events(names, codes_of, notes)
