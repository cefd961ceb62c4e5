"""Environments for reinforcement learning: PettingZoo's AEC, Gymnasium's, and a vector form on `Batch`.

An observation is `encode` of the team's view with a mask of the legal action ids. A win pays 1 and a loss -1.
An illegal id ends the episode as a loss, flagged by `illegal_action` in the info.
"""

import dataclasses
import enum
import operator
import random
from contextlib import nullcontext
from typing import Any

import numpy as np

from arena.ai.registry import AgentChoice, agent_maker
from arena.api import Batch
from arena.content.setups import Teams, Walls
from arena.engine.actions import Action
from arena.engine.battle import Battle, View
from arena.engine.drawing.pixels import draw_picture
from arena.engine.observation.action_ids import id_count, legal_by_id
from arena.engine.observation.encoding import encode
from arena.engine.observation.features import FEATURE_COUNT
from arena.engine.playouts import MAX_TURNS
from arena.engine.rules.dice import derive_seed
from arena.engine.standing import Result
from arena.engine.state.records import Array
from arena.engine.state.rule_set import Rules
from arena.engine.state.vocabulary import TEAM_SIZE, UNITS
from arena.errors import ArenaError, DataError, MissingExtraError
from arena.files import FilePath
from arena.league.conditions import Conditions
from arena.league.players import is_shipped
from arena.numbers import plain
from arena.workers.chance import BotChance

try:
    import gymnasium
    from gymnasium import spaces
    from gymnasium.vector import AutoresetMode, VectorEnv
    from gymnasium.vector.utils import batch_space
    from pettingzoo import AECEnv
except ImportError:
    raise MissingExtraError("arena.env", "env") from None

Observation = dict[str, Array]
Info = dict[str, Any]

GYM_ID = "Arena-v0"
_TEAMS = {"team_0": 0, "team_1": 1}
_RENDER_MODES = ["ansi", "human", "rgb_array"]
_MOST_DEALS = 1000


class _Team(enum.IntEnum):
    """A winner. From a plain int, Gymnasium's vector forms would make an array with no room for a draw's None."""

    FIRST, SECOND = 0, 1


def observe(view: View) -> tuple[Observation, dict[int, Action]]:
    """What a policy is shown of a view, and the action for each legal id: all a trained policy needs to play."""
    actions, mask = legal_by_id(view), bytearray(id_count(view.rules))
    for number in actions:
        mask[number] = 1
    if view.team != view.team_to_act:
        # The encoding is relative to a unit, so a waiting team sees through the one that is nearest to its turn.
        coming = [*view.turn_order(UNITS), *(unit.index for unit in view.allies), *range(UNITS)]
        view = View(view.memory, view.rules, view.team)
        view.state["active"] = next(index for index in coming if index // TEAM_SIZE == (view.team or 0))
    return {"observation": encode(view), "action_mask": np.frombuffer(mask, np.int8)}, actions


def _observation_space(ids: int) -> spaces.Space[Any]:
    values = spaces.Box(0, 1, (FEATURE_COUNT,), np.float32)
    return spaces.Dict({"observation": values, "action_mask": spaces.Box(0, 1, (ids,), np.int8)})


def _health_lead(states: Array) -> Array:
    """Team 0's share of its health less team 1's, from -1 to 1, in each battle."""
    shares = states["units"]["health"] / states["units"]["max_health"]
    return shares @ np.repeat([1 / TEAM_SIZE, -1 / TEAM_SIZE], TEAM_SIZE)


class _Episode:
    """One battle, played by action ids."""

    def __init__(self, battle: Battle, health_reward: float) -> None:
        self.battle, self._health_reward = battle, health_reward
        self.result: Result | None = None
        self.is_over = self.is_cut_off = False
        self._legal: dict[int, Action] | None = None
        self._lead = 0.0

    def observe(self, team: int) -> Observation:
        observation, legal = observe(self.battle.view(team))
        if self.is_over:
            observation["action_mask"][:] = 0
        elif legal:
            self._legal = legal
        return observation

    def play_id(self, number: Any) -> None:
        try:
            action = (self._legal or legal_by_id(self.battle)).get(operator.index(number))
        except TypeError:
            raise DataError(f"an action is an integer id, not {number!r:.60}") from None
        if action:
            self.play(action)
        else:
            self.result, self.is_over = Result(1 - self.battle.team_to_act, "illegal_action"), True

    def play(self, action: Action) -> None:
        battle = self.battle
        battle.play(action)
        self._legal, self.result = None, battle.result
        self.is_cut_off = not (self.result or battle.rules.turn_limit) and battle.turn >= MAX_TURNS
        self.is_over = self.is_cut_off or self.result is not None

    def take_reward(self) -> float:
        """Team 0's, since this was last called."""
        reward = 0.0 if self.result is None or self.result.winner is None else 1.0 - 2 * self.result.winner
        if self._health_reward:
            before, self._lead = self._lead, _health_lead(self.battle.state).item()
            reward += self._health_reward * (self._lead - before)
        return reward

    def info(self, team: int) -> Info:
        if self.result is None:
            return {}
        is_offender = self.result.reason == "illegal_action" and self.result.winner != team
        winner = None if self.result.winner is None else _Team(self.result.winner)
        return {"winner": winner, "reason": self.result.reason, "illegal_action": is_offender}

    def render(self, mode: str | None, team: int | None) -> Any:
        if mode == "rgb_array":
            return draw_picture(self.battle.view(team))
        drawn = mode and str(self.battle.view(team))
        if mode == "human":
            print(drawn)
        return drawn if mode == "ansi" else None


def _render_mode(mode: str | None) -> str | None:
    if mode not in (None, *_RENDER_MODES):
        raise DataError(f"render_mode is ansi, human or rgb_array, not {mode!r}")
    return mode


class ArenaAEC(AECEnv):
    """Agents `team_0` and `team_1`, each of which may act many times in a row.

    `health_reward` times the change in a team's lead in health is added to its rewards.
    """

    metadata = {
        "name": "arena_v0",
        "render_modes": _RENDER_MODES,
        "render_fps": 2,
        "is_parallelizable": False,
    }

    def __init__(
        self,
        teams: Teams = None,
        rules: Rules | None = None,
        map: FilePath = "classic",
        health_reward: float = 0.0,
        render_mode: str | None = None,
    ) -> None:
        self._conditions, self._health_reward = Conditions.of(teams, rules, map), health_reward
        self._seeds = random.Random()
        self.render_mode = _render_mode(render_mode)
        self.possible_agents = list(_TEAMS)
        self.agents: list[str] = []
        ids = id_count(self._conditions.rules)
        self.observation_spaces = {agent: _observation_space(ids) for agent in _TEAMS}
        self.action_spaces = {agent: spaces.Discrete(ids) for agent in _TEAMS}

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Info | None = None) -> None:
        if seed is not None:
            self._seeds.seed(derive_seed(seed, "episodes"))
        battle = self._conditions.battle(self._seeds.getrandbits(63) if seed is None else seed)
        self._episode = _Episode(battle, self._health_reward)
        self.agents = list(_TEAMS)
        self.rewards, self._cumulative_rewards = dict.fromkeys(_TEAMS, 0.0), dict.fromkeys(_TEAMS, 0.0)
        self.terminations, self.truncations = dict.fromkeys(_TEAMS, False), dict.fromkeys(_TEAMS, False)
        self.infos: dict[str, Info] = {agent: {} for agent in _TEAMS}
        self.agent_selection = self.agents[battle.team_to_act]

    def observe(self, agent: str) -> Observation:
        return self._episode.observe(_TEAMS[agent])

    def view(self, agent: str) -> View:
        """For seating an Arena agent, which acts on views."""
        return self._episode.battle.view(_TEAMS[agent])

    def step(self, action: Any) -> None:
        if not self.agents:
            raise ArenaError("there is no episode under way: call reset()")
        episode = self._episode
        if episode.is_over:
            self._was_dead_step(action)
            return
        episode.play_id(action)
        reward = episode.take_reward()
        self._cumulative_rewards[self.agent_selection] = 0.0
        self.rewards = {"team_0": reward, "team_1": 0.0 - reward}
        self._accumulate_rewards()
        self.agent_selection = self.agents[episode.battle.team_to_act]
        if episode.is_over:
            self.terminations = dict.fromkeys(_TEAMS, not episode.is_cut_off)
            self.truncations = dict.fromkeys(_TEAMS, episode.is_cut_off)
            self.infos = {agent: episode.info(team) for agent, team in _TEAMS.items()}
        if self.render_mode == "human":
            self.render()

    def render(self) -> Any:
        return self._episode.render(self.render_mode, None)

    def close(self) -> None:
        """There is nothing to release, but PettingZoo wants this beside `render`."""


class ArenaGym(gymnasium.Env[Observation, Any]):
    """One team against an agent, whose turns are played inside `reset` and `step`.

    `opponent` is a spec, made anew for each episode, or an agent. Without a `team`, each episode picks one.
    """

    metadata = {"render_modes": _RENDER_MODES, "render_fps": 2}

    def __init__(
        self,
        opponent: AgentChoice = "random",
        team: int | None = None,
        teams: Teams = None,
        rules: Rules | None = None,
        map: FilePath = "classic",
        health_reward: float = 0.0,
        render_mode: str | None = None,
    ) -> None:
        if team not in (0, 1, None):
            raise DataError(f"team must be 0, 1 or None, not {team!r}")
        self._conditions, self._health_reward = Conditions.of(teams, rules, map), health_reward
        self._make, self._fixed_team = agent_maker(opponent), plain(team)
        self._agent = self._make(0)
        self._is_shipped = isinstance(opponent, str) and is_shipped(opponent)
        self._chance = BotChance(0)
        self._episode: _Episode | None = None
        self._mask = np.zeros(ids := id_count(self._conditions.rules), np.bool_)
        self.render_mode = _render_mode(render_mode)
        self.observation_space, self.action_space = _observation_space(ids), spaces.Discrete(ids)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Observation, Info]:
        super().reset(seed=plain(seed))
        for _ in range(_MOST_DEALS):  # a very short battle can end before this team's first turn
            battle_seed, agent_seed, coin = self.np_random.integers(2**63, size=3).tolist()
            self.team = coin % 2 if self._fixed_team is None else self._fixed_team
            self._chance = BotChance(agent_seed)
            with self._opponents_chance():
                self._agent = self._make(agent_seed)
            self._episode = _Episode(self._conditions.battle(battle_seed), self._health_reward)
            observation = self._await_turn(self._episode)
            if not self._episode.is_over:
                return observation, {"team": self.team}
        raise DataError("under these rules, the battle ends before this team's first turn")

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, Info]:
        episode = self._episode
        if episode is None or episode.is_over:
            raise gymnasium.error.ResetNeeded("there is no episode under way: call reset()")
        episode.play_id(action)
        observation, reward = self._await_turn(episode), episode.take_reward()
        reward = 0.0 - reward if self.team else reward
        return observation, reward, episode.result is not None, episode.is_cut_off, episode.info(self.team)

    def _opponents_chance(self) -> Any:
        """An outside bot may draw on the global generators, which the learner must neither disturb nor feel."""
        return nullcontext() if self._is_shipped else self._chance.lent()

    def _await_turn(self, episode: _Episode) -> Observation:
        if episode.battle.team_to_act != self.team:
            with self._opponents_chance():
                while not episode.is_over and episode.battle.team_to_act != self.team:
                    episode.play(self._agent.act(episode.battle.view(1 - self.team)))
        observation = episode.observe(self.team)
        self._mask = observation["action_mask"].astype(np.bool_)
        if self.render_mode == "human":
            self.render()
        return observation

    def action_masks(self) -> Array:
        """The name that sb3-contrib's MaskablePPO looks for."""
        return self._mask

    def render(self) -> Any:
        return self._episode and self._episode.render(self.render_mode, self.team)


class _Lanes(Batch):
    def step_or_forfeit(self, ids: Array) -> tuple[Array, Array, Array]:
        """Rewards, which battles ended, and which of those by an illegal id."""
        ids = ids.astype(np.int64)
        count = self.masks.shape[1]
        is_illegal = (ids < 0) | (ids >= count) | ~self.masks[np.arange(len(self)), ids % count]
        self._advance(np.where(is_illegal, -1, ids))  # -1 deals a new battle
        return np.where(is_illegal, -1, self._lanes["reward"]), is_illegal | self._lanes["done"], is_illegal


class ArenaVector(VectorEnv[Observation, Any, Array]):
    """Self-play in many battles. A row belongs to the team to act, `info["team"]`, and a reward to the team
    that just acted. A battle that ends is replaced in the same step."""

    metadata = {"autoreset_mode": AutoresetMode.SAME_STEP}

    def __init__(
        self,
        num_envs: int,
        teams: Teams = None,
        rules: Rules | None = None,
        walls: Walls = None,
        health_reward: float = 0.0,
        threads: int | None = None,
    ) -> None:
        self._options, self._health_reward = (threads, teams, rules, walls), health_reward
        self.num_envs, self.batch = (num_envs := plain(num_envs)), _Lanes(num_envs, 0, *self._options)
        ids = id_count(self.batch.rules)
        self.single_observation_space, self.single_action_space = (
            _observation_space(ids),
            spaces.Discrete(ids),
        )
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Observation, Info]:
        super().reset(seed=plain(seed))
        self.batch = _Lanes(self.num_envs, int(self.np_random.integers(2**63)), *self._options)
        return self._observe(), self._infos(team=self.batch.team_to_act)

    def step(self, actions: Any) -> tuple[Observation, Array, Array, Array, Info]:
        ids, batch = np.asarray(actions), self.batch
        if ids.shape != (self.num_envs,) or ids.dtype.kind not in "iu":
            raise DataError(f"step takes {self.num_envs} integer ids, not {ids.dtype} of shape {ids.shape}")
        if self._health_reward:
            weights, before = self._health_reward * (1 - 2 * batch.team_to_act), _health_lead(batch.states)
        rewards, done, is_illegal = batch.step_or_forfeit(ids)
        if self._health_reward:
            rewards += weights * (_health_lead(batch.states) - before) * ~done
        info = self._infos(team=batch.team_to_act, illegal_action=is_illegal)
        return self._observe(), rewards, done, np.zeros_like(done), info

    def _infos(self, **columns: Array) -> Info:
        """Gymnasium pairs each with a mask of the rows that have it."""
        return columns | {f"_{name}": np.ones(self.num_envs, np.bool_) for name in columns}

    def _observe(self) -> Observation:
        return {
            "observation": self.batch.observations,
            "action_mask": self.batch.masks.astype(np.int8),
        }

    def action_masks(self) -> Array:
        return self.batch.masks.copy()


aec_env = ArenaAEC
vector_env = ArenaVector


def gym_env(opponent: AgentChoice = "random", **options: Any) -> ArenaGym:
    """An `ArenaGym` with its Gymnasium spec, and none of the wrappers that `gymnasium.make` adds."""
    env = ArenaGym(opponent, **options)
    env.spec = dataclasses.replace(gymnasium.spec(GYM_ID), kwargs={"opponent": opponent, **options})
    return env


gymnasium.register(GYM_ID, "arena.env:ArenaGym")
