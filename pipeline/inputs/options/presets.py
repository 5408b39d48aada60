"""Named sets of settings. They lie under a TOML file and keywords, and over what a session stores."""

from typing import Any

PRESETS: dict[str, dict[str, Any]] = {
    "exact": {"model": "sequence"},
    "state": {"model": "parts", "scale": "personal", "band": (1.0, 30.0), "dwell": 20.0},
}
"""The scale of `state` refuses an input without a rest. Its band and dwell serve what can be named beside it."""
EXACT = {"preset": "exact"}
"""It lies under the options of whatever guards a program, or sets a session beside a transition system."""
GUARDING = EXACT | {"screen": "none"}
"""Where a program's output is held to an earlier one, the screen would hide a tone or a spike that the program adds."""
