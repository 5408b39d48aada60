"""A history stays true: through erasing, moving, a lost list, damaged files and kills."""

import random
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from apps import headset, saved, small

from neurobisim.pipeline import LiveSession, NeurobisimError, calibrate, export, history, people
from neurobisim.pipeline.focus.calibration import Calibration
from neurobisim.pipeline.person.history import settling
from neurobisim.pipeline.person.history.entry import OwnerFacts
from neurobisim.pipeline.person.history.store import Store

pytestmark = pytest.mark.usefixtures("elsewhere")
TURNS, CHECK = ",".join(["neutral:20,high:20"] * 3), "neutral:30,high:20,neutral:30"
SHORT = "neutral:16"


def live(course, seed, person="Ada"):
    return LiveSession(headset(f"{course},high:35", seed), person=person, feedback_hz=1).run().entry


def holders(folder, entry):
    """Returns what finds the files that hold any of some of its samples."""
    samples = entry.as_saved().samples
    pieces = [samples[at : at + 4].tobytes() for at in range(100, len(samples), 1500)]
    return lambda: [f for f in folder.rglob("*") if f.is_file() and any(one in f.read_bytes() for one in pieces)]


def test_an_erased_session_leaves_no_sample_and_the_calibration_is_learned_without_it(people_folder):
    first, second, own = live(TURNS, 1), live(CHECK, 2), history("Ada")
    own.store.edit(second.number, note="a private word")
    shutil.copy(second.path, own.store.folder / ".neurobisim-00000000-1-abcdef-out.nbs")
    found, kept = holders(people_folder, second), people_folder / "ada.json"
    taught = Calibration.load(kept).seconds
    assert len(found()) == 3
    own.erase(second.number)
    assert found() == [] and not any(
        b"private word" in f.read_bytes() for f in people_folder.rglob("*.*") if f.is_file()
    )
    assert Calibration.load(kept).seconds == calibrate(first.path).seconds == 60 < taught
    found = holders(people_folder, first)
    own.erase(first.number)
    assert (found(), kept.exists(), own.sessions) == ([], False, [])


def test_a_forgotten_person_leaves_nothing_and_others_stay(people_folder, cli):
    first = live(TURNS, 1)
    found = holders(people_folder, first)
    (shelf,) = history("Ada").person.kept(False)
    shelf.set_aside(shelf.file, shelf.folder)
    live(TURNS, 2)
    history("Ada", practice=True).begin()
    history("Ada B").add(saved("b.edf", SHORT, day=1))
    assert cli("history", "ada", "--forget", "bob").code == 2 and found()
    assert cli("history", "ada", "--forget", "Ada").code == 0
    assert (found(), people(), len(history("Ada B").sessions)) == ([], ["Ada B"], 1)
    assert not list(people_folder.rglob("ada[.@]*"))


def test_signal_that_was_set_aside_is_erased_too(people_folder):
    first = live(TURNS, 1)
    found, (shelf,) = holders(people_folder, first), history("Ada").person.kept(False)
    shelf.set_aside(shelf.file, shelf.folder)
    history("Ada").erase(first.number)
    assert (found(), list(people_folder.rglob("ada.json"))) == ([], [])


def test_a_session_moves_to_its_owner_and_out_of_the_wrong_calibration(people_folder, cli):
    live(TURNS, 1)
    wrong = live(CHECK, 2)
    history("Ada").store.edit(wrong.number, note="mine", starred=True)
    found = holders(people_folder, wrong)
    assert cli("history", "Ada", "--sessions", 2, "--move-to", "Bob").code == 0
    (moved,) = history("bob").sessions
    assert (moved.note, moved.starred, moved.started, moved.as_saved().shown.person) == (
        "mine",
        True,
        wrong.started,
        "bob",
    )
    assert (found(), len(history("Ada").sessions), moved.summary.course) == ([moved.path], 1, wrong.summary.course)


@pytest.mark.parametrize("loss", ["deleted", "emptied"])
def test_a_lost_list_costs_no_note_star_or_deletion_and_is_told(cli, loss):
    own = history("Ada Lovelace")
    for day in (1, 2, 3, 4):
        own.add(saved(f"{day}.edf", SHORT, day), started=f"2024-05-0{day}T10:00", activity="ab"[day % 2])
    own.store.edit(1, note="kept", starred=True)
    own.store.edit(2, deleted=True)
    own.erase(4)
    before = own.sessions
    Path(own.store.folder, "history.db").unlink()
    if loss == "emptied":
        Path(own.store.folder, "history.db").touch()
    assert own.sessions == before and own.name == "Ada Lovelace"
    assert "missing or empty" in cli("history", "ada lovelace").out
    assert "missing or empty" not in cli("history", "ada lovelace").out
    assert own.add("4.edf").number == 5


def test_a_history_of_the_last_release_is_kept_safe_once_it_is_opened(people_folder):
    shutil.copytree(Path(__file__).parents[1] / "frozen/history-1", people_folder)
    own = history("ada")
    (own.store.folder / "20261229-132248-802e7c.edf").rename("away.edf")
    before = [(one.number, one.note, one.starred, one.told) for one in own.sessions]
    (own.store.folder / "history.db").unlink()
    assert [(one.number, one.note, one.starred, one.told) for one in own.sessions] == before and len(before) == 3


def test_a_file_that_is_missing_or_cut_is_not_healthy_until_it_is_back():
    own = history("Ada")
    entry = own.add(saved("a.csv", "neutral:40,high:40"), rest="0:00-0:40", started="2024-03-01T10:00")
    whole = entry.path.read_bytes()
    entry.path.write_bytes(whole[: len(whole) // 2])
    assert "was cut short" in own.sessions[0].summary.unjudged
    entry.path.unlink()
    assert "is missing" in own.answers()["last"]["text"]
    entry.path.write_bytes(whole)
    assert own.sessions[0].summary.course == "focused throughout"


def test_a_date_that_is_still_to_come_is_asked_for():
    own = history("Ada")
    own.add(saved("a.edf", "neutral:40", day=1))
    export(replace(small("neutral:40", 1), started="2062-01-01T10:00:00"), "b.edf")
    late = own.add("b.edf")
    assert (late.started, late.summary.lacks, own.answers()["latest"]) == (None, ("date",), 1)
    with pytest.raises(NeurobisimError, match="still to come"):
        settling.tell(own.store, late.number, OwnerFacts(started="2062-01-01T10:00"))


def test_a_recording_is_a_rest_only_while_another_has_it_as_that():
    own = history("Ada")
    for seed, course in enumerate(("high:40", "neutral:40", "neutral:41")):
        own.add(saved(f"{seed}.edf", course, seed, day=1))
    task = own.add(saved("task.edf", "high:40", 9, day=1), rest=1)
    settling.tell(own.store, 3, OwnerFacts(rest="all"))
    rests = []
    for other in (1, 3, 2):
        settling.tell(own.store, task.number, OwnerFacts(rest="other", other=other))
        rests.append([one.number for one in own.sessions if one.told.rest == "all"])
    assert rests == [[1, 3], [3], [2, 3]]


def test_a_failed_first_import_leaves_no_person(cli):
    Path("a.txt").write_text("Shopping list")
    assert (cli("history", "Ada", "--add", "a.txt").code, people()) == (2, [])


class Killed(BaseException):
    """It passes every handler but those that clean up."""


@pytest.mark.parametrize("seed", range(3))
def test_random_deeds_agree_with_a_plain_model(seed, monkeypatch):
    rng, model = random.Random(seed), {"ada": {}, "bob": {}}
    for name in model:
        history(name).begin()

    def seen(name):
        own = history(name)
        entries = [*own.sessions, *own.store.newest(deleted=True)]
        assert len(list(own.store.folder.glob("*.edf"))) == len(entries)
        return {one.imported: (one.note, one.starred, one.deleted) for one in entries}

    def killed(*_):
        raise Killed

    for step in range(40):
        name, other = rng.sample(list(model), 2)
        own, deed = (
            history(name),
            rng.choice(["add", "add", "mark", "move", "delete", "restore", "erase", "kill", "lose"]),
        )
        entry = rng.choice([*own.sessions, *own.store.newest(deleted=True)] or [None])
        if deed in ("add", "kill"):
            file = saved(f"{step}.edf", SHORT, step, day=1 + step % 28)
            with monkeypatch.context() as patch, pytest.raises(Killed) if deed == "kill" else patch.context():
                if deed == "kill":  # once it has arrived whole, and before it is read
                    patch.setattr(Store, "settle", killed)
                own.add(file)
            model[name][file] = ("", False, False)
        elif deed == "lose":
            (own.store.folder / "history.db").unlink()
        elif entry and deed in ("move", "erase"):
            facts = model[name].pop(entry.imported)
            if deed == "move":
                model[other][own.move(entry.number, other).imported] = facts
            else:
                own.erase(entry.number)
        elif entry:
            note, starred, deleted = model[name][entry.imported]
            facts = (f"note {step}", not starred, deleted) if deed == "mark" else (note, starred, deed == "delete")
            own.store.edit(entry.number, *facts)
            model[name][entry.imported] = facts
        assert {name: seen(name) for name in model} == model
