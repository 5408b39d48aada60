"""The feedback page, the report and the study page, in a real browser."""

import http.client
import threading
from dataclasses import replace
from urllib.parse import urlsplit

import pytest
from matplotlib.figure import Figure
from playwright.sync_api import expect

from neurobisim import data
from neurobisim.devices import read_recording
from neurobisim.pipeline import LiveSession, compare, export, group, simulate
from neurobisim.pipeline.live.web import serving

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


def test_the_feedback_page(live, page):
    session, address, thread = live
    page.goto(address)
    expect(page.locator("#lamp")).to_have_css("opacity", "1")
    expect(page.locator("#cue")).to_have_text(f"Think {SCRIPT}")
    expect(page.locator("#electrodes li")).to_have_count(8)
    expect(page.locator("#reference")).to_contain_text("parted at 0:03")
    page.click("#tone")
    expect(page.locator("#tone")).to_have_attribute("aria-pressed", "true")
    page.fill("#marker-name", "<script>")
    page.click("text=Mark now")
    expect(page.locator("#markers")).to_contain_text("<script>")
    shown = page.locator("#strip i").count()
    page.reload()
    expect(page.locator("#markers")).to_contain_text("<script>")
    assert page.locator('#strip i[data-cell="+"]').count() >= shown >= 4
    assert page.locator("script").count() == 1
    page.click("#stop")
    thread.join()
    expect(page.locator("#reference")).to_contain_text("not-bisimilar")
    assert [name for _, name in read_recording(session.path).markers] == ["work", "<script>"]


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
    result = compare(a, b, report=tmp_path / "r.html")
    page.goto((tmp_path / "r.html").as_uri())
    expect(page.locator("#verdict")).to_have_text("not-bisimilar")
    expect(page.locator("#steps tr").last).to_contain_text("VIOLATION")
    drawn = page.eval_on_selector_all(
        "img", "images => images.filter(image => image.naturalWidth > 0).map(image => image.id)"
    )
    assert drawn == ["focus", "trits", "artifacts", "spectra", "quotients"]
    assert all(
        text in page.inner_text("body") for text in (result.reason, a.name, "3d", "3e", "4a", "4e", "5b", "mne ")
    )
    assert (tmp_path / "r.html").stat().st_size < 1_500_000


def test_there_is_a_report_for_every_kind_of_input_and_verdict(tmp_path, write):
    flat = replace(simulate("low:5"), samples=0 * simulate("low:5").samples)
    late, early, cells = (data.folder / "late-choice.aut", data.folder / "early-choice.aut", write("a.trits", "+0-!"))
    for a, b, options, names in (
        (late, early, {}, {"quotients"}),
        (cells, late, {}, {"quotients"}),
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
    assert "At 0:00 A was unfocused and B was focused." in page.inner_text("body")
    assert page.locator("b").count() == 0
