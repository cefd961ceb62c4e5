"""Every way that the dice can fall in one action, walked as a tree, and what each way does to each unit."""

from typing import Any

import numpy as np

from arena.engine.rules.dice import next_way, seed_dice
from arena.engine.rules.play import play
from arena.engine.state import work as log
from arena.engine.state.records import Array, Unit, record
from arena.engine.state.vocabulary import HEALTH, MANA, NONE, STATS, UNITS
from arena.engine.state.work import Work
from arena.jit.kernel import entry, kernel

type Fate = Any

MAX_FATES, MAX_CHANGES = 512, 14
MAX_WAYS, SAMPLED_WAYS = 20_000, 1000

HOW_NAMES = ("miss", "dodge", "block", "crit", "immune", "resisted", "fizzle", "bump", "no_cooldown")
MISS, DODGE, BLOCK, CRIT, IMMUNE, RESISTED, FIZZLE, BUMP, NO_COOLDOWN = (1 << bit for bit in range(9))
DAMAGE, HEALING, MANA_GAIN, ENERGY_GAIN = range(4)
# A fate's `kind` is all of it but the amounts. It ends in a sorted list of the effects gained and lost.
UNIT, HOW, CELL, DIES, CHANGE_COUNT, CHANGES = range(6)
# A change is the effect's row times this, plus 0 if it is lost, or one more than its turns if it is gained.
PER_ROW = 1 << 16

FATE = record(
    chance="f8", stats=("f8", STATS), low=("i4", 4), high=("i4", 4), kind=("i4", CHANGES + MAX_CHANGES)
)


@entry
def tally_fates(
    view: Array, copy: Array, tables: Array, work: Array, code: int, fates: Array, samples: int
) -> int:
    """Fill `fates`, whose last row is scratch, and return how many there are. Negated, if some were left out.

    With `samples`, it plays that many times in place of following each fork.
    """
    count, is_whole, scratch = 0, True, fates[MAX_FATES]
    for fork in range(log.MAX_FORKS):
        work[0].way[fork] = 0
    for way in range(samples or MAX_WAYS):
        copy[0] = view[0]
        copy[0].actions_taken = 0  # What the end of the turn does is no part of the action.
        seed_dice(copy[0], way, 0)
        work[0].fork_count, work[0].chance = 0, 1 / (samples or 1)
        play(copy[0], tables[0], work[0], code)
        is_whole &= work[0].fork_count <= log.MAX_FORKS and work[0].event_count < log.MAX_EVENTS
        for index in range(UNITS):
            if _read(work[0], index, scratch):
                place = _place_of(fates, count, scratch)
                is_whole &= place < MAX_FATES and scratch.kind[CHANGE_COUNT] <= MAX_CHANGES
                if place < MAX_FATES:
                    _add(fates[place], scratch, copy[0].units[index], work[0].chance, place == count)
                    count += place == count
        if not samples and not next_way(work[0]):
            return count if is_whole else -1 - count
    return -1 - count


@kernel
def _read(work: Work, index: int, fate: Fate) -> bool:
    """Write what the log says of one unit. Return whether it says anything."""
    kind, amounts = fate.kind, fate.low
    for place in range(len(kind)):
        kind[place] = 0
    for place in range(len(amounts)):
        amounts[place] = 0
    kind[UNIT], kind[CELL], is_touched = index, NONE, False
    for place in range(work.event_count):
        event = work.events[place]
        if event.unit != index or event.kind in (log.CAST, log.LUCKY, log.ENDED, log.OVERFLOWED):
            continue
        is_touched = True
        kind[HOW] |= _how(event.kind, event.how)
        if event.kind == log.DAMAGED:
            amounts[DAMAGE] += event.amount
        elif event.kind == log.HEALED or (event.kind == log.RESTORED and event.how == HEALTH):
            amounts[HEALING] += event.amount
        elif event.kind == log.RESTORED:
            amounts[MANA_GAIN if event.how == MANA else ENERGY_GAIN] += event.amount
        elif event.kind == log.BURNED:
            amounts[MANA_GAIN] -= event.amount
        elif event.kind == log.MOVED:
            kind[CELL] = event.which
        elif event.kind == log.DIED:
            kind[DIES] = 1
        elif event.kind in (log.GAINED, log.LOST):
            _note_change(kind, event.which * PER_ROW + (1 + event.amount if event.kind == log.GAINED else 0))
    return is_touched


@kernel
def _how(event: int, marks: int) -> int:
    if event in (log.DAMAGED, log.HEALED):
        return CRIT * (marks & log.CRITICAL != 0) | BLOCK * (marks & log.BLOCKED != 0)
    return (
        MISS * (event == log.MISSED)
        | DODGE * (event == log.DODGED)
        | IMMUNE * (event == log.IMMUNE)
        | RESISTED * (event == log.REFUSED)
        | FIZZLE * (event == log.FIZZLED)
        | BUMP * (event == log.BUMPED)
        | NO_COOLDOWN * (event == log.READY)
    )


@kernel
def _note_change(kind: Array, change: int) -> None:
    """In order, so that dispels which take the same effects in another order are one fate."""
    place = CHANGES + kind[CHANGE_COUNT]
    kind[CHANGE_COUNT] += 1
    if place < len(kind):
        while place > CHANGES and kind[place - 1] > change:
            kind[place] = kind[place - 1]
            place -= 1
        kind[place] = change


@kernel
def _place_of(fates: Array, count: int, sought: Fate) -> int:
    for place in range(count):
        same = 0
        while same < len(sought.kind) and fates[place].kind[same] == sought.kind[same]:
            same += 1
        if same == len(sought.kind):
            return place
    return count


@kernel
def _add(fate: Fate, found: Fate, unit: Unit, chance: float, is_new: bool) -> None:
    if is_new:
        fate.chance = 0.0
        for place in range(len(fate.kind)):
            fate.kind[place] = found.kind[place]
        for stat in range(STATS):
            fate.stats[stat] = unit.stats[stat]
    fate.chance += chance
    for place in range(len(fate.low)):
        amount = found.low[place]
        fate.low[place] = amount if is_new else min(fate.low[place], amount)
        fate.high[place] = amount if is_new else max(fate.high[place], amount)


def new_fates() -> Array:
    return np.empty(MAX_FATES + 1, FATE)
