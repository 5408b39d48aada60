import json
import os
import subprocess
import sys

SCRIPT = """
import json, sys, numpy as np
from neurobisim.models.budget import Budget
from neurobisim.models.relations import decide
from neurobisim.models.sessions.chains import chain
lts = chain(np.ones(int(sys.argv[1]), np.int8))
decision = decide(lts, lts, budget=Budget(float(sys.argv[3])), engine=sys.argv[2])
print(json.dumps([decision.verdict, "numba" in sys.modules]))
"""


def decide_in_a_new_process(cache, length, engine="auto", timeout=200):
    command = [sys.executable, "-c", SCRIPT, str(length), engine, str(timeout)]
    return json.loads(subprocess.check_output(command, env=os.environ | {"NEUROBISIM_CACHE": str(cache)}))


def test_two_steady_hours_need_no_compile(tmp_path):
    assert decide_in_a_new_process(tmp_path, 3600) == ["bisimilar", False]
    assert not list(tmp_path.iterdir())


def test_the_time_limit_covers_the_compiler(tmp_path):
    assert decide_in_a_new_process(tmp_path, 5, "compiled", timeout=0.1) == ["unknown", False]


def test_machine_code_is_cached_and_a_damaged_copy_is_made_again(tmp_path):
    assert decide_in_a_new_process(tmp_path, 5, "compiled") == ["bisimilar", False]
    (cached,) = (tmp_path / "kernels").iterdir()
    written = cached.stat().st_mtime_ns
    assert decide_in_a_new_process(tmp_path, 5, "compiled") == ["bisimilar", False]
    assert cached.stat().st_mtime_ns == written
    cached.write_bytes(cached.read_bytes()[:500])
    assert decide_in_a_new_process(tmp_path, 5, "compiled") == ["bisimilar", False]
    assert cached.stat().st_size > 500
