"""A training that is made in the app."""

import wave
from pathlib import Path

import msgspec
import numpy as np
import pytest
from apps import call, headset, saved
from users import expect

from neurobisim.devices import read_recording
from neurobisim.pipeline import App, NeurobisimError, history
from neurobisim.pipeline.app import plans
from neurobisim.pipeline.app.making import TrainingForm, form_of, protocol_of

pytestmark = pytest.mark.usefixtures("elsewhere")


def test_it_is_made_tried_run_with_a_pause_and_found_again(page, user, download):
    history("Ada", practice=True).add(saved(Path("old.edf"), "neutral:130", day=1))
    with App(port=0) as app:
        page.goto(f"{app.address}#/practice/ada/start")
        user.press("#make")
        user.type("[name=name]", "Evening <b>alpha")
        user.press("#at-Fp1", "Space")
        user.press("input[value=theta]", "Space")
        for name, value in (("rounds", "2"), ("minutes", "0.5"), ("break_s", "10")):
            user.type(f"[name={name}]", value)
        user.press("#try")
        user.sees("#tried", "Rewarded", "tried")
        user.press("#save")
        user.sees("main", "More alpha power at Fp1, with theta held down. 2 rounds of 0:30", "own-training")
        user.type("[name=speed]", "1")
        user.press("#go")
        user.press("#start")
        user.sees("#word", "rewarded")
        page.keyboard.press("p")
        user.sees("#cue", "Paused", "paused")
        left = page.inner_text("#remaining")
        page.wait_for_timeout(700)
        assert page.inner_text("#remaining") == left
        user.press("#pause")
        user.sees("#rewarded", "You were rewarded for", "rewarded")
        user.sees("#status", "Ended after 2:10")
    entry = history("Ada", practice=True).sessions[-1]
    assert entry.summary.in_target > 0.6 and read_recording(entry.path).duration > 135
    with App(port=0) as app:
        page.goto(f"{app.address}#/practice/ada/start")
        expect(page.locator("label:has([name=protocol]:checked)")).to_contain_text("Evening <b>alpha")
        text = download(lambda: user.press("#export")).read_text()
        user.press("#change")
        expect(page.locator("[name=rounds]")).to_have_value("2")
        user.sees("h1", "Change the training", "making")
        page.go_back()
        user.press("#delete")
        user.press("dialog[open] button:has-text('Delete it')")
        expect(page.locator("form.narrow")).not_to_contain_text("Evening")
        page.set_input_files("#protocol-file", {"name": "e.toml", "mimeType": "text/plain", "buffer": text.encode()})
        expect(page.locator("label:has([name=protocol]:checked)")).to_contain_text("Evening <b>alpha")


def test_a_choice_that_the_headset_cannot_serve_says_why(app, page):
    history("Ada").begin()
    page.goto(f"{app.address}#/person/ada/training")
    page.select_option("#band", "smr")
    expect(page.locator("#cannot")).to_contain_text("where the Muse 2 has no electrode")
    page.select_option("#board", "cyton")
    expect(page.locator("#cannot")).to_be_empty()
    page.fill("[name=name]", "Middle")
    page.check("[value=coherence]")
    page.select_option("#channel-0", "C3")
    page.select_option("#channel-1", "C4")
    page.click("#save")
    expect(page.locator("h1")).to_contain_text("A new session")
    page.select_option("#board", "muse-2")
    expect(page.locator("#cannot")).to_contain_text("needs electrodes at C3 and C4, and this headset has TP9")


def test_ones_own_music_softens_off_target_and_waits_in_a_pause(app, page, monkeypatch):
    with wave.open("tune.wav", "wb") as tune:
        tune.setparams((1, 2, 8000, 0, "NONE", ""))
        tune.writeframes(np.int16(3000 * np.sin(np.arange(480_000) / 3)).tobytes())
    history("Ada").begin()
    form = {"name": "Film", "kind": "power", "rounds": 1, "minutes": 20, "feedback": "media"}
    key = call(f"{app.address}api/trainings", "PUT", {"form": form})[1]
    course = "neutral:60," + "neutral+25uV@8-12:60,high:60," * 10 + "high:1"
    monkeypatch.setattr(plans, "_stream", lambda *_: headset(course, speed=25))
    page.goto(f"{app.address}#/person/ada/start/with-{key}")
    page.select_option("#board", "muse-2")
    page.click("#go")
    expect(page.locator("#media-files")).to_be_visible()
    page.set_input_files("#media-files", {"name": "a.mp4", "mimeType": "video/mp4", "buffer": b"no film"})
    expect(page.locator("#media-fault")).to_contain_text("cannot play a.mp4")
    page.set_input_files("#media-files", "tune.wav")
    page.click("#start")

    def until(condition):
        for _ in range(600):
            if page.eval_on_selector("#player", f"player => {condition}"):
                return
            page.wait_for_timeout(50)
        raise AssertionError(condition)

    until("!player.paused && player.volume > 0.6 && /brightness\\((1|0.9)/.test(player.style.filter)")
    until("!player.paused && player.volume < 0.05 && /brightness\\(0.[12]/.test(player.style.filter)")
    page.click("#pause")
    until("player.paused")
    page.click("#stop")
    page.click("#really-stop")
    expect(page.locator("#status")).to_contain_text("Ended")


@pytest.mark.parametrize(
    "fields",
    [
        {"kind": "focus"},
        {"kind": "power", "band": "15-18", "is_down": True, "inhibit": ["22-30"], "rounds": 4, "break_s": 20},
        {"kind": "asymmetry", "channels": ["AF7", "AF8"], "reward_rate": 0.5, "feedback": "sound"},
    ],
)
def test_the_form_comes_back_from_its_file_unless_that_was_edited_beyond_it(fields):
    table = msgspec.toml.decode(msgspec.toml.encode(protocol_of(form := TrainingForm("Own", **fields))))
    assert (form_of(table), form_of(table | {"repeat": 2})) == (form, None)


def test_what_cannot_be_a_training_is_refused_and_replaces_nothing(app):
    with pytest.raises(NeurobisimError, match="train up theta, and withhold"):
        protocol_of(TrainingForm("Own", "power", "theta", inhibit=["theta"]))
    address, own = f"{app.address}api/trainings?name=own.toml", b'phase = [{name = "go", seconds = 60}]'
    key = call(address, "POST", own)[1]
    assert call(address, "POST", own)[1] == key
    for sent, cause in [
        (own.replace(b"60", b"70"), "another training called 'own'"),
        (b"phase = 3", "own"),
        (b"\xff\x00[", "own.toml"),
        (own + b'\n[settings]\nsham = "a.nbs"', "has a sham"),
    ]:
        assert cause in (error := call(address, "POST", sent)[1]["error"]) and "draft" not in error
    assert call(f"{app.address}api/trainings/{key}")[1] == own
    assert call(f"{app.address}api/trainings/focus", "DELETE")[0] == 400
