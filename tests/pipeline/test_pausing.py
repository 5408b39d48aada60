"""A pause: its EEG is saved, and counts toward nothing."""

import numpy as np
import pytest
from sessions import ScriptedBoard, stored_trits

from neurobisim.devices import read_recording, simulate
from neurobisim.devices.pauses import SEAM
from neurobisim.pipeline import LiveSession, Stream, compare, export, history, refines, trits

PROTOCOL = """phase = [{name = "rest", seconds = 40, baseline = true}, {name = "train", seconds = 120}]
rule = [{during = "train", level = "+", share = 0.8}]"""


def fed(path, eeg, pauses, **options):
    """`pauses` are the seconds of the recording at which it is paused and goes on, in turn."""
    with Stream(path, sfreq=eeg.sfreq, channels=eeg.channels, **options) as stream:
        for at, part in enumerate(np.split(eeg.samples, [round(seconds * eeg.sfreq) for seconds in pauses])):
            (stream.pause if at % 2 else stream.resume)()
            stream.feed(part.T)
            assert stream.feedback["word"] == "paused" if at % 2 else not stream.is_paused
    return stream


def test_a_minutes_break_is_no_failure_and_the_training_keeps_its_length(tmp_path, write):
    eeg, options = simulate("neutral:40,high:60,low:60,high:100"), {"protocol": write("p.toml", PROTOCOL)}
    stream = fed(tmp_path / "a.nbs", eeg, (100, 160), **options)
    summary, saved = stream.state()["summary"], read_recording(stream.path)
    assert (summary["seconds"], len(stream.trits), stream.result.verdict) == (160, 120, "refines")
    assert summary["shares"]["+"] > 0.95 and summary["usable"] > 0.98
    np.testing.assert_array_equal(saved.samples, eeg.samples[: 220 * 250 - SEAM])
    assert trits(stream.path).trits == stored_trits(stream.path) == stream.trits
    steady = fed(tmp_path / "b.nbs", simulate("neutral:40,high:130", seed=1), (), **options)
    assert compare(stream.path, steady.path).holds and refines(spec=options["protocol"], impl=stream.path).holds
    assert history("ada").add(stream.path).summary.in_target == pytest.approx(summary["shares"]["+"], abs=1e-3)


@pytest.mark.parametrize("seed", range(6))
def test_wherever_it_is_paused_every_road_gives_the_live_cells(tmp_path, seed):
    rng = np.random.default_rng(seed)
    eeg, pauses = simulate("neutral:50,high:20,low:20", seed=seed, n_channels=2), np.sort(rng.uniform(1, 89, 5))
    pauses[1], pauses[3] = pauses[0] + min(3, pauses[1] - pauses[0]), pauses[2] + (pauses[3] - pauses[2]) * (seed % 2)
    stream = fed(tmp_path / "a.nbs", eeg, pauses[: 4 + (pauses[4] > 70)], baseline_seconds=30 * (seed % 3 == 0))
    assert trits(stream.path).trits == stream.trits != ""
    if seed % 3:
        export(stream.path, tmp_path / "a_raw.fif")
        assert read_recording(tmp_path / "a_raw.fif").n_samples == eeg.n_samples
        assert trits(tmp_path / "a_raw.fif").trits == stream.trits


def test_a_headset_that_is_off_during_a_pause_costs_the_training_nothing(tmp_path):
    eeg = simulate("high:60")
    board = ScriptedBoard(eeg, range(250, eeg.n_samples, 250))
    with LiveSession(board, tmp_path / "a.nbs", clock=board.clock, baseline_seconds=0, seconds=30) as session:
        while board.now < 9.5:
            session.step()
        session.pause()
        session.step()
        session.mark("tea")
        for _ in range(20):
            board.chunks.popleft()
        board.silent, board.now = True, 30.99
        session.step()
        assert session.state()["seconds"] == 10
        session.resume()
        board.silent = False
        while session.step():
            pass
    assert (len(cells := trits(session.path).trits), cells.count("+") >= 29) == (30, True)
    assert [(round(at / 250), name) for at, name in read_recording(session.path).markers][:2] == [
        (10, "session paused"),
        (31, "tea"),
    ]
