"""Arms that hold, and that nothing gives away."""

import json
import re
import shutil
from pathlib import Path

import polars as pl
import pytest

from neurobisim.devices.store.reader import read_feedback
from neurobisim.pipeline import (
    LiveSession,
    NeurobisimError,
    calibrate,
    compare,
    export,
    group,
    inspect,
    simulate,
    trits,
)
from neurobisim.pipeline.inputs.allocation import Allocation

PEOPLE = ["p1", "p2", "p3", "p4"]
PROTOCOL = """
phase = [{name="rest", seconds=30, baseline=true}, {name="go", seconds=20}, {name="pause", seconds=10, feedback=false}]
[settings]
metric = "smr"
channels = ["C3"]
feedback-hz = 1
"""


@pytest.fixture(autouse=True)
def study(tmp_path, monkeypatch, write):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NEUROBISIM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("neurobisim.pipeline.commands.cli.output._PLAIN_EVERY_S", 3600)  # those lines go by the clock
    write("p.toml", PROTOCOL)
    Path("study").mkdir()
    run("pilot.nbs", None, sham=None, course="neutral:30,low:10,neutral+3uV@12-15:20")
    allocate()


def allocate(people=PEOPLE, seed=7, **more):
    lines = [f"{key} = {json.dumps(value)}" for key, value in {"seed": seed, "people": people, **more}.items()]
    Path("allocation.toml").write_text("\n".join([*lines, 'donors = ["pilot.nbs"]']))


def run(path, person, sham="allocation.toml", course="neutral:60", **more):
    Path(path).parent.mkdir(exist_ok=True)
    return LiveSession(
        "simulator", path, course=course, speed=0, protocol="p.toml", sham=sham, person=person, **more
    ).run()


def study_in_which(learners, cli):
    """All that is shown and written while it is blinded."""
    seen = []
    for person in PEOPLE:
        for number in range(3):
            course = f"neutral:30,neutral+{3 * number * (person in learners)}uV@12-15:30"
            options = ("--protocol", "p.toml", "--sham", "allocation.toml", "--person", person, "--seed", number)
            path = f"study/{person}-{number}.nbs"
            seen += cli("live", "--board", "simulator", "--speed", 0, "--course", course, *options, "-o", path)
    for flags in ((), ("--json",)):
        seen += cli("group", "study", "--report", "s.html", "--csv", "s.csv", "--table", "t.csv", "--jobs", 1, *flags)
        seen += cli("trits", "study/p1-2.nbs", "--table", "p1.csv", *flags)
        seen += cli("compare", "study/p1-0.nbs", "study/p1-2.nbs", *flags)
    seen += cli("inspect", "study/p1-2.nbs")
    seen += [Path(name).read_text() for name in ("s.html", "s.csv", "t.csv", "t-phases.csv", "p1.csv")]
    text = re.sub(r"\d{4}-\d\d-\d\dT[\d:+]+|base64,[^\"]+", "", "\n".join(map(str, seen)))
    return re.sub(r"\d+\.\d{7,}", lambda found: f"{round(float(found[0]), 6)}", text)


def test_nothing_that_is_shown_or_written_depends_on_who_learned(cli):
    """With one noise for all, two studies differ only in which two people learn."""
    allocation = Allocation.read("allocation.toml")
    real = [person for person in PEOPLE if allocation.arm(person) == "real"]
    swapped = study_in_which(set(PEOPLE) - set(real), cli)
    shutil.rmtree("study"), Path("study").mkdir(), Path("allocation.ledger.json").unlink()
    seen = study_in_which(real, cli)
    assert [pair for pair in zip(seen.split(), swapped.split(), strict=True) if len(set(pair)) > 1] == []
    assert "In both arms together (4 people)" in seen
    assert not list(Path("cache").rglob("*.outcome"))
    for file in (*Path("study").iterdir(), Path("allocation.ledger.json")):
        assert not re.search(rb'"(sham|real)"|pilot', file.read_bytes())
    found = group("study", unblind=True, table="t.csv", jobs=1).learning
    assert {one["subject"]: one["arm"] for one in found["people"]} == {one: allocation.arm(one) for one in PEOPLE}
    assert found["real_less_sham"]["feature"]["across"]["low"] > 0
    assert pl.read_csv("t.csv")["feature"].is_not_null().all()


def test_a_pool_of_fewer_than_four_is_not_shown():
    for number in range(3):
        run(f"study/{number}.nbs", "p1", course=f"neutral:30,neutral+{3 * number}uV@12-15:30")
    found = group("study", jobs=1).learning
    assert (found["people"], found["arms"], "too few" in found["finding"]) == ([], [], True)


def test_unblinding_needs_the_allocation_wherever_it_now_is(tmp_path_factory, monkeypatch):
    run("study/a.nbs", "p1")
    arm, vault = Allocation.read("allocation.toml").arm("p1"), tmp_path_factory.mktemp("vault")
    assert len(group("study", unblind=True).classes) == 1
    shutil.move("allocation.toml", vault / "kept.toml")
    allocate(seed=8)
    session = Path("study/a.nbs").absolute()
    for ask in (inspect, trits):
        with pytest.raises(NeurobisimError, match=r"needs its allocation file, allocation\.toml"):
            ask(session, unblind=True)
    assert "needs its allocation" in group("study", unblind=True).errors[str(Path("study/a.nbs"))]
    assert compare(session, session).verdict == "unknown"
    with pytest.raises(NeurobisimError, match="focus is hidden"):
        export(session, "a.trits")
    monkeypatch.chdir(vault)
    assert inspect(session, unblind=True)["shown"]["arm"] == arm
    assert compare(session, session, unblind=True).verdict == "bisimilar"


@pytest.mark.parametrize(
    ("change", "person", "sham", "cause"),
    [
        ({"people": ["p1", "p3", "p4"]}, "p3", "allocation.toml", "p2 began as number 2"),
        ({"people": ["p2", "p1", "p3", "p4"]}, "p4", "allocation.toml", "p2 began as number 2"),
        ({"seed": 8}, "p3", "allocation.toml", "seed has changed"),
        ({"seed": " "}, "p3", "allocation.toml", "seed is empty"),
        ({"dropouts": ["p2"]}, "P2", "allocation.toml", "lists p2 as a dropout"),
        ({"dropouts": ["p9"]}, "p1", "allocation.toml", "must stay in `people`"),
        ({}, "p3", None, "p3 is allocated in"),
        ({}, "p3", "pilot.nbs", "p3 is allocated in"),
    ],
)
def test_whatever_would_move_an_arm_is_refused_before_recording(change, person, sham, cause):
    run("first/a.nbs", "p2")
    allocate(**change)
    with pytest.raises(NeurobisimError, match=cause):
        run("second/a.nbs", person, sham)
    assert not Path("second/a.nbs").exists()


def test_dropouts_and_newcomers_move_nobody():
    run("study/a.nbs", "p2"), run("study/b.nbs", "p3")
    allocate([*PEOPLE, "p5"], dropouts=["p2"])
    run("study/c.nbs", "p3"), run("study/d.nbs", "p2", sham=None)
    assert len({inspect(f"study/{name}.nbs", unblind=True)["shown"]["arm"] for name in "bc"}) == 1


def test_earlier_sessions_hold_the_arm_where_there_is_no_ledger():
    allocation = Allocation.read("allocation.toml")
    other = next(one for one in PEOPLE if allocation.arm(one) != allocation.arm("p1"))
    run("study/a.nbs", "p1")
    Path("allocation.ledger.json").unlink()
    allocate([{"p1": other, other: "p1"}.get(one, one) for one in PEOPLE])
    with pytest.raises(NeurobisimError, match=r"not what a\.nbs was recorded with"):
        run("study/b.nbs", "p1")
    Path("allocation.toml").unlink()
    with pytest.raises(NeurobisimError, match="is in a double-blind study"):
        run("study/b.nbs", "p1", sham=None)


def test_a_sham_differs_each_time_with_a_folder_for_each_session_and_pauses_are_usable():
    sham = next(one for one in PEOPLE if Allocation.read("allocation.toml").arm(one) == "sham")
    summary = [run(f"{day}/a.nbs", sham) for day in ("one", "two")][-1].state()["summary"]
    first, second = (read_feedback(Path(f"{day}/a.nbs")) for day in ("one", "two"))
    assert first.value[first.is_on].tolist() != second.value[second.is_on].tolist()
    assert (summary["usable"], summary["phases"][-1]["usable"], summary["shares"], summary["cells"]) == (1, 1, None, "")


def test_a_recording_of_no_study_is_not_hidden():
    export(simulate("high:5"), "a.edf")
    assert trits("a.edf").trits == "+++++"


def test_neither_an_open_session_beside_them_nor_another_command_shows_how_a_person_did():
    for number in range(3):
        run(f"study/p1-{number}.nbs", "p1")
    run("study/p1-9.nbs", None, sham=None)
    LiveSession("simulator", "study/stray.nbs", course="low:45", speed=0).run()
    found = group("study", jobs=1)
    assert (found.learning["people"], found.settings["metric"]) == ([], ["smr"])
    session = "study/p1-1.nbs"
    for ask in (
        lambda: calibrate(session, crop="rest", target="go"),
        lambda: trits("pilot.nbs", target=session),
        lambda: LiveSession("replay", "again.nbs", file=session),
    ):
        with pytest.raises(NeurobisimError, match="would show how the person did"):
            ask()
