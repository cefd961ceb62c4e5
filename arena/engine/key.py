"""A position as one number, for transposition tables."""

from typing import Any

import numpy as np

from arena.engine.rules.dice import GOLDEN, scramble
from arena.engine.state.records import Array
from arena.engine.state.vocabulary import INVISIBLE, NONE, UNITS
from arena.jit.kernel import entry, kernel


@entry
def key_of(state: Array, tables: Array, viewer: int) -> np.uint64:
    """A hash of all that `position()` states. The bytes would not do: spent slots keep what they last held."""
    battle = state[0]
    key = _mix(_mix(GOLDEN, battle.walls[0], battle.walls[1]), battle.turn, battle.actions_taken)
    key = _mix(key, battle.active, viewer)
    for index in range(UNITS):
        unit = battle.units[index]
        last_seen = unit.last_seen if unit.traits & INVISIBLE else NONE
        key = _mix(key, unit.role, np.float64(unit.initiative_points).view(np.int64))
        key = _mix(_mix(key, unit.health, unit.mana), unit.energy, unit.cell)
        key = _mix(_mix(key, unit.attributes[0], unit.attributes[1]), unit.attributes[2], last_seen)
        key = _mix(_mix(key, unit.slot_count, unit.seen_count), unit.effect_count, int(unit.seen_all))
        for slot in range(unit.slot_count):
            key = _mix(key, unit.abilities[slot], unit.cooldowns[slot])
        for slot in range(unit.seen_count):
            key = _mix(key, unit.seen[slot], unit.seen_ready[slot])
        for place in range(unit.effect_count):
            held = unit.effects[place]
            key = _mix(_mix(key, held.row, held.left), held.stacks, held.caster)
            key = _mix(key, held.amount if tables[0].effects[held.row].keeps_amount else 0, 0)
    return key


@kernel
def _mix(key: np.uint64, first: Any, second: Any) -> np.uint64:
    return scramble(scramble(key + np.uint64(first)) + np.uint64(second) + GOLDEN)
