"""XDF files from Lab Streaming Layer, through pyxdf."""

from __future__ import annotations

import io
import logging
import warnings
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from ...models.helpers.errors import NeurobisimError
from ...models.helpers.files import byte_blocks
from ..loss import find_gaps
from ..recording import Marker, Recording, positions_of
from .lsl_streams import Declared, Judged, fitting, judged, markers_in
from .options import ReadOptions
from .pace import date_of, in_order
from .scale import to_microvolts
from .triggers import outside_note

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


def _load(file: Path, options: ReadOptions) -> tuple[list[_Stream], list[str], str]:
    """The streams, notes, and the date that the header states."""
    import pyxdf

    content = io.BytesIO()
    content.writelines(byte_blocks(file))
    content.seek(0)
    logger, complaints = logging.getLogger("pyxdf"), _Complaints()
    logger.addHandler(complaints)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            streams, header = pyxdf.load_xdf(content, dejitter_timestamps=False)
    except Exception as error:  # pyxdf raises many types on damaged files
        raise NeurobisimError(f"{file}: is a damaged XDF file ({str(error)[:120]}). Copy it again.") from error
    finally:
        logger.removeHandler(complaints)
    if complaints.count and not options.allow_truncated:
        raise NeurobisimError(f"{file}: is truncated or damaged. Copy it again, or pass --allow-truncated.")
    notes = ["Damaged parts of the file were skipped."] if complaints.count else []
    return streams, notes, str(_field(header, "info", "datetime"))


def _as_date(text: str) -> str | None:
    with suppress(ValueError):
        return datetime.fromisoformat(text).isoformat(timespec="seconds")
    return None


def _declared(stream: _Stream) -> Declared:
    info = stream["info"]
    count, described = int(_field(info, "channel_count")), (_field(info, "desc", "channels") or {}).get("channel", [])
    channels = [[_field(one, key) for key in ("label", "type", "unit")] for one in described]
    said = (_field(info, key) for key in ("name", "type", "source_id"))
    form = float(_field(info, "nominal_srate") or 0), _field(info, "channel_format") == "string"
    return Declared.of(
        next(said), next(said), next(said), *form, channels if len(channels) == count else [[""] * 3] * count
    )


def _sorted(stream: _Stream, notes: list[str]) -> _Stream:
    stamps = np.asarray(stream["time_stamps"], np.float64)
    if (order := in_order(stamps)) is None or not isinstance(stream["time_series"], np.ndarray):
        return stream | {"time_stamps": stamps}
    notes.append("Some samples were written out of order, and are sorted by their stamps.")
    return stream | {"time_stamps": stamps[order], "time_series": stream["time_series"][order]}


def _choose(file: Path, streams: list[_Stream], options: ReadOptions, notes: list[str]) -> tuple[_Stream, Judged]:
    """The first that fits and turns out to hold EEG."""
    signals = [stream for stream in streams if not _declared(stream).is_text]
    listing = ", ".join(f"{one['info']['stream_id']} ({_declared(one).name})" for one in signals) or "none"
    chosen = [one for one in signals if str(one["info"]["stream_id"]) == str(options.stream)]
    chosen = chosen or [signals[at] for at in fitting(list(map(_declared, signals)), options.stream)]
    found, errors = [], []
    for one in chosen:
        try:
            found.append((one, judged(str(file), _declared(one), one["time_series"], one["time_stamps"], options)))
        except NeurobisimError as error:
            errors.append(error)
    if not found:
        which = "EEG stream" if options.stream is None else f"stream {options.stream!r}"
        errors.append(NeurobisimError(f"{file}: has no {which} with samples. Streams for --stream: {listing}."))
        raise errors[0]
    if len(found) > 1:
        notes.append(
            f"Several streams fit; the first, {_declared(found[0][0]).name}, is used. Streams for --stream: {listing}."
        )
    return found[0]


def read(file: Path, options: ReadOptions) -> Recording:
    streams, notes, stated = _load(file, options)
    streams = [_sorted(stream, notes) for stream in streams if len(stream["time_stamps"])]
    stream, found = _choose(file, streams, options, notes)
    choice, samples, stamps, sfreq = found.choice, found.samples, stream["time_stamps"], found.sfreq
    notes += to_microvolts(str(file), samples, sfreq, choice.units, options) + found.notes
    gaps = find_gaps(sfreq, np.where(np.abs(stamps) < 1e20, stamps, np.nan) if found.is_timed else None)
    markers, rising = [], np.fmax.accumulate(stamps)
    for other in streams:
        marked = markers_in(_declared(other), other["time_series"], notes)
        events = [(other["time_stamps"][at], name) for at, name in marked]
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
        started=date_of(stamps) or _as_date(stated), **choice.fields(),
    )  # fmt: skip
