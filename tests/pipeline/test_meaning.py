"""No answer to a question that was not asked: cells keep their time, claims their conditions, options their effect."""

import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from sessions import COMMAND, stored_trits

from neurobisim import data
from neurobisim.pipeline import (
    LiveSession,
    NeurobisimError,
    calibrate,
    compare,
    export,
    game,
    group,
    inspect,
    simulate,
    trits,
    verify,
)
from neurobisim.pipeline.answers.witness.file import checksum
from neurobisim.pipeline.commands.cli import terminal
from neurobisim.pipeline.testing.assertions import Golden

OBEYS, DEFIES = (data.folder / f"cue-{name}.edf" for name in ("obeys", "defies"))
V1 = Path(__file__).parents[1] / "frozen" / "v1"


pytestmark = pytest.mark.usefixtures("elsewhere")


def saved(encoding, name):
    encoding.save(name)
    return name


def scores(write, rate, values):
    return write(f"{rate}.csv", "time,focus\n" + "".join(f"{i / rate},{value}\n" for i, value in enumerate(values)))


def test_cells_keep_their_length_in_memory_and_in_files():
    pair = [trits(simulate(course), block=5) for course in ("low:60,high:60", "low:120")]
    files = [saved(one, f"{index}.trits") for index, one in enumerate(pair)]
    for a, b in (pair, files):
        result = compare(a, b, model="changes", dwell=20, witness="w.json")
        assert (result.verdict, result.divergence["seconds"], verify("w.json", a, b).valid) == (
            "not-bisimilar",
            60,
            True,
        )
        assert trits(a, crop="50:70").trits == "--++"
    assert len(group(files, model="changes", dwell=20, cache=False).classes) == 2
    assert trits(V1 / "block.trits").step_s == 5


def test_cells_keep_their_markers_so_a_golden_file_can_guard_responses(tmp_path):
    file = saved(trits(simulate("low:6.5,#1 caf\xe9: go=high:6"), crop="2:"), "a.trits")
    assert trits(file).cues == ((4.5, "#1 caf\xe9: go"),)
    assert compare(trits(OBEYS), trits(DEFIES), model="response").verdict == "not-bisimilar"
    Golden(tmp_path, "g", update=True)(OBEYS, model="response")
    with pytest.raises(AssertionError, match=r"not-bisimilar.*cue 'go'"):
        Golden(tmp_path, "g")(DEFIES, model="response")


def test_saved_cells_keep_the_reason_why_they_cannot_be_judged(tmp_path):
    rest, options = simulate("neutral:60", seed=1), {"preset": "state", "baseline": "0:30"}
    for name, level in (("a.trits", "neutral"), ("b.trits", "high")):
        assert "cut from itself" in export(simulate(f"{level}:60"), name, **options)[-1]
    assert compare("a.trits", "b.trits", preset="state").verdict == "unknown"
    Golden(tmp_path, "g", update=True)(rest, **options)
    export(rest, "c.trits", preset="state", target=calibrate(rest, target=simulate("neutral:60", seed=2)))
    assert "do not separate" in compare("c.trits", "a.trits").reason


def test_score_tables_of_different_rates_are_not_equal_cell_by_cell(write):
    slow, fast = (scores(write, rate, [0.1] * 20 + [0.9] * 20) for rate in (1, 10))
    result = compare(slow, fast)
    assert (result.verdict, "--block 1" in result.reason) == ("unknown", True)
    assert compare(slow, fast, model="changes").holds
    assert compare(slow, fast, block=1).holds is False
    assert len(group([slow, fast], cache=False).classes) == 2
    with pytest.raises(NeurobisimError, match="side by side"):
        game(slow, fast)


def test_cells_that_rounding_makes_unequal_get_a_note():
    result = compare(simulate("low:5"), simulate("low:5", sfreq=256), hop=0.25, block=1)
    assert any("lasts 0.992 s" in note and "drift apart" in note for note in result.notes)


@pytest.mark.parametrize(
    ("options", "condition"),
    [
        ({"crop": "0:5"}, "cue-obeys.edf is cropped to 0:00-0:05"),
        ({"hide": "+,-,0"}, "the labels '+', '-', '0' are hidden"),
        ({"rename": "+=-"}, "the label '+' is renamed '-'"),
        ({"baseline_a": simulate("low:30"), "baseline_b": simulate("high:30")}, "different calibrations"),
        ({"model": "changes", "dwell": 500, "channels": "Fp1"}, "--channels Fp1 --model changes --dwell 500"),
    ],
)
def test_verify_states_all_that_narrows_the_claim(cli, options, condition):
    compare(OBEYS, DEFIES, witness="w.json", **options)
    assert condition in cli("verify", "w.json", DEFIES, OBEYS).out
    facts = cli("verify", "w.json", OBEYS, DEFIES, "--json").json
    assert any(condition in text for text in facts["conditions"])
    assert facts["inputs"][0]["crop"] == ([0, 5] if "crop" in options else None)


def tampered(change):
    document = json.loads(Path("w.json").read_text())
    change(document)
    Path("w.json").write_text(json.dumps(document | {"checksum": checksum(document)}))
    return verify("w.json", OBEYS, DEFIES)


def test_verify_says_which_words_it_does_not_check():
    compare(OBEYS, DEFIES, witness="w.json")
    outcome = tampered(lambda document: document.update(reason="All is well.", divergence=None))
    assert (outcome.valid, outcome.conditions, outcome.unchecked) == (True, [], ["reason", "divergence", "steps"])
    assert "are not checked" in outcome.reason


@pytest.mark.parametrize("crop", [[0, []], [0, {}], [0, ""], [], [1], 0, [0, 10**400]])
def test_a_malformed_crop_makes_a_witness_invalid(crop):
    compare(OBEYS, DEFIES, witness="w.json")
    assert "malformed" in tampered(lambda document: document["inputs"][0].update(crop=crop)).reason


@pytest.mark.parametrize(
    ("command", "flags"),
    [
        ("compare a.edf a.edf", "--band 8-12 --stream 2 --board cyton --dwell 3 --context 2"),
        ("compare a.trits a.trits --model changes", "--metric fisher-rao --block 5 --sfreq 9 --baseline-a 0:30"),
        ("compare a.aut a.aut", "--window 2 --model changes --crop 0:1 --baseline a.edf"),
        ("trits a.edf --scale fixed", "--baseline a.edf --response-time 2"),
        ("trits a.edf --preset state --baseline a.edf", "--scale personal"),
        ("inspect a.edf", "--stream 2"),
        ("calibrate a.edf -o c.json", "--stream 2"),
        ("reduce a.edf", "--band 8-12"),
        ("game a.edf a.edf", "--band 8-12"),
        ("export a.edf -o b.fif --overwrite", "--smooth 3 --baseline a.edf --task sums"),
        ("group a.edf --no-cache", "--band 8-12 --stream 2"),
        ("live --board simulator --speed 0 --course low:2 -o a.nbs --overwrite", "--band 8-12 --reference-crop 0:1"),
    ],
)
def test_an_option_without_effect_is_told_and_the_command_still_runs(cli, write, command, flags):
    for name in ("a.edf", "a.csv", "a.trits", "a.aut"):
        export(simulate("low:30", n_channels=2), name)
    plain, outcome = cli(*command.split()), cli(*command.split(), *flags.split())
    told = " ".join(line for line in (outcome.out + outcome.err).splitlines() if "no effect" in line)
    assert (outcome.code, [flag for flag in flags.split()[::2] if flag not in told]) == (plain.code, [])
    assert "no effect" not in plain.out + plain.err


def test_a_file_of_options_may_hold_more_than_one_command_needs(write):
    assert compare(OBEYS, OBEYS, config=write("c.toml", 'band = "8-12"\ndwell = 3')).notes == []


def test_inspect_honours_a_crop_and_says_that_it_needs_no_baseline():
    recording = simulate("low:10")
    facts = inspect(recording, crop="2:6", baseline="0:30")
    assert (facts["windows"], facts["crop"], facts["seconds"]) == (4, [2, 6], 10)
    assert facts["notes"] == ["--baseline has no effect: `inspect` does not need that here."]


def test_a_phase_that_comes_three_times_is_told():
    session = trits(simulate("focus=high:2,rest=low:2," * 3 + "low:1"), crop="focus")
    assert (session.trits, "fits 3 places, and the first is used" in session.notes[0]) == ("++", True)


@pytest.mark.parametrize("metric", ["theta-beta", "engagement"])
def test_a_window_without_a_theta_frequency_is_refused(metric):
    with pytest.raises(NeurobisimError, match="no frequency from 4 to 7 Hz"):
        trits(simulate("low:3"), metric=metric, window=0.27)
    assert len(trits(simulate("low:3"), metric=metric, window=0.5).cells) == 6


@pytest.mark.parametrize("options", [{"baseline_seconds": 30}, {"crop": "40:"}])
def test_a_session_that_ended_before_its_first_cell_has_none_offline(cli, options):
    LiveSession("simulator", "a.nbs", course="low:20", speed=0, **options).run()
    assert trits("a.nbs").trits == stored_trits("a.nbs") == ""
    assert "--crop 0: reads it anyway" in cli("trits", "a.nbs").err
    assert trits("a.nbs", crop="0:").trits == "-" * 20


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
@pytest.mark.parametrize("closed", [">&-", "2>&-", "<&- >&- 2>&-"])
def test_closed_streams_leave_the_exit_code_to_the_verdict(write, closed):
    write("a.trits", "+0")
    done = subprocess.run(
        ["sh", "-c", f'"$@" {closed}', "sh", *COMMAND, "compare", "a.trits", "a.trits"], capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")


def test_response_is_explained_among_ten_thousand_distinct_markers(write):
    markers = "".join(f"# marker at {2 * index + 1} s: m{index}\n" for index in range(10_000))
    a, b = (write(f"{last}.trits", f"# one cell per 1 s\n{markers}{'0' * 19_999}{last}") for last in "+-")
    assert compare(a, b, model="response").reason.startswith("At 5:33:19 A was neutral and answered the cue 'm9999'")


def test_arrow_keys_on_windows_set_no_marker():
    keys = list("\xe0Ha\0;q")
    console = SimpleNamespace(kbhit=lambda: bool(keys), getwch=lambda: keys.pop(0))
    assert "".join(terminal._windows_key(console) for _ in range(4)) == "aq"
