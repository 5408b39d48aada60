"""What can be said without a verdict: each band by region, over the days and within one session."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ....devices.channels import channel_key
from ....models.budget import Undecided
from ....models.helpers.phases import END_SUFFIX
from ....models.sessions.usual.reading import RANGE, parts_of
from ....models.sessions.usual.words import with_verb
from ...cells.calibrating.state_signal import StateSignal
from ...focus.days.profile import DAY_BANDS, band_logs
from ...focus.days.sites import Sites
from ...focus.days.spread import Spread
from ...focus.days.usual_range import change_words, slow_changes
from ...focus.decoders.coupling import as_json, known_mean
from ...focus.spectra import Floats
from ...inputs.cropping import cues_of
from ...inputs.defaults import ACROSS_DAYS, OF_USUAL
from ...inputs.options.settings import DEFAULTS
from .entry import Entry
from .store import moment
from .summing import encoded
from .teachers import Teachers

MOST_DAYS, _BINS, _SHORTEST_BIN_S = 60, 120, 5.0
_MOST_MARKERS = 200


def _powers(logs: Floats) -> list[Any]:
    return as_json(np.exp(logs))


def _usual_range(entry: Entry, teachers: Teachers) -> dict[str, Any] | None:
    """The ``low`` and ``high`` power of each region and band, with whatever the fit of the headset adds."""
    if not (usual := teachers.usual(entry)):
        return None
    fit = usual.fits[OF_USUAL]
    spread = Spread.from_fit(fit)
    means = spread.sites.by_region(spread.sites.pooled(np.array(fit["zero"], float)))
    weights = np.kron(spread.sites.region_weights, np.eye(len(DAY_BANDS)))
    widths = RANGE * np.sqrt(np.diag(weights @ spread.noise(math.inf) @ weights.T)).reshape(means.shape)
    return {"low": _powers(means - widths), "high": _powers(means + widths), "sessions": fit["sessions"]}


def over_the_days(latest: Entry, teachers: Teachers) -> dict[str, Any] | None:
    """Of its series, up to it. ``powers`` are by region and then band."""
    alike = teachers.alike(latest)
    if not (alike := [one for one in alike if moment(one.started) <= moment(latest.started)][-MOST_DAYS:]):
        return None
    first = alike[-1].profile
    sites, order = Sites.of(first.channels, first.named), list(map(channel_key, first.channels))
    profiles = [
        one.profile.on([[*map(channel_key, one.profile.channels)].index(key) for key in order]) for one in alike
    ]
    days = [
        {"number": one.number, "started": one.started, "alpha_peak": one.summary and one.summary.alpha_peak}
        | {"powers": _powers(sites.by_region(sites.pooled(profile.means)))}
        for one, profile in zip(alike, profiles, strict=True)
    ]
    return {
        "regions": sites.region_names,
        "bands": list(DAY_BANDS),
        "sessions": days,
        "usual": _usual_range(alike[-1], teachers),
        "change": change_words(slow_changes(profiles)),
    }


def _binned(values: Floats, count: int) -> Floats:
    return np.array([known_mean(part, axis=0) for part in np.array_split(values, count)])


def within_a_session(entry: Entry, teachers: Teachers) -> dict[str, Any]:
    """Its ``powers`` by time, region and band, its ``focus`` if it has any, and how it stands to the usual."""
    recording = entry.as_saved()
    markers = [{"seconds": time, "name": name} for time, name in cues_of(recording) if not name.endswith(END_SUFFIX)]
    found: dict[str, Any] = {"markers": markers[:_MOST_MARKERS], "bands": list(DAY_BANDS), "regions": [], "powers": []}
    if batches := list(map(band_logs, StateSignal.of(recording).batches(DEFAULTS.but(metric=(ACROSS_DAYS,))))):
        sites, count = Sites.of(recording.channels, recording.named), _bins_of(recording.duration)
        powers = sites.by_region(sites.pooled(_binned(np.concatenate(batches), count)))
        found |= {"regions": sites.region_names, "powers": _powers(powers)}
    if entry.judged:
        target = teachers.target(entry, entry) if entry.judged.metric == ACROSS_DAYS else None
        session = encoded(entry.recording(), target=target)
        seconds = len(session.cells) * session.step_s
        values = as_json(_binned(session.focus, min(len(session.cells), _bins_of(seconds))))
        found["focus"] = {"start": session.start_s, "end": session.start_s + seconds, "values": values}
    if entry.has_profile and (usual := teachers.usual(entry)):
        whole, crop = entry.without_rest()
        assert whole.eeg
        session = encoded(whole.eeg, baseline=usual, crop=crop)
        found["usual"] = _usual_range(entry, teachers)
        try:
            session.lts()
            found |= {"standing": f"It {with_verb(parts_of(session))}.", "parts": session.model.rows([session])}
        except Undecided as reason:
            found["standing"] = str(reason)
    return found


def _bins_of(seconds: float) -> int:
    return int(np.clip(seconds // _SHORTEST_BIN_S, 1, _BINS))
