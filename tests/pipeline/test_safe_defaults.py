"""Defaults that replace nothing of the user's, show nothing to others, and pass nothing untried."""

import os
import stat
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.io import savemat

from neurobisim.devices import read_recording
from neurobisim.devices.recording import Marker
from neurobisim.models import LTS
from neurobisim.models.cells import thinned
from neurobisim.pipeline import (
    Calibration,
    LiveSession,
    NeurobisimError,
    calibrate,
    compare,
    export,
    group,
    preserves,
    refines,
    simulate,
)
from neurobisim.pipeline.inputs.names import person_key
from neurobisim.pipeline.inputs.protocol import read_protocol

REST, TASK = simulate("neutral:60", seed=1), simulate("high:60", seed=2)
TURNS = ",".join(["neutral:20,high:20"] * 3)
OUTPUTS = {
    "w.json": ("compare", "a.edf", "a.edf", "--witness"),
    "r.html": ("compare", "a.edf", "a.edf", "--report"),
    "g.json": ("game", "a.edf", "a.edf", "--rounds", 1, "--log"),
    "c.json": ("calibrate", "a.edf", "-o"),
    "x.trits": ("trits", "a.edf", "-o"),
    "x.aut": ("reduce", "a.edf", "-o"),
    "t.csv": ("trits", "a.edf", "--table"),
    "k.csv": ("group", "a.edf", "--no-cache", "--csv"),
}


pytestmark = pytest.mark.usefixtures("elsewhere")


def test_an_output_replaces_only_an_earlier_one_of_its_kind(cli, write):
    export(simulate("neutral:30", n_channels=1), "a.edf")
    theirs = {"allocation.toml": "seed = 1", "notes.txt": "Notes", "my.html": "<!doctype html>", "my.json": "{}"}
    for name, text in (theirs | {"my.csv": "name,age"}).items():
        write(name, text)
    for name, command in OUTPUTS.items():
        assert [cli(*command, name).code for _ in range(2)] == [0, 0], name
    before = {name: Path(name).read_bytes() for name in os.listdir() if Path(name).is_file()}
    for own, command in OUTPUTS.items():
        assert {cli(*command, name).code for name in before if name != own} == {2}, own
    assert {name: Path(name).read_bytes() for name in before} == before


def test_rest_alone_does_not_replace_a_target():
    calibrate(REST, target=TASK).save("me.json")
    with pytest.raises(NeurobisimError, match="holds a target"):
        calibrate(REST).save("me.json")
    assert Calibration.load("me.json").separation.separates


def test_of_two_first_sessions_for_one_person_only_one_is_kept_and_says_so():
    own = {"course": TURNS, "speed": 0, "person": "ada", "feedback_hz": 1}
    sessions = [LiveSession("simulator", f"{seed}.nbs", seed=seed, **own) for seed in (1, 2)]
    said = [session.run().state()["calibration"] for session in sessions]
    assert [("Saved as" in text, "is not kept" in text) for text in said] == [(True, False), (False, True)]


@pytest.mark.skipif(os.name != "posix", reason="needs modes")
def test_people_and_the_cache_are_private_even_where_they_were_not(write, monkeypatch, people_folder):
    old = [write(people_folder / "bo.json", "{}"), write("cache/encodings/x.outcome", "x")]
    for path in (*old, *(one.parent for one in old), Path("cache")):
        path.chmod(0o755)
    monkeypatch.setenv("NEUROBISIM_CACHE", "cache")
    LiveSession("simulator", "a.nbs", course=TURNS, person="ada")
    export(TASK, "a.edf"), group("a.edf"), group("a.edf", cache="own")
    private = [*old, old[0].parent, Path("cache"), Path("own"), *Path("cache").rglob("*"), *Path("own").iterdir()]
    assert [path for path in private if stat.S_IMODE(path.stat().st_mode) & 0o077] == []


def test_lsl_outlets_need_the_network_to_be_asked_for():
    with pytest.raises(NeurobisimError, match="--outlets needs --network"):
        LiveSession("simulator", "a.nbs", outlets="eeg")


def test_names_in_any_script():
    names = [
        "\u0130lker",
        "O\u2019Brien",
        "\u092a\u094d\u0930\u093f\u092f\u093e",
        "\u0e2a\u0e21\u0e28\u0e31\u0e01\u0e14\u0e34\u0e4c",
    ]
    assert [person_key(name) for name in names] == ["i\u0307lker", "o'brien", *names[2:]]
    for name in ("../ada", "a/b", "", ".hidden", "a\nb"):
        with pytest.raises(NeurobisimError, match="takes a name"):
            person_key(name)


def test_a_protocol_keeps_joiners_and_takes_its_version_in_quotes(write):
    cue = "\u0645\u06cc\u200c\u0631\u0648\u0645 \U0001f9d8\u200d\u2640\ufe0f"
    text = f'phase = [{{name = "a", seconds = 1, cue = "{cue}"}}]\nversion = '
    assert read_protocol(write("p.toml", text + '"1"'))[0].cue == cue
    for version, cause in (("0", "Write version = 1"), ('"v1"', "Write version = 1"), ("2", "Upgrade")):
        with pytest.raises(NeurobisimError, match=cause):
            read_protocol(write("p.toml", text + version))


def test_bids_tables_hold_no_formula_and_the_markers_come_back():
    markers = (Marker(250, '=HYPERLINK("x")'), Marker(500, "-1"), Marker(750, "@go"))
    export(replace(TASK, markers=markers, channels=("=1+1", *TASK.channels[1:])), "bids", subject="01")
    cells = [
        cell
        for file in Path("bids").rglob("*.tsv")
        for cell in file.read_text("utf-8-sig").replace("\n", "\t").split("\t")
    ]
    assert [cell for cell in cells if cell.lstrip('"').startswith(tuple("=+-@"))] == []
    assert [name for _, name in group("bids", cache=False)._members[0].side.encoding.cues] == [m.name for m in markers]


@pytest.mark.parametrize("version", ["5", "7.3"])
def test_a_matlab_file_that_unpacks_past_the_limit_is_refused(version):
    if version == "5":
        savemat("a.mat", {"eeg": np.zeros((9_000_000, 1)), "fs": 250}, do_compression=True)
    else:
        h5py = pytest.importorskip("h5py")
        with h5py.File("a.mat", "w", userblock_size=512) as file:
            file.create_dataset("eeg", (10**9, 8), "f8", compression="gzip")
        with open("a.mat", "r+b") as stream:
            stream.write(b"MATLAB 7.3 MAT-file")
    with pytest.raises(NeurobisimError, match="unpacks to more than the limits"):
        read_recording("a.mat")


@pytest.mark.parametrize(("count", "bins"), [(240, 120), (1200, 720), (36_000, 120)])
def test_a_thinned_strip_keeps_the_shares(rng, count, bins):
    cells = rng.choice(np.int8([1, 0, -1, 2]), count, p=[0.25, 0.55, 0.15, 0.05])
    for level in (1, 0, -1, 2):
        assert np.mean(thinned(cells, bins) == level) == pytest.approx(np.mean(cells == level), abs=0.015)
    assert thinned(np.repeat(np.int8([1, -1, 0]), 400), 6).tolist() == [1, 1, -1, -1, 0, 0]


@pytest.mark.parametrize(("metric", "words"), [("smr", "the trained power at 12 to 15 Hz"), ("beta-alpha", "SMR")])
def test_the_summary_names_a_rise_of_the_trained_band(cli, metric, words):
    for name, size in (("a", 0), ("b", 4)):
        export(simulate(f"rest=neutral:30,go=high+{size}uV@12.5-14.5:40"), f"{name}.edf")
    said = cli("compare", "a.edf", "b.edf", "--baseline", "rest", "--crop", "go", "--metric", metric).out
    assert (f"In B, {words} is " in said, "much the same" in said) == (True, False)


def test_a_channel_that_is_rejected_throughout_is_named(cli):
    dead = replace(TASK, samples=TASK.samples * (np.arange(8) != 2))
    export(dead, "a.fif")
    assert compare(dead, TASK).statistics[0]["failed"] == ["C3"]
    assert "but without C3" in cli("inspect", "a.fif").out
    assert "In A, C3 was rejected" in cli("compare", "a.fif", "a.fif").out
    session = LiveSession("replay", "a.nbs", file="a.fif", speed=0, baseline_seconds=0).run()
    assert session.state()["summary"]["failed"] == ["C3"]


@pytest.mark.parametrize("script", ["def new(raw): pass\nsys.exit(0)", "def new(raw): sys.exit()"])
def test_a_script_that_exits_is_an_error(cli, write, script):
    export(REST, "a.edf"), write("s.py", f"import sys\n{script}")
    assert [cli(*command).code for command in (("preserves", "a.edf", "s.py:new"),)] == [2]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda raw: raw.get_data()[::-1], "Fp1 holds O2"),
        (lambda raw: raw.filter(1, 40, verbose=False).get_data()[[0, 1, 3, 2, 4, 5, 6, 7]], "C3 holds C4"),
        (lambda raw: raw.get_data() / 10, "the signal: 0.1 times its size"),
        (lambda raw: raw.get_data() * np.array([1, 1, 0.3, 1, 1, 1, 1, 1])[:, None], "C3: 0.3 times"),
        (lambda raw: raw.reorder_channels(raw.ch_names[::-1]), None),
        (lambda raw: raw.get_data() * 1.2, None),
    ],
)
def test_channels_out_of_place_and_a_wrong_size_do_not_pass(tmp_path, change, cause):
    result = preserves(REST, change)
    assert (result.holds, cause is None or cause in str(result)) == (cause is None, True)


def test_a_spec_whose_cue_the_session_s_system_lacks_is_not_passed():
    def spec(cue):
        idle = [("any", label, "any") for label in ("+", "0", "-", "at -", "at +")]
        return LTS.from_triples([*idle, ("any", cue, "cued"), ("cued", "+", "any")])

    session = simulate("low:10,go=low:10")
    with pytest.raises(NeurobisimError, match=r"speaks of 'cue go'.*--model response"):
        refines(spec=spec("cue go"), impl=session)
    assert refines(spec=spec("cue go"), impl=session, model="response").verdict == "does-not-refine"
    assert refines(spec=spec("cue go"), impl=simulate("low:10,go=high:10"), model="response").verdict == "refines"
