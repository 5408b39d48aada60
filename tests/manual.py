"""Find and run the examples of a manual's page."""

import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from neurobisim import data


def blocks(page):
    return re.findall(r"(?ms)^```(sh|python)\n(.*?)^```", page.read_text("utf-8"))


def run_examples(examples, cli, monkeypatch):
    """In the present folder. A command must exit 0, or as its `# exit N` says. pytest runs a `# test_x.py`."""
    shutil.copytree(data.folder, "data")
    monkeypatch.setenv("NEUROBISIM_CACHE", str(Path(".cache").absolute()))
    for language, code in examples:
        if "EmulatedCyton" in code and sys.platform == "win32":
            pytest.skip("needs a pseudo-terminal")
        if named := re.match(r"# (test_\w+\.py)\n", code):
            Path(named[1]).write_text(code)
            subprocess.run([sys.executable, "-m", "pytest", "-q", named[1]], check=True)
            continue
        if language == "python":
            Path("example.py").write_text(code)
            runpy.run_path("example.py")
            continue
        for line in code.splitlines():
            command, _, expected = line.partition("  # exit ")
            if command.startswith("neurobisim "):
                outcome = cli(*shlex.split(command)[1:])
                assert outcome.code == int(expected or 0), (line, outcome)
            elif sys.platform == "win32":
                pytest.skip("needs a POSIX shell")
            else:
                subprocess.run(command, shell=True, check=True)
