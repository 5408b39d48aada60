"""Real liblsl and real UDP, on this machine only."""

import http.server
import json
import socket
import subprocess
import sys
import threading
import time
import urllib.request
import uuid
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from pythonosc.osc_message import OscMessage
from sessions import step_until, stored_trits

from neurobisim.devices import read_recording
from neurobisim.pipeline import LiveSession, NeurobisimError, simulate, trits
from neurobisim.pipeline.app.session_page import serving

RECEIVERS = Path(__file__).parents[2] / "docs" / "receivers"
SIGNAL = simulate("low:4,high:4,neutral:4", n_channels=3)


def amplifier(lsl, name, unit="microvolts"):
    stream = lsl.StreamInfo(name, "EEG", 4, 250, "double64", "")
    stream.set_channel_labels([*SIGNAL.channels, "X"])
    stream.set_channel_types(["EEG", "eeg", "EEG", "ACC"])
    stream.set_channel_units([unit] * 4)
    return lsl.StreamOutlet(stream)


def push(outlet, start, first, stop, per_microvolt=1.0):
    rows = np.column_stack([SIGNAL.samples[first:stop].astype(float) * per_microvolt, np.zeros(stop - first)])
    outlet.push_chunk(rows, (start + np.arange(first, stop) / 250).tolist())


@pytest.mark.parametrize(("unit", "per_microvolt"), [("microvolts", 1), ("V", 1e-6), ("0", 1e-6)])
def test_a_stream_gives_the_cells_of_its_file_and_markers_land_on_their_sample(
    lsl, alone, tmp_path, unit, per_microvolt
):
    name = str(uuid.uuid4())
    outlet, cues = amplifier(lsl, name, unit), lsl.StreamOutlet(lsl.StreamInfo("cues", "Markers", 1, 0, "string", name))
    with LiveSession("lsl", tmp_path / "a.nbs", stream=name, baseline_seconds=0) as session:
        start = lsl.local_clock()
        cues.push_sample(["early \xe4"], start + 2001 / 250)
        push(outlet, start, 0, 1500, per_microvolt)
        step_until(session, lambda state: state["seconds"] >= 6)
        cues.push_sample(["late"], start + 333 / 250)
        time.sleep(0.2)
        push(outlet, start, 1500, 3000, per_microvolt)
        step_until(session, lambda state: state["seconds"] >= 12)
    saved = read_recording(session.path)
    np.testing.assert_allclose(saved.samples, SIGNAL.samples, rtol=1e-6)
    assert (saved.channels, saved.markers) == (SIGNAL.channels, ((333, "late"), (2001, "early \xe4")))
    assert stored_trits(session.path) == trits(session.path).trits == trits(SIGNAL).trits


def test_dropped_samples_and_an_outlet_that_dies_and_returns_leave_gaps_in_one_session(lsl, alone, tmp_path):
    name = str(uuid.uuid4())
    outlet = amplifier(lsl, name)
    with LiveSession("lsl", tmp_path / "a.nbs", stream=name, baseline_seconds=0) as session:
        start = lsl.local_clock()
        for first, stop in ((0, 500), (510, 1000)):
            push(outlet, start, first, stop)
            step_until(session, lambda state, stop=stop: state["seconds"] >= stop / 250)
        del outlet
        outlet = amplifier(lsl, name)
        step_until(session, lambda _: outlet.have_consumers())
        push(outlet, start, 1750, 3000)
        step_until(session, lambda state: state["seconds"] >= 12 and state["gaps"] == 2 and len(state["cells"]) == 12)
    assert read_recording(session.path).gaps.tolist() == [[500, 10], [990, 750]]
    assert stored_trits(session.path) == trits(session.path).trits == "--.-...+0000"


def test_a_missing_or_doubtful_stream_is_named_before_recording(lsl, alone, tmp_path):
    outlets = [amplifier(lsl, name) for name in ("left", "right")]
    with pytest.raises(NeurobisimError, match=r"no LSL stream named 'cap' was found on this machine.*'left' \(eeg\)"):
        LiveSession("lsl", tmp_path / "a.nbs", stream="cap")
    with pytest.raises(NeurobisimError, match="several LSL streams fit"):
        LiveSession("lsl", tmp_path / "a.nbs")
    assert (list(tmp_path.iterdir()), len(outlets)) == ([], 2)


def simulated(tmp_path, **options):
    protocol = tmp_path / "p.toml"
    protocol.write_text(
        'phase = [{name = "go", seconds = 4, cue = "Go on"}, {name = "off", seconds = 2, feedback = false}]'
    )
    options = {"course": "low:2,high:4", "speed": 0, "baseline_seconds": 0, "protocol": protocol, **options}
    return LiveSession("simulator", tmp_path / "a.nbs", **options)


@contextmanager
def receiver(name, *arguments):
    command = [sys.executable, "-P", RECEIVERS / name, *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            yield process.stdout
        finally:
            process.kill()


def test_outlets_carry_feedback_cells_markers_and_the_eeg(lsl, alone, tmp_path):
    session = simulated(tmp_path, outlets="eeg", network=True, protocol=None, course="low:2,go=high:4")
    events, inlets = session.subscribe("feedback"), {}
    with session:
        for name in ("feedback", "cells", "markers", "eeg"):
            inlets[name] = lsl.StreamInlet(lsl.resolve_byprop("name", f"neurobisim-{name}", timeout=10)[0])
            inlets[name].open_stream(10)
        labels = inlets["eeg"].info().get_channel_labels()
        while session.step():
            pass
        time.sleep(0.5)
        got = {name: inlet.pull_chunk(max_samples=2000)[0] for name, inlet in inlets.items()}
    assert np.ravel(got["feedback"]) == pytest.approx([event["value"] for event in events], abs=1e-6)
    assert ("".join(np.ravel(got["cells"])), got["markers"], labels[0]) == ("--++++", [["go"]], "Fp1")
    assert np.array_equal(np.float32(got["eeg"]), read_recording(session.path).samples)


def test_outlets_serve_a_session_that_opens_with_a_phase(lsl, alone, tmp_path):
    session = simulated(tmp_path, outlets="feedback", network=True).run()
    assert read_recording(session.path).markers[0][0] == 0


def test_the_lsl_example_shows_feedback(lsl, alone, tmp_path):
    session = simulated(tmp_path, outlets="feedback", network=True, course="high:600", protocol=None, speed=5)
    with receiver("lsl.py") as lines:
        thread = threading.Thread(target=session.run)
        thread.start()
        line = lines.readline()
        session.stop(), thread.join()
    assert float(line.split()[0]) > 0.66


def test_osc_sends_feedback_at_its_rate_with_cells_phases_and_markers(tmp_path):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        session = simulated(tmp_path, osc=f"127.0.0.1:{listener.getsockname()[1]}")
        events, got = session.subscribe("feedback"), {}
        session.run()
        listener.settimeout(0.3)
        with pytest.raises(TimeoutError):
            while message := OscMessage(listener.recv(1000)):
                got.setdefault(message.address.removeprefix("/neurobisim/"), []).extend(message.params)
    assert got["feedback"] == pytest.approx([event["value"] for event in events], abs=1e-6)
    assert (len(got["feedback"]), got["feedback"][-1], got["reward"][0], got["reward"][15]) == (26, 0.5, 0, 1)
    assert ("".join(got["cell"]), got["phase"], got["marker"]) == ("--++++", ["go", "off"], ["go", "off"])


def test_the_osc_example_shows_feedback_and_a_dead_receiver_costs_nothing(tmp_path):
    with receiver("osc.py", "0") as lines:
        port = lines.readline().split()[-1]
        simulated(tmp_path, osc=port).run()
        assert (lines.readline(), float(lines.readline().split()[0]) < 0.33) == ("phase: go\n", True)
    assert stored_trits(simulated(tmp_path, osc=port, overwrite=True).run().path) == "--++++"


def ask(address, body=None, **headers):
    request = urllib.request.Request(address, body and json.dumps(body).encode(), headers)
    try:
        with urllib.request.urlopen(request, timeout=10) as answer:
            return answer.status
    except urllib.error.HTTPError as error:
        error.close()
        return error.code


def test_a_marker_takes_a_time_and_a_guest_origin_may_not_end_the_session(tmp_path):
    session, guest = simulated(tmp_path, course="low:60", protocol=None), "http://localhost:8000"
    with serving(session, 0, [guest]) as address, session:
        step_until(session, lambda state: state["seconds"] > 8)
        now_s = session.state()["seconds"]
        times = [
            {"seconds": 2.5},
            {"time": 3},
            {"time": time.time() - 2},
            {"seconds": 50},
            {"seconds": -1},
            {"time": "x"},
        ]
        assert [ask(f"{address}api/marker", {"name": "m", **one}, Origin=guest) for one in times] == [200] * 3 + [
            400
        ] * 3
        assert [
            ask(f"{address}api/stop", {"x": 1}, Origin=guest),
            ask(f"{address}api/events", Origin="http://localhost:9"),
        ] == [403, 403]
    assert [at / 250 for at, _ in read_recording(session.path).markers] == [2.5, 3, pytest.approx(now_s - 2, abs=0.5)]


def test_a_browser_that_never_reads_holds_nothing_up(tmp_path):
    session = simulated(tmp_path, course="low:600", protocol=None, feedback_hz=50, channels="Fp1")
    with serving(session) as address, urllib.request.urlopen(f"{address}api/events") as stalled:
        stalled.readline()
        session.run()
    assert len(stored_trits(session.path)) == 600


def test_the_example_game_follows_the_feedback_from_its_own_origin(tmp_path, page):
    session = simulated(tmp_path, course="high:600", protocol=None, speed=3)
    with http.server.ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(http.server.SimpleHTTPRequestHandler, directory=RECEIVERS)
    ) as site:
        origin = f"http://127.0.0.1:{site.server_port}"
        threading.Thread(target=site.serve_forever, daemon=True).start()
        with serving(session, 0, [origin]) as address:
            thread = threading.Thread(target=session.run)
            thread.start()
            try:
                page.goto(f"{origin}/game.html?port={address.split(':')[2].strip('/')}")
                page.wait_for_function("parseFloat(document.getElementById('balloon').style.bottom) > 60")
                with page.expect_response("**/api/marker"):
                    page.click("#pop")
            finally:
                session.stop(), thread.join(), site.shutdown()
    assert [name for _, name in read_recording(session.path).markers] == ["pop"]
