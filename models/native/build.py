"""Compile kernels to an object file."""

from __future__ import annotations

from collections.abc import Iterable

import llvmlite.binding as llvm
from llvmlite import ir

from .cache import target_machine
from .kernel import Kernel
from .lowering import lower


def object_code(kernels: Iterable[Kernel], checked: bool = False) -> bytes:
    module, machine = ir.Module(), target_machine()
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    for entry in kernels:
        lower(entry, module, checked)
    parsed = llvm.parse_assembly(str(module))
    parsed.verify()
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=0 if checked else 2))
    passes.getModulePassManager().run(parsed, passes)
    return bytes(machine.emit_object(parsed))
