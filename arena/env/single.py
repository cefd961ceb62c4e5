"""Gymnasium's form, in which the learner plays one team against an agent."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from arena.ai.registry import AgentChoice
from arena.content.setups import Teams
from arena.engine.observation.action_ids import id_count
from arena.engine.state.records import Array
from arena.engine.state.rule_set import Rules
from arena.env.episode import RENDER_MODES, Episode, Info, Observation, checked_mode, observation_space
from arena.env.opponent import MOST_DEALS, Opponent, too_short
from arena.files import FilePath
from arena.league.conditions import Conditions
from arena.numbers import plain


class ArenaGym(gymnasium.Env[Observation, Any]):
    """One team against an agent, whose turns are played inside `reset` and `step`.

    `opponent` is a spec, made anew for each episode, or an agent. Without a `team`, each episode picks one.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": 2}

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
        self._opponent = Opponent(opponent, team)
        self._conditions, self._health_reward = Conditions.of(teams, rules, map), health_reward
        self._episode: Episode | None = None
        self._mask = np.zeros(ids := id_count(self._conditions.rules), np.bool_)
        self.render_mode = checked_mode(render_mode)
        self.observation_space, self.action_space = observation_space(ids), spaces.Discrete(ids)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Observation, Info]:
        super().reset(seed=plain(seed))
        for _ in range(MOST_DEALS):
            battle_seed, agent_seed, coin = self.np_random.integers(2**63, size=3).tolist()
            self.team = self._opponent.learners_team(coin)
            self._opponent.seed(agent_seed)
            with self._opponent.chance():
                self._agent = self._opponent.make(agent_seed)
            self._episode = Episode(self._conditions.battle(battle_seed), self._health_reward)
            observation = self._await_turn(self._episode)
            if not self._episode.is_over:
                return observation, {"team": self.team}
        raise too_short()

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, Info]:
        episode = self._episode
        if episode is None or episode.is_over:
            raise gymnasium.error.ResetNeeded("there is no episode under way: call reset()")
        episode.play_id(action)
        observation, reward = self._await_turn(episode), episode.take_reward()
        reward = 0.0 - reward if self.team else reward
        return observation, reward, episode.result is not None, episode.is_cut_off, episode.info(self.team)

    def _await_turn(self, episode: Episode) -> Observation:
        if episode.battle.team_to_act != self.team:
            with self._opponent.chance():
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
