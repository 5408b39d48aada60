"""A long history, made quickly from links to the files of a short one."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

import msgspec

from neurobisim.pipeline import history
from neurobisim.pipeline.person.history.entry import Entry


def make_long_history(name: str, entries: Sequence[Entry], days: int, practice: bool = False) -> None:
    long = history(name, practice=practice)
    long.begin()
    for day in range(days):
        entry = entries[day % len(entries)]
        os.link(entry.path, file := long.store.new_file(entry.path.suffix))
        summary = msgspec.structs.replace(entry.summary, sizes={file.name: file.stat().st_size})
        number, started = long.store.add(file, imported=entry.imported), datetime(2023, 1, 1) + timedelta(days=day)
        long.store.settle(replace(entry, number=number, path=file, started=started.isoformat(), summary=summary))
