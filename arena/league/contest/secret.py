"""A running contest's seed, which gives every roll. It is kept in two halves, so that its folder does not give it away.

One half is in the contest's file, and the other in the user's state folder.
"""

import hashlib
import secrets
from contextlib import suppress
from pathlib import Path

import platformdirs

from arena.errors import DataError
from arena.files import write_whole

_SEALED = "sealed"


def _other_half(name: str) -> Path:
    return platformdirs.user_state_path("arena") / "contests" / name


def _proof(name: str, seed: int) -> str:
    return hashlib.sha256(f"{name} {seed}".encode()).hexdigest()


def seal(seed: int, is_typed: bool) -> str:
    """The text to store. A seed that was typed can be typed again, so it may do without its other half."""
    name, mask = secrets.token_hex(16), secrets.randbits(seed.bit_length() + 128)
    try:
        write_whole(_other_half(name), str(mask))
    except OSError as error:
        if not is_typed:
            raise DataError(
                f"cannot keep the contest's secret seed in {_other_half(name).parent}: {error.strerror}; "
                "set XDG_STATE_HOME to a folder that is writable, or give --seed"
            ) from None
    return f"{_SEALED} {name} {_proof(name, seed)} {seed ^ mask}"


def unseal(stored: str, typed: int | None = None) -> int | None:
    """The seed in a stored text, sealed or not. None if this machine lacks the other half and `typed` is not it."""
    if not stored.startswith(_SEALED):
        return int(stored)
    _, name, proof, half = stored.split()
    with suppress(OSError, ValueError):
        if _proof(name, seed := int(half) ^ int(_other_half(Path(name).name).read_text())) == proof:
            return seed
    return typed if typed is not None and _proof(name, typed) == proof else None


def discard(stored: str) -> None:
    if stored.startswith(_SEALED):
        with suppress(OSError):
            _other_half(Path(stored.split()[1]).name).unlink()
