"""Steps a second under random legal play, beside PettingZoo's connect_four_v3: python benchmarks/kit_env.py"""

import functools
import random
import statistics
import time
from typing import Any

import numpy as np
from pettingzoo.classic.connect_four import connect_four

import arena.env

ROUNDS, STEPS = 7, 10_000


def pick(observation: dict[str, Any]) -> int:
    return random.choice(observation["action_mask"].nonzero()[0].tolist())


def run_aec(env: Any) -> int:
    steps = 0
    while steps < STEPS:
        env.reset()
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            env.step(None if terminated or truncated else pick(observation))
            steps += not (terminated or truncated)
    return steps


def run_gym(env: Any) -> int:
    observation, _ = env.reset()
    for _ in range(STEPS):
        observation, _, terminated, truncated, _ = env.step(pick(observation))
        if terminated or truncated:
            observation, _ = env.reset()
    return STEPS


def run_vector(env: Any) -> int:
    (observation, _), rng = env.reset(), np.random.default_rng(0)
    for _ in range(200):
        mask = observation["action_mask"]
        observation, *_ = env.step((mask * rng.integers(1, 128, mask.shape, np.int8)).argmax(axis=1))
    return 200 * env.num_envs


def main() -> None:
    runs = {
        "connect_four_v3.env()": functools.partial(run_aec, connect_four.env()),
        "connect_four_v3.raw_env()": functools.partial(run_aec, connect_four.raw_env()),
        "aec_env()": functools.partial(run_aec, arena.env.aec_env()),
        'gym_env("random")': functools.partial(run_gym, arena.env.gym_env("random")),
        "vector_env(256, threads=1)": functools.partial(run_vector, arena.env.vector_env(256, threads=1)),
        'the same with opponent="greedy"': functools.partial(
            run_vector, arena.env.vector_env(256, threads=1, opponent="greedy")
        ),
    }
    rates: dict[str, list[float]] = {name: [] for name in runs}
    for _ in range(ROUNDS):  # in turn, so that a busy machine slows them all alike
        for name, run in runs.items():
            began = time.process_time()
            rates[name].append(run() / (time.process_time() - began))
    medians = {name: statistics.median(measured) for name, measured in rates.items()}
    for name, rate in medians.items():
        print(f"{name:<28} {rate:>10,.0f} steps/s  {rate / medians['connect_four_v3.env()']:6.1f}x")


if __name__ == "__main__":
    main()
