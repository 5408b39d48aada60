"""Whether a verdict holds on whole sessions: unmarked ones, marked runs, and simulated ones that drift."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import combinations, groupby
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from measure import table

from neurobisim.devices.recording import Marker
from neurobisim.pipeline import NeurobisimError, Recording, calibrate, compare, simulate, trits

from .artifacts import filtered
from .courses import Case, cases_in, clip, each, part, read

VERDICTS = ("bisimilar", "not-bisimilar", "unknown")
HEADER = ["The same", "Different", "Unknown"]
PAIRS = 40
FOCUSED = ("high", "0.8")
"""The second is faint: about twice what drift and wandering do by themselves."""


def verdict(a: Recording, b: Recording, **options: Any) -> str:
    try:
        return compare(a, b, **options).verdict
    except NeurobisimError:
        return "unknown"


def counted(verdicts: Iterable[str]) -> list[int]:
    counts = Counter(verdicts)
    return [counts[name] for name in VERDICTS]


def _unmarked(_: Path, file: Path) -> list[str]:
    whole, own = read(file), {"baseline": "5:65", "crop": "130:"}
    half, found = (whole.n_samples + round(130 * whole.sfreq)) // 2, []
    for gain in (2.5, 2.5**0.5):
        louder = filtered(whole.samples, whole.sfreq, lambda hz, gain=gain: np.where((hz >= 8) & (hz <= 12), gain, 1))
        changed = replace(whole, samples=np.concatenate([whole.samples[:half], np.float32(louder[half:])]))
        found.append(verdict(whole, changed, **own))
    return [verdict(whole, whole, **own, crop_b="130.5:"), verdict(whole, whole, **own, baseline_b="65:125"), *found]


def marked(session: Recording, blocks: list[list[Any]]) -> Recording:
    edges = [
        (time, name + end)
        for a, b, own in blocks
        for name in ["task" if own else "rest"]
        for time, end in ((a, ""), (b, " end"))
    ]
    return replace(session, markers=tuple(Marker(round(time * session.sfreq), name) for time, name in edges))


def _runs(folder: Path, cases: list[Case]) -> list[list[str]]:
    """One person's runs against each other, and with a target and with rest alone."""
    runs = [marked(clip(folder, case["session"]), case["blocks"]) for case in cases]
    kept = [calibrate(clip(folder, case["rest"]), target=clip(folder, case["target"])) for case in cases]
    pairs = list(combinations(range(len(runs)), 2))
    rests = [{"baseline_a": kept[a], "baseline_b": kept[b]} for a, b in pairs]
    return [
        [verdict(runs[a], runs[b], **own, **more) for (a, b), own in zip(pairs, rests, strict=True)]
        for more in ({}, {"metric": "activation"})
    ]


def _falsely_marked(folder: Path, case: Case) -> list[list[str]]:
    """A run against its own rest with false markers."""
    run, kept = (
        marked(clip(folder, case["session"]), case["blocks"]),
        calibrate(clip(folder, case["rest"]), target=clip(folder, case["target"])),
    )
    rest = clip(folder, case["rest"])
    edges = np.linspace(0, rest.duration, 2 * max(1, int(rest.duration // 40)) + 1)
    calm = marked(rest, [[edges[at], edges[at + 1], at % 2] for at in range(len(edges) - 1)])
    return [[verdict(run, calm, baseline=kept, **more)] for more in ({}, {"metric": "activation"})]


def _uncued(_: Path, file: Path) -> list[str]:
    """The level of a false task, in each four minutes of a session where nothing was cued."""
    whole, blocks = (
        read(file),
        [[at + a, at + b, own] for at in range(0, 240, 60) for a, b, own in ((0, 20, 0), (20, 60, 1))],
    )
    found = []
    for start in range(130, int(whole.duration) - 240, 240):
        session = marked(part(whole, start, start + 240), blocks)
        found += [row["level"] for row in trits(session, baseline="rest", preset="state").parts]
    return found


def report_real(folder: Path) -> None:
    names = (
        "Half a second later",
        "Another minute of rest",
        "Alpha 2.5 times in the second half",
        "The same, in power",
    )
    found = each(_unmarked, folder, sorted(folder.glob("long/*.edf")))
    table(
        ["Unmarked sessions", *HEADER],
        ([name, *counted(own)] for name, own in zip(names, zip(*found, strict=True), strict=True)),
    )
    cases = sorted(cases_in(folder), key=lambda case: (case["group"], case["person"]))
    people = [list(own) for _, own in groupby(cases, lambda case: (case["group"], case["person"]))]
    tests = {
        "Two runs": (people, each(_runs, folder, people)),
        "False markers": ([[c] for c in cases], each(_falsely_marked, folder, cases)),
    }
    rows = (
        [
            f"{test}, `{group}`, {design}",
            *counted(
                said for who, own in zip(whose, results, strict=True) if who[0]["group"] == group for said in own[at]
            ),
        ]
        for at, design in enumerate(("with a target", "rest alone"))
        for test, (whose, results) in tests.items()
        for group in dict.fromkeys(case["group"] for case in cases)
    )
    table(["Marked runs", *HEADER], (row for row in rows if any(row[1:])))
    levels = Counter(level for own in each(_uncued, folder, sorted(folder.glob("long/*.edf"))) for level in own)
    table(["Where nothing was cued", *"+0-"], [["A false task, rest alone", *(levels[level] for level in "+0-")]])


def _simulated(trial: int, high: str) -> list[list[bool]]:
    """For each length and design: like sessions, a lapse of a quarter, and the other order. Each has its own rest."""
    seeds = iter(range(100 * trial, 100 * trial + 100))

    def sitting(minutes: float, *shares: tuple[str, float]) -> Recording:
        course = ",".join(f"{level}:{60 * minutes * share:g}" for level, share in shares)
        return simulate(
            f"rest=neutral:60,go={course}", seed=next(seeds), n_channels=4, sfreq=128, blinks=12, drift=1, wander=1
        )

    turns = ",".join([f"rest=neutral:20,task={high}:20"] * 3)
    me = calibrate(
        simulate(turns, seed=next(seeds), n_channels=4, sfreq=128, blinks=12, drift=1, wander=1),
        crop="rest",
        target="task",
    )
    found, start = [], 0.15 + 0.45 * np.random.default_rng(trial).random()
    for minutes in (3, 30):
        steady, again = (sitting(minutes, (high, 1)) for _ in range(2))
        lapsing = sitting(minutes, (high, start), ("neutral", 0.25), (high, 0.75 - start))
        idle = [sitting(minutes, ("neutral", 1)) for _ in range(2)]
        rising, falling = (sitting(minutes, (a, 0.5), (b, 0.5)) for a, b in (("low", high), (high, "low")))
        for aim in ({}, {"target": me}):
            said = [
                verdict(a, b, baseline="rest", crop="go", **aim)
                for a, b in ((steady, again), idle, (steady, lapsing), (rising, falling))
            ]
            found.append([one == wanted for wanted in ("bisimilar", "not-bisimilar") for one in said])
    return found


def report_simulated() -> None:
    found = (Parallel(-1)(delayed(_simulated)(trial, high) for trial in range(PAIRS)) for high in FOCUSED)
    counts = np.concatenate([np.sum(own, axis=0) for own in found]).T
    right, wrong = counts[[0, 1, 6, 7]], counts[[2, 3, 4, 5]].sum(axis=0)
    names = [
        f"`{high}`, {minutes} minutes, {design}"
        for high in FOCUSED
        for minutes in (3, 30)
        for design in ("rest alone", "with a target")
    ]
    header = [
        f"Of {PAIRS} pairs",
        "Two focused are the same",
        "Two idle are the same",
        "A lapse is found",
        "The order is told",
        f"Wrong, of {4 * PAIRS}",
    ]
    table(header, zip(names, *right, wrong, strict=True))
