"""What an allocation's sessions have fixed so far: its seed, and each person's place. It lies beside the allocation.

It holds no arm.
"""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path

import msgspec

from ....models.helpers.documents import read_document, typed
from ....models.helpers.errors import NeurobisimError
from ....models.helpers.files import write_text
from ...inputs.allocation import Allocation
from ...inputs.sealing import opened, sealed

FORMAT, VERSION = "neurobisim-ledger", 1


class _Begun(msgspec.Struct):
    place: int
    sessions: int


class _LedgerFile(msgspec.Struct):
    seed_check: str
    people: dict[str, _Begun]


@dataclass(frozen=True)
class Ledger:
    allocation: Allocation

    @property
    def path(self) -> Path:
        return self.allocation.path.with_suffix(".ledger.json")

    def _read(self) -> _LedgerFile:
        if not self.path.exists():
            return _LedgerFile(sealed(FORMAT, self.allocation.seed), {})
        return typed(read_document(self.path, FORMAT, VERSION), _LedgerFile, self.path)

    def sessions_of(self, person: str) -> int:
        """Raises if the allocation has been changed in a way that would move anyone's arm."""
        kept, (file, people) = self._read(), (self.allocation.path, self.allocation.people)
        anew = f"For a new study, give the allocation another name or delete {self.path.name}."
        if opened(kept.seed_check, self.allocation.seed) != FORMAT:
            raise NeurobisimError(f"{file}: its seed has changed since the first session. Put it back. {anew}")
        for name, begun in kept.people.items():
            if people[begun.place : begun.place + 1] != [name]:
                raise NeurobisimError(
                    f"{file}: {name} began as number {begun.place + 1} of `people`, and is not that now, so arms would "
                    f"move. Put the list back, add people only at its end, and name any who left in `dropouts`. {anew}"
                )
        return kept.people[person].sessions if person in kept.people else 0

    def count(self, person: str) -> None:
        """As a session begins."""
        from filelock import FileLock

        with FileLock(self.path.with_name(f".{self.path.name}.lock"), timeout=30):
            kept = self._read()
            kept.people.setdefault(person, _Begun(self.allocation.place(person), 0)).sessions += 1
            document = {"format": FORMAT, "version": VERSION, **msgspec.to_builtins(kept)}
            write_text(self.path, json.dumps(document, indent=1, ensure_ascii=False) + "\n")
