"""Why an action is illegal, in words. It is worked out on the acting team's view, so it cannot leak."""

from enum import StrEnum
from typing import Any

from arena.engine.actions import Action
from arena.engine.rules import legality
from arena.engine.scratch import this_thread
from arena.engine.standing import Standing
from arena.engine.state.records import SIDE, new_state
from arena.engine.state.units import UnitInfo
from arena.engine.state.vocabulary import END_TURN, RANKS, TARGET_NAMES, UNITS
from arena.engine.state.work import FAIR
from arena.errors import ArenaError


class Refusal(StrEnum):
    NOT_AN_ACTION = "not_an_action"
    NOT_YOUR_TURN = "not_your_turn"
    BATTLE_OVER = "battle_over"
    DEAD = "dead"
    STUNNED = "stunned"
    IMMOBILIZED = "immobilized"
    DISARMED = "disarmed"
    SILENCED = "silenced"
    NOT_CARRIED = "not_carried"
    COOLING_DOWN = "cooling_down"
    NOT_ENOUGH_ENERGY = "not_enough_energy"
    NOT_ENOUGH_MANA = "not_enough_mana"
    WRONG_TARGET = "wrong_target"
    OUT_OF_RANGE = "out_of_range"
    OUT_OF_SIGHT = "out_of_sight"
    CELL_NOT_OPEN = "cell_not_open"
    REQUIREMENT_UNMET = "requirement_unmet"


class IllegalActionError(ArenaError, ValueError):
    """The action was refused and nothing changed. `code` is for programs, the message for people."""

    def __init__(self, code: Refusal, message: str) -> None:
        super().__init__(code, message)
        self.code = code

    def __str__(self) -> str:
        return self.args[1]


_WORDS = {
    legality.BATTLE_OVER: (Refusal.BATTLE_OVER, "The battle is over"),
    legality.IS_DEAD: (Refusal.DEAD, "{unit.name} is dead and can only end its turn"),
    legality.IS_STUNNED: (Refusal.STUNNED, "{unit.name} is stunned and can only end its turn"),
    legality.IS_IMMOBILIZED: (Refusal.IMMOBILIZED, "{unit.name} is immobilized and cannot move or jump"),
    legality.IS_DISARMED: (Refusal.DISARMED, "{what} is a weapon ability, and {unit.name} is disarmed"),
    legality.IS_SILENCED: (Refusal.SILENCED, "{what} is a spell, and {unit.name} is silenced"),
    legality.NOT_CARRIED: (Refusal.NOT_CARRIED, "{unit.name} does not carry {what}"),
    legality.COOLING_DOWN: (Refusal.COOLING_DOWN, "{what} is on cooldown (turns left: {cooldown})"),
    legality.NO_ENERGY: (
        Refusal.NOT_ENOUGH_ENERGY,
        "{what} needs {energy} energy, but {unit.name} has {unit.energy}",
    ),
    legality.NO_MANA: (
        Refusal.NOT_ENOUGH_MANA,
        "{what} needs more than {mana} mana, but {unit.name} has {unit.mana}",
    ),
    legality.WRONG_TARGET: (Refusal.WRONG_TARGET, "{what} must be aimed at {takes}, not at {aim}"),
    legality.OUT_OF_RANGE: (Refusal.OUT_OF_RANGE, "{what} has range {range}, and {aim} is farther away"),
    legality.OUT_OF_SIGHT: (Refusal.OUT_OF_SIGHT, "A wall hides {aim} from {unit.name}"),
    legality.NOT_OPEN: (Refusal.CELL_NOT_OPEN, "There is a wall or a unit on {aim}"),
    legality.UNMET: (Refusal.REQUIREMENT_UNMET, "{what} requires {requires}, which {aim} does not meet"),
}
_TAKES = {
    "self": "the caster",
    "enemy": "a living, visible enemy",
    "ally": "a living ally",
    "other_ally": "another living ally",
    "any": "a living ally or visible enemy",
    "cell": "a cell",
}


def explain(view: Standing, action: Any) -> IllegalActionError | None:
    """The error for an action of the unit to act, or None if it is legal."""
    rules = view.rules
    code = rules.codes.get(action) if isinstance(action, Action) and _is_hashable(action) else None
    scratch = this_thread.scratch
    refused = -scratch.advance(new_state(view.memory), rules.tables, scratch.work, code or END_TURN, FAIR)
    if refused > 0:
        reason, words = _WORDS[refused]
        return IllegalActionError(reason, words.format(**_details(view, action)) if code else words)
    return _nonsense(view, action) if code is None else None


def _is_hashable(action: Action) -> bool:
    return isinstance(action.to, tuple | None)


def _nonsense(view: Standing, action: Any) -> IllegalActionError:
    if not isinstance(action, Action) or not _is_hashable(action):
        return IllegalActionError(Refusal.NOT_AN_ACTION, f"{action!r:.100} is not an arena.Action")
    if action.ability is not None and action.ability not in view.rules.ability_index:
        return IllegalActionError(Refusal.NOT_CARRIED, f"There is no ability {action.ability!r:.100}")
    bounds = f"cells run from 0,0 to {SIDE - 1},{SIDE - 1}, units from 0 to {UNITS - 1}, and few abilities take a cell"
    return IllegalActionError(Refusal.WRONG_TARGET, f'"{action!s:.100}" has no such target: {bounds}')


def _details(view: Standing, action: Action) -> dict[str, Any]:
    rules, units = view.rules, view.units
    unit: UnitInfo = units[view.active]
    aim = f"cell {action.to[0]},{action.to[1]}" if action.to else units[action.target or 0].name
    details = {"unit": unit, "aim": aim, "what": "A move", "energy": unit.move_cost, "range": 1}
    if action.ability:
        details["what"] = rules.ability_name(action.ability)
    for carried in unit.abilities:
        if carried.id == action.ability:
            row = rules.ability_rows[rules.ability_index[carried.id] * RANKS + carried.rank - 1]
            details |= {
                "cooldown": carried.cooldown,
                "energy": f"more than {row['energy']}",
                "mana": row["mana"],
                "range": row["range"],
                "takes": _TAKES[TARGET_NAMES[row["target"]]],
                "requires": rules.source["abilities"][carried.id].get("requires", "").replace("_", " "),
            }
    return details
