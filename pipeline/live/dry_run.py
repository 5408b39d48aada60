"""What a protocol's feedback would have been on an old recording: a replay that nobody watches and nothing saves."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...devices.boards.replay import BLOCK, ReplayStream
from ...devices.recording import Recording
from ...devices.store.reader import Updates
from ...models.cells import HIGH, NOTHING, runs
from ...models.helpers.errors import NeurobisimError
from ...models.helpers.files import PathLike
from ...models.sessions.track import Track
from ..cells.rewards import outcomes_of, reward_shares
from ..focus.decoders.registry import decoder_class
from ..inputs.options.chosen import Options
from ..inputs.options.keywords import LiveOptions
from ..inputs.protocol import protocol_options
from .events.tally import Tally
from .events.view import LiveView
from .setup import prepare
from .sitting import first_state
from .timeline import Timeline
from .training.design import design_of

_COURSE_S = _LEAST_FEEDBACK_S = 10.0
_LONG_BLOCK = 1 << 16


@dataclass(frozen=True, eq=False)
class Rehearsal:
    """``summary`` is as a live session's."""

    updates: Updates
    sfreq: float
    summary: dict[str, Any]

    def to_json(self) -> dict[str, Any]:
        """``threshold`` has a pair of seconds and threshold for every 10 s of feedback, and for the last update."""
        seconds, thresholds = (
            one[self.updates.is_on] for one in (self.updates.position / self.sfreq, self.updates.threshold)
        )
        kept = np.union1d(np.unique(seconds // _COURSE_S, return_index=True)[1], [len(seconds) - 1])
        shares = self.summary["shares"]
        return reward_shares(outcomes_of(self.updates)) | {
            "in_target": shares and round(shares["+"], 4),
            "unjudged": self.summary["unjudged"],
            "seconds": round(self.summary["seconds"], 3),
            "threshold": np.round(np.column_stack([seconds, thresholds])[kept], 4).tolist(),
        }


def as_cells(updates: Updates, sfreq: float) -> Track:
    """A cell for each update with feedback on: `+` if it was rewarded, `0` if not, and `.` without a signal."""
    values = updates.value[updates.is_on]
    cells = np.where(np.isnan(values), NOTHING, values > HIGH).astype(np.int8)
    return Track(cells, float(np.median(np.diff(updates.position))) / sfreq)


class _Kept:
    """In place of the session's file."""

    def __init__(self) -> None:
        self.feedback: list[tuple[Any, ...]] = []

    def add(self, table: str, *row: Any) -> None:
        if table == "feedback":
            self.feedback.append(row)

    def set(self, key: str, value: Any) -> None: ...


def rehearsal_options(protocol: PathLike, given: Mapping[str, Any]) -> Options:
    """Everyone is in the real arm."""
    own = {name: value for name, value in protocol_options(protocol).items() if name != "sham"}
    return Options("a dry run", {**given, "protocol": protocol}, LiveOptions, own)


def rehearse(recording: Recording, options: Options) -> Rehearsal:
    """The protocol's phases are laid over the recording from its start, as `live --board replay` lays them."""
    info = replace(ReplayStream(recording, 0).info, name=recording.name)
    setup = replace(prepare(info, options, None, recording.duration), rules=[])
    design, kept, tally = design_of(options, setup.settings, math.inf, Path(), False), _Kept(), Tally()
    view = LiveView(first_state(info, options, setup, design, "", []))
    # Feedback that depends on the cells so far sees them as they stood when its block began.
    is_free = not setup.settings.smooth and all(decoder_class(name).glances_alone for name in setup.settings.metric)
    block = _LONG_BLOCK if is_free else BLOCK
    with view.listening(tally):
        timeline = Timeline(info, setup, design, kept, view)
        timeline.feedback.is_watched = False
        while (at := timeline.position) < (end := min(recording.length, timeline.end)):
            rows, lost = recording.timeline(at, int(min(at - at % block + block, end, timeline.phase_end)))
            for start, length in zip(*runs(lost.astype(np.int8)), strict=True) if not is_free else [(0, len(lost))]:
                timeline.take(rows[start : start + length], lost[start : start + length])
        timeline.finish()
    if not (updates := Updates.of(kept.feedback)).is_on.any():
        notices = [one["text"] for one in view.snapshot()["notices"] if "starts again" in one["text"]]
        why = timeline.why_unjudged() or f"ends before any feedback would begin. {''.join(notices[-1:])}".strip()
        raise NeurobisimError(f"{recording.name}: {why}")
    trained_s = np.ptp(updates.position[updates.is_on]) / info.sfreq
    if trained_s < _LEAST_FEEDBACK_S and recording.length < timeline.end:
        raise NeurobisimError(f"{recording.name}: is too short, and ends {trained_s:.0f} s after feedback would begin.")
    seconds, step_s = timeline.position / info.sfreq, timeline.coder.step_s
    summary = tally.summary(seconds, step_s, timeline.why_unjudged(), setup.settings.min_usable)
    return Rehearsal(updates, info.sfreq, summary)
