"""A user's module of `mlp`'s shape beside `mlp`: the time to train, and the score against `greedy`."""

import statistics
import tempfile
import time
from pathlib import Path

import torch

from arena.ai.mlp import NetworkBot
from arena.league.tally import Tally
from arena.training import Settings, Yardstick, generate_samples, train_network

SEEDS = (191901, 191902, 191903)


class Theirs(NetworkBot):
    in_place = True  # as `mlp`'s own ReLU is

    @classmethod
    def build(cls, inputs: int) -> torch.nn.Module:
        hidden = [torch.nn.Linear(inputs, 300), torch.nn.ReLU(cls.in_place)]
        return torch.nn.Sequential(*hidden, torch.nn.Linear(300, 7), torch.nn.Sigmoid())


class Copying(Theirs):
    in_place = False


def main(folder: Path) -> None:
    generate_samples(samples := folder / "samples.parquet", 40_000, seed=1)
    train_network(samples, folder / "warm-up", settings=Settings(epochs=1), yardstick=Yardstick(0))
    results: dict[str, tuple[list[float], list[float], list[float]]] = {}
    for seed in SEEDS:
        for name, bot in (("mlp", None), ("own module", Theirs), ("with a ReLU that copies", Copying)):
            epochs, whole, points = results.setdefault(name, ([], [], []))
            began = time.perf_counter()
            trained = train_network(
                samples, folder / name, bot, Settings(seed=seed), yardstick=Yardstick(0)
            ).trained
            whole.append(time.perf_counter() - began)
            epochs += [epoch.seconds for epoch in trained.history]
            points += Yardstick(400).play(trained.save(folder / name), seed)["greedy"].points
    for name, (epochs, whole, points) in results.items():
        times = f"{statistics.median(epochs):.3f} s an epoch, {statistics.fmean(whole):.1f} s in all"
        print(f"{name}: {times}; {Tally(points)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
