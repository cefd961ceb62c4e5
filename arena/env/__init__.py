"""Environments for reinforcement learning: PettingZoo's AEC, Gymnasium's, and a vector form on `Batch`.

An observation is `encode` of the team's view with a mask of the legal action ids. A win pays 1 and a loss -1.
An illegal id ends the episode as a loss, flagged by `illegal_action` in the info.
"""

import dataclasses
from typing import Any

from arena.ai.registry import AgentChoice
from arena.errors import MissingExtraError

try:
    import gymnasium
    import pettingzoo  # noqa: F401
except ImportError:
    raise MissingExtraError("arena.env", "env") from None

from arena.env.aec import ArenaAEC
from arena.env.episode import observe
from arena.env.single import ArenaGym
from arena.env.vector import ArenaVector

__all__ = ["GYM_ID", "ArenaAEC", "ArenaGym", "ArenaVector", "aec_env", "gym_env", "observe", "vector_env"]

GYM_ID = "Arena-v0"

aec_env = ArenaAEC
vector_env = ArenaVector


def gym_env(opponent: AgentChoice = "random", **options: Any) -> ArenaGym:
    """An `ArenaGym` with its Gymnasium spec, and none of the wrappers that `gymnasium.make` adds."""
    env = ArenaGym(opponent, **options)
    env.spec = dataclasses.replace(gymnasium.spec(GYM_ID), kwargs={"opponent": opponent, **options})
    return env


gymnasium.register(GYM_ID, "arena.env:ArenaGym")
