"""A network and inputs of your own design, trained by Arena's trainer.

arena samples generate --count 20000 --out samples.jsonl
arena train mlp samples.jsonl --bot examples/own_network.py --out net.safetensors
arena match examples/own_network.py:weights=net.safetensors random

`python examples/own_network.py net.safetensors` does the first two from Python.
"""

import argparse
import tempfile
from pathlib import Path

import torch

from arena import View
from arena.ai.mlp import NetworkBot


def health_lead(view: View) -> float:
    return (sum(ally.health for ally in view.allies) - sum(enemy.health for enemy in view.enemies)) / 30_000


class OwnNetwork(NetworkBot):
    """Plays the action whose behaviours are nearest to its network's seven scores."""

    inputs = {"health_lead": health_lead}

    @staticmethod
    def build(inputs: int) -> torch.nn.Module:
        """Any module will do that takes so many inputs to 7 scores between 0 and 1."""
        layers = [torch.nn.Linear(inputs, 128), torch.nn.GELU(), torch.nn.Linear(128, 64), torch.nn.GELU()]
        return torch.nn.Sequential(*layers, torch.nn.Linear(64, 7), torch.nn.Sigmoid())


if __name__ == "__main__":
    from arena.training import Settings, generate_samples, train_network

    parser = argparse.ArgumentParser(description="Train the network.")
    parser.add_argument("weights", help="the file to write")
    parser.add_argument("--samples", type=int, default=20_000)
    parser.add_argument("--epochs", type=int, default=10)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        generate_samples(samples := Path(folder, "samples.jsonl"), arguments.samples, "tree", seed=0)
        print(train_network(samples, arguments.weights, OwnNetwork, Settings(epochs=arguments.epochs)))
