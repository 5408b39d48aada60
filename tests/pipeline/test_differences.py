"""What a page shades, marks and draws of a result."""

import base64
import json
import re
import zlib
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest

from neurobisim import data
from neurobisim.models.cells import from_text, quantize
from neurobisim.models.lts import LTS
from neurobisim.models.sessions.track import Track
from neurobisim.pipeline import LiveSession, compare, export, group, preserves, refines, simulate
from neurobisim.pipeline.answers.differences import Shading
from neurobisim.pipeline.answers.report import time_axis as timeline
from neurobisim.pipeline.answers.report.drawing import systems_figure
from neurobisim.pipeline.answers.report.excerpt import excerpts
from neurobisim.pipeline.answers.report.marks import Side, sides_of
from neurobisim.pipeline.answers.report.markup import shaded_bins
from neurobisim.pipeline.answers.report.sheet import NARROW, SHEETS, styled
from neurobisim.pipeline.answers.report.time_figures import TimeFigures

SMALL = {"n_channels": 2, "sfreq": 100}


def track(text, each=1, cues=()):
    return Track(np.repeat(from_text(text), each), cues=cues)


def stretches(result):
    return [side.stretches for side in result.differences.sides]


def data_of(path):
    packed = re.search(r'id="timeline-data"[^>]*>([^<]*)<', path.read_text("utf-8"))[1]
    return json.loads(zlib.decompress(base64.b64decode(packed)))


@pytest.mark.parametrize(
    ("model", "a", "b", "expected"),
    [
        ("sequence", track("++0-.0+++"), track("+--.+0-"), [[(1, 3), (6, 7)]] * 2),
        ("sequence", track("++.+"), track("+++++"), [[], []]),
        ("changes", track("0+0-", 30), track("000-", 30), [[(30, 60)], []]),
        ("changes", track("0++-0", 30), track("00+-+", 30), [[(120, 150)]] * 2),
        ("dynamics", track("000+000+000"), track("00000000000"), [[(2, 5), (6, 9)], []]),
        (
            "response",
            track("0+0-", 9, ((9, "go"), (27, "x"))),
            track("000-", 9, ((9, "go"), (27, "x"))),
            [[(9, 14)]] * 2,
        ),
        ("parts", track("+", 300), track("-", 200), [[(0, 300)], [(0, 200)]]),
    ],
)
def test_each_model_shades_what_it_tells_apart(model, a, b, expected):
    result = compare(a, b, model=model)
    assert (result.holds, stretches(result)) == (False, expected)
    assert result.differences.meaning.startswith("Shaded are" if any(expected) else "Nothing is shaded")


def test_every_differing_condition_is_shaded_but_not_its_lost_signal():
    cues = tuple(zip(range(0, 240, 40), ["rest", "sums", "rest", "words", "rest", "maze"], strict=True))
    a, b = track("0+0+0+", 40, cues), track("0-0+0-", 40, cues)
    b.cells[50:54] = from_text("....")
    first, second = compare(a, b, model="parts").differences.sides
    assert first.stretches == second.stretches == [(40, 80), (200, 240)]
    assert (first.total, second.total) == ("1:20 of 4:00 (33%), in 2 stretches", "1:16 of 4:00 (32%), in 2 stretches")
    assert not second.cells[50:54].any()


@pytest.mark.parametrize(
    ("b", "options", "holds"),
    [("0+++", {"model": "changes"}, True), ("-...", {}, None), ("-+++", {"hide": "0"}, False)],
)
def test_nothing_is_shaded_without_a_verdict_that_the_sessions_differ(b, options, holds):
    result = compare(track("000+", 30), track(b, 30), **options)
    assert (result.holds, stretches(result)) == (holds, [[], []])
    assert result.differences.meaning.startswith("Nothing is shaded")
    assert 'class="shaded"' not in result._repr_html_()


def test_one_shaded_cell_in_ten_hours_is_drawn(monkeypatch):
    a, b = track("0", 36_000), track("0", 36_000)
    b.cells[20_001] = 1
    result = compare(a, b)
    assert shaded_bins(result.differences.sides[1].cells, 720) == {0.25: [(20_000, 50)]}
    assert 'class="shaded"' in result._repr_html_()
    monkeypatch.setattr(timeline, "_MOST_VALUES", 7200)
    lane = timeline.TimeAxis(list(map(timeline.Lane, sides_of(result)))).to_json()["lanes"][1]
    assert (lane["step"], len(lane["cells"]), lane["shaded"].find("1")) == (10, 3600, 2000)


def test_a_crowded_curve_is_the_median_of_what_is_known():
    session = compare(*[simulate("neutral:60", **SMALL)] * 2).sessions[0]
    scores = np.random.default_rng(0).random((2400, 1))
    scores[::7] = np.nan
    session = replace(session, cells=quantize(scores[:, 0]), scores=scores)
    (line,) = TimeFigures([Side("A", session, Shading.none(session))], NARROW).focus().axes[0].lines
    assert line.get_ydata() == pytest.approx(np.nanmedian(scores.reshape(240, 10), axis=1))


def test_a_failed_preserves_marks_every_broken_cell_before_and_after(tmp_path):
    result = preserves(simulate("neutral:150", **SMALL), lambda raw: raw.filter(1, 20), report=tmp_path / "r.html")
    page, spans = (tmp_path / "r.html").read_text("utf-8"), result.damage["spans"]
    assert len(spans) > 16
    assert data_of(tmp_path / "r.html")["stops"] == spans
    assert page.count("data-span=") == len(spans)
    for lane in data_of(tmp_path / "r.html")["lanes"][:2]:
        assert lane["shaded"].count("1") == result.damage["broken"]
    figures = result.figures()
    assert [axes.get_title("left") for axes in figures["focus"].axes] == ["Before", "After"]
    (bars,) = (one for one in figures["focus"].axes[1].collections if one.get_gid() == "differs")
    assert [list(path.get_extents().intervalx) for path in bars.get_paths()] == spans
    words = re.sub(r"(?s)<script.*</script>|<[^>]*>", " ", page)
    assert not re.search(r"\b([AB]\b[:)]|rest\b)", words)
    assert "The baseline of both signals was the whole original." in words


def test_a_cue_ends_no_phase_in_the_table_if_it_ends_none_for_the_rule(tmp_path, write):
    course = ",".join(["rest=neutral:20,task=high:12,go=high:18"] * 2)
    export(simulate(course, **SMALL), path := tmp_path / "a.edf")
    rules = write("r.toml", '[[rule]]\nduring="task"\nlevel="+"\n[[rule]]\nafter="go"\nreach="+"\nwithin=5')
    rows = refines(spec=rules, impl=path).to_json()["effects"][0]
    assert [(row["condition"], row["seconds"]) for row in rows] == [("rest", 40), ("task", 60)]
    assert [row["condition"] for row in group([path], rules=rules, cache=False).effects] == ["rest", "task"]


def test_the_data_of_a_blinded_report_is_the_same_however_the_person_did(tmp_path, write, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = {"speed": 0, "feedback_hz": 1, "baseline_seconds": 0}
    LiveSession("simulator", "donor.nbs", course="high:20", **options).run()
    write("allocation.toml", 'seed = 1\npeople = ["p", "q"]\ndonors = ["donor.nbs"]')
    for level in ("low", "high"):
        LiveSession(
            "simulator", f"{level}.nbs", course=f"{level}:20", sham="allocation.toml", person="p", **options
        ).run()
    low, high, *_ = timeline.TimeAxis(list(map(timeline.Lane, sides_of(compare("low.nbs", "high.nbs"))))).to_json()[
        "lanes"
    ]
    assert low == high
    assert (set(low["cells"]), low["focus"], low["hidden"]) == ({"."}, [], True)


def test_a_study_names_no_folder_in_the_reason_that_two_are_too_close(tmp_path):
    for name, share in (("a", 0.48), ("b", 0.53)):
        cells = np.random.default_rng(1).random(200) < share
        (tmp_path / f"{name}.trits").write_text("".join(np.where(cells, "+", "0")))
    found = group(tmp_path, model="parts", cache=False, report=tmp_path / "g.html")
    assert any(reason.count(str(tmp_path)) == 2 for reason in found.unknown.values())
    assert str(tmp_path) not in (tmp_path / "g.html").read_text("utf-8")


def marked(figure):
    kinds = ("failed", "unmatched", "lacking")
    return [[text.get_text() for text in axes.texts if text.get_gid() in kinds] for axes in figure.axes]


def test_the_drawing_shows_the_place_of_the_failure_in_small_systems_and_large():
    small = compare(data.folder / "late-choice.aut", data.folder / "early-choice.aut")
    assert marked(small.figures()["quotients"]) == [["1", "c"], ["1", "cannot do c"]]
    a, b = (LTS.from_triples([*((at, "go", at + 1) for at in range(500)), (500, last, 0)]) for last in "xy")
    assert sorted(marked(compare(a, b).figures()["quotients"])) in (
        [["500", "cannot do x"], ["500", "x"]],
        [["500", "cannot do y"], ["500", "y"]],
    )


@pytest.mark.parametrize("sheet", SHEETS)
def test_nothing_in_the_drawing_is_overprinted_or_cut_off(sheet):
    names = ["W" * 90, "send(d1, true)", "\x00<b>$x$", "-"]
    dense = LTS.from_triples(
        (f"state {a} " * 9, names[(a + b) % 4], f"state {b} " * 9) for a, b in product(range(4), repeat=2)
    )
    hub = LTS.from_triples((0, f"event {at}", at) for at in range(40))
    for result in (compare(dense, hub), compare(hub, replace(hub))):
        with styled():
            figure = systems_figure(excerpts(result), sheet)
            figure.draw_without_rendering()
            boxes = [text.get_window_extent() for axes in figure.axes for text in axes.texts]
        lines = [
            axes.transData.transform_path(path)
            for axes in figure.axes
            for collection in axes.collections
            for path in collection.get_paths()
        ]
        labels = [text.get_window_extent() for axes in figure.axes for text in axes.texts if text.get_gid() == "other"]
        assert labels and not any(a.overlaps(b) for a, b in combinations(boxes, 2))
        assert not any(line.intersects_bbox(box, filled=False) for line in lines for box in labels)
        assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
