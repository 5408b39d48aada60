"""The one rule of what is EEG, for files of every format and for streams. docs/formats.md has it in words."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ...models.helpers.errors import NeurobisimError
from ...models.helpers.words import some
from ..channels import channel_key, distinct_names, holds_electrode, is_numbered, is_other_signal, names_electrode
from ..recording import MIN_SFREQ, Samples
from .described import Described
from .looks import Look, are_powers, gravity_at, look_of
from .options import ReadOptions
from .units import is_other_quantity, microvolts_per

BY_NAME = "its name is that of another kind of signal"
_NO_ELECTRODE = "other names are electrodes, and this is not"
_NOT_CALLED_EEG = "other names say EEG, and this does not"
_NO_VOLTAGE = "others are in a unit of voltage, and this is not"
SENSORS = "it is a motion sensor, or follows one"
_POWERS = "it is never negative, as a band power is, and is no signal"
_DOUBTFUL = (SENSORS, _NO_ELECTRODE, _NOT_CALLED_EEG, _NO_VOLTAGE, Look.CONSTANT, Look.HELD, Look.STUCK)
_SAYS_EEG = re.compile(r"eeg|(?<![a-z])raw", re.I)
_MAY_BE_ELECTRODE = re.compile(r"[amt][12]")
"""Such a name alone shows no cap: it may be a reference, or short for a band."""
_IN_A_BANK = re.compile(r"[a-h]\d\d?")
"""BioSemi's caps of 128 and 256 have banks A to H, of which only some names look like positions."""


def by_reason(left_out: Mapping[str, str]) -> list[str]:
    """A phrase for each reason, with the signals that it leaves out."""
    reasons = dict.fromkeys(left_out.values())
    return [f"{some(name for name, own in left_out.items() if own == why)}: {why}" for why in reasons]


def _on_its_own(signal: Described, some_are_typed: bool, some_are_fast: bool) -> str:
    kind = signal.kind.strip().lower()
    if signal.fault:
        return signal.fault
    if kind and "eeg" not in kind and (some_are_typed or is_other_signal(signal.kind)):
        return f"its type is {signal.kind}"
    if is_other_signal(signal.name):
        return BY_NAME
    if is_other_quantity(signal.unit):
        return f"its unit is {signal.unit}"
    if some_are_fast and signal.sfreq is not None and signal.sfreq <= MIN_SFREQ:
        return f"its rate is only {signal.sfreq:.3g} Hz"
    return ""


def _is_sure(name: str) -> bool:
    return not _MAY_BE_ELECTRODE.fullmatch(channel_key(name))


def _is_called_eeg(name: str) -> bool:
    return is_numbered(name) or bool(_SAYS_EEG.search(name)) or (holds_electrode(name) and _is_sure(name))


class Choice:
    """``columns`` are the signals to read, chosen by what is said of them. `narrowed` then looks at their values."""

    def __init__(self, source: str, signals: Sequence[Described], options: ReadOptions) -> None:
        self._source, self.signals = source, signals
        self._asked = set(map(channel_key, options.channels))
        is_typed = any(signal.kind.strip().lower() == "eeg" for signal in signals)
        is_fast = any((signal.sfreq or 0) > MIN_SFREQ for signal in signals)
        self._why = {i: why for i, signal in enumerate(signals) if (why := _on_its_own(signal, is_typed, is_fast))}
        self._prefer_electrodes()

    def _having(self, test: Callable[[str], Any]) -> set[int]:
        return {i for i, signal in enumerate(self.signals) if i not in self._why and test(signal.name)}

    def _leave_only(self, kept: set[int], why: str) -> None:
        if kept:
            self._why |= {index: why for index in range(len(self.signals)) if index not in (*kept, *self._why)}

    def _prefer_electrodes(self) -> None:
        electrodes = self._having(names_electrode)
        if electrodes & self._having(_is_sure):
            # A net of numbered sensors may name only its reference. EXG are the spare inputs beside a cap.
            unplaced = self._having(lambda name: _is_called_eeg(name) and "exg" not in name.lower()) - electrodes
            unplaced -= self._having(holds_electrode)
            banks = self._having(lambda name: _IN_A_BANK.fullmatch(channel_key(name))) - electrodes
            groups = (group for group in (unplaced, banks) if len(group) >= min(len(electrodes), 16))
            self._leave_only(electrodes.union(*groups), _NO_ELECTRODE)
        elif len(axes := self._having(re.compile(r"[xyz]( value)?", re.I).fullmatch)) == 3:
            self._leave_only(self._having(bool) - axes, "X, Y and Z are taken for a motion sensor")

    def _is_asked(self, index: int) -> bool:
        return channel_key(self.signals[index].name) in self._asked

    @property
    def columns(self) -> list[int]:
        """Those that the user brings back come last, so that the others keep their numbers."""
        chosen = [index for index in range(len(self.signals)) if index not in self._why]
        return chosen + [index for index in sorted(self._why) if self._is_asked(index)]

    def required(self, remedy: str = "") -> list[int]:
        if not self.columns:
            causes = "; ".join(by_reason(self.left_out))
            raise NeurobisimError(
                f"{self._source}: has no EEG channel ({causes or 'it has no signal'}). "
                f"If one of these is raw EEG, name it with --channels. {remedy}".strip()
            )
        return self.columns

    def narrowed(self, samples: Samples) -> Samples:
        """``samples``, which has `columns`, without those that turn out to be no EEG."""
        before, placed = self.columns, self._having(names_electrode)
        if not placed and all(map(is_numbered, (self.signals[index].name for index in before))):
            if are_powers(samples):
                self._why |= dict.fromkeys(before, _POWERS)
            elif first := gravity_at(samples):
                self._why |= dict.fromkeys(before[first:], SENSORS)
        for index in self._having(bool) - placed:
            look = look_of(samples[:, before.index(index)])
            is_dead_lead = look in (Look.CONSTANT, Look.STUCK) and _is_called_eeg(self.signals[index].name)
            if look and not is_dead_lead:
                self._why[index] = str(look)
        if not placed & self._having(_is_sure):
            voltages = {index for index in self._having(bool) if microvolts_per(self.signals[index].unit)}
            if called := self._having(_is_called_eeg):
                self._leave_only(called, _NOT_CALLED_EEG)
            self._leave_only(voltages - self._why.keys(), _NO_VOLTAGE)
        after = self.required()
        return samples if after == before else np.ascontiguousarray(samples[:, list(map(before.index, after))])

    @property
    def left_out(self) -> dict[str, str]:
        found = (
            (self.signals[index].name, why) for index, why in sorted(self._why.items()) if not self._is_asked(index)
        )
        return {name: why for name, why in found if name}

    @property
    def units(self) -> list[str]:
        return [self.signals[index].unit for index in self.columns]

    @property
    def notes(self) -> list[str]:
        """Of those that may be EEG all the same."""
        doubtful = [
            name
            for name, why in self.left_out.items()
            if why in _DOUBTFUL or (why in tuple(Look) and is_numbered(name))
        ]
        if not doubtful:
            return []
        return [f"Left out as not EEG: {some(doubtful)} (`inspect` says why, and --channels overrides)."]

    def fields(self) -> dict[str, Any]:
        """What a `Recording` says of its channels."""
        channels = distinct_names(self.signals[index].name for index in self.columns)
        named = not all(map(is_numbered, channels))
        return {"channels": channels, "named": named, "left_out": self.left_out}
