"""The settings as they are declared: their defaults, and those that a file stores."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ....models.helpers.errors import NeurobisimError
from ...focus.settings import BRAIN, UNSCREENED, Settings
from .declarations import SettingOptions
from .option import Stage, declared

SETTINGS = declared(SettingOptions)
DEFAULTS = Settings(**{name: option.default for name, option in SETTINGS.items()})


def cell_settings() -> list[str]:
    """The names of those that make cells. A saved session stores these."""
    return [name for name, option in SETTINGS.items() if option.stage == Stage.CELLS]


def later_setting(source: str, name: str) -> NeurobisimError:
    return NeurobisimError(f"{source}: uses the setting {name!r} of a later release. Upgrade neurobisim.")


def stored_settings(values: Mapping[str, Any], source: str) -> Settings:
    """As a file has them. One that it lacks takes its default."""
    if newer := [name for name in values if name not in SETTINGS]:
        raise later_setting(source, newer[0])
    values = {"screen": UNSCREENED if "window" in values else BRAIN, **values}  # all but it: from before the screen
    return DEFAULTS.but(**{name: SETTINGS[name].checked(value) for name, value in values.items() if value is not None})


def changed_settings(settings: Settings) -> dict[str, Any]:
    """Those that differ from the defaults, as JSON values."""
    defaults = DEFAULTS.to_json()
    return {name: value for name, value in settings.to_json().items() if value != defaults[name]}
