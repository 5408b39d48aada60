"""A live session in sample time: its phases, its baseline, its markers and its cells."""

from __future__ import annotations

import math
from array import array
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...devices.boards.stream import StreamInfo
from ...devices.pauses import PAUSED, Pauses
from ...devices.recording import Marker, Samples
from ...devices.store.writer import Rows
from ...devices.stored import Stored
from ...models.cells import NOTHING, SYMBOLS
from ...models.helpers.errors import NeurobisimError
from ...models.helpers.phases import END_SUFFIX, undeclared
from ...models.rules.following import RuleFollower
from ...models.sessions.track import Caveats, Track
from ..cells.coder import Coder
from ..focus.scoring import Scored, cells_of
from ..focus.spectra import Floats
from ..inputs.options.settings import cell_settings
from ..inputs.protocol import BASELINE, TARGET, Phase, marker_names
from .calibrator import AGAIN, BAND
from .crop import LiveCrop
from .events.state import PhaseState
from .events.view import LiveView
from .heard import HeardBlock
from .setup import Setup
from .training.design import Design
from .training.feedback import Feedback

_MOST_BATCHES = 600
_PAUSE = Phase("choice", 20.0, "The calibration is weak. Choose, or wait to go on with it.", feedback=False)
_HOLD = replace(_PAUSE, seconds=3600.0, cue="Choose how to go on.")
"""After a calibration that failed, the training does not begin."""


def stored_encoding(setup: Setup) -> Stored:
    settings = {name: value for name, value in setup.calibrator.settings.to_json().items() if name in cell_settings()}
    calibration = setup.calibrator.calibration
    if not (calibration or setup.calibrator.awaited):  # muscle then shapes the feedback alone
        settings["inhibit"] = []
    kept = calibration.to_json() if calibration else None
    return Stored(settings, calibration=kept, self_centred=setup.is_self_centred, scored=False)


class Timeline:
    """Takes each position on the session's own clock once, in order. Cells start after the phases that calibrate.

    Markers come with their positions in the recording.
    """

    def __init__(self, info: StreamInfo, setup: Setup, design: Design, writer: Rows, view: LiveView) -> None:
        self._design, self.feedback = design, Feedback(design, info.sfreq, view, writer)
        self.position = self.n_cells = 0
        self.pauses = Pauses()
        self._info, self._setup, self._writer, self._view = info, setup, writer, view
        self._phases, self._brought = deque(setup.phases), deque(info.markers)
        self._stored, self._calibrator = stored_encoding(setup), setup.calibrator
        self.coder = self._new_coder(is_scoring=False)
        self._heard: list[tuple[Samples, NDArray[np.bool_]]] = []
        """The rows of a phase that calibrates, and which were lost."""
        self._waiting: list[Phase] = []
        """The phases that follow the calibration, which begin again after a choice."""
        self._scored: list[Scored] = []
        self._passed: list[tuple[float, str]] = []
        self._cells = array("b")
        """For the follower: the markers and cells since the first cell."""
        self._number = 0
        self._doubt: str | None = None
        self.phase: Phase | None = None
        self.phase_end = self.end = math.inf
        """The positions at which the phase, and the protocol, are over."""
        self._phase_start, self._first_scored = 0, math.inf
        self._last_marks: deque[Marker] = deque(maxlen=4)
        self._cues: deque[Marker] = deque()
        self._noted: set[str] = set()
        self.waits_for_choice = False
        """Whether someone is there to choose after a calibration that failed."""
        self._follower = setup.reference.follower(self.coder.step_s) if setup.reference else None
        if self._follower:
            view.state.reference = self._follower.status
        self._rules: RuleFollower | None = None
        self._of_rules = {
            name.casefold() for rule in setup.rules for name in (rule.phase, getattr(rule, "marker", None)) if name
        }
        self._crop = LiveCrop(setup.crop, info.sfreq, self._planned())
        self._conclude()
        self._next_phase()

    @property
    def gives_feedback(self) -> bool:
        return not self._calibrator.has_failed and (self.phase is None or self.phase.feedback)

    def show_progress(self, position: int) -> None:
        state, phase = self._view.state, self.phase
        state.seconds = position / self._info.sfreq
        state.stage = "calibrate" if state.offer or (phase and phase.role) else "train"
        if phase is None:
            state.phase = None
            return
        state.phase = PhaseState(
            name=phase.name,
            cue=phase.cue,
            remaining=max(0, self.phase_end - position) / self._info.sfreq,
            kind=phase.kind,
            number=self._number,
            count=self._number + len(self._phases),
            seconds=phase.seconds,
        )

    @property
    def has_scored(self) -> bool:
        """Or would have, had its calibration not failed."""
        return self._stored.scored

    def why_unjudged(self) -> str | None:
        """Once it is over: why its cells must not be summed up, to follow "This session"."""
        if (found := self._calibrator.separation) and not found.separates:
            return f"cannot be judged by this calibration. {found.plain_finding}"
        return self._doubt

    def _new_coder(self, is_scoring: bool) -> Coder:
        self._coder_start = self.position
        settings, calibration, shown = self._calibrator.settings, self._calibrator.calibration, self._design.shown
        return Coder(self._info.name, self._info, settings, calibration, is_scoring, shown.feedback_hz, shown.inhibit)

    def _planned(self) -> Iterator[str]:
        """The markers that are known to lie ahead."""
        yield from (marker.name for marker in self._brought)
        yield from marker_names(self._phases)
        if self.phase and self.phase.role in self._calibrator.awaited:
            yield self.phase.name + END_SUFFIX

    def _length(self, phase: Phase) -> int:
        return round(phase.seconds * self._info.sfreq)

    def note(self, position: int, name: str) -> None:
        """A person's marker. One that has the name of a phase is told apart from it."""
        own = {phase.name.casefold() for phase in (*self._setup.phases, *self._waiting, _PAUSE)}
        name += " (note)" * (name.casefold().removesuffix(END_SUFFIX) in {*own, PAUSED})
        if name.casefold() not in self._noted:
            self._noted.add(name.casefold())
            self._writer.set("noted", sorted(self._noted))
        self.mark(position, name)

    def _is_aside(self, name: str, named: Collection[str]) -> bool:
        return name.casefold() in undeclared(self._noted, named)

    def mark(self, position: int, name: str) -> None:
        if (position, name) in self._last_marks:  # a replayed session brings the markers of its own phases
            return
        self._last_marks.append(Marker(position, name))
        self._writer.add("markers", position, name)
        position = self.pauses.on_own_clock(position)
        if self._setup.crop and not self._is_aside(name, self._setup.crop.markers):
            self._crop.see(position, name, self._planned())
        self._view.publish("marker", seconds=position / self._info.sfreq, name=name)
        self._cues.append(Marker(position, name))

    def _mark_now(self, name: str) -> None:
        self.mark(int(self.pauses.in_recording(self.position)), name)

    def bring(self, markers: Iterable[Marker]) -> None:
        """Markers of the stream itself. Each is set when its position is reached, or at once if that is past."""
        for marker in markers:
            if self.pauses.on_own_clock(marker.position) < self.position:
                self.mark(*marker)
            else:
                self._brought.append(marker)

    def take(self, rows: Samples, lost: NDArray[np.bool_]) -> None:
        while len(lost):
            count = int(min(len(lost), self.phase_end - self.position, self.coder.batch, self.coder.glance_batch))
            if self._design.is_masked:  # a cell copies fresh feedback
                count = min(count, round(self._info.sfreq))
            while self._brought and self.pauses.on_own_clock(self._brought[0].position) < self.position + count:
                self.mark(*self._brought.popleft())
            self._follow_crop()
            count = int(min(count, self._crop.next_edge(self.position) - self.position))
            while self._cues and self._cues[0].position < self.position + count:
                position, name = self._cues.popleft()
                if self._rules and position >= self._first_scored and not self._is_aside(name, self._of_rules):
                    self._rules.cue((position - self._first_scored) / self._info.sfreq, name)
                if self._follower and position >= self._first_scored:
                    self._passed.append(((position - self._first_scored) / self._info.sfreq, name))
                    self._follower.cue(*self._passed[-1])
            if glances := self.coder.glance(rows[:count], lost[:count]):
                self.feedback.take(glances, self._coder_start, self.coder.channels, self.gives_feedback)
            if self.phase and self.phase.role:
                self._heard.append((rows[:count], lost[:count]))
            else:
                batch = self.coder.feed(rows[:count], lost[:count])
                self._scored += [batch.scored] if batch.scored else []
                self._scored = [Scored.joined(self._scored)] if len(self._scored) > _MOST_BATCHES else self._scored
                self._emit(batch.focus)
            rows, lost, self.position = rows[count:], lost[count:], self.position + count
            if self.position == self.phase_end:
                self._next_phase()

    def skip(self, count: int) -> None:
        """Lost positions."""
        for done in range(0, count, self.coder.batch):
            size = min(self.coder.batch, count - done)
            self.take(np.full((size, len(self._info.channels)), np.nan, np.float32), np.ones(size, bool))

    def finish(self) -> None:
        self._emit(self.coder.finish())
        if self._scored:
            self._doubt, self._scored = self.coder.doubt(Scored.joined(self._scored)), []

    def choose(self, choice: str) -> None:
        """Take up the offer, if it still stands."""
        if choice not in (self._view.state.offer or ()):
            return
        first = self._calibrator.start_again() if choice == AGAIN else []
        if choice == BAND:
            self._calibrator.turn_to_band()
            self._follower = None
            said = "You train beta over alpha, measured from your rest."
            self._view.state.calibration = self._view.state.plain_calibration = said
        self._view.state.offer, self._phases, self.phase = None, deque([*first, *self._waiting]), None
        self._store_calibration(scored=False, settings=stored_encoding(self._setup).settings)
        self._next_phase()

    def _store(self, **changes: Any) -> None:
        self._stored = replace(self._stored, **changes)
        self._writer.set("encoding", self._stored)

    def _follow_crop(self) -> None:
        """Start or stop making cells, on a window grid that begins here."""
        is_ready = not (self._calibrator.awaited or self._view.state.offer)
        is_wanted = is_ready and self._crop.start <= self.position < self._crop.end
        if is_wanted == self.coder.is_scoring:
            return
        self.finish()
        self.coder = self._new_coder(is_wanted)
        if is_wanted:
            self._first_scored = self.position
            self._store(scored=True)
            if self._setup.rules and not self._calibrator.has_failed:
                start_s = self.position / self._info.sfreq
                self._rules = RuleFollower(self._setup.rules, self.coder.step_s, start_s, self._setup.protocol_phases)
            if self._follower:
                self._follower.start_s = self.position / self._info.sfreq
        sfreq = self._info.sfreq
        if self._setup.crop is not None or self._first_scored != round((self._stored.scored_part or (0,))[0] * sfreq):
            self._store(crop=(self._first_scored / sfreq, None if is_wanted else self.position / sfreq))

    def _next_phase(self) -> None:
        if self.phase is _PAUSE:
            self._view.state.offer = None
        if self.phase and self.phase.role:
            self._learn(self.phase, self.phase.role)
        self.phase = self._phases.popleft() if self._phases else None
        self._phase_start, self._number = self.position, self._number + 1
        self.phase_end = self.position + self._length(self.phase) if self.phase else math.inf
        if self._setup.ends_with_phases:
            self.end = self.phase_end + sum(map(self._length, self._phases)) if self.phase else self.position
        if self.phase:
            self._mark_now(self.phase.name)
            self._writer.add("phases", self.position, self.phase.name, self.phase.cue, self.phase.feedback)
            facts = {"name": self.phase.name, "cue": self.phase.cue, "duration": self.phase.seconds}
            self._view.publish("phase", seconds=self.position / self._info.sfreq, training=self.phase.feedback, **facts)
            self._view.publish("notice", text=f"{self.phase.cue} ({self.phase.seconds:g} s)")
            if self.phase.role:
                self.coder, self._heard = self._new_coder(is_scoring=False), []

    def _learn(self, phase: Phase, role: str) -> None:
        rows, lost = map(np.concatenate, zip(*self._heard, strict=True))
        try:
            self._calibrator.take(HeardBlock(role, self._phase_start, rows, lost))
        except NeurobisimError as error:
            self._view.publish("notice", text=f"Too little of the {role} was usable, so it starts again. {error}")
            self._phases.appendleft(phase)
            self._number -= 1
            return
        self._mark_now(phase.name + END_SUFFIX)
        self._conclude()
        self._store_calibration()
        self.coder, self._heard = self._new_coder(is_scoring=False), []

    def _store_calibration(self, **changes: Any) -> None:
        calibrator = self._calibrator
        self._stored = self._stored.with_blocks(calibrator.spans(BASELINE), calibrator.spans(TARGET))
        self._store(calibration=calibrator.calibration and calibrator.calibration.to_json(), **changes)

    def _conclude(self) -> None:
        calibrator, view = self._calibrator, self._view
        for remark in calibrator.remarks():
            view.publish("notice", text=remark)
        if not (found := calibrator.conclude()):
            return
        text, plain = found
        view.state.calibration, view.state.plain_calibration = text, plain
        view.state.offer = calibrator.choices() or None
        view.publish("notice", text=text, plain=plain)
        self._waiting = list(self._phases)
        if calibrator.has_failed:
            self._store(scored=True)
            self._phases = deque([_HOLD]) if self.waits_for_choice else self._phases
        elif view.state.offer:
            self._phases.appendleft(_PAUSE)

    def _so_far(self) -> Track:
        whole, cells = Scored.joined(self._scored), np.array(self._cells, np.int8)
        self._scored, measure = [whole], self.coder.measure(whole)
        rests = tuple(phase.name.casefold() for phase in self._setup.phases if phase.role == BASELINE)
        measure = measure and replace(measure, rest_names=rests)
        phases, names = self._setup.protocol_phases, {name.casefold() for _, name in self._passed}
        asides = {name for name in names if name.removesuffix(END_SUFFIX) not in phases} if phases else self._noted
        caveats = Caveats(self.coder.doubt(whole), asides=tuple(asides))
        return Track(cells, self.coder.step_s, tuple(self._passed), caveats=caveats, measure=measure)

    def _emit(self, scores: Floats) -> None:
        if not len(scores):
            return
        for cell, score in zip(cells_of(scores).tolist(), scores[:, 0].tolist(), strict=True):
            focus, seconds = score if math.isfinite(score) else None, self.n_cells * self.coder.step_s
            self._writer.add("cells", self.n_cells, focus, SYMBOLS[cell + 1])
            is_usable = cell < NOTHING
            if self._design.is_masked:  # the wearer's own cells would show whether the feedback is theirs
                shown = self._view.state.feedback
                cell, focus = SYMBOLS.index(shown.cell or ".") - 1, shown.focus
            event = {"window": self.n_cells, "seconds": seconds, "cell": SYMBOLS[cell + 1], "focus": focus}
            event |= {
                "trit": cell if cell < NOTHING else None,
                **({"usable": is_usable} if self._design.is_masked else {}),
                "session_seconds": seconds + self._first_scored / self._info.sfreq,
            }
            if self._follower:
                self._cells.append(cell)
                self._follower.see(self.n_cells, cell)
                self._follower.review(self._so_far, self._setup.reference.track if self._setup.reference else None)
                event["reference"] = self._view.state.reference = self._follower.status
            broken = list(self._rules.see(cell)) if self._rules else []
            if self._rules:
                self._view.state.rules = self._rules.status
            self._view.publish("cell", **event)
            for row in broken:
                self._view.publish("rule", **row)
                self._view.publish("notice", text=f"A rule is broken: {row['rule']}. {row['reason']}")
            self.n_cells += 1
