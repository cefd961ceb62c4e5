"""Calling a user's Numba function from a kernel by its address, so that the kernel is not compiled again for it."""

import math
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic


def score_callback(function: Any, layout: np.dtype[Any]) -> Any:
    """Machine code for `function(record, number)`, with an `address`. It returns NaN if the function raises."""

    @numba.cfunc(numba.float64(numba.from_dtype(layout), numba.int64))
    def callback(record: Any, number: int) -> float:
        try:
            return function(record, number)
        except Exception:
            return math.nan

    return callback


def _call_score(_: Any, address: Any, record: Any, number: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        address, *passed = arguments
        kind = ir.FunctionType(ir.DoubleType(), [argument.type for argument in passed])
        return builder.call(builder.inttoptr(address, kind.as_pointer()), passed)

    return numba.float64(numba.int64, record, numba.int64), generate


call_score: Any = intrinsic(_call_score)
