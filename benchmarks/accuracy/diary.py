"""One person's whole sessions over many days, with a folder for each activity and no rest, target or marker."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable, Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np
from joblib import Parallel, delayed
from measure import require, table
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from neurobisim.devices import read_recording
from neurobisim.pipeline import Encoding, NeurobisimError, Recording, calibrate, compare, history, trits

TEACHING = {
    "All days but a session's own": (None, None),
    "Three quarters of the days": (4, None),
    "Five sessions of each": (4, 5),
    "Three sessions of each": (4, 3),
}
Sessions = Sequence[Recording]
Trial = tuple[bool, bool | None]
"""Whether the pair should be the same, and what was said."""


class _Judged(NamedTuple):
    fold: int
    day: str
    kind: int
    cells: Encoding | None
    vote: bool


def day(session: Recording) -> str:
    return (session.started or "")[:10]


def read(folder: Path) -> dict[str, list[Recording]]:
    return {own.name: [*map(read_recording, sorted(own.iterdir()))] for own in sorted(folder.iterdir()) if own.is_dir()}


def shares(trials: Iterable[Trial], should_be_same: bool) -> np.ndarray:
    """Right and wrong."""
    said = [holds for is_same, holds in trials if is_same == should_be_same]
    return np.array([said.count(should_be_same), said.count(not should_be_same)]) / max(1, len(said))


def _tenths(session: Recording) -> np.ndarray:
    tenths = np.ma.masked_invalid(np.log(session.samples))
    return np.ma.array([np.ma.median(part, axis=0) for part in np.array_split(tenths, 10)]).filled(np.nan)


def _plain_discriminant(taught: Sequence[Sessions], judged: Sessions) -> list[bool]:
    """With 0.3 shrinkage, on the medians of tenths of each session."""
    rows = [np.concatenate([*map(_tenths, own)]) for own in taught]
    usual = np.nanmean(np.concatenate(rows), axis=0)
    fitted = LinearDiscriminantAnalysis("lsqr", 0.3, priors=[0.5, 0.5]).fit(
        np.nan_to_num(np.concatenate(rows) - usual), np.repeat([0, 1], list(map(len, rows)))
    )
    return [bool(fitted.decision_function(np.nan_to_num(_tenths(one) - usual)).mean() > 0) for one in judged]


def two_activities(both: Sequence[Sessions], folds: int | None, most: int | None = None) -> list[list[Trial]]:
    """Ours and the plain discriminant's. ``most`` of each activity teach.

    With ``folds``, pairs are of the days that are left out together. Without, each session lacks only its own day.
    """
    days, judged = sorted({day(one) for own in both for one in own}), []
    for fold in range(folds or len(days)):
        left_out = days[fold :: folds or len(days)]
        taught = [[one for one in own if day(one) not in left_out][-(most or 0) :] for own in both]
        held = [(kind, one) for kind, own in enumerate(both) for one in own if day(one) in left_out]
        try:
            target = calibrate(taught[0], target=taught[1])
            cells = [trits(one, target=target) for _, one in held]
        except NeurobisimError:
            cells = [None] * len(held)
        each = zip(held, cells, _plain_discriminant(taught, [one for _, one in held]), strict=True)
        judged += [_Judged(fold if folds else 0, day(one), kind, own, vote) for (kind, one), own, vote in each]
    pairs = [(a, b) for a, b in combinations(judged, 2) if a.fold == b.fold and a.day != b.day]
    return [
        [(a.kind == b.kind, a.cells and b.cells and compare(a.cells, b.cells).holds) for a, b in pairs],
        [(a.kind == b.kind, a.vote == b.vote) for a, b in pairs],
    ]


def like_last_time(own: Sessions, others: Sessions) -> list[Trial]:
    """``own`` are in the order in which they are taken to have come."""
    trials = []
    for at in range(6, len(own)):
        judged = [(True, own[at]), *((False, one) for one in others if day(one) == day(own[at]))]
        try:
            usual = calibrate(own[max(0, at - 11) : at - 1])
            trials += [(is_same, compare(own[at - 1], one, baseline=usual).holds) for is_same, one in judged]
        except NeurobisimError:
            trials += [(is_same, None) for is_same, _ in judged]
    return trials


def in_a_history(files: Sequence[Path]) -> list[str | None]:
    """ "Like last time?" after each from the seventh on, with nothing told."""
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, XDG_DATA_HOME=home):
        own = history("someone")
        require(str(own.store.folder).startswith(home), "the people's folder cannot be moved here")
        return [own.add(file) and own.answers()["last"]["verdict"] for file in files][6:]


def _orders(days: list[str]) -> dict[str, list[list[str]]]:
    rng = np.random.default_rng(0)
    return {"As they came": [days], "Days shuffled, 12 times": [rng.permutation(days).tolist() for _ in range(12)]}


def report(folder: Path) -> None:
    activities, run = read(folder), Parallel(n_jobs=-1)
    rows = []
    for name, how in TEACHING.items():
        found = run(delayed(two_activities)(both, *how) for both in combinations(activities.values(), 2))
        means = np.mean([[(shares(one, True) + shares(one, False)) / 2 for one in own] for own in found], axis=0)
        rows.append([name, *(f"{right:.2f} / {wrong:.2f}" for right, wrong in means)])
    table(["Two activities, taught on", "Ours: right / wrong", "The plain discriminant"], rows)
    rows = []
    for name, orders in _orders(sorted({day(one) for own in activities.values() for one in own})).items():
        found = run(
            delayed(like_last_time)(
                sorted(own, key=lambda one, order=order: order.index(day(one))),
                [one for other in activities.values() if other is not own for one in other],
            )
            for order in orders
            for own in activities.values()
        )
        trials = [one for own in found for one in own]
        rows.append([name, *("{:.2f} / {:.2f}".format(*shares(trials, kind)) for kind in (True, False)), len(trials)])
    table(["Like last time", "Own activity: the same / different", "Another: different / the same", "Pairs"], rows)
    said = [one for name in activities for one in in_a_history(sorted((folder / name).iterdir()))]
    table(
        ["In a history", "Yes", "No", "Neither"],
        [
            [
                "From the seventh on",
                *(yes_no := [*map(said.count, ("bisimilar", "not-bisimilar"))]),
                len(said) - sum(yes_no),
            ]
        ],
    )
