"""What a bot prints: the start and the end of it, in a file of fixed size that a flood cannot grow or a kill lose."""

import io
import mmap
from pathlib import Path
from typing import Any, BinaryIO

FILE_NAME = "prints.bin"
KEPT_BYTES = 16_384
_HALF, _COUNT = KEPT_BYTES // 2, 8  # the file has how many bytes were written, the first half, and a ring


class Prints(io.RawIOBase):
    """The host's end."""

    def __init__(self) -> None:
        with Path(FILE_NAME).open("w+b") as file:
            file.truncate(_COUNT + KEPT_BYTES)
            self._kept = mmap.mmap(file.fileno(), 0)

    def clear(self) -> None:
        self._kept[:_COUNT] = bytes(_COUNT)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1  # for a bot that hands its output on to another program, whose own is dropped

    def write(self, given: Any) -> int:
        text, before = bytes(given), int.from_bytes(self._kept[:_COUNT], "little")
        first = text[: max(0, _HALF - before)]
        last, total = text[len(first) :][-_HALF:], before + len(text)
        turn = _HALF - (start := (total - len(last)) % _HALF)
        for place, part in ((before, first), (_HALF + start, last[:turn]), (_HALF, last[turn:])):
            if part:
                self._kept[_COUNT + place : _COUNT + place + len(part)] = part
        self._kept[:_COUNT] = total.to_bytes(_COUNT, "little")
        return len(text)


def read_prints(file: BinaryIO) -> str:
    file.seek(0)
    total = int.from_bytes(file.read(_COUNT), "little")
    kept = file.read(min(total, KEPT_BYTES))
    if total > KEPT_BYTES:
        oldest = _HALF + total % _HALF
        gap = f"\n[{total - KEPT_BYTES:,} bytes left out]\n".encode()
        kept = kept[:_HALF] + gap + kept[oldest:] + kept[_HALF:oldest]
    return kept.decode(errors="replace")
