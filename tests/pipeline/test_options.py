"""What follows from an option's one declaration."""

import json
import runpy
import shutil
import subprocess
import sys
from dataclasses import fields, replace
from pathlib import Path

import pytest

from neurobisim.devices import ReadOptions
from neurobisim.devices.boards.connect import Connection
from neurobisim.devices.stored import Stored
from neurobisim.pipeline import NeurobisimError, compare, simulate, trits, verify
from neurobisim.pipeline.answers.witness.file import checksum
from neurobisim.pipeline.inputs.options.declarations import BoardOption, ConnectionOptions, ReadingOptions
from neurobisim.pipeline.inputs.options.option import declared

ROOT = Path(__file__).parents[2]
V1 = ROOT / "tests/frozen/v1"
NEW_SETTING = """    gain: Annotated[float | None, Option(CELLS, "Scale the signal.", 2.0, (0.1, 10))]\n"""
TRIAL = """
import json, sys
from pathlib import Path
from neurobisim import pipeline
from neurobisim.devices import read_recording
from neurobisim.pipeline.commands.cli.entry import run

old = Path(sys.argv[1])
assert "site-packages" not in pipeline.__file__ and not pipeline.__file__.startswith(str(old.parents[2]))
assert "gain : float" in pipeline.compare.__doc__
assert run(["record", "--board", "simulator", "--course", "low:2", "--speed", "0", "--gain", "3", "-o", "a.nbs"]) == 0
assert read_recording("a.nbs").stored.settings["gain"] == 3
Path("c.toml").write_text("gain = 4")
assert pipeline.compare("a.nbs", "a.nbs", config="c.toml", witness="w.json").settings["gain"] == 4
assert pipeline.verify("w.json", "a.nbs", "a.nbs")
assert run(["trits", "a.nbs", "--gain", "11"]) == 2
assert pipeline.trits(old / "state.nbs").to_json()["settings"]["gain"] == 2
assert pipeline.verify(old / "witness-state.json", old / "state.nbs", old / "baseline-file.nbs")
"""


def test_one_declaration_gives_a_new_setting_everywhere_and_old_files_still_open(tmp_path):
    for top in ("devices", "models", "pipeline"):
        shutil.copytree(ROOT / top, tmp_path / "neurobisim" / top)
    file = tmp_path / "neurobisim/pipeline/inputs/options/declarations.py"
    file.write_text(file.read_text().replace("    smooth: ", NEW_SETTING + "    smooth: "))
    done = subprocess.run([sys.executable, "-c", TRIAL, V1], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert "--gain must be a number, from 0.1 to 10, not 11.0." in done.stderr


def test_a_setting_of_a_later_release_asks_for_an_upgrade(write):
    witness = json.loads((V1 / "witness-session.json").read_text())
    witness["settings"]["gain"] = 2
    newer = write("w.json", json.dumps(witness | {"checksum": checksum(witness)}))
    with pytest.raises(NeurobisimError, match=r"'gain' of a later release\. Upgrade"):
        verify(newer, V1 / "session.nbs", V1 / "cells.trits")
    with pytest.raises(NeurobisimError, match=r"'gain' of a later release\. Upgrade"):
        trits(replace(simulate("low:2"), stored=Stored({"gain": 2})))


def test_the_manual_has_every_option_as_it_is_declared():
    page = runpy.run_path(str(ROOT / "docs/options.py"))["page"]()
    assert (ROOT / "docs/options.md").read_text("utf-8") == page, "run: make docs"


def test_the_options_that_devices_take_are_the_declared_ones():
    reading = declared(ReadingOptions) | declared(BoardOption)
    assert ReadOptions().to_json() == {n: o.default for n, o in reading.items()}
    connection = {field.name: field.default for field in fields(Connection) if field.name != "board"}
    assert connection.keys() == declared(ConnectionOptions).keys()
    assert all(option.default in (None, connection[name]) for name, option in declared(ConnectionOptions).items())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"max_ptp": "x"}, "--max-ptp must be a number, 1 or more, not 'x'"),
        ({"context": 1.5}, "--context must be a whole number, from 1 to 8"),
        ({"smooth": float("nan")}, "--smooth must be a number, from 0 to 600"),
        ({"timeout": -1}, "--timeout must be a number, 0 or more"),
        ({"max_states": float("inf")}, "--max-states must be a whole number"),
        ({"allow_truncated": "no"}, "--allow-truncated must be true or false"),
        ({"engine": "steam"}, "Choose from: auto"),
        ({"crop": "12"}, "cannot read the span '12'"),
        ({"crop": "1:00:2:00"}, "cannot read the span"),
        ({"crop": "1:nap"}, "no marker 'nap'"),
        ({"baseline": ""}, "the baseline is empty"),
    ],
)
def test_a_bad_value_is_refused_by_its_declaration(options, cause):
    with pytest.raises(NeurobisimError, match=cause):
        compare(simulate("low:2"), simulate("low:2"), **options)
