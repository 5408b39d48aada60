"""What verdicts mean: each design on real EEG, and on the simulator, through the public API.

python benchmarks/validate.py real FOLDER    (sNN-rest.edf and sNN-task.edf of PhysioNet's eegmat)
python benchmarks/validate.py simulated
"""

from __future__ import annotations

import math
import sys
from pathlib import Path
from typing import Any
from unittest.mock import patch

import mne
import numpy as np
from joblib import Parallel, delayed
from measure import require, table

from neurobisim.pipeline import compare, simulate
from neurobisim.pipeline.focus import shift

MODELS = ("sequence", "changes", "dynamics", "response")
BANDS = ("1-30", "4-30")
PAIRS = 100

Design = tuple[str, dict[str, Any]]


def designs() -> list[Design]:
    """Simplest first, which is the order in which ties are settled."""
    found: list[Design] = [
        (f"`beta-alpha`, uncalibrated, `{model}`", {"model": model, "baseline": None}) for model in MODELS
    ]
    for metric in ("beta-alpha", "engagement", "theta-beta"):
        found.append((f"`{metric}`, baseline, 60 s block", {"metric": metric, "block": 60}))
    for band in BANDS:
        distance = {"metric": "fisher-rao", "band": band}
        found += [
            (f"`fisher-rao` {band} Hz, 10 s median, `dynamics`", {**distance, "smooth": 10, "model": "dynamics"}),
            (f"`fisher-rao` {band} Hz, personal, 60 s block", {**distance, "scale": "personal", "block": 60}),
            (
                f"`fisher-rao` {band} Hz, personal, 30 s blocks, `changes`",
                {**distance, "scale": "personal", "block": 30, "model": "changes"},
            ),
        ]
    for band in reversed(BANDS):
        for model in MODELS[:3]:
            name = "**`--preset state`**" if (band, model) == (BANDS[0], "changes") else f"preset, {band} Hz, `{model}`"
            found.append((name, {"preset": "state", "band": band, "model": model}))
    return found + [
        (f"preset, pattern limit {limit}", {"preset": "state", "limit": limit}) for limit in (0.3, 0.35, 0.45, 0.5)
    ]


def wilson(rate: float, count: int) -> tuple[float, float]:
    """The 95% interval of a proportion."""
    spread = 1.96**2 / count
    half = math.sqrt(spread * (rate * (1 - rate) + spread / 4))
    return (rate + spread / 2 - half) / (1 + spread), (rate + spread / 2 + half) / (1 + spread)


def figures(outcomes: np.ndarray) -> list[str]:
    """From a row per independent unit, of (same judged same, different judged different)."""
    rates = outcomes.mean(axis=0)
    bounds = np.array([wilson(rate, len(outcomes)) for rate in rates]).clip(0, 1)
    columns = [*zip(rates, bounds, strict=True), (rates.mean(), bounds.mean(axis=0))]
    return [f"{rate:.2f} ({low:.2f}-{high:.2f})" for rate, (low, high) in columns]


def one_person(rest_file: Path) -> list[tuple[float, float]] | None:
    """The baseline is rest 0-60 s, A is 60-120 s, B is 120-180 s, and T is task 0-60 s."""
    rest, task = (
        mne.io.read_raw(str(rest_file).replace("-rest", kind), preload=True, verbose="error")
        for kind in ("-rest", "-task")
    )
    if rest.n_times < 180 * rest.info["sfreq"]:
        return None
    baseline, a, b, t = (
        raw.copy().crop(start, start + 60 - 1 / raw.info["sfreq"])
        for raw, start in ((rest, 0), (rest, 60), (rest, 120), (task, 0))
    )
    outcomes = []
    for _, design in designs():
        options = {"baseline": baseline, **design}
        with patch.object(shift, "PATTERN_LIMIT", options.pop("limit", shift.PATTERN_LIMIT)):
            same, *different = (compare(x, y, **options).holds for x, y in ((a, b), (a, t), (b, t)))
        outcomes.append((float(same is True), different.count(False) / 2))
    return outcomes


def real(folder: Path) -> None:
    people = [found for found in Parallel(-1)(map(delayed(one_person), sorted(folder.glob("*-rest.edf")))) if found]
    require(len(people) > 1, f"{folder} has under two people with 180 s of rest")
    outcomes, names = np.array(people), [name for name, _ in designs()]
    picks = [int(np.delete(outcomes, person, axis=0).sum(axis=(0, 2)).argmax()) for person in range(len(people))]
    rows = [[name, *figures(outcomes[:, index])] for index, name in enumerate(names)]
    rows.append(
        [
            "*Each person left out, with the design that is best on the others*",
            *figures(outcomes[range(len(people)), picks]),
        ]
    )
    table([f"Design ({len(people)} people)", "Rest ~ rest", "Rest !~ arithmetic", "Balanced"], rows)
    print("\nPicked with one person left out:", {names[pick]: picks.count(pick) for pick in set(picks)})


SIMULATED = {
    "`beta-alpha`, uncalibrated": {"baseline": None},
    **{f"preset, {band} Hz": {"preset": "state", "band": band} for band in BANDS},
}


def one_trial(trial: int) -> list[tuple[float, float]]:
    """Four cued phases of 150 s at random levels. The changed course has another level in one of them."""
    rng, words = np.random.default_rng(trial), ("low", "neutral", "high")

    def session(levels: Any, seed: int, seconds: int = 150) -> Any:
        course = ",".join(f"phase {index}={words[level]}:{seconds}" for index, level in enumerate(levels))
        return simulate(course, seed=4 * trial + seed, blinks=12, mains=50)

    levels = np.cumsum(rng.integers(1, 3, 4)) % 3
    changed = (levels + np.eye(4, dtype=int)[rng.integers(4)] * rng.integers(1, 3)) % 3
    first, second, other, baseline = (session(levels, 0), session(levels, 1), session(changed, 2), session([1], 3, 60))
    outcomes = []
    for design in SIMULATED.values():
        same, different = (compare(first, one, **{"baseline": baseline, **design}).models for one in (second, other))
        outcomes += [
            (float(same[model] == "bisimilar"), float(different[model] == "not-bisimilar")) for model in MODELS
        ]
    return outcomes


def simulated() -> None:
    outcomes = np.array(Parallel(-1)(map(delayed(one_trial), range(PAIRS))))
    names = [f"{design}, `{model}`" for design in SIMULATED for model in MODELS]
    rows = ([name, *figures(outcomes[:, index])] for index, name in enumerate(names))
    table([f"Design ({PAIRS} pairs each)", "Same course ~", "One phase changed !~", "Balanced"], rows)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["real", folder]:
            real(Path(folder))
        case ["simulated"]:
            simulated()
        case _:
            sys.exit(__doc__)
