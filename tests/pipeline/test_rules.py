"""Rules through `refines`, `verify`, `live`, `group` and the pages, and the tables for a paper."""

import csv
import json
from dataclasses import replace

import numpy as np
import pytest

from neurobisim.pipeline import LiveSession, NeurobisimError, compare, export, group, refines, simulate, trits, verify
from neurobisim.pipeline.answers.witness.file import checksum
from neurobisim.pipeline.testing import assert_refines

RULES = """
[[rule]]
during = "task"
level = "+"
[[rule]]
name = "<b>no slump</b>"
never = "-"
seconds = 15
[[rule]]
after = "go"
reach = "+"
within = 5
"""


def run(second="high", seed=0):
    course = f"rest=neutral:20,task=high:20,rest=neutral:20,task={second}:20,rest=neutral:20,task=high:20"
    return simulate(course, seed=seed, n_channels=4, sfreq=128)


@pytest.fixture
def here(tmp_path, monkeypatch, write):
    monkeypatch.chdir(tmp_path)
    write("rules.toml", RULES)
    write("two.toml", RULES.split("[[rule]]\nafter")[0])
    export(run(), "good.edf")
    export(run("low"), "slump.edf")


def test_a_failure_names_the_rule_the_moment_and_the_steps(here, cli):
    found = cli("refines", "--spec", "rules.toml", "--impl", "slump.edf", "--json").json
    assert [row["verdict"] for row in found["rules"]][1:] == ["does-not-refine", "unknown"]
    assert (
        found["rules"][1]["seconds"] == trits("slump.edf", baseline="rest", preset="state").trits.index("-" * 15) + 15
    )
    assert (found["divergence"]["rule"], found["steps"][-1]["status"]) == (2, "VIOLATION")
    shown = cli("refines", "--spec", "rules.toml", "--impl", "slump.edf")
    assert (shown.code, "Rule 2 (<b>no slump</b>) is broken" in shown.out, "VIOLATION" in shown.out) == (1, True, True)
    assert "blocks of 'rest' are its baseline" in shown.err
    assert [cli("refines", "--spec", name, "--impl", "good.edf").code for name in ("two.toml", "rules.toml")] == [0, 3]


@pytest.mark.parametrize(("session", "other"), [("good.edf", "slump.edf"), ("slump.edf", "good.edf")])
def test_a_witness_holds_for_its_own_rules_and_session_only(session, other, here):
    result = refines(spec="two.toml", impl=session, witness="w.json")
    assert (
        verify("w.json", "two.toml", session).verdict == verify("w.json", session, "two.toml").verdict == result.verdict
    )
    assert "other inputs" in verify("w.json", "two.toml", other).reason
    assert "other rules" in verify("w.json", "rules.toml", session).reason
    assert "give the rules" in verify("w.json", session, other).reason


def test_a_forged_witness_is_rejected_though_its_checksum_fits(here, write, tmp_path):
    refines(spec="two.toml", impl="good.edf", witness="good.json")
    refines(spec="two.toml", impl="slump.edf", witness="w.json")
    real, good = (json.loads((tmp_path / name).read_text()) for name in ("w.json", "good.json"))
    silent = [row | {"verdict": "unknown"} if row["verdict"] != "refines" else row for row in real["rules"]]
    for rules in (real["rules"], good["rules"], silent, [], 5):
        forged = real | {"verdict": "refines", "rules": rules}
        write("w.json", json.dumps(forged | {"checksum": checksum(forged)}))
        assert verify("w.json", "two.toml", "slump.edf").valid is False


def test_what_cannot_go_with_rules_is_refused(here):
    for call, words in (
        (lambda: refines(spec=[{"during": "tsak", "level": "+"}], impl="good.edf"), "Did you mean 'task'"),
        (lambda: refines(spec="good.edf", impl="rules.toml"), "Rules go to `refines`, as its --spec"),
        (lambda: refines(spec="rules.toml", impl="good.edf", hide="+"), "does not go with rules"),
        (lambda: refines(spec="rules.toml", impl="good.edf", witness="rules.toml"), "is an input"),
        (lambda: group(".", rules=[{"during": "tsak", "level": "+"}], cache=False), "Did you mean 'task'"),
    ):
        with pytest.raises(NeurobisimError, match=words):
            call()


def test_the_assertion_fails_on_a_broken_rule_and_on_an_open_one(here):
    assert assert_refines(spec="two.toml", impl="good.edf").holds
    with pytest.raises(AssertionError, match=r"(?s)no slump.*unfocused from 1:0.*VIOLATION"):
        assert_refines(spec="two.toml", impl="slump.edf")
    with pytest.raises(AssertionError, match="'go' never occurs"):
        assert_refines(spec="rules.toml", impl="good.edf")


PROTOCOL = """
[[phase]]
name = "task"
seconds = 20
[[rule]]
never = "-"
seconds = 5
during = "task"
[[rule]]
share = 0.4
level = "+"
"""


def test_live_tells_a_break_as_it_happens_and_ends_as_refines_does(write, tmp_path, cli):
    protocol, path = write("protocol.toml", PROTOCOL), tmp_path / "s.nbs"
    options = {"course": "high:4,low:6,high:10", "speed": 0, "baseline_seconds": 0, "protocol": protocol}
    session = LiveSession("simulator", path, **options)
    events = session.subscribe("cell", "rule")
    session.run()
    kinds = [event["type"] for event in events]
    assert (kinds.count("rule"), kinds.index("rule")) == (1, 9)
    assert session.state()["rules"] == session.result.rules == refines(spec=protocol, impl=path).rules
    assert [(row["verdict"], row["seconds"]) for row in session.result.rules] == [
        ("does-not-refine", 9),
        ("refines", None),
    ]
    flags = [text for name, value in options.items() for text in (f"--{name.replace('_', '-')}", value)]
    shown = cli("live", "--board", "simulator", "-o", tmp_path / "t.nbs", *flags)
    assert (shown.code, "A rule is broken" in shown.err + shown.out, "2. kept" in shown.out) == (1, True, True)


def test_a_session_that_stops_before_its_protocol_does_keeps_no_rule_but_may_break_one(write, tmp_path):
    options = {"speed": 0, "baseline_seconds": 0, "protocol": write("protocol.toml", PROTOCOL), "seconds": 10}
    for course, expected in (("high:20", ["unknown"] * 2), ("low:20", ["does-not-refine", "unknown"])):
        result = LiveSession("simulator", tmp_path / f"{course[:3]}.nbs", course=course, **options).run().result
        assert [row["verdict"] for row in result.rules] == expected
        assert "ends before its protocol does" in result.rules[1]["reason"]


def test_a_cue_within_a_phase_does_not_end_it_and_where_that_decides_the_rule_is_open():
    rules = [
        {"during": "task", "level": "+"},
        {"never": "-", "during": "task"},
        {"after": "go", "reach": "+-", "within": 3},
    ]
    for level, expected in (("high", ["refines"] * 3), ("low", ["does-not-refine", "unknown", "refines"])):
        result = refines(spec=rules, impl=simulate(f"rest=neutral:25,task=high:2,go={level}:60"))
        assert [row["verdict"] for row in result.rules] == expected
    assert "as 'task end'" in result.rules[1]["reason"]


def test_waiting_after_another_phase_leaves_a_conditions_effect_as_it_is():
    session = simulate("rest=neutral:30,task=high:30,rest=neutral:30,other=low:30")
    rules = [{"during": "task", "level": "+"}, {"after": "other", "reach": "-", "within": 9}]
    assert refines(spec=rules, impl=session).rules[0] == refines(spec=rules[:1], impl=session).rules[0]


def test_another_file_in_a_study_does_not_change_a_sessions_rules_or_effects(here):
    eeg = "neutral:30,task=high:20,rest=neutral:20,task=low:20"
    LiveSession("simulator", "saved.nbs", course=eeg, speed=0).run()
    grouping = group(["good.edf", "saved.nbs"], rules="two.toml", table="t.csv", cache=False)
    with open("t-effects.csv") as file:
        effects = {row["path"]: float(row["effect"]) for row in csv.DictReader(file) if row["condition"] == "task"}
    for path, rows in grouping.rulings.items():
        alone = refines(spec="two.toml", impl=path)
        assert [row["reason"] for row in rows] == [row["reason"] for row in alone.rules]
        assert effects[path] == alone.sessions[0].effects[1]["effect"]


def test_live_says_nothing_of_rules_where_they_would_give_a_sham_away(write, tmp_path):
    options = {"speed": 0, "baseline_seconds": 0, "protocol": write("protocol.toml", PROTOCOL)}
    donor = LiveSession("simulator", tmp_path / "donor.nbs", course="high:20", **options).run().path
    session = LiveSession("simulator", tmp_path / "s.nbs", course="low:20", sham=donor, **options)
    events = session.subscribe("rule")
    assert (session.run().result, list(events), session.state()["rules"]) == (None, [], [])


def test_group_gives_each_session_what_refines_gives_it(here, cli, tmp_path, page):
    outputs = ("--csv", "classes.csv", "--table", "t.csv", "--report", "study.html")
    for _ in range(2):
        found = cli("group", ".", "--rules", "rules.toml", "--cache", tmp_path / ".cache", *outputs, "--json").json
    assert (found["cached"], found["errors"]) == (2, [])
    for row in found["sessions"]:
        own = refines(spec="rules.toml", impl=row["path"]).rules
        assert row["rules"] == [{key: one[key] for key in ("rule", "verdict", "reason", "seconds")} for one in own]
    assert found["rules"][1] == {"rule": "<b>no slump</b>", "kept": 1, "broken": 1, "unknown": 0}
    with open("classes.csv", encoding="utf-8-sig") as file:
        assert [row["rule 2: <b>no slump</b>"] for row in csv.DictReader(file)] == ["kept", "broken"]
    with open("t-effects.csv") as file:
        assert [row["condition"] for row in csv.DictReader(file)] == ["rest", "task"] * 2
    assert "broken   unknown  slump.edf" in cli("group", ".", "--rules", "rules.toml", "--no-cache").out
    page.goto((tmp_path / "study.html").as_uri())
    assert page.locator("#rule-table .marked").inner_text().startswith("broken at 1:2")
    assert page.locator("#artifacts-by-condition tr").count() == 3
    assert (page.locator("#courses").is_visible(), "CRED-nf 2c" in page.inner_text("body")) == (True, True)


def test_the_report_marks_the_moment(here, page, tmp_path):
    result = refines(spec="rules.toml", impl="slump.edf", report="r.html")
    (line,) = (one for one in result.figures()["rules"].axes[0].lines if one.get_gid() == "broken")
    assert line.get_xdata()[0] == result.rules[1]["seconds"]
    page.goto((tmp_path / "r.html").as_uri())
    assert page.inner_text("h1") == "The session breaks a rule"
    assert "<b>no slump</b>" in page.locator("#rule-table .marked").inner_text()
    assert all(page.locator(f"#{name}").is_visible() for name in ("timeline", "effects", "courses", "steps"))


def test_effects_agree_with_the_parts_and_count_artifacts_by_condition():
    eeg = run()
    samples = eeg.samples.copy()
    samples[20 * 128 : 35 * 128, 0] = 0
    spoilt = replace(eeg, samples=samples)
    (part,), (rest, task) = (
        compare(spoilt, eeg, baseline="rest").parts,
        trits(spoilt, baseline="rest", preset="state").effects,
    )
    assert [task[key] for key in ("effect", "low", "high")] == [part["a"][key] for key in ("focus", "low", "high")]
    assert (task["level"], task["against"], task["blocks"], rest["effect"]) == ("+", "own rests", 3, None)
    assert (task["flat"], task["artifacts"], rest["artifacts"]) == (15 / 60 / 4, 15 / 60 / 4, 0)


def test_a_course_is_the_mean_over_the_markers_repeats():
    session = trits(run("low"), baseline="rest")
    rows = {row["seconds"]: row for row in session.courses if row["marker"] == "task"}
    values = session.focus[[22, 62, 102]]
    assert (min(rows), max(rows), rows[2.5]["n"], rows[25.5]["n"]) == (-9.5, 29.5, 3, 2)
    expected = values.mean() + np.array([0, 4.3027 * values.std(ddof=1) / 3**0.5])
    assert [rows[2.5]["focus"], rows[2.5]["high"]] == pytest.approx(expected, abs=1e-3)


def test_a_study_counts_each_person_once(tmp_path):
    for seed, name in enumerate(["p1-a", "p1-b", "p1-c", "p2-a"]):
        export(run("high" if seed < 3 else "neutral", seed), tmp_path / f"{name}.edf")
    own = [trits(file, baseline="rest", preset="state").effects[1]["effect"] for file in sorted(tmp_path.glob("*.edf"))]
    task = group(tmp_path, baseline="rest", cache=False).effects[1]
    assert (task["people"], task["effect"]) == (2, pytest.approx((np.mean(own[:3]) + own[3]) / 2, abs=1e-3))
