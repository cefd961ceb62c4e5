"""What an action would do, found by playing it on a view with loaded dice."""

from dataclasses import asdict, dataclass, field
from typing import Any

from arena.engine import work
from arena.engine.actions import Cell
from arena.engine.desk import this_thread
from arena.engine.pressure import burn_on
from arena.engine.standing import Standing
from arena.engine.state import SIDE, new_state
from arena.engine.vocabulary import END_TURN, HEALTH, RANKS, UNITS

_NEARLY_ONE = 1 - 1e-6


def loaded_dice(
    weapon: float = 0.5, crit: bool = False, block: bool = False, pick: float = 0.5
) -> list[float]:
    """Dice that always hit, and are never dodged or lucky."""
    dice = [_NEARLY_ONE] * work.DECISIONS
    dice[work.HIT_ROLL] = 0.0
    dice[work.CRIT_ROLL] = 0.0 if crit else _NEARLY_ONE
    dice[work.BLOCK_ROLL] = 0.0 if block else _NEARLY_ONE
    dice[work.WEAPON_ROLL] = weapon
    dice[work.PICK_ROLL] = pick
    dice[work.CHANCE_ROLL] = 0.5
    return dice


@dataclass
class Forecast:
    """One unit's fate if the action lands on it, which it does with probability `chance`."""

    unit: int
    chance: float
    damage: tuple[int, int] = (0, 0)
    extremes: tuple[int, int] = (0, 0)  # with a block, and with a crit
    healing: tuple[int, int] = (0, 0)
    gains: dict[str, int] = field(default_factory=dict)  # effect: turns
    may_lose: list[str] = field(default_factory=list)
    to: Cell | None = None
    dies: str = "no"  # no, maybe or yes
    scorch: int = 0  # the health that the ground takes when this turn ends, where the action leaves it


@dataclass
class Preview:
    """An invisible enemy is left out of areas, and only cooldowns that were seen count."""

    energy: int
    mana: int
    fizzles: bool
    forecasts: list[Forecast]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def preview(view: Standing, code: int, energy: int, mana: int) -> Preview:
    """Preview a legal action with these costs."""
    least, low, high, most = (
        _play(view, code, dice)
        for dice in (
            loaded_dice(0.0, block=True, pick=0.0),
            loaded_dice(0.0),
            loaded_dice(_NEARLY_ONE, pick=_NEARLY_ONE),
            loaded_dice(_NEARLY_ONE, crit=True),
        )
    )
    forecasts = []
    for unit in range(UNITS):
        if not least[unit]:
            continue
        forecast = Forecast(unit, round(min(event[7] for event in least[unit]), 4))
        forecast.damage = (_damage(low[unit]), _damage(high[unit]))
        ends = (_damage(least[unit]), _damage(most[unit]), *forecast.damage)
        forecast.extremes = (min(ends), max(ends))
        forecast.healing = (_healing(low[unit]), _healing(high[unit]))
        for kind, _, _, _, which, _, amount, _ in least[unit]:
            if kind == work.GAINED:
                forecast.gains[view.rules.effect_ids[which // RANKS]] = amount
            elif kind == work.MOVED:
                forecast.to = divmod(which, SIDE)
        lost = {
            event[4] // RANKS for run in (least, low, high) for event in run[unit] if event[0] == work.LOST
        }
        forecast.may_lose = [view.rules.effect_ids[effect] for effect in sorted(lost)]
        deaths = [any(event[0] == work.DIED for event in run[unit]) for run in (least, most)]
        forecast.dies = "yes" if all(deaths) else "maybe" if any(deaths) else "no"
        forecasts.append(forecast)
    if view.pressure.rings:
        forecasts = _with_scorch(view, forecasts, code == END_TURN)
    fizzles = any(event[0] == work.FIZZLED for event in least[view.active])
    return Preview(0 if fizzles else energy, 0 if fizzles else mana, fizzles, forecasts)


def _with_scorch(view: Standing, forecasts: list[Forecast], ends_turn: bool) -> list[Forecast]:
    """Ending the turn gets a forecast for everyone who stands in the blaze."""
    units = view.units
    if ends_turn:
        forecasts = [
            Forecast(one.index, 1.0) for one in units if one.alive and one.at and view.pressure.burns(one.at)
        ]
    for forecast in forecasts:
        unit = units[forecast.unit]
        if (cell := forecast.to or unit.at) and forecast.dies != "yes":
            forecast.scorch = burn_on(view.state, view.rules.tables, unit.index, cell[0] * SIDE + cell[1])
        if ends_turn and forecast.scorch >= unit.health:
            forecast.dies = "maybe"  # a pulse may heal it first
    return forecasts


def _play(view: Standing, code: int, dice: list[float]) -> list[list[Any]]:
    """Each unit's raw events, up to the end of the turn."""
    by_unit: list[list[Any]] = [[] for _ in range(UNITS)]
    for event in this_thread.desk.log(new_state(view.memory), view.rules, code, dice):
        if event[0] in (work.TURN_ENDED, work.ENDED):
            break
        if event[0] != work.CAST:
            by_unit[event[1]].append(event)
    return by_unit


def _damage(events: list[Any]) -> int:
    return sum(event[6] for event in events if event[0] == work.DAMAGED)


def _healing(events: list[Any]) -> int:
    return sum(e[6] for e in events if e[0] == work.HEALED or (e[0] == work.RESTORED and e[3] == HEALTH))
