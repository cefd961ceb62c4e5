"""What an action's result can rest on, read from its steps and those of the effects that it may set off."""

import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

from arena.engine.state.rule_set import Rules
from arena.engine.state.vocabulary import (
    APPLY,
    CASTER,
    COOLDOWN_TOTAL,
    ENERGY,
    FOES,
    JUMP,
    KNOCK_BACK,
    NONE,
    OTHER_FOES,
    PULL,
    RANKS,
    RESTORE,
    STEAL,
    SUBJECT,
)


class Reliance(NamedTuple):
    cells: bool  # on who stands where, beyond its target
    cooldowns: bool = False
    luck: bool = False  # on whether its energy was paid
    weapon_rolls: int = 0  # 2 for any more than one


MOVING = Reliance(cells=True)


def steps_from(rules: Rules, first: int, into_effects: bool = False) -> Iterator[Any]:
    """Each step that can follow this one, once."""
    steps, waiting, met = rules.tables["steps"][0], [first], {NONE}
    while waiting:
        if (index := waiting.pop()) not in met:
            met.add(index)
            yield (step := steps[index])
            waiting += [int(step[link]) for link in ("then", "otherwise", "following")]
            if into_effects and step["kind"] in (APPLY, STEAL):
                buffs = (row for row in range(RANKS * len(rules.effect_ids)) if rules.is_buff[row])
                for row in [step["which"]] if step["kind"] == APPLY else buffs:
                    waiting += [int(rules.effect_rows[row][link]) for link in ("on_gain", "pulse")]


@functools.lru_cache(maxsize=2048)
def reliance_of(rules: Rules, ability_row: int) -> Reliance:
    ability = rules.ability_rows[ability_row]
    steps = list(steps_from(rules, int(ability["steps"]), into_effects=True))
    reaches_out = (
        one["selector"] in (FOES, OTHER_FOES) or one["kind"] in (JUMP, KNOCK_BACK, PULL) for one in steps
    )
    variables = {int(step[value]["variable"]) for step in steps for value in ("amount", "physical", "magic")}
    # An area shares one weapon roll, but what follows it runs for each subject.
    repeated = (
        step["weapon"]
        for area in steps
        if area["selector"] not in (SUBJECT, CASTER)
        for link in ("then", "otherwise")
        for step in steps_from(rules, int(area[link]), into_effects=True)
    )
    return Reliance(
        cells=bool(ability["charges"]) or any(reaches_out),
        cooldowns=COOLDOWN_TOTAL in variables,
        luck=any(step["kind"] == RESTORE and step["which"] == ENERGY for step in steps),
        weapon_rolls=min(2, sum(bool(step["weapon"]) for step in steps) + any(repeated)),
    )
