"""A live session in the terminal: a display or plain lines, markers from keys, and JSON lines."""

from __future__ import annotations

import json
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.panel import Panel
from rich.text import Text

from ....models.helpers.errors import NeurobisimError
from ....models.helpers.words import clock
from ...live.events.view import Subscription, complaints
from ...live.session import LiveSession

CELL_STYLES = {"+": "bold #56B4E9", "0": "#999999", "-": "#E69F00", ".": "dim", "!": "#CC79A7"}
_BARS = " ▁▂▃▄▅▆▇█"
_DRAIN_WAIT_S = 10.0


def render(state: dict[str, Any], width: int) -> RenderableType:
    feedback, phase, inner = state["feedback"], state["phase"], max(20, width - 12)
    grey = round(255 * feedback["brightness"])
    score = "" if feedback["focus"] is None else f"  {feedback['focus']:.2f}"
    face = f"{feedback['cell'] or ''}  {feedback['word']}{score}".strip()
    style = f"bold {'black' if grey > 100 else 'white'} on rgb({grey},{grey},{grey})"
    lines = [Text(text.center(width - 4), style, no_wrap=True) for text in ("", face, "")]
    if alert := state["alert"] or state["outage"]:
        lines.append(Text(alert, "bold reverse"))
    if state["waiting"]:
        lines.append(Text("Fit the headset, then press Enter or Start on the page. Nothing is saved yet.", "bold"))
    if offer := state["offer"]:
        lines.append(Text("   ".join(f"{name[0]}: {label}" for name, label in offer.items()), "bold reverse"))
    if phase:
        lines.append(
            Text(f"{phase['number']} of {phase['count']}: {phase['cue']}  ({phase['remaining']:.0f} s left)", "bold")
        )
    cells = state["cells"][-inner:] if feedback["on"] else []
    curve = "".join(" " if c["focus"] is None else _BARS[min(8, 1 + int(8 * c["focus"]))] for c in cells)
    lines.append(Text(f"focus   {curve}"))
    lines.append(Text.assemble("trits   ", *((c["cell"], CELL_STYLES[c["cell"]]) for c in cells)))
    good = [electrode["name"] for electrode in state["electrodes"] if electrode["good"]]
    lines.append(Text(f"good    {' '.join(good) or 'none yet'}"))
    lines += [Text(f"check   {complaint}", "#E69F00") for complaint in complaints(state["electrodes"])]
    if state["reference"]:
        lines.append(Text(f"versus  {state['reference']['text']}"))
    broken = [row for row in state["rules"] if row["seconds"] is not None]
    lines += [Text(f"broken  {row['rule']}, at {clock(round(row['seconds']))}", "#E69F00") for row in broken[:3]]
    if state["markers"]:
        lines.append(
            Text("marks   " + ", ".join(f"{m['name']} {clock(int(m['seconds']))}" for m in state["markers"][-4:]))
        )
    lost = f", {state['lost_seconds']:.1f} s lost" if state["gaps"] else ""
    title = Text(f"{state['board']}, {clock(int(state['seconds']))}{lost}, saving to {state['file']}")
    return Panel(Group(*lines), title=title, subtitle="q ends; p pauses and goes on; any other key sets a marker")


@contextmanager
def _draining(events: Subscription, show: Callable[[dict[str, Any]], None]) -> Iterator[None]:
    """Show events from a thread, so that a blocked or closed pipe never holds up the session."""

    def drain() -> None:
        with suppress(OSError):
            for event in events:
                show(event)

    thread = threading.Thread(target=drain, name="viewer", daemon=True)
    thread.start()
    try:
        yield
    finally:
        events.put(None)
        thread.join(_DRAIN_WAIT_S)


def _write_line(descriptor: int, text: str) -> None:
    """Unbuffered, so that a stuck reader leaves no lock held at exit."""
    data = (text + "\n").encode(errors="replace")
    while data:
        data = data[os.write(descriptor, data) :]


def json_lines(session: LiveSession) -> Any:
    return _draining(session.subscribe("cell"), lambda event: _write_line(sys.stdout.fileno(), json.dumps(event)))


@contextmanager
def display(session: LiveSession) -> Iterator[None]:
    """On standard error: a panel on a terminal, and otherwise a line per notice and per ten cells."""
    console = Console(stderr=True)
    if sys.stderr.isatty():

        def notify(event: dict[str, Any]) -> None:
            console.print(Text(event["text"]))
            if event.get("alarm"):
                console.bell()

        panel = Live(
            console=console,
            refresh_per_second=8,
            redirect_stdout=False,
            get_renderable=lambda: render(session.state(), console.width),
        )
        with panel, _draining(session.subscribe("notice"), notify):
            yield
        return
    strip: list[str] = []

    def log(event: dict[str, Any]) -> None:
        if event["type"] == "notice":
            _write_line(sys.stderr.fileno(), event["text"])
            return
        strip.append(event["cell"])
        if len(strip) == 10:
            versus = event.get("reference", {}).get("text", "")
            _write_line(sys.stderr.fileno(), f"{clock(event['session_seconds'])}  {''.join(strip)}  {versus}".rstrip())
            strip.clear()

    with _draining(session.subscribe("notice", *(() if session.state()["blinded"] else ("cell",))), log):
        yield


def _windows_key(console: Any) -> str:
    """An arrow or a function key arrives as a prefix and then a letter, and is no marker."""
    if not console.kbhit():
        time.sleep(0.05)
        return ""
    key = str(console.getwch())
    if key not in ("\0", "\xe0"):
        return key
    console.getwch()
    return ""


@contextmanager
def _key_reader() -> Iterator[Callable[[], str]]:
    """A function that waits briefly for a key, and gives nothing if none came."""
    if sys.platform == "win32":
        import msvcrt

        yield lambda: _windows_key(msvcrt)
    else:
        import select
        import termios
        import tty

        descriptor = sys.stdin.fileno()
        saved = termios.tcgetattr(descriptor)
        tty.setcbreak(descriptor)
        try:
            yield (
                lambda: (
                    os.read(descriptor, 32).decode(errors="ignore")
                    if select.select([descriptor], [], [], 0.05)[0]
                    else ""
                )
            )
        finally:
            with suppress(termios.error):
                termios.tcsetattr(descriptor, termios.TCSADRAIN, saved)


def owns_keyboard() -> bool:
    """A background job that touched the terminal would be suspended, and its recording with it."""
    if not (sys.stdin and sys.stdin.isatty()):
        return False
    with suppress(AttributeError, OSError):
        return os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
    return True


@contextmanager
def keyboard(session: LiveSession) -> Iterator[None]:
    """``q`` ends and ``p`` pauses. Space sets the marker ``mark``, and a key that is not on offer one of its name."""
    if not owns_keyboard():
        yield
        return
    done = threading.Event()

    def listen(read: Callable[[], str]) -> None:
        with suppress(OSError):
            while not done.is_set():
                keys = read()
                if keys and keys != "q" and session.state()["waiting"]:
                    session.start()
                    continue
                for key in "" if keys.startswith("\x1b") else filter(str.isprintable, keys):
                    if key == "q":
                        session.stop()
                    elif key == "p":
                        (session.resume if session.is_paused else session.pause)()
                    elif chosen := [name for name in session.state()["offer"] or () if name[0] == key]:
                        with suppress(NeurobisimError):  # it has just lapsed
                            session.choose(chosen[0])
                    else:
                        session.mark(key.strip() or "mark")

    with _key_reader() as read:
        thread = threading.Thread(target=listen, args=(read,), name="keyboard", daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join(1)  # on Windows, a letter that looks like a prefix leaves it waiting for the next key
