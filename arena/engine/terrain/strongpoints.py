"""The best cells of any grid that keep their distance: weighted set packing, done greedily."""

import numpy as np
from scipy import ndimage

from arena.engine.actions import Cell
from arena.engine.state.records import Array
from arena.errors import DataError
from arena.jit.kernel import long_entry


def find_strongpoints(worth: Array, radius: int) -> list[Cell]:
    """Cells of positive worth, best first, each of which blocks all others within `radius` steps.

    They are taken in order of worth / sqrt(rivals blocked). Ties go to the lower x, then y.
    """
    if radius < 0:
        raise DataError(f"radius must not be negative, but is {radius}")
    worth = np.asarray(worth)
    is_free = np.ascontiguousarray(worth > 0)
    within = is_free.astype(np.int32)
    for axis in range(2):
        within = ndimage.correlate1d(within, np.ones(2 * radius + 1), axis, mode="constant")
    merit = worth[is_free] / np.sqrt(np.maximum(1, within[is_free] - 1))
    order = np.flatnonzero(is_free)[np.argsort(-merit, kind="stable")]
    x, y = np.divmod(order[: _take_in_order(order, is_free, radius)], worth.shape[1])
    return list(zip(x.tolist(), y.tolist(), strict=True))


@long_entry
def _take_in_order(order: Array, is_free: Array, radius: int) -> int:
    """Move the cells taken to the front of `order`, and return how many there are."""
    width, height = is_free.shape
    taken = 0
    for place in range(len(order)):
        x, y = order[place] // height, order[place] % height
        if is_free[x, y]:
            order[taken] = order[place]
            taken += 1
            for near_x in range(max(0, x - radius), min(width, x + radius + 1)):
                for near_y in range(max(0, y - radius), min(height, y + radius + 1)):
                    is_free[near_x, near_y] = False
    return taken
