"""The rules on what may import what."""

import ast
import graphlib
import importlib.util
import re
import tomllib
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
HELPERS = "models.helpers"
STAGES = ["testing", "commands", "app", "live study", "person", "answers", "cells", "inputs", "focus"]


def imports(folder):
    return (name for _, name in imports_by_module(folder))


def imports_by_module(folder):
    """Those inside functions, and those for type checkers only, too."""
    for file in (ROOT / folder).rglob("*.py"):
        module = ".".join(["neurobisim", *file.relative_to(ROOT).with_suffix("").parts]).removesuffix(".__init__")
        package = ".".join(["neurobisim", *file.relative_to(ROOT).parts[:-1]])
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((module, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                yield from ((module, f"{base}.{alias.name}") for alias in node.names)


@pytest.mark.parametrize(
    ("folder", "allowed"),
    [
        ("models", ["models"]),
        ("devices", ["devices", HELPERS]),
        ("models/helpers", [HELPERS]),
        ("models/checker", ["models.checker", HELPERS, "models.budget", "models.cells", "models.lts.LTS"]),
    ],
)
def test_each_layer_imports_only_what_it_may(folder, allowed):
    ours = {name for name in imports(folder) if name.startswith("neurobisim")}
    assert ours
    assert {name for name in ours if not f"{name}.".startswith(tuple(f"neurobisim.{a}." for a in allowed))} == set()


def test_the_mathematics_knows_no_eeg():
    assert not {name.split(".")[0] for name in imports("models")} & {"mne", "brainflow", "polars"}


@pytest.mark.parametrize("row", range(len(STAGES)), ids=STAGES.__getitem__)
def test_each_stage_of_the_pipeline_imports_only_those_below_it(row):
    below = {name for stage in STAGES[row + 1 :] for name in stage.split()}
    for folder in STAGES[row].split():
        allowed = below | {folder} | ({""} if folder == "commands" else set())
        for module, name in imports_by_module(f"pipeline/{folder}"):
            if name.startswith("neurobisim.pipeline"):
                assert "".join(name.split(".")[2:3]) in allowed, f"{module} imports {name}"


def test_no_module_is_loose_in_the_pipeline():
    found = {path.name for path in (ROOT / "pipeline").iterdir()} - {"__pycache__", "py.typed"}
    assert found == {"__init__.py", "__init__.pyi", "__main__.py", *" ".join(STAGES).split()}


def test_no_imports_run_in_a_circle():
    pairs = [pair for top in ("models", "devices", "pipeline") for pair in imports_by_module(top)]
    modules, needs = {module for module, _ in pairs}, graphlib.TopologicalSorter()
    for module, name in pairs:
        needs.add(module, name if name in modules else name.rpartition(".")[0])
    needs.prepare()


def test_no_two_classes_share_a_name():
    files = (file for top in ("models", "devices", "pipeline") for file in (ROOT / top).rglob("*.py"))
    names = Counter(name for file in files for name in re.findall(r"(?m)^class (\w+)", file.read_text("utf-8")))
    assert [name for name, count in names.items() if count > 1] == []


def test_every_package_is_in_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = [
        file.parent.relative_to(ROOT)
        for top in ("data", "devices", "models", "pipeline")
        for file in (ROOT / top).rglob("__init__.py")
    ]
    assert sorted(listed) == sorted(".".join(["neurobisim", *folder.parts]) for folder in found)


@pytest.mark.parametrize("package", ["models", "devices", "pipeline", "pipeline.testing"])
def test_every_public_name_resolves(package):
    module = importlib.import_module(f"neurobisim.{package}")
    assert all(callable(getattr(module, name)) for name in module.__all__)
