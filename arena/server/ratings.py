"""Ratings: openskill's Plackett-Luce model, scaled so that a gap reads like a gap in Elo."""

import math
from typing import NamedTuple

from openskill.models import PlackettLuce

# Between two settled players the model's odds are exp(gap / (beta * sqrt 2)); Elo's are 10 ** (gap / 400).
_BETA = 400 / math.log(10) / math.sqrt(2)
# Reached after about ten matches against established players.
ESTABLISHED_SIGMA = 150.0
# For this long, a meeting of two people halves the weight of their next.
MEMORY_SECONDS = 7 * 24 * 3600
# Accounts cost nothing, so beating provisional ones takes nobody higher.
_CHEAP_CEILING = 1100.0


class Rating(NamedTuple):
    mu: float
    sigma: float

    @property
    def is_provisional(self) -> bool:
        return self.sigma > ESTABLISHED_SIGMA


NEWCOMER = Rating(1000.0, 2 * _BETA)
_GREEDY_BOT = 1110.0
_MODEL = PlackettLuce(mu=NEWCOMER.mu, sigma=NEWCOMER.sigma, beta=_BETA, tau=6.0)


def of_bot(elo: float) -> Rating:
    """A level's rating from its measured Elo above `greedy`. It never moves, and so anchors the scale."""
    return Rating(_GREEDY_BOT + elo, 30.0)


def after_match(ratings: list[Rating], winner: int | None, meetings: int = 0) -> list[Rating]:
    teams = [[_MODEL.rating(mu=mu, sigma=sigma)] for mu, sigma in ratings]
    ranks = [0.0, 0.0] if winner is None else [float(team != winner) for team in (0, 1)]
    rated = [Rating(player.mu, player.sigma) for (player,) in _MODEL.rate(teams, ranks=ranks)]
    return [_earned(ratings[team], rated[team], ratings[1 - team], meetings) for team in (0, 1)]


def _earned(before: Rating, after: Rating, opponent: Rating, meetings: int) -> Rating:
    """Part of the way from `before` to `after`, where a match says less than the model takes it to."""
    weight, gain = 0.5**meetings, after.mu - before.mu
    if opponent.is_provisional:
        weight /= 2
        if gain > 0:
            weight = min(weight, max(0.0, _CHEAP_CEILING - before.mu) / gain)
    return Rating(before.mu + weight * gain, before.sigma + weight * (after.sigma - before.sigma))
