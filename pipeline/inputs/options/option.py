"""What the declaration of an option holds, and the check that follows from it."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from enum import Enum
from functools import cache
from numbers import Real
from typing import Any, get_args

from ....models.helpers.errors import NeurobisimError, one_of

_LARGEST = 1e12
"""It stands for infinity, which JSON cannot hold."""


class Stage(Enum):
    """The step that an option steers. The value heads its part of `--help` and of the manual."""

    COMMAND = "Options"
    SETUP = "Presets and files"
    CONNECTION = "Connection"
    READING = "Reading"
    INPUT = "Baseline, target and span"
    CELLS = "From samples to cells"
    MODEL = "From cells to a system"
    DECIDING = "Deciding"


@dataclass(frozen=True, eq=False)
class Option:
    """One option. Its name and type are those of the key that it annotates in `declarations`."""

    stage: Stage
    help: str
    default: Any = None
    within: tuple[float, float] = (-math.inf, math.inf)
    choices: Collection[str] = ()
    parse: Callable[[Any], Any] | None = None
    """Gives the one form of a value that can be written in several, or raises."""
    repeats: bool = False
    """Whether its flag may be given more than once."""
    pools: bool = False
    """Whether it may too, though one value alone is passed on as it is."""
    flag_name: str = ""
    name: str = ""
    annotation: Any = None

    @property
    def flag(self) -> str:
        return "--" + (self.flag_name or self.name).replace("_", "-")

    @property
    def kind(self) -> type:
        """bool, int or float if it takes only that, and otherwise str."""
        return next((kind for kind in (bool, int, float) if self.annotation == kind | None), str)

    @property
    def limits(self) -> str:
        """What it may be, in words, or nothing where its type says it all."""
        low, high = (f"{bound:,g}" if bound < 1e6 else f"{bound:,.0f}" for bound in self.within)
        if math.isinf(self.within[0]):
            return ", ".join(self.choices)
        return f"{low} or more" if math.isinf(self.within[1]) else f"from {low} to {high}"

    @property
    def description(self) -> str:
        """The help, with the choices and the default."""
        text = f"{self.help} Choose from: {self.limits}." if self.choices else self.help
        return f"{text} Default: {self.default_text}." if self.default_text else text

    @property
    def default_text(self) -> str:
        def text(value: Any) -> str:
            return f"{value:,g}" if isinstance(value, float) else f"{value:,}" if type(value) is int else str(value)

        if self.default is None or isinstance(self.default, bool):
            return ""
        return "-".join(map(text, self.default)) if isinstance(self.default, tuple) else text(self.default)

    def checked(self, value: Any) -> Any:
        """A value from a command line, a TOML file, JSON or a caller, in its one form."""
        if self.kind in (int, float):
            return self._number(value)
        if self.kind is bool and value not in (True, False):
            raise NeurobisimError(f"{self.flag} must be true or false, not {value!r}.")
        if self.parse:
            return self.parse(value)
        return one_of(self.name, value, self.choices) if self.choices else value

    def _number(self, value: Any) -> float:
        low, high = self.within
        is_number = isinstance(value, Real) and not isinstance(value, bool) and low <= float(value) <= high
        if not is_number or (self.kind is int and value % 1 != 0):
            wanted = f"{'a whole number' if self.kind is int else 'a number'}, {self.limits}".rstrip(", ")
            raise NeurobisimError(f"{self.flag} must be {wanted}, not {value!r}.")
        return int(value) if self.kind is int else float(min(value, _LARGEST))


@cache
def declared(keywords: type) -> dict[str, Option]:
    """The options of a TypedDict of declarations, by name."""
    hints = {name: get_args(hint) for name, hint in keywords.__annotations__.items()}
    return {name: replace(option, name=name, annotation=kind) for name, (kind, option) in hints.items()}
