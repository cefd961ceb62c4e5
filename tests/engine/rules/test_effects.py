import pytest

from arena.engine.state.records import MAX_EFFECTS
from tests.scenario import LETTERS, Scenario, effect, modded, unit


def test_an_effect_pulses_once_for_each_turn_of_its_duration():
    fight = Scenario("A x", A=unit("creeping_death"))
    fight.play("creeping_death x")
    fight.wait(8)
    assert fight.effects("x") == {"creeping_death": 1}
    fight.wait(3)
    assert (fight.effects("x"), fight["x"].health) == ({}, 5000 - 9 * 90)


def test_a_stacking_effect_pulses_on_each_refresh_and_stops_at_its_limit():
    fight = Scenario("A x", A=unit("creeping_death"), x=unit(effects=[effect("creeping_death", stacks=4)]))
    fight.play("creeping_death x")
    fight.play("creeping_death x")
    assert (fight["x"].effects[0].stacks, fight["x"].health) == (5, 5000 - 2 * 450)


def test_a_refresh_keeps_the_old_rank_and_amount_and_does_not_pulse():
    old = effect("the_punishment_due", rank=1, left=2, amount=77)
    fight = Scenario("A x", A=unit("the_punishment_due"), x=unit(effects=[old]))
    fight.play("the_punishment_due x")
    assert fight.battle.position()["units"][3]["effects"] == [old | {"left": 7}]
    assert fight["x"].health == 5000 - 1200


def test_mods_from_different_casters_add_up_and_multiply_the_stat():
    held = [effect("strong_arm_of_the_law", "A"), effect("strong_arm_of_the_law", "B")]
    assert Scenario("A B x", x=unit(effects=held))["x"].stats["hit"] == pytest.approx(0.8 * (1 - 0.42))


def test_buffs_are_listed_before_debuffs():
    fight = Scenario("A x", A=unit("invisible", effects=[effect("prophecy", "x")]))
    fight.play("invisible A")
    assert list(fight.effects("A")) == ["invisible", "prophecy"]


def test_a_magic_immune_unit_refuses_a_magic_debuff():
    fight = Scenario("A x", A=unit("prophecy"), x=unit(effects=[effect("made_in_hell")]))
    assert fight.play("prophecy x")[-1].type == "refuse"
    assert "prophecy" not in fight.effects("x")


def test_a_dispel_takes_one_stack_at_a_time():
    fight = Scenario("A x", A=unit("purgatory"), x=unit(effects=[effect("stargazer", stacks=5)]))
    fight.play("purgatory x")
    assert fight["x"].effects[0].stacks == 2


@pytest.mark.parametrize(("name", "left"), [("new_faith", ["prophecy"]), ("cleanse_the_soul", [])])
def test_allies_are_rid_of_the_debuffs_of_the_named_class(name, left):
    fight = Scenario("A B x", A=unit(name), B=unit(effects=[effect("prophecy"), effect("creeping_death")]))
    fight.play(f"{name} B")
    assert list(fight.effects("B")) == left


@pytest.mark.parametrize("name", ["purgatory", "lets_me_take_it"])
def test_a_locked_unit_keeps_its_buffs(name):
    fight = Scenario("A x", A=unit(name), x=unit(effects=[effect("stargazer"), effect("locked_and_loaded")]))
    fight.play(f"{name} x")
    assert "stargazer" in fight.effects("x")


@pytest.mark.parametrize(("name", "caster", "turns"), [("spill_the_blood", "A", 15), ("sanctuary", "y", 10)])
def test_a_stolen_buff_starts_afresh_and_only_sanctuary_keeps_its_caster(name, caster, turns):
    fight = Scenario("A x y", A=unit("lets_me_take_it"), x=unit(effects=[effect(name, "y", left=1)]))
    fight.play("lets_me_take_it x")
    stolen = fight["A"].effects[0]
    assert (stolen.id, LETTERS[stolen.caster], stolen.left, fight.effects("x")) == (name, caster, turns, {})


def test_even_a_pulse_ends_the_invisibility_of_its_caster():
    fight = Scenario("A x", A=unit(effects=[effect("invisible")]), x=unit(effects=[effect("creeping_death")]))
    fight.wait()
    assert fight.effects("A") == {}


def test_a_unit_that_is_full_of_effects_refuses_a_new_one():
    names = ("stargazer", "spill_the_blood", "lights_in_the_sky", "fast_as_the_shark")
    full = [effect(name, caster) for name in names for caster in LETTERS]
    assert len(full) == MAX_EFFECTS
    fight = Scenario("A x", A=unit("prophecy"), x=unit(effects=full))
    assert fight.play("prophecy x")[-1].type == "refuse"
    assert len(fight["x"].effects) == MAX_EFFECTS


@pytest.mark.parametrize("copies", [1, 3])
def test_a_modded_effect_that_feeds_itself_is_cut_off_and_the_battle_goes_on(copies):
    def feed_itself(data):
        data["effects"]["creeping_death"]["pulse"] = [{"step": "apply", "effect": "creeping_death"}] * copies

    fight = Scenario("A x", modded(feed_itself), A=unit("creeping_death"))
    assert "overflow" in [event.type for event in fight.play("creeping_death x")]
    fight.wait()
    assert (fight.battle.turn, fight["x"].effects[0].stacks) == (1, 5)
