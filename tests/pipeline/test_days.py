"""Calibrations from many days: the line to a target, and the usual."""

import json
import tracemalloc
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from apps import of_day
from scipy import signal

from neurobisim.devices import read_recording
from neurobisim.pipeline import (
    Calibration,
    LiveSession,
    NeurobisimError,
    calibrate,
    compare,
    export,
    group,
    refines,
    simulate,
    trits,
    verify,
)
from neurobisim.pipeline.focus.days.sites import Sites

RESTS, TASKS = [of_day(day) for day in range(1, 7)], [of_day(day, "high:90") for day in range(7, 13)]
TARGET, USUAL = calibrate(RESTS, target=TASKS), calibrate(RESTS)
LATER = [of_day(day) for day in range(51, 55)]
FOCUSED = [of_day(day, "high:90") for day in range(24, 28)]
BASES = {"target": {"target": TARGET}, "usual": {"baseline": USUAL}}


def scaled(session, gains):
    return replace(session, samples=np.float32(session.samples * gains))


def with_alpha(session, factor, channels=slice(2, 4)):
    hertz, samples = np.fft.rfftfreq(session.n_samples, 1 / session.sfreq), session.samples.copy()
    gains = np.where((hertz > 7.5) & (hertz < 12.5), np.sqrt(factor), 1)[:, None]
    samples[:, channels] = np.fft.irfft(np.fft.rfft(samples[:, channels], axis=0) * gains, len(samples), axis=0)
    return replace(session, samples=samples)


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder, sessions in (("calm", RESTS), ("task", TASKS), ("new", [LATER[0], FOCUSED[0]])):
        (tmp_path / folder).mkdir()
        for at, session in enumerate(sessions):
            export(session, f"{folder}/{at}.edf")
    return {name: [f"{name}/{at}.edf" for at in range(6)] for name in ("calm", "task")}


@pytest.mark.parametrize("basis", BASES)
def test_sessions_of_other_days_need_no_rest(basis):
    options = BASES[basis] if basis == "target" else {"baseline": calibrate([of_day(day) for day in range(1, 13)])}
    calm, focused = (
        [trits(of_day(day, f"{level}:90"), **options) for day in range(20, 60)] for level in ("neutral", "high")
    )
    same = [compare(a, b).holds for a, b in pairwise(calm)]
    assert (same.count(True) >= 20, same.count(False) <= 6) == (True, True)
    assert [compare(a, b).holds for a, b in zip(calm[1:], focused, strict=False)].count(False) >= 36


@pytest.mark.parametrize("basis", BASES)
@pytest.mark.parametrize("gains", [3.0, 0.2, [2, 1, 1, 1], [0.6, 1.4, 1.8, 0.7], [2.2, 2.2, 1, 1]], ids=str)
def test_a_refitted_headset_is_no_difference_and_hides_none(basis, gains):
    assert compare(LATER[0], scaled(LATER[1], gains), **BASES[basis]).verdict == "bisimilar"
    assert compare(LATER[0], scaled(FOCUSED[0], gains), **BASES[basis]).verdict == "not-bisimilar"


def test_the_line_is_a_discriminant_under_the_spread_that_it_stores():
    fit, session = TARGET.fits["days"]["axis"], trits(FOCUSED[0], target=TARGET)
    bands = [(1, 3), (4, 7), (8, 12), (13, 30), (31, 44)]
    _, _, power = signal.spectrogram(FOCUSED[0].samples.T, 100, "hann", 100, 0, detrend="linear")
    logs = np.log(np.stack([power[:, low : high + 1].sum(axis=1) for low, high in bands], axis=1))
    features = (logs.transpose(2, 0, 1) - fit["zero"])[:, np.argsort(fit["sites"])].reshape(90, -1)
    noise = np.add(fit["between"], fit["within"]) + 100 + 1e-3 * np.eye(20)
    weights = np.linalg.solve(noise, fit["step"])
    np.testing.assert_allclose(session.measure.values, features @ weights / (weights @ fit["step"]), atol=1e-3)


def test_it_is_tried_on_days_left_out_and_two_alike_states_fail():
    found = TARGET.separation
    assert (found.days, found.sessions, found.accuracy, found.confirmed) == (12, 12, 1, True)
    assert "across 12 days, each left out in turn: 100% of 12 sessions" in str(TARGET)
    alike = calibrate(RESTS, target=[of_day(day) for day in range(7, 13)])
    result = compare(LATER[0], FOCUSED[0], target=alike)
    assert (alike.separation.separates, result.verdict, "More days" in result.reason) == (False, "unknown", True)


def test_intervals_include_the_spread_between_days():
    faint = calibrate(RESTS, target=[of_day(day, "0.7:90") for day in range(7, 13)])
    rows = [trits(of_day(day, "neutral:600"), target=faint).parts[0] for day in range(30, 42)]
    spread, width = np.std([row["focus"] for row in rows]), np.mean([row["high"] - row["low"] for row in rows])
    assert 2.5 * spread < width
    assert sum(row["low"] < 0 < row["high"] for row in rows) >= 10


def test_a_session_between_the_two_states_gets_no_verdict():
    low, high = 0.5, 0.95
    for _ in range(8):
        middle = (low + high) / 2
        is_focused = trits(of_day(30, f"{middle}:90"), target=TARGET).parts[0]["level"] == "+"
        low, high = (low, middle) if is_focused else (middle, high)
    result = compare(of_day(30, f"{low}:90"), of_day(30, f"{high}:90"), target=TARGET)
    assert (result.verdict, "stray across the threshold" in result.reason) == ("unknown", True)


def test_the_days_rest_is_used_where_it_helps():
    def strayed(day, level):
        """The whole day has more or less alpha."""
        factor = np.exp(0.2 * np.random.default_rng(day).normal())
        return with_alpha(of_day(day, f"{level}:90", seed=day + 100 * (level == "high")), factor, slice(None))

    def lifts(level, has_rest):
        rests = {day: {"baseline": with_alpha(strayed(day, "0.471"), 1)} if has_rest else {} for day in range(40, 50)}
        return [
            trits(strayed(day, level), target=target, metric="days", **own).parts[0]["focus"]
            for day, own in rests.items()
        ]

    target = calibrate(
        [strayed(day, "neutral") for day in range(1, 13)], target=[strayed(day, "high") for day in range(1, 13)]
    )
    assert np.std(lifts("high", has_rest=True)) < 0.9 * np.std(lifts("high", has_rest=False))
    alone = trits(FOCUSED[0], target=TARGET)
    assert trits(FOCUSED[0], target=TARGET, metric="days", baseline="0:40").trits == alone.trits


def test_the_usual_names_the_band_and_the_place_and_never_says_focused(cli, files):
    result = compare(LATER[0], with_alpha(LATER[1], 2.2), baseline=USUAL, report="r.html")
    assert result.answer() == "Different. A was as usual. B had more alpha over the middle of the head than usual."
    assert [one["level"] for one in result.parts[0]["b"]["features"]] == list("0000+0")
    assert compare(*LATER[:2], baseline=USUAL).answer() == "The same. Both were as usual."
    USUAL.save("u.json")
    told = [
        *cli("compare", "new/0.edf", "new/1.edf", "--baseline", "u.json", "-v")[1:],
        *cli("trits", "new/1.edf", "--baseline", "u.json")[1:],
        *cli("group", "new", "--baseline", "u.json", "--jobs", 1)[1:],
        Path("r.html").read_text("utf-8").partition("<body>")[2].partition("<script")[0],
    ]
    assert [text for text in told if "focused" in text] == []


def test_a_lasting_change_within_a_session_is_a_part_of_its_own():
    result = compare(of_day(51, "neutral:300"), of_day(52, "neutral:150,high:150"), baseline=USUAL)
    assert result.answer().startswith("Different. A was as usual. B was as usual, then had")
    assert result.parts[1]["b"]["spans"][0] == pytest.approx([150, 300], abs=6)


def test_two_that_are_usual_but_far_apart_are_not_called_the_same():
    def reach(sign):
        factors = np.exp(sign * np.linspace(0, 1, 21))
        return [
            one
            for one in (with_alpha(LATER[0], factor) for factor in factors)
            if trits(one, baseline=USUAL).parts[0]["words"] == "as usual"
        ][-1]

    result = compare(reach(1), reach(-1), baseline=USUAL)
    assert (result.verdict, "too far apart" in result.reason) == ("unknown", True)


@pytest.mark.parametrize("rise", [0, 1.5])
def test_a_slow_change_is_found_and_does_not_widen_the_usual(rise):
    def on(day, seed=None):
        return with_alpha(of_day(day, seed=seed), 1 + rise * day / 28)

    usual = calibrate([on(day) for day in range(1, 29, 2)])
    assert ("alpha over the middle of the head has risen" in str(usual), "4 weeks" in str(usual)) == (bool(rise),) * 2
    assert compare(on(2), on(28), baseline=usual).holds is not bool(rise)


@pytest.mark.parametrize("basis", BASES)
def test_muscle_and_a_poor_electrode_get_no_verdict(basis):
    tense, loose = of_day(52, "neutral+14uV@20-45:90"), of_day(52, "neutral+40uV@1-7:90")
    loose = replace(loose, samples=np.where([True, False, False, False], loose.samples, LATER[1].samples))
    reasons = [compare(LATER[0], one, **BASES[basis]).reason for one in (tense, loose)]
    assert ("muscle" in reasons[0], "left and right at the forehead" in reasons[1]) == (True, True)


def test_a_few_minutes_of_signal_are_enough_across_days():
    whole = of_day(52, "neutral:800")
    off = replace(whole, samples=whole.samples * (np.arange(whole.n_samples) < 32_000)[:, None])
    assert compare(LATER[0], off, baseline=USUAL).verdict == "bisimilar"
    assert compare(LATER[0], off, baseline=USUAL, min_usable=0.6).verdict == "unknown"


@pytest.mark.parametrize("basis", BASES)
def test_every_road_gives_one_answer_and_the_witness_checks(basis, cli, files):
    has_target, pair = basis == "target", ("new/0.edf", "new/1.edf")
    assert cli("calibrate", *files["calm"], *["--target", *files["task"]] * has_target, "-o", "c.json").code == 0
    saved, lists = {"target" if has_target else "baseline": "c.json"}, {"baseline": files["calm"]}
    of_folders = {"target" if has_target else "baseline": calibrate("calm", target="task" if has_target else None)}
    named = saved | {"metric": "days" if has_target else "usual", "model": "parts" if has_target else "usual"}
    plain = compare(*pair, witness="w.json", **saved)
    for options in (lists | {"target": files["task"] if has_target else None}, of_folders, named):
        assert compare(*pair, **options).parts == plain.parts
    for at, file in enumerate(pair):
        trits(file, **saved).save(f"{at}.trits")
    assert compare("0.trits", "1.trits").parts == plain.parts
    assert (plain.verdict, len(group(list(pair), jobs=1, **saved).classes)) == ("not-bisimilar", 2)
    assert (verify("w.json", *pair).valid, verify("w.json", pair[0], "calm/0.edf").valid) == (True, False)


def test_live_cells_toward_a_target_of_many_days_are_the_files(tmp_path):
    export(scaled(of_day(30, "neutral:30,high:40"), [2, 1, 1, 1]), file := tmp_path / "a.fif")
    session = LiveSession("replay", tmp_path / "a.nbs", file=file, speed=0, target=TARGET, baseline_seconds=0)
    events = session.subscribe()
    session.run()
    cells = "".join(event["cell"] for event in events)
    assert (cells, cells[15:30], cells[45:]) == (trits(file, target=TARGET).trits, "0" * 15, "+" * 25)


def test_what_needs_focus_refuses_a_usual(tmp_path, write):
    with pytest.raises(NeurobisimError, match="Feedback needs focus"):
        LiveSession("simulator", tmp_path / "a.nbs", baseline=USUAL)
    with pytest.raises(NeurobisimError, match="needs focus"):
        refines(spec=write("r.toml", '[[rule]]\nnever = "-"'), impl=LATER[0], baseline=USUAL)
    with pytest.raises(NeurobisimError, match="takes 5 whole sessions"):
        compare(*LATER[:2], baseline=RESTS[0], model="usual")
    with pytest.raises(NeurobisimError, match="two days or more of each"):
        compare(*LATER[:2], baseline=RESTS[0], target=TASKS[0], metric="days")


def test_too_few_whole_sessions_are_told_how_many_more_it_takes():
    long = [simulate("neutral:700", seed=day, n_channels=1, sfreq=100, day=day) for day in (1, 2, 3)]
    with pytest.raises(NeurobisimError, match="add 2 more days"):
        calibrate(long)
    with pytest.raises(NeurobisimError, match="the rest is from 3 days and the target from 1 day"):
        calibrate(long, target=simulate("high:60", n_channels=1, sfreq=100, day=4))
    assert calibrate(simulate("neutral:2400", n_channels=1, sfreq=100)).seconds == 1800


def test_a_useless_session_is_left_out_and_one_that_taught_is_told_of(caplog):
    assert calibrate([*RESTS, scaled(LATER[0], 0)]).fits["usual"]["sessions"] == 6
    assert "Left out, with too little usable signal: simulation 51" in caplog.text
    assert [len(compare(one, LATER[1], baseline=USUAL).warnings) for one in (RESTS[0], LATER[0])] == [1, 0]


def test_channels_may_come_in_any_order_and_one_may_be_missing():
    def turned(session, order):
        return session.part(0, session.length, order)

    mixed = calibrate([turned(one, [3, 1, 0, 2]) if at % 2 else one for at, one in enumerate(RESTS)])
    assert mixed.fits["usual"]["zero"] == USUAL.fits["usual"]["zero"]
    for options in (*BASES.values(), {"target": TARGET, "metric": "days", "baseline": turned(LATER[0], [3, 1, 0, 2])}):
        assert compare(turned(LATER[1], [2, 3, 1, 0]), scaled(LATER[2], [1, 0, 1, 1]), **options).verdict == "bisimilar"


def test_many_sessions_take_no_more_memory_than_a_few(tmp_path):
    def peak(count):
        tracemalloc.start()
        calibrate(files[:count])
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    files = [tmp_path / f"{day}.fif" for day in range(1, 21)]
    for day, file in enumerate(files, 1):
        export(of_day(day, "neutral:400"), file)
    assert peak(5) > 0.7 * peak(20)


@pytest.mark.parametrize("name", ["between", "zero", "sites"])
def test_a_damaged_calibration_is_refused(name, write):
    document = USUAL.to_json()
    damaged = document | {"fits": {"usual": document["fits"]["usual"] | {name: document["fits"]["usual"][name][:-1]}}}
    with pytest.raises(NeurobisimError, match="damaged"):
        Calibration.load(write("c.json", json.dumps(damaged)))


@pytest.mark.parametrize(
    ("channels", "regions"),
    [
        ("TP9 AF7 AF8 TP10", ["at the forehead", "behind the ears"]),
        (
            "Fp1 F3 FC5 Cz T7 T5 Pz O2",
            ["at the front of the head", "over the middle of the head", "at the back of the head"],
        ),
        ("EXG0 EXG1 EXG2", ["over the head"]),
    ],
)
def test_the_front_and_the_back_of_the_head_are_kept_apart(channels, regions):
    assert Sites.of(channels.split(), named=True).region_names == regions


def test_the_simulators_days_differ_as_much_as_real_ones():
    zeros = [calibrate(of_day(day, "neutral:40")).fits["days"]["rest"] for day in range(1, 41)]
    assert np.std(zeros, axis=0).mean(axis=0) == pytest.approx([0.33, 0.22, 0.15, 0.28, 0.33], rel=0.3)
    assert (of_day(32).started, simulate("low:1").started) == ("2024-02-01T09:00:00", None)


def test_a_real_diary(shared):
    calm, reading = (
        [*map(read_recording, sorted((shared / "diary" / name).iterdir()))] for name in ("meditation", "reading")
    )
    for options in ({"target": calibrate(calm[:-2], target=reading[:-4])}, {"baseline": calibrate(calm[:-2])}):
        assert [compare(calm[-2], one, **options).holds for one in (calm[-1], *reading[-2:])] == [True, False, False]
