"""A battle's record as JSON, and back. Many fields move at a time, since NumPy is slow field by field."""

from collections.abc import Callable, Iterable
from typing import Any

from arena.engine.rules import Rules
from arena.engine.state import BATTLE, CELLS, EMPTY, NOWHERE, SIDE, WALL, Array, new_state
from arena.engine.units import UNIT_PARTS, UnitInfo, field_reader, status_names
from arena.engine.vocabulary import (
    ATTRIBUTE_NAMES,
    BUFF,
    RANKS,
    REVEALED,
    SLOTS,
)

_NO_SLOTS = [0] * SLOTS
_read_turn = field_reader(BATTLE, "turn active actions_taken").unpack


def cell_json(cell: int) -> list[int] | None:
    return [cell // SIDE, cell % SIDE] if cell < CELLS else None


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
    turn, active, actions_taken = _read_turn(content)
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
    state = new_state()
    board = state["board"][0]
    board[:] = EMPTY
    board[[x * SIDE + y for x, y in position["walls"]]] = WALL
    state["turn"], state["active"] = position["turn"], position["active"]
    state["actions_taken"] = position.get("actions_taken", 0)
    units, columns = position["units"], state["units"][0]
    for name in ("health", "mana", "energy", "initiative_points"):
        columns[name] = [unit[name] for unit in units]
    columns["role"] = [rules.role_index[unit["role"]] for unit in units]
    columns["attributes"] = [[unit["attributes"][name] for name in ATTRIBUTE_NAMES] for unit in units]
    columns["seen_all"] = [unit.get("seen_all", False) for unit in units]
    for column, key in (("cell", "at"), ("last_seen", "last_seen")):
        cells = [unit.get(key) for unit in units]
        columns[column] = [cell[0] * SIDE + cell[1] if cell else NOWHERE for cell in cells]
    index_of = rules.ability_index
    for key, count, timers, timer in (
        ("abilities", "slot_count", "cooldowns", "cooldown"),
        ("seen", "seen_count", "seen_ready", "ready"),
    ):
        lists = [unit.get(key, ()) for unit in units]
        columns[count] = [len(held) for held in lists]
        columns[key] = [
            [index_of[one["id"]] * RANKS + one["rank"] - 1 for one in held] + _NO_SLOTS[len(held) :]
            for held in lists
        ]
        columns[timers] = [[one.get(timer, 0) for one in held] + _NO_SLOTS[len(held) :] for held in lists]
    for index, unit in enumerate(units):
        if unit.get("effects"):
            _load_effects(columns, index, unit["effects"], rules)
    return state


def _load_effects(columns: Array, index: int, effects: list[dict[str, Any]], rules: Rules) -> None:
    traits = rules.effect_rows["traits"]
    buffs: list[tuple[int, ...]] = []
    debuffs: list[tuple[int, ...]] = []
    for effect in effects:
        row = rules.effect_index[effect["id"]] * RANKS + effect["rank"] - 1
        entry = (
            effect.get("amount", 0),
            row,
            effect["left"],
            effect.get("stacks", 1),
            effect["caster"],
            False,
        )
        (buffs if traits[row] & BUFF else debuffs).append(entry)
    columns["effects"][index, : len(effects)] = buffs + debuffs
    columns["buff_count"][index] = len(buffs)
    columns["effect_count"][index] = len(effects)
