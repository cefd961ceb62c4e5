"""A network of your own design, trained to score the seven behaviours as `tree` would choose them.

python examples/own_network.py net.safetensors
arena match examples/own_network.py:weights=net.safetensors random
"""

import argparse

import numpy as np
import torch
from safetensors.torch import load_file, save_file

import arena
from arena.ai.mlp import MlpAgent, encode, use_classes


def make_network() -> torch.nn.Module:
    """Any module will do that takes 520 inputs to 7 scores between 0 and 1."""
    layers = [torch.nn.Linear(520, 128), torch.nn.GELU(), torch.nn.Linear(128, 64), torch.nn.GELU()]
    return torch.nn.Sequential(*layers, torch.nn.Linear(64, 7), torch.nn.Sigmoid())


class NetworkBot(MlpAgent):
    """`MlpAgent` encodes each view, and plays the action whose behaviours are nearest to the scores."""

    def __init__(self, weights: str, seed: int = 0) -> None:
        network = make_network()
        network.load_state_dict(load_file(weights))
        super().__init__(seed, network=network)


def watch(teacher_name: str, battles: int) -> tuple[torch.Tensor, torch.Tensor]:
    """What the teacher saw at each decision, and the behaviours of what it did."""
    inputs, targets = [], []
    for seed in range(battles):
        battle, teacher = arena.new_battle(seed), arena.make_agent(teacher_name, seed)
        while not battle.result:
            view = battle.view(battle.team_to_act)
            action = teacher.act(view)
            inputs.append(encode(view))
            targets.append(use_classes(view)[action])
            battle.play(action)
    return torch.from_numpy(np.stack(inputs)), torch.tensor(targets)


def train(inputs: torch.Tensor, targets: torch.Tensor, epochs: int) -> torch.nn.Module:
    torch.manual_seed(0)
    network = make_network()
    optimiser = torch.optim.AdamW(network.parameters(), lr=2e-3)
    for epoch in range(epochs):
        for rows in torch.randperm(len(inputs)).split(128):
            loss = torch.nn.functional.binary_cross_entropy(network(inputs[rows]), targets[rows])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
        print(f"epoch {epoch + 1}: loss {loss.item():.3f}")
    return network


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train the network.")
    parser.add_argument("weights", help="the file to write")
    parser.add_argument("--battles", type=int, default=200)
    parser.add_argument("--epochs", type=int, default=10)
    arguments = parser.parse_args()
    torch.set_num_threads(1)  # more only slow so small a network down
    save_file(train(*watch("tree", arguments.battles), arguments.epochs).state_dict(), arguments.weights)
