"""The API as `help`, `dir` and editors see it. tests/test_packaging.py runs mypy on a user's script."""

import doctest
import importlib
import inspect
import pydoc
import subprocess
import typing

import pytest

from neurobisim import pipeline

PACKAGES = [importlib.import_module(f"neurobisim.{n}") for n in ("pipeline", "pipeline.testing", "models", "devices")]
PUBLIC = {name: getattr(package, name) for package in PACKAGES for name in package.__all__}
FUNCTIONS = [name for name, value in PUBLIC.items() if inspect.isfunction(value)]


@pytest.mark.parametrize("package", PACKAGES, ids=lambda package: package.__name__)
def test_dir_and_help_list_every_public_name(package):
    assert set(package.__all__) <= set(dir(package))
    text = pydoc.plain(pydoc.render_doc(package))
    assert [name for name in package.__all__ if f"{name}(" not in text and f"class {name}" not in text] == []


def test_help_spells_out_each_option():
    text = pydoc.plain(pydoc.render_doc(pipeline.compare))
    assert "max_ptp : float\n        Reject a channel above this many uV peak to peak. Default: 200." in text
    assert inspect.signature(pipeline.LiveSession).parameters["feedback_hz"].default == 5


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_function_is_typed_and_documented(name):
    function = PUBLIC[name]
    headings = ["Returns", "Examples", *(["Parameters"] if inspect.signature(function).parameters else [])]
    assert all(f"\n{heading}\n---" in inspect.getdoc(function) for heading in headings)
    assert not {"Any", typing.Any} & set(function.__annotations__.values())
    assert [own for own in inspect.signature(function).parameters if own not in function.__doc__] == []


@pytest.mark.parametrize("name", [*FUNCTIONS, "LiveSession"])
def test_each_example_runs(name, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    if name == "check":
        request.getfixturevalue("needs_git")
        subprocess.run(["git", "init", "-q"], check=True)
    examples = doctest.DocTestParser().get_doctest(PUBLIC[name].__doc__, {}, name, None, 0)
    outcome = doctest.DocTestRunner().run(examples)
    assert (outcome.failed, outcome.attempted > 1) == (0, True)


@pytest.mark.parametrize("name", [name for name in FUNCTIONS if name in pipeline.__all__])
def test_each_returned_type_is_exported_beside_its_function(name):
    returned = typing.get_type_hints(PUBLIC[name])["return"]
    ours = [kind for kind in (returned, *typing.get_args(returned)) if kind.__module__.startswith("neurobisim")]
    assert all(getattr(pipeline, kind.__name__) is kind for kind in ours)
