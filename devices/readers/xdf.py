"""XDF files from Lab Streaming Layer, through pyxdf."""

from __future__ import annotations

import io
import logging
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from ...models.errors import NeurobisimError
from ...models.files import byte_blocks
from ..channels import is_other_signal, numbered_names
from ..loss import find_gaps
from ..recording import Marker, Recording, check_rate, marker_name, positions_of
from .described import Described
from .eeg import Choice
from .options import ReadOptions
from .scale import to_microvolts
from .triggers import events_on, is_trigger, outside_note

_Stream = dict[str, Any]
_OTHER_CLOCK_S = 3600


def _field(node: Any, *path: str) -> Any:
    """A value from pyxdf's XML, in which every element is a list."""
    for name in path:
        node = (node.get(name) or [None])[0] if isinstance(node, dict) else None
    return node or ""


class _Complaints(logging.Handler):
    """pyxdf logs damage and carries on."""

    def __init__(self) -> None:
        super().__init__(logging.ERROR)
        self.count = 0

    def emit(self, record: logging.LogRecord) -> None:
        self.count += 1


def _load(file: Path, options: ReadOptions) -> tuple[list[_Stream], list[str]]:
    import pyxdf

    content = io.BytesIO()
    content.writelines(byte_blocks(file))
    content.seek(0)
    logger, complaints = logging.getLogger("pyxdf"), _Complaints()
    logger.addHandler(complaints)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            streams, _ = pyxdf.load_xdf(content, dejitter_timestamps=False)
    except Exception as error:  # pyxdf raises many types on damaged files
        raise NeurobisimError(f"{file}: is a damaged XDF file ({str(error)[:120]}). Copy it again.") from error
    finally:
        logger.removeHandler(complaints)
    if complaints.count and not options.allow_truncated:
        raise NeurobisimError(f"{file}: is truncated or damaged. Copy it again, or pass --allow-truncated.")
    return streams, ["Damaged parts of the file were skipped."] if complaints.count else []


def _rate(stream: _Stream) -> float:
    return float(_field(stream["info"], "nominal_srate") or 0)


def _choose(file: Path, streams: list[_Stream], wanted: str | None) -> tuple[_Stream, list[str]]:
    signals = [
        s for s in streams if _rate(s) and _field(s["info"], "channel_format") != "string" and len(s["time_stamps"])
    ]
    listing = ", ".join(f"{s['info']['stream_id']} ({_field(s['info'], 'name')})" for s in signals) or "none"
    if wanted is None:
        chosen = [stream for stream in signals if _field(stream["info"], "type").strip().lower() == "eeg"]
        chosen = chosen or [s for s in signals if not is_other_signal(_field(s["info"], "type"))]
    else:
        key = str(wanted).lower()
        chosen = [s for s in signals if key in (str(s["info"]["stream_id"]), _field(s["info"], "name").lower())]
    if not chosen:
        which = "EEG stream" if wanted is None else f"stream {wanted!r}"
        raise NeurobisimError(f"{file}: has no {which} with samples. Streams for --stream: {listing}.")
    if len(chosen) == 1:
        return chosen[0], []
    first = _field(chosen[0]["info"], "name")
    return chosen[0], [f"Several streams fit; the first, {first}, is used. Streams for --stream: {listing}."]


def read(file: Path, options: ReadOptions) -> Recording:
    streams, notes = _load(file, options)
    stream, more = _choose(file, streams, options.stream)
    series, stamps, sfreq = (stream["time_series"], np.asarray(stream["time_stamps"], np.float64), _rate(stream))
    check_rate(str(file), sfreq)
    choice = Choice(str(file), _signals(stream), options)
    with np.errstate(over="ignore", invalid="ignore"):
        samples = np.ascontiguousarray(series[:, choice.required("Or choose another --stream.")], np.float32)
    samples = choice.narrowed(samples)
    notes += more + to_microvolts(str(file), samples, sfreq, choice.units, options) + choice.notes
    gaps = find_gaps(sfreq, np.where(np.abs(stamps) < 1e20, stamps, np.nan))
    markers, rising = [], np.fmax.accumulate(stamps)
    for other in streams:
        events = _events(other, notes)
        inside = [(time, name) for time, name in events if rising[0] <= time <= rising[-1]]
        times = np.array([time for time, _ in inside])
        before = np.maximum(np.searchsorted(rising, times, "right") - 1, 0)
        places = positions_of(before, gaps) + np.round((times - rising[before]) * sfreq)
        markers += [Marker(int(place), name) for place, (_, name) in zip(places, inside, strict=True)]
        if events and min(abs(time - rising[0]) for time, _ in events) > np.ptp(rising) + _OTHER_CLOCK_S:
            notes.append(
                f"The stream {_field(other['info'], 'name')} is stamped by another clock than the EEG, "
                f"so its {len(events):,} markers cannot be placed and were left out."
            )
        else:
            notes += outside_note(len(events) - len(inside))
    return Recording(
        samples, sfreq, name=str(file), format="xdf", gaps=gaps, markers=tuple(sorted(markers)), notes=tuple(notes),
        **choice.fields(),
    )  # fmt: skip


def _signals(stream: _Stream) -> list[Described]:
    count = int(_field(stream["info"], "channel_count"))
    described = (_field(stream["info"], "desc", "channels") or {}).get("channel", [])
    described = described if len(described) == count else [{}] * count
    return [
        Described(_field(one, "label") or number, _field(one, "type"), _field(one, "unit"))
        for one, number in zip(described, numbered_names(count), strict=True)
    ]


def _events(stream: _Stream, notes: list[str]) -> list[tuple[float, str]]:
    """The time and name of each marker of a marker stream, or on the trigger channels of another."""
    kind, times, series = _field(stream["info"], "type"), stream["time_stamps"], stream["time_series"]
    is_text = _field(stream["info"], "channel_format") == "string"
    is_markers = "marker" in kind.lower() or (is_text and not _rate(stream)) or is_trigger(kind)
    if not len(times):
        return []
    if is_text or not _rate(stream):
        names = [marker_name(row[0]) for row in series] if is_markers else [""] * len(times)
        is_held = bool(_rate(stream))
        blank = ("",) if is_text and not is_held else ("", "0")
        events = zip(times, names, ["", *names], strict=False)
        return [(time, name) for time, name, last in events if name not in blank and not (is_held and name == last)]
    return [
        (times[index], name)
        for column, signal in enumerate(_signals(stream))
        if is_markers or is_trigger(signal.name, signal.kind)
        for index, name in _with_first(series[:, column], is_markers) + events_on(signal.name, series[:, column], notes)
    ]


def _with_first(codes: Any, is_markers: bool) -> list[tuple[int, str]]:
    """A marker stream that rests at 0 may begin with a marker."""
    return [(0, marker_name(codes[0]))] if is_markers and codes[0] and not np.all(codes) else []
