"""The live page, in a real browser."""

import os
import re
import subprocess
import sys
import threading
import urllib.request
from contextlib import contextmanager, suppress
from dataclasses import replace
from urllib.parse import urlsplit

import numpy as np
import pytest
from sessions import COMMAND, ScriptedBoard, picture, step_until
from users import User, expect

from neurobisim.devices import read_recording
from neurobisim.devices.boards.replay import ReplayStream
from neurobisim.pipeline import LiveSession, NeurobisimError, export, simulate, trits
from neurobisim.pipeline.app.session_page import serving

SCRIPT = "<script>alert(1)</script>"
PROTOCOL = """phase = [
  {name = "rest", seconds = 30, cue = "Sit still and relax.", baseline = true},
  {name = "focus", seconds = 150, cue = "Count down from 500 in sevens."},
  {name = "wander", seconds = 110, cue = "Let your mind wander."},
]"""


def scripted(path, recording, **options):
    board = ScriptedBoard(recording, range(250, recording.n_samples, 250))
    return board, LiveSession(board, path, clock=board.clock, **options)


def until(session, seconds):
    while session.state()["seconds"] < seconds and session.step():
        pass


def at_stage(page, stage, width=None):
    expect(page.locator("#stages [aria-current=step]")).to_have_text(stage)
    if width:
        page.wait_for_timeout(500)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        picture(page, f"{stage.lower()}-{width}")


@contextmanager
def running(session):
    thread = threading.Thread(target=lambda: session.fit() and session.run())
    thread.start()
    try:
        yield thread
    finally:
        session.stop()
        thread.join()


@pytest.mark.parametrize("width", [360, 390, 1280])
def test_fitting_shows_contact_and_saves_nothing_until_start(tmp_path, page, width):
    signal = simulate("neutral:20", blinks=20)
    signal = replace(signal, samples=signal.samples * (np.arange(8) != 2))
    session = LiveSession(ReplayStream(signal, 2), tmp_path / "a.nbs", baseline_seconds=0)
    page.set_viewport_size({"width": width, "height": 800})
    with serving(session) as address, running(session):
        page.goto(address)
        expect(page.locator("#electrodes .poor")).to_have_text("C3 flat: check the lead")
        for part in ("#head", "#traces", "#alpha"):
            expect(page.locator(part)).to_be_visible()
        at_stage(page, "Fit", width)
        assert page.eval_on_selector("#alpha", "meter => meter.value") > page.eval_on_selector(
            "#gamma", "meter => meter.value"
        )
        assert not session.path.exists()
        page.click("#start")
        at_stage(page, "Train")
        expect(page.locator("#count")).to_have_text("so far")
        page.wait_for_timeout(300)
    saved = read_recording(session.path)
    assert np.array_equal(saved.samples, np.float32(signal.samples[: saved.n_samples]))


@pytest.mark.parametrize("width", [360, 390, 1280])
def test_a_session_from_calibration_to_a_summary_that_outlives_the_server(tmp_path, write, page, width):
    export(simulate("neutral:60", seed=1), tmp_path / "rest.edf")
    export(simulate("high:260", seed=2), tmp_path / "monday.edf")
    options = {"reference": tmp_path / "monday.edf", "reference_baseline": tmp_path / "rest.edf", "preset": "state"}
    options |= {"model": "changes"}
    signal = simulate("neutral:30,high:150,low:110", blinks=8)
    _, session = scripted(tmp_path / "today.nbs", signal, protocol=write("p.toml", PROTOCOL), **options)
    page.set_viewport_size({"width": width, "height": 800})
    with serving(session) as address, session:
        page.goto(address)
        until(session, 10)
        expect(page.locator("#remaining")).to_have_text("0:20")
        expect(page.locator("#count")).to_have_text("left in phase 1 of 3")
        expect(page.locator("#reference")).to_have_text("Nothing has been compared with monday.edf yet.")
        at_stage(page, "Calibrate", width)
        until(session, 120)
        expect(page.locator("#lamp")).to_have_css("opacity", "1")
        expect(page.locator("#reference")).to_have_text("You match monday.edf so far.")
        expect(page.locator("#lamp")).to_be_in_viewport(ratio=1)
        expect(page.locator("#remaining")).to_be_in_viewport(ratio=1)
        at_stage(page, "Train", width)
        until(session, 230)
        expect(page.locator("#reference")).to_contain_text(re.compile(r"You parted at 3:\d\d: you were unfocused"))
        parted = re.search(r"3:\d\d", page.inner_text("#reference"))[0]
        expect(page.locator("#curve")).to_have_attribute("data-parted", parted)
        page.evaluate("navigator.serviceWorker.ready")
        page.evaluate("() => { window.setTimeout = () => {}; }")  # as in a tab that the browser has put to sleep
        until(session, 290)
    cells = trits(session.path).trits.replace(".", "")
    for _ in range(2):
        expect(page.locator("#headline")).to_contain_text(f"focused for {cells.count('+') / len(cells):.0%}")
        expect(page.locator("#path")).to_have_text(f"Saved in {tmp_path / 'today.nbs'}")
        expect(page.locator("#verdict-word")).to_have_text("No")
        expect(page.locator("#verdict-text")).to_contain_text(
            "You were focused, then unfocused. monday.edf was focused"
        )
        expect(page.locator("#whole")).to_have_attribute("data-parted", parted)
        expect(page.locator("#phases tr").nth(1)).to_contain_text("focus0:302:30")
        at_stage(page, "Summary", width)
        assert page.evaluate("whole.width = 1, dispatchEvent(new Event('resize')), whole.width") > width / 2
        page.reload()
    assert f"turned unfocused at {parted}" in session.result.reason


def test_the_keyboard_alone_sets_markers_keeps_the_tone_and_ends_the_session(tmp_path, write, page):
    protocol = write("p.toml", f'[[phase]]\nname = "work"\nseconds = 600\ncue = "Think {SCRIPT}"')
    session = LiveSession("simulator", tmp_path / "a.nbs", course="high:600", protocol=protocol, baseline_seconds=0)
    user = User(page, 1280)
    with serving(session) as address, running(session) as thread:
        page.goto(address)
        expect(page.locator("#start")).to_be_visible()
        user.press("#start")
        expect(page.locator("#cue")).to_have_text(f"Think {SCRIPT}")
        user.reach("#marker-name")
        for name in ("first", "<b>"):
            page.keyboard.type(f"{name}\n")
        page.wait_for_timeout(800)
        page.dblclick("#mark")
        for number in range(60):
            session.mark(f"m{number}")
        user.press("#tone", "Space")
        page.reload()
        expect(page.locator("#tone")).to_have_attribute("aria-pressed", "true")
        expect(page.locator("#markers li")).to_have_count(64)
        user.press("#plain")
        expect(page.locator("#side")).to_be_hidden()
        expect(page.locator("#lamp")).to_be_visible()
        picture(page, "plain")
        user.press("#stop")
        page.keyboard.press("Enter")
        page.wait_for_timeout(300)
        assert session.state()["status"] == "running"
        page.keyboard.press("Enter")
        user.press("#really-stop")
        thread.join()
        at_stage(page, "Summary")
    assert (page.locator("script").count(), page.locator("b").count()) == (1, 0)
    assert [name for _, name in read_recording(session.path).markers if name[1] not in "0123456789"] == [
        "work",
        "first",
        "<b>",
        "mark",
    ]


def test_the_page_is_told_of_a_restarted_baseline_a_lost_signal_and_a_full_disk(tmp_path, page):
    signal = simulate("neutral:200")
    board, session = scripted(
        tmp_path / "a.nbs", replace(signal, samples=signal.samples * (np.arange(50_000) >= 7500)[:, None])
    )
    with serving(session) as address:
        page.goto(address)
        with pytest.raises(NeurobisimError), session:
            until(session, 31)
            expect(page.locator("#notice")).to_contain_text("it starts again")
            until(session, 35)
            expect(page.locator("#count")).to_have_text("left in phase 1 of 1")
            board.silent, board.now = True, board.now + 6
            session.step()
            expect(page.locator("#alert")).to_contain_text("No signal")
            expect(page.locator("#electrodes .poor")).to_have_count(8)
            session._writer._error = OSError("database or disk is full")
            session.step()
        expect(page.locator("#alert")).to_contain_text("disk is full")
        expect(page.locator("#status")).to_have_text("Stopped")
        expect(page.locator("#electrodes li")).to_have_count(0)


@contextmanager
def command(path, port=0, **popen):
    line = [*COMMAND, "live", "--board", "simulator", "--course", "high:600", "--web", "--port", str(port), "-o", path]
    with subprocess.Popen(
        line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **{"stdin": subprocess.DEVNULL, **popen}
    ) as process:
        try:
            yield process, next(line for line in process.stderr if "http" in line).split()[-1]
        finally:
            process.kill()


def test_a_dead_session_never_reads_as_running_and_its_tab_finds_the_next(tmp_path, page):
    with command(tmp_path / "a.nbs") as (_, address):
        page.goto(address)
        expect(page.locator("#electrodes li")).to_have_count(8, timeout=20_000)
    expect(page.locator("#status")).to_have_text("Not connected")
    expect(page.locator("#electrodes li")).to_have_count(0)
    for name in ("b.nbs", "c.nbs"):
        session = LiveSession("simulator", tmp_path / name, course="high:600", baseline_seconds=0)
        with serving(session, urlsplit(address).port), session:
            step_until(session, lambda state: state["seconds"] > 0)
            expect(page.locator("#status")).to_contain_text("Recording")
        expect(page.locator("#path")).to_contain_text(name)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_at_a_terminal_the_session_waits_for_enter_and_the_summary_stays(tmp_path, page):
    import fcntl
    import termios

    ours, theirs = os.openpty()
    own_terminal = {"stdin": theirs, "start_new_session": True, "preexec_fn": lambda: fcntl.ioctl(0, termios.TIOCSCTTY)}
    with command(tmp_path / "a.nbs", **own_terminal) as (process, address):
        page.goto(address)
        expect(page.locator("#start")).to_be_visible(timeout=20_000)
        os.write(ours, b"\n")
        expect(page.locator("#status")).to_contain_text("Recording 0:01")
        os.write(ours, b"q")
        assert any("Press Enter" in line for line in process.stderr)
        with suppress(subprocess.TimeoutExpired):
            process.wait(1)
        with urllib.request.urlopen(f"{address}api/summary") as answer:
            assert b"a.nbs" in answer.read()
        os.write(ours, b"\n")
        assert process.wait(10) == 0
    os.close(ours), os.close(theirs)


@pytest.mark.parametrize("width", [390, 1280])
def test_a_failed_calibration_offers_a_way_on(tmp_path, page, width):
    _, session = scripted(tmp_path / "a.nbs", simulate("neutral:130,high:20", seed=3), person="p1")
    page.set_viewport_size({"width": width, "height": 800})
    with serving(session) as address, session:
        page.goto(address)
        until(session, 125)
        expect(page.locator("#guide")).to_contain_text("could not tell the task from rest")
        assert not re.search("d' =|disc", page.inner_text("main"))
        expect(page.locator("#offer button")).to_have_text(["Try again", "Train a plain band (beta over alpha)"])
        expect(page.locator("#offer")).to_be_in_viewport(ratio=1)
        picture(page, f"offer-{width}")
        with page.expect_response(re.compile("choose")):
            page.click("text=Train a plain band")
        until(session, 140)
        expect(page.locator("#word")).to_have_text("focused")
        expect(page.locator("#offer button")).to_have_count(0)


def test_a_slow_poll_keeps_what_is_typed_and_a_marker_that_fails_says_so(tmp_path, page):
    _, session = scripted(tmp_path / "a.nbs", simulate("high:20"), baseline_seconds=0)
    with serving(session) as address, session:
        page.goto(address)
        until(session, 3)
        page.click("#marker-name"), page.keyboard.type("eyes ")
        page.route("**/api/{state,marker}", lambda route: route.abort())
        expect(page.locator("#status")).to_have_text("Not connected")
        page.keyboard.type("closed\n")
        expect(page.locator("#marker-fault")).to_contain_text('The marker "eyes closed" was not saved.')
        page.unroute("**/api/{state,marker}")
        page.keyboard.press("Enter")
        expect(page.locator("#marker-fault")).to_be_empty()
        until(session, 5)
    assert [name for _, name in read_recording(session.path).markers] == ["eyes closed"]


def test_a_pause_shows_no_disc_and_says_nothing_of_one(tmp_path, write, page):
    protocol = write("p.toml", 'phase = [{name = "go", seconds = 5}, {name = "pause", seconds = 9, feedback = false}]')
    _, session = scripted(tmp_path / "a.nbs", simulate("high:20"), protocol=protocol, baseline_seconds=0)
    with serving(session) as address, session:
        page.goto(address)
        until(session, 3)
        expect(page.locator("#guide")).to_contain_text("The disc is bright")
        until(session, 8)
        expect(page.locator("#guide")).to_have_text("There is no feedback now.")
        expect(page.locator("#lamp")).to_be_hidden()
