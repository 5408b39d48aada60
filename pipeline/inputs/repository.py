"""Inputs from a git repository: at a revision, in the index or in the work tree. Git is only ever read."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path, PurePosixPath
from typing import Any

from ...devices.readers.file_types import companions
from ...models.helpers.errors import NeurobisimError
from ...models.helpers.text import decode, first_text


def _git(*arguments: str, folder: Path | None = None, into: Any = subprocess.PIPE) -> bytes:
    command = ["git", "--no-optional-locks", "--literal-pathspecs", *arguments]
    try:
        done = subprocess.run(
            command, cwd=folder, stdout=into, stderr=subprocess.PIPE, stdin=subprocess.DEVNULL, check=False
        )
    except OSError as error:
        raise NeurobisimError(f"git cannot be run ({error}). Install it.") from error
    if done.returncode:
        raise NeurobisimError(f"git: {done.stderr.decode(errors='replace').strip().partition(chr(10))[0]}")
    return done.stdout or b""


def _listing(output: bytes) -> list[str]:
    return [os.fsdecode(name) for name in output.split(b"\0") if name]


class Repository:
    def __init__(self, rev: str, staged: bool) -> None:
        self.root = Path(os.fsdecode(_git("rev-parse", "--show-toplevel").rstrip(b"\r\n")))
        self.staged = staged
        try:
            self.tree = _git("rev-parse", "--verify", "--end-of-options", f"{rev}^{{tree}}").decode().strip()
        except NeurobisimError as error:
            if rev != "HEAD":
                raise NeurobisimError(
                    f"{rev!r} is no revision of this repository. Fetch it, or check --rev."
                ) from error
            self.tree = _git("hash-object", "-t", "tree", "--stdin").decode().strip()  # before the first commit
        self.before = set(_listing(_git("ls-tree", "-r", "-z", "--name-only", self.tree, folder=self.root)))
        self.tracked = set(_listing(_git("ls-files", "-z", folder=self.root)))

    def changes(self) -> dict[str, str]:
        """Each path that may differ, and its earlier path."""
        index = ["--cached"] if self.staged else []
        fields = iter(
            _listing(_git("diff-index", "-z", "--name-status", "-M", *index, self.tree, "--", folder=self.root))
        )
        changes = {}
        for status in fields:
            old = next(fields)
            changes[next(fields) if status[0] == "R" else old] = old
        folders = {PurePosixPath(name).parent for name in changes}
        for name in self.tracked - changes.keys():  # a change to a recording's second file is a change to the recording
            if PurePosixPath(name).parent in folders and changes.keys() & self._files(name, earlier=False):
                changes[name] = name
        return changes

    def exists_now(self, name: str) -> bool:
        return name in self.tracked and (self.staged or (self.root / name).exists())

    def _blob(self, name: object, earlier: bool, into: Any = subprocess.PIPE) -> bytes:
        return _git("cat-file", "--filters", f"{self.tree if earlier else ':0'}:{name}", folder=self.root, into=into)

    def _files(self, name: str, earlier: bool) -> list[str]:
        """A file and its companions."""

        def text(file: PurePosixPath) -> str:
            if earlier or self.staged:
                return decode(self._blob(file, earlier), str(file))
            return first_text(self.root / file)

        names = self.before if earlier else self.tracked
        return [name, *map(str, companions(PurePosixPath(name), lambda file: str(file) in names, text))]

    def extract(self, name: str, earlier: bool, folder: Path) -> list[Path]:
        """The file and its companions, from the revision, the index or the work tree."""
        names = self._files(name, earlier)
        if not (earlier or self.staged):
            return [self.root / name for name in names]
        for part in names:
            (folder / part).parent.mkdir(parents=True, exist_ok=True)
            with (folder / part).open("wb") as stream:
                self._blob(part, earlier, stream)
        return [folder / part for part in names]
