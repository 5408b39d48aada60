"""From a board's name and options to a stream."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...models.helpers.errors import NeurobisimError
from ..readers import ReadOptions, read_recording
from ..simulator import Simulator
from .bluetooth_stream import BluetoothStream
from .brainflow_stream import BrainFlowStream, PlaybackStream, serial_ports
from .catalogue import BOARDS, find_board, layout_of, other_boards
from .replay import ReplayStream
from .stream import BoardStream

OWN_STREAMS = {
    "simulator": "nothing; --course, --seed and --speed are optional",
    "replay": "--file (any recording); --speed is optional",
    "lsl": "nothing if there is one EEG stream; else --stream NAME",
    "playback": "--file (a BrainFlow file); --master-board is optional",
}
_PLAYBACK_NAMES = ("playback", "playback_file_board", "playback-file", "-3")


@dataclass(frozen=True)
class Connection:
    """How to reach a board. Most need only one or two of these."""

    board: str = ""
    serial_port: str = ""
    mac_address: str = ""
    serial_number: str = ""
    ip_address: str = ""
    ip_port: int = 0
    file: Path | None = None
    master_board: str = ""
    network: bool = False
    speed: float = 1.0
    course: str = "neutral:40,high:20,low:20,high:20,neutral:20"
    seed: int = 0

    def stream(self, reading: ReadOptions) -> BoardStream:
        """The stream, not yet open."""
        name = str(self.board).lower() or ("replay" if self.file else "")
        if not name:
            raise NeurobisimError("give --board NAME. `neurobisim devices` lists them; `simulator` needs no hardware.")
        if name == "simulator":
            return ReplayStream(Simulator(self.course, self.seed), self.speed)
        if name == "replay" or name in _PLAYBACK_NAMES:
            if self.file is None:
                raise NeurobisimError(f"{name} needs --file.")
            if name == "replay":
                return ReplayStream(
                    read_recording(self.file, replace(reading, board=self.master_board or None)), self.speed
                )
        if self.speed != 1:
            raise NeurobisimError(f"{name} runs in real time. --speed is for the boards simulator and replay.")
        if name == "lsl":
            from .lsl_stream import LslStream

            return LslStream(reading, self.network)
        if self.file and name in _PLAYBACK_NAMES:
            return PlaybackStream(self.file, find_board(self.master_board) if self.master_board else None)
        options = ("serial_port", "mac_address", "serial_number", "ip_address", "ip_port")
        board = find_board(self.board)
        return (BluetoothStream if board.advertises else BrainFlowStream)(
            board, **{option: getattr(self, option) for option in options}
        )


def list_devices() -> dict[str, Any]:
    """The boards with what each needs, and the serial ports present."""
    boards: list[dict[str, Any]] = []
    others, warnings = [], []
    try:
        for board in BOARDS:
            layout = layout_of(board)
            option = f"--{board.needs.replace('_', '-')}" if board.needs else "nothing"
            needs = "Bluetooth; --mac-address or --serial-number picks one of several" if board.advertises else option
            boards.append(
                {
                    "name": board.name,
                    "sfreq": layout.sfreq,
                    "channels": len(layout.eeg),
                    "needs": needs,
                    "advice": board.advice,
                }
            )
        others = [board.name for board in other_boards()]
    except NeurobisimError as error:
        warnings.append(str(error))
    boards += [
        {"name": name, "sfreq": None, "channels": None, "needs": needs, "advice": ""}
        for name, needs in OWN_STREAMS.items()
    ]
    return {"boards": boards, "other_boards": others, "serial_ports": serial_ports(), "warnings": warnings}
