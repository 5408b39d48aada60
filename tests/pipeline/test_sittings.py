"""Each session of a study gets its own sitting's rest, and only training counts as training."""

from dataclasses import replace
from pathlib import Path

import pytest

from neurobisim.pipeline import export, group, simulate
from neurobisim.pipeline.study.discovery import subject_of
from neurobisim.pipeline.study.sittings import of_the_sitting


@pytest.mark.parametrize(
    ("files", "wanted"),
    [
        ("alice-rest bob-rest alice-task bob-task", "bob-rest"),
        ("AliceRest BobRest AliceTask BobTask", "BobRest"),
        ("alice-rest-closed bob-rest-closed alice-task bob-task", "bob-rest-closed"),
        ("ann-rest ann-marie-rest ann-task ann-marie-task", "ann-marie-rest"),
        ("ann-rest ann-marie-rest ann-marie-task ann-task", "ann-rest"),
        ("day1/s01-rest day2/s01-rest day1/s01-task day2/s01-task", "day2/s01-rest"),
        ("s1-rest-1 s1-rest-2 s1-task-1 s1-task-2", "s1-rest-2"),
        ("rest1 rest2 rest12 task1 task2", "rest2"),
        ("sub-1_ses-1_task-rest sub-1_ses-2_task-rest sub-1_ses-2_task-go_run-1", "sub-1_ses-2_task-rest"),
        ("2026-01-05_rest 2026-01-06_rest 2026-01-06_task", "2026-01-06_rest"),
        ("eyes_closed_rest task1 task2", "eyes_closed_rest"),
        ("alice-rest alice-task bob-task", None),
        ("alice-rest bob-rest carol-task", None),
        ("day1/s01-rest day1/s01-task day2/s01-task", None),
        ("rest-open rest-closed task", None),
    ],
)
def test_the_last_file_gets_the_rest_of_its_own_sitting_or_none(files, wanted):
    paths = [f"{name}.edf" for name in files.split()]
    rests = [path for path in paths if "rest" in path.lower()]
    assert of_the_sitting(paths[-1], rests, paths, "*rest*") == (wanted and f"{wanted}.edf")


@pytest.mark.parametrize(
    ("rests", "task", "pattern", "wanted"),
    [
        ("rita_R robert_R", "robert_T", "*_R*", "robert_R"),
        ("rita_R", "sam_T", "*_R*", None),
        ("restrepo-rest", "sam-task", "*rest*", None),
        ("ann-resting bob-resting", "bob-task", "*rest*", "bob-resting"),
    ],
)
def test_a_name_that_begins_like_the_pattern_is_still_a_name(rests, task, pattern, wanted):
    rests = [f"{name}.edf" for name in rests.split()]
    paths = [*rests, *(f"{Path(rest).stem.replace('_', '-').split('-')[0]}-task.edf" for rest in rests), f"{task}.edf"]
    assert of_the_sitting(paths[-1], rests, paths, pattern) == (wanted and f"{wanted}.edf")


def test_a_folder_for_a_day_is_no_person():
    paths = ("alice/day1/rest.edf", "bob/2026-01-05/eeg/rest.edf", "carol/rest.edf")
    assert [subject_of(Path(path), None) for path in paths] == ["alice", "bob", "carol"]


def save(folder, name, course, seed, gain=1.0):
    recording = simulate(course, seed=seed, n_channels=4, sfreq=100)
    (folder / name).parent.mkdir(exist_ok=True)
    export(replace(recording, samples=gain * recording.samples), folder / name)


def test_named_people_are_measured_from_their_own_rests_and_nobody_learned(tmp_path, cli):
    for at, (name, rest, task) in enumerate(
        (("alice", "low", "neutral"), ("bob", "neutral", "high"), ("cy", "0.3", "0.8"))
    ):
        save(tmp_path, f"{name}-rest.edf", f"{rest}:60", 2 * at)
        save(tmp_path, f"{name}-task.edf", f"{task}:60", 2 * at + 1)
    save(tmp_path, "dee-task.edf", "high:60", 9)
    found = group(tmp_path, baseline="*rest*", cache=False, report=(page := tmp_path / "study.html"), jobs=1)
    kinds = {
        words: {Path(path).stem[-4:] for path in own}
        for words, own in zip(found.descriptions, found.classes, strict=True)
    }
    assert (kinds, list(map(len, found.classes))) == (
        {"neutral throughout": {"rest"}, "focused throughout": {"task"}},
        [3, 3],
    )
    assert "cannot tell which baseline" in found.errors[str(tmp_path / "dee-task.edf")]
    assert [(one["subject"], len(one["sessions"])) for one in found.learning["people"]] == [
        ("alice", 1),
        ("bob", 1),
        ("cy", 1),
    ]
    assert [one["reason"] for one in found.learning["left_out"]] == ["is a baseline"] * 3
    assert "too few sessions to tell" in found.learning["finding"]
    assert all(words in page.read_text() for words in ("too few sessions to tell", "alice-rest.edf is a baseline"))


def test_learning_is_told_in_words_without_what_cannot_be_judged(tmp_path):
    save(tmp_path, "s1-rest.edf", "neutral:60", 0)
    for number in (1, 2, 3, 4):
        save(tmp_path, f"s1-day{number}.edf", f"high:{20 * number},low:{100 - 20 * number}", number)
    save(tmp_path, "s1-day5.edf", "high:100", 5, gain=0)
    found = group(tmp_path, baseline="*rest*", cache=False, jobs=1).learning
    assert found["people"][0]["time_in_target"]["across"]["slope"] == pytest.approx(0.2, abs=0.01)
    assert found["finding"].startswith(
        ("In 1 person, time in target rose by 20.", "In 1 person, time in target rose by 19.")
    )
    assert sorted(one["reason"] for one in found["left_out"]) == ["cannot be judged", "is a baseline"]


def test_a_session_s_own_rest_is_no_training(tmp_path):
    save(tmp_path, "s1.edf", "rest=neutral:60,go=high:60", 0)
    (person,) = group(tmp_path, baseline="rest", cache=False).learning["people"]
    assert person["sessions"][0]["time_in_target"]["mean"] > 0.85


def test_a_name_that_holds_the_pattern_is_no_rest_and_letter_case_does_not_matter(tmp_path):
    for seed, name in enumerate(("forrest-rest", "forrest-task", "Bob-Rest", "Bob-Task")):
        save(tmp_path, f"{name}.edf", "high:40" if seed % 2 else "neutral:40", seed)
    found = group(tmp_path, baseline="*rest*", cache=False, jobs=1)
    assert sorted([Path(path).stem for path in own] for own in found.classes) == [
        ["Bob-Rest", "forrest-rest"],
        ["Bob-Task", "forrest-task"],
    ]
    assert [one["subject"] for one in found.learning["people"]] == ["bob", "forrest"]
