"""Wald's sequential probability ratio test, on pairs of games: is the challenger better?"""

import math
from collections.abc import Iterable
from typing import Literal

from arena.league.contest.ratings import expected_score

ERROR_RATE = 0.05
BOUND = math.log((1 - ERROR_RATE) / ERROR_RATE)
# One imagined pair of each score. Without them, a few equal pairs would have no variance and end the test.
_IMAGINED = (0, 0.25, 0.5, 0.75, 1)


class SequentialTest:
    """Weighs "`margin` Elo better" against "no better", by the normal approximation to the likelihood ratio.

    `path` is the log-likelihood ratio after each pair. Pairs that come after the verdict are not counted.
    """

    def __init__(self, margin: float, pairs: Iterable[float] = ()) -> None:
        self.margin = margin
        self.path: list[float] = []
        self._sum = self._squares = 0.0
        self.add(pairs)

    def add(self, pairs: Iterable[float]) -> None:
        """Take the challenger's mean score in each further pair."""
        lead = expected_score(self.margin) - 0.5
        for score in pairs:
            if self.verdict != "undecided":
                return
            self._sum += score - 0.5
            self._squares += (score - 0.5) ** 2
            count = len(self.path) + 1
            padded = count + len(_IMAGINED)
            squares = self._squares + sum((one - 0.5) ** 2 for one in _IMAGINED)
            variance = squares / padded - (self._sum / padded) ** 2
            self.path.append(lead * (self._sum - count * lead / 2) / variance)

    @property
    def ratio(self) -> float:
        return self.path[-1] if self.path else 0.0

    @property
    def verdict(self) -> Literal["better", "not better", "undecided"]:
        return "better" if self.ratio >= BOUND else "not better" if self.ratio <= -BOUND else "undecided"
