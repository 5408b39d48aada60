"""Group simulated ten-minute sessions: cold, from the cache, and beside a plain MNE script with joblib.

python benchmarks/study.py [SESSIONS]
"""

from __future__ import annotations

import itertools
import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from joblib import Parallel, delayed
from measure import NEUROBISIM, describe_machine, require, table

from neurobisim.pipeline import compare, export, simulate

SESSIONS, SAMPLE = int(sys.argv[1]) if sys.argv[1:] else 1000, 12
COURSES = tuple(
    f"rest=neutral:60,go=neutral:{rest}" for rest in ("240,high:300", "240,low:300", "140,high:200,low:200", "540")
)
OPTIONS = {"preset": "state", "baseline": "rest"}
SCRIPT = """
import sys, pathlib, joblib, mne
def band_powers(path):
    raw = mne.io.read_raw_edf(path, preload=True, verbose="error")
    epochs = mne.make_fixed_length_epochs(raw, 1.0, preload=True, verbose="error")
    spectrum = epochs.compute_psd("welch", verbose="error")
    return [spectrum.get_data(fmin=low, fmax=high).mean((1, 2)) for low, high in ((4, 8), (8, 13), (13, 30))]
print(len(joblib.Parallel(-1)(map(joblib.delayed(band_powers), pathlib.Path(sys.argv[1]).glob("*.edf")))))
"""


def write_session(folder: Path, number: int) -> None:
    recording = simulate(COURSES[number % len(COURSES)], seed=number, blinks=12, mains=50)
    export(recording, folder / f"sub-{number // 10:03}_ses-{number % 10}.edf")


def timed(*command: object) -> tuple[float, float, Any]:
    """Wall seconds, the peak of the summed memory of the process and its workers, and the output."""
    with tempfile.TemporaryFile() as output:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(list(map(str, command)), stdout=output, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(one.memory_info().rss for one in (process, *process.children(recursive=True))))
            time.sleep(0.1)
        seconds = time.perf_counter() - start
        output.seek(0)
        return seconds, peak / 1e6, json.load(output)


def main(folder: Path, cache: Path) -> None:
    Parallel(-1)(delayed(write_session)(folder, number) for number in range(SESSIONS))
    flags = [folder, "--cache", cache, *(part for name, value in OPTIONS.items() for part in (f"--{name}", value))]
    cold, warm = (timed(NEUROBISIM, "group", "--json", *flags) for _ in range(2))
    script = timed(sys.executable, "-c", SCRIPT, folder)
    require(script[2] == SESSIONS, "the script failed")
    require(cold[2]["classes"] == warm[2]["classes"] and warm[2]["cached"] == SESSIONS, "the cache changed the classes")
    number = {path: index for index, paths in enumerate(cold[2]["classes"]) for path in paths}
    require(len(number) == SESSIONS, "sessions were left out")
    pairs = list(itertools.combinations(sorted(number)[:: SESSIONS // SAMPLE][:SAMPLE], 2))
    for a, b in pairs:
        is_same = compare(a, b, **OPTIONS).holds is True
        require(is_same == (number[a] == number[b]), f"`compare` disagrees on {a} and {b}")
    rows = [
        [name, f"{seconds:.1f} s", f"{megabytes:.0f} MB", f"{script[0] / seconds:.1f}x"]
        for name, (seconds, megabytes, _) in (("`group`", cold), ("from the cache", warm), ("the script", script))
    ]
    table([f"{SESSIONS:,} sessions", "Time", "Memory, all processes", "Speed-up"], rows)
    print(f"\nClass sizes: {list(map(len, cold[2]['classes']))}. `compare` agrees on all {len(pairs)} sampled pairs.")


if __name__ == "__main__":
    describe_machine()
    with tempfile.TemporaryDirectory() as sessions, tempfile.TemporaryDirectory() as scratch:
        main(Path(sessions), Path(scratch))
