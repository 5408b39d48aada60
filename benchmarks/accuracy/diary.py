"""One person's whole sessions over many days, with a folder for each activity and no rest, target or marker."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable, Sequence
from itertools import combinations
from pathlib import Path
from unittest import mock

import numpy as np
from joblib import Parallel, delayed
from measure import require, table
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from neurobisim.devices import read_recording
from neurobisim.pipeline import NeurobisimError, Recording, calibrate, compare, history, trits

FOLDS = 4
Sessions = Sequence[Recording]
Trial = tuple[bool, bool | None]
"""Whether the pair should be the same, and what was said."""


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


def two_activities(both: Sequence[Sessions], most: int | None = None) -> list[list[Trial]]:
    """Ours and the plain discriminant's, with every fourth day left out in turn. ``most`` of each teach."""
    days, ours, plain = sorted({day(one) for own in both for one in own}), [], []
    for fold in range(FOLDS):
        taught = [[one for one in own if day(one) not in days[fold::FOLDS]][-(most or 0) :] for own in both]
        judged = [(kind, one) for kind, own in enumerate(both) for one in own if day(one) in days[fold::FOLDS]]
        try:
            target = calibrate(taught[0], target=taught[1])
            cells = [trits(one, target=target) for _, one in judged]
        except NeurobisimError:
            cells = []
        votes = _plain_discriminant(taught, [one for _, one in judged])
        for a, b in combinations(range(len(judged)), 2):
            if day(judged[a][1]) != day(judged[b][1]):
                is_same = judged[a][0] == judged[b][0]
                ours.append((is_same, compare(cells[a], cells[b]).holds if cells else None))
                plain.append((is_same, votes[a] == votes[b]))
    return [ours, plain]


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
    for name, most in (("All other days", None), ("Five sessions of each", 5), ("Three sessions of each", 3)):
        found = run(delayed(two_activities)(both, most) for both in combinations(activities.values(), 2))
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
