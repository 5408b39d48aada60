"""Whole sessions, compared by a few parts."""

import re
from itertools import combinations

import numpy as np
import pytest

from neurobisim import data
from neurobisim.devices import Recording
from neurobisim.models.sessions.parts.estimates import Z, error_of_mean
from neurobisim.models.sessions.track import Measure, Track
from neurobisim.pipeline import LiveSession, NeurobisimError, calibrate, compare, export, group, simulate, trits, verify
from neurobisim.pipeline.answers.report.marks import marked_windows

OWN = {"baseline": "rest", "crop": "go"}


def signal(course, seed=0, **more):
    return simulate(course, seed=seed, n_channels=4, sfreq=100, **more)


def sitting(course, seed):
    return signal(f"rest=neutral:60,go={course}", seed, blinks=10, drift=1, wander=1)


def measured(*stretches, seed=0, rest_s=0.0, noise=0.5, cues=()):
    """A track from (mean, seconds), where the thresholds are 1 and -1."""
    values = np.concatenate([np.full(seconds, float(mean)) for mean, seconds in stretches])
    values += np.random.default_rng(seed).normal(0, noise, len(values))
    cells = ((values > 1).astype(int) - (values < -1)).astype(np.int8)
    return Track(cells, cues=cues, measure=Measure(values, 1.0, 1.0, 1.0, rest_s))


def by_parts(a, b):
    return compare(a, b, model="parts")


REST = signal("neutral:60", 9)
STEADY, LAPSING = sitting("high:900", 1), sitting("high:300,neutral:240,high:360", 2)


def test_two_inputs_with_a_rest_are_compared_by_parts_unless_exactness_is_asked_for():
    a, b = sitting("low:200,high:400", 3), sitting("low:330,high:250", 5)
    result = compare(a, b, **OWN)
    assert (result.verdict, result.settings["model"]) == ("bisimilar", "parts")
    assert "The same. Both were unfocused, then focused." in result.answer()
    exact = compare(a, b, preset="exact", **OWN)
    assert (exact.verdict, exact.settings["model"], exact.settings["metric"]) == (
        "not-bisimilar",
        "sequence",
        ["beta-alpha"],
    )
    assert "give a resting recording as --baseline" in compare(a, b).answer()


def test_a_lapse_is_found_placed_and_proved(tmp_path):
    result = compare(STEADY, LAPSING, witness=tmp_path / "w.json", **OWN)
    assert result.verdict == "not-bisimilar"
    assert [(row["a"]["level"], row["b"]["level"]) for row in result.parts] == [("+", "+"), ("+", "0"), ("+", "+")]
    lapse = result.to_json()["parts"][1]
    assert lapse["b"]["spans"][0] == pytest.approx([360, 600], abs=15)
    assert 0 < lapse["difference"]["low"] < lapse["difference"]["focus"] < lapse["difference"]["high"]
    assert lapse["b"]["in_target"] < 0.4 < 0.9 < lapse["a"]["in_target"]
    assert re.search(r"From [56]:\d\d to (9|10):\d\d of B.*A was more focused, by \d", result.answer())
    assert verify(tmp_path / "w.json", STEADY, LAPSING).valid
    assert not verify(tmp_path / "w.json", STEADY, STEADY).valid


def test_one_long_condition_keeps_its_order():
    rising, falling = sitting("low:200,high:200", 5), sitting("high:200,low:200", 6)
    result = compare(rising, falling, baseline="rest")
    assert (result.verdict, result.parts[0]["a"]["spans"][0][0]) == ("not-bisimilar", 60)


def test_half_a_second_later_it_is_the_same_session():
    assert compare(LAPSING, LAPSING, baseline="rest", crop_a="60:", crop_b="60.5:").verdict == "bisimilar"


def test_a_short_clip_is_one_part_and_a_brief_lapse_is_counted_beside_it():
    (part,) = trits(signal("high:100,low:14,high:100", 1), baseline=REST, preset="state").parts
    assert (part["level"], part["lapses"]) == ("+", 1)


def test_levels_that_do_not_clearly_differ_are_too_close_to_call():
    near = by_parts(measured((1.06, 300)), measured((0.94, 300), seed=1))
    assert (near.verdict, near.reason.startswith("Too close to call")) == ("unknown", True)
    assert by_parts(measured((1.5, 300)), measured((0.5, 300), seed=1)).verdict == "not-bisimilar"
    assert by_parts(measured((1.5, 300)), measured((2.2, 300), seed=1)).verdict == "bisimilar"


def test_the_error_of_a_short_rest_counts_but_cannot_hide_a_step():
    def short(*stretches, seed):
        return measured(*stretches, seed=seed, rest_s=1.0, noise=1.0)

    def apart(rest_s):
        a, b = (measured((mean, 900), seed=seed, rest_s=rest_s, noise=1.0) for seed, mean in enumerate((1.6, 0.4)))
        return by_parts(a, b).verdict

    assert (apart(1.0), apart(60.0)) == ("unknown", "not-bisimilar")
    lapsing = short((2.4, 300), (0.4, 300), (2.4, 300), seed=2)
    assert by_parts(short((1.6, 900), seed=1), lapsing).verdict == "not-bisimilar"


def test_a_change_that_nearly_counts_is_no_match():
    faint = measured((1.8, 300), (0.7, 300), (1.8, 300))
    assert [row["level"] for row in trits(faint, model="parts").parts] == ["+"]
    assert "signs of a change" in by_parts(faint, measured((1.8, 900), seed=1)).reason
    assert by_parts(faint, faint).verdict == "bisimilar"


def test_intervals_cover_the_mean_of_windows_that_depend_on_each_other(rng):
    from scipy.signal import lfilter

    series = lfilter([1], [1, -0.9], rng.normal(size=(400, 700)))[:, 100:]
    covered = [abs(one.mean()) < Z * error_of_mean(one, 1.0) for one in series]
    assert 0.92 < np.mean(covered) < 0.995


def run(levels, seed, drift=0.0):
    """Blocks of 20 s of rest and of each condition, three times over."""
    blocks = [(name, mean) for _ in range(3) for own in levels.items() for name, mean in (("rest", 0), own)]
    stretches = [(mean + drift * (1 + at / len(blocks)), 20) for at, (_, mean) in enumerate(blocks)]
    return measured(*stretches, seed=seed, cues=tuple((20.0 * at, name) for at, (name, _) in enumerate(blocks)))


def test_conditions_are_pooled_against_the_sessions_own_rests_in_any_order():
    a, b = run({"easy": 0, "hard": 2}, 1), run({"hard": 2, "easy": 0}, 2, drift=-1.5)
    result = by_parts(a, b)
    assert result.verdict == "bisimilar"
    assert [(row["part"], row["b"]["level"], len(row["b"]["spans"])) for row in result.parts] == [
        ("easy", "0", 3),
        ("hard", "+", 3),
    ]
    assert "During 'hard', A was focused" in by_parts(a, run({"easy": 0, "hard": 0}, 3)).reason


def test_other_conditions_get_a_clear_answer():
    result = by_parts(run({"maths": 2}, 1), run({"reading": 2}, 2))
    assert (result.holds, "only A has 'maths'; only B has 'reading'" in result.reason) == (False, True)
    assert "A has marked conditions and B has none" in by_parts(run({"maths": 2}, 1), measured((2, 120))).reason


def test_a_few_key_presses_are_no_design():
    pressed = measured((-2, 200), (2, 200), cues=((50.0, "mark"), (300.0, "x")))
    assert by_parts(pressed, measured((-2, 100), (2, 300), seed=1)).verdict == "bisimilar"


def test_conditions_that_are_too_roughly_measured_do_not_match():
    cues = ((0.0, "rest"), (14.0, "task"))
    a, b = (measured((0, 14), (mean, 16), seed=seed, noise=4, cues=cues) for seed, mean in ((1, 0), (9, 0)))
    result = by_parts(a, b)
    assert result.parts[0]["a"]["level"] == result.parts[0]["b"]["level"]
    assert (result.verdict, "agree by chance" in result.reason) == ("unknown", True)


def test_a_spectrum_that_leaves_rest_is_no_focus_but_is_a_difference():
    still, moved = signal("neutral:90", 1), signal("neutral+7uV@22-29:90", 2)
    result = compare(still, moved, baseline=REST)
    assert (result.verdict, result.parts[0]["b"]["level"]) == ("not-bisimilar", "0")
    assert "Neither was focused, but the spectrum of B moved" in result.answer()
    assert compare(still, signal("neutral:90", 3), baseline=REST).verdict == "bisimilar"


def test_cells_in_a_file_give_the_verdict_of_their_recording(tmp_path):
    for name, one in (("a", STEADY), ("b", LAPSING)):
        trits(one, preset="state", **OWN).save(tmp_path / f"{name}.trits")
    saved, whole = compare(tmp_path / "a.trits", tmp_path / "b.trits", preset="state"), compare(STEADY, LAPSING, **OWN)
    assert [row["difference"] for row in saved.parts] == [row["difference"] for row in whole.parts]


def test_group_never_contradicts_compare(tmp_path):
    courses = ["neutral:60", "0.62:60", "0.66:60", "0.68:60", "0.7:60", "0.74:60", "high:60", "low:40,high:40"]
    for seed, course in enumerate(courses):
        export(signal(course, seed, wander=1), tmp_path / f"{seed}.fif")
    export(REST, rest := tmp_path.parent / f"{tmp_path.name}-rest.fif")
    found = group(tmp_path, baseline=rest, cache=False, jobs=1)
    numbers = {path: number for number, own in enumerate(found.classes) for path in own}
    assert len(found.classes) == 3 and any("Too close" in reason for reason in found.unknown.values())
    for a, b in combinations(numbers, 2):
        assert compare(a, b, baseline=rest).holds is (numbers[a] == numbers[b])


def test_a_stuck_scale_gives_no_yes(rng):
    beta = Recording(
        20 * np.sin(2 * np.pi * 20 * np.arange(5000) / 250)[:, None] + rng.normal(size=(5000, 1)), 250, ["Cz"]
    )
    noise, again = (Recording(rng.normal(0, 10, (5000, 1)), 250, ["Cz"]) for _ in range(2))
    assert trits(beta).trits == "+" * 20
    assert (compare(beta, noise, smooth=5).verdict, compare(noise, again, smooth=5).verdict) == ("unknown", "bisimilar")


def test_a_crop_takes_printed_times_and_is_stated_first():
    result = compare(STEADY, LAPSING, baseline="rest", crop="1:00-5:30")
    assert result.answer().startswith("Only 1:00 to 5:30 is compared. The same.")
    assert len(result.sessions[0].cells) == 270
    assert compare(STEADY, STEADY, crop="12:20").answer().startswith("Only 0:12 to 0:20 is compared.")
    with pytest.raises(NeurobisimError, match="1:75"):
        trits(STEADY, crop="1:75-3:00")


def test_the_report_leads_with_the_parts_and_shades_only_what_differs(tmp_path):
    export(signal("high:60", 8), tmp_path / "sums.edf")
    result = compare(STEADY, LAPSING, target=tmp_path / "sums.edf", report=tmp_path / "r.html", **OWN)
    page = (tmp_path / "r.html").read_text()
    assert page.index('id="parts"') < page.index('id="part-table"') < page.index("toward the target sums.edf")
    assert page.index("from its own phase rest") < page.index("It is unconfirmed") < page.index('id="focus"')
    assert marked_windows(result) == [None, None]
    assert [side.stretches for side in result.differences.sides] == [[], [pytest.approx((300, 540), abs=15)]]


@pytest.mark.parametrize(
    ("a", "b", "marks"),
    [
        ([0, 1, 0, 1], [0, 1, 0, 0], [90, None]),
        ([0, 1, 0, 0, 1], [0, 0, 1, 0, 0, 0], [120, None]),
        ([0, 1, 0, 0], [0, 0, 0, 1], [None, None]),
    ],
)
def test_no_line_marks_a_place_where_both_have_one_level(a, b, marks):
    result = compare(*(Track(np.repeat(np.int8(levels), 30)) for levels in (a, b)), model="changes")
    assert (result.verdict, marked_windows(result)) == ("not-bisimilar", marks)


def test_drift_and_wandering_move_alpha_alone_and_by_the_stated_size():
    def minutes(**more):
        table = trits(signal("neutral:1800", 4, **more)).table()
        return [np.log(table[band].to_numpy()).reshape(30, 60).mean(axis=1).std() for band in ("alpha", "beta")]

    (still, beta), (moving, same_beta) = minutes(), minutes(drift=1, wander=1)
    assert still < 0.03 < 0.08 < moving < 0.25
    assert same_beta == pytest.approx(beta, abs=0.003)


def test_a_target_from_another_day_serves_a_whole_session():
    me = calibrate(signal(",".join(["rest=neutral:20,task=high:20"] * 3), 7), crop="rest", target="task")
    assert compare(STEADY, sitting("high:400", 8), target=me, **OWN).verdict == "bisimilar"
    assert compare(STEADY, LAPSING, target=me, **OWN).verdict == "not-bisimilar"


def test_live_follows_the_parts_provisionally_and_ends_as_compare_does(tmp_path):
    own = {"speed": 0, "preset": "state", "feedback_hz": 1}
    LiveSession("simulator", tmp_path / "a.nbs", course="neutral:60,high:150", **own).run()
    course = "neutral:60,high:120,low:120"
    session = LiveSession("simulator", tmp_path / "b.nbs", course=course, seed=1, reference=tmp_path / "a.nbs", **own)
    cells = session.subscribe()
    session.run()
    said = [event["reference"] for event in cells]
    assert {status["state"] for status in said} == {"provisional"}
    assert said[100]["text"] == "So far you were focused, like a.nbs. This is provisional."
    assert said[-1]["text"].startswith("So far you were focused, then unfocused, and a.nbs was focused throughout.")
    assert session.result.parts == compare(tmp_path / "b.nbs", tmp_path / "a.nbs").parts != []


def test_a_gain_that_lasts_through_the_pauses_of_a_protocol_counts(tmp_path):
    for size in (0, 4):
        course = f"neutral:60,neutral+{size}uV@12-15:210"
        own = {"course": course, "seed": size, "speed": 0, "protocol": data.folder / "smr.toml", "feedback_hz": 1}
        LiveSession("simulator", tmp_path / f"{size}.nbs", **own).run()
    result = compare(tmp_path / "0.nbs", tmp_path / "4.nbs")
    assert (result.holds, [(row["part"], row["a"]["level"], row["b"]["level"]) for row in result.parts]) == (
        False,
        [("whole session", "0", "+")],
    )
