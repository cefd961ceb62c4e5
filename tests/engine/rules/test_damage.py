import pytest

from tests.scenario import BEST, MISS, Scenario, effect, unit


def test_a_miss_costs_as_much_as_a_hit():
    fight = Scenario("A x", A=unit("prowler"))
    events = fight.play("prowler x", MISS)
    assert [event.type for event in events] == ["cast", "miss"]
    assert (fight["x"].health, fight["A"].energy, fight["A"].mana) == (5000, 600, 3750)


def test_a_crit_multiplies_by_one_and_a_half_plus_the_crit_chance():
    fight = Scenario("A x", A=unit("fireball", dexterity=200))
    fight.play("fireball x", 0.1)
    assert fight["x"].health == 5000 - 1850 * 1.6


def test_power_raises_damage_and_resistance_lowers_it():
    fight = Scenario("A x", A=unit("fireball", intellect=100), x=unit(intellect=100))
    fight.play("fireball x")
    assert fight["x"].health == 5000 - 2189  # 1850 × 1.3 × 0.91, rounded


def test_weapon_damage_runs_from_its_least_to_its_most():
    dealt = []
    for roll in (0.1, 0.7):
        fight = Scenario("A x", A=unit("reign_in_blood", rank=2, role="heretic"))
        fight.play("reign_in_blood x", roll)
        dealt.append(5000 - fight["x"].health)
    assert dealt == [240 + 16, 240 + 112]


def test_a_dodge_avoids_the_blow_and_what_comes_with_it():
    fight = Scenario("A x", A=unit("prowler"), x=unit(dexterity=600))
    assert fight.play("prowler x")[-1].type == "dodge"
    assert (fight["x"].health, fight.effects("x")) == (5000, {})


def test_a_block_takes_off_one_and_a_half_times_the_block_chance():
    fight = Scenario("A x", A=unit("fireball"), x=unit(strength=400))
    fight.play("fireball x", 0.2)
    assert fight["x"].health == 5000 - (1850 - 833)


def test_immunity_stops_only_its_own_kind_of_damage():
    fight = Scenario("A x", A=unit("electric_eye"), x=unit(effects=[effect("made_in_hell", "x")]))
    fight.play("electric_eye x")
    assert fight["x"].health == 5000 - 1200


def test_prowler_hurts_but_cannot_stun_an_immune_target():
    fight = Scenario("A x", A=unit("prowler"), x=unit(effects=[effect("i_dont_wanna_stop", "x")]))
    fight.play("prowler x")
    assert fight["x"].health == 3700
    assert "stunned" not in fight["x"].statuses


@pytest.mark.parametrize(("board", "guardian_health"), [("A x y", 5000 - 585), ("A x", 0)])
def test_sanctuary_spares_its_holder_even_when_the_guardian_is_dead(board, guardian_health):
    fight = Scenario(board, A=unit("prowler"), x=unit(effects=[effect("sanctuary", "y")]))
    fight.play("prowler x")
    assert (fight["x"].health, fight["y"].health) == (5000 - 715, guardian_health)


def test_a_reflection_does_not_spare_the_victim_and_can_be_redirected():
    fight = Scenario(
        "B A x",
        A=unit("die_by_the_sword", rank=4, effects=[effect("sanctuary", "B")]),
        x=unit(effects=[effect("fight_fire_with_fire", "x")]),
    )
    fight.play("die_by_the_sword x")
    assert [fight[who].health for who in "xAB"] == [5000 - 2400, 5000 - 660, 5000 - 540]


def test_two_mirrors_do_not_reflect_at_each_other():
    mirror = [effect("fight_fire_with_fire")]
    fight = Scenario("A x", A=unit("prowler", effects=mirror), x=unit(effects=mirror))
    fight.play("prowler x")
    assert fight["A"].health == 5000


def test_a_caster_killed_by_reflection_drains_nothing_and_can_only_end_its_turn():
    fight = Scenario(
        "B A x", A=unit("bloodsucker", health=1), x=unit(effects=[effect("fight_fire_with_fire")])
    )
    fight.play("bloodsucker x")
    assert (fight["A"].health, fight["x"].health) == (0, 5000 - 1495)
    assert [str(action) for action in fight.battle.legal_actions()] == ["end_turn"]


def test_the_dead_lose_their_effects_and_take_up_no_room():
    fight = Scenario("A x y", A=unit("prowler"), x=unit(health=1, effects=[effect("spill_the_blood")]))
    fight.play("prowler x")
    assert fight.effects("x") == {}
    assert fight.allows("move 1,0")


def test_healing_stops_at_full_health():
    fight = Scenario("A x", A=unit("new_faith", health=4900))
    assert fight.play("new_faith A", BEST)[-1].amount == 100
