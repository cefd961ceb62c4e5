"""Chance: a SplitMix64 generator inside each battle, and dice that can be loaded decision by decision."""

import hashlib

import numpy as np

from arena.engine.state.records import Array, State
from arena.engine.state.work import FORKED, MAX_FORKS, PICK_ROLL, Work
from arena.jit.kernel import entry, inlined, kernel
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


@entry
def reseed_one(state: Array, seed: int) -> None:
    seed_dice(state[0], seed, 0)


@kernel
def draw(battle: State) -> float:
    """Uniform in [0, 1)."""
    battle.dice += GOLDEN
    return float(np.int64(scramble(battle.dice) >> np.uint64(11))) * 2.0**-53


@kernel
def draw_below(battle: State, count: int) -> int:
    return int(draw(battle) * count)


@kernel
def roll(battle: State, work: Work, decision: int, odds: float) -> float:
    """`odds` is the chance that the roll is compared with, or for a pick, the number of things to pick from."""
    loaded = work.loaded[decision]
    if loaded < 0:
        return draw(battle)
    return _fork(work, decision == PICK_ROLL, odds) if loaded == FORKED else loaded


@kernel
def _fork(work: Work, is_pick: bool, odds: float) -> float:
    """A roll that falls the way that is next to be tried."""
    if odds <= 1 if is_pick else not 0 < odds < 1:
        return 0.5
    fork = work.fork_count
    work.fork_count += 1
    if fork >= MAX_FORKS:
        return 0.5
    way, work.ways[fork] = work.way[fork], int(odds) if is_pick else 2
    work.chance *= 1 / odds if is_pick else 1 - odds if way else odds
    return (way + 0.5) / odds if is_pick else (way + odds) / 2


@kernel
def next_way(work: Work) -> bool:
    """Turn to the next way through the forks, as an odometer does. False after the last."""
    for fork in range(min(work.fork_count, MAX_FORKS) - 1, -1, -1):
        work.way[fork] = (work.way[fork] + 1) % work.ways[fork]
        if work.way[fork]:
            return True
    return False


@kernel
def succeeds(battle: State, work: Work, decision: int, chance: float) -> bool:
    return roll(battle, work, decision, chance) <= chance


@inlined
def roll_each(battle: State, work: Work, decision: int, chance: float, count: int) -> int:
    """`count` independent rolls, with a bit set for each that is at most `chance`."""
    if work.loaded[decision] >= 0:
        return (1 << count) - 1 if work.loaded[decision] <= chance else 0
    # Success is rare, so one draw finds the first, if there is any, and only the later ones are rolled.
    first = draw(battle)
    return 0 if first >= count * chance else _roll_after(battle, first, chance, count)


@kernel
def _roll_after(battle: State, first: float, chance: float, count: int) -> int:
    successes, none_so_far = 0, 1.0
    for bit in range(count):
        none_so_far *= 1 - chance
        if draw(battle) <= chance if successes else first < 1 - none_so_far:
            successes |= 1 << bit
    return successes
