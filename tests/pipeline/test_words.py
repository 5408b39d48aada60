"""Answers in plain words: in the terminal, in a notebook, and on one clock."""

import sys
from dataclasses import replace

import numpy as np
import pytest

from neurobisim import data
from neurobisim.pipeline import calibrate, compare, export, group, simulate, trits
from neurobisim.pipeline.answers.words.plain import named

REST = simulate("neutral:40", seed=1)


def test_the_terminal_says_which_bands_differ_and_where(cli, tmp_path):
    plain, more = simulate("neutral:30"), simulate("neutral+4uV@4-7:30")
    export(plain, tmp_path / "a.fif")
    export(replace(plain, samples=np.where(np.arange(8) >= 6, more.samples, plain.samples)), tmp_path / "b.fif")
    lines = [
        line.strip()
        for line in cli("compare", tmp_path / "a.fif", tmp_path / "b.fif").out.splitlines()
        if "In B" in line
    ]
    assert len(lines) == 1
    assert lines[0].startswith("In B, theta is ")
    assert "higher on 2 of 8 channels (O" in lines[0]


def test_one_rejected_second_is_not_the_whole_explanation():
    whole = simulate("low:30,high:30")
    samples = whole.samples.copy()
    samples[750:1000] = 0
    answer = compare(whole, replace(whole, samples=samples)).answer()
    assert answer.startswith("Not identical: 1 of 60 cells differ. A was unfocused for 0:30, then focused for 0:30")


def test_words_use_the_recording_s_clock_and_json_keys_keep_theirs():
    a, b = simulate("neutral:60,high:60"), simulate("neutral:60,high:30,low:30")
    result = compare(a, b, crop="60:")
    assert (result.reason[:7], result.divergence["seconds"]) == ("At 1:30", 30)
    assert "and B (at its 1:30)" in compare(simulate("high:60"), b, crop_b="60:").reason


def test_systems_keep_their_formula(cli):
    assert "true of A" in cli("compare", data.folder / "late-choice.aut", data.folder / "early-choice.aut").out


def test_staying_on_target_is_no_saturation():
    assert [len(trits(simulate("high:40"), baseline=rest).warnings()) for rest in (None, REST)] == [1, 0]


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ("changes", "unfocused, then focused"),
        ("dynamics", "stays focused; stays unfocused"),
        ("response", "at 'go', unfocused becomes focused"),
    ],
)
def test_a_class_is_described_by_what_all_its_members_share(tmp_path, model, words):
    for name, course in {"a": "low:6,go=high:6", "b": "low:9,go=high:7"}.items():
        export(simulate(course), tmp_path / f"{name}.edf")
    assert group(tmp_path, model=model, cache=False).descriptions == [words]
    assert any("--baseline" in note for note in group(tmp_path, cache=False).notes)


@pytest.mark.skipif(sys.platform == "win32", reason="needs < and > in the name of a file")
def test_results_draw_themselves_in_a_notebook_and_keep_text_as_text(write):
    a = replace(simulate("low:5,high:5"), name="<b>a</b>")
    objects = (compare(a, simulate("low:10")), trits(a), group(write("<b>.trits", "--++"), cache=False))
    for page in (one._repr_html_() for one in objects):
        assert ("<svg" in page, "unfocused for 0:0" in page, "<b>" in page) == (True, True, False)
    assert "separate well" in calibrate(REST, target=simulate("high:40"))._repr_html_()


@pytest.mark.parametrize(("command", "first"), [("compare", "--preset"), ("live", "--board"), ("group", "--preset")])
def test_help_leads_with_what_most_people_need(cli, command, first):
    text = cli(command, "--help").out
    assert text.split("Most used:")[1].split()[0] == first
    assert text.index("Most used:") < text.index("--max-ptp")


def test_the_article_a_is_no_name():
    said = "A shows signs that B does not. A rest helps. A --target would. A was ahead, and only A has it."
    assert named(said, ("you", "x.nbs")) == (
        "You show signs that x.nbs does not. A rest helps. A --target would. You were ahead, and only you have it."
    )
