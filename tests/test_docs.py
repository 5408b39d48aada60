"""Every `sh` and `python` block of the manual runs, and every link leads somewhere."""

import re
import runpy
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"(?ms)^```(sh|python)\n(.*?)^```", page.read_text("utf-8"))


@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, cli, tmp_path, write, monkeypatch):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NEUROBISIM_CACHE", str(tmp_path / ".cache"))
    for language, code in blocks(page):
        if language == "python":
            runpy.run_path(str(write("example.py", code)))
            continue
        for line in code.splitlines():
            command, _, expected = line.partition("  # exit ")
            if command.startswith("neurobisim "):
                outcome = cli(*shlex.split(command)[1:])
                assert outcome.code == int(expected or 0), (line, outcome)
            else:
                subprocess.run(command, shell=True, check=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", page.read_text("utf-8")):
        assert (page.parent / path).exists(), path
        if anchor:
            assert f"# {anchor.replace('-', ' ')}\n" in (page.parent / path).read_text("utf-8").lower(), anchor
