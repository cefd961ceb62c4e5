"""Wins, draws and losses, and how far they can be trusted."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

Z_95 = statistics.NormalDist().inv_cdf(0.975)


def score_interval(trials: Sequence[float], score: float) -> tuple[float, float]:
    """Wilson's 95% interval, for as many coin tosses as would give the spread seen among these trials."""
    tosses = float(len(trials))
    if len(trials) >= 10 and (spread := float(np.var(trials, ddof=1))):
        tosses *= min(4.0, score * (1 - score) / spread)
    weight = Z_95**2 / tosses
    centre, half = score + weight / 2, math.sqrt(weight * score * (1 - score) + weight**2 / 4)
    return max(0.0, (centre - half) / (1 + weight)), min(1.0, (centre + half) / (1 + weight))


@dataclass(frozen=True)
class Tally:
    """One side's `points` game by game: 1, 0.5 or 0. Games 2k and 2k + 1 share a seed, with sides swapped."""

    points: Sequence[float]

    @property
    def wins(self) -> int:
        return self.points.count(1)

    @property
    def draws(self) -> int:
        return self.points.count(0.5)

    @property
    def losses(self) -> int:
        return self.points.count(0)

    @property
    def score(self) -> float:
        return statistics.fmean(self.points)

    @property
    def pairs(self) -> list[float]:
        """The mean of each pair of games."""
        pairs = (self.points[game : game + 2] for game in range(0, len(self.points), 2))
        return [sum(pair) / len(pair) for pair in pairs]

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval for the score. The two games of a pair are not independent, so pairs are its trials."""
        return score_interval(self.pairs, self.score)

    def to_json(self) -> dict[str, Any]:
        names = ("wins", "draws", "losses", "score", "interval")
        return {"games": len(self.points)} | {name: getattr(self, name) for name in names}

    def __str__(self) -> str:
        low, high = self.interval
        counts = f"{self.wins} wins, {self.draws} draws, {self.losses} losses"
        return f"{counts}; score {self.score:.1%} (95% interval {low:.1%} to {high:.1%})"
