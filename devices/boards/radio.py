"""Which Bluetooth headsets are in range, asked of the SimpleBLE library that BrainFlow ships and connects through."""

from __future__ import annotations

import ctypes
import re
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import POINTER, c_bool, c_char, c_size_t, c_uint8, c_void_p
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from ...models.helpers.errors import NeurobisimError
from .catalogue import ATHENA, BOARDS, MUSE_S, brainflow

REMEDY = {
    "darwin": "Let your terminal use Bluetooth: System Settings, Privacy & Security, Bluetooth.",
    "linux": "BrainFlow needs libdbus-1 and a running bluetooth service; see `bluetoothctl show`.",
    "win32": "Do not pair it in Windows' own settings; remove it there if you have.",
}.get(sys.platform, "")
LISTEN_S, _MOST_S = 3.0, 6.0
"""Headsets announce themselves several times a second. A scan goes on to the second time only for want of one."""
_POLL_S, _SETTLE_S, _ATTEMPTS = 0.05, 1.0, 3
_LIBRARY = {"win32": "simpleble-c.dll", "darwin": "libsimpleble-c.dylib"}.get(sys.platform, "libsimpleble-c.so")
_OF_AN_ATHENA = b"273e0013-4c4d-454d-96be-f03bac821358"
_Uuid = c_char * 37
_Found = ctypes.CFUNCTYPE(None, c_void_p, c_void_p, c_void_p)
_one_scan = threading.Lock()


class Characteristic(ctypes.Structure):
    _fields_ = (("uuid", _Uuid), ("can", c_bool * 5), ("descriptor_count", c_size_t), ("descriptors", _Uuid * 16))


class Service(ctypes.Structure):
    """As in SimpleBLE's `types.h`."""

    _fields_ = (
        ("uuid", _Uuid),
        ("data_length", c_size_t),
        ("data", c_uint8 * 27),
        ("count", c_size_t),
        ("characteristics", Characteristic * 16),
    )


_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "free": (None, c_void_p),
    "adapter_get_count": (c_size_t,),
    "adapter_get_handle": (c_void_p, c_size_t),
    "adapter_release_handle": (None, c_void_p),
    "adapter_set_callback_on_scan_found": (ctypes.c_int, c_void_p, c_void_p, c_void_p),
    "adapter_scan_start": (ctypes.c_int, c_void_p),
    "adapter_scan_stop": (ctypes.c_int, c_void_p),
    "peripheral_identifier": (c_void_p, c_void_p),
    "peripheral_address": (c_void_p, c_void_p),
    "peripheral_release_handle": (None, c_void_p),
    "peripheral_connect": (ctypes.c_int, c_void_p),
    "peripheral_disconnect": (ctypes.c_int, c_void_p),
    "peripheral_services_count": (c_size_t, c_void_p),
    "peripheral_services_get": (ctypes.c_int, c_void_p, c_size_t, POINTER(Service)),
}
"""The result and the arguments of each function. A result that is an int is 0 for success."""


@dataclass(frozen=True, order=True)
class Headset:
    """``boards`` are those that it may be."""

    name: str
    address: str
    boards: tuple[str, ...]


@cache
def _library() -> ctypes.CDLL:
    try:
        return ctypes.CDLL(str(Path(brainflow().__file__).with_name("lib") / _LIBRARY))
    except OSError as error:
        raise NeurobisimError(f"Bluetooth cannot be used ({error}). {REMEDY}") from error


def _call(name: str, *arguments: Any) -> Any:
    result, *kinds = _SIGNATURES[name]
    return ctypes.CFUNCTYPE(result, *kinds)((f"simpleble_{name}", _library()))(*arguments)


def _text(what: str, handle: int) -> str:
    pointer = _call(f"peripheral_{what}", handle)
    text = ctypes.string_at(pointer).decode(errors="replace") if pointer else ""
    _call("free", pointer)
    return text


_heard: list[int] = []


@_Found
def _on_found(adapter: int, handle: int, _: object) -> None:
    """It lives as long as the process, since the library's thread may call it just after a scan."""
    _heard.append(handle)


def _headsets() -> dict[Headset, int]:
    """With their handles. A name may come later than an address, so each is asked anew."""
    named = {_text("address", handle): (_text("identifier", handle), handle) for handle in list(_heard)}
    return {
        Headset(name, address, tuple(b.name for b in BOARDS if b.advertises and re.match(b.advertises, name))): handle
        for address, (name, handle) in named.items()
    }


@contextmanager
def _scanned(is_enough: Callable[[list[Headset], float], bool]) -> Iterator[dict[Headset, int]]:
    with _one_scan:
        if not (adapter := _call("adapter_get_count") and _call("adapter_get_handle", 0)):
            raise NeurobisimError(f"this computer's Bluetooth is off, or it has none. {REMEDY}")
        try:
            _heard.clear()
            _call("adapter_set_callback_on_scan_found", adapter, _on_found, None)
            began = time.monotonic()
            _call("adapter_scan_start", adapter)
            try:
                while (seconds := time.monotonic() - began) < _MOST_S and not is_enough(list(_headsets()), seconds):
                    time.sleep(_POLL_S)
            finally:
                _call("adapter_scan_stop", adapter)
                _call("adapter_set_callback_on_scan_found", adapter, None, None)
            yield _headsets()
        finally:
            while _heard:
                _call("peripheral_release_handle", _heard.pop())
            _call("adapter_release_handle", adapter)


def in_range() -> list[Headset]:
    """Those of the boards that we know. It only listens, and connects to none."""
    with _scanned(lambda heard, seconds: seconds >= LISTEN_S and any(one.boards for one in heard)) as found:
        return sorted(one for one in found if one.boards)


def find(is_wanted: Callable[[Headset], bool], least_s: float) -> tuple[list[Headset], list[Headset]]:
    """Those that are wanted, and the other headsets. If just one is wanted, a Muse S is told from an Athena."""
    with _scanned(lambda heard, seconds: seconds >= least_s and any(map(is_wanted, heard))) as found:
        wanted = sorted(filter(is_wanted, found))
        others = sorted(one for one in found if one.boards and one not in wanted)
        if len(wanted) == 1 and {MUSE_S, ATHENA} <= set(wanted[0].boards):
            if not (offered := _offers(found[wanted[0]])):
                raise NeurobisimError(f"{wanted[0].name} refuses to connect. Close any phone app that holds it.")
            wanted = [replace(wanted[0], boards=(ATHENA if _OF_AN_ATHENA in offered else MUSE_S,))]
        return wanted, others


def _offers(handle: int) -> set[bytes]:
    """The characteristics that a device has, for which it must be connected. None if it refuses."""
    if all(_call("peripheral_connect", handle) for _ in range(_ATTEMPTS)):
        return set()
    try:
        time.sleep(_SETTLE_S)  # some systems list the services only a moment after connecting
        offered = set()
        for index in range(_call("peripheral_services_count", handle)):
            if not _call("peripheral_services_get", handle, index, service := Service()):
                offered |= {one.uuid for one in service.characteristics[: service.count]}
        return offered
    finally:
        _call("peripheral_disconnect", handle)
