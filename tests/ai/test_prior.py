import itertools

import pytest

import arena
from arena.ai.champion.analyst import Analyst
from arena.ai.champion.value import load_value_network
from arena.ai.learning.network import Network
from tests.scenario import fighting_positions, modded


def carried(battle, team):
    return [{ability.id for ability in unit.abilities} for unit in battle.units[3 * team : 3 * team + 3]]


def share_guessed(network, battle):
    enemy = 1 - battle.team_to_act
    guess = Analyst(network).determinize(battle.view(battle.team_to_act))
    return sum(len(a & b) for a, b in zip(carried(guess, enemy), carried(battle, enemy), strict=True)) / 21


def test_the_shipped_prior_guesses_better_than_the_engine():
    network = load_value_network()
    learned, plain = (
        sum(share_guessed(one, arena.new_battle(seed)) for seed in range(20)) / 20
        for one in (network, network._replace(prior=None))
    )
    assert learned > plain + 0.2


def test_a_guess_keeps_to_what_was_seen_and_repeats_no_ability():
    analyst = Analyst()
    for battle, _ in itertools.islice(fighting_positions(2, "random"), 0, None, 7):
        view = battle.view(battle.team_to_act)
        for shown, guessed in zip(view.units, analyst.determinize(view).units, strict=True):
            assert guessed.abilities[: len(shown.abilities)] == shown.abilities
            assert len({ability.id for ability in guessed.abilities}) == len(guessed.abilities)


def test_a_role_with_a_mods_own_ability_is_guessed_as_the_engine_does():
    def add(source):
        source["abilities"]["comet"] = source["abilities"]["fireball"]

    battle = arena.new_battle(1, "vanguard", modded(add))
    guess = Analyst().determinize(battle.view(battle.team_to_act))
    [malefic] = [unit for unit in guess.units if unit.role == "malefic" and unit.team != battle.team_to_act]
    assert {battle.rules.source["abilities"][one.id]["role"] for one in malefic.abilities} == {"malefic"}


def test_a_prior_that_does_not_fit_the_tags_is_named(tmp_path):
    load_value_network()._replace(prior=Network.at_random((9, 4), 0)).save(
        path := tmp_path / "odd.safetensors"
    )
    with pytest.raises(arena.DataError, match="the prior must go from"):
        load_value_network(path)
