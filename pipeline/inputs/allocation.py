"""Allocation files, which choose each participant's arm without showing it."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import msgspec

from ...models.helpers.documents import read_toml, require_version, typed
from ...models.helpers.errors import NeurobisimError
from ...models.helpers.files import PathLike
from ...models.helpers.words import some
from .names import person_key

VERSION = 1
REAL, SHAM = "real", "sham"
BLOCK = 4
_LEVELS_UP = 4


class _AllocationFile(msgspec.Struct, forbid_unknown_fields=True):
    seed: int | str
    people: list[str | int]
    donors: Annotated[list[str], msgspec.Meta(min_length=1)]
    dropouts: list[str | int] = msgspec.field(default_factory=list)


@dataclass(frozen=True)
class Allocation:
    path: Path
    seed: int | str
    people: list[str]
    donors: list[Path]
    dropouts: list[str]

    @classmethod
    def read(cls, path: PathLike) -> Allocation:
        table, file = read_toml(path), Path(path)
        require_version(table, VERSION, "allocation", file)
        found = typed(table, _AllocationFile, file)
        keys = list(map(person_key, found.people))
        if len(set(keys)) < len(keys):
            raise NeurobisimError(f"{file}: lists {max(keys, key=keys.count)} twice.")
        if not str(found.seed).strip():
            raise NeurobisimError(
                f"{file}: its seed is empty, so anyone could work out the arms. Use a few random words."
            )
        dropouts = list(map(person_key, found.dropouts))
        if absent := [key for key in dropouts if key not in keys]:
            raise NeurobisimError(
                f"{file}: the dropout {absent[0]} must stay in `people` too, or later arms would move."
            )
        return cls(file, found.seed, keys, [file.parent / donor for donor in found.donors], dropouts)

    @classmethod
    def near(cls, *places: Path) -> Iterator[Allocation]:
        """Those in these folders, and in the few above each."""
        folders = (folder for place in places for folder in [place.resolve(), *place.resolve().parents][:_LEVELS_UP])
        for file in (file for folder in dict.fromkeys(folders) for file in sorted(folder.glob("*.toml"))):
            with suppress(NeurobisimError, OSError):
                yield cls.read(file)

    def place(self, person: str | None) -> int:
        if person is None or person_key(person) not in self.people:
            raise NeurobisimError(f"{self.path}: give --person one of its people: {some(self.people, 20)}.")
        return self.people.index(person_key(person))

    def start(self, person: str | None, session: int) -> float:
        """From 0 to 1: where in the donor a session begins, so that no two shams look alike."""
        return (
            int.from_bytes(hashlib.sha256(f"{self.seed}:{self.place(person)}:{session}".encode()).digest()[:4]) / 2**32
        )

    def arm(self, person: str | None) -> str:
        """Each four in the list are shuffled by SHA-256 of ``SEED:PLACE``, and the first two are real.

        People added at the end change nobody's arm.
        """
        place = self.place(person)
        block = range(place - place % BLOCK, place - place % BLOCK + BLOCK)
        order = sorted(block, key=lambda one: hashlib.sha256(f"{self.seed}:{one}".encode()).digest())
        return REAL if order.index(place) < BLOCK // 2 else SHAM
