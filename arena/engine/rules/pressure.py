"""The rules that bring a long battle to an end: damage rises, and the ground burns from the edge inwards.

A `turn` is the number of turns ended, as in a battle's record. A ring is the cells at one distance from the edge.
"""

import functools
from typing import Any, NamedTuple

from arena.engine.actions import Cell
from arena.engine.rules.stats import rounded
from arena.engine.state.records import SIDE, Array, Unit
from arena.engine.state.rule_set import Rules
from arena.engine.state.tables import Tables
from arena.jit.kernel import entry, kernel


@kernel
def frenzy(tables: Tables, turn: int) -> float:
    """What all damage is multiplied by in this turn."""
    return 1 + tables.frenzy.rise * max(0, turn + 1 - tables.frenzy.start)


@kernel
def rings_ablaze(tables: Tables, turn: int) -> int:
    """How many rings burn at the end of this turn."""
    blaze = tables.blaze
    return (
        0
        if turn < blaze.start or not blaze.rings
        else min(blaze.rings, 1 + (turn - blaze.start) // blaze.every)
    )


@kernel
def burn_share(tables: Tables, turn: int) -> float:
    """The share of its maximum health that burning ground takes from a unit."""
    return tables.blaze.damage * frenzy(tables, turn)


@kernel
def burn(tables: Tables, unit: Unit, ring: int, turn: int) -> int:
    """What the ground would take from the unit in this ring, at the end of this turn."""
    return rounded(unit.max_health * burn_share(tables, turn)) if ring < rings_ablaze(tables, turn) else 0


class Pressure(NamedTuple):
    """How things stand in one turn. All damage is multiplied by `damage`. At the turn's end, a unit on the
    outer `rings` of cells loses the share `burn` of its maximum health.

    `frenzy_in` counts the turns until damage starts to rise, and `ring_in` those until another ring burns.
    Each is None if that is not to come.
    """

    damage: float
    rings: int
    burn: float
    frenzy_in: int | None
    ring_in: int | None

    def burns(self, cell: Cell) -> bool:
        return not all(self.rings <= along < SIDE - self.rings for along in cell)

    def to_json(self) -> dict[str, Any]:
        return self._asdict()

    def __str__(self) -> str:
        parts = (
            self.damage > 1 and f"damage +{self.damage - 1:.0%}",
            self.rings and f"~ burns {self.burn:.0%} of health a turn",
            self.frenzy_in and f"damage rises in {self.frenzy_in}",
            self.ring_in and f"fire spreads in {self.ring_in}",
        )
        return ", ".join(part for part in parts if part)


@entry
def _gauge(tables: Array, turn: int) -> tuple[float, int, float]:
    return frenzy(tables[0], turn), rings_ablaze(tables[0], turn), burn_share(tables[0], turn)


@entry
def burn_on(state: Array, tables: Array, index: int, cell: int) -> int:
    """What the ground would take from a unit on this cell, at the end of this turn."""
    return burn(tables[0], state[0].units[index], tables[0].ring[cell], state[0].turn)


@functools.lru_cache(maxsize=256)
def pressure_at(rules: Rules, turn: int) -> Pressure:
    damage, rings, share = _gauge(rules.tables, turn)
    rising, blaze = rules.tables["frenzy"][0], rules.tables["blaze"][0]
    next_ring = int(blaze["start"] + rings * blaze["every"])

    def turns_until(start: int) -> int | None:
        return start - turn if turn < start < rules.tables["turn_limit"].item() else None

    return Pressure(
        round(damage, 9),
        rings,
        round(share, 9) if rings else 0.0,
        turns_until(int(rising["start"])),
        turns_until(next_ring) if rings < blaze["rings"] else None,
    )
