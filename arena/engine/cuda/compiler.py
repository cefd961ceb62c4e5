"""Compiling the rule functions for a GPU so that they compute what they do on a CPU, to the bit."""

import dis
import functools
import types
from collections.abc import Callable
from typing import Any

import numba
import numba_cuda
from numba import cuda
from numba.core.dispatcher import Dispatcher

from arena.jit.cache import cache_folder, fingerprint_of, is_writable
from arena.jit.kernel import widened

SIMULATED = bool(cuda.config.ENABLE_CUDASIM)

if SIMULATED:

    def forbid_fusing() -> None:
        """The simulator runs Python, which fuses nothing."""

else:

    @cuda.extending.intrinsic
    def forbid_fusing(_typing: Any) -> Any:
        """Call this in each GPU entry. NVVM would round a × b + c once, where a CPU rounds twice."""

        # `cuda.jit` has no such option. With this one NVVM writes `mul.rn`, which ptxas leaves alone too.
        def lower(context: Any, *_: Any) -> Any:
            context.active_code_library._nvvm_options["fma"] = False
            return context.get_dummy_value()

        return numba.void(), lower

    class _DeviceFunction(cuda.dispatcher.CUDADispatcher):
        def get_call_template(self, args: tuple[Any, ...], kws: Any) -> Any:
            return super().get_call_template(widened(args), kws)


@functools.cache
def _device_function(kernel: Any) -> Any:
    return _DeviceFunction(_calling_device_functions(kernel.py_func), {"device": True, "opt": True})


def _calling_device_functions(function: Any) -> Any:
    """The same bytecode, with each kernel that it names replaced by that kernel's twin for the GPU.

    numba-cuda would make twins itself, but with other integer types than those that the CPU computes in.
    """
    scope = dict(function.__globals__)
    for name in {op.argval for op in dis.get_instructions(function) if op.opname == "LOAD_GLOBAL"}:
        if isinstance(scope.get(name), Dispatcher):
            scope[name] = _device_function(scope[name])
    return types.FunctionType(function.__code__, scope)


def gpu_entry(function: Callable[..., None]) -> Any:
    """Compile a function that every thread of a launch runs. It may call any `@kernel`."""
    if SIMULATED:
        return cuda.jit(function)
    # Optimising at link time would compile the code again, with fusing allowed.
    dispatcher = cuda.jit(_calling_device_functions(function), lto=False)
    if is_writable():
        with cache_folder(function, fingerprint_of(function), f"numba-cuda {numba_cuda.__version__}"):
            dispatcher.enable_caching()
    return dispatcher
