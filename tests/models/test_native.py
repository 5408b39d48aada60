import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import IS_WINE

from neurobisim.models.aut import kernels
from neurobisim.models.budget import Budget
from neurobisim.models.native import cache
from neurobisim.models.native.kernel import kernels_in

ROOT = Path(kernels.__file__).parents[1]
SCRIPT = """
import json, sys, numpy as np
from neurobisim.models.budget import Budget
from neurobisim.models.relations import decide
from neurobisim.models.sessions.chains import chain
lts = chain(np.ones(int(sys.argv[1]), np.int8))
decision = decide(lts, lts, budget=Budget(float(sys.argv[3])), engine=sys.argv[2])
print(json.dumps(decision.verdict))
"""


def decide_in_a_new_process(cache, length, engine="auto", timeout=200):
    command = [sys.executable, "-c", SCRIPT, str(length), engine, str(timeout)]
    return json.loads(subprocess.check_output(command, env=os.environ | {"NEUROBISIM_CACHE": str(cache)}))


def test_two_steady_hours_need_no_compile(tmp_path):
    assert decide_in_a_new_process(tmp_path, 3600) == "bisimilar"
    assert not list(tmp_path.iterdir())


@pytest.mark.usefixtures("needs_compiler")
def test_the_time_limit_covers_the_compiler(tmp_path):
    assert decide_in_a_new_process(tmp_path, 5, "compiled", timeout=0.1) == "unknown"


@pytest.mark.usefixtures("needs_compiler")
def test_machine_code_is_cached_and_a_damaged_copy_is_made_again(tmp_path):
    assert decide_in_a_new_process(tmp_path, 5, "compiled") == "bisimilar"
    cached, _ = (tmp_path / "kernels").iterdir()
    written = cached.stat().st_mtime_ns
    assert decide_in_a_new_process(tmp_path, 5, "compiled") == "bisimilar"
    assert cached.stat().st_mtime_ns == written
    cached.write_bytes(cached.read_bytes()[:500])
    assert decide_in_a_new_process(tmp_path, 5, "compiled") == "bisimilar"
    assert cached.stat().st_size > 500


def test_without_a_compiler_python_takes_over(write, tmp_path):
    write("site/llvmlite/__init__.py", "raise ImportError('broken')")
    a, b = write("a.trits", "+-0" * 50_000), write("b.trits", "+-0" * 49_999 + "+-+")
    environment = os.environ | {"NEUROBISIM_CACHE": str(tmp_path), "PYTHONPATH": str(tmp_path / "site")}
    command = [sys.executable, "-c", "from neurobisim.pipeline.commands.cli import main; main()", "compare", a, b]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("Python runs in its place")) == (1, 1)


@pytest.mark.usefixtures("needs_compiler")
def test_every_kernel_has_machine_code():
    files = [file for file in ROOT.rglob("*.py") if "\n@kernel\n" in file.read_text()]
    found = kernels_in(".".join(("neurobisim.models", *file.relative_to(ROOT).with_suffix("").parts)) for file in files)
    engine = cache.loaded(cache.object_files(Budget()))
    assert found
    assert [entry.symbol for entry in found if not engine.get_function_address(entry.symbol)] == []


@pytest.mark.skipif(IS_WINE, reason="needs a child to crash, and Wine's crash handler then keeps its pipes open")
@pytest.mark.usefixtures("needs_compiler")
def test_code_that_fails_its_self_test_is_not_kept(write, tmp_path):
    """Here the compiler takes one comparison for another."""
    write(
        "site/sitecustomize.py",
        "import sys\n"
        "if 'neurobisim.models.selftest' in sys.orig_argv:\n"
        "    import ast\n"
        "    from neurobisim.models.native import lowering\n"
        "    lowering._COMPARISONS[ast.LtE] = '<'\n",
    )
    script = (
        "from neurobisim.models.budget import Budget; from neurobisim.models.proof.strategy_kernels import follow\n"
        "assert follow.compiled(Budget()) == follow.interpreted"
    )
    environment = os.environ | {"NEUROBISIM_CACHE": str(tmp_path), "PYTHONPATH": str(tmp_path / "site")}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True, check=True)
    assert ("gives wrong results" in done.stderr, (tmp_path / "kernels").exists()) == (True, False)


@pytest.mark.usefixtures("needs_compiler")
def test_the_cache_key_covers_llvmlite_and_the_loader(monkeypatch):
    name, read = cache.object_paths.__wrapped__, Path.read_bytes
    names = [name()[0]]
    monkeypatch.setattr("llvmlite.__version__", "0")
    names.append(name()[0])
    monkeypatch.setattr(Path, "read_bytes", lambda file: read(file) + b"#" * (file.name == "cache.py"))
    assert len({*names, name()[0]}) == 3
