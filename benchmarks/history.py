"""Opening a history of 1,000 sessions beside one of 10: the app's page in Chromium, and the command.

python benchmarks/history.py
"""

from __future__ import annotations

import os
import shutil
import statistics
import tempfile
import time
from typing import Any

from long_history import make_long_history
from measure import NEUROBISIM, describe_machine, require, run, table

from neurobisim.pipeline import App, LiveSession, history

SIZES, ROUNDS = (10, 1000), 5
TURNS, CHECK = ",".join(["neutral:20,high:20"] * 3), "neutral:20,high:20,neutral:20"


def make_histories() -> None:
    """Ten sessions of ten minutes are recorded. The longer history has a hundred links to each, under other dates."""
    for seed in range(SIZES[0]):
        course = f"{CHECK if seed else TURNS},high:200,{'low' if seed % 3 else 'high'}:200,high:200"
        LiveSession("simulator", person=f"p{SIZES[0]}", course=course, seed=seed, speed=0, feedback_hz=1).run()
    make_long_history(f"p{SIZES[1]}", history(f"p{SIZES[0]}", practice=True).sessions, SIZES[1], practice=True)


def opening(page: Any, size: int) -> tuple[float, float]:
    """Seconds until the list, and until the answers, in an app that has not shown this history before."""
    with App(port=0) as app:
        page.goto(f"{app.address}#/")
        time.sleep(3)  # while someone finds their name, the worker starts
        began = time.perf_counter()
        page.click(f"a[href$='/p{size}']")
        page.wait_for_selector("#sessions li")
        listed = time.perf_counter() - began
        page.wait_for_selector("#like-last a")
        require(f"{size:,} sessions" in page.inner_text("main").lower(), "the page has another count")
        return listed, time.perf_counter() - began


def main() -> None:
    from playwright.sync_api import sync_playwright

    describe_machine()
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        os.environ["XDG_DATA_HOME"] = home
        require(str(history("p10").store.folder).startswith(home), "the people's folder cannot be moved here")
        make_histories()
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        rounds = [
            [(*opening(page, size), run(NEUROBISIM, "history", f"p{size}").seconds) for size in SIZES]
            for _ in range(ROUNDS)
        ]
        rows = []
        for at, name in enumerate(["The page, to its list", "The page, to its answers", "`neurobisim history`"]):
            short, long = (statistics.median(one[side][at] for one in rounds) for side in (0, 1))
            rows.append([name, f"{short:.2f} s", f"{long:.2f} s", f"{long / short:.1f}x"])
        table(["Opening", *(f"{size:,} sessions" for size in SIZES), "Ratio"], rows)


if __name__ == "__main__":
    main()
