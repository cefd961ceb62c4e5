"""The evaluation: a team's score minus the opponent's, each a weighted sum of five components, in health."""

from typing import Any

from arena.ai.search.appraisal import burn_to_come
from arena.ai.search.evaluation import WIN, unit_worth
from arena.ai.search.threats import influence
from arena.ai.tactician.briefing import Briefing
from arena.engine.state.lookups import effect_of
from arena.engine.state.records import State, Unit, record
from arena.engine.state.tables import Tables
from arena.engine.state.vocabulary import (
    DISARMED,
    IMMOBILIZED,
    INVISIBLE,
    NONE,
    ONGOING,
    SILENCED,
    STUNNED,
    TEAM_SIZE,
    UNITS,
)
from arena.engine.terrain.ground import Ground
from arena.jit.kernel import kernel

type Sheet = Any

COMPONENTS = ("goal", "unit worth", "combat advantage", "positional defence", "positional offence")
GOAL, WORTH, COMBAT, DEFENCE, OFFENCE = range(5)

_UNSEEN = 0.25  # of attacks on an invisible unit, the share expected to find it
_MAX_WALK = 20  # beyond this there is no route, and no point in coming nearer

SHEET = record(
    scores=("f8", (2, len(COMPONENTS))),  # by team, weighted
    vigour=("f8", UNITS),  # the share of its attacks that a unit will be free to make on its next turn
    is_rooted=("i8", UNITS),
    influence=("f8", (UNITS, UNITS)),  # of one unit on another's cell
)


@kernel
def take_stock(sheet: Sheet, battle: State, tables: Tables, briefing: Briefing, weights: Any) -> None:
    """Goal and unit worth, and whatever else no step can change."""
    for team in range(2):
        worth = goal = 0.0
        for index in range(team * TEAM_SIZE, team * TEAM_SIZE + TEAM_SIZE):
            unit = battle.units[index]
            if unit.health:
                life, strength = unit_worth(battle, tables, briefing.appraisal, unit, weights)
                if team == briefing.team:
                    worth += briefing.caution * life + strength
                else:
                    worth += weights.aggression * life + briefing.caution * strength
            else:
                goal += weights.kill
            _note_hindrances(sheet, tables, briefing, unit)
        target = battle.units[briefing.target[1 - team]]
        goal += weights.wound * (target.max_health - target.health)
        sheet.scores[team, WORTH] = weights.worth * worth
        sheet.scores[1 - team, GOAL] = weights.goal * goal


@kernel
def _note_hindrances(sheet: Sheet, tables: Tables, briefing: Briefing, unit: Unit) -> None:
    traits = 0
    for place in range(
        unit.effect_count if unit.traits & (STUNNED | DISARMED | SILENCED | IMMOBILIZED) else 0
    ):
        held = unit.effects[place]
        if held.left == 0 or held.left > briefing.appraisal.wait[unit.index]:
            traits |= effect_of(tables, held).traits
    weapon_share = briefing.appraisal.weapon_share[unit.index]
    vigour = (0.0 if traits & DISARMED else weapon_share) + (0.0 if traits & SILENCED else 1 - weapon_share)
    sheet.vigour[unit.index] = 0.0 if traits & STUNNED or unit.health == 0 else vigour
    sheet.is_rooted[unit.index] = traits & IMMOBILIZED != 0


@kernel
def influence_on(sheet: Sheet, briefing: Briefing, ground: Ground, unit: Unit, cell: int) -> float:
    arsenal, is_rooted = briefing.arsenals[unit.index], sheet.is_rooted[unit.index] != 0
    return sheet.vigour[unit.index] * influence(arsenal, ground, unit.cell, cell, is_rooted)


@kernel
def spread(sheet: Sheet, battle: State, briefing: Briefing, ground: Ground, moved: int) -> None:
    """Read the influence maps at the units' cells: all of them, or those that one unit's step changes."""
    for index in range(UNITS):
        unit = battle.units[index]
        if moved == NONE or unit.index == moved:
            for other in range(UNITS):
                sheet.influence[index, other] = influence_on(
                    sheet, briefing, ground, unit, battle.units[other].cell
                )
        else:
            sheet.influence[index, moved] = influence_on(
                sheet, briefing, ground, unit, battle.units[moved].cell
            )


@kernel
def evaluate(
    sheet: Sheet, battle: State, tables: Tables, briefing: Briefing, ground: Ground, weights: Any
) -> float:
    """Finish a sheet after `take_stock` and `spread`, and return the total for the team whose turn it is."""
    us, caution = briefing.team, briefing.caution
    if battle.reason != ONGOING:
        for team in range(2):
            for component in range(len(COMPONENTS)):
                sheet.scores[team, component] = WIN if component == GOAL and team == battle.winner else 0.0
    else:
        for team in range(2):
            # Heeded in full, the opponent's wish to close in would cancel ours, and nobody would advance.
            wariness, respect = (1.0, 1.0) if team == us else (weights.wariness * caution, weights.respect)
            scores = sheet.scores[team]
            scores[COMBAT] = weights.combat * wariness * _combat(sheet, battle, briefing, team, weights)
            defence = _defence(sheet, battle, tables, briefing, team, weights)
            scores[DEFENCE] = weights.defence * respect * (caution if team == us else 1.0) * defence
            # Not lessened with caution, since burning wins nothing.
            scores[DEFENCE] -= weights.burning * respect * _burning(battle, tables, briefing, team)
            offence = _offence(sheet, battle, briefing, ground, team, weights)
            scores[OFFENCE] = weights.offence * respect * (2 - caution) * offence
    total = 0.0
    for component in range(len(COMPONENTS)):
        total += sheet.scores[us, component] - sheet.scores[1 - us, component]
    return total


@kernel
def _combat(sheet: Sheet, battle: State, briefing: Briefing, team: int, weights: Any) -> float:
    """The expected damage of each unit's best attack on offer, and the best chance that together they kill."""
    first, wait = team * TEAM_SIZE, briefing.appraisal.wait
    one = two = three = kill = 0.0
    for index in range(TEAM_SIZE - first, UNITS - first):
        victim = battle.units[index]
        if victim.health == 0:
            continue
        found = _UNSEEN if victim.traits & INVISIBLE else 1.0
        # A victim that moves first may not be there.
        a = (
            found
            * _expected(sheet, briefing, first, index)
            * (1.0 if wait[first] < wait[index] else weights.late)
        )
        b = (
            found
            * _expected(sheet, briefing, first + 1, index)
            * (1.0 if wait[first + 1] < wait[index] else weights.late)
        )
        c = (
            found
            * _expected(sheet, briefing, first + 2, index)
            * (1.0 if wait[first + 2] < wait[index] else weights.late)
        )
        one, two, three = max(one, a), max(two, b), max(three, c)
        odds = ((a + b + c) / victim.health) ** 2
        kill = max(kill, odds / (1 + odds))
    return one + two + three + weights.lethal * kill


@kernel
def _expected(sheet: Sheet, briefing: Briefing, attacker: int, victim: int) -> float:
    return sheet.influence[attacker, victim] * briefing.lands[attacker, victim]


@kernel
def _defence(
    sheet: Sheet, battle: State, tables: Tables, briefing: Briefing, team: int, weights: Any
) -> float:
    """Little enemy influence where the team stands, friends' influence over the ward, and no bunching."""
    first, ward = team * TEAM_SIZE, briefing.ward[team]
    score = 0.0
    for index in range(first, first + TEAM_SIZE):
        unit = battle.units[index]
        if unit.health == 0:
            continue
        danger = 0.0
        for enemy in range(TEAM_SIZE - first, UNITS - first):
            danger += sheet.influence[enemy, index]
        danger *= 1 + weights.frailty * (1 - unit.health / unit.max_health)
        danger *= _UNSEEN if unit.traits & INVISIBLE else 1.0
        if index == ward:
            score -= (1 + weights.protect) * danger
        else:
            score += weights.support * sheet.influence[index, ward] - danger
        neighbour = battle.units[first + (index + 1) % TEAM_SIZE]
        if neighbour.health and tables.distance[unit.cell, neighbour.cell] == 1:
            score -= weights.crowding
    return score


@kernel
def _burning(battle: State, tables: Tables, briefing: Briefing, team: int) -> float:
    total = 0.0
    for index in range(team * TEAM_SIZE, team * TEAM_SIZE + TEAM_SIZE):
        unit = battle.units[index]
        if unit.health:
            total += burn_to_come(briefing.appraisal, tables, unit, unit.cell)
    return total


@kernel
def _offence(
    sheet: Sheet, battle: State, briefing: Briefing, ground: Ground, team: int, weights: Any
) -> float:
    """Influence over the shared target; and, since influence ends, a short route to it."""
    target = battle.units[briefing.target[team]]
    score = 0.0
    for index in range(team * TEAM_SIZE, team * TEAM_SIZE + TEAM_SIZE):
        unit = battle.units[index]
        if unit.health:
            walk = min(_MAX_WALK, int(ground.steps[briefing.ranges[index], target.cell, unit.cell]))
            score += weights.pressure * sheet.influence[index, target.index] - weights.approach * walk
    return score
