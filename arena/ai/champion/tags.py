"""The value network's inputs by name: a unit's role, spent abilities and effects. Each unit has few of them.

A network ignores what it has no tag for, such as a mod's ability, which it still knows by its figures.
There are none for the abilities that a unit carries, by which a network would learn single games by heart.
"""

import functools
from typing import Any, TypeAlias

import numpy as np

from arena.engine.state.records import Array, Unit, record
from arena.engine.state.rule_set import Rules
from arena.engine.state.tables import MAX_KINDS
from arena.engine.state.vocabulary import NONE, PERMANENT, RANKS, UNITS
from arena.jit.kernel import kernel

Tags: TypeAlias = Any

MAX_TAGS = 16  # on one unit
_KIND_NAMES = ("role", "spent", "under", "lasting")
_ROLE, _SPENT, _UNDER, _LASTING = range(len(_KIND_NAMES))
LOOKUP = ("i2", (len(_KIND_NAMES), MAX_KINDS))
TAGS = record(count="i4", places=("i4", MAX_TAGS), amounts=("f4", MAX_TAGS))


def _by_kind(rules: Rules) -> list[list[str]]:
    ids = (rules.role_ids, rules.ability_ids, rules.effect_ids, rules.effect_ids)
    return [[f"{kind}:{name}" for name in names] for kind, names in zip(_KIND_NAMES, ids, strict=True)]


def tag_names(*rulesets: Rules) -> tuple[str, ...]:
    return tuple(dict.fromkeys(tag for rules in rulesets for tags in _by_kind(rules) for tag in tags))


def is_tag(name: str) -> bool:
    return name.partition(":")[0] in _KIND_NAMES


@functools.lru_cache(maxsize=32)
def lookup(known: tuple[str, ...], rules: Rules) -> Array:
    """By kind and by the rules' own index, each tag's place among those known, or NONE."""
    places, table = {tag: place for place, tag in enumerate(known)}, np.full(LOOKUP[1], NONE, LOOKUP[0])
    for kind, tags in enumerate(_by_kind(rules)):
        table[kind, : len(tags)] = [places.get(tag, NONE) for tag in tags]
    return table


@kernel
def _add(tags: Tags, place: int, amount: float) -> None:
    if tags.count < MAX_TAGS:
        tags.places[tags.count], tags.amounts[tags.count] = place, amount
        tags.count += (place != NONE) & (amount != 0)


@kernel
def tag_unit(tags: Tags, places: Array, unit: Unit, wait: int) -> None:
    """`places` is a `lookup`, and the unit acts in `wait` turns."""
    tags.count, rounds = 0, 0.5 / UNITS
    _add(tags, places[_ROLE, unit.role], 1.0)
    for slot in range(unit.slot_count):
        left = unit.cooldowns[slot] - wait
        _add(tags, places[_SPENT, unit.abilities[slot] // RANKS], (left > 0) * (0.5 + left * rounds))
    for place in range(unit.effect_count):
        held = unit.effects[place]
        effect, rank = divmod(held.row, RANKS)
        force = (0.5 + rank / 8) * max(1, held.stacks) ** 0.5
        _add(tags, places[_UNDER, effect], force)
        _add(tags, places[_LASTING, effect], force * min(2.0, (held.left or PERMANENT) * rounds))
    for place in range(tags.count, MAX_TAGS):
        tags.places[place] = tags.amounts[place] = 0
