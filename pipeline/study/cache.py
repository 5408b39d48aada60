"""Outcomes of tasks on disk, under a key of the files' content, the settings and the code."""

from __future__ import annotations

import hashlib
import json
import os
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

from ...models.helpers.errors import NeurobisimError
from ...models.helpers.files import private_folder, replacing
from ..focus.decoders.registry import added_metrics, providers
from .baselines import files_of_state
from .discovery import SessionFile
from .outcome import Outcome
from .tasks import Task, plain

_LIBRARIES = ("mne", "mne-bids", "numpy", "scipy", "polars", "pyxdf")
_SUFFIX = ".outcome"


@cache
def code_digest() -> str:
    """Of our source and the libraries' versions, so that no upgrade or edit is served old results."""
    digest = hashlib.sha256(" ".join(map(version, _LIBRARIES)).encode())
    root = Path(__file__).parents[2]
    for source in sorted(file for layer in ("models", "devices", "pipeline") for file in (root / layer).rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()


@cache
def _added() -> dict[str, str]:
    return providers(added_metrics())


def content_digest(entry: SessionFile) -> str | None:
    """None for what cannot be read, which is then not cached."""
    digest = hashlib.sha256()
    try:
        for file in entry.files():
            if not file.is_file():
                return None
            if entry.bids_root:  # the names decide which sidecar belongs to which recording
                digest.update(os.fsencode(file.name))
            with file.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
    except OSError:
        return None
    return digest.hexdigest()


class Cache:
    """One small file per outcome, after its checksum, written as each arrives, so an interrupted run resumes."""

    def __init__(self, folder: Path | None, digests: dict[SessionFile, str | None]) -> None:
        self._folder, self._digests = folder, digests
        self.hits = 0
        with suppress(OSError):
            if folder and all(path.suffix == _SUFFIX for path in folder.glob("*")):  # or it is not ours alone
                private_folder(folder)

    def _file(self, task: Task) -> Path | None:
        contents = [self._digests.get(entry) for entry in task.entries]
        if self._folder is None or None in contents:
            return None
        # The suffix and the BIDS sidecars decide how a file is read. Its name and place do not.
        manner = [("".join(Path(entry.path).suffixes[-2:]), bool(entry.bids_root)) for entry in task.entries]
        states = [
            (type(given).__name__, len(files_of_state(given)) or plain(given)) for given in (task.baseline, task.target)
        ]
        if events := task.options.get("events"):
            contents.append(content_digest(SessionFile(events, "")))
        key = json.dumps(
            [code_digest(), contents, manner, states, task.options, task.agreed, _added()], sort_keys=True, default=vars
        )
        return self._folder / f"{hashlib.sha256(key.encode()).hexdigest()}{_SUFFIX}"

    def get(self, task: Task) -> Outcome | None:
        file = self._file(task)
        with suppress(OSError, ValueError):
            stored = file.read_bytes() if file else b""
            if stored[:32] == hashlib.sha256(stored[32:]).digest():
                outcome = Outcome.from_bytes(stored[32:])
                self.hits += 1
                return outcome
        return None

    def put(self, task: Task, outcome: Outcome, unchanged: bool) -> None:
        """Errors are not kept, as their cause may lie outside the file. Nor are changed or blinded files."""
        file = self._file(task)
        if file and unchanged and not outcome.error and not (outcome.digest and outcome.digest.is_hidden):
            with suppress(OSError, UnicodeError, NeurobisimError):
                data = outcome.to_bytes()
                with replacing(file, sweep=False) as scratch:
                    scratch.touch(0o600)
                    scratch.write_bytes(hashlib.sha256(data).digest() + data)
