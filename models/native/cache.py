"""Get a module's machine code: from the cache, or compiled and tested in a child process that a time limit can end."""

from __future__ import annotations

import hashlib
import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from ..budget import Budget
from ..errors import NeurobisimError
from ..files import private_folder, replacing
from ..progress import progress

_OWN_SOURCES = ("build.py", "cache.py", "intrinsics.py", "kernel.py", "keys.py", "lowering.py")
_CACHED = ("kernels", "encodings")


class Unavailable(Exception):
    """There is no machine code to trust. The message is the cause."""


def cache_folder() -> Path:
    """Where machine code and encodings are kept: ``NEUROBISIM_CACHE``, or the user's cache folder."""
    import platformdirs

    folder = Path(os.environ.get("NEUROBISIM_CACHE") or platformdirs.user_cache_dir("neurobisim"))
    with suppress(OSError):
        if all(path.name in _CACHED for path in folder.glob("*")):  # or it is not ours alone
            private_folder(folder)
    return folder


def target_machine() -> Any:
    """LLVM's description of this platform's baseline processor, so that a shared home folder is safe."""
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(opt=3, codemodel="jitdefault", jit=True)


def loaded(code: bytes) -> Any:
    """An LLVM engine that holds an object file."""
    import llvmlite.binding as llvm

    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return engine


@cache
def object_path(module: str) -> Path:
    """Its name covers all that shapes the code or the way that it is called."""
    import platform

    import llvmlite

    digest = hashlib.sha256(f"{sys.platform} {platform.machine()} {llvmlite.__version__}".encode())
    for source in (sys.modules[module].__file__, *map(Path(__file__).with_name, _OWN_SOURCES)):
        digest.update(Path(str(source)).read_bytes())
    return cache_folder() / "kernels" / f"{module}-{digest.hexdigest()[:20]}.bin"


def object_code(module: str, budget: Budget) -> bytes:
    """Only what passed its self-test is cached, after its SHA-256, so a wrong or damaged copy never runs here."""
    path = object_path(module)
    with suppress(OSError):
        stored = path.read_bytes()
        if hashlib.sha256(stored[32:]).digest() == stored[:32]:
            return stored[32:]
    progress("Compiling (only the first time)")
    code = _from_a_child(module, budget)
    with suppress(OSError, NeurobisimError):  # a read-only cache costs time and nothing else
        private_folder(path.parent)
        with replacing(path) as scratch:
            scratch.write_bytes(hashlib.sha256(code).digest() + code)
    return code


def _from_a_child(module: str, budget: Budget) -> bytes:
    import subprocess

    command, pipe = [sys.executable, "-P", "-m", f"{__package__.rpartition('.')[0]}.selftest", module], subprocess.PIPE
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe) as child:
        try:
            while True:
                budget.check()
                with suppress(subprocess.TimeoutExpired):
                    output, complaint = child.communicate(timeout=0.05)
                    break
        finally:
            child.kill()
    if child.returncode:
        cause = " ".join(complaint.decode(errors="replace").strip().splitlines()[-1:])
        raise Unavailable(f"{module} could not be compiled ({cause or f'exit {child.returncode}'})")
    return output
