"""PettingZoo's form, in which the learner plays both teams."""

import random
from typing import Any

from gymnasium import spaces
from pettingzoo import AECEnv

from arena.content.setups import Teams
from arena.engine.battle import View
from arena.engine.observation.action_ids import id_count
from arena.engine.rules.dice import derive_seed
from arena.engine.state.rule_set import Rules
from arena.env.episode import RENDER_MODES, Episode, Info, Observation, checked_mode, observation_space
from arena.errors import ArenaError
from arena.files import FilePath
from arena.league.conditions import Conditions

_TEAMS = {"team_0": 0, "team_1": 1}


class ArenaAEC(AECEnv):
    """Agents `team_0` and `team_1`, each of which may act many times in a row.

    `health_reward` times the change in a team's lead in health is added to its rewards.
    """

    metadata = {
        "name": "arena_v0",
        "render_modes": RENDER_MODES,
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
        self.render_mode = checked_mode(render_mode)
        self.possible_agents = list(_TEAMS)
        self.agents: list[str] = []
        ids = id_count(self._conditions.rules)
        self.observation_spaces = {agent: observation_space(ids) for agent in _TEAMS}
        self.action_spaces = {agent: spaces.Discrete(ids) for agent in _TEAMS}

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Info | None = None) -> None:
        if seed is not None:
            self._seeds.seed(derive_seed(seed, "episodes"))
        battle = self._conditions.battle(self._seeds.getrandbits(63) if seed is None else seed)
        self._episode = Episode(battle, self._health_reward)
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
