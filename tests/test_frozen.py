"""Files that version 1 of each format wrote. They are never written again: they must keep opening, whole."""

from pathlib import Path

import pytest
from sessions import stored_trits

from neurobisim.devices import read_recording
from neurobisim.pipeline import Calibration, NeurobisimError, game, trits, verify
from neurobisim.pipeline.live.protocol import read_protocol

V1 = Path(__file__).parent / "frozen" / "v1"
SESSION, CELLS = V1 / "session.nbs", "0-+00+++..-----"


def test_a_session():
    recording = read_recording(SESSION)
    assert (recording.sfreq, recording.channels, recording.n_samples) == (100, ("Fp1", "Fp2"), 4350)
    assert recording.gaps.tolist() == [[3800, 150]]
    assert recording.markers == ((0, "baseline"), (3000, "baseline end"), (3500, "go"))
    assert trits(SESSION).trits == stored_trits(SESSION) == CELLS


def test_a_trits_file():
    assert trits(V1 / "cells.trits").trits == CELLS


@pytest.mark.parametrize("metric", ["beta-alpha", "engagement", "theta-beta", "fisher-rao", "shift"])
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
    newer = write("c.json", (V1 / "calibration.json").read_text().replace('"version": 1', '"version": 2'))
    with pytest.raises(NeurobisimError, match="Upgrade"):
        Calibration.load(newer)
