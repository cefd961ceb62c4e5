"""The learned prior over builds: from what an enemy has shown, the abilities that it is likely to be hiding.

Its network reads a few figures and the tags on show, and answers for each tag: with a logit for an ability, and
with an amount for its rank. It also learns what it means that an ability has not been used by now.
"""

import functools
import math
from typing import Any

import numpy as np

from arena.ai.champion.tags import HAS, RANK, ROLE, TAGS, Tags, add_tag, clear_tags, tag_ability, tagged_row
from arena.ai.learning.network import forward
from arena.ai.search.determinization import is_unknown
from arena.engine.rules.builds import is_among
from arena.engine.rules.dice import draw, seed_dice
from arena.engine.rules.secrecy import guess
from arena.engine.state.records import Array, State, Unit, record
from arena.engine.state.tables import MAX_KINDS, Tables
from arena.engine.state.vocabulary import HORIZON, NONE, RANKS, SLOTS, TEAM_SIZE, UNITS
from arena.jit.kernel import kernel

type Prior = Any
type Clues = Any

FIGURES = 5  # the three attributes, the turn, and how many abilities were seen
CLUES = record(figures=("f4", FIGURES), tags=TAGS)
MAX_LAYERS, MAX_VALUES = 6, 8192
_COMRADE = 0.3  # a comrade's role, against the unit's own
_BELIEF = record(count="i4", rows=("i2", MAX_KINDS), odds=("f4", MAX_KINDS))
_STREAM = 2  # of the seed's dice


@functools.cache
def prior_record(room: int) -> np.dtype[Any]:
    """With room for this many parameters."""
    return record(
        parameters=("f4", room),
        values=("f4", MAX_VALUES),
        layers="i8",
        sizes=("i8", MAX_LAYERS + 1),
        clues=CLUES,
        beliefs=(_BELIEF, UNITS),
        left=("f4", MAX_KINDS),
    )


@kernel
def note_clues(clues: Clues, places: Array, battle: State, unit: Unit) -> None:
    """What the other team knows of a unit. `places` is a `lookup`."""
    for which in range(3):
        clues.figures[which] = unit.attributes[which] / 50 - 1.5
    clues.figures[3], clues.figures[4] = min(battle.turn, HORIZON) / 15 - 1, unit.seen_count / 3 - 1
    clear_tags(clues.tags)
    for index in range(unit.team * TEAM_SIZE, (unit.team + 1) * TEAM_SIZE):
        add_tag(clues.tags, places[ROLE, battle.units[index].role], 1.0 if index == unit.index else _COMRADE)
    for place in range(unit.seen_count):
        tag_ability(clues.tags, places, unit.seen[place])


@kernel
def note_hidden(tags: Tags, places: Array, unit: Unit) -> None:
    """What the prior should learn to answer."""
    clear_tags(tags)
    for slot in range(unit.slot_count if unit.health and is_unknown(unit) else 0):
        if not is_among(unit.abilities[slot] // RANKS, unit.seen, unit.seen_count):
            tag_ability(tags, places, unit.abilities[slot])


@kernel
def _knows_role(places: Array, tables: Tables, unit: Unit) -> bool:
    """It could never guess a mod's own ability, so such a role is left to the engine's guess."""
    role, knows = tables.roles[unit.role], places[ROLE, unit.role] != NONE
    for place in range(role.own_count):
        knows &= places[HAS, role.own[place]] != NONE
    return knows


@kernel
def believe(prior: Prior, places: Array, view: State, tables: Tables) -> None:
    """Work out the odds of each ability for each enemy of the team to act."""
    for index in range(UNITS):
        unit, belief = view.units[index], prior.beliefs[index]
        belief.count = 0
        is_enemy = index // TEAM_SIZE != view.active // TEAM_SIZE
        if prior.layers and is_enemy and is_unknown(unit) and _knows_role(places, tables, unit):
            note_clues(prior.clues, places, view, unit)
            answers = prior.values[_answer(prior) :]
            for ability in range(MAX_KINDS):
                has, rank = places[HAS, ability], places[RANK, ability]
                if has != NONE and rank != NONE and not is_among(ability, unit.seen, unit.seen_count):
                    belief.rows[belief.count] = tagged_row(ability, answers[rank])
                    belief.odds[belief.count] = math.exp(min(answers[has], 80.0))
                    belief.count += 1


@kernel
def _answer(prior: Prior) -> int:
    """Run the network on `prior.clues`, and return where its outputs start in `prior.values`."""
    values, tags = prior.values[:], prior.clues.tags
    for place in range(prior.sizes[0]):
        values[place] = 0
    for place in range(FIGURES):
        values[place] = prior.clues.figures[place]
    for place in range(tags.count):
        values[FIGURES + tags.places[place]] += tags.amounts[place]
    return forward(prior.parameters[:], prior.sizes[: prior.layers + 1], values)


@kernel
def guess_by(prior: Prior, battle: State, tables: Tables, seed: int) -> None:
    """As `guess`, on a copy of the view that was last given to `believe`."""
    seed_dice(battle, seed, _STREAM)
    for index in range(UNITS):
        unit, belief = battle.units[index], prior.beliefs[index]
        left = prior.left[: belief.count]
        for place in range(belief.count):
            left[place] = belief.odds[place]
        for _ in range(min(SLOTS - unit.slot_count, belief.count)):
            unit.abilities[unit.slot_count] = belief.rows[_take(left, draw(battle))]
            unit.slot_count += 1
    guess(battle, tables, battle.active // TEAM_SIZE, seed)


@kernel
def _take(odds: Array, roll: float) -> int:
    """Draw a place by its odds, and mark it as taken. One must be left."""
    total = 0.0
    for each in odds:
        total += max(0.0, each)
    left, taken = roll * total, NONE
    for place in range(len(odds)):
        if odds[place] >= 0 and left >= 0:
            left, taken = left - odds[place], place
    odds[taken] = NONE
    return taken
