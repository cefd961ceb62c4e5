"""The longer view: a plan is played, then some rounds more in the same spirit, and the end is measured.

The later turns are chosen by `tree`'s search, cut short, under weights like the plan's. Solving each with HiGHS
would leave time for one future only, and its dice would drown the difference between the plans.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from arena.ai.planner.measures import LASTING_WEIGHTS, LENSES, WITH_LASTING, measure
from arena.ai.planner.turn import Mix, Plan
from arena.ai.search.appraisal import APPRAISAL, Appraisal, appraise
from arena.ai.search.evaluation import Weights
from arena.ai.search.tree import MAX_DEPTH, ROOT, first_action, this_thread
from arena.ai.tree.agent import WEIGHTS, imagine, search
from arena.engine.battle import View
from arena.engine.rules.legality import ALLOWED, refusal
from arena.engine.rules.play import play
from arena.engine.rules.turns import survivors
from arena.engine.state.records import Array, State, new_state
from arena.engine.state.tables import Tables
from arena.engine.state.vocabulary import DISARMED, IMMOBILIZED, ONGOING, SILENCED, STUNNED, UNITS
from arena.engine.state.work import new_work
from arena.jit.kernel import kernel, long_entry

FUTURES = 6
_NODES = 30
_DAMAGE, _SURVIVAL, _CONTROL, _MANA, _LASTING = range(5)
_MUCH_LASTING = 5000.0  # health to come


class Outlook(NamedTuple):
    """Each from 0 to 1, and a mean over the futures."""

    score: float
    mana: float
    lasting: float


def look_ahead(view: View, plan: Plan, mix: Mix, invests: bool, rounds: int, seed: int) -> Outlook:
    """Equal seeds give equal guesses at what is hidden, so two plans meet the same futures."""
    usual = Weights()
    own = usual._replace(
        aggression=usual.aggression * (0.2 + mix.damage) / (0.2 + mix.survival),
        control=usual.control * mix.control,
        **({} if invests else dict.fromkeys(LASTING_WEIGHTS, 0.0)),
    )
    habits = np.array([tuple(usual if team != view.team else own) for team in range(2)], WEIGHTS)
    sums = np.zeros(5)
    scratch = new_state(), this_thread.tree, new_work(), np.zeros(1, APPRAISAL)
    for future in range(FUTURES):
        arguments = view.state, view.rules.tables, np.array(plan.codes), habits, LENSES
        _roll_out(sums, *arguments, *scratch, rounds, seed * FUTURES + future)
    means = sums / FUTURES
    return Outlook(float(np.dot(mix, means[:3]) / 3), float(means[_MANA]), float(means[_LASTING]))


@long_entry
def _roll_out(
    sums: Array,
    view: Array,
    tables: Array,
    codes: Array,
    habits: Array,
    lenses: Array,
    state: Array,
    trees: Array,
    work: Array,
    appraisal: Array,
    rounds: int,
    seed: int,
) -> None:
    tree, battle = trees[0], state[0]
    imagine(tree, view, tables[0], seed)
    state[0] = tree.pool[ROOT]
    team, now = battle.units[battle.active].team, battle.turn
    end = now + rounds * (survivors(battle, 0) + survivors(battle, 1))
    for code in codes[:-1]:
        if battle.turn == now and refusal(battle, tables[0], code) == ALLOWED:
            play(battle, tables[0], work[0], code)
    goes = hindered = 0
    while battle.reason == ONGOING and battle.turn < end:
        unit = battle.units[battle.active]
        if unit.team != team and battle.actions_taken == 0:
            goes += 1
            hindered += unit.traits & (STUNNED | DISARMED | SILENCED | IMMOBILIZED) != 0
        tree.pool[ROOT] = state[0]
        search(tree, tables[0], appraisal[0], habits[unit.team], _NODES, MAX_DEPTH)
        play(battle, tables[0], work[0], first_action(tree, tree.best))
    sums[_CONTROL] += hindered / max(1, goes)
    _add_ending(sums, battle, tables[0], appraisal[0], lenses, team)


@kernel
def _add_ending(
    sums: Array, battle: State, tables: Tables, appraisal: Appraisal, lenses: Any, team: int
) -> None:
    appraise(appraisal, battle, tables)
    lasting = 0.0
    for index in range(UNITS):
        unit = battle.units[index]
        effects = measure(battle, tables, appraisal, unit, lenses, WITH_LASTING)
        lasting += effects if unit.team == team else -effects
        if unit.team != team:
            sums[_DAMAGE] += (1 - unit.health / unit.max_health) * 2 / UNITS
        elif unit.health:
            sums[_SURVIVAL] += unit.health / unit.max_health * 2 / UNITS
            sums[_MANA] += unit.mana / unit.max_mana * 2 / UNITS
    sums[_LASTING] += (1 + math.tanh(lasting / _MUCH_LASTING)) / 2
