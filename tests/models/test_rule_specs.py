"""The rules, against plain loops over the cells."""

import itertools
import math

import numpy as np
import pytest

from neurobisim.models.budget import Budget
from neurobisim.models.cells import from_text
from neurobisim.models.checker import check_evidence
from neurobisim.models.helpers.errors import NeurobisimError
from neurobisim.models.rules.following import RuleFollower
from neurobisim.models.rules.reading import check_spelling, read_rules
from neurobisim.models.rules.rule import Subject
from neurobisim.models.rules.ruling import RELATION, ruling_on, systems
from neurobisim.models.sessions.track import Measure, Track


def ruled(rule, text, cues=(), step_s=1.0, **more):
    return ruling_on(read_rules(rule)[0], Subject(Track(from_text(text), step_s, tuple(cues)), **more), Budget())


def phase_of(cues, seconds):
    return next((name for time, name in reversed(cues) if time < seconds), None)


def first_break(rule, text, cues, step_s):
    """The cell that breaks a rule, where every cell has a level."""
    inside = [rule.get("during") in (None, phase_of(cues, (at + 0.5) * step_s)) for at in range(len(text))]
    stay = math.ceil(rule.get("seconds", step_s) / step_s)

    def ends_stay(at, levels):
        return at + 1 >= stay and all(inside[k] and text[k] in levels for k in range(at + 1 - stay, at + 1))

    if "never" in rule:
        return next((at for at in range(len(text)) if ends_stay(at, rule["never"])), None)
    if "share" in rule:
        for at in range(len(text)):
            best = sum(inside[k] and (k > at or text[k] in rule["level"]) for k in range(len(text)))
            if best < rule["share"] * sum(inside) - 1e-9:
                return at
        return None
    for time in (time for time, name in cues if name == rule["after"]):
        cells = [at for at in range(len(text) + 99) if (at + 0.5) * step_s > time][: int(rule["within"] / step_s)]
        if cells[-1] < len(text) and not any(ends_stay(at, rule["reach"]) for at in cells):
            return cells[-1]
    return None


def random_case(rng):
    step_s, levels = rng.choice([0.5, 1.0, 2.0]), str(rng.choice(["+", "-", "0", "0+", "-0"]))
    text = "".join(np.repeat(rng.choice(list("-0+."), 9, p=[0.3, 0.28, 0.3, 0.12]), rng.integers(1, 4, 9)))
    text = "".join("0" if cell == "." and text[:at].count(".") >= 4 else cell for at, cell in enumerate(text))
    times = np.sort(rng.uniform(0, (len(text) - 1) * step_s, 4)).tolist()
    cues = list(zip(times, ["task", *rng.choice(["task", "rest"], 3).tolist()], strict=True))
    seconds, scope = float(rng.integers(1, 5) * step_s), {"during": "task"} if rng.random() < 0.4 else {}
    rules = (
        {"never": levels, "seconds": seconds, **scope},
        {"share": float(rng.choice([0.1, 0.3, 0.5])), "level": levels, **scope},
        {"after": "task", "reach": levels, "within": float(rng.integers(3, 9) * step_s)},
        {"after": "task", "reach": levels, "within": float(8 * step_s), "seconds": min(seconds, 2 * float(step_s))},
    )
    return rules[rng.integers(4)], text, cues, float(step_s)


def test_a_verdict_is_that_of_every_way_to_fill_what_was_lost_and_what_was_to_come(rng):
    seen = []
    for _ in range(300):
        rule, text, cues, step_s = case = random_case(rng)
        found = ruled(*case)
        if "shorter than a cell" in found.reason:
            continue
        fills = itertools.product("-0+", repeat=text.count("."))
        endings = ["-" * 9, "0" * 9, "+" * 9] if "after" in rule else [""]
        filled = [text.replace(".", "{}").format(*fill) + ending for fill in fills for ending in endings]
        breaks = [first_break(rule, one, cues, step_s) for one in filled]
        is_open_at_end = None not in breaks and max(breaks) >= len(text)
        expected = False if None not in breaks and not is_open_at_end else None if set(breaks) != {None} else True
        assert found.decision.holds is expected, case
        if expected is False:
            assert (found.window, found.seconds) == (max(breaks), (max(breaks) + 1) * step_s), case
        if expected is not None:
            subject = Subject(Track(from_text(text), step_s, tuple(cues)))
            pair = systems(found.rule, subject, expected)
            check_evidence(*pair, RELATION, expected, found.decision.evidence(), Budget())
        seen.append((next(iter(rule)), expected))
    assert len(set(seen)) == 9


def test_following_cell_by_cell_breaks_at_the_same_moment_even_if_markers_come_late(rng):
    broken = 0
    for _ in range(200):
        rule, text, cues, step_s = case = random_case(rng)
        if "share" in rule:
            continue
        late_s = 2 * step_s if "after" in rule and rng.random() < 0.5 else 0
        follower, waiting, told = RuleFollower(read_rules(rule), step_s, 0.0, frozenset()), list(cues), []
        for at, cell in enumerate(from_text(text).tolist()):
            while waiting and (waiting[0][0] + late_s < (at + 1) * step_s or at == len(text) - 1):
                follower.cue(*waiting.pop(0))
            told += follower.see(cell)
        found = ruled(*case)
        assert [(row["seconds"], row["reason"]) for row in told] == [(found.seconds, found.reason)] * bool(found.steps)
        broken += len(told)
    assert broken > 30


@pytest.mark.parametrize(
    ("rule", "text", "verdict", "words"),
    [
        ({"never": "-", "seconds": 3}, "--0--", "refines", "In 0:05, the longest such stay was 2 s"),
        ({"never": "-", "seconds": 3}, "0-.-0", "unknown", "Lost signal may hide such a stay from 0:01 to 0:04"),
        ({"never": ".", "seconds": 2}, "0-..0", "does-not-refine", "without signal from 0:02 to 0:04"),
        ({"usable": 0.8}, "0-.+0", "refines", "80.0%"),
        ({"usable": 0.8}, "0-.!0", "does-not-refine", "From 0:04"),
        ({"after": "Go", "reach": "+", "within": 9}, "00000", "unknown", "ends before the time is up for 'Go' at 0:01"),
        (
            {"after": "go", "reach": "+", "within": 2},
            "+00++",
            "does-not-refine",
            "'go' at 0:01, that had not come by 0:03",
        ),
        ({"after": "stop", "reach": "+", "within": 2}, "+++++", "unknown", "'stop' never occurs"),
        ({"after": "go", "reach": "+", "within": 0.5}, "+++++", "unknown", "longer than the rule allows"),
        ({"during": "go", "level": "+"}, "+++++", "unknown", "under 10 s of usable signal"),
    ],
)
def test_the_reason_says_what_happened(rule, text, verdict, words):
    found = ruled(rule, text, [(1, "go")])
    assert (found.decision.verdict, words in found.reason) == (verdict, True), found.reason


def test_a_cue_within_a_protocols_phase_does_not_end_it():
    case = {"never": "-", "during": "task"}, "++++-+--", [(0, "task"), (2, "go"), (6, "rest")]
    assert ruled(*case, phases=frozenset({"task", "rest"})).window == 4
    assert ruled(*case).decision.holds is True


@pytest.mark.parametrize(
    ("effect", "level", "holds"),
    [
        (2, "+", True),
        (2, "0", False),
        (0, "+", False),
        (0, "0", True),
        (-2, "0+", False),
        (0.4, "+", None),
        (0.4, "0", None),
    ],
)
def test_a_condition_is_measured_from_the_sessions_own_rests(effect, level, holds, rng):
    is_task = np.arange(600) // 60 % 2
    values = 5 + effect * is_task + np.tile(rng.normal(size=60), 10)
    cues = tuple((60.0 * at, ("rest", "task")[at % 2]) for at in range(10))
    track = Track(np.ones(600, np.int8), 1.0, cues, measure=Measure(values, 1.0, 0.4, 0.4))
    (rule,) = read_rules({"during": "task", "level": level})
    assert ruling_on(rule, Subject(track), Budget()).decision.holds is holds


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('[[rule]]\nnever = "-"\nsecnods = 3', "'secnods'. Did you mean 'seconds'"),
        ('[[rule]]\nduring = "task"\nlevel = "hi"', "level = 'hi' is no level"),
        ('[[rule]]\nnever = "-0+"', "is no level"),
        ('[[rule]]\nafter = "go"\nreach = "+"', "needs `within`"),
        ('[[rule]]\nnever = "-"\nlevel = "+"', "`level` does not go with `never`"),
        ('[[rule]]\nusable = 0.5\n[[rule]]\nshare = 60\nlevel = "+"', "rule 2: .* <= 1.0 - at `share`"),
        ('[[rule]]\nnever = "-"\nseconds = nan', "seconds"),
        ('[rule]\nnever = "-"', "two pairs of brackets"),
        ('[[rules]]\nnever = "-"', "Did you mean 'rule'"),
        ("version = 1", r"has no \[\[rule"),
        ('version = 2\n[[rule]]\nnever = "-"', "Upgrade"),
        ('[[phase]]\nname = "task"\nseconds = 9\n[[rule]]\nduring = "work"\nlevel = "+"', "no phase 'work'"),
    ],
)
def test_a_mistake_is_named(text, named, write):
    with pytest.raises(NeurobisimError, match=named):
        read_rules(write("rules.toml", text))


def test_levels_may_be_words_or_numbers():
    assert [read_rules({"never": one})[0].levels for one in ("Unfocused", -1, 0, ["0", "focused"])] == [
        "-",
        "-",
        "0",
        "+0",
    ]


def test_a_phase_is_misspelt_only_if_it_is_nearly_another_and_not_by_its_number():
    check_spelling(read_rules([{"during": name, "level": "+"} for name in ("task2", "Task1", "transfer")]), ["task1"])
    with pytest.raises(NeurobisimError, match="Did you mean 'Task'"):
        check_spelling(read_rules({"during": "tsak", "level": "+"}), ["rest", "Task"])
