"""What is not a brain is no state: offline, live, in a rest, and for someone whose eyes are closed."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import lfilter
from sessions import ScriptedBoard, picture, stored_trits
from users import expect

from neurobisim.pipeline import LiveSession, NeurobisimError, calibrate, compare, inspect, preserves, simulate, trits
from neurobisim.pipeline.app.session_page import serving
from neurobisim.pipeline.focus.screen import spikes
from neurobisim.pipeline.focus.windows import WindowCutter

REST_S = 40


def tone(hertz, size):
    return lambda x, t, rng: x + size * np.sin(2 * np.pi * hertz * t)[:, None]


def off_the_head(x, t, rng):
    return 8 * rng.normal(size=x.shape) + 30 * np.sin(2 * np.pi * 50 * t)[:, None]


def one_signal(x, t, rng):
    return lfilter([10], [1, -0.8], rng.normal(size=len(x)))[:, None] + 0.3 * rng.normal(size=x.shape)


def heartbeat(x, t, rng):
    return x + 60 * np.exp(-(((t % 0.83 - 0.4) / 0.012) ** 2) / 2)[:, None]


def knocks(x, t, rng):
    since = t % 0.7
    return x + (90 * np.exp(-since / 0.04) * np.sin(2 * np.pi * 18 * since))[:, None]


def railed(x, t, rng):
    return np.full_like(x, 2e6)


def rhythm(hertz, sharpness, shape, rng):
    """Each channel has a part of its own, and one that all share."""
    pole = sharpness * np.exp(2j * np.pi * hertz / 250)
    wave = lfilter([1], np.poly([pole, pole.conjugate()]).real, rng.normal(size=(shape[0], shape[1] + 1)), axis=0)
    return (wave[:, 1:] + 0.7 * wave[:, :1]) / wave.std()


def spoilt(intruder, level="neutral", start=REST_S, stop=None):
    """The simulator's rhythms are too steady to stand for a real rest here."""
    marked, rng = simulate(f"rest=neutral:{REST_S},train={level}:60", n_channels=4), np.random.default_rng(3)
    shape, part = marked.samples.shape, slice(start * 250, stop and stop * 250)
    alpha = np.where((np.arange(shape[0]) >= REST_S * 250) & (level == "high"), 3, 5)[:, None]
    samples = 6 * rhythm(0, 0.7, shape, rng) + alpha * rhythm(10, 0.97, shape, rng) + rng.normal(size=shape)
    samples[part] = intruder(samples[part], np.arange(len(samples[part])) / 250, rng)
    return replace(marked, samples=np.float32(samples))


def training(recording, **options):
    """Its cells, once the screen has had a few seconds."""
    return trits(recording, baseline="rest", **options).trits[REST_S + 6 :]


INTRUDERS = {"tone": tone(19.3, 30), "off": off_the_head, "one": one_signal, "heart": heartbeat, "knocks": knocks}


@pytest.mark.parametrize("metric", [None, "beta"])
@pytest.mark.parametrize("name", INTRUDERS)
def test_no_intruder_passes_for_a_state(name, metric):
    def share(recording, **options):
        return np.mean([cell in "+-" for cell in training(recording, metric=metric, inhibit="none", **options)])

    recording, clean = spoilt(INTRUDERS[name]), share(spoilt(tone(1, 0)))
    assert share(recording) < clean + 0.1
    assert not metric or share(recording, screen="none") > clean + 0.3


@pytest.mark.parametrize("hertz", [16.6, 31.25])
def test_focus_is_still_measured_under_a_tone(hertz):
    recording = spoilt(tone(hertz, 42), "high")
    assert training(recording).count("+") > 50
    assert any(f"steady tone near {hertz:.0f} Hz" in note for note in inspect(recording)["notes"])


@pytest.mark.parametrize(("intruder", "cause"), [(off_the_head, "headset is off"), (one_signal, "loose reference")])
def test_without_a_brain_there_is_no_cell_no_verdict_and_no_rest(intruder, cause):
    recording = spoilt(intruder)
    assert set(training(recording)) == {"."}
    result = compare(recording, spoilt(tone(1, 0), "high"), baseline="rest")
    assert result.holds is None and cause in result.reason
    with pytest.raises(NeurobisimError, match=f"baseline is no brain's signal.*{cause}"):
        trits(spoilt(intruder, start=0, stop=REST_S), baseline="rest")


def test_spikes_that_keep_swamping_the_signal_leave_no_state_in_between_and_cells_return_after_them():
    cells = training(spoilt(lambda x, t, rng: x + 4 / 3 * heartbeat(0, t, rng), stop=REST_S + 45))
    assert set(cells[:39]) <= {".", "0"} and cells[:39].count(".") > 30
    assert set(cells[43:]) == {"0"}


def test_clean_signal_keeps_its_cells():
    for seed in range(3):
        clean = simulate("low:40,neutral:40,high:40", seed=seed, blinks=10, mains=50)
        assert np.mean(trits(clean).cells == trits(clean, screen="none").cells) > 0.97


@pytest.mark.parametrize("sfreq", [90.0, 128.0, 140.0, 250.0, 512.0])
def test_the_coarse_envelope_misses_no_spike_wherever_it_falls(sfreq, rng, monkeypatch):
    size = round(sfreq)
    signal = rng.normal(size=(300, 3, size + round(spikes.LEAD_S * sfreq)))
    signal[np.arange(300), 0, -rng.integers(1, size, 300)] += rng.uniform(0.3, 1.3, 300) * sfreq**0.5
    is_sound = np.ones(signal.shape[:2], bool)
    found = spikes.cover_spikes(signal.copy(), is_sound, size, sfreq)[0]
    monkeypatch.setattr(spikes, "_NEAR", 0)
    assert 0.1 < found.mean() < 0.9
    assert np.array_equal(found, spikes.cover_spikes(signal, is_sound, size, sfreq)[0])


def test_a_guard_sees_the_tone_that_a_program_adds():
    assert preserves(spoilt(tone(1, 0)), spoilt(tone(19.3, 20), start=0)).holds is False


def test_a_rest_with_closed_eyes_gives_unknown():
    def alpha(x, t, rng):
        return x + 20 * rhythm(10, 0.985, x.shape, rng)

    closed, focused = spoilt(alpha, start=0, stop=REST_S), spoilt(tone(1, 0), "high")
    result = compare(closed, focused, baseline="rest")
    assert result.holds is None and "rest that looks like closed eyes" in result.reason
    assert compare(focused, focused, baseline="rest").holds
    assert not trits(closed, baseline="rest", metric="alpha").caveats.doubt


def test_theta_at_the_forehead_is_put_down_to_the_eyes_only_if_delta_goes_with_it(rng):
    def hints(wave):
        rest, task = (simulate("neutral:60", seed=seed, n_channels=8) for seed in (1, 2))
        eyes = replace(rest, channels=("F7", "F8", *rest.channels[2:]))
        added = task.samples + np.float32(np.outer(12 * wave / wave.std(), np.arange(8) < 2))
        found = calibrate(eyes, target=replace(eyes, samples=added)).separation
        assert any(one["band"] == "theta" for one in found.carriers)
        return found.looks_like

    pole, noise = 0.97 * np.exp(2j * np.pi * 6 / 250), rng.normal(size=15_000)
    assert "blinks" in hints(2 * lfilter([1], np.poly([0.9, 0.9]), noise))
    assert "blinks" not in hints(lfilter([1, 0, -1], np.poly([pole, pole.conjugate()]).real, noise))


@pytest.mark.parametrize("name", INTRUDERS)
def test_live_cells_are_the_offline_ones_however_the_samples_come(tmp_path, rng, name):
    recording = replace(spoilt(INTRUDERS[name], start=50, stop=75), markers=())
    board = ScriptedBoard(recording, np.sort(rng.integers(1, recording.n_samples, 60)))
    LiveSession(board, tmp_path / "a.nbs", clock=board.clock, baseline_seconds=REST_S, screen="brain").run()
    assert stored_trits(tmp_path / "a.nbs") == trits(tmp_path / "a.nbs").trits
    assert stored_trits(tmp_path / "a.nbs") != trits(tmp_path / "a.nbs", screen="none").trits


@pytest.mark.parametrize("name", ["tone", "heart", "knocks"])
@pytest.mark.parametrize("width", [1, 4])
def test_single_precision_does_not_round_a_window_by_the_size_of_its_batch(name, width):
    recording = spoilt(INTRUDERS[name], start=0)
    settings, rows = trits(recording, baseline="rest").recipe.settings, recording.samples[: 30 * 250, :width]

    def values(chunks):
        cutter = WindowCutter(settings, 250, (), range(width))
        return np.concatenate([cutter.feed(own, np.zeros(len(own), bool)).values for own in np.split(rows, chunks)])

    assert values(1).any()
    np.testing.assert_allclose(values(30), values(1), rtol=0, atol=1e-11)


@pytest.mark.parametrize(("intruder", "cause"), [(railed, "railed electrodes"), (off_the_head, "headset is off")])
def test_someone_with_closed_eyes_hears_that_there_is_no_signal(tmp_path, page, intruder, cause):
    recording = replace(spoilt(intruder, start=50, stop=70), markers=())
    board = ScriptedBoard(recording, range(250, recording.n_samples, 250))
    session = LiveSession(board, tmp_path / "a.nbs", clock=board.clock, baseline_seconds=REST_S, metric="alpha")
    with session, serving(session) as address:
        page.goto(address)
        page.click("#tone")
        while session.state()["seconds"] < 65:
            session.step()
        assert not session.state()["feedback"]["rewarded"]
        expect(page.locator("body")).to_have_attribute("data-cue", "trouble")
        expect(page.locator("#alert")).to_contain_text(cause)
        picture(page, f"outage-{intruder.__name__}")
        while session.state()["seconds"] < 90:
            session.step()
        expect(page.locator("#alert")).to_be_hidden()
        expect(page.locator("body")).to_have_attribute("data-cue", "train")
