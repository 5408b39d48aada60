"""The evidence of an inclusion, which is listed only if a witness wants it."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike


class Invariant(Mapping[str, Any]):
    """Each pair is a state and the number of a set, and says that the set can do all that the state can."""

    @abstractmethod
    def sets(self) -> list[list[int]]: ...

    @abstractmethod
    def pairs(self) -> list[list[int]]: ...

    def __iter__(self) -> Iterator[str]:
        return iter(("sets", "pairs"))

    def __len__(self) -> int:
        return 2

    def __getitem__(self, key: str) -> list[list[int]]:
        return {"sets": self.sets, "pairs": self.pairs}[key]()


@dataclass(frozen=True, eq=False)
class Singles(Invariant):
    """Each of ``states`` is matched by one of ``others`` alone."""

    states: ArrayLike
    others: ArrayLike

    def sets(self) -> list[list[int]]:
        return list(np.unique(self.others)[:, None].tolist())

    def pairs(self) -> list[list[int]]:
        return list(np.column_stack([self.states, np.unique(self.others, return_inverse=True)[1]]).tolist())
