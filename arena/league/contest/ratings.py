"""Elo ratings from all the games at once, so that the order of play does not matter."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from arena.league.report import Estimate
from arena.league.tally import Z_95, Tally

ELO = 400 / math.log(10)  # points for one unit of log odds
# Each player gets about this many imagined draws, as in BayesElo, so that a perfect score has a finite rating.
_IMAGINED_DRAWS = 1.0


def expected_score(elo: float) -> float:
    return 1 / (1 + math.exp(-elo / ELO))


def rate(tallies: Mapping[tuple[int, int], Tally], count: int, zero: Sequence[int] = ()) -> list[Estimate]:
    """Bradley-Terry ratings with 95% intervals, a draw being half a win. All players must be linked by games.

    `tallies[a, b]` is from a's side. The players in `zero`, by default all, average 0.
    """
    sides = np.zeros((len(tallies), count))
    for row, (first, second) in enumerate(tallies):
        sides[row, first], sides[row, second] = 1, -1
    imagined = _IMAGINED_DRAWS / (abs(sides) @ abs(sides).sum(axis=0) / 2)
    games = np.array([len(tally.points) for tally in tallies.values()])
    points = np.array([sum(tally.points) for tally in tallies.values()])
    strengths = np.zeros(count)
    for _ in range(200):  # Newton's method
        chance = 1 / (1 + np.exp(-sides @ strengths))
        information = (games + imagined) * chance * (1 - chance)
        inverse = np.linalg.inv(sides.T * information @ sides + 1 / count) - 1 / count
        step = inverse @ sides.T @ (points + imagined / 2 - (games + imagined) * chance)
        strengths += step / max(1, abs(step).max())
        if abs(step).max() < 1e-10:
            break
    # The model takes games for independent coin tosses. Draws and paired seeds make them steadier, and a bot
    # that suits some opponents makes them less so; hence a sandwich estimate, from the spread among pairs.
    surprise = np.array(
        [
            sum((2 * (pair - expected)) ** 2 for pair in tally.pairs)
            for tally, expected in zip(tallies.values(), chance, strict=True)
        ]
    )
    spread = information * (surprise + 2) / (information + 2)
    centred = np.eye(count) - np.eye(count)[list(zero or range(count))].mean(axis=0)
    influence = centred @ inverse @ sides.T
    margins = Z_95 * ELO * np.sqrt(influence**2 @ spread)
    return [
        Estimate(*(round(float(end), 1) + 0.0 for end in (rating, rating - margin, rating + margin)))
        for rating, margin in zip(ELO * centred @ strengths, margins, strict=True)
    ]
