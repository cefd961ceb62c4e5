"""A PyTorch value network, trained on who won, inside the shipped search.

python examples/value_network.py value.safetensors
arena match examples/value_network.py:weights=value.safetensors random
"""

import argparse

import numpy as np
import torch
from safetensors.torch import load_file, save_file

import arena
from arena.ai.mlp import encode
from arena.ai.search import Search


def make_network() -> torch.nn.Module:
    """Any module will do that takes 520 inputs to one value, for the team to act."""
    return torch.nn.Sequential(
        torch.nn.Linear(520, 32), torch.nn.ReLU(), torch.nn.Linear(32, 1), torch.nn.Tanh()
    )


class ValueBot(Search):
    def __init__(self, weights: str, seed: int = 0, nodes: int = 300) -> None:
        network = make_network()
        network.load_state_dict(load_file(weights))
        super().__init__(network, seed, nodes, energy_worth=1e-4)


def watch(battles: int) -> tuple[torch.Tensor, torch.Tensor]:
    """The start of each turn, and the result for the team that had it. Poor turns are mixed in, to learn from."""
    inputs, results, rng = [], [], np.random.default_rng(0)
    players = [Search("hand", nodes=100), Search("hand", depth=1)]
    for seed in range(battles):
        battle, teams = arena.new_battle(seed, "random" if seed % 2 else None), []
        while not battle.result:
            teams.append(battle.team_to_act)
            inputs.append(encode(battle.view(battle.team_to_act)))
            if rng.random() < 0.2:
                battle.play(arena.Action("end_turn"))
            else:
                battle = players[rng.integers(2)].roll_out(battle, 1, seed)
        winner = battle.result.winner
        results += [0.0 if winner is None else 1.0 if team == winner else -1.0 for team in teams]
    return torch.from_numpy(np.stack(inputs)), torch.tensor(results)


def train(inputs: torch.Tensor, results: torch.Tensor, epochs: int) -> torch.nn.Module:
    torch.manual_seed(0)
    network = make_network()
    optimiser = torch.optim.AdamW(network.parameters(), lr=3e-3)
    for epoch in range(epochs):
        for rows in torch.randperm(len(inputs)).split(512):
            loss = torch.nn.functional.mse_loss(network(inputs[rows]).ravel(), results[rows])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
        optimiser.param_groups[0]["lr"] *= 0.5
        print(f"epoch {epoch + 1}: loss {loss.item():.3f}")
    return network


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train the network.")
    parser.add_argument("weights", help="the file to write")
    parser.add_argument("--battles", type=int, default=6000)
    parser.add_argument("--epochs", type=int, default=4)
    arguments = parser.parse_args()
    torch.set_num_threads(1)  # more only slow so small a network down
    save_file(train(*watch(arguments.battles), arguments.epochs).state_dict(), arguments.weights)
