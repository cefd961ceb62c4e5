"""A set of rules: the kernel's tables, with the names that its numbers stand for."""

import hashlib
import json
from functools import cached_property
from typing import Any

from arena.engine.actions import Action
from arena.engine.state.records import CELLS, SIDE, Array
from arena.engine.state.vocabulary import (
    AIMS,
    AT_UNIT,
    BUFF,
    CELL,
    END_TURN,
    FIRST_ABILITY_VERB,
    MOVE_VERB,
    RANKS,
    UNITS,
)


class Rules:
    """Made by `arena.load_rules`. Treat it as read-only: battles share it."""

    def __init__(self, source: dict[str, Any], tables: Array) -> None:
        self.source = source
        self.tables = tables
        self.turn_limit: int | None = source["options"]["turn_limit"]
        # What was stored before there were rulesets names none.
        self.ruleset: str = source["options"].get("ruleset", {"name": "classic"})["name"]
        self.presets: dict[str, dict[str, Any]] = source["presets"]
        self.ability_ids: tuple[str, ...] = tuple(source["abilities"])
        self.effect_ids: tuple[str, ...] = tuple(source["effects"])
        self.role_ids: tuple[str, ...] = tuple(source["roles"])
        self.ability_index = {name: index for index, name in enumerate(self.ability_ids)}
        self.effect_index = {name: index for index, name in enumerate(self.effect_ids)}
        self.role_index = {name: index for index, name in enumerate(self.role_ids)}
        self.ability_rows = tables["abilities"][0]
        self.effect_rows = tables["effects"][0]
        self.keeps_amount: list[bool] = self.effect_rows["keeps_amount"].tolist()
        self.is_buff: list[bool] = (self.effect_rows["traits"] & BUFF != 0).tolist()
        takes_cell = (self.ability_rows["target"].reshape(-1, RANKS) == CELL).any(axis=1)
        self.cell_ability_count = int(takes_cell.sum())
        # Every action exists once, so listing legal actions creates none.
        self.actions = self._all_actions(takes_cell)
        self.codes = {action: code for code, action in self.actions.items()}
        self.action_at = self.actions.__getitem__

    def _all_actions(self, takes_cell: Array) -> dict[int, Action]:
        actions = {END_TURN: Action("end_turn")}
        actions |= {MOVE_VERB * AIMS + cell: Action("move", to=divmod(cell, SIDE)) for cell in range(CELLS)}
        for index, name in enumerate(self.ability_ids):
            first = (FIRST_ABILITY_VERB + index) * AIMS
            actions |= {first + AT_UNIT + unit: Action("ability", name, unit) for unit in range(UNITS)}
            if takes_cell[index]:
                actions |= {
                    first + cell: Action("ability", name, to=divmod(cell, SIDE)) for cell in range(CELLS)
                }
        return actions

    def to_json(self) -> dict[str, Any]:
        """Everything these rules were made from; `arena.rules_from_json` reads it."""
        return json.loads(json.dumps(self.source))

    @cached_property
    def digest(self) -> str:
        """Equal for equal rules."""
        return hashlib.sha256(json.dumps(self.source).encode()).hexdigest()

    def ability_at(self, row: int) -> tuple[str, int]:
        """The id and rank of a row of the ability table."""
        return self.ability_ids[row // RANKS], row % RANKS + 1

    def ability_name(self, ability: str) -> str:
        return self.source["abilities"][ability]["name"]

    def effect_name(self, effect: str) -> str:
        return self.source["effects"][effect]["name"]

    def use_class(self, ability: str) -> list[float]:
        """The ability's seven behaviour tags, in the order of `BEHAVIOUR_NAMES`."""
        return self.ability_rows["use_class"][self.ability_index[ability] * RANKS].tolist()

    def __repr__(self) -> str:
        return f"<Rules: {self.ruleset}, {len(self.ability_ids)} abilities, turn limit {self.turn_limit}>"
