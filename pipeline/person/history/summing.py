"""From an entry's file to its summary."""

from __future__ import annotations

import math
import re
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any

import msgspec
import numpy as np

from ....devices.channels import channel_key
from ....devices.readers.file_types import files_of
from ....devices.recording import Recording, local_time
from ....devices.store.reader import read_feedback
from ....models.budget import Budget, Undecided
from ....models.cells import NOTHING, thinned, time_in_target, to_text, usable_share
from ....models.helpers.errors import NeurobisimError
from ....models.helpers.phases import END_SUFFIX
from ...cells.calibrating.state_signal import StateSignal
from ...cells.encoded import Encoded
from ...cells.rewards import outcomes_of, reward_shares
from ...cells.systems import encode_inputs
from ...cells.table import cells_in, window_columns
from ...focus.calibration import Calibration
from ...focus.needs import MIN_BASELINE_S
from ...inputs.loading import Input
from ...inputs.options.chosen import Options
from ...inputs.options.keywords import TritsOptions
from ...inputs.options.settings import DEFAULTS
from ...inputs.protocol import protocol_name
from ..kept import STAND_INS, device_of, headset_words
from .entry import Entry, Summary, aim_of, session_part, when_words

_STRIP_CELLS, _MOST_MARKERS, _SPOT_VALUES = 100, 50, 64
_READING_FLAG = re.compile(r"--(sfreq|unit|board|stream|channels|allow-truncated)\b")
_TOO_EARLY = "It ended before the training began."
_WITHOUT_FOCUS = "It has no rest or target to measure focus from."
_TOO_SHORT, _TOO_POOR = "It is too short.", "It has too little usable signal."
_ALL_REST = "It is a recording of rest, for other recordings to be measured from."
_SHORTEST_S = 15.0
"""Less than this is a false start."""


def summed_up(entry: Entry, strict: bool = False, target: Calibration | None = None) -> Entry:
    """With a summary, and with its date. If ``strict``, it raises where what it was told makes it unusable.

    ``target`` is from the person's other days.
    """
    try:
        saved = entry.as_saved()
    except NeurobisimError as error:
        if strict and entry.summary and entry.summary.is_read:
            raise NeurobisimError(as_told(error, entry)) from error
        asked = tuple(dict.fromkeys(flag.replace("-", "_") for flag in _READING_FLAG.findall(str(error))))
        return replace(entry, summary=Summary(unjudged=as_told(error, entry), lacks=asked))
    started, facts = entry.told.started or saved.started or entry.started, _of_the_file(saved)
    facts["sizes"] = {file.name: file.stat().st_size for file in files_of(entry.path) if file.exists()}
    if entry.imported and is_to_come(started):
        facts["notes"] += (f"Its date, {when_words(started)}, is still to come, so the clock was wrong.",)
        started = None
    entry = replace(entry, started=started)
    has_rest = facts["has_own_rest"] or entry.told.rest in ("span", "other")
    facts["lacks"] = () if entry.started else ("date",)
    if saved.stored and not saved.stored.scored:
        return replace(entry, summary=Summary(**facts, unjudged=_TOO_EARLY, is_false_start=True))
    facts |= _of_the_session(saved)
    if saved.shown and saved.shown.reward_rate and not saved.shown.blinded:
        facts["rewarded"] = reward_shares(outcomes_of(read_feedback(entry.path)))["rewarded"]
    try:
        recording = entry.with_rest(saved)
        session = encoded(recording, target=target)
    except NeurobisimError as error:
        if strict:
            raise NeurobisimError(as_told(error, entry)) from error
        return replace(entry, summary=Summary(**facts, unjudged=as_told(error, entry)))
    if session.signal and len(session.signal.faults):
        facts |= {"usable": round(usable_share(session.cells), 4), "failed": tuple(session.signal.failed)}
        facts["alpha_peak"] = session.signal.alpha_peak
    if not (has_rest or target):
        why = _WITHOUT_FOCUS if "profile" in facts else _TOO_SHORT if saved.duration < MIN_BASELINE_S else _TOO_POOR
        return replace(entry, summary=Summary(**facts, unjudged=_ALL_REST if entry.told.rest == "all" else why))
    return replace(entry, summary=Summary(**facts, **_of_the_training(session, recording)))


def is_to_come(started: str | None) -> bool:
    """By more than any time zone explains."""
    return bool((time := local_time(started)) and time > datetime.now(UTC) + timedelta(days=1))


def encoded(recording: Recording, **options: Any) -> Encoded:
    """As `trits` gives it, under the name "It"."""
    return encode_inputs([Input("It", recording)], Options("trits", options, TritsOptions), Budget(), ["It"])[0][
        0
    ].session


def _of_the_session(saved: Recording) -> dict[str, Any]:
    """Of the part that is no calibration."""
    with suppress(NeurobisimError):
        signal = StateSignal.of(saved, session_part(saved))
        if signal.seconds < _SHORTEST_S:
            return {"is_false_start": True}
        if signal.seconds >= MIN_BASELINE_S and (profile := signal.profile(DEFAULTS)):
            return {"profile": msgspec.json.encode(profile).decode()}
    return {}


def as_told(error: Exception, entry: Entry) -> str:
    """An error's text, with the name that the user knows in place of the history's path."""
    return str(error).replace(str(entry.path), entry.imported or entry.name)


def _of_the_file(recording: Recording) -> dict[str, Any]:
    names = (name for _, name in recording.markers if not name.casefold().endswith(END_SUFFIX))
    device = device_of(recording.device) if recording.format == "session" and recording.device else ""
    return {
        "seconds": round(recording.duration, 3),
        "headset": headset_words(device, recording.channels),
        "channels": tuple(sorted(map(channel_key, recording.channels))),
        "protocol": protocol_name(recording),
        "markers": tuple(dict.fromkeys(names))[:_MOST_MARKERS],
        "has_own_rest": bool(recording.stored and (recording.stored.has_baseline or not recording.stored.scored)),
        "has_signal": recording.has_signal,
        "is_practice": device in (*STAND_INS, "replay"),
        "is_controlled": bool(recording.shown and (recording.shown.blinded or recording.shown.arm)),
        "notes": recording.notes if recording.format != "session" else (),
        "is_read": True,
        "spot_values": _spot_values(recording),
    }


def _spot_values(recording: Recording) -> tuple[float, ...]:
    """The channels' mean at places that a padded last second does not move. Nothing if that is flat."""
    step = max(1, math.ceil(recording.duration) * round(recording.sfreq) // (_SPOT_VALUES + 1))
    means = np.nan_to_num(recording.samples[::step][:_SPOT_VALUES], posinf=0, neginf=0).mean(axis=1, dtype=float)
    return tuple(means.round(2).tolist()) if len(means) and np.ptp(means) > 2 else ()


def _of_the_training(session: Encoded, recording: Recording) -> dict[str, Any]:
    settings, separation = session.recipe.settings, session.recipe.separation
    facts = {
        "aim": aim_of(settings.metric),
        "metric": ", ".join(settings.metric),
        "has_own_target": session.recipe.has_own_target,
    }
    if separation and not separation.separates:
        return facts | {"unjudged": f"Its calibration failed. {separation.plain_finding}"}
    if not len(session.cells):
        return facts | {"unjudged": _TOO_EARLY}
    try:
        session.lts()
    except Undecided as reason:
        return facts | {"unjudged": str(reason)}
    columns = window_columns(session, with_feedback=False)
    trained = cells_in(columns)[columns["training"]]
    parts = session.model.rows([session])
    is_of_conditions = "condition" in parts[0] and not recording.shown  # a small lead over its rests is focus there
    trained = trained[(trained < NOTHING) & (not is_of_conditions)]
    return facts | {
        "has_conditions": is_of_conditions,
        "course": session.model.course(session),
        "parts": tuple(parts),
        "strip": to_text(thinned(session.cells, _STRIP_CELLS)),
        "in_target": time_in_target(trained),
        "trained_seconds": round(len(trained) * (session.signal.hop_s if session.signal else session.step_s), 3),
    }
