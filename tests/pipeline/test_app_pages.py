"""The app in a real browser, on a phone's width and a desktop's, with the keyboard alone."""

import re
import shutil
import time
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from apps import LAPSE, headset, saved
from users import expect

from neurobisim.devices.boards.radio import Headset
from neurobisim.pipeline import LiveSession, history, verify
from neurobisim.pipeline.app import plans

SCRIPT = "<img src=x onerror=alert(1)>"
TURNS, CHECK = ",".join(["neutral:20,high:20"] * 3), "neutral:30,high:20,neutral:30"
pytestmark = pytest.mark.usefixtures("elsewhere")


def test_a_first_visit_leads_through_the_simulator_to_a_history_though_the_tab_is_left(app, page, user):
    page.goto(app.address)
    user.sees("h1", "Welcome", "welcome")
    user.press("text=Try the simulator")
    user.sees(".made-up", "kept apart from real ones", "start")
    user.type("[name=speed]", "A")
    user.type("[name=minutes]", "1\n")
    user.sees("#electrodes", "Fp1", "fit")
    page.goto(app.address)
    user.press("#running a")
    user.press("#start")
    user.sees("#status", "Recording")
    page.goto("about:blank")
    while app._runner.state()["status"] != "over":
        time.sleep(0.05)
    page.goto(f"{app.address}live/")
    user.sees("#headline", re.compile(r"You were focused for (9\d|100)% of the training"), "summary")
    user.sees("#calibration", "The headset tells the task from rest clearly. It is kept.")
    user.press("#back")
    user.sees("#like-last", "This is your first session", "first")
    user.sees("#improving", "Too few sessions to tell")
    user.sees("#sessions", re.compile(r"Today.*Focus . 3:00.*Focused throughout.*Good signal", re.S))
    assert (history("demo").sessions, len(history("demo", practice=True).sessions)) == ([], 1)


def test_on_another_day_the_calibration_and_the_sessions_are_there_and_today_is_compared(
    app, page, user, people_folder, monkeypatch
):
    LiveSession(headset(f"{TURNS},high:70,low:70,high:70"), person="Ada", feedback_hz=1).run()
    shutil.copy(Path(__file__).parents[1] / "frozen/v1/target/calibration.json", people_folder / "early.json")
    monkeypatch.setattr(plans, "_stream", lambda *_: headset(f"{CHECK},high:100", seed=1))
    page.clock.set_fixed_time(datetime.now() + timedelta(days=3))
    page.goto(app.address)
    user.sees("main ul", re.compile("Ada1 session, the last 3 days ago.*earlyNo sessions yet"), "people")
    user.press("a.card")
    user.sees("#calibrations", re.compile("Good, for Muse 2.*Made 3 days ago"))
    user.press("#new")
    user.type("#board", "Muse 2")
    user.type("[name=minutes]", "1")
    if is_matched := user.width > 400:
        user.type("[name=reference]", "Session 1")
    user.press("#go")
    user.press("#start")
    question = "Like the session that you chose" if is_matched else "Like last time"
    user.sees(
        "#verdict", re.compile(rf"{question}\?\s*No.*focused throughout\. Session 1 was focused, but", re.S), "verdict"
    )
    assert page.locator("#verdict").bounding_box()["y"] < page.locator("#headline").bounding_box()["y"]
    user.sees("#calibration", "The calibration fits you")
    user.press("#back")
    user.sees("#like-last", "Session 2 beside 1", "return")
    user.press("text=Calibrate again")
    expect(page.locator("[name=recalibrate]")).to_be_checked()
    expect(page.locator("[name=minutes]")).to_have_value("1")
    page.goto(f"{app.address}#/person/early")
    user.sees("#calibrations", "Weak, for 3 electrodes")


def test_imports_are_asked_for_what_they_lack_and_any_two_are_compared_with_proof(app, page, user, download):
    page.goto(app.address)
    user.type("#name", "Ada\n")
    user.reach("#files")
    Path("notes.txt").write_text("Shopping list")
    files = [saved("b.edf", LAPSE, 1, day=9), saved("a.edf", day=2), saved("c.edf", seed=2)]
    sent = [
        {"name": f"{SCRIPT}{name}", "mimeType": "", "buffer": Path(name).read_bytes()} for name in (*files, "notes.txt")
    ]
    page.set_input_files("#files", sent)
    user.sees("#imports .fault", f"{SCRIPT}notes.txt: ", "asking")
    expect(page.locator(".asking")).to_have_count(1)
    user.sees(".asking", "When did it begin?")
    page.fill(".asking [name=started]", "2024-03-05T08:00")
    user.press(".asking button.primary")
    user.sees("#like-last", re.compile("takes 4 more days.*give its times in the details"))
    user.press("#more-1")
    user.press("#session-1 >> text=Give its rest")
    user.type("#session-1 [name=to]", "0:10\n")
    user.sees("#session-1", "lasts 10 s. In all it must last 30 s")
    page.keyboard.press("Control+a")
    page.keyboard.type("0:40")
    user.press("#session-1 form [type=checkbox]", "Space")
    user.press("#session-1 button.primary")
    user.sees("#sessions", re.compile(r"Mar 9, 2024, 9:30.*Mar 5, 2024, 8:00.*Mar 2, 2024, 9:30", re.S))
    user.sees(
        "#like-last",
        re.compile(
            r"No.*Session 2 was focused, but unfocused from 1:\d\d to \d:\d\d\. Session 3 was focused throughout\. "
            r"The difference lies most in \w+ at Fp. and Fp.\.S"
        ),
        "imported",
    )
    for number in (3, 1):
        user.press(f"#tick-{number}", "Space")
    user.press("#compare")
    user.sees("#verdict", "The sameBoth were focused throughout.", "pair")
    user.press("#check")
    user.sees("#checked", "The proof holds.")
    witness = download(lambda: user.press("#witness"))
    assert verify(witness, *(history("ada").store.entry(number).recording() for number in (3, 1)))
    with page.expect_popup() as report:
        user.press("#report")
    expect(report.value.locator("body")).to_contain_text("session 3")
    assert report.value.evaluate("origin") == "null"


def test_a_note_a_star_an_export_and_a_delete_that_is_undone(app, page, user, download):
    own = history("Ada")
    for day, course in enumerate((LAPSE, "neutral:40,high:200", "neutral:40,high:210"), 1):
        own.add(saved(f"{day}.edf", course, day, day), rest="0:00-0:40")
    page.goto(f"{app.address}#/person/ada")
    user.sees("#like-best", "Session 3 beside 2")
    user.press("#star-1")
    user.sees("#like-best", "Your best is session 1, which has your star.")
    user.press("#more-1")
    user.type("#note-1", SCRIPT)
    assert download(lambda: user.press("#session-1 >> text=/^Export$/")).name == "Ada-2024-03-01-session-1.nbs"
    user.press("#delete-1")
    user.sees("#toast", "Session 1 is deleted.", "deleted")
    assert [one.number for one in own.sessions] == [2, 3]
    page.keyboard.press("Enter")
    user.sees("#session-1 .note", SCRIPT)
    user.press("#more-3")
    user.press("#delete-3")
    user.sees("#toast", "Session 3 is deleted.")
    page.reload()
    user.sees("#session-1 .note", SCRIPT)
    user.press(".deleted summary")
    user.press("text=Erase for good")
    user.press("text=Erase it")
    expect(page.locator(".deleted")).to_have_count(0)
    assert len(list(own.store.folder.glob("*.edf"))) == 2


def test_a_failed_calibration_says_so_plainly_and_gets_no_score(app, page, user, monkeypatch):
    history("Ada").begin()
    monkeypatch.setattr(plans, "_stream", lambda *_: headset("neutral:3000", seed=3, speed=80))
    page.goto(f"{app.address}#/person/ada/start")
    user.type("#board", "Muse 2")
    user.type("[name=minutes]", "45\n")
    user.press("#start")
    user.sees("#guide", "The headset could not tell the task from rest.", "failed")
    user.sees("#offer", "Try again")
    assert "disc" not in page.inner_text("main")
    user.press("#stop")
    user.press("#really-stop")
    user.sees("#headline", "There is no score.", "unscored")
    user.press("#back")
    user.sees("#like-last", re.compile("Cannot tell.*Its calibration failed"), "unjudged")
    assert ("in target" in page.inner_text("#sessions"), page.locator("#calibrations").count()) == (False, 0)


def test_a_headset_that_does_not_connect_gets_its_cause_and_another_try(app, page, user, monkeypatch):
    history("Ada").begin()
    page.goto(f"{app.address}#/person/ada/start")
    user.type("#board", "OpenBCI Cyton")
    user.type("[name=serial_port]", "/dev/no-such-port\n")
    user.sees("#failure", "(there is no port /dev/no-such-port). Plug in the dongle", "unconnected")
    expect(page.locator("#go")).to_have_text("Try again")
    user.sees("#nearby", "Serial ports")
    monkeypatch.setattr(plans, "_stream", lambda *_: headset("neutral:300", speed=1))
    user.press("#go")
    user.sees("#cue", "Fit the headset")
    user.press("#stop")
    user.press("#really-stop")
    user.press("#back")
    user.sees("main", "No sessions yet")


def test_connect_lists_what_is_in_range_and_takes_the_one_that_is_picked(app, page, user, monkeypatch):
    history("Ada").begin()
    heard = [
        Headset("Muse-1A2B", "1", ("muse-2016", "muse-2")),
        Headset(f"MuseS{SCRIPT}", "2", ("muse-s", "muse-athena")),
    ]
    port, asked = {"port": "/dev/ttyUSB0", "description": "FT231X", "openbci_dongle": True}, []
    monkeypatch.setattr(plans.radio, "in_range", lambda: heard)
    monkeypatch.setattr(plans, "serial_ports", lambda: [port])
    monkeypatch.setattr(plans, "_stream", lambda plan, _: asked.append(plan) or headset("neutral:300", speed=1))
    page.goto(f"{app.address}#/person/ada/start")
    user.press("#go")
    user.sees("#nearby", "Muse-1A2B a Muse 2")
    user.sees("#nearby", "/dev/ttyUSB0 an OpenBCI dongle", "nearby")
    user.press("#nearby li:nth-child(2) button")
    user.sees("#cue", "Fit the headset")
    assert [(plan.board, plan.serial_number) for plan in asked] == [("muse-s", f"MuseS{SCRIPT}")]
    user.press("#stop")
    user.press("#really-stop")
    user.sees("#alert", "nothing was saved")


HELD_BACK = """
  const Context = AudioContext;
  window.AudioContext = class extends Context {
    get state() { return window.wasClicked ? "running" : "suspended"; }
  };
  addEventListener("click", () => { window.wasClicked = true; }, true);
"""


def test_the_tunes_are_explained_at_fit_and_a_reloaded_page_asks_for_its_click(app, page, user, monkeypatch):
    history("Ada").begin()
    monkeypatch.setattr(plans, "_stream", lambda *_: headset("neutral:300", speed=1))
    page.add_init_script(VOICES + HELD_BACK)
    page.goto(f"{app.address}#/person/ada/start")
    page.select_option("#board", "muse-2")
    page.check("[value=calm]")
    page.click("#go")
    user.press("#sound-check summary")
    user.sees("#sounds", "A low wobble something is wrong", "sound-check")
    user.press("#sounds button")
    page.click("#start")
    user.sees("#status", "Recording")
    page.reload()
    user.sees("#muted:visible", "silent until you click", "muted")
    assert page.evaluate("document.body.dataset.cue") is None
    page.click("#muted button")
    expect(page.locator("#muted")).to_be_hidden()
    expect(page.locator("body")).to_have_attribute("data-cue", "rest")
    on_safari = "['Albert', 'Bad News', 'Samantha'].map((name) => ({ name, default: true }))"
    assert page.evaluate(f"async () => (await import('./sound.js')).plainVoice({on_safari}).name") == "Samantha"
    page.click("#stop")
    page.click("#really-stop")
    user.sees("#status", "Ended")


SOUNDS = """async () => {
  const { soundIn, TUNES } = await import("./sound.js");
  const heard = async (play, volume = 1) => {
    const context = new OfflineAudioContext(1, 2 * 8000, 8000), sound = soundIn(context);
    sound.setVolume(volume);
    play(sound);
    const wave = (await context.startRendering()).getChannelData(0);
    return [Math.hypot(...wave) / Math.sqrt(wave.length), Math.max(...wave)];
  };
  const levels = await Promise.all([null, 0, 0.5, 1].map((level) => heard((sound) => sound.follow(level))));
  const over = (kind) => heard((sound) => { sound.follow(1); sound.chime(kind); });
  const tunes = await Promise.all(Object.keys(TUNES).map(over)), half = await heard((sound) => sound.follow(1), 0.5);
  return { levels, tunes, half, distinct: new Set(Object.values(TUNES).map(String)).size };
}"""
VOICES = """
  window.spoken = [];
  window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
  speechSynthesis.getVoices = () => [
    { name: "far", lang: "en", default: true }, { name: "here", lang: "en", localService: true }];
  speechSynthesis.speak = ({ text, voice, volume }) => spoken.push([voice.name, volume, text]);
"""


def test_with_closed_eyes_each_step_is_heard_and_the_sound_swells_with_the_feedback(app, page, monkeypatch):
    history("Ada").begin()
    monkeypatch.setattr(plans, "_stream", lambda *_: headset("neutral:60,neutral+25uV@8-12:70", speed=25))
    page.add_init_script(VOICES)
    page.goto(f"{app.address}#/person/ada/start")
    page.select_option("#board", "muse-2")
    page.check("[value=calm]")
    page.fill("[name=minutes]", "1")
    page.click("#go")
    expect(page.locator("#start")).to_be_visible()
    page.fill("#volume", "40")
    page.click("#start")
    expect(page.locator("#headline")).to_contain_text("You were on target for")
    while len(spoken := page.evaluate("spoken")) < 3:
        page.wait_for_timeout(100)
    assert [(voice, volume, text.split(".")[0]) for voice, volume, text in spoken] == [
        ("here", 0.4, text)
        for text in ("Close your eyes, and sit still", "Keep your eyes closed", "The session is over")
    ]
    sounds = page.evaluate(SOUNDS)
    (off, _), (low, _), (middle, _), (high, _) = sounds["levels"]
    assert off == 0 < low < middle < high
    assert sounds["half"][0] == pytest.approx(high / 4, rel=0.05)
    assert all(high < loudness and peak < 1 for loudness, peak in sounds["tunes"])
    assert sounds["distinct"] == len(sounds["tunes"])
