"""Frenzy and the blaze. In these rules both begin on turn 11, which is when `turn` is 10."""

import pytest

import arena
from arena.engine import events
from tests.scenario import BLAZE, FRENZY, Scenario, effect, pressed, unit

FRENZIED, ABLAZE, BOTH = pressed(frenzy=FRENZY), pressed(blaze=BLAZE), pressed(frenzy=FRENZY, blaze=BLAZE)
RINGS = """
    A . . . .
    . B . . .
    . . C . .
    . . . x y
    """


@pytest.mark.parametrize(("turn", "damage"), [(9, 1350), (10, 1485), (19, 2700)])
def test_damage_rises_by_a_step_each_turn_and_the_forecast_says_so(turn, damage):
    fight = Scenario("A x", FRENZIED, turn=turn, A=unit("die_by_the_sword", rank=1))
    [forecast] = fight.battle.view(0).preview(fight.action("die_by_the_sword x")).forecasts
    fight.play("die_by_the_sword x")
    assert (5000 - fight["x"].health, forecast.damage) == (damage, (damage, damage))


def test_a_bleed_that_feeds_on_its_blow_rises_only_once():
    calm, wild = (
        Scenario("A x", FRENZIED, turn=turn, A=unit("the_punishment_due", rank=1)) for turn in (0, 19)
    )
    for fight in (calm, wild):
        fight.play("the_punishment_due x")
    assert (5000 - calm["x"].health, 5000 - wild["x"].health) == (1100, 2200)


def test_healing_does_not_rise():
    fight = Scenario("A x", FRENZIED, turn=19, A=unit("new_faith", rank=1, health=1000))
    fight.play("new_faith A")
    assert fight["A"].health == 1375


@pytest.mark.parametrize(
    ("turn", "burnt"), [(9, ""), (10, "A"), (14, "A"), (15, "AB"), (20, "ABC"), (49, "ABC")]
)
def test_the_blaze_spreads_a_ring_at_a_time_and_spares_the_middle(turn, burnt):
    fight = Scenario(RINGS, ABLAZE, turn=turn)
    assert "".join(letter for letter in "ABCxy" if fight.battle.pressure.burns(fight[letter].at)) == burnt
    fight.wait()
    assert {letter: 5000 - fight[letter].health for letter in "ABCxy"} == {
        letter: 200 * (letter in burnt) for letter in "ABCxy"
    }


def test_the_blaze_rises_with_all_other_damage():
    fight = Scenario(RINGS, BOTH, turn=19)
    fight.wait()
    assert fight["A"].health == 5000 - 400


def test_nothing_shields_from_the_blaze_and_it_shows_up_the_invisible():
    shields = [effect("heaven_can_wait"), effect("sanctuary", by="C"), effect("invisible")]
    fight = Scenario(RINGS, ABLAZE, turn=10, A=unit(effects=shields))
    seen = fight.play("end_turn").seen_by(1)
    assert [(one.unit, one.amount) for one in seen if isinstance(one, events.Scorched)] == [(0, 200)]
    assert (fight["C"].health, fight.battle.view(1).units[0].at) == (5000, (0, 0))


def test_the_blaze_kills_and_can_end_the_battle():
    fight = Scenario("A . .\n. x .", ABLAZE, turn=10, A=unit(health=200, strength=100))
    fight.wait()
    assert fight.battle.result == (1, "wipe_out")


def test_a_forecast_says_what_the_ground_will_take():
    fight = Scenario(RINGS, ABLAZE, turn=15, active="C", B=unit(health=150))
    view = fight.battle.view(0)

    def scorches(text):
        return {one.unit: (one.scorch, one.dies) for one in view.preview(fight.action(text)).forecasts}

    assert scorches("move 1,2") == {2: (200, "no")}
    assert scorches("move 2,3") == {2: (0, "no")}
    assert scorches("end_turn") == {0: (200, "no"), 1: (200, "maybe")}


@pytest.mark.parametrize(
    ("turn", "pressure"),
    [
        (0, (1, 0, 0, 10, 10)),
        (10, (1.1, 1, 0.044, None, 5)),
        (19, (2, 2, 0.08, None, 1)),
        (20, (2.1, 3, 0.084, None, None)),
    ],
)
def test_a_view_tells_the_pressure_now_and_to_come(turn, pressure):
    view = Scenario(RINGS, BOTH, turn=turn).battle.view(0)
    assert view.pressure == pressure
    assert view.to_json()["pressure"] == view.pressure._asdict()


def test_the_classic_game_has_none():
    battle = Scenario(RINGS, turn=49).battle
    assert (battle.pressure, str(battle.pressure)) == ((1, 0, 0, None, None), "")


def test_the_text_board_marks_the_fire():
    drawn = str(Scenario(RINGS, BOTH, turn=10).battle)
    assert drawn.count("~ ") >= 30 and "damage +10%, ~ burns 4% of health a turn, fire spreads in 5" in drawn


def test_an_invisible_enemy_is_not_guessed_to_stand_in_the_fire():
    fight = Scenario(RINGS, ABLAZE, turn=21, x=unit(effects=[effect("invisible", by="x")], last_seen=[0, 9]))
    view = fight.battle.view(0)
    assert not any(view.pressure.burns(view.sample(seed).units[3].at) for seed in range(50))


def test_two_teams_that_only_wait_do_not_reach_the_turn_limit():
    battle = arena.new_battle(1)
    while not battle.result:
        battle.play(arena.Action("end_turn"))
    assert battle.result.reason != "turn_limit"
