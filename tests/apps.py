"""Helpers for tests of histories and of the app."""

import json
import math
import urllib.error
import urllib.request
from dataclasses import replace

from neurobisim.devices.boards.replay import ReplayStream
from neurobisim.pipeline import export, simulate

STEADY, LAPSE = "neutral:40,high:210", "neutral:40,high:70,low:70,high:70"


def small(course, seed=0):
    return simulate(course, seed=seed, n_channels=2, sfreq=128)


def saved(path, course=STEADY, seed=0, day=None):
    """A recording of another program, from that day of March 2024."""
    export(replace(small(course, seed), started=day and f"2024-03-{day:02}T09:30:00"), path)
    return path


def headset(course, seed=0, speed=0):
    """A stand-in for a real one: it has a board's name, and no known end."""
    stream = ReplayStream(small(course, seed), speed)
    stream.info = replace(stream.info, board="muse-2", length=math.inf)
    return stream


def call(address, method="GET", sent=None, **headers):
    """The status, and the body as JSON or else as bytes."""
    body = sent if isinstance(sent, bytes | None) else json.dumps(sent).encode()
    try:
        answer = urllib.request.urlopen(urllib.request.Request(address, body, headers, method=method))
    except urllib.error.HTTPError as error:
        answer = error
    with answer:
        content = answer.read()
        return answer.status, json.loads(content) if "json" in answer.headers.get("Content-Type", "") else content


def of_day(day, course="neutral:90", seed=None):
    """Two electrodes at the front and two over the middle, with that day's fit."""
    return simulate(course, seed=day if seed is None else seed, n_channels=4, sfreq=100, day=day)
