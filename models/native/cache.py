"""Get the machine code of all kernels: from the cache, or compiled and tested by children that a time limit can end."""

from __future__ import annotations

import hashlib
import os
import sys
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any

from ..budget import Budget
from ..helpers.errors import NeurobisimError
from ..helpers.files import private_folder, replacing
from ..helpers.progress import progress

_MODELS, _CHILDREN = Path(__file__).parents[1], 2
_PACKAGE = __name__.rsplit(".", 2)[0]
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


def loaded(objects: Iterable[bytes]) -> Any:
    """An LLVM engine that holds these object files."""
    import llvmlite.binding as llvm

    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
    for code in objects:
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return engine


def _kernel_files() -> list[Path]:
    return sorted(_MODELS.glob("*/*kernels.py"))


@cache
def object_paths() -> list[Path]:
    """One for each child's share. Their names cover all that shapes the code or the way that it is called."""
    import platform

    import llvmlite

    digest = hashlib.sha256(f"{sys.platform} {platform.machine()} {llvmlite.__version__}".encode())
    for source in (*_kernel_files(), *sorted(Path(__file__).parent.glob("*.py"))):
        digest.update(source.read_bytes())
    return [cache_folder() / "kernels" / f"{digest.hexdigest()[:20]}-{share}.bin" for share in range(_CHILDREN)]


def object_files(budget: Budget) -> list[bytes]:
    """Only what passed its self-test is cached, after its SHA-256, so a wrong or damaged copy never runs here."""
    with suppress(OSError):
        stored = [path.read_bytes() for path in object_paths()]
        if all(hashlib.sha256(one[32:]).digest() == one[:32] for one in stored):
            return [one[32:] for one in stored]
    progress("Compiling (only the first time)")
    objects = _from_children(budget)
    with suppress(OSError, NeurobisimError):  # a read-only cache costs time and nothing else
        for path, code in zip(object_paths(), objects, strict=True):
            private_folder(path.parent)
            with replacing(path) as scratch:
                scratch.write_bytes(hashlib.sha256(code).digest() + code)
    return objects


def _shares() -> list[list[str]]:
    """The modules of kernels, dealt out by size."""
    shares: list[list[Path]] = [[] for _ in range(_CHILDREN)]
    for file in sorted(_kernel_files(), key=os.path.getsize, reverse=True):
        min(shares, key=lambda share: sum(map(os.path.getsize, share))).append(file)
    return [[f"{_PACKAGE}.{file.parent.name}.{file.stem}" for file in share] for share in shares]


def _from_children(budget: Budget) -> list[bytes]:
    """Side by side. None outlives this call."""
    import subprocess

    pipes: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    environment, objects = os.environ | {"OPENBLAS_NUM_THREADS": "1"}, []
    with ExitStack() as stack:
        children = []
        for share in _shares():
            command = [sys.executable, "-P", "-m", f"{_PACKAGE}.selftest", *share]
            children.append(stack.enter_context(subprocess.Popen(command, env=environment, **pipes)))
            stack.callback(children[-1].kill)
        for child in children:
            while True:
                budget.check()
                with suppress(subprocess.TimeoutExpired):
                    output, complaint = child.communicate(timeout=0.05)
                    break
            if child.returncode:
                cause = " ".join(complaint.decode(errors="replace").strip().splitlines()[-1:])
                raise Unavailable(f"The kernels could not be compiled ({cause or f'exit {child.returncode}'})")
            objects.append(output)
    return objects
