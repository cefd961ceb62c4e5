"""The best that seven behaviours and the L1 match can do: a teacher's own behaviour, with the usual tie-break.

arena match benchmarks/mlp_ceiling.py tree --games 200
"""

import arena
from arena.ai.mlp import Matcher, use_classes


class Ceiling:
    def __init__(self, seed: int = 0, teacher: str = "champion:nodes=5000") -> None:
        self.teacher, self.matcher = arena.make_agent(teacher, seed), Matcher(seed)

    def act(self, view: arena.View) -> arena.Action:
        return self.matcher.choose(view, use_classes(view)[self.teacher.act(view)])
