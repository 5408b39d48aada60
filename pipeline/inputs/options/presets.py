"""Named sets of settings."""

from typing import Any

from ...focus.decoders.registry import REST_ONLY

PRESETS: dict[str, dict[str, Any]] = {
    "exact": {},
    "state": {"metric": REST_ONLY[:1], "band": (1.0, 30.0), "model": "parts", "dwell": 20.0},
}
"""The metric of `state` also depends on the calibrations at hand: see `inputs.agreement`. Its band and
dwell serve the metrics and the model that can be named beside it."""
