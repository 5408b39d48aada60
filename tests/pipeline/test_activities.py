"""A history of ordinary sessions, of which none has a rest, a target or a marker."""

import re
from pathlib import Path

import pytest
from apps import of_day, saved
from users import expect

from neurobisim.pipeline import App, NeurobisimError, calibrate, export, history, trits, verify
from neurobisim.pipeline.person.history.asking import pair_in
from neurobisim.pipeline.person.history.pairs import in_words


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def exported(folder, days, course="neutral:90"):
    Path(folder).mkdir(parents=True, exist_ok=True)
    files = [f"{folder}/{day:02}.edf" for day in days]
    for day, file in zip(days, files, strict=True):
        export(of_day(day, course(day) if callable(course) else course), file)
    return files


def test_from_the_seventh_session_on_there_is_a_verdict_and_until_then_the_days_that_it_takes():
    own, said = history("Ada"), []
    for file in [*exported("a", range(1, 8)), *exported("a", [8], "high:90")]:
        assert own.add(file).summary.lacks == ()
        last = own.answers()["last"]
        said.append(last["verdict"] or int(re.search(r"takes (\d) more day", last["text"])[1]))
    assert said == [6, 5, 4, 3, 2, 1, "bisimilar", "not-bisimilar"]
    assert (last["sessions"], "focus" in last["text"]) == ([8, 7], False)


def test_no_session_teaches_its_own_calibration_and_a_witness_outlives_the_growth_of_the_history():
    own, files = history("Ada"), exported("a", range(1, 15))
    own.add_all(files[:13])
    result = own.compare(13, 12)
    assert result.sessions[0].recipe.calibration.fits["usual"] == calibrate(files[1:11]).fits["usual"]
    assert (result.warnings, own.compare(1, 2).sessions[0].recipe.calibration.fits["usual"]["sessions"]) == ([], 5)
    result.save_witness("w.json")
    own.add(files[13])
    own.store.edit(5, deleted=True)
    assert verify("w.json", files[12], files[11]).valid


def test_folders_name_activities_which_are_asked_about_apart(cli):
    exported("month/calm", range(1, 15, 2)), exported("month/task", range(2, 16, 2), "high:90")
    Path("month/notes.md").write_text("Slept badly.")
    done = cli("history", "Ada", "--add", "month")
    assert ("Added 7 sessions of calm." in done.err, "the latest of task" in done.out) == (True, True)
    own = history("ada")
    assert [own.answers(name)["last"]["sessions"] for name in (None, "CALM")] == [[14, 13], [7, 6]]
    assert [cli("history", "ada", "--compare", 7, other).code for other in (6, 14, 99)] == [0, 1, 2]
    assert "already here" in cli("history", "ada", "--add", "month/calm/01.edf", "month/calm/03.edf").err
    assert cli("history", "ada", "--sessions", "1,3-4", "--activity", "Task").code == 0
    assert own.store.activities() == {"task": 10, "calm": 4}
    assert cli("history", "ada", "--sessions", "2,99", "--activity", "task").code == 2
    assert own.store.activities() == {"task": 10, "calm": 4}


def test_a_target_activity_gives_time_in_target_a_best_and_a_trend():
    own = history("Ada")
    rests, tasks = (
        exported("calm", range(1, 13, 2)),
        exported("task", range(2, 16, 2), lambda day: f"high:{40 + 8 * day},neutral:{120 - 8 * day}"),
    )
    own.add_all(["calm", "task"])
    assert own.answers()["trend"]["verdict"] == "no-score"
    assert "told apart clearly" in own.choose_target("task", "calm")
    found, scored = own.answers(), {one.imported: one.summary.in_target for one in own.sessions}
    assert (found["trend"]["verdict"], found["best"]["sessions"]) == ("improving", [13, 12])
    alone = trits(tasks[-1], target=calibrate(rests, target=tasks[:-1]))
    assert scored["01.edf"] < 0.2 < scored["14.edf"] == pytest.approx(alone.trits.count("+") / 160, abs=1e-3)
    assert own.compare(13, 1).reason.startswith("Throughout, A was focused")
    own.choose_target("", "")
    assert {one.summary.in_target for one in own.sessions} == {None}
    with pytest.raises(NeurobisimError, match=r"no session has the activity 'chess'\. There are: task, calm"):
        own.choose_target("chess", "calm")


def test_the_bands_over_the_days_have_their_range_once_it_is_known_and_a_slow_change_is_told():
    own, files = history("Ada"), exported("a", range(1, 37, 3), lambda day: f"{0.3 + day / 60}:60")
    own.add(files[0])
    first = own.answers()["days"]
    assert (first["regions"][0], first["usual"], len(first["sessions"])) == ("at the forehead", None, 1)
    assert first["sessions"][0]["alpha_peak"] == pytest.approx(10, abs=0.3)
    own.add_all(files[1:])
    found = own.answers()
    assert re.search(r"has been moving: alpha .* has fallen by about \d\d% over 5 weeks", found["last"]["text"])
    assert (
        found["days"]["usual"]["low"][0][1]
        < found["days"]["sessions"][5]["powers"][0][1]
        < found["days"]["usual"]["high"][0][1]
    )


def test_a_false_start_is_not_the_latest_and_marked_imports_are_promised_no_trend():
    own = history("Ada")
    for day in (1, 2):
        own.add(saved(f"{day}.edf", "rest=neutral:40,go=high:30,rest=neutral:30,go=high:30", day, day), rest="rest")
    own.add(saved("oops.edf", "neutral:6", day=3))
    found = own.answers()
    assert (found["latest"], found["last"]["verdict"], found["trend"]["verdict"]) == (2, "bisimilar", "no-score")


def test_every_cannot_tell_has_a_remedy_without_a_flag():
    own = history("Ada")
    own.add(saved("a.edf", day=1)), own.add(saved("b.edf", seed=1, day=2))
    own.add(saved("short.edf", "neutral:20", day=3)), own.add(exported("other", [4])[0])
    found = [in_words(*pair_in(own.store, 1, other)) for other in (2, 3, 4)]
    assert {one["verdict"] for one in found} == {"unknown"}
    assert [one["remedy"].split()[0] for one in found] == ["If", "Refit", "Choose"]


@pytest.mark.parametrize("width", [390, 1280])
@pytest.mark.usefixtures("needs_chromium")
def test_a_folder_is_dropped_in_and_everything_follows_in_the_browser(page, width):
    exported("month/calm", range(1, 15, 2), "neutral:45,look=neutral:45")
    exported("month/<b>task", range(2, 16, 2), "high:90")
    page.set_viewport_size({"width": width, "height": 800})
    history("Ada").begin()
    with App(port=0) as app:
        page.goto(f"{app.address}#/person/ada")
        page.set_input_files("#folder", "month")
        expect(page.locator("#like-last")).to_contain_text("Both were as usual", timeout=60_000)
        expect(page.locator(".asking")).to_have_count(0)
        expect(page.locator("#days .usual")).to_have_count(10)
        expect(page.locator("#improving")).to_contain_text("Choose one activity as your target")
        page.select_option("#target", "<b>task"), page.select_option("#zero", "calm"), page.click("#choose-target")
        expect(page.locator("#aimed")).to_contain_text("Focus is the way from calm to <b>task", timeout=60_000)
        expect(page.locator("#session-14")).to_contain_text("Focused throughout", timeout=60_000)
        page.click("#tabs >> text=calm")
        page.click("#like-last a:has-text('Session 13 beside 11')")
        page.click("#check")
        expect(page.locator("#checked")).to_contain_text("The proof holds", timeout=60_000)
        page.click("h3 a >> nth=0")
        expect(page.locator("#markers")).to_contain_text("look", timeout=60_000)
        expect(page.locator("#curve polyline")).to_have_count(1)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        page.click("text=Back to the sessions")
        page.check("#tick-13"), page.check("#tick-11")
        page.fill("#comparing [name=activity]", "walk"), page.keyboard.press("Enter")
        expect(page.locator("#tabs")).to_contain_text("walk (2)", timeout=60_000)
