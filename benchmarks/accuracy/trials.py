"""Pairs of clips of one person, whose authors gave them the same condition or not."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import mne
import numpy as np
from joblib import Parallel, delayed
from measure import table

from neurobisim.pipeline import NeurobisimError, calibrate, compare

from . import peers

CLIPS = ("a", "b", "rest_a", "rest_b", "rest", "target")
RESAMPLES = 2000
RIGHT, WRONG, UNKNOWN = range(3)


def ours(clips: peers.Clips, has_target: bool = False, **options: Any) -> bool | None:
    """A refusal counts as unknown."""
    try:
        target = calibrate(clips["rest"], target=clips["target"], preset="state") if has_target else None
        rests = {"baseline_a": clips["rest_a"], "baseline_b": clips["rest_b"]}
        return compare(clips["a"], clips["b"], preset="state", target=target, **rests, **options).holds
    except NeurobisimError:
        return None


DESIGNS: dict[str, Callable[[peers.Clips], bool | None]] = {
    "With a target": partial(ours, has_target=True),
    "Rest only": ours,
    "pyRiemann's MDM, with a target": peers.mdm,
    "BrainFlow's mindfulness": peers.mindfulness,
}


def read_clip(path: Path, start: float, stop: float | None) -> mne.io.BaseRaw:
    raw = mne.io.read_raw(path, preload=True, verbose="error")
    return raw.crop(start, None if stop is None else min(stop - 1 / raw.info["sfreq"], raw.times[-1]), verbose="error")


def one_person(folder: Path, trials: list[dict[str, Any]]) -> np.ndarray:
    """Counts by design, kind of trial (different, same) and outcome."""
    counts = np.zeros((len(DESIGNS), 2, 3))
    for trial in trials:
        clips = {key: read_clip(folder / trial[key]["file"], trial[key]["start"], trial[key]["stop"]) for key in CLIPS}
        for index, design in enumerate(DESIGNS.values()):
            said = design(clips)
            counts[
                index, int(trial["same"]), UNKNOWN if said is None else RIGHT if said == trial["same"] else WRONG
            ] += 1
    return counts


def shares(people: np.ndarray) -> np.ndarray:
    """By design and outcome, as the mean of the two kinds of trial."""
    counts = people.sum(axis=0)
    with np.errstate(invalid="ignore"):
        return np.nanmean(counts / counts.sum(axis=2, keepdims=True), axis=1)


def report(folder: Path) -> None:
    def whose(trial: dict[str, Any]) -> tuple[str, str]:
        return trial["group"], trial["person"]

    trials = sorted(map(json.loads, (folder / "trials.jsonl").read_text().splitlines()), key=whose)
    people = {person: list(own) for person, own in groupby(trials, whose)}
    counts = np.array(Parallel(-1)(delayed(one_person)(folder, own) for own in people.values()))
    rng, results = np.random.default_rng(0), {}
    for group in dict.fromkeys(group for group, _ in people):
        own = counts[[name == group for name, _ in people]]
        draws = [own, *(rng.choice(own, len(own)) for _ in range(RESAMPLES))]
        results[f"`{group}` ({len(own)} people)"] = np.array(list(map(shares, draws)))
    results["**Mean**"] = np.mean(list(results.values()), axis=0)

    def figure(draws: np.ndarray) -> str:
        low, high = np.quantile(draws[1:], [0.025, 0.975])
        return f"{draws[0]:.2f} ({low:.2f}-{high:.2f})"

    rows = (
        [
            design,
            group,
            figure(draws[:, index, RIGHT]),
            figure(draws[:, index, WRONG]),
            f"{draws[0, index, UNKNOWN]:.2f}",
        ]
        for index, design in enumerate(DESIGNS)
        for group, draws in results.items()
    )
    table(["Design", "Group", "Right", "Wrong", "Unknown"], rows)
