"""A dry run of 100 simulated ten-minute recordings, against replaying each with `live`.

python benchmarks/dry_run.py
"""

from __future__ import annotations

import json
import subprocess
import tempfile
import time
from pathlib import Path

from joblib import Parallel, delayed
from measure import NEUROBISIM, describe_machine, require, table

from neurobisim import data
from neurobisim.devices.store.reader import read_feedback
from neurobisim.pipeline import LiveSession, export, simulate
from neurobisim.pipeline.cells.rewards import outcomes_of, reward_shares

RECORDINGS, REPLAYED = 100, 10


def write_recording(folder: Path, number: int) -> None:
    course = f"neutral:60,neutral+{number % 4}uV@12-15:540"
    export(simulate(course, seed=number, blinks=12, mains=50), folder / f"{number:03}.edf")


def timed(*arguments: object) -> tuple[float, bytes]:
    start = time.perf_counter()
    output = subprocess.run([NEUROBISIM, *map(str, arguments)], capture_output=True, check=True).stdout
    return time.perf_counter() - start, output


def main(folder: Path, scratch: Path) -> None:
    Parallel(-1)(delayed(write_recording)(folder, number) for number in range(RECORDINGS))
    (protocol := scratch / "p.toml").write_text(
        (data.folder / "smr.toml").read_text().replace("repeat = 3", "repeat = 8")
    )
    seconds, output = timed("group", folder, "--protocol", protocol, "--json")
    rows, commands_s, calls_s = json.loads(output)["sessions"], 0.0, 0.0
    for number, row in enumerate(rows[:: RECORDINGS // REPLAYED]):
        saved, flags = scratch / f"{number}.nbs", ("--file", row["path"], "--protocol", protocol, "--speed", 0)
        commands_s += timed("live", "--board", "replay", *flags, "-o", saved)[0]
        found = reward_shares(outcomes_of(read_feedback(saved)))
        require(found == {key: row[key] for key in found}, f"the replay of {row['path']} differs")
        start = time.perf_counter()
        LiveSession("replay", saved, file=row["path"], protocol=protocol, speed=0, overwrite=True).run()
        calls_s += time.perf_counter() - start
    ways = {"`group --protocol`": seconds, "`live`, one at a time": commands_s * RECORDINGS / REPLAYED}
    ways["`LiveSession`, in one process"] = calls_s * RECORDINGS / REPLAYED
    rows = [[way, f"{own:.0f} s", f"{own / seconds:.1f}"] for way, own in ways.items()]
    table([f"{RECORDINGS} recordings", "Time", "Times the dry run's"], rows)
    print(f"\n{REPLAYED} were replayed, and each gave the dry run's shares.")


if __name__ == "__main__":
    describe_machine()
    with tempfile.TemporaryDirectory() as recordings, tempfile.TemporaryDirectory() as others:
        main(Path(recordings), Path(others))
