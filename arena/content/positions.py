"""Positions and views read from JSON. TypedDicts, since whole files of samples pass through here."""

from typing import Annotated, Any, Literal, NotRequired, TypedDict

from pydantic import ConfigDict, Field, TypeAdapter, with_config

from arena.checking import at, check, known
from arena.engine.battle import Battle, View
from arena.engine.rules import soundness
from arena.engine.rules.dice import derive_seed
from arena.engine.rules.soundness import SOUND, Fault, settle_checked
from arena.engine.scratch import this_thread
from arena.engine.state.position import from_position
from arena.engine.state.records import MAX_EFFECTS, SIDE, WALL, Array
from arena.engine.state.rule_set import Rules
from arena.engine.state.units import UNIT_PARTS, UnitInfo
from arena.engine.state.vocabulary import (
    ACTIONS_PER_TURN,
    POOL_NAMES,
    RANKS,
    SLOTS,
    SPECTATOR,
    UNITS,
)
from arena.errors import DataError

Coordinate = Annotated[int, Field(ge=0, le=SIDE - 1)]
Cell = tuple[Coordinate, Coordinate]
Index = Annotated[int, Field(ge=0, le=UNITS - 1)]
Stacks = Annotated[int, Field(ge=1, le=10_000)]
Points = Annotated[float, Field(ge=0, le=1e9)]
ActionsTaken = Annotated[int, Field(ge=0, le=ACTIONS_PER_TURN)]
Rank = Annotated[int, Field(ge=1, le=RANKS)]
Turns = Annotated[int, Field(ge=0, le=10_000)]
Count = Annotated[int, Field(ge=0, le=1_000_000_000)]
Attribute = Annotated[int, Field(ge=0, le=10_000)]
_EXACT = ConfigDict(extra="forbid")


class Attributes(TypedDict):
    strength: Attribute
    dexterity: Attribute
    intellect: Attribute


@with_config(_EXACT)
class Carried(TypedDict):
    id: str
    rank: Rank
    cooldown: NotRequired[Turns]


class Seen(TypedDict):
    id: str
    rank: Rank
    ready: Count


@with_config(_EXACT)
class Held(TypedDict):
    id: str
    rank: Rank
    caster: Index
    left: Turns
    stacks: NotRequired[Stacks]
    amount: NotRequired[Count]


class Unit(TypedDict):
    role: str
    attributes: Attributes
    at: Cell | None
    health: Count
    mana: Count
    energy: Count
    initiative_points: Points
    abilities: Annotated[list[Carried], Field(max_length=SLOTS)]
    effects: Annotated[list[Held], Field(max_length=MAX_EFFECTS)]
    last_seen: NotRequired[Cell | None]
    seen: NotRequired[Annotated[list[Seen], Field(max_length=SLOTS)]]
    seen_all: NotRequired[bool]


class Position(TypedDict):
    version: NotRequired[Literal[1]]
    walls: Annotated[list[Cell], Field(max_length=SIDE * SIDE)]
    turn: Count
    active: Index
    actions_taken: NotRequired[ActionsTaken]
    units: Annotated[list[Unit], Field(min_length=UNITS, max_length=UNITS)]


class ViewPosition(Position):
    team: Literal[0, 1] | None


_FAULTS = {
    soundness.CARRIED_TWICE: "abilities: one is carried twice",
    soundness.DEAD_HOLDS: "effects: a dead unit holds none",
    soundness.NO_CELL: "at: only an invisible enemy in a view has no cell",
}
_POSITION, _VIEW = TypeAdapter(Position), TypeAdapter(ViewPosition)


def battle_from_json(obj: Any, rules: Rules, seed: int, source: str) -> Battle:
    position = check(_POSITION, obj, source)
    with at(source):
        return Battle(_settled(position, rules, 0b11, derive_seed(seed, "dice")).tobytes(), rules)


def view_from_json(obj: Any, rules: Rules, source: str) -> View:
    position = check(_VIEW, obj, source)
    with at(source):
        return checked_view(position, rules)


def checked_view(position: ViewPosition, rules: Rules) -> View:
    """The view in a position whose shape pydantic has already checked."""
    team = position["team"]
    state = _settled(position, rules, 0 if team is None else 1 << team, 0)
    this_thread.scratch.conceal(state, SPECTATOR if team is None else team)
    return View(state.tobytes(), rules, team)


def _settled(position: Position, rules: Rules, known_teams: int, dice: int) -> Array:
    for index, unit in enumerate(position["units"]):
        _check_names(unit, rules, index)
    state = from_position(position, rules)
    fault = settle_checked(state, rules.tables, known_teams, dice)
    if fault[0] != SOUND:
        raise DataError(fault_in_words(fault, state, rules))
    return state


def _check_names(unit: Any, rules: Rules, index: int) -> None:
    """Spell each as the rules do."""
    if unit["role"] not in rules.role_index:
        with at(f"units[{index}].role"):
            unit["role"] = known(unit["role"], rules.role_index, "role")
    for field, names in (
        ("abilities", rules.ability_index),
        ("seen", rules.ability_index),
        ("effects", rules.effect_index),
    ):
        for place, entry in enumerate(unit.get(field, ())):
            if entry["id"] not in names:
                with at(f"units[{index}].{field}[{place}].id"):
                    entry["id"] = known(entry["id"], names, "effect" if field == "effects" else "ability")


def fault_in_words(fault: Fault, state: Array, rules: Rules) -> str:
    kind, index, which = fault
    unit = UnitInfo(state.tobytes()[UNIT_PARTS[index]], rules)
    if kind == soundness.NO_ROOM:
        return "walls: they leave no room for the invisible units"
    if kind == soundness.ABOVE_MAXIMUM:
        pool = POOL_NAMES[which]
        words = (
            f"{pool}: {getattr(unit, pool)} is above this unit's maximum of {getattr(unit, f'max_{pool}')}"
        )
    elif kind == soundness.CELL_TAKEN:
        words = f"at: {'a wall' if which == WALL else f'unit {which}'} is already on {list(unit.at or ())}"
    elif kind == soundness.OVERSTACKED:
        name = unit.effects[which].id
        words = f"effects: {name} stacks at most {rules.source['effects'][name].get('max_stacks', 1)} times"
    elif kind == soundness.MISTIMED:
        words = f"effects: {unit.effects[which].id}: left must be 0 for a permanent effect, and only for one"
    else:
        words = _FAULTS[kind]
    return f"units[{index}].{words}"
