"""A unit as plain Python values, for bots and people to read."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from arena.engine.actions import Cell
from arena.engine.rules import Rules
from arena.engine.state import Unit
from arena.engine.vocabulary import STAT_NAMES, STATUSES


class AbilityInfo(NamedTuple):
    id: str
    rank: int
    cooldown: int


class EffectInfo(NamedTuple):
    id: str
    rank: int
    caster: int
    left: int
    stacks: int
    amount: int = 0


@dataclass(frozen=True)
class UnitInfo:
    """A snapshot. In a view, `at` is None for an invisible enemy, and a hidden enemy's `abilities` are
    those it was seen to use, with the cooldowns counted down since."""

    index: int
    team: int
    role: str
    at: Cell | None
    last_seen: Cell | None
    health: int
    mana: int
    energy: int
    max_health: int
    max_mana: int
    max_energy: int
    move_cost: int
    weapon_damage: tuple[int, int]
    initiative_points: float
    stats: dict[str, float]
    statuses: frozenset[str]
    abilities: tuple[AbilityInfo, ...]
    effects: tuple[EffectInfo, ...]

    @property
    def alive(self) -> bool:
        return self.health > 0

    @property
    def name(self) -> str:
        return unit_name(self.role, self.index)


def unit_name(role: str, index: int) -> str:
    return f"{role.replace('_', ' ').title()} {index}"


def status_names(traits: int) -> list[str]:
    return [name for name, status in STATUSES.items() if traits & status] if traits else []


def read_unit(unit: Unit, written: dict[str, Any], rules: Rules) -> UnitInfo:
    """Join a unit's JSON with what its record derives."""
    slots = zip(unit["abilities"][: unit["slot_count"]].tolist(), unit["cooldowns"].tolist(), strict=False)
    at, last_seen = written["at"], written.get("last_seen")
    return UnitInfo(
        index=int(unit["index"]),
        team=int(unit["team"]),
        role=written["role"],
        at=at and tuple(at),
        last_seen=last_seen and tuple(last_seen),
        health=written["health"],
        mana=written["mana"],
        energy=written["energy"],
        max_health=int(unit["max_health"]),
        max_mana=int(unit["max_mana"]),
        max_energy=int(unit["max_energy"]),
        move_cost=int(unit["move_cost"]),
        weapon_damage=(int(unit["min_damage"]), int(unit["max_damage"])),
        initiative_points=written["initiative_points"],
        stats=dict(zip(STAT_NAMES, unit["stats"].tolist(), strict=True)),
        statuses=frozenset(status_names(int(unit["traits"]))),
        abilities=tuple(AbilityInfo(*rules.ability_at(row), cooldown) for row, cooldown in slots),
        effects=tuple(EffectInfo(**effect) for effect in written["effects"]),
    )
