"""A stand-in for NVIDIA's driver, so that numba-cuda itself runs on a machine with no GPU.

numba-cuda types and lowers the entries, NVVM and nvJitLink build them for an H100, and numba-cuda packs
the arguments of each launch, all as they would for a GPU. What then runs is the LLVM code that went into
NVVM, built for this CPU, one thread after another. The simulator runs Python, and sees none of this.
"""

import contextlib
import ctypes
import re
from types import SimpleNamespace

import llvmlite.binding as llvm
import numpy as np
import torch
from cuda.core import Linker, LinkerOptions, ObjectCode
from numba import cuda
from numba.cuda import codegen, dispatcher
from numba.cuda.cudadrv import devices, driver

# These give one result everywhere. A rule that called `exp` or `pow` would differ on a GPU.
_EXACT = re.compile(r"__nv_(floor|sqrt|fabs|fmin|fmax)(f?)\b")
_REGISTERS = {name: ctypes.c_int32() for name in ("tid.x", "ntid.x", "ctaid.x", "nctaid.x")}


def _allocate(size):
    memory = np.full(size + 256, 0xAB, np.uint8)  # a GPU's memory does not come blank
    address = ctypes.c_void_p(memory.ctypes.data + -memory.ctypes.data % 256)
    return driver.MemoryPointer(None, address, size, owner=memory)


def _for_this_cpu(sources, name):
    """Link the modules that NVVM was given, with the GPU's special registers as plain variables."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_default_triple().create_target_machine(opt=0)
    whole = llvm.parse_assembly("")
    for source in sources:
        source = re.sub(r"^(target |!nvvm|@\"llvm.used\").*", "", source, flags=re.MULTILINE)
        source = _EXACT.sub(r"\1\2", source)
        assert "__nv_" not in source, re.findall(r"__nv_\w+", source)
        whole.link_in(llvm.parse_assembly(source.replace("llvm.nvvm.read.ptx.sreg.", "read.")))
    readers = [
        f"define i32 @read.{register}() {{ %value = load i32, ptr inttoptr (i64 {ctypes.addressof(cell)} to ptr)"
        " ret i32 %value }"
        for register, cell in _REGISTERS.items()
    ]
    whole.link_in(llvm.parse_assembly("\n".join(readers)))
    engine = llvm.create_mcjit_compiler(whole, machine)
    engine.finalize_object()
    return SimpleNamespace(engine=engine, call=ctypes.CFUNCTYPE(None)(engine.get_function_address(name)))


def _launch(_stream, config, kernel, *arguments):
    words = [ctypes.c_int64(argument) if isinstance(argument, int) else argument for argument in arguments]
    _REGISTERS["nctaid.x"].value, _REGISTERS["ntid.x"].value = config.grid[0], config.block[0]
    # Last first, since a GPU promises no order.
    for block in reversed(range(config.grid[0])):
        for thread in reversed(range(config.block[0])):
            _REGISTERS["ctaid.x"].value, _REGISTERS["tid.x"].value = block, thread
            kernel.call(*words)


def _facts(library):
    """What the compilers made of an entry."""
    ptx = library.get_asm_str()
    linker = Linker(
        ObjectCode.from_ptx(ptx.encode()),
        options=LinkerOptions(arch="sm_90a", verbose=True, no_cache=True, ptxas_options="-v"),
    )
    linker.link("cubin")
    log = linker.get_info_log()
    return {
        "cubin_bytes": len(library.get_cubin().code),
        "registers": max(map(int, re.findall(r"[Uu]sed (\d+) registers", log))),
        "spilled_bytes": sum(map(int, re.findall(r"(\d+) bytes spill stores", log))),
        "exact_products": len(re.findall(r"\bmul\.rn\.f(?:32|64)", ptx)),
        # ptxas may fuse any sum or product that names no rounding.
        "inexact": len(
            re.findall(
                r"\b(?:fma|mad)\S*\.f(?:32|64)|\b(?:mul|add|sub)\.f(?:32|64)|\.approx|\.ftz|div\.full", ptx
            )
        ),
    }


def install():
    """Put the stand-in in place. The result fills with the facts of each entry as it is loaded."""
    compiled, loaded = {}, {}

    def load(library):
        if library not in loaded:
            compiled[library.name.split(".")[-1]] = _facts(library)
            kernel = _for_this_cpu(library.llvm_strs, library._entry_name)
            loaded[library] = SimpleNamespace(kernel=kernel, module=SimpleNamespace(initialized=True))
        return loaded[library]

    device = SimpleNamespace(id=0, compute_capability=(9, 0))
    context = SimpleNamespace(device=device, memalloc=_allocate, synchronize=lambda: None)
    devices._runtime.get_or_create_context = lambda _number: context
    devices._runtime.ensure_context = contextlib.nullcontext
    driver.driver.cuMemcpyHtoD = driver.driver.cuMemcpyDtoH = ctypes.memmove
    driver._to_core_stream = lambda stream: stream
    codegen.CUDACodeLibrary.get_cufunc, dispatcher.launch = load, _launch
    cuda.is_available = lambda: True

    from arena.engine.cuda import batch

    batch._torch_device = lambda: "cpu"
    torch.Tensor.__cuda_array_interface__ = property(lambda tensor: tensor.numpy().__array_interface__)
    return compiled
