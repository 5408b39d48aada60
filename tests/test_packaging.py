"""The product as others get it: from a wheel or a git URL, in a clean environment, outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = [pytest.mark.packaging, pytest.mark.timeout(900)]
ROOT = Path(__file__).parents[1]
GIT = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]


def run(*command, folder=None, code=0, **environment):
    done = subprocess.run(
        list(map(str, command)), cwd=folder, env=os.environ | environment, capture_output=True, text=True, check=False
    )
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr * bool(code)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of the work tree as it is now."""
    folder = tmp_path_factory.mktemp("source")
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard", folder=ROOT).splitlines():
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Snapshot"]):
        run(*GIT, *arguments, folder=folder)
    return folder


@pytest.fixture(scope="module")
def scripts(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    run(sys.executable, "-m", "build", "--wheel", "--outdir", folder, source)
    run(sys.executable, "-m", "venv", folder / "venv")
    run(folder / "venv/bin/pip", "install", "-q", "--no-compile", *folder.glob("*.whl"))
    return folder / "venv/bin"


def does_the_main_job(scripts, folder):
    for name in ("models", "devices", "pipeline"):
        (folder / f"{name}.py").write_text("raise SystemExit('this is the user\\'s own module')")
    data = Path(run(scripts / "python", "-c", "from neurobisim import data; print(data.folder)", folder=folder).strip())
    assert data.is_relative_to(scripts.parent)
    pair, options = (data / "cue-obeys.edf", data / "cue-defies.edf"), ("--witness", "w.json", "--engine", "compiled")
    answer = run(
        scripts / "neurobisim",
        "compare",
        *pair,
        *options,
        "--report",
        "r.html",
        folder=folder,
        code=1,
        NEUROBISIM_CACHE=str(folder),
    )
    assert answer.startswith("not-bisimilar: Different.") and "Where they first part: At 0:10" in answer
    run(scripts / "neurobisim", "verify", "w.json", *pair, folder=folder)
    line = run(
        scripts / "neurobisim", "live", "--board", "synthetic", "--seconds", 1, "--jsonl", "--web", folder=folder
    )
    assert json.loads(line)["cell"] == "+"
    assert (data.parent / "pipeline/app/session/live.js").exists()


def test_the_main_job_from_a_wheel(scripts, tmp_path):
    does_the_main_job(scripts, tmp_path)


SCRIPT = """\
from pathlib import Path
import mne
from neurobisim.pipeline import LiveSession, Result, calibrate, compare, group, simulate, trits

a, raw = simulate("low:40"), mne.io.read_raw_edf("a.edf")
result: Result = compare(a, raw, max_ptp=150, metric=["fisher-rao"], baseline=calibrate(raw), crop=(0, None), hide="x")
compare(trits(a), Path("b.edf"), baseline_a=raw, baseline_b="0:60", band=(1, 30), rename={"a": "b"})
group("study", baseline={"s01": "rest.edf"}, cache=False)
compare(a, a, max_ptp="x")  # wrong
compare(a, a, smoth=3)  # wrong
compare(a, 7)  # wrong
trits(a, witness="w.json")  # wrong
LiveSession("simulator", "a.nbs", seconds="long")  # wrong
print(result.verdikt)  # wrong
from neurobisim.pipeline import comapre  # wrong
"""


def test_mypy_finds_the_mistakes_in_a_users_script_and_no_others(scripts, tmp_path):
    (tmp_path / "mine.py").write_text(SCRIPT)
    checker = [sys.executable, "-m", "mypy", "--python-executable", scripts / "python", "--follow-untyped-imports"]
    report = run(*checker, "mine.py", folder=tmp_path, code=1)
    wrong = {number for number, line in enumerate(SCRIPT.splitlines(), 1) if line.endswith("# wrong")}
    assert {int(line.split(":")[1]) for line in report.splitlines() if ": error:" in line} == wrong, report


def test_the_plugin_and_the_hook_in_a_scratch_repository(scripts, source, tmp_path):
    shutil.copytree(source / "docs/example_suite", tmp_path, dirs_exist_ok=True)
    assert "4 passed" in run(scripts / "pytest", "-q", folder=tmp_path)
    # With `language: system` the hook runs the wheel's command, where it would otherwise install a second copy.
    hook = {
        "repo": str(source),
        "rev": run("git", "rev-parse", "HEAD", folder=source).strip(),
        "hooks": [{"id": "neurobisim-check", "language": "system"}],
    }
    (tmp_path / ".pre-commit-config.yaml").write_text(json.dumps({"repos": [hook]}))
    environment = {
        "PATH": f"{scripts}{os.pathsep}{os.environ['PATH']}",
        "PRE_COMMIT_HOME": str(tmp_path / ".git/hooks-home"),
    }
    run("git", "init", "-q", folder=tmp_path)
    run(sys.executable, "-m", "pre_commit", "install", folder=tmp_path, **environment)
    for content, code in (("++00", 0), ("++ 00 # tidied", 0), ("++0-", 1)):
        (tmp_path / "a.trits").write_text(content)
        run("git", "add", "a.trits", ".pre-commit-config.yaml", folder=tmp_path)
        output = run(*GIT, "commit", "-m", "Change", folder=tmp_path, code=code, **environment)
    assert "At 0:03 A was neutral and B was unfocused." in output


def test_the_main_job_from_a_git_url(scripts, source, tmp_path):
    run(scripts / "pip", "uninstall", "-qy", "neurobisim")
    run(scripts / "pip", "install", "-q", f"git+{source.as_uri()}")
    does_the_main_job(scripts, tmp_path)
