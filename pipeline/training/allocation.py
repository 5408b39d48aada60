"""Allocation files, which choose each participant's arm without showing it."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from pathlib import Path

from ...models.documents import read_toml
from ...models.errors import NeurobisimError, require_known
from ...models.files import PathLike
from .people import person_key

VERSION = 1
REAL, SHAM = "real", "sham"
BLOCK = 4


@dataclass(frozen=True)
class Allocation:
    path: Path
    seed: int | str
    people: list[str]
    donors: list[Path]

    @classmethod
    def read(cls, path: PathLike) -> Allocation:
        table, file = read_toml(path), Path(path)
        if table.get("version", VERSION) != VERSION:
            raise NeurobisimError(f"{file}: this release reads allocation version {VERSION} only. Upgrade neurobisim.")
        require_known(table, ("version", "seed", "people", "donors"), str(file))
        seed, people, donors = (table.get(key) for key in ("seed", "people", "donors"))
        if not (isinstance(seed, int | str) and isinstance(people, list) and isinstance(donors, list) and donors):
            raise NeurobisimError(f"{file}: needs a seed, a list of people, and a list of donors (saved sessions).")
        keys = [person_key(person) for person in people]
        if len(set(keys)) < len(keys):
            raise NeurobisimError(f"{file}: lists {max(keys, key=keys.count)} twice.")
        return cls(file, seed, keys, [file.parent / str(donor) for donor in donors])

    def place(self, person: str | None) -> int:
        if person is None or person_key(person) not in self.people:
            raise NeurobisimError(f"{self.path}: give --person one of its people: {', '.join(self.people[:20])}.")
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
