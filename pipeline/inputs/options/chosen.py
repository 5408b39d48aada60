"""The options of one call: its keywords, over a TOML file, over a preset, over the defaults."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any

from ....devices.readers import ReadOptions
from ....devices.readers.options import READING
from ....models.budget import DEFAULT_MAX_STATES, Budget
from ....models.helpers.documents import read_toml
from ....models.helpers.errors import require_known
from ....models.helpers.files import PathLike
from ...focus.settings import ALL_CHANNELS, AVERAGE, Settings
from .keywords import ALL
from .option import Stage, declared
from .presets import PRESETS
from .settings import SETTINGS
from .spans import SpanRequest

_READ = (
    "baseline",
    "target",
    "colours",
    "reference_baseline",
    "protocol",
    "file",
    "replay_log",
    "sham",
    "events",
    "rules",
)
"""How the names of the options begin that may name a file to read."""


def file_keys() -> list[str]:
    """A TOML file may serve several commands, so it may hold what any takes, but for what is of one run only."""
    options = {name: option for keywords in ALL for name, option in declared(keywords).items() if name != "config"}
    return [name for name, option in options.items() if option.stage not in (Stage.COMMAND, Stage.CONNECTION)]


def _from_file(path: PathLike) -> dict[str, Any]:
    """The top level of a TOML file, or its ``[tool.neurobisim]`` table."""
    table = read_toml(path)
    if isinstance(table.get("tool"), dict):
        table = table["tool"].get("neurobisim", {})
    return from_table(table, path, file_keys())


def from_table(table: Mapping[str, Any], path: PathLike, known: Collection[str]) -> dict[str, Any]:
    """Options from a table of a TOML file. Its paths are relative to that file."""
    values = {name.replace("-", "_"): value for name, value in table.items()}
    require_known(values, known, str(path))

    def placed(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(placed, value))
        return beside if value != "" and (beside := Path(path).parent / str(value)).exists() else value

    return {name: placed(value) if name.startswith(_READ) else value for name, value in values.items()}


def reading_for(reading: ReadOptions, settings: Mapping[str, Any]) -> ReadOptions:
    """A channel that the settings name is read, even if it does not seem to be EEG."""
    lists = (settings.get(name) for name in ("channels", "rereference"))
    named = [name for names in lists if names not in (None, ALL_CHANNELS, AVERAGE) for name in names or ()]
    return replace(reading, channels=tuple(named))


class Options:
    """``options[name]`` is the checked value or the default, and ``given`` has only what was asked for."""

    def __init__(
        self, function: str, given: Mapping[str, Any], keywords: type, under: Mapping[str, Any] | None = None
    ) -> None:
        """``under`` has those of a protocol or of the function itself, over which even a TOML file wins."""
        self._declared = declared(keywords)
        require_known(given, self._declared, function)
        values = {name: value for name, value in given.items() if value is not None}
        config, self.typed = values.get("config"), frozenset(values)
        """The names that this call itself gave. A file or a preset may serve several commands."""
        if "config" in values:
            values = {k: v for k, v in _from_file(values.pop("config")).items() if k in self._declared} | values
        values = {k: v for k, v in (under or {}).items() if k in self._declared} | values
        self.given = {name: self._declared[name].checked(value) for name, value in values.items()}
        named = [value for name, value in self.given.items() if name.startswith(_READ)]
        self.reads = (
            config,
            *(one for value in named for one in (value if isinstance(value, list | tuple) else [value])),
        )
        """All that was given and may name a file to read."""
        self.preset: str | None = self.given.get("preset")
        self.settings = PRESETS.get(self.preset or "", {}) | self.among(SETTINGS)
        """The settings that were asked for. Stored ones and the defaults fill in the rest."""
        self.reading = reading_for(ReadOptions(**self.among(READING)), self.settings)
        self.hide: tuple[str, ...] = self.given.get("hide", ())
        self.rename: dict[str, str] = self.given.get("rename", {})

    def __getitem__(self, name: str) -> Any:
        return self.given.get(name, self._declared[name].default)

    @property
    def margin(self) -> float | None:
        """That between two sessions' parts. The guards of a program have another of that name."""
        return (
            self.given["margin"] if "margin" in self.given and self._declared["margin"].stage == Stage.MODEL else None
        )

    def with_baseline(self, phase: str) -> Options:
        """With the model that a rest brings."""
        other = copy(self)
        other.given = self.given | {"baseline": SpanRequest(phase, phase, None)}
        other.settings = {name: value for name, value in self.settings.items() if name != "model"}
        return other

    def flag(self, name: str) -> str:
        return self._declared[name].flag

    def among(self, names: Iterable[str]) -> dict[str, Any]:
        return {name: self.given[name] for name in names if name in self.given}

    def for_side(self, name: str, side: int) -> Any:
        """The value of ``name_a`` or ``name_b``, or else of ``name``."""
        return self.given.get(f"{name}_{'ab'[side]}", self.given.get(name))

    def recorded(self, settings: Settings) -> dict[str, Any]:
        """What a result records of how it was made, given the settings that were agreed."""
        labels = {"hide": list(self.hide), "rename": self.rename}
        margin = {"margin": self.margin} if self.margin else {}
        return {"preset": self.preset, **settings.to_json(), **margin, **labels, **self.reading.to_json()}

    def budget(self) -> Budget:
        return Budget(self.given.get("timeout"), self.given.get("max_states", DEFAULT_MAX_STATES))
