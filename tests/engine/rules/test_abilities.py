"""Each ability at rank 3, between dummies. The figures are worked by hand from the rules."""

import pytest

import arena
from tests.scenario import HIT, LETTERS, MISS, Scenario, effect, unit

BOARD = """
    A x y
    B . .
"""
# ability: (target, changes of health, effects with their turns). Everyone starts on 2500 health of 5000.
OUTCOMES = {
    "strong_arm_of_the_law": ("x", {"x": -1600}, {"x": 12}),
    "defender_of_the_faith": ("B", {}, {"B": 16}),
    "disarm": ("x", {}, {"x": 8}),
    "walk_away": ("x", {"x": -1700}, {"x": 6}),
    "sanctuary": ("B", {}, {"B": 10}),
    "the_punishment_due": ("x", {"x": -1200 - 360}, {"x": 7}),
    "come_and_get_it": ("y", {"y": -1100}, {}),
    "new_faith": ("B", {"B": 725}, {}),
    "die_by_the_sword": ("x", {"x": -2050}, {}),
    "reign_in_blood": ("x", {"x": -1100}, {"A": 0}),
    "grinder": ("A", {"x": -1100}, {}),
    "follow_the_tears": ("y", {"y": -1400}, {}),
    "made_in_hell": ("A", {}, {"A": 10}),
    "spill_the_blood": ("A", {}, {"A": 15}),
    "dyers_eve": ("A", {"A": 2000}, {"A": 3}),
    "i_dont_wanna_stop": ("A", {}, {"A": 9}),
    "shot_down_in_flames": ("x", {"x": -900 - 550}, {}),
    "electric_eye": ("x", {"x": -1200 - 450}, {}),
    "lights_in_the_sky": ("B", {}, {"B": 12}),
    "thunderstruck": ("x", {"x": -530}, {"x": 5}),
    "you_aint_no_angel": ("A", {}, {"A": 10}),
    "state_of_grace": ("A", {"A": 280}, {"A": 7}),
    "my_last_words": ("x", {"x": -1600 - 700}, {}),
    "come_cover_me": ("B", {"B": 250}, {"B": 7}),
    "inject_the_venom": ("x", {"x": -1300 - 225}, {"x": 9}),
    "invisible": ("A", {}, {"A": 12}),
    "jawbreaker": ("x", {"x": -1100}, {"x": 8}),
    "hog_tied": ("y", {"y": -1250}, {"y": 10}),
    "running_free": ("A", {}, {"A": 10}),
    "fast_as_the_shark": ("A", {}, {"A": 11}),
    "prowler": ("x", {"x": -1300}, {"x": 7}),
    "fade_to_black": ("B", {}, {"B": 9}),
    "stargazer": ("x", {"x": -1300 - 325}, {"A": 8}),
    "speed_of_light": ("4,4", {}, {}),
    "never_a_word": ("x", {}, {"x": 8, "y": 8}),
    "prophecy": ("x", {}, {"x": 14}),
    "lets_me_take_it": ("x", {}, {}),
    "brain_damage": ("x", {"x": -36 * 10}, {}),
    "infinite_dreams": ("B", {}, {"B": 8}),
    "caught_somewhere_in_time": ("x", {"x": -225}, {"x": 9}),
    "family_tree": ("A", {"x": -1100 - 360, "y": -1100 - 360}, {}),
    "fireball": ("x", {"x": -1850, "y": -900}, {}),
    "burning_ambition": ("x", {"x": -650}, {"x": 7}),
    "thank_god_for_the_bomb": ("x", {"x": -300}, {"x": 8}),
    "powerslave": ("A", {}, {"A": 0}),
    "cauterization": ("B", {"B": 240}, {"B": 7}),
    "down_in_flames": ("A", {}, {"A": 0}),
    "fight_fire_with_fire": ("B", {}, {"B": 13}),
    "hammer_of_the_gods": ("x", {"x": -1450 - 625}, {}),
    "mercyful_fate": ("B", {"B": 120}, {"B": 9}),
    "holy_smoke": ("x", {"x": -600}, {}),
    "laying_on_hands": ("B", {"B": 2500}, {}),
    "cleanse_the_soul": ("B", {}, {}),
    "hallowed_be_thy_name": ("B", {}, {"B": 12}),
    "hit_the_lights": ("A", {"x": -550, "y": -550, "A": 550, "B": 550}, {}),
    "heaven_can_wait": ("B", {}, {"B": 7}),
    "bloodsucker": ("x", {"x": -1495, "A": 1495}, {}),
    "fear_of_the_dark": ("x", {"x": -480 - 220}, {"x": 9}),
    "creeping_death": ("x", {"x": -90}, {"x": 9}),
    "spreading_the_disease": ("x", {"x": -60, "y": -60}, {"x": 9, "y": 9}),
    "purgatory": ("x", {}, {}),
    "children_of_the_damned": ("x", {}, {"x": 12}),
    "locked_and_loaded": ("x", {}, {"x": 10}),
    "a_touch_of_evil": ("x", {}, {}),
}


def test_the_table_covers_every_ability():
    assert set(OUTCOMES) == set(arena.load_rules().ability_ids)
    assert len(OUTCOMES) == 64


@pytest.mark.parametrize("name", OUTCOMES)
def test_ability(name):
    target, changes, effects = OUTCOMES[name]
    others = {letter: unit("prowler", cooldown=10, health=2500) for letter in "Bxy"}
    fight = Scenario(BOARD, A=unit(name, health=2500), **others)

    fight.play(f"{name} {target}")

    assert {who: fight[who].health - 2500 for who in "ABxy" if fight[who].health != 2500} == changes
    assert {who: fight.effects(who) for who in LETTERS if fight.effects(who)} == {
        who: {name: turns} for who, turns in effects.items()
    }
    assert fight["A"].abilities[0].cooldown == arena.describe_ability(fight.battle.rules, name, 3)["cooldown"]


def test_defender_of_the_faith_covers_the_whole_team_at_even_ranks():
    fight = Scenario("A . . . . . . B x", A=unit("defender_of_the_faith", rank=2))
    assert not fight.allows("defender_of_the_faith B")
    fight.play("defender_of_the_faith A")
    assert fight.effects("A") == fight.effects("B") == {"defender_of_the_faith": 18}


def test_holy_smoke_heals_an_ally():
    fight = Scenario("A B x", A=unit("holy_smoke"), B=unit(health=1000))
    fight.play("holy_smoke B")
    assert fight["B"].health == 2000


@pytest.mark.parametrize(("roll", "cooldown"), [(0.17, 0), (0.19, 14)])
def test_grinder_sometimes_resets_its_own_cooldown(roll, cooldown):
    fight = Scenario("A x", A=unit("grinder"))
    fight.play("grinder A", roll)
    assert fight["A"].abilities[0].cooldown == cooldown


def test_a_touch_of_evil_counts_stacks():
    fight = Scenario("A x", A=unit("a_touch_of_evil"), x=unit(effects=[effect("creeping_death", stacks=4)]))
    fight.play("a_touch_of_evil x")
    assert fight["x"].health == 5000 - 4 * (280 + 115)


def test_hammer_of_the_gods_returns_half_its_damage_as_mana():
    fight = Scenario("A x", A=unit("hammer_of_the_gods", mana=1000))
    fight.play("hammer_of_the_gods x")
    assert fight["A"].mana == 1000 - 250 + 1038


@pytest.mark.parametrize(
    ("name", "energy"), [("i_dont_wanna_stop", 500 - 300 + 550), ("state_of_grace", 1000)]
)
def test_some_abilities_give_energy_back(name, energy):
    fight = Scenario("A x", A=unit(name, energy=500))
    fight.play(f"{name} A")
    assert fight["A"].energy == energy


def test_the_bomb_burns_then_bursts_and_stuns_those_around_it():
    fight = Scenario("A . x y . z", x=unit(effects=[effect("thank_god_for_the_bomb", left=3)]))
    fight.wait(2)
    assert [fight[who].health for who in "xyz"] == [5000 - 300 - 900, 5000 - 900, 5000]
    assert ["stunned" in fight[who].statuses for who in "xyz"] == [True, True, False]


def test_caught_somewhere_in_time_hurts_more_as_it_ages():
    fight = Scenario("A x", A=unit("caught_somewhere_in_time"))
    fight.play("caught_somewhere_in_time x")
    fight.wait(2)
    assert fight["x"].health == 5000 - 225 - 270 - 315


def test_powerslave_pays_for_and_strengthens_the_next_spell_only():
    fight = Scenario("A x", A=unit("powerslave", "fireball", intellect=100))
    fight.play("powerslave A")
    mana = fight["A"].mana
    fight.play("fireball x")
    assert (fight["A"].mana, fight.effects("A")) == (mana, {})
    assert fight["x"].health == 5000 - 2655  # 1850 × (1 + 0.3 × 1.45)


def test_running_free_frees_even_a_locked_unit_and_makes_moves_cheap():
    held = [effect("hog_tied", "x"), effect("locked_and_loaded", "x")]
    fight = Scenario("A . x", A=unit("running_free", effects=held))
    fight.play("running_free A")
    fight.play("move 1,0")
    assert fight["A"].energy == 1000 - 200 - 180


@pytest.mark.parametrize(("roll", "stacks"), [(HIT, [3]), (MISS, [])])
def test_reign_in_blood_builds_up_until_a_miss(roll, stacks):
    fight = Scenario("A x", A=unit("reign_in_blood", effects=[effect("reign_in_blood", left=0, stacks=2)]))
    fight.play("reign_in_blood x", roll)
    assert [held.stacks for held in fight["A"].effects] == stacks
