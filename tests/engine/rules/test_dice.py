"""Draws are independent, which no test with a pinned roll can show."""

import collections
import itertools

import pytest

import arena
from tests.scenario import Scenario, unit

TRIES = 4000


def outcomes(fight, action, read):
    view, counts = fight.battle.view(0), collections.Counter()
    for seed in range(TRIES):
        battle = view.sample(seed)
        battle.play(fight.action(action))
        counts[read(battle.state["units"][0])] += 1 / TRIES
    return counts


def hurt(units):
    return tuple((units["health"][3:5] < 5000).tolist())


def test_an_area_attack_rolls_for_each_enemy():
    shares = outcomes(Scenario("x A y", A=unit("grinder")), "grinder A", hurt)
    expected = {(True, True): 0.64, (True, False): 0.16, (False, True): 0.16, (False, False): 0.04}
    assert shares == pytest.approx(expected, abs=0.025)


def test_fireball_rolls_once_for_its_target_and_again_for_the_splash():
    shares = outcomes(Scenario("A x y", A=unit("fireball")), "fireball x", hurt)
    assert shares == pytest.approx({(True, True): 0.64, (True, False): 0.16, (False, False): 0.2}, abs=0.025)


def test_each_cooldown_drops_by_its_own_roll():
    fight = Scenario("A x", A=unit("prowler", "fireball", "disarm", cooldown=9, intellect=1000))
    shares = outcomes(fight, "end_turn", lambda units: tuple((units["cooldowns"][0, :3] == 0).tolist()))
    for drops in itertools.product((True, False), repeat=3):
        assert shares[drops] == pytest.approx(0.1 ** sum(drops) * 0.9 ** (3 - sum(drops)), abs=0.018)


def test_the_same_seed_and_actions_give_the_same_battle():
    first, agent = arena.new_battle(5), arena.make_agent("greedy")
    twins = [arena.new_battle(5), first.copy(), arena.load_position(first.position(), seed=5)]
    stranger = arena.load_position(first.position(), seed=6)
    while first.result is None:
        action = agent.act(first.view(first.team_to_act))
        events = first.play(action)
        assert all(twin.play(action) == events for twin in twins)
    while stranger.result is None:
        stranger.play(agent.act(stranger.view(stranger.team_to_act)))
    assert [twin.position() for twin in twins] == [first.position()] * 3
    assert stranger.position() != first.position()


@pytest.mark.parametrize("roll", [-0.1, 1, float("nan")])
def test_a_roll_must_be_a_possible_draw(roll):
    with pytest.raises(arena.DataError, match="roll must be"):
        arena.new_battle().play(arena.Action("end_turn"), roll)
