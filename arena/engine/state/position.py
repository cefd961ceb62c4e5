"""A battle's record as JSON, and back. Many fields move at a time, since NumPy is slow field by field."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from arena.engine.state.records import BATTLE, CELLS, EMPTY, NOWHERE, PLACES, SIDE, UNIT, WALL, Array
from arena.engine.state.rule_set import Rules
from arena.engine.state.units import (
    FIRST_EFFECT,
    HELD_FIELDS,
    UNIT_PARTS,
    UnitInfo,
    fields_of,
    offset,
    status_names,
)
from arena.engine.state.vocabulary import ATTRIBUTE_NAMES, RANKS, REVEALED, SLOTS

_BOARD = offset(BATTLE, "board")
_TURN = fields_of(BATTLE, "turn active actions_taken")
_STATED = fields_of(
    UNIT,
    "initiative_points health mana energy attributes role cell slot_count abilities cooldowns "
    "last_seen seen_count seen seen_ready seen_all buff_count effect_count",
)


def walls_of(state: Array) -> list[int]:
    return (state["board"][0, :CELLS] == WALL).nonzero()[0].tolist()


def unit_json(content: bytes, rules: Rules, known_teams: tuple[int, ...], derived: bool) -> dict[str, Any]:
    """One unit's record as JSON. It depends on nothing but the arguments, so a caller may cache it."""
    unit = UnitInfo(content, rules)
    is_known = unit.team in known_teams or unit.traits & REVEALED
    obj: dict[str, Any] = {
        "role": unit.role,
        "attributes": unit.attributes,
        "at": unit.at and [*unit.at],
        "health": unit.health,
        "mana": unit.mana,
        "energy": unit.energy,
        "initiative_points": unit.initiative_points,
        "abilities": _abilities(rules, unit.slots(), "cooldown") if is_known else [],
        "effects": [_effect(rules, *entry) for entry in unit.entries()],
    }
    if unit.last_seen:
        obj["last_seen"] = [*unit.last_seen]
    if seen := _abilities(rules, unit.seen(), "ready"):
        obj["seen"] = seen
    if unit.seen_all:
        obj["seen_all"] = True
    if derived:
        obj["max_health"], obj["max_mana"], obj["max_energy"] = (
            unit.max_health,
            unit.max_mana,
            unit.max_energy,
        )
        obj["statuses"] = status_names(unit.traits)
    return obj


def to_position(
    state: Array,
    rules: Rules,
    known_teams: tuple[int, ...],
    derived: bool = False,
    write_unit: Callable[..., Any] = unit_json,
) -> dict[str, Any]:
    """The position, without the abilities of other teams' unrevealed units. Memory is written only if held."""
    content = state.tobytes()
    turn, active, actions_taken = _TURN.unpack(content)
    position = {
        "walls": [[cell // SIDE, cell % SIDE] for cell in walls_of(state)],
        "turn": turn,
        "active": active,
        "units": [write_unit(content[part], rules, known_teams, derived) for part in UNIT_PARTS],
    }
    if actions_taken:
        position["actions_taken"] = actions_taken
    return position


def _abilities(rules: Rules, slots: Iterable[tuple[int, int]], key: str) -> list[dict[str, Any]]:
    names = rules.ability_ids
    return [{"id": names[row // RANKS], "rank": row % RANKS + 1, key: timer} for row, timer in slots]


def _effect(rules: Rules, amount: int, row: int, left: int, stacks: int, caster: int) -> dict[str, Any]:
    name = rules.effect_ids[row // RANKS]
    effect = {"id": name, "rank": row % RANKS + 1, "caster": caster, "left": left, "stacks": stacks}
    if rules.keeps_amount[row]:
        effect["amount"] = amount
    return effect


def from_position(position: Any, rules: Rules) -> Array:
    """The record of a position that has been checked. It still needs `settle`."""
    memory = bytearray(_TURN.pack(position["turn"], position["active"], position.get("actions_taken", 0)))
    memory[_BOARD : _BOARD + PLACES] = bytes([EMPTY]) * PLACES
    for x, y in position["walls"]:
        memory[_BOARD + x * SIDE + y] = WALL
    for part, unit in zip(UNIT_PARTS, position["units"], strict=True):
        _write_unit(memory, part.start, unit, rules)
    return np.frombuffer(memory, BATTLE)


def _write_unit(memory: bytearray, start: int, unit: dict[str, Any], rules: Rules) -> None:
    buffs: list[tuple[int, ...]] = []
    debuffs: list[tuple[int, ...]] = []
    for effect in unit["effects"]:
        row = rules.effect_index[effect["id"]] * RANKS + effect["rank"] - 1
        entry = effect.get("amount", 0), row, effect["left"], effect.get("stacks", 1), effect["caster"]
        (buffs if rules.is_buff[row] else debuffs).append(entry)
    _STATED.pack_into(
        memory, start, unit["initiative_points"], unit["health"], unit["mana"], unit["energy"],
        *map(unit["attributes"].get, ATTRIBUTE_NAMES), rules.role_index[unit["role"]], _cell(unit["at"]),
        *_slots(unit["abilities"], "cooldown", rules), _cell(unit.get("last_seen")),
        *_slots(unit.get("seen", ()), "ready", rules), unit.get("seen_all", False), len(buffs), len(unit["effects"]),
    )  # fmt: skip
    for place, held in enumerate(buffs + debuffs):
        HELD_FIELDS.pack_into(memory, start + FIRST_EFFECT + place * HELD_FIELDS.size, *held)


def _cell(at: Sequence[int] | None) -> int:
    return at[0] * SIDE + at[1] if at else NOWHERE


def _slots(held: Sequence[dict[str, Any]], timer: str, rules: Rules) -> list[int]:
    """How many there are, their rows, and their timers."""
    numbers = [len(held)] + [0] * (2 * SLOTS)
    for place, one in enumerate(held, 1):
        numbers[place] = rules.ability_index[one["id"]] * RANKS + one["rank"] - 1
        numbers[place + SLOTS] = one.get(timer, 0)
    return numbers
