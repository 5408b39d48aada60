"""Headsets that exist only in this process, behind BrainFlow's real drivers. No radio is ever opened.

BrainFlow loads SimpleBLE from beside its own library. `build` makes a copy of BrainFlow in which each function of
SimpleBLE is an empty slot, and `Air` fills the slots.
"""

import ctypes
import os
import shutil
import struct
import subprocess
import sys
import threading
import time
from ctypes import POINTER, c_bool, c_int, c_size_t, c_void_p
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from neurobisim.devices.boards.radio import Service

LIBRARY = "libsimpleble-c.so"


class Uuid(ctypes.Structure):
    _fields_ = (("value", ctypes.c_char * 37),)


ON_FOUND = ctypes.CFUNCTYPE(None, c_void_p, c_void_p, c_void_p)
ON_PACKET = ctypes.CFUNCTYPE(None, c_void_p, Uuid, Uuid, ctypes.c_char_p, c_size_t, c_void_p)
ABOUT = (c_void_p, Uuid, Uuid)
FUNCTIONS = {
    "free": (None, c_void_p),
    "adapter_get_count": (c_size_t,),
    "adapter_is_bluetooth_enabled": (c_bool,),
    "adapter_get_handle": (c_void_p, c_size_t),
    "adapter_release_handle": (None, c_void_p),
    "adapter_set_callback_on_scan_start": (c_int, c_void_p, c_void_p, c_void_p),
    "adapter_set_callback_on_scan_stop": (c_int, c_void_p, c_void_p, c_void_p),
    "adapter_set_callback_on_scan_found": (c_int, c_void_p, c_void_p, c_void_p),
    "adapter_scan_start": (c_int, c_void_p),
    "adapter_scan_stop": (c_int, c_void_p),
    "peripheral_identifier": (c_void_p, c_void_p),
    "peripheral_address": (c_void_p, c_void_p),
    "peripheral_release_handle": (None, c_void_p),
    "peripheral_connect": (c_int, c_void_p),
    "peripheral_disconnect": (c_int, c_void_p),
    "peripheral_is_connected": (c_int, c_void_p, POINTER(c_bool)),
    "peripheral_services_count": (c_size_t, c_void_p),
    "peripheral_services_get": (c_int, c_void_p, c_size_t, POINTER(Service)),
    "peripheral_read": (c_int, *ABOUT, POINTER(c_void_p), POINTER(c_size_t)),
    "peripheral_write_command": (c_int, *ABOUT, c_void_p, c_size_t),
    "peripheral_notify": (c_int, *ABOUT, c_void_p, c_void_p),
    "peripheral_unsubscribe": (c_int, *ABOUT),
}
SLOT = """void *slot_{0};
static void *find_{0}(void) {{ return slot_{0}; }}
void simpleble_{0}(void) __attribute__((ifunc("find_{0}")));
"""


def why_not():
    if sys.platform != "linux" or os.uname().machine != "x86_64":
        return "the stand-in radio needs Linux on x86-64"
    return None if shutil.which("cc") else "the stand-in radio needs a C compiler"


def build(folder):
    own, copy = Path(find_spec("brainflow").origin).parent, folder / "brainflow"
    shutil.copytree(
        own, copy, copy_function=os.symlink, ignore=shutil.ignore_patterns("*simpleble*", "libBoardCon*.so")
    )
    shutil.copy(own / "lib" / "libBoardController.so", copy / "lib")
    command = ["cc", "-shared", "-fPIC", "-x", "c", "-", "-o", copy / "lib" / LIBRARY]
    subprocess.run(command, input="".join(map(SLOT.format, FUNCTIONS)), text=True, check=True)
    return folder


def _muse_uuid(number):
    return f"273e{number:04x}-4c4d-454d-96be-f03bac821358".encode()


class Headset:
    """It sends `samples` from its first start on, and goes on measuring while nobody listens.

    `lost` packets are never sent, each of `swapped` comes after the next, and those in `stalled` come late together.
    """

    def __init__(self, name, samples=None, speed=1, lost=(), swapped=(), stalled=(), refusals=0):
        self.name, self.address = name.encode(), f"00:55:DA:{name[-4:-2]}:{name[-2:]}:01".encode()
        self.samples = np.zeros((60 * self.sfreq, 4)) if samples is None else samples
        self.speed, self.lost, self.swapped, self.stalled, self.refusals = speed, lost, swapped, stalled, refusals
        self.is_in_range, self.is_connected, self.is_streaming, self.connections = True, False, False, 0
        self.listeners, self.sent, self.until, self._sender = {}, 0, np.inf, None

    def leave(self):
        self.is_in_range = self.is_connected = self.is_streaming = False

    def obey(self, command):
        if command in (self.start, self.stop):
            self.is_streaming = command == self.start
        if self.is_streaming and not self._sender:
            self._sender = threading.Thread(target=self._send, daemon=True)
            self._sender.start()

    def _send(self):
        order, due = list(range(len(self.samples) // self.size)), time.monotonic()
        for at in self.swapped:
            order[at], order[at + 1] = order[at + 1], order[at]
        for self.sent, number in enumerate(order):
            while self.sent >= self.until:
                time.sleep(0.01)
                due = time.monotonic()
            due += (each_s := self.size / self.sfreq / self.speed)
            late_s = (self.stalled[-1] - number) * each_s if number in self.stalled else 0
            time.sleep(max(0, due + late_s - time.monotonic()))
            rows = self.samples[number * self.size :][: self.size]
            for uuid, data in self.packets(number, rows) if self.is_streaming and number not in self.lost else ():
                if listener := self.listeners.get(uuid):
                    listener(data)


class Muse(Headset):
    sfreq, size, step, start, stop = 256, 12, 125 / 256, b"\2d\n", b"\2h\n"
    offers = tuple(map(_muse_uuid, (1, 3, 4, 5, 6)))

    def packets(self, number, rows):
        for uuid, values in zip(self.offers[1:], np.rint(rows.T / self.step).astype(int) + 2048, strict=True):
            yield uuid, bytes.fromhex(f"{number % 65536:04x}" + "".join(f"{value:03x}" for value in values))


class Athena(Headset):
    """Seven blocks to a packet, each with two samples of eight channels, of which four are EEG."""

    sfreq, size, step, start, stop = 256, 14, 1450 / 16383, b"\6dc001\n", b"\2h\n"
    offers = (_muse_uuid(1), _muse_uuid(0x13))

    def packets(self, number, rows):
        values = np.rint(np.pad(rows, ((0, 0), (0, 4))) / self.step).astype(int) + 8192
        body = b"".join(
            struct.pack("<BB3x", 0x12, (7 * number + at) % 256)
            + sum(value << 14 * place for place, value in enumerate(block)).to_bytes(28, "little")
            for at, block in enumerate(values.reshape(7, 16).tolist())
        )
        yield self.offers[1], struct.pack("<BH6x", 9 + len(body), number % 256) + body


class Ganglion(Headset):
    """Firmware 3, which sends 19 bits of each value, and a negative one as one more than it is."""

    sfreq, size, step, start, stop = 200, 2, 32 * 1.2e6 / (8388607 * 1.5 * 51), b"b", b"s"
    offers = (
        b"00002a28-0000-1000-8000-00805f9b34fb",
        b"2d30c083-f39f-4ce6-923f-3484ea480596",
        b"2d30c082-f39f-4ce6-923f-3484ea480596",
    )

    def packets(self, number, rows):
        values = np.rint(rows.ravel() / self.step).astype(int).tolist()
        bits = "".join(f"{(value + (value < 0)) % 2**19:019b}" for value in values)
        yield self.offers[2], bytes([100 + number % 100]) + int(bits, 2).to_bytes(19, "big")


KEPT = []
"""All that native code has a pointer to."""


class Air:
    """SimpleBLE's functions, by their names. A headset's handle is its place in `headsets`, from 1."""

    def __init__(self, copy, *headsets):
        assert "brainflow" not in sys.modules
        sys.path.insert(0, str(copy))
        self.headsets, self._found = [None, *headsets], None
        self.scans = 0
        library = ctypes.CDLL(str(copy / "brainflow" / "lib" / LIBRARY))
        for name, (result, *arguments) in FUNCTIONS.items():
            KEPT.append(function := ctypes.CFUNCTYPE(result, *arguments)(getattr(self, name, lambda *_: 0)))
            c_void_p.in_dll(library, f"slot_{name}").value = ctypes.cast(function, c_void_p).value
        from neurobisim.devices.boards.catalogue import brainflow

        brainflow()
        loaded = [line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines()]
        own = {path for path in loaded if path.endswith((LIBRARY, "libBoardController.so"))}
        assert len(own) == 2 and all(path.startswith(str(copy)) for path in own), own

    def _pointer(self, text):
        KEPT.append(buffer := ctypes.create_string_buffer(text))
        return ctypes.addressof(buffer)

    def adapter_get_count(self, *_):
        return 1

    adapter_is_bluetooth_enabled = adapter_get_handle = peripheral_services_count = adapter_get_count

    def adapter_set_callback_on_scan_found(self, adapter, callback, extra):
        self._found = callback and (ON_FOUND(callback), extra)
        return 0

    def adapter_scan_start(self, adapter):
        self._over, self.scans = threading.Event(), self.scans + 1
        self._scan = threading.Thread(target=self._advertise, args=(adapter, *self._found), daemon=True)
        self._scan.start()
        return 0

    def _advertise(self, adapter, callback, extra):
        heard = set()
        while not self._over.wait(0.05):
            for handle, one in enumerate(self.headsets):
                if one and one.is_in_range and not one.is_connected and handle not in heard:
                    heard.add(handle)
                    callback(adapter, handle, extra)

    def adapter_scan_stop(self, adapter):
        self._over.set()
        return 0

    def peripheral_identifier(self, handle):
        return self._pointer(self.headsets[handle].name)

    def peripheral_address(self, handle):
        return self._pointer(self.headsets[handle].address)

    def peripheral_connect(self, handle):
        one = self.headsets[handle]
        one.connections, one.refusals = one.connections + 1, one.refusals - 1
        one.is_connected = one.is_in_range and one.refusals < 0
        return not one.is_connected

    def peripheral_disconnect(self, handle):
        self.headsets[handle].is_connected = self.headsets[handle].is_streaming = False
        return 0

    def peripheral_is_connected(self, handle, answer):
        answer[0] = self.headsets[handle].is_connected
        return 0

    def peripheral_services_get(self, handle, index, answer):
        service, offers = Service(uuid=b"0000fe8d-0000-1000-8000-00805f9b34fb"), self.headsets[handle].offers
        service.count = len(offers)
        for uuid, one in zip(offers, service.characteristics, strict=False):
            one.uuid, one.can = uuid, (True,) * 5
        answer[0] = service
        return 0

    def peripheral_read(self, handle, service, uuid, data, size):
        data[0], size[0] = self._pointer(b"3.0.2"), 5
        return 0

    def peripheral_write_command(self, handle, service, uuid, data, size):
        if (one := self.headsets[handle]).is_connected:
            one.obey(ctypes.string_at(data, size))
        return not one.is_connected

    def peripheral_notify(self, handle, service, uuid, callback, extra):
        about = (handle, Uuid(service.value), Uuid(uuid.value))
        self.headsets[handle].listeners[uuid.value] = lambda data: ON_PACKET(callback)(*about, data, len(data), extra)
        return 0

    def peripheral_unsubscribe(self, handle, service, uuid):
        self.headsets[handle].listeners.pop(uuid.value, None)
        return 0
