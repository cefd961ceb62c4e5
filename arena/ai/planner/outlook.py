"""The longer view: a plan is played, then some rounds more in the same spirit, and the end is measured.

The later turns are chosen by `tree`'s search, cut short, under weights like the plan's. Solving each with HiGHS
would leave time for one future only, and its dice would drown the difference between the plans.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from arena.ai.planner.measures import LASTING_WEIGHTS, LENSES, WITH_LASTING, measure
from arena.ai.planner.turn import Mix, Plan
from arena.ai.search.appraisal import appraise
from arena.ai.search.drivers import set_root
from arena.ai.search.evaluation import Weights
from arena.ai.search.hand import HAND, WEIGHTS, new_hand, search
from arena.ai.search.rollouts import follow
from arena.ai.search.tree import ROOT, first_action, this_thread
from arena.engine.battle import View
from arena.engine.rules.play import play
from arena.engine.rules.turns import survivors
from arena.engine.state.lookups import unit_to_act
from arena.engine.state.records import BATTLE, Array, State, record
from arena.engine.state.tables import Tables
from arena.engine.state.vocabulary import DISARMED, IMMOBILIZED, NONE, ONGOING, SILENCED, STUNNED, UNITS
from arena.jit.kernel import kernel, long_entry

FUTURES = 6
_NODES = 30
_DAMAGE, _SURVIVAL, _CONTROL, _MANA, _LASTING = range(5)
_MUCH_LASTING = 5000.0  # health to come
_FUTURES = record(sums=("f8", 5), rounds="i8", habits=(HAND, 2), lenses=(WEIGHTS, 3), battle=(BATTLE, 1))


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
    futures = np.zeros(1, _FUTURES)
    futures["lenses"], futures["rounds"] = LENSES, rounds
    for team in range(2):
        futures["habits"][:, team] = new_hand(own if team == view.team else usual, _NODES)
    shared = (futures, this_thread.tree, view.rules.tables, view.state, np.array(plan.codes[:-1], np.int16))
    for future in range(FUTURES):
        _roll_out(*shared, seed * FUTURES + future)
    means = futures["sums"][0] / FUTURES
    return Outlook(float(np.dot(mix, means[:3]) / 3), float(means[_MANA]), float(means[_LASTING]))


@long_entry
def _roll_out(context: Array, trees: Array, tables: Array, view: Array, line: Array, seed: int) -> None:
    futures, tree = context[0], trees[0]
    set_root(tree, view, tables[0], seed)
    futures.battle[0] = tree.pool[ROOT]
    battle = futures.battle[0]
    team = unit_to_act(battle).team
    end = battle.turn + futures.rounds * (survivors(battle, 0) + survivors(battle, 1))
    follow(battle, tables[0], tree.fair_work[0], line, NONE)
    goes = hindered = 0
    while battle.reason == ONGOING and battle.turn < end:
        unit = unit_to_act(battle)
        if unit.team != team and battle.actions_taken == 0:
            goes += 1
            hindered += unit.traits & (STUNNED | DISARMED | SILENCED | IMMOBILIZED) != 0
        tree.pool[ROOT] = futures.battle[0]
        search(futures.habits[unit.team], tree, tables[0])
        play(battle, tables[0], tree.fair_work[0], first_action(tree, tree.best))
    futures.sums[_CONTROL] += hindered / max(1, goes)
    _add_ending(futures, battle, tables[0], team)


@kernel
def _add_ending(futures: Any, battle: State, tables: Tables, team: int) -> None:
    sums, appraisal, lenses = futures.sums, futures.habits[team].appraisal, futures.lenses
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
