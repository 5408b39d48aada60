"""The time axis of reports and study pages, in a real browser."""

import re
from dataclasses import replace

import pytest
from sessions import picture
from users import expect

from neurobisim.pipeline import compare, group, simulate

TEXT = "</script><img src=x onerror=alert(1)>"
SANDBOX = (
    "sandbox allow-scripts allow-downloads allow-modals; default-src 'none'; script-src 'unsafe-inline'; "
    "style-src 'unsafe-inline'; img-src data: blob:"
)
LEFT, RIGHT = 42, 8
RED = """canvas => {
  const row = canvas.getContext("2d").getImageData(0, 17, canvas.width, 1).data;
  const red = [...Array(canvas.width).keys()].filter(x => row[4 * x] > 200 && row[4 * x + 2] < 9 && row[4 * x + 3]);
  return [red[0], red.at(-1)];
}"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """Twenty minutes each. B is unfocused from about 5:00 to 10:00."""
    shape, path = {"n_channels": 2, "sfreq": 100}, tmp_path_factory.mktemp("exploring") / "r.html"
    a = simulate("rest=neutral:60,train=high:1140", seed=1, **shape)
    b = simulate("rest=neutral:60,train=high:240,low:300,high:600", seed=2, **shape)
    result = compare(replace(a, name=TEXT), replace(b, channels=(TEXT, "Cz")), baseline="rest", channels="all")
    result.save_report(path)
    return result, path


def place(plot, share):
    plot.scroll_into_view_if_needed()
    box = plot.bounding_box()
    return box["x"] + LEFT + share * (box["width"] - LEFT - RIGHT), box["y"] + 30


def shows(page, text):
    expect(page.locator("#controls output")).to_have_text(text)


def figures_that_fit(page, width):
    boxes = page.eval_on_selector_all("img, canvas", "all => all.map(one => [one.id, one.getBoundingClientRect()])")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert all(box["right"] <= width for _, box in boxes)
    return [name for name, box in boxes if name and box["width"]]


@pytest.mark.parametrize("width", [390, 1280])
def test_a_mouse_and_the_keys_move_one_axis_in_a_sandbox(report, page, width):
    result, path = report
    headers = {"Content-Security-Policy": SANDBOX, "Content-Type": "text/html"}
    page.route("**/*", lambda route: route.fulfill(body=path.read_bytes(), headers=headers))
    page.set_viewport_size({"width": width, "height": 900})
    page.goto("http://127.0.0.1:8000/report")  # answered by the route above, with no server
    shows(page, "0:00 to 20:00")
    plot, readouts = page.locator(".plot").nth(1), page.locator(".readout")
    page.mouse.move(*place(plot, 450.5 / 1200))
    expect(readouts.nth(1)).to_have_text(
        re.compile(r"7:[23]\d · differs · unfocused · focus 0\.\d\d · part: unfocused")
    )
    expect(readouts.nth(0)).to_have_text(re.compile(r"7:[23]\d · focused · focus"))
    ((start, stop),) = result.differences.sides[1].stretches
    room = plot.bounding_box()["width"] - LEFT - RIGHT
    assert plot.locator("canvas").evaluate(RED) == pytest.approx(
        [LEFT + at / 1200 * room for at in (start, stop)], abs=3
    )
    expect(page.locator("#totals")).to_contain_text(result.differences.sides[1].total)
    assert figures_that_fit(page, width) == ["parts", "courses", "spectra", "quotients"]
    assert TEXT in page.inner_text("body")
    picture(page, f"exploring-{width}")

    for first, last, text in ((0.25, 0.5, r"(4:5|5:0)\d to (9:5|10:0)\d"), (0.9, 0.1, r"(8:5|9:0)\d to 1(3:5|4:0)\d")):
        page.mouse.move(*place(plot, first))
        page.mouse.down()
        page.mouse.move(*place(plot, last))
        page.mouse.up()
        shows(page, re.compile(text))
    page.get_by_role("button", name="All", exact=True).click()
    page.mouse.move(*place(plot, 0))
    page.keyboard.down("Control")
    page.mouse.wheel(0, -100)
    page.keyboard.up("Control")
    shows(page, "0:00 to 13:24")

    page.mouse.move(0, 0)
    plot.focus()
    for keys, text in ((["0", "Home", "+", "+"], "0:00 to 5:00"), (["Shift+ArrowRight"], "2:30 to 7:30")):
        for key in keys:
            page.keyboard.press(key)
        shows(page, text)
    page.keyboard.press("ArrowRight")
    expect(readouts.nth(1)).to_contain_text(f"2:30 · focused · focus {result.sessions[1].focus[150]:.2f}")
    page.keyboard.press("n")
    shows(page, re.compile(", 1 of 1"))
    expect(readouts.nth(1)).to_contain_text(f"{result.sessions[1].clock_at(start)} · differs")


@pytest.mark.usefixtures("needs_chromium")
def test_fingers_read_pinch_and_pan(report, page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(report[1].as_uri())
    plot, device = page.locator(".plot").first, page.context.new_cdp_session(page)
    device.send("Emulation.setTouchEmulationEnabled", {"enabled": True, "maxTouchPoints": 2})

    def touch(*moments):
        for at, shares in enumerate([*moments, ()]):
            points = [dict(zip("xy", place(plot, share), strict=True), id=n) for n, share in enumerate(shares)]
            kind = "touchEnd" if not points else "touchMove" if at else "touchStart"
            device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    shows(page, "0:00 to 20:00")
    touch([900.5 / 1200])
    expect(page.locator(".readout").first).to_contain_text("15:00 · focused")
    touch([0.4, 0.6], [0.3, 0.7], [0.1, 0.9])
    shows(page, "7:30 to 12:30")
    touch([0.7], [0.5], [0.2])
    shows(page, "10:00 to 15:00")


@pytest.mark.usefixtures("needs_chromium")
def test_print_and_a_reader_without_scripts_get_whole_figures(report, page):
    every = ["parts", "focus", "trits", "artifacts", "courses", "spectra", "quotients"]
    page.goto(report[1].as_uri())
    page.get_by_role("button", name="Zoom in").click()
    page.emulate_media(media="print")
    assert figures_that_fit(page, 1280) == every
    expect(page.locator("#controls")).to_be_hidden()
    plain = page.context.browser.new_page(java_script_enabled=False, viewport={"width": 390, "height": 800})
    plain.goto(report[1].as_uri())
    assert figures_that_fit(plain, 390) == every
    assert max(plain.eval_on_selector_all("img", "all => all.map(one => one.naturalWidth)")) < 390
    expect(plain.locator("#controls")).to_be_hidden()


def test_a_study_shares_one_axis_and_draws_only_what_is_in_sight(tmp_path, write, page):
    for number in range(60):
        write(f"s{number}.trits", "0" * 60 + "+" * 60)
    write("t.trits", "0" * 60 + "-" * 30 + "+" * 150)
    group(tmp_path, cache=False, jobs=1, report=tmp_path / "g.html")
    for width in (390, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto((tmp_path / "g.html").as_uri())
        shows(page, "0:00 to 4:00")
        expect(page.locator(".total")).to_contain_text("Shaded: 0:30 of 4:00 (12%), in 1 stretch.")
        page.get_by_role("button", name="Next stretch").click()
        shows(page, "0:53 to 1:38, 1 of 1")
        page.locator(".plot").last.scroll_into_view_if_needed()
        expect(page.locator(".readout").last).to_have_text("1:00 · differs · unfocused")
        expect(page.locator(".readout").nth(4)).to_have_text("1:00 · focused")
        page.click("text=55 more")
        expect(page.locator(".plot").nth(5).locator("canvas")).to_be_visible()
        assert page.locator("canvas").count() < 40
        figures_that_fit(page, width)
