"""Compile one module of kernels."""

from __future__ import annotations

import importlib

import llvmlite.binding as llvm
from llvmlite import ir

from .cache import target_machine
from .kernel import Kernel
from .lowering import lower


def object_code(module_name: str) -> bytes:
    module, machine = ir.Module(), target_machine()
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    for entry in vars(importlib.import_module(module_name)).values():
        if isinstance(entry, Kernel):
            lower(entry, module)
    parsed = llvm.parse_assembly(str(module))
    parsed.verify()
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=2))
    passes.getModulePassManager().run(parsed, passes)
    return bytes(machine.emit_object(parsed))
