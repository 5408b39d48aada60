"""Metrics that other packages add through the entry point group `neurobisim.metrics`."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from ....models.helpers.errors import NeurobisimError
from ..settings import Settings
from ..spectra import Floats, Spectra
from .decoder import PERSONAL_TEXT, Decoder, FeatureDecoder, Fit, centre_and_spread


def added_class(point: Any, source: str) -> type[Decoder]:
    """The entry point is a function from `Spectra` to a number per window."""
    try:
        function: Callable[[Spectra], Any] = point.load()
    except Exception as error:
        raise NeurobisimError(f"{source} cannot be loaded ({error!r}). Install that package again.") from error

    class Added(FeatureDecoder):
        needs_baseline = True

        @classmethod
        def learn_zero(cls, baseline: Spectra, settings: Settings) -> Fit:
            if not np.isfinite(features := cls(settings, None).features(baseline)).any():
                raise NeurobisimError(f"{source} gives no value for the baseline.")
            return centre_and_spread(features)

        def features(self, spectra: Spectra) -> Floats:
            try:
                with np.errstate(all="ignore"):
                    values = np.array(function(spectra), float).reshape(len(spectra.faults))
            except Exception as error:
                raise NeurobisimError(f"{source} must give one number per window, and failed ({error!r}).") from error
            return np.where(spectra.usable.any(axis=1) & np.isfinite(values), values, np.nan)

        def definition(self) -> str:
            return f"The feature x is {source}. {inspect.getdoc(function) or ''} {PERSONAL_TEXT}"

    return Added
