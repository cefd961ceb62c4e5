"""Gymnasium's vector form, on `Batch`."""

import functools
import os
import random
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from arena.ai.agent import Agent
from arena.ai.registry import AgentChoice
from arena.api import plan_batch
from arena.content.maps import resolve_map
from arena.content.setups import Teams, Walls
from arena.engine.observation.action_ids import id_count
from arena.engine.rules.dice import derive_seed
from arena.engine.state.records import Array
from arena.engine.state.rule_set import Rules
from arena.engine.terrain.maps import CLASSIC
from arena.env.episode import (
    Info,
    Observation,
    health_lead,
    observation_space,
)
from arena.env.lanes import Lanes
from arena.env.opponent import MOST_DEALS, Opponent, too_short
from arena.errors import DataError
from arena.files import FilePath
from arena.numbers import plain


class ArenaVector(VectorEnv[Observation, Any, Array]):
    """Many battles. A row belongs to the team to act, `info["team"]`, and a reward to the team that just acted.

    With an `opponent`, that is always the learner's team, and the other's turns are played inside `reset` and
    `step`. A battle that ends is replaced in the same step.
    """

    metadata = {"autoreset_mode": AutoresetMode.SAME_STEP}

    def __init__(
        self,
        num_envs: int,
        teams: Teams = None,
        rules: Rules | None = None,
        walls: Walls = None,
        health_reward: float = 0.0,
        threads: int | None = None,
        *,
        opponent: AgentChoice | None = None,
        team: int | None = None,
        map: FilePath | Sequence[FilePath] = "classic",
    ) -> None:
        if opponent is None and team is not None:
            raise DataError("team is the learner's side against an opponent, so give one")
        maps = [resolve_map(one) for one in ([map] if isinstance(map, str | os.PathLike) else map)]
        if not maps or (maps != [CLASSIC] and walls is not None):
            raise DataError("give fixed walls, or else at least one map")
        rules, setup, self.num_envs, _, threads = plan_batch(num_envs, 0, threads, teams, rules, walls)
        self._deal = functools.partial(
            Lanes, rules, setup, [] if maps == [CLASSIC] else maps, self.num_envs, threads=threads
        )
        self._opponent = None if opponent is None else Opponent(opponent, team)
        self._health_reward, num_envs = health_reward, self.num_envs
        self._every_row = np.ones(num_envs, np.bool_)
        self._start(0)
        ids = id_count(self.batch.rules)
        self.single_observation_space, self.single_action_space = (
            observation_space(ids),
            spaces.Discrete(ids),
        )
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Observation, Info]:
        super().reset(seed=plain(seed))
        self._start(int(self.np_random.integers(2**63)))
        return self._observe(), self._infos(team=self.batch.team_to_act)

    def _start(self, seed: int) -> None:
        self.batch, self._seeds = self._deal(derive_seed(seed, "batch")), random.Random(seed)
        self._teams, self._agents = np.zeros(self.num_envs, np.int8), dict[int, Agent]()
        if self._opponent:
            self._opponent.seed(seed)
            self._await_turns(self._opponent, np.zeros(self.num_envs), np.ones(self.num_envs, np.bool_))

    def step(self, actions: Any) -> tuple[Observation, Array, Array, Array, Info]:
        ids, batch = np.asarray(actions), self.batch
        if ids.shape != (self.num_envs,) or ids.dtype.kind not in "iu":
            raise DataError(f"step takes {self.num_envs} integer ids, not {ids.dtype} of shape {ids.shape}")
        if self._health_reward:
            weights, before = self._health_reward * (1 - 2 * batch.team_to_act), health_lead(batch.states)
        rewards, done, is_illegal = batch.step_or_forfeit(ids)
        if self._opponent:
            self._await_turns(self._opponent, rewards, done)
        if self._health_reward:
            rewards += weights * (health_lead(batch.states) - before) * ~done
        info = self._infos(team=batch.team_to_act, illegal_action=is_illegal)
        return self._observe(), rewards, done, np.zeros(len(done), np.bool_), info

    def _await_turns(self, opponent: Opponent, rewards: Array, done: Array) -> None:
        """Play the opponent wherever it is to act, and enter the battles that it ends in `rewards` and `done`."""
        batch, are_new = self.batch, done.copy()
        with opponent.chance():
            for _ in range(MOST_DEALS):
                for lane in are_new.nonzero()[0].tolist():
                    self._teams[lane] = opponent.learners_team(self._seeds.getrandbits(1))
                    self._agents[lane] = opponent.make(self._seeds.getrandbits(63))
                are_new[:], waiting = False, (batch.team_to_act != self._teams).nonzero()[0].tolist()
                if not waiting:
                    return
                for lane in waiting:
                    battle, team, act = batch.battle(lane), 1 - int(self._teams[lane]), self._agents[lane].act
                    while not (result := battle.result) and battle.team_to_act == team:
                        battle.play(act(battle.view(team)))
                    batch.put(lane, battle)
                    if result and not done[lane]:
                        rewards[lane] = 0 if result.winner is None else -1 if result.winner == team else 1
                    are_new[lane] = result is not None
                done |= are_new
                batch.catch_up(are_new)
        raise too_short()

    def _infos(self, **columns: Array) -> Info:
        """Gymnasium pairs each with a mask of the rows that have it."""
        return columns | {"_" + name: self._every_row.copy() for name in columns}

    def _observe(self) -> Observation:
        return {
            "observation": self.batch.observations,
            "action_mask": self.batch.masks.view(np.int8).copy(),
        }

    def action_masks(self) -> Array:
        return self.batch.masks.copy()
