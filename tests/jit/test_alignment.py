import pytest

from arena.engine.state.work import WORK
from arena.jit.alignment import CACHE_LINE, on_cache_line


@pytest.mark.parametrize(("count", "offset"), [(1, 0), (3, 8), (2, 200)])
def test_the_byte_at_the_offset_starts_a_cache_line(count, offset):
    for items in [on_cache_line(WORK, count, offset) for _ in range(8)]:
        assert (items.ctypes.data + offset) % CACHE_LINE == 0
        assert items.dtype == WORK
        assert items.tobytes() == bytes(count * WORK.itemsize)
