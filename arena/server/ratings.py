"""Ratings: openskill's Plackett-Luce model, scaled so that a gap reads like a gap in Elo."""

import math
from typing import NamedTuple

from openskill.models import PlackettLuce

# Between two settled players the model's odds are exp(gap / (beta * sqrt 2)); Elo's are 10 ** (gap / 400).
_BETA = 400 / math.log(10) / math.sqrt(2)


class Rating(NamedTuple):
    mu: float
    sigma: float


NEWCOMER = Rating(1000.0, 2 * _BETA)
_RANDOM_BOT = 600.0
_MODEL = PlackettLuce(mu=NEWCOMER.mu, sigma=NEWCOMER.sigma, beta=_BETA, tau=6.0)


def of_bot(elo: float) -> Rating:
    """A level's rating from its measured Elo above `random`. It never moves, and so anchors the scale."""
    return Rating(_RANDOM_BOT + elo, 30.0)


def after_match(ratings: list[Rating], winner: int | None) -> list[Rating]:
    teams = [[_MODEL.rating(mu=mu, sigma=sigma)] for mu, sigma in ratings]
    ranks = [0.0, 0.0] if winner is None else [float(team != winner) for team in (0, 1)]
    return [Rating(player.mu, player.sigma) for (player,) in _MODEL.rate(teams, ranks=ranks)]
