import collections
import copy

import pytest

import arena
from arena.ai.search import BuildPrior, determinize
from arena.league.match import play_battle

RULES = arena.load_rules()
FIRST, SECOND, *_ = RULES.presets


def carried(battle, index):
    return frozenset((one["id"], one["rank"]) for one in battle.position()["units"][index]["abilities"])


def without_its_last_abilities(team):
    team = copy.deepcopy(team)
    for build in team["units"]:
        build["abilities"].pop()
    return team


@pytest.mark.parametrize("teams", [None, "random"])
def test_a_guess_fits_the_view_all_battle_long(teams):
    battle, prior = arena.new_battle(4, teams), BuildPrior()
    for seed, _ in enumerate(play_battle(battle, [arena.make_agent("greedy")] * 2)):
        view = battle.view(seed % 2)
        assert determinize(view, seed, prior).view(seed % 2).key() == view.key()


def test_builds_that_fit_are_drawn_by_their_weights():
    battle = arena.new_battle(0, (FIRST, SECOND))
    prior = BuildPrior([SECOND, without_its_last_abilities(RULES.presets[SECOND]), FIRST], [3, 1, 0])
    drawn = collections.Counter(carried(determinize(battle.view(0), seed, prior), 3) for seed in range(400))
    assert len(drawn) == 2 and drawn[carried(battle, 3)] == pytest.approx(300, abs=35)


def test_where_no_build_fits_it_guesses_as_without_a_prior():
    view = arena.new_battle(0, (FIRST, SECOND)).view(0)
    assert determinize(view, 5, BuildPrior([SECOND], [0])).key() == determinize(view, 5).key()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((["random"],), "each must be"),
        (([FIRST], [1, 2]), "weights"),
        (([FIRST], [-1]), "weights"),
        ((FIRST,), "list"),
    ],
)
def test_a_bad_prior_is_named(arguments, message):
    with pytest.raises(arena.DataError, match=message):
        BuildPrior(*arguments)


def test_a_prior_for_other_rules_is_refused():
    view = arena.new_battle(rules=arena.load_rules(ruleset="classic")).view(0)
    with pytest.raises(arena.DataError, match="other rules"):
        determinize(view, 0, BuildPrior())
