"""The behaviour gate: tracked files against their version at a git revision."""

from __future__ import annotations

import filecmp
import os
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

from ...devices.channels import is_electrode
from ...devices.readers.file_types import by_name
from ...devices.recording import Recording
from ...models.budget import Undecided
from ...models.helpers.errors import NeurobisimError
from ...models.helpers.files import PathLike
from ..answers.asking import answer
from ..answers.preservation import preservation
from ..answers.result import Result
from ..inputs.loading import Input, load
from ..inputs.options.chosen import Options
from ..inputs.options.keywords import CheckOptions
from ..inputs.options.presets import GUARDING
from ..inputs.options.signatures import takes
from ..inputs.repository import Repository

_EXIT_CODES = {"error": 2, "changed": 1, "unknown": 3}


@dataclass(frozen=True)
class Checked:
    """What `check` found of one file.

    ``status`` is same, new, deleted, changed, unknown or error, and the last three block.
    """

    path: str
    status: str
    reason: str
    result: Result | None = None

    @property
    def blocks(self) -> bool:
        return self.status in _EXIT_CODES


def exit_code(checked: Iterable[Checked]) -> int:
    statuses = {item.status for item in checked}
    return next((code for status, code in _EXIT_CODES.items() if status in statuses), 0)


@takes(CheckOptions)
def check(paths: Iterable[PathLike] = (), **options: Unpack[CheckOptions]) -> list[Checked]:
    """Compare each tracked system, `.trits` file or recording that differs from a git revision with its version there.

    With a ``margin``, recordings and focus scores are judged by `preserves`, and everything else as before.

    Parameters
    ----------
    paths : paths
        Only these files or folders, of the repository that holds the present folder.

    Returns
    -------
    list of Checked
        One for each file that differs.

    Examples
    --------
    >>> from neurobisim.pipeline import check
    >>> [item.path for item in check(rev="HEAD") if item.blocks]
    []
    """
    chosen = Options("check", options, CheckOptions, GUARDING)
    rev = chosen["rev"]
    repository = Repository(rev, chosen["staged"])
    scopes = [Path(os.path.relpath(Path(path).parent.resolve() / Path(path).name, repository.root)) for path in paths]
    for scope in scopes:
        if not any(Path(name).is_relative_to(scope) for name in repository.tracked | repository.before):
            raise NeurobisimError(f"{scope}: git tracks no such file or folder. Check the path, or `git add` it.")
    checked = []
    for new, old in sorted(repository.changes().items()):
        named = Path(new) in scopes
        within = not scopes or any(Path(new).is_relative_to(scope) for scope in scopes)
        kind = by_name(Path(new))
        if within and (named or kind):
            checked.append(_check_one(repository, new, old, named or bool(kind and kind.is_certain), rev, chosen))
    return [item for item in checked if item]


def _check_one(
    repository: Repository, new: str, old: str, is_certain: bool, rev: str, options: Options
) -> Checked | None:
    """Unless ``is_certain``, a file counts only if its earlier version reads as EEG."""
    if old not in repository.before or not repository.exists_now(new):
        status = "deleted" if old in repository.before else "new"
        return Checked(new, status, "There is nothing to compare it with.") if is_certain else None
    with tempfile.TemporaryDirectory() as scratch:
        sides = [repository.extract(old, True, Path(scratch, "a")), repository.extract(new, False, Path(scratch, "b"))]
        if len(sides[0]) == len(sides[1]) and all(
            b.exists() and filecmp.cmp(a, b, False) for a, b in zip(*sides, strict=True)
        ):
            return None
        inputs, budget = [], options.budget()
        try:
            for files, name in zip(sides, (f"{new} at {rev}", new), strict=True):
                try:
                    inputs.append(replace(load(files[0], options.reading, budget), name=name))
                except NeurobisimError as error:
                    raise NeurobisimError(str(error).replace(str(files[0]), name)) from error
                if not is_certain and _is_plain_table(inputs[0]):
                    return None
            has_margin = "margin" in options.given and all(isinstance(one.content, Recording) for one in inputs)
            result = (
                preservation(inputs[0], inputs[1], options)
                if has_margin
                else answer(inputs, options["equivalence"], options)
            )
        except Undecided as reason:
            return Checked(new, "unknown", str(reason))
        except NeurobisimError as error:
            return Checked(new, "error", str(error)) if inputs or is_certain else None
    return Checked(new, {True: "same", False: "changed", None: "unknown"}[result.holds], result.reason, result)


def _is_plain_table(found: Input) -> bool:
    """Any table of numbers with a time column reads as a recording. Electrodes for names make it one."""
    content = found.content
    return isinstance(content, Recording) and content.format == "table" and not any(map(is_electrode, content.channels))
