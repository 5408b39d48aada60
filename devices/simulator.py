"""A seeded simulator of EEG-like signal that follows a scripted course of focus."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
from numpy.typing import NDArray

from ..models.helpers.errors import NeurobisimError
from .recording import MAX_DURATION_S, Marker, Recording, Samples, check_rate, check_size, marker_name, without_lost

MONTAGE = ("Fp1", "Fp2", "C3", "C4", "P7", "P8", "O1", "O2", "F7", "F8", "F3", "F4", "T7", "T8", "P3", "P4")
_FRONT_TO_BACK = (0.0, 0.0, 0.5, 0.5, 0.8, 0.8, 1.0, 1.0, 0.2, 0.2, 0.25, 0.25, 0.5, 0.5, 0.75, 0.75)
_LEVELS = {"low": 0.18, "-": 0.18, "neutral": 0.47, "0": 0.47, "high": 0.95, "+": 0.95}
_PHASE = re.compile(r"(?:(?P<cue>[^=]+)=)?\s*(?P<level>[^:=]+):\s*(?P<seconds>\d+\.?\d*)")
_EXTRA = re.compile(r"\+\s*(\d{1,4}\.?\d*)\s*uv\s*@\s*(\d{1,4}\.?\d*)-(\d{1,4}\.?\d*)\s*")
_BLOCK_S = 8
_RHYTHM_UV2 = 150.0
"""Alpha and beta power together."""
_BACKGROUND_UV2 = 4.0
"""Background power per hertz at 1 Hz. It falls as 1/f."""
_STRAYING_SDS, _STRAYING_S, _MOST_STRAYING = (0.15, 0.14), (900.0, 40.0), 10
"""The size and the time constant of drift and of wandering, as in 20-minute sessions on a Muse."""
_FIRST_DAY, _LAST_DAY = datetime(2024, 1, 1, 9), 36_500
_DAY_HZ = (2.0, 5.5, 10.0, 20.0, 37.0)
_DAY_CAUSES = (
    ((0.1, 0.1, 0.1, 0.1, 0.1), (0.75, 0.05, 0.2)),
    ((0.3, 0.18, 0.09, 0.03, 0.03), (0.6, 0.3, 0.1)),
    ((0.0, 0.0, 0.03, 0.26, 0.3), (0.35, 0.25, 0.4)),
    ((0.0, 0.0, 0.06, 0.0, 0.0), (0.5, 0.5, 0.0)),
)
"""Gain, contact, muscle and the alpha rhythm, of the size that a month on a Muse shows. Each has its standard
deviation in log power at `_DAY_HZ`, and the shares of it that the head, its front or back, and one electrode have."""
_BLINK_S, _BLINK_UV, _MAINS_UV = 0.3, 260.0, 150.0


@dataclass(frozen=True)
class ScriptedPhase:
    """A stretch that aims at one `beta-alpha` focus. A ``cue`` becomes a marker at its start."""

    focus: float
    seconds: float
    cue: str = ""
    extras: tuple[tuple[float, float, float], ...] = ()
    """Noise added in a band: its root mean square in microvolts, and the band's edges."""


def parse_course(course: str) -> tuple[ScriptedPhase, ...]:
    """Parse ``low:30,go=high:30,0.5:10``: an optional cue, a level or a focus, and seconds.

    ``neutral+5uV@12-15:30`` adds that much noise in a band.
    """
    phases = []
    for part in course.split(","):
        match = _PHASE.fullmatch(part.strip())
        level = match["level"].strip().lower() if match else ""
        extras = tuple((float(size), float(low), float(high)) for size, low, high in _EXTRA.findall(level))
        level = _EXTRA.sub("", level).strip()
        focus = _LEVELS.get(level, float(level) if re.fullmatch(r"0?\.\d+", level) else 0.0)
        if not match or not 0.15 <= focus <= 0.999 or not float(match["seconds"]):
            raise NeurobisimError(
                f"cannot read the phase {part.strip()!r}. Write LEVEL:SECONDS or CUE=LEVEL:SECONDS, where LEVEL "
                "is low, neutral, high, or a focus from 0.15 to 0.999. Add to a band with LEVEL+5uV@12-15."
            )
        phases.append(ScriptedPhase(focus, float(match["seconds"]), marker_name(match["cue"] or ""), extras))
    return tuple(phases)


@dataclass(frozen=True)
class Simulator:
    """``blinks`` and ``dropouts`` are mean counts a minute, and ``mains`` is a frequency or 0.

    ``drift`` and ``wander`` move alpha power by themselves, and 1 is as much as in real sessions. A ``day`` from 1 on
    gives it a date, and that day's fit of the headset and tone of the muscles.
    """

    course: str = "low:20,neutral:20,high:20"
    seed: int = 0
    n_channels: int = 8
    sfreq: float = 250.0
    blinks: float = 0.0
    mains: float = 0.0
    dropouts: float = 0.0
    drift: float = 0.0
    wander: float = 0.0
    day: int = 0

    def __post_init__(self) -> None:
        check_rate("simulator", self.sfreq)
        if not 1 <= self.n_channels <= len(MONTAGE):
            raise NeurobisimError(f"the simulator has 1 to {len(MONTAGE)} channels, not {self.n_channels}.")
        if self.seed < 0 or not all(0 <= value <= 600 for value in (self.blinks, self.mains, self.dropouts)):
            raise NeurobisimError("the seed must be 0 or more, and blinks, mains and dropouts from 0 to 600.")
        if not all(0 <= value <= _MOST_STRAYING for value in (self.drift, self.wander)):
            raise NeurobisimError(
                f"drift and wander must be from 0 to {_MOST_STRAYING}, where 1 is as in real sessions."
            )
        if not 0 <= self.day <= _LAST_DAY:
            raise NeurobisimError(f"the day must be from 1 to {_LAST_DAY:,}, or 0 for none.")
        for _, low, high in (extra for phase in parse_course(self.course) for extra in phase.extras):
            if not 0 < low <= high - 0.25 < self.sfreq / 2 - 0.25:
                raise NeurobisimError(
                    f"the band {low:g}-{high:g} must rise by 0.25 Hz or more, and end below half the rate."
                )
        if sum(phase.seconds for phase in parse_course(self.course)) > MAX_DURATION_S:
            raise NeurobisimError(f"the course is longer than the limit of {MAX_DURATION_S // 3600} h.")

    @property
    def channels(self) -> tuple[str, ...]:
        return MONTAGE[: self.n_channels]

    def _edges(self) -> NDArray[np.int64]:
        seconds = np.cumsum([0, *(phase.seconds for phase in parse_course(self.course))])
        return np.round(seconds * self.sfreq).astype(np.int64)

    @property
    def length(self) -> int:
        return int(self._edges()[-1])

    @property
    def markers(self) -> tuple[Marker, ...]:
        phases = zip(self._edges().tolist(), parse_course(self.course), strict=False)
        return tuple(Marker(start, phase.cue) for start, phase in phases if phase.cue)

    def blocks(self) -> Iterator[tuple[Samples, NDArray[np.bool_]]]:
        """A few seconds at a time: a row per position, and which of them a dropout took."""
        edges, size = self._edges(), round(_BLOCK_S * self.sfreq)
        ratios = np.array([1 + math.log(p.focus / (1 - p.focus)) / 2 for p in parse_course(self.course)])
        # Each effect has its own stream, so that switching one on leaves the others as they were.
        noise, waves, eyes, radio = map(np.random.default_rng, np.random.SeedSequence(self.seed).spawn(4))
        depth = np.array(_FRONT_TO_BACK[: self.n_channels])
        background = self._background(noise, size)
        alpha, beta = (self._rhythm(waves, size, *band) for band in ((9.6, 10.4), (17.0, 24.0)))
        alpha_gain, beta_gain = np.sqrt(self._day_gains(np.array([10.0, 20.0])))
        extras, straying = self._extras(size), self._straying(size)
        for start in range(0, edges[-1], size):
            at = np.arange(start, start + size)
            phase = np.minimum(np.searchsorted(edges, at, "right"), len(ratios)) - 1
            ratio = ratios[phase, None]
            alpha_uv2 = _RHYTHM_UV2 / (1 + ratio) - _BACKGROUND_UV2 * math.log(12.5 / 7.5)
            alpha_uv2 = alpha_uv2 * np.exp(next(straying))[:, None]
            beta_uv2 = _RHYTHM_UV2 * ratio / (1 + ratio) - _BACKGROUND_UV2 * math.log(30.5 / 12.5)
            signal = next(background) + np.sqrt(np.maximum(alpha_uv2, 0)) * (0.92 + 0.16 * depth) * alpha_gain * next(
                alpha
            )
            signal += np.sqrt(np.maximum(beta_uv2, 0)) * (1.04 - 0.08 * depth) * beta_gain * next(beta)
            for sizes, band_noise in extras:
                signal += sizes[phase, None] * next(band_noise)
            if self.mains:
                signal += _MAINS_UV * (1 - depth / 2) * np.sin(2 * np.pi * self.mains * at / self.sfreq)[:, None]
            for span in self._events(eyes, self.blinks, size, _BLINK_S, _BLINK_S):
                shape = np.hanning(span.stop - span.start)[:, None]
                signal[span] += eyes.uniform(0.6, 1.4) * _BLINK_UV * np.exp(-5 * depth) * shape
            lost = np.zeros(size, bool)
            for span in self._events(radio, self.dropouts, size, 0.05, 2.0):
                lost[span] = True
            lost[(at == 0) | (at == edges[-1] - 1)] = False
            yield signal[: edges[-1] - start].astype(np.float32), lost[: edges[-1] - start]

    def _day_gains(self, hertz: NDArray[np.float64]) -> NDArray[np.float64]:
        """(frequencies, channels): what the day multiplies power by."""
        logs, is_back = np.zeros((len(hertz), len(MONTAGE))), (np.array(_FRONT_TO_BACK) > 0.4).astype(int)
        rng = np.random.default_rng([self.day, 3])
        for sizes, shares in _DAY_CAUSES if self.day else ():
            head, half, own = np.sqrt(shares)
            draws = head * rng.normal() + half * rng.normal(size=2)[is_back] + own * rng.normal(size=len(MONTAGE))
            logs += np.outer(np.interp(hertz, _DAY_HZ, sizes), draws)
        return np.exp(logs[:, : self.n_channels])

    def _straying(self, size: int) -> Iterator[NDArray[np.float64]]:
        """Of log alpha power: two Ornstein-Uhlenbeck processes, a step a second. Drift starts at zero."""
        rng, sizes = np.random.default_rng([self.seed, 2]), np.multiply((self.drift, self.wander), _STRAYING_SDS)
        kept, state = np.exp(-1 / np.array(_STRAYING_S)), np.array([0, sizes[1] * rng.normal()])
        while True:
            knots = [state]
            for _ in range(_BLOCK_S):
                knots.append(state := kept * state + sizes * np.sqrt(1 - kept**2) * rng.normal(size=2))
            yield np.interp(np.arange(size) * _BLOCK_S / size, range(_BLOCK_S + 1), np.sum(knots, axis=1))

    def _events(
        self, rng: np.random.Generator, per_minute: float, size: int, low_s: float, high_s: float
    ) -> list[slice]:
        lengths = rng.uniform(low_s, high_s, rng.poisson(per_minute * _BLOCK_S / 60)) * self.sfreq
        starts = rng.uniform(0, size - lengths)
        return [slice(int(start), int(start) + int(length)) for start, length in zip(starts, lengths, strict=True)]

    def _extras(self, size: int) -> list[tuple[NDArray[np.float64], Iterator[Samples]]]:
        """For each band that the course adds to: its size in each phase, and noise of unit power."""
        phases, hertz, found = parse_course(self.course), np.fft.rfftfreq(2 * size, 1 / self.sfreq), []
        for index, band in enumerate(sorted({extra[1:] for phase in phases for extra in phase.extras})):
            sizes = np.array([math.hypot(*(e[0] for e in phase.extras if e[1:] == band)) for phase in phases])
            within = (hertz >= band[0]) & (hertz <= band[1])
            rng = np.random.default_rng([self.seed, index, 1])
            found.append((sizes, self._noise(rng, size, within[:, None] / (within.sum() * hertz[1]))))
        return found

    def _background(self, rng: np.random.Generator, size: int) -> Iterator[Samples]:
        hertz = np.fft.rfftfreq(2 * size, 1 / self.sfreq)
        return self._noise(
            rng, size, (_BACKGROUND_UV2 / np.maximum(hertz, 0.5))[:, None] * self._day_gains(hertz.astype(float))
        )

    def _noise(self, rng: np.random.Generator, size: int, density: NDArray[np.float64]) -> Iterator[Samples]:
        """With this power per hertz, partly common to all channels, and cross-faded from block to block."""
        gain = np.sqrt(density * self.sfreq * size / 2)
        fade = np.sin(np.pi * (np.arange(2 * size) + 0.5) / (2 * size))[:, None]
        tail = None
        while True:
            spectrum = rng.standard_normal((len(density), 2 * self.n_channels + 2)).view(np.complex128)
            block = fade * np.fft.irfft(gain * (0.8 * spectrum[:, 1:] + 0.6 * spectrum[:, :1]), axis=0)
            if tail is not None:
                yield tail + block[:size]
            tail = block[size:]

    def _rhythm(self, rng: np.random.Generator, size: int, low_hz: float, high_hz: float) -> Iterator[Samples]:
        """An oscillation of unit power per channel, whose frequency and amplitude wander."""
        knots, n = 2 * _BLOCK_S, self.n_channels
        place = np.arange(size) * knots / size
        knot, part = place.astype(int), (place % 1)[:, None]
        phase, course = rng.uniform(0, 2 * np.pi, n), rng.random((1, 2 * n))
        while True:
            course = np.concatenate([course[-1:], rng.random((knots, 2 * n))])
            drift = course[knot] * (1 - part) + course[knot + 1] * part
            angle = phase + np.cumsum(low_hz + (high_hz - low_hz) * drift[:, :n], axis=0) * (2 * np.pi / self.sfreq)
            phase = angle[-1] % (2 * np.pi)
            yield math.sqrt(2) * (0.94 + 0.12 * drift[:, n:]) * np.sin(angle.astype(np.float32))

    def recording(self) -> Recording:
        check_size("simulator", self.length, self.n_channels)
        if not self.length:
            raise NeurobisimError("the course is shorter than one sample.")
        rows, lost = (np.concatenate(parts) for parts in zip(*self.blocks(), strict=True))
        samples, gaps = without_lost(rows, lost)
        name = f"simulation {self.seed}"
        started = (_FIRST_DAY + timedelta(days=self.day - 1)).isoformat() if self.day else None
        return Recording(samples, self.sfreq, self.channels, name, "simulator", gaps, self.markers, started=started)


def simulate(
    course: str = Simulator.course,
    *,
    seed: int = Simulator.seed,
    n_channels: int = Simulator.n_channels,
    sfreq: float = Simulator.sfreq,
    blinks: float = 0.0,
    mains: float = 0.0,
    dropouts: float = 0.0,
    drift: float = 0.0,
    wander: float = 0.0,
    day: int = 0,
) -> Recording:
    """Make an EEG-like recording that follows a scripted course of focus.

    Parameters
    ----------
    course : str
        Phases as ``LEVEL:SECONDS`` or ``CUE=LEVEL:SECONDS``. A level is low, neutral, high, or a focus.
        ``neutral+5uV@12-15:60`` adds noise of that root mean square in that band.
    seed : int
        The same seed gives the same signal.
    n_channels : int
        From 1 to 16.
    sfreq : float
        The rate in hertz.
    blinks, dropouts : float
        Mean counts a minute.
    mains : float
        Mains hum at this frequency, or 0 for none.
    drift, wander : float
        How much alpha moves by itself, over a quarter of an hour and over a minute. 1 is as in real sessions.
    day : int
        From 1 on, it gives a date, and band powers that differ from day to day as a real person's do.

    Returns
    -------
    Recording

    Examples
    --------
    >>> from neurobisim.devices import simulate
    >>> simulate("low:30,go=high:30").markers
    (Marker(position=7500, name='go'),)
    """
    return Simulator(course, seed, n_channels, sfreq, blinks, mains, dropouts, drift, wander, day).recording()
