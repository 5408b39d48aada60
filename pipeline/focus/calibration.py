"""A person's rest, and perhaps their target, as the decoders summarised them; and its file."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path
from typing import Any

import numpy as np

from ...devices.channels import channel_key
from ...devices.store.guard import check_outputs
from ...models.helpers.documents import read_document
from ...models.helpers.errors import NeurobisimError
from ...models.helpers.files import PathLike, write_text
from ...models.helpers.words import plural
from .bands import MAX_HZ
from .days.profile import DAY_BANDS, band_logs
from .days.usual_range import usual_words
from .decoders.artifacts import MUSCLE
from .decoders.coupling import as_json, known_mean
from .decoders.decoder import Fit
from .decoders.registry import DECODERS, RETIRED, decoder_class, is_built_in, needs_target
from .decoders.separation import Separation
from .inhibits import ALPHA_FIT, PREFIX, Inhibits, learn_inhibits
from .needs import MAX_BASELINE_S
from .screen.closed_eyes import falls_from_rest
from .settings import Settings
from .spectra import Floats, Spectra

FORMAT, VERSION = "neurobisim-calibration", 2
_MAX_BYTES = 128 << 20
_REST_FIT = "spectrum:rest"


def metrics_served(fits: Mapping[str, Any]) -> tuple[str, ...]:
    """The metrics that can score with these fits alone. Rest gives each its zero, and only a target an axis."""
    return tuple(
        name for name, fit in fits.items() if not needs_target(name) or (isinstance(fit, dict) and "axis" in fit)
    )


@dataclass(frozen=True, eq=False)
class Calibration:
    """It fits recordings with these channels, analysed with this window and band.

    Attributes
    ----------
    seconds : float
        The length of the rest, over all its sessions.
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
    has_signal: bool = True
    """False if it was learned from an app's band powers."""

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
        names = dict.fromkeys(name for metric in metrics for name in (metric, *decoder_class(metric).brings))
        fits = {name: decoder_class(name).learn_zero(rest, settings) for name in names}
        fits |= learn_inhibits(rest, {MUSCLE: None, **dict.fromkeys(settings.inhibit)})
        means = known_mean(band_logs(rest), axis=0), known_mean(rest.densities(), axis=0)
        fits[_REST_FIT] = dict(zip(("levels", "power"), map(as_json, means), strict=True))
        return cls(
            tuple(channels), named, settings.window, settings.band, seconds, fits, settings.rereference, rest.has_phase
        )

    @property
    def aimed_metrics(self) -> list[str]:
        """Those that have learned from a target, with any that is retired last."""
        return sorted(filter(needs_target, metrics_served(self.fits)), key=RETIRED.__contains__)

    @property
    def is_only_of_days(self) -> bool:
        return all(name in DECODERS and DECODERS[name].spans_days for name in self.fits)

    def rest_levels(self, metric: str) -> Floats | None:
        """The mean of `band_logs` in what this metric measures from, if that is kept."""
        fit = self.fits.get(metric, {})
        own = (
            fit.get("axis", fit).get("zero")
            if decoder_class(metric).spans_days
            else self.fits.get(_REST_FIT, {}).get("levels")
        )
        return None if own is None else np.array(own, float).reshape(len(self.channels), len(DAY_BANDS))

    @property
    def rest_power(self) -> Floats:
        """The mean spectrum of its rest. It is empty if that is not kept."""
        return np.array(self.fits.get(_REST_FIT, {}).get("power", []), float).ravel()

    @property
    def separation(self) -> Separation | None:
        return self.separation_under(self.aimed_metrics)

    def separation_under(self, metrics: Iterable[str]) -> Separation | None:
        """As the first of these found it that has learned from a target."""
        aimed = (name for name in metrics if name in self.aimed_metrics)
        return next((Separation.from_fit(self.fits[name]["axis"]) for name in aimed), None)

    def aimed(self, rest: Spectra, target: Spectra, settings: Settings) -> Calibration:
        """With the axis from the rest that it was learned on to a target, both in its order of channels."""
        names = [name for name in filter(needs_target, self.fits) if not decoder_class(name).spans_days]
        return self._with_axes(
            {
                name: decoder_class(name).learn_axis(self.fits[name], rest, target, self.channels, settings)
                for name in names
            }
        )

    def aimed_like(self, other: Calibration) -> Calibration:
        """With the axis of another sitting, and its own zero."""
        own, others = (list(map(channel_key, one.channels)) for one in (self, other))
        order = list(map(others.index, own)) if sorted(own) == sorted(others) else range(len(own))
        names = [name for name in other.aimed_metrics if name in self.fits]
        return self._with_axes({name: decoder_class(name).reordered(other.fits[name]["axis"], order) for name in names})

    def beside(self, other: Calibration) -> Calibration:
        """With what the same signal taught in another way, if on the same channels. Its own `separation` stays."""
        if other.channels != self.channels:
            return self
        served = metrics_served(self.fits)
        return replace(self, fits=self.fits | {name: fit for name, fit in other.fits.items() if name not in served})

    def having_failed_check(self) -> Calibration:
        axes = {name: self.fits[name]["axis"] for name in self.aimed_metrics}
        failed = {
            name: axis | {"separation": axis["separation"] | {"failed_check": True}} for name, axis in axes.items()
        }
        return self._with_axes(failed)

    def _with_axes(self, axes: dict[str, Fit]) -> Calibration:
        return replace(self, fits=self.fits | {name: self.fits[name] | {"axis": axis} for name, axis in axes.items()})

    def __str__(self) -> str:
        usual, channels = self.fits.get("usual"), plural(len(self.channels), "channel")
        states = "rest and a target" if self.separation else "a person's usual" if usual else "rest"
        length = f"{self.seconds / 60:.0f} min" if self.seconds > MAX_BASELINE_S else f"{self.seconds:g} s"
        found = [self.separation_under([name]) for name in self.aimed_metrics if name not in RETIRED]
        told = [usual_words(usual)] if usual else found or filter(None, [self.separation])
        return "\n".join([f"{length} of {states} on {channels}.", *map(str, told)])

    def _repr_html_(self) -> str:
        return f'<pre style="white-space: pre-wrap">{escape(str(self))}</pre>'

    def mismatch(self, settings: Settings, n_channels: int) -> str | None:
        """What keeps it from serving these settings, if anything."""
        if missing := [name for name in settings.metric if name not in self.fits]:
            only = " It is from many days, and serves only the metric that it gets by default" * self.is_only_of_days
            return f"has nothing for the metric {missing[0]}{'.' * bool(only)}{only}"
        if missing := [name for name in settings.inhibit if name != MUSCLE and PREFIX + name not in self.fits]:
            return f"has nothing for --inhibit {missing[0]}"
        if {*map(channel_key, settings.rereference or ())} != {*map(channel_key, self.rereference or ())}:
            return f"is for --rereference {','.join(self.rereference)}" if self.rereference else "is not re-referenced"
        if n_channels != len(self.channels):
            return f"is for the channels {', '.join(self.channels)}"
        if settings.window != self.window:
            return f"is for --window {self.window:g}"
        if settings.band != self.band and any(decoder_class(name).uses_band for name in settings.metric):
            return f"is for --band {self.band[0]:g}-{self.band[1]:g}"
        return None

    def to_json(self) -> dict[str, Any]:
        own = {name: list(value) if isinstance(value, tuple) else value for name, value in vars(self).items()}
        return {"format": FORMAT, "version": VERSION, **own}

    @classmethod
    def from_json(cls, data: Any, source: str) -> Calibration:
        import msgspec

        try:
            calibration = msgspec.convert(data, cls)
            calibration._try_out()
        except (LookupError, TypeError, ValueError, ArithmeticError, NeurobisimError) as error:
            raise NeurobisimError(f"{source}: the calibration is damaged ({error!r}). Make it again.") from error
        return calibration

    def _try_out(self) -> None:
        """Raise unless every fit gives a score."""
        shape = (1, len(self.channels))
        freqs = np.arange(0, MAX_HZ + 1, 1 / max(1, min(self.window, 60)))
        samples = np.resize([-1.0, 1.0], (*shape, 2 * len(freqs)))
        values = np.ones((*shape, len(freqs)), np.complex128)
        window = Spectra(freqs, values, np.zeros(shape, np.uint8), samples, values, has_phase=self.has_signal)
        settings = Settings(window=1.0, hop=None, band=self.band, scale="personal")
        names = tuple(name.removeprefix(PREFIX) for name in self.fits if name.startswith(PREFIX))
        inhibits = Inhibits(names, self.fits, settings)
        inhibits.causes(window)
        inhibits.unswamped(replace(window, sharing=np.zeros((1, 7)), is_covered=np.zeros(1, bool)), remember=False)
        falls_from_rest(window, self.fits.get(ALPHA_FIT))
        self.separation_under(self.aimed_metrics), self.rest_levels("beta-alpha"), self.rest_power
        with np.errstate(divide="raise", invalid="raise"):
            for name in filter(is_built_in, self.fits):
                decoder_class(name).try_out(dict(self.fits[name]), settings, window)

    def save(self, path: PathLike) -> None:
        check_outputs({"calibration": path})
        if not self.separation and Path(path).is_file() and b'"axis"' in Path(path).read_bytes():
            raise NeurobisimError(
                f"{path}: holds a target, which a calibration of rest alone would lose. Choose another name, and give "
                "that as --baseline beside this one as --target."
            )
        write_text(path, json.dumps(self.to_json(), indent=1) + "\n")

    @classmethod
    def load(cls, path: PathLike) -> Calibration:
        return cls.from_json(read_document(path, FORMAT, VERSION, _MAX_BYTES), str(path))
