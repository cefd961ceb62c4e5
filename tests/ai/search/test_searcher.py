"""The public search, under each kind of evaluation."""

import copy
import math
import pickle

import numba
import pytest

import arena
from arena import Action, DataError
from arena.ai.mlp import encode
from arena.ai.search import BuildPrior, Search
from arena.league.match import play_battle
from tests.scenario import Scenario, unit

END = Action("end_turn")


def health_lead(battle, team):
    return sum(one.health if one.team == team else -one.health for one in battle.units)


@numba.njit
def compiled_lead(battle, team):
    lead = 0
    for one in battle.units:
        lead += one.health if one.team == team else -one.health
    return lead


def views(seed=1, every=7):
    battle, greedy = arena.new_battle(seed), arena.make_agent("greedy")
    seen = [battle.view(battle.team_to_act) for _ in play_battle(battle, [greedy] * 2) if not battle.result]
    return seen[::every]


def a_walk_from_the_kill():
    """Only two steps and then the blow win."""
    return Scenario("A . . x", A=unit("strong_arm_of_the_law"), x={"health": 10}).battle


@pytest.fixture
def network():
    torch = pytest.importorskip("torch")
    torch.manual_seed(0)
    return torch.nn.Sequential(torch.nn.Linear(520, 8), torch.nn.Tanh(), torch.nn.Linear(8, 1))


@pytest.mark.parametrize(("name", "agent"), [("hand", "tree"), ("tactician", "tactician:nodes=3000")])
def test_a_shipped_evaluation_by_name_plays_as_its_agent(name, agent):
    search, agent = Search(name, seed=3), arena.make_agent(agent, 3)
    assert [search.act(view) for view in views()] == [agent.act(view) for view in views()]


def test_a_python_function_searches_as_its_numba_twin_does():
    plain, compiled = (Search(one, nodes=200, energy_worth=1) for one in (health_lead, compiled_lead))
    for view in views():
        assert plain.lines(view) == compiled.lines(view)
        assert plain.last_nodes == compiled.last_nodes


@pytest.mark.parametrize(
    "evaluation", ["hand", "tactician", "champion", health_lead, compiled_lead, "network"]
)
def test_every_evaluation_finds_the_kill_two_steps_away(evaluation, request):
    search = Search(request.getfixturevalue("network") if evaluation == "network" else evaluation)
    battle = a_walk_from_the_kill()
    for action in search.lines(battle.view(0))[0].actions[:-1]:
        battle.play(action, roll=0.5)
    assert battle.result.winner == 0
    assert search.evaluate(battle, 0) > 0 > search.evaluate(battle, 1)


def test_a_network_gets_its_leaves_in_batches_at_the_start_of_the_next_turn(network):
    sizes, view = [], views()[4]
    network.register_forward_pre_hook(lambda _, given: sizes.append(len(given[0])))
    search = Search(network, nodes=600)
    best = search.lines(view)[0]
    # A position that has been reached before counts as a node, and is not scored again.
    assert search.last_nodes / 2 < sum(sizes) < search.last_nodes and max(sizes) > 100

    import torch

    battle = view.sample()
    for team in range(2):
        value = network(torch.from_numpy(encode(battle.view(battle.team_to_act)))[None]).item()
        assert search.evaluate(battle, team) == pytest.approx(value if team == battle.team_to_act else -value)
    assert best.actions[-1] == END


def test_a_prior_orders_and_prunes_the_actions():
    view, tried = views()[0], []

    def lead(battle, team):
        tried.append(battle.units[view.active].at)
        return 0

    moves = [action for action in view.legal_actions() if action.type == "move"]
    Search(lead, depth=1, prior=lambda battle, actions: {moves[0]: 1, moves[-1]: 2}).act(view)
    assert tried == [view.me.at, moves[-1].to, moves[0].to]


def test_an_even_prior_changes_nothing():
    even = Search(prior=lambda battle, actions: [1] * len(actions))
    assert all(even.lines(view) == Search().lines(view) for view in views())


def test_an_evaluation_may_itself_search():
    inner = Search("hand", nodes=5)

    def nested(battle, team):
        inner.roll_out(battle, 1)
        return health_lead(battle, team)

    view = views()[4]
    assert Search(nested, nodes=80).lines(view) == Search(health_lead, nodes=80).lines(view)


def test_an_evaluation_sees_the_builds_that_the_prior_gives():
    battle, carried = arena.new_battle(2), set()

    def abilities(battle):
        return tuple(frozenset(one["id"] for one in each["abilities"]) for each in battle.position()["units"])

    search = Search(lambda one, _: carried.add(abilities(one)) or 0, nodes=5, builds=BuildPrior())
    search.act(battle.view(battle.team_to_act))
    assert carried == {abilities(battle)}


@pytest.mark.parametrize("evaluation", ["hand", health_lead])
def test_a_roll_out_goes_by_its_seed_and_leaves_the_battle_alone(evaluation):
    battle, search = views()[5].sample(), Search(evaluation, nodes=40)
    before = bytes(battle.memory)
    first, again, other = (search.roll_out(battle, 6, seed) for seed in (1, 1, 2))
    assert first.turn == battle.turn + 6 and first.key() == again.key() != other.key()
    assert search.roll_out(battle.copy(seed=9), 6, 1).key() == first.key()
    assert search.roll_out(battle).result and bytes(battle.memory) == before


@pytest.mark.parametrize("evaluation", ["hand", "tactician", "champion", health_lead, compiled_lead])
def test_a_search_can_be_copied_and_pickled(evaluation):
    search, view = Search(evaluation, nodes=100), views()[4]
    lines = search.lines(view)
    assert copy.deepcopy(search).lines(view) == pickle.loads(pickle.dumps(search)).lines(view) == lines


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"evaluation": "hnad"}, "hand"),
        ({"evaluation": 3}, "a name, a function or a PyTorch module"),
        ({"evaluation": lambda battle, team: None}, "one finite number"),
        ({"evaluation": lambda battle, team: math.nan}, "one finite number"),
        ({"evaluation": numba.njit(lambda battle, team: battle.helth)}, "helth"),
        ({"evaluation": numba.njit(lambda battle, team: 1 / (team - team))}, "raised"),
        ({"nodes": 10**6}, "nodes must be"),
        ({"depth": 13}, "depth must be"),
        ({"energy_worth": math.nan}, "energy_worth"),
        ({"builds": ["firestorm"]}, "BuildPrior"),
        ({"prior": lambda battle, actions: [1]}, "weights of at least 0"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(DataError, match=message):
        Search(**options).act(views()[0])


def test_a_network_with_too_many_outputs_is_named():
    torch = pytest.importorskip("torch")
    with pytest.raises(DataError, match=r"one number for each row .* not \(1, 7\)"):
        Search(torch.nn.Linear(520, 7)).act(views()[0])
