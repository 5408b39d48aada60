"""The one type that every source of samples yields."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from functools import cached_property
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..models.helpers.errors import NeurobisimError
from ..models.helpers.phases import PLAIN_MARK
from ..models.helpers.words import is_shown
from .carried import IN_ANNOTATIONS, LOST, MNE_RESERVES, YEARS, rails_text, wrapped
from .stored import FeedbackRecord, Stored

Samples = NDArray[np.floating[Any]]
Gaps = NDArray[np.int64]
"""Rows of (index of the first sample after the gap, samples lost), in order."""

MIN_SFREQ = 60.0
MAX_SFREQ = 50_000.0
MAX_CHANNELS = 1024
MAX_VALUES = 2_000_000_000
MAX_GAP_S = 48 * 3600
MAX_DURATION_S = 14 * 24 * 3600
MAX_MARKER_LENGTH = 200
APP_BANDS = {
    "delta": (1.0, 3.0),
    "theta": (4.0, 7.0),
    "alpha": (8.0, 12.0),
    "beta": (13.0, 30.0),
    "gamma": (31.0, 44.0),
}
"""The bands of a recording without a signal, and the frequencies of ours that each stands for."""


class Marker(NamedTuple):
    """``position`` counts samples from the first, lost ones included."""

    position: int
    name: str


def marker_name(value: Any) -> str:
    """One printable line of bounded length. Whole numbers lose their decimal point."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        value = int(value)
    printable = "".join(letter if is_shown(letter) else " " for letter in str(value))
    return " ".join(printable.split())[:MAX_MARKER_LENGTH]


def local_time(started: str | None) -> datetime | None:
    """A time in ISO 8601 on this computer's clock, where one that names no zone is taken to be already."""
    try:
        return datetime.fromisoformat(started or "").astimezone()
    except (ValueError, OverflowError, OSError):
        return None


def local_date(started: str | None) -> str:
    return f"{time:%Y-%m-%d}" if (time := local_time(started)) else ""


def may_share_a_sitting(first: str | None, second: str | None) -> bool:
    """Unless both began at known times, over six hours apart."""
    one, other = local_time(first), local_time(second)
    return not (one and other) or abs((one - other).total_seconds()) <= 6 * 3600


def no_gaps() -> Gaps:
    return np.zeros((0, 2), np.int64)


def positions_of(indices: Any, gaps: Gaps) -> NDArray[np.int64]:
    """Where present samples stand in time."""
    lost_before = np.concatenate([[0], np.cumsum(gaps[:, 1])])
    return np.asarray(indices, np.int64) + lost_before[np.searchsorted(gaps[:, 0], indices, "right")]


def without_lost(samples: Samples, lost: NDArray[np.bool_]) -> tuple[Samples, Gaps]:
    """From a row per position to present rows and gaps. Loss at the very end is no gap."""
    if not lost.any():
        return samples, no_gaps()
    return samples[~lost], gaps_between(np.flatnonzero(~lost))


def gaps_between(positions: NDArray[np.integer]) -> Gaps:
    """Given the position of each sample that is present."""
    skipped = np.diff(positions, prepend=-1) - 1
    return np.stack([np.flatnonzero(skipped), skipped[skipped > 0]], axis=1)


@dataclass(frozen=True, eq=False)
class Recording:
    """EEG in microvolts, a row per sample that is present and a column per channel.

    ``rails`` are the values at which the amplifier clips. ``named`` is false where the source does not name
    its electrodes. ``notes`` say what was assumed, and ``stored`` has how a saved session made its cells.
    With ``is_scores``, the single column holds ready-made focus scores. Without ``has_signal``, each channel has
    a column for its power in each of `APP_BANDS`.
    """

    samples: Samples
    sfreq: float
    channels: tuple[str, ...]
    name: str = "recording"
    format: str = "array"
    gaps: Gaps = field(default_factory=no_gaps)
    markers: tuple[Marker, ...] = ()
    rails: tuple[float, ...] = ()
    named: bool = True
    notes: tuple[str, ...] = ()
    stored: Stored | None = None
    is_scores: bool = False
    device: str | None = None
    started: str | None = None
    """When it began, in ISO 8601, where the source says."""
    shown: FeedbackRecord | None = field(default=None, repr=False)
    """How a saved session gave feedback: its person, protocol, phases and arm."""
    left_out: dict[str, str] = field(default_factory=dict, repr=False)
    """The signals that are not read as EEG, and why."""
    has_signal: bool = True
    asides: frozenset[str] = field(default=frozenset([PLAIN_MARK]), repr=False)
    """The names, in lower case, of the markers that are a person's notes. They begin and end no phase."""

    def __post_init__(self) -> None:
        if not self.channels:
            raise NeurobisimError(f"{self.name}: has no EEG channel (found: {', '.join(self.left_out) or 'none'}).")
        if self.samples.ndim != 2 or self.samples.shape[1] != len(self.channels) * (self.has_signal or len(APP_BANDS)):
            raise NeurobisimError(f"{self.name}: samples must have one column for each channel.")
        check_size(self.name, len(self.samples), len(self.channels))
        if self.has_signal and not self.is_scores:
            check_rate(self.name, self.sfreq)
        longest = self.gaps[:, 1].max(initial=0) / self.sfreq
        if longest > MAX_GAP_S or self.duration > MAX_DURATION_S:
            raise NeurobisimError(
                f"{self.name}: spans {self.duration / 3600:,.0f} h, with a gap of {longest / 3600:,.0f} h. The limits "
                f"are {MAX_DURATION_S // 3600} h, and {MAX_GAP_S // 3600} h a gap. Check its timestamps, or split it."
            )
        samples = self.samples.view()
        samples.flags.writeable = False
        object.__setattr__(self, "samples", samples)

    def require_signal(self, what: str) -> None:
        if not self.has_signal:
            raise NeurobisimError(
                f"{self.name}: holds only an app's band powers. {what} needs the raw signal: in Mind Monitor, set "
                "Recording Interval to Constant."
            )

    def require_unsealed(self, what: str) -> None:
        if self.shown and self.shown.sealed:
            raise NeurobisimError(
                f"{self.name}: is of a double-blind study. {what} would show how the person did. If you mean to, "
                "`export` it and use that."
            )

    @property
    def n_samples(self) -> int:
        return len(self.samples)

    @cached_property
    def length(self) -> int:
        """Positions in time: samples present and lost."""
        return self.n_samples + int(self.gaps[:, 1].sum())

    @property
    def duration(self) -> float:
        return self.length / self.sfreq

    @cached_property
    def _runs(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The first index (and one past the last), and the first position, of each run between gaps."""
        firsts = np.concatenate([[0], self.gaps[:, 0]])
        return np.append(firsts, self.n_samples), firsts + np.concatenate([[0], np.cumsum(self.gaps[:, 1])])

    def gap_spans(self) -> list[tuple[float, float]]:
        """The start and the duration of each gap, in seconds."""
        ends, lost = self._runs[1][1:], self.gaps[:, 1]
        return list(zip(((ends - lost) / self.sfreq).tolist(), (lost / self.sfreq).tolist(), strict=True))

    def timeline(self, start: int, stop: int) -> tuple[Samples, NDArray[np.bool_]]:
        """A row for each position in ``start:stop``, NaN where it was lost, and which were lost."""
        stop = max(start, min(stop, self.length))
        if not len(self.gaps):
            return self.samples[start:stop], np.zeros(stop - start, bool)
        (firsts, places), wanted = self._runs, np.arange(start, stop)
        run = np.searchsorted(places, wanted, "right") - 1
        index = firsts[run] + wanted - places[run]
        lost = index >= firsts[run + 1]
        rows = np.full((len(wanted), self.samples.shape[1]), np.nan, self.samples.dtype)
        rows[~lost] = self.samples[index[~lost]]
        return rows, lost

    def part(self, start: int, stop: int, columns: list[int]) -> Recording:
        """The positions ``start:stop`` of some channels."""
        self.require_signal("An export")
        if (start, stop, columns) == (0, self.length, list(range(len(self.channels)))):
            return self
        rows, lost = self.timeline(start, stop)
        samples, gaps = without_lost(rows[:, columns], lost)
        markers = tuple(Marker(at - start, name) for at, name in self.markers if start <= at < stop)
        channels = tuple(self.channels[column] for column in columns)
        since = self.began and datetime.fromisoformat(self.started or "") + timedelta(seconds=start / self.sfreq)
        began = since.isoformat(timespec="seconds") if since else None
        return replace(
            self, samples=samples, channels=channels, gaps=gaps, markers=markers, stored=None, shown=None, started=began
        )

    @property
    def began(self) -> datetime | None:
        return local_time(self.started)

    def filled(self) -> np.ndarray:
        """A row per position in time, and zeros where it was lost."""
        self.require_signal("A Raw")
        check_size(self.name, self.length, len(self.channels))
        rows, lost = self.timeline(0, self.length)
        rows = np.array(rows, np.float64)
        rows[lost] = 0
        return rows

    def annotations(self, durations: Sequence[float] = ()) -> list[tuple[float, float, str]]:
        """The start, duration and text of each marker and gap. Markers last no time unless ``durations`` are given."""
        notes = [
            (
                min(position, self.length) / self.sfreq,
                duration,
                wrapped(marker_name(name), IN_ANNOTATIONS).replace(*MNE_RESERVES),
            )
            for (position, name), duration in zip(self.markers, chain(durations, repeat(0.0)), strict=False)
        ]
        return sorted(notes + [(start, length, LOST) for start, length in self.gap_spans()])

    def to_mne(self, durations: Sequence[float] = ()) -> Any:
        """As `mne.io.Raw` in volts. Markers are annotations, and gaps are zeros marked BAD_ACQ_SKIP."""
        import mne

        rows, notes = self.filled(), self.annotations(durations)
        rows *= 1e-6
        raw = mne.io.RawArray(rows.T, mne.create_info(list(self.channels), self.sfreq, "eeg"), verbose="error")
        raw.info["description"] = rails_text(self.rails) or None
        if self.began and self.began.year in YEARS:
            raw.set_meas_date(self.began.astimezone(UTC))
        return raw.set_annotations(mne.Annotations(*zip(*notes, strict=True)), verbose="error") if notes else raw


def check_rate(name: str, sfreq: float) -> None:
    if not sfreq > MIN_SFREQ:
        raise NeurobisimError(
            f"{name}: a sampling rate of {sfreq:.4g} Hz is too low for the beta band, which ends at 30 Hz. "
            f"It needs more than {MIN_SFREQ:g} Hz."
        )
    if sfreq > MAX_SFREQ:
        raise NeurobisimError(f"{name}: {sfreq:,.0f} Hz is past the limit of {MAX_SFREQ:,.0f} Hz. Give --sfreq.")


def check_size(name: str, n_samples: int, n_channels: int) -> None:
    if n_channels > MAX_CHANNELS or n_samples * n_channels > MAX_VALUES:
        raise NeurobisimError(
            f"{name}: {n_channels:,} channels of {n_samples:,} samples pass the limits of {MAX_CHANNELS:,} "
            f"channels and {MAX_VALUES:,} values. Crop it or split it."
        )
