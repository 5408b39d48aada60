"""A person's marker is a note, and a table of events loses no row."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from sqlite3 import connect

import numpy as np
import pytest
from apps import headset, saved, small
from sessions import ScriptedBoard

from neurobisim.devices import read_recording
from neurobisim.devices.boards.catalogue import BYTE_COUNTER
from neurobisim.devices.tracker import LossTracker
from neurobisim.pipeline import LiveSession, NeurobisimError, Stream, compare, export, history, refines, simulate, trits

pytestmark = pytest.mark.usefixtures("elsewhere")
PROTOCOL = """
[[phase]]
name = "rest"
seconds = 40
baseline = true
[[phase]]
name = "train"
seconds = 180
"""
LAPSING = "neutral:40,high:120,low:60"


def recorded(name, marks=(), has_protocol=True, course=LAPSING, **options):
    Path("p.toml").write_text(PROTOCOL)
    board = ScriptedBoard(small(course), range(640, 128 * 220, 640))
    opening = {"protocol": "p.toml"} if has_protocol else {"baseline_seconds": 40}
    with LiveSession(board, name, clock=board.clock, feedback_hz=1, **opening, **options) as session:
        due = list(marks)
        while session.step():
            if due and session.state()["seconds"] >= due[0][0]:
                session.mark(due.pop(0)[1])
    return session


def course(source, **options):
    session = trits(source, **options)
    return session.model.course(session)


@pytest.mark.parametrize("has_protocol", [True, False])
@pytest.mark.parametrize("names", [("mark", "mark"), ("relax", "coffee"), ("train end", "rest")])
def test_a_person_s_markers_change_no_verdict(names, has_protocol):
    recorded("plain.nbs", has_protocol=has_protocol)
    recorded("marked.nbs", zip((60, 130), names, strict=True), has_protocol)
    assert course("marked.nbs") == "focused, then unfocused"
    assert len(read_recording("marked.nbs").markers) == len(read_recording("plain.nbs").markers) + 2
    trits("marked.nbs").save("marked.trits")
    assert compare("marked.nbs", "plain.nbs").holds and compare("marked.trits", "plain.nbs").holds


@pytest.mark.parametrize("has_protocol", [True, False])
def test_sessions_that_were_stored_without_a_word_of_their_notes_are_mended(has_protocol):
    recorded("old.nbs", [(60, "relax"), (130, "coffee")], has_protocol)
    with closing(connect("old.nbs")) as database, database:
        assert database.execute("DELETE FROM meta WHERE key = 'noted'").rowcount == 1
    assert course("old.nbs") == "focused, then unfocused"


def test_a_note_cuts_no_phase_short_not_even_in_an_export():
    recorded("a.nbs", [(100, "mark")])
    export("a.nbs", "a.edf")
    assert len(trits("a.nbs", crop="train").cells) == len(trits("a.edf", crop="train", baseline="rest").cells) == 180
    assert [row["part"] for row in trits("a.edf", baseline="rest").parts] == ["train"]


def test_notes_are_a_design_once_the_user_names_one():
    recorded("a.nbs", [(40, "sums"), (160, "easy")], has_protocol=False, course="neutral:40,high:120,neutral:60")
    assert course("a.nbs", baseline="easy").startswith("focused during 'sums'")


def test_the_summary_draws_where_they_part_and_not_the_middle():
    recorded("steady.nbs", course="neutral:40,high:180")
    parted = recorded("a.nbs", reference="steady.nbs").state()["reference"]["session_seconds"]
    assert parted == pytest.approx(160, abs=4)
    assert (
        recorded("b.nbs", course="neutral:40,low:180", reference="steady.nbs").state()["reference"]["session_seconds"]
        == 40
    )


def test_after_a_failed_calibration_the_training_waits_for_a_choice():
    session = LiveSession(headset("neutral:400", seed=3), person="Ada", feedback_hz=1, seconds=300)
    session._is_attended = True
    with session:
        while session.step() and session.state()["seconds"] < 280:
            pass
        assert (session.state()["phase"]["name"], "again" in session.state()["offer"]) == ("choice", True)


EVENTS = "onset\tduration\ttrial_type\n# a comment, of 2 parts\n0\t40\trest\n{}\n"


@pytest.mark.parametrize(
    "row", ["#REF!\t30\ttask", "40\t30\t#REF!", "#N/A\t#N/A\t#N/A", "#40\t30\ttask", "####\t30\ttask"]
)
def test_a_row_of_events_that_a_spreadsheet_broke_is_not_dropped(row):
    Path("e.tsv").write_text(EVENTS.format(row))
    with pytest.raises(NeurobisimError, match=r"e\.tsv: .*#"):
        trits(saved("a.edf", "neutral:40,high:30"), events="e.tsv")


def test_an_import_keeps_the_events_beside_its_recording():
    Path("a_events.tsv").write_text(EVENTS.format("40\t30\ttask"))
    entry = history("Ada").add(saved("a.edf", "neutral:40,high:30", day=1))
    assert entry.summary.markers == ("rest", "task")


def test_rules_are_judged_after_31_minutes_of_marked_rest():
    long = simulate("rest=neutral:1860,task=high:40", n_channels=2, sfreq=64)
    Path("r.toml").write_text('[[rule]]\nduring = "task"\nlevel = "+"\n')
    assert refines(spec="r.toml", impl=long).holds


@pytest.mark.parametrize("pace", [2, 200])
def test_a_long_stall_whose_backlog_all_arrives_is_no_gap(pace):
    due = np.arange(250 * 150) / 250
    stamps = np.where(due < 10, due, np.maximum(due, 70 + (due - 10) / pace))
    tracker, counts = LossTracker(250, BYTE_COUNTER), np.arange(len(due)) % 256
    gaps = [gap for at in range(0, len(due), 250) for gap in tracker.push(stamps[at : at + 250], counts[at : at + 250])]
    assert (gaps + tracker.flush(), tracker.position) == ([], len(due))


def test_a_stream_that_is_fed_volts_says_so_and_takes_their_unit():
    eeg = small("low:2,high:2")
    volts, options = eeg.samples.T * 1e-6, {"sfreq": 128, "channels": 2, "baseline_seconds": 0}
    with pytest.raises(NeurobisimError, match='unit="V"'), Stream(**options) as stream:
        for piece in np.array_split(volts, 64, axis=1):
            stream.feed(piece)
    with Stream(**options, unit="V") as stream:
        stream.feed(volts)
    assert stream.trits == trits(replace(eeg, markers=())).trits
