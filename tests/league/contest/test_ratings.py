import itertools
import math

import numpy as np
import pytest

from arena.league.contest.ratings import expected_score, rate
from arena.league.contest.sequential import SequentialTest
from arena.league.tally import Tally


def games(rng, lead, count, draws=0.3):
    """Points with the mean that this lead in Elo stands for."""
    score = expected_score(lead)
    drawn = draws * 2 * min(score, 1 - score)
    return rng.choice([1, 0.5, 0], count, p=[score - drawn / 2, drawn, 1 - score - drawn / 2])


def test_three_points_in_four_is_a_lead_of_191():
    first, second = rate({(0, 1): Tally([1, 1, 1, 0] * 1000)}, 2, zero=[1])
    assert first.value == pytest.approx(400 * math.log10(3), abs=0.2)
    assert second == (0, 0, 0)


def test_clean_sweeps_give_finite_ratings_in_order():
    ratings = rate({pair: Tally([1] * 20) for pair in itertools.combinations(range(6), 2)}, 6)
    assert ratings == sorted(ratings, reverse=True)
    assert all(-3000 < low < value < high < 3000 for value, low, high in ratings)


@pytest.mark.parametrize("is_twinned", [False, True])
def test_intervals_cover_the_true_ratings(is_twinned):
    rng, true, covered = np.random.default_rng(0), [-200, -50, 0, 70, 180], []
    for _ in range(200):
        tallies = {
            (a, b): Tally(games(rng, true[a] - true[b], 40 >> is_twinned).repeat(1 + is_twinned).tolist())
            for a, b in itertools.combinations(range(5), 2)
        }
        covered += [low < elo < high for elo, (_, low, high) in zip(true, rate(tallies, 5), strict=True)]
    assert 0.92 < np.mean(covered) < 0.98


@pytest.mark.parametrize(("lead", "verdict"), [(0, "not better"), (50, "better")])
def test_the_sequential_test_errs_about_one_time_in_twenty(lead, verdict):
    rng = np.random.default_rng(0)
    tests = [SequentialTest(50, games(rng, lead, (2000, 2)).mean(axis=1).tolist()) for _ in range(400)]
    assert 0.925 < np.mean([test.verdict == verdict for test in tests]) < 0.985
    assert np.mean([len(test.path) for test in tests]) < 150


def test_two_lucky_pairs_prove_nothing_and_equal_bots_are_found_equal():
    assert SequentialTest(20, [1, 1]).verdict == "undecided"
    assert SequentialTest(20, [0.5] * 200).verdict == "not better"
