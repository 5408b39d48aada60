"""The settings that shape a session's cells and its system, as one value."""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any

from ...models.sessions import MODELS
from ...models.sessions.model import Model

ALL_CHANNELS = ("all",)
AVERAGE = ("average",)
BRAIN, UNSCREENED = "brain", "none"


class Settings(SimpleNamespace):
    """An attribute for each of `config.declarations.SettingOptions`. Times are in seconds."""

    def but(self, **changes: Any) -> Settings:
        return Settings(**vars(self) | changes)

    @property
    def hop_s(self) -> float:
        return self.hop or self.window

    def windows_in(self, seconds: float) -> int:
        return max(1, round(seconds / self.hop_s))

    @property
    def step_s(self) -> float:
        """The time from one cell to the next."""
        return self.hop_s * self.windows_in(self.block)

    def session_model(self, name: str | None = None) -> Model:
        """The chosen one, or another under the same settings."""
        kind = MODELS[name or self.model]
        return kind(**{setting: getattr(self, setting) for setting in kind.setting_names()})

    def to_json(self) -> dict[str, Any]:
        return {name: list(value) if isinstance(value, tuple) else value for name, value in vars(self).items()}
