"""A study's ordinary questions, beside statistics libraries."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from neurobisim.pipeline import export, group, simulate, trits
from neurobisim.pipeline.study.sittings import are_repeats, task_in_name

SMALL = {"n_channels": 4, "sfreq": 128}
QUICK = {"cache": False, "jobs": 1}


@pytest.fixture(scope="module")
def blocks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("blocks")
    for person in range(5):
        course = ",".join([f"rest=neutral:18,easy={0.55 + 0.03 * person}:14,hard={0.6 + 0.08 * person}:14"] * 2)
        for run in range(1 if person == 4 else 3):
            export(simulate(course, seed=10 * person + run, **SMALL), folder / f"p{person}-run{run}.edf")
    effects = {
        file.stem: {row["condition"]: row for row in trits(file, baseline="rest").effects} for file in folder.iterdir()
    }
    return group(folder, baseline="rest", **QUICK), effects


def of_person(effects, person, condition):
    return [own[condition]["effect"] for name, own in sorted(effects.items()) if name.startswith(f"p{person}")]


def test_a_contrast_is_a_paired_t_test_for_each_person_and_for_the_group(blocks):
    (found,), effects = blocks[0].contrasts, blocks[1]
    hard, easy = ([of_person(effects, person, name) for person in range(5)] for name in ("hard", "easy"))
    test = stats.ttest_rel(list(map(np.mean, hard)), list(map(np.mean, easy)))
    assert (found["condition"], found["less"], found["people"]) == ("hard", "easy", 5)
    assert [found["low"], found["high"], found["p"]] == pytest.approx(
        [*test.confidence_interval(), test.pvalue], abs=1e-3
    )
    for row, x, y in zip(found["each"][:4], hard, easy, strict=False):
        assert [row["low"], row["high"]] == pytest.approx(list(stats.ttest_rel(x, y).confidence_interval()), abs=1e-3)
    once, errors = found["each"][4], [effects["p4-run0"][name]["own_error"] for name in ("hard", "easy")]
    assert (once["over"], once["high"] - once["difference"]) == (
        "windows",
        pytest.approx(1.96 * np.hypot(*errors), abs=1e-3),
    )


@pytest.mark.filterwarnings("ignore:The inplace keyword")
def test_reliability_is_pingouin_s_icc(blocks):
    pingouin, pd = pytest.importorskip("pingouin"), pytest.importorskip("pandas")
    assert [(row["condition"], row["people"], row["sessions"]) for row in blocks[0].reliability] == [
        ("easy", 4, 3),
        ("hard", 4, 3),
    ]
    for row in blocks[0].reliability:
        rows = [(who, run, y) for who in range(4) for run, y in enumerate(of_person(blocks[1], who, row["condition"]))]
        table = pingouin.intraclass_corr(pd.DataFrame(rows, columns=["who", "run", "y"]), "who", "run", "y")
        theirs = table.iloc[1]
        assert theirs["Type"] in ("ICC2", "ICC(A,1)")
        assert row["icc"] == pytest.approx(theirs["ICC"], abs=1e-3)
        assert [row["low"], row["high"]] == pytest.approx(list(theirs.iloc[-1]), abs=0.006)


def test_the_page_of_a_study_without_training_says_nothing_of_learning_or_arms(blocks, tmp_path):
    blocks[0].save_report(tmp_path / "s.html")
    page = (tmp_path / "s.html").read_text()
    assert not any(word in page for word in ("Learning", "<th>Arm", ">none<"))
    assert all(f'id="{name}"' in page for name in ("contrasts", "reliability", "spectra", "scalp"))
    assert page.count('<div class="member">') == 13
    assert all(words in blocks[0].methods for words in ("Hann", "95% interval", "were the same if", "ICC(A,1)"))


def test_short_rests_of_a_sitting_are_pooled_and_files_name_their_conditions(cli, elsewhere):
    for person in range(3):
        for run in (1, 2):
            for at, (task, level) in enumerate((("rest", "neutral"), ("easy", 0.6), ("hard", "high"))):
                export(
                    simulate(f"{level}:25", seed=100 * person + 10 * run + at, **SMALL), f"p{person}-{task}{run}.edf"
                )
    found = group(".", baseline="*rest*", table="t.csv", **QUICK)
    (load,) = found.contrasts
    assert not found.errors and (load["condition"], load["less"], load["low"] > 0) == ("hard", "easy", True)
    pooled = trits("p0-hard1.edf", baseline=["p0-rest1.edf", "p0-rest2.edf"]).parts[0]["focus"]
    row = next(line for line in Path("t-effects.csv").read_text().splitlines() if "p0-hard1" in line).split(",")
    assert float(row[9]) == pytest.approx(pooled, abs=0.35)
    assert Path("t-bands.csv").read_text().count("p0-hard1") == 4 * 5
    said = cli("group", ".", "--baseline", "*rest*", "--no-cache", "--jobs", 1).out
    assert "contrast: hard less easy" in said and "learning" not in said


def test_short_rests_of_other_days_are_not_pooled(elsewhere):
    for run, day in ((1, "01"), (2, "08")):
        for task in ("rest", "task"):
            one = simulate("neutral:25", seed=run + 2 * len(set(task)), **SMALL)
            export(replace(one, started=f"2026-03-{day}T10:00:00"), f"p1-{task}{run}.edf")
    assert len(group(".", baseline="*rest*", **QUICK).errors) == 4


def test_a_pattern_may_be_the_start_of_a_word_and_targets_are_no_finding(cli, elsewhere):
    for run in (1, 2):
        for at, (task, level) in enumerate((("resting", "neutral"), ("arithmetic", "high"))):
            export(simulate(f"{level}:25", seed=10 * run + at, **SMALL), f"p1-{task}{run}.edf")
    found = group(".", baseline="*rest*", target="*arith*", **QUICK)
    assert not found.errors and any("2 of the sessions are targets themselves" in note for note in found.notes)
    assert "--baseline-a" in cli("compare", "p1-arithmetic1.edf", "p1-arithmetic2.edf", "--baseline", "*rest*").err


def test_names_tell_repeats_and_tasks():
    pairs = [("rest1", "rest2"), ("rest_run-1", "rest_run-2"), ("rest-day1", "rest-day2"), ("p1-rest1", "p2-rest1")]
    assert [are_repeats(a, b, "*rest*") for a, b in pairs] == [True, True, False, False]
    names = ("p01-2back-run1", "sub-01_ses-2_task-stroop_eeg", "anna-monday", "s3_day2")
    assert [task_in_name(name, "anna") for name in names] == ["2back", "stroop", "", ""]
