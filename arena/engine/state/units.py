"""A unit as plain Python values, read straight from its record's bytes."""

import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

from arena.engine.actions import Cell
from arena.engine.state.records import BATTLE, CELLS, HELD, SIDE, UNIT
from arena.engine.state.rule_set import Rules
from arena.engine.state.vocabulary import (
    ATTRIBUTE_NAMES,
    INVISIBLE,
    RANKS,
    SLOTS,
    STAT_NAMES,
    STATUSES,
    UNITS,
)


def offset(layout: Any, name: str) -> int:
    return layout.fields[name][1]


def fields_of(layout: Any, names: str) -> struct.Struct:
    """Reads or writes these fields of a record's bytes in one call. Name them in the record's order."""
    codes, end = "=", 0
    for name in names.split():
        kind, start = layout.fields[name]
        assert start >= end, f"{name} is out of order"
        codes += f"{start - end}x{kind.itemsize // kind.base.itemsize}{kind.base.char}"
        end = start + kind.itemsize
    return struct.Struct(f"{codes}{layout.itemsize - end}x")


_FIRST, FIRST_EFFECT = offset(BATTLE, "units"), offset(UNIT, "effects")
UNIT_PARTS = [
    slice(_FIRST + UNIT.itemsize * index, _FIRST + UNIT.itemsize * (index + 1)) for index in range(UNITS)
]
_CELLS: list[Cell | None] = [*(divmod(cell, SIDE) for cell in range(CELLS)), None, None]

_read_numbers = fields_of(
    UNIT,
    "initiative_points health mana energy max_health max_mana max_energy move_cost traits role index team cell "
    "slot_count last_seen seen_count seen_all effect_count",
).unpack
_read_stats, _read_damage, _read_attributes, _read_slots, _read_seen = (
    fields_of(UNIT, names).unpack
    for names in ("stats", "min_damage max_damage", "attributes", "abilities cooldowns", "seen seen_ready")
)
HELD_FIELDS = fields_of(HELD, "amount row left stacks caster")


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


class UnitInfo:
    """A snapshot. In a view, `at` is None for an invisible enemy, and a hidden enemy's `abilities` are
    those it was seen to use, with the cooldowns counted down since."""

    index: int
    team: int
    health: int
    mana: int
    energy: int
    max_health: int
    max_mana: int
    max_energy: int
    move_cost: int
    initiative_points: float

    def __init__(self, content: bytes, rules: Rules) -> None:
        self._content, self._rules = content, rules
        (
            self.initiative_points, self.health, self.mana, self.energy, self.max_health, self.max_mana,
            self.max_energy, self.move_cost, self.traits, role, self.index, self.team, cell, self._slot_count,
            last_seen, self._seen_count, self.seen_all, self._effect_count,
        ) = _read_numbers(content)  # fmt: skip
        self.role: str = rules.role_ids[role]
        self.at: Cell | None = _CELLS[cell]
        self.last_seen: Cell | None = _CELLS[last_seen] if self.traits & INVISIBLE else None

    @property
    def alive(self) -> bool:
        return self.health > 0

    @property
    def name(self) -> str:
        return unit_name(self.role, self.index)

    @property
    def attributes(self) -> dict[str, int]:
        return dict(zip(ATTRIBUTE_NAMES, _read_attributes(self._content), strict=True))

    @property
    def stats(self) -> dict[str, float]:
        return dict(zip(STAT_NAMES, _read_stats(self._content), strict=True))

    @property
    def weapon_damage(self) -> tuple[int, ...]:
        return _read_damage(self._content)

    @property
    def statuses(self) -> frozenset[str]:
        return frozenset(status_names(self.traits))

    @property
    def abilities(self) -> tuple[AbilityInfo, ...]:
        return tuple(AbilityInfo(*self._rules.ability_at(row), cooldown) for row, cooldown in self.slots())

    @property
    def effects(self) -> tuple[EffectInfo, ...]:
        return tuple(
            EffectInfo(self._rules.effect_ids[row // RANKS], row % RANKS + 1, caster, left, stacks, amount)
            for amount, row, left, stacks, caster in self.entries()
        )

    def slots(self) -> Iterator[tuple[int, int]]:
        """Each ability's row in the rule tables, with its cooldown."""
        numbers = _read_slots(self._content)
        return zip(numbers[: self._slot_count], numbers[SLOTS:], strict=False)

    def seen(self) -> Iterator[tuple[int, int]]:
        """The row of each ability that the other team has seen, with the turn when it is ready again."""
        numbers = _read_seen(self._content)
        return zip(numbers[: self._seen_count], numbers[SLOTS:], strict=False)

    def entries(self) -> Iterator[tuple[int, ...]]:
        """Each effect's amount, row, turns left, stacks and caster."""
        return HELD_FIELDS.iter_unpack(
            self._content[FIRST_EFFECT : FIRST_EFFECT + self._effect_count * HELD.itemsize]
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, UnitInfo) and self._content == other._content

    def __hash__(self) -> int:
        return hash(self._content)

    def __repr__(self) -> str:
        return f"<{self.name} at {self.at}, health {self.health}/{self.max_health}>"


def unit_name(role: str, index: int) -> str:
    return f"{role.replace('_', ' ').title()} {index}"


def status_names(traits: int) -> list[str]:
    return [name for name, status in STATUSES.items() if traits & status] if traits else []
