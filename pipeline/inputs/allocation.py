"""Allocation files, which choose each participant's arm without showing it."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import msgspec

from ...models.documents import read_toml, require_version, typed
from ...models.errors import NeurobisimError
from ...models.files import PathLike
from ...models.words import some
from ..training.people import person_key

VERSION = 1
REAL, SHAM = "real", "sham"
BLOCK = 4


class _File(msgspec.Struct, forbid_unknown_fields=True):
    seed: int | str
    people: list[str | int]
    donors: Annotated[list[str], msgspec.Meta(min_length=1)]
    version: int = VERSION


@dataclass(frozen=True)
class Allocation:
    path: Path
    seed: int | str
    people: list[str]
    donors: list[Path]

    @classmethod
    def read(cls, path: PathLike) -> Allocation:
        table, file = read_toml(path), Path(path)
        require_version(table, VERSION, "allocation", file)
        found = typed(table, _File, file)
        keys = list(map(person_key, found.people))
        if len(set(keys)) < len(keys):
            raise NeurobisimError(f"{file}: lists {max(keys, key=keys.count)} twice.")
        return cls(file, found.seed, keys, [file.parent / donor for donor in found.donors])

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
