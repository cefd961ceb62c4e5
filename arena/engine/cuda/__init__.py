"""`playouts` and `Batch` on an NVIDIA GPU, one battle to a thread, from the same rule functions."""

import importlib.util

from arena.errors import MissingExtraError

# Numba brings an old `numba.cuda` of its own, so importing that would prove nothing.
if importlib.util.find_spec("numba_cuda") is None:
    raise MissingExtraError('device="cuda"', "cuda")
