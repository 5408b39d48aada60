import ctypes
import gc
import json
import os
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import pytest

from neurobisim.devices import ReadOptions, read_recording
from neurobisim.models.helpers.errors import NeurobisimError
from neurobisim.pipeline.commands.cli.entry import run

os.environ["MPLBACKEND"] = "agg"
OWN_ADDRESSES = ("file:", "data:", "http://127.0.0.1:")
IS_WINE = os.name == "nt" and hasattr(ctypes.windll.ntdll, "wine_get_version")
SHARED = Path(__file__).parents[2] / "shared"


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def pytest_collection_modifyitems(items):
    """The manual's examples take longest, and would otherwise run on alone at the end."""
    items.sort(key=lambda item: item.path.name != "test_docs.py")


@pytest.fixture(autouse=True)
def people_folder(tmp_path_factory, monkeypatch):
    """No test, and no process that it starts, sees the people of whoever runs it."""
    monkeypatch.setenv("XDG_DATA_HOME", str(home := tmp_path_factory.mktemp("home")))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(home))
    monkeypatch.setattr("platformdirs.user_data_path", lambda name, **_: Path(os.environ["XDG_DATA_HOME"], name))
    return home / "neurobisim" / "people"


@pytest.fixture(autouse=True)
def no_radio(monkeypatch):
    """Only the processes of `stand_in_radio` may scan."""

    def refuse():
        raise NeurobisimError("this computer's Bluetooth is off, or it has none.")

    monkeypatch.setattr("neurobisim.devices.boards.radio._library", refuse)
    if IS_WINE:  # it lacks a call that lists serial ports, so that pyserial's module cannot be imported
        monkeypatch.setitem(sys.modules, "serial.tools.list_ports", SimpleNamespace(comports=list))


@pytest.fixture
def needs_git():
    if not shutil.which("git"):
        pytest.skip("needs git")


@pytest.fixture
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def app():
    """One serves a whole module, as each request looks anew where the people are."""
    from neurobisim.pipeline import App

    with App(port=0) as running:
        yield running


@pytest.fixture
def rng():
    return np.random.default_rng(2026)


@pytest.fixture(scope="session")
def shared():
    """Other people's data with known answers, read in place."""
    if not (SHARED / "recordings").is_dir():
        pytest.skip("../shared is absent")
    return SHARED


@pytest.fixture
def cli(capfd):
    """Run a command in this process. `.json` parses its standard output."""

    def call(*arguments):
        capfd.readouterr()
        code = run([str(argument) for argument in arguments])
        return Outcome(code, *capfd.readouterr())

    return call


@pytest.fixture
def write(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(write):
    return lambda content, **options: read_recording(write("data.txt", content), ReadOptions(**options))


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def browser(downloads):
    """Headless Chromium, or the Firefox that FIREFOX names."""
    firefox = os.environ.get("FIREFOX")
    browser_path = firefox or shutil.which("chromium") or shutil.which("chromium-browser")
    if not browser_path:
        pytest.skip("no chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        kind, channel = (playwright.firefox, "moz-firefox") if firefox else (playwright.chromium, None)
        own = {"downloads_path": downloads, "firefox_user_prefs": {"browser.download.alwaysOpenPanel": False}}
        with kind.launch(executable_path=browser_path, channel=channel, **own) as running:
            yield running


@pytest.fixture
def needs_compiler():
    pytest.importorskip("llvmlite")


@pytest.fixture
def needs_chromium():
    if os.environ.get("FIREFOX"):
        pytest.skip("Playwright cannot touch, print or choose a folder in Firefox")


@pytest.fixture
def page(browser):
    """A tab with no past. A script error, a dialog or a request to another host fails the test."""
    problems = []
    tab = browser.new_page()
    tab.on("pageerror", lambda error: problems.append(error))
    tab.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
    tab.on("request", lambda r: r.url.removeprefix("blob:").startswith(OWN_ADDRESSES) or problems.append(r.url))
    yield tab
    for context in browser.contexts:
        context.close()
    assert not problems


@pytest.fixture
def download(page, downloads, tmp_path):
    """Call it with what makes the page save a file. It gives that file, under the name that the page chose."""

    def told(act):
        with page.expect_download() as event:
            act()
        event.value.save_as(path := tmp_path / "downloaded" / event.value.suggested_filename)
        return path

    def watched(act):
        """Playwright does not tell when Firefox has saved a blob."""
        before = set(downloads.iterdir())
        act()
        for _ in range(300):
            page.wait_for_timeout(100)
            if len(new := list(set(downloads.iterdir()) - before)) == 1 and new[0].stat().st_size:
                return new[0].rename(tmp_path / new[0].name)
        raise AssertionError("nothing was saved")

    return watched if os.environ.get("FIREFOX") else told


@pytest.fixture(scope="session")
def lsl(tmp_path_factory):
    """pylsl, which looks on this machine only. So does any process that is started meanwhile, even with --network."""
    from neurobisim.devices.boards.lsl import THIS_MACHINE, pylsl

    (config := tmp_path_factory.mktemp("lsl") / "lsl_api.cfg").write_text(THIS_MACHINE)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LSLAPICFG", str(config))
        yield pylsl(network=False)


@pytest.fixture
def alone(tmp_path_factory):
    """Streams are seen by every process, so tests that have any take turns."""
    fcntl = pytest.importorskip("fcntl")
    with (tmp_path_factory.getbasetemp().parent / "lsl.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
        gc.collect()  # a traceback may still hold an outlet


@pytest.fixture(params=[390, 1280])
def user(request, page):
    from users import User

    page.set_viewport_size({"width": request.param, "height": 800})
    return User(page, request.param)
