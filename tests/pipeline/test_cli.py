import io
import os
import subprocess
import sys

import pytest
from sessions import COMMAND

from neurobisim import data
from neurobisim.pipeline.answers import asking
from neurobisim.pipeline.commands.cli.table import COMMANDS

OBEYS, DEFIES, LATE, EARLY = (
    data.folder / n for n in ("cue-obeys.edf", "cue-defies.edf", "late-choice.aut", "early-choice.aut")
)


@pytest.mark.parametrize(
    ("arguments", "code", "expected"),
    [
        (["compare", OBEYS, OBEYS], 0, {"verdict": "bisimilar", "divergence": None}),
        (["compare", LATE, EARLY], 1, {"verdict": "not-bisimilar"}),
        (["compare", LATE, EARLY, "--equivalence", "trace"], 0, {"verdict": "equivalent"}),
        (["compare", LATE, EARLY, "--timeout", "0"], 3, {"verdict": "unknown"}),
        (["refines", "--spec", EARLY, "--impl", LATE, "--preorder", "simulation"], 1, {"verdict": "does-not-refine"}),
        (["reduce", EARLY], 0, {"states": 4, "transitions": 4}),
        (["reduce", EARLY, "--equivalence", "weak", "--hide", "b,c"], 0, {"states": 2, "transitions": 1}),
        (["reduce", EARLY, "--timeout", "0"], 3, {"verdict": "unknown"}),
        (["trits", OBEYS, "--crop", "8:12", "--channels", "fp1"], 0, {"trits": "--++", "channels": ["Fp1"]}),
        (
            ["inspect", OBEYS],
            0,
            {"format": "edf", "sfreq": 128, "channels": ["Fp1", "Fp2"], "n_samples": 5120, "gaps": []},
        ),
        (["inspect", LATE], 0, {"format": "aut", "states": 4}),
        (
            ["game", LATE, EARLY],
            1,
            {"result": "not-bisimilar", "rounds_played": 2, "gf3_conservation": False, "max_distinguishing_depth": 2},
        ),
        (["game", LATE, EARLY, "--rounds", "1"], 3, {"result": "bisimilar to depth 1", "gf3_conservation": True}),
        (["game", LATE, LATE], 0, {"result": "bisimilar", "max_distinguishing_depth": None}),
        (["devices"], 0, {"warnings": []}),
    ],
)
def test_each_command_gives_its_keys_and_exit_code_with_and_without_json(cli, arguments, code, expected):
    outcome, plain = cli(*arguments, "--json"), cli(*arguments)
    assert (outcome.code, plain.code) == (code, code)
    assert {key: outcome.json[key] for key in expected} == expected
    assert str(expected.get("verdict", expected.get("result", expected.get("trits", "")))) in plain.out != ""


def test_compare_shows_strips_models_and_the_preset_and_verify_accepts(cli, tmp_path):
    witness = tmp_path / "w.json"
    text = cli("compare", OBEYS, DEFIES, "--witness", witness).out
    assert text.startswith("not-bisimilar: Different. A was unfocused for 0:10, then focused for")
    assert all(
        part in text
        for part in ("----------++++++++++", "first part: At 0:10", "every cell is identical", "--baseline")
    )
    verbose = cli("compare", OBEYS, DEFIES, "--verbose").out
    assert [(part in text, part in verbose) for part in ("changes   bisimilar", "true of A")] == [(False, True)] * 2
    good, bad = (cli("verify", witness, OBEYS, DEFIES, "--json"), cli("verify", witness, OBEYS, OBEYS, "--json"))
    assert (good.code, good.json["valid"], bad.code, bad.json["valid"]) == (0, True, 1, False)


def test_the_demo_shows_all_three_verdicts(cli):
    scenes = cli("demo", "--json").json["scenes"]
    assert [(scene["verdict"], scene["verified"]) for scene in scenes] == [
        ("bisimilar", True),
        ("not-bisimilar", True),
        ("bisimilar", True),
        ("unknown", None),
    ]


@pytest.mark.parametrize("suffix", [".fif", ".edf", ".csv", ".trits", ".aut"])
def test_a_recorded_session_exports_to_something_bisimilar(cli, tmp_path, suffix):
    session, output = tmp_path / "a.nbs", tmp_path / f"a{suffix}"
    assert (
        cli(
            "record",
            "--board",
            "simulator",
            "--speed",
            0,
            "--course",
            "low:3,high:9",
            "--seconds",
            6,
            "-o",
            session,
            "--json",
        ).json["seconds"]
        == 6
    )
    assert [cli("export", session, "-o", output).code for _ in range(2)] == [0, 2]
    assert cli("compare", session, output).code == 0


def test_a_saved_game_replays_and_a_forged_one_fails(cli, tmp_path):
    log = tmp_path / "game.json"
    cli("game", LATE, EARLY, "--log", log)
    assert cli("game", LATE, EARLY, "--replay", log).code == 0
    log.write_text(log.read_text().replace('"target": 3', '"target": 0'))
    assert cli("game", LATE, EARLY, "--replay", log).code == 1


@pytest.mark.parametrize(
    ("role", "typed", "result"),
    [
        ("attacker", "9\n1\n2\n", "not-bisimilar"),
        ("defender", "1\n", "not-bisimilar"),
        ("attacker", "1\nq\n", "bisimilar to depth 1"),
    ],
)
def test_a_person_can_play_either_role(cli, monkeypatch, role, typed, result):
    keyboard = io.StringIO(typed)
    monkeypatch.setattr(sys, "stdin", keyboard)
    assert "needs a terminal" in cli("game", LATE, EARLY, "--play", role).err
    keyboard.isatty = lambda: True
    assert cli("game", LATE, EARLY, "--play", role, "--json").json["result"] == result


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["compare", "missing.edf", OBEYS], "missing.edf: no such file"),
        (["compare", data.folder, OBEYS], "is a folder"),
        (["compare", OBEYS], "Missing argument"),
        (["compare", OBEYS, OBEYS, "--model", "x"], "Choose from: sequence"),
        (["compare", OBEYS, OBEYS, "--witness", "no/folder/w.json"], "folder does not exist"),
        (["verify", LATE, LATE, LATE], "not a witness"),
        (["trits", LATE], "has no cells"),
        (["simulate", "-o", "a.edf", "--course", "busy"], "LEVEL:SECONDS"),
        (["record"], "give --board"),
        (["nonsense"], "No such command"),
    ],
)
def test_an_error_is_one_line_and_exit_2(cli, arguments, cause):
    outcome = cli(*arguments)
    assert (outcome.code, outcome.out, outcome.err.count("\n"), cause in outcome.err) == (2, "", 1, True)
    assert cause in cli(*arguments, "--json").json["error"]


def test_a_crash_is_never_a_verdict(cli, monkeypatch):
    monkeypatch.setattr(asking, "judge", lambda *_: 1 / 0)
    outcome = cli("compare", LATE, LATE)
    assert (outcome.code, "Traceback" in outcome.err) == (2, False)


def test_a_closed_pipe_is_never_a_verdict():
    """Windows calls it an invalid argument, and that is reported."""
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "compare", LATE, LATE], stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode > 1, bool(done.stderr)) == (True, os.name == "nt")


def test_labels_cannot_command_the_terminal(cli, write):
    assert (
        "\\x1b[2J"
        in cli("compare", write("a.aut", 'des (0,1,2)\n(0,"\x1b[2J",1)' + "\n" * 99), LATE, "--hide", "a").out
    )


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(cli, name):
    assert "--json" in cli(name, "--help").out


def test_systems_are_compared_without_the_heavy_libraries():
    script = "import sys; from neurobisim.pipeline.commands.cli.entry import run; "
    script += f"run(['compare', {str(LATE)!r}, {str(EARLY)!r}]); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "numpy" in loaded
    assert not loaded & {"mne", "scipy", "llvmlite", "brainflow", "polars", "matplotlib", "rich"}


def modules_after(*arguments):
    script = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); "
    script += "from neurobisim.pipeline.commands.cli import main"
    done = subprocess.run([sys.executable, "-c", f"{script}; main()", *arguments], capture_output=True, text=True)
    assert done.returncode in (0, 1)
    return set(done.stdout.split())


def test_help_imports_no_command_and_a_recording_needs_little_of_scipy(cli):
    assert "numpy" not in modules_after("--help")
    assert "Did you mean 'compare'?" in cli("comapre").err
    loaded = modules_after("compare", data.folder / "cue-obeys.edf", data.folder / "cue-defies.edf")
    assert "scipy.fft" in loaded
    pytest.importorskip("mne", "1.13")  # earlier ones import these themselves
    assert not loaded & {"scipy.signal", "scipy.stats", "matplotlib", "polars"}
    assert not loaded & {"mne.io.brainvision", "msgspec"}


def test_native_code_that_was_given_up_on_does_not_meet_the_shutdown():
    script = (
        "import atexit, os, threading; from neurobisim.pipeline.commands.cli import main; "
        "atexit.register(os._exit, 99); "
        "threading.Thread(target=threading.Event().wait, name='budget', daemon=True).start(); main()"
    )
    line = [sys.executable, "-c", script, "compare", LATE, EARLY, "--timeout", "0"]
    done = subprocess.run(line, capture_output=True, text=True)
    assert (done.returncode, "time limit" in done.stdout) == (3, True)
