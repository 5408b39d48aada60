"""Take the files of another program into a history, under names of our own."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePath

from ....devices.readers.events import is_events_table
from ....devices.readers.file_types import BRAINVISION, FILE_TYPES, by_name
from ....devices.recording import marker_name
from ....models.helpers.errors import NeurobisimError
from ....models.helpers.files import replacing
from .entry import Entry
from .settling import holding, settle
from .store import Store

MOST_BYTES = 2 << 30
"""Of one recording, with the files that belong to it."""
COMPANIONS = {kind.suffixes[0]: kind.companions for kind in FILE_TYPES if kind.companions}
_SPARE_BYTES = 200 << 20
"""Left on the disk for a session that is being recorded."""
_MOST_HEADER_BYTES = 1 << 20


def _suffix(name: str) -> str:
    """One from our own table. A file of any other name is recognised by its content."""
    if is_events_table(name):
        return name[-len("_events.tsv") :].lower()
    plain = PurePath(name.lower().removesuffix(".gz"))
    known = by_name(plain) or any(plain.suffix in own for own in COMPANIONS.values())
    return (plain.suffix if known else ".txt") + (".gz" if name.lower().endswith(".gz") else "")


def _check(store: Store, names: Sequence[str], size: int) -> None:
    suffixes = list(map(_suffix, names))
    if not names:
        raise NeurobisimError("no file was given.")
    if size > MOST_BYTES:
        raise NeurobisimError(f"{names[0]}: is larger than the limit of {MOST_BYTES >> 30} GiB. Crop it or split it.")
    if header := next((main for main, own in COMPANIONS.items() if suffixes[0] in own), None):
        raise NeurobisimError(f"{names[0]}: is only a part of a recording. Give it together with its {header} file.")
    if is_events_table(names[0]):
        raise NeurobisimError(f"{names[0]}: is a table of events. Give it together with its recording.")
    others = {suffix for suffix in suffixes[1:] if not is_events_table(suffix)}
    if len(set(suffixes)) < len(suffixes) or not others <= set(COMPANIONS.get(suffixes[0], ())):
        raise NeurobisimError(f"{names[0]}: the files given with it do not belong to it. Give them one by one.")
    if size + _SPARE_BYTES > shutil.disk_usage(store.folder).free:
        raise NeurobisimError(f"{names[0]}: there is too little room on the disk. Free some space.")


@contextmanager
def receiving(store: Store, names: Sequence[str], size: int, activity: str = "") -> Iterator[tuple[int, list[Path]]]:
    """Yields the new entry's number, and a scratch file to fill for each name. The main file is named first.

    That one appears last, so an entry whose upload was cut has no file, and is taken off the list.
    """
    names = list(map(marker_name, names))
    stem, activity = store.new_file(""), store.activity_named(activity)
    _check(store, names, size)
    files = [stem.with_name(stem.name + _suffix(name)) for name in names]
    with store.lock(files[0]):
        number = store.add(files[0], imported=names[0] or "a file without a name")
        try:
            store.name_activity([number], activity)
            with ExitStack() as stack:
                scratches = [stack.enter_context(replacing(file)) for file in files]
                yield number, scratches
                if files[0].suffix == BRAINVISION.suffixes[0]:
                    _rename_parts(scratches[0], files)
                for scratch in scratches:
                    with scratch.open("r+b") as stream:
                        os.fsync(stream.fileno())
        except BaseException:
            store.erase(store.entry(number))
            raise


def _rename_parts(header: Path, files: Sequence[Path]) -> None:
    """A BrainVision header names its other files, and could name any on the disk."""
    if header.stat().st_size > _MOST_HEADER_BYTES:
        raise NeurobisimError("that .vhdr file is too long to be a BrainVision header.")
    data = next((file for file in files[1:] if file.suffix not in (".vmrk", ".tsv", ".csv")), None)
    if data is None:
        raise NeurobisimError("a .vhdr file is only a header. Give it together with its .eeg and .vmrk files.")
    text = header.read_bytes()
    for key, file in ((b"DataFile", data), (b"MarkerFile", data.with_suffix(".vmrk"))):
        text = re.sub(rb"(?im)^\s*" + key + rb"\s*[=:][^\r\n]*", key + b"=" + file.name.encode(), text)
    header.write_bytes(text)


def examine(store: Store, number: int) -> Entry:
    """Read what was received. What is no recording, or does not belong here, raises and is not kept."""
    with holding(store, store.entry(number)) as received:
        entry = received if received.summary else settle(store, received)
    assert entry
    return entry
