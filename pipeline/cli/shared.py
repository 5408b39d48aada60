"""Options that several commands share. Each becomes the API's keyword of the same name."""

from __future__ import annotations

import functools
import inspect
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from ...models.sessions import MODELS
from ..focus import METRICS

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the output if it exists.")]
_BROKEN_PIPE = 141

_Table = dict[str, tuple[Any, str]]
_SPAN = "START:END in seconds or markers, or one marker for its phase"

PANELS: dict[str, _Table] = {
    "Settings": {
        "preset": (str, "state, for two real sittings; or exact, the defaults."),
        "config": (Path, "A TOML file of these options."),
    },
    "Focus": {
        "metric": (list[str], f"{', '.join(METRICS)}. Give two to merge them."),
        "baseline": (str, "A resting recording, a saved calibration, or a span of the session itself."),
        "scale": (str, "auto, fixed, or personal (a z-score against the baseline)."),
        "channels": (str, "Names or numbers, such as Fp1,Fp2; or all."),
        "window": (float, "Seconds per window (1)."),
        "hop": (float, "Seconds from one window to the next (the window)."),
        "band": (str, "The covariance band in Hz (4-30)."),
        "max_ptp": (float, "Reject a channel above this many uV peak to peak (200)."),
        "smooth": (float, "A running median over this many seconds."),
        "block": (float, "One cell per this many seconds."),
        "crop": (str, f"Use only {_SPAN}."),
    },
    "Model": {
        "model": (str, f"{', '.join(MODELS)}."),
        "dwell": (float, "changes: seconds that a level needs in order to count (0)."),
        "context": (int, "dynamics: levels of history per state (1)."),
        "min_count": (int, "Times that a move (2) or an answer (1) must be seen."),
        "response_time": (float, "response: seconds looked at before and after a cue (5)."),
        "min_usable": (float, "The verdict is unknown below this share of windows with a value (0.5)."),
    },
    "Each side": {
        "baseline_a": (str, "A's own baseline."),
        "baseline_b": (str, "B's own baseline."),
        "crop_a": (str, "A's own span."),
        "crop_b": (str, "B's own span."),
        "colours_a": (str, "A .trits file with a trit for each state of A."),
        "colours_b": (str, "The same for B."),
    },
    "Systems": {
        "hide": (list[str], "Labels to turn into tau."),
        "rename": (list[str], "OLD=NEW, applied to the labels of every input."),
        "timeout": (float, "Give unknown after this many seconds."),
        "max_states": (int, "Give unknown when a construction passes this size (2,000,000)."),
        "engine": (str, "auto, numpy or compiled."),
    },
    "Reading": {
        "sfreq": (float, "The rate in Hz, for a file that does not state it."),
        "unit": (str, "uV, mV or V, for a file that does not state it."),
        "board": (str, "The board that wrote a BrainFlow file."),
        "stream": (str, "The XDF stream, by name or number."),
        "allow_truncated": (bool, "Read what remains of a cut EDF, BDF, FIF or XDF file."),
    },
    "Connection": {
        "serial_port": (str, "The dongle's port, such as /dev/ttyUSB0 or COM3."),
        "mac_address": (str, "Picks one of several Bluetooth devices."),
        "serial_number": (str, "Picks one of several Bluetooth devices."),
        "ip_address": (str, "A WiFi board's address."),
        "ip_port": (int, "The local port that a WiFi board streams to (6789)."),
        "file": (Path, "replay and playback: the recording to play."),
        "master_board": (str, "replay and playback: the board that wrote a BrainFlow file."),
        "speed": (float, "simulator and replay: times real time; 0 is flat out (1)."),
        "course": (str, "simulator: phases, such as low:30,high:30."),
        "seed": (int, "simulator: the noise seed (0)."),
    },
}
SESSION = ("Settings", "Focus", "Model", "Reading")


def command(*panels: str, without: tuple[str, ...] = ()) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Give a command the options of some panels. Those that the user gave arrive in its ``**options``."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        signature = inspect.signature(function, eval_str=True)
        own = [p for p in signature.parameters.values() if p.kind != p.VAR_KEYWORD]
        added = [
            inspect.Parameter(
                name,
                inspect.Parameter.KEYWORD_ONLY,
                default=None,
                annotation=Annotated[
                    kind | None,
                    typer.Option(f"--{name.replace('_', '-')}", help=text, rich_help_panel=panel, show_default=False),
                ],
            )
            for panel in panels
            for name, (kind, text) in PANELS[panel].items()
            if name not in without
        ]
        shared = {parameter.name for parameter in added}

        @functools.wraps(function)
        def run(**values: Any) -> Any:
            try:
                return function(
                    **{k: v for k, v in values.items() if k not in shared or not (v is None or v is False or v == [])}
                )
            except BrokenPipeError:  # the parser would turn this into exit 1, which is a verdict
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
                return _BROKEN_PIPE

        run.__dict__["__signature__"] = signature.replace(parameters=[*own, *added])
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *added)}
        del run.__dict__["__wrapped__"]
        return run

    return decorate
