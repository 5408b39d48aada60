"""Boards by friendly name. A new board is one line in `BOARDS`; its layout comes from BrainFlow."""

from __future__ import annotations

import re
import warnings
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...models.helpers.errors import NeurobisimError
from ..channels import numbered_names
from ..loss import PacketCounter

CYTON_UV_PER_COUNT = 4.5e6 / 24 / (2**23 - 1)
CYTON_RAILS = tuple(sign * 4.5e6 / gain for gain in (24, 12, 8, 6) for sign in (-1, 1))
GANGLION_RAILS = (-15_686.0, 15_686.0)
MUSE_RAILS, ATHENA_RAILS = (-1000.0, 1000.0), (-725.0, 725.0)
BYTE_COUNTER = PacketCounter(256)
GANGLION_COUNTER = PacketCounter(100, samples=2)
"""Each firmware uses two ranges of 100 ids, and the extra id 0 of firmware 2 falls on the same phase as 100."""
_MUSE_COUNTER = PacketCounter(65_536, samples=12)
_ATHENA_COUNTER = PacketCounter(256, samples=2)
"""The low byte numbers the blocks of EEG, which hold two samples under BrainFlow's default preset."""
MUSE_S, ATHENA = "muse-s", "muse-athena"
_MUSE = "Muse(?!S| ?Athena)"

_DONGLE = "Plug in the dongle with its switch at GPIO 6, set the board to PC, and close the OpenBCI GUI."
_BLUETOOTH = "Switch it on, enable Bluetooth, and close any phone app or program that holds it."
_WIFI = "Join the shield's network, and check its address and the firewall."


@dataclass(frozen=True)
class Board:
    """``needs`` is the option without which it cannot connect. ``smear`` is as in `find_gaps`.

    ``file_layout`` is (rows, rate, EEG channels), used only to read files where BrainFlow cannot load.
    """

    name: str
    brainflow_name: str
    needs: str = ""
    advice: str = "Check that it is on and paired, and see BrainFlow's notes on this board."
    counter: PacketCounter | None = None
    rails: tuple[float, ...] = ()
    smear: int = 1
    file_layout: tuple[int, int, int] | None = None
    advertises: str = ""
    """A pattern for the start of its name, if it is reached through this computer's own Bluetooth."""

    @property
    def is_bluetooth(self) -> bool:
        """If so, BrainFlow takes the first such headset in range, unless it is told which."""
        return self.advice == _BLUETOOTH

    @property
    def is_radio_cyton(self) -> bool:
        return self.advice == _DONGLE

    def is_sample(self, counts: NDArray[Any]) -> NDArray[np.bool_]:
        """False for a Ganglion's impedance rows."""
        return ~(counts > 200) if self.counter == GANGLION_COUNTER else np.ones(len(counts), bool)


BOARDS = (
    Board("cyton", "CYTON", "serial_port", _DONGLE, BYTE_COUNTER, CYTON_RAILS, 1, (24, 250, 8)),
    Board("cyton-daisy", "CYTON_DAISY", "serial_port", _DONGLE, PacketCounter(256, 2), CYTON_RAILS, 1, (32, 125, 16)),
    Board(
        "ganglion",
        "GANGLION_NATIVE",
        "",
        _BLUETOOTH,
        GANGLION_COUNTER,
        GANGLION_RAILS,
        1,
        (15, 200, 4),
        "Ganglion|Simblee",
    ),
    Board("ganglion-dongle", "GANGLION", "serial_port", _BLUETOOTH, GANGLION_COUNTER, GANGLION_RAILS),
    Board("cyton-wifi", "CYTON_WIFI", "ip_address", _WIFI, BYTE_COUNTER, CYTON_RAILS, 1, (24, 1000, 8)),
    Board("cyton-daisy-wifi", "CYTON_DAISY_WIFI", "ip_address", _WIFI, None, CYTON_RAILS, 1, (32, 1000, 16)),
    Board("ganglion-wifi", "GANGLION_WIFI", "ip_address", _WIFI, None, GANGLION_RAILS, 1, (25, 1600, 4)),
    Board("muse-2016", "MUSE_2016", "", _BLUETOOTH, _MUSE_COUNTER, MUSE_RAILS, 12, (7, 256, 4), _MUSE),
    Board("muse-2", "MUSE_2", "", _BLUETOOTH, _MUSE_COUNTER, MUSE_RAILS, 12, (8, 256, 4), _MUSE),
    Board(MUSE_S, "MUSE_S", "", _BLUETOOTH, _MUSE_COUNTER, MUSE_RAILS, 12, None, "MuseS"),
    Board(ATHENA, "MUSE_S_ATHENA", "", _BLUETOOTH, _ATHENA_COUNTER, ATHENA_RAILS, 12, (11, 256, 4), "Muse(S| ?Athena)"),
    Board(
        "synthetic",
        "SYNTHETIC",
        "",
        "It needs no hardware, so the fault lies in BrainFlow itself.",
        BYTE_COUNTER,
        (),
        1,
        (32, 250, 16),
    ),
)
_ALIASES = {"daisy": "cyton-daisy", "daisy-wifi": "cyton-daisy-wifi"}


@dataclass(frozen=True)
class Layout:
    """Which row of BrainFlow's data holds what."""

    rows: int
    sfreq: float
    eeg: tuple[int, ...]
    channels: tuple[str, ...]
    stamp: int
    count: int = 0
    marker: int | None = None


@cache
def brainflow() -> Any:
    """BrainFlow's board module, with its native library loaded and its log off."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # pkg_resources announces its own end
            from brainflow import board_shim

            board_shim.BoardShim.disable_board_logger()
    except (ImportError, OSError) as error:
        raise NeurobisimError(
            f"BrainFlow's native library does not load ({error}). On Python 3.11 install 'setuptools<82'; on ARM "
            "Linux build BrainFlow from source. Commands on files work without it."
        ) from error
    return board_shim


def _plain(name: str) -> str:
    return re.sub(r"[^a-z0-9]|board", "", name.lower())


def board_id(board: Board) -> int:
    ids = {_plain(member.name): int(member) for member in brainflow().BoardIds}
    if _plain(board.brainflow_name) not in ids:
        raise NeurobisimError(f"this BrainFlow does not know {board.name}. Upgrade brainflow.")
    return ids[_plain(board.brainflow_name)]


def other_boards() -> list[Board]:
    """Every other board of BrainFlow's that has EEG."""
    known = {_plain(board.brainflow_name) for board in BOARDS}
    shim, found = brainflow(), []
    for member in shim.BoardIds:
        if (
            member >= 0
            and _plain(member.name) not in known
            and shim.BoardShim.get_board_descr(member).get("eeg_channels")
        ):
            name = member.name.replace("_BOARD", "").lower().replace("_", "-")
            twin = next((board for board in BOARDS if name == f"{board.name}-bled"), Board(name, ""))
            needs = "ip_address" if "wifi" in name else "serial_port" if "bled" in name else ""
            found.append(Board(name, member.name, needs, twin.advice, twin.counter, twin.rails, twin.smear))
    return found


def find_board(name: str | int) -> Board:
    """By friendly name, BrainFlow's name, or BrainFlow's id."""
    text = str(name).strip()
    wanted = _plain(_ALIASES.get(text.lower(), text))
    if re.fullmatch(r"-?\d+", text):
        matches = [board for board in (*BOARDS, *other_boards()) if board_id(board) == int(text)]
    else:
        matches = [] if text.upper().endswith("_BOARD") else [b for b in BOARDS if _plain(b.name) == wanted]
        matches = matches or [b for b in (*BOARDS, *other_boards()) if _plain(b.brainflow_name) == wanted]
    if not matches:
        names = ", ".join(board.name for board in BOARDS)
        raise NeurobisimError(f"unknown EEG board {text!r}. Choose from {names}, or see `neurobisim devices`.")
    return matches[0]


def layout_of(board: Board) -> Layout:
    try:
        description = brainflow().BoardShim.get_board_descr(board_id(board))
    except NeurobisimError:
        if board.file_layout is None:
            raise
        rows, sfreq, count = board.file_layout
        return Layout(rows, sfreq, tuple(range(1, count + 1)), numbered_names(count), rows - 2, 0, rows - 1)
    eeg, names = tuple(description["eeg_channels"]), tuple(description.get("eeg_names", "").split(","))
    return Layout(
        description["num_rows"],
        float(description["sampling_rate"]),
        eeg,
        names if len(names) == len(eeg) and all(names) else numbered_names(len(eeg)),
        description["timestamp_channel"],
        description.get("package_num_channel", 0),
        description.get("marker_channel"),
    )


def has_fixed_electrodes(board: Board, layout: Layout) -> bool:
    """OpenBCI's electrodes go wherever the wearer puts them, so their names are only a default."""
    return not board.name.startswith(("cyton", "ganglion")) and layout.channels != numbered_names(len(layout.eeg))
