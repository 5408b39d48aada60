"""Outlets of real liblsl on this machine, declared as real senders declare theirs."""

import threading
import time
from contextlib import contextmanager

import numpy as np
import pytest
from sessions import step_until

from neurobisim.devices import read_recording
from neurobisim.devices.boards.stamp_counter import StampCounter
from neurobisim.pipeline import LiveSession, NeurobisimError, simulate

X = np.float32(simulate("low:30", n_channels=8, sfreq=256).samples)
MUSE = ["TP9", "AF7", "AF8", "TP10", "Right AUX"]


def outlet(lsl, name, kind, labels, rate, source="", unit="", form="float32"):
    count = labels if isinstance(labels, int) else len(labels)
    info = lsl.StreamInfo(name, kind, count, rate, form, source)
    if not isinstance(labels, int):
        info.set_channel_labels(labels)
        info.set_channel_units([unit or "none"] * count)
    return lsl.StreamOutlet(info)


def session_of(tmp_path, **options):
    return LiveSession("lsl", tmp_path / "a.nbs", baseline_seconds=0, **options)


@contextmanager
def sending(lsl, rate, *streams):
    """Each is (outlet, rows), sent over and over in real time."""
    done, start = threading.Event(), lsl.local_clock()

    def send():
        at = 0
        while not done.wait(0.02):
            places = np.arange(at, at := int((lsl.local_clock() - start) * rate))
            for one, rows in streams if len(places) else ():
                one.push_chunk(np.float32(rows[places % len(rows)]), (start + places / rate).tolist())

    (thread := threading.Thread(target=send)).start()
    try:
        yield
    finally:
        done.set(), thread.join()


def test_muse_lsl_has_unix_stamps_other_streams_of_its_name_and_dropouts(lsl, alone, tmp_path):
    eeg = outlet(lsl, "Muse", "EEG", MUSE, 256, "Muse00:55", "microvolts")
    others = [outlet(lsl, "Muse", kind, ["X", "Y", "Z"], 52, "Muse00:55") for kind in ("ACC", "GYRO")]
    cues = outlet(lsl, "cues", "Markers", 1, 0, form="string")
    places = np.arange(3072)
    kept = places[(places < 400) | ((places - 400) % 360 >= 48) | (places > 2900)]
    with session_of(tmp_path, stream="Mu") as session:
        unix, local = time.time(), lsl.local_clock()
        cues.push_sample(["go"], local + 1000 / 255.93)
        for packet in np.array_split(kept, len(kept) // 12):
            eeg.push_chunk(X[packet, :5], (unix + packet / 255.93).tolist())
            session.step()
        step_until(session, lambda state: state["seconds"] >= 12)
    saved = read_recording(session.path)
    assert (saved.channels, saved.markers, len(others)) == (tuple(MUSE[:4]), ((1000, "go"),), 2)
    assert saved.gap_spans() == [((400 + 360 * at) / 256, 48 / 256) for at in range(7)]


def test_only_the_same_source_is_returned_to(lsl, alone, tmp_path):
    def muse(source, unit="microvolts"):
        return outlet(lsl, "Muse", "EEG", MUSE, 256, source, unit)

    mine, theirs = muse("Muse00:55"), muse("Muse00:66")
    with pytest.raises(NeurobisimError, match=r"several LSL streams fit.*Muse00:66"):
        session_of(tmp_path, stream="Muse")
    with session_of(tmp_path, stream="Muse00:55") as session:
        start = lsl.local_clock()
        mine.push_chunk(X[:256, :5], (start + np.arange(256) / 256).tolist())
        step_until(session, lambda state: state["seconds"] >= 1)
        mine = muse("Muse00:55", "millivolts")
        with sending(lsl, 256, (theirs, X[:, :5]), (mine, X[:, :5] / 1000)):
            for _ in range(250):
                session.step(), time.sleep(0.01)
        mine = muse("Muse00:55")
        step_until(session, lambda _: mine.have_consumers())
        mine.push_chunk(X[256:768, :5], (start + 20 + np.arange(512) / 256).tolist())
        step_until(session, lambda state: state["gaps"] == 1)
    np.testing.assert_array_equal(read_recording(session.path).samples, X[:768, :4])


def test_openbci_s_gui_types_everything_as_eeg_and_may_misstate_the_rate(lsl, alone, tmp_path, rng):
    signals = X[:, :4], rng.lognormal(np.log([20, 9, 12, 4, 1.5]), 0.3, (999, 5)), 2.0 * (np.arange(200)[:, None] == 50)
    streams = [(outlet(lsl, f"obci_eeg{at}", "EEG", rows.shape[1], 256), rows) for at, rows in enumerate(signals)]
    with sending(lsl, 200, *streams):
        session = session_of(tmp_path, seconds=2.5).run()
    saved = read_recording(session.path)
    assert (saved.sfreq, len(saved.channels), len(saved.gaps), {name for _, name in saved.markers}) == (
        200,
        4,
        0,
        {"2"},
    )
    first = np.flatnonzero((X[:, :4] == saved.samples[0]).all(axis=1))[0]
    assert {(first + position) % 200 for position, _ in saved.markers if position} == {50}


def test_a_stream_that_was_silent_at_first_is_judged_once_there_is_enough(lsl, alone, tmp_path):
    eeg = outlet(lsl, "amp", "EEG", 4, 256)
    with (
        pytest.raises(NeurobisimError, match="says 256 Hz but runs at 200"),
        session_of(tmp_path, stream="amp") as session,
    ):
        eeg.push_chunk(X[:1000, :4], (lsl.local_clock() + np.arange(1000) / 200).tolist())
        step_until(session, lambda state: state["seconds"] > 5)


@pytest.mark.parametrize("is_sending", [False, True])
def test_a_unicorn_s_sensors_are_no_eeg(lsl, alone, tmp_path, rng, is_sending):
    sensors = [*(rng.normal(mean, 0.004, len(X)) for mean in (0.05, 0.95, -0.2)), *rng.normal(0, 9, (3, len(X)))]
    rows = np.column_stack([X, *sensors, np.full(len(X), 73.3), np.arange(len(X)), np.ones(len(X))])
    eeg = outlet(lsl, "UN-2019.05.51", "EEG", 17, 250)
    with sending(lsl, 250, *[(eeg, rows)] * is_sending):
        assert len(session_of(tmp_path)._info.channels) == 8


def test_mne_lsl_s_annotations_and_unit_and_a_trigger_channel(lsl, alone, tmp_path):
    eeg = outlet(lsl, "actiCHamp-1234", "EEG", ["Fp1", "Fp2", "Markers"], 256, unit="0")
    notes = outlet(lsl, "player-annotations", "annotations", ["rest", "task"], 0)
    rows = np.column_stack([X[:768, :2], np.where((np.arange(768) >= 300) & (np.arange(768) < 320), 5, 0)])
    with session_of(tmp_path, stream="actiCHamp") as session:
        start = lsl.local_clock()
        notes.push_sample([0, -1], start + 2)
        for part in np.array_split(np.arange(768), 77):
            eeg.push_chunk(np.float32(rows[part]), (start + part / 256).tolist())
            session.step(), time.sleep(0.002)
        step_until(session, lambda state: state["seconds"] >= 3 and len(state["markers"]) == 2)
    saved = read_recording(session.path)
    assert saved.markers == ((300, "5"), (512, "task"))
    np.testing.assert_array_equal(saved.samples, X[:768, :2])


def counted(packets, stamps):
    counter = StampCounter(256)
    fed = [counter.feed(packet, stamps[packet], flush=False) for packet in packets]
    rows, _, counts = map(np.concatenate, zip(*fed, counter.feed(packets[0][:0], stamps[:0], flush=True), strict=True))
    return rows.tolist(), (counts - 1).tolist()


def test_a_late_packet_and_a_stall_that_catches_up_are_no_loss(rng):
    packets, places = np.split(np.arange(1200), 100), list(range(1200))
    swapped = [*packets[:40], packets[41], packets[40], *packets[42:]]
    assert counted(swapped, np.arange(1200) / 256) == (places, places)
    arrivals = np.arange(1200) // 12 * 12 + np.repeat(rng.uniform(0, 2, 100), 12)
    stalled = np.where(np.arange(1200) >= 600, np.maximum(arrivals, 645), arrivals)
    assert counted(packets, stalled / 256) == (places, places)


def test_a_late_push_that_catches_up_is_no_loss(rng):
    pushes = np.arange(1, 500) * 10 / 256 + rng.uniform(0, 2e-4, 499)
    pushes[75::75] += 0.02
    stamps = (pushes[:, None] - np.arange(9, -1, -1) / 256).ravel()
    assert counted(np.split(np.arange(4990), 499), stamps) == (list(range(4990)),) * 2
