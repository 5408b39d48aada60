"""Printing: results on standard output; notes, warnings and progress on standard error."""

from __future__ import annotations

import json
import logging
import os
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import Any

import click

from ....models.helpers.progress import NOTE_LOGGER, PROGRESS_LOGGER
from ....models.helpers.words import printable

_CELL_COLOURS = {"+": 75, "0": 247, "-": 214, "!": 175, ".": 242}
_VERDICT_COLOURS = {True: 75, False: 214, None: 247}
_QUIET_S = 1.0
_PLAIN_EVERY_S = 5.0


def _styled(text: str, colour: int, bold: bool = False) -> str:
    return text if os.environ.get("NO_COLOR") else click.style(text, fg=colour, bold=bold)


def paint(trits: str) -> str:
    return "".join(_styled("".join(run), _CELL_COLOURS[symbol]) for symbol, run in groupby(trits))


def headline(word: str, holds: bool | None, text: str) -> str:
    return f"{_styled(word, _VERDICT_COLOURS[holds], bold=True)}: {printable(text)}"


def say(*lines: str, err: bool = False) -> None:
    click.echo("\n".join(lines), err=err)


def warn(text: str, kind: str = "warning") -> None:
    say(f"{kind}: {printable(text)}", err=True)


def tell(notes: Iterable[str], warnings: Iterable[str] = ()) -> None:
    for note in notes:
        warn(note, "note")
    for warning in warnings:
        warn(warning)


def emit_json(value: Any) -> None:
    print(json.dumps(value, allow_nan=False), flush=True)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warn(record.getMessage(), "note")


@contextmanager
def showing_notes() -> Iterator[None]:
    NOTE_LOGGER.addHandler(handler := _Notes())
    try:
        yield
    finally:
        NOTE_LOGGER.removeHandler(handler)


class _Latest(logging.Handler):
    record: logging.LogRecord | None = None

    def emit(self, record: logging.LogRecord) -> None:
        self.record = record


@contextmanager
def showing_progress() -> Iterator[None]:
    """Work that outlasts a second gets a spinner on a terminal, and elsewhere a line every five seconds."""
    logger, latest, done = PROGRESS_LOGGER, _Latest(), threading.Event()
    started = time.monotonic()

    def status() -> str:
        doing = printable(latest.record.getMessage()) if latest.record else "Working"
        return f"{doing} ({time.monotonic() - started:.0f} s)"

    def show() -> None:
        if not sys.stderr.isatty():
            while not done.wait(_PLAIN_EVERY_S):
                say(status(), err=True)
        elif not done.wait(_QUIET_S):
            from rich.console import Console
            from rich.live import Live
            from rich.spinner import Spinner
            from rich.text import Text

            spinner = Spinner("dots")
            with Live(spinner, console=Console(stderr=True), transient=True, redirect_stdout=False):
                while not done.wait(0.1):
                    spinner.update(text=Text(status()))

    logger.addHandler(latest)
    logger.setLevel(logging.INFO)
    thread = threading.Thread(target=show, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
        logger.removeHandler(latest)
        logger.setLevel(logging.NOTSET)


def answer_with(facts: dict[str, Any], as_json: bool, *lines: str) -> None:
    if as_json:
        emit_json(facts)
    else:
        say(*lines)
