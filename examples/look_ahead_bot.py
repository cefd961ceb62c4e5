"""A bot that tries each action on a guess at the battle, and keeps the one that leaves it best off.

arena tournament examples/first_bot.py examples/look_ahead_bot.py --sprt
"""

import math
import random

from arena import Action, Battle, View
from arena.ai.agent import Explanation

# All in points of health.
LIFE = 5000  # what a unit is worth beyond its health
EFFECT = 300  # a buff or a curse of ours
STEP = 20  # standing one cell nearer to an enemy


def worth(battle: Battle, team: int, me: int) -> float:
    units, total = battle.units, 0.0
    living = [unit for unit in units if unit.alive]
    for unit in living:
        total += unit.health + LIFE if unit.team == team else -(unit.health + LIFE)
        total += sum(EFFECT if units[effect.caster].team == team else -EFFECT for effect in unit.effects)
    gaps = [math.dist(units[me].at, unit.at) for unit in living if unit.team != team]
    return total - STEP * min(gaps, default=0)


class LookAheadBot:
    def __init__(self, seed: int = 0, tries: int = 1) -> None:
        """`tries` is an option: run it as look_ahead_bot.py:tries=3 to average over more dice."""
        self.rng = random.Random(seed)
        self.tries = tries

    def act(self, view: View) -> Action:
        return self.explain(view).action

    def explain(self, view: View) -> Explanation:
        # A view cannot be played on. A sample can: it has dice of its own and a guess at what is hidden.
        guesses = [view.sample(self.rng.getrandbits(32)) for _ in range(self.tries)]
        now = sum(worth(guess, view.team, view.active) for guess in guesses)
        *actions, end_turn = view.legal_actions()
        gains = {end_turn: 0.0}
        for action in actions:
            futures = [guess.copy() for guess in guesses]
            for future in futures:
                # A guessed enemy may stand on the cell that this action needs.
                if action in future.legal_actions():
                    future.play(action)
            gains[action] = (sum(worth(one, view.team, view.active) for one in futures) - now) / self.tries
        return Explanation(max(gains, key=gains.get), values=gains, measure="gain")
