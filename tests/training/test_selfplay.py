import itertools
import json

import numpy as np
import pytest

import arena
from arena.training import selfplay, value


def run(folder, generations, **settings):
    one = selfplay.Run(folder, **{"games": 100, "trial_games": 8, "workers": 1} | settings)
    list(itertools.islice(one.generations(), generations))
    return one


def test_td_targets_blend_later_values_with_the_verdict():
    games = value.Games(None, np.array([3, 1]), np.array([[1.0], [-1.0]]))
    targets = value.lambda_returns(games, np.array([[9.0], [0.0], [0.4], [9.0]]), 0.5)
    assert targets.ravel() == pytest.approx([0.35, 0.7, 1, -1])


def test_a_resumed_run_ends_exactly_as_an_unbroken_one(tmp_path):
    run(tmp_path / "whole", 2)
    run(tmp_path / "broken", 1)
    progress = run(tmp_path / "broken", 1).progress
    assert (
        len({(tmp_path / name / "generation-2.safetensors").read_bytes() for name in ("whole", "broken")})
        == 1
    )
    for generation in progress.generations:
        assert generation.promoted == all(
            sum(points) > len(points) / 2 for points in generation.trials.values()
        )
    assert (tmp_path / "broken" / "best.safetensors").exists() == (len(progress.champions) > 1)
    assert "<svg" in (tmp_path / "broken" / "report.html").read_text("utf-8")
    with pytest.raises(arena.DataError, match="has seed 0"):
        run(tmp_path / "broken", 1, seed=1)


def test_a_folder_with_other_files_is_left_alone(tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(arena.DataError, match="holds other files"):
        run(tmp_path, 1)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ({"number": 2}, "generation 1 is missing"),
        ({"trials": {"5": [1]}}, "earlier ones"),
        ({"trials": {"0": []}}, "trials"),
    ],
)
def test_progress_edited_into_nonsense_is_refused(tmp_path, damage, cause):
    generation = {
        "number": 1,
        "games": 2,
        "seconds": 1,
        "loss": 0,
        "trials": {"0": [1, 0]},
        "promoted": False,
    }
    (tmp_path / "progress.json").write_text(json.dumps({"seed": 0, "generations": [generation | damage]}))
    with pytest.raises(arena.DataError, match=cause):
        selfplay.Run(tmp_path)


@pytest.mark.slow
def test_one_generation_beats_the_hand_written_evaluation(tmp_path, run_arena):
    assert "; promoted" in run_arena("train", "selfplay", "run", "--generations", 1, "--games", 3000)
    assert "wins" in run_arena("match", "champion:weights=run/best.safetensors", "random", "--games", 2)
