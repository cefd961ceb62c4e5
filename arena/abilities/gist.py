"""Rough sizes of abilities and pulses, read off their steps, for AIs to size up a position without playing it."""

from collections.abc import Sequence
from dataclasses import dataclass

from arena.abilities import schema
from arena.abilities.formulas import Formula, linear
from arena.abilities.step_compiler import EFFECT_VARIABLES, all_steps, read_condition, read_selector
from arena.engine.state.records import SIDE
from arena.engine.state.vocabulary import NONE, PERMANENT
from arena.errors import DataError

# Middling values for what only a position can tell.
_TYPICAL = {
    "": 0, "stacks": 1, "amount": 0, "age": 3, "dealt": 1000, "max_health": 7500, "max_mana": 5500,
    "max_energy": 1200, "cooldown_total": 20, "effect_count": 2,
}  # fmt: skip
_WEAPON_BLOW = 600.0
# These neither harm nor heal by themselves. The search finds their worth by playing them.
_SIZELESS = (
    "to_hit", "restore", "burn_mana", "apply", "dispel", "remove", "steal", "knock_back", "pull", "jump",
    "reset_cooldown",
)  # fmt: skip


@dataclass
class _Gist:
    weapon: float = 0.0
    physical: float = 0.0
    magic: float = 0.0
    healing: float = 0.0
    per_amount: float = 0.0
    reach: int = 0
    radius: int = NONE
    stacking: bool = False

    def row(self) -> tuple[float, ...]:
        """In the field order of `tables.GIST`."""
        force = (self.weapon * _WEAPON_BLOW + self.physical) * (1 + self.per_amount) + self.magic
        return force, *vars(self).values()


def ability_gist(
    file: schema.AbilitiesFile, ability: schema.Ability, rank: int, reach: int, at_cell: bool
) -> tuple[float, ...]:
    """All that one use does to one unit, with every pulse of the effects it applies."""
    gist = _Gist(reach=reach)
    _add(gist, file, ability.do, rank, 1.0, 0)
    if at_cell:
        selectors = (read_selector(step.to, rank) for step in all_steps(ability.do))
        gist.radius = max(
            (one.radius for one in selectors if one.name.endswith(("foes", "friends"))), default=NONE
        )
        gist.reach = min(SIDE - 1, max(gist.reach, reach + gist.radius))
    return gist.row()


def pulse_gist(effect: schema.Effect, rank: int) -> tuple[float, ...]:
    """An average pulse of one stack."""
    gist = _Gist()
    _add(gist, None, effect.pulse, rank, 1.0, _pulses(effect, rank))
    return gist.row()


def _pulses(effect: schema.Effect, rank: int) -> float:
    return PERMANENT if effect.duration is None else linear(effect.duration, rank).constant


def _add(
    gist: _Gist,
    file: schema.AbilitiesFile | None,
    steps: Sequence[schema.Step],
    rank: int,
    weight: float,
    pulses: float,
) -> None:
    def size(formula: Formula | None) -> float:
        constant, factor, variable = linear(formula or 0, rank, (*EFFECT_VARIABLES, "dealt"))
        gist.stacking |= variable == "stacks"
        gist.per_amount += factor * weight if variable == "amount" else 0
        return weight * (constant + factor * _TYPICAL[variable])

    for step in steps:
        selector = read_selector(step.to, rank)
        if selector.name == "other_foes":
            continue
        if selector.around_caster:
            gist.reach = max(gist.reach, selector.radius)
        then = otherwise = weight
        match step:
            case schema.Strike():
                gist.weapon += size(step.weapon)
                gist.physical += size(step.physical)
                gist.magic += size(step.magic)
            case schema.Amount(step="heal") | schema.Restore(pool="health"):
                gist.healing += size(step.amount)
            case schema.Apply() if file:
                effect = file.effects[step.effect]
                _add(gist, None, effect.pulse, rank, weight * _pulses(effect, rank), _pulses(effect, rank))
            case schema.When():
                name, argument = read_condition(step.condition, rank)
                share = {"never": 0, "chance": argument, "last_pulse": 1 / max(pulses, 1)}.get(name, 1)
                then, otherwise = weight * share, weight if name == "is_ally" else weight * (1 - share)
            case _ if step.step not in _SIZELESS:
                raise DataError(f'the AIs have no size for a "{step.step}" step: give it one in gist.py')
        _add(gist, file, getattr(step, "then", ()), rank, then, pulses)
        _add(gist, file, getattr(step, "otherwise", ()), rank, otherwise, pulses)
