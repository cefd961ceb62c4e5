import itertools
import pickle

import pytest

import arena
from tests.scenario import Scenario, effect, fighting_positions, unit

BOARD = """
    A B . . x
    # . . . .
    y . z . .
"""


@pytest.mark.parametrize(
    ("caster", "action", "code", "words"),
    [
        (
            unit("fireball", energy=300),
            "fireball z",
            "not_enough_energy",
            "more than 300 energy, but Dummy 0 has 300",
        ),
        (unit("fireball", mana=350), "fireball z", "not_enough_mana", "more than 350 mana"),
        (unit(energy=299), "move 1,1", "not_enough_energy", "needs 300 energy"),
        (unit("fireball", cooldown=2), "fireball z", "cooling_down", "turns left: 2"),
        (unit("fireball"), "fireball x", "out_of_range", "range 3"),
        (unit("fireball"), "fireball y", "out_of_sight", "A wall hides Dummy 4"),
        (unit("fireball"), "fireball B", "wrong_target", "visible enemy"),
        (unit("fireball"), "fireball 3,3", "wrong_target", "few abilities take a cell"),
        (unit("sanctuary"), "sanctuary A", "wrong_target", "another living ally"),
        (unit("sanctuary"), "sanctuary C", "wrong_target", "another living ally"),
        (unit("my_last_words"), "my_last_words z", "requirement_unmet", "at most half"),
        (unit(), "fireball z", "not_carried", "does not carry Fireball"),
        (unit(), "frostbolt z", "not_carried", "no ability 'frostbolt'"),
        (unit(), "move 0,1", "cell_not_open", "cell 0,1"),
        (unit(), "move 1,0", "cell_not_open", "cell 1,0"),
        (unit(), "move 2,1", "out_of_range", "range 1"),
        (unit(), "move -1,0", "wrong_target", "0,0 to 9,9"),
        (unit(effects=[effect("prowler")]), "move 1,1", "stunned", "stunned"),
        (unit(effects=[effect("hog_tied")]), "move 1,1", "immobilized", "immobilized"),
        (unit("speed_of_light", effects=[effect("hog_tied")]), "speed_of_light 1,1", "immobilized", "jump"),
        (unit("fireball", effects=[effect("jawbreaker")]), "fireball z", "silenced", "is a spell"),
        (unit("stargazer", effects=[effect("disarm")]), "stargazer z", "disarmed", "is a weapon"),
    ],
)
def test_an_illegal_action_says_why_and_changes_nothing(caster, action, code, words):
    fight = Scenario(BOARD, A=caster)
    before = bytes(fight.battle.memory)
    with pytest.raises(arena.IllegalActionError, match=words) as raised:
        fight.play(action)
    assert raised.value.code == code == pickle.loads(pickle.dumps(raised.value)).code
    assert fight.battle.memory == before


def test_a_move_needs_only_as_much_energy_as_it_costs():
    assert Scenario("A . x", A=unit(energy=300)).allows("move 1,0")


@pytest.mark.parametrize("thing", [None, "end_turn", {"type": "end_turn"}, arena.Action("move", to=[1, 1])])
def test_what_is_not_an_action_is_refused(thing):
    with pytest.raises(arena.IllegalActionError, match=r"is not an arena\.Action"):
        arena.new_battle().play(thing)


def test_nothing_is_legal_once_the_battle_is_over():
    with pytest.raises(arena.IllegalActionError, match="over"):
        Scenario("A").wait()


def test_the_waiting_team_has_no_legal_actions():
    view = Scenario("A x").battle.view(1)
    assert view.legal_actions() == []
    assert view.refusal(arena.Action("end_turn")).code == "not_your_turn"


def test_the_legal_list_is_exactly_what_play_accepts():
    for battle, _ in itertools.islice(fighting_positions(6, "random"), 0, None, 40):
        carried = {None, *(ability.id for ability in battle.units[battle.active].abilities)}
        view = battle.view(battle.team_to_act)
        accepted = [one for one in battle.rules.codes if one.ability in carried and not view.refusal(one)]
        assert sorted(accepted) == sorted(battle.legal_actions())


def test_actions_survive_json_and_text():
    for action in arena.load_rules().codes:
        assert arena.Action.from_json(action.to_json()) == arena.Action.parse(str(action)) == action


@pytest.mark.parametrize(
    "obj",
    [
        None,
        {"type": "fly"},
        {"type": "move", "to": [1.5, 2]},
        {"type": "ability", "ability": "x", "target": True},
    ],
)
def test_malformed_json_is_not_an_action(obj):
    with pytest.raises(arena.DataError, match="is not an action"):
        arena.Action.from_json(obj)
