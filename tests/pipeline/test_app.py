"""The app's server: whom it answers, what it takes in, and what a kill leaves."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import numpy as np
import pytest
from apps import LAPSE, call, headset, saved
from sessions import COMMAND

from neurobisim.devices import read_recording
from neurobisim.pipeline import App, history, verify
from neurobisim.pipeline.app import plans, serving
from neurobisim.pipeline.person.history.importing import MOST_BYTES

pytestmark = pytest.mark.usefixtures("elsewhere")


def waited(look, limit_s=60):
    deadline = time.monotonic() + limit_s
    while not (found := look()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def upload(address, content, name="a.edf", size=None):
    query = urlencode({"name": name, "size": len(content) if size is None else size})
    return call(f"{address}api/person/ada/imports?{query}", "POST", content)


def test_only_its_own_page_is_answered_and_only_under_the_secret(app, monkeypatch):
    history("Ada").begin()
    root, secret = app.address.rsplit("/", 2)[:2]
    assert call(f"{app.address}api/people") == (
        200,
        [{"key": "ada", "name": "Ada", "practice": False, "count": 0, "latest": ""}],
    )
    for path in ("", "api/people", "live/api/state", "app.js", f"{secret[:-1]}/api/people", f"x/../{secret}/", "%ff/"):
        assert call(f"{root}/{path}")[0] == 403, path
    for headers in ({"Host": "evil.example"}, {"Origin": "http://127.0.0.1:1"}, {"Origin": "null"}):
        assert call(f"{app.address}api/people", "POST", {"name": "Eve"}, **headers)[0] == 403
    opened = []
    monkeypatch.setattr(serving, "open_browser", opened.append)
    app.open_browser()
    assert secret not in opened[0]
    assert [call(opened[0])[0] for _ in range(2)] == [200, 403]
    assert len(call(f"{app.address}api/people")[1]) == 1


def test_no_name_chooses_a_path_and_an_upload_has_a_limit(app, people_folder, tmp_path):
    history("Ada").begin()
    content, folder = saved(tmp_path / "a.edf").read_bytes(), people_folder / "ada.history"
    status, entry = upload(app.address, content, "../../../evil.py")
    assert (status, entry["imported"], Path(entry["path"]).parent, Path(entry["path"]).suffix) == (
        200,
        "../../../evil.py",
        folder,
        ".txt",
    )
    assert "limit of 2 GiB" in upload(app.address, b"x", size=MOST_BYTES + 1)[1]["error"]
    assert "more was sent" in upload(app.address, b"1234", size=2)[1]["error"]
    assert "cut short" in upload(app.address, b"1234", size=9)[1]["error"]
    header = f"Brain Vision Data Exchange Header File Version 1.0\nDataFile={tmp_path / 'a.edf'}\n".encode()
    assert "only a header" in upload(app.address, header, "a.vhdr")[1]["error"]
    assert call(f"{app.address}api/people", "POST", {"name": "../eve"})[0] == 400
    assert call(f"{app.address}api/person/..%2Feve")[0] in (400, 404)
    assert sorted(path.name for path in people_folder.parent.rglob("*") if path.is_file()) == sorted(
        [Path(entry["path"]).name, f"{Path(entry['path']).stem}.owner.json", "history.db", "history.owner.json"]
    )
    assert sys.platform == "win32" or not folder.stat().st_mode & 0o077


def test_bad_requests_get_their_cause(app):
    history("Ada").add(saved("a.edf", day=1))
    own = f"{app.address}api/person/ada"
    for path, method, sent, cause in [
        ("/start", "POST", {"board": "muse-2", "minutes": 1e9}, "minutes"),
        ("/start", "POST", {"board": "muse-2", "protocol": "../x"}, "protocol"),
        ("/sessions/1", "PATCH", {"note": "x" * 10_001}, "10,000 characters"),
        ("/sessions/1", "PATCH", b"{", "cannot be used"),
        (f"/sessions/{10**30}", "PATCH", {}, "no session"),
        ("/sessions/1", "DELETE", None, "has not been deleted"),
        ("/sessions/1/export/exe", "GET", None, "export as one of"),
    ]:
        status, answer = call(own + path, method, sent)
        assert (status, cause in answer["error"]) == (400, True), answer
    assert "nobody is called" in call(f"{app.address}api/person/eve")[1]["error"]


def test_the_exports_and_the_witness_of_two_imports_verify_elsewhere(app, write):
    for seed, course in enumerate((LAPSE, "neutral:40,high:100")):
        history("Ada").add(saved(f"{seed}.edf", course, seed, day=1 + seed), rest="0:00-0:40")
    own = f"{app.address}api/person/ada"
    files = [write(f"{number}.nbs", call(f"{own}/sessions/{number}/export/nbs")[1]) for number in (1, 2)]
    assert verify(write("w.json", call(f"{own}/pairs/2/1/witness")[1]), *files).verdict == "not-bisimilar"
    assert read_recording(files[0]).started == "2024-03-01T09:30:00"
    assert call(f"{own}/sessions/1/export/original")[1] == Path("0.edf").read_bytes()
    table = read_recording(write("1.csv", call(f"{own}/sessions/1/export/csv")[1]))
    np.testing.assert_allclose(table.samples, read_recording("0.edf").samples, atol=1e-3)
    waited(lambda: len(list(history("ada").store.folder.glob(".neurobisim*"))) == 0)


@pytest.mark.parametrize(
    ("plan", "phases"),
    [
        ({"minutes": 3}, [("rest", 20), ("task", 20)] * 3 + [("train", 180)]),
        ({"protocol": "calm", "minutes": 7, "recalibrate": True}, [("rest", 60), ("train", 420)]),
        ({"protocol": "alert", "minutes": 2}, [("rest", 60), ("train", 120)]),
    ],
)
def test_a_protocol_is_fitted_to_the_length_that_is_asked(plan, phases):
    session = plans.session_for(plans.Plan("simulator", **plan), history("Demo", practice=True))
    assert [(phase.kind, phase.seconds) for phase in session.phases] == phases
    assert session.state()["sound"] == (plan.get("protocol") == "calm")


def test_a_session_that_cannot_start_says_why_and_only_one_runs(app, monkeypatch):
    history("Ada").begin()

    def start(**plan):
        status, answer = call(f"{app.address}api/person/ada/start", "POST", plan)
        return (
            waited(lambda: (run := call(f"{app.address}api/run")[1])["status"] != "connecting" and run)
            if status == 200
            else answer
        )

    assert "headsets on the list" in start(board="replay")["error"]
    monkeypatch.setattr(plans, "_stream", lambda *_: headset("neutral:300", speed=1))
    assert "needs electrodes at C3 and C4" in start(board="muse-2", protocol="alert")["error"]
    assert start(board="muse-2")["status"] == "running"
    assert "under way" in start(board="muse-2")["error"]
    call(f"{app.address}api/run", "DELETE")
    waited(lambda: call(f"{app.address}api/run")[1]["status"] == "over")
    assert history("ada").sessions == []


def test_the_simulator_stands_in_for_any_electrodes_and_an_erased_session_is_shown_no_more(app):
    history("Ada").begin()
    form = b'phase = [{name = "rest", seconds = 30, baseline = true}, {name = "go", seconds = 30}]\n'
    form += b'[settings]\nmetric = "asymmetry:alpha"\nchannels = ["TP9", "TP10"]'
    plan = {"board": "simulator", "protocol": call(f"{app.address}api/trainings?name=own.toml", "POST", form)[1]}
    call(f"{app.address}api/person/ada/start", "POST", plan | {"speed": 100})
    waited(lambda: call(f"{app.address}api/run")[1]["status"] == "running")
    call(f"{app.address}live/api/start", "POST")
    waited(lambda: call(f"{app.address}api/run")[1]["status"] == "over")
    assert call(f"{app.address}live/api/state")[1]["summary"]["seconds"] == 60
    session = f"{app.address}api/practice/ada/sessions/1"
    assert [call(session, "PATCH", {"deleted": True})[0], call(session, "DELETE")[0]] == [200, 200]
    assert call(f"{app.address}api/run")[1] is None and call(f"{app.address}live/api/state") == call(app.address)


@contextmanager
def command():
    line = [*COMMAND, "app", "--port", "0", "--json"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            yield process, json.loads(process.stdout.readline())["address"]
        finally:
            process.kill()
            process.communicate(timeout=60)  # the worker has this standard error too, so it has gone as well


def recording_past(address, seconds):
    call(
        f"{address}api/person/ada/start", "POST", {"board": "simulator", "protocol": "calm", "minutes": 90, "speed": 40}
    )
    waited(lambda: call(f"{address}api/run")[1]["status"] == "running")
    waited(lambda: call(f"{address}live/api/state")[1]["waiting"])
    call(f"{address}live/api/start", "POST")
    waited(lambda: call(f"{address}live/api/state")[1]["seconds"] > seconds)


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_a_kill_during_a_session_and_an_import_loses_nothing_that_was_saved(people_folder):
    history("Ada").begin()
    content, store = saved("a.edf", day=1) and Path("a.edf").read_bytes(), history("ada").store
    with command() as (process, address), socket.socket() as cut, socket.socket() as whole:
        recording_past(address, 130)
        assert history("ada", practice=True).sessions[0].summary is None
        worker = Path(f"/proc/{process.pid}/task/{process.pid}/children")
        children = list(map(int, worker.read_text().split())) if worker.exists() else []
        for child in children:  # so that the import is received, and not yet read
            os.kill(child, signal.SIGSTOP)
        for count, (link, name, sent) in enumerate([(whole, "whole.edf", content), (cut, "cut.edf", content[:999])], 1):
            place = urlsplit(address)
            link.connect((place.hostname, place.port))
            line = f"POST {place.path}api/person/ada/imports?name={name}&size={len(content)} HTTP/1.1"
            link.sendall(f"{line}\r\nHost: {place.netloc}\r\nContent-Length: {len(content)}\r\n\r\n".encode() + sent)
            waited(lambda count=count: store.count() == count and store.entry(1).path.exists())
        for number in (process.pid, *children):
            os.kill(number, signal.SIGKILL)
    with command() as (process, address):
        real, practice = (
            waited(lambda kind=kind: not (own := call(f"{address}api/{kind}/ada")[1])["is_pending"] and own["sessions"])
            for kind in ("person", "practice")
        )
        assert [(one["imported"], one["seconds"], one["lacks"]) for one in real] == [("whole.edf", 250, [])]
        assert (practice[0]["seconds"] > 90, practice[0]["course"]) == (True, "focused throughout")
        recording_past(address, 5)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
    assert [one.summary.unjudged for one in history("ada", practice=True).store.newest()] == [
        "It ended before the training began.",
        "",
    ]
    assert not list(people_folder.rglob("*-wal"))


def test_a_killed_live_command_is_in_the_history_unless_its_file_has_gone():
    line = [
        *COMMAND,
        "live",
        "--board",
        "simulator",
        "--speed",
        "40",
        "--person",
        "Ada",
        "--metric",
        "alpha",
        "--jsonl",
    ]
    with subprocess.Popen([*line, "-o", "a.nbs"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert all(process.stdout.readline() for _ in range(45))
        process.kill()
    own = history("ada", practice=True)
    own.store.add(own.store.new_file(".nbs"), "2024-03-01T10:00:00+00:00", origin=Path("gone.nbs").absolute())
    gone, kept = own.sessions
    assert "no longer holds it" in gone.summary.unjudged
    assert kept.summary.seconds == read_recording("a.nbs").duration > 30


def test_the_worker_is_replaced_when_it_dies():
    history("Ada").begin()
    with App(port=0) as app:
        worker = app._runner._worker
        (first,) = worker._pool._processes
        os.kill(first, signal.SIGTERM)
        waited(lambda: worker._pool._flags.broken)
        assert call(f"{app.address}api/person/ada/answers") == (200, dict.fromkeys(("latest", "last", "best", "trend")))
        (second,) = worker._pool._processes.values()
    assert (second.pid != first, second.is_alive()) == (True, False)


@pytest.mark.parametrize("protocol", plans.SHIPPED)
def test_under_each_protocol_a_lapse_shows_in_the_parts_and_in_the_time_in_target(protocol):
    own = history("Demo", practice=True)
    found = plans.session_for(plans.Plan("simulator", protocol, 6, manner="lapse", speed=0), own).run().entry.summary
    assert [part["level"] == "+" for part in found.parts] == [True, False, True]
    assert 0.5 < found.in_target < 0.8
