"""Find a study's sessions in files, folders and BIDS data sets, and tell whose each is."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ...devices.readers.events import events_beside
from ...devices.readers.file_types import FILE_TYPES, SUFFIXES, files_of, parts_in
from ...models.helpers.errors import NeurobisimError
from ...models.helpers.files import PathLike
from ..inputs.folders import is_folder, listing, natural

_BIDS_SUFFIXES = [suffix for kind in FILE_TYPES if kind.in_bids for suffix in kind.suffixes]
_SITTING = re.compile(
    r"(?i)(day|ses|sess|session|sitting|visit|week|run|[dvtw])[-_ ]?\d+|\d{4}-?\d\d-?\d\d.*|eeg|pre|post"
    r"|(mon|tues|wednes|thurs|fri|satur|sun)day"
)
_SUBJECT_IN_NAME = (r"sub-([^\W_]+)", r"^((?:s|p|subj|subject|participant)[-_]?\d+)")


@dataclass(frozen=True)
class SessionFile:
    """A session file. ``bids_root`` is set where its sidecar files have a say."""

    path: str
    subject: str
    bids_root: str | None = None
    is_guessed: bool = False
    """Whether the subject is only a folder's name."""

    def files(self) -> list[Path]:
        """Every file that reading this one may use."""
        path = Path(self.path)
        if parts := parts_in(path):
            return parts
        found = [*files_of(path)[1:], *filter(None, [events_beside(path)])]
        if self.bids_root:
            folders = [folder for folder in path.parents if folder.is_relative_to(self.bids_root)]
            found += [
                file
                for folder in folders
                for pattern in ("*_channels.tsv", "*_events.*", "*_eeg.json")
                for file in folder.glob(pattern)
            ]
        return [path, *sorted({file for file in found if file.is_file()})]


def subject_of(path: Path, pattern: str | None) -> str:
    """By the pattern, else a BIDS label or a leading code such as s01, else the folder that is no sitting."""
    try:
        tries = [(pattern, path.as_posix())] if pattern else [(own, path.name) for own in _SUBJECT_IN_NAME]
        match = next(filter(None, (re.search(regex, text, re.IGNORECASE) for regex, text in tries)), None)
    except re.error as error:
        raise NeurobisimError(f"--subject-pattern is not a regular expression ({error}).") from error
    folders = (folder.name for folder in path.absolute().parents if not _SITTING.fullmatch(folder.name))
    return match[match.lastindex or 0] if match else next(folders)


def _entry(path: str, pattern: str | None) -> SessionFile:
    subject = subject_of(Path(path), pattern)
    is_coded = pattern or any(
        re.search(regex, text, re.I) for regex in _SUBJECT_IN_NAME for text in (Path(path).name, subject)
    )
    return SessionFile(path, subject, is_guessed=not is_coded)


def _in_bids(root: Path) -> Iterator[SessionFile]:
    import mne_bids

    found = mne_bids.find_matching_paths(
        root, datatypes="eeg", suffixes="eeg", extensions=_BIDS_SUFFIXES, ignore_nosub=True
    )
    for where in sorted(found, key=lambda where: natural(str(where.fpath))):
        yield SessionFile(str(where.fpath), where.subject, str(root))


def _in_folder(folder: Path, pattern: str | None) -> Iterator[SessionFile]:
    if (folder / "dataset_description.json").is_file():
        yield from _in_bids(folder)
        return
    for path in listing(folder):
        yield from _in_folder(path, pattern) if is_folder(path) else [_entry(str(path), pattern)]


def discover(inputs: Iterable[PathLike], pattern: str | None = None) -> list[SessionFile]:
    """Each file once, in order. A file that is named outright is taken whatever its suffix."""
    entries: dict[str, SessionFile] = {}
    for given in inputs:
        path = Path(given)
        for entry in _in_folder(path, pattern) if is_folder(path) else [_entry(os.fspath(given), pattern)]:
            entries.setdefault(os.path.abspath(entry.path), entry)
    if not entries:
        raise NeurobisimError(f"no session found. In folders, these are looked for: {' '.join(SUFFIXES)}.")
    return list(entries.values())
