import numpy as np
import pytest
from arena.training.reinforcement import reinforce

import arena
from arena.ai.learning.network import Network
from arena.ai.mlp import encode, use_classes
from arena.ai.mlp.agent import load_mlp, save_mlp
from arena.ai.mlp.practice import Pupil
from arena.engine.state.vocabulary import NONE
from arena.league.match import play_match
from tests.scenario import Scenario, unit


def test_a_lesson_holds_what_the_pupil_saw_and_values_the_kill_above_ending_the_turn():
    fight = Scenario("A x", turn=49, A=unit("prowler"), x=unit("fireball", health=100))
    view = fight.battle.view(0)
    inputs, classes, count, worths = (part[0] for part in Pupil(load_mlp()).practise(fight.battle, NONE, 1))
    assert inputs == pytest.approx(encode(view), abs=1e-3)
    worth, offered = dict(zip(map(tuple, classes[:count].tolist()), worths, strict=False)), use_classes(view)
    assert set(worth) == set(offered.values())
    assert worth[offered[fight.action("prowler x")]] > 1 > 0.5 > worth[offered[fight.action("end_turn")]]


def test_the_same_seed_gives_the_same_weights():
    first, second = (next(reinforce(load_mlp(), arena.load_rules(), 2, 1, workers=1)) for _ in range(2))
    assert np.array_equal(first.parameters, second.parameters)
    assert not np.array_equal(first.parameters, load_mlp().parameters)


@pytest.mark.slow
def test_a_network_learns_to_play_from_random_weights(tmp_path, run_arena):
    save_mlp(tmp_path / "start.safetensors", Network.at_random((520, 300, 7), 0))
    run_arena(
        "train", "reinforce", "--start", "start.safetensors", "--out", "end.safetensors", "--games", 150
    )
    start, end = (f"mlp:weights={tmp_path / name}.safetensors" for name in ("start", "end"))
    assert play_match(end, start, 100).score > 0.85


@pytest.mark.slow
def test_the_shipped_network_holds_its_own_against_tree():
    assert play_match("mlp", "tree", 400, seed=303).score >= 0.44
