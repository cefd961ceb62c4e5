"""Sets as the bits of an integer. These are written for any processor, and LLVM knows them for its own instructions."""

import numpy as np

from arena.jit.kernel import inlined, kernel

_PAIRS, _NIBBLES, _BYTES = (np.uint64(0x0101010101010101 * byte) for byte in (0x55, 0x33, 0x0F))
_EACH_BYTE = np.uint64(0x0101010101010101)


@kernel
def count_bits(bits: int) -> int:
    """Adds neighbours in pairs, then in fours and eights, and then all the bytes by one product."""
    sums = np.uint64(bits)
    sums -= sums >> np.uint64(1) & _PAIRS
    sums = (sums & _NIBBLES) + (sums >> np.uint64(2) & _NIBBLES)
    sums = sums + (sums >> np.uint64(4)) & _BYTES
    return int(np.int64(sums * _EACH_BYTE >> np.uint64(56)))


@kernel
def lowest_bit(bits: int) -> int:
    """For 101000, `~bits & bits - 1` is 111, and so the place is 3."""
    return count_bits(~bits & bits - 1)


@inlined
def nth_bit(bits: int, skipped: int) -> int:
    """The place of the lowest bit after so many, found by halving and without a branch."""
    place = 0
    for power in range(5, -1, -1):
        width = 1 << power
        below = count_bits(bits >> place & (1 << width) - 1)
        is_above = -int(below <= skipped)
        place, skipped = place + (width & is_above), skipped - (below & is_above)
    return place
