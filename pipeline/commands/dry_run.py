"""`group --protocol`: a dry run of many recordings."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from contextlib import chdir
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ...devices.store.guard import check_outputs
from ...models.cells import HIGH
from ...models.helpers.errors import NeurobisimError, describe
from ...models.helpers.files import PathLike
from ..cells.table import as_frame, check_table_name, write_table
from ..inputs.options.keywords import LiveOptions
from ..inputs.options.option import declared
from ..inputs.protocol import read_protocol
from ..live.dry_run import Rehearsal, rehearsal_options, rehearse
from ..study.discovery import SessionFile, discover
from ..study.runner import Progress, on_cores
from ..study.tasks import open_entry

_OWN = ("csv", "table", "jobs", "subject_pattern", "cache", "board")


@dataclass(frozen=True)
class DryRun:
    """What `group` gives with a ``protocol``.

    Attributes
    ----------
    sessions : list of dict
        For each recording: its ``path``, the share ``rewarded``, the share that each cause ``withheld``, the time
        ``in_target``, and the ``threshold``'s course as pairs of seconds and focus.
    errors : dict
        For each file that could not be used, why.
    """

    sessions: list[dict[str, Any]]
    errors: dict[str, str]

    def to_json(self) -> dict[str, Any]:
        return {"sessions": self.sessions, "errors": self.errors}


def _tried(entry: SessionFile, protocol: PathLike, given: Mapping[str, Any], folder: str) -> Rehearsal | str:
    with chdir(folder):  # a worker that is reused may have started elsewhere
        options = rehearsal_options(protocol, {name: value for name, value in given.items() if name not in _OWN})
        options.reading = replace(options.reading, board=given.get("board"))
        try:
            if not (recording := open_entry(entry, options).eeg):
                raise NeurobisimError("holds no EEG to give feedback on.")
            return rehearse(recording, options)
        except Exception as error:
            return describe(error) if entry.path in str(error) else f"{entry.path}: {describe(error)}"


def dry_run(inputs: Sequence[PathLike], protocol: PathLike, given: Mapping[str, Any], progress: Progress) -> DryRun:
    given = {name: value for name, value in given.items() if value is not None}
    if odd := [name for name in given if name == "rules" or name not in (*_OWN, *declared(LiveOptions))]:
        raise NeurobisimError(
            f"--{odd[0].replace('_', '-')} does not go with --protocol, which only tries the feedback."
        )
    read_protocol(protocol)
    reads = rehearsal_options(protocol, {name: value for name, value in given.items() if name not in _OWN}).reads
    entries, csv, table = discover(inputs, given.get("subject_pattern")), given.get("csv"), given.get("table")
    check_table_name(table)
    check_outputs({"table of recordings": csv, "table": table}, (*reads, *(entry.path for entry in entries)))
    found: list[Rehearsal | str] = [""] * len(entries)
    calls = [partial(_tried, entry, protocol, given, os.getcwd()) for entry in entries]
    for done, (index, outcome) in enumerate(on_cores(calls, given.get("jobs")), 1):
        found[index] = outcome
        progress(done, len(entries))
    tried = {entry.path: one for entry, one in zip(entries, found, strict=True) if isinstance(one, Rehearsal)}
    errors = {entry.path: one for entry, one in zip(entries, found, strict=True) if isinstance(one, str)}
    result = DryRun([{"path": path} | one.to_json() for path, one in tried.items()], errors)
    if csv and tried:
        write_table(as_frame(_by_recording(result.sessions)), csv)
    if table and tried:
        write_table(as_frame(_by_update(tried)), table)
    return result


def _by_recording(rows: list[dict[str, Any]]) -> dict[str, Any]:
    causes = sorted({cause for row in rows for cause in row["withheld"]})
    return {
        "path": [row["path"] for row in rows],
        **{name: np.array([row[name] for row in rows], float) for name in ("seconds", "rewarded", "in_target")},
        **{f"withheld: {cause}": [row["withheld"].get(cause, 0.0) for row in rows] for cause in causes},
        "first_threshold": [row["threshold"][0][1] for row in rows],
        "last_threshold": [row["threshold"][-1][1] for row in rows],
    }


def _by_update(tried: dict[str, Rehearsal]) -> dict[str, Any]:
    each = [
        {
            "path": np.full(len(own.value), path),
            "session_seconds": own.position / one.sfreq,
            "training": own.is_on,
            "feedback": own.value,
            "rewarded": own.value > HIGH,
            "threshold": own.threshold,
            "inhibited": own.withheld,
        }
        for path, one in tried.items()
        for own in [one.updates]
    ]
    return {name: np.concatenate([columns[name] for columns in each]) for name in each[0]}
