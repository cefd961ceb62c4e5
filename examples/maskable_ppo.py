"""Reinforcement learning from nothing, with sb3-contrib's MaskablePPO (pip install sb3-contrib).

python examples/maskable_ppo.py ppo.safetensors
arena match examples/maskable_ppo.py:weights=ppo.safetensors random
"""

import argparse

import torch
from safetensors.torch import load_file, save_model
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

from arena import Action, View
from arena.env import gym_env, observe


def make_model(envs: int = 1, seed: int | None = None, verbose: int = 0) -> MaskablePPO:
    # An untrained policy never wins, so wins alone would teach it nothing. Health won and lost does.
    env = make_vec_env(lambda: gym_env("random", health_reward=5), envs)
    settings = {
        "n_steps": 64,
        "batch_size": 256,
        "n_epochs": 4,
        "learning_rate": 1e-3,
        "gamma": 0.97,
        "gae_lambda": 0.9,
    }
    return MaskablePPO("MultiInputPolicy", env, **settings, seed=seed, verbose=verbose, device="cpu")


class PpoBot:
    """A trained policy as a bot, for matches and contests."""

    def __init__(self, weights: str) -> None:
        self.policy = make_model().policy
        self.policy.load_state_dict(load_file(weights))

    def act(self, view: View) -> Action:
        observation, actions = observe(view)
        number, _ = self.policy.predict(
            observation, action_masks=observation["action_mask"], deterministic=True
        )
        return actions[int(number)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train a policy against `random`.")
    parser.add_argument("weights", help="the file to write")
    parser.add_argument("--steps", type=int, default=500_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    torch.set_num_threads(1)  # more only slow so small a network down
    model = make_model(envs=32, seed=arguments.seed, verbose=1).learn(arguments.steps, log_interval=10)
    save_model(model.policy, arguments.weights)
