"""Positions and views read from JSON. TypedDicts, since a million samples pass through here."""

from typing import Annotated, Any, Literal, NotRequired

from pydantic import ConfigDict, Field, TypeAdapter, with_config
from typing_extensions import TypedDict

from arena.checking import at, check, known
from arena.engine.battle import Battle, View
from arena.engine.rules.dice import derive_seed
from arena.engine.rules.setup import settle_one
from arena.engine.scratch import this_thread
from arena.engine.state.position import from_position
from arena.engine.state.records import MAX_EFFECTS, SIDE, UNIT, Array
from arena.engine.state.rule_set import Rules
from arena.engine.state.units import UNIT_PARTS, fields_of
from arena.engine.state.vocabulary import (
    ACTIONS_PER_TURN,
    POOL_NAMES,
    RANKS,
    SLOTS,
    SPECTATOR,
    TEAM_SIZE,
    UNITS,
)
from arena.errors import DataError

Coordinate = Annotated[int, Field(ge=0, lt=SIDE)]
Cell = tuple[Coordinate, Coordinate]
Index = Annotated[int, Field(ge=0, lt=UNITS)]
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
    stacks: NotRequired[Annotated[int, Field(ge=1)]]
    amount: NotRequired[Count]


class Unit(TypedDict):
    role: str
    attributes: Attributes
    at: Cell | None
    health: Count
    mana: Count
    energy: Count
    initiative_points: Annotated[float, Field(ge=0, le=1e9)]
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
    actions_taken: NotRequired[Annotated[int, Field(ge=0, le=ACTIONS_PER_TURN)]]
    units: Annotated[list[Unit], Field(min_length=UNITS, max_length=UNITS)]


class ViewPosition(Position):
    team: Literal[0, 1] | None


_POOLS = fields_of(UNIT, "health mana energy max_health max_mana max_energy")
_POSITION, _VIEW = TypeAdapter(Position), TypeAdapter(ViewPosition)


def battle_from_json(obj: Any, rules: Rules, seed: int, source: str) -> Battle:
    position = check(_POSITION, obj, source)
    with at(source):
        return Battle(_settled(position, rules, (0, 1), derive_seed(seed, "dice")).tobytes(), rules)


def view_from_json(obj: Any, rules: Rules, source: str) -> View:
    position = check(_VIEW, obj, source)
    with at(source):
        return checked_view(position, rules)


def checked_view(position: ViewPosition, rules: Rules) -> View:
    """The view in a position whose shape pydantic has already checked."""
    team = position["team"]
    state = _settled(position, rules, (team,), 0)
    this_thread.scratch.conceal(state, SPECTATOR if team is None else team)
    return View(state.tobytes(), rules, team)


def _settled(position: Position, rules: Rules, known_teams: tuple[int | None, ...], dice: int) -> Array:
    taken = dict.fromkeys(position["walls"], "a wall")
    for index, unit in enumerate(position["units"]):
        try:
            _check_unit(unit, rules, index // TEAM_SIZE in known_teams)
            if unit["health"] and unit["at"]:
                if unit["at"] in taken:
                    raise DataError(f"at: {taken[unit['at']]} is already on {list(unit['at'])}")
                taken[unit["at"]] = f"unit {index}"
        except DataError as error:
            raise DataError(f"units[{index}].{error}") from None
    if len(taken) + sum(not unit["at"] for unit in position["units"]) > SIDE * SIDE:
        raise DataError("walls: they leave no room for the invisible units")
    state = from_position(position, rules)
    settle_one(state, rules.tables, dice)
    content = state.tobytes()
    for index, part in enumerate(UNIT_PARTS):
        pools = _POOLS.unpack_from(content, part.start)
        for pool, held, most in zip(POOL_NAMES, pools, pools[len(POOL_NAMES) :], strict=False):
            if held > most:
                raise DataError(f"units[{index}].{pool}: {held} is above this unit's maximum of {most}")
    return state


def _check_unit(unit: Any, rules: Rules, is_known: bool) -> None:
    """Check the names, and spell each as the rules do."""
    if unit["role"] not in rules.role_index:
        with at("role"):
            unit["role"] = known(unit["role"], rules.role_index, "role")
    for field, names in (
        ("abilities", rules.ability_index),
        ("seen", rules.ability_index),
        ("effects", rules.effect_index),
    ):
        for place, entry in enumerate(unit.get(field, ())):
            if entry["id"] not in names:
                with at(f"{field}[{place}].id"):
                    entry["id"] = known(entry["id"], names, "effect" if field == "effects" else "ability")
    if len({ability["id"] for ability in unit["abilities"]}) < len(unit["abilities"]):
        raise DataError("abilities: one is carried twice")
    if unit["effects"] and not unit["health"]:
        raise DataError("effects: a dead unit holds none")
    effects = rules.source["effects"]
    for place, held in enumerate(unit["effects"]):
        effect = effects[held["id"]]
        if held.get("stacks", 1) > effect.get("max_stacks", 1):
            raise DataError(
                f"effects[{place}].stacks: {held['id']} stacks at most {effect.get('max_stacks', 1)} times"
            )
        if (held["left"] == 0) == ("duration" in effect):
            raise DataError(f"effects[{place}].left: must be 0 for a permanent effect, and only for one")
    if unit["at"] is None and (
        is_known
        or not any("invisible" in effects[held["id"]].get("statuses", ()) for held in unit["effects"])
    ):
        raise DataError("at: only an invisible enemy in a view has no cell")
