"""Keep the computer awake during a session, and tell if it slept all the same."""

from __future__ import annotations

import ctypes
import sys
import time
from contextlib import AbstractContextManager
from typing import Any


def keeping_awake() -> AbstractContextManager[Any]:
    """The screen may still lock. Where the system has no way, as on a server, nothing is done."""
    from wakepy import keep

    return keep.running(on_fail="pass")


def slept_s() -> float:
    """A clock that runs only while the computer sleeps. Setting the time of day does not move it."""
    if sys.platform == "win32":
        awake = ctypes.c_ulonglong()
        ctypes.windll.kernel32.QueryUnbiasedInterruptTime(ctypes.byref(awake))
        return time.monotonic() - awake.value / 1e7
    if sys.platform == "darwin":
        return time.clock_gettime(time.CLOCK_MONOTONIC_RAW) - time.clock_gettime(time.CLOCK_UPTIME_RAW)
    return time.clock_gettime(getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)) - time.clock_gettime(
        time.CLOCK_MONOTONIC
    )
