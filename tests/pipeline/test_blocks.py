"""Calibration on pooled blocks, the check that drift cannot pass, and tables of events."""

from dataclasses import replace

import numpy as np
import pytest

from neurobisim.devices import ReadOptions, read_recording
from neurobisim.pipeline import Calibration, NeurobisimError, calibrate, compare, export, group, simulate, trits, verify


def blocks(levels, seed=1, names=("rest", "task"), seconds=20):
    course = ",".join(f"{names[at % len(names)]}={level}:{seconds}" for at, level in enumerate(levels))
    return simulate(course, seed=seed, n_channels=4)


RUN = blocks(["neutral", "high"] * 3)


def test_a_phase_means_every_block_of_its_name(cli, tmp_path):
    export(RUN, tmp_path / "run.edf")
    found = cli(
        "calibrate", tmp_path / "run.edf", "--crop", "rest", "--target", "task", "-o", tmp_path / "me.json", "--json"
    ).json
    assert (found["seconds"], found["separation"]["alternations"], found["separation"]["confirmed"]) == (60, 3, True)
    marked = trits(RUN, baseline="rest", target="task")
    assert (marked.recipe.calibration.seconds, marked.notes) == (60, ())
    assert marked.trits == trits(RUN, baseline="0:20,40:60,80:100", target=["20:40", "60:80", "100:120"]).trits
    assert marked.cells.reshape(6, 20)[:, 5:].mean(axis=1).tolist() == [0, 1] * 3


def test_the_minimum_is_for_the_sum():
    assert calibrate(blocks(["neutral", "high"] * 3, seconds=10), crop="rest", target="task").seconds == 30
    with pytest.raises(NeurobisimError, match="baseline lasts 24 s"):
        calibrate(blocks(["neutral", "high"] * 3, seconds=8), crop="rest", target="task")


def test_several_phases_can_make_one_state(cli, tmp_path):
    export(blocks(["neutral", "high"] * 4, names=("rest", "2-back", "rest", "3-back")), tmp_path / "run.edf")
    command = ("calibrate", tmp_path / "run.edf", "--crop", "rest", "-o", tmp_path / "me.json", "--json")
    for target in (("--target", "2-back", "--target", "3-back"), ("--target", "2-back,3-back")):
        assert cli(*command, *target).json["separation"]["alternations"] == 4


def test_files_are_pooled(cli, tmp_path):
    for seed in range(6):
        export(simulate(f"{('neutral', 'high')[seed % 2]}:20", seed=seed), tmp_path / f"{seed}.edf")
    rests, tasks = ([tmp_path / f"{seed}.edf" for seed in range(first, 6, 2)] for first in (0, 1))
    targets = [part for task in tasks for part in ("--target", task)]
    assert "confirmed over 3" in cli("calibrate", *rests, *targets, "-o", tmp_path / "me.json").out
    assert Calibration.load(tmp_path / "me.json").separation == calibrate(rests, target=tasks).separation
    assert trits(tasks[0], baseline=rests, target=tasks).trits.endswith("+" * 15)
    assert "is an input" in cli("calibrate", *rests, *targets, "-o", tasks[2]).err
    with pytest.raises(NeurobisimError, match="given twice"):
        calibrate([rests[0]] * 2)
    with pytest.raises(NeurobisimError, match="files or spans, not both"):
        trits(RUN, baseline=[rests[0], "rest", "0:20"])


def test_each_pooled_run_is_measured_from_its_own_rest():
    other = blocks(["neutral", "high"] * 3, seed=2)
    refitted = replace(other, samples=other.samples * np.float32([2, 0.5, 1.5, 0.7]))
    plain, moved = (calibrate([RUN, one], crop="rest", target="task").separation for one in (other, refitted))
    assert (moved.alternations, moved.score) == (6, pytest.approx(plain.score, abs=0.01))


@pytest.mark.parametrize("seed", range(4))
def test_a_steady_drift_passes_as_one_block_each_and_not_as_alternations(seed):
    drift = blocks([0.25, 0.4, 0.55, 0.7, 0.85, 0.95], seed)
    halves = calibrate(drift, crop="0:60", target="60:120").separation
    assert (halves.separates, halves.confirmed) == (True, False)
    assert ("unconfirmed" in str(halves), "alternate rest and the target 3 times" in str(halves)) == (True, True)
    assert not calibrate(drift, crop="rest", target="task").separation.separates


def test_blocks_that_do_not_take_turns_confirm_nothing():
    run = blocks(["neutral"] * 3 + ["high"] * 3, names=["rest"] * 3 + ["task"] * 3)
    assert calibrate(run, crop="rest", target="task").separation.alternations == 1
    dated = [
        replace(run.part(at * 5000, at * 5000 + 5000, [0, 1, 2, 3]), started=f"2026-01-01T10:0{at}:00")
        for at in range(6)
    ]
    assert not calibrate(dated[:3], target=dated[3:]).separation.confirmed


BARE = replace(RUN, markers=())
TIMES = [(20 * at, ("rest", "task")[at % 2]) for at in range(6)]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("onset\tduration\ttrial_type\tvalue", "{0}.0\tn/a\t{1}\t7"),
        ("time,name", "{0},{1}"),
        ("\ufeffLabel;Time (s)", '"{1}";{0},0'),
        ("time_ms,event", "{0}000,{1}"),
        ("sample,marker", "{2},{1}"),
        ("Start,Condition", "{3}:{4:02},{1}"),
        ("", "{0} {1}"),
    ],
)
def test_a_table_of_events_gives_the_markers(tmp_path, write, header, row):
    export(BARE, tmp_path / "run.edf")
    rows = [row.format(time, name, time * 250, *divmod(time, 60)) for time, name in TIMES]
    table = write("e.csv", "\r\n".join([header, *rows]))
    assert read_recording(tmp_path / "run.edf", ReadOptions(events=table)).markers == RUN.markers


def test_a_title_above_a_table_of_events_is_passed_over(write):
    table = write("e.csv", "Run 3, start of day;\n\nonset;label\n0;rest\n20;task\n")
    assert trits(BARE, events=table).cues == ((0, "rest"), (20, "task"))


def test_events_that_last_end_their_phase_and_a_table_beside_a_file_is_found(tmp_path, write):
    export(BARE, tmp_path / "sub-1_task-x_eeg.edf")
    table = write(
        "sub-1_task-x_events.tsv", "onset\tduration\ttrial_type\n" + "".join(f"{t}\t15\t{n}\n" for t, n in TIMES)
    )
    assert calibrate(tmp_path / "sub-1_task-x_eeg.edf", crop="rest", target="task").seconds == 45
    assert compare(BARE, BARE, baseline="rest", events=table, model="response", witness=tmp_path / "w.json").holds
    assert verify(tmp_path / "w.json", BARE, BARE).valid
    options = {"baseline": "rest", "cache": tmp_path / ".cache"}
    assert not group([tmp_path / "sub-1_task-x_eeg.edf"], **options).errors
    write(table.name, table.read_text().replace("rest", "pause"))
    assert "no marker 'rest'" in str(group([tmp_path / "sub-1_task-x_eeg.edf"], **options).errors)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("a,b\nx,y", "needs rows with a time and a name"),
        ("time,name\nsoon,rest", "cannot read the time"),
        ("time,name\n1,5,rest", "cannot read the time"),
        ("time,name\n0,rest\n,task", "the event 'task' has no time"),
        ("time,name\n1700000000,rest", "none of its events lies within"),
        ("time,name\n0,rest\n20000,task\n40000,rest", "most of its events lie past"),
        ("0,20,rest", "has no header"),
    ],
)
def test_a_table_that_cannot_serve_is_refused_with_the_cause(write, text, complaint):
    with pytest.raises(NeurobisimError, match=complaint):
        trits(BARE, events=write("e.csv", text))
