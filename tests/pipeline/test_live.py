import json
import os
import subprocess
import sys
import time
from collections import deque
from dataclasses import replace

import numpy as np
import pytest
from sessions import COMMAND, ScriptedBoard, query, stored_trits

from neurobisim import data
from neurobisim.devices import read_recording, simulate
from neurobisim.pipeline import LiveSession, NeurobisimError, calibrate, compare, export, inspect, trits

SETTINGS = [
    {"baseline_seconds": 0},
    {"baseline_seconds": 0, "window": 2, "hop": 0.3, "smooth": 3, "channels": "O1,Fp1"},
    {"baseline_seconds": 0, "window": 0.5, "hop": 1.5, "block": 6},
    {},
    {"baseline_seconds": 0, "crop": "3.3:50.1", "block": 4},
    {"baseline": "0:31", "crop": "20:"},
    {"metric": ["fisher-rao", "engagement"], "block": 4},
    {"preset": "state", "baseline_seconds": 30},
]


def flat_out(path, course, **options):
    return LiveSession("simulator", path, course=course, speed=0, **{"baseline_seconds": 0, **options})


def scripted(path, course, chunk=25, **options):
    recording = simulate(course) if isinstance(course, str) else course
    board = ScriptedBoard(recording, range(chunk, recording.n_samples, chunk))
    return board, LiveSession(board, path, clock=board.clock, **{"baseline_seconds": 0, **options})


@pytest.mark.parametrize("options", SETTINGS)
@pytest.mark.parametrize("seed", range(4))
def test_live_cells_equal_offline_cells_for_any_chunking_and_with_gaps(tmp_path, options, seed):
    rng = np.random.default_rng(seed)
    recording = simulate("neutral:35,high:20,0.34:15", seed=seed, blinks=20, mains=60, dropouts=5)
    board = ScriptedBoard(recording, np.sort(rng.integers(0, recording.n_samples, 8**seed * 3)))
    with LiveSession(board, tmp_path / "a.nbs", clock=board.clock, **options) as session:
        while session.step():
            pass
    offline = trits(session.path)
    assert len(recording.gaps)
    assert read_recording(session.path).gaps.tolist() == recording.gaps.tolist()
    assert stored_trits(session.path) == offline.trits != ""
    stored = np.array(query(session.path, "SELECT focus FROM cells ORDER BY number"), float)[:, 0]
    np.testing.assert_allclose(stored, offline.focus, rtol=0, atol=1e-12)


def test_feedback_slides_five_times_a_second_while_cells_come_once(tmp_path):
    _, session = scripted(tmp_path / "a.nbs", "low:4,neutral:4,high:4", chunk=5)
    seen = []
    with session:
        while session.step():
            seen.append(session.state()["feedback"])
    assert len({feedback["focus"] for feedback in seen}) >= 5 * 11
    assert {(feedback["cell"], feedback["brightness"]) for feedback in seen} == {
        (".", 0.5),
        ("-", 0.2),
        ("0", 0.5),
        ("+", 1.0),
    }
    assert stored_trits(session.path) == "----0000++++"


def test_the_default_baseline_centres_someone_who_would_sit_at_full_brightness(tmp_path):
    session = flat_out(tmp_path / "a.nbs", "high:90", baseline_seconds=None).run()
    cells = stored_trits(session.path)
    assert (len(cells), cells.count("0") > 30) == (60, True)
    assert read_recording(session.path).markers == ((0, "baseline"), (7500, "baseline end"))


def test_the_signal_check_names_the_poor_electrodes(tmp_path):
    recording = simulate("low:5")
    _, session = scripted(tmp_path / "a.nbs", replace(recording, samples=recording.samples * [0, 0, 40, 1, 1, 1, 1, 1]))
    notices = session.subscribe("notice")
    session.run()
    (text,) = (notice["text"] for notice in notices)
    assert text.startswith("Signal check: 5 of 8 electrodes are good. Fp1, Fp2 are flat: check the lead. C3 is noisy")


def test_an_unusable_baseline_starts_again(tmp_path):
    recording = simulate("neutral:70")
    x = recording.samples * (np.arange(recording.n_samples) > 25 * 250)[:, None]
    _, session = scripted(tmp_path / "a.nbs", replace(recording, samples=x), 250, baseline_seconds=30)
    assert read_recording(session.run().path).stored.baseline == (30, 60)
    assert len(stored_trits(session.path)) == 10


def test_silence_raises_the_alarm_and_late_samples_leave_no_gap(tmp_path):
    board, session = scripted(tmp_path / "a.nbs", "high:20")
    with session:
        while board.now < 3:
            session.step()
        board.silent = True
        for now, alerted in ((7.9, False), (8.2, True), (9, True)):
            board.now = now
            session.step()
            assert (bool(session.state()["alert"]), board.reconnections) == (alerted, int(alerted))
            assert session.state()["feedback"]["brightness"] == 0.5
        board.silent = False
        board.chunks = deque(replace(chunk, stamps=np.maximum(chunk.stamps, 9)) for chunk in board.chunks)
        while session.step():
            pass
    assert (session.state()["alert"], session.state()["gaps"], stored_trits(session.path)) == (None, 0, "+" * 20)


def test_an_unconfirmed_gap_is_not_joined_if_the_program_dies(tmp_path):
    recording = replace(simulate("high:10"), gaps=np.array([[1000, 512]]))
    board, session = scripted(tmp_path / "a.nbs", recording)
    with session:
        while board.now < 6.5:
            session.step()
        while read_recording(session.path).n_samples <= 1000 if query(session.path, "SELECT 1 FROM chunks") else True:
            time.sleep(0.05)
        assert query(session.path, "SELECT * FROM gaps") == []
        assert read_recording(session.path).gaps.tolist() == [[1000, 512]]


def test_a_protocol_cues_marks_and_ends_the_session(tmp_path):
    _, session = scripted(tmp_path / "a.nbs", "neutral:60,high:400", 250, protocol=data.folder / "training.toml")
    shown = {}
    with session:
        while session.step():
            state = session.state()
            shown[state["phase"]["cue"]] = (state["feedback"]["on"], state["feedback"]["brightness"])
    assert list(shown.values()) == [(False, 0.5), (True, 1.0), (False, 0.5)]
    recording = read_recording(session.path)
    rounds = [(60 + 75 * n + after, name) for n in range(3) for after, name in ((0, "focus"), (45, "rest"))]
    assert [(at / 250, name) for at, name in recording.markers] == [(0, "baseline"), (60, "baseline end"), *rounds]
    assert recording.duration == 285


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[[phase]]\nname='a'", "needs a name and seconds"),
        ("[[phase]]\nname='a'\nsecond=3", "Did you mean 'seconds'"),
        ("[[phase]]\nname='a'\nseconds='3'", "got `str` - at `phase"),
        ("[[phase]]\nname='a'\nseconds=5\nbaseline=true", "from 30"),
        ("repeat=99999999\n[[phase]]\nname='a'\nseconds=5", "at most 10,000"),
        ("version=2", "version 1"),
        ("[[phase", "not valid TOML"),
    ],
)
def test_a_bad_protocol_is_refused_before_recording(tmp_path, write, text, cause):
    with pytest.raises(NeurobisimError, match=cause):
        flat_out(tmp_path / "a.nbs", "low:9", protocol=write("p.toml", text))


@pytest.mark.parametrize(("crop", "cells"), [("go", "++++"), ("go:", "++++---"), (":stop", "--++++"), ("1:go", "-")])
def test_cropping_by_marker_is_stored_with_the_session(tmp_path, crop, cells):
    path = flat_out(tmp_path / "a.nbs", "low:2,go=high:4,stop=low:3", crop=crop).run().path
    assert (stored_trits(path), trits(path).trits, len(trits(path, crop="0:").trits)) == (cells, cells, 9)


def test_a_phase_of_the_protocol_can_be_named_as_the_baseline(tmp_path, write):
    phases = "".join(
        f"[[phase]]\nname='{name}'\nseconds={s}\n" for name, s in (("settle", 5), ("rest", 30), ("task", 4))
    )
    path = flat_out(tmp_path / "a.nbs", "low:35,high:9", protocol=write("p.toml", phases), baseline="rest").run().path
    assert (read_recording(path).stored.baseline, stored_trits(path), trits(path).trits) == ((5, 35), "++++", "++++")


def test_a_session_opens_before_its_first_sample(tmp_path):
    _, session = scripted(tmp_path / "a.nbs", "low:2")
    with session:
        assert (inspect(session.path)["n_samples"], compare(session.path, session.path).verdict) == (0, "unknown")
        session.step()


def test_a_marker_from_the_api_lands_at_the_present_sample(tmp_path):
    _, session = scripted(tmp_path / "a.nbs", "low:4", 250)
    with session:
        session.step()
        session.mark("'); DROP TABLE cells; --")
        while session.step():
            pass
    assert read_recording(session.path).markers == ((500, "'); DROP TABLE cells; --"),)


@pytest.mark.parametrize(
    ("model", "course", "parted_at", "verdict"),
    [
        ("sequence", "low:10,go=high:10", None, "bisimilar"),
        ("sequence", "low:10,go=high:4,low:6", 14, "not-bisimilar"),
        ("sequence", "low:10,go=high:11", 20, "not-bisimilar"),
        ("sequence", "low:10,go=high:5", None, "not-bisimilar"),
        ("changes", "low:3,go=high:30", None, "bisimilar"),
        ("changes", "low:3,go=high:3,low:3", 6, "not-bisimilar"),
    ],
)
def test_a_reference_is_followed_and_the_verdict_is_that_of_compare(tmp_path, model, course, parted_at, verdict):
    reference = simulate("low:10,go=high:10", seed=5)
    session = flat_out(tmp_path / "a.nbs", course, reference=reference, model=model)
    cells = session.subscribe()
    session.run()
    states = [event["reference"] for event in cells]
    assert [state["state"] for state in states[:parted_at]] == ["matches so far"] * len(states[:parted_at])
    assert states[-1].get("window") == parted_at
    assert session.result.verdict == compare(session.path, reference, model=model).verdict == verdict


@pytest.mark.parametrize("model", ["dynamics", "response"])
def test_other_models_are_provisional_until_the_end(tmp_path, model):
    reference = simulate(",".join(["down=low:6,up=high:6"] * 3), seed=5)
    session = flat_out(tmp_path / "a.nbs", ",".join(["down=low:8,up=high:7"] * 4), reference=reference, model=model)
    cells = session.subscribe()
    session.run()
    states = [event["reference"] for event in cells]
    assert {state["state"] for state in states} == {"provisional"}
    assert list(dict.fromkeys(state.get("matches") for state in states)) == [None, False, True]
    assert session.result.verdict == "bisimilar"


def test_a_saved_session_replays_as_itself_baseline_and_all(tmp_path):
    first = flat_out(tmp_path / "a.nbs", "neutral:40,high:9,low:9", baseline_seconds=35, smooth=3).run().path
    again = LiveSession("replay", tmp_path / "b.nbs", file=first, speed=0, reference=first).run()
    assert again.result.verdict == compare(again.path, first).verdict == "bisimilar"
    assert read_recording(again.path).markers == read_recording(first).markers


def test_a_reference_without_a_baseline_keeps_the_session_uncalibrated(tmp_path):
    reference = simulate("high:50", seed=5)
    assert flat_out(tmp_path / "a.nbs", "high:50", reference=reference, baseline_seconds=None).run().result
    with pytest.raises(NeurobisimError, match="--reference-baseline"):
        flat_out(tmp_path / "b.nbs", "high:50", reference=reference, baseline_seconds=30)


def test_a_saved_calibration_serves_a_live_session(tmp_path):
    calibrate(simulate("neutral:40", seed=7), preset="state").save(tmp_path / "rest.json")
    options = {"preset": "state", "baseline": tmp_path / "rest.json", "reference": simulate("low:45,high:60", seed=5)}
    assert flat_out(tmp_path / "a.nbs", "low:70,high:50", **options).run().result.verdict == "bisimilar"


def test_sessions_with_other_stored_settings_meet_on_common_ones(tmp_path):
    calibrated = flat_out(tmp_path / "a.nbs", "low:30,high:20", baseline_seconds=30, window=2).run().path
    plain = flat_out(tmp_path / "b.nbs", "low:30,high:20", seed=1).run().path
    export(calibrated, tmp_path / "a.edf")
    result = compare(calibrated, plain)
    assert (result.verdict, result.settings["window"], len(result.notes)) == ("bisimilar", 1, 3)
    assert compare(tmp_path / "a.edf", calibrated).settings["window"] == 2


def test_a_viewer_that_never_reads_does_not_stall_the_session(tmp_path):
    command = [
        *COMMAND,
        "record",
        "--board",
        "simulator",
        "--course",
        "high:3000",
        "--speed",
        "0",
        "--jsonl",
        "-o",
        tmp_path / "a.nbs",
    ]
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        while not ((tmp_path / "a.nbs").exists() and len(stored_trits(tmp_path / "a.nbs")) == 3000):
            time.sleep(0.2)
        assert [json.loads(line)["window"] for line in process.stdout] == list(range(3000))


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_keys_set_markers_and_end_the_session_at_a_terminal(tmp_path):
    import pty

    keys, terminal = pty.openpty()
    command = [
        *COMMAND,
        "live",
        "--board",
        "simulator",
        "--course",
        "high:99",
        "--baseline-seconds",
        "0",
        "-o",
        tmp_path / "a.nbs",
    ]
    with subprocess.Popen(
        command, stdin=terminal, stdout=terminal, stderr=terminal, env=os.environ | {"TERM": "xterm"}
    ) as process:
        screen = b""
        while b"+  focused" not in screen:
            screen += os.read(keys, 9999)
        os.write(keys, b"7 q")
        while b"Saved" not in screen:
            screen += os.read(keys, 9999)
    os.close(keys)
    os.close(terminal)
    assert (process.returncode, [name for _, name in read_recording(tmp_path / "a.nbs").markers]) == (0, ["7", "mark"])
