"""The decorators that compile the rules."""

import zlib
from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from numba.core import types
from numba.core.registry import CPUDispatcher

from arena.jit.cache import KernelCache, enclosed

# For an index in a hot loop. With a signed one, Numba tests each time whether to count from the end.
unsigned = np.uint64


def widened(args: tuple[Any, ...]) -> tuple[Any, ...]:
    """Numba would compile a copy for each constant and each integer width that a kernel is called with."""
    plain = [types.unliteral(arg) for arg in args]
    return tuple(types.int64 if arg in types.signed_domain else arg for arg in plain)


class _Dispatcher(CPUDispatcher):
    def enable_caching(self) -> None:
        self._cache = KernelCache(self.py_func)

    def get_call_template(self, args: tuple[Any, ...], kws: Any) -> Any:
        return super().get_call_template(widened(args), kws)


class _Inner(_Dispatcher):
    def __call__(self, *args: Any) -> Any:
        # It has no wrapper for Python, to halve compile time, and Numba would crash on the call.
        raise TypeError(f"{self.__name__} is a @kernel: call it from an @entry")


def _compile[Function: Callable[..., Any]](
    kind: type[_Dispatcher], function: Function, **options: bool
) -> Function:
    if numba.config.DISABLE_JIT:
        return function
    if hooks := enclosed(function):
        # Machine code goes by name, and one template is compiled around several sets of hooks.
        names = " ".join(f"{hook.__module__}.{hook.__qualname__}" for hook in hooks)
        function.__qualname__ += f"_{zlib.crc32(names.encode()):08x}"
    # Without the runtime nothing is reference-counted, and an allocation is a compile error.
    shared = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
    dispatcher = kind(function, targetoptions=shared | options)
    dispatcher.enable_caching()
    return cast(Function, dispatcher)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function for other compiled functions to call. Python must go through an `entry`."""
    # Left unsaid, Numba would take `forceinline` from whichever caller it compiles first.
    return _compile(_Inner, function, no_cpython_wrapper=True, forceinline=False)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """A `kernel` that is compiled into each caller, for the few where a profile shows the call to cost."""
    return _compile(_Inner, function, no_cpython_wrapper=True, forceinline=True)


def entry[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a short function that Python calls. It takes length-1 arrays in place of records."""
    return _compile(_Dispatcher, function)


def long_entry[Function: Callable[..., Any]](function: Function) -> Function:
    """An `entry` that lets other threads run meanwhile."""
    return _compile(_Dispatcher, function, nogil=True)


def bind[Function: Callable[..., Any]](function: Function, *example: Any) -> Function:
    """An entry's machine code for arguments like these. It skips the type lookup, and so checks none."""
    if not isinstance(function, _Dispatcher):
        return function
    return function.compile(tuple(numba.typeof(argument) for argument in example))
