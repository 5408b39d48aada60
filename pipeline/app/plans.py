"""From what is chosen on the page to a live session."""

from __future__ import annotations

from typing import Annotated, Any

import msgspec

from ...devices.boards import radio
from ...devices.boards.bluetooth_stream import BluetoothStream, choose_headset
from ...devices.boards.board_data import info_of
from ...devices.boards.brainflow_stream import serial_ports
from ...devices.boards.catalogue import BOARDS, find_board, layout_of
from ...devices.boards.connect import Connection, list_devices
from ...devices.boards.stream import BoardStream
from ...devices.channels import channel_key
from ...devices.readers import ReadOptions
from ...models.helpers.documents import read_toml
from ...models.helpers.errors import NeurobisimError
from ...models.helpers.files import scratch_in
from ..inputs.channels import Header
from ..inputs.protocol import TARGET, baseline_phase, has_role, read_protocol
from ..live.session import LiveSession
from ..live.training.schedule import GUIDED_S, alternation
from ..person.history.history import History
from .acting import Acting, Manner
from .making import MOST_MINUTES
from .trainings import SHIPPED, described, file_of, on_offer

SIMULATOR = "simulator"
_NOT_HEADSETS = ("synthetic", "replay", "playback")
_Text = Annotated[str, msgspec.Meta(max_length=200)]


class Plan(msgspec.Struct, forbid_unknown_fields=True):
    """``minutes`` are those of a shipped training. ``reference`` is the number of a session to match."""

    board: _Text
    protocol: _Text = "focus"
    minutes: Annotated[float, msgspec.Meta(ge=1, le=MOST_MINUTES)] = 10
    reference: int | None = None
    recalibrate: bool = False
    serial_port: _Text = ""
    serial_number: _Text = ""
    ip_address: _Text = ""
    stream: _Text = ""
    manner: Manner = "steady"
    speed: Annotated[float, msgspec.Meta(ge=0, le=1000)] = 1


def _electrodes(name: str) -> dict[str, Any]:
    """A stream's are not known until it is found. ``is_fixed`` is false where they go wherever they are put."""
    if name == SIMULATOR:
        return {"channels": Acting().info.channels, "is_fixed": True}
    info = next((info_of(board, layout_of(board)) for board in BOARDS if board.name == name), None)
    return {"channels": info.channels if info else (), "is_fixed": bool(info and info.named)}


def choices() -> dict[str, Any]:
    """For the form. Nothing is scanned for: the ports are those that the system lists."""
    found = list_devices()
    boards = [(board["name"], board["needs"]) for board in found["boards"] if board["name"] not in _NOT_HEADSETS]
    return {
        "boards": [{"name": name, "needs": needs} | _electrodes(name) for name, needs in boards],
        "other_boards": found["other_boards"],
        "serial_ports": found["serial_ports"],
        "warnings": found["warnings"],
        "protocols": on_offer(),
        "most_minutes": MOST_MINUTES,
    }


def nearby() -> dict[str, Any]:
    """The headsets in range and the serial ports. Listening for the first takes a few seconds."""
    try:
        headsets, fault = [vars(one) for one in radio.in_range()], None
    except NeurobisimError as error:
        headsets, fault = [], str(error)
    return {"headsets": headsets, "fault": fault, "serial_ports": serial_ports()}


def _fitted(plan: Plan, board: Header, recalibrates: bool) -> dict[str, Any]:
    """The plan's protocol, with its length and any turns that calibrate."""
    protocol, training = read_toml(file := file_of(plan.protocol)), described(file)
    if plan.protocol in SHIPPED:
        protocol["phase"][-1]["seconds"] = round(60 * plan.minutes)
    if missing := [name for name in training["channels"] if channel_key(name) not in board.keys]:
        if plan.protocol in SHIPPED and not board.named:
            del protocol["settings"]["channels"]  # its electrodes go where the wearer puts them
        elif plan.board == SIMULATOR:  # any of its electrodes can stand in
            protocol["settings"]["channels"] = list(board.channels[: len(training["channels"])])
        elif not all(name.isdecimal() or name == "all" for name in missing):
            raise NeurobisimError(
                f"This training needs electrodes at {' and '.join(missing)}, which this headset does not have. "
                "Choose another."
            )
    rest, *later = protocol["phase"]
    has_target = has_role(read_protocol(file), TARGET)
    if recalibrates and rest.get("baseline") and not (has_target or "metric" in protocol.get("settings", {})):
        turns = alternation(baseline_phase(GUIDED_S, is_guided=True))
        opening = [{"name": one.name, "seconds": one.seconds, "cue": one.cue, str(one.role): True} for one in turns]
        protocol["phase"] = [*opening, *later]
    return protocol


def _stream(plan: Plan, history: History) -> BoardStream:
    offered = choices()
    if plan.board not in (*(board["name"] for board in offered["boards"]), *offered["other_boards"]):
        raise NeurobisimError("choose one of the headsets on the list.")
    reach = {name: getattr(plan, name).strip() for name in ("serial_port", "serial_number", "ip_address")}
    stream = Connection(plan.board, **reach).stream(ReadOptions(stream=plan.stream.strip() or None))
    if not isinstance(stream, BluetoothStream):
        return stream
    found = choose_headset(find_board(plan.board), reach["serial_number"], usual=history.usual_headset(plan.board))
    board = plan.board if plan.board in found.boards or not found.boards else found.boards[-1]
    return BluetoothStream(find_board(board), found)


def session_for(plan: Plan, history: History) -> LiveSession:
    """Not yet connected. ``history`` is the one for practice if the board is the simulator."""
    options: dict[str, Any] = {"person": history.name}
    if plan.reference is not None:
        options["reference"] = history.store.entry(plan.reference).as_reference()
    recalibrates = plan.recalibrate or (history.practice and not history.person.kept(practice=True))
    history.begin()
    file = scratch_in(history.store.folder, "protocol")
    try:
        stream = _stream(plan, history) if not history.practice else Acting()
        protocol = _fitted(plan, Header.of(stream.info), recalibrates)
        file.write_bytes(msgspec.toml.encode(protocol))
        session = LiveSession(stream, protocol=file, **options)
        if history.practice:  # the simulator is told what it will be asked
            acting = Acting(session.phases, described(file)["aim"], plan.manner, history.store.count(), plan.speed)
            session = LiveSession(acting, protocol=file, **options)
            acting.is_paused = lambda: session.is_paused
        return session
    finally:
        file.unlink(missing_ok=True)


def for_next_time(plan: Plan, board: str) -> dict[str, Any]:
    """What the form then offers. ``board`` is what the headset turned out to be, whose name the history keeps."""
    own = {"board": board, "serial_number": ""} if any(one.name == board and one.advertises for one in BOARDS) else {}
    return dict(msgspec.to_builtins(plan)) | {"reference": None, "recalibrate": False} | own
