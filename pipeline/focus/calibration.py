"""A person's rest, and perhaps their target, summarised for the metrics; and its file."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...devices.channels import channel_key
from ...devices.store.guard import check_outputs
from ...models.documents import read_document
from ...models.errors import NeurobisimError
from ...models.files import PathLike, write_text
from ..config.metrics import MUSCLE, TOWARD, is_built_in
from ..config.settings import Settings
from ..report.markup import card
from .bands import MAX_HZ
from .decoders.axis import for_channels, learn_axis
from .decoders.coupling import Zero
from .decoders.decoder import Fit
from .decoders.registry import metric_class
from .decoders.separation import Separation
from .inhibits import PREFIX, Inhibits, learn_inhibits
from .needs import MIN_BASELINE_S
from .spectra import Spectra

FORMAT, VERSION = "neurobisim-calibration", 1
MIN_USABLE_S = 15.0
MAX_BASELINE_S = 1800.0
_MAX_BYTES = 128 << 20


def enough_of(batches: Iterable[Spectra], seconds: float, settings: Settings, source: str, role: str) -> Spectra:
    """All windows of a baseline or a target, which ``role`` names. Raises if there is too little to learn from."""
    if not MIN_BASELINE_S - 0.01 <= seconds <= MAX_BASELINE_S:
        part = "`neurobisim calibrate FILE --crop START:END`" if role == "baseline" else "--target START:END"
        raise NeurobisimError(
            f"{source}: the {role} lasts {seconds:.0f} s. It must last from {MIN_BASELINE_S:.0f} s to "
            f"{MAX_BASELINE_S / 60:.0f} min; {part} takes a part."
        )
    parts = list(batches)
    usable = sum(int(part.usable.any(axis=1).sum()) for part in parts)
    if usable < 5 or usable * settings.hop_s < MIN_USABLE_S:
        raise NeurobisimError(
            f"{source}: the {role} has only {usable} usable windows; it needs {MIN_USABLE_S:.0f} s and 5 "
            "windows. Check the electrodes, sit still, and record it again."
        )
    return Spectra.joined(parts)


def metrics_served(fits: Mapping[str, Any]) -> tuple[str, ...]:
    """The metrics that can score with these fits alone. Rest gives `toward` its zero, and only a target its axis."""
    return tuple(name for name, fit in fits.items() if name != TOWARD or (isinstance(fit, dict) and "axis" in fit))


@dataclass(frozen=True, eq=False)
class Calibration:
    """It fits recordings with these channels, analysed with this window and band.

    Attributes
    ----------
    seconds : float
        The length of the rest.
    separation : Separation or None
        How well rest and the target were told apart. None if it has no target.
    """

    channels: tuple[str, ...]
    named: bool
    window: float
    band: tuple[float, float]
    seconds: float
    fits: dict[str, Fit]
    rereference: tuple[str, ...] | None = None

    @classmethod
    def learn(
        cls, batches: Iterable[Spectra], seconds: float, channels: Sequence[str], named: bool, settings: Settings,
        metrics: Iterable[str], source: str,
    ) -> Calibration:  # fmt: skip
        return cls.of(
            enough_of(batches, seconds, settings, source, "baseline"), seconds, channels, named, settings, metrics
        )

    @classmethod
    def of(
        cls,
        rest: Spectra,
        seconds: float,
        channels: Sequence[str],
        named: bool,
        settings: Settings,
        metrics: Iterable[str],
    ) -> Calibration:
        """From windows of any number."""
        names = dict.fromkeys(name for metric in metrics for name in (metric, *metric_class(metric).brings))
        fits = {name: metric_class(name).learn(rest, settings) for name in names}
        fits |= learn_inhibits(rest, {MUSCLE: None, **dict.fromkeys(settings.inhibit)})
        return cls(tuple(channels), named, settings.window, settings.band, seconds, fits, settings.rereference)

    @property
    def separation(self) -> Separation | None:
        return Separation.from_fit(self.fits[TOWARD]["axis"]) if TOWARD in metrics_served(self.fits) else None

    def aimed(self, rest: Spectra, target: Spectra, hop_s: float) -> Calibration:
        """With the axis from the rest that it was learned on to a target, both in its order of channels."""
        zero = Zero(self.fits[TOWARD]["zero"])
        at_rest, at_target = zero.departures(rest), zero.departures(target)
        axis = learn_axis(at_rest, at_target, hop_s)
        if not any(axis["step"]):
            raise NeurobisimError(
                "the baseline and the target are the same signal, or no channel is usable in both. Give a recording "
                "of each state, and see `neurobisim inspect` for the channels."
            )
        found = Separation.measure(at_rest, at_target, axis, self.channels, hop_s)
        return self._with_axis(axis | {"seconds": len(at_target) * hop_s, "separation": found.to_json()})

    def aimed_like(self, other: Calibration) -> Calibration:
        """With the axis of another sitting, and its own zero."""
        own, others = (list(map(channel_key, one.channels)) for one in (self, other))
        order = list(map(others.index, own)) if sorted(own) == sorted(others) else range(len(own))
        return self._with_axis(for_channels(other.fits[TOWARD]["axis"], order))

    def _with_axis(self, axis: Fit) -> Calibration:
        return replace(self, fits=self.fits | {TOWARD: self.fits[TOWARD] | {"axis": axis}})

    def _repr_html_(self) -> str:
        title = f"A calibration on {self.seconds:g} s of rest" + " and a target" * bool(self.separation)
        return card(title, [f"Channels: {', '.join(self.channels)}.", *str(self.separation or "").splitlines()])

    def mismatch(self, settings: Settings, n_channels: int) -> str | None:
        """What keeps it from serving these settings, if anything."""
        if missing := [name for name in settings.metric if name not in self.fits]:
            return f"has nothing for the metric {missing[0]}"
        if missing := [name for name in settings.inhibit if name != MUSCLE and PREFIX + name not in self.fits]:
            return f"has nothing for --inhibit {missing[0]}"
        if {*map(channel_key, settings.rereference or ())} != {*map(channel_key, self.rereference or ())}:
            return f"is for --rereference {','.join(self.rereference)}" if self.rereference else "is not re-referenced"
        if n_channels != len(self.channels):
            return f"is for the channels {', '.join(self.channels)}"
        if settings.window != self.window:
            return f"is for --window {self.window:g}"
        if settings.band != self.band and any(metric_class(name).uses_band for name in settings.metric):
            return f"is for --band {self.band[0]:g}-{self.band[1]:g}"
        return None

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "version": VERSION,
            **vars(self),
            "channels": list(self.channels),
            "band": list(self.band),
            "rereference": self.rereference and list(self.rereference),
        }

    @classmethod
    def from_json(cls, data: Any, source: str) -> Calibration:
        try:
            low, high = map(float, data["band"])
            channels, fits = tuple(map(str, data["channels"])), dict(data["fits"])
            against = tuple(map(str, data.get("rereference") or ())) or None
            calibration = cls(
                channels, bool(data["named"]), float(data["window"]), (low, high), float(data["seconds"]), fits, against
            )
            calibration._try_out()
        except (KeyError, TypeError, ValueError, IndexError, ArithmeticError, NeurobisimError) as error:
            raise NeurobisimError(f"{source}: the calibration is damaged ({error!r}). Make it again.") from error
        return calibration

    def _try_out(self) -> None:
        """Raise unless every fit gives a score."""
        shape = (1, len(self.channels))
        freqs = np.arange(0, MAX_HZ + 1, 1 / max(1, min(self.window, 60)))
        spectra = Spectra(freqs, np.ones((*shape, len(freqs)), np.complex128), np.zeros(shape, np.uint8))
        inhibits = tuple(name.removeprefix(PREFIX) for name in self.fits if name.startswith(PREFIX))
        Inhibits(Settings(inhibit=inhibits), self.fits).causes(spectra)
        with np.errstate(divide="raise", invalid="raise"):
            if TOWARD in self.fits and not self.separation:
                Zero(self.fits[TOWARD]["zero"]).departures(spectra)
            for name in filter(is_built_in, metrics_served(self.fits)):
                metric = metric_class(name)(Settings(band=self.band, scale="personal"), dict(self.fits[name]))
                if not (self.fits[name] and np.isfinite(metric.focus(metric.features(spectra))).all()):
                    raise ValueError(name)

    def save(self, path: PathLike) -> None:
        check_outputs([path], kind="calibration")
        write_text(path, json.dumps(self.to_json(), indent=1) + "\n")

    @classmethod
    def load(cls, path: PathLike) -> Calibration:
        return cls.from_json(read_document(path, FORMAT, VERSION, _MAX_BYTES), str(path))
