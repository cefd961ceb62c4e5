"""The networks' inputs by name: a unit's role, abilities and effects. Each unit has few of them.

A network ignores what it has no tag for, such as a mod's ability, which it still knows by its figures.
"""

import functools
from typing import Any

import numpy as np

from arena.engine.state.records import Array, Unit, record
from arena.engine.state.rule_set import Rules
from arena.engine.state.tables import MAX_KINDS
from arena.engine.state.vocabulary import NONE, PERMANENT, RANKS, UNITS
from arena.jit.kernel import kernel

type Tags = Any

MAX_TAGS = 32  # on one unit
_KIND_NAMES = ("role", "spent", "under", "lasting", "has", "rank")
ROLE, _SPENT, _UNDER, _LASTING, HAS, RANK = range(len(_KIND_NAMES))
LOOKUP = ("i2", (len(_KIND_NAMES), MAX_KINDS))
TAGS = record(count="i4", places=("i4", MAX_TAGS), amounts=("f4", MAX_TAGS))
_CARRIED, _PER_RANK, _MIDDLE_RANK = 0.3, 0.1, 1.9  # Just off a whole rank, so that no rank's tag is 0.


def _by_kind(rules: Rules) -> list[list[str]]:
    abilities, effects = rules.ability_ids, rules.effect_ids
    ids = (rules.role_ids, abilities, effects, effects, abilities, abilities)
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


def are_of_kind(tags: tuple[str, ...], kind: int) -> list[bool]:
    return [tag.partition(":")[0] == _KIND_NAMES[kind] for tag in tags]


@kernel
def clear_tags(tags: Tags) -> None:
    tags.count = 0
    for place in range(MAX_TAGS):
        tags.places[place] = tags.amounts[place] = 0


@kernel
def add_tag(tags: Tags, place: int, amount: float) -> None:
    if place != NONE and amount != 0 and tags.count < MAX_TAGS:
        tags.places[tags.count], tags.amounts[tags.count] = place, amount
        tags.count += 1


@kernel
def tag_ability(tags: Tags, places: Array, row: int) -> None:
    add_tag(tags, places[HAS, row // RANKS], _CARRIED)
    add_tag(tags, places[RANK, row // RANKS], (row % RANKS - _MIDDLE_RANK) * _PER_RANK)


@kernel
def tagged_row(ability: int, amount: float) -> int:
    """The ability at the rank whose tag is nearest to this amount."""
    return ability * RANKS + int(max(0.0, min(RANKS - 1, amount / _PER_RANK + _MIDDLE_RANK + 0.5)))


@kernel
def tag_unit(tags: Tags, places: Array, unit: Unit, wait: int) -> None:
    """`places` is a `lookup`, and the unit acts in `wait` turns. The tags that seldom change come first."""
    rounds = 0.5 / UNITS
    clear_tags(tags)
    add_tag(tags, places[ROLE, unit.role], 1.0)
    for slot in range(unit.slot_count):
        tag_ability(tags, places, unit.abilities[slot])
    for slot in range(unit.slot_count):
        left = unit.cooldowns[slot] - wait
        if left > 0:
            add_tag(tags, places[_SPENT, unit.abilities[slot] // RANKS], 0.5 + left * rounds)
    for place in range(unit.effect_count):
        held = unit.effects[place]
        effect, rank = divmod(held.row, RANKS)
        force = (0.5 + rank / 8) * max(1, held.stacks) ** 0.5
        add_tag(tags, places[_UNDER, effect], force)
        add_tag(tags, places[_LASTING, effect], force * min(2.0, (held.left or PERMANENT) * rounds))
