"""Notes of the options that a call gave and that have no effect on it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from ...devices.boards.stream import StreamInfo
from ...devices.readers.file_types import WORKBOOK, by_name
from ...devices.readers.options import READING
from ...devices.recording import Recording
from ...models.lts import LTS
from ...models.sessions import MODELS
from ..focus.decoders.registry import decoder_class
from ..focus.settings import Settings
from .loading import Input
from .options.chosen import Options
from .options.option import Stage
from .options.settings import SETTINGS, cell_settings

_OF_EEG = ("baseline", "target", *cell_settings())
_OF_SCORES = ("smooth", "block")
_OF_BARE_CELLS = ("window", "hop", "block")
"""They say how long a cell is, where its file does not."""
_OF_BOARDS = {"course": ("simulator",), "seed": ("simulator",), "unit": ("replay", "lsl"), "stream": ("replay", "lsl")}
_OF_FORMATS = {"board": ("brainflow",), "stream": ("xdf", "matlab", "fieldtrip")}
_IN_MICROVOLTS = ("focus-scores", "mind-monitor-bands", "session", "simulator", "mne", "epochs")
"""The formats whose readers never look at a unit."""


def no_effect(options: Options, names: Iterable[str], why: str, on: str = "") -> list[str]:
    if not (flags := [options.flag(name) for name in names if name in options.typed]):
        return []
    return [f"{', '.join(flags)} {'has' if len(flags) == 1 else 'have'} no effect{on and f' on {on}'}: {why}."]


def _holding(**conditions: bool) -> list[str]:
    return [name for name, holds in conditions.items() if holds]


def unused_by(function: str, options: Options, used: Collection[str]) -> list[str]:
    """For a function that takes all the options of a session, and uses only some."""
    names = [name for name in (*SETTINGS, "baseline", "target", "crop") if name not in used]
    return no_effect(options, names, f"`{function}` does not need that here")


def unused_in_reading(recording: Recording, options: Options) -> list[str]:
    names = [name for name, formats in _OF_FORMATS.items() if recording.format not in formats]
    names = [name for name in names if name != "stream" or by_name(Path(recording.name)) is not WORKBOOK]
    names += _holding(
        unit=recording.format in _IN_MICROVOLTS, sfreq=recording.has_signal and options.reading.sfreq != recording.sfreq
    )
    return no_effect(options, names, "the file says that itself", recording.name)


def about_the_unit(recording: Recording) -> list[str]:
    """For a function that does not pass on all of a reader's notes."""
    return [note for note in recording.notes if "--unit" in note]


def unused_in_connecting(info: StreamInfo, options: Options) -> list[str]:
    kind = info.board.split()[0]
    names = [name for name, boards in _OF_BOARDS.items() if kind not in boards]
    names += _holding(sfreq=options.reading.sfreq != info.sfreq, network=kind != "lsl" and not options["outlets"])
    return no_effect(options, names, "it does not take that", f"the board {kind}")


def unused_settings(options: Options, settings: Settings) -> list[str]:
    """Those that the chosen metrics and model pass over."""
    metrics = [decoder_class(name) for name in settings.metric]
    names = _holding(band=not any(one.uses_band for one in metrics), scale=not any(one.uses_scale for one in metrics))
    notes = no_effect(options, names, f"the metric {' and '.join(settings.metric)} does not use that")
    if settings.scale == "fixed" and not any(metric.needs_baseline for metric in metrics):
        notes += no_effect(options, ("baseline", "baseline_a", "baseline_b"), "--scale fixed ignores it", "the scale")
    of_models = dict.fromkeys(name for model in MODELS.values() for name in model.setting_names())
    others = [name for name in of_models if name not in MODELS[settings.model].setting_names()]
    others += _holding(margin=bool(options.margin) and not MODELS[settings.model].takes_margin)
    return notes + no_effect(options, others, f"the model {settings.model} does not use that")


def unused_on(inputs: Sequence[Input], options: Options, settings: Settings) -> list[str]:
    recordings = [found.content for found in inputs if isinstance(found.content, Recording)]
    notes = [note for recording in recordings for note in unused_in_reading(recording, options)]
    if not recordings:
        notes += no_effect(options, READING, "no input is a recording")
    for side, found in zip("ab", inputs, strict=False):
        names = [f"{name}_{side}" for name in _holding(baseline=not found.eeg, crop=isinstance(found.content, LTS))]
        notes += no_effect(options, names, f"{found.name} is not EEG")
    if all(isinstance(found.content, LTS) for found in inputs):
        of_models = [name for name, option in SETTINGS.items() if option.stage == Stage.MODEL]
        return notes + no_effect(
            options,
            (*_OF_EEG, *of_models, "crop", "preset", *["margin"] * bool(options.margin)),
            "no input is a session",
        )
    if not any(found.eeg for found in inputs):
        is_bare = not all(found.is_timed for found in inputs)
        used = (_OF_SCORES if recordings else ()) + (_OF_BARE_CELLS if is_bare else ())
        notes += no_effect(options, [name for name in _OF_EEG if name not in used], "no input is EEG")
    return notes + unused_settings(options, settings)
