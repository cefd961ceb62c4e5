import copy
import warnings

import numpy as np
import pytest

pytest.importorskip("pettingzoo")

import gymnasium
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, render_test, seed_test

import arena
from arena.ai.mlp import encode
from arena.engine.observation.action_ids import ACTION_IDS, legal_by_id
from arena.env import aec_env, gym_env, observe, vector_env


def pick(observation, rng):
    return rng.choice(observation["action_mask"].nonzero()[0])


def id_of(agent, view):
    return {action: number for number, action in legal_by_id(view).items()}[agent.act(view)]


@pytest.mark.filterwarnings(
    "ignore:(Observation space for each|Observation is not a NumPy|Action mask numpy array is all zeros)"
)
def test_pettingzoos_own_checks_pass():
    api_test(aec_env(), num_cycles=1000)
    seed_test(aec_env, num_cycles=500)
    render_test(aec_env)


@pytest.mark.parametrize("options", [{}, {"opponent": "greedy", "map": "caves", "health_reward": 1}])
def test_gymnasiums_own_check_passes_without_a_warning(options):
    with warnings.catch_warnings(action="error"):
        check_env(gym_env(**options))


def test_gymnasium_can_make_it_by_name():
    env = gymnasium.make("arena.env:Arena-v0", opponent="greedy", render_mode="ansi")
    env.reset(seed=1)
    assert "Turn" in env.render()


@pytest.mark.parametrize("teams", [None, "random"])
def test_the_aec_mask_is_exactly_the_ids_that_are_accepted(teams):
    env, rng = aec_env(teams=teams), np.random.default_rng(0)
    env.reset(seed=3)
    for step, agent in enumerate(env.agent_iter(150)):
        observation, _, terminated, _, _ = env.last()
        if terminated:
            break
        assert observation["action_mask"].sum() == len(env.view(agent).legal_actions())
        if step % 10 == 0:
            for number in range(-1, ACTION_IDS + 1):
                trial = copy.deepcopy(env, {id(env.observation_spaces): None, id(env.action_spaces): None})
                trial.step(number)
                is_masked_in = 0 <= number < ACTION_IDS and observation["action_mask"][number]
                assert trial.infos[agent].get("illegal_action", False) != is_masked_in
        env.step(pick(observation, rng))
    assert step > 100


def test_each_team_observes_its_own_view_and_the_waiting_one_has_no_action():
    env, rng = aec_env(), np.random.default_rng(0)
    env.reset(seed=1)
    for agent in env.agent_iter(100):
        [other] = set(env.agents) - {agent}
        acting, waiting = env.observe(agent), env.observe(other)
        assert np.array_equal(acting["observation"], encode(env.view(agent)))
        assert env.observation_space(other).contains(waiting)
        assert not waiting["action_mask"].any()
        env.step(pick(acting, rng))


def test_an_observation_does_not_change_with_what_is_hidden():
    battle = arena.new_battle(1)
    for team in (0, 1):
        seen, _ = observe(battle.view(team))
        guessed, _ = observe(battle.view(team).sample(5).view(team))
        assert np.array_equal(seen["observation"], guessed["observation"])


@pytest.mark.parametrize("strong", ["team_0", "team_1"])
def test_the_winner_is_paid_once_at_the_end(strong):
    env, tree, returns = aec_env(), arena.make_agent("tree"), {"team_0": 0, "team_1": 0}
    env.reset(seed=2)
    for agent in env.agent_iter():
        _, reward, terminated, _, info = env.last()
        returns[agent] += reward
        env.step(None if terminated else id_of(tree, env.view(agent)) if agent == strong else 0)
    assert (returns[strong], sum(returns.values()), info["reason"]) == (1, 0, "wipe_out")


def test_the_turn_limit_is_a_termination_and_a_draw():
    env = gym_env(rules=arena.load_rules(turn_limit=6))
    env.reset(seed=1)
    while not (outcome := env.step(0))[2]:
        assert outcome[1] == 0
    assert outcome[1:] == (0, True, False, {"winner": None, "reason": "turn_limit", "illegal_action": False})
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)


@pytest.mark.parametrize("team", [0, 1])
def test_a_gym_team_that_only_passes_loses_its_health_and_the_battle(team):
    env, total, terminated = gym_env("tree", team=team, health_reward=2), 0, False
    env.reset(seed=2)
    while not terminated:
        _, reward, terminated, _, info = env.step(np.int64(0))
        total += reward
    assert info["winner"] == 1 - team
    assert total == pytest.approx(-1 - 2, abs=0.3)


def test_an_illegal_id_is_a_flagged_loss_in_gym():
    env = gym_env()
    observation, _ = env.reset(seed=1)
    assert np.array_equal(env.action_masks(), observation["action_mask"])
    _, reward, terminated, _, info = env.step(observation["action_mask"].argmin())
    assert (reward, terminated, info["illegal_action"]) == (-1, True, True)


def test_episodes_differ_but_follow_from_the_first_seed():
    def starts(seed):
        env = gym_env()
        return [env.reset(seed=None if episode else seed)[0]["observation"].tobytes() for episode in range(5)]

    assert starts(1) == starts(1)
    assert len({*starts(1), *starts(2)}) == 10


def test_a_vector_row_is_what_the_team_to_act_would_observe_alone():
    env, rng = vector_env(4), np.random.default_rng(0)
    observations, info = env.reset(seed=1)
    ended = 0
    for _ in range(250):
        assert env.observation_space.contains(observations)
        for row, team in enumerate(info["team"].tolist()):
            alone, _ = observe(env.batch.battle(row).view(team))
            assert all(np.array_equal(observations[key][row], alone[key]) for key in alone)
        observations, _, terminated, _, info = env.step(
            [rng.choice(mask.nonzero()[0]) for mask in env.action_masks()]
        )
        ended += terminated.sum()
    assert ended >= 4


def test_a_vector_accepts_exactly_the_masked_ids_and_restarts_only_the_offenders():
    env = vector_env(ACTION_IDS + 2)
    observations, _ = env.reset(seed=1)
    ids = np.arange(-1, ACTION_IDS + 1)
    is_legal = np.array([False, *observations["action_mask"][1:-1].diagonal(), False], bool)
    _, rewards, terminated, _, info = env.step(ids)

    assert is_legal.any()
    assert np.array_equal(info["illegal_action"], ~is_legal)
    assert np.array_equal(terminated, ~is_legal)
    assert np.array_equal(rewards, is_legal - 1.0)


def test_a_vector_pays_the_team_that_dealt_the_damage():
    env, tree, totals = vector_env(1, health_reward=1), arena.make_agent("tree"), [0, 0]
    _, info = env.reset(seed=1)
    terminated = [False]
    while not terminated[0]:
        team = int(info["team"][0])
        _, rewards, terminated, _, info = env.step([id_of(tree, env.batch.battle(0).view(1)) if team else 0])
        totals[team] += rewards[0]
    assert totals[1] - totals[0] > 1.7


def test_mistakes_are_named():
    env = aec_env()
    with pytest.raises(arena.ArenaError, match="call reset"):
        env.step(0)
    env.reset()
    with pytest.raises(arena.DataError, match=r"an integer id, not 1\.5"):
        env.step(1.5)
    with pytest.raises(arena.DataError, match="step takes 2 integer ids"):
        vector_env(2).step([0])
    with pytest.raises(arena.DataError, match="did you mean tree"):
        gym_env("tre")


def test_a_draw_and_a_win_can_share_a_step_of_gymnasiums_vector_form():
    envs = gymnasium.make_vec(
        "arena.env:Arena-v0", 2, vectorization_mode="sync", rules=arena.load_rules(turn_limit=6)
    )
    envs.reset(seed=1)
    envs.envs[1].unwrapped._episode.battle.state["turn"] = 5
    *_, ended, _, info = envs.step(np.array([ACTION_IDS - 1, 0]))
    assert ended.all() and info["winner"][0] in (0, 1) and info["winner"][1] is None


def test_the_vector_infos_can_be_split_by_row():
    env = gymnasium.wrappers.vector.DictInfoToList(vector_env(np.int64(3)))
    assert [set(info) for info in env.reset(seed=np.int64(1))[1]] == [{"team"}] * 3
    assert [info["illegal_action"] for info in env.step(np.array([0, -1, 0]))[-1]] == [False, True, False]


def test_a_picture_shows_the_board_as_the_team_sees_it():
    env = gym_env(render_mode="rgb_array", team=0)
    env.reset(seed=1)
    picture, view = env.render(), env._episode.battle.view(0)
    assert (picture.shape, picture.dtype) == ((320, 320, 3), np.uint8)
    colours = [tuple(picture[32 * unit.at[1] + 14, 32 * unit.at[0] + 16]) for unit in view.units if unit.at]
    assert colours[:3] == [colours[0]] * 3 and colours[0] != colours[-1]


def test_a_seed_fixes_an_episode_against_a_bot_that_draws_on_the_global_generators(tmp_path):
    (tmp_path / "bot.py").write_text(
        "import random, numpy\nclass Bot:\n    def act(self, view):\n"
        "        return random.choice([random.choice, numpy.random.choice])(view.legal_actions())"
    )
    env, courses = gym_env(tmp_path / "bot.py"), []
    for learners_seed in (1, 2):
        np.random.seed(learners_seed)
        env.reset(seed=7)
        courses.append([env.step(0)[0]["observation"].tobytes() for _ in range(5)])
        assert np.random.random() == np.random.RandomState(learners_seed).random()
    assert courses[0] == courses[1]


def test_against_an_opponent_every_row_is_the_learners_and_a_passer_loses_every_battle():
    env = vector_env(8, opponent="greedy", rules=arena.load_rules(turn_limit=None))
    _, info = env.reset(seed=1)
    sides, ended = set(), []
    while len(ended) < 20:
        before = info["team"]
        observations, rewards, done, _, info = env.step(np.zeros(8, int))
        assert (info["team"] == before)[~done].all() and not rewards[~done].any()
        view = env.batch.battle(0).view(info["team"][0])
        assert all(np.array_equal(observations[key][0], values) for key, values in observe(view)[0].items())
        sides.update(before.tolist())
        ended += rewards[done].tolist()
    assert sides == {0, 1} and set(ended) == {-1}


def test_a_seed_fixes_a_vector_of_battles_against_a_bot_that_draws_on_the_global_generator():
    class Wanderer:
        def act(self, view):
            return np.random.choice(view.legal_actions())

    def course(seed):
        env = vector_env(4, opponent=Wanderer, team=1, map=["maze", "classic"])
        env.reset(seed=seed)
        steps = [env.step(np.zeros(4, int)) for _ in range(40)]
        assert all(step[-1]["team"].all() for step in steps)
        return steps[-1][0]["observation"].tolist()

    assert course(1) == course(1) != course(2)


def test_each_battle_of_a_vector_draws_its_map_from_the_styles():
    env, maps = vector_env(4, map="ruins"), set()
    env.reset(seed=0)
    for _ in range(4):
        maps |= {frozenset(env.batch.battle(lane).walls) for lane in range(4)}
        env.step(np.full(4, -1))
    assert len(maps) > 12 and all(len(walls) >= 16 and walls == {(y, x) for x, y in walls} for walls in maps)
    with pytest.raises(arena.DataError, match="fixed walls"):
        vector_env(4, walls=[], map="ruins")
