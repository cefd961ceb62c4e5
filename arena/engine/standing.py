"""What a battle and a view have in common: a position that can be read and drawn."""

from typing import Any, NamedTuple

import numpy as np

from arena.engine.actions import Cell
from arena.engine.drawing.svg import draw_svg
from arena.engine.drawing.text import draw_board
from arena.engine.forecast.order import play_order
from arena.engine.rules.pressure import Pressure, pressure_at
from arena.engine.scratch import this_thread
from arena.engine.state.position import walls_of
from arena.engine.state.records import BATTLE, SIDE, Array, new_state
from arena.engine.state.rule_set import Rules
from arena.engine.state.units import UNIT_PARTS, UnitInfo, offset
from arena.engine.state.vocabulary import NONE, REASON_NAMES, STUNNED, TEAM_SIZE


class Result(NamedTuple):
    """`winner` is a team, or None for a draw."""

    winner: int | None
    reason: str

    def to_json(self) -> dict[str, Any]:
        return self._asdict()

    def __str__(self) -> str:
        outcome = "Draw" if self.winner is None else f"Team {self.winner} wins"
        return f"{outcome} ({self.reason.replace('_', ' ')})"


# These fields are small, so their low bytes can be read straight from memory, ten times as fast as through NumPy.
_ACTIVE, _REASON = offset(BATTLE, "active"), offset(BATTLE, "reason")


class Standing:
    """`state` is the record that kernels take, and `memory` the same bytes."""

    __slots__ = ("memory", "rules", "state")
    memory: bytearray
    rules: Rules
    state: Array

    @property
    def turn(self) -> int:
        """The number of turns ended so far."""
        return self.state["turn"].item()

    @property
    def active(self) -> int:
        """The index of the unit to act; 0-2 are team 0."""
        return self.memory[_ACTIVE]

    @property
    def team_to_act(self) -> int:
        return self.memory[_ACTIVE] // TEAM_SIZE

    @property
    def must_pass(self) -> bool:
        """Whether the unit to act is stunned or dead."""
        units = self.state["units"][0]
        return bool(units["health"][self.active] == 0 or units["traits"][self.active] & STUNNED)

    @property
    def result(self) -> Result | None:
        reason = self.memory[_REASON]
        if not reason:
            return None
        winner = self.state["winner"].item()
        return Result(None if winner == NONE else winner, REASON_NAMES[reason])

    @property
    def pressure(self) -> Pressure:
        """How far damage has risen and the fire has spread, and what is coming."""
        return pressure_at(self.rules, self.turn)

    @property
    def walls(self) -> list[Cell]:
        return [divmod(cell, SIDE) for cell in walls_of(self.state)]

    @property
    def units(self) -> list[UnitInfo]:
        content = bytes(self.memory)
        return [UnitInfo(content[part], self.rules) for part in UNIT_PARTS]

    def turn_order(self, turns: int = 10) -> list[int]:
        """The unit to act, then those that would follow if each only ended its turn. It stops at the battle's end."""
        order = np.empty(max(0, turns), np.int8)
        count = play_order(new_state(self.memory), self.rules.tables, this_thread.scratch.work, order)
        return order[:count].tolist()

    def _repr_svg_(self) -> str:
        return draw_svg(self.walls, self.units, None if self.result else self.active, self.pressure.rings)

    def __str__(self) -> str:
        """The board, beside a line for each unit."""
        units, pressure = self.units, self.pressure
        marks = {(x, y): "~" for x in range(SIDE) for y in range(SIDE) if pressure.burns((x, y))}
        marks |= dict.fromkeys(self.walls, "#")
        marks |= {unit.at: str(unit.index) for unit in units if unit.at and unit.alive}
        limit = f" of {self.rules.turn_limit}" if self.rules.turn_limit else ""
        notes = [str(self.result or f"Turn {self.turn + 1}{limit}"), "" if self.result else str(pressure)]
        for unit in units:
            mark = ">" if unit.index == self.active and not self.result else " "
            effects = ", ".join(f"{effect.id} {effect.left or ''}".strip() for effect in unit.effects)
            pools = f"{unit.health:>5}/{unit.max_health:<5} mana {unit.mana:<5} energy {unit.energy:<5}"
            notes.append(f"{mark} {unit.name:<11} {pools + effects if unit.alive else ' dead'}")
        return draw_board(marks, notes)
