"""Whether more days make verdicts surer: on the simulator, and on raw sittings that are given a known change."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, pairwise
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from measure import table

from neurobisim.devices import read_recording
from neurobisim.pipeline import NeurobisimError, Recording, calibrate, compare, simulate, trits

from .diary import Trial, shares

PEOPLE, JUDGED = 12, 6
REST, FAINT, CLEAR = 0.47, 0.55, 0.85
"""Levels of focus. The faint one has 7% less alpha and 8% more beta than rest, and the clear one about a third."""
REFIT_SD = 0.3
"""Of the log of each electrode's gain in amplitude."""


def made(level: float, day: int) -> Recording:
    return simulate(f"{level}:240", seed=day, n_channels=8, sfreq=100, drift=1, wander=0.5, day=day)


def refitted(session: Recording, seed: int) -> Recording:
    gains = np.exp(np.random.default_rng(seed).normal(0, REFIT_SD, len(session.channels)))
    return replace(session, samples=(session.samples * gains).astype(np.float32))


def trials_of(
    sessions: Sequence[tuple[int, Recording]], only_with: int | None = None, **options: object
) -> list[Trial]:
    """Of all pairs from different days, or those in which one is of the state ``only_with``."""
    cells = [(state, one.started, trits(one, **options)) for state, one in sessions]
    return [
        (first == second, compare(a, b).holds)
        for (first, day, a), (second, other_day, b) in combinations(cells, 2)
        if day != other_day and (only_with is None or first == only_with == second or first != second)
    ]


def _a_person(person: int, counts: Sequence[int]) -> list[list[list[Trial]]]:
    days = iter(range(1000 * person + 1, 1000 * person + 1000))
    rests, targets = ([made(level, next(days)) for _ in range(max(counts))] for level in (REST, FAINT))

    def judged(other: float) -> list[list[tuple[int, Recording]]]:
        own = [(state, made(level, next(days))) for state, level in enumerate((REST, other)) for _ in range(JUDGED)]
        return [own, [(state, refitted(one, at)) for at, (state, one) in enumerate(own)]]

    found, faint, clear = [], judged(FAINT), judged(CLEAR)
    for count in counts:
        target = calibrate(rests[:count], target=targets[:count])
        usual = calibrate(rests[:count]) if count >= 5 else None
        found.append(
            [trials_of(own, target=target) for own in faint]
            + [trials_of(own, 0, baseline=usual) if usual else [] for own in clear]
        )
    return found


def _score(trials: Sequence[Trial]) -> str:
    return "{:.2f} / {:.2f}".format(*(shares(trials, True) + shares(trials, False)) / 2) if trials else ""


def _finds_a_change(person: int, rise: float) -> bool:
    """Over 30 days, alpha behind the middle of the head grows by this share."""
    sessions = []
    for day in range(30):
        one = made(REST, 1000 * person + day + 1)
        sessions.append(changed(one, alpha=1 + rise * day / 29, beta=1, channels=slice(4, 8)))
    return "has been moving" in str(calibrate(sessions))


def report_simulated() -> None:
    counts, run = (3, 5, 10, 20), Parallel(n_jobs=-1)
    found = run(delayed(_a_person)(person, counts) for person in range(PEOPLE))
    table(
        ["Days of each", "A faint target: right / wrong", "Refitted", "The usual, and a clear change", "Refitted"],
        (
            [count, *(_score([one for own in found for one in own[row][column]]) for column in range(4))]
            for row, count in enumerate(counts)
        ),
    )
    table(
        ["Alpha at the back, over 30 days", "A slow change is told"],
        (
            [f"+{rise:.0%}", f"{sum(run(delayed(_finds_a_change)(one, rise) for one in range(PEOPLE)))} of {PEOPLE}"]
            for rise in (0, 0.3, 0.6)
        ),
    )


def changed(session: Recording, alpha: float = 0.6, beta: float = 1.3, channels: slice = slice(None)) -> Recording:
    """With the power of two bands multiplied."""
    hertz, samples = np.fft.rfftfreq(session.n_samples, 1 / session.sfreq), session.samples.copy()
    gains = np.sqrt(np.select([(hertz > 7.5) & (hertz < 12.5), (hertz >= 12.5) & (hertz < 30.5)], [alpha, beta], 1))
    spectrum = np.fft.rfft(np.nan_to_num(samples[:, channels]), axis=0)
    samples[:, channels] = np.fft.irfft(spectrum * gains[:, None], len(samples), axis=0)
    return replace(session, samples=samples)


def _of_raw(files: Sequence[Path], count: int, seed: int) -> list[Trial]:
    """Each sitting stands for a day. One half of it stays as it is, and the other is changed."""
    rng, halves = np.random.default_rng(seed), []
    for day, at in enumerate(rng.permutation(len(files)), 1):
        whole = replace(read_recording(files[at]), started=f"2024-01-{day:02}T09:00:00")
        edges, columns = (0, whole.length // 2, whole.length), list(range(len(whole.channels)))
        first, second = (whole.part(*edges[half : half + 2], columns) for half in rng.permutation(2))
        halves.append((first, changed(second)))
    judged = [(state, own[state]) for own in halves[-2:] for state in (0, 1)]
    try:
        return trials_of(
            judged, target=calibrate([own[0] for own in halves[:count]], target=[own[1] for own in halves[:count]])
        )
    except NeurobisimError:
        return [(is_same, None) for is_same in (True, True, False, False)]


def _usual_of_raw(files: Sequence[Path], left_out: tuple[int, int]) -> list[Trial]:
    halves = [
        [
            whole.part(*edges, list(range(len(whole.channels))))
            for edges in pairwise((0, whole.length // 2, whole.length))
        ]
        for day, file in enumerate(files, 1)
        for whole in [replace(read_recording(file), started=f"2024-01-{day:02}T09:00:00")]
    ]
    usual = calibrate([one for at, own in enumerate(halves) if at not in left_out for one in own])
    judged = [pair for at in left_out for one in halves[at] for pair in ((0, one), (1, changed(one)))]
    return trials_of(judged, 0, baseline=usual)


def report_raw(folder: Path) -> None:
    """``folder`` has `long`, `home` and `athena`."""
    people = {"long, p0": sorted(folder.glob("long/p0-*"))}
    people |= {
        f"home, {one}": sorted([*folder.glob(f"home/{one}/*"), *folder.glob(f"athena/{one}-*")])
        for one in ("p01", "p03")
    }
    run = Parallel(n_jobs=-1)

    def scored(files: Sequence[Path], count: int) -> str:
        found = run(delayed(_of_raw)(files, count, seed) for seed in range(20 * (count + 2 <= len(files))))
        return _score([one for own in found for one in own])

    table(
        ["Sittings that teach", *people],
        ([count, *(scored(own, count) for own in people.values())] for count in (2, 3, 5)),
    )
    files = people["long, p0"]
    found = run(delayed(_usual_of_raw)(files, pair) for pair in combinations(range(len(files)), 2))
    table(
        ["The usual", "Right / wrong"],
        [["long, p0, from three sittings", _score([one for own in found for one in own])]],
    )
