"""The same sessions give the same cells, parts, figures and verdict by every road, with or without a default named."""

import numpy as np
import pytest

from neurobisim.devices import read_recording
from neurobisim.pipeline import LiveSession, Stream, calibrate, compare, export, group, history, simulate, trits

pytestmark = pytest.mark.usefixtures("elsewhere")

NAMED = [{}, {"model": "parts"}, {"metric": "activation"}, {"preset": "state"}, {"model": "parts", "scale": "auto"}]
TENSE = "+25uV@31-44"
PAIRS = {
    "not-bisimilar": ("train=high:120", f"train=low:50,low{TENSE}:6,low:64"),
    "bisimilar": ("train=high:120", f"train=high:30,high{TENSE}:6,high:60"),
}


def flags(options):
    return [part for name, value in options.items() for part in (f"--{name}", value)]


def saved(*courses):
    for seed, (name, course) in enumerate(zip("ab", courses, strict=False), 1):
        export(simulate(course, seed=seed, n_channels=4, drift=1, wander=1, blinks=6), f"{name}.fif")
    return "a.fif", "b.fif"


def lifts(parts):
    return [(one["level"], one["focus"], one["low"], one["high"], one["in_target"]) for one in parts]


@pytest.mark.parametrize("verdict", PAIRS)
@pytest.mark.parametrize("named", NAMED, ids=str)
def test_a_pair_with_its_rests(cli, verdict, named):
    files = saved(*(f"rest=neutral:40,{course}" for course in PAIRS[verdict]))
    plain = compare(*files, baseline="rest")
    assert plain.verdict == verdict

    result = compare(*files, baseline="rest", **named)
    printed = cli("compare", *files, "--baseline", "rest", *flags(named), "--json").json
    grouping = group(list(files), baseline="rest", cache=False, jobs=1, **named)
    assert (result.verdict, printed["verdict"]) == (verdict, verdict)
    assert len(grouping.classes) == (1 if plain else 2)
    assert result.parts == printed["parts"] == plain.parts
    assert result.effects == printed["effects"] == plain.effects
    for side, file in enumerate(files):
        alone = trits(file, baseline="rest", **named)
        shown = cli("trits", file, "--baseline", "rest", *flags(named), "--json").json
        assert alone.trits == shown["trits"] == plain.sessions[side].trits
        assert lifts(alone.parts) == lifts(row["ab"[side]] for row in plain.parts)
        assert alone.effects == trits(file).effects == plain.effects[side]
    pooled = next(row for row in grouping.effects if row["condition"] == "train")
    own = [row["effect"] for rows in plain.effects for row in rows if row["condition"] == "train"]
    assert pooled["effect"] == pytest.approx(np.mean(own), abs=2e-3)


@pytest.mark.parametrize("named", [*NAMED[:3], {"model": "changes"}, {"metric": "beta"}], ids=str)
def test_a_stream_a_replay_and_a_file(named):
    rest, file = saved("neutral:40", f"high:20,high{TENSE}:6,low:20")
    expected, recording = trits(file, baseline=rest, **named), read_recording(file)
    with Stream("fed.nbs", sfreq=recording.sfreq, channels=recording.channels, baseline=rest, **named) as stream:
        for chunk in np.array_split(recording.samples, 37):
            stream.feed(chunk.T)
    replay = LiveSession("replay", "played.nbs", file=file, speed=0, baseline=rest, **named)
    events = replay.subscribe()
    replay.run()
    played = "".join(event["cell"] for event in events)
    assert {"+", "-"} <= set(expected.trits)
    assert stream.trits == played == trits("fed.nbs").trits == trits("played.nbs").trits == expected.trits
    assert trits("fed.nbs").parts == trits("played.nbs").parts == expected.parts
    assert replay.state()["summary"]["usable"] == expected.to_json()["usable"]


@pytest.mark.parametrize(("course", "verdict"), [("low:100", "not-bisimilar"), ("high:80", "bisimilar")])
def test_a_history_and_the_first_minute_as_rest(course, verdict):
    files, own = saved("neutral:60,high:100", f"neutral:60,{course}"), history("ada")
    entries = [own.add(file, rest="0:00-1:00", started=f"2026-03-0{day}T09:00") for day, file in enumerate(files, 1)]
    result, kept = compare(*files, baseline="0:60"), own.compare(1, 2)
    assert (result.verdict, kept.verdict, own.answers()["last"]["verdict"]) == (verdict,) * 3
    assert kept.parts == result.parts
    for entry, session in zip(entries, result.sessions, strict=True):
        assert entry.summary.usable == pytest.approx(session.to_json()["usable"], abs=1e-4)
        assert entry.summary.in_target == pytest.approx(session.parts[0]["in_target"], abs=1e-3)


def test_several_phases_are_pooled_by_every_road(cli):
    run, _ = saved("rest=neutral:20,easy=high:20,calm=neutral:20,hard=high:20")
    pooled = calibrate(run, crop="rest,calm", target=["easy", "hard"])
    both = ["--target", "easy", "--target", "hard"]
    printed = cli("calibrate", run, "--crop", "rest,calm", *both, "-o", "me.json", "--json").json
    assert (pooled.seconds, printed["fits"]) == (40, pooled.to_json()["fits"])
    grouped = cli("group", run, "--baseline", "rest", "--baseline", "calm", "--no-cache", "--json").json
    assert (grouped["errors"], grouped["classes"]) == ([], [[run]])
    assert trits(run, baseline=["rest", "calm"]).recipe.calibration.seconds == 40


def test_the_summary_of_a_live_session_and_its_history(write):
    phases = """[{name="rest", seconds=30, baseline=true}, {name="go", seconds=40},
    {name="pause", seconds=20, feedback=false}]"""
    course, protocol = f"neutral:30,high:20,high{TENSE}:6,neutral:14,low:20", write("p.toml", f"phase = {phases}")
    session = LiveSession("simulator", course=course, speed=0, protocol=protocol, person="ada", metric="activation")
    session.run()
    live, kept = session.state()["summary"], history("ada", practice=True).sessions[0].summary
    assert (live["shares"]["+"], live["usable"]) == pytest.approx((kept.in_target, kept.usable), abs=1e-4)
    assert 0.3 < kept.in_target < 0.8
