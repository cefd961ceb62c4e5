import numpy as np
import pytest

from arena.league.tally import Tally


def test_a_draw_scores_half():
    tally = Tally([1, 0.5, 0, 1])
    assert (tally.wins, tally.draws, tally.losses, tally.score, tally.pairs) == (2, 1, 1, 0.625, [0.75, 0.5])


def test_a_clean_sweep_is_not_certainty():
    low, high = Tally([1] * 20).interval
    assert 0.6 < low < 0.8
    assert high == pytest.approx(1)


@pytest.mark.parametrize("is_twinned", [False, True])
def test_the_interval_covers_the_true_score_even_if_a_pairs_games_go_alike(is_twinned):
    games = np.random.default_rng(1).choice([1, 0.5, 0], (1000, 50, 2), p=[0.6, 0.2, 0.2])
    if is_twinned:
        games[:, :, 1] = games[:, :, 0]
    intervals = [Tally(match.ravel().tolist()).interval for match in games]
    assert 0.93 < np.mean([low < 0.7 < high for low, high in intervals]) < 0.975
