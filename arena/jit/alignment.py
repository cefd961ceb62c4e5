"""Arrays that start on a cache line. NumPy's need not, and then every other vector load or store spans two."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

CACHE_LINE = 64


def on_cache_line(layout: np.dtype[Any], count: int = 1, offset: int = 0) -> NDArray[Any]:
    """`count` blank items, with the first one's byte at `offset` at the start of a line."""
    memory = np.zeros(count * layout.itemsize + CACHE_LINE, np.uint8)
    return np.ndarray(count, layout, memory, -(memory.ctypes.data + offset) % CACHE_LINE)
