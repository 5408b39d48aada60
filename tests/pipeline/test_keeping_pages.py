"""What the app's pages do to keep a history true."""

import re
from pathlib import Path

import pytest
from apps import headset, saved
from sessions import picture
from test_band_powers import exported
from users import expect

from neurobisim.pipeline import history, people, verify
from neurobisim.pipeline.app import plans
from neurobisim.pipeline.person.person import without_our_paths

pytestmark = pytest.mark.usefixtures("elsewhere")


def test_someone_new_with_a_name_that_is_taken_is_asked(app, page):
    history("Strau\u00df").begin()
    page.goto(app.address)
    page.fill("#name", "STRAUSS")
    page.click("text=Continue")
    expect(page.locator("#taken")).to_contain_text("Strau\u00df is here already. Is that you?")
    picture(page, "app-taken")
    page.click("text=No, I am someone else")
    expect(page.locator("form .fault")).to_contain_text("tells you apart")
    page.click("text=Continue")
    page.click("text=Yes, I am")
    expect(page.locator("h1")).to_have_text("Strau\u00df")


def test_a_session_says_whose_it_is_and_its_summary_stays_theirs(app, page, monkeypatch):
    monkeypatch.setattr(plans, "_stream", lambda *_: headset("neutral:130", speed=40))

    def start(name):
        history(name).begin()
        app._runner.start(plans.Plan("muse-2", "calm", 1), history(name))
        while app._runner.state()["status"] == "connecting":
            page.wait_for_timeout(50)

    start("Ada")
    page.goto(f"{app.address}live/")
    expect(page.locator("#person")).to_have_text("Ada")
    page.click("#start")
    page.click("#stop")
    expect(page.locator("#headline")).to_contain_text("You were")
    expect(page.locator("#confirm")).to_be_hidden()
    assert str(history("Ada").store.folder) not in page.inner_text("body")
    while app._runner.state()["status"] != "over":
        page.wait_for_timeout(50)
    start("Bob")
    expect(page.locator("#another")).to_be_visible()
    expect(page.locator("#path")).to_contain_text("history of Ada")
    page.click("#another a")
    expect(page.locator("#person")).to_have_text("Bob")
    app._runner.close()


def test_the_simulator_needs_no_headset_and_tells_its_speed(app, page):
    page.goto(app.address)
    page.click("text=Try the simulator")
    page.click("#go")
    expect(page.locator("#guide")).to_contain_text("nothing to put on")
    expect(page.locator("#electrodes")).to_contain_text("Fp1")
    picture(page, "app-made-up")
    page.click("#start")
    expect(page.locator("#status")).to_contain_text("at 10 times the real speed")
    app._runner.close()


def test_a_rest_must_be_chosen_again_once_another_file_has_come_and_a_note_survives_a_new_date(app, page):
    own = history("Ada")
    own.add(saved("task.edf", "high:40", 1, day=1))
    own.add(saved("wrong.edf", "high:41", 2, day=1))
    page.goto(f"{app.address}#/person/ada")
    page.click("#more-1")
    page.click("#session-1 >> text=Give its rest")
    page.check("#session-1 [value=other]")
    page.set_input_files("#files", saved("rest.edf", "neutral:40", 3, day=1))
    expect(page.locator("#session-1 [name=other] option")).to_have_count(3)
    page.click("#session-1 button.primary")
    expect(page.locator("#session-1")).to_contain_text("Choose which recording is its rest.")
    page.select_option("#session-1 [name=other]", "3")
    page.fill("#session-1 [name=started]", "2024-03-01T10:00")
    page.click("#session-1 button.primary")
    page.click("#note-1")
    page.keyboard.type(text := "Typed while the date is being saved.", delay=50)
    expect(page.locator("#session-1 .note")).to_have_text(text)
    assert (own.store.entry(1).note, own.store.entry(1).summary.course) == (text, "focused throughout")


def test_a_reload_tells_which_files_were_waiting_and_events_come_with_their_recording(app, page):
    history("Ada").begin()
    Path("a_events.tsv").write_text("onset\ttrial_type\n0\trest\n8\ttask\n")
    files = [saved(f"{name}.edf", "neutral:16", seed, day=1) for seed, name in enumerate("abc")]
    page, asked = page.context.browser.new_page(), []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    page.goto(f"{app.address}#/person/ada")
    page.click("h1")
    page.route(re.compile(r"imports\?name=b"), lambda route: None)
    page.set_input_files("#files", [*files, "a_events.tsv"])
    expect(page.locator("#imports")).to_contain_text("Reading b.edf")
    page.reload()
    expect(page.locator("#imports .fault")).to_contain_text("2 files still waiting: b.edf, c.edf")
    assert asked == ["beforeunload"]
    assert [one.summary.markers for one in history("Ada").sessions] == [("rest", "task")]


def test_a_history_that_is_emptied_no_longer_speaks_of_its_latest(app, page):
    history("Ada").add(saved("a.edf", "neutral:40,high:60", day=1), rest="0:00-0:40")
    page.goto(f"{app.address}#/person/ada")
    expect(page.locator("#answers")).to_contain_text("About your latest, session 1")
    page.click("#more-1"), page.click("#delete-1")
    expect(page.locator("#answers")).to_contain_text("Drop in your sessions")
    expect(page.locator("#answers")).not_to_contain_text("About your latest")


def test_the_same_rest_goes_to_all_the_others(app, page):
    own = history("Ada")
    for day in range(1, 24):
        own.add(saved(f"{day}.edf", "neutral:32,high:30", day, day))
    page.goto(f"{app.address}#/person/ada")
    page.click("#more-23")
    page.click("#session-23 >> text=Give its rest")
    page.fill("#session-23 [name=to]", "0:32")
    page.check("#session-23 form [type=checkbox]")
    page.click("#session-23 button.primary")
    expect(page.locator("#toast")).to_contain_text("22 of 22 others")
    assert all(one.has_rest for one in own.sessions)


@pytest.mark.parametrize("width", [390, 1280])
def test_a_lost_list_is_told_and_a_session_is_moved_erased_and_a_person_forgotten(app, page, width):
    own = history("Ada")
    for day in (1, 2, 3):
        own.add(saved(f"{day}.edf", "neutral:16", day, day))
    (own.store.folder / "history.db").unlink()
    own.sessions[2].path.unlink()
    page.set_viewport_size({"width": width, "height": 1800})
    page.goto(f"{app.address}#/person/ada")
    expect(page.locator("#notice")).to_contain_text("missing or empty")
    expect(page.locator("#session-3")).to_contain_text("is missing")
    page.click("#more-1")
    page.click("#session-1 >> text=someone else's")
    page.fill("#owner-1", "Bob")
    picture(page, f"app-keeping-{width}")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.click("text=Move it")
    expect(page.locator("#toast")).to_contain_text("now session 1 of Bob")
    page.click("#notice >> text=OK")
    expect(page.locator("#notice")).to_be_empty()
    page.click("#more-2")
    page.click("#delete-2")
    page.click(".deleted summary")
    page.click("button:text-is('Erase for good')")
    page.click("text=Erase it")
    expect(page.locator("#toast")).to_have_text("Session 2 is erased.Close")
    page.click("#forget")
    page.click("text=Erase everything")
    expect(page.locator("h1")).to_have_text("Who is training?")
    assert people() == ["Bob"]


def test_the_proof_of_band_powers_is_checked_with_the_files_as_they_came(app, page, download):
    own = history("Ada")
    files = [Path(f"{day}.csv") for day in (1, 2)]
    for seed, file in enumerate(files):
        file.write_text(exported("0" * 60 + "+" * 60, seed=seed))
        own.add(file, rest="0:00-1:00")
    page.goto(f"{app.address}#/person/ada/compare/1/2")
    expect(page.locator("main")).to_contain_text("as the file as it came")
    assert verify(download(lambda: page.click("#witness")), *files)


def test_our_paths_are_put_in_words(people_folder):
    session = people_folder / "ada b.history" / "20260101-101010-abcdef.nbs"
    text = f"{session}: is full. See {people_folder / 'ada b.json'}."
    assert without_our_paths(text) == "the session's file: is full. See your calibration."
