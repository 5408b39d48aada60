"""The parts of recordings in which the person held one state, to calibrate on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ....devices.channels import channel_key
from ....devices.recording import Recording
from ....models.helpers.errors import NeurobisimError
from ....models.helpers.words import some
from ...focus.calibration import Calibration
from ...focus.days.profile import Profile, mark_of, pieces_of
from ...focus.needs import MAX_BASELINE_S, MIN_BASELINE_S
from ...focus.settings import Settings
from ...focus.spectra import Spectra, no_brain_in
from ...inputs.channels import Header, columns_of, cutter_for, require_one_kind
from ...inputs.cropping import positions
from ...inputs.defaults import ACROSS_DAYS
from ...inputs.options.spans import Span
from .blocks import Block, Place, places_of

MIN_USABLE_S = 15.0


def enough_of(batches: Iterable[Spectra], seconds: float, settings: Settings, source: str, role: str) -> Spectra:
    """All windows of a baseline or a target, which ``role`` names. Raises if there is too little to learn from."""
    if seconds < MIN_BASELINE_S - 0.01:
        raise NeurobisimError(
            f"{source}: the {role} lasts {seconds:.0f} s. In all it must last {MIN_BASELINE_S:.0f} s or more."
        )
    parts = list(batches)
    usable = sum(int(part.usable.any(axis=1).sum()) for part in parts)
    faults = np.concatenate([part.faults for part in parts]) if parts else np.zeros((0, 1), np.uint8)
    is_too_little = usable < 5 or usable * settings.hop_s < MIN_USABLE_S
    if (is_too_little or 2 * usable < len(faults)) and (found := no_brain_in(faults)):
        raise NeurobisimError(f"{source}: the {role} is no brain's signal, but {found[0]}. {found[1]}")
    if is_too_little:
        raise NeurobisimError(
            f"{source}: the {role} has only {usable} usable windows; it needs {MIN_USABLE_S:.0f} s and 5 "
            "windows. Check the electrodes, sit still, and record it again."
        )
    return Spectra.joined(parts)


@dataclass(frozen=True, eq=False)
class StateSignal:
    """One or more blocks of one state. It remembers what was learned from it, as several sessions may share it."""

    blocks: tuple[Block, ...]
    _learned: dict[Any, Calibration] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, recording: Recording, *spans: Span | None) -> StateSignal:
        """With no span, all of it."""
        return cls(tuple(Block(recording, *positions(recording, span)) for span in spans or (None,)))

    @classmethod
    def pooled(cls, states: Iterable[StateSignal]) -> StateSignal:
        return cls(tuple(block for signal in states for block in signal.blocks))

    @property
    def recording(self) -> Recording:
        """The first."""
        return self.blocks[0].recording

    @property
    def recordings(self) -> list[Recording]:
        return list(dict.fromkeys(block.recording for block in self.blocks))

    @property
    def seconds(self) -> float:
        return sum((stop - start) / recording.sfreq for recording, start, stop in self.blocks)

    def thinned(self) -> StateSignal:
        """Of more than `MAX_BASELINE_S`: as much as that, in minutes that are spread evenly over it."""
        if self.seconds <= MAX_BASELINE_S:
            return self
        minutes = [
            Block(recording, at, min(at + size, stop))
            for recording, start, stop in self.blocks
            for size in [round(60 * recording.sfreq)]
            for at in range(start, stop, size)
        ]
        count = int(len(minutes) * MAX_BASELINE_S / self.seconds)
        return StateSignal(tuple(minutes[at * len(minutes) // count] for at in range(count)))

    def profile(self, settings: Settings) -> Profile | None:
        """Of blocks of one recording. None if it has too little usable signal."""
        own, settings = self.recording, settings.but(metric=(ACROSS_DAYS,))
        if not (pieces := pieces_of(self.batches(settings), settings.hop_s)):
            return None
        return Profile(
            own.started, self.seconds, tuple(self.channels(settings)), own.named, own.has_signal, pieces, mark_of(own)
        )

    def channels(self, settings: Settings) -> list[str]:
        return [self.recording.channels[column] for column in columns_of(Header.of(self.recording), settings)]

    def batches(
        self, settings: Settings, like: Sequence[str] | None = None, places: Mapping[Block, Place] | None = None
    ) -> Iterator[Spectra]:
        """Its windows, with the channels in the order of ``like``. None spans two blocks."""
        like, freqs = like or self.channels(settings), None
        for block in self.blocks:
            recording, start, stop = block
            columns = columns_of(Header.of(recording), settings, like)
            keys = {channel_key(recording.channels[column]) for column in columns}
            if len(columns) != len(like) or (settings.channels is None and keys != set(map(channel_key, like))):
                raise NeurobisimError(
                    f"{recording.name}: has other channels than the rest of the calibration ({some(like)}). Name "
                    "those that all have with --channels."
                )
            for batch in cutter_for(recording, recording.name, settings, columns).over(recording, start, stop):
                freqs = batch.freqs if freqs is None else freqs
                if batch.freqs.shape != freqs.shape:
                    raise NeurobisimError(f"{recording.name}: its rate is too far from the others' to pool them.")
                turns, sittings = (np.full(len(batch.faults), number) for number in (places or {}).get(block, (0, 0)))
                yield replace(batch, turns=turns, sittings=sittings)

    def windows(
        self,
        settings: Settings,
        role: str,
        like: Sequence[str] | None = None,
        places: Mapping[Block, Place] | None = None,
    ) -> Spectra:
        return enough_of(self.batches(settings, like, places), self.seconds, settings, self.recording.name, role)

    def calibration(
        self, settings: Settings, target: StateSignal | None = None, also: Sequence[str] = ()
    ) -> Calibration:
        """Taking this as rest. It serves the metrics of the settings, and ``also`` those."""
        key = (repr(settings), target, *also)
        if key not in self._learned:
            self._learned[key] = self.thinned()._learn(settings, target and target.thinned(), (*also, *settings.metric))
        return self._learned[key]

    def _learn(self, settings: Settings, target: StateSignal | None, metrics: Sequence[str]) -> Calibration:
        channels, cut = self.channels(settings), settings.but(metric=metrics)
        require_one_kind(list(map(Header.of, self.recordings + (target.recordings if target else []))))
        places = places_of(self.blocks, target.blocks) if target else None
        rest = self.windows(cut, "baseline", channels, places)
        zero = Calibration.of(rest, self.seconds, channels, self.recording.named, settings, metrics)
        return zero.aimed(rest, target.windows(cut, "target", channels, places), settings) if target else zero
