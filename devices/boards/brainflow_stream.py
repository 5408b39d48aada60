"""Stream from a board through BrainFlow's BoardShim."""

from __future__ import annotations

import math
import os
import re
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, InvalidStateError
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...models.helpers.errors import NeurobisimError
from ...models.helpers.files import PathLike
from .board_data import chunk_of, info_of
from .catalogue import GANGLION_COUNTER, Board, board_id, brainflow, layout_of
from .radio import REMEDY
from .stream import Cancelled, Chunk, StreamInfo

_RETRY_S = 0.5
_CLOSE_WAIT_S = 15.0
_WAKE_FOR_S, _WAKE_EVERY_S, _LISTEN_S = 30.0, 1.0, 0.02
_START_STREAMING = "b"
_NO_RETURN = "Its dongle could join another headset, so it is not reconnected unless --mac-address names yours"
_FTDI_DONGLE = (0x0403, 0x6015)
_WIFI_LOCAL_PORT = 6789
_given_up: list[threading.Thread] = []


def _to_call(port: str) -> str:
    """A Mac has two names for a port. BrainFlow waits for ever on the one that is for incoming calls."""
    return re.sub(r"^/dev/tty\.", "/dev/cu.", port) if sys.platform == "darwin" else port


def serial_ports() -> list[dict[str, Any]]:
    from serial.tools.list_ports import comports

    return [
        {
            "port": _to_call(port.device),
            "description": port.description,
            "openbci_dongle": (port.vid, port.pid) == _FTDI_DONGLE,
        }
        for port in sorted(comports())
    ]


@contextmanager
def logged_errors() -> Iterator[Callable[[], str]]:
    """BrainFlow gives the cause of a failure only in its log. Yields a function that tells the first errors there."""
    shim = brainflow().BoardShim
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        log = Path(folder, "brainflow.log")
        if sys.platform == "win32" and not str(log).isascii():  # BrainFlow could not open it, nor any board after that
            yield lambda: ""
            return
        shim.set_log_file(str(log))
        shim.set_log_level(brainflow().LogLevels.LEVEL_ERROR.value)
        try:
            yield lambda: "; ".join(re.findall(r"\[error] *(.+?)\.?\s*\n", log.read_text(errors="replace"))[:2])[:300]
        finally:
            shim.disable_board_logger()


def _shim(number: int, parameters: dict[str, Any]) -> Any:
    module = brainflow()
    values = module.BrainFlowInputParams()
    vars(values).update(parameters)
    # BoardShim.__del__ releases whichever session has equal parameters, even one opened after it.
    shim_type = type("Shim", (module.BoardShim,), {"__del__": lambda self: None})
    try:
        return shim_type(number, values)
    except module.BrainFlowError as error:
        raise NeurobisimError(f"BrainFlow refuses these options ({error}).") from error


class BrainFlowStream:
    """``parameters`` are BrainFlow's: serial_port, mac_address, serial_number, ip_address and so on."""

    info: StreamInfo

    def __init__(self, board: Board, **parameters: Any) -> None:
        parameters = {name: value for name, value in parameters.items() if value}
        if board.is_radio_cyton and "serial_port" not in parameters:
            dongles = [port["port"] for port in serial_ports() if port["openbci_dongle"]]
            parameters |= {"serial_port": dongles[0]} if len(dongles) == 1 else {}
        if board.needs and board.needs not in parameters:
            option = "--" + board.needs.replace("_", "-")
            raise NeurobisimError(f"{board.name} needs {option}. {board.advice} `neurobisim devices` lists ports.")
        if "serial_port" in parameters:
            parameters["serial_port"] = _to_call(parameters["serial_port"])
        if board.needs == "ip_address":
            parameters.setdefault("ip_port", _WIFI_LOCAL_PORT)
        if board.counter == GANGLION_COUNTER:  # or BrainFlow decodes every firmware as the newest
            parameters.setdefault("other_info", "fw:auto")
        self._set_up(board, board_id(board), parameters)
        is_named = "mac_address" in parameters or ("serial_number" in parameters and board.counter != GANGLION_COUNTER)
        if board.is_bluetooth and not (board.advertises or is_named):
            self.info = replace(self.info, why_no_return=_NO_RETURN)

    def _set_up(self, board: Board, number: int, parameters: dict[str, Any]) -> None:
        self._board, self._layout, self._parameters = board, layout_of(board), parameters
        self.info = info_of(board, self._layout)
        self.finished = False
        self._number, self._shim = number, _shim(number, parameters)
        self.is_cancelled: Callable[[], bool] = lambda: False
        """Asked while `open` waits."""
        self._reconnecting: threading.Thread | None = None
        self._closed = threading.Event()
        self._restarted = False
        self._rows_read = 0

    def _aim(self, **parameters: Any) -> None:
        self._shim = _shim(self._number, self._parameters | parameters)

    def _connect(self) -> None:
        self._shim.prepare_session()
        self._shim.start_stream()

    def _release(self) -> None:
        """After an unplug `stop_stream` raises, and `release_session` still works."""
        for step in (self._shim.stop_stream, self._shim.release_session):
            with suppress(brainflow().BrainFlowError):
                step()

    def open(self) -> None:
        """A port can hang in native code, so that goes on in a thread, which tidies up if it was given up on."""
        outcome: Future[None] = Future()

        def attempt() -> None:
            try:
                self._first_connect()
                outcome.set_result(None)
            except InvalidStateError:
                self._release()
            except Exception as error:
                with suppress(InvalidStateError):
                    outcome.set_exception(error)

        if not all(self._waits_for(earlier, _CLOSE_WAIT_S) for earlier in _given_up):  # it holds all of BrainFlow
            raise NeurobisimError("a port that was tried earlier still hangs. Unplug its device, and try again.")
        thread = threading.Thread(target=attempt, name="connect", daemon=True)
        thread.start()
        try:
            self._waits_for(thread, math.inf)
        finally:
            if outcome.cancel():
                _given_up.append(thread)
        outcome.result()

    def _waits_for(self, thread: threading.Thread, seconds: float) -> bool:
        """Whether it ends within this time."""
        deadline = time.monotonic() + seconds
        while thread.is_alive() and time.monotonic() < deadline:
            thread.join(_LISTEN_S)
            if thread.is_alive() and self.is_cancelled():
                raise Cancelled(f"connecting to {self._board.name} was cancelled.")
        return not thread.is_alive()

    def _first_connect(self) -> None:
        with logged_errors() as logged:
            try:
                self._connect()
            except brainflow().BrainFlowError as error:
                if "ANOTHER_BOARD_IS_CREATED" in str(error):
                    raise NeurobisimError(
                        f"{self._board.name} is held open by another BoardShim in this program. Release that first."
                    ) from error
                cause, remedy = self._cause(error, logged()), f" {REMEDY}" * bool(self._board.advertises)
                self._release()
                raise NeurobisimError(
                    f"cannot connect to {self._board.name} ({cause}). {self._board.advice}{remedy}"
                ) from error

    def _cause(self, error: Exception, logged: str) -> str:
        port = self._parameters.get("serial_port", "")
        if port.startswith("/") and not os.path.exists(port):
            return f"there is no port {port}; `neurobisim devices` lists them"
        if port.startswith("/") and not os.access(port, os.R_OK | os.W_OK):
            return f"no permission for {port}; add your user to its group, usually dialout"
        return ": ".join(filter(None, [str(error).split(":")[0], logged]))

    def read(self) -> Chunk | None:
        if self.is_reconnecting or (chunk := self._arrived()) is None:
            return None
        restarted, self._restarted = self._restarted, False
        return replace(chunk, restarted=restarted)

    def _arrived(self) -> Chunk | None:
        try:
            data = self._shim.get_board_data()
        except brainflow().BrainFlowError:  # to the watchdog, a link that fails is a silent one
            return None
        self._rows_read += data.shape[1]
        return chunk_of(data, self._board, self._layout)

    @property
    def is_reconnecting(self) -> bool:
        return self._reconnecting is not None and self._reconnecting.is_alive()

    def reconnect(self) -> None:
        if not (self.is_reconnecting or self.info.why_no_return):
            self._restarted = True
            self._reconnecting = threading.Thread(target=self._reopen, name="reconnect", daemon=True)
            self._reconnecting.start()

    def _wakes(self) -> bool:
        """Whether a silent Cyton comes back on the open port, which saves the seconds that reopening takes.

        One that was out of range streams on by itself, and one that was switched off waits to be started.
        """
        began = asked = time.monotonic()
        with suppress(brainflow().BrainFlowError):
            while not self._closed.wait(_LISTEN_S) and (now := time.monotonic()) - began < _WAKE_FOR_S:
                if self._shim.get_board_data_count():
                    return True
                if now >= asked:
                    self._shim.config_board(_START_STREAMING)  # this fails once the dongle is unplugged
                    asked = now + _WAKE_EVERY_S
        return False

    def _reopen(self) -> None:
        if self._board.is_radio_cyton and self._wakes():
            return
        while not self._closed.is_set():
            self._release()
            with suppress(brainflow().BrainFlowError):
                self._connect()
                return
            self._closed.wait(_RETRY_S)

    def close(self) -> None:
        self._closed.set()
        if self._reconnecting:
            self._reconnecting.join(_CLOSE_WAIT_S)
            if self._reconnecting.is_alive():
                return
        self._release()


class PlaybackStream(BrainFlowStream):
    """BrainFlow's playback board on one of its own files, with the file's timestamps."""

    def __init__(self, file: PathLike, master: Board | None = None) -> None:
        from ..readers.brainflow_file import infer_board
        from ..readers.table import Table

        table = Table.sniff(file)
        if table.header or table.preamble or table.delimiter not in "\t,":
            raise NeurobisimError(f"{file}: the playback board needs a plain BrainFlow file. Use --board replay.")
        master = master or infer_board(table, "--master-board")[0]
        if table.width != (rows := layout_of(master).rows):
            raise NeurobisimError(
                f"{file}: has {table.width} columns, but {master.name} has {rows}. Check --master-board."
            )
        with open(file, "rb") as lines:
            self._total = sum(line.count(table.delimiter.encode()) >= rows - 1 for line in lines)
        playback = brainflow().BoardIds.PLAYBACK_FILE_BOARD
        self._set_up(master, playback, {"file": os.fspath(file), "master_board": board_id(master)})
        self.info = replace(self.info, length=self._total, has_wall_clock=False)

    def _connect(self) -> None:
        self._shim.prepare_session()
        self._shim.config_board("old_timestamps")
        self._shim.start_stream(max(self._total, 450_000))

    def read(self) -> Chunk | None:
        chunk = super().read()
        self.finished = self._rows_read >= self._total  # the board itself ends silently
        return chunk

    def reconnect(self) -> None:
        """Reopening would start the file again, and a gap in it ends by itself."""
        self.finished = not self._rows_read  # the board takes a file that it cannot parse without a word
