"""Files of each version of each format. They are never written again: they must keep opening, whole."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sessions import stored_trits

from neurobisim.devices import read_recording
from neurobisim.models.checker import Rejected
from neurobisim.pipeline import (
    Calibration,
    NeurobisimError,
    compare,
    game,
    history,
    inspect,
    preserves,
    refines,
    trits,
    verify,
)
from neurobisim.pipeline.inputs.allocation import Allocation
from neurobisim.pipeline.inputs.options.settings import DEFAULTS
from neurobisim.pipeline.inputs.protocol import protocol_options, read_protocol
from neurobisim.pipeline.live.training.ledger import Ledger
from neurobisim.pipeline.person.history import store
from neurobisim.pipeline.person.kept import KeptCalibration

V1 = Path(__file__).parent / "frozen" / "v1"
SESSION, CELLS = V1 / "session.nbs", "0-+00+++..-----"
EXPECTED = json.loads((V1 / "cells.json").read_text())
"""The cells and focus that the release gave: for each session, and for cued-b.edf under each metric."""
METRICS = ["beta-alpha", "engagement", "theta-beta", "fisher-rao"]


def assert_as_released(session, name):
    assert session.trits == EXPECTED[name]["trits"]
    np.testing.assert_allclose(session.focus, np.array(EXPECTED[name]["focus"], float), rtol=0, atol=1e-6)


def test_a_session():
    recording = read_recording(SESSION)
    assert (recording.sfreq, recording.channels, recording.n_samples) == (100, ("Fp1", "Fp2"), 4350)
    assert recording.gaps.tolist() == [[3800, 150]]
    assert recording.markers == ((0, "baseline"), (3000, "baseline end"), (3500, "go"))
    assert trits(SESSION).trits == stored_trits(SESSION) == CELLS


@pytest.mark.parametrize("name", ["state.nbs", "baseline-file.nbs", "baseline-span.nbs"])
def test_a_calibrated_session_gives_the_cells_that_it_gave(name):
    assert_as_released(trits(V1 / name), name)
    assert stored_trits(V1 / name) == EXPECTED[name]["trits"]


@pytest.mark.parametrize("metric", METRICS)
def test_a_metric_keeps_its_numbers(metric):
    session = trits(V1 / "cued-b.edf", metric=metric, baseline=V1 / "rest.edf", inhibit="none", screen="none")
    assert_as_released(session, metric)


def test_a_trits_file():
    assert trits(V1 / "cells.trits").trits == CELLS
    assert trits(V1 / "block.trits").trits == trits(V1 / "cued-a.edf", block=5).trits


def test_a_calibration_made_for_the_preset_still_serves_it():
    session = trits(
        V1 / "cued-b.edf", preset="state", baseline=V1 / "calibration-state.json", crop="10:", screen="none"
    )
    assert_as_released(session, "baseline-file.nbs")


@pytest.mark.parametrize("metric", METRICS)
def test_a_calibration(metric):
    saved, anew = (
        trits(SESSION, metric=metric, baseline=b) for b in (Calibration.load(V1 / "calibration.json"), "0:30")
    )
    assert saved.focus == pytest.approx(anew.focus, nan_ok=True)


@pytest.mark.parametrize(
    ("name", "a", "b", "verdict"),
    [
        ("session", "session.nbs", "cells.trits", "bisimilar"),
        ("branching", "left.aut", "right.aut", "not-bisimilar"),
        ("failures", "left.aut", "right.aut", "refines"),
        ("state", "state.nbs", "baseline-file.nbs", "not-bisimilar"),
        ("baseline-file", "cued-a.edf", "cued-b.edf", "not-bisimilar"),
        ("baseline-span", "cued-a.edf", "state.nbs", "bisimilar"),
        ("response", "cued-a.edf", "cued-b.edf", "not-bisimilar"),
        ("block", "block.trits", "cued-a.edf", "bisimilar"),
        ("block-dwell", "block.trits", "cued-b.edf", "not-bisimilar"),
    ],
)
def test_a_witness(name, a, b, verdict):
    assert verify(V1 / f"witness-{name}.json", V1 / a, V1 / b).verdict == verdict


def test_a_game_log():
    assert game(V1 / "left.aut", V1 / "right.aut", replay_log=V1 / "game.json").result == "not-bisimilar"


def test_a_protocol():
    phases = [(phase.name, phase.seconds, phase.feedback) for phase in read_protocol(V1 / "protocol.toml")]
    assert phases == [("baseline", 60, False), *[("focus", 45, True), ("rest", 30, False)] * 3]


def test_a_newer_document_asks_for_an_upgrade(write):
    newer = write("c.json", (V1 / "calibration.json").read_text().replace('"version": 1', '"version": 3'))
    with pytest.raises(NeurobisimError, match="Upgrade"):
        Calibration.load(newer)


AIMED = V1 / "target"


@pytest.mark.parametrize("name", ["toward", "departure"])
def test_a_calibration_with_a_target_gives_the_numbers_that_it_gave(name):
    expected = json.loads((AIMED / "cells.json").read_text())[name]
    session = trits(V1 / "cued-b.edf", preset="state", metric=name, baseline=AIMED / "calibration.json", screen="none")
    assert session.trits == expected["trits"]
    np.testing.assert_allclose(session.focus, np.array(expected["focus"], float), rtol=0, atol=1e-4)


@pytest.mark.parametrize("name", ["toward", "departure", "shift"])
def test_a_retired_metric_is_never_learned(name):
    with pytest.raises(NeurobisimError, match="retired"):
        trits(V1 / "cued-b.edf", metric=name, baseline=V1 / "rest.edf", target=V1 / "cued-a.edf")


def test_a_witness_with_a_target_cells_with_markers_and_a_protocol_with_a_target():
    assert verify(AIMED / "witness.json", AIMED / "block.trits", V1 / "cued-b.edf").valid
    cells = trits(AIMED / "block.trits")
    assert (cells.step_s, cells.cues) == (5, trits(V1 / "cued-a.edf").cues)
    assert [phase.role for phase in read_protocol(AIMED / "protocol.toml")] == ["baseline", "target", None]


V2 = V1.parent / "v2"


def test_a_session_of_version_2_and_its_allocation():
    expected, session = json.loads((V2 / "expected.json").read_text()), trits(V2 / "session.nbs")
    assert session.trits == stored_trits(V2 / "session.nbs") == expected["trits"]
    assert inspect(V2 / "session.nbs", unblind=True)["shown"].items() >= expected["shown"].items()
    table = session.table(unblind=True)
    for name in ("focus", "feedback", "threshold"):
        np.testing.assert_allclose(table[name].to_numpy(), np.array(expected[name], float), rtol=0, atol=1e-6)
    assert Allocation.read(V2 / "allocation.toml").arm("p1") == expected["shown"]["arm"] == "sham"
    assert verify(V2 / "witness.json", V2 / "session.nbs", V1 / "cued-b.edf").valid
    assert protocol_options(V2 / "protocol.toml")["reward_rate"] == 0.5


def test_a_witness_and_a_game_on_files_that_the_first_release_misread():
    a, b = V1 / "misread.csv", V1 / "misread.edf"
    assert (trits(a).trits, trits(b).trits) == ("+++", "---")
    found = verify(V1 / "witness-misread.json", a, b)
    assert (found.valid, "read differently now and must be compared again" in found.reason) == (False, True)
    with pytest.raises(Rejected, match="read differently now"):
        game(a, b, replay_log=V1 / "game-misread.json")


def test_a_witness_that_holds_its_cells():
    witness, a, b = V1.parent / "v2/witness-cells.json", V1 / "cued-a.edf", V1 / "cued-b.edf"
    assert [one["cells"] for one in json.loads(witness.read_text())["inputs"]] == [trits(a).trits, trits(b).trits]
    assert verify(witness, a, b).verdict == "not-bisimilar"
    changed = read_recording(b)
    changed = replace(changed, samples=np.where(np.arange(changed.n_samples)[:, None] < 1200, changed.samples, 0))
    assert "cued-b.edf leaves the cells in the witness at 0:12" in verify(witness, a, changed).reason


def test_a_witness_on_a_file_that_is_now_refused_asks_to_compare_again(write):
    counts = "\n".join(f"{row / 250},{row * 7919 % 2001}" for row in range(800))
    found = verify(V1 / "witness-misread.json", write("misread.csv", f"time,Cz\n{counts}"), V1 / "misread.edf")
    assert (found.valid, "compared again" in found.reason, "raw counts" in found.reason) == (False, True, True)


def test_a_golden_file_with_a_margin_and_its_witness():
    golden, same, other = V1.with_name("v2") / "golden.trits", V1 / "cued-a.edf", V1 / "cued-b.edf"
    assert (preserves(golden, same, margin=0.001).verdict, preserves(golden, other).verdict) == (
        "refines",
        "does-not-refine",
    )
    assert verify(golden.with_name("witness-margin.json"), same, other).verdict == "does-not-refine"


def test_a_witness_on_labels_as_the_first_release_hid_them():
    pair = V1 / "multi.aut", V1 / "stop.aut"
    assert compare(*pair, hide="log", equivalence="weak").verdict == "not-bisimilar"
    found = verify(V1 / "witness-multi.json", *pair)
    assert (found.valid, "read differently now" in found.reason) == (False, True)


V3 = V1.parent / "v3"


def test_a_session_of_version_3_and_the_person_that_it_kept():
    expected = json.loads((V3 / "expected.json").read_text())
    assert read_recording(V3 / "session.nbs").stored.targets == ((10, 20), (30, 40), (50, 60))
    assert trits(V3 / "session.nbs").trits == stored_trits(V3 / "session.nbs")
    for metric, focus in expected.items():
        found = trits(V3 / "session.nbs", metric=metric, baseline=V3 / "p1.json", crop="60:").focus
        np.testing.assert_allclose(found, np.array(focus, float), rtol=0, atol=1e-4)
    kept = Calibration.load(V3 / "p1.json").separation
    assert (kept.confirmed, KeptCalibration(V3 / "p1.json").relearned(DEFAULTS).separation.alternations) == (True, 3)


def test_cells_with_their_measure_and_a_witness_of_parts():
    pair = V3 / "rising.trits", V3 / "steady.trits"
    assert [row["level"] for row in trits(pair[0], model="parts").parts] == ["-", "+"]
    assert verify(V3 / "witness-parts.json", *pair).verdict == "not-bisimilar"


def test_a_sealed_session_and_its_ledger():
    session, allocation = V3 / "blinded/session.nbs", Allocation.read(V3 / "blinded/allocation.toml")
    assert [inspect(session, unblind=flag)["shown"]["arm"] for flag in (False, True)] == ["blinded", "sham"]
    assert (trits(session).trits, trits(session, unblind=True).trits) == ("....", stored_trits(session))
    assert (Ledger(allocation).sessions_of("p1"), allocation.dropouts) == (1, ["p2"])


def test_rules_and_their_witness():
    rules, session = V3 / "rules.toml", V3 / "marked.trits"
    assert [row["verdict"] for row in refines(spec=rules, impl=session).rules] == ["refines", "does-not-refine"] * 2
    assert verify(V3 / "witness-rules.json", rules, session).verdict == "does-not-refine"


@pytest.mark.parametrize("is_read_anew", [False, True])
def test_a_history(people_folder, monkeypatch, is_read_anew):
    shutil.copytree(V1.with_name("history-1"), people_folder)
    if is_read_anew:
        monkeypatch.setattr(store, "EDITION", store.EDITION + 1)
    own = history("ada")
    assert (own.name, own.store.get("plan")["protocol"]) == ("Ada", "calm")
    assert [(one.number, one.imported, one.started[:16], one.starred, one.note) for one in own.sessions] == [
        (1, "monday.edf", "2024-03-04T09:30", True, "Slept well.\nNo coffee."),
        (3, "tuesday.edf", "2024-03-05T18:00", False, ""),
        (4, None, "2026-12-29T13:22", False, ""),
    ]
    assert [one.summary.course for one in own.sessions] == [
        "focused throughout",
        "unfocused throughout",
        "focused throughout",
    ]
    assert [(one.number, one.told.rest) for one in own.store.newest(deleted=True)] == [(2, "all")]
    assert own.compare(1, 3).verdict == "not-bisimilar"
    assert [one.summary.seconds for one in history("ada", practice=True).sessions] == [40]


def test_a_witness_whose_sets_cover_larger_ones():
    assert verify(V3 / "witness-subsets.json", V3 / "anything.aut", V3 / "third-last.aut").verdict == "refines"


def test_a_witness_of_sessions_that_open_with_their_rest():
    found = verify(V4 / "witness-proper.json", V1 / "cued-a.edf", V1 / "cued-b.edf")
    assert (found.valid, found.verdict) == (True, "not-bisimilar")


V4 = V1.with_name("v4")


def without_words(parts):
    return [{side: part[side] | {"words": ""} for side in "ab"} | {"by": part.get("difference")} for part in parts]


@pytest.mark.parametrize("name", ["days", "usual"])
def test_a_calibration_from_many_days_and_its_witness(name):
    expected, pair = json.loads((V4 / "expected.json").read_text())[name], (V4 / "calm.edf", V4 / "task.edf")
    result = compare(*pair, baseline=V4 / f"{name}.json")
    assert (without_words(result.parts), result.sessions[1].trits) == (
        without_words(expected["parts"]),
        expected["trits"],
    )
    assert verify(V4 / f"witness-{name}.json", *pair).verdict == "not-bisimilar"
    assert compare(V4 / f"{name}.trits", result.sessions[1]).parts == result.parts


def test_a_history_with_activities_and_a_target(people_folder):
    shutil.copytree(V1.with_name("history-2"), people_folder)
    own = history("ada")
    assert [(one.imported, one.activity) for one in own.sessions] == [("calm.edf", "calm"), ("task.edf", "sums")]
    assert own.answers()["target"].startswith("Focus is the way from calm to sums.")


def test_what_an_owner_told_makes_a_lost_list_again(people_folder):
    shutil.copytree(V1.with_name("history-2"), people_folder, ignore=shutil.ignore_patterns("history.db"))
    shutil.copytree(V1.with_name("owner-1"), people_folder / "ada.history", dirs_exist_ok=True)
    assert [(one.number, one.activity, one.note, one.starred) for one in history("ada").sessions] == [
        (1, "calm", "slept well", True),
        (2, "sums", "", False),
    ]


def test_a_paused_session():
    saved = V1.with_name("v4") / "paused.nbs"
    assert read_recording(saved).markers == ((300, "session paused"), (700, "session paused end"))
    assert (read_recording(saved).duration, trits(saved).trits, stored_trits(saved)) == (10, "+++.++", "+++.++")
