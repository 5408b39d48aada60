"""Every `sh` and `python` block of this manual and of the released one runs, and every link leads somewhere."""

import json
import re
from pathlib import Path

import pytest
from manual import blocks, run_examples

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_examples(blocks(page), cli, monkeypatch)


RELEASED = json.loads((ROOT / "tests/frozen/manual.json").read_text())
OUTDATED = [
    name for name, examples in RELEASED.items() if not any(list(map(list, blocks(p))) == examples for p in PAGES)
]
"""The pages whose examples have changed since the release. The others have just been run."""


@pytest.mark.parametrize("name", OUTDATED)
def test_the_examples_of_the_released_manual_still_run(name, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_examples(RELEASED[name], cli, monkeypatch)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", page.read_text("utf-8")):
        assert (page.parent / path).exists(), path
        if anchor:
            assert f"# {anchor.replace('-', ' ')}\n" in (page.parent / path).read_text("utf-8").lower().replace(
                "`", ""
            ), anchor
