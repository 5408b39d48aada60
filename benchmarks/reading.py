"""From OpenBCI text to trits, as a whole process, against the plain script that a user would write.

python benchmarks/reading.py
"""

from __future__ import annotations

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from measure import NEUROBISIM, describe_machine, require, run, table

from neurobisim.devices.simulator import Simulator

PLAIN = """
import sys, mne, numpy as np, pandas as pd
mne.set_log_level("ERROR")
frame = pd.read_csv(sys.argv[1], comment="%", skipinitialspace=True)
raw = mne.io.RawArray(frame.iloc[:, 1:9].to_numpy().T * 1e-6, mne.create_info(8, 250, "eeg"))
epochs = mne.Epochs(raw, mne.make_fixed_length_events(raw), tmin=0, tmax=0.996, baseline=None, detrend=1, preload=True)
options = dict(method="welch", n_fft=250, window="hann") if sys.argv[2] == "welch" else {}
power, hertz = epochs.compute_psd(fmin=8, fmax=30, **options).get_data(return_freqs=True)
ratio = (power[..., hertz >= 13].sum(-1) / power[..., hertz <= 12].sum(-1)).mean(1)
focus = 1 / (1 + np.exp(-2 * (ratio - 1)))
print("".join(np.where(focus > 0.66, "+", np.where(focus < 0.33, "-", "0"))))
"""
_OTHERS = [f"Accel Channel {i}" for i in range(3)] + ["Other"] * 7 + [f"Analog Channel {i}" for i in range(3)]
_NAMES = [
    "Sample Index",
    *(f"EXG Channel {i}" for i in range(8)),
    *_OTHERS,
    "Timestamp",
    "Other",
    "Timestamp (Formatted)",
]
_HEADER = "%OpenBCI Raw EEG Data\n%Number of channels = 8\n%Sample Rate = 250 Hz\n%Board = BoardCytonSerial\n"


def write_gui_file(path: Path, hours: int) -> None:
    """The layout of GUI 5, with its full-length decimals. One simulated hour is repeated."""
    samples = Simulator("low:1200,neutral:1200,high:1200", mains=50).recording().samples.astype(np.float64) + 20_000.1
    with path.open("wb") as stream:
        stream.write(f"{_HEADER}{', '.join(_NAMES)}\n".encode())
        for first in range(0, hours * len(samples), 100_000):
            index = np.arange(first, first + 100_000)
            stamps = 1.7e9 + np.ceil((index + 1) / 120) * 0.48  # bursts, as from a dongle
            numbers = np.column_stack(
                [index % 256, samples[index % len(samples)], np.zeros((len(index), 13)), stamps, 0 * index]
            )
            clock = pl.from_epoch(pl.Series((stamps * 1000).astype(np.int64)), "ms").dt.strftime(
                "%Y-%m-%d %H:%M:%S%.3f"
            )
            stream.write(
                pl.DataFrame(numbers)
                .with_columns(clock=clock)
                .write_csv(include_header=False)
                .replace(",", ", ")
                .encode()
            )


def main(folder: Path) -> None:
    path = folder / "OpenBCI-RAW.txt"
    write_gui_file(path, 1)
    hour, megabytes = run(NEUROBISIM, "trits", path, "--json", repeats=5), path.stat().st_size / 1e6
    plain = {method: run(sys.executable, "-c", PLAIN, path, method, repeats=3) for method in ("welch", "default")}
    trits, expected = json.loads(hour.output)["trits"], plain["welch"].output.strip()
    require(
        np.mean([a == b for a, b in zip(trits, expected, strict=True)]) > 0.99, "the trits differ from the script's"
    )
    write_gui_file(path, 10)
    night = run(NEUROBISIM, "trits", path, "--json")
    require(json.loads(night.output)["trits"] == trits * 10, "ten hours are not ten times the hour")
    rows = [
        [f"1 hour ({megabytes:.0f} MB), `neurobisim trits`", hour, "1.0x"],
        *(
            [f"1 hour, plain script with `compute_psd`, {name} method", one, f"{one.seconds / hour.seconds:.1f}x"]
            for name, one in plain.items()
        ),
        ["10 hours, `neurobisim trits`", night, f"{night.seconds / hour.seconds:.1f}x"],
    ]
    table(["8 channels of OpenBCI text", "Time and memory", "Time against the first row"], rows)


if __name__ == "__main__":
    describe_machine()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
