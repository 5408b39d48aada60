"""Which channels of each input are used."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ...devices.boards.stream import StreamInfo
from ...devices.channels import channel_key
from ...devices.recording import Recording
from ...devices.stored import Stored
from ...models.helpers.errors import NeurobisimError
from ...models.helpers.words import some
from ..focus.app_bands import BandCutter, beyond_bands
from ..focus.calibration import Calibration, metrics_served
from ..focus.decoders.registry import decoder_class, needs_target
from ..focus.settings import ALL_CHANNELS, AVERAGE, Settings
from ..focus.windows import WindowCutter

_SINES = "synthetic"


@dataclass(frozen=True)
class Header:
    """What the choice needs to know of a recording or a calibration (which has no rate)."""

    name: str
    channels: tuple[str, ...]
    named: bool
    sfreq: float | None = None
    stored: Stored | None = None
    metrics: tuple[str, ...] = ()
    """Those that the calibration serves, if it is one or stores one."""
    has_signal: bool = True
    is_of_sines: bool = False
    """Whether it is from BrainFlow's synthetic board, whose sines stand in for a brain."""

    @classmethod
    def of(cls, source: Recording | StreamInfo | Calibration | Header, name: str = "") -> Header:
        if isinstance(source, Header):
            return source
        if isinstance(source, Calibration):
            return cls(
                name, source.channels, source.named, metrics=metrics_served(source.fits), has_signal=source.has_signal
            )
        if isinstance(source, StreamInfo):
            is_of_sines = source.board == _SINES
            return cls(name or source.name, source.channels, source.named, source.sfreq, is_of_sines=is_of_sines)
        fits = ((source.stored and source.stored.calibration) or {}).get("fits")
        metrics = metrics_served(fits) if isinstance(fits, dict) else ()
        sfreq = source.sfreq if source.has_signal else None
        kind = source.has_signal, (source.device or "").startswith(f"{_SINES} (")
        return cls(name or source.name, source.channels, source.named, sfreq, source.stored, metrics, *kind)

    @property
    def keys(self) -> frozenset[str]:
        return frozenset(map(channel_key, self.channels))

    @property
    def is_unscored(self) -> bool:
        """Whether it is a saved session that ended before its first cell."""
        return bool(self.stored and not self.stored.scored)

    @property
    def has_baseline(self) -> bool:
        return bool(self.stored and self.stored.has_baseline)

    @property
    def has_target(self) -> bool:
        return any(map(needs_target, self.metrics))


def require_one_kind(headers: Sequence[Header]) -> None:
    kinds = {header.has_signal: header.name or "the calibration" for header in headers}
    if len(kinds) > 1:
        raise NeurobisimError(
            f"{kinds[False]} has an app's band powers, and {kinds[True]} a raw signal. Those are measured differently, "
            "so they are not mixed: give every input, baseline and target in one form."
        )


def matched_by_position(headers: Sequence[Header]) -> bool:
    return len({len(header.channels) for header in headers}) == 1 and not all(header.named for header in headers)


def common_channels(headers: Sequence[Header]) -> tuple[tuple[str, ...] | None, list[str]]:
    kinds = {header.keys for header in headers}
    if len(kinds) == 1:
        return None, []
    if matched_by_position(headers):
        return ALL_CHANNELS, ["Not every input names its electrodes, so channels are matched by position."]
    shared = frozenset.intersection(*kinds)
    if not shared:
        listing = "; ".join(f"{h.name} has {some(h.channels)}" for h in {h.keys: h for h in headers}.values())
        raise NeurobisimError(f"the inputs share no channel ({listing}). Pass --channels all to use each one's own.")
    channels = tuple(sorted((name for name in headers[0].channels if channel_key(name) in shared), key=channel_key))
    assumed = "" if all(header.named for header in headers) else " Some of those names are only assumed."
    return channels, [f"The channels differ; those in common are used: {', '.join(channels)}.{assumed}"]


def columns_of(header: Header, settings: Settings, like: Sequence[str] | None = None) -> list[int]:
    """The columns that the settings choose, in the order of the names ``like`` if they are the same ones."""
    places = {channel_key(name): index for index, name in enumerate(header.channels)}
    columns = list(places.values())
    if settings.channels not in (None, ALL_CHANNELS):
        numbered = {str(index + 1): index for index in columns} | places
        if missing := [name for name in settings.channels or () if channel_key(name) not in numbered]:
            raise NeurobisimError(
                f"{header.name}: has no EEG channel {missing[0]}. It has {', '.join(header.channels)}."
            )
        columns = list(dict.fromkeys(numbered[channel_key(name)] for name in settings.channels or ()))
    ordered = [places.get(channel_key(name), -1) for name in like or ()]
    for name in settings.metric:
        _check_pair(header, name, columns, ordered)
    return ordered if sorted(ordered) == sorted(columns) else columns


def _check_pair(header: Header, metric: str, columns: list[int], at_rest: list[int]) -> None:
    if decoder_class(metric).takes_pair and len(columns) != 2:
        raise NeurobisimError(
            f"{header.name}: {metric} needs just two channels. Name them with --channels, of {some(header.channels)}."
        )
    if decoder_class(metric).is_ordered and at_rest == columns[::-1]:
        raise NeurobisimError(
            f"{header.name}: has its two channels the other way round than its rest, which would turn {metric} over. "
            "Name them with --channels, in the order that the calibration has."
        )


def cutter_for(source: Recording | StreamInfo, name: str, settings: Settings, columns: Sequence[int]) -> WindowCutter:
    """For a recording or a stream. A new reference is made of its channels, used or not."""
    header, against = Header.of(source, name), settings.rereference
    if isinstance(source, Recording) and not source.has_signal:
        if what := beyond_bands(settings):
            source.require_signal(what[0].upper() + what[1:])
        return BandCutter(settings, source.sfreq, columns)
    others = columns_of(header, settings.but(channels=None if against == AVERAGE else against)) if against else []
    if len(others) == 1 and list(columns) == others:
        raise NeurobisimError(f"{name}: --rereference leaves nothing of its one channel. Name another.")
    return WindowCutter(settings, source.sfreq, source.rails, columns, others)
