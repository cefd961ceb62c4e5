"""What an action would do: each unit's outcomes in sum, and whether anything hidden could change them."""

from dataclasses import asdict, dataclass, field
from typing import Any

from arena.engine.actions import Cell
from arena.engine.forecast.outcomes import Outcome, Span, Tally
from arena.engine.forecast.reliance import Reliance
from arena.engine.rules.pressure import burn_on
from arena.engine.standing import Standing
from arena.engine.state import work
from arena.engine.state.records import SIDE
from arena.engine.state.vocabulary import END_TURN, REVEALED, TEAM_SIZE

UNSEEN_ENEMY = "an invisible enemy may be in the way, or be caught by it"
HIDDEN_COOLDOWNS = "it depends on cooldowns that you cannot see"
TOO_MANY_WAYS = "the dice can fall in too many ways to count them all"


def loaded_dice() -> list[float]:
    """Dice that always hit, fall in the middle, and are never dodged, blocked, critical or lucky."""
    dice = [work.NEARLY_ONE] * work.DECISIONS
    dice[work.HIT_ROLL] = 0.0
    dice[work.WEAPON_ROLL] = dice[work.PICK_ROLL] = dice[work.CHANCE_ROLL] = 0.5
    return dice


@dataclass
class Forecast:
    """A unit's `outcomes`, likeliest first. The rest sums up those in which the action lands on it."""

    unit: int
    chance: float
    outcomes: list[Outcome]
    damage: Span = (0, 0)  # without a block or a crit
    extremes: Span = (0, 0)  # with them
    healing: Span = (0, 0)
    gains: dict[str, int] = field(default_factory=dict)  # for certain, if it lives
    may_lose: list[str] = field(default_factory=list)
    to: Cell | None = None
    dies: str = "no"  # no, maybe or yes
    scorch: int = 0  # the health that the ground takes when this turn ends, where the action leaves it


@dataclass
class Preview:
    """`guess` says why something else could happen, or is None if the forecasts hold every outcome."""

    energy: int
    mana: int
    fizzles: bool
    forecasts: list[Forecast]
    guess: str | None = None

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def preview(view: Standing, code: int, energy: int, mana: int, reliance: Reliance) -> Preview:
    """Preview a legal action with these costs."""
    if code == END_TURN:
        return Preview(0, 0, False, _scorched(view))
    tally = Tally(view, code, reliance)
    forecasts = [_summary(unit, outcomes) for unit, outcomes in tally.outcomes().items()]
    if view.pressure.rings:
        for forecast in forecasts:
            if (cell := forecast.to or view.units[forecast.unit].at) and forecast.dies != "yes":
                forecast.scorch = _burn(view, forecast.unit, cell)
    fizzles = any("fizzle" in one.outcomes[0].how for one in forecasts)
    guess = _hidden(view, reliance, forecasts) or (None if tally.is_whole else TOO_MANY_WAYS)
    return Preview(0 if fizzles else energy, 0 if fizzles else mana, fizzles, forecasts, guess)


def _burn(view: Standing, unit: int, cell: Cell) -> int:
    return burn_on(view.state, view.rules.tables, unit, cell[0] * SIDE + cell[1])


def _scorched(view: Standing) -> list[Forecast]:
    """Ending the turn gets a forecast for everyone who stands in the blaze."""
    forecasts = []
    for unit in view.units:
        if unit.alive and unit.at and view.pressure.burns(unit.at):
            scorch = _burn(view, unit.index, unit.at)
            dies = "maybe" if scorch >= unit.health else "no"  # a pulse may heal it first
            forecasts.append(Forecast(unit.index, 1.0, [Outcome(1.0)], dies=dies, scorch=scorch))
    return forecasts


def _hidden(view: Standing, reliance: Reliance, forecasts: list[Forecast]) -> str | None:
    if reliance.cells and any(unit.alive and not unit.at for unit in view.units):
        return UNSEEN_ENEMY
    if reliance.cooldowns:
        enemies = (unit for unit in view.units if unit.alive and unit.team != view.active // TEAM_SIZE)
        touched = {forecast.unit for forecast in forecasts}
        # Without a forecast for it, an enemy may be untouched only because its cooldowns seem to be none.
        if any(not unit.traits & REVEALED and (unit.index in touched or not touched) for unit in enemies):
            return HIDDEN_COOLDOWNS
    return None


def _lands(outcome: Outcome) -> bool:
    amounts = (*outcome.damage, *outcome.healing, *outcome.mana, *outcome.energy)
    return bool(
        any(amounts) or outcome.gains or outcome.loses or outcome.to or set(outcome.how) - {"miss", "dodge"}
    )


def _summary(unit: int, outcomes: list[Outcome]) -> Forecast:
    landed = [one for one in outcomes if _lands(one)] or outcomes
    plain = [one for one in landed if not {"miss", "dodge", "block", "crit"} & set(one.how)] or landed
    first, *others = living = [one for one in landed if not one.dies] or landed
    return Forecast(
        unit,
        round(sum(one.chance for one in outcomes if _lands(one)), 4),
        outcomes,
        damage=_widest([one.damage for one in plain]),
        extremes=_widest([one.damage for one in landed]),
        healing=_widest([one.healing for one in plain]),
        gains={
            name: turns for name, turns in first.gains.items() if all(name in one.gains for one in others)
        },
        may_lose=list(dict.fromkeys(name for one in landed for name in one.loses)),
        to=first.to,
        dies="yes" if first.dies else "maybe" if len(living) < len(landed) else "no",
    )


def _widest(spans: list[Span]) -> Span:
    return min(spans)[0], max(high for _, high in spans)
