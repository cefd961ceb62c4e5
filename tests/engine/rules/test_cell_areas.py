"""Abilities that are aimed at a cell, and act around it."""

import numpy as np
import pytest

import arena
from arena.ai.mlp import MlpAgent, use_classes
from arena.engine.observation.action_ids import legal_by_id
from arena.env import gym_env, vector_env
from arena.league.match import play_battle
from arena.league.replay import Replay
from arena.server.browser.outlook import outlook
from tests.scenario import Scenario, effect, modded, unit

BLAST = {"step": "strike", "magic": 1000, "to": "foes(subject, 1)"}


def with_cell_abilities(**steps):
    def change(data):
        for name, do in steps.items():
            aimed = {
                "name": name.title(),
                "target": "cell",
                "range": 4,
                "do": do,
                "useClass": {"offensive": 1},
            }
            data["abilities"][name] = data["abilities"]["fireball"] | aimed

    return modded(change)


RULES = with_cell_abilities(
    meteor=[BLAST],
    leap=[{"step": "jump"}, BLAST],
    gamble=[
        {
            "step": "when",
            "condition": "chance(1)",
            "then": [BLAST | {"then": [BLAST | {"to": "other_foes(subject, 2)"}]}],
        }
    ],
)
FIELD = """
    A z . . . .
    . . # . x .
    . . . . . y
    """


def lost(fight):
    return [5000 - fight[letter].health for letter in "Axyz"]


def test_an_area_lies_around_the_cell_and_the_caster_stays():
    fight = Scenario(FIELD, RULES, A=unit("meteor"))
    forecasts = fight.battle.view(0).preview(fight.action("meteor 4,0")).forecasts
    events = fight.play("meteor 4,0")
    assert (lost(fight), fight["A"].at) == ([0, 1000, 0, 0], (0, 0))
    assert [(one.unit, one.damage) for one in forecasts] == [(3, (1000, 1000))]
    assert events[0].text == "Dummy 0 uses Meteor at 4,0"


def test_the_cell_may_be_taken_but_must_be_in_range_in_sight_and_no_wall():
    fight = Scenario(FIELD, RULES, A=unit("meteor", effects=[effect("hog_tied", by="x")]))
    view = fight.battle.view(0)
    refusals = {
        cell: view.refusal(fight.action(f"meteor {cell}")) for cell in ("1,0", "0,0", "2,1", "4,2", "5,0")
    }
    assert [one and one.code for one in refusals.values()] == [
        None,
        None,
        "cell_not_open",
        "out_of_sight",
        "out_of_range",
    ]
    assert [fight.allows(f"meteor {cell}") for cell in refusals] == [True, True, False, False, False]


def test_a_leap_lands_and_strikes_there():
    fight = Scenario(FIELD, RULES, A=unit("leap"))
    assert not fight.allows("leap 4,1")
    fight.play("leap 4,2")
    assert (lost(fight), fight["A"].at) == ([0, 1000, 1000, 0], (4, 2))


def test_steps_inside_an_area_are_about_each_unit_in_it():
    fight = Scenario(FIELD, RULES, A=unit("gamble"))
    fight.play("gamble 4,0")
    assert lost(fight) == [0, 1000, 1000, 0]


def test_a_strike_with_no_area_is_refused():
    with pytest.raises(arena.DataError, match=r"abilities.oops: do\[0\]: to: this would strike the caster"):
        with_cell_abilities(oops=[{"step": "strike", "magic": 1}])


def test_it_is_described_and_shown_around_the_cell():
    assert arena.describe_ability(RULES, "meteor", 1)["text"] == (
        "Deals 1000 magic damage to each enemy within 1 of the chosen cell."
    )
    [option] = outlook(Scenario(FIELD, RULES, A=unit("meteor")).battle.view(0))["options"]["abilities"]
    [aim] = [aim for aim in option["aims"] if aim["at"] == (4, 0)]
    assert aim["area"] == [(x, y) for x in (3, 4, 5) for y in (0, 1)] and (4, 2) in option["hidden"]


def test_it_is_offensive_only_where_it_covers_an_enemy():
    fight = Scenario(FIELD, RULES, A=unit("meteor"))
    classes = use_classes(fight.battle.view(0))
    assert classes[fight.action("meteor 4,0")] == (0, 0, 1, 0, 0, 0, 0)
    assert not any(classes[fight.action("meteor 0,4")])


def attacking_network():
    """The shipped one has never seen such a position, and may not wish to attack in it."""
    import torch

    layer = torch.nn.Linear(520, 7).requires_grad_(False)
    layer.weight.zero_()
    layer.bias.copy_(torch.eye(7)[2])
    return MlpAgent(network=layer)


@pytest.mark.parametrize(
    "name",
    [
        "greedy",
        "tree",
        *(pytest.param(one, marks=pytest.mark.slow) for one in ("tactician", "planner", "champion", "mlp")),
    ],
)
def test_an_ai_aims_where_it_catches_both_enemies(name):
    fight = Scenario("A . . . x\n. . . . .\n. . . . y", RULES, A=unit("meteor"), turn=49)
    agent = attacking_network() if name == "mlp" else arena.make_agent(name)
    list(play_battle(fight.battle, [agent, agent]))
    casts = fight["A"].abilities[0].cooldown > 0
    assert casts and fight["A"].mana < 4000
    assert fight["x"].health < 5000 or fight["y"].health < 5000


def test_every_legal_action_has_an_id_and_the_shipped_data_keeps_its_151():
    battle = Scenario(FIELD, RULES, A=unit("speed_of_light", "meteor", "leap")).battle
    assert sorted(legal_by_id(battle).values(), key=str) == sorted(battle.legal_actions(), key=str)
    assert (gym_env().action_space.n, gym_env(rules=RULES).action_space.n) == (151, 451)

    env, rng = vector_env(16, teams="random", rules=RULES), np.random.default_rng(0)
    seen, _ = env.reset(seed=0)
    for _ in range(60):
        counts = [len(env.batch.battle(row).legal_actions()) for row in range(16)]
        assert seen["action_mask"].sum(axis=1).tolist() == counts
        seen, *_ = env.step((seen["action_mask"] * (1 + rng.random((16, 451)))).argmax(axis=1))


def test_a_replay_from_before_there_were_such_areas_plays_as_it_did():
    fight = Scenario(FIELD, RULES, A=unit("meteor"))
    new = Replay(RULES, fight.battle.position(), 1, [fight.action("meteor 4,0")]).to_json()
    old = new | {
        "rules": new["rules"] | {"options": {"turn_limit": 50, "survivors_win": False, "wall_count": 10}}
    }

    def struck(obj):
        [(_, events, _)] = Replay.from_json(Replay.from_json(obj).to_json()).steps()
        return {event.unit for event in events if event.type in ("damage", "miss")}

    assert (struck(new), struck(old)) == ({3}, {5})
