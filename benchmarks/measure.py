"""What the benchmarks share: timing a whole process, and printing a table."""

from __future__ import annotations

import compileall
import importlib
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

NEUROBISIM = str(Path(sys.executable).with_name("neurobisim"))

# A child starts with its parent's peak memory, so a small launcher stands between them.
_LAUNCHER = """
import resource, signal, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[3:])
signal.signal(signal.SIGALRM, lambda *_: child.kill())
signal.alarm(int(float(sys.argv[2])))
code = None if child.wait() == -signal.SIGKILL else child.returncode
signal.alarm(0)
seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
open(sys.argv[1], "w").write(f"{seconds} {peak} {code}")
"""


class Run(NamedTuple):
    """``code`` is None if the time limit ended it."""

    seconds: float
    megabytes: float
    code: int | None
    output: str
    turns: Sequence[float] = ()
    """The seconds of each of its turns, if it took turns."""

    def against(self, other: Run) -> float:
        """How many times as long it takes. Within a turn the machine is equally quick, so it is the median turn's."""
        pairs = zip(self.turns, other.turns, strict=True) if self.turns else [(self.seconds, other.seconds)]
        return statistics.median(own / others for own, others in pairs)

    def __str__(self) -> str:
        return f"over {self.seconds:.0f} s" if self.code is None else f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def run(*command: Any, repeats: int = 1, limit_s: float = 600) -> Run:
    """Wall time and peak memory of a whole process: the run of median time."""
    runs = []
    for _ in range(repeats):
        with tempfile.NamedTemporaryFile("r") as figures:
            launch = [sys.executable, "-S", "-c", _LAUNCHER, figures.name, str(limit_s), *map(str, command)]
            output = subprocess.run(launch, capture_output=True, text=True, check=True).stdout
            seconds, peak, code = figures.read().split()
        megabytes = int(peak) / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
        runs.append(Run(float(seconds), megabytes, None if code == "None" else int(code), output))
        if runs[-1].code is None:
            break
    return sorted(runs, key=lambda one: one.seconds)[len(runs) // 2]


def in_turns(commands: Mapping[str, Sequence[Any]], rounds: int) -> dict[str, Run]:
    """The median run of each. They take turns, so that a slow minute of the machine's is shared."""
    runs = [[run(*command) for command in commands.values()] for _ in range(rounds)]
    return {
        name: sorted(own)[rounds // 2]._replace(turns=[one.seconds for one in own])
        for name, own in zip(commands, zip(*runs, strict=True), strict=True)
    }


def compile_sources() -> None:
    """To bytecode, as an installation would have."""
    for package in ("models", "devices", "pipeline"):
        compileall.compile_dir(importlib.import_module(f"neurobisim.{package}").__path__[0], quiet=1)


def require(condition: Any, what: str) -> None:
    """A figure for a wrong answer is worth nothing."""
    if not condition:
        sys.exit(f"benchmark failed: {what}")


def table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Markdown, a row as soon as it is measured."""
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def describe_machine() -> None:
    print(
        f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, {time.strftime('%Y-%m-%d')}"
    )
