"""What a protocol would have rewarded."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

from neurobisim import data
from neurobisim.devices import read_recording
from neurobisim.devices.store.reader import read_feedback
from neurobisim.pipeline import LiveSession, NeurobisimError, compare, export, group, simulate, trits
from neurobisim.pipeline.testing.assertions import Golden

pytestmark = pytest.mark.usefixtures("elsewhere")
PHASES = """phase = [{name = "rest", seconds = 30, baseline = true}, {name = "train", seconds = 40},
  {name = "break", seconds = 10, feedback = false}, {name = "train", seconds = 40}]
"""
SETTINGS = {
    "a band": 'metric = "smr"\ninhibit = ["theta", "22-30"]\nreward-rate = 0.6',
    "coherence": 'metric = "coherence:alpha"\nchannels = ["C3", "C4"]\nreward-rate = 0.4',
    "focus": "",
}
COURSE = "neutral:45,neutral+20uV@4-7:15,high:40,neutral:30"


def protocol(settings):
    Path("p.toml").write_text(f"{PHASES}[settings]\n{settings}")
    return "p.toml"


@pytest.mark.parametrize("kind", SETTINGS)
def test_it_gives_each_update_of_a_live_replay(kind):
    export(simulate(COURSE, n_channels=4, blinks=6, dropouts=1), "old.edf")
    (found,) = group("old.edf", protocol=protocol(SETTINGS[kind]), table="updates.csv").sessions
    replay = LiveSession("replay", "a.nbs", file="old.edf", protocol="p.toml", speed=0).run()
    live, summary, table = read_feedback(replay.path), replay.state()["summary"], pl.read_csv("updates.csv")
    for column, values in (("feedback", live.value), ("threshold", live.threshold)):
        np.testing.assert_allclose(table[column].cast(float).to_numpy(), values, atol=1e-9)
    assert table["inhibited"].fill_null("").to_list() == live.withheld.tolist()
    assert (found["rewarded"], found["withheld"]) == (summary["rewarded"], summary["withheld"])
    assert found["in_target"] == pytest.approx(summary["shares"]["+"], abs=1e-4) and 0.1 < found["rewarded"] < 0.9
    assert (found["withheld"].get("theta", 0) > 0.1) == (kind == "a band")


def test_the_command_lists_each_recording_and_says_why_one_cannot_be_tried(cli):
    Path("old").mkdir()
    for name, recording in {
        "a": simulate(COURSE, n_channels=4),
        "short": simulate("neutral:20"),
        "brief": simulate("neutral:63"),
        "front": simulate(COURSE, n_channels=2),
    }.items():
        export(recording, f"old/{name}.edf")
    code, out, _ = cli("group", "old", "--protocol", data.folder / "smr.toml", "--csv", "rows.csv")
    assert (code, "1 recording, 3 errors." in out, "front.edf: has no EEG channel C3" in out) == (0, True, True)
    assert "brief.edf: is too short" in out
    assert "short.edf: ends before any feedback" in out and len(pl.read_csv("rows.csv")) == 1
    with pytest.raises(NeurobisimError, match="--report does not go with --protocol"):
        group("old", protocol=protocol(""), report="r.html")


@pytest.mark.parametrize("is_saved", [False, True])
def test_a_golden_file_notices_another_rate_of_reward(is_saved):
    export(simulate(COURSE, n_channels=4), "old.edf")

    def hold(rate, update=False):
        golden, file = Golden(Path("golden"), "own", update), protocol(f'metric = "smr"\nreward-rate = {rate}')
        if not is_saved:
            return golden("old.edf", protocol=file)
        return golden(LiveSession("replay", "a.nbs", file="old.edf", protocol=file, speed=0, overwrite=True).run().path)

    hold(0.6, update=True)
    hold(0.6)
    with pytest.raises(AssertionError, match=r"It rewards \d+% of the time, where that has"):
        hold(0.1)


def test_rounds_do_not_hide_a_lapse_and_the_disc_does_not_call_a_reward_on_target():
    on, words = "neutral+4uV@12-15", set()
    for name, middle in (("steady", on), ("lapse", "neutral")):
        course = f"neutral:60,{on}:60,neutral:10,{middle}:70,{on}:70"
        session = LiveSession("simulator", f"{name}.nbs", course=course, protocol=data.folder / "smr.toml", speed=0)
        events = session.subscribe("feedback")
        session.run()
        words |= {event["word"] for event in events}
    assert {"rewarded", "not rewarded"} <= words and not {"focused", "neutral", "unfocused"} & words
    result = compare("steady.nbs", "lapse.nbs")
    assert (result.verdict, [part["b"]["level"] for part in result.parts]) == ("not-bisimilar", ["+", "0", "+"])
    steady = trits("steady.nbs")
    rounds = "".join(steady.trits[start : start + 60] for start in (0, 70, 140)).replace(".", "")
    assert steady.parts[0]["in_target"] == pytest.approx(rounds.count("+") / len(rounds), abs=1e-4)
    export(read_recording("lapse.nbs"), "lapse.edf")
    options = {"baseline": "baseline", "metric": "smr", "channels": "C3,C4"}
    assert [part["level"] for part in trits("lapse.edf", **options).parts] == ["+", "0", "+"]
