"""Chance: a SplitMix64 generator inside each battle, and dice that can be loaded decision by decision."""

import hashlib

import numpy as np

from arena.engine.kernel import kernel
from arena.engine.state import State
from arena.engine.work import Work
from arena.numbers import plain

# Unsigned throughout, since signed overflow is undefined once compiled.
GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FIRST, _SECOND = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


def derive_seed(seed: int, *purpose: object) -> int:
    """A 63-bit seed for one purpose, from which neither `seed` nor any other purpose's seed follows."""
    digest = hashlib.blake2b(f"{int(seed)}{plain(purpose)}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little") >> 1


@kernel
def scramble(bits: np.uint64) -> np.uint64:
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND
    return bits ^ (bits >> np.uint64(31))


@kernel
def seed_dice(battle: State, seed: int, stream: int) -> None:
    """Start one of a seed's many unrelated sequences."""
    battle.dice = scramble(scramble(np.uint64(seed)) + np.uint64(stream) * GOLDEN)


@kernel
def draw(battle: State) -> float:
    """Uniform in [0, 1)."""
    battle.dice += GOLDEN
    return float(np.int64(scramble(battle.dice) >> np.uint64(11))) * 2.0**-53


@kernel
def draw_below(battle: State, count: int) -> int:
    return int(draw(battle) * count)


@kernel
def roll(battle: State, work: Work, decision: int) -> float:
    loaded = work.loaded[decision]
    return draw(battle) if loaded < 0 else loaded


@kernel
def roll_each(battle: State, work: Work, decision: int, chance: float, count: int) -> int:
    """`count` independent rolls, with a bit set for each that is at most `chance`."""
    if work.loaded[decision] >= 0:
        return (1 << count) - 1 if work.loaded[decision] <= chance else 0
    # Success is rare, so one draw finds the first, if there is any, and only the later ones are rolled.
    first = draw(battle)
    if first >= count * chance:
        return 0
    successes, none_so_far = 0, 1.0
    for bit in range(count):
        none_so_far *= 1 - chance
        if draw(battle) <= chance if successes else first < 1 - none_so_far:
            successes |= 1 << bit
    return successes
