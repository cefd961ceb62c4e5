"""A battle's record as JSON, and back. Whole columns move at a time, since NumPy is slow field by field."""

from typing import Any

from arena.engine.rules import Rules
from arena.engine.state import CELLS, EMPTY, NOWHERE, SIDE, WALL, Array, new_state
from arena.engine.vocabulary import (
    ATTRIBUTE_NAMES,
    BUFF,
    INVISIBLE,
    RANKS,
    REVEALED,
    SLOTS,
    TEAM_SIZE,
)

_COLUMNS = (
    "role", "attributes", "cell", "health", "mana", "energy", "initiative_points", "traits", "slot_count",
    "abilities", "cooldowns", "effect_count", "last_seen", "seen_count", "seen", "seen_ready", "seen_all",
)  # fmt: skip
_NO_SLOTS = [0] * SLOTS


def cell_json(cell: int) -> list[int] | None:
    return [cell // SIDE, cell % SIDE] if cell < CELLS else None


def walls_of(state: Array) -> list[int]:
    return (state["board"][0, :CELLS] == WALL).nonzero()[0].tolist()


def to_position(state: Array, rules: Rules, known_teams: tuple[int, ...]) -> dict[str, Any]:
    """The position, without the abilities of other teams' unrevealed units. Memory is written only if held."""
    columns = state["units"][0]
    entries = columns["effects"]
    units = []
    for index, row in enumerate(zip(*[columns[name].tolist() for name in _COLUMNS], strict=True)):
        role, attributes, cell, health, mana, energy, points, traits, slots = row[:9]
        abilities, cooldowns, effects, last_seen, seen_count, seen, seen_ready, seen_all = row[9:]
        is_known = index // TEAM_SIZE in known_teams or traits & REVEALED
        unit = {
            "role": rules.role_ids[role],
            "attributes": dict(zip(ATTRIBUTE_NAMES, attributes, strict=True)),
            "at": cell_json(cell),
            "health": health,
            "mana": mana,
            "energy": energy,
            "initiative_points": points,
            "abilities": _abilities(rules, abilities[: slots if is_known else 0], "cooldown", cooldowns),
            "effects": [_effect(rules, *entry) for entry in entries[index, :effects].tolist()]
            if effects
            else [],
        }
        if traits & INVISIBLE and last_seen != NOWHERE:
            unit["last_seen"] = cell_json(last_seen)
        if seen_count:
            unit["seen"] = _abilities(rules, seen[:seen_count], "ready", seen_ready)
        if seen_all:
            unit["seen_all"] = True
        units.append(unit)
    position = {
        "walls": [[cell // SIDE, cell % SIDE] for cell in walls_of(state)],
        "turn": state["turn"].item(),
        "active": state["active"].item(),
        "units": units,
    }
    if actions_taken := state["actions_taken"].item():
        position["actions_taken"] = actions_taken
    return position


def _abilities(rules: Rules, rows: list[int], key: str, timers: list[int]) -> list[dict[str, Any]]:
    names = rules.ability_ids
    return [
        {"id": names[row // RANKS], "rank": row % RANKS + 1, key: timer}
        for row, timer in zip(rows, timers, strict=False)
    ]


def _effect(
    rules: Rules, amount: int, row: int, left: int, stacks: int, caster: int, _: bool
) -> dict[str, Any]:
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
