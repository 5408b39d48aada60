"""Everyday commands beside plain scripts, as whole processes that take turns.

python benchmarks/everyday.py [A.edf B.edf]

Without files, it simulates two 20-minute recordings of a Muse's shape. Either way, 5 to 65 s is taken as rest.
"""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

from measure import NEUROBISIM, compile_sources, describe_machine, in_turns, require, table

from neurobisim.pipeline import export, simulate

READ = """
import sys, mne
for path in sys.argv[1:]:
    raw = mne.io.read_raw_edf(path, preload=True, verbose="error")
"""
EPOCHS = """    epochs = mne.make_fixed_length_epochs(raw, 1.0, preload=True, verbose="error")
    epochs.compute_psd("welch", verbose="error")
"""
ARRAY = """    data, n = raw.get_data(), round(raw.info["sfreq"])
    for channel in data[:, : data.shape[1] // n * n].reshape(len(data), -1, n):
        mne.time_frequency.psd_array_welch(channel, n, n_fft=n, verbose="error")
"""
ROUNDS = 21


def main(files: list[str]) -> None:
    describe_machine()
    compile_sources()
    with tempfile.TemporaryDirectory() as scratch:
        for seed, course in enumerate(() if files else ("high:1135", "high:400,low:300,high:435")):
            files.append(str(Path(scratch, f"{seed}.edf")))
            export(simulate(f"neutral:65,{course}", seed=seed, n_channels=4, sfreq=256, blinks=12), files[-1])
        commands = {
            "`neurobisim compare`, to a verdict": [NEUROBISIM, "compare", *files, "--baseline", "5:65"],
            "MNE alone: `Epochs` and `compute_psd`": [sys.executable, "-c", READ + EPOCHS, *files],
            "MNE alone: `psd_array_welch` on each channel": [sys.executable, "-c", READ + ARRAY, *files],
        }
        runs = in_turns(commands, ROUNDS)
    ours, *peers = runs.values()
    require(ours.code in (0, 1, 3) and not any(peer.code for peer in peers), "a command failed")
    rows = [[name, own, f"{own.against(ours):.1f}x"] for name, own in runs.items()]
    table(["Two 20-minute recordings", "Time and memory", "Time against the first row"], rows)
    commands = {
        "`import numpy`": [sys.executable, "-c", "import numpy"],
        "`neurobisim --help`": [NEUROBISIM, "--help"],
        "`neurobisim compare --help`": [NEUROBISIM, "compare", "--help"],
    }
    runs = in_turns(commands, ROUNDS)
    rows = [[name, own, f"{own.against(runs['`import numpy`']):.1f}x"] for name, own in runs.items()]
    table(["Starting", "Time and memory", "Time against the first row"], rows)


if __name__ == "__main__":
    main(sys.argv[1:])
