"""A person's kept calibration for one headset, with the signal that it was learned from."""

from __future__ import annotations

import glob
import re
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from ...devices.channels import MUSE_ELECTRODES, channel_key
from ...devices.readers import read_recording
from ...devices.recording import Recording, local_time
from ...devices.store.reader import read_outline
from ...devices.store.schema import SUFFIX
from ...devices.store.writer import save_session
from ...models.helpers.errors import NeurobisimError
from ...models.helpers.files import remove
from ...models.helpers.words import plural
from ..cells.calibrating.many_days import Gathering, calibration_from, have_days_for_a_line
from ..cells.calibrating.state_signal import StateSignal
from ..cells.calibrating.state_source import rest_in, target_in
from ..focus.calibration import Calibration
from ..focus.settings import Settings
from ..inputs.channels import Header, matched_by_position
from ..inputs.defaults import WITH_REST, WITH_TARGET
from ..inputs.options.settings import DEFAULTS

MOST_SITTINGS = 8
"""The first and the latest give the line within a sitting. All give the one across days."""
EARLIER = "earlier"
STAND_INS = ("simulator", "synthetic")
_OF_A_MUSE = frozenset(map(channel_key, MUSE_ELECTRODES))


def device_of(board: str) -> str:
    """A word for a file's name."""
    return re.split(r"[^\w-]", board.lower())[0] or "board"


def headset_words(device: str, channels: Sequence[str]) -> str:
    """Where the device is not known, its electrodes may tell it."""
    if device and device not in ("lsl", "replay"):
        return device
    return "a Muse" if set(map(channel_key, channels)) == _OF_A_MUSE else plural(len(channels), "electrode")


def is_from(file: Path, session: Recording | None, started: str | None, seconds: float) -> bool:
    """Whether a sitting's blocks are of this session. They keep their places on its clock."""
    with suppress(NeurobisimError):
        sitting = read_recording(file)
        if session:
            first = int(sitting.gaps[0, 1]) if len(sitting.gaps) and not sitting.gaps[0, 0] else 0
            own, theirs = (one.timeline(first, first + round(sitting.sfreq))[0] for one in (sitting, session))
            return np.array_equal(own, theirs, equal_nan=True)
        begun = local_time(started)
        return bool(begun and sitting.began and 0 <= (sitting.began - begun).total_seconds() <= seconds + 60)
    return False


@dataclass(frozen=True)
class KeptCalibration:
    """``file`` is a calibration. A folder beside it has a saved session for each sitting's blocks."""

    file: Path

    @property
    def folder(self) -> Path:
        return self.file.with_suffix(".signal")

    def _sittings(self) -> list[Path]:
        return sorted(self.folder.glob(f"*{SUFFIX}"))

    @property
    def device(self) -> str:
        """Nothing if it was kept without its signal."""
        return "".join(file.stem.partition("-")[2] for file in self._sittings()[:1])

    def described(self) -> dict[str, Any]:
        """Its ``headset``, ``quality`` (good, weak or damaged), when it was ``made`` and last ``checked``."""
        files, dates = self._sittings(), [datetime.fromtimestamp(self.file.stat().st_mtime, UTC).isoformat()]
        try:
            kept = Calibration.load(self.file)
            dates = [read_outline(file).started for file in (*files[:1], *files[-1:])] or dates
        except NeurobisimError as error:
            return {"headset": self.device, "device": self.device, "quality": "damaged", "text": str(error)}
        found = kept.separation
        return {
            "headset": headset_words(self.device, kept.channels),
            "device": self.device,
            "quality": "good" if found and found.is_clear else "weak",
            "text": found.plain_finding if found else "It holds only rest.",
            "made": dates[0],
            "checked": dates[-1] if len(files) > 1 else None,
        }

    def serves(self, board: Header, device: str) -> bool:
        """Whether it has a calibration on channels that this board has. A person's and the simulator's stay apart."""
        if not self.file.exists() or (self.device and (self.device in STAND_INS) != (device in STAND_INS)):
            return False
        kept = Header.of(Calibration.load(self.file))
        return kept.keys <= board.keys or matched_by_position([kept, board])

    def is_from(self, device: str) -> bool:
        """A calibration that was kept without its signal is taken to be of a real headset."""
        return all(file.stem.endswith(f"-{device}") for file in self._sittings()) and bool(
            self._sittings() or device not in STAND_INS
        )

    def add(self, sitting: Recording, device: str) -> None:
        self.folder.mkdir(exist_ok=True)
        number = 1 + max((int(file.name[:5]) for file in self._sittings() if file.name[:5].isdecimal()), default=0)
        save_session(sitting, device, self.folder / f"{number:05}-{device}{SUFFIX}")

    def relearned(self, settings: Settings, files: Sequence[Path] = ()) -> Calibration:
        """From all that is known of the person: each sitting against its own rest and, after some days, without."""
        files = files or self._sittings()
        sittings = [read_recording(file) for file in dict.fromkeys([*files[:1], *files[1 - MOST_SITTINGS :]])]
        rest, target = (StateSignal.pooled(map(part, sittings)) for part in (rest_in, target_in))
        learned = rest.calibration(settings.but(metric=(WITH_TARGET,)), target, WITH_REST)
        gathering = Gathering(settings)
        for sitting in map(read_recording, files):
            gathering.add(rest_in(sitting), is_target=False)
            gathering.add(target_in(sitting), is_target=True)
        if not have_days_for_a_line(gathering.rests, gathering.targets):
            return learned
        return learned.beside(calibration_from(gathering.rests, gathering.targets, settings))

    def unlearn(self, is_erased: Callable[[Path], bool]) -> None:
        """Erase some sittings, and all that was learned from them. It is learned again if the others suffice."""
        earlier = self.file.parent / EARLIER
        if aside := list(filter(is_erased, earlier.glob(f"*/{glob.escape(self.folder.name)}/*{SUFFIX}"))):
            for file in (*earlier.glob(f"*/{glob.escape(self.file.name)}"), *aside):
                remove(file)
        for file in self.folder.glob(".*"):  # what a killed session left
            remove(file)
        if not (erased := list(filter(is_erased, self._sittings()))):
            return
        others, learned = [file for file in self._sittings() if file not in erased], None
        with suppress(NeurobisimError):
            if others and self.file.exists():
                old = Calibration.load(self.file)
                settings = DEFAULTS.but(
                    channels=old.channels, window=old.window, band=old.band, rereference=old.rereference
                )
                learned = self.relearned(settings, others)
        remove(self.file)
        if learned and learned.separation and learned.separation.confirmed:
            learned.save(self.file)
        for file in erased if others else [self.folder]:
            remove(file)

    def set_aside(self, *paths: Path) -> None:
        """Move what a new calibration replaces to a folder `earlier`."""
        for path in filter(Path.exists, paths):
            earlier = path.parent / EARLIER / datetime.now(UTC).strftime("%Y%m%d-%H%M%S-%f")
            earlier.mkdir(parents=True, exist_ok=True)
            path.rename(earlier / path.name)

    @property
    def stamp(self) -> int | None:
        """It changes whenever the calibration does."""
        return self.file.stat().st_mtime_ns if self.file.exists() else None

    def locked(self) -> AbstractContextManager[object]:
        """Against another session of the same person."""
        from filelock import FileLock

        return FileLock(self.file.with_name(".lock"), timeout=30, mode=0o600)

    def with_earlier_tries(self, sitting: Recording, device: str, settings: Settings) -> Calibration | None:
        """While there is no calibration: keep this try too, and return what they confirm together, if anything."""
        if not self.is_from(device):
            self.set_aside(self.folder)
        self.add(sitting, device)
        with suppress(NeurobisimError):
            learned = self.relearned(settings) if len(self._sittings()) > 1 else None
            return learned if learned and learned.separation and learned.separation.confirmed else None
        return None

    def begin(self, calibration: Calibration, sitting: Recording, device: str) -> None:
        """With a new calibration and its signal."""
        self.set_aside(self.file, self.folder)
        self.add(sitting, device)
        calibration.save(self.file)

    def update(self, calibration: Calibration) -> None:
        """With one that was learned again. One for an earlier decoder may have no signal here, and is set aside."""
        if WITH_TARGET not in Calibration.load(self.file).aimed_metrics:
            self.set_aside(self.file)
        calibration.save(self.file)
