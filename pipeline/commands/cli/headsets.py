"""`devices`, `record` and `live`."""

import signal
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from ....devices.boards.connect import list_devices
from ....models.cells import word_of
from ....models.helpers.errors import NeurobisimError
from ....models.helpers.words import clock
from ....models.rules.ruling import all_hold
from ...answers.comparison import EXIT_CODES
from ...inputs.options.keywords import LiveOptions, RecordOptions
from ...inputs.options.option import Stage
from ...live.session import LiveSession
from . import terminal
from .deciding import result_lines
from .output import emit_json, say, tell
from .shared import command, flag, output_flag

_OWN = (
    flag("--board", "A name from `neurobisim devices`, or a BrainFlow name or id.", default=""),
    output_flag("The session file, if not session-DATE-TIME.nbs."),
    flag("--jsonl", "Print each cell as a line of JSON.", is_flag=True),
)


@command()
def devices(as_json: bool) -> None:
    found = list_devices()
    if as_json:
        emit_json(found)
        return
    say(f"{'--board':<18} {'signal':<16} needs")
    for board in found["boards"]:
        shape = f"{board['channels']} x {board['sfreq']:g} Hz" if board["sfreq"] else ""
        say(f"{board['name']:<18} {shape:<16} {board['needs']}")
    say("", f"Other BrainFlow boards: {', '.join(found['other_boards']) or 'none'}", "", "Serial ports:")
    ports = [
        f"  {p['port']}  {p['description']}" + ("  (an OpenBCI dongle)" if p["openbci_dongle"] else "")
        for p in found["serial_ports"]
    ]
    say(*ports or ["  none"])
    tell([], found["warnings"])


@contextmanager
def _stopping_on_signals(session: LiveSession) -> Iterator[None]:
    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:  # under nohup
        numbers.remove(signal.SIGHUP)
    before = {number: signal.signal(number, lambda *_: session.stop()) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _run(
    port: int | None,
    board: str,
    output: Path | None,
    jsonl: bool,
    as_json: bool,
    allow_origin: Sequence[str] = (),
    **options: Any,
) -> int:
    """``port`` of None means no page."""
    if jsonl and as_json:
        raise NeurobisimError("--json and --jsonl both want standard output. Choose one.")
    session = LiveSession(board, output or Path(time.strftime("session-%Y%m%d-%H%M%S.nbs")), **options)
    tell(session.notes)
    with ExitStack() as stack:
        if port is not None:
            from ...app.loopback import open_browser
            from ...app.session_page import serving

            address = stack.enter_context(serving(session, port, allow_origin))
            say(f"Feedback page: {address}", err=True)
            if sys.stderr.isatty():
                open_browser(address)
        is_guided = (
            port is not None
            and terminal.owns_keyboard()
            and not (jsonl or as_json or "seconds" in options or options.get("speed") == 0)
        )
        with ExitStack() as during:
            during.enter_context(_stopping_on_signals(session))
            if jsonl:
                during.enter_context(terminal.json_lines(session))
            during.enter_context(terminal.keyboard(session))
            during.enter_context(terminal.display(session))
            if not is_guided or session.fit():
                session.run()
        code = _conclude(session, jsonl, as_json)
        if is_guided and session.state()["summary"]["path"]:
            say("The summary is on the page. Press Enter to close it.", err=True)
            with suppress(KeyboardInterrupt, OSError):
                sys.stdin.readline()
    return code


def _conclude(session: LiveSession, jsonl: bool, as_json: bool) -> int:
    state, result = session.state(), session.result
    results = [one for one in dict.fromkeys((result, session.adherence)) if one is not None]
    if as_json:
        facts = {
            key: state[key]
            for key in ("board", "seconds", "gaps", "lost_seconds", "electrodes", "calibration", "settings")
        }
        verdict = result.to_json() if result is not None else {}
        emit_json({"output": str(session.path), **facts, **verdict, "rules": state["rules"]})
    elif not state["summary"]["path"]:
        say(state["summary"]["error"])
    else:
        lost = f", {state['lost_seconds']:.2f} s lost in {state['gaps']} gaps" if state["gaps"] else ""
        say(f"Saved {session.path}: {clock(round(state['seconds']))}{lost}.", err=jsonl)
        if session.entry:
            say(f"Its copy is {session.entry.name} in {session.entry.path.parent}.", err=jsonl)
        if shares := state["summary"]["shares"]:
            say(
                "You were " + ", ".join(f"{share:.0%} {word_of(level)}" for level, share in shares.items()) + ".",
                err=jsonl,
            )
            if state["adapts"] and (rewarded := state["summary"]["rewarded"]) is not None:
                say(f"You were rewarded for {rewarded:.0%} of the time, by a threshold that followed you.", err=jsonl)
        elif result is None and (unjudged := state["summary"]["unjudged"]):
            say(f"There is no score. {unjudged}", err=jsonl)
        for one in results:
            say(*result_lines(one), err=jsonl)
    return EXIT_CODES[all_hold([one.holds for one in results])] if results else 0


@command(*_OWN, takes=RecordOptions, without=[Stage.MODEL])
def record(**options: Any) -> int:
    return _run(None, **{"baseline_seconds": 0, **options})


@command(
    *_OWN,
    flag("--reference", "Compare with this session as windows arrive. With --person, also last or best."),
    flag("--web", "Also show feedback on a local page.", is_flag=True),
    flag("--port", "The page's port; 0 takes a free one.", default=0),
    flag(
        "--allow-origin",
        "Let a page from this origin follow the session, as a game does. Implies --web.",
        multiple=True,
    ),
    takes=LiveOptions,
)
def live(web: bool, port: int, **options: Any) -> int:
    return _run(port if web or options["allow_origin"] else None, **options)
