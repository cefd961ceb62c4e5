"""Finding the GPU, and giving its threads work and scratch space."""

import warnings
from typing import Any

import numpy as np
from numba import cuda

from arena.engine.cuda.entries import fill
from arena.engine.state.records import record
from arena.engine.state.work import EVENT, WORK, new_work
from arena.errors import ArenaError

# More than an H100 runs at once, at these entries' registers. Further ones would only need more scratch space.
MAX_THREADS = 65_536
_BLOCK = 64

# Nothing logs events on a GPU, and the log is most of WORK.
_QUIET_FIELDS = [name for name in WORK.names or () if name != "events"]
_QUIET_WORK = record(**{name: WORK[name] for name in _QUIET_FIELDS}, events=(EVENT, 1))


def require_gpu() -> None:
    if not cuda.is_available():
        raise ArenaError(
            'device="cuda" found no NVIDIA GPU with a working driver; `python -m numba -s` says what is missing'
        )


def threads_for(count: int) -> int:
    return min(count, MAX_THREADS)


def launch(entry: Any, threads: int, *arguments: Any) -> None:
    """Run an entry to its end. The last block may hold a few more threads, which must find no work."""
    block = min(threads, _BLOCK)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*low occupancy")
        configured = entry[-(-threads // block), block]
    configured(*arguments)
    cuda.synchronize()


def filled(count: int, pattern: Any) -> Any:
    """An array on the GPU of `count` copies of a length-1 array's item."""
    items = cuda.device_array(count, pattern.dtype)
    launch(fill, threads_for(count), items, cuda.to_device(pattern))
    return items


def new_gpu_work(threads: int) -> Any:
    work = np.zeros(1, _QUIET_WORK)
    work[_QUIET_FIELDS] = new_work()[_QUIET_FIELDS]
    return filled(threads, work)
