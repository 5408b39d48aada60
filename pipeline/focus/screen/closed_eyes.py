"""A rest with closed eyes has so much alpha that any session with open eyes would pass for deep focus."""

from __future__ import annotations

import math

import numpy as np

from ..decoders.coupling import as_json
from ..decoders.decoder import Fit, running_means
from ..spectra import Floats, Spectra

_BANDS = ((8.0, 12.0), (21.0, 30.0))
_MOST_FALL = 13.0
"""Arithmetic lowers alpha by under 5 times. Up to this, verdicts against a rest with closed eyes were still right."""
_QUARTILE = 0.4
"""How far the upper quartile of a window's beta lies above its mean by chance, in logs."""
_SPAN_S, _LEAST_SHARE = 20.0, 1 / 3
"""The fall is a mean over this long, and must hold for this share of the session."""


def learn_alpha(rest: Spectra) -> Fit | None:
    """The channel where alpha stands furthest above beta, and the upper quartile of both: eyes may close for a part."""
    logs = rest.log_powers(_BANDS)
    is_known = np.asarray(np.isfinite(logs).all(axis=2))
    if not len(channels := np.flatnonzero(2 * is_known.sum(axis=0) > len(logs))):
        return None
    upper = np.array([np.quantile(logs[is_known[:, at], at], 0.75, axis=0) for at in channels])
    best = int(np.argmax(upper[:, 0] - upper[:, 1]))
    return {"channel": int(channels[best]), "upper": as_json(upper[best])}


def falls_from_rest(spectra: Spectra, fit: Fit | None) -> Floats:
    """By window, of the logs of alpha and beta."""
    if not fit:
        return np.full((len(spectra.faults), len(_BANDS)), np.nan)
    return np.asarray(np.array(fit["upper"], float) - spectra.log_powers(_BANDS)[:, fit["channel"]])


def rest_was_closed(falls: Floats, hop_s: float) -> str | None:
    """Why the session cannot be judged, to follow its name. A fall that beta shares is one of gain."""
    span = max(1, round(_SPAN_S / hop_s))
    means, counts = running_means(falls, span)
    alpha, beta = means[2 * counts[:, 0] > span].T
    own = alpha - np.maximum(beta - _QUARTILE, 0)
    is_over = own > math.log(_MOST_FALL)
    if not len(own) or is_over.mean() < _LEAST_SHARE:
        return None
    return (
        f"has a rest that looks like closed eyes, with {math.exp(np.median(own[is_over])):.0f} times the alpha of the "
        "session. Opening the eyes would pass for focus. Give it a still rest, with the eyes as in the session."
    )
