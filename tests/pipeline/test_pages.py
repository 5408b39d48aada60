"""The server of the feedback page; and the report and the study page, in a real browser."""

import http.client
import re
import threading
from dataclasses import replace
from itertools import combinations, product
from urllib.parse import urlsplit

import pytest
from matplotlib.figure import Figure
from sessions import picture
from users import expect

from neurobisim import data
from neurobisim.pipeline import LiveSession, compare, export, group, simulate
from neurobisim.pipeline.app.session_page import serving

SCRIPT = "<script>alert(1)</script>"


@pytest.fixture
def live(tmp_path, write):
    protocol = write("p.toml", f'[[phase]]\nname = "work"\nseconds = 600\ncue = "Think {SCRIPT}"')
    options = {"protocol": protocol, "reference": write("r.trits", "+++-"), "baseline_seconds": 0}
    session = LiveSession("simulator", tmp_path / "a.nbs", course="high:600", speed=4, **options)
    with serving(session) as address:
        thread = threading.Thread(target=session.run)
        thread.start()
        try:
            yield session, address, thread
        finally:
            session.stop()
            thread.join()


@pytest.mark.parametrize(
    ("headers", "body", "status"),
    [
        ({}, '{"name": "go"}', 200),
        ({"Host": "example.org"}, '{"name": "go"}', 403),
        ({"Origin": "http://example.org"}, '{"name": "go"}', 403),
        ({"Origin": "null"}, '{"name": "go"}', 403),
        ({}, '{"name": 7}', 400),
        ({}, "[", 400),
        ({}, "x" * 9999, 413),
    ],
)
def test_the_server_is_on_loopback_and_answers_only_its_own_page(live, headers, body, status):
    address = urlsplit(live[1])
    connection = http.client.HTTPConnection(address.hostname, address.port)
    connection.request("POST", "/api/marker", body, headers)
    assert (address.hostname, connection.getresponse().status) == ("127.0.0.1", status)
    connection.close()


@pytest.mark.parametrize("seconds", [60, 8 * 3600])
def test_the_report_of_a_minute_and_of_eight_hours(tmp_path, page, seconds):
    shape = {"n_channels": 2, "sfreq": 100, "blinks": 5}
    a = replace(simulate(f"$\\x$ {SCRIPT}=low:{seconds}", **shape), name="<img src=x onerror=alert(1)>")
    b = simulate(f"low:{seconds - 20},high:20", **shape)
    result = compare(a, b, screen="none", report=tmp_path / "r.html")
    page.goto((tmp_path / "r.html").as_uri())
    expect(page.locator("#verdict")).to_have_text("not-bisimilar")
    expect(page.locator("#steps tr").last).to_contain_text("VIOLATION")
    drawn = page.eval_on_selector_all(
        "img", "images => images.filter(image => image.naturalWidth > 0).map(image => image.id)"
    )
    assert drawn == ["focus", "trits", "artifacts", "courses", "spectra", "quotients"]
    assert all(
        text in page.inner_text("body") for text in (result.reason, a.name, "3d", "3e", "4a", "4e", "5b", "mne ")
    )
    assert (tmp_path / "r.html").stat().st_size < 1_500_000


def test_there_is_a_report_for_every_kind_of_input_and_verdict(tmp_path, write):
    flat = replace(simulate("low:5"), samples=0 * simulate("low:5").samples)
    late, early, cells = (data.folder / "late-choice.aut", data.folder / "early-choice.aut", write("a.trits", "+0-!"))
    for a, b, options, names in (
        (late, early, {}, {"quotients"}),
        (cells, late, {}, {"trits", "quotients"}),
        (cells, cells, {}, {"trits", "quotients"}),
        (flat, simulate("low:0.5"), {}, {"focus", "trits", "artifacts"}),
        (late, early, {"timeout": 0}, set()),
    ):
        result = compare(a, b, report=tmp_path / "r.html", **options)
        assert f'id="verdict">{result.verdict}<' in (tmp_path / "r.html").read_text()
        assert set(result.figures()) == names
        assert all(isinstance(figure, Figure) for figure in result.figures().values())


def test_the_study_page(tmp_path, write, page):
    for name, course in {"sub-1_ses-10": "high:4", "sub-1_ses-2": "low:4", "sub-2_<b>": "low:4"}.items():
        export(simulate(course), tmp_path / f"{name}.edf")
    write("broken.edf", "0")
    group(tmp_path, report=tmp_path / "g.html", cache=False)
    page.goto((tmp_path / "g.html").as_uri())
    expect(page.locator("#class-1")).to_have_text("Class 1: 2 sessions")
    expect(page.locator("#people tr").first).to_contain_text(
        "sub-1_ses-2.edf: class 1\N{RIGHTWARDS ARROW} sub-1_ses-10.edf: class 2"
    )
    expect(page.locator("#not-grouped")).to_contain_text("broken.edf")
    assert all(words in page.inner_text("body") for words in ("Unfocused for 0:04.", "Focused for 0:04."))
    assert str(tmp_path) not in page.content()
    assert page.locator("b").count() == 0


def test_reports_name_what_they_compare_and_fit_the_screen(tmp_path, page):
    export(simulate("neutral:60", seed=1), tmp_path / "rest.edf")
    for seed, (day, course) in enumerate({"monday": "high:50,low:50", "friday": "high:90,low:5"}.items()):
        (tmp_path / "study" / day).mkdir(parents=True)
        export(simulate(course, seed=seed), tmp_path / "study" / day / "eeg.edf")
    options, files = {"preset": "state", "baseline": tmp_path / "rest.edf"}, sorted(tmp_path.glob("study/*/eeg.edf"))
    compare(*files, report=tmp_path / "r.html", **options)
    group(tmp_path / "study", report=tmp_path / "g.html", cache=False, **options)
    for width, name in product((360, 390, 1280), ("r.html", "g.html")):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto((tmp_path / name).as_uri())
        text = page.inner_text("body").lower()
        said = (
            "friday/eeg.edf",
            "monday/eeg.edf",
            "the baseline rest.edf",
            "focused, then unfocused",
            "its lift",
        )
        assert [words for words in said if words not in text] == []
        assert not re.search(r"\b1 (stays|sessions|gaps)|\['", text)
        assert tmp_path.name not in page.content()
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        picture(page, f"{name[0]}-{width}")


def test_labels_of_markers_and_of_arrows_do_not_overlap(tmp_path):
    protocol, course = data.folder / "training.toml", "neutral:60,high:45,low:30,low:45,neutral:30,high:45,high:30"
    a, b = (
        LiveSession("simulator", tmp_path / f"{seed}.nbs", course=course, seed=seed, speed=0, protocol=protocol)
        .run()
        .path
        for seed in (1, 2)
    )
    figures = compare(a, b, model="response").figures()
    assert figures["focus"].axes[0].xaxis.get_major_formatter()(0) == "1:00"
    for figure in (figures["focus"], figures["quotients"]):
        figure.draw_without_rendering()
        for axes in figure.axes:
            boxes = [text.get_window_extent() for text in axes.texts]
            assert len(boxes) >= 5
            assert not [pair for pair in combinations(boxes, 2) if pair[0].overlaps(pair[1])]
