"""The team-level step: before a unit searches its turn, each team is given a target and someone to protect."""

from typing import Any

from arena.ai.search.appraisal import APPRAISAL
from arena.ai.search.threats import ARSENAL, influence
from arena.engine.rules.board import FAR
from arena.engine.state.lookups import unit_to_act
from arena.engine.state.records import State, Unit, record
from arena.engine.state.vocabulary import (
    DODGE,
    HORIZON,
    INVISIBLE,
    MAGIC_RESIST,
    NONE,
    PHYSICAL_RESIST,
    TEAM_SIZE,
    UNITS,
)
from arena.engine.terrain.ground import Ground
from arena.jit.kernel import kernel

type Briefing = Any

_STEP = 600.0  # an enemy one step further from all of the team is as hard to kill as one with this much more health
_BODY = 2000.0  # what any unit is worth, besides its attacks

BRIEFING = record(
    appraisal=APPRAISAL,
    arsenals=(ARSENAL, UNITS),
    lands=("f8", (UNITS, UNITS)),  # the share of one unit's damage that gets through another's defences
    ranges=("i8", UNITS),  # the range that each unit likes to fight at
    caution="f8",  # from 0 to 1
    team="i8",  # whose turn it is
    target=("i8", 2),  # by team
    ward=("i8", 2),
)


@kernel
def brief(briefing: Briefing, battle: State, ground: Ground, weights: Any) -> None:
    """Fill in the rest, once the appraisal and the arsenals are made."""
    appraisal = briefing.appraisal
    briefing.team = unit_to_act(battle).team
    # Health is no use to a team that is heading for a draw.
    hurry = (
        weights.urgency * max(0.0, 1 - appraisal.turns_left / HORIZON)
        + weights.boldness * appraisal.workload**2
    )
    briefing.caution = 1 / (1 + hurry * appraisal.comfort**4)
    for index in range(UNITS):
        briefing.ranges[index] = max(1, min(FAR - 1, int(appraisal.reach[index] + 0.5)))
        weapon_share = appraisal.weapon_share[index]
        for other in range(UNITS):
            stats = battle.units[other].stats
            resisted = weapon_share * stats[PHYSICAL_RESIST] + (1 - weapon_share) * stats[MAGIC_RESIST]
            briefing.lands[index, other] = (1 - stats[DODGE]) * (1 - resisted)
    for team in range(2):
        briefing.target[1 - team] = briefing.ward[team] = NONE
        best_prey = most_at_stake = -1.0
        for index in range(team * TEAM_SIZE, team * TEAM_SIZE + TEAM_SIZE):
            unit = battle.units[index]
            if unit.health:
                prey, at_stake = _size_up(briefing, battle, ground, unit)
                if prey > best_prey:
                    briefing.target[1 - team], best_prey = index, prey
                if at_stake > most_at_stake:
                    briefing.ward[team], most_at_stake = index, at_stake


@kernel
def _size_up(briefing: Briefing, battle: State, ground: Ground, unit: Unit) -> tuple[float, float]:
    """What killing this unit is worth for the effort, and how much of that worth is in danger now."""
    hunters, threat, lands, walk = 0, 0.0, 0.0, 0
    for index in range((1 - unit.team) * TEAM_SIZE, (2 - unit.team) * TEAM_SIZE):
        hunter = battle.units[index]
        if hunter.health:
            hunters += 1
            lands += briefing.lands[index, unit.index]
            threat += influence(briefing.arsenals[index], ground, hunter.cell, unit.cell, False)
            walk += int(ground.steps[briefing.ranges[index], unit.cell, hunter.cell])
    worth = _BODY + briefing.appraisal.punch[unit.index]
    toughness = unit.health * hunters / lands
    prey = worth / (toughness + _STEP * walk / hunters) * (0.2 if unit.traits & INVISIBLE else 1.0)
    return prey, worth * (_BODY + threat) / toughness
