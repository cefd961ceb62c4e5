import pytest

import arena
from tests.scenario import BEST, Scenario, effect, modded, unit


def test_the_most_initiative_acts_next_and_a_tie_goes_to_the_lower_index():
    fight = Scenario("A B x y", y=unit(initiative_points=101))
    order = []
    for _ in range(4):
        fight.wait()
        order.append(fight.battle.active)
    assert order == [4, 1, 3, 0]


def test_everyone_recovers_after_every_turn():
    fight = Scenario(
        "A x", x=unit("prowler", cooldown=5, strength=100, intellect=100, health=100, mana=0, energy=0)
    )
    fight.wait()
    tired = fight["x"]
    assert (tired.health, tired.mana, tired.energy, tired.abilities[0].cooldown) == (184, 84, 1000, 4)
    assert tired.initiative_points == pytest.approx(110.25)


def test_initiative_can_end_a_cooldown_early():
    fight = Scenario("A x", x=unit("prowler", cooldown=9, intellect=100))
    fight.wait(roll=0.009)
    assert fight["x"].abilities[0].cooldown == 0


def test_luck_waives_energy_but_not_mana():
    fight = Scenario("A x", A=unit("invisible", dexterity=100))
    fight.play("invisible A", BEST)
    assert (fight["A"].energy, fight["A"].mana) == (1000, 3700)


def test_passing_every_turn_draws_at_exactly_fifty():
    fight = Scenario("A B x", x=unit(health=1))
    fight.wait(49)
    assert fight.battle.result is None
    fight.wait()
    assert fight.battle.result == (None, "turn_limit")
    assert fight.battle.legal_actions() == []


def test_a_wipe_out_in_the_last_tick_still_wins():
    fight = Scenario("A x", turn=49, x=unit(health=1, effects=[effect("creeping_death")]))
    fight.wait()
    assert fight.battle.result == (0, "wipe_out")


def test_a_double_wipe_out_is_a_draw():
    doomed = unit(health=1, effects=[effect("creeping_death")])
    fight = Scenario("A x", A=doomed, x=doomed)
    fight.wait()
    assert fight.battle.result == (None, "double_wipe_out")


@pytest.mark.parametrize(("board", "result"), [("A x y", (1, "survivors")), ("A x", (None, "turn_limit"))])
def test_an_option_gives_the_battle_to_the_side_with_more_survivors(board, result):
    fight = Scenario(board, modded(survivors_win=True), turn=49)
    fight.wait()
    assert fight.battle.result == result


def test_the_turn_limit_can_be_lifted():
    battle = arena.new_battle(rules=arena.load_rules(turn_limit=None, ruleset="classic"))
    for _ in range(200):
        battle.play(arena.Action("end_turn"))
    assert battle.result is None


def test_a_turn_ends_by_itself_after_32_actions():
    fight = Scenario("x y A\n# # .", A=unit("follow_the_tears"))
    for _ in range(31):
        fight.play("follow_the_tears x")
    assert fight.battle.turn == 0
    assert (
        arena.load_position(fight.battle.position(), rules=fight.battle.rules).position()["actions_taken"]
        == 31
    )
    fight.play("follow_the_tears x")
    assert fight.battle.turn == 1
