"""The things that can happen in a battle. `text` is each one's line in the combat log."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

from arena.engine.actions import Cell


@dataclass
class Event:
    """`unit` is the index of the unit that it happened to."""

    type: ClassVar[str]
    unit: int
    text: str = field(kw_only=True)

    def to_json(self) -> dict[str, Any]:
        obj = {"type": self.type, **vars(self)}
        if "to" in obj:
            obj["to"] = list(obj["to"])
        return obj

    def __str__(self) -> str:
        return self.text


@dataclass
class TurnBegan(Event):
    type = "turn"
    turn: int


class TurnEnded(Event):
    type = "end_turn"


@dataclass
class Moved(Event):
    """`how` is walk, jump, charge, pull or push."""

    type = "move"
    to: Cell
    how: str


class Bumped(Event):
    """A step or jump met an invisible enemy."""

    type = "bump"


@dataclass
class Cast(Event):
    """All but `unit` is None for those who could not see the caster."""

    type = "cast"
    ability: str | None
    rank: int | None
    target: int | None


class Fizzled(Event):
    type = "fizzle"


class Lucky(Event):
    """The unit paid no energy."""

    type = "lucky"


@dataclass
class Avoided(Event):
    source: int


class Missed(Avoided):
    type = "miss"


class Dodged(Avoided):
    type = "dodge"


class Unharmed(Avoided):
    """A strike came to nothing, through immunity or for want of anything to scale with."""

    type = "immune"


@dataclass
class Damaged(Event):
    """`amount` is the health lost, and `effect` the effect whose pulse did it, if any."""

    type = "damage"
    source: int
    amount: int
    effect: str | None
    crit: bool
    blocked: bool
    redirected: bool
    reflected: bool


@dataclass
class Scorched(Event):
    """`amount` is the health lost to burning ground."""

    type = "scorch"
    amount: int


@dataclass
class Healed(Event):
    type = "heal"
    source: int
    amount: int
    effect: str | None
    crit: bool


@dataclass
class Restored(Event):
    type = "restore"
    pool: str
    amount: int


@dataclass
class ManaBurned(Event):
    type = "burn"
    amount: int


@dataclass
class EffectGained(Event):
    """Also a refresh. `turns` is 0 for a permanent effect."""

    type = "gain"
    source: int
    effect: str
    rank: int
    turns: int
    stacks: int


@dataclass
class EffectRefused(Event):
    type = "refuse"
    effect: str


@dataclass
class EffectLost(Event):
    """`how` is expired, dispelled, stolen or broken; `stacks` remain."""

    type = "lose"
    effect: str
    how: str
    stacks: int


class Died(Event):
    type = "death"


@dataclass
class AbilityReady(Event):
    """A cooldown dropped early."""

    type = "ready"
    ability: str


class Overflowed(Event):
    """Modded effects nested or repeated past the engine's limits, and the rest was dropped."""

    type = "overflow"


@dataclass
class BattleEnded(Event):
    type = "result"
    winner: int | None
    reason: str
