"""What is not a brain, laid over real rest: how many more cells it makes `+` or `-`, and what the screen costs."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from measure import table
from scipy import signal

from neurobisim.devices import read_recording
from neurobisim.pipeline import NeurobisimError, Recording, calibrate, trits

from .courses import clip

Intruder = Callable[[np.ndarray, np.ndarray, np.random.Generator], np.ndarray]
"""From the samples and their times to new samples."""
MOST_PEOPLE = 6


def tone(hertz: float, size: float) -> Intruder:
    return lambda x, t, rng: x + size * np.sin(2 * np.pi * hertz * t + rng.uniform(0, 6))[:, None]


def coloured(shape: tuple[int, int], slope: float, rng: np.random.Generator) -> np.ndarray:
    hertz = np.maximum(np.fft.rfftfreq(shape[0]), 0.004)[:, None]
    noise = np.fft.irfft(np.fft.rfft(rng.normal(size=shape), axis=0) * hertz ** (-slope / 2), shape[0], axis=0)
    return noise / noise.std()


def off_the_head(slope: float) -> Intruder:
    return lambda x, t, rng: 8 * coloured(x.shape, slope, rng) + 30 * np.sin(2 * np.pi * 50 * t)[:, None]


def one_signal(brain: float) -> Intruder:
    return lambda x, t, rng: brain * x + 30 * coloured((len(x), 1), 1, rng) + 0.3 * rng.normal(size=x.shape)


def heartbeat(size: float) -> Intruder:
    def laid_over(x: np.ndarray, t: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        beats = np.cumsum(rng.normal(0.8, 0.04, int(t[-1] / 0.7)))
        waves = ((0, 0.01, 1), (-0.025, 0.01, -0.15), (0.025, 0.01, -0.25), (0.25, 0.045, 0.25))
        beat = sum(
            height * np.exp(-(((t[:, None] - beats - lag) / width) ** 2) / 2).sum(axis=1)
            for lag, width, height in waves
        )
        return x + size * beat[:, None] * rng.uniform(0.6, 1, x.shape[1])

    return laid_over


def knocks(x: np.ndarray, t: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One a second, which rings at 18 Hz."""
    ringing = np.exp(-t[t < 0.4] / 0.04) * np.sin(2 * np.pi * 18 * t[t < 0.4])
    blows = (rng.random(len(t)) < t[1]) * rng.uniform(50, 130, len(t))
    return x + signal.lfilter(ringing, 1, blows)[:, None] * rng.uniform(0.3, 1, x.shape[1])


INTRUDERS: dict[str, Intruder] = {
    "A tone of 42 uV at 31.25 Hz": tone(31.25, 42),
    "4 uV at 19.3 Hz": tone(19.3, 4),
    "10 uV at 13.4 Hz": tone(13.4, 10),
    "20 uV at 10.2 Hz": tone(10.2, 20),
    "Off the head, pink": off_the_head(1),
    "Off the head, white": off_the_head(0),
    "One signal alone": one_signal(0),
    "One signal over the brain's": one_signal(1),
    "Knocks": knocks,
    "A heartbeat of 60 uV": heartbeat(60),
    "Of 30 uV": heartbeat(30),
}
OF_PAIRS: dict[str, Intruder] = {
    "20 uV at 10.2 Hz on both": tone(10.2, 20),
    "5 uV on both": tone(10.2, 5),
    "20 uV on the second": lambda x, t, rng: np.column_stack([x[:, 0], tone(10.2, 20)(x, t, rng)[:, 1]]),
    "One signal alone": one_signal(0),
    "One signal over the brain's": one_signal(1),
}
PAIR_METRICS = ("asymmetry:alpha", "coherence:alpha")
WAYS = ("By default", "Rest alone", "With a target", "Calm", "SMR")


def _people(folder: Path) -> list[tuple[str, Recording, Recording]]:
    """The first few of each group, with their rest and their target."""

    def cut(own: dict[str, Any]) -> Recording:
        whole = read_recording(folder / "states" / own["file"])
        stop = whole.length if own["stop"] is None else round(own["stop"] * whole.sfreq)
        return whole.part(round(own["start"] * whole.sfreq), stop, list(range(len(whole.channels))))

    found = dict[str, dict[str, Any]]()
    for name, file, read in (
        ("states", "trials", cut),
        ("courses", "cases", lambda own: clip(folder / "courses", own)),
    ):
        for case in map(json.loads, (folder / name / f"{file}.jsonl").read_text().splitlines()):
            if len(own := found.setdefault(case["group"], {})) < MOST_PEOPLE and case["person"] not in own:
                own[case["person"]] = read(case["rest"]), read(case["target"])
    return [(group, *pair) for group, own in found.items() for pair in own.values()]


def _shares(rest: Recording, target: Recording, seed: int) -> np.ndarray:
    """(clean and each intruder, ways): the share of `+` and `-`. NaN where the calibration was refused."""
    times, rng = np.arange(rest.n_samples) / rest.sfreq, np.random.default_rng(seed)
    spoilt = [replace(rest, samples=np.float32(one(rest.samples, times, rng))) for one in INTRUDERS.values()]
    try:
        zero = calibrate(rest, metric=["alpha", "smr"])
        ways = [{}, {"baseline": zero}, {"target": calibrate(rest, target=target)}]
    except NeurobisimError:
        return np.full((1 + len(spoilt), len(WAYS)), np.nan)
    ways += [{"baseline": zero, "metric": name} for name in ("alpha", "smr")]
    return np.array([[np.mean(np.abs(trits(one, **way).cells) == 1) for way in ways] for one in (rest, *spoilt)])


def _usable_lost(rest: Recording, target: Recording) -> float:
    def usable(screen: str) -> float:
        return np.mean([np.mean(trits(one, baseline=rest, screen=screen).cells < 2) for one in (rest, target)])

    try:
        return usable("none") - usable("brain")
    except NeurobisimError:
        return np.nan


def _pair_shares(rest: Recording, seed: int) -> np.ndarray:
    """(clean and each intruder, metrics): the share of `+`, and last the clean signal's usable share."""
    rest, rng = rest.part(0, rest.length, [0, len(rest.channels) - 1]), np.random.default_rng(seed)
    times = np.arange(rest.n_samples) / rest.sfreq
    spoilt = [replace(rest, samples=np.float32(one(rest.samples, times, rng))) for one in OF_PAIRS.values()]
    try:
        cells = [[trits(one, baseline=rest, metric=name).cells for name in PAIR_METRICS] for one in (rest, *spoilt)]
    except NeurobisimError:
        return np.full((len(spoilt) + 2, len(PAIR_METRICS)), np.nan)
    return np.vstack([np.mean(np.equal(cells, 1), axis=2), np.mean(np.less(cells[0], 2), axis=1)])


def report_pairs(folder: Path) -> None:
    people = _people(folder)
    shares = np.array(Parallel(-1)(delayed(_pair_shares)(rest, seed) for seed, (_, rest, _) in enumerate(people)))
    means = 100 * np.array([np.nanmean(shares[[one[0] == name for one in people]], axis=0) for name, *_ in people])
    rows = [
        [name, *(f"{rise:+.0f}" for rise in (means[:, at] - means[:, 0]).max(axis=0))]
        for at, name in enumerate(OF_PAIRS, 1)
    ]
    usable = ["Usable, of clean signal", *(f"{share:.0%}" for share in np.nanmean(shares[:, -1], axis=0))]
    table(["Points more of `+`, in the worst group", *PAIR_METRICS], [*rows, usable])


def report(folder: Path) -> None:
    people, run = _people(folder), Parallel(n_jobs=-1)
    shares = np.array(run(delayed(_shares)(rest, target, seed) for seed, (_, rest, target) in enumerate(people)))
    lost = np.array(run(delayed(_usable_lost)(*pair) for _, *pair in people))
    groups = {name: [group == name for group, *_ in people] for name, *_ in people}
    rises = 100 * np.array([np.nanmean((shares[own, 1:] - shares[own, :1]), axis=0) for own in groups.values()])
    rows = (
        [name, *(f"{rises[:, at, way].max():+.0f}" for way in range(len(WAYS)))] for at, name in enumerate(INTRUDERS)
    )
    table(["Points more of `+` or `-`, in the worst group", *WAYS], rows)
    table(
        ["Clean signal", *groups],
        [["Points of usable time lost", *(f"{100 * np.nanmean(lost[own]):.1f}" for own in groups.values())]],
    )
    print(f"\n{len(people)} people, of whom {np.isnan(shares[:, 0, 0]).sum()} had their calibration refused")
