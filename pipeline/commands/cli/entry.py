"""The entry point, and exit codes."""

from __future__ import annotations

import gc
import importlib
import os
import signal
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

import click

from ....models.helpers.errors import describe
from ....models.helpers.version import VERSION
from .output import emit_json, showing_notes, warn
from .table import COMMANDS

ERROR, INTERRUPTED = 2, 130
_ALLOCATIONS_PER_COLLECTION = 200_000
"""At Python's default of 700, the collector takes a tenth of the time that SciPy needs to import."""


_HELP = """Decide whether two EEG sessions show the same focus behaviour, and prove it. Not a medical device.

Exit codes: 0 the relation holds, 1 it does not, 2 error, 3 unknown.
"""


class _Commands(click.Group):
    """It holds only stand-ins, by whose names a misspelt one is corrected."""

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        if name not in COMMANDS:
            return None
        command: click.Command = getattr(importlib.import_module(f".{COMMANDS[name].module}", __package__), name)
        return command

    def format_commands(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        """In the table's order, and not cut short."""
        with formatter.section("Commands"):
            formatter.write_dl([(name, entry.summary) for name, entry in COMMANDS.items()])


def build() -> click.Group:
    settings = {"help_option_names": ["-h", "--help"], "max_content_width": 120}
    group = _Commands(commands=list(map(click.Command, COMMANDS)), help=_HELP, context_settings=settings)
    return click.version_option(VERSION, message="neurobisim %(version)s")(group)


def run(arguments: Sequence[str]) -> int:
    """The exit code. Whatever goes wrong, it is not 0 or 1, and there is no traceback."""
    try:
        with showing_notes():
            return int(build()(list(arguments) or ["--help"], "neurobisim", standalone_mode=False) or 0)
    except (KeyboardInterrupt, click.Abort):
        return INTERRUPTED
    except (Exception, SystemExit) as error:
        message = _describe(error, arguments)
    with suppress(OSError):
        warn(message, "error")
        if "--json" in arguments:
            emit_json({"error": message})
    return ERROR


def _describe(error: BaseException, arguments: Sequence[str]) -> str:
    if hasattr(error, "format_message"):
        command = [name for name in arguments[:1] if name in COMMANDS]
        return f"{error.format_message()} See `{' '.join(['neurobisim', *command])} --help`."
    return "your code called sys.exit, so nothing was judged." if isinstance(error, SystemExit) else describe(error)


def main() -> NoReturn:
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # it was closed, and the next file to be opened must not take its number
            setattr(sys, name, open(os.devnull, "r+"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our matrices are small, and idle threads spin
    os.environ["MPLBACKEND"] = "agg"  # MNE's scalp map would load a toolkit for windows
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that no half-written file is left
    code = run(sys.argv[1:])
    gc.freeze()  # nothing needs collecting on the way out
    try:
        sys.stdout.flush()
    except OSError:
        os._exit(code if code > 1 else ERROR)
    # Native code that was given up on may crash an orderly shutdown.
    if any(thread.name.startswith(("budget", "connect", "reconnect")) for thread in threading.enumerate()):
        with suppress(OSError):
            sys.stderr.flush()
        os._exit(code)
    sys.exit(code)
