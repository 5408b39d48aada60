"""Whether real runs keep the rule that the task is focused, and whether they do with false markers."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from measure import table

from neurobisim.pipeline import NeurobisimError, Recording, calibrate, refines

from .courses import Case, cases_in, clip, each, part, read
from .sessions import marked

RULE = [{"during": "task", "level": "+"}]
VERDICTS = ("refines", "does-not-refine", "unknown")
DESIGNS = ("with a target", "with a rest", "with neither")


def _verdict(session: Recording, **options: Any) -> str:
    try:
        return refines(spec=RULE, impl=session, **options).verdict
    except NeurobisimError:
        return "unknown"


def _falsely_marked(session: Recording, block_s: float) -> Recording:
    edges = np.linspace(0, session.duration, 2 * max(1, int(session.duration // (2 * block_s))) + 1)
    return marked(session, [[edges[at], edges[at + 1], at % 2] for at in range(len(edges) - 1)])


def _run(folder: Path, case: Case) -> list[str]:
    run, rest = marked(clip(folder, case["session"]), case["blocks"]), clip(folder, case["rest"])
    kept = calibrate(rest, target=clip(folder, case["target"]))
    return [_verdict(run, baseline=kept), _verdict(run, baseline=rest), _verdict(run)]


def _uncued(_: Path, file: Path) -> list[list[str]]:
    """Each four minutes after the first two, in blocks of 20 s and of 60 s. The target is a second minute of rest."""
    whole, found = read(file), []
    length = min(240.0, whole.duration - 125)
    if length < 80:
        return [["", "", _verdict(_falsely_marked(whole, 20))]]
    rest = part(whole, 5, 65)
    try:
        kept = calibrate(rest, target=part(whole, 65, 125))
    except NeurobisimError:
        return []
    for start in np.arange(125, whole.duration - length + 0.5, length):
        for block_s in (20, 60):
            one = _falsely_marked(part(whole, start, min(start + length, whole.duration)), block_s)
            found.append([_verdict(one, baseline=kept), _verdict(one, baseline=rest), _verdict(one)])
    return found


def report(folder: Path) -> None:
    cases = cases_in(folder)
    found, sets = each(_run, folder, cases), {}
    for case, verdicts in zip(cases, found, strict=True):
        sets.setdefault(f"`{case['group']}`", []).append(verdicts)
    for name in ("long", "home"):
        files = sorted(file for file in (folder / name).rglob("*") if file.suffix in (".edf", ".bdf"))
        sets[f"False markers, `{name}`"] = [one for own in each(_uncued, folder, files) for one in own]
    rows = (
        [name, *(" / ".join(str(Counter(one[at] for one in own)[said]) for said in VERDICTS) for at in range(3))]
        for name, own in sets.items()
    )
    table(["Kept / broken / unknown", *DESIGNS], rows)
