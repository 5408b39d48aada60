"""Samples from another program: `Stream`, and BrainFlow's arrays."""

import tempfile

import numpy as np
import pytest

from neurobisim.devices import read_recording
from neurobisim.pipeline import LiveSession, NeurobisimError, Stream, compare, refines, simulate, trits

EEG = simulate("neutral:32,high:8,low:8,neutral:4", n_channels=4, sfreq=128, blinks=12)
DATA = EEG.samples.T


def opened(path=None, **options):
    return Stream(path, sfreq=EEG.sfreq, channels=EEG.channels, **options)


def pieces(data, rng):
    return np.split(data, np.sort(rng.integers(0, data.shape[1], rng.choice([0, 5, 150]))), axis=1)


@pytest.mark.parametrize(
    "options",
    [{"baseline_seconds": 0}, {}, {"preset": "state", "baseline_seconds": 30}, {"window": 2, "hop": 0.3, "smooth": 3}],
    ids=str,
)
def test_any_chunking_gives_the_cells_of_the_file(options, rng, tmp_path):
    played = LiveSession("replay", tmp_path / "played.nbs", file=saved(tmp_path), speed=0, **options).run()
    expected = trits(played.path)
    for trial in range(3):
        with opened(tmp_path / f"{trial}.nbs", **options) as stream:
            events = [event for chunk in pieces(DATA, rng) for event in stream.feed(chunk)]
        assert stream.trits == expected.trits == trits(stream.path).trits
        focus = np.array([event["focus"] for event in events], float)
        np.testing.assert_allclose(focus, expected.focus[: len(events)], atol=1e-6)
        assert len(events) > 10
    np.testing.assert_array_equal(read_recording(stream.path).samples, EEG.samples)


def saved(folder):
    with opened(folder / "raw.nbs", baseline_seconds=0) as stream:
        stream.feed(DATA)
    assert stream.trits == trits(EEG).trits
    return stream.path


def test_lost_samples_and_markers_keep_their_place(tmp_path):
    with opened(tmp_path / "s.nbs", baseline_seconds=0) as stream:
        stream.feed(DATA[:, :384])
        assert stream.feedback["cell"] == "0"
        stream.lose(256)
        assert stream.feedback["focus"] is None
        stream.mark("back")
        stream.feed(DATA[:, 640:900])
        stream.mark("earlier", 1.5)
    assert stream.trits == trits(stream.path).trits == "000..00"
    assert [tuple(one) for one in read_recording(stream.path).markers] == [(192, "earlier"), (640, "back")]


def test_a_loss_or_a_marker_after_the_last_sample_counts():
    rules = [{"usable": 0.8}, {"after": "go", "reach": "0", "within": 3}]
    for lost, expected in ((0, ["refines", "unknown"]), (640, ["does-not-refine", "unknown"])):
        with opened(rules=rules, baseline_seconds=0) as stream:
            stream.mark("go")
            stream.feed(DATA[:, :384])
            stream.mark("go")
            stream.lose(lost)
        assert (stream.trits, [row["verdict"] for row in stream.result.rules]) == (
            "000" + "." * (lost // 128),
            expected,
        )


def test_a_bad_chunk_is_named_and_costs_nothing_and_a_buffer_may_be_reused(tmp_path):
    buffer = DATA[:, :200].copy()
    with pytest.raises(NeurobisimError, match="shape"), opened(tmp_path / "s.nbs", baseline_seconds=0) as stream:
        stream.feed(buffer)
        buffer[:] = 0
        for bad, words in (
            (DATA[:, :50].T, "Give chunk.T"),
            (np.ones((24, 9)), "for_board"),
            (np.full((4, 9), 1.7e9), "holds times"),
            (DATA[0], r"shape \(4, samples\)"),
            ([[1], [2], [3], [4, 5]], "differ in length"),
            ([["a"]] * 4, "real numbers"),
        ):
            with pytest.raises(NeurobisimError, match=words):
                stream.feed(bad)
        assert stream.feed(np.zeros((4, 0))) == []
        stream.feed(DATA[:, 200:300].tolist())
        stream.feed(None)
    np.testing.assert_array_equal(read_recording(stream.path).samples, EEG.samples[:300])
    with pytest.raises(NeurobisimError, match="closed"):
        stream.feed(DATA)


def test_without_a_path_it_judges_and_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    rules = [{"after": "go", "reach": "+", "within": 3}]
    stream = opened(rules=rules, baseline_seconds=0)
    stream.feed(DATA[:, : 40 * 128])
    stream.mark("go")
    stream.feed(DATA[:, 40 * 128 : 42 * 128])
    assert stream.verdict["state"] == "open"
    stream.feed(DATA[:, 42 * 128 : 43 * 128])
    assert stream.verdict["state"] == "does-not-refine"
    result = stream.close()
    assert (result.rules[0]["seconds"], result.names, list(tmp_path.iterdir())) == (43, ["the stream"], [])
    result.save_report(tmp_path / "r.html")


def test_a_reference_is_followed_and_the_session_ends_when_its_time_is_up():
    with opened(reference=trits(EEG, crop=":10"), baseline_seconds=0, seconds=10) as stream:
        stream.feed(DATA[:, :640])
        assert (stream.finished, stream.verdict["state"]) == (False, "matches so far")
        assert (len(stream.feed(DATA[:, 640:])), stream.finished, stream.feed(DATA)) == (5, True, [])
    assert stream.result.verdict == stream.verdict["state"] == "bisimilar"


def cyton_array():
    """With a marker at 6 s, and without 0.8 s from 3 s on."""
    eeg = simulate("low:6,high:6", n_channels=8, sfreq=250).samples.T
    data, places = np.zeros((24, eeg.shape[1])), np.arange(eeg.shape[1])
    data[0], data[1:9], data[22], data[23, 1500] = places % 256, eeg, 1.7e9 + places // 25 / 10, 7
    data[9:12] = np.random.default_rng(0).normal(size=(3, len(places)))
    return np.delete(data, np.s_[750:950], axis=1)


def test_a_boards_arrays_bring_their_counter_and_markers(rng, tmp_path):
    data, rule = cyton_array(), [{"after": 7, "reach": "+", "within": 2}]
    for trial in range(3):
        with Stream.for_board(0, tmp_path / f"{trial}.nbs", baseline_seconds=0, rules=rule) as stream:
            for chunk in pieces(data, rng):
                stream.feed(chunk)
        assert (stream.trits, stream.result.verdict) == ("---.--++++++", "refines")
        assert [tuple(one) for one in read_recording(stream.path).markers] == [(1500, "7")]
    assert compare(stream.path, (data, 250)) and refines(spec=rule, impl=(data, 250))


def test_a_brainflow_array_is_recognised_or_refused():
    data = cyton_array()
    for found in (trits((data, 250)), trits((data.T, 250)), trits((data, 250), board="cyton")):
        assert (found.trits, len(found.signal.channels), found.cues) == ("---.--++++++", 8, ((6.0, "7"),))
    for odd, words in ((data[1:], "holds times"), (data.astype(np.float32), "blurs its times")):
        with pytest.raises(NeurobisimError, match=words):
            trits((odd, 250))
