"""A headset on this computer's own Bluetooth. BrainFlow would take any in range, so it is given one address."""

from __future__ import annotations

import time

from ...models.helpers.errors import NeurobisimError
from . import radio
from .brainflow_stream import BrainFlowStream
from .catalogue import ATHENA, Board
from .packet_order import LATE_S, PacketOrder
from .radio import Headset
from .stream import Chunk


def _names(headsets: list[Headset]) -> str:
    return ", ".join(one.name for one in headsets)


def choose_headset(board: Board, name: str = "", address: str = "", usual: str = "") -> Headset:
    """The one with this address or name, else the person's ``usual`` one, else the only one of its kind in range."""
    name = name or usual

    def is_wanted(one: Headset) -> bool:
        if address or name:
            return (one.address if address else one.name).casefold() == (address or name).casefold()
        return board.name in one.boards

    wanted, others = radio.find(is_wanted, 0 if address or name else radio.LISTEN_S)
    if len(wanted) > 1:
        raise NeurobisimError(
            f"several headsets are in range: {_names(wanted)}. Choose yours by the name that is printed on it. "
            "Give that as --serial-number."
        )
    if not wanted:
        sought = address or (f"{name}, which was used last time," if name == usual != "" else name) or board.name
        near = f" In range: {_names(others)}. To take one of those, give its --board and --serial-number." * bool(
            others
        )
        raise NeurobisimError(f"{sought} is not in range. {board.advice}{near or ' ' + radio.REMEDY}")
    return wanted[0]


class BluetoothStream(BrainFlowStream):
    """``headset`` is the one that it takes, from the first `open` on, and ``usual`` the name to prefer."""

    def __init__(self, board: Board, headset: Headset | None = None, **parameters: object) -> None:
        super().__init__(board, **parameters)
        self.headset, self.usual = headset, ""
        self._order: PacketOrder | None = None
        self._heard_at = 0.0

    def _first_connect(self) -> None:
        given, board = self._parameters, self._board
        found = self.headset or choose_headset(
            board, given.get("serial_number", ""), given.get("mac_address", ""), self.usual
        )
        if found.boards and board.name not in found.boards and ATHENA in (board.name, *found.boards):
            raise NeurobisimError(f"{found.name} is no {board.name}. Use --board {found.boards[-1]}.")
        self.headset = found
        self._aim(mac_address=found.address)
        super()._first_connect()

    def _arrived(self) -> Chunk | None:
        if self._order is None or self._restarted:
            assert self._board.counter
            self._order = PacketOrder(self._board.counter, self.info.sfreq)
        chunk, now = super()._arrived(), time.monotonic()
        self._heard_at = now if chunk else self._heard_at
        return self._order.ordered(chunk, flush=now - self._heard_at > LATE_S)
