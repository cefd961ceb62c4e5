"""The connected regions of any grid."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from arena.engine.state.records import Array


class Regions(NamedTuple):
    """`labels` is 0 on a closed cell, and otherwise its region's number, from 1 to `total`."""

    labels: Array
    total: int

    def sizes(self) -> Array:
        """The number of cells in each region, in order."""
        return np.bincount(self.labels.ravel(), minlength=self.total + 1)[1:]


def find_regions(is_open: Array, diagonal: bool = True) -> Regions:
    """Label the open cells in one pass. Arena's units step diagonally, even between two walls."""
    return Regions(*ndimage.label(is_open, ndimage.generate_binary_structure(2, 2 if diagonal else 1)))
