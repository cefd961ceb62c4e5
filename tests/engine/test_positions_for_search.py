"""What a search asks of a position: its key, its outcomes, fresh dice, a batch from it, a pickle and a picture."""

import collections
import json
import pickle
import random
import subprocess
import sys
from xml.etree import ElementTree

import pytest

import arena
from arena import Action
from arena.ai.mlp import encode
from arena.league.match import play_battle
from tests.scenario import Scenario, modded, unit


def positions(seed, teams="random"):
    battle, agents = arena.new_battle(seed, teams), [arena.make_agent("novice", seed)] * 2
    return [battle.copy() for _ in play_battle(battle, agents)]


def test_keys_are_equal_exactly_where_positions_are():
    battles = [battle for seed in range(8) for battle in positions(seed)]
    assert len({battle.key() for battle in battles}) == len({json.dumps(one.position()) for one in battles})
    for battle in battles:
        assert (
            arena.load_position(battle.position(), seed=3).key() == battle.copy(seed=4).key() == battle.key()
        )
        for team in (0, 1, None):
            view = battle.view(team)
            assert arena.load_view(view.to_json()).key() == view.key()


def test_two_ways_to_one_cell_have_one_key():
    battle = Scenario("A . .\n. . .\n. . x").battle
    keys = set()
    for via in ((1, 0), (1, 1)):
        walked = battle.copy()
        for cell in (via, (2, 0)):
            walked.play(Action("move", to=cell))
        keys.add(walked.key())
    assert len(keys) == 1 and battle.key() not in keys


def test_a_views_key_tells_nothing_hidden():
    view = positions(1)[20].view(0)
    guesses = [view.sample(seed) for seed in range(5)]
    assert len({one.key() for one in guesses}) == 5
    assert {one.view(0).key() for one in guesses} == {view.key()}


def test_a_copy_has_the_same_dice_or_its_seeds():
    battle = positions(1)[20]
    assert battle.copy().memory == battle.memory
    assert battle.copy(seed=7).memory == battle.copy(seed=8).copy(seed=7).memory != battle.copy(seed=8).memory
    assert battle.copy(seed=0).state["dice"] == arena.load_position(battle.position(), seed=0).state["dice"]


def test_a_blows_outcomes_are_a_hit_and_a_miss():
    battle = Scenario("A x", A=unit("strong_arm_of_the_law")).battle
    blow = next(action for action in battle.legal_actions() if action.ability)
    (hit, hurt), (miss, unhurt) = battle.outcomes(blow)
    assert (hit, miss) == pytest.approx((0.8, 0.2))
    assert hurt.units[3].health < unhurt.units[3].health == 5000


def test_outcomes_have_the_odds_that_the_dice_give():
    rng, checked = random.Random(0), 0
    for battle in positions(2)[10:60:3]:
        action = rng.choice([one for one in battle.legal_actions() if one.type != "move"])
        expected, seen = collections.Counter(), collections.Counter()

        def gist(after, before=battle):
            return tuple(
                (now.health < was.health, len(now.effects))
                for now, was in zip(after.units, before.units, strict=True)
            )

        for chance, after in battle.outcomes(action, weapon_rolls=3):
            expected[gist(after)] += chance
        for seed in range(400):
            (after := battle.copy(seed)).play(action)
            seen[gist(after)] += 1 / 400
        assert expected.total() == pytest.approx(1)
        assert max(abs(expected[one] - seen[one]) for one in {*expected, *seen}) < 0.09
        checked += len(expected) > 1
    assert checked > 3


def test_outcomes_are_sampled_where_the_dice_can_fall_in_too_many_ways(monkeypatch):
    monkeypatch.setattr("arena.engine.forecast.branches.MAX_WAYS", 1)
    battle = Scenario("A x", A=unit("strong_arm_of_the_law")).battle
    blow = next(action for action in battle.legal_actions() if action.ability)
    (hit, hurt), (miss, _) = battle.outcomes(blow)
    assert hit + miss == pytest.approx(1) and 0 < abs(hit - 0.8) < 0.04
    assert hurt.state["dice"] == battle.state["dice"]


def test_an_illegal_action_has_no_outcomes():
    with pytest.raises(arena.IllegalActionError):
        arena.new_battle().outcomes(Action("move", to=(5, 5)))


def test_a_batch_starts_and_restarts_from_its_positions():
    given = [positions(1)[30], positions(2)[40]]
    batch = arena.Batch(5, positions=[given[0], given[1].position()])
    for index in range(5):
        battle = given[index % 2]
        assert batch.battle(index).key() == battle.key()
        assert (batch.observations[index] == encode(battle.view(battle.team_to_act))).all()
    assert len(set(batch.states["dice"].tolist())) == 5
    while not batch.step(batch.masks.argmax(axis=1)).done[0]:
        pass
    assert batch.battle(0).key() == given[0].key()


def test_playouts_go_on_from_a_position():
    battle = Scenario("A x", turn=45, A=unit("strong_arm_of_the_law"), x={"health": 10}).battle
    totals = arena.playouts(200, positions=battle)
    assert totals.wins[0] > 20 and totals.wins[1] == 0 and totals.turns <= 5 * 200
    assert totals == arena.playouts(200, positions=battle.copy(seed=1), threads=2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (lambda: {"positions": []}, "at least one"),
        (lambda: {"positions": positions(1)[-1]}, "is over"),
        (lambda: {"positions": arena.new_battle().view(0)}, "sample"),
        (lambda: {"positions": arena.new_battle(), "teams": "random"}, "own teams"),
        (lambda: {"positions": [arena.new_battle(), Scenario("A x").battle]}, r"positions\[1\].*other rules"),
    ],
)
def test_bad_positions_are_named(options, message):
    with pytest.raises(arena.DataError, match=message):
        arena.Batch(2, **options())


def test_a_modded_battle_pickles_small_and_plays_on_in_another_process():
    rules = modded(lambda data: data["abilities"]["fireball"].update(name="Ember"), "arena")
    battle = arena.new_battle(3, rules=rules)
    packed = pickle.dumps(battle)
    assert max(len(packed), len(pickle.dumps(arena.new_battle().view(0)))) < 20_000
    script = (
        "import pickle, sys; battle = pickle.load(sys.stdin.buffer); battle.play(battle.legal_actions()[0]);"
        "print(battle.key(), battle.rules.ability_name('fireball'))"
    )
    printed = subprocess.run(
        [sys.executable, "-c", script], input=packed, capture_output=True, check=True
    ).stdout
    battle.play(battle.legal_actions()[0])
    assert printed.split() == [str(battle.key()).encode(), b"Ember"]


def test_a_picture_shows_only_what_its_view_does():
    battle = Scenario(
        "A # x y", x=unit(effects=[{"id": "invisible", "rank": 1, "caster": 3, "left": 5}])
    ).battle

    def shown(standing):
        pieces = ElementTree.fromstring(standing._repr_svg_()).findall("{*}g")
        return [piece.get("transform") for piece in pieces if piece.get("opacity") == "1"]

    assert shown(battle) == ["translate(0 0)", "translate(2 0)", "translate(3 0)"]
    assert shown(battle.view(0)) == ["translate(0 0)", "translate(3 0)"]
    assert "(2 0)" not in battle.view(0)._repr_svg_()
