import json

import pytest

import arena
from arena.league.match import play_battle
from arena.league.replay import Replay
from tests.scenario import modded


def recorded(seed=3, teams=None, rules=None):
    battle = arena.new_battle(seed, teams, rules)
    start = battle.position()
    actions = list(play_battle(battle, [arena.make_agent("greedy")] * 2))
    return Replay(battle.rules, start, seed, actions, ("Zoë", "b"), battle.result), battle


@pytest.mark.parametrize("seed", range(6))
def test_a_replay_is_small_and_plays_to_the_same_end(tmp_path, seed):
    replay, battle = recorded(seed, "random")
    replay.save(tmp_path / "game.json")
    loaded = Replay.load(tmp_path / "game.json")
    assert loaded.battle(len(loaded.actions)).position() == battle.position()
    assert (loaded.players, loaded.outcome) == (("Zoë", "b"), battle.result)
    assert (tmp_path / "game.json").stat().st_size < 32_000


def test_a_replay_carries_its_rules_so_edited_data_cannot_change_it():
    def cheapen(data):
        for ability in data["abilities"].values():
            ability["energy"] = 100

    replay, battle = recorded(rules=modded(cheapen, turn_limit=30))
    *_, (_, _, last) = Replay.from_json(json.loads(json.dumps(replay.to_json()))).steps()
    assert (last.position(), last.result) == (battle.position(), battle.result)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"actions": ["move 5,5"]}, r"actions\[0\]: .* is illegal here"),
        ({"actions": ["end_turn", "dance"]}, r"actions\[1\]: 'dance' is not an action"),
        ({"version": 2}, "cannot read version 2"),
        ({"start": {}}, "start: walls: missing"),
    ],
)
def test_a_damaged_replay_is_refused(changes, words):
    with pytest.raises(arena.DataError, match=words):
        Replay.from_json(recorded()[0].to_json() | changes)


def test_the_command_shows_boards_the_log_and_the_result(tmp_path, run_arena):
    replay, battle = recorded()
    replay.save(tmp_path / "game.json")
    shown = run_arena("replay", "game.json")
    assert "Turn 1 of 50" in shown and " damage" in shown and str(battle.result) in shown
    assert "No such file" in run_arena("replay", "absent.json", fails=True)
