"""NumPy's values work wherever Python's do."""

import copy
import json

import numpy as np
import pytest

import arena
from arena.ai.agent import Explanation
from arena.ai.random_agent import RandomAgent
from arena.engine.terrain.maps import make_map
from arena.league.match import play_match
from arena.league.replay import Replay


def as_numpy(value):
    if isinstance(value, dict):
        return {key: as_numpy(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return np.array(value) if value and type(value[0]) is int else [as_numpy(one) for one in value]
    return np.array(value)[()] if isinstance(value, int | float | str) else value


BATTLE = arena.new_battle(1)
VIEW = BATTLE.view(BATTLE.team_to_act)
CALLS = {
    "new_battle": lambda n: arena.new_battle(n(3), n(["omen", "random"]), walls=n([[4, 4]])).position(),
    "view": lambda n: BATTLE.view(n(1)).to_json(),
    "sample": lambda n: VIEW.sample(n(2)).position(),
    "play": lambda n: [
        one.to_json() for one in BATTLE.copy().play(VIEW.legal_actions()[0], n(0.5)).seen_by(n(0))
    ],
    "load_position": lambda n: arena.load_position(n(BATTLE.position()), n(1)).position(),
    "load_view": lambda n: arena.load_view(n(VIEW.to_json())).to_json(),
    "check_team": lambda n: arena.check_team(n(BATTLE.rules.presets["omen"])),
    "load_rules": lambda n: arena.load_rules(None, n(9), n(True), n(3), n("classic")).source["options"],
    "describe_ability": lambda n: arena.describe_ability(BATTLE.rules, n("fireball"), n(2)),
    "an action": lambda n: [
        arena.Action("move", to=(n(1), n(2))).to_json(),
        arena.Action("ability", "x", n(3)).to_json(),
    ],
    "from_json": lambda n: arena.Action.from_json(n({"type": "move", "to": [1, 2]})),
    "playouts": lambda n: arena.playouts(n(5), n(1), n(1)).actions,
    "Batch": lambda n: arena.Batch(n(2), n(1), n(1)).battle(n(1)).position(),
    "make_map": lambda n: make_map(n("ruins"), n(4)),
    "make_agent": lambda n: [
        arena.make_agent(name, n(5)).act(VIEW) for name in ("random", "novice", "greedy")
    ],
    "an agent's class": lambda n: RandomAgent(n(5)).act(VIEW),
    "play_match": lambda n: play_match(n("random"), "greedy", n(2), n(1), workers=n(1)).to_json(),
    "a replay": lambda n: Replay(BATTLE.rules, n(BATTLE.position()), n(1), []).to_json(),
    "an explanation": lambda n: Explanation(
        VIEW.legal_actions()[0], scores=n({"a": 1}), boards=n({"b": [[1]]})
    ).to_json(),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_a_call_gives_the_same_json(call):
    assert json.dumps(call(as_numpy)) == json.dumps(call(lambda value: value))


def test_numpy_can_pick_from_any_list_of_actions():
    legal = VIEW.legal_actions()
    for actions in (legal, legal[:3], legal[-1:]):
        for picked in (
            np.random.choice(actions),
            np.random.default_rng(0).choice(actions),
            np.array(actions)[0],
        ):
            assert type(picked) is arena.Action and picked in actions


@pytest.mark.parametrize("twin_of", [copy.copy, copy.deepcopy])
def test_stepping_a_copy_of_a_batch_leaves_the_original(twin_of):
    batch = arena.Batch(4)
    twin, before = twin_of(batch), batch.states.tobytes()
    twin.step(np.zeros(4, int))
    assert batch.states.tobytes() == before
    batch.step(np.zeros(4, int))
    assert batch.states.tobytes() == twin.states.tobytes() != before
