"""The floor that every other AI has to beat."""

import random

from arena.ai.agent import choices
from arena.engine.actions import Action
from arena.engine.battle import View
from arena.numbers import plain


class RandomAgent:
    def __init__(self, seed: int = 0) -> None:
        self.rng = random.Random(plain(seed))

    def act(self, view: View) -> Action:
        return self.rng.choice(choices(view))
