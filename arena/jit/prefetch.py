"""Asking the processor for memory before it is needed."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload

from arena.jit.alignment import CACHE_LINE


def prefetch(items: Any, index: int, start: int, size: int) -> None:
    """Start loading these bytes of `items[index]` into the cache. It is only a hint, so any index is safe."""


@overload(prefetch, inline="always")  # before LLVM sees the loop, which it then unrolls whole
def _compiled_prefetch(items: Any, index: Any, start: Any, size: Any) -> Any:
    def fetch_each_line(items: Any, index: Any, start: Any, size: Any) -> None:
        first = np.int64(items.ctypes.data) + index * items.strides[0] + start
        for line in range((size + 2 * CACHE_LINE - 2) // CACHE_LINE):
            _fetch_line(first + line * CACHE_LINE)

    return fetch_each_line


@intrinsic
def _fetch_line(_typing: Any, address: Any) -> Any:
    def lower(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        pointer, flag = ir.PointerType(ir.IntType(8)), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        # For reading, into every level of the cache, as data.
        builder.call(hint, [builder.inttoptr(arguments[0], pointer), flag(0), flag(3), flag(1)])
        return context.get_dummy_value()

    return types.void(types.int64), lower
