"""Mind Monitor's slow exports, which have band powers and no signal."""

from dataclasses import replace

import numpy as np
import pytest
from formats import EPOCH, MUSE, when

from neurobisim.devices import read_recording
from neurobisim.pipeline import (
    LiveSession,
    NeurobisimError,
    calibrate,
    compare,
    export,
    group,
    preserves,
    simulate,
    trits,
    verify,
)

BANDS = ("Delta", "Theta", "Alpha", "Beta", "Gamma")
ALPHA_AND_BETA = {"-": (1.1, 0.3), "0": (0.8, 0.78), "+": (0.4, 0.9)}


def exported(course, step_s=1.0, seed=0, stamp=when, off=(), bad=(), start=EPOCH):
    """``course`` has a level for each second. In ``off`` seconds the powers freeze, and in ``bad`` TP9 is off."""
    rng, rows = np.random.default_rng(seed), []
    for time in np.arange(0, len(course), step_s):
        if int(time) not in off:
            powers = np.repeat([0.8, 0.5, *ALPHA_AND_BETA[course[int(time)]], 0.0], 4) + rng.normal(0, 0.04, 20)
        shown = powers + np.eye(20)[12] * 3 * (int(time) in bad)
        fit = [4 if int(time) in bad else 1, 1, 2, 1]
        rows.append([stamp(start + time + rng.uniform(0, 0.02)), *np.round(shown, 5), *[812.3] * 4, 1, *fit, ""])
    names = [f"{band}_{name}" for band in (*BANDS, "RAW") for name in MUSE]
    head = ["TimeStamp", *names, "HeadBandOn", *(f"HSI_{name}" for name in MUSE), "Elements"]
    return "\n".join(",".join(map(str, row)) for row in [head, *rows]) + "\n"


COURSE = "-" * 10 + "+" * 10 + "0" * 10


@pytest.mark.parametrize(
    "how",
    [
        {},
        {"step_s": 0.5},
        {"step_s": 0.1},
        {"stamp": lambda time: when(time)[14:21], "start": EPOCH - EPOCH % 3600 + 3585},
        {
            "stamp": lambda time: when(time, "%m/%d/%Y %I:%M:%S %p   "),
            "step_s": 0.5,
            "start": EPOCH - EPOCH % 86400 + 46785,
        },
    ],
    ids=["1 Hz", "2 Hz", "10 Hz", "spreadsheet", "past one o'clock"],
)
def test_each_second_is_a_cell(write, how):
    found = trits(write("a.csv", exported(COURSE, **how)))
    assert (found.trits, found.step_s, "Mind Monitor's, and not ours" in found.notes[0]) == (COURSE, 1, True)


def test_frozen_rows_lost_rows_and_a_bad_fit_have_no_value(write):
    lines = exported(COURSE, off=range(3, 6), bad=range(7, 9)).splitlines()
    found = trits(write("a.csv", "\n".join(lines[:14] + lines[17:])))
    assert found.trits == "---...----+++...++++0000000000"
    assert found.table()["usable_channels"].to_list()[6:10] == [4, 3, 3, 4]
    assert found.table()["smr"].is_null().all()


def test_rest_a_target_a_comparison_and_a_study(write, tmp_path):
    courses = {"rest": "0" * 60, "task": "+" * 60, "a": "+" * 300, "b": "+" * 120 + "-" * 90 + "+" * 120}
    rest, task, a, b = (
        write(f"s1-{name}.csv", exported(own, 1.01, seed)) for seed, (name, own) in enumerate(courses.items())
    )
    me = calibrate(rest, target=task)
    for options in ({"baseline": rest}, {"baseline": rest, "target": me}, {"baseline": rest, "metric": "theta-beta"}):
        assert [compare(a, other, **options).verdict for other in (task, b)] == ["bisimilar", "not-bisimilar"]
    compare(a, b, target=me, witness=tmp_path / "w.json", report=tmp_path / "r.html")
    assert verify(tmp_path / "w.json", a, b).valid
    assert "the recording app&#39;s own" in (tmp_path / "r.html").read_text()
    assert list(map(len, group(tmp_path, baseline="*rest*", cache=False, jobs=1).classes)) == [2, 1, 1]


def test_they_are_never_mixed_with_a_signal(write, tmp_path):
    bands, raw = write("a.csv", exported("0" * 60)), replace(simulate("neutral:60", n_channels=4), channels=MUSE)
    mixes = (
        lambda: compare(bands, raw),
        lambda: trits(raw, baseline=bands),
        lambda: trits(raw, baseline=calibrate(bands)),
        lambda: calibrate(raw, target=bands),
    )
    for mix in mixes:
        with pytest.raises(NeurobisimError, match="are not mixed"):
            mix()
    export(raw, tmp_path / "b.edf")
    assert len(group(tmp_path, cache=False, jobs=1).montages) == 2


@pytest.mark.parametrize(
    "ask",
    [
        lambda path: trits(path, metric="smr", baseline=path),
        lambda path: trits(path, metric="fisher-rao", baseline=path),
        lambda path: trits(path, rereference="average"),
        lambda path: export(path, path.with_name("out.csv")),
        lambda path: preserves(path, path),
        lambda path: read_recording(path).to_mne(),
        lambda path: LiveSession("replay", path.with_name("a.nbs"), file=path),
    ],
)
def test_what_needs_the_signal_is_refused(write, ask):
    with pytest.raises(NeurobisimError, match="needs the raw signal"):
        ask(write("a.csv", exported("0" * 60)))


def test_rows_that_are_too_far_apart_or_have_no_seconds(write):
    with pytest.raises(NeurobisimError, match="a row every 60 s"):
        trits(write("a.csv", exported("0" * 600, 60)))
    coarse = write("b.csv", exported(COURSE * 6, stamp=lambda time: when(time, "%m/%d/%Y %H:%M")))
    with pytest.raises(NeurobisimError, match="stamps lack seconds"):
        trits(coarse)
    assert trits(coarse, sfreq=1).trits == COURSE * 6
