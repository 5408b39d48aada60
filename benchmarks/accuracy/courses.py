"""Whether cells follow people who change state, whether the check on blocks can be trusted, and what artifacts earn."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from joblib import Parallel, delayed
from measure import table

from neurobisim.devices import read_recording
from neurobisim.pipeline import NeurobisimError, Recording, calibrate, trits
from neurobisim.pipeline.cells.calibrating.checking import passes_check
from neurobisim.pipeline.cells.calibrating.state_signal import StateSignal
from neurobisim.pipeline.focus.decoders import belief, tracking
from neurobisim.pipeline.inputs.options.settings import DEFAULTS

from . import peers
from .artifacts import ARTIFACTS

SETTLING_S, BLOCK_S = 8, 20
read = cache(read_recording)
Case = dict[str, Any]


def cases_in(folder: Path) -> list[Case]:
    return list(map(json.loads, (folder / "cases.jsonl").read_text().splitlines()))


def part(whole: Recording, start: float, stop: float) -> Recording:
    return whole.part(round(start * whole.sfreq), round(stop * whole.sfreq), list(range(len(whole.channels))))


def joined(parts: Iterable[Recording]) -> Recording:
    """Each less its mean."""
    first, *_ = parts = list(parts)
    return Recording(
        np.concatenate([p.samples - np.nanmean(p.samples, axis=0) for p in parts]), first.sfreq, first.channels
    )


def clip(folder: Path, pieces: list[dict[str, Any]]) -> Recording:
    return joined(part(read(folder / piece["file"]), piece["start"], piece["stop"]) for piece in pieces)


def each(function: Callable[..., Any], folder: Path, items: Iterable[Any]) -> list[Any]:
    return list(Parallel(-1)(delayed(function)(folder, item) for item in items))


def by_group(cases: list[Case], values: list[Any]) -> dict[str, np.ndarray]:
    groups = defaultdict(list)
    for case, value in zip(cases, values, strict=True):
        groups[case["group"]].append(value)
    return {name: np.nanmean(own, axis=0) for name, own in groups.items()}


def plus(cells: str) -> np.ndarray:
    return np.array([{"+": 1, ".": 0.5}.get(cell, 0) for cell in cells])


def following(blocks: list[list[Any]], is_plus: np.ndarray) -> float:
    rest, target = (
        np.concatenate([is_plus[a + SETTLING_S : b] for a, b, own in blocks if own == kind]) for kind in (False, True)
    )
    return float(target.mean() + 1 - rest.mean()) / 2


def _followed(folder: Path, case: Case) -> list[float]:
    rest, target, session = (clip(folder, case[name]) for name in ("rest", "target", "session"))
    calibration = calibrate(rest, target=target)
    ours = plus(trits(session, target=calibration).trits)
    return [following(case["blocks"], said) for said in (ours, peers.tangent_votes(rest, target, session))]


VARIANTS: list[dict[str, float]] = [
    {},
    *({"SWITCH": value} for value in (0.025, 0.06)),
    *({"WALK": value} for value in (0.05, 0.12)),
    *({"DEPENDENCE": value} for value in (1.5, 3.0)),
    *({"SLOW_WEIGHT": value} for value in (1.0, 5.0)),
    *({"OTHER_FLOOR": value} for value in (0.12, 0.75)),
]
"""The constants as they are, and with one of them moved."""


def _varied(folder: Path, case: Case) -> list[float]:
    rest, target, session = (clip(folder, case[name]) for name in ("rest", "target", "session"))
    scores = []
    for changes in VARIANTS:
        with ExitStack() as stack:
            for name, value in changes.items():
                stack.enter_context(patch.object(belief if hasattr(belief, name) else tracking, name, value))
            scores.append(following(case["blocks"], plus(trits(session, baseline=rest, target=target).trits)))
    return scores


def _person_left_out(cases: list[Case], scores: list[list[float]]) -> list[float]:
    """For each case, the score of the variant that is best on all other people."""
    found = []
    for case, own in zip(cases, scores, strict=True):
        others = [
            at for at, one in enumerate(cases) if (one["group"], one["person"]) != (case["group"], case["person"])
        ]
        means = by_group([cases[at] for at in others], [scores[at] for at in others])
        found.append(own[int(np.argmax(np.mean(list(means.values()), axis=0)))])
    return found


def report_following(folder: Path) -> None:
    cases = cases_in(folder)
    left_out = _person_left_out(cases, each(_varied, folder, cases))
    groups = by_group(cases, list(np.column_stack([left_out, each(_followed, folder, cases)])))
    groups["Mean"] = np.mean(list(groups.values()), axis=0)
    names = (
        "`tracking`, chosen without the judged person",
        "`tracking` as it is",
        "pyRiemann's tangent space",
    )
    table(["Following", *groups], ([name, *(f"{g[at]:.3f}" for g in groups.values())] for at, name in enumerate(names)))


def _rewarded(folder: Path, case: Case) -> list[list[float]]:
    """The share of `+` in the session's own rest, by design and artifact."""
    rest, target, session = (clip(folder, case[name]) for name in ("rest", "target", "session"))
    calm, calibration = (
        joined(part(session, a, b) for a, b, own in case["blocks"] if not own),
        calibrate(rest, target=target),
    )
    designs: list[dict[str, Any]] = [
        {"baseline": rest, "metric": "guarded"},
        {"baseline": rest},
        {"target": calibration},
    ]
    spoilt = [replace(calm, samples=np.float32(spoil(calm, np.random.default_rng(0)))) for spoil in ARTIFACTS.values()]
    return [[float(np.mean(trits(one, **design).cells == 1)) for one in (calm, *spoilt)] for design in designs]


def _continued(folder: Path, file: Path) -> list[float]:
    options: list[dict[str, Any]] = [{"metric": "guarded"}, {}]
    return [float(np.mean(trits(file, baseline="0:60", crop="60:", **one).cells == 1)) for one in options]


def report_artifacts(folder: Path) -> None:
    cases = cases_in(folder)
    rows = [
        [f"{design}, `{group}`", f"{100 * own[0]:.0f}", *(f"{100 * (share - own[0]):+.0f}" for share in own[1:])]
        for group, shares in by_group(cases, each(_rewarded, folder, cases)).items()
        for design, own in zip(("`guarded`", "Rest alone", "With a target"), shares, strict=True)
    ]
    table(["Points of `+` in rest", "Untouched", *ARTIFACTS], sorted(rows))
    shares = np.mean(each(_continued, folder, sorted(folder.glob("athena/*rest*"))), axis=0)
    table(
        ["Continued `athena` rest", "`guarded`", "Rest alone"], [["Called focused", *(f"{one:.0%}" for one in shares)]]
    )


Blocks = tuple[list[Recording], list[Recording]]


def _real_blocks(folder: Path) -> Iterator[tuple[str, Blocks]]:
    for file in sorted(folder.glob("nback/*.edf")):
        whole = read(file)
        starts = [position / whole.sfreq for position, _ in whole.markers]
        tasks, rests = starts[::2], starts[1::2]
        yield (
            "nback",
            (
                [part(whole, at + 1, at + 1 + BLOCK_S) for at in rests],
                [part(whole, at + 10, at + 10 + BLOCK_S) for at in tasks],
            ),
        )
    for person in sorted({file.name[:3] for file in folder.glob("sam40/*.edf")}):
        rests, tasks = (
            [read(file) for file in sorted(folder.glob(f"sam40/{person}-{kind}*"))] for kind in ("rest", "arithmetic")
        )
        yield "sam40", (rests, tasks)


def _uncued_blocks(folder: Path) -> Iterator[tuple[str, Blocks]]:
    for file in sorted([*folder.glob("long/*.edf"), *folder.glob("home/*/*.edf")]):
        whole = read(file)
        for start in range(5, int(whole.duration) - 6 * BLOCK_S, 6 * BLOCK_S):
            six = [part(whole, a, b) for a, b in pairwise(range(start, start + 7 * BLOCK_S, BLOCK_S))]
            yield "uncued", (six[::2], six[1::2])


def _confirmed(_: Path, blocks: Blocks) -> list[float]:
    """In turn, and as one block of each. NaN where it is refused."""
    rests, tasks = blocks
    both = [one for pair in zip(rests, tasks, strict=True) for one in pair]
    try:
        found = (
            calibrate(rests, target=tasks).separation,
            calibrate(joined(both[:3]), target=joined(both[3:])).separation,
        )
    except NeurobisimError:
        return [np.nan] * 2
    return [float(bool(one and one.separates)) for one in found]


def _checked(folder: Path, pair: tuple[Case, Case]) -> list[float]:
    """A session's first rest and task against its own calibration, another person's, and with rest for the task."""
    case, stranger = pair
    session, settings = clip(folder, case["session"]), DEFAULTS.but(metric=("tracking",))
    rests, tasks = ([(a, b) for a, b, own in case["blocks"] if own == kind] for kind in (False, True))
    rest = joined(
        [clip(folder, case["rest"])] if len(rests) < 2 else [part(session, a, a + BLOCK_S) for a, _ in rests[:2]]
    )
    passed = []
    for owner, (_, stop) in ((case, tasks[0]), (stranger, tasks[0]), (case, rests[-1])):
        kept = calibrate(clip(folder, owner["rest"]), target=clip(folder, owner["target"]))
        task = StateSignal.of(session, (stop - BLOCK_S, stop))
        is_usable = kept.separation and kept.separation.separates
        passed.append(
            passes_check(calibrate(rest, target=kept), StateSignal.of(rest), task, settings) if is_usable else np.nan
        )
    return passed


def report_checks(folder: Path) -> None:
    groups, blocks = zip(*_real_blocks(folder), *_uncued_blocks(folder), strict=True)
    passed = each(_confirmed, folder, blocks)
    counts = {name: sum(g == name and p[0] == p[0] for g, p in zip(groups, passed, strict=True)) for name in groups}
    shares = by_group([{"group": group} for group in groups], passed)
    rows = (
        [f"`{name}` ({counts[name]})", f"{own[0]:.2f}", f"{own[1]:.2f}" * (name == "uncued")]
        for name, own in shares.items()
    )
    table(["Calibrations that pass", "Three alternations", "The same as one block each"], rows)
    cases = cases_in(folder)
    strangers = [
        next(o for o in cases[at:] + cases if o["group"] == case["group"] and o["person"] != case["person"])
        for at, case in enumerate(cases)
    ]
    shares = by_group(cases, each(_checked, folder, zip(cases, strangers, strict=True)))
    header = ["Opening checks that pass", "Own calibration", "Another person's", "Own, but resting through the task"]
    table(header, ([f"`{name}`", *(f"{share:.2f}" for share in own)] for name, own in shares.items()))
