"""`novice`: an opponent for beginners, whose mistakes look like a person's."""

import random
from typing import Annotated

from pydantic import Field

from arena.ai.agent import Explanation
from arena.ai.tree.agent import GreedyAgent
from arena.engine.actions import Action
from arena.engine.battle import View
from arena.numbers import plain

_SMALL_GAIN = 1.0

Slip = Annotated[float, Field(ge=0, le=0.95, description="How often it overlooks a good action.")]


class NoviceAgent:
    """`greedy`, but it overlooks each option with chance `slip` and misjudges the rest.

    So it picks the wrong target, takes a poor cell or stops early, yet never does what plainly hurts it.
    """

    def __init__(self, seed: int = 0, slip: Slip = 0.4) -> None:
        self._greedy, self._rng, self.slip = GreedyAgent(seed), random.Random(plain(seed)), slip

    def explain(self, view: View) -> Explanation:
        gains = self._greedy.explain(view).values
        noticed = {
            action: gain * self._rng.uniform(1 - self.slip, 1)
            for action, gain in gains.items()
            if gain > _SMALL_GAIN and self._rng.random() >= self.slip
        } | {Action("end_turn"): 0.0}
        best = max(noticed, key=noticed.__getitem__)
        return Explanation(best, "the best of the options that it noticed", values=noticed, measure="gain")

    def act(self, view: View) -> Action:
        return self.explain(view).action
