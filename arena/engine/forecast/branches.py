"""Every battle that an action can lead to, with its chance."""

from collections.abc import Iterator

import numpy as np

from arena.engine.forecast.fates import MAX_WAYS, SAMPLED_WAYS
from arena.engine.rules.dice import next_way, seed_dice
from arena.engine.rules.play import play
from arena.engine.state.records import Array, new_state
from arena.engine.state.work import DECISIONS, FAIR, FORKED, MAX_FORKS, WEAPON_ROLL, new_work
from arena.jit.kernel import entry


@entry
def _play_way(state: Array, tables: Array, work: Array, code: int, sample: int) -> bool:
    """Play the way that `work` is set to, or a sample if its dice are fair. Return whether a way is left."""
    dice, work[0].fork_count, work[0].chance = state[0].dice, 0, 1.0
    seed_dice(state[0], sample, 0)
    play(state[0], tables[0], work[0], code)
    state[0].dice = dice
    return next_way(work[0])


def branches(memory: bytearray, tables: Array, code: int, weapon_rolls: int) -> list[tuple[float, Array]]:
    """Where the dice can fall in too many ways, a fixed sample of them stands in."""
    found = []
    for roll in range(weapon_rolls):
        dice = np.full(DECISIONS, FORKED)
        dice[WEAPON_ROLL] = (roll + 0.5) / weapon_rolls
        ways = list(_ways(memory, tables, code, dice, MAX_WAYS))
        if abs(sum(chance for chance, _ in ways) - 1) > 1e-9:
            dice[dice == FORKED] = FAIR
            ways = [(1 / SAMPLED_WAYS, state) for _, state in _ways(memory, tables, code, dice, SAMPLED_WAYS)]
        found += [(chance / weapon_rolls, state) for chance, state in ways]
    return found


def _ways(
    memory: bytearray, tables: Array, code: int, dice: Array, most: int
) -> Iterator[tuple[float, Array]]:
    work, is_sampled = new_work(), FAIR in dice
    work["loaded"] = dice
    for sample in range(most):
        state = new_state(memory)
        goes_on = _play_way(state, tables, work, code, sample)
        if work["fork_count"].item() > MAX_FORKS:
            return
        yield work["chance"].item(), state
        if not goes_on and not is_sampled:
            return
